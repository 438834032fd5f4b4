/* Which side of a surface a body comes out on. */
#include "common/dirt.h"
#include "common/generate.h"
#include "tests/support/props.h"
#include "tests/support/suite.h"
#include "tests/support/trial.h"

enum { TRIALS = 40 };

typedef struct side_case {
    double low, high; /* of the centre's height, as a share of its height when the body just touches from there */
    double push;      /* the z of every normal */
} side_case;

static double reach_along_z(const trial_body *body, double sign)
{
    return body_shape_reach(body->shape, quatd_turn(quatd_inverse(body->posed.pose.rotation), (vec3d){0, 0, sign}));
}

/* Up to this share behind a surface, a body comes out at the front. There the share is of its least half side. */
#define JUST_BEHIND 0.2

static trial_body body_at_share(body_kind kind, double low, double high, rng *random)
{
    trial_body body = trial_body_create(kind, random);
    double share = rng_uniform(random, low, high), x = rng_uniform(random, -1, 1), y = rng_uniform(random, -1, 1);
    double reach = reach_along_z(&body, share < 0 ? 1 : -1);
    for (int i = 0; i < 6 && low > -JUST_BEHIND && high < 0; i++) {
        double way[3] = {0};
        way[i / 2] = i % 2 ? 1 : -1;
        reach = fmin(reach, body_shape_reach(body.shape, VEC3D(way)));
    }
    trial_body_move(&body, (vec3d){x, y, share * reach});
    return body;
}

/* The surface is z = 0, and the deepest contact must take the body right out of it. */
static void check_side(soup *mesh, int kind, side_case wanted)
{
    dGeomID geom = trial_geom(mesh, GM_SIMD_BEST);
    for (int trial = 0; trial < test_trials(TRIALS); trial++) {
        rng random = {test_seed((uint64_t)trial)};
        trial_body body = body_at_share((body_kind)kind, wanted.low, wanted.high, &random);
        trial_contacts contacts;
        trial_collide(&body, geom, TRIAL_CONTACTS, &contacts);
        ck_assert_msg(contacts.count > 0, "trial %d: no contact", trial);
        for (int i = 0; i < contacts.count; i++)
            ck_assert_msg(contacts.at[i].normal[2] * wanted.push > 0.999, "trial %d: the wrong way", trial);
        ck_assert_double_eq_tol(trial_deepest(&contacts)->depth,
                                reach_along_z(&body, -wanted.push) - wanted.push * body.posed.pose.position.z, 1e-4);
        trial_body_destroy(&body);
    }
    dGeomDestroy(geom);
    soup_free(mesh);
}

/* One quad, fine cells, and cells that are not welded. */
static soup make_floor(int cut)
{
    soup mesh = {0};
    soup_add_floor(&mesh, 8, 8, cut == 0 ? 0 : cut == 1 ? 0.05 : 0.5, 0, 0);
    if (cut == 2)
        soup_dirty(&mesh, DIRT_T_JUNCTIONS, test_seed(1));
    return mesh;
}

START_TEST(a_centre_just_behind_a_floor_comes_out_at_the_front)
{
    soup mesh = make_floor(_i / TRIAL_KINDS);
    check_side(&mesh, _i % TRIAL_KINDS, (side_case){-0.19, -0.001, 1});
}
END_TEST

START_TEST(a_floor_wound_the_wrong_way_holds_a_body)
{
    soup mesh = make_floor(_i / TRIAL_KINDS);
    soup_reverse(&mesh, 1, 0);
    check_side(&mesh, _i % TRIAL_KINDS, (side_case){0.35, 0.99, 1});
}
END_TEST

START_TEST(sheets_that_disagree_have_no_front)
{
    soup mesh = make_floor(0), other = {0};
    soup_add_floor(&other, 7, 7, 0, 0, 0);
    soup_reverse(&other, 1, 0);
    soup_append(&mesh, &other);
    soup_free(&other);
    check_side(&mesh, _i % TRIAL_KINDS, _i < TRIAL_KINDS ? (side_case){0.01, 0.3, 1} : (side_case){-0.3, -0.01, -1});
}
END_TEST

/* A cube of side 1 with its centre `height` above the middle of a slab. */
static void collide_in_slab(double thickness, double height, bool inside_out, trial_contacts *contacts)
{
    soup mesh = {0};
    soup_add_box(&mesh, (vec3d){0, 0, 0}, (vec3d){8, 8, thickness}, 0);
    soup_reverse(&mesh, inside_out, 0);
    trial_body body = {.geom = dCreateBox(0, 1, 1, 1)};
    dGeomID geom = trial_geom(&mesh, GM_SIMD_BEST);
    trial_body_move(&body, (vec3d){1, -2, height});
    trial_collide(&body, geom, TRIAL_CONTACTS, contacts);
    dGeomDestroy(body.geom);
    dGeomDestroy(geom);
    soup_free(&mesh);
}

/* The centre is too far from either face for that face alone to let it out. */
START_TEST(a_wall_nearly_half_as_thick_as_the_body_lets_it_out)
{
    trial_contacts contacts;
    collide_in_slab(0.45, 0.02, false, &contacts);
    ck_assert_int_eq(contacts.count, 4);
    ck_assert_double_gt(contacts.at[0].normal[2], 0.999);
}
END_TEST

START_TEST(a_slot_wound_the_wrong_way_holds_a_body_from_both_sides)
{
    trial_contacts contacts;
    collide_in_slab(0.9, 0.02, false, &contacts);
    ck_assert_int_eq(contacts.count, 8);
    ck_assert_double_lt(trial_deepest(&contacts)->depth, 0.071);
}
END_TEST

/* ODE pushes a body out at a speed in proportion to its depth. */
START_TEST(a_body_coming_up_through_a_one_sided_floor_is_held_gently)
{
    soup mesh = make_floor(0);
    gm_mesh_def def = soup_def(&mesh);
    def.one_sided = true;
    dGeomID geom = gridmesh_geom(&def);
    for (int trial = 0; trial < test_trials(TRIALS); trial++) {
        rng random = {test_seed((uint64_t)trial)};
        trial_body body = body_at_share((body_kind)_i, 0.001, 0.999, &random);
        trial_contacts contacts;
        trial_collide(&body, geom, TRIAL_CONTACTS, &contacts);
        double sunk = reach_along_z(&body, -1) - body.posed.pose.position.z, size = shape_bound(body.shape);
        ck_assert_msg(contacts.count > 0 && contacts.at[0].normal[2] > 0.999, "trial %d: not held", trial);
        ck_assert_double_lt(trial_deepest(&contacts)->depth, size / 10);
        ck_assert_double_gt(trial_deepest(&contacts)->depth, fmin(sunk, size / 40) - 1e-5);
        trial_body_destroy(&body);
    }
    dGeomDestroy(geom);
    soup_free(&mesh);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_centre_just_behind_a_floor_comes_out_at_the_front, 0, 3 * TRIAL_KINDS);
    tcase_add_loop_test(tests, a_floor_wound_the_wrong_way_holds_a_body, 0, 3 * TRIAL_KINDS);
    tcase_add_loop_test(tests, sheets_that_disagree_have_no_front, 0, 2 * TRIAL_KINDS);
    tcase_add_test(tests, a_wall_nearly_half_as_thick_as_the_body_lets_it_out);
    tcase_add_test(tests, a_slot_wound_the_wrong_way_holds_a_body_from_both_sides);
    tcase_add_loop_test(tests, a_body_coming_up_through_a_one_sided_floor_is_held_gently, 0, TRIAL_KINDS);
    return "contact/sides";
}
