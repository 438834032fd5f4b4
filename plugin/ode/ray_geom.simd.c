/* The collider for ODE's ray geom. */
#include "ode/shot.h"

/* As for ODE's trimesh, the normal is the face's own, whichever side the ray came from. */
GM_INLINE void take_contact(const gm_shot *shot, size_t index, const gm_aim *aim, const gm_crossing *crossing)
{
    gm_sighting seen = gm_sighting_of(shot->pose, aim, crossing);
    gm_set_contact(gm_contact_at(shot->hits, shot->skip, (int)index), shot->other, shot->geom, seen.point, seen.normal,
                   seen.distance, -1, crossing->triangle);
}

GM_INLINE gm_ray ray_from(gm_pose pose, dReal length, bool cull_back_faces)
{
    const dReal *origin = pose.position, *r = pose.rotation;
    return (gm_ray){{origin[0], origin[1], origin[2]}, {r[2], r[6], r[10]}, length, cull_back_faces};
}

GM_INLINE bool wants_any(int flags, bool first) { return gm_contacts_unimportant(flags) || first; }
GM_INLINE bool wants_all(int flags, bool first, bool closest)
{
    return !closest && gm_contact_limit(flags) > 1 && !wants_any(flags, first);
}

int GM_KERNEL(gm_cast_ray_geom_slowly)(dGeomID other, dGeomID geom, int flags, dContactGeom *contacts, int skip,
                                       const gm_geom_data *data)
{
    gm_shot shot = {data, geom, other, gm_pose_of(geom), NULL, contacts, skip};
    gm_ray ray = ray_from(gm_pose_of(other), dGeomRayGetLength(other), dGeomRayGetBackfaceCull(other));
    bool first = dGeomRayGetFirstContact(other);
    if (wants_all(flags, first, dGeomRayGetClosestHit(other)))
        return (int)gm_shoot_through(take_contact, &shot, &ray, (size_t)gm_contact_limit(flags));
    return gm_shoot_slowly(take_contact, &shot, &ray, wants_any(flags, first));
}

GM_INLINE gm_ray ray_in(dGeomID geom)
{
    const gm_geom_fields *fields = gm_fields_of(geom);
    return ray_from(gm_pose_in(geom), fields->ray_length, fields->flags & GM_RAY_CULLS_BACK_FACES);
}

GM_INLINE gm_ray read_ray(const gm_shot *shot) { return ray_in(shot->other); }

GM_APART gm_shot_outcome finish_close(const gm_shot *shot, gm_ray_find *first, gm_ray_find *end)
{
    return gm_finish_short(read_ray, take_contact, shot, GM_SHORT, (gm_ray_finds){first, end, true});
}

static gm_ray_collider cast_long;

GM_INLINE int count_contacts(const gm_shot *shot, gm_shot_kind kind, gm_shot_outcome outcome)
{
    if (__builtin_expect(outcome <= GM_HIT, 1))
        return (int)outcome;
    int flags = kind == GM_LONG_ANY ? (int)(CONTACTS_UNIMPORTANT | 1) : 1;
    return (outcome == GM_CROWDED ? cast_long : GM_KERNEL(gm_cast_ray_geom_slowly))(shot->other, shot->geom, flags,
                                                                                    shot->hits, 0, shot->data);
}

#define DEFINE_CASTER(name, kind)                                                                                      \
    GM_APART int name(dGeomID other, dGeomID geom, int flags, dContactGeom *contact, int skip,                         \
                      const gm_geom_data *data)                                                                        \
    {                                                                                                                  \
        (void)flags, (void)skip;                                                                                       \
        gm_shot shot = {data, geom, other, gm_pose_in(geom), NULL, contact, 0};                                        \
        return count_contacts(&shot, kind, gm_shoot(read_ray, take_contact, finish_close, &shot, kind));               \
    }

DEFINE_CASTER(cast_short, GM_SHORT)
DEFINE_CASTER(cast_long, GM_LONG)
DEFINE_CASTER(cast_long_any, GM_LONG_ANY)

