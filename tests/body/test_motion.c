/* Concave bodies in simulations. */
#include "common/body_shape.h"
#include "common/dirt.h"
#include "common/generate.h"
#include "tests/support/props.h"
#include "tests/support/suite.h"

enum { RATE = 120 };

typedef struct run {
    dWorldID world;
    dJointGroupID joints;
    dBodyID body;
    twin_geoms prop;
    dGeomID ground;
    int limit;
    double deepest; /* of the last step */
} run;

typedef enum sides { TWO_SIDED, THICK, ONE_SIDED } sides;

static run start(prop_kind kind, rigid pose, soup *ground, sides ground_sides)
{
    run test = {dWorldCreate(), dJointGroupCreate(0), .prop = twin_geoms_create(prop_soup(kind)), .limit = 16};
    dRandSetSeed(1);
    dWorldSetGravity(test.world, 0, 0, -9.81f);
    dWorldSetCFM(test.world, 1e-5f);
    dWorldSetContactSurfaceLayer(test.world, 0.001f);
    dWorldSetQuickStepNumIterations(test.world, 40);
    dMass mass;
    dMassSetSphereTotal(&mass, 10, 0.3f);
    test.body = dBodyCreate(test.world);
    dBodySetMass(test.body, &mass);
    dBodySetFiniteRotationMode(test.body, 1);
    dGeomSetBody(test.prop.gridmesh, test.body);
    geom_set_pose(test.prop.gridmesh, pose);
    if (!ground) {
        test.ground = dCreatePlane(0, 0, 0, 1, 0);
        return test;
    }
    gm_mesh_def def = soup_def(ground);
    def.one_sided = ground_sides != TWO_SIDED;
    def.thickness = ground_sides == THICK;
    test.ground = gridmesh_geom(&def);
    soup_free(ground);
    return test;
}

static void advance(run *test, double seconds)
{
    for (int step = 0; step < seconds * RATE; step++) {
        touches found = collide_checked(test->prop.gridmesh, test->ground, test->limit);
        for (int i = 0; i < found.count; i++) {
            dContact contact = {.surface = {.mode = dContactApprox1, .mu = 1}, .geom = found.at[i]};
            dJointAttach(dJointCreateContact(test->world, test->joints, &contact), test->body, 0);
        }
        test->deepest = found.deepest;
        dWorldQuickStep(test->world, (dReal)1 / RATE);
        dJointGroupEmpty(test->joints);
    }
}

static vec3d position(const run *test) { return VEC3D(dBodyGetPosition(test->body)); }

static void finish(run *test)
{
    twin_geoms_free(&test->prop);
    dGeomDestroy(test->ground);
    dJointGroupDestroy(test->joints);
    dWorldDestroy(test->world);
}

/* Returns where it rests. */
static vec3d expect_rest(run *test)
{
    for (int step = 0; step < RATE / 2; step++) {
        advance(test, 1.0 / RATE);
        double speed = vec3d_length(VEC3D(dBodyGetLinearVel(test->body)));
        if (speed > 0.01 || test->deepest > 0.002)
            ck_abort_msg("it moves at %g m/s, %g deep, at height %g", speed, test->deepest, position(test).z);
    }
    vec3d place = position(test);
    finish(test);
    return place;
}

static rigid level_at(double x, double y, double z) { return (rigid){{x, y, z}, QUATD_IDENTITY}; }

START_TEST(props_rest_on_a_fine_dirty_floor_with_four_contacts)
{
    soup floor = {0};
    soup_add_floor(&floor, 3, 3, 0.1, 1, test_seed(1));
    soup_dirty(&floor, DIRT_T_JUNCTIONS, test_seed(2));
    rigid pose = level_at(0.03, 0.02, 0);
    pose.rotation = _i == PROP_HOOK ? quatd_about((vec3d){1, 0, 0}, M_PI) : pose.rotation;
    run test = start((prop_kind)_i, pose, &floor, TWO_SIDED);
    double height = -lowest_along(&test.prop.faces, pose, (vec3d){0, 0, 1});
    dBodySetPosition(test.body, 0.03f, 0.02f, (dReal)(height + 0.02));
    test.limit = 4;
    advance(&test, 1.5);
    ck_assert_double_eq_tol(expect_rest(&test).z, height - 0.001, 0.0011);
}
END_TEST

