/* One ray's cast, for the public calls and the ray geom to fill in with their own ways to read a ray and to write a
 * hit. For `*.simd.c` kernels.
 *
 * One ray barely overlaps the next in the processor, so every instruction counts. Each kind of usual ray therefore gets
 * a function with nothing else in it. */
#ifndef GM_ODE_SHOT_H
#define GM_ODE_SHOT_H

#include "ode/ray.h"

/* What a ray is cast at, and where its hits go. */
typedef struct gm_shot {
    const gm_geom_data *data;
    dGeomID geom, other;
    gm_pose pose;
    const gm_ray *ray; /* unless it is `other` */
    void *hits;
    int skip;
} gm_shot;

typedef gm_ray gm_ray_reader(const gm_shot *shot);

/* Takes the hit that is number `index` from the ray's origin. */
typedef void gm_hit_taker(const gm_shot *shot, size_t index, const gm_aim *aim, const gm_crossing *crossing);

/* Casts any ray for its closest hit, or for any. */
GM_INLINE bool gm_shoot_slowly(gm_hit_taker *take, const gm_shot *shot, const gm_ray *ray, bool any)
{
    gm_placed placed;
    gm_aim aim;
    if (!gm_place_unposed(&placed, shot->geom, shot->data, shot->other) ||
        !gm_aim_ray(shot->data->mesh, shot->pose, ray, &aim))
        return false;
    gm_crossing best;
    GM_KERNEL(gm_search)(&placed.view, &aim.line, any, &best);
    if (best.face != GM_NO_FACE)
        take(shot, 0, &aim, &best);
    return best.face != GM_NO_FACE;
}

/* The list has a fixed size, so a ray with many hits takes several rounds, each from where the last ended. */
GM_INLINE size_t gm_shoot_through(gm_hit_taker *take, const gm_shot *shot, const gm_ray *ray, size_t limit)
{
    gm_placed placed;
    gm_aim aim;
    if (!gm_place_unposed(&placed, shot->geom, shot->data, shot->other) ||
        !gm_aim_ray(shot->data->mesh, shot->pose, ray, &aim))
        return 0;
    gm_crossing_list list;
    list.resumes = false;
    size_t count = 0;
    while (count < limit) {
        list.capacity = limit - count < GM_CROSSINGS_AT_ONCE ? (int)(limit - count) : GM_CROSSINGS_AT_ONCE;
        GM_KERNEL(gm_search_all)(&placed.view, &aim.line, &list);
        for (int i = 0; i < list.count; i++)
            take(shot, count++, &aim, &list.items[i]);
        if (!list.filled)
            break;
        list.after = list.items[list.count - 1];
        list.resumes = true;
    }
    return count;
}

/* Rounding decides whether a short ray's packets are few, and must not decide which hit it gets: it gets the closest,
 * even if any would do. */
typedef enum gm_shot_kind {
    /* Short, at a mesh that is not turned. A plumb ray runs exactly down an axis. */
    GM_PLUMB_Z,
    GM_PLUMB_Y,
    GM_PLAIN_SHORT,
    GM_SHORT,
    GM_PLAIN_LONG, /* for the closest hit, at a mesh that is not turned */
    GM_LONG,
    GM_LONG_ANY
} gm_shot_kind;

GM_INLINE bool gm_is_plumb(gm_shot_kind kind) { return kind == GM_PLUMB_Z || kind == GM_PLUMB_Y; }
GM_INLINE bool gm_may_be_turned(gm_shot_kind kind) { return kind == GM_SHORT || kind >= GM_LONG; }

/* Whether a ray may be plumb, at the cost of one comparison. */
GM_INLINE bool gm_heads_down(const gm_ray *ray, size_t z)
{
    return gm_bits_of(ray->direction + z) == gm_bits_of(&(dReal){-1});
}

GM_INLINE bool gm_runs_down(const gm_ray *ray, size_t z)
{
    const dReal *way = ray->direction;
    uint64_t sideways = (gm_bits_of(way) | gm_bits_of(way + 3 - z)) << (65 - 8 * sizeof *way); /* less the signs */
    return gm_heads_down(ray, z) && !sideways;
}

GM_INLINE bool gm_is_long(const gm_mesh *mesh, const gm_ray *ray) { return ray->length > mesh->short_ray; }

GM_INLINE gm_shot_kind gm_kind_of(const gm_mesh *mesh, gm_pose pose, const gm_ray *ray, bool any)
{
    if (gm_is_long(mesh, ray))
        return any ? GM_LONG_ANY : gm_pose_is_turned(pose) ? GM_LONG : GM_PLAIN_LONG;
    if (gm_pose_is_turned(pose))
        return GM_SHORT;
    return gm_runs_down(ray, 2) ? GM_PLUMB_Z : gm_runs_down(ray, 1) ? GM_PLUMB_Y : GM_PLAIN_SHORT;
}

GM_INLINE size_t gm_up_axis(gm_shot_kind kind) { return kind == GM_PLUMB_Z ? 2 : 1; }

