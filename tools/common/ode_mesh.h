/* ODE's own trimesh at its best, fully preprocessed. */
#ifndef TOOLS_COMMON_ODE_MESH_H
#define TOOLS_COMMON_ODE_MESH_H

#include "common/soup.h"

#include <ode/ode.h>

/* ODE borrows the arrays, so this must outlive its geoms. */
typedef struct ode_mesh {
    dTriMeshDataID data;
    float (*vertices)[3];
    dTriIndex (*triangles)[3];
} ode_mesh;

/* Copies `mesh`, which needs at least one triangle. Triangles keep their numbers and their sharing of vertices. */
ode_mesh ode_mesh_create(const soup *mesh);
dGeomID ode_mesh_geom(const ode_mesh *mesh, dSpaceID space);

/* A zeroed one is allowed. */
void ode_mesh_free(ode_mesh *mesh);

/* Poses of placeable geoms. */
void geom_set_pose(dGeomID geom, rigid pose);
rigid geom_get_pose(dGeomID geom);

#endif