static vec3d roll(soup *floor)
{
    run test =
        start(PROP_FINE_TORUS, (rigid){{-3, 0.02, 0.309}, quatd_about((vec3d){1, 0, 0}, M_PI / 2)}, floor, TWO_SIDED);
    dBodySetLinearVel(test.body, 3, 0, 0);
    dBodySetAngularVel(test.body, 0, 3 / 0.31f, 0);
    advance(&test, 1.5);
    vec3d end = position(&test);
    finish(&test);
    return end;
}

START_TEST(a_tyre_rolls_over_dirt_as_on_a_plane)
{
    soup floor = {0};
    soup_add_floor(&floor, 8, 2, 0.25, 1, test_seed(1));
    soup_dirty(&floor, (dirt)_i, test_seed(2));
    vec3d ideal = roll(NULL), end = roll(&floor);
    ck_assert_double_gt(ideal.x, 0);
    ck_assert_double_lt(vec3d_distance(end, ideal), 0.02 * (ideal.x + 3));
}
END_TEST

START_TEST(a_ring_falls_over_a_peg)
{
    soup ground = {0};
    soup_add_floor(&ground, 3, 3, 0.5, 0, 0);
    soup_add_spike(&ground, 0.17, 0.8, 3 + 3 * _i);
    soup_reverse(&ground, _i % 2, 0);
    run test = start(_i < 4 ? PROP_TORUS : PROP_FINE_TORUS, level_at(0.12, 0.03, 0.9), &ground, TWO_SIDED);
    advance(&test, 4);
    vec3d place = expect_rest(&test);
    ck_assert_double_lt(hypot(place.x, place.y), 0.15);
    ck_assert_double_eq_tol(place.z, 0.059, 0.002);
}
END_TEST

START_TEST(a_ring_hangs_on_a_rail)
{
    soup rail = {0};
    soup_add_box(&rail, (vec3d){0, 0, 0}, (vec3d){0.06, 2, 0.06}, _i % 2 ? 0.02 : 0);
    run test =
        start(_i < 2 ? PROP_TORUS : PROP_FINE_TORUS, (rigid){{0, 0, -0.1}, quatd_about((vec3d){1, 0, 0}, M_PI / 2)},
              &rail, _i == 1 ? THICK : TWO_SIDED);
    dBodySetDamping(test.body, 0.02f, 0.02f);
    advance(&test, 4);
    ck_assert_double_eq_tol(expect_rest(&test).z, 0.03 - 0.19, 0.006);
}
END_TEST

/* Its middle is below the ledge that holds it, and its inner corner meets the ledge's edge. */
START_TEST(a_hook_holds_on_to_a_ledge)
{
    soup ledge = {0};
    soup_add_box(&ledge, (vec3d){-1, 0, -1}, (vec3d){2, 2, 2}, _i ? 0.1 : 0);
    run test = start(PROP_HOOK, level_at(0.01, 0.03, 0.01), &ledge, TWO_SIDED);
    dGeomSetOffsetPosition(test.prop.gridmesh, 0.1f, 0, 0.1f);
    dBodySetPosition(test.body, -0.09f, 0.03f, -0.09f);
    dWorldSetGravity(test.world, -12, 0, -9.81f);
    advance(&test, 1.5);
    ck_assert_double_lt(vec3d_distance(expect_rest(&test), (vec3d){-0.1, 0.03, -0.1}), 0.004);
}
END_TEST

START_TEST(a_table_straddles_a_beam)
{
    soup ground = {0};
    soup_add_box(&ground, (vec3d){0, 0, 0}, (vec3d){0.3, 3, 0.1}, 0);
    run test = start(PROP_TABLE, level_at(0.02, 0, 0), &ground, TWO_SIDED);
    advance(&test, 1.5);
    ck_assert_double_eq_tol(expect_rest(&test).z, 0.05 - 0.16 - 0.001, 0.001);
}
END_TEST

