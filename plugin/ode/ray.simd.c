/* Each call takes its rays into the mesh, searches, and writes the hits as its caller wants them. */
#include "ode/ray.h"

#include "base/traps.h"
#include "ode/local_ray.h"
#include "ray/search.h"

/* What a ray is cast at. */
typedef struct target {
    gm_placed_mesh placed; /* without its frame */
    gm_pose pose;
} target;

GM_INLINE void open_target(target *at, dGeomID geom, const gm_geom_data *data, dGeomID other)
{
    gm_place_view(&at->placed, geom, data, other);
    at->pose = gm_pose_of(geom);
}

/* Writes a hit to `out`, which is a gm_ray_hit or a dContactGeom. */
typedef void hit_writer(const target *at, const gm_local_ray *local, const gm_face_hit *found, void *out);

GM_INLINE void write_hit(const target *at, const gm_local_ray *local, const gm_face_hit *found, void *out)
{
    const gm_mesh *mesh = at->placed.view.mesh;
    gm_world_hit world = gm_hit_in_world(at->pose, local, found);
    gm_barycentric stored = gm_hit_barycentric(mesh, &local->ray.line, found);
    double u = stored.u, v = stored.v;
    if (found->twin) {
        double weights[3] = {1 - u - v, u, v};
        u = weights[gm_stored_corner(mesh, found->triangle, 1)];
        v = weights[gm_stored_corner(mesh, found->triangle, 2)];
    }
    gm_ray_hit *hit = out;
    hit->distance = (dReal)world.distance;
    gm_to_ode(hit->point, world.point);
    gm_to_ode(hit->normal, world.normal);
    hit->u = (dReal)u;
    hit->v = (dReal)v;
    hit->triangle = found->triangle;
    hit->material = mesh->materials ? mesh->materials[found->triangle] : 0;
    hit->back = found->back != found->twin;
}

/* As for ODE's trimesh, the normal is the face's own, whichever side the ray came from. */
GM_INLINE void write_contact(const target *at, const gm_local_ray *local, const gm_face_hit *found, void *out)
{
    gm_world_hit world = gm_hit_in_world(at->pose, local, found);
    gm_set_contact(out, at->placed.other, at->placed.geom, world.point, world.normal, world.distance, -1,
                   found->triangle);
}

/* Writes the closest hit, or any. False for a miss. */
GM_INLINE bool cast_for_one(const target *at, const gm_ray *ray, bool any, hit_writer *write, void *out)
{
    gm_local_ray local;
    if (!gm_localise_ray(at->placed.view.mesh, at->pose, ray, &local))
        return false;
    gm_face_hit best;
    GM_KERNEL(gm_search)(&at->placed.view, &local.ray, any, &best);
    if (best.face == GM_NO_FACE)
        return false;
    write(at, &local, &best, out);
    return true;
}

/* Writes up to `limit` hits, nearest first and `stride` bytes apart. Returns how many. */
GM_NOINLINE size_t cast_for_all(const target *at, const gm_ray *ray, size_t limit, hit_writer *write, void *out,
                                size_t stride)
{
    gm_local_ray local;
    if (!gm_localise_ray(at->placed.view.mesh, at->pose, ray, &local))
        return 0;
    gm_hit_list list;
    list.resumes = false;
    size_t count = 0;
    while (count < limit) {
        list.capacity = limit - count < GM_HIT_LIST_SIZE ? (int)(limit - count) : GM_HIT_LIST_SIZE;
        GM_KERNEL(gm_search_all)(&at->placed.view, &local.ray, &list);
        for (int i = 0; i < list.count; i++)
            write(at, &local, &list.items[i], (char *)out + stride * count++);
        if (!list.filled)
            break;
        list.after = list.items[list.count - 1];
        list.resumes = true;
    }
    return count;
}

