/* Poses in which the right contacts are known without any search. */
#include "common/dirt.h"
#include "common/generate.h"
#include "tests/support/suite.h"
#include "tests/support/trial.h"

enum { TRIALS = 200 };

static const vec3d DOWN = {0, 0, -1};

static double lowest(const trial_body *body, int axis)
{
    return body_shape_lowest(body->shape, body->posed.pose, axis);
}

/* Moves the body until it reaches `depth` below zero along an axis. */
static void sink(trial_body *body, int axis, double depth)
{
    double shift = -depth - lowest(body, axis);
    trial_body_move(body,
                    vec3d_add(body->posed.pose.position, (vec3d){axis == 0 ? shift : 0, 0, axis == 2 ? shift : 0}));
}

static double depth_along(const trial_contacts *contacts, vec3d normal)
{
    double deepest = -1;
    for (int i = 0; i < contacts->count; i++)
        if (vec3d_distance(VEC3D(contacts->at[i].normal), normal) < 1e-5)
            deepest = fmax(deepest, contacts->at[i].depth);
    return deepest;
}

/* Returns false if the pose left nothing to check. */
typedef bool pose_check(trial_body *body, dGeomID geom, rng *random, int trial);

static void for_random_bodies(body_kind kind, soup *mesh, int usual_trials, double least_share, pose_check *check)
{
    int trials = test_trials(usual_trials), checked = 0;
    dGeomID geom = trial_geom(mesh, GM_SIMD_BEST);
    for (int trial = 0; trial < trials; trial++) {
        rng random = {test_seed((uint64_t)trial)};
        trial_body body = trial_body_create(kind, &random);
        checked += check(&body, geom, &random, trial);
        trial_body_destroy(&body);
    }
    ASSERT_SHARE(checked, trials, least_share);
    dGeomDestroy(geom);
    soup_free(mesh);
}

static bool check_on_plane(trial_body *body, dGeomID geom, rng *random, int trial)
{
    double depth = body->thinnest * exp(rng_uniform(random, -7, -0.1));
    trial_body_move(body, (vec3d){rng_uniform(random, -0.5, 0.5), rng_uniform(random, -0.5, 0.5), 0});
    sink(body, 2, depth);
    trial_contacts contacts;
    trial_collide(body, geom, TRIAL_CONTACTS, &contacts);
    ck_assert_msg(contacts.count <= 4, "trial %d: %d contacts", trial, contacts.count);
    ck_assert_msg(fabs(depth_along(&contacts, (vec3d){0, 0, 1}) - depth) < 1e-5, "trial %d: wrong depth", trial);
    for (int i = 0; i < contacts.count; i++)
        ck_assert_msg(contacts.at[i].normal[2] > 1 - 1e-6, "trial %d: a tilted normal", trial);
    return true;
}

/* One quad of 3 km, faces of 2 cm, and a fan of slivers that the bodies cover thousands of. */
START_TEST(a_floor_is_a_plane_at_any_face_size)
{
    soup mesh = {0};
    int cut = _i / TRIAL_KINDS;
    if (cut < 2)
        soup_add_floor(&mesh, cut ? 3.5 : 3000, cut ? 3.5 : 3000, cut ? 0.02 : 0, 0, 0);
    for (int i = 0; cut == 2 && i < 4000; i++)
        soup_add_face(&mesh, (vec3d){0, 0, 0}, (vec3d){9 * cos(i * M_PI / 2000), 9 * sin(i * M_PI / 2000), 0},
                      (vec3d){9 * cos((i + 1) * M_PI / 2000), 9 * sin((i + 1) * M_PI / 2000), 0});
    for_random_bodies((body_kind)(_i % TRIAL_KINDS), &mesh, TRIALS / 2, 1, check_on_plane);
}
END_TEST

