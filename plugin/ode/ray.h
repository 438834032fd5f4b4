/* Between the world's rays and the stored mesh. */
#ifndef GM_ODE_RAY_H
#define GM_ODE_RAY_H

#include "bvh/crossing.h"
#include "ode/placed.h"

#include <gridmesh/ray.h>

/* A world ray and its line in stored coordinates. */
typedef struct gm_aim {
    gm_line line;
    gm_dvec origin, direction; /* in the world; the direction is a unit vector */
    double skipped;            /* the distance from the ray's origin to the line's */
} gm_aim;

/* Makes a direction of any length a unit vector, and returns the length it had; 0 if it is not finite. */
double gm_normalise(gm_dvec *direction);

/* Moves a line's origin up to within a few times `reach` of the mesh's, so that floats can hold it, and
 * sets `skipped`. False if no point of the line has all coordinates within `reach`. */
bool gm_aim_from_afar(gm_aim *aim, double reach);

/* Completes an aim that has its origin and direction. False if the line can meet nothing within `reach` of
 * the stored origin, or is not finite. */
GM_INLINE bool gm_aim_line(const gm_frame *frame, double length, bool cull_back_faces, double reach, gm_aim *aim)
{
    aim->line =
        (gm_line){gm_point_into(frame, aim->origin), gm_direction_into(frame, aim->direction), length, cull_back_faces};
    aim->skipped = 0;
    if (!(gm_ddot(aim->line.origin, aim->line.origin) <= 64 * reach * reach) && !gm_aim_from_afar(aim, reach))
        return false;
    /* A pose whose rotation is none would leave the line without a direction. */
    return aim->line.length >= 0 && fabs(gm_ddot(aim->line.direction, aim->line.direction) - 1) < 0.5;
}

GM_INLINE bool gm_aim_ray(const gm_frame *frame, const gm_ray *ray, double reach, gm_aim *aim)
{
    aim->origin = gm_from_ode(ray->origin);
    aim->direction = gm_from_ode(ray->direction);
    double excess = gm_ddot(aim->direction, aim->direction) - 1;
    if (!(fabs(excess) < 1e-14)) {
        gm_dvec unit = aim->direction;
        if (fabs(excess) < 1e-6) /* the series of 1 / sqrt, for a unit vector that was rounded to float */
            unit = gm_dscale(unit, 1 - excess * (0.5 - 0.375 * excess));
        else if (gm_normalise(&unit) == 0)
            return false;
        aim->direction = unit;
    }
    return gm_aim_line(frame, ray->length, ray->cull_back_faces, reach, aim);
}

GM_INLINE void gm_report_hit(const gm_placed *placed, const gm_aim *aim, const gm_crossing *crossing, gm_ray_hit *hit)
{
    const gm_mesh *mesh = placed->view.mesh;
    double distance = aim->skipped + crossing->distance, u = crossing->u, v = crossing->v;
    double scale = 1 / gm_dlength(crossing->normal);
    if (crossing->twin) {
        double weights[3] = {1 - u - v, u, v};
        u = weights[gm_stored_corner(mesh, crossing->triangle, 1)];
        v = weights[gm_stored_corner(mesh, crossing->triangle, 2)];
        scale = -scale;
    }
    hit->distance = (dReal)distance;
    gm_to_ode(hit->point, gm_dalong(aim->origin, aim->direction, distance));
    gm_to_ode(hit->normal, gm_dscale(gm_direction_out_of(&placed->frame, crossing->normal), scale));
    hit->u = (dReal)u;
    hit->v = (dReal)v;
    hit->triangle = crossing->triangle;
    hit->material = mesh->materials ? mesh->materials[crossing->triangle] : 0;
    hit->back = crossing->back != crossing->twin;
}

GM_INLINE bool gm_report_miss(gm_ray_hit *hit)
{
    *hit = (gm_ray_hit){.distance = (dReal)INFINITY, .triangle = -1};
    return false;
}

/* Takes the hit that is number `index` from the ray's origin. */
typedef void gm_hit_sink(void *context, size_t index, const gm_ray_hit *hit);

/* The closest hit, or with `any` the first found. */
GM_DECLARE_KERNEL(bool, gm_cast_ray, (const gm_placed *placed, const gm_ray *ray, bool any, gm_ray_hit *hit));

/* Hands the nearest `limit` hits to `sink`, and returns how many. */
GM_DECLARE_KERNEL(size_t, gm_cast_ray_through,
                  (const gm_placed *placed, const gm_ray *ray, size_t limit, gm_hit_sink *sink, void *context));

GM_DECLARE_KERNEL(size_t, gm_cast_rays, (const gm_placed *placed, const gm_ray *rays, size_t count, gm_ray_hit *hits));

/* Places a gridmesh geom for a query that has no geom of its own. False for any other geom. */
GM_INLINE bool gm_place_alone(gm_placed *placed, dGeomID geom)
{
    const gm_geom_data *data = gm_geom_data_of(geom);
    if (data)
        gm_place(placed, geom, data, NULL);
    return data != NULL;
}

#endif
