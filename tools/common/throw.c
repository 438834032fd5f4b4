#include "common/throw.h"

#include "common/memory.h"

static const double SPIN = 2; /* radians a second */

thrown_body *throw_bodies(const survey *map, const ground *floors, size_t count, double smallest, double largest,
                          double speed)
{
    static const body_kind kinds[] = {BODY_SPHERE, BODY_CAPSULE, BODY_BOX, BODY_CYLINDER, BODY_PRISM};
    rng random = {1};
    thrown_body *bodies = zeroed_array(count, sizeof *bodies);
    for (size_t i = 0; i < count; i++) {
        thrown_body *body = &bodies[i];
        double across = random_size(&random, smallest, largest);
        body->shape = random_shape(kinds[i % (sizeof kinds / sizeof *kinds)], across, &random);
        body->pose = find_place(map, floors, body->shape, i % 2, &random).clear;
        body->velocity = vec3d_scale(random_direction(&random), speed);
        body->spin = vec3d_scale(random_direction(&random), SPIN);
    }
    return bodies;
}

void free_thrown_bodies(thrown_body *bodies, size_t count)
{
    for (size_t i = 0; bodies && i < count; i++)
        body_shape_destroy((body_shape *)bodies[i].shape);
    free(bodies);
}

typedef struct judge {
    const simulation *run;
    const survey *map;
    crossings *of_body; /* each 0 or 1 */
} judge;

static void judge_move(int step, size_t body, vec3d from, vec3d to, void *user)
{
    const judge *watch = user;
    if (survey_crosses(watch->map, from, to)) {
        watch->of_body[body].all = 1;
        if (vec3d_distance(from, to) < shape_thickness(watch->run->bodies[body].shape) / 2)
            watch->of_body[body].slow = 1;
    }
    if (watch->run->moved)
        watch->run->moved(step, body, from, to, watch->run->user);
}

simulation_result simulate_and_judge(const simulation *run, const survey *map, crossings *crossed)
{
    judge watch = {run, map, zeroed_array(run->body_count, sizeof *watch.of_body)};
    simulation watched = *run;
    watched.moved = judge_move;
    watched.user = &watch;
    simulation_result result = simulate(&watched);
    *crossed = (crossings){0};
    for (size_t i = 0; i < run->body_count; i++) {
        crossed->slow += watch.of_body[i].slow;
        crossed->all += watch.of_body[i].all;
    }
    free(watch.of_body);
    return result;
}
