/* What collides a placed gridmesh with each class of geom. */
#ifndef GM_ODE_COLLIDERS_H
#define GM_ODE_COLLIDERS_H

#include "ode/placed.h"

/* As an ODE collider for `placed->geom` and `placed->other`, in that order: it sets every field of each
 * contact, and its normals point from the other geom into the mesh. The contact limit is at least 1. */
typedef int gm_collider(const gm_placed *placed, int flags, dContactGeom *contacts, int skip);

__attribute__((weak)) gm_collider gm_collide_shape; /* sphere, capsule, box, cylinder and convex */
__attribute__((weak)) gm_collider gm_collide_ray;
__attribute__((weak)) gm_collider gm_collide_trimesh;
__attribute__((weak)) gm_collider gm_collide_gridmesh;
__attribute__((weak)) gm_collider gm_collide_plane;

/* NULL for a class that gridmesh does not collide with. */
gm_collider *gm_collider_for(int geom_class);

#endif
