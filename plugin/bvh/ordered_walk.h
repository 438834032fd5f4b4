/* The depth-first walk along a ray or a moving box, nearest child first, for long rays and shape casts. For `*.simd.c`
 * kernels. */
#ifndef GM_BVH_ORDERED_WALK_H
#define GM_BVH_ORDERED_WALK_H

#include "bvh/slab_test.h"

/* The box's middle is at origin + time * direction, from time `start` to `end`, neither of them negative.
 * All but `end` are finite. The walk allows for its own rounding, and for that of these floats. */
typedef struct gm_moving_box {
    gm_vec4 origin, direction, half;
    float start, end;
} gm_moving_box;

/* Returns the time after which nothing matters any more, never a later one than before; negative stops. */
typedef float gm_ordered_visit(void *context, uint32_t packet);

/* An approximate walk uses fused multiply-adds where the processor has them. It may then visit more packets on one
 * processor than on another, and those at nearly equal distances in another order. */
typedef enum gm_walk_order { GM_NEAREST_FIRST, GM_APPROX_NEAREST_FIRST, GM_APPROX_SLOT_ORDER } gm_walk_order;

/* A child that waits its turn: the bits of its entry time above its number, so that these sort by time. */
GM_INLINE uint64_t gm_stack_entry(const uint32_t child[8], const float entry[8], int slot)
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
    uint64_t *bottom = *top, nearest = gm_stack_entry(child, entry, first);
    uint64_t second = gm_stack_entry(child, entry, gm_pop_lane(&slots));
    gm_put_in_order(&nearest, &second);
    if (!slots) {
        *(*top)++ = second;
        return (uint32_t)nearest;
    }
    do {
        uint64_t other = gm_stack_entry(child, entry, gm_pop_lane(&slots));
        gm_put_in_order(&nearest, &other);
        gm_put_in_order(&second, &other);
        for (uint64_t *place = bottom; GM_UNLIKELY(place != *top); place++)
            gm_put_in_order(&other, place);
        *(*top)++ = other;
    } while (GM_UNLIKELY(slots != 0));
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
GM_INLINE bool gm_pop_child(const uint64_t *stack, uint64_t **top, float end, uint32_t *child)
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

GM_INLINE uint32_t gm_moving_box_start(const gm_grid *grid, const gm_moving_box *box, gm_vec4 padding, float end)
{
    gm_vec4 path = box->direction * end;
    if (gm_vec4_bits(gm_vec4_abs(path) > (GM_CELL_REACH + 1) * grid->cell_size))
        return GM_ROOT;
    gm_vec4 tip = box->origin + path;
    return gm_grid_start(grid, gm_vec4_min(box->origin, tip) - padding, gm_vec4_max(box->origin, tip) + padding);
}

/* A walk in progress. */
typedef struct gm_ordered_walk {
    const gm_bvh *bvh;
    gm_walk_order order;
    uint64_t *stack, *top;
    uint32_t child; /* whose turn it is */
} gm_ordered_walk;

/* Goes on until it is the turn of a packet whose bounds the path meets by `end`, which is finite. False if there is
 * none. `cull` may be NULL. */
GM_INLINE bool gm_descend(gm_ordered_walk *walk, const gm_slab_ray *path, float start, float end, gm_slot_cull *cull,
                          void *context)
{
    if (walk->child & GM_CHILD_PACKET)
        return true;
    const gm_node *nodes = walk->bvh->nodes;
    gm_wide_slab_ray slabs = gm_widen_slab_ray(path);
    do {
        const gm_node *node = &nodes[walk->child];
        float entry[8];
        unsigned slots = gm_slab_test(node, &slabs, start, end, walk->order != GM_NEAREST_FIRST, entry);
        if (cull && slots)
            slots = cull(context, node, slots);
        if (!slots) {
            if (!gm_pop_child(walk->stack, &walk->top, end, &walk->child))
                return false;
            continue;
        }
        /* The branches on the number of slots are often mispredicted, and the first child loads meanwhile. */
        gm_prefetch_start(walk->bvh, node->child[__builtin_ctzll(slots)]);
        if (GM_UNLIKELY(gm_outgrows_cache(walk->bvh)))
            gm_prefetch_slots(walk->bvh, node, slots & (slots - 1));
        walk->child = walk->order == GM_APPROX_SLOT_ORDER ? gm_take_first(node->child, slots, &walk->top)
                                                          : gm_take_nearest(node->child, entry, slots, &walk->top);
        GM_ASSERT(walk->top <= walk->stack + GM_STACK_SIZE);
    } while (!(walk->child & GM_CHILD_PACKET));
    return true;
}

/* Visits once each packet that a walk meets by `end`, and that `cull` kept at every level. */
GM_INLINE void gm_walk_ordered(gm_ordered_walk *walk, gm_slab_ray *path, float start, float end, gm_slot_cull *cull,
                               gm_ordered_visit *visit, void *context)
{
    do {
        GM_RELOAD(*path);
        if (!gm_descend(walk, path, start, end, cull, context))
            return;
        GM_ASSERT((walk->child & ~GM_CHILD_PACKET) < walk->bvh->packet_count);
        float until = visit(context, walk->child & ~GM_CHILD_PACKET);
        /* Only a ray's search for its closest hit uses this order. Its visits never stop the walk or return a time
         * past `end`, so it skips both checks. */
        end = walk->order == GM_APPROX_NEAREST_FIRST ? until : gm_branchless_min(until, end);
        if (walk->order != GM_APPROX_NEAREST_FIRST && end < 0)
            return;
    } while (gm_pop_child(walk->stack, &walk->top, end, &walk->child));
}

/* The same for a moving box. A short path starts at its grid cell, and a long one at the root. */
GM_INLINE void gm_walk_moving_box(const gm_mesh *mesh, const gm_moving_box *box, gm_slot_cull *cull,
                                  gm_ordered_visit *visit, void *context)
{
    gm_vec4 padding = gm_box_padding(mesh, box->origin, box->half);
    float end = gm_branchless_min(box->end, FLT_MAX);
    uint32_t child = gm_moving_box_start(&mesh->grid, box, padding, end);
    if (child == GM_CELL_EMPTY)
        return;
    gm_slab_ray path = gm_slab_ray_of(box->origin, box->direction, padding);
    uint64_t stack[GM_STACK_SIZE];
    gm_ordered_walk walk = {&mesh->bvh, GM_NEAREST_FIRST, stack, stack, child};
    gm_walk_ordered(&walk, &path, box->start, end, cull, visit, context);
}

#endif
