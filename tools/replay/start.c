#include "replay/start.h"

#include "common/random.h"

static const vec3d AXES[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

static double draw(rng *random, span range) { return rng_uniform(random, range.low, range.high); }

static vec3d draw_vector(rng *random, const span ranges[3])
{
    double numbers[3];
    for (int axis = 0; axis < 3; axis++)
        numbers[axis] = draw(random, ranges[axis]);
    return VEC3D(numbers);
}

/* Stored baselines and recordings name their runs by number, so the order of the draws must stay as it is. */
body_start draw_start(const scene_stage *stage, int run, size_t body)
{
    const body_group *group = stage->bodies[body].group;
    const body_shape *shape = stage->bodies[body].shape;
    rng random = {((uint64_t)stage->setup.seed * SCENE_MAX_RUNS + (uint64_t)run) * SCENE_MAX_ITEMS + body};
    quatd heading = quatd_about(AXES[2], draw(&random, group->heading));
    quatd yaw = quatd_about(AXES[2], draw(&random, group->yaw));
    body_start start = {.pose.rotation = quatd_then(quatd_then(group->rotation, yaw), heading)};
    start.pose.position = draw_vector(&random, group->position);
    start.velocity = quatd_turn(heading, draw_vector(&random, group->velocity));
    start.spin = quatd_turn(heading, draw_vector(&random, group->spin));
    if (group->tumbled) {
        double turn[4];
        rng_unit(&random, turn, 4);
        start.pose.rotation = QUATD(turn);
    }
    for (int axis = 0; axis < 3; axis++) {
        double lowest = draw(&random, group->lowest[axis]);
        if (!isnan(lowest))
            start.pose.position =
                vec3d_step(start.pose.position, AXES[axis], lowest - body_shape_lowest(shape, start.pose, axis));
    }
    if (group->rolls) {
        double radius = start.pose.position.z - body_shape_lowest(shape, start.pose, 2);
        start.spin = vec3d_step(start.spin, vec3d_cross(AXES[2], start.velocity), 1 / radius);
    }
    start.pose.position = vec3d_add(start.pose.position, repeat_offset(group->copies, body - group->first_body));
    vec3d level = {start.velocity.x, start.velocity.y, 0};
    start.forward = vec3d_length(level) > 0 ? vec3d_unit(level) : quatd_turn(heading, AXES[0]);
    return start;
}
