/* The walk of a moving box, nearest packets first: the inner form of the march, for rays and casts. A
 * short path starts at its cell's list, and a long one leaps through the BVH. For `*.simd.c` kernels. */
#ifndef GM_GRID_SWEEP_H
#define GM_GRID_SWEEP_H

#include "grid/walk.h"

/* The box's middle is at origin + time * direction, from time `start` to `end`, neither of them negative.
 * All but `end` are finite. The walk allows for its own rounding, and for that of these floats. */
typedef struct gm_sweep {
    gm_quad origin, direction, half;
    float start, end;
} gm_sweep;

/* Returns the time after which nothing matters any more, never a later one than before; negative stops. */
typedef float gm_sweep_visit(void *context, uint32_t packet);

/* Bounds what a few roundings can move a point by, as a share of its coordinates' size. */
#define GM_SWEEP_ROUNDING 0x1p-21f

/* A path as the slab test wants it. The two origins lie apart by the box's size, which grows each slot. */
typedef struct gm_slabs {
    gm_wide3 near_origin, far_origin, near_inverse, far_inverse;
    size_t near[3], far[3]; /* the bytes from a node's start to its rows */
} gm_slabs;

GM_INLINE gm_quad gm_quad_abs(gm_quad a) { return (gm_quad)((gm_quad_ints)a & INT32_MAX); }
GM_INLINE gm_wide3 gm_quad_spread(gm_quad a) { return gm_splat3(gm_vec(a[0], a[1], a[2])); }

/* The greatest of the first three lanes, in each of them. */
GM_INLINE gm_quad gm_quad_greatest(gm_quad a)
{
    return gm_quad_max(gm_quad_max(a, __builtin_shufflevector(a, a, 1, 2, 0, 0)),
                       __builtin_shufflevector(a, a, 2, 0, 1, 1));
}

/* The size of the mesh's largest coordinate, in the first three lanes. */
GM_INLINE gm_quad gm_mesh_reach(const gm_mesh *mesh)
{
    gm_quad tail = gm_quad_load((const float *)&mesh->bounds + 2);
    return gm_quad_greatest(
        gm_quad_max(-gm_quad_load((const float *)&mesh->bounds), __builtin_shufflevector(tail, tail, 1, 2, 3, 3)));
}

GM_INLINE gm_quad gm_sweep_padding(const gm_mesh *mesh, gm_quad origin, gm_quad half)
{
    return (gm_quad_abs(origin) + gm_mesh_reach(mesh)) * GM_SWEEP_ROUNDING + half * (1 + GM_SWEEP_ROUNDING);
}

/* A size that is not negative, given the sign of `sign`. */
GM_INLINE gm_quad gm_quad_signed_as(gm_quad size, gm_quad sign)
{
    return (gm_quad)((gm_quad_ints)size | ((gm_quad_ints)sign & INT32_MIN));
}

/* One over each lane, finite even for 0, so that no slab test multiplies 0 by infinity. */
GM_INLINE gm_quad gm_quad_inverse(gm_quad a)
{
    return 1 / gm_quad_signed_as(gm_quad_max(gm_quad_abs(a), gm_quad_splat(1e-24f)), a);
}

GM_INLINE gm_slabs gm_slabs_of(gm_quad origin, gm_quad direction, gm_quad padding)
{
    gm_quad ahead = gm_quad_signed_as(padding, direction);
    gm_wide3 inverse = gm_quad_spread(gm_quad_inverse(direction));
    gm_slabs slabs = {gm_quad_spread(origin + ahead), gm_quad_spread(origin - ahead), inverse, inverse, {0}, {0}};
    size_t downward = gm_quad_bits((gm_quad_ints)direction >> 31);
#pragma GCC unroll 3
    for (size_t axis = 0; axis < 3; axis++) {
        size_t swap = (downward >> axis & 1) * offsetof(gm_node, high);
        slabs.near[axis] = 32 * axis + swap;
        slabs.far[axis] = 32 * axis + offsetof(gm_node, high) - swap;
    }
    return slabs;
}

GM_INLINE gm_wide3 gm_load_rows(const float *first, const size_t rows[3])
{
    const char *base = (const char *)first;
    return (gm_wide3){gm_load((const float *)(base + rows[0])), gm_load((const float *)(base + rows[1])),
                      gm_load((const float *)(base + rows[2]))};
}

GM_INLINE gm_wide3 gm_times(gm_wide3 a, gm_wide3 b) { return (gm_wide3){a.x * b.x, a.y * b.y, a.z * b.z}; }

