/* One case of a scene file, read and checked. Angles are radians here. */
#ifndef REPLAY_SETUP_H
#define REPLAY_SETUP_H

#include "common/body_shape.h"
#include "common/dirt.h"
#include "replay/scene.h"

struct json_t;

enum { SETUP_MAX_DIRT = 8, SETUP_MAX_TILES = 16, SETUP_MAX_EXPECTATIONS = 64 };

/* Each run draws its own number from a span. */
typedef struct span {
    double low, high;
} span;

/* Copies on a lattice. */
typedef struct repeat {
    int count[3];
    vec3d spacing;
} repeat;

static inline size_t repeat_total(repeat copies)
{
    return (size_t)copies.count[0] * (size_t)copies.count[1] * (size_t)copies.count[2];
}

static inline vec3d repeat_offset(repeat copies, size_t copy)
{
    int x = (int)copy % copies.count[0], row = (int)copy / copies.count[0];
    int y = row % copies.count[1], z = row / copies.count[1];
    return (vec3d){x * copies.spacing.x, y * copies.spacing.y, z * copies.spacing.z};
}

typedef struct part_list {
    struct part *items;
    size_t count;
    double triangles; /* about how many the generators make; files count as none */
    bool reads_files, has_ideal;
} part_list;

typedef struct world_setup {
    struct json_t *source;
    part_list parts, ideal;
    dirt dirt[SETUP_MAX_DIRT];
    size_t dirt_count;
    double triangles; /* after the dirt */
    double reversed, thickness;
    bool one_sided;
    int tiles[2], seed;
    rigid frame; /* the geom's pose; the vertices are moved the opposite way */
} world_setup;

static inline const part_list *world_ideal(const world_setup *world)
{
    return world->ideal.count ? &world->ideal : &world->parts;
}

/* One entry of "bodies", which stands for one body or several copies. */
typedef struct body_group {
    const char *name;
    body_def shape;
    part_list parts;  /* of a BODY_MESH */
    bool as_gridmesh; /* a BODY_MESH that is a gridmesh geom when that is the engine */
    quatd rotation;
    span position[3], lowest[3], velocity[3], spin[3], yaw, heading; /* `lowest` is NaN where not given */
    vec3d force;
    double mass;
    bool tumbled, rolls, upright, collides;
    repeat copies;
    size_t first_body;
} body_group;

typedef enum joint_kind { JOINT_HINGE, JOINT_SLIDER, JOINT_BALL, JOINT_FIXED } joint_kind;

typedef struct joint_setup {
    joint_kind kind;
    int body, other;    /* `other` is -1 for the world */
    vec3d anchor, axis; /* `anchor` is an offset from `body` */
    double motor_speed, motor_force;
} joint_setup;

typedef struct ray_setup {
    int body; /* whose frame the ray is in, or -1 */
    vec3d origin, direction;
    double length;
} ray_setup;

typedef struct solver_setup {
    double rate, erp, cfm, surface_layer, friction, bounce, bounce_threshold;
    vec3d gravity;
    int iterations, contact_limit;
    bool exact, guard, bodies_collide;
} solver_setup;

/* How the values of all steps become the one or two that are held against the limits. */
typedef enum summary { TAKE_ALL, TAKE_LAST, TAKE_PEAK, TAKE_MEAN, TAKE_RMS } summary;
extern const char *const summary_names[];

typedef struct expectation {
    const struct measure *measure;
    summary take;
    size_t first_body, body_count;
    int first_step, last_step;
    double min, max, near_ideal; /* infinite where not given */
} expectation;

typedef struct scene_setup {
    struct json_t *source; /* owns the strings */
    int runs, seed, steps, launch_step;
    world_setup world;
    solver_setup solver;
    body_group *groups;
    joint_setup *joints;
    ray_setup *rays;
    expectation *expectations;
    size_t group_count, body_count, joint_count, ray_count, expectation_count;
    double triangles; /* of the world and the bodies */
    bool reads_files;
} scene_setup;

/* Call setup_free afterwards, whatever this returns. */
bool setup_read(scene_setup *setup, const scene_file *file, size_t index, gm_error *error);
void setup_free(scene_setup *setup);

#endif
