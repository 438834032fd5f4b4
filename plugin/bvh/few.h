/* The walk for a ray that meets few packets: it lists them all, in no order. It has hardly a branch to mispredict,
 * and the cache misses of siblings overlap. For `*.simd.c` kernels. */
#ifndef GM_BVH_FEW_H
#define GM_BVH_FEW_H

#include "bvh/candidates.h"

enum { GM_FEW = 24, GM_FEW_ROOM = GM_FEW + 8 };

typedef struct gm_few_lists {
    uint32_t packets[GM_FEW_ROOM], queue[GM_FEW_ROOM];
} gm_few_lists;

/* A walk in progress. The lists lie apart, so that all this can stay in registers. */
typedef struct gm_few {
    gm_few_lists *lists;
    uint32_t *listed;      /* the end of the packets found */
    uint32_t *next, *last; /* the nodes that wait their turn */
} gm_few;

#define GM_AT_ROOT UINT64_MAX

/* Where a walk within a box can start: at these subtrees of the mesh's top, or GM_AT_ROOT. */
GM_INLINE uint64_t gm_start_in(const gm_mesh *mesh, gm_quad_range box)
{
    return __builtin_expect(mesh->top != NULL, 1) ? gm_top_overlaps(mesh->top, box) : GM_AT_ROOT;
}

/* Too many subtrees are slower than the root. */
GM_INLINE gm_few gm_few_from(gm_few_lists *lists, const gm_top *top, uint64_t start)
{
    enum { MOST_PACKETS = 3, MOST_NODES = 5 };
    if (__builtin_expect(start != GM_AT_ROOT, 1)) {
        uint64_t leaves = start & top->packets, inner = start ^ leaves;
        int packets = __builtin_popcountll(leaves), nodes = __builtin_popcountll(inner);
        if (__builtin_expect(packets <= MOST_PACKETS && nodes <= MOST_NODES, 1)) {
            gm_top_list(top, leaves, MOST_PACKETS, lists->packets);
            gm_top_list(top, inner, MOST_NODES, lists->queue);
            return (gm_few){lists, lists->packets + packets, lists->queue, lists->queue + nodes};
        }
    }
    lists->queue[0] = 0;
    return (gm_few){lists, lists->packets, lists->queue, lists->queue + 1};
}

/* Returns the slots that the ray meets. */
typedef unsigned gm_node_test(const void *context, const gm_node *node);

typedef struct gm_path_test {
    gm_slabs slabs;
    float end;
} gm_path_test;

GM_INLINE unsigned gm_meets_path(const void *context, const gm_node *node)
{
    const gm_path_test *path = context;
    float entry[8];
    return gm_node_entries(node, &path->slabs, 0, path->end, true, entry);
}

GM_INLINE unsigned gm_meets_bounds(const void *context, const gm_node *node)
{
    const gm_wide3 *bounds = context;
    return gm_node_overlaps(node, bounds[0], bounds[1]);
}

/* Starts loading the first of some slots' packets. Packet 0 stands in if there is none, which spares a branch. */
GM_INLINE void gm_prefetch_first(const gm_bvh *bvh, const gm_node *node, unsigned slots)
{
    uint32_t child = node->child[__builtin_ctz(slots | 0x80)] & -(uint32_t)(slots != 0);
    const char *start = (const char *)&bvh->packets[child & ~GM_CHILD_PACKET];
#pragma GCC unroll 5
    for (int line = 0; line < 5; line++)
        __builtin_prefetch(start + 64 * line);
}

/* False if there are more than GM_FEW packets, or nodes that wait their turn. */
GM_INLINE bool gm_few_walk(gm_few *few, const gm_bvh *bvh, gm_node_test *test, const void *context)
{
    if (few->next == few->last)
        return true;
    for (const gm_node *nodes = bvh->nodes, *node = &nodes[*few->next++];;) {
        unsigned slots = test(context, node), inner = slots & ~gm_node_packets(node), leaves = slots ^ inner;
        few->listed = gm_node_list(node, leaves, few->listed);
        gm_prefetch_first(bvh, node, leaves);
        if (__builtin_expect(few->listed > few->lists->packets + GM_FEW || few->last > few->lists->queue + GM_FEW, 0))
            return false;
        if (few->next == few->last && !inner)
            return true;
        /* An only child bypasses the queue, which would add a third to each level's wait. */
        uint32_t child = few->next == few->last ? node->child[gm_pop_lane(&inner)] : *few->next++;
        few->last = gm_node_list(node, inner, few->last);
        node = &nodes[child];
    }
}

/* The same for the packets along a ray. */
GM_INLINE bool gm_few_along(gm_few *few, const gm_mesh *mesh, const gm_rough_ray *ray, float end)
{
    /* A ray that runs nearly along an axis, as a wheel's does, fills its bounds, and those are quicker to test. */
    unsigned long_sides = gm_quad_bits(gm_quad_abs(ray->direction * end) > mesh->grain / 8);
    if (__builtin_expect(!(long_sides & (long_sides - 1)), 1)) {
        gm_quad_range box = gm_ray_bounds(mesh, ray, end);
        gm_wide3 bounds[2] = {gm_quad_spread(box.low), gm_quad_spread(box.high)};
        return gm_few_walk(few, &mesh->bvh, gm_meets_bounds, bounds);
    }
    gm_path_test path = {gm_slabs_of(ray->origin, ray->direction, gm_path_rounding(mesh, ray->origin)), end};
    return gm_few_walk(few, &mesh->bvh, gm_meets_path, &path);
}

#endif
