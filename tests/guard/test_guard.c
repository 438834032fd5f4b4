/* The guard and single bodies of every shape: none passes through, and each still moves as it should. */
#include "tests/guard/arena.h"

#include <string.h>

/* Ball, crate, walker, log, wheel, drum, hull and mesh box; then a coin, a plate, a needle and a pellet. */
static const struct {
    body_def def;
    bool on_side;
} BODIES[] = {
    {{.kind = BODY_SPHERE, .radius = 0.25}, false},
    {{.kind = BODY_BOX, .size = {1, 0.6, 0.3}}, false},
    {{.kind = BODY_CAPSULE, .radius = 0.3, .length = 1.2}, false},
    {{.kind = BODY_CAPSULE, .radius = 0.15, .length = 0.6}, true},
    {{.kind = BODY_CYLINDER, .radius = 0.3, .length = 0.2}, true},
    {{.kind = BODY_CYLINDER, .radius = 0.3, .length = 0.3}, false},
    {{.kind = BODY_HULL, .size = {1, 0.6, 0.3}}, false},
    {{.kind = BODY_MESH_BOX, .size = {1, 0.6, 0.3}}, false},
    {{.kind = BODY_CYLINDER, .radius = 0.05, .length = 0.004}, false},
    {{.kind = BODY_BOX, .size = {2, 1, 0.01}}, false},
    {{.kind = BODY_CAPSULE, .radius = 0.005, .length = 1}, true},
    {{.kind = BODY_SPHERE, .radius = 0.004}, false},
};
enum { STOUT_COUNT = 8, BODY_COUNT = sizeof BODIES / sizeof *BODIES };

typedef struct drop {
    arena sim;
    body_shape *shape;
    dBodyID body;
    quatd rotation;
} drop;

static drop open_drop(int number, double friction, double bounce)
{
    drop one = {open_arena(dSimpleSpaceCreate(0), friction, bounce), body_shape_create(&BODIES[number].def), 0,
                quatd_about((vec3d){1, 0, 0}, BODIES[number].on_side ? M_PI / 2 : 0)};
    one.body = add_body(&one.sim, one.sim.space, one.shape);
    return one;
}

static void close_drop(drop *one)
{
    close_arena(&one->sim);
    body_shape_destroy(one->shape);
}

/* How far the body's lowest point is above z = 0. */
static double height_of(const drop *one)
{
    vec3d down = quatd_turn(quatd_inverse(QUATD(dBodyGetQuaternion(one->body))), (vec3d){0, 0, -1});
    return position_of(one->body).z - body_shape_reach(one->shape, down);
}

static void throw_from(drop *one, double x, double height, vec3d velocity, vec3d spin)
{
    launch(one->body, (rigid){{x, 0.1, 0}, one->rotation}, velocity, spin);
    launch(one->body, (rigid){{x, 0.1, height - height_of(one)}, one->rotation}, velocity, spin);
}

/* So that the solver's own give does not blur what an impact should leave. */
static void stiffen(drop *one)
{
    dWorldSetQuickStepNumIterations(one->sim.world, 200);
    dWorldSetCFM(one->sim.world, (dReal)1e-7);
}

/* Whether the centre stays above z = 0 for as long as it is over a floor 8 m wide. */
static bool stays_up(drop *one)
{
    for (int step = 0; step < 20; step++) {
        vec3d before = position_of(one->body);
        step_arena(&one->sim);
        vec3d after = position_of(one->body), crossing = vec3d_mix(before, after, before.z / (before.z - after.z));
        if (after.z <= 0)
            return fabs(crossing.x) > 4 || fabs(crossing.y) > 4;
    }
    return true;
}

START_TEST(no_fall_goes_through)
{
    static const double SPEEDS[] = {5, 10, 15, 20, 30, 100, 300}, SPINS[] = {0, 20, 200};
    drop one = open_drop(_i / 2, 0.5, 0);
    soup mesh = {0};
    if (_i % 2)
        soup_add_box(&mesh, (vec3d){0, 0, -0.5}, (vec3d){8, 8, 1}, 0);
    else
        soup_add_floor(&mesh, 8, 8, 1, 0, 0);
    geom_from(one.sim.space, &mesh);
    rng random = {test_seed((uint64_t)_i)};
    for (int i = 0; i < test_trials(210); i++) {
        double speed = SPEEDS[i % 7], spin = SPINS[i / 70 % 3];
        one.rotation = spin > 0 ? random_rotation(&random) : one.rotation;
        throw_from(&one, 0.2, rng_uniform(&random, 0, speed * STEP), vec3d_scale(UP, -speed),
                   vec3d_scale(random_direction(&random), spin));
        ck_assert_msg(stays_up(&one), "fall %d went through", i);
    }
    one.sim.unguarded = true;
    throw_from(&one, 0.2, 1, vec3d_scale(UP, -300), STILL);
    ck_assert(!stays_up(&one));
    close_drop(&one);
}
END_TEST

