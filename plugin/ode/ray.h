/* Between the world's rays and the stored mesh. */
#ifndef GM_ODE_RAY_H
#define GM_ODE_RAY_H

#include "bvh/ray.h"
#include "ode/placed.h"

#include <gridmesh/ray.h>
#include <string.h>

/* A world ray and its line in stored coordinates. Distances along the line count in lengths of its
 * direction, which spares the walk from waiting for a square root. */
typedef struct gm_aim {
    gm_line line;
    gm_dvec origin, direction; /* the line's, in the world */
    double excess;             /* of the direction's length over 1 */
    double skipped;            /* from the ray's origin to the line's */
    bool turned;               /* false if the mesh's axes are the world's */
} gm_aim;

/* Makes a direction of any length a unit vector, and returns the length it had; 0 if it is not finite. */
double gm_normalise(gm_dvec *direction);

GM_INLINE uint64_t gm_bits_of(const dReal *a)
{
    uint64_t bits = 0;
    memcpy(&bits, a, sizeof *a);
    return bits;
}

/* Rays do without a gm_frame if not. Comparing bits leaves the floating-point units to the ray. */
GM_INLINE bool gm_pose_is_turned(gm_pose pose)
{
    const dReal *r = pose.rotation;
    uint64_t one = gm_bits_of(&(dReal){1}), stray = gm_bits_of(r + 1) | gm_bits_of(r + 2) | gm_bits_of(r + 6);
    return __builtin_expect(((gm_bits_of(r) ^ one) | (gm_bits_of(r + 5) ^ one) | stray) != 0, 0);
}

/* Aims any ray: its direction becomes a unit vector, and a far origin moves up to the mesh so that floats
 * can hold it. False if it is not finite or has no point with all stored coordinates within `reach`. */
bool gm_aim_slowly(const gm_mesh *mesh, gm_pose pose, const gm_ray *ray, double reach, gm_aim *aim);

/* How far from 1 the length of a usual ray's direction is, at most. */
#define GM_UNIT_ERROR 0x1p-22f

/* Aims a ray as if it were a usual one. */
GM_INLINE void gm_aim_plainly(const gm_mesh *mesh, gm_pose pose, bool turned, const gm_ray *ray, gm_aim *aim)
{
    gm_dvec origin = gm_from_ode(ray->origin), direction = gm_from_ode(ray->direction);
    gm_dvec from = gm_dsub(origin, gm_from_ode(pose.position)), along = direction;
    aim->turned = turned;
    if (__builtin_expect(aim->turned, 0)) {
        gm_frame frame = gm_frame_from_ode(pose.position, pose.rotation);
        from = gm_direction_into(&frame, from);
        along = gm_direction_into(&frame, along);
    }
    from = gm_dsub(from, mesh->origin);
    double half = 0.5 * gm_ddot(along, along) - 0.5;
    aim->line.origin = from;
    aim->line.direction = along;
    aim->line.length = ray->length * (1 - half);
    aim->line.cull_back_faces = ray->cull_back_faces;
    aim->origin = origin;
    aim->direction = direction;
    aim->excess = half;
    aim->skipped = -0.0; /* adding it changes no bit, so the compiler leaves that out */
}

/* Whether it was, apart from its length: near the mesh, with a unit direction even if in floats. */
GM_INLINE bool gm_aim_holds(const gm_mesh *mesh, const gm_aim *aim)
{
    float near = 8 * mesh->reach;
    return __builtin_expect(fabs(aim->excess) < GM_UNIT_ERROR, 1) &&
           __builtin_expect(gm_quad_squared(gm_quad_narrow(aim->line.origin)) <= near * near, 1);
}

GM_INLINE bool gm_aim_ray(const gm_mesh *mesh, gm_pose pose, const gm_ray *ray, gm_aim *aim)
{
    gm_aim_plainly(mesh, pose, gm_pose_is_turned(pose), ray, aim);
    return (ray->length >= 0 && gm_aim_holds(mesh, aim)) || gm_aim_slowly(mesh, pose, ray, mesh->reach, aim);
}