GM_APART int cast_unguessed(dGeomID other, dGeomID geom, int flags, dContactGeom *contacts, int skip,
                            const gm_geom_data *data)
{
    unsigned wishes = gm_fields_of(other)->flags;
    if (data->filter || wants_all(flags, wishes & GM_RAY_WANTS_FIRST, wishes & GM_RAY_WANTS_CLOSEST))
        return GM_KERNEL(gm_cast_ray_geom_slowly)(other, geom, flags, contacts, skip, data);
    gm_ray ray = ray_in(other);
    if (!gm_is_long(data->mesh, &ray))
        return cast_short(other, geom, flags, contacts, skip, data);
    return (wants_any(flags, wishes & GM_RAY_WANTS_FIRST) ? cast_long_any : cast_long)(other, geom, flags, contacts,
                                                                                       skip, data);
}

/* No filter, no turn, and one contact or the closest. */
GM_INLINE bool is_simple(const gm_shot *shot, int flags)
{
    bool closest = gm_fields_of(shot->other)->flags & GM_RAY_WANTS_CLOSEST;
    return __builtin_expect(!shot->data->filter, 1) && (__builtin_expect(flags == 1, 1) || (closest && flags > 0)) &&
           !gm_pose_is_turned(shot->pose);
}

GM_APART int guess_plain_long(dGeomID other, dGeomID geom, int flags, dContactGeom *contacts, int skip,
                              const gm_geom_data *data)
{
    gm_shot shot = {data, geom, other, gm_pose_in(geom), NULL, contacts, 0};
    if (__builtin_expect(gm_fields_of(other)->flags & GM_RAY_WANTS_FIRST, 0) || !is_simple(&shot, flags))
        return cast_unguessed(other, geom, flags, contacts, skip, data);
    return count_contacts(&shot, GM_PLAIN_LONG, gm_shoot_long(read_ray, take_contact, &shot, GM_PLAIN_LONG));
}

/* The look at the top is under way while the guess is checked. */
GM_INLINE int guess_short(const gm_shot *shot, int flags, int skip, gm_shot_kind kind)
{
    uint64_t start = gm_start_short(read_ray, shot, kind);
    GM_COMPUTE_HERE(start);
    gm_ray ray = read_ray(shot);
    if (!is_simple(shot, flags) || __builtin_expect(gm_is_plumb(kind) && !gm_runs_down(&ray, gm_up_axis(kind)), 0))
        return cast_unguessed(shot->other, shot->geom, flags, shot->hits, skip, shot->data);
    return count_contacts(shot, kind, gm_shoot_short(read_ray, take_contact, finish_close, shot, kind, start));
}

#define DEFINE_GUESS(name, kind)                                                                                       \
    GM_APART int name(dGeomID other, dGeomID geom, int flags, dContactGeom *contacts, int skip,                        \
                      const gm_geom_data *data)                                                                        \
    {                                                                                                                  \
        return guess_short(&(gm_shot){data, geom, other, gm_pose_in(geom), NULL, contacts, 0}, flags, skip, kind);     \
    }

DEFINE_GUESS(guess_plumb_z, GM_PLUMB_Z)
DEFINE_GUESS(guess_plumb_y, GM_PLUMB_Y)
DEFINE_GUESS(guess_plain_short, GM_PLAIN_SHORT)

/* Guesses the ray's kind. Each kind's function checks the guess, which costs far less there than here. */
GM_INLINE int cast(dGeomID other, dGeomID geom, int flags, dContactGeom *contacts, int skip, const gm_geom_data *data)
{
    gm_ray ray = ray_in(other);
    if (gm_is_long(data->mesh, &ray))
        return guess_plain_long(other, geom, flags, contacts, skip, data);
    if (gm_heads_down(&ray, 2))
        return guess_plumb_z(other, geom, flags, contacts, skip, data);
    if (gm_heads_down(&ray, 1))
        return guess_plumb_y(other, geom, flags, contacts, skip, data);
    return guess_plain_short(other, geom, flags, contacts, skip, data);
}

int GM_KERNEL(gm_cast_ray_geom)(dGeomID other, dGeomID geom, int flags, dContactGeom *contacts, int skip,
                                const gm_geom_data *data)
{
    return cast(other, geom, flags, contacts, skip, data);
}

int GM_KERNEL(gm_collide_ray_first)(dGeomID other, dGeomID geom, int flags, dContactGeom *contacts, int skip)
{
    const gm_geom_data *data = gm_fields_of(geom)->class_data;
    if (GM_LANES == 8 && __builtin_expect(!data->mesh->use_avx2, 0))
        return gm_cast_ray_geom_baseline(other, geom, flags, contacts, skip, data);
    return cast(other, geom, flags, contacts, skip, data);
}
