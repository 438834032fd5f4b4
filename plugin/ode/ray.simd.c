/* One ray at a time. */
#include "ode/ray.h"

/* What a ray is cast at, and where its hits go. */
typedef struct shot {
    const gm_geom_data *data;
    dGeomID geom, other;
    gm_pose pose;
    void *hits;
    int skip;
} shot;

/* Takes the hit that is number `index` from the ray's origin. */
typedef void taker(const shot *at, size_t index, const gm_aim *aim, const gm_crossing *crossing);

GM_INLINE void take_hit(const shot *at, size_t index, const gm_aim *aim, const gm_crossing *crossing)
{
    gm_report(at->data->mesh, at->pose, aim, crossing, (gm_ray_hit *)at->hits + index);
}

/* As for ODE's trimesh, the normal is the reverse of the face's own, whichever side the ray came from. */
GM_INLINE void take_contact(const shot *at, size_t index, const gm_aim *aim, const gm_crossing *crossing)
{
    gm_sighting seen = gm_sighting_of(at->data->mesh, at->pose, aim, crossing, -1);
    gm_set_contact(gm_contact_at(at->hits, at->skip, (int)index), at->geom, at->other, seen.point, seen.normal,
                   seen.distance, seen.triangle);
}

GM_INLINE bool take_best(taker *take, const shot *at, const gm_aim *aim, const gm_crossing *best)
{
    if (best->face == GM_NO_FACE)
        return false;
    take(at, 0, aim, best);
    return true;
}

static __attribute__((noinline)) bool cast_unusual(taker *take, shot at, gm_ray ray, bool any, bool crowded)
{
    gm_placed placed;
    gm_aim aim;
    if (!gm_place_unposed(&placed, at.geom, at.data, at.other) || !gm_aim_ray(at.data->mesh, at.pose, &ray, &aim))
        return false;
    gm_crossing best;
    gm_crossing_clear(&best);
    gm_ray_search search = {
        .view = &placed.view, .filtered = at.data->filter, .line = &aim.line, .stop_at_first = any, .best = &best};
    gm_search(&search, crowded);
    return take_best(take, &at, &aim, &best);
}

/* Each kind of usual ray gets a copy of the search with nothing else in it. */
GM_INLINE bool cast_usual(taker *take, const shot *at, const gm_ray *ray, bool any, bool is_short)
{
    gm_view view = {at->data->mesh, NULL};
    gm_aim aim;
    if (__builtin_expect(!gm_aim_quickly(view.mesh, at->pose, ray, &aim), 0))
        return cast_unusual(take, *at, *ray, any, false);
    gm_crossing best;
    gm_crossing_clear(&best);
    gm_ray_search search = {.view = &view, .line = &aim.line, .stop_at_first = any, .best = &best};
    /* The line's exact length would take longer to arrive. */
    gm_search_start(&search, (float)ray->length * (1 + 2 * GM_UNIT_ERROR));
    if (!is_short)
        gm_search_in_order(&search, 0);
    else if (__builtin_expect(!gm_search_few_packets(&search), 0))
        return cast_unusual(take, *at, *ray, any, true);
    return take_best(take, at, &aim, &best);
}

GM_INLINE bool cast(taker *take, const shot *at, const gm_ray *ray, bool any)
{
    if (__builtin_expect(at->data->filter != NULL, 0))
        return cast_unusual(take, *at, *ray, any, false);
    if (gm_ray_is_short(at->data->mesh, (float)ray->length))
        return any ? cast_usual(take, at, ray, true, true) : cast_usual(take, at, ray, false, true);
    return any ? cast_usual(take, at, ray, true, false) : cast_usual(take, at, ray, false, false);
}

/* The list has a fixed size, so a ray with many hits takes several rounds, each from where the last ended. */
static size_t cast_through(taker *take, shot at, gm_ray ray, size_t limit)
{
    gm_placed placed;
    gm_aim aim;
    if (!gm_place_unposed(&placed, at.geom, at.data, at.other) || !gm_aim_ray(at.data->mesh, at.pose, &ray, &aim))
        return 0;
    gm_crossing_list list;
    list.resumes = false;
    size_t count = 0;
    while (count < limit) {
        list.count = 0;
        list.capacity = limit - count < GM_CROSSINGS_AT_ONCE ? (int)(limit - count) : GM_CROSSINGS_AT_ONCE;
        gm_ray_search search = {
            .view = &placed.view, .filtered = at.data->filter, .line = &aim.line, .all = true, .list = &list};
        gm_search_start(&search, (float)aim.line.length);
        gm_search_in_order(&search, list.resumes ? (float)list.after.distance : 0);
        for (int i = 0; i < list.count; i++)
            take(&at, count++, &aim, &list.items[i]);
        if (search.last_rank == INFINITY)
            break;
        list.after = list.items[list.count - 1];
        list.resumes = true;
    }
    return count;
}

bool GM_KERNEL(gm_cast_ray)(dGeomID geom, const gm_ray *ray, bool any, gm_ray_hit *hit, const gm_geom_data *data)
{
    return cast(take_hit, &(shot){data, geom, 0, gm_pose_of(geom), hit, 0}, ray, any) || gm_report_miss(hit);
}

size_t GM_KERNEL(gm_cast_ray_through)(dGeomID geom, const gm_ray *ray, gm_ray_hit *hits, size_t capacity,
                                      const gm_geom_data *data)
{
    return cast_through(take_hit, (shot){data, geom, 0, gm_pose_of(geom), hits, 0}, *ray, capacity);
}

int GM_KERNEL(gm_cast_ray_geom)(dGeomID geom, dGeomID other, int flags, dContactGeom *contacts, int skip,
                                const gm_geom_data *data)
{
    shot at = {data, geom, other, gm_pose_of(geom), contacts, skip};
    const dReal *origin = dGeomGetPosition(other), *rotation = dGeomGetRotation(other);
    bool cull = dGeomRayGetBackfaceCull(other), any = gm_contacts_unimportant(flags) || dGeomRayGetFirstContact(other);
    size_t limit = (size_t)gm_contact_limit(flags);
    bool all = !any && limit > 1 && !dGeomRayGetClosestHit(other);
    dReal length = dGeomRayGetLength(other);
    gm_ray ray = {{origin[0], origin[1], origin[2]}, {rotation[2], rotation[6], rotation[10]}, length, cull};
    return all ? (int)cast_through(take_contact, at, ray, limit) : cast(take_contact, &at, &ray, any);
}