START_TEST(speed_gained_within_the_step_is_caught)
{
    drop one = open_drop(_i, 0.5, 0);
    add_sheet(one.sim.space, 8, 1);
    dBodySetDamping(one.body, 0.5, 0.5);
    throw_from(&one, 0, 4, STILL, STILL);
    dBodyAddForce(one.body, 0, 0, (dReal)(-10 * 300 / STEP));
    ck_assert_int_eq(step_arena(&one.sim), 1);
    ck_assert(height_of(&one) < 0 && height_of(&one) > -2e-3);
    ck_assert_double_lt(velocity_of(one.body).z, -149);
    close_drop(&one);
}
END_TEST

START_TEST(bounces_and_slides_by_the_contacts)
{
    drop one = open_drop(_i, 0, 0.5);
    stiffen(&one);
    add_sheet(one.sim.space, 100, 2);
    throw_from(&one, -40, 1, (vec3d){100, 0, -200}, STILL);
    ck_assert_int_eq(step_arena(&one.sim), 1);
    ck_assert_double_eq_tol(position_of(one.body).x, -39.5, 0.01);
    ck_assert_int_eq(step_arena(&one.sim), 0);
    ck_assert_double_lt(vec3d_distance(velocity_of(one.body), (vec3d){100, 0, 100}), 1);

    /* A glancing landing loses none of the way. */
    one.sim.bounce = 0;
    throw_from(&one, -45, 0.1, (vec3d){300, 0, -30}, STILL);
    for (int step = 1; step <= 15; step++) {
        ck_assert_int_eq(step_arena(&one.sim), step == 1);
        ck_assert_double_eq_tol(position_of(one.body).x, -45 + 300 * STEP * step, 1e-3);
        ck_assert_double_eq_tol(height_of(&one), 0, 2e-3);
    }
    close_drop(&one);
}
END_TEST

START_TEST(slides_up_to_a_wall_and_stays)
{
    drop one = open_drop(_i, 0, 0);
    stiffen(&one);
    soup mesh = {0};
    soup_add_floor(&mesh, 40, 8, 1, 0, 0);
    soup_add_wall(&mesh, 8, 3, 1);
    geom_from(one.sim.space, &mesh);
    throw_from(&one, 18, -1e-3, (vec3d){-300, 0, 0}, STILL);
    for (int step = 0; step < 10; step++)
        ck_assert_int_eq(step_arena(&one.sim), step == 3);
    double reach = body_shape_reach(one.shape, (vec3d){1, 0, 0});
    ck_assert_double_eq_tol(position_of(one.body).x, reach, 0.02);
    ck_assert_double_lt(vec3d_length(velocity_of(one.body)), 0.2);
    close_drop(&one);
}
END_TEST

/* Whenever the guard holds a body back, the body touches, and it comes to lie on the floor. */
START_TEST(never_hovers)
{
    drop one = open_drop(_i, 1, 0);
    add_sheet(one.sim.space, 4000, 100);
    dBodySetDamping(one.body, 0.03f, 0.1f);
    rng random = {test_seed((uint64_t)_i)};
    for (int i = 0; i < test_trials(6); i++) {
        one.rotation = random_rotation(&random);
        throw_from(&one, 0, 2, vec3d_scale(UP, -300), vec3d_scale(random_direction(&random), 100));
        int held = 0;
        for (int step = 0; step < 600; step++) {
            if (step_arena(&one.sim)) {
                ck_assert_double_lt(height_of(&one), 0);
                held++;
            }
        }
        ck_assert_msg(held > 0, "throw %d never needed the guard", i);
        ck_assert_double_eq_tol(height_of(&one), 0, 5e-3);
        ck_assert_double_lt(fabs(velocity_of(one.body).z), 0.2);
    }
    close_drop(&one);
}
END_TEST

static bool in_room(rigid room, dBodyID body)
{
    vec3d p = rigid_apply(rigid_inverse(room), position_of(body));
    return fmax(fmax(fabs(p.x), fabs(p.y)), fabs(p.z)) < 4;
}

