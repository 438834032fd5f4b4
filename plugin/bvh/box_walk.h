/* Finds the packets that overlap a box. It starts at the box's grid cell, whose list is a node like any other, and
 * goes down through whatever subtrees that lists. For `*.simd.c` kernels. */
#ifndef GM_BVH_BOX_WALK_H
#define GM_BVH_BOX_WALK_H

#include "grid/grid.h"
#include "mesh/mesh.h"

#include <float.h>

/* Returns those of `slots`, which is never 0, to keep. */
typedef unsigned gm_slot_cull(void *context, const gm_node *node, unsigned slots);

/* False stops the walk. */
typedef bool gm_packet_visit(void *context, uint32_t packet);

/* Visits once each packet whose bounds overlap `box` and that `cull`, which may be NULL, kept at every
 * level. False if `visit` stopped it. Packets are gathered a few at a time, which spares a mispredicted
 * branch for each, so `cull` may run ahead of `visit`. */
GM_INLINE bool gm_walk_box(const gm_mesh *mesh, gm_aabb box, gm_slot_cull *cull, gm_packet_visit *visit, void *context)
{
    enum { BATCH = 16 };
    /* An infinite box would overlap unused slots. */
    gm_vec4 low = gm_vec4_max(gm_vec4_splat(-FLT_MAX), gm_vec4_of(box.low)), high = gm_vec4_of(box.high);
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
            GM_ASSERT(top + 8 <= stack + GM_STACK_SIZE);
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
