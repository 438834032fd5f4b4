#include "query/march.h"

#include "bvh/ordered_walk.h"
#include "query/query.h"

/* In cells. A leap that finds faces close by is wasted, so the march then goes this far before it tries another. */
#define LEAP_PAUSE 4.0

typedef struct clearing {
    gm_wide_slab_ray slabs;
    float start, until;
} clearing;

/* Takes packets' entry times from their slots, so that the walk never has to visit one. */
GM_INLINE unsigned note_packets(void *context, const gm_node *node, unsigned slots)
{
    clearing *clear = context;
    float entry[8];
    slots &= gm_slab_test(node, &clear->slabs, clear->start, clear->until, false, entry);
    for (unsigned packets = slots & gm_node_packets(node); packets;)
        clear->until = gm_minf(clear->until, entry[gm_pop_lane(&packets)]);
    return clear->until > clear->start ? slots & ~gm_node_packets(node) : 0;
}

GM_INLINE float never_visited(void *context, uint32_t packet)
{
    (void)context;
    (void)packet;
    return -1;
}

/* A distance from `start` on, before which the line is more than a cell from every face; huge if it always is. */
static float clear_until(const gm_mesh *mesh, const gm_line *line, float start)
{
    gm_vec4 origin = gm_vec4_narrow(line->origin), direction = gm_vec4_narrow(line->direction);
    gm_vec4 half = gm_box_padding(mesh, origin, gm_vec4_splat(1.1f * mesh->grid.cell_size));
    gm_moving_box sweep = {origin, direction, half, start, (float)line->length};
    gm_slab_ray path = gm_slab_ray_of(origin, direction, gm_box_padding(mesh, origin, half));
    clearing clear = {gm_widen_slab_ray(&path), start, FLT_MAX};
    gm_walk_moving_box(mesh, &sweep, note_packets, never_visited, &clear);
    return clear.until;
}

bool GM_KERNEL(gm_next_occupied_cell)(gm_marcher *marcher, const gm_mesh_view *view, double *next_leap,
                                      gm_met_cell *met)
{
    while (gm_marcher_next(marcher, met)) {
        if (GM_KERNEL(gm_cell_triangles)(view, met->cell, NULL, 0, 1))
            return true;
        if (!marcher->waiting && marcher->now >= *next_leap) {
            gm_marcher_skip_to(marcher, clear_until(view->mesh, &marcher->line, (float)marcher->now));
            *next_leap = marcher->now + LEAP_PAUSE * view->mesh->grid.cell_size;
        }
    }
    return false;
}
