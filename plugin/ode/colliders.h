/* What collides a placed gridmesh with each class of geom. */
#ifndef GM_ODE_COLLIDERS_H
#define GM_ODE_COLLIDERS_H

#include "contact/manifold.h"
#include "ode/contact_array.h"

/* As an ODE collider for `placed->geom` and `placed->other`, in that order: it sets every field of each
 * contact, and its normals point from the other geom into the mesh. The contact limit is at least 1. */
typedef int gm_collider(const gm_placed_mesh *placed, int flags, dContactGeom *contacts, int skip);

/* dCollide reaches these two by the functions further down. The preload and casts call them. */
gm_collider gm_collide_shape; /* sphere, capsule, box, cylinder and convex */
gm_collider gm_collide_ray;

gm_collider gm_collide_trimesh;
gm_collider gm_collide_gridmesh;
gm_collider gm_collide_plane;
gm_collider gm_collide_heightfield; /* only for a gridmesh geom */

/* What dCollide calls for the two commonest kinds of pair, each in the order of its name. */
dColliderFn gm_collide_mesh_and_shape, gm_collide_ray_and_mesh;

/* As gm_collide_gridmesh, for a caller that holds both meshes. `second` places `first->other`. */
int gm_collide_meshes(const gm_placed_mesh *first, const gm_placed_mesh *second, int flags, dContactGeom *contacts,
                      int skip);

/* False for a pose with a NaN, one that is no rotation, and one too far for floats. */
bool gm_frame_is_usable(const gm_frame *frame);

/* NULL for a class that gridmesh does not collide with. */
gm_collider *gm_collider_for(int geom_class);

/* Writes manifolds as a collider's contacts, thinned to the limit in `flags`, and returns how many. `frame` is
 * theirs, in stored coordinates, and `radius` the body's. */
int gm_limit_and_write_contacts(const gm_placed_mesh *placed, const gm_frame *frame, float radius,
                                gm_manifold_set *manifolds, int flags, dContactGeom *contacts, int skip);

#endif
