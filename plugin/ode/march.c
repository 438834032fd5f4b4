/* The public grid march. */
#include "query/march.h"

#include "base/traps.h"
#include "ode/local_ray.h"
#include "query/query.h"

#include <float.h>
#include <gridmesh/inspect.h>
#include <string.h>

/* A few roundings of the caller's numbers. */
#define REAL_ROUNDING (4 * (sizeof(dReal) == sizeof(float) ? FLT_EPSILON : DBL_EPSILON))

/* It lives in the caller's gm_march. */
typedef struct __attribute__((may_alias)) march_state {
    gm_marcher marcher;
    dGeomID geom;
    const gm_geom_data *data; /* NULL if the march meets nothing */
    gm_dvec origin, direction;
    double skipped, speed;
    double next_leap;
    bool skips_empty;
} march_state;

_Static_assert(sizeof(march_state) <= sizeof(gm_march), "gm_march has room for its state");

/* The size of the grid's largest coordinate. */
static double grid_reach(const gm_grid *grid)
{
    double reach = 0;
    for (int axis = 0; axis < 3; axis++)
        reach = fmax(reach, fabsf(grid->origin[axis]) + (double)grid->size[axis] * grid->cell_size);
    return reach;
}

void gm_march_begin(gm_march *march, dGeomID geom, const dReal origin[3], const dReal direction[3], dReal duration,
                    gm_march_mode mode)
{
    GM_MASK_TRAPS();
    memset(march, 0, sizeof *march);
    const gm_geom_data *data = gm_geom_data_of(geom);
    gm_dvec unit = gm_from_ode(direction);
    double speed = gm_normalise(&unit);
    if (!(speed > 0 && speed < INFINITY && duration >= 0) || !data)
        return;
    const gm_grid *grid = &data->mesh->grid;
    double reach = grid_reach(grid);
    gm_ray ray = {
        {origin[0], origin[1], origin[2]}, {direction[0], direction[1], direction[2]}, (dReal)INFINITY, false};
    gm_local_ray local;
    if (!gm_localise_any_ray(data->mesh, gm_pose_of(geom), &ray, reach, &local))
        return;
    local.ray.line.length = duration * speed - local.skipped;
    march_state *state = (march_state *)march;
    double blur = (gm_dlength(gm_from_ode(origin)) + gm_dlength(local.world_origin) + gm_dlength(data->mesh->origin) +
                   2 * reach) *
                  REAL_ROUNDING;
    *state = (march_state){.geom = geom,
                           .data = data,
                           .origin = local.world_origin,
                           .direction = unit,
                           .skipped = local.skipped,
                           .speed = speed,
                           .skips_empty = mode == GM_MARCH_OCCUPIED};
    gm_marcher_start(&state->marcher, grid, &local.ray.line, blur);
}

bool gm_march_next(gm_march *march, gm_march_cell *cell)
{
    GM_MASK_TRAPS();
    march_state *state = (march_state *)march;
    if (!state->data)
        return false;
    gm_placed_mesh placed;
    gm_place_view(&placed, state->geom, state->data, 0);
    gm_met_cell met;
    bool found = state->skips_empty ? GM_DISPATCH(placed.view.mesh->use_avx2, gm_next_occupied_cell)(
                                          &state->marcher, &placed.view, &state->next_leap, &met)
                                    : gm_marcher_next(&state->marcher, &met);
    if (!found)
        return false;
    memcpy(cell->cell, met.cell, sizeof cell->cell);
    cell->enter = (dReal)((state->skipped + met.enter) / state->speed);
    cell->leave = (dReal)((state->skipped + met.leave) / state->speed);
    gm_to_ode(cell->point, gm_dalong(state->origin, state->direction, met.enter));
    return true;
}

size_t gm_march_faces(const gm_march *march, const gm_march_cell *cell, int *triangles, size_t capacity)
{
    GM_MASK_TRAPS();
    const march_state *state = (const march_state *)march;
    if (!state->data)
        return 0;
    gm_placed_mesh placed;
    gm_place_view(&placed, state->geom, state->data, 0);
    return GM_DISPATCH(placed.view.mesh->use_avx2, gm_cell_triangles)(&placed.view, cell->cell, triangles, capacity,
                                                                      SIZE_MAX);
}

size_t gm_mesh_get_cell(const gm_mesh *mesh, const int cell[3], int *triangles, size_t capacity)
{
    GM_MASK_TRAPS();
    if (!mesh)
        return 0;
    return GM_DISPATCH(mesh->use_avx2, gm_cell_triangles)(&(gm_mesh_view){mesh, NULL}, cell, triangles, capacity,
                                                          SIZE_MAX);
}
