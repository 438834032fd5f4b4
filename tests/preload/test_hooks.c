/* This program is linked to libgridmesh-preload.so ahead of ODE, so its trimeshes collide through gridmesh. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): feenableexcept needs it */

#include "common/body_shape.h"
#include "common/generate.h"
#include "tests/ode/traps.h"
#include "tests/support/props.h"
#include "tests/support/suite.h"

#include <pthread.h>

static twin_geoms bumpy_world(void)
{
    soup faces = {0};
    soup_add_bowl(&faces, 6, 0.25);
    return twin_geoms_create(faces);
}

static rigid random_pose(rng *random)
{
    double x = rng_uniform(random, -2, 2), y = rng_uniform(random, -2, 2);
    return (rigid){{x, y, bowl_height(x, y) + rng_uniform(random, 0.1, 0.3)}, random_rotation(random)};
}

/* Returns whether they touch. */
static bool compare_both_orders(const twin_geoms *world, dGeomID other)
{
    touches hooked = collide_checked(world->trimesh, other, 8), direct = collide_checked(world->gridmesh, other, 8);
    ck_assert(touches_equal(&hooked, &direct));
    hooked = collide_checked(other, world->trimesh, 8), direct = collide_checked(other, world->gridmesh, 8);
    ck_assert(touches_equal(&hooked, &direct));
    return hooked.count > 0;
}

START_TEST(bodies_get_the_contacts_of_a_gridmesh)
{
    twin_geoms world = bumpy_world();
    soup torus = prop_soup(PROP_TORUS);
    body_shape *shape = body_shape_create(
        &(body_def){(body_kind)_i, .radius = 0.25, .length = 0.4, .size = {0.6, 0.5, 0.4}, .sides = 8, .mesh = &torus});
    dGeomID body = body_shape_geom(shape, 0);
    rng random = {test_seed((uint64_t)_i)};
    int touching = 0;
    for (int i = 0; i < test_trials(40); i++) {
        geom_set_pose(body, random_pose(&random));
        touching += compare_both_orders(&world, body);
    }
    ck_assert_int_gt(touching, test_trials(15));
    dGeomDestroy(body);
    body_shape_destroy(shape);
    soup_free(&torus);
    twin_geoms_free(&world);
}
END_TEST

START_TEST(so_do_rays_and_planes_on_a_moved_mesh)
{
    twin_geoms world = bumpy_world();
    twin_geoms_pose(&world, (rigid){{0.5, 0, -0.25}, quatd_about((vec3d){1, 2, 3}, 0.2)});
    dGeomID ray = dCreateRay(0, 10), plane = dCreatePlane(0, 0, 0, 1, 0);
    dGeomRaySet(ray, 0.3f, 0.2f, 3, 0.1f, 0, -1);
    ck_assert(compare_both_orders(&world, ray));
    ck_assert(compare_both_orders(&world, plane));
    dGeomDestroy(ray);
    dGeomDestroy(plane);
    twin_geoms_free(&world);
}
END_TEST

START_TEST(a_program_that_traps_exceptions_runs)
{
    twin_geoms world = bumpy_world();
    dGeomID box = dCreateBox(0, 1, 1, 1);
    dContactGeom contacts[8];
    int traps = set_traps();
    int count = dCollide(box, world.trimesh, 8, contacts, sizeof *contacts);
    ck_assert_int_eq(clear_traps(), traps);
    ck_assert_int_eq(count, collide_checked(box, world.gridmesh, 8).count);
    ck_assert_int_gt(count, 0);
    dGeomDestroy(box);
    twin_geoms_free(&world);
}
END_TEST

/* A square of two triangles, and a ball over the first that also reaches the second. ODE gives it a contact
 * with each, and gridmesh gives it one. */
static struct {
    float vertices[4][3];
    dTriMeshDataID data;
    dGeomID floor, ball;
} square;

static const dTriIndex square_indices[] = {0, 1, 2, 0, 2, 3};

static void move_square(float height)
{
    for (int i = 0; i < 4; i++) {
        square.vertices[i][0] = i == 1 || i == 2 ? 1 : -1;
        square.vertices[i][1] = i < 2 ? -1 : 1;
        square.vertices[i][2] = height;
    }
}

