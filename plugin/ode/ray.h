/* Between the world's rays and the stored mesh. */
#ifndef GM_ODE_RAY_H
#define GM_ODE_RAY_H

#include "bvh/crossing.h"
#include "ode/placed.h"

#include <gridmesh/ray.h>
#include <string.h>

/* A world ray and its line in stored coordinates. Distances along the line count in lengths of its
 * direction, which spares the walk from waiting for a square root. */
typedef struct gm_aim {
    gm_line line;
    gm_dvec origin, direction; /* the line's, in the world */
    double stretch;            /* the direction's length */
    double skipped;            /* from the ray's origin to the line's */
    bool turned;               /* false if the mesh's axes are the world's */
} gm_aim;

/* Makes a direction of any length a unit vector, and returns the length it had; 0 if it is not finite. */
double gm_normalise(gm_dvec *direction);

/* Aims any ray: its direction becomes a unit vector, and a far origin moves up to the mesh so that floats
 * can hold it. False if it is not finite or has no point with all stored coordinates within `reach`. */
bool gm_aim_slowly(const gm_frame *frame, const gm_ray *ray, double reach, gm_aim *aim);

/* Compares bits, which leaves the floating-point units to the ray. */
GM_INLINE bool gm_frame_is_turned(const gm_frame *frame)
{
    typedef union {
        double real;
        uint64_t bits;
    } number;
    const gm_dvec *axis = frame->axis;
    uint64_t one = (number){1}.bits;
    uint64_t zeros = (number){axis[0].y}.bits | (number){axis[0].z}.bits | (number){axis[1].z}.bits;
    return (zeros << 1 | ((number){axis[0].x}.bits ^ one) | ((number){axis[1].y}.bits ^ one)) != 0;
}

/* As gm_aim_slowly, but quick for the usual ray: near the mesh, with a unit direction even if in floats. */
GM_INLINE bool gm_aim_ray(const gm_frame *frame, const gm_ray *ray, double reach, gm_aim *aim)
{
    gm_dvec origin = gm_from_ode(ray->origin), direction = gm_from_ode(ray->direction);
    gm_dvec from = gm_dsub(origin, frame->origin), along = direction;
    bool turned = gm_frame_is_turned(frame);
    if (turned) {
        from = gm_direction_into(frame, from);
        along = gm_direction_into(frame, along);
    }
    double excess = gm_ddot(along, along) - 1, half = 0.5 * excess;
    if (__builtin_expect(!(fabs(excess) < 0x1p-21 && gm_ddot(from, from) <= 64 * reach * reach), 0)) {
        gm_aim slow;
        if (!gm_aim_slowly(frame, ray, reach, &slow))
            return false;
        *aim = slow;
    } else {
        *aim = (gm_aim){
            {from, along, ray->length * (1 - half), ray->cull_back_faces}, origin, direction, 1 + half, 0, turned};
    }
    return aim->line.length >= 0;
}

GM_INLINE bool gm_report_miss(gm_ray_hit *hit)
{
    static const gm_ray_hit miss = {.distance = (dReal)INFINITY, .triangle = -1};
    memcpy(hit, &miss, sizeof miss); /* gcc turns an assignment into a slow string instruction */
    return false;
}

/* False if the crossing is a cleared one. */
GM_INLINE bool gm_report(const gm_placed *placed, const gm_aim *aim, const gm_crossing *crossing, gm_ray_hit *hit)
{
    if (crossing->face == GM_NO_FACE)
        return gm_report_miss(hit);
    const gm_mesh *mesh = placed->view.mesh;
    double distance = aim->skipped + crossing->distance, u = crossing->u, v = crossing->v;
    double scale = 1 / gm_dlength(crossing->normal);
    if (crossing->twin) {
        double weights[3] = {1 - u - v, u, v};
        u = weights[gm_stored_corner(mesh, crossing->triangle, 1)];
        v = weights[gm_stored_corner(mesh, crossing->triangle, 2)];
        scale = -scale;
    }
    hit->distance = (dReal)(distance * aim->stretch);
    gm_to_ode(hit->point, gm_dalong(aim->origin, aim->direction, crossing->distance));
    gm_dvec normal = aim->turned ? gm_direction_out_of(&placed->frame, crossing->normal) : crossing->normal;
    gm_to_ode(hit->normal, gm_dscale(normal, scale));
    hit->u = (dReal)u;
    hit->v = (dReal)v;
    hit->triangle = crossing->triangle;
    hit->material = mesh->materials ? mesh->materials[crossing->triangle] : 0;
    hit->back = crossing->back != crossing->twin;
    return true;
}

/* The kernels behind the public calls of the same purpose, and behind gm_collide_ray. */
GM_DECLARE_KERNEL(bool, gm_cast_ray,
                  (dGeomID geom, const gm_geom_data *data, const gm_ray *ray, bool any, gm_ray_hit *hit));
GM_DECLARE_KERNEL(size_t, gm_cast_ray_through,
                  (const gm_placed *placed, const gm_ray *ray, gm_ray_hit *hits, size_t capacity));
GM_DECLARE_KERNEL(size_t, gm_cast_rays, (const gm_placed *placed, const gm_ray *rays, size_t count, gm_ray_hit *hits));
GM_DECLARE_KERNEL(int, gm_cast_ray_geom, (const gm_placed *placed, int flags, dContactGeom *contacts, int skip));

/* Places a gridmesh geom for a query that has no geom of its own. False for any other geom. */
GM_INLINE bool gm_place_alone(gm_placed *placed, dGeomID geom)
{
    const gm_geom_data *data = gm_geom_data_of(geom);
    if (data)
        gm_place(placed, geom, data, NULL);
    return data != NULL;
}

#endif
