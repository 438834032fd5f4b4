/* The eight-wide tree, whose leaves are the packets that hold every face. */
#ifndef GM_MESH_NODE_H
#define GM_MESH_NODE_H

#include "math/vec4.h"
#include "mesh/packet.h"

#include <math.h>
#include <stdbool.h>

/* A child is a node's number, or a packet's number with this bit set. */
#define GM_CHILD_PACKET 0x80000000u
#define GM_ROOT 0u

/* No path from the root has more nodes than this, so a walk that starts at the root or at a cell's list
 * never has more than GM_STACK_SIZE children waiting. */
enum { GM_MAX_DEPTH = 64, GM_STACK_SIZE = 7 * (GM_MAX_DEPTH + 1) + 9 };

/* Each of its eight slots holds a child and its bounds. Unused slots come last and have low = +infinity and high =
 * -infinity. */
typedef struct gm_node {
    _Alignas(64) float low[3][8];
    float high[3][8];
    uint32_t child[8];
    uint32_t patch[8]; /* not 0 if every face below the child is an inner face of this patch */
} gm_node;

_Static_assert(sizeof(gm_node) == 256, "a node is four cache lines");

static inline void gm_node_clear(gm_node *node)
{
    for (int slot = 0; slot < 8; slot++) {
        node->low[0][slot] = node->low[1][slot] = node->low[2][slot] = INFINITY;
        node->high[0][slot] = node->high[1][slot] = node->high[2][slot] = -INFINITY;
        node->child[slot] = node->patch[slot] = 0;
    }
}

/* A slot's corner, from a node's `low` or `high`. */
GM_INLINE gm_vec4 gm_slot_corner(const float side[3][8], uint32_t slot)
{
    return (gm_vec4){side[0][slot], side[1][slot], side[2][slot], 0};
}

GM_INLINE float gm_half_area(gm_vec4 sides) { return sides[0] * sides[1] + (sides[0] + sides[1]) * sides[2]; }

typedef struct gm_bvh {
    gm_node *nodes;
    gm_packet *packets;
    uint32_t node_count, packet_count;
} gm_bvh;

/* The slots that overlap a finite box. */
GM_INLINE unsigned gm_node_overlaps(const gm_node *node, gm_wide3 low, gm_wide3 high)
{
    unsigned slots = 0;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide3 from = gm_load3(node->low[0] + i, 8), to = gm_load3(node->high[0] + i, 8);
        gm_mask x = (from.x <= high.x) & (to.x >= low.x), y = (from.y <= high.y) & (to.y >= low.y);
        slots |= (gm_bits(x & y) & gm_bits((from.z <= high.z) & (to.z >= low.z))) << i;
    }
    return slots;
}

/* The slots that hold packets. gm_bits reads the top bit, which marks them. */
GM_INLINE unsigned gm_node_packets(const gm_node *node)
{
    unsigned slots = 0;
    for (int i = 0; i < 8; i += GM_LANES)
        slots |= gm_bits(gm_load_ints(node->child + i)) << i;
    return slots;
}

/* Whether the packets take more than 8 MB. For less, a walk loses more by prefetching the children that wait than it
 * gains. */
GM_INLINE bool gm_outgrows_cache(const gm_bvh *bvh) { return bvh->packet_count > (8u << 20) / sizeof(gm_packet); }

/* Starts loading a node, or the first four lines of a packet. Returns where they begin. */
GM_INLINE const char *gm_prefetch_start(const gm_bvh *bvh, uint32_t child)
{
    uintptr_t node = (uintptr_t)bvh->nodes + sizeof(gm_node) * child;
    uintptr_t packet = (uintptr_t)bvh->packets - sizeof(gm_packet) * GM_CHILD_PACKET + sizeof(gm_packet) * child;
    GM_COMPUTE_HERE(node);
    GM_COMPUTE_HERE(packet);
    const char *start = (const char *)(child & GM_CHILD_PACKET ? packet : node); /* NOLINT(performance-no-int-to-ptr) */
#pragma GCC unroll 4
    for (int line = 0; line < 4; line++)
        __builtin_prefetch(start + 64 * line);
    return start;
}

/* Starts loading all of a child, so that the cache misses of siblings overlap. */
GM_INLINE void gm_prefetch_child(const gm_bvh *bvh, uint32_t child)
{
    const char *start = gm_prefetch_start(bvh, child) + (child >> 24 & 128);
    __builtin_prefetch(start + 128);
    __builtin_prefetch(start + 192);
}

GM_INLINE void gm_prefetch_slots(const gm_bvh *bvh, const gm_node *node, unsigned slots)
{
    while (slots)
        gm_prefetch_child(bvh, node->child[gm_pop_lane(&slots)]);
}

/* Writes the children in `slots` to `out`, which has room for eight, and returns their end. */
GM_INLINE uint32_t *gm_node_list(const gm_node *node, unsigned slots, uint32_t *out)
{
#if GM_LANES == 8
    gm_store_ints(out, (gm_mask)gm_permute((gm_wide)gm_load_ints(node->child), gm_pack_order(slots)));
    return out + __builtin_popcount(slots);
#else
    while (slots)
        *out++ = node->child[gm_pop_lane(&slots)];
    return out;
#endif
}

/* A table that stands in for the top two levels of the tree. bvh/subtree_index.h builds and reads it. */
enum { GM_INDEXED_SUBTREES = 64, GM_INDEX_SLICES = 128 };

typedef struct gm_subtree_index {
    gm_vec4 scale, offset;                   /* a point lies in the slices point * scale + offset */
    uint64_t packets;                        /* the subtrees that are just a packet */
    uint32_t child[GM_INDEXED_SUBTREES + 1]; /* the last is spare */
    uint64_t begun[3][GM_INDEX_SLICES];      /* the subtrees whose low side is in this slice or an earlier one */
    uint64_t unended[3][GM_INDEX_SLICES];    /* those whose high side is in this slice or a later one */
} gm_subtree_index;

#endif
