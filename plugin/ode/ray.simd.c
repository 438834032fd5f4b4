/* One ray at a time, for the public calls. */
#include "ode/shot.h"

GM_INLINE gm_ray read_ray(const gm_shot *shot) { return *shot->ray; }

GM_INLINE void take_hit(const gm_shot *shot, size_t index, const gm_aim *aim, const gm_crossing *crossing)
{
    gm_report(shot->data->mesh, shot->pose, aim, crossing, (gm_ray_hit *)shot->hits + index);
}

GM_APART gm_shot_outcome finish_close(const gm_shot *shot, gm_ray_find *first, gm_ray_find *end)
{
    return gm_finish_short(read_ray, take_hit, shot, GM_SHORT, (gm_ray_finds){first, end, true});
}

GM_APART bool cast_slowly(dGeomID geom, const gm_ray *ray, gm_ray_hit *hit, const gm_geom_data *data, bool any)
{
    return gm_shoot_slowly(take_hit, &(gm_shot){data, geom, 0, gm_pose_of(geom), ray, hit, 0}, ray, any) ||
           gm_report_miss(hit);
}

typedef bool caster(dGeomID geom, const gm_ray *ray, gm_ray_hit *hit, const gm_geom_data *data, gm_pose pose);
static caster cast_long;

GM_INLINE bool cast(dGeomID geom, const gm_ray *ray, gm_ray_hit *hit, const gm_geom_data *data, gm_pose pose,
                    gm_shot_kind kind)
{
    gm_shot_outcome outcome =
        gm_shoot(read_ray, take_hit, finish_close, &(gm_shot){data, geom, 0, pose, ray, hit, 0}, kind);
    if (outcome <= GM_HIT)
        return outcome == GM_HIT || gm_report_miss(hit);
    return outcome == GM_CROWDED ? cast_long(geom, ray, hit, data, pose)
                                 : cast_slowly(geom, ray, hit, data, kind == GM_LONG_ANY);
}

#define DEFINE_CASTER(name, kind)                                                                                      \
    GM_APART bool name(dGeomID geom, const gm_ray *ray, gm_ray_hit *hit, const gm_geom_data *data, gm_pose pose)       \
    {                                                                                                                  \
        return cast(geom, ray, hit, data, pose, kind);                                                                 \
    }

DEFINE_CASTER(cast_plumb_z, GM_PLUMB_Z)
DEFINE_CASTER(cast_plumb_y, GM_PLUMB_Y)
DEFINE_CASTER(cast_plain_short, GM_PLAIN_SHORT)
DEFINE_CASTER(cast_short, GM_SHORT)
DEFINE_CASTER(cast_plain_long, GM_PLAIN_LONG)
DEFINE_CASTER(cast_long, GM_LONG)
DEFINE_CASTER(cast_long_any, GM_LONG_ANY)

bool GM_KERNEL(gm_cast_ray)(dGeomID geom, const gm_ray *ray, bool any, gm_ray_hit *hit, const gm_geom_data *data)
{
    static caster *const BY_KIND[] = {cast_plumb_z,    cast_plumb_y, cast_plain_short, cast_short,
                                      cast_plain_long, cast_long,    cast_long_any};
    if (__builtin_expect(data->filter != NULL, 0))
        return cast_slowly(geom, ray, hit, data, any);
    gm_pose pose = gm_pose_of(geom);
    return BY_KIND[gm_kind_of(data->mesh, pose, ray, any)](geom, ray, hit, data, pose);
}

size_t GM_KERNEL(gm_cast_ray_through)(dGeomID geom, const gm_ray *ray, gm_ray_hit *hits, size_t capacity,
                                      const gm_geom_data *data)
{
    return gm_shoot_through(take_hit, &(gm_shot){data, geom, 0, gm_pose_of(geom), ray, hits, 0}, ray, capacity);
}
