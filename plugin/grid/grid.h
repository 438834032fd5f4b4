/* The cell grid. A cell's face list is a node of up to eight packets; a crowded cell lists whole
 * subtrees of the BVH instead, so the size of a cell never decides how many faces a query meets. */
#ifndef GM_GRID_GRID_H
#define GM_GRID_GRID_H

#include "bvh/bvh.h"

#define GM_CELL_EMPTY 0xffffffffu

typedef struct gm_grid {
    float origin[3];
    float cell_size;
    int32_t size[3];
    uint32_t occupied;   /* cells that are not empty */
    uint32_t first_list; /* the BVH's own nodes come before this one, the cells' lists from it on */
    uint32_t *cells;     /* x runs fastest; a node's number or GM_CELL_EMPTY */
} gm_grid;

/* Sizes and fills the grid, adding its lists to the tree's nodes. `cells` comes from gm_allocate.
 * False when out of memory, with `bvh` still valid. */
bool gm_grid_build(gm_bvh *bvh, bool use_avx2, gm_grid *grid);

#endif