/* Spinning bodies rattle round a slanted room and into its corners. None leaves it or sticks to a wall. */
START_TEST(rattles_round_a_room)
{
    drop one = open_drop(_i, 0, 0);
    rng random = {test_seed((uint64_t)_i)};
    rigid room = {STILL, random_rotation(&random)};
    soup mesh = {0};
    soup_add_box(&mesh, STILL, (vec3d){8, 8, 8}, 1);
    soup_transform(&mesh, room);
    geom_from(one.sim.space, &mesh);
    for (int i = 0; i < test_trials(60); i++) {
        one.sim.friction = (dReal)(i % 3) / 2;
        one.sim.bounce = (dReal)(i % 2) / 2;
        rigid pose = {random_point(&random, 1), random_rotation(&random)};
        vec3d velocity = vec3d_scale(random_direction(&random), 5 * (i % 60 + 1));
        launch(one.body, pose, velocity, vec3d_scale(random_direction(&random), 3 * (i * 7 % 60)));
        for (int step = 0, halted = 0; step < 120; step++) {
            vec3d before = position_of(one.body);
            bool held = step_arena(&one.sim);
            double way = vec3d_distance(before, position_of(one.body));
            halted = held && way < 0.1 * STEP * vec3d_length(velocity_of(one.body)) ? halted + 1 : 0;
            if (!in_room(room, one.body) || halted > 30)
                ck_abort_msg("throw %d %s at step %d", i, halted > 30 ? "sticks" : "leaves", step);
        }
    }
    close_drop(&one);
}
END_TEST

START_TEST(keeps_its_pace_round_a_curve)
{
    drop one = open_drop(0, 0, 0);
    soup mesh = {0};
    soup_add_half_pipe(&mesh, 10, 4, 128, 4);
    geom_from(one.sim.space, &mesh);
    launch(one.body, placed_at(-9.7505, 0.1, 9.9), (vec3d){0, 0, -150}, STILL);
    for (int step = 0; step < 11; step++) {
        vec3d before = position_of(one.body);
        step_arena(&one.sim);
        vec3d after = position_of(one.body);
        ck_assert_double_gt(vec3d_distance(before, after), 0.9 * STEP * vec3d_length(velocity_of(one.body)));
        ck_assert_double_lt(hypot(after.x, after.z - 10), 9.75 + 0.125);
    }
    ck_assert_double_gt(position_of(one.body).x, 5);
    close_drop(&one);
}
END_TEST

START_TEST(slow_bodies_keep_their_bits)
{
    dReal ends[2][7];
    for (int run = 0; run < 2; run++) {
        drop one = open_drop(_i, 0.8, 0.3);
        one.sim.unguarded = run;
        soup mesh = {0};
        soup_add_bowl(&mesh, 12, 0.5);
        geom_from(one.sim.space, &mesh);
        throw_from(&one, 1, 1, (vec3d){2, 1, 0}, (vec3d){3, 2, 1});
        for (int step = 0; step < 300; step++)
            ck_assert_int_eq(step_arena(&one.sim), 0);
        memcpy(ends[run], dBodyGetPosition(one.body), 3 * sizeof(dReal));
        memcpy(ends[run] + 3, dBodyGetQuaternion(one.body), 4 * sizeof(dReal));
        close_drop(&one);
    }
    ck_assert_mem_eq(ends[0], ends[1], sizeof ends[0]);
}
END_TEST

/* The body's centre passes between the two bars, and its sides do not. */
START_TEST(a_narrow_gap_stops_a_wide_body)
{
    drop one = open_drop(_i, 0.5, 0);
    soup mesh = {0};
    for (int side = -1; side <= 1; side += 2)
        soup_add_box(&mesh, (vec3d){0.08 * side, 0, -0.01}, (vec3d){0.02, 4, 0.02}, 0);
    geom_from(one.sim.space, &mesh);
    throw_from(&one, 0, 2, vec3d_scale(UP, -300), STILL);
    ck_assert(step_arena(&one.sim) == 1 && position_of(one.body).z > 0);
    close_drop(&one);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, no_fall_goes_through, 0, 2 * BODY_COUNT);
    tcase_add_loop_test(tests, speed_gained_within_the_step_is_caught, 0, BODY_COUNT);
    tcase_add_loop_test(tests, bounces_and_slides_by_the_contacts, 0, STOUT_COUNT);
    tcase_add_loop_test(tests, slides_up_to_a_wall_and_stays, 0, STOUT_COUNT);
    tcase_add_loop_test(tests, never_hovers, 0, STOUT_COUNT);
    tcase_add_loop_test(tests, rattles_round_a_room, 0, BODY_COUNT);
    tcase_add_test(tests, keeps_its_pace_round_a_curve);
    tcase_add_loop_test(tests, slow_bodies_keep_their_bits, 0, STOUT_COUNT);
    tcase_add_loop_test(tests, a_narrow_gap_stops_a_wide_body, 0, STOUT_COUNT);
    return "guard";
}