static void build_square(float height)
{
    move_square(height);
    dGeomTriMeshDataBuildSingle(square.data, square.vertices, sizeof *square.vertices, 4, square_indices, 6,
                                3 * sizeof *square_indices);
}

static void open_square(void)
{
    square.data = dGeomTriMeshDataCreate();
    build_square(0);
    square.floor = dCreateTriMesh(0, square.data, NULL, NULL, NULL);
    square.ball = dCreateSphere(0, 0.5f);
    dGeomSetPosition(square.ball, 0.05f, 0, 0.45f);
}

static void close_square(void)
{
    dGeomDestroy(square.ball);
    dGeomDestroy(square.floor);
    dGeomTriMeshDataDestroy(square.data);
}

enum { BY_GRIDMESH = 1, BY_ODE = 2 };

static void expect_ball(int count, double floor_height)
{
    touches found = collide_checked(square.ball, square.floor, 8);
    ck_assert_int_eq(found.count, count);
    ck_assert_double_eq_tol(found.deepest, 0.05 + floor_height, 1e-6);
}

static void leave_unchanged(void)
{
    for (int i = 0; i < 300; i++)
        collide_checked(square.ball, square.floor, 8);
}

START_TEST(rebuilt_and_updated_data_is_noticed)
{
    expect_ball(BY_GRIDMESH, 0);
    build_square(0.125f);
    expect_ball(BY_GRIDMESH, 0.125);
    leave_unchanged();
    move_square(0.25f);
    dGeomTriMeshDataUpdate(square.data);
    expect_ball(BY_GRIDMESH, 0.25);
    leave_unchanged();
    static const dVector3 wide[] = {{-2, -2, 0}, {2, -2, 0}, {2, 2, 0}, {-2, 2, 0}};
    dGeomTriMeshDataBuildSimple(square.data, wide[0], 4, square_indices, 6);
    expect_ball(BY_GRIDMESH, 0);
}
END_TEST

START_TEST(replaced_data_is_noticed)
{
    for (int round = 1; round < 6; round++) {
        dGeomTriMeshDataDestroy(square.data);
        square.data = dGeomTriMeshDataCreate();
        build_square((float)round / 32);
        dGeomTriMeshSetData(square.floor, square.data);
        expect_ball(BY_GRIDMESH, round / 32.0);
    }
}
END_TEST

START_TEST(a_deforming_mesh_goes_to_ode_until_it_stops)
{
    for (int step = 0; step < 8; step++) {
        move_square((float)step / 32);
        dGeomTriMeshDataUpdate(square.data);
        expect_ball(step < 2 ? BY_GRIDMESH : BY_ODE, step / 32.0);
    }
    leave_unchanged();
    expect_ball(BY_GRIDMESH, 7 / 32.0);
}
END_TEST

static int refuse_first(dGeomID mesh, dGeomID other, int triangle)
{
    ck_assert(mesh == square.floor && other != mesh);
    return triangle != 0;
}

START_TEST(the_triangle_callback_refuses_faces)
{
    ck_assert_int_eq(collide_checked(square.ball, square.floor, 8).at[0].side2, 0);
    dGeomTriMeshSetCallback(square.floor, refuse_first);
    touches found = collide_checked(square.ball, square.floor, 8);
    ck_assert(found.count == 1 && found.at[0].side2 == 1);
    dGeomSetPosition(square.ball, 0.6f, -0.6f, 0.45f);
    ck_assert_int_eq(collide_checked(square.ball, square.floor, 8).count, 0);
}
END_TEST

static struct {
    int calls, triangle, answer;
    dReal u, v;
} ray_log;

static int log_ray(dGeomID mesh, dGeomID ray, int triangle, dReal u, dReal v)
{
    ck_assert(mesh == square.floor && dGeomGetClass(ray) == dRayClass);
    ray_log.calls++, ray_log.triangle = triangle, ray_log.u = u, ray_log.v = v;
    return ray_log.answer;
}

