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
    double stretch;            /* the direction's length */
    double skipped;            /* from the ray's origin to the line's */
    bool turned;               /* false if the mesh's axes are the world's */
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

/* Aims the usual ray: near the mesh, with a unit direction even if in floats. False for any other. */
GM_INLINE bool gm_aim_quickly(const gm_mesh *mesh, gm_pose pose, const gm_ray *ray, gm_aim *aim)
{
    gm_dvec origin = gm_from_ode(ray->origin), direction = gm_from_ode(ray->direction);
    gm_dvec from = gm_dsub(origin, gm_from_ode(pose.position)), along = direction;
    bool turned = gm_pose_is_turned(pose);
    if (turned) {
        gm_frame frame = gm_frame_from_ode(pose.position, pose.rotation);
        from = gm_direction_into(&frame, from);
        along = gm_direction_into(&frame, along);
    }
    from = gm_dsub(from, mesh->origin);
    double half = 0.5 * gm_ddot(along, along) - 0.5;
    *aim =
        (gm_aim){{from, along, ray->length * (1 - half), ray->cull_back_faces}, origin, direction, 1 + half, 0, turned};
    return fabs(half) < 0x1p-22 && ray->length >= 0 &&
           gm_quad_bits(gm_quad_abs(gm_quad_narrow(from)) <= 8 * gm_mesh_reach(mesh)) == 15;
}

GM_INLINE bool gm_aim_ray(const gm_mesh *mesh, gm_pose pose, const gm_ray *ray, gm_aim *aim)
{
    return gm_aim_quickly(mesh, pose, ray, aim) || gm_aim_slowly(mesh, pose, ray, gm_mesh_reach(mesh)[0], aim);
}

GM_INLINE bool gm_report_miss(gm_ray_hit *hit)
{
    static const gm_ray_hit miss = {.distance = (dReal)INFINITY, .triangle = -1};
    memcpy(hit, &miss, sizeof miss); /* gcc turns an assignment into a slow string instruction */
    return false;
}

/* False if the crossing is a cleared one. */
GM_INLINE bool gm_report(const gm_mesh *mesh, gm_pose pose, const gm_aim *aim, const gm_crossing *crossing,
                         gm_ray_hit *hit)
{
    if (crossing->face == GM_NO_FACE)
        return gm_report_miss(hit);
    double distance = aim->skipped + crossing->distance, u = crossing->u, v = crossing->v;
    double scale = 1 / gm_dlength(crossing->normal);
    int triangle = gm_face_triangle(mesh, crossing->face, crossing->twin);
    if (crossing->twin) {
        double weights[3] = {1 - u - v, u, v};
        u = weights[gm_stored_corner(mesh, triangle, 1)];
        v = weights[gm_stored_corner(mesh, triangle, 2)];
        scale = -scale;
    }
    hit->distance = (dReal)(distance * aim->stretch);
    gm_to_ode(hit->point, gm_dalong(aim->origin, aim->direction, crossing->distance));
    gm_dvec normal = crossing->normal;
    if (aim->turned) {
        gm_frame frame = gm_frame_from_ode(pose.position, pose.rotation);
        normal = gm_direction_out_of(&frame, normal);
    }
    gm_to_ode(hit->normal, gm_dscale(normal, scale));
    hit->u = (dReal)u;
    hit->v = (dReal)v;
    hit->triangle = triangle;
    hit->material = mesh->materials ? mesh->materials[triangle] : 0;
    hit->back = crossing->back != crossing->twin;
    return true;
}

/* The kernels behind the public calls and gm_collide_ray. They read the pose from the geom, not the frame. */
GM_DECLARE_KERNEL(bool, gm_cast_ray, (const gm_placed *placed, const gm_ray *ray, bool any, gm_ray_hit *hit));
GM_DECLARE_KERNEL(size_t, gm_cast_ray_through,
                  (const gm_placed *placed, const gm_ray *ray, gm_ray_hit *hits, size_t capacity));
GM_DECLARE_KERNEL(size_t, gm_cast_rays, (const gm_placed *placed, const gm_ray *rays, size_t count, gm_ray_hit *hits));
GM_DECLARE_KERNEL(int, gm_cast_ray_geom, (const gm_placed *placed, int flags, dContactGeom *contacts, int skip));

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
