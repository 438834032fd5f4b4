/* Reads ODE's trimesh geoms. */
#ifndef GM_ODE_TRIMESH_H
#define GM_ODE_TRIMESH_H

#include <gridmesh/geom.h>

typedef struct gm_triangle {
    float corner[3][3];
} gm_triangle;

/* 0 for a trimesh geom whose data is missing or not built yet. */
static inline uint32_t gm_trimesh_triangle_count(dGeomID trimesh)
{
    return dGeomTriMeshGetData(trimesh) ? (uint32_t)dGeomTriMeshGetTriangleCount(trimesh) : 0;
}

/* A new geom with the same data. ODE gives only world coordinates, which for this one are the data's own. */
static inline dGeomID gm_trimesh_unmoved(dGeomID trimesh)
{
    return dCreateTriMesh(0, dGeomTriMeshGetData(trimesh), NULL, NULL, NULL);
}

static inline gm_triangle gm_trimesh_triangle(dGeomID unmoved, uint32_t number)
{
    dVector3 a, b, c;
    dGeomTriMeshGetTriangle(unmoved, (int)number, &a, &b, &c);
    return (gm_triangle){{{(float)a[0], (float)a[1], (float)a[2]},
                          {(float)b[0], (float)b[1], (float)b[2]},
                          {(float)c[0], (float)c[1], (float)c[2]}}};
}

/* The first `count` triangles, from gm_allocate. NULL when out of memory. */
gm_triangle *gm_trimesh_read(dGeomID unmoved, uint32_t count);

/* As gm_mesh_from_trimesh. NULL `triangles` means that memory ran out. */
gm_mesh *gm_mesh_from_triangles(const gm_triangle *triangles, uint32_t count, const gm_mesh_def *options,
                                gm_error *error);

#endif
