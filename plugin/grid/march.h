/* Steps through the cells along a line in stored coordinates: a 3D digital differential analyser.
 *
 * Along each axis the cells form slabs, made a little thicker than they are so that a path through a
 * border meets the slabs on both sides whichever way it was rounded. A cell is met when the path enters
 * the last of its three slabs. Each distance comes from a slab's number, so nothing drifts. */
#ifndef GM_GRID_MARCH_H
#define GM_GRID_MARCH_H

#include "mesh/cells.h"

/* The path along one axis, in cells, mirrored if need be so that it runs upwards. */
typedef struct gm_march_axis {
    double origin, rate;
    double next_entry; /* the distance at which it enters slab `next` */
    int32_t next, count;
    bool mirrored;
} gm_march_axis;

typedef struct gm_marcher {
    gm_march_axis axes[3];
    gm_line line;
    double margin;   /* in cells */
    double now, end; /* distances */

    unsigned waiting; /* cells met now and not yet given: bit i + 2j + 4k lies (i, j, k) behind the newest slabs */
} gm_marcher;

typedef struct gm_met_cell {
    int cell[3];
    double enter, leave;
} gm_met_cell;

/* `blur` is how far rounding may have moved the line. A zeroed marcher meets nothing. */
void gm_marcher_start(gm_marcher *marcher, const gm_grid *grid, const gm_line *line, double blur);
bool gm_marcher_next(gm_marcher *marcher, gm_met_cell *met);

/* Passes over the cells before `distance`. No cell may be `waiting`. */
void gm_marcher_skip_to(gm_marcher *marcher, double distance);

#endif
