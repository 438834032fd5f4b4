/* What the collider sees, for viewers and benchmarks. */
#ifndef GRIDMESH_INSPECT_H
#define GRIDMESH_INSPECT_H

#include <gridmesh/geom.h>

typedef enum gm_edge_class {
    GM_EDGE_OPEN,   /* no other face shares it */
    GM_EDGE_CONVEX, /* a ridge, seen from the face's front */
    GM_EDGE_CONCAVE,
    GM_EDGE_FLAT, /* another face continues this one in its plane */
    GM_EDGE_NON_MANIFOLD,
    GM_EDGE_SEAM /* not welded to a face that continues or covers it, yet bodies cross it smoothly */
} gm_edge_class;

typedef struct gm_edge_info {
    gm_edge_class kind;
    int neighbour; /* a triangle across the edge, or -1 */
    bool winding_clash;
} gm_edge_info;

/* Edge i runs from corner i to corner i + 1. False as for gm_mesh_get_triangle. */
GM_API bool gm_mesh_get_edges(const gm_mesh *mesh, int triangle, gm_edge_info edges[3]);

/* Writes up to `capacity` of the triangles that a grid cell lists, and returns how many it lists. */
GM_API size_t gm_mesh_get_cell(const gm_mesh *mesh, const int cell[3], int *triangles, size_t capacity);

/* The stages that a face passes on its way to a contact. */
typedef enum gm_stage { GM_STAGE_CELLS, GM_STAGE_AABB, GM_STAGE_BOX, GM_STAGE_COUNT } gm_stage;

typedef struct gm_trace {
    bool skip_box_test; /* in: leaves out the triangle/box test where it is only a filter */

    /* In, optional: called with each stage that a triangle passes. */
    void (*passed)(int triangle, gm_stage stage, void *user);
    void *user;

    /* Out, and only when `passed` is set: the faces left after each stage, and the cells visited. */
    size_t faces[GM_STAGE_COUNT];
    int first_cell[3], last_cell[3];
} gm_trace;

/* dCollide(geom, shape, ...) for a gridmesh and a sphere, capsule, box, cylinder or convex, traced. */
GM_API int gm_collide_traced(dGeomID geom, dGeomID shape, int flags, dContactGeom *contacts, int skip, gm_trace *trace);

#endif
