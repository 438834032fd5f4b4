/* The geom class keeps ODE's contract. */
#include "common/generate.h"
#include "tests/support/suite.h"
#include "tests/support/trial.h"

#include <string.h>

static dGeomID floor_geom(void)
{
    soup mesh = {0};
    soup_add_floor(&mesh, 8, 8, 1, 0, 0);
    dGeomID geom = trial_geom(&mesh, GM_SIMD_BEST);
    soup_free(&mesh);
    return geom;
}

/* 1 cm into z = 0. */
static dGeomID sunk_box(dSpaceID space)
{
    dGeomID box = dCreateBox(space, 1, 1, 1);
    dGeomSetPosition(box, (dReal)0.3, (dReal)0.2, (dReal)0.49);
    return box;
}

static int count_contacts(dGeomID a, dGeomID b)
{
    dContactGeom contacts[16];
    return dCollide(a, b, 16, contacts, sizeof *contacts);
}

static void add_contacts(void *total, dGeomID a, dGeomID b) { *(int *)total += count_contacts(a, b); }

START_TEST(works_in_every_space)
{
    dSpaceID space = _i == 0   ? dSimpleSpaceCreate(0)
                     : _i == 1 ? dHashSpaceCreate(0)
                     : _i == 2 ? dSweepAndPruneSpaceCreate(0, dSAP_AXES_XYZ)
                               : dQuadTreeSpaceCreate(0, (dVector3){0}, (dVector3){20, 20, 20}, 3);
    dGeomID first = floor_geom(), level = gm_geom_create(space, gm_geom_get_mesh(first));
    dGeomDestroy(first);
    sunk_box(space);
    int total = 0;
    dSpaceCollide(space, &total, add_contacts);
    ck_assert_int_eq(total, 4);
    dGeomSetPosition(level, 0, 0, -1);
    dSpaceCollide(space, &total, add_contacts);
    ck_assert_int_eq(total, 4);
    dSpaceDestroy(space);
}
END_TEST

START_TEST(takes_either_order_and_any_stride)
{
    dGeomID level = floor_geom(), box = sunk_box(0);
    dContact forward[5], reverse[5];
    memset(forward, 0x55, sizeof forward);
    memset(reverse, 0x55, sizeof reverse);
    ck_assert_int_eq(dCollide(level, box, 5, &forward[0].geom, sizeof *forward), 4);
    ck_assert_int_eq(dCollide(box, level, 5, &reverse[0].geom, sizeof *reverse), 4);
    for (int i = 0; i < 4; i++) {
        const dContactGeom *a = &forward[i].geom, *b = &reverse[i].geom;
        ck_assert(a->g1 == level && a->g2 == box && b->g1 == box && b->g2 == level);
        ck_assert(a->side1 >= 0 && a->side1 == b->side2 && a->side2 == -1 && b->side1 == -1);
        ck_assert(a->normal[2] == -1 && b->normal[2] == 1);
        ck_assert_double_eq_tol(a->depth, 0.01, 1e-6);
        ck_assert_int_eq(forward[i].surface.mode, 0x55555555);
    }
    ck_assert_int_eq(forward[4].geom.side1, 0x55555555);
    dGeomDestroy(level);
    dGeomDestroy(box);
}
END_TEST

START_TEST(keeps_to_the_contact_limit)
{
    dGeomID level = floor_geom(), box = sunk_box(0);
    dContactGeom contacts[4];
    for (int limit = 1; limit <= 4; limit++)
        ck_assert_int_eq(dCollide(level, box, limit, contacts, sizeof *contacts), limit);
    ck_assert_int_eq(dCollide(level, box, (int)(4 | CONTACTS_UNIMPORTANT), contacts, sizeof *contacts), 1);
    dGeomDestroy(level);
    dGeomDestroy(box);
}
END_TEST

START_TEST(follows_a_body_and_an_offset)
{
    dWorldID world = dWorldCreate();
    dBodyID body = dBodyCreate(world);
    dGeomID level = floor_geom(), ball = dCreateSphere(0, 1);
    dMatrix3 quarter_turn;
    dRFromAxisAndAngle(quarter_turn, 0, 1, 0, (dReal)M_PI_2);
    dGeomSetBody(level, body);
    dGeomSetOffsetPosition(level, 0, 0, 2);
    dBodySetPosition(body, 10, 0, 0);
    dBodySetRotation(body, quarter_turn);
    dReal bounds[6], corners[3][3];
    const double expected[6] = {12, 12, -4, 4, -4, 4};
    dGeomGetAABB(level, bounds);
    for (int i = 0; i < 6; i++)
        ck_assert_double_eq_tol(bounds[i], expected[i], 1e-5);
    dContactGeom contact;
    dGeomSetPosition(ball, (dReal)12.75, 1, 1);
    ck_assert_int_eq(dCollide(ball, level, 1, &contact, sizeof contact), 1);
    ck_assert_double_eq_tol(contact.normal[0], 1, 1e-6);
    ck_assert_double_eq_tol(contact.depth, 0.25, 1e-5);
    ck_assert(gm_geom_get_triangle(level, contact.side2, corners) && !gm_geom_get_triangle(level, 128, corners));
    ck_assert_double_eq_tol(corners[1][0], 12, 1e-5);
    dGeomDestroy(level);
    dGeomDestroy(ball);
    dWorldDestroy(world);
}
END_TEST

