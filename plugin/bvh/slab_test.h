/* The slab test: when a ray enters and leaves each of a node's boxes. For `*.simd.c` kernels. */
#ifndef GM_BVH_SLAB_TEST_H
#define GM_BVH_SLAB_TEST_H

#include "bvh/box_walk.h"

/* Bounds what a few roundings can move a point by, as a share of its coordinates' size. */
#define GM_SLAB_ROUNDING 0x1p-21f

GM_INLINE gm_vec4 gm_slab_padding(const gm_mesh *mesh, gm_vec4 origin)
{
    return (gm_vec4_abs(origin) + mesh->max_coordinate) * GM_SLAB_ROUNDING;
}

GM_INLINE gm_vec4 gm_box_padding(const gm_mesh *mesh, gm_vec4 origin, gm_vec4 half)
{
    return gm_slab_padding(mesh, origin) + half * (1 + GM_SLAB_ROUNDING);
}

/* A ray as the test needs it: it passes a coordinate at coordinate * inverse + offset. The two offsets differ by a
 * padding, which grows each box by what rounding may lose, or by the half size of a box that moves along the ray. */
typedef struct gm_slab_ray {
    gm_vec4 inverse, near_offset, far_offset;
    const uint8_t *rows; /* the bytes from a node's start to its three near rows, and to its three far ones */
} gm_slab_ray;

/* `inverse` has the signs of `direction`. */
GM_INLINE gm_slab_ray gm_slab_ray_with(gm_vec4 origin, gm_vec4 direction, gm_vec4 padding, gm_vec4 inverse)
{
    _Static_assert(offsetof(gm_node, high) == 96, "the table has the bytes to low and high rows");
    static const uint8_t ROWS[8][8] = {{0, 32, 64, 96, 128, 160}, {96, 32, 64, 0, 128, 160}, {0, 128, 64, 96, 32, 160},
                                       {96, 128, 64, 0, 32, 160}, {0, 32, 160, 96, 128, 64}, {96, 32, 160, 0, 128, 64},
                                       {0, 128, 160, 96, 32, 64}, {96, 128, 160, 0, 32, 64}};
    gm_vec4 ahead = gm_vec4_signed_as(padding, direction);
    return (gm_slab_ray){inverse, (-origin - ahead) * inverse, (ahead - origin) * inverse,
                         ROWS[gm_vec4_bits((gm_int4)direction) & 7]};
}

GM_INLINE gm_slab_ray gm_slab_ray_of(gm_vec4 origin, gm_vec4 direction, gm_vec4 padding)
{
    return gm_slab_ray_with(origin, direction, padding, gm_vec4_inverse(direction));
}

/* The same in every lane. */
typedef struct gm_wide_slab_ray {
    gm_wide3 near_inverse, far_inverse, near_offset, far_offset;
    size_t near[3], far[3];
} gm_wide_slab_ray;

/* For all rays that run the same way as these two, and enter no sooner than one and leave no later than the other. */
GM_INLINE gm_wide_slab_ray gm_slab_ray_between(const gm_slab_ray *soonest, const gm_slab_ray *latest)
{
    const uint8_t *rows = soonest->rows;
    return (gm_wide_slab_ray){gm_vec4_spread(&soonest->inverse),     gm_vec4_spread(&latest->inverse),
                              gm_vec4_spread(&soonest->near_offset), gm_vec4_spread(&latest->far_offset),
                              {rows[0], rows[1], rows[2]},           {rows[3], rows[4], rows[5]}};
}

GM_INLINE gm_wide_slab_ray gm_widen_slab_ray(const gm_slab_ray *path) { return gm_slab_ray_between(path, path); }

GM_INLINE gm_wide3 gm_load_rows(const float *first, const size_t rows[3])
{
    const char *base = (const char *)first;
    return (gm_wide3){gm_load((const float *)(base + rows[0])), gm_load((const float *)(base + rows[1])),
                      gm_load((const float *)(base + rows[2]))};
}

GM_INLINE gm_wide3 gm_slab_times(gm_wide3 side, gm_wide3 inverse, gm_wide3 offset, bool approximate)
{
    if (approximate)
        return (gm_wide3){gm_approx_fma(side.x, inverse.x, offset.x), gm_approx_fma(side.y, inverse.y, offset.y),
                          gm_approx_fma(side.z, inverse.z, offset.z)};
    return gm_add((gm_wide3){side.x * inverse.x, side.y * inverse.y, side.z * inverse.z}, offset);
}

/* Returns the slots that the ray meets, and writes when it enters each. */
GM_INLINE unsigned gm_slab_test(const gm_node *node, const gm_wide_slab_ray *slabs, float start, float end,
                                bool approximate, float entry[8])
{
    unsigned slots = 0;
#pragma GCC unroll 2
    for (int i = 0; i < 8; i += GM_LANES) {
        const float *rows = node->low[0] + i;
        gm_wide3 in =
            gm_slab_times(gm_load_rows(rows, slabs->near), slabs->near_inverse, slabs->near_offset, approximate);
        gm_wide first = gm_max(gm_max(in.x, in.y), gm_max(in.z, gm_splat(start)));
        gm_store(entry + i, first);
        gm_wide3 out =
            gm_slab_times(gm_load_rows(rows, slabs->far), slabs->far_inverse, slabs->far_offset, approximate);
        gm_wide last = gm_min(gm_min(out.x, out.y), gm_min(out.z, gm_splat(end)));
        slots |= gm_bits(first <= last) << i;
    }
    return slots;
}

#endif
