/* The geom class. A gridmesh geom is a plain ODE geom: use dCollide, dGeomSetPosition, dGeomDestroy.
 *
 * In each contact, the gridmesh's `side1` or `side2` is the caller's triangle number. */
#ifndef GRIDMESH_GEOM_H
#define GRIDMESH_GEOM_H

#include <gridmesh/mesh.h>
#include <ode/ode.h>

/* Use gm_geom_create or gm_geom_create_checked, which pass the caller's sizeof(dReal). */
GM_API dGeomID gm_geom_create_sized(dSpaceID space, gm_mesh *mesh, size_t real_size, gm_error *error);

/* Makes a geom that keeps its own reference to `mesh`. `space` may be 0. The first call registers the
 * class and takes one of ODE's four user slots; like ODE's own set-up, it is not thread safe.
 * Returns 0 if `mesh` is NULL, no slot is left, or the program, gridmesh and libode differ in precision. */
#define gm_geom_create_checked(space, mesh, error) gm_geom_create_sized(space, mesh, sizeof(dReal), error)

/* The same without the message. */
static inline dGeomID gm_geom_create(dSpaceID space, gm_mesh *mesh)
{
    return gm_geom_create_checked(space, mesh, NULL);
}

/* The geom's mesh, with no reference added; NULL if `geom` is not a gridmesh. */
GM_API gm_mesh *gm_geom_get_mesh(dGeomID geom);

/* Builds a mesh from an ODE trimesh geom's triangles, in that geom's own frame and with its triangle
 * numbers. `options` may be NULL; its vertices and indices are not read. */
GM_API gm_mesh *gm_mesh_from_trimesh(dGeomID trimesh, const gm_mesh_def *options, gm_error *error);

/* The corners of a triangle in world coordinates. False as for gm_mesh_get_triangle. */
GM_API bool gm_geom_get_triangle(dGeomID geom, int triangle, dReal corners[3][3]);

/* Returns false to make `other` ignore a triangle, as if it were not in the mesh. `other` is 0 in
 * queries that have no geom. It may be asked about a triangle more than once, and about triangles
 * that are near but not touched. */
typedef bool gm_face_filter(dGeomID geom, dGeomID other, int triangle, void *user);

/* Sets the geom's filter; NULL removes it. */
GM_API void gm_geom_set_filter(dGeomID geom, gm_face_filter *filter, void *user);

#endif
