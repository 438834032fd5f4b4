/* The walk of a moving box, nearest packets first: the inner form of the march, for rays and casts. A
 * cast's short path starts at its cell's list; other paths leap through the BVH. For `*.simd.c` kernels. */
#ifndef GM_GRID_SWEEP_H
#define GM_GRID_SWEEP_H

#include "grid/slabs.h"

/* The box's middle is at origin + time * direction, from time `start` to `end`, neither of them negative.
 * All but `end` are finite. The walk allows for its own rounding, and for that of these floats. */
typedef struct gm_sweep {
    gm_quad origin, direction, half;
    float start, end;
} gm_sweep;

/* Returns the time after which nothing matters any more, never a later one than before; negative stops. */
typedef float gm_sweep_visit(void *context, uint32_t packet);

/* How a walk goes. A rough one rounds as its instruction set likes, so its order may differ between them,
 * and it may visit more packets. */
typedef enum gm_sweep_style { GM_NEAREST_FIRST, GM_ROUGHLY_NEAREST_FIRST, GM_ROUGHLY_IN_SLOT_ORDER } gm_sweep_style;

/* A child that waits its turn: the bits of its entry time above its number, so that these sort by time. */
GM_INLINE uint64_t gm_waiting(const uint32_t child[8], const float entry[8], int slot)
{
    uint32_t bits;
    memcpy(&bits, &entry[slot], sizeof bits);
    return (uint64_t)bits << 32 | child[slot];
}

GM_INLINE void gm_put_in_order(uint64_t *nearer, uint64_t *farther)
{
    uint64_t least = *nearer < *farther ? *nearer : *farther;
    *farther = *nearer < *farther ? *farther : *nearer;
    *nearer = least;
}

/* Returns the nearest of some slots' children, and stacks the others with the farthest at the bottom. */
GM_INLINE uint32_t gm_take_nearest(const uint32_t child[8], const float entry[8], unsigned slots, uint64_t **top)
{
    int first = gm_pop_lane(&slots);
    if (!slots)
        return child[first];
    uint64_t *bottom = *top, nearest = gm_waiting(child, entry, first);
    uint64_t second = gm_waiting(child, entry, gm_pop_lane(&slots));
    gm_put_in_order(&nearest, &second);
    if (!slots) {
        *(*top)++ = second;
        return (uint32_t)nearest;
    }
    do {
        uint64_t other = gm_waiting(child, entry, gm_pop_lane(&slots));
        gm_put_in_order(&nearest, &other);
        gm_put_in_order(&second, &other);
        for (uint64_t *place = bottom; __builtin_expect(place != *top, 0); place++)
            gm_put_in_order(&other, place);
        *(*top)++ = other;
    } while (__builtin_expect(slots != 0, 0));
    *(*top)++ = second;
    return (uint32_t)nearest;
}

/* The same in the order of the slots. */
GM_INLINE uint32_t gm_take_first(const uint32_t child[8], unsigned slots, uint64_t **top)
{
    uint32_t first = child[gm_pop_lane(&slots)];
    while (slots)
        *(*top)++ = child[gm_pop_lane(&slots)];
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

/* A walk in progress. */
typedef struct gm_sweeping {
    const gm_bvh *bvh;
    gm_sweep_style style;
    uint64_t *stack, *top;
    uint32_t child; /* whose turn it is */
} gm_sweeping;

/* Goes on until it is the turn of a packet whose bounds the path meets by `end`, which is finite. False if there is
 * none. `cull` may be NULL. */
GM_INLINE bool gm_sweep_down(gm_sweeping *walk, const gm_path *path, float start, float end, gm_slot_cull *cull,
                             void *context)
{
    if (walk->child & GM_CHILD_PACKET)
        return true;
    const gm_node *nodes = walk->bvh->nodes;
    gm_slabs slabs = gm_slabs_of(path);
    do {
        const gm_node *node = &nodes[walk->child];
        float entry[8];
        unsigned slots = gm_node_entries(node, &slabs, start, end, walk->style != GM_NEAREST_FIRST, entry);
        if (cull && slots)
            slots = cull(context, node, slots);
        if (!slots) {
            if (!gm_take_waiting(walk->stack, &walk->top, end, &walk->child))
                return false;
            continue;
        }
        /* The branches on the number of slots are often mispredicted, and the first child loads meanwhile. */
        gm_prefetch_start(walk->bvh, node->child[__builtin_ctzll(slots)]);
        if (__builtin_expect(gm_outgrows_cache(walk->bvh), 0))
            gm_prefetch_slots(walk->bvh, node, slots & (slots - 1));
        walk->child = walk->style == GM_ROUGHLY_IN_SLOT_ORDER ? gm_take_first(node->child, slots, &walk->top)
                                                              : gm_take_nearest(node->child, entry, slots, &walk->top);
    } while (!(walk->child & GM_CHILD_PACKET));
    return true;
}

/* Visits once each packet that a walk meets by `end`, and that `cull` kept at every level. */
GM_INLINE void gm_sweep_along(gm_sweeping *walk, gm_path *path, float start, float end, gm_slot_cull *cull,
                              gm_sweep_visit *visit, void *context)
{
    do {
        GM_READ_AFRESH(*path);
        if (!gm_sweep_down(walk, path, start, end, cull, context))
            return;
        float until = visit(context, walk->child & ~GM_CHILD_PACKET);
        /* This style is a closest ray's, whose visit never stops the walk or returns a time past `end`. */
        end = walk->style == GM_ROUGHLY_NEAREST_FIRST ? until : gm_branchless_min(until, end);
        if (walk->style != GM_ROUGHLY_NEAREST_FIRST && end < 0)
            return;
    } while (gm_take_waiting(walk->stack, &walk->top, end, &walk->child));
}

/* The same for a moving box and the whole mesh. */
GM_INLINE void gm_sweep_packets(const gm_mesh *mesh, const gm_sweep *sweep, gm_slot_cull *cull, gm_sweep_visit *visit,
                                void *context)
{
    gm_quad padding = gm_sweep_padding(mesh, sweep->origin, sweep->half);
    float end = gm_branchless_min(sweep->end, FLT_MAX);
    uint32_t child = gm_sweep_start(&mesh->grid, sweep, padding, end);
    if (child == GM_CELL_EMPTY)
        return;
    gm_path path = gm_path_of(sweep->origin, sweep->direction, padding);
    uint64_t stack[GM_STACK_SIZE];
    gm_sweeping walk = {&mesh->bvh, GM_NEAREST_FIRST, stack, stack, child};
    gm_sweep_along(&walk, &path, sweep->start, end, cull, visit, context);
}

#endif
