/* The slab test: when a path enters and leaves each of a node's boxes. For `*.simd.c` kernels. */
#ifndef GM_GRID_SLABS_H
#define GM_GRID_SLABS_H

#include "grid/walk.h"

/* Bounds what a few roundings can move a point by, as a share of its coordinates' size. */
#define GM_SWEEP_ROUNDING 0x1p-21f

GM_INLINE gm_quad gm_quad_abs(gm_quad a) { return gm_quad_and(a, (gm_quad) ~(gm_quad_ints)gm_quad_splat(-0.0f)); }
GM_INLINE gm_wide3 gm_quad_spread(const gm_quad *a) { return gm_splat3(gm_vec((*a)[0], (*a)[1], (*a)[2])); }

/* The greatest of the first three lanes, in each of them. */
GM_INLINE gm_quad gm_quad_greatest(gm_quad a)
{
    return gm_quad_max(gm_quad_max(a, __builtin_shufflevector(a, a, 1, 2, 0, 0)),
                       __builtin_shufflevector(a, a, 2, 0, 1, 1));
}

GM_INLINE gm_quad gm_path_rounding(const gm_mesh *mesh, gm_quad origin)
{
    return (gm_quad_abs(origin) + mesh->reach) * GM_SWEEP_ROUNDING;
}

GM_INLINE gm_quad gm_sweep_padding(const gm_mesh *mesh, gm_quad origin, gm_quad half)
{
    return gm_path_rounding(mesh, origin) + half * (1 + GM_SWEEP_ROUNDING);
}

/* A size that is not negative, given the sign of `sign`. */
GM_INLINE gm_quad gm_quad_signed_as(gm_quad size, gm_quad sign)
{
    return (gm_quad)((gm_quad_ints)size | (gm_quad_ints)gm_quad_and(sign, gm_quad_splat(-0.0f)));
}

/* One over each lane, finite even for 0, so that no slab test multiplies 0 by infinity. */
GM_INLINE gm_quad gm_quad_inverse(gm_quad a)
{
    return 1 / gm_quad_signed_as(gm_quad_max(gm_quad_abs(a), gm_quad_splat(1e-24f)), a);
}

/* A path passes a side at side * inverse + offset. The offsets differ by its padding, which grows each box. */
typedef struct gm_path {
    gm_quad inverse, near_offset, far_offset;
    const uint8_t *rows; /* the bytes from a node's start to its three near rows, and to its three far ones */
} gm_path;

/* `inverse` has the signs of `direction`. */
GM_INLINE gm_path gm_path_with(gm_quad origin, gm_quad direction, gm_quad padding, gm_quad inverse)
{
    _Static_assert(offsetof(gm_node, high) == 96, "the table has the bytes to low and high rows");
    static const uint8_t ROWS[8][8] = {{0, 32, 64, 96, 128, 160}, {96, 32, 64, 0, 128, 160}, {0, 128, 64, 96, 32, 160},
                                       {96, 128, 64, 0, 32, 160}, {0, 32, 160, 96, 128, 64}, {96, 32, 160, 0, 128, 64},
                                       {0, 128, 160, 96, 32, 64}, {96, 128, 160, 0, 32, 64}};
    gm_quad ahead = gm_quad_signed_as(padding, direction);
    return (gm_path){inverse, (-origin - ahead) * inverse, (ahead - origin) * inverse,
                     ROWS[gm_quad_bits((gm_quad_ints)direction) & 7]};
}

GM_INLINE gm_path gm_path_of(gm_quad origin, gm_quad direction, gm_quad padding)
{
    return gm_path_with(origin, direction, padding, gm_quad_inverse(direction));
}

/* A path in every lane. */
typedef struct gm_slabs {
    gm_wide3 near_inverse, far_inverse, near_offset, far_offset;
    size_t near[3], far[3];
} gm_slabs;

/* For all paths that run the same way as these two, and enter no sooner than one and leave no later than the other. */
GM_INLINE gm_slabs gm_slabs_between(const gm_path *soonest, const gm_path *latest)
{
    const uint8_t *rows = soonest->rows;
    return (gm_slabs){gm_quad_spread(&soonest->inverse),     gm_quad_spread(&latest->inverse),
                      gm_quad_spread(&soonest->near_offset), gm_quad_spread(&latest->far_offset),
                      {rows[0], rows[1], rows[2]},           {rows[3], rows[4], rows[5]}};
}

GM_INLINE gm_slabs gm_slabs_of(const gm_path *path) { return gm_slabs_between(path, path); }

GM_INLINE gm_wide3 gm_load_rows(const float *first, const size_t rows[3])
{
    const char *base = (const char *)first;
    return (gm_wide3){gm_load((const float *)(base + rows[0])), gm_load((const float *)(base + rows[1])),
                      gm_load((const float *)(base + rows[2]))};
}

GM_INLINE gm_wide3 gm_slab_times(gm_wide3 side, gm_wide3 inverse, gm_wide3 offset, bool rough)
{
    if (rough)
        return (gm_wide3){gm_rough_fma(side.x, inverse.x, offset.x), gm_rough_fma(side.y, inverse.y, offset.y),
                          gm_rough_fma(side.z, inverse.z, offset.z)};
    return gm_add((gm_wide3){side.x * inverse.x, side.y * inverse.y, side.z * inverse.z}, offset);
}

/* Returns the slots that the path meets, and writes when it enters each. */
GM_INLINE unsigned gm_node_entries(const gm_node *node, const gm_slabs *slabs, float start, float end, bool rough,
                                   float entry[8])
{
    unsigned slots = 0;
#pragma GCC unroll 2
    for (int i = 0; i < 8; i += GM_LANES) {
        const float *rows = node->low[0] + i;
        gm_wide3 in = gm_slab_times(gm_load_rows(rows, slabs->near), slabs->near_inverse, slabs->near_offset, rough);
        gm_wide first = gm_max(gm_max(in.x, in.y), gm_max(in.z, gm_splat(start)));
        gm_store(entry + i, first);
        gm_wide3 out = gm_slab_times(gm_load_rows(rows, slabs->far), slabs->far_inverse, slabs->far_offset, rough);
        gm_wide last = gm_min(gm_min(out.x, out.y), gm_min(out.z, gm_splat(end)));
        slots |= gm_bits(first <= last) << i;
    }
    return slots;
}

#endif
