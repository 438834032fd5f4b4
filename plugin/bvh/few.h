/* The walk for a query that meets few packets: it lists them all, in no order. It has hardly a branch to mispredict,
 * and the cache misses of siblings overlap. For `*.simd.c` kernels. */
#ifndef GM_BVH_FEW_H
#define GM_BVH_FEW_H

#include "grid/walk.h"

enum { GM_FEW = 24, GM_FEW_ROOM = GM_FEW + 8 };

/* Returns the slots that the query meets. */
typedef unsigned gm_node_test(const void *context, const gm_node *node);

/* Packet 0 stands in if there are no `slots`. */
GM_INLINE void gm_prefetch_first(const gm_bvh *bvh, const gm_node *node, unsigned slots)
{
    gm_prefetch_packet(bvh, node->child[__builtin_ctz(slots | 0x80)] & -(uint32_t)(slots != 0));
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

#endif
