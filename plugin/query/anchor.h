/* Reading a packet from a query's point of view. For `*.simd.c` kernels. */
#ifndef GM_QUERY_ANCHOR_H
#define GM_QUERY_ANCHOR_H

#include "bvh/packet.h"
#include "math/wide3.h"

/* A double point as the sum of two floats, so that differences from it keep their precision. */
typedef struct gm_anchor {
    vec3s coarse, fine;
} gm_anchor;

GM_INLINE gm_anchor gm_anchor_at(gm_dvec point)
{
    vec3s coarse = gm_narrow(point);
    return (gm_anchor){coarse, gm_narrow(gm_dsub(point, gm_widen(coarse)))};
}

/* Three rows of a node or packet, less the anchor. */
GM_INLINE gm_wide3 gm_load_from(const gm_anchor *anchor, const float *x)
{
    return gm_sub(gm_sub(gm_load3(x, 8), gm_splat3(anchor->coarse)), gm_splat3(anchor->fine));
}

GM_INLINE gm_wide_triangle gm_load_face(const gm_anchor *anchor, const gm_packet *packet, int lane)
{
    return (gm_wide_triangle){gm_load_from(anchor, packet->corner[0][0] + lane),
                              gm_load_from(anchor, packet->corner[1][0] + lane),
                              gm_load_from(anchor, packet->corner[2][0] + lane)};
}

GM_INLINE gm_wide3 gm_turn_point(const vec3s axis[3], gm_wide3 p)
{
    return (gm_wide3){gm_dot(p, gm_splat3(axis[0])), gm_dot(p, gm_splat3(axis[1])), gm_dot(p, gm_splat3(axis[2]))};
}

GM_INLINE gm_wide_triangle gm_turn_face(const vec3s axis[3], gm_wide_triangle face)
{
    return (gm_wide_triangle){gm_turn_point(axis, face.a), gm_turn_point(axis, face.b), gm_turn_point(axis, face.c)};
}

GM_INLINE gm_wide gm_largest_of(gm_wide3 p) { return gm_max3(gm_abs(p.x), gm_abs(p.y), gm_abs(p.z)); }

/* What the rounding in a test on a face is in proportion to. */
GM_INLINE gm_wide gm_largest_coordinate(gm_wide_triangle face)
{
    return gm_max3(gm_largest_of(face.a), gm_largest_of(face.b), gm_largest_of(face.c));
}

/* Rounding to the nearest float never skips a float, so these bounds lose no face. */
GM_INLINE gm_aabb gm_box_around(gm_dvec middle, gm_dvec reach)
{
    return (gm_aabb){gm_narrow(gm_dsub(middle, reach)), gm_narrow(gm_dadd(middle, reach))};
}

/* The lanes of a packet whose `info` has none of the `unwanted` bits. */
GM_INLINE unsigned gm_lanes_without(const gm_packet *packet, uint32_t unwanted)
{
    unsigned lanes = 0;
    for (int i = 0; i < 8; i += GM_LANES)
        lanes |= gm_bits((gm_load_ints(packet->info + i) & (int32_t)unwanted) == 0) << i;
    return lanes;
}

/* Removes from `lanes` the one with the least bound, and returns it. */
GM_INLINE int gm_pop_least(unsigned *lanes, const float bounds[8])
{
    unsigned rest = *lanes;
    int least = gm_pop_lane(&rest);
    while (rest) {
        int lane = gm_pop_lane(&rest);
        least = bounds[lane] < bounds[least] ? lane : least;
    }
    *lanes &= ~(1u << least);
    return least;
}

#endif
