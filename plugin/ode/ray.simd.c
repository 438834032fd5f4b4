/* One ray at a time. */
#include "ode/ray.h"

GM_INLINE bool cast_aimed(const gm_view *view, bool filtered, gm_pose pose, const gm_aim *aim, bool any,
                          gm_ray_hit *hit)
{
    gm_crossing best;
    gm_crossing_clear(&best);
    gm_ray_search search = {
        .view = view, .filtered = filtered, .line = &aim->line, .stop_at_first = any, .best = &best};
    gm_search(&search, 0);
    return gm_report(view->mesh, pose, aim, &best, hit);
}

static __attribute__((noinline)) bool cast_unusual(const gm_placed *placed, gm_pose pose, gm_ray ray, bool any,
                                                   gm_ray_hit *hit)
{
    gm_aim aim;
    if (!gm_aim_ray(placed->view.mesh, pose, &ray, &aim))
        return gm_report_miss(hit);
    return cast_aimed(&placed->view, placed->view.allows != NULL, pose, &aim, any, hit);
}

/* The closest hit of the usual ray gets a copy of the search with nothing else in it. */
GM_INLINE bool cast(const gm_placed *placed, gm_pose pose, const gm_ray *ray, bool any, gm_ray_hit *hit)
{
    gm_aim aim;
    if (__builtin_expect(!any && !placed->view.allows && gm_aim_quickly(placed->view.mesh, pose, ray, &aim), 1))
        return cast_aimed(&placed->view, false, pose, &aim, false, hit);
    gm_ray_hit copy;
    bool found = cast_unusual(placed, pose, *ray, any, &copy);
    *hit = copy;
    return found;
}

bool GM_KERNEL(gm_cast_ray)(const gm_placed *placed, const gm_ray *ray, bool any, gm_ray_hit *hit)
{
    return cast(placed, gm_pose_of(placed->geom), ray, any, hit);
}

/* Takes the hit that is number `index` from the ray's origin. */
typedef void hit_sink(void *context, size_t index, const gm_ray_hit *hit);

/* The list has a fixed size, so a ray with many hits takes several rounds, each from where the last ended. */
static size_t cast_through(const gm_placed *placed, gm_ray ray, size_t limit, hit_sink *sink, void *context)
{
    gm_pose pose = gm_pose_of(placed->geom);
    gm_aim aim;
    if (!gm_aim_ray(placed->view.mesh, pose, &ray, &aim))
        return 0;
    gm_crossing_list list;
    list.resumes = false;
    size_t count = 0;
    while (count < limit) {
        list.count = 0;
        list.capacity = limit - count < GM_CROSSINGS_AT_ONCE ? (int)(limit - count) : GM_CROSSINGS_AT_ONCE;
        gm_ray_search search = {.view = &placed->view,
                                .filtered = placed->view.allows != NULL,
                                .line = &aim.line,
                                .all = true,
                                .list = &list};
        gm_search(&search, list.resumes ? (float)list.after.distance : 0);
        for (int i = 0; i < list.count; i++) {
            gm_ray_hit hit;
            gm_report(placed->view.mesh, pose, &aim, &list.items[i], &hit);
            sink(context, count++, &hit);
        }
        if (search.last_rank == INFINITY)
            break;
        list.after = list.items[list.count - 1];
        list.resumes = true;
    }
    return count;
}

static void store_hit(void *hits, size_t index, const gm_ray_hit *hit) { ((gm_ray_hit *)hits)[index] = *hit; }

size_t GM_KERNEL(gm_cast_ray_through)(const gm_placed *placed, const gm_ray *ray, gm_ray_hit *hits, size_t capacity)
{
    return cast_through(placed, *ray, capacity, store_hit, hits);
}

typedef struct contact_sink {
    const gm_placed *placed;
    dContactGeom *contacts;
    int skip;
} contact_sink;

/* As for ODE's trimesh, the normal is the reverse of the face's own, whichever side the ray came from. */
static inline void store_contact(void *context, size_t index, const gm_ray_hit *hit)
{
    const contact_sink *sink = context;
    dContactGeom *contact = gm_contact_at(sink->contacts, sink->skip, (int)index);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        contact->pos[axis] = hit->point[axis];
        contact->normal[axis] = -hit->normal[axis];
    }
    contact->pos[3] = contact->normal[3] = 0;
    contact->depth = hit->distance;
    contact->g1 = sink->placed->geom;
    contact->g2 = sink->placed->other;
    contact->side1 = hit->triangle;
    contact->side2 = -1;
}

int GM_KERNEL(gm_cast_ray_geom)(const gm_placed *placed, int flags, dContactGeom *contacts, int skip)
{
    dGeomID other = placed->other;
    gm_pose pose = gm_pose_of(placed->geom);
    const dReal *origin = dGeomGetPosition(other), *rotation = dGeomGetRotation(other);
    dReal length = dGeomRayGetLength(other);
    bool cull = dGeomRayGetBackfaceCull(other), any = gm_contacts_unimportant(flags) || dGeomRayGetFirstContact(other);
    size_t limit = (size_t)gm_contact_limit(flags);
    bool all = !any && limit > 1 && !dGeomRayGetClosestHit(other);
    gm_ray ray = {{origin[0], origin[1], origin[2]}, {rotation[2], rotation[6], rotation[10]}, length, cull};
    if (all)
        return (int)cast_through(placed, ray, limit, store_contact, &(contact_sink){placed, contacts, skip});
    gm_ray_hit hit;
    if (!cast(placed, pose, &ray, any, &hit))
        return 0;
    store_contact(&(contact_sink){placed, contacts, skip}, 0, &hit);
    return 1;
}
