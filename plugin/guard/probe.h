/* A geom of any class that the guard can sweep, in a wall's stored coordinates. */
#ifndef GM_GUARD_PROBE_H
#define GM_GUARD_PROBE_H

#include "guard/guard.h"
#include "ode/shape_reader.h"

#include <float.h>

#define GM_REAL_EPSILON (sizeof(dReal) == sizeof(float) ? (double)FLT_EPSILON : DBL_EPSILON)

/* The sine of the steepest angle at which a body is led along a surface and not stopped at it. */
#define GM_GLANCING 0.5

/* How often a path is aimed anew before the body is stopped instead. */
enum { GM_MAX_AIMS = 8 };

typedef struct gm_probe {
    gm_placed_mesh wall;
    gm_convex solid; /* for a trimesh or gridmesh, its hull */
    gm_shape_room room;
    gm_mesh *mesh; /* its faces, with a reference; else NULL */
    vec3s middle;  /* of their bounds */
    bool hollow;   /* they are not the hull's own */
} gm_probe;

/* False if the geom has no shape that can be swept. After success, call gm_probe_close. */
bool gm_probe_open(gm_probe *shape, const gm_runner *runner, const gm_wall *wall);
void gm_probe_close(gm_probe *shape);

/* A solid's flight between two offsets from where it is. */
gm_shape_cast gm_cast_between(const gm_convex *solid, gm_dvec from, gm_dvec to);

/* The same flight for the shrunk shape. With equal offsets, it tests for overlap. */
bool gm_probe_fly(const gm_probe *shape, double shrink, gm_dvec from, gm_dvec to, gm_impact *impact);

/* How steeply a path meets a surface, and how far behind it the path ends. */
GM_INLINE double gm_steepness(gm_dvec from, gm_dvec to, const gm_impact *impact, double *depth)
{
    gm_dvec motion = gm_dsub(to, from);
    double length = gm_dlength(motion), steepness = -gm_ddot(impact->normal, motion) / length;
    *depth = (length - impact->distance) * steepness;
    return steepness;
}

#endif
