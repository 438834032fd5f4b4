/* Gets the vertices of a convex geom, for which ODE has no getter, out of ODE's own colliders. */
#ifndef GM_ODE_HULL_PROBE_H
#define GM_ODE_HULL_PROBE_H

#include <ode/ode.h>
#include <stdbool.h>

/* Sets `pos` of up to `capacity` contacts to the vertices, in the world. Returns how many. */
int gm_probe_hull(dGeomID hull, dContactGeom *vertices, int capacity);

/* Whether this build of ODE gives up a hull's vertices the way gm_probe_hull asks for them. */
bool gm_hulls_are_readable(void);

#endif
