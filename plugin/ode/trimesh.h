/* Reads ODE's trimesh geoms. */
#ifndef GM_ODE_TRIMESH_H
#define GM_ODE_TRIMESH_H

#include <gridmesh/geom.h>

typedef struct gm_triangle {
    float corner[3][3];
} gm_triangle;

/* 0 for a trimesh geom whose data is missing or not built yet. */
uint32_t gm_trimesh_triangle_count(dGeomID trimesh);

/* The first `count` triangles in the geom's own frame, from gm_allocate. NULL when out of memory. */
gm_triangle *gm_trimesh_read(dGeomID trimesh, uint32_t count);

#endif