START_TEST(survives_closing_ode)
{
    for (int round = 0; round < 6; round++) {
        dGeomID level = floor_geom(), box = sunk_box(0);
        ck_assert_int_eq(count_contacts(level, box), 4);
        dGeomDestroy(level);
        dGeomDestroy(box);
        dCloseODE();
        dInitODE2(0);
    }
}
END_TEST

START_TEST(names_what_is_wrong)
{
    dGeomID level = floor_geom(), box = sunk_box(0);
    gm_error error;
    ck_assert(!gm_geom_create_checked(0, NULL, &error) && error.status == GM_ERROR_INPUT);
    ck_assert(!gm_geom_create_sized(0, gm_geom_get_mesh(level), 12 - sizeof(dReal), &error));
    ck_assert(error.status == GM_ERROR_ODE && strstr(error.message, "single") && strstr(error.message, "double"));
    ck_assert(!gm_geom_get_mesh(box) && !gm_geom_get_mesh(0));
    dGeomDestroy(level);
    dGeomDestroy(box);
}
END_TEST

static dColliderFn *no_collider(int geom_class)
{
    (void)geom_class;
    return NULL;
}

/* This needs a process of its own, in which the class is not yet registered. */
START_TEST(reports_that_no_class_slot_is_left)
{
    soup mesh = {0};
    soup_add_floor(&mesh, 1, 1, 0, 0, 0);
    gm_mesh_def def = soup_def(&mesh);
    gm_mesh *built = gm_mesh_create(&def, NULL);
    for (int i = 0; i < dMaxUserClasses; i++)
        dCreateGeomClass(&(dGeomClass){.collider = no_collider, .aabb = dInfiniteAABB});
    gm_error error;
    ck_assert(!gm_geom_create_checked(0, built, &error) && error.status == GM_ERROR_ODE);
    gm_mesh_release(built);
    soup_free(&mesh);
}
END_TEST

static bool west_only(dGeomID geom, dGeomID other, int triangle, void *expected_other)
{
    dReal corners[3][3];
    ck_assert(other == expected_other && gm_geom_get_triangle(geom, triangle, corners));
    return corners[0][0] + corners[1][0] + corners[2][0] < 0;
}

START_TEST(a_filter_leaves_a_real_ledge)
{
    dGeomID level = floor_geom(), box = sunk_box(0);
    gm_geom_set_filter(level, west_only, box);
    dContactGeom contacts[16];
    ck_assert_int_eq(dCollide(box, level, 16, contacts, sizeof *contacts), 4);
    double sum = 0;
    for (int i = 0; i < 4; i++)
        sum += contacts[i].pos[0];
    ck_assert_double_eq_tol(sum, -0.4, 1e-4);
    dGeomSetPosition(box, 1, 0, (dReal)0.49);
    ck_assert_int_eq(count_contacts(box, level), 0);
    gm_geom_set_filter(level, NULL, NULL);
    ck_assert_int_eq(count_contacts(box, level), 4);
    dGeomDestroy(level);
    dGeomDestroy(box);
}
END_TEST

/* More vertices than the reader holds on the stack, and more than an outline has sides. */
START_TEST(reads_a_large_hull)
{
    body_shape *shape = body_shape_create(&(body_def){.kind = BODY_PRISM, .radius = 1, .length = 1, .sides = 700});
    dGeomID level = floor_geom(), hull = body_shape_geom(shape, 0);
    dContactGeom contacts[16];
    dGeomSetPosition(hull, (dReal)3.8, 0, (dReal)0.49);
    int count = dCollide(hull, level, 16, contacts, sizeof *contacts);
    ck_assert_int_ge(count, 3);
    for (int i = 0; i < count; i++) {
        ck_assert_double_eq_tol(contacts[i].depth, 0.01, 1e-5);
        ck_assert_double_eq_tol(hypot(contacts[i].pos[0] - 3.8, contacts[i].pos[1]), 1, 1e-3);
        ck_assert_double_le(contacts[i].pos[0], 4 + 1e-4);
    }
    dGeomDestroy(level);
    dGeomDestroy(hull);
    body_shape_destroy(shape);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, works_in_every_space, 0, 4);
    tcase_add_test(tests, takes_either_order_and_any_stride);
    tcase_add_test(tests, keeps_to_the_contact_limit);
    tcase_add_test(tests, follows_a_body_and_an_offset);
    tcase_add_test(tests, survives_closing_ode);
    tcase_add_test(tests, names_what_is_wrong);
    tcase_add_test(tests, reports_that_no_class_slot_is_left);
    tcase_add_test(tests, a_filter_leaves_a_real_ledge);
    tcase_add_test(tests, reads_a_large_hull);
    return "ode/geom";
}
