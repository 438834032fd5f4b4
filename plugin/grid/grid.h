/* Builds the cell grid, and finds where in it a query starts. */
#ifndef GM_GRID_GRID_H
#define GM_GRID_GRID_H

#include "mesh/cells.h"

/* Sizes and fills the grid, adding its lists to the tree's nodes. `cells` comes from gm_allocate.
 * False when out of memory, with `bvh` still valid. */
bool gm_grid_build(gm_bvh *bvh, gm_grid *grid);

/* The cell that holds a point, or the nearest one. It never decreases as the point moves up an axis. */
GM_INLINE gm_int4 gm_grid_cell_at(const gm_grid *grid, gm_vec4 point)
{
    gm_vec4 origin = {grid->origin[0], grid->origin[1], grid->origin[2], 0};
    gm_vec4 last = gm_vec4_floats((gm_int4){grid->size[0], grid->size[1], grid->size[2], 1} - 1);
    gm_vec4 cell = (point - origin) * (1 / grid->cell_size);
    return gm_vec4_truncate(gm_vec4_min(gm_vec4_max(cell, gm_vec4_splat(0)), last));
}

/* A tree this small is quicker to walk from its root than a cell is to find. */
enum { GM_FEW_NODES = 9 };

/* Where the walk for a box starts: the list of its low corner's cell, or the root if the box is larger than that list
 * covers. GM_CELL_EMPTY if no face is near. */
GM_INLINE uint32_t gm_grid_start(const gm_grid *grid, gm_vec4 low, gm_vec4 high)
{
    if (grid->first_list <= GM_FEW_NODES)
        return GM_ROOT;
    gm_int4 first = gm_grid_cell_at(grid, low), last = gm_grid_cell_at(grid, high);
    GM_ASSERT(gm_grid_index(grid, first[0], first[1], first[2]) < gm_grid_cell_count(grid));
    uint32_t list = grid->cells[gm_grid_index(grid, first[0], first[1], first[2])];
    return gm_vec4_bits(last - first > GM_CELL_REACH) ? GM_ROOT : list;
}

#endif
