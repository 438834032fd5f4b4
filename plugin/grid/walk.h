/* The box walk that every overlap query starts with: cell, list, packets. For `*.simd.c` kernels. */
#ifndef GM_GRID_WALK_H
#define GM_GRID_WALK_H

#include "math/quad.h"
#include "math/wide3.h"
#include "mesh/mesh.h"

#include <float.h>

/* Returns those of `slots`, which is never 0, to keep. */
typedef unsigned gm_slot_cull(void *context, const gm_node *node, unsigned slots);

/* False stops the walk. */
typedef bool gm_packet_visit(void *context, uint32_t packet);

/* The cell that holds a point, or the nearest one. It never decreases as the point moves up an axis. */
GM_INLINE gm_quad_ints gm_grid_cell_at(const gm_grid *grid, gm_quad point)
{
    gm_quad origin = {grid->origin[0], grid->origin[1], grid->origin[2], 0};
    gm_quad last = gm_quad_floats((gm_quad_ints){grid->size[0], grid->size[1], grid->size[2], 1} - 1);
    gm_quad cell = (point - origin) * (1 / grid->cell_size);
    return gm_quad_truncate(gm_quad_min(gm_quad_max(cell, gm_quad_splat(0)), last));
}

/* A tree this small is quicker to walk from its root than a cell is to find. */
enum { GM_FEW_NODES = 9 };

/* A node with every packet that overlaps a box below it: a cell's list, the root, or GM_CELL_EMPTY. */
GM_INLINE uint32_t gm_grid_start(const gm_grid *grid, gm_quad low, gm_quad high)
{
    if (grid->first_list <= GM_FEW_NODES)
        return 0;
    gm_quad_ints first = gm_grid_cell_at(grid, low), last = gm_grid_cell_at(grid, high);
    uint32_t list = grid->cells[gm_grid_index(grid, first[0], first[1], first[2])];
    return gm_quad_bits(last - first > GM_CELL_REACH) ? 0 : list;
}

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

/* Visits once each packet whose bounds overlap `box` and that `cull`, which may be NULL, kept at every
 * level. False if `visit` stopped it. Packets are gathered a few at a time, which spares a mispredicted
 * branch for each, so `cull` may run ahead of `visit`. */
GM_INLINE bool gm_grid_packets(const gm_mesh *mesh, gm_aabb box, gm_slot_cull *cull, gm_packet_visit *visit,
                               void *context)
{
    enum { BATCH = 16 };
    /* An infinite box would overlap unused slots. */
    gm_quad low = gm_quad_max(gm_quad_splat(-FLT_MAX), gm_quad_of(box.low)), high = gm_quad_of(box.high);
    uint32_t stack[GM_STACK_SIZE], *top = stack;
    *top = gm_grid_start(&mesh->grid, low, high);
    top += *top != GM_CELL_EMPTY;
    while (top != stack) {
        gm_wide3 from = gm_splat3(gm_vec(low[0], low[1], low[2])), to = gm_splat3(box.high);
        uint32_t packets[BATCH + 8], *end = packets;
        do {
            const gm_node *node = &mesh->bvh.nodes[*--top];
            unsigned slots = gm_node_overlaps(node, from, to), leaves = gm_node_packets(node);
            if (cull && slots)
                slots = cull(context, node, slots);
            gm_prefetch_slots(&mesh->bvh, node, slots);
            top = gm_node_list(node, slots & ~leaves, top);
            end = gm_node_list(node, slots & leaves, end);
        } while (top != stack && end < packets + BATCH);
        for (const uint32_t *packet = packets; packet != end; packet++)
            if (!visit(context, *packet & ~GM_CHILD_PACKET))
                return false;
    }
    return true;
}

#endif