GM_INLINE bool gm_report_miss(gm_ray_hit *hit)
{
    static const gm_ray_hit miss = {.distance = (dReal)INFINITY, .triangle = -1};
    memcpy(hit, &miss, sizeof miss); /* gcc turns an assignment into a slow string instruction */
    return false;
}

/* A crossing in the world. */
typedef struct gm_sighting {
    gm_dvec point, normal;
    double distance;
} gm_sighting;

GM_INLINE gm_sighting gm_sighting_of(gm_pose pose, const gm_aim *aim, const gm_crossing *crossing)
{
    static const double SENSES[2] = {1, -1};
    gm_dvec normal = crossing->normal;
    /* The root and the quotient are taken side by side. */
    double squared = gm_ddot(normal, normal), length = sqrt(squared), t = crossing->distance;
    normal = gm_dscale(normal, SENSES[crossing->twin] / squared);
    if (aim->turned) {
        gm_frame frame = gm_frame_from_ode(pose.position, pose.rotation);
        normal = gm_direction_out_of(&frame, normal);
    }
    return (gm_sighting){gm_dadd(aim->origin, gm_terms(gm_dvec_of(t, t, t), aim->direction)), gm_dscale(normal, length),
                         (aim->skipped + t) * (1 + aim->excess)};
}

/* False if the crossing is a cleared one. */
GM_INLINE bool gm_report(const gm_mesh *mesh, gm_pose pose, const gm_aim *aim, const gm_crossing *crossing,
                         gm_ray_hit *hit)
{
    if (crossing->face == GM_NO_FACE)
        return gm_report_miss(hit);
    gm_sighting seen = gm_sighting_of(pose, aim, crossing);
    gm_weights stored = gm_crossing_weights(mesh, &aim->line, crossing);
    double u = stored.u, v = stored.v;
    if (crossing->twin) {
        double weights[3] = {1 - u - v, u, v};
        u = weights[gm_stored_corner(mesh, crossing->triangle, 1)];
        v = weights[gm_stored_corner(mesh, crossing->triangle, 2)];
    }
    hit->distance = (dReal)seen.distance;
    gm_to_ode(hit->point, seen.point);
    gm_to_ode(hit->normal, seen.normal);
    hit->u = (dReal)u;
    hit->v = (dReal)v;
    hit->triangle = crossing->triangle;
    hit->material = mesh->materials ? mesh->materials[crossing->triangle] : 0;
    hit->back = crossing->back != crossing->twin;
    return true;
}

/* The kernels behind the public calls and gm_collide_ray. */
GM_DECLARE_KERNEL(bool, gm_cast_ray,
                  (dGeomID geom, const gm_ray *ray, bool any, gm_ray_hit *hit, const gm_geom_data *data));
GM_DECLARE_KERNEL(size_t, gm_cast_ray_through,
                  (dGeomID geom, const gm_ray *ray, gm_ray_hit *hits, size_t capacity, const gm_geom_data *data));
GM_DECLARE_KERNEL(size_t, gm_cast_rays, (const gm_placed *placed, const gm_ray *rays, size_t count, gm_ray_hit *hits));

/* An ODE collider for a ray geom and a mesh, in that order. All but the slow one need gm_fields_are_known, and poses
 * that ODE has brought up to date. */
typedef int gm_ray_collider(dGeomID ray, dGeomID geom, int flags, dContactGeom *contacts, int skip,
                            const gm_geom_data *data);
GM_DECLARE_KERNEL(gm_ray_collider, gm_cast_ray_geom, );
GM_DECLARE_KERNEL(gm_ray_collider, gm_cast_ray_geom_slowly, );
GM_DECLARE_KERNEL(dColliderFn, gm_collide_ray_first, );

/* As gm_place, but leaves out the frame. False if there is no `data`. */
GM_INLINE bool gm_place_unposed(gm_placed *placed, dGeomID geom, const gm_geom_data *data, dGeomID other)
{
    if (!data)
        return false;
    placed->view = (gm_view){data->mesh, data->filter ? gm_placed_allows : NULL};
    placed->geom = geom;
    placed->other = other;
    placed->data = data;
    return true;
}

#endif
