/* The mesh that stands in for each of the program's trimesh data objects. Thread safe, except that, as in
 * ODE, no thread may change a data object while another collides with it. */
#ifndef GM_PRELOAD_REGISTRY_H
#define GM_PRELOAD_REGISTRY_H

#include "preload/report.h"

/* The mesh for a trimesh geom's data, built on first use. NULL, with the reason, leaves the call to ODE. */
gm_mesh *gm_registry_mesh(dGeomID trimesh, gm_outcome *reason);

void gm_registry_changed(dTriMeshDataID data);
void gm_registry_destroyed(dTriMeshDataID data);

#endif
