#include "contact/body/meet.h"

#include "contact/body/meeting.h"
#include "contact/contact.h"

/* What is left of a full manifold, so that more planes fit. */
enum { POINTS_KEPT_WHEN_FULL = GM_MAX_MANIFOLDS - 4 };

void gm_meeting_start_plane(gm_meeting *meeting, vec3s normal)
{
    gm_start_points(&meeting->points, normal, GM_POINT_SPACING * meeting->smooth);
}

static void make_room(gm_manifold_set *manifolds, float radius)
{
    gm_limit_contacts(manifolds, POINTS_KEPT_WHEN_FULL, radius);
    int kept = 0;
    for (int i = 0; i < manifolds->count; i++)
        if (manifolds->items[i].count)
            manifolds->items[kept++] = manifolds->items[i];
    manifolds->count = kept;
}

gm_manifold *gm_add_manifold(gm_manifold_set *manifolds, gm_point_buffer *points, gm_dvec normal)
{
    gm_reduce_points(points);
    gm_manifold *manifold = &manifolds->items[manifolds->count];
    manifold->normal = normal;
    manifold->count = points->count;
    memcpy(manifold->points, points->points, (size_t)points->count * sizeof *points->points);
    manifolds->count += points->count > 0;
    return manifold;
}

gm_manifold *gm_meeting_end_plane(gm_meeting *meeting)
{
    if (meeting->manifolds->count == GM_MAX_MANIFOLDS)
        make_room(meeting->manifolds, meeting->radius);
    gm_dvec normal = gm_widen(meeting->points.normal);
    return gm_add_manifold(meeting->manifolds, &meeting->points, gm_dscale(normal, 1 / gm_dlength(normal)));
}

static void meet_faces(gm_meeting *meeting)
{
    GM_ARRAY_INIT(meeting->panels);
    GM_ARRAY_INIT(meeting->cuts);
    GM_ARRAY_INIT(meeting->exits);
    GM_ARRAY_INIT(meeting->sunk);
    GM_DISPATCH(meeting->world->mesh->use_avx2, gm_find_cuts)(meeting);
    if (meeting->cuts.count)
        gm_find_face_exits(meeting);
    if (meeting->cuts.count)
        gm_add_planes(meeting);
    GM_ARRAY_FREE(meeting->panels);
    GM_ARRAY_FREE(meeting->cuts);
    GM_ARRAY_FREE(meeting->exits);
    GM_ARRAY_FREE(meeting->sunk);
}

static void meet_as_hull(const gm_body *body, const gm_frame *frame, const gm_mesh_view *world,
                         gm_manifold_set *manifolds)
{
    gm_convex hull = gm_convex_of_hull(gm_frame_at(frame, body->middle), body->half, body->hull,
                                       glms_vec3_sub(body->inside, body->middle));
    gm_find_contacts(world, &hull, NULL, manifolds);
}

/* A body that crosses no face is in the solid behind a one-sided surface if any point of it is. */
static bool is_buried(const gm_meeting *meeting)
{
    float size = meeting->smooth;
    gm_convex speck =
        gm_convex_of(GM_SPHERE, gm_frame_at(&meeting->frame, meeting->body->samples[0]), gm_vec(0, 0, 0), size);
    gm_manifold_set found;
    gm_find_contacts(meeting->world, &speck, NULL, &found);
    const gm_manifold *last = found.count ? &found.items[found.count - 1] : NULL;
    return last && last->count && last->points[0].depth > 2 * size;
}

void gm_meet_world(const gm_mesh_view *body_view, const gm_frame *frame, const gm_mesh_view *world,
                   gm_manifold_set *manifolds)
{
    manifolds->count = 0;
    const gm_body *body = gm_body_of(body_view->mesh);
    if (!body)
        return;
    if (body->convex && !body_view->allows) {
        meet_as_hull(body, frame, world, manifolds);
        return;
    }
    gm_meeting meeting;
    meeting.world = world;
    meeting.body_view = body_view;
    meeting.body = body;
    meeting.frame = *frame;
    meeting.manifolds = manifolds;
    meeting.radius = glms_vec3_norm(body->half);
    meeting.rounding = 2 * GM_ROUNDING * (gm_largest(gm_vec_abs(body->middle)) + meeting.radius);
    vec3s place = glms_vec3_add(gm_vec_abs(gm_narrow(gm_in_world(&meeting, body->middle))), world->mesh->rounded_at);
    meeting.world_rounding = GM_PLANE_ROUNDINGS * (float)GM_FLOAT_ROUNDING * (gm_largest(place) + meeting.radius);
    meeting.smooth = gm_maxf(gm_smooth_length(meeting.radius, place), 2 * meeting.rounding);
    if (!GM_DISPATCH(world->mesh->use_avx2, gm_meet_flat)(&meeting))
        meet_faces(&meeting);
    if (world->mesh->thickness > 0 && manifolds->count == 0 && is_buried(&meeting))
        meet_as_hull(body, frame, world, manifolds);
}
