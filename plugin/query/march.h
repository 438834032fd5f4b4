/* The march through only those cells that hold faces. */
#ifndef GM_QUERY_MARCH_H
#define GM_QUERY_MARCH_H

#include "grid/march.h"
#include "mesh/view.h"

/* As gm_marcher_next. It leaps over empty space, but not before the distance `*next_leap`, which starts at 0. */
GM_DECLARE_KERNEL(bool, gm_next_occupied_cell,
                  (gm_marcher * marcher, const gm_mesh_view *view, double *next_leap, gm_met_cell *met));

#endif
