/* One ray at a time. */
#include "ode/ray.h"

/* Where hits go. */
typedef struct sink {
    const gm_placed *placed;
    gm_pose pose;
    void *first;
    int skip;
} sink;

/* Takes the hit that is number `index` from the ray's origin. */
typedef void taker(const sink *into, size_t index, const gm_aim *aim, const gm_crossing *crossing);

GM_INLINE void take_hit(const sink *into, size_t index, const gm_aim *aim, const gm_crossing *crossing)
{
    gm_report(into->placed->view.mesh, into->pose, aim, crossing, (gm_ray_hit *)into->first + index);
}

/* As for ODE's trimesh, the normal is the reverse of the face's own, whichever side the ray came from. */
GM_INLINE void take_contact(const sink *into, size_t index, const gm_aim *aim, const gm_crossing *crossing)
{
    gm_sighting seen = gm_sighting_of(into->placed->view.mesh, into->pose, aim, crossing, -1);
    gm_set_contact(gm_contact_at(into->first, into->skip, (int)index), into->placed, seen.point, seen.normal,
                   seen.distance, seen.triangle);
}

GM_INLINE bool cast_aimed(taker *take, const sink *into, bool filtered, const gm_aim *aim, float end, bool any)
{
    gm_crossing best;
    gm_crossing_clear(&best);
    gm_ray_search search = {
        .view = &into->placed->view, .filtered = filtered, .line = &aim->line, .stop_at_first = any, .best = &best};
    gm_search(&search, 0, end);
    if (best.face == GM_NO_FACE)
        return false;
    take(into, 0, aim, &best);
    return true;
}

static __attribute__((noinline)) bool cast_unusual(taker *take, sink into, gm_ray ray, bool any)
{
    gm_aim aim;
    const gm_view *view = &into.placed->view;
    return gm_aim_ray(view->mesh, into.pose, &ray, &aim) &&
           cast_aimed(take, &into, view->allows != NULL, &aim, (float)aim.line.length, any);
}

/* The closest hit of the usual ray gets a copy of the search with nothing else in it, which does not wait for
 * the line's exact length. */
GM_INLINE bool cast(taker *take, const sink *into, const gm_ray *ray, bool any)
{
    gm_aim aim;
    const gm_view *view = &into->placed->view;
    if (__builtin_expect(!any && !view->allows && gm_aim_quickly(view->mesh, into->pose, ray, &aim), 1))
        return cast_aimed(take, into, false, &aim, (float)ray->length * (1 + 2 * GM_UNIT_ERROR), false);
    return cast_unusual(take, *into, *ray, any);
}

/* The list has a fixed size, so a ray with many hits takes several rounds, each from where the last ended. */
static size_t cast_through(taker *take, sink into, gm_ray ray, size_t limit)
{
    const gm_view *view = &into.placed->view;
    gm_aim aim;
    if (!gm_aim_ray(view->mesh, into.pose, &ray, &aim))
        return 0;
    gm_crossing_list list;
    list.resumes = false;
    size_t count = 0;
    while (count < limit) {
        list.count = 0;
        list.capacity = limit - count < GM_CROSSINGS_AT_ONCE ? (int)(limit - count) : GM_CROSSINGS_AT_ONCE;
        gm_ray_search search = {
            .view = view, .filtered = view->allows != NULL, .line = &aim.line, .all = true, .list = &list};
        gm_search(&search, list.resumes ? (float)list.after.distance : 0, (float)aim.line.length);
        for (int i = 0; i < list.count; i++)
            take(&into, count++, &aim, &list.items[i]);
        if (search.last_rank == INFINITY)
            break;
        list.after = list.items[list.count - 1];
        list.resumes = true;
    }
    return count;
}

bool GM_KERNEL(gm_cast_ray)(const gm_placed *placed, const gm_ray *ray, bool any, gm_ray_hit *hit)
{
    return cast(take_hit, &(sink){placed, gm_pose_of(placed->geom), hit, 0}, ray, any) || gm_report_miss(hit);
}

size_t GM_KERNEL(gm_cast_ray_through)(const gm_placed *placed, const gm_ray *ray, gm_ray_hit *hits, size_t capacity)
{
    return cast_through(take_hit, (sink){placed, gm_pose_of(placed->geom), hits, 0}, *ray, capacity);
}

int GM_KERNEL(gm_cast_ray_geom)(const gm_placed *placed, int flags, dContactGeom *contacts, int skip)
{
    dGeomID other = placed->other;
    sink into = {placed, gm_pose_of(placed->geom), contacts, skip};
    const dReal *origin = dGeomGetPosition(other), *rotation = dGeomGetRotation(other);
    bool cull = dGeomRayGetBackfaceCull(other), any = gm_contacts_unimportant(flags) || dGeomRayGetFirstContact(other);
    size_t limit = (size_t)gm_contact_limit(flags);
    bool all = !any && limit > 1 && !dGeomRayGetClosestHit(other);
    dReal length = dGeomRayGetLength(other);
    gm_ray ray = {{origin[0], origin[1], origin[2]}, {rotation[2], rotation[6], rotation[10]}, length, cull};
    return all ? (int)cast_through(take_contact, into, ray, limit) : cast(take_contact, &into, &ray, any);
}