/* Each stage aims afresh, which costs less than keeping the aim. */
GM_INLINE gm_aim gm_aim_shot(gm_ray_reader *read, const gm_shot *shot, gm_shot_kind kind)
{
    gm_ray ray = read(shot);
    for (size_t axis = 0; gm_is_plumb(kind) && axis < 3; axis++)
        ray.direction[axis] = axis == gm_up_axis(kind) ? -1 : 0;
    gm_aim aim;
    gm_aim_plainly(shot->data->mesh, shot->pose, gm_may_be_turned(kind) && gm_pose_is_turned(shot->pose), &ray, &aim);
    return aim;
}

/* The line's exact length would take longer to arrive. */
GM_INLINE float gm_rough_end(gm_ray ray) { return (float)ray.length * (1 + 2 * GM_UNIT_ERROR); }

/* An unusual ray is left to gm_shoot_slowly, and a short one whose packets are many to GM_LONG. */
typedef enum gm_shot_outcome { GM_MISS, GM_HIT, GM_UNUSUAL, GM_CROWDED } gm_shot_outcome;

GM_INLINE gm_shot_outcome gm_shoot_long(gm_ray_reader *read, gm_hit_taker *take, const gm_shot *shot, gm_shot_kind kind)
{
    const gm_mesh *mesh = shot->data->mesh;
    gm_aim aim = gm_aim_shot(read, shot, kind);
    gm_ray_search search;
    gm_search_prepare(&search, mesh, &aim.line, gm_rough_end(read(shot)));
    if (!gm_aim_holds(mesh, &aim))
        return GM_UNUSUAL;
    double excess = aim.excess;
    if (kind == GM_PLAIN_LONG)
        gm_search_in_order((gm_ray_searcher){.search = &search}, 0);
    else
        (kind == GM_LONG ? GM_KERNEL(gm_search_closest) : GM_KERNEL(gm_search_any))(&search);
    if (search.best.face == GM_NO_FACE)
        return GM_MISS;
    aim = gm_aim_shot(read, shot, kind);
    aim.line = search.line;
    aim.excess = excess;
    take(shot, 0, &aim, &search.best);
    return GM_HIT;
}

/* The first stage of a short ray. It is safe for any ray, so it can begin before the ray's kind is sure. */
GM_INLINE uint64_t gm_start_short(gm_ray_reader *read, const gm_shot *shot, gm_shot_kind kind)
{
    gm_quad origin = gm_quad_narrow(gm_aim_shot(read, shot, kind).line.origin);
    float end = gm_rough_end(read(shot));
    return !gm_is_plumb(kind) ? gm_few_start(shot->data->mesh, origin, end)
                              : gm_plumb_start(shot->data->mesh, origin, end, gm_up_axis(kind));
}

GM_INLINE gm_shot_outcome gm_finish_short(gm_ray_reader *read, gm_hit_taker *take, const gm_shot *shot,
                                          gm_shot_kind kind, gm_ray_finds finds)
{
    gm_aim aim = gm_aim_shot(read, shot, kind);
    gm_line line = aim.line; /* only this copy needs to be in memory */
    gm_crossing best = {0};
    gm_cross_finds(shot->data->mesh, NULL, &line, finds, &best);
    if (best.face == GM_NO_FACE)
        return GM_MISS;
    take(shot, 0, &aim, &best);
    return GM_HIT;
}

/* Finishes a short ray that passes near an edge, so that the usual way has no call in it. */
typedef gm_shot_outcome gm_close_finisher(const gm_shot *shot, gm_ray_find *first, gm_ray_find *end);

GM_INLINE gm_shot_outcome gm_shoot_short(gm_ray_reader *read, gm_hit_taker *take, gm_close_finisher *finish_close,
                                         const gm_shot *shot, gm_shot_kind kind, uint64_t start)
{
    const gm_mesh *mesh = shot->data->mesh;
    gm_aim aim = gm_aim_shot(read, shot, kind);
    if (__builtin_expect(!(read(shot).length >= 0), 0) || !gm_aim_holds(mesh, &aim))
        return GM_UNUSUAL;
    gm_rough_ray rough = gm_rough_ray_of(&aim.line);
    float end = gm_rough_end(read(shot));
    gm_ray_find room[GM_FEW];
    gm_ray_finds finds = !gm_is_plumb(kind) ? gm_few_finds(mesh, start, rough, end, room)
                                            : gm_plumb_finds(mesh, start, rough.origin, end, gm_up_axis(kind), room);
    if (__builtin_expect(!finds.end, 0))
        return GM_CROWDED;
    if (__builtin_expect(finds.close, 0)) {
        gm_shot copy = *shot;
        return finish_close(&copy, finds.first, finds.end);
    }
    GM_READ_ALL_AFRESH();
    finds.close = false;
    return gm_finish_short(read, take, shot, kind, finds);
}

GM_INLINE gm_shot_outcome gm_shoot(gm_ray_reader *read, gm_hit_taker *take, gm_close_finisher *finish_close,
                                   const gm_shot *shot, gm_shot_kind kind)
{
    return kind > GM_SHORT ? gm_shoot_long(read, take, shot, kind)
                           : gm_shoot_short(read, take, finish_close, shot, kind, gm_start_short(read, shot, kind));
}

#endif
