/* The walk for a ray that meets few packets: it lists them all, in no order. It has hardly a branch to mispredict,
 * and the cache misses of siblings overlap. For `*.simd.c` kernels. */
#ifndef GM_BVH_FEW_H
#define GM_BVH_FEW_H

#include "bvh/candidates.h"

enum { GM_FEW = 24, GM_FEW_ROOM = GM_FEW + 8 };

/* Returns the slots that the ray meets. */
typedef unsigned gm_node_test(const void *context, const gm_node *node);

typedef struct gm_path_test {
    gm_slabs slabs;
    float end;
    bool rough;
} gm_path_test;

GM_INLINE unsigned gm_meets_path(const void *context, const gm_node *node)
{
    const gm_path_test *path = context;
    float entry[8];
    return gm_node_entries(node, &path->slabs, 0, path->end, path->rough, entry);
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

/* Returns the list's end, or NULL if there are more than GM_FEW packets, or nodes that wait their turn. */
GM_INLINE uint32_t *gm_list_few_packets(const gm_bvh *bvh, gm_node_test *test, const void *context,
                                        uint32_t packets[GM_FEW_ROOM])
{
    uint32_t queue[GM_FEW_ROOM], *next = queue, *last = queue, *listed = packets;
    for (const gm_node *node = bvh->nodes;;) {
        unsigned slots = test(context, node), inner = slots & ~gm_node_packets(node), leaves = slots ^ inner;
        listed = gm_node_list(node, leaves, listed);
        gm_prefetch_first(bvh, node, leaves);
        if (listed > packets + GM_FEW || last > queue + GM_FEW)
            return NULL;
        if (next == last && !inner)
            return listed;
        /* An only child bypasses the queue, which would add a third to each level's wait. */
        uint32_t child = next == last ? node->child[gm_pop_lane(&inner)] : *next++;
        last = gm_node_list(node, inner, last);
        node = &bvh->nodes[child];
    }
}

/* The same for the packets along a ray. Unless `rough`, every instruction set gives the same list. */
GM_INLINE uint32_t *gm_list_along(const gm_mesh *mesh, const gm_rough_ray *ray, float end, bool rough,
                                  uint32_t packets[GM_FEW_ROOM])
{
    /* A ray that runs nearly along an axis, as a wheel's does, fills its bounds, and those are quicker to test. */
    unsigned long_sides = gm_quad_bits(gm_quad_abs(ray->direction * end) > mesh->grain / 8);
    if (!(long_sides & (long_sides - 1))) {
        gm_quad_range box = gm_ray_bounds(mesh, ray, end);
        gm_wide3 bounds[2] = {gm_quad_spread(box.low), gm_quad_spread(box.high)};
        return gm_list_few_packets(&mesh->bvh, gm_meets_bounds, bounds, packets);
    }
    gm_path_test path = {gm_slabs_of(ray->origin, ray->direction, gm_path_rounding(mesh, ray->origin)), end, rough};
    return gm_list_few_packets(&mesh->bvh, gm_meets_path, &path, packets);
}

#endif