START_TEST(thrown_props_stay_in_a_bumpy_bowl)
{
    rng random = {test_seed((uint64_t)_i)};
    soup bowl = {0};
    soup_add_bowl(&bowl, 10, _i % 2 ? 0.1 : 0.5);
    run test =
        start((prop_kind)(_i / 2 % PROP_COUNT), (rigid){{0.3, 0.2, 1.5}, random_rotation(&random)}, &bowl, TWO_SIDED);
    for (int step = 0; step < 3 * RATE; step++) {
        advance(&test, 1.0 / RATE);
        rigid pose = geom_get_pose(test.prop.gridmesh);
        double speed = vec3d_length(VEC3D(dBodyGetLinearVel(test.body)));
        if (speed > 6.5 || lowest_along(&test.prop.faces, pose, (vec3d){0, 0, 1}) < -0.4)
            ck_abort_msg("step %d: %g m/s at height %g", step, speed, pose.position.z);
    }
    ck_assert_double_lt(test.deepest, 0.005);
    finish(&test);
}
END_TEST

START_TEST(a_prop_sunk_within_the_thickness_comes_back_up)
{
    soup floor = {0};
    soup_add_floor(&floor, 4, 4, 0.5, 0, 0);
    run test = start(PROP_TORUS, level_at(0, 0, _i ? -0.6 : -0.03), &floor, THICK);
    dWorldSetContactMaxCorrectingVel(test.world, 1);
    advance(&test, 2);
    ck_assert_double_eq_tol(expect_rest(&test).z, 0.059, 0.002);
}
END_TEST

/* The small floor has its edges within the prop's bounds, so the pieces decide and not the hull. */
static soup floor_under_prop(bool small)
{
    soup floor = {0};
    soup_add_floor(&floor, small ? 0.58 : 4, small ? 0.58 : 4, 0.5, 0, 0);
    return floor;
}

START_TEST(a_prop_that_starts_too_low_comes_out_at_the_front)
{
    soup floor = floor_under_prop(_i % 2);
    run test = start(_i / 2 ? PROP_FINE_TORUS : PROP_TORUS, level_at(0, 0, -0.01), &floor, TWO_SIDED);
    dWorldSetContactMaxCorrectingVel(test.world, 0.5f);
    advance(&test, 1);
    ck_assert_double_eq_tol(expect_rest(&test).z, 0.059, 0.002);
}
END_TEST

START_TEST(a_one_sided_platform_does_not_launch_a_prop)
{
    soup floor = floor_under_prop(_i % 2);
    run test = start(_i / 2 ? PROP_TABLE : PROP_FINE_TORUS, level_at(0, 0, -0.25), &floor, ONE_SIDED);
    const double speed = 3.2, apex = -0.25 + speed * speed / (2 * 9.81);
    dBodySetLinearVel(test.body, 0, 0, (dReal)speed);
    for (int step = 0; step < RATE; step++) {
        advance(&test, 1.0 / RATE);
        ck_assert_double_lt(position(&test).z, apex + 0.02);
    }
    ck_assert_double_eq_tol(expect_rest(&test).z, _i / 2 ? 0.179 : 0.059, 0.002);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, props_rest_on_a_fine_dirty_floor_with_four_contacts, 0, PROP_COUNT);
    tcase_add_loop_test(tests, a_tyre_rolls_over_dirt_as_on_a_plane, 0, DIRT_COUNT);
    tcase_add_loop_test(tests, a_ring_falls_over_a_peg, 0, 6);
    tcase_add_loop_test(tests, a_ring_hangs_on_a_rail, 0, 4);
    tcase_add_loop_test(tests, a_hook_holds_on_to_a_ledge, 0, 2);
    tcase_add_test(tests, a_table_straddles_a_beam);
    tcase_add_loop_test(tests, thrown_props_stay_in_a_bumpy_bowl, 0, test_trials(2 * PROP_COUNT));
    tcase_add_loop_test(tests, a_prop_sunk_within_the_thickness_comes_back_up, 0, 2);
    tcase_add_loop_test(tests, a_prop_that_starts_too_low_comes_out_at_the_front, 0, 4);
    tcase_add_loop_test(tests, a_one_sided_platform_does_not_launch_a_prop, 0, 4);
    return "mesh body motion";
}