static bool check_floor_and_wall(trial_body *body, dGeomID geom, rng *random, int trial)
{
    sink(body, 2, rng_uniform(random, 0.0005, 0.02));
    sink(body, 0, rng_uniform(random, 0.0005, 0.02));
    soup whole = {0};
    soup_add_face(&whole, (vec3d){0, -9, 0}, (vec3d){9, 0, 0}, (vec3d){0, 9, 0});
    soup_add_face(&whole, (vec3d){0, -9, 0}, (vec3d){0, 0, 9}, (vec3d){0, 9, 0});
    /* A sharp tip can reach below the floor and behind the wall through only one of them. */
    bool both = fmin(overlap_with(body->posed, &whole, 0, 1).depth, overlap_with(body->posed, &whole, 1, 1).depth) > 0;
    soup_free(&whole);
    for (int limit = 2; both && limit <= 8; limit++) {
        trial_contacts contacts;
        trial_collide(body, geom, limit, &contacts);
        ck_assert_msg(contacts.count <= limit && depth_along(&contacts, (vec3d){0, 0, 1}) >= 0 &&
                          depth_along(&contacts, (vec3d){1, 0, 0}) >= 0,
                      "trial %d: the floor or the wall is lost at limit %d", trial, limit);
    }
    return both;
}

START_TEST(floor_and_wall_survive_any_limit)
{
    soup mesh = {0};
    soup_add_profile(&mesh, (double[]){0, 3, 0, 0, 3, 0}, 3, 4, 0.05);
    for_random_bodies((body_kind)_i, &mesh, TRIALS, 0.95, check_floor_and_wall);
}
END_TEST

static bool check_stays_in_room(trial_body *body, dGeomID geom, rng *random, int trial)
{
    trial_body_move(body, (vec3d){rng_uniform(random, 0.03, 0.3), rng_uniform(random, 0.03, 0.3),
                                  rng_uniform(random, 0.03, trial % 2 ? 0.3 : 2)});
    trial_contacts contacts;
    trial_collide(body, geom, TRIAL_CONTACTS, &contacts);
    for (int i = 0; i < contacts.count; i++) {
        const dReal *normal = contacts.at[i].normal;
        ck_assert_msg(fmin(fmin(normal[0], normal[1]), normal[2]) > -0.01, "trial %d: pushed through a wall", trial);
    }
    return contacts.count > 0;
}

/* From outside, the room's corner is convex, and a deep body's shortest way out of each face may lead over it. */
START_TEST(walls_push_towards_the_middle_of_the_body)
{
    soup mesh = {0};
    soup_add_box(&mesh, (vec3d){4, 4, 4}, (vec3d){8, 8, 8}, 1);
    soup_reverse(&mesh, 1, 0);
    for_random_bodies((body_kind)_i, &mesh, TRIALS, 0.85, check_stays_in_room);
}
END_TEST

static bool check_leaves_slab(trial_body *body, dGeomID geom, rng *random, int trial)
{
    double height = rng_uniform(random, 0.001, 0.009);
    trial_body_move(body, vec3d_step((vec3d){0.1, 0.2, 0}, DOWN, trial % 2 ? height : -height));
    trial_contacts contacts;
    trial_collide(body, geom, TRIAL_CONTACTS, &contacts);
    ck_assert_msg(contacts.count > 0, "trial %d: no contact", trial);
    for (int i = 0; i < contacts.count; i++)
        ck_assert_msg(contacts.at[i].normal[2] * (trial % 2 ? -1 : 1) > 0.999, "trial %d: held inside", trial);
    return true;
}

START_TEST(a_body_inside_a_thin_slab_leaves_by_the_nearer_side)
{
    soup mesh = {0};
    soup_add_box(&mesh, (vec3d){0, 0, 0}, (vec3d){8, 8, 0.02}, 0.5);
    for_random_bodies((body_kind)_i, &mesh, TRIALS / 4, 1, check_leaves_slab);
}
END_TEST

static bool check_over_riser(trial_body *body, dGeomID geom, rng *random, int trial)
{
    trial_body_move(body, (vec3d){trial % 2 * 1e-8, rng_uniform(random, -1, 1), 0});
    sink(body, 2, -0.001);
    trial_contacts contacts;
    trial_collide(body, geom, TRIAL_CONTACTS, &contacts);
    ck_assert_msg(!contacts.count || trial_deepest(&contacts)->depth < 0.0041, "trial %d: thrown sideways", trial);
    return contacts.count > 0;
}

START_TEST(a_middle_in_the_plane_of_a_riser_is_not_in_the_riser)
{
    soup mesh = {0};
    soup_add_kerb(&mesh, 8, 8, 0.005, 0);
    for_random_bodies((body_kind)_i, &mesh, TRIALS, 0.45, check_over_riser);
}
END_TEST

