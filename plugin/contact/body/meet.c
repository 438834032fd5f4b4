/* Chooses how a mesh that moves is collided: as one hull if it is convex, and otherwise piece by piece. */
#include "contact/body/meet.h"

#include "contact/body/mesh_query.h"
#include "contact/contact.h"

static void collide_as_hull(const gm_body *body, const gm_frame *frame, const gm_mesh_view *world,
                            gm_manifold_set *manifolds)
{
    gm_convex hull = gm_convex_of_hull(gm_frame_at(frame, body->middle), body->half, body->hull,
                                       glms_vec3_sub(body->inside, body->middle));
    gm_find_contacts(world, &hull, NULL, manifolds);
}

static void collide_by_pieces(gm_mesh_query *query, gm_manifold_set *manifolds)
{
    GM_ARRAY_INIT(query->pairs);
    GM_ARRAY_INIT(query->found);
    GM_DISPATCH(query->world->mesh->use_avx2, gm_find_face_pairs)(query);
    gm_collide_pieces(query);
    gm_merge_pieces(query, manifolds);
    GM_ARRAY_FREE(query->pairs);
    GM_ARRAY_FREE(query->found);
}

/* A body that crosses no face is in the solid behind a one-sided surface if any point of it is. */
static bool is_buried(const gm_mesh_query *query)
{
    float size = query->smooth;
    gm_convex speck =
        gm_convex_of(GM_SPHERE, gm_frame_at(&query->frame, query->body->vertices[0]), gm_vec(0, 0, 0), size);
    gm_manifold_set found;
    gm_find_contacts(query->world, &speck, NULL, &found);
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
        collide_as_hull(body, frame, world, manifolds);
        return;
    }
    gm_mesh_query query;
    query.world = world;
    query.body_view = body_view;
    query.body = body;
    query.frame = *frame;

    query.radius = glms_vec3_norm(body->half);
    query.rounding = 2 * GM_ROUNDING * (gm_largest(gm_vec_abs(body->middle)) + query.radius);
    vec3s place =
        glms_vec3_add(gm_vec_abs(gm_narrow(gm_point_out_of(frame, gm_widen(body->middle)))), world->mesh->rounded_at);
    query.smooth = gm_maxf(gm_smooth_length(query.radius, place), 2 * query.rounding);
    gm_planes_met planes = GM_DISPATCH(world->mesh->use_avx2, gm_count_planes)(&query);
    if (planes == GM_MANY_PLANES)
        collide_by_pieces(&query, manifolds);
    if (planes == GM_ONE_PLANE || (world->mesh->thickness > 0 && manifolds->count == 0 && is_buried(&query)))
        collide_as_hull(body, frame, world, manifolds);
}