START_TEST(the_ray_callback_gets_the_hit)
{
    dGeomID ray = dCreateRay(0, 10);
    dGeomRaySet(ray, 0.7f, 0, 1, 0.1f, -0.3f, -1);
    dGeomSetPosition(square.floor, 0.25f, 0, 0);
    dGeomTriMeshSetRayCallback(square.floor, log_ray);
    ray_log.calls = 0, ray_log.answer = 1;
    touches found = collide_checked(ray, square.floor, 4);
    ck_assert(found.count == 1 && ray_log.calls == 1 && ray_log.triangle == 0);
    dVector3 point;
    dGeomTriMeshGetPoint(square.floor, 0, ray_log.u, ray_log.v, point);
    ck_assert_double_lt(vec3d_distance(VEC3D(point), VEC3D(found.at[0].pos)), 1e-6);
    ray_log.answer = 0;
    ck_assert_int_eq(collide_checked(ray, square.floor, 4).count, 0);
    ray_log.answer = 1;
    dGeomTriMeshSetCallback(square.floor, refuse_first);
    ck_assert_int_eq(collide_checked(ray, square.floor, 4).count, 0);
    dGeomDestroy(ray);
}
END_TEST

START_TEST(bodies_and_spaces_work_as_in_ode)
{
    dWorldID world = dWorldCreate();
    dBodyID body = dBodyCreate(world);
    dGeomSetBody(square.floor, body);
    dGeomSetOffsetPosition(square.floor, 0, 0, 0.25f);
    dBodySetPosition(body, 0, 0, -0.125f);
    expect_ball(BY_GRIDMESH, 0.125);

    dSpaceID space = dSimpleSpaceCreate(0);
    dSpaceAdd(space, square.ball);
    dContactGeom contacts[8];
    ck_assert_int_eq(dCollide((dGeomID)space, square.floor, 8, contacts, sizeof *contacts), BY_GRIDMESH);
    dSpaceRemove(space, square.ball);
    dSpaceDestroy(space);

    dGeomSetBody(square.ball, body);
    ck_assert_int_eq(collide_checked(square.ball, square.floor, 8).count, 0);
    ck_assert_int_eq(collide_checked(square.floor, square.floor, 8).count, 0);
    dWorldDestroy(world);
}
END_TEST

START_TEST(a_mesh_that_cannot_be_built_goes_to_ode)
{
    static const float vertices[] = {-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0, 1e11f, 9, 9, 1e11f, 8, 9, 1e11f, 9, 8};
    static const dTriIndex indices[] = {0, 1, 2, 0, 2, 3, 4, 5, 6};
    dGeomTriMeshDataBuildSingle(square.data, vertices, 3 * sizeof(float), 7, indices, 9, 3 * sizeof *indices);
    expect_ball(BY_ODE, 0);
}
END_TEST

static void *collide_often(void *ball)
{
    dContactGeom contacts[8];
    for (int i = 0; i < 2000; i++)
        if (dCollide(ball, square.floor, 8, contacts, sizeof *contacts) != BY_GRIDMESH)
            return NULL;
    return ball;
}

START_TEST(threads_share_a_mesh_from_its_first_use)
{
    pthread_t thread;
    void *result;
    ck_assert_int_eq(pthread_create(&thread, NULL, collide_often, square.ball), 0);
    ck_assert_ptr_nonnull(collide_often(square.ball));
    pthread_join(thread, &result);
    ck_assert_ptr_nonnull(result);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_square, close_square);
    tcase_add_loop_test(tests, bodies_get_the_contacts_of_a_gridmesh, 0, BODY_KIND_COUNT);
    tcase_add_test(tests, a_program_that_traps_exceptions_runs);
    tcase_add_test(tests, so_do_rays_and_planes_on_a_moved_mesh);
    tcase_add_test(tests, rebuilt_and_updated_data_is_noticed);
    tcase_add_test(tests, replaced_data_is_noticed);
    tcase_add_test(tests, a_deforming_mesh_goes_to_ode_until_it_stops);
    tcase_add_test(tests, the_triangle_callback_refuses_faces);
    tcase_add_test(tests, the_ray_callback_gets_the_hit);
    tcase_add_test(tests, bodies_and_spaces_work_as_in_ode);
    tcase_add_test(tests, a_mesh_that_cannot_be_built_goes_to_ode);
    tcase_add_test(tests, threads_share_a_mesh_from_its_first_use);
    return "preload";
}