static bool check_on_top(trial_body *body, dGeomID geom, rng *random, int trial)
{
    trial_contacts contacts;
    ck_assert_msg(trial_body_press(body, geom, (vec3d){3, rng_uniform(random, -1, 1), 1}, DOWN, 0.002),
                  "trial %d: no touch", trial);
    trial_collide(body, geom, TRIAL_CONTACTS, &contacts);
    ck_assert_msg(trial_deepest(&contacts)->depth < 0.0025, "trial %d: thrown sideways", trial);
    return true;
}

/* The sliver is level, but so narrow that it also lies in the plane of the wall that it tops. */
START_TEST(a_sliver_on_a_wall_holds_a_body_up)
{
    soup mesh = {0};
    soup_add_quad(&mesh, (vec3d){3, -3, 0}, (vec3d){3, 3, 0}, (vec3d){3, 3, 1}, (vec3d){3, -3, 1});
    soup_add_face(&mesh, (vec3d){3, -3, 1}, (vec3d){3, 3, 1}, (vec3d){3 + 0x1p-22, 0, 1});
    for_random_bodies((body_kind)_i, &mesh, TRIALS / 4, 1, check_on_top);
}
END_TEST

/* With no surface layer, ODE lets a body rest far less deep than floats can tell. */
static bool check_grazing(trial_body *body, dGeomID geom, rng *random, int trial)
{
    trial_body_move(body, (vec3d){rng_uniform(random, -9, 9), rng_uniform(random, -9, 9), 0});
    sink(body, 2, sizeof(dReal) == sizeof(double) ? 1e-9 : 1e-6);
    trial_contacts contacts;
    trial_collide(body, geom, TRIAL_CONTACTS, &contacts);
    ck_assert_msg(contacts.count > 0, "trial %d: dropped", trial);
    sink(body, 2, -2e-5);
    trial_collide(body, geom, TRIAL_CONTACTS, &contacts);
    ck_assert_msg(contacts.count == 0, "trial %d: held in the air", trial);
    return true;
}

START_TEST(the_lightest_touch_is_a_contact)
{
    soup mesh = {0};
    soup_add_floor(&mesh, 40, 40, 0, 0, 0);
    for_random_bodies((body_kind)_i, &mesh, TRIALS, 1, check_grazing);
}
END_TEST

/* The beam leans by less than the angle at which normals count as one, but its far end is a millimetre lower. */
START_TEST(a_long_overhang_presses_along_its_own_normal)
{
    soup mesh = {0};
    soup_add_box(&mesh, (vec3d){-2, 0, -1}, (vec3d){4, 4, 2}, 0);
    dGeomID geom = trial_geom(&mesh, GM_SIMD_BEST);
    trial_body beam = {.geom = dCreateBox(0, 3, (dReal)0.2, (dReal)0.2)};
    double lean = 7e-4;
    geom_set_pose(beam.geom, (rigid){{0, 0, 0.098}, quatd_about((vec3d){0, 1, 0}, lean)});
    trial_contacts contacts;
    trial_collide(&beam, geom, TRIAL_CONTACTS, &contacts);
    ck_assert_double_eq_tol(depth_along(&contacts, (vec3d){sin(lean), 0, cos(lean)}), 0.002, 1e-5);
    dGeomDestroy(beam.geom);
    dGeomDestroy(geom);
    soup_free(&mesh);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_floor_is_a_plane_at_any_face_size, 0, 3 * TRIAL_KINDS);
    tcase_add_loop_test(tests, floor_and_wall_survive_any_limit, 0, TRIAL_KINDS);
    tcase_add_loop_test(tests, walls_push_towards_the_middle_of_the_body, 0, TRIAL_KINDS);
    tcase_add_loop_test(tests, a_body_inside_a_thin_slab_leaves_by_the_nearer_side, 0, TRIAL_KINDS);
    tcase_add_loop_test(tests, a_middle_in_the_plane_of_a_riser_is_not_in_the_riser, 0, TRIAL_KINDS);
    tcase_add_loop_test(tests, a_sliver_on_a_wall_holds_a_body_up, 0, TRIAL_KINDS);
    tcase_add_loop_test(tests, the_lightest_touch_is_a_contact, 0, TRIAL_KINDS);
    tcase_add_test(tests, a_long_overhang_presses_along_its_own_normal);
    return "contact/features";
}
