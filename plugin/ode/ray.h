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
    gm_padded origin, direction; /* the line's, in the world */
    double stretch;              /* the direction's length */
    double skipped;              /* from the ray's origin to the line's */
    bool turned;                 /* false if the mesh's axes are the world's */
} gm_aim;

/* Makes a direction of any length a unit vector, and returns the length it had; 0 if it is not finite. */
double gm_normalise(gm_dvec *direction);

/* A geom's pose where ODE keeps it. Most worlds are not turned, and then rays do without a gm_frame. */
typedef struct gm_pose {
    const dReal *position, *rotation;
} gm_pose;

GM_INLINE gm_pose gm_pose_of(dGeomID geom) { return (gm_pose){dGeomGetPosition(geom), dGeomGetRotation(geom)}; }

/* Comparing bits leaves the floating-point units to the ray. */
GM_INLINE bool gm_bits_differ(const void *a, const void *b, size_t reals)
{
    return memcmp(a, b, reals * sizeof(dReal)) != 0;
}

GM_INLINE bool gm_pose_is_turned(gm_pose pose)
{
    static const dReal identity[7] = {1, 0, 0, 0, 0, 1, 0};
    const dReal *r = pose.rotation;
    return gm_bits_differ(r, identity, 3) || gm_bits_differ(r + 5, identity + 5, 2);
}

/* Aims any ray: its direction becomes a unit vector, and a far origin moves up to the mesh so that floats
 * can hold it. False if it is not finite or has no point with all stored coordinates within `reach`. */
bool gm_aim_slowly(const gm_mesh *mesh, gm_pose pose, const gm_ray *ray, double reach, gm_aim *aim);

/* How far from 1 the length of a usual ray's direction is, at most. */
#define GM_UNIT_ERROR 0x1p-22f

/* Aims a ray as if it were a usual one. */
GM_INLINE void gm_aim_plainly(const gm_mesh *mesh, gm_pose pose, const gm_ray *ray, gm_aim *aim)
{
    gm_triple origin = gm_triple_of(gm_from_ode(ray->origin)), direction = gm_triple_of(gm_from_ode(ray->direction));
    gm_triple from = gm_triple_sub(origin, gm_triple_of(gm_from_ode(pose.position))), along = direction;
    aim->turned = gm_pose_is_turned(pose);
    if (__builtin_expect(aim->turned, 0)) {
        gm_frame frame = gm_frame_from_ode(pose.position, pose.rotation);
        from = gm_triple_of(gm_direction_into(&frame, gm_triple_dvec(from)));
        along = gm_triple_of(gm_direction_into(&frame, gm_triple_dvec(along)));
    }
    from = gm_triple_sub(from, gm_triple_of(mesh->origin));
    double half = 0.5 * gm_triple_dot(along, along) - 0.5;
    gm_triple_store(&aim->line.origin, from);
    gm_triple_store(&aim->line.direction, along);
    aim->line.length = ray->length * (1 - half);
    aim->line.cull_back_faces = ray->cull_back_faces;
    gm_triple_store(&aim->origin, origin);
    gm_triple_store(&aim->direction, direction);
    aim->stretch = 1 + half;
    aim->skipped = 0;
}

/* Whether it was: near the mesh, with a unit direction even if in floats. */
GM_INLINE bool gm_aim_holds(const gm_mesh *mesh, const gm_aim *aim)
{
    gm_quad from = gm_triple_narrow(gm_triple_load(&aim->line.origin));
    return __builtin_expect(fabs(aim->stretch - 1) < GM_UNIT_ERROR, 1) && __builtin_expect(aim->line.length >= 0, 1) &&
           __builtin_expect(gm_quad_bits(gm_quad_abs(from) <= 8 * mesh->reach) == 15, 1);
}

GM_INLINE bool gm_aim_ray(const gm_mesh *mesh, gm_pose pose, const gm_ray *ray, gm_aim *aim)
{
    gm_aim_plainly(mesh, pose, ray, aim);
    return gm_aim_holds(mesh, aim) || gm_aim_slowly(mesh, pose, ray, mesh->reach, aim);
}

