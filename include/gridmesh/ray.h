/* Rays without a ray geom, and the grid march. All take a gridmesh geom and world coordinates, honour
 * its face filter, allocate nothing and are thread safe. */
#ifndef GRIDMESH_RAY_H
#define GRIDMESH_RAY_H

#include <gridmesh/geom.h>

typedef struct gm_ray {
    dReal origin[3];
    dReal direction[3]; /* any length; zero or not finite hits nothing */
    dReal length;       /* a distance; may be infinite. Both ends of the ray count. */
    bool cull_back_faces;
} gm_ray;

typedef struct gm_ray_hit {
    dReal distance;
    dReal point[3];
    dReal normal[3]; /* of the triangle's counter-clockwise side */
    dReal u, v;      /* weights of the triangle's second and third corner */
    int triangle;    /* -1 for a miss, whose distance is infinite */
    uint32_t material;
    bool back; /* the ray came from behind the triangle */
} gm_ray_hit;

/* Returns whether the ray hits. `hit` may be NULL. */
GM_API bool gm_ray_closest(dGeomID geom, const gm_ray *ray, gm_ray_hit *hit);

/* Stops at whichever hit it finds first. `hit` may be NULL. */
GM_API bool gm_ray_any(dGeomID geom, const gm_ray *ray, gm_ray_hit *hit);

/* Writes the nearest `capacity` hits, nearest first, one for each crossing, and returns how many. */
GM_API size_t gm_ray_all(dGeomID geom, const gm_ray *ray, gm_ray_hit *hits, size_t capacity);

/* The closest hit of each ray, as gm_ray_closest gives it; fastest when neighbours in the array point much the same
 * way. Returns how many rays hit. */
GM_API size_t gm_ray_batch(dGeomID geom, const gm_ray *rays, size_t count, gm_ray_hit *hits);

/* A cell that a march meets. The path is at origin + time * direction. */
typedef struct gm_march_cell {
    int cell[3];
    dReal enter, leave; /* times; equal, but for rounding, if the path only touches the cell */
    dReal point[3];     /* where it enters */
} gm_march_cell;

/* A march in progress. Its contents are private; it needs no clean-up and may be copied. */
typedef struct gm_march {
    double state[48];
} gm_march;

typedef enum gm_march_mode {
    GM_MARCH_OCCUPIED, /* leaps over the cells that no face touches */
    GM_MARCH_EVERY_CELL
} gm_march_mode;

/* Starts a march through the grid's cells from time 0 to `duration`, which may be infinite. `direction`
 * may have any length; a zero or non-finite one meets nothing. The geom must outlive the march. */
GM_API void gm_march_begin(gm_march *march, dGeomID geom, const dReal origin[3], const dReal direction[3],
                           dReal duration, gm_march_mode mode);

/* Gives the next cell, in order of entry, or returns false. Cells include their borders: a path through
 * an edge or a corner, or along a border, meets each cell that it touches, once. */
GM_API bool gm_march_next(gm_march *march, gm_march_cell *cell);

/* Writes up to `capacity` of the triangles that touch a cell, and returns how many touch it. */
GM_API size_t gm_march_faces(const gm_march *march, const gm_march_cell *cell, int *triangles, size_t capacity);

#endif
