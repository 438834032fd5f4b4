/* The parts of the fast-body guard. docs/queries.md tells what it does. */
#ifndef GM_GUARD_GUARD_H
#define GM_GUARD_GUARD_H

#include "base/array.h"
#include "base/table.h"
#include "ode/placed.h"
#include "query/query.h"

/* How the step moved a body, worked out from the velocity it left. */
gm_dvec gm_step_shift(dBodyID body, double step);
gm_dvec gm_step_turn(dBodyID body, double step);

/* The body's rotation after a share of the step, and a frame so turned at the place where the body is. */
void gm_step_rotation(dBodyID body, double step, double share, dQuaternion rotation);
gm_frame gm_step_turned(dBodyID body, double step, double share);

/* Where the step took a body from. */
gm_frame gm_step_start(dBodyID body, double step);

GM_INLINE gm_frame gm_body_frame(dBodyID body)
{
    return gm_frame_from_ode(dBodyGetPosition(body), dBodyGetRotation(body));
}

typedef struct gm_bounds {
    gm_dvec low, high;
} gm_bounds;

#define GM_NO_BOUNDS ((gm_bounds){{{INFINITY, INFINITY, INFINITY}}, {{-INFINITY, -INFINITY, -INFINITY}}})

GM_INLINE void gm_bounds_include(gm_bounds *bounds, gm_dvec low, gm_dvec high)
{
    for (int i = 0; i < 3; i++) {
        bounds->low.raw[i] = low.raw[i] < bounds->low.raw[i] ? low.raw[i] : bounds->low.raw[i];
        bounds->high.raw[i] = high.raw[i] > bounds->high.raw[i] ? high.raw[i] : bounds->high.raw[i];
    }
}

/* A gridmesh that bodies must not pass. */
typedef struct gm_wall {
    gm_bounds bounds; /* over the whole step */
    dGeomID geom;
    const gm_geom_data *data;
    dBodyID body;
    bool moved;
    gm_frame start; /* of its stored coordinates, if it moved */
} gm_wall;

/* All the walls, and a tree over them in depth-first order. */
typedef struct gm_branch {
    gm_bounds bounds;
    const gm_wall *wall; /* NULL unless it is a leaf */
    size_t next;         /* the first branch that is not below it */
} gm_branch;

typedef struct gm_walls {
    GM_ARRAY(gm_wall, 16) list;
    GM_ARRAY(gm_branch, 32) tree;
    bool any_moved;
} gm_walls;

/* Both are false when out of memory. */
bool gm_walls_add(gm_walls *walls, dGeomID geom, double step);
bool gm_walls_index(gm_walls *walls, size_t searches);

/* The next wall that overlaps `bounds` and collides with `geom`, or NULL. `*cursor` starts at 0. */
const gm_wall *gm_walls_next(const gm_walls *walls, const gm_bounds *bounds, dGeomID geom, size_t *cursor);

/* A geom on a body, where it is now. */
typedef struct gm_runner {
    dGeomID geom;
    int geom_class;
    gm_dvec centre;
    double inner, outer; /* half its least thickness, and at least its radius; both may be too large */
    double slow;         /* a step no longer than this is left to the contacts */
} gm_runner;

/* True for most geoms that no wall at rest need be asked about, and quicker than reading them. */
bool gm_is_plainly_slow(dGeomID geom, dBodyID body, double step);

/* False for a geom that holds no body back, such as a ray, or that is not finite. */
bool gm_runner_read(dGeomID geom, gm_runner *runner);

GM_INLINE bool gm_runner_is_mesh(const gm_runner *runner)
{
    return runner->geom_class == dTriMeshClass || gm_geom_data_of(runner->geom);
}

/* Around all that the geom passed on the `motion` that brought it here. */
GM_INLINE gm_bounds gm_runner_bounds(const gm_runner *runner, gm_dvec motion)
{
    gm_dvec from = gm_dsub(runner->centre, motion), size = gm_dvec_of(runner->outer, runner->outer, runner->outer);
    gm_bounds bounds = {runner->centre, runner->centre};
    gm_bounds_include(&bounds, from, from);
    return (gm_bounds){gm_dsub(bounds.low, size), gm_dadd(bounds.high, size)};
}

/* A pose within the step: the shares of the body's motion and of its turn that are done by then. */
typedef struct gm_moment {
    double moved, turned;
} gm_moment;

/* How a body must move for one of its geoms to keep out of one wall. */
typedef struct gm_verdict {
    gm_moment stop; /* the end of the step, unless it meets the wall head on */
    gm_dvec lift;   /* from there, in world coordinates: what keeps it out of a wall that it glanced off */
} gm_verdict;

/* The motion, as the wall sees it but in world coordinates, of a point that went from `from` to `to`. */
gm_dvec gm_wall_motion(const gm_wall *wall, gm_dvec from, gm_dvec to);

/* Sweeps the geom's shape along the `motion` that brought its body here. False if nothing need be done;
 * `verdict` may be NULL to ask only that. */
bool gm_guard_shape(const gm_runner *runner, const gm_wall *wall, gm_dvec motion, double step, gm_verdict *verdict);

/* The same for its centre alone, which holds even where the shape is already deep in the wall. */
bool gm_guard_centre(const gm_runner *runner, const gm_wall *wall, gm_dvec motion, gm_dvec *correction);

typedef struct gm_settled {
    gm_table_entry entry;
    size_t island;
} gm_settled;

/* One call of the guard. */
typedef struct gm_guard {
    gm_walls walls;
    gm_table settled; /* a hash table of the bodies dealt with, whose velocity no longer tells their path */
    size_t islands;
    dGeomID bodies;
    double step;
    int moved;
} gm_guard;

/* The number, from 1, of the island that a body was settled with; else 0. */
size_t gm_island_of(const gm_guard *guard, dBodyID body);

/* Corrects a body and all that is jointed to it. False when out of memory. */
bool gm_settle(gm_guard *guard, dBodyID body);

#endif
