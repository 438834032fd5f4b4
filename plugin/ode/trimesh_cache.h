/* The meshes that stand in for ODE trimeshes that meet a gridmesh.
 *
 * ODE gives no notice when a trimesh's data changes or its address is reused. So each use reads all triangles
 * again, and a kept mesh serves only if they are the same. Each thread keeps its own, until it ends. */
#ifndef GM_ODE_TRIMESH_CACHE_H
#define GM_ODE_TRIMESH_CACHE_H

#include "math/vector.h"

#include <gridmesh/geom.h>

/* Its bounds in its own frame, without reading it all. False if they are unknown: ODE keeps those of the last
 * build, which a mesh that deforms can outgrow. */
bool gm_trimesh_bounds(dGeomID trimesh, gm_aabb *bounds);

/* Returns a new reference. NULL if the trimesh has no face with area, or when out of memory. */
gm_mesh *gm_trimesh_mesh(dGeomID trimesh);

#endif