GM_INLINE bool gm_report_miss(gm_ray_hit *hit)
{
    static const gm_ray_hit miss = {.distance = (dReal)INFINITY, .triangle = -1};
    memcpy(hit, &miss, sizeof miss); /* gcc turns an assignment into a slow string instruction */
    return false;
}

/* A crossing in the world. */
typedef struct gm_sighting {
    gm_triple point, normal;
    double distance;
    int triangle;
} gm_sighting;

/* `sense` is 1 for the triangle's own normal and -1 for its reverse. */
GM_INLINE gm_sighting gm_sighting_of(const gm_mesh *mesh, gm_pose pose, const gm_aim *aim, const gm_crossing *crossing,
                                     double sense)
{
    gm_triple normal = gm_triple_load(&crossing->normal);
    double scale = (crossing->twin ? -sense : sense) / sqrt(gm_triple_dot(normal, normal));
    if (aim->turned) {
        gm_frame frame = gm_frame_from_ode(pose.position, pose.rotation);
        normal = gm_triple_of(gm_direction_out_of(&frame, gm_triple_dvec(normal)));
    }
    return (gm_sighting){
        gm_triple_along(gm_triple_load(&aim->origin), gm_triple_load(&aim->direction), crossing->distance),
        gm_triple_scale(normal, scale), (aim->skipped + crossing->distance) * aim->stretch,
        gm_face_triangle(mesh, crossing->face, crossing->twin)};
}

/* False if the crossing is a cleared one. */
GM_INLINE bool gm_report(const gm_mesh *mesh, gm_pose pose, const gm_aim *aim, const gm_crossing *crossing,
                         gm_ray_hit *hit)
{
    if (crossing->face == GM_NO_FACE)
        return gm_report_miss(hit);
    gm_sighting seen = gm_sighting_of(mesh, pose, aim, crossing, 1);
    double u = crossing->u, v = crossing->v;
    if (crossing->twin) {
        double weights[3] = {1 - u - v, u, v};
        u = weights[gm_stored_corner(mesh, seen.triangle, 1)];
        v = weights[gm_stored_corner(mesh, seen.triangle, 2)];
    }
    hit->distance = (dReal)seen.distance;
    gm_to_ode(hit->point, gm_triple_dvec(seen.point));
    gm_to_ode(hit->normal, gm_triple_dvec(seen.normal));
    hit->u = (dReal)u;
    hit->v = (dReal)v;
    hit->triangle = seen.triangle;
    hit->material = mesh->materials ? mesh->materials[seen.triangle] : 0;
    hit->back = crossing->back != crossing->twin;
    return true;
}

/* The kernels behind the public calls and gm_collide_ray. */
GM_DECLARE_KERNEL(bool, gm_cast_ray,
                  (dGeomID geom, const gm_ray *ray, bool any, gm_ray_hit *hit, const gm_geom_data *data));
GM_DECLARE_KERNEL(size_t, gm_cast_ray_through,
                  (dGeomID geom, const gm_ray *ray, gm_ray_hit *hits, size_t capacity, const gm_geom_data *data));
GM_DECLARE_KERNEL(size_t, gm_cast_rays, (const gm_placed *placed, const gm_ray *rays, size_t count, gm_ray_hit *hits));

/* Short and long rays have a function each, as the compiler makes worse code of both in one. */
typedef int gm_ray_collider(dGeomID geom, dGeomID ray, int flags, dContactGeom *contacts, int skip,
                            const gm_geom_data *data, dReal length);
GM_DECLARE_KERNEL(gm_ray_collider, gm_cast_short_ray_geom, );
GM_DECLARE_KERNEL(gm_ray_collider, gm_cast_long_ray_geom, );

/* gm_collide_ray as ODE itself calls it, which spares each ray the making of a frame. */
dColliderFn gm_collide_ray_geom;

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
