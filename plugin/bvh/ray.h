/* Finds in floats, eight at a time, the faces that a ray may meet. For `*.simd.c` kernels.
 *
 * This is Möller and Trumbore's test (1997) without the division, and with a margin for all its rounding
 * and for grazes. It errs only towards yes; crossing.h decides. */
#ifndef GM_BVH_RAY_H
#define GM_BVH_RAY_H

#include "bvh/crossing.h"
#include "grid/sweep.h"

/* The square of the most that rounding and a graze can shift a ray against a face, as a share of the
 * square of the coordinates involved. */
#define GM_RAY_ROUNDING_SQUARED 0x1p-38f

/* Faces seen from a ray's origin: as much of the test as does not depend on the direction. A direction's
 * products with the three vectors are its rate towards the plane, and the weights u and v times that rate. */
typedef struct gm_ray_targets {
    gm_wide3 normal, u, minus_v;
    gm_wide height; /* of the plane, along the normal */
    gm_wide size_squared, margin_squared;
} gm_ray_targets;

/* A ray in floats. */
typedef struct gm_rough_ray {
    gm_quad origin, direction;
    float origin_squared;
} gm_rough_ray;

GM_INLINE gm_quad gm_quad_narrow(gm_dvec v) { return gm_quad_of(gm_narrow(v)); }

GM_INLINE gm_rough_ray gm_rough_ray_of(const gm_line *line)
{
    vec3s origin = gm_narrow(line->origin);
    return (gm_rough_ray){gm_quad_of(origin), gm_quad_narrow(line->direction), glms_vec3_norm2(origin)};
}

GM_INLINE gm_wide gm_rough_dot(gm_wide3 a, gm_wide3 b)
{
    return gm_rough_fma(a.z, b.z, gm_rough_fma(a.y, b.y, a.x * b.x));
}

GM_INLINE gm_wide gm_add_square(gm_wide sum, gm_wide3 a)
{
    return gm_rough_fma(a.z, a.z, gm_rough_fma(a.y, a.y, gm_rough_fma(a.x, a.x, sum)));
}

GM_INLINE gm_wide3 gm_rough_cross(gm_wide3 a, gm_wide3 b)
{
    return (gm_wide3){gm_rough_fma(a.y, b.z, -(a.z * b.y)), gm_rough_fma(a.z, b.x, -(a.x * b.z)),
                      gm_rough_fma(a.x, b.y, -(a.y * b.x))};
}

GM_INLINE gm_wide gm_signed_by(gm_wide sign, gm_wide a) { return gm_negate_if((gm_mask)sign, a); }

GM_INLINE gm_ray_targets gm_ray_targets_of(const gm_packet *packet, int lane, const gm_rough_ray *ray)
{
    gm_wide3 a = gm_load3(packet->corner[0][0] + lane, 8), to_a = gm_sub(a, gm_quad_spread(ray->origin));
    gm_wide3 ab = gm_sub(gm_load3(packet->corner[1][0] + lane, 8), a);
    gm_wide3 ac = gm_sub(gm_load3(packet->corner[2][0] + lane, 8), a), normal = gm_rough_cross(ab, ac);
    gm_wide size_squared = gm_rough_dot(ab, ab) + gm_rough_dot(ac, ac);
    gm_wide reach_squared = gm_add_square(gm_splat(ray->origin_squared), to_a) + size_squared;
    return (gm_ray_targets){normal,
                            gm_rough_cross(ac, to_a),
                            gm_rough_cross(ab, to_a),
                            gm_rough_dot(normal, to_a),
                            size_squared,
                            reach_squared * (size_squared * GM_RAY_ROUNDING_SQUARED)};
}

/* Lanes, as bits. */
typedef struct gm_ray_lanes {
    unsigned maybe;  /* the ray may meet these faces before its end */
    unsigned inside; /* its line passes through these, well clear of their edges */
} gm_ray_lanes;

