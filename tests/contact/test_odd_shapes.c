/* Shapes that are very short, very thin or have very many vertices. */
#include "common/dirt.h"
#include "common/generate.h"
#include "tests/support/suite.h"
#include "tests/support/trial.h"

enum { TRIALS = 200, MOST_SIDES = 400 };

static trial_body make_body(body_def def, quatd rotation)
{
    trial_body body = {.shape = body_shape_create(&def)};
    body.geom = body_shape_geom(body.shape, 0);
    body.posed = (posed_shape){body.shape, {{0, 0, 0}, rotation}};
    geom_set_pose(body.geom, body.posed.pose);
    return body;
}

static void sink_into_floor(trial_body *body, double x, double y, double depth)
{
    trial_body_move(body, (vec3d){x, y, 0});
    trial_body_move(body, (vec3d){x, y, -depth - body_shape_lowest(body->shape, body->posed.pose, 2)});
}

START_TEST(a_short_capsule_stands_on_its_lower_end)
{
    soup mesh = {0};
    soup_add_floor(&mesh, 8, 8, 0, 0, 0);
    dGeomID geom = trial_geom(&mesh, GM_SIMD_BEST);
    trial_body body =
        make_body((body_def){BODY_CAPSULE, .radius = 0.4, .length = 0.0006}, quatd_about((vec3d){1, 0, 0}, _i * M_PI));
    sink_into_floor(&body, 1, 0, 0.00002);
    trial_contacts contacts;
    trial_collide(&body, geom, TRIAL_CONTACTS, &contacts);
    ck_assert_int_eq(contacts.count, 1);
    ck_assert_double_eq_tol(contacts.at[0].depth, 0.00002, 2e-6);
    trial_body_destroy(&body);
    dGeomDestroy(geom);
    soup_free(&mesh);
}
END_TEST

START_TEST(a_needle_through_a_corner_has_a_contact)
{
    soup mesh = {0};
    soup_add_box(&mesh, (vec3d){4, 4, 4}, (vec3d){8, 8, 8}, 0);
    soup_reverse(&mesh, 1, 0);
    dGeomID geom = trial_geom(&mesh, GM_SIMD_BEST);
    for (int trial = 0; trial < test_trials(10 * TRIALS); trial++) {
        rng random = {test_seed((uint64_t)trial)};
        trial_body body =
            make_body((body_def){(body_kind)_i, 0.004, 1, {0.008, 0.008, 1}, 5, NULL}, random_rotation(&random));
        double x = rng_uniform(&random, 0.001, 0.05), y = rng_uniform(&random, 0.001, 0.05);
        trial_body_move(&body, (vec3d){x, y, rng_uniform(&random, 0.0001, 0.001)});
        trial_contacts contacts;
        trial_collide(&body, geom, TRIAL_CONTACTS, &contacts);
        ck_assert_msg(contacts.count > 0, "trial %d: no contact", trial);
        trial_body_destroy(&body);
    }
    dGeomDestroy(geom);
    soup_free(&mesh);
}
END_TEST

/* A plate of 0.2 to 2 mm stands in a floor with unwelded seams, far deeper than it is thick. */
START_TEST(a_thin_hull_feels_no_seam)
{
    soup mesh = {0};
    soup_add_floor(&mesh, 4, 4, 0.25, 1, test_seed(1));
    soup_dirty(&mesh, (dirt)_i, test_seed(2));
    dGeomID geom = trial_geom(&mesh, GM_SIMD_BEST);
    for (int trial = 0; trial < test_trials(TRIALS); trial++) {
        rng random = {test_seed((uint64_t)trial)};
        body_def def = {BODY_PRISM, .radius = 0.2, .length = rng_uniform(&random, 0.0002, 0.002)};
        def.sides = 3 + (int)rng_below(&random, 10);
        trial_body body = make_body(def, random_rotation(&random));
        double depth = fmin(rng_uniform(&random, 0.002, 0.02), -body_shape_lowest(body.shape, body.posed.pose, 2) / 2);
        double x = rng_uniform(&random, -1, 1), y = rng_uniform(&random, -1, 1);
        sink_into_floor(&body, x, y, depth);
        trial_contacts contacts;
        trial_collide(&body, geom, TRIAL_CONTACTS, &contacts);
        ck_assert_msg(contacts.count > 0, "trial %d: no contact", trial);
        for (int i = 0; i < contacts.count; i++)
            ck_assert_msg(contacts.at[i].normal[2] > 0.9999, "trial %d: an edge's normal", trial);
        ck_assert_double_eq_tol(trial_deepest(&contacts)->depth, depth, 1e-4);
        trial_body_destroy(&body);
    }
    dGeomDestroy(geom);
    soup_free(&mesh);
}
END_TEST

/* A coin or a rod, with one cap on a block and over its edge. */
START_TEST(a_hull_of_many_vertices_has_its_points_on_it)
{
    static const int SIDES[] = {64, 100, MOST_SIDES};
    static const double LENGTHS[] = {0.02, 4};
    double radius = 0.1, length = LENGTHS[_i % 2];
    dReal points[2 * MOST_SIDES][3], planes[4] = {0, 0, 1, (dReal)length / 2};
    int sides = SIDES[_i / 2];
    for (int i = 0; i < 2 * sides; i++) {
        double angle = 2 * M_PI * (i % sides) / sides;
        points[i][0] = (dReal)(radius * cos(angle));
        points[i][1] = (dReal)(radius * sin(angle));
        points[i][2] = (dReal)(i < sides ? length / 2 : -length / 2);
    }
    trial_body body = {.geom = dCreateConvex(0, planes, 1, points[0], 2 * (unsigned)sides, (unsigned[]){3, 0, 1, 2})};
    soup mesh = {0};
    soup_add_box(&mesh, (vec3d){-1, 0, -1}, (vec3d){2, 2, 2}, 0);
    dGeomID geom = trial_geom(&mesh, GM_SIMD_BEST);
    for (int trial = 0; trial < test_trials(TRIALS / 4); trial++) {
        rng random = {test_seed((uint64_t)trial)};
        vec3d centre = {rng_uniform(&random, -0.05, 0.08), 0, length / 2 - 0.001};
        geom_set_pose(body.geom, (rigid){centre, quatd_about((vec3d){0, 0, 1}, rng_uniform(&random, 0, 7))});
        trial_contacts contacts;
        trial_collide(&body, geom, TRIAL_CONTACTS, &contacts);
        ck_assert_msg(contacts.count >= 2, "trial %d: %d contacts", trial, contacts.count);
        for (int i = 0; i < contacts.count; i++)
            ck_assert_double_eq_tol(hypot(contacts.at[i].pos[0] - centre.x, contacts.at[i].pos[1]), radius, 5e-4);
    }
    dGeomDestroy(body.geom);
    dGeomDestroy(geom);
    soup_free(&mesh);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_short_capsule_stands_on_its_lower_end, 0, 2);
    tcase_add_loop_test(tests, a_needle_through_a_corner_has_a_contact, BODY_CAPSULE, TRIAL_KINDS);
    tcase_add_loop_test(tests, a_thin_hull_feels_no_seam, 0, DIRT_COUNT);
    tcase_add_loop_test(tests, a_hull_of_many_vertices_has_its_points_on_it, 0, 6);
    return "contact/odd shapes";
}
