/* Shape casts, overlaps, distance and the fast-body guard. All take world coordinates and honour the
 * face filter. The queries allocate nothing and are thread safe, and their `hit` may be NULL. */
#ifndef GRIDMESH_QUERY_H
#define GRIDMESH_QUERY_H

#include <gridmesh/geom.h>

typedef struct gm_cast_hit {
    dReal fraction; /* of the motion, from 0 to 1 */
    dReal point[3];
    dReal normal[3]; /* from the mesh towards the shape */
    dReal depth;     /* at fraction 0, how far to move the shape along `normal` to free it; else 0 */
    int triangle;
    bool started_in_overlap; /* deeper than a resting body lies; `fraction` is then 0 */
} gm_cast_hit;

/* Moves `shape` (a sphere, capsule, box, cylinder or convex geom) by `motion` from where it is, and
 * finds where it first meets the gridmesh `geom`. Neither geom is changed. A surface that the shape touches
 * or rests in stops it only if it moves into that surface. A miss gives fraction 1 and triangle -1. */
GM_API bool gm_cast_shape(dGeomID geom, dGeomID shape, const dReal motion[3], gm_cast_hit *hit);

typedef struct gm_point_hit {
    dReal distance;
    dReal point[3];
    dReal normal[3]; /* of the triangle's counter-clockwise side */
    int triangle;
} gm_point_hit;

/* The point of the mesh nearest to `point`, if one is within `max_distance`, which may be infinite. */
GM_API bool gm_closest_point(dGeomID geom, const dReal point[3], dReal max_distance, gm_point_hit *hit);

/* Writes up to `capacity` of the triangles that overlap a box, and returns how many overlap.
 * `rotation` may be NULL for a box along the world's axes. */
GM_API size_t gm_faces_in_box(dGeomID geom, const dReal centre[3], const dMatrix3 rotation, const dReal sides[3],
                              int *triangles, size_t capacity);

/* The fast-body guard. Call it straight after each dWorldStep or dWorldQuickStep, with the same `step`.
 * A body in `space` (or in a space inside it) that the step took through a gridmesh there is put back
 * where it met the surface. It keeps its velocity, so the next step's contacts bounce or stop it.
 * Not thread safe. Returns how many bodies it moved, or -1 if memory ran out. */
GM_API int gm_guard_step(dSpaceID space, dReal step);

/* The same for programs that use dSpaceCollide2: guards the bodies in `bodies` against the gridmeshes in
 * `meshes`. Each is a geom or a space. */
GM_API int gm_guard_step2(dGeomID meshes, dGeomID bodies, dReal step);

#endif
