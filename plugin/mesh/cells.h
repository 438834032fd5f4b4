/* The cell grid. A cell's face list is a node of up to eight packets; a crowded cell lists whole
 * subtrees of the BVH instead, so the size of a cell never decides how many faces a query meets.
 *
 * Cells are loose: a list also covers the next GM_CELL_REACH cells along each axis. So a small query reads
 * one list, that of its low corner's cell, and meets no face twice. */
#ifndef GM_MESH_CELLS_H
#define GM_MESH_CELLS_H

#include "mesh/node.h"

#include <stddef.h>

#define GM_CELL_EMPTY 0xffffffffu
#define GM_CELL_REACH 1

typedef struct gm_grid {
    float origin[3];
    float cell_size;
    int32_t size[3];
    uint32_t first_list; /* the BVH's own nodes come before this one, the cells' lists from it on */
    uint32_t *cells;     /* x runs fastest; a node's number or GM_CELL_EMPTY */
} gm_grid;

static inline size_t gm_grid_cell_count(const gm_grid *grid)
{
    return (size_t)grid->size[0] * (size_t)grid->size[1] * (size_t)grid->size[2];
}

static inline size_t gm_grid_index(const gm_grid *grid, int32_t x, int32_t y, int32_t z)
{
    return (uint32_t)(x + grid->size[0] * y + grid->size[0] * grid->size[1] * z);
}

#endif
