/* The body's counterpart of the test for an internal edge. Like that, it needs no adjacency. */
#include "contact/body/mesh_query.h"

typedef struct probe {
    const gm_mesh_query *query;
    vec3s point, up;
    float reach;
    bool on_surface;
} probe;

/* False if a face through the point goes down from it. */
static bool probe_packet(void *context, uint32_t index)
{
    probe *at = context;
    const gm_mesh_view *body = at->query->body_view;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide_triangle t = gm_relative_to(gm_packet_faces(&body->mesh->bvh.packets[index], i), at->point);
        if (!gm_any(gm_box_faces_overlap(t, gm_vec(at->reach, at->reach, at->reach))))
            continue;
        gm_wide3 closest = gm_closest_on_triangle(t), up = gm_splat3(at->up);
        unsigned through =
            gm_own_lanes(body, index, gm_bits(gm_dot(closest, closest) <= at->reach * at->reach) << i) >> i;
        gm_mask descends = {0};
        const gm_wide3 corners[3] = {t.a, t.b, t.c};
        for (int k = 0; k < 3; k++)
            descends |= gm_dot(corners[k], up) < -at->reach - GM_SURFACE_SLOPE * gm_largest_of(corners[k]);
        at->on_surface |= through != 0;
        if (through & gm_bits(descends))
            return false;
    }
    return true;
}

gm_place_on_body gm_find_place_on_body(const gm_mesh_query *query, vec3s point, vec3s up)
{
    probe at = {query, point, up, gm_maxf(query->smooth / 4, 4 * query->rounding), false};
    if (!gm_walk_box(query->body_view->mesh, gm_grown((gm_aabb){point, point}, at.reach), NULL, probe_packet, &at))
        return GM_ON_SLOPE;
    return at.on_surface ? GM_LOCALLY_LOWEST : GM_OFF_SURFACE;
}
