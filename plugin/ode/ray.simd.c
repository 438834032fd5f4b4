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

/* The last two are left to cast_unusual. */
typedef enum outcome { MISS, HIT, UNUSUAL, CROWDED } outcome;

GM_INLINE bool is_filtered(const gm_geom_data *data) { return __builtin_expect(data->filter != NULL, 0); }

/* Each kind of usual ray gets a copy of the search with nothing else in it. */
GM_INLINE outcome cast_usual(taker *take, const shot *at, const gm_ray *ray, bool any, bool is_short)
{
    const gm_mesh *mesh = at->data->mesh;
    gm_view view = {mesh, NULL};
    gm_aim aim;
    gm_aim_plainly(mesh, at->pose, ray, &aim);
    /* The line's exact length would take longer to arrive. */
    float end = (float)ray->length * (1 + 2 * GM_UNIT_ERROR);
    /* The start allows for any direction, so it is found while dGeomRaySet is still normalising this one. */
    gm_quad origin = gm_rough_ray_of(&aim.line).origin;
    uint64_t start = is_short ? gm_start_in(mesh, (gm_quad_range){origin - end, origin + end}) : GM_AT_ROOT;
    if (!gm_aim_holds(mesh, &aim))
        return UNUSUAL;
    gm_crossing best;
    gm_crossing_clear(&best);
    gm_ray_search search = {.view = &view, .line = &aim.line, .stop_at_first = any, .best = &best};
    gm_search_start(&search, end);
    if (!is_short)
        gm_search_in_order(&search, 0);
    else if (__builtin_expect(!gm_search_few_packets(&search, start), 0))
        return CROWDED;
    return take_best(take, at, &aim, &best) ? HIT : MISS;
}

GM_INLINE outcome cast(taker *take, const shot *at, const gm_ray *ray, bool any, bool is_short)
{
    return any && !is_short ? cast_usual(take, at, ray, true, false) : cast_usual(take, at, ray, false, is_short);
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
    shot at = {data, geom, 0, gm_pose_of(geom), hit, 0};
    bool is_short = gm_ray_is_short(data->mesh, (float)ray->length);
    outcome result = UNUSUAL;
    if (!is_filtered(data))
        result = is_short ? cast(take_hit, &at, ray, any, true) : cast(take_hit, &at, ray, any, false);
    return result == HIT || (result != MISS && cast_unusual(take_hit, at, *ray, any, result == CROWDED)) ||
           gm_report_miss(hit);
}

size_t GM_KERNEL(gm_cast_ray_through)(dGeomID geom, const gm_ray *ray, gm_ray_hit *hits, size_t capacity,
                                      const gm_geom_data *data)
{
    return cast_through(take_hit, (shot){data, geom, 0, gm_pose_of(geom), hits, 0}, *ray, capacity);
}

GM_INLINE gm_ray ray_of(dGeomID geom, dReal length)
{
    bool cull = dGeomRayGetBackfaceCull(geom);
    const dReal *origin = dGeomGetPosition(geom), *rotation = dGeomGetRotation(geom);
    return (gm_ray){{origin[0], origin[1], origin[2]}, {rotation[2], rotation[6], rotation[10]}, length, cull};
}

GM_INLINE bool wants_any(dGeomID ray, int flags)
{
    return gm_contacts_unimportant(flags) || dGeomRayGetFirstContact(ray);
}

GM_INLINE bool wants_all(dGeomID ray, int flags)
{
    return __builtin_expect(gm_contact_limit(flags) > 1, 0) && !dGeomRayGetClosestHit(ray) && !wants_any(ray, flags);
}

/* It reads the ray afresh, so that the usual path has nothing to keep for it. */
static __attribute__((noinline)) int cast_unusual_geom(dGeomID geom, dGeomID other, int flags, dContactGeom *contacts,
                                                       int skip, const gm_geom_data *data, bool crowded)
{
    shot at = {data, geom, other, gm_pose_of(geom), contacts, skip};
    gm_ray ray = ray_of(other, dGeomRayGetLength(other));
    if (wants_all(other, flags))
        return (int)cast_through(take_contact, at, ray, (size_t)gm_contact_limit(flags));
    return cast_unusual(take_contact, at, ray, wants_any(other, flags), crowded);
}

GM_INLINE int cast_geom(dGeomID geom, dGeomID other, int flags, dContactGeom *contacts, int skip,
                        const gm_geom_data *data, dReal length, bool is_short)
{
    outcome result = UNUSUAL;
    if (!is_filtered(data) && !wants_all(other, flags)) {
        bool any = !is_short && wants_any(other, flags);
        shot at = {data, geom, other, gm_pose_of(geom), contacts, skip};
        gm_ray ray = ray_of(other, length);
        result = cast(take_contact, &at, &ray, any, is_short);
    }
    return result <= HIT ? (int)result : cast_unusual_geom(geom, other, flags, contacts, skip, data, result == CROWDED);
}

int GM_KERNEL(gm_cast_short_ray_geom)(dGeomID geom, dGeomID other, int flags, dContactGeom *contacts, int skip,
                                      const gm_geom_data *data, dReal length)
{
    return cast_geom(geom, other, flags, contacts, skip, data, length, true);
}

int GM_KERNEL(gm_cast_long_ray_geom)(dGeomID geom, dGeomID other, int flags, dContactGeom *contacts, int skip,
                                     const gm_geom_data *data, dReal length)
{
    return cast_geom(geom, other, flags, contacts, skip, data, length, false);
}
