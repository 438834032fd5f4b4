#include "contact/body/meet.h"

#include "contact/body/meeting.h"
#include "contact/contact.h"

/* What is left of a full manifold, so that more planes fit. */
enum { POINTS_KEPT_WHEN_FULL = GM_MAX_CLUSTERS - 4 };

void gm_meeting_start_plane(gm_meeting *meeting, vec3s normal)
{
    gm_start_candidates(&meeting->points, normal, GM_POINT_SPACING * meeting->smooth);
}

static void make_room(gm_manifold *manifold, float radius)
{
    gm_limit_manifold(manifold, POINTS_KEPT_WHEN_FULL, radius);
    int kept = 0;
    for (int i = 0; i < manifold->count; i++)
        if (manifold->clusters[i].count)
            manifold->clusters[kept++] = manifold->clusters[i];
    manifold->count = kept;
}

gm_cluster *gm_add_cluster(gm_manifold *manifold, gm_candidates *points, gm_dvec normal)
{
    gm_reduce(points);
    gm_cluster *cluster = &manifold->clusters[manifold->count];
    cluster->normal = normal;
    cluster->count = points->count;
    memcpy(cluster->points, points->points, (size_t)points->count * sizeof *points->points);
    manifold->count += points->count > 0;
    return cluster;
}

gm_cluster *gm_meeting_end_plane(gm_meeting *meeting)
{
    if (meeting->manifold->count == GM_MAX_CLUSTERS)
        make_room(meeting->manifold, meeting->radius);
    gm_dvec normal = gm_widen(meeting->points.normal);
    return gm_add_cluster(meeting->manifold, &meeting->points, gm_dscale(normal, 1 / gm_dlength(normal)));
}

static void meet_faces(gm_meeting *meeting)
{
    GM_LIST_START(meeting->panels);
    GM_LIST_START(meeting->cuts);
    GM_LIST_START(meeting->exits);
    GM_LIST_START(meeting->sunk);
    GM_DISPATCH(meeting->world->mesh->use_avx2, gm_find_cuts)(meeting);
    if (meeting->cuts.count)
        gm_find_face_exits(meeting);
    if (meeting->cuts.count)
        gm_add_planes(meeting);
    GM_LIST_END(meeting->panels);
    GM_LIST_END(meeting->cuts);
    GM_LIST_END(meeting->exits);
    GM_LIST_END(meeting->sunk);
}

static void meet_as_hull(const gm_body *body, const gm_frame *frame, const gm_view *world, gm_manifold *manifold)
{
    gm_shape hull = {GM_SHAPE_HULL, gm_frame_at(frame, body->middle), body->half,
                     .inside = glms_vec3_sub(body->inside, body->middle), .hull = body->hull};
    gm_find_contacts(world, &hull, NULL, manifold);
}

/* A body that crosses no face is in the solid behind a one-sided surface if any point of it is. */
static bool is_buried(const gm_meeting *meeting)
{
    float size = meeting->smooth;
    gm_shape speck = {GM_SHAPE_SPHERE, gm_frame_at(&meeting->frame, meeting->body->samples[0]),
                      gm_vec(size, size, size), .radius = size};
    gm_manifold found;
    gm_find_contacts(meeting->world, &speck, NULL, &found);
    const gm_cluster *last = found.count ? &found.clusters[found.count - 1] : NULL;
    return last && last->count && last->points[0].depth > 2 * size;
}

void gm_meet_world(const gm_view *body_view, const gm_frame *frame, const gm_view *world, gm_manifold *manifold)
{
    manifold->count = 0;
    const gm_body *body = gm_body_of(body_view->mesh);
    if (!body)
        return;
    if (body->convex && !body_view->allows) {
        meet_as_hull(body, frame, world, manifold);
        return;
    }
    gm_meeting meeting;
    meeting.world = world;
    meeting.body_view = body_view;
    meeting.body = body;
    meeting.frame = *frame;
    meeting.manifold = manifold;
    meeting.radius = glms_vec3_norm(body->half);
    meeting.rounding = 2 * GM_ROUNDING * (gm_largest(gm_vec_abs(body->middle)) + meeting.radius);
    vec3s place = glms_vec3_add(gm_vec_abs(gm_narrow(gm_in_world(&meeting, body->middle))), world->mesh->rounded_at);
    meeting.world_rounding = GM_PLANE_ROUNDINGS * (float)GM_FLOAT_ROUNDING * (gm_largest(place) + meeting.radius);
    meeting.smooth = gm_maxf(gm_smooth_length(meeting.radius, place), 2 * meeting.rounding);
    if (!GM_DISPATCH(world->mesh->use_avx2, gm_meet_flat)(&meeting))
        meet_faces(&meeting);
    if (world->mesh->thickness > 0 && manifold->count == 0 && is_buried(&meeting))
        meet_as_hull(body, frame, world, manifold);
}
