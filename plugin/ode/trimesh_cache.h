/* The meshes that stand in for ODE trimeshes that meet a gridmesh.
 *
 * ODE gives no notice when a trimesh's data changes or its address is reused. So each use compares the triangles that
 * matter with a copy, and reads them again if they differ. Each thread keeps its own copies, until it ends. */
#ifndef GM_ODE_TRIMESH_CACHE_H
#define GM_ODE_TRIMESH_CACHE_H

#include "ode/trimesh_copy.h"

/* Compares every triangle, and returns a new reference. NULL if the trimesh has no face with area, or when out of
 * memory. */
gm_mesh *gm_trimesh_mesh(dGeomID trimesh);

/* A collider calls the next three in turn instead, which read only a part of a large trimesh. */

typedef struct gm_trimesh_glance {
    gm_aabb bounds;  /* in the trimesh's frame; they may be infinite */
    bool is_certain; /* every triangle was compared, so gm_trimesh_confirm is not needed */
} gm_trimesh_glance;

/* False when out of memory. */
bool gm_trimesh_glance_at(dGeomID trimesh, gm_trimesh_glance *glance);

/* As gm_trimesh_mesh, but it compares nothing. */
gm_mesh *gm_trimesh_kept_mesh(dGeomID trimesh);

/* True if the kept mesh was right where it mattered. Otherwise the next one will be. */
bool gm_trimesh_confirm(dGeomID trimesh, const gm_encounter *met);

#endif
