/* Rays without a ray geom, and the grid march. All take a gridmesh geom and world coordinates, honour
 * its face filter, allocate nothing and are thread safe. */
#ifndef GRIDMESH_RAY_H
#define GRIDMESH_RAY_H

#include <gridmesh/geom.h>

typedef struct gm_ray {
    dReal origin[3];
    dReal direction[3]; /* any length; zero or not finite hits nothing */
    dReal length;       /* a distance; may be infinite */
    bool cull_back_faces;
} gm_ray;

typedef struct gm_ray_hit {
    dReal distance;
    dReal point[3];
    dReal normal[3]; /* of the triangle's counter-clockwise side */
    dReal u, v;      /* weights of the triangle's second and third corner */
    int triangle;    /* -1 for a miss */
    uint32_t material;
    bool back; /* the ray came from behind the triangle */
} gm_ray_hit;

GM_API bool gm_ray_closest(dGeomID geom, const gm_ray *ray, gm_ray_hit *hit);

/* Stops at whichever hit it finds first. `hit` may be NULL. */
GM_API bool gm_ray_any(dGeomID geom, const gm_ray *ray, gm_ray_hit *hit);

/* Writes the nearest `capacity` hits, nearest first, one for each crossing, and returns how many. */
GM_API size_t gm_ray_all(dGeomID geom, const gm_ray *ray, gm_ray_hit *hits, size_t capacity);

/* The closest hit of each ray; fastest when neighbours in the array point much the same way.
 * Returns how many rays hit. */
GM_API size_t gm_ray_batch(dGeomID geom, const gm_ray *rays, size_t count, gm_ray_hit *hits);

#endif