bool GM_KERNEL(gm_cast_ray)(dGeomID geom, const gm_ray *ray, bool any, gm_ray_hit *hit, const gm_geom_data *data)
{
    GM_MASK_TRAPS();
    target at;
    open_target(&at, geom, data, 0);
    return cast_for_one(&at, ray, any, write_hit, hit) || gm_report_miss(hit);
}

size_t GM_KERNEL(gm_cast_ray_through)(dGeomID geom, const gm_ray *ray, gm_ray_hit *hits, size_t capacity,
                                      const gm_geom_data *data)
{
    GM_MASK_TRAPS();
    target at;
    open_target(&at, geom, data, 0);
    return cast_for_all(&at, ray, capacity, write_hit, hits, sizeof *hits);
}

int GM_KERNEL(gm_cast_ray_geom)(dGeomID ray_geom, dGeomID geom, int flags, dContactGeom *contacts, int skip,
                                const gm_geom_data *data)
{
    GM_MASK_TRAPS();
    target at;
    open_target(&at, geom, data, ray_geom);
    bool any = gm_contacts_unimportant(flags) || dGeomRayGetFirstContact(ray_geom);
    bool all = gm_contact_limit(flags) > 1 && !any && !dGeomRayGetClosestHit(ray_geom);
    gm_ray ray;
    ray.length = dGeomRayGetLength(ray_geom);
    ray.cull_back_faces = dGeomRayGetBackfaceCull(ray_geom);
    /* A ray geom runs along its own z axis. */
    gm_pose pose = gm_pose_of(ray_geom);
    for (int axis = 0; axis < 3; axis++) {
        ray.origin[axis] = pose.position[axis];
        ray.direction[axis] = pose.rotation[4 * axis + 2];
    }
    if (all)
        return (int)cast_for_all(&at, &ray, (size_t)gm_contact_limit(flags), write_contact, contacts, (size_t)skip);
    return cast_for_one(&at, &ray, any, write_contact, contacts);
}

/* The rays of a batch that wait in a bundle, and where each one's hit goes. */
typedef struct batch {
    gm_bundle bundle;
    gm_local_ray rays[GM_BUNDLE_SIZE + 1]; /* the last is for the ray that no longer fits */
    gm_ray_hit *hits[GM_BUNDLE_SIZE];
} batch;

/* Returns how many of the bundle's rays hit, and empties it. */
GM_NOINLINE size_t finish_bundle(const target *at, batch *waiting)
{
    gm_bundle *bundle = &waiting->bundle;
    GM_KERNEL(gm_search_bundle)(&at->placed.view, bundle);
    size_t found = 0;
    for (int ray = 0; ray < bundle->count; ray++) {
        if (bundle->best[ray].face == GM_NO_FACE) {
            gm_report_miss(waiting->hits[ray]);
        } else {
            write_hit(at, &waiting->rays[ray], &bundle->best[ray], waiting->hits[ray]);
            found++;
        }
    }
    bundle->count = 0;
    return found;
}

size_t GM_KERNEL(gm_cast_rays)(dGeomID geom, const gm_ray *rays, size_t count, gm_ray_hit *hits,
                               const gm_geom_data *data)
{
    GM_MASK_TRAPS();
    target at;
    open_target(&at, geom, data, 0);
    batch waiting;
    gm_bundle *bundle = &waiting.bundle;
    bundle->count = 0;
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        gm_local_ray *local = &waiting.rays[bundle->count];
        if (!gm_localise_ray(data->mesh, at.pose, &rays[i], local)) {
            gm_report_miss(&hits[i]);
            continue;
        }

        if (bundle->count && !gm_bundle_suits(bundle, data->mesh, &local->ray)) {
            found += finish_bundle(&at, &waiting);
            waiting.rays[0] = *local;
            local = waiting.rays;
        }
        waiting.hits[bundle->count] = &hits[i];
        gm_bundle_add(bundle, data->mesh, &local->ray);
    }
    return found + finish_bundle(&at, &waiting);
}