/* Returns the slots that the path meets, and writes when it enters each. */
GM_INLINE unsigned gm_node_entries(const gm_node *node, const gm_slabs *slabs, float start, float end, float entry[8])
{
    unsigned slots = 0;
#pragma GCC unroll 2
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide3 in =
            gm_times(gm_sub(gm_load_rows(node->low[0] + i, slabs->near), slabs->near_origin), slabs->near_inverse);
        gm_wide3 out =
            gm_times(gm_sub(gm_load_rows(node->low[0] + i, slabs->far), slabs->far_origin), slabs->far_inverse);
        gm_wide first = gm_max(gm_max(in.x, in.y), gm_max(in.z, gm_splat(start)));
        gm_wide last = gm_min(gm_min(out.x, out.y), gm_min(out.z, gm_splat(end)));
        gm_store(entry + i, first);
        slots |= gm_bits(first <= last) << i;
    }
    return slots;
}

/* A child that waits its turn: the bits of its entry time above its number, so that these sort by time. */
GM_INLINE uint64_t gm_waiting(const uint32_t child[8], const float entry[8], int slot)
{
    uint32_t bits;
    memcpy(&bits, &entry[slot], sizeof bits);
    return (uint64_t)bits << 32 | child[slot];
}

/* Returns the nearest of some slots' children, and stacks the others with the farthest at the bottom. If
 * there is a `bvh`, those are prefetched from it. */
GM_INLINE uint32_t gm_take_nearest(const gm_bvh *bvh, const uint32_t child[8], const float entry[8], unsigned slots,
                                   uint64_t **top)
{
    uint64_t nearest = gm_waiting(child, entry, gm_pop_lane(&slots));
    uint64_t *bottom = *top;
    while (slots) {
        uint64_t other = gm_waiting(child, entry, gm_pop_lane(&slots));
        uint64_t farther = other > nearest ? other : nearest;
        nearest = other > nearest ? nearest : other;
        if (bvh)
            gm_prefetch_child(bvh, (uint32_t)farther);
        for (uint64_t *place = bottom; place != *top; place++) {
            uint64_t held = *place;
            *place = held > farther ? held : farther;
            farther = held > farther ? farther : held;
        }
        *(*top)++ = farther;
    }
    return (uint32_t)nearest;
}

/* Takes the next child that is entered by `end` off the stack. False if none is left. */
GM_INLINE bool gm_take_waiting(const uint64_t *stack, uint64_t **top, float end, uint32_t *child)
{
    while (*top != stack) {
        uint32_t bits = (uint32_t)(*--*top >> 32);
        float entry;
        memcpy(&entry, &bits, sizeof entry);
        *child = (uint32_t) * *top;
        if (entry <= end)
            return true;
    }
    return false;
}

GM_INLINE uint32_t gm_sweep_start(const gm_grid *grid, const gm_sweep *sweep, gm_quad padding, float end)
{
    gm_quad path = sweep->direction * end;
    if (gm_quad_bits(gm_quad_abs(path) > (GM_CELL_REACH + 1) * grid->cell_size))
        return 0;
    gm_quad tip = sweep->origin + path;
    return gm_grid_start(grid, gm_quad_min(sweep->origin, tip) - padding, gm_quad_max(sweep->origin, tip) + padding);
}

/* Visits once each packet whose bounds the box meets in time, and that `cull`, which may be NULL, kept at
 * every level. Nearer subtrees come first, in the same order on every instruction set. */
GM_INLINE void gm_sweep_packets(const gm_mesh *mesh, const gm_sweep *sweep, gm_slot_cull *cull, gm_sweep_visit *visit,
                                void *context)
{
    gm_quad padding = gm_sweep_padding(mesh, sweep->origin, sweep->half);
    float end = gm_minf(sweep->end, FLT_MAX);
    uint32_t child = gm_sweep_start(&mesh->grid, sweep, padding, end);
    if (child == GM_CELL_EMPTY)
        return;
    gm_slabs slabs = gm_slabs_of(sweep->origin, sweep->direction, padding);
    const gm_node *nodes = mesh->bvh.nodes;
    uint64_t stack[GM_STACK_SIZE], *top = stack;
    for (;;) {
        if (child & GM_CHILD_PACKET) {
            end = gm_minf(visit(context, child & ~GM_CHILD_PACKET), end);
            if (end < 0)
                return;
        } else {
            float entry[8];
            __builtin_prefetch(nodes[child].child);
            unsigned slots = gm_node_entries(&nodes[child], &slabs, sweep->start, end, entry);
            if (cull && slots)
                slots = cull(context, &nodes[child], slots);
            if (slots) {
                child = gm_take_nearest(&mesh->bvh, nodes[child].child, entry, slots, &top);
                continue;
            }
        }
        if (!gm_take_waiting(stack, &top, end, &child))
            return;
    }
}

#endif
