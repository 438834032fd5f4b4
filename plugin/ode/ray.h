/* The kernels behind the public ray calls and the ray geom. */
#ifndef GM_ODE_RAY_H
#define GM_ODE_RAY_H

#include "ode/contact_array.h"

#include <gridmesh/ray.h>

GM_INLINE bool gm_report_miss(gm_ray_hit *hit)
{
    static const gm_ray_hit miss = {.distance = (dReal)INFINITY, .triangle = -1};
    memcpy(hit, &miss, sizeof miss); /* gcc turns an assignment into a slow string instruction */
    return false;
}

/* In each, `data` is that of `geom`. */
GM_DECLARE_KERNEL(bool, gm_cast_ray,
                  (dGeomID geom, const gm_ray *ray, bool any, gm_ray_hit *hit, const gm_geom_data *data));
GM_DECLARE_KERNEL(size_t, gm_cast_ray_through,
                  (dGeomID geom, const gm_ray *ray, gm_ray_hit *hits, size_t capacity, const gm_geom_data *data));
GM_DECLARE_KERNEL(size_t, gm_cast_rays,
                  (dGeomID geom, const gm_ray *rays, size_t count, gm_ray_hit *hits, const gm_geom_data *data));

/* As an ODE collider for `ray_geom` and `geom`, in that order. */
GM_DECLARE_KERNEL(int, gm_cast_ray_geom,
                  (dGeomID ray_geom, dGeomID geom, int flags, dContactGeom *contacts, int skip,
                   const gm_geom_data *data));

#endif
