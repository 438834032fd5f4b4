/* The fast-body guard: finds the geoms, and passes on the few that may have gone through a gridmesh. */
#include "guard/guard.h"

#include "base/traps.h"
#include <gridmesh/query.h>

typedef GM_ARRAY(dGeomID, 256) geom_list;

typedef struct census {
    gm_guard *guard;
    geom_list *geoms; /* on bodies; NULL if they are not wanted */
    bool wants_walls, failed;
} census;

static void count_geom(census *state, dGeomID geom);

static void count_near(void *state, dGeomID first, dGeomID second)
{
    count_geom(state, dGeomGetClass(first) == dPlaneClass ? second : first);
}

static void count_space(census *state, dSpaceID space)
{
    if (dSpaceGetClass(space) != dQuadTreeSpaceClass) {
        for (int i = 0, count = dSpaceGetNumGeoms(space); i < count; i++)
            count_geom(state, dSpaceGetGeom(space, i));
        return;
    }
    /* dSpaceGetGeom aborts on a quadtree. A slanted plane's bounds overlap everything. */
    dGeomID everywhere = dCreatePlane(0, 1, 1, 1, 0);
    dSpaceCollide2((dGeomID)space, everywhere, state, count_near);
    dGeomDestroy(everywhere);
}

static void count_geom(census *state, dGeomID geom)
{
    if (!dGeomIsEnabled(geom))
        return;
    int kind = dGeomGetClass(geom);
    if (kind >= dFirstSpaceClass && kind <= dLastSpaceClass) {
        count_space(state, (dSpaceID)geom);
        return;
    }
    bool is_gridmesh = kind >= dFirstUserClass && gm_geom_data_of(geom);
    if (is_gridmesh && state->wants_walls)
        state->failed |= !gm_walls_add(&state->guard->walls, geom, state->guard->step);
    if (!state->geoms || !dGeomGetBody(geom))
        return;
    dGeomID *added = GM_ARRAY_PUSH(state->geoms[!is_gridmesh]);
    if (added)
        *added = geom;
    state->failed |= !added;
}

static bool is_suspect(const gm_guard *guard, dGeomID geom, dBodyID body)
{
    gm_runner runner;
    if ((!guard->walls.any_moved && !dBodyIsEnabled(body)) || !gm_runner_read(geom, &runner))
        return false;
    gm_dvec end = gm_from_ode(dBodyGetPosition(body)), shift = gm_step_shift(body, guard->step);
    gm_dvec start = gm_dsub(end, shift), from = start, arm = gm_dsub(runner.centre, end), correction;
    double arm_size = gm_dsize(arm), swing = arm_size > 0 ? arm_size * gm_dsize(gm_step_turn(body, guard->step)) : 0;
    double spare = runner.slow - swing;
    if ((!guard->walls.any_moved && spare >= 0 && gm_ddot(shift, shift) <= spare * spare) || dBodyIsKinematic(body) ||
        !(gm_dsize(shift) < GM_QUERY_RANGE))
        return false;
    if (arm_size > 0) {
        gm_frame before = gm_step_start(body, guard->step), now = gm_body_frame(body);
        from = gm_point_out_of(&before, gm_direction_into(&now, arm));
        runner.outer += 2 * arm_size;
    }
    gm_bounds bounds = gm_runner_bounds(&runner, shift);
    size_t cursor = 0;
    for (const gm_wall *wall; (wall = gm_walls_next(&guard->walls, &bounds, geom, &cursor));) {
        gm_dvec motion = gm_wall_motion(wall, from, runner.centre);
        if (gm_ddot(motion, motion) > runner.slow * runner.slow &&
            (gm_guard_centre(&runner, wall, motion, &correction) ||
             gm_guard_shape(&runner, wall, gm_wall_motion(wall, start, end), guard->step, NULL)))
            return true;
    }
    return false;
}

static bool guard_geoms(gm_guard *guard, const geom_list *geoms)
{
    for (size_t i = 0; i < geoms->count; i++) {
        dGeomID geom = geoms->items[i];
        dBodyID body = dGeomGetBody(geom);
        if (!guard->walls.any_moved && gm_is_plainly_slow(geom, body, guard->step))
            continue;
        if (!gm_island_of(guard, body) && is_suspect(guard, geom, body) && !gm_settle(guard, body))
            return false;
    }
    return true;
}

int gm_guard_step2(dGeomID meshes, dGeomID bodies, dReal step)
{
    GM_MASK_TRAPS();
    if (!meshes || !bodies || !(step > 0 && step < GM_QUERY_RANGE))
        return 0;
    gm_guard guard;
    GM_ARRAY_INIT(guard.walls.list);
    GM_ARRAY_INIT(guard.walls.tree);
    guard.settled = (gm_table){0};
    guard.walls.any_moved = false;
    guard.islands = 0;
    guard.moved = 0;
    guard.bodies = bodies;
    guard.step = step;
    /* Gridmeshes on bodies come first, so that what they carry is held against where they end up. */
    geom_list geoms[2];
    GM_ARRAY_INIT(geoms[0]);
    GM_ARRAY_INIT(geoms[1]);
    census state = {&guard, meshes == bodies ? geoms : NULL, true, false};
    count_geom(&state, meshes);
    if (meshes != bodies) {
        state = (census){&guard, geoms, false, state.failed};
        count_geom(&state, bodies);
    }
    bool done = !state.failed && gm_walls_index(&guard.walls, geoms[0].count + geoms[1].count) &&
                guard_geoms(&guard, &geoms[0]) && guard_geoms(&guard, &geoms[1]);
    GM_ARRAY_FREE(guard.walls.list);
    GM_ARRAY_FREE(guard.walls.tree);
    gm_table_clear(&guard.settled);
    GM_ARRAY_FREE(geoms[0]);
    GM_ARRAY_FREE(geoms[1]);
    return done ? guard.moved : -1;
}

int gm_guard_step(dSpaceID space, dReal step) { return gm_guard_step2((dGeomID)space, (dGeomID)space, step); }
