/* The benchmark's own geometry, which places its bodies and judges its steps. */
#include "common/generate.h"
#include "common/lower.h"
#include "common/throw.h"
#include "tests/support/suite.h"

static const body_kind KINDS[] = {BODY_SPHERE, BODY_CAPSULE, BODY_BOX, BODY_CYLINDER, BODY_PRISM};
static const body_kind EDGED_KINDS[] = {BODY_BOX, BODY_CYLINDER, BODY_PRISM};

START_TEST(a_body_falls_until_it_touches_a_slope)
{
    soup slope = {0};
    soup_add_floor(&slope, 20, 20, 0.5, 1, 1);
    quatd tilt = quatd_about((vec3d){1, 2, 0}, 0.4);
    soup_transform(&slope, (rigid){{0, 0, 0}, tilt});
    vec3d normal = quatd_turn(tilt, (vec3d){0, 0, 1});
    survey *map = survey_create(&slope);
    rng random = {1};
    for (int i = 0; i < 50; i++) {
        body_shape *shape = random_shape(KINDS[_i], 1, &random);
        vec3d axis = random_direction(&random);
        rigid pose = {{0.1 * i, 0, 3}, quatd_about(axis, i)};
        double reach = body_shape_reach(shape, quatd_turn(quatd_inverse(pose.rotation), vec3d_scale(normal, -1))), fall;
        ck_assert(free_fall(map, shape, pose, 10, &fall));
        ck_assert_double_eq_tol(fall, (vec3d_dot(normal, pose.position) - reach) / normal.z, 5e-4);
        body_shape_destroy(shape);
    }
    survey_destroy(map);
    soup_free(&slope);
}
END_TEST

/* A rounded edge stands back by as much as a circle does from the corner of the square around it. */
START_TEST(a_rounded_body_falls_farther_onto_an_edge_but_not_onto_a_side)
{
    soup floor = {0};
    soup_add_floor(&floor, 10, 10, 1, 0, 1);
    survey *map = survey_create(&floor);
    const body_def def = {.kind = EDGED_KINDS[_i], .size = {1, 1, 1}, .radius = 0.5, .length = 1, .sides = 8};
    body_shape *shape = body_shape_create(&def);
    const double radius = 0.1, farther[] = {0, radius * (M_SQRT2 - 1), 0};
    for (int eighths = 0; eighths < 3; eighths++) {
        rigid pose = {{0.3, 0.4, 2}, quatd_about((vec3d){0, 1, 0}, eighths * M_PI / 4)};
        double fall;
        ck_assert(rounded_free_fall(map, shape, radius, pose, 10, &fall));
        ck_assert_double_eq_tol(fall, body_shape_lowest(shape, pose, 2) + farther[eighths], 5e-4);
    }
    body_shape_destroy(shape);
    survey_destroy(map);
    soup_free(&floor);
}
END_TEST

START_TEST(a_ball_stops_on_a_ledge_ignores_the_ceiling_and_cannot_start_in_it)
{
    soup level = {0};
    soup_add_kerb(&level, 10, 10, 1, 0);
    soup_add_box(&level, (vec3d){0, 0, 5}, (vec3d){10, 10, 0.1}, 0);
    survey *map = survey_create(&level);
    body_shape *ball = body_shape_create(&(body_def){.kind = BODY_SPHERE, .radius = 0.5});
    double fall;
    ck_assert(free_fall(map, ball, (rigid){{-0.3, 1, 4.4}, QUATD_IDENTITY}, 10, &fall));
    ck_assert_double_eq_tol(fall, 3, 5e-4);
    ck_assert(!free_fall(map, ball, (rigid){{-0.3, 1, 4.5}, QUATD_IDENTITY}, 10, &fall));
    body_shape_destroy(ball);
    survey_destroy(map);
    soup_free(&level);
}
END_TEST

START_TEST(no_path_slips_out_of_a_closed_mesh)
{
    soup globe = {0};
    soup_add_globe(&globe, 1, 8);
    survey *map = survey_create(&globe);
    const vec3d inside = {0.1, 0.2, 0.3};
    for (size_t face = 0; face < globe.triangle_count; face++)
        for (int half = 0; half < 2; half++) {
            vec3d on_edge = vec3d_mix(soup_corner(&globe, face, 0), soup_corner(&globe, face, 1), 0.5 * half);
            ck_assert(survey_crosses(map, inside, vec3d_mix(inside, on_edge, 1.001)));
            ck_assert(!survey_crosses(map, inside, vec3d_mix(inside, on_edge, 0.999)));
        }
    survey_destroy(map);
    soup_free(&globe);
}
END_TEST

/* The judge knows a floor that the simulation lacks, so the two bodies thrown down go through it. */
START_TEST(slow_and_fast_crossings_are_told_apart)
{
    soup floor = {0};
    soup_add_floor(&floor, 10, 10, 1, 0, 1);
    survey *map = survey_create(&floor);
    body_shape *ball = body_shape_create(&(body_def){.kind = BODY_SPHERE, .radius = 0.1});
    const rigid start = {{0.3, 0.4, 0.2}, QUATD_IDENTITY};
    const thrown_body bodies[] = {{.shape = ball, .pose = start, .velocity = {0, 0, -11}},
                                  {.shape = ball, .pose = start, .velocity = {0, 0, -13}},
                                  {.shape = ball, .pose = start, .velocity = {0, 0, 5}}};
    simulation run = {.level = dCreatePlane(NULL, 0, 0, 1, -100), .bodies = bodies, .body_count = 3, .steps = 10};
    crossings crossed;
    simulate_and_judge(&run, map, &crossed);
    ck_assert_uint_eq(crossed.slow, 1);
    ck_assert_uint_eq(crossed.all, 2);
    dGeomDestroy(run.level);
    body_shape_destroy(ball);
    survey_destroy(map);
    soup_free(&floor);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_body_falls_until_it_touches_a_slope, 0, sizeof KINDS / sizeof *KINDS);
    tcase_add_loop_test(tests, a_rounded_body_falls_farther_onto_an_edge_but_not_onto_a_side, 0,
                        sizeof EDGED_KINDS / sizeof *EDGED_KINDS);
    tcase_add_test(tests, a_ball_stops_on_a_ledge_ignores_the_ceiling_and_cannot_start_in_it);
    tcase_add_test(tests, no_path_slips_out_of_a_closed_mesh);
    tcase_add_test(tests, slow_and_fast_crossings_are_told_apart);
    return "bench/place";
}
