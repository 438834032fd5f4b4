/* The walk of a moving box, nearest packets first: the inner form of the march, for rays and casts. A
 * cast's short path starts at its cell's list; other paths leap through the BVH. For `*.simd.c` kernels. */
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

/* How a walk goes. A rough one rounds as its instruction set likes, so its order may differ between them,
 * and it may visit more packets. Those are for rays, and start at the root: a ray gets through the top of
 * the tree sooner than it finds a cell. */
typedef enum gm_sweep_style { GM_NEAREST_FIRST, GM_ROUGHLY_NEAREST_FIRST, GM_ROUGHLY_IN_SLOT_ORDER } gm_sweep_style;

/* A path as the slab test wants it: it passes a side at side * inverse + offset. The offsets differ by the
 * box's size, which grows each slot. */
typedef struct gm_slabs {
    gm_wide3 near_inverse, far_inverse, near_offset, far_offset;
    size_t near[3], far[3]; /* the bytes from a node's start to its rows */
} gm_slabs;

GM_INLINE gm_quad gm_quad_abs(gm_quad a) { return gm_quad_and(a, (gm_quad) ~(gm_quad_ints)gm_quad_splat(-0.0f)); }
GM_INLINE gm_wide3 gm_quad_spread(gm_quad a) { return gm_splat3(gm_vec(a[0], a[1], a[2])); }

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

/* When a path passes 0 along each axis, if it moves there from `ahead` of its origin. */
GM_INLINE gm_quad gm_slab_offset(gm_quad origin, gm_quad ahead, gm_quad inverse) { return (origin + ahead) * -inverse; }

/* For paths with the signs of `direction`, whose inverses lie between the two given. */
GM_INLINE gm_slabs gm_slabs_between(gm_quad origin, gm_quad direction, gm_quad padding, gm_quad least, gm_quad most)
{
    gm_quad ahead = gm_quad_signed_as(padding, direction);
    gm_slabs slabs = {.near_inverse = gm_quad_spread(least),
                      .far_inverse = gm_quad_spread(most),
                      .near_offset = gm_quad_spread(gm_slab_offset(origin, ahead, least)),
                      .far_offset = gm_quad_spread(gm_slab_offset(origin, -ahead, most))};
    _Static_assert(offsetof(gm_node, high) == 96, "the table has the bytes to low and high rows");
    static const uint8_t NEAR_ROWS[8][4] = {{0, 32, 64},  {96, 32, 64},  {0, 128, 64},  {96, 128, 64},
                                            {0, 32, 160}, {96, 32, 160}, {0, 128, 160}, {96, 128, 160}};
    size_t downward = gm_quad_bits((gm_quad_ints)direction) & 7;
#pragma GCC unroll 3
    for (size_t axis = 0; axis < 3; axis++) {
        slabs.near[axis] = NEAR_ROWS[downward][axis];
        slabs.far[axis] = NEAR_ROWS[downward ^ 7][axis];
    }
    return slabs;
}

GM_INLINE gm_slabs gm_slabs_of(gm_quad origin, gm_quad direction, gm_quad padding)
{
    return gm_slabs_between(origin, direction, padding, gm_quad_inverse(direction), gm_quad_inverse(direction));
}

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
        gm_wide3 out = gm_slab_times(gm_load_rows(rows, slabs->far), slabs->far_inverse, slabs->far_offset, rough);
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
    int first = gm_pop_lane(&slots);
    if (!slots)
        return child[first];
    uint64_t nearest = gm_waiting(child, entry, first), *bottom = *top;
    do {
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
    } while (slots);
    return (uint32_t)nearest;
}

/* The same in the order of the slots. */
GM_INLINE uint32_t gm_take_first(const gm_bvh *bvh, const uint32_t child[8], unsigned slots, uint64_t **top)
{
    uint32_t first = child[gm_pop_lane(&slots)];
    while (slots) {
        uint32_t other = child[gm_pop_lane(&slots)];
        if (bvh)
            gm_prefetch_child(bvh, other);
        *(*top)++ = other;
    }
    return first;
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
 * every level. */
GM_INLINE void gm_sweep_in_style(const gm_mesh *mesh, const gm_sweep *sweep, gm_sweep_style style, gm_slot_cull *cull,
                                 gm_sweep_visit *visit, void *context)
{
    gm_quad padding = gm_sweep_padding(mesh, sweep->origin, sweep->half);
    float end = gm_branchless_min(sweep->end, FLT_MAX);
    uint32_t child = style == GM_NEAREST_FIRST ? gm_sweep_start(&mesh->grid, sweep, padding, end) : 0;
    if (child == GM_CELL_EMPTY)
        return;
    gm_slabs slabs = gm_slabs_of(sweep->origin, sweep->direction, padding);
    const gm_bvh *prefetched = gm_outgrows_cache(&mesh->bvh) ? &mesh->bvh : NULL;
    const gm_node *nodes = mesh->bvh.nodes;
    uint64_t stack[GM_STACK_SIZE], *top = stack;
    do {
        while (!(child & GM_CHILD_PACKET)) {
            const gm_node *node = &nodes[child];
            float entry[8];
            __builtin_prefetch(node->child);
            unsigned slots = gm_node_entries(node, &slabs, sweep->start, end, style != GM_NEAREST_FIRST, entry);
            if (cull && slots)
                slots = cull(context, node, slots);
            if (slots && style == GM_ROUGHLY_IN_SLOT_ORDER)
                child = gm_take_first(prefetched, node->child, slots, &top);
            else if (slots)
                child = gm_take_nearest(prefetched, node->child, entry, slots, &top);
            else if (!gm_take_waiting(stack, &top, end, &child))
                return;
        }
        end = gm_branchless_min(visit(context, child & ~GM_CHILD_PACKET), end);
    } while (end >= 0 && gm_take_waiting(stack, &top, end, &child));
}

GM_INLINE void gm_sweep_packets(const gm_mesh *mesh, const gm_sweep *sweep, gm_slot_cull *cull, gm_sweep_visit *visit,
                                void *context)
{
    gm_sweep_in_style(mesh, sweep, GM_NEAREST_FIRST, cull, visit, context);
}

#endif
