/* Takes a world ray into a mesh's stored coordinates, and its hits back. */
#ifndef GM_ODE_LOCAL_RAY_H
#define GM_ODE_LOCAL_RAY_H

#include "ode/placed.h"
#include "ray/float_test.h"

#include <gridmesh/ray.h>
#include <string.h>

/* The line's direction is only nearly a unit vector. Normalising it would make the walk wait for a square root, so
 * distances along the line are corrected by `excess` afterwards. */
typedef struct gm_local_ray {
    gm_mesh_ray ray;                       /* in stored coordinates */
    gm_dvec world_origin, world_direction; /* the line's */
    double excess;                         /* of the direction's length over 1 */
    double skipped;                        /* from the ray's origin to the line's */
    bool rotated;                          /* false if the mesh's axes are the world's */
} gm_local_ray;

/* Makes a direction of any length a unit vector, and returns the length it had; 0 if it is not finite. */
double gm_normalise(gm_dvec *direction);

/* For any ray: its direction is normalised, and a far origin moves up to the mesh so that floats can hold it. False if
 * it is not finite, or passes no point whose stored coordinates are all within `reach`. */
bool gm_localise_any_ray(const gm_mesh *mesh, gm_pose pose, const gm_ray *ray, double reach, gm_local_ray *local);

GM_INLINE uint64_t gm_bits_of(const dReal *a)
{
    uint64_t bits = 0;
    memcpy(&bits, a, sizeof *a);
    return bits;
}

/* Most meshes are not rotated, and rays then skip two matrix products. Comparing bits leaves the floating-point units
 * free. */
GM_INLINE bool gm_pose_is_rotated(gm_pose pose)
{
    const dReal *r = pose.rotation;
    uint64_t one = gm_bits_of(&(dReal){1}), stray = gm_bits_of(r + 1) | gm_bits_of(r + 2) | gm_bits_of(r + 6);
    return GM_UNLIKELY((gm_bits_of(r) ^ one) | (gm_bits_of(r + 5) ^ one) | stray);
}

/* As gm_localise_any_ray, but quick for the usual ray, which starts near the mesh and has a unit direction as floats
 * see it. */
GM_INLINE bool gm_localise_ray(const gm_mesh *mesh, gm_pose pose, const gm_ray *ray, gm_local_ray *local)
{
    gm_dvec origin = gm_from_ode(ray->origin), direction = gm_from_ode(ray->direction);
    gm_dvec from = gm_dsub(origin, gm_from_ode(pose.position)), along = direction;
    local->rotated = gm_pose_is_rotated(pose);
    if (local->rotated) {
        gm_frame frame = gm_frame_from_ode(pose.position, pose.rotation);
        from = gm_direction_into(&frame, from);
        along = gm_direction_into(&frame, along);
    }
    from = gm_dsub(from, mesh->origin);
    double excess = 0.5 * gm_ddot(along, along) - 0.5;
    gm_vec4 float_origin = local->ray.origin = gm_vec4_narrow(from);
    local->ray.direction = gm_vec4_narrow(along);
    /* Unlike the line's length, this does not wait for the direction. */
    local->ray.end = (float)ray->length * (1 + 2 * GM_UNIT_ERROR);
    local->ray.line.origin = from;
    local->ray.line.direction = along;
    local->ray.line.length = ray->length * (1 - excess);
    local->ray.line.cull_back_faces = ray->cull_back_faces;
    local->world_origin = origin;
    local->world_direction = direction;
    local->excess = excess;
    local->skipped = -0.0; /* adding it changes no bit, not even a zero's sign */
    float near = GM_NEAR_ORIGIN * mesh->max_coordinate;
    return GM_LIKELY(ray->length >= 0 && fabs(excess) < GM_UNIT_ERROR &&
                     gm_vec4_squared(float_origin) <= near * near) ||
           gm_localise_any_ray(mesh, pose, ray, mesh->max_coordinate, local);
}

typedef struct gm_world_hit {
    gm_dvec point, normal; /* the normal is the hit triangle's counter-clockwise one */
    double distance;
} gm_world_hit;

GM_INLINE gm_world_hit gm_hit_in_world(gm_pose pose, const gm_local_ray *local, const gm_face_hit *hit)
{
    static const double SIGNS[2] = {1, -1};
    gm_dvec normal = hit->normal;
    /* 1 / squared * length, so that the division and the square root run side by side. */
    double squared = gm_ddot(normal, normal), length = sqrt(squared);
    normal = gm_dscale(normal, SIGNS[hit->twin] / squared);
    if (local->rotated) {
        gm_frame frame = gm_frame_from_ode(pose.position, pose.rotation);
        normal = gm_direction_out_of(&frame, normal);
    }
    return (gm_world_hit){gm_dalong(local->world_origin, local->world_direction, hit->distance),
                          gm_dscale(normal, length), (local->skipped + hit->distance) * (1 + local->excess)};
}

#endif
