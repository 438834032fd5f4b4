#include "tests/judge/pose.h"

#include "common/place.h"
#include "tests/judge/truth.h"
#include "tests/support/trial.h"

enum { MAX_TRIES = 12, MAX_TOUCHES = 3 };
static const double SHORTEST = 0.01, LONGEST = 20;

typedef struct target {
    vec3d point, normal, edge;
} target;

/* A corner, an edge or the inside of a face, from either side. */
static target draw_target(const soup *faces, rng *random)
{
    size_t face = rng_below(random, (uint32_t)faces->triangle_count), first = rng_below(random, 3);
    vec3d corners[3];
    for (size_t i = 0; i < 3; i++)
        corners[i] = soup_corner(faces, face, (first + i) % 3);
    target aim = {corners[0], vec3d_unit(face_normal(corners)), vec3d_unit(vec3d_sub(corners[1], corners[0]))};
    uint32_t where = rng_below(random, 3);
    if (where == 1)
        aim.point = vec3d_mix(corners[0], corners[1], rng_uniform(random, 0, 1));
    if (where == 2)
        aim.point = random_point_on(faces, face, random);
    aim.normal = vec3d_scale(aim.normal, rng_below(random, 2) ? 1 : -1);
    return aim;
}

static quatd turn_onto(vec3d from, vec3d to, vec3d axis_if_opposite)
{
    vec3d axis = vec3d_cross(from, to);
    return quatd_about(vec3d_length(axis) > 1e-9 ? axis : axis_if_opposite,
                       atan2(vec3d_length(axis), vec3d_dot(from, to)));
}

/* Half are tumbled. The others lie on the face, often along its edge, and exactly or nearly so: that is where ties are.
 */
static quatd draw_rotation(target aim, rng *random)
{
    const vec3d x = {1, 0, 0}, z = {0, 0, 1};
    if (rng_below(random, 2))
        return random_rotation(random);
    quatd level = turn_onto(z, aim.normal, x);
    level = quatd_then(level, turn_onto(quatd_turn(level, x), aim.edge, aim.normal));
    if (rng_below(random, 2))
        level = quatd_then(level, quatd_about(aim.normal, rng_uniform(random, 0, 2 * M_PI)));
    quatd side_down = quatd_about((vec3d){1, 1, 1}, 2 * M_PI / 3 * rng_below(random, 3));
    double tilt = rng_below(random, 3) ? random_size(random, 1e-4, 0.2) : 0;
    return quatd_then(quatd_then(side_down, level), quatd_about(random_direction(random), tilt));
}

/* What is left of a push along one face, or along the crease of two. It leans away from them, to get clear. */
static vec3d slide_direction(vec3d push, const vec3d normals[], int count)
{
    vec3d along = vec3d_step(push, normals[0], -vec3d_dot(push, normals[0]));
    if (count == 2) {
        vec3d crease = vec3d_cross(normals[0], normals[1]);
        along = vec3d_scale(crease, vec3d_dot(crease, push));
    }
    return vec3d_unit(vec3d_step(vec3d_unit(along), vec3d_add(normals[0], normals[count - 1]), 1e-4));
}

static bool fly_and_slide(pressed_pose *pose, const survey *map, vec3d push, int wanted)
{
    const solid *body = &pose->body;
    vec3d normals[MAX_TOUCHES], sum = {0, 0, 0};
    for (int count = 0; count < wanted; count++) {
        vec3d direction = count ? slide_direction(push, normals, count) : push;
        flight path = fly(map, body, pose->free, direction, body->radius * (count ? 1.5 : 3.5), pose->tolerance / 100);
        if (!path.touched)
            break;
        pose->free = vec3d_step(pose->free, direction, path.distance);
        normals[count] = path.normal;
        sum = vec3d_add(sum, path.normal);
        pose->touch_count++;
    }
    pose->away = vec3d_unit(sum);
    return pose->touch_count > 0 && surely_clear(map, body, pose->free, 0);
}

static bool approach(pressed_pose *pose, const survey *map, target aim, rng *random)
{
    const solid *body = &pose->body;
    vec3d push = vec3d_unit(vec3d_step(random_direction(random), aim.normal, -0.7));
    vec3d start = vec3d_step(aim.point, push, -body->radius * rng_uniform(random, 1.1, 2.5));
    vec3d aside = random_direction(random);
    pose->free = vec3d_step(start, aside, body->radius * rng_uniform(random, 0, 0.7));
    pose->tolerance = 2 * fmax(fmin(1e-4, body->radius / 1000), 5e-7 * (vec3d_length(start) + body->radius));

    /* A body too thin for the floats out there cannot be judged. */
    if (pose->tolerance > 0.02 * body->thickness || !surely_clear(map, body, pose->free, pose->tolerance) ||
        !fly_and_slide(pose, map, push, 1 + (int)rng_below(random, MAX_TOUCHES)))
        return false;
    uint32_t band = rng_below(random, 3);
    pose->share = band == 0   ? random_size(random, 1e-4, 0.01)
                  : band == 1 ? rng_uniform(random, 0.01, 0.1)
                              : rng_uniform(random, 0.1, 0.3);
    vec3d inward = rng_below(random, 2) ? push : vec3d_scale(pose->away, -1);
    pose->pressed = vec3d_step(pose->free, inward, pose->share * body->thickness);
    return true;
}

bool pose_draw(pressed_pose *pose, const course *world, solid_kind kind, rng *random)
{
    double length = random_size(random, SHORTEST, LONGEST);
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        target aim = draw_target(&world->faces, random);
        if (vec3d_length(aim.normal) == 0)
            continue;
        *pose = (pressed_pose){.body = solid_create(kind, length, draw_rotation(aim, random), random)};
        if (approach(pose, world->map, aim, random))
            return true;
        solid_destroy(&pose->body);
    }
    return false;
}