/* Adds to `found` from its lane `lane` on. */
GM_INLINE void gm_find_candidates(const gm_ray_targets *faces, const gm_rough_ray *ray, float end, int lane,
                                  bool quit_early, gm_ray_lanes *found)
{
    gm_wide3 direction = gm_quad_spread(ray->direction);
    gm_wide rate = gm_rough_dot(faces->normal, direction), whole = gm_abs(rate);
    gm_wide u = gm_signed_by(rate, gm_rough_dot(faces->u, direction));
    gm_wide minus_v = gm_signed_by(rate, gm_rough_dot(faces->minus_v, direction));
    gm_wide beside = gm_max3(-u, minus_v, u - minus_v - whole);
    gm_wide beside_squared = beside * gm_abs(beside);
    unsigned near = GM_ALL_LANES ^ gm_bits(beside_squared > faces->margin_squared);
    if (quit_early && !near)
        return;
    gm_wide distance = gm_signed_by(rate, faces->height);
    gm_wide beyond = gm_max(-distance, gm_rough_fma(whole, gm_splat(-end), distance));
    found->maybe |= (near & ~gm_bits(beyond * gm_abs(beyond) > faces->margin_squared * faces->size_squared)) << lane;
    found->inside |= gm_bits(-beside_squared > faces->margin_squared) << lane;
}

/* The lanes of a packet that may be hit. */
GM_INLINE unsigned gm_packet_solid(const gm_packet *packet)
{
    _Static_assert((GM_FACE_PADDING | GM_FACE_NEIGHBOUR) == 3u << 30, "the two flags are the top bits");
    unsigned lanes = 0;
    for (int i = 0; i < 8; i += GM_LANES)
        lanes |= gm_bits(gm_load_ints(packet->info + i) >> 30 == 0) << i;
    return lanes;
}

GM_INLINE gm_ray_lanes gm_packet_candidates(const gm_packet *packet, const gm_rough_ray *ray, float end)
{
    gm_ray_lanes found = {0};
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_ray_targets faces = gm_ray_targets_of(packet, i, ray);
        gm_find_candidates(&faces, ray, end, i, true, &found);
    }
    if (found.maybe)
        found.maybe &= gm_packet_solid(packet);
    return found;
}

GM_INLINE gm_ray_candidate gm_next_candidate(uint32_t packet, gm_ray_lanes *found)
{
    int lane = gm_pop_lane(&found->maybe);
    return (gm_ray_candidate){packet, (uint32_t)lane, found->inside >> lane & 1};
}

typedef struct gm_ray_search {
    const gm_view *view;
    const gm_line *line;
    bool filtered, all, stop_at_first;
    gm_crossing *best;      /* unless all are wanted */
    gm_crossing_list *list; /* if they are */
    double last_rank;
    gm_rough_ray rough;
    float end;
} gm_ray_search;

GM_INLINE void gm_search_until(gm_ray_search *search, double rank)
{
    search->last_rank = rank;
    search->end = gm_branchless_min((float)rank, search->end);
}

GM_INLINE float gm_search_packet(void *context, uint32_t packet)
{
    gm_ray_search *search = context;
    const gm_mesh *mesh = search->view->mesh;
    __builtin_prefetch(mesh->bvh.packets[packet].triangle);
    gm_ray_lanes found = gm_packet_candidates(&mesh->bvh.packets[packet], &search->rough, search->end);
    while (found.maybe) {
        gm_ray_candidate face = gm_next_candidate(packet, &found);
        if (search->all) {
            gm_crossing crossing;
            gm_crossing_list *list = search->list;
            if (gm_cross_face(search->view, search->filtered, search->line, face, NULL, &crossing))
                gm_crossing_list_add(list, mesh, search->line, &crossing);
            if (list->count == list->capacity)
                gm_search_until(search, list->items[list->count - 1].rank);
        } else if (gm_cross_nearer(search->view, search->filtered, search->line, face, search->best)) {
            if (search->stop_at_first)
                return -1;
            gm_search_until(search, search->best->rank);
        }
    }
    return search->end;
}

GM_INLINE void gm_search(gm_ray_search *search, float start)
{
    search->last_rank = INFINITY;
    search->rough = gm_rough_ray_of(search->line);
    search->end = gm_branchless_min((float)search->line->length, FLT_MAX);
    gm_sweep sweep = {search->rough.origin, search->rough.direction, {0}, start, search->end};
    gm_sweep_style style = search->stop_at_first ? GM_ROUGHLY_IN_SLOT_ORDER
                           : search->all         ? GM_NEAREST_FIRST
                                                 : GM_ROUGHLY_NEAREST_FIRST;
    gm_sweep_in_style(search->view->mesh, &sweep, style, NULL, gm_search_packet, search);
}

#endif
