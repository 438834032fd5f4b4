/* dCollide for a pair with an ODE trimesh in it. */
#ifndef GM_PRELOAD_COLLIDE_H
#define GM_PRELOAD_COLLIDE_H

#include <gridmesh/geom.h>

/* Returns the number of contacts, or -1 if the pair is left to ODE. */
int gm_preload_collide(dGeomID first, dGeomID second, int flags, dContactGeom *contacts, int skip);

#endif
