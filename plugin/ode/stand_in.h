/* ODE trimeshes with the faces of a gridmesh, for a geom that only ODE's own colliders can read. The geoms of one mesh
 * share them. */
#ifndef GM_ODE_STAND_IN_H
#define GM_ODE_STAND_IN_H

#include "base/array.h"
#include "ode/placed.h"

typedef struct gm_stand_in gm_stand_in;

typedef GM_ARRAY(dContactGeom, 192) gm_contact_list;

/* Adds what dCollide gives for `placed->other` and the stand-in of the gridmesh geom `placed->geom`, as far as memory
 * lasts. Calls take turns, as they share ODE's scratch memory. */
void gm_stand_in_collide(const gm_placed_mesh *placed, gm_contact_list *found);

/* NULL is allowed. */
void gm_stand_in_release(gm_stand_in *stand_in);

#endif
