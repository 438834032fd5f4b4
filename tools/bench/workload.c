#include "bench/workload.h"

#include "bench/pairs.h"
#include "common/lower.h"
#include "common/memory.h"

enum { BODY_COUNT = 1000, PROP_COUNT = 200, RAY_COUNT = 10000, LIDAR_FANS = 8, THROWN_COUNT = 200 };

static const double WHEEL_HEIGHT = 0.5, WHEEL_REACH = 1, WHEEL_TILT = 0.1, EYE_HEIGHT = 1.2, EYE_REACH = 100,
                    PROBE_REACH = 2;
static const double SINK_PER_LENGTH = 0.01;
static const double LIDAR_TILT = 15 * M_PI / 180;
static const double SHORTEST_CAST = 0.25, LONGEST_CAST = 5; /* in lengths of the largest body */
static const double THROWN_SPEED = 2, HURLED_SPEED = 50;
static const vec3d UP = {0, 0, 1};

static size_t share_of(const world *level, size_t count) { return (size_t)ceil(level->share * (double)count); }

static rigid lowered_pose(const world *level, const bench_body *body, double distance)
{
    rigid pose = body->start.clear;
    pose.position.z -= distance;
    return rigid_then(pose, level->instances[body->instance]);
}

rigid rounded_pose(const world *level, const bench_body *body, double radius)
{
    /* A body starts less than this far over the point that it was put on. */
    double limit = 2 * shape_length(body->shape), fall;
    if (!body->start.fits || !rounded_free_fall(level->map, body->shape, radius, body->start.clear, limit, &fall))
        return body->pose;
    return lowered_pose(level, body, fall + body->sink);
}

static void add_bodies(workload *work, body_kind shape)
{
    const world *level = work->level;
    rng random = {shape};
    work->count = share_of(level, work->prop ? PROP_COUNT : BODY_COUNT);
    work->bodies = zeroed_array(work->count, sizeof *work->bodies);
    for (size_t i = 0; i < work->count; i++) {
        bench_body *body = &work->bodies[i];
        double across = random_size(&random, level->smallest, level->largest);
        body->shape = work->prop ? work->prop : random_shape(shape, across, &random);
        body->thickness = shape_thickness(body->shape);
        body->instance = i % level->instance_count;
        /* Drawn, not dealt in turn, so that no processor can predict which way a query goes. */
        bool tumbled = rng_below(&random, 2), hovers = rng_below(&random, 4) == 0;
        body->start = find_place(level->map, &level->floors, body->shape, tumbled, &random);
        if (work->kind == WORK_RESTING) {
            body->sink = (hovers ? -1 : 1) * SINK_PER_LENGTH * shape_length(body->shape);
            body->pose = lowered_pose(level, body, body->start.fall + body->sink);
        } else {
            double distance = level->largest * random_size(&random, SHORTEST_CAST, LONGEST_CAST);
            body->motion = vec3d_scale(random_direction(&random), distance);
            body->pose = lowered_pose(level, body, 0);
        }
    }
}

static bench_ray make_ray(vec3d origin, vec3d direction, double length)
{
    return (bench_ray){{(float)origin.x, (float)origin.y, (float)origin.z},
                       {(float)direction.x, (float)direction.y, (float)direction.z},
                       (float)length};
}

static void add_rays(workload *work)
{
    rng random = {1};
    work->count = share_of(work->level, work->kind == WORK_PROBES ? BODY_COUNT : RAY_COUNT);
    work->rays = zeroed_array(work->count, sizeof *work->rays);
    for (size_t i = 0; i < work->count; i++) {
        vec3d point = ground_point(&work->level->floors, &random, NULL);
        if (work->kind == WORK_WHEEL) {
            vec3d up = vec3d_unit(vec3d_step(UP, random_direction(&random), WHEEL_TILT));
            work->rays[i] = make_ray(vec3d_step(point, up, WHEEL_HEIGHT), vec3d_scale(up, -1), WHEEL_REACH);
        } else {
            work->rays[i] = make_ray(vec3d_step(point, UP, EYE_HEIGHT), random_direction(&random),
                                     work->kind == WORK_SIGHT ? EYE_REACH : PROBE_REACH);
        }
    }
}

/* Ring by ring, so that neighbours in the array are neighbours in the fan. */
static void add_lidars(workload *work)
{
    rng random = {1};
    work->count = share_of(work->level, LIDAR_FANS) * LIDAR_FAN;
    bench_ray *ray = work->rays = zeroed_array(work->count, sizeof *work->rays);
    while (ray < work->rays + work->count) {
        vec3d origin = vec3d_step(ground_point(&work->level->floors, &random, NULL), UP, EYE_HEIGHT);
        double heading = rng_uniform(&random, 0, 2 * M_PI);
        for (int ring = 0; ring < LIDAR_RINGS; ring++)
            for (int column = 0; column < LIDAR_COLUMNS; column++) {
                double tilt = LIDAR_TILT * (2.0 * ring / (LIDAR_RINGS - 1) - 1);
                double turn = heading + 2 * M_PI * column / LIDAR_COLUMNS;
                *ray++ = make_ray(origin, (vec3d){cos(tilt) * cos(turn), cos(tilt) * sin(turn), sin(tilt)}, EYE_REACH);
            }
    }
}

workload workload_create(const world *level, workload_kind kind, body_kind shape, const body_shape *prop)
{
    workload work = {.level = level, .kind = kind, .prop = prop};
    if (kind == WORK_RESTING || kind == WORK_MOVING) {
        add_bodies(&work, shape);
    } else if (kind == WORK_LIDAR) {
        add_lidars(&work);
    } else if (kind == WORK_THROWN || kind == WORK_HURLED) {
        work.count = share_of(level, THROWN_COUNT);
        work.thrown = throw_bodies(level->map, &level->floors, work.count, level->smallest, level->largest,
                                   kind == WORK_THROWN ? THROWN_SPEED : HURLED_SPEED);
    } else {
        add_rays(&work);
    }
    return work;
}

workload workload_of_pair(const world *level, const mesh_pair *pair)
{
    soup mesh = {0};
    pair->add_body(&mesh);
    workload work = {.level = level, .kind = WORK_PAIR, .count = pair->pose_count};
    work.prop = body_shape_create(&(body_def){.kind = BODY_MESH, .mesh = &mesh});
    soup_free(&mesh);
    rng random = {1};
    work.bodies = zeroed_array(work.count, sizeof *work.bodies);
    for (size_t i = 0; i < work.count; i++)
        work.bodies[i] = (bench_body){.shape = work.prop, .pose = pair->draw_pose(work.prop, &random)};
    return work;
}

void workload_free(workload *work)
{
    if (work->kind == WORK_PAIR)
        body_shape_destroy((body_shape *)work->prop);
    for (size_t i = 0; work->bodies && !work->prop && i < work->count; i++)
        body_shape_destroy((body_shape *)work->bodies[i].shape);
    free(work->bodies);
    free(work->rays);
    free_thrown_bodies(work->thrown, work->count);
}
