/* The guard in the ways that programs arrange spaces, geoms, joints and meshes. */
#include "tests/guard/arena.h"

#include <stdlib.h>

#define FALLING ((vec3d){0, 0, -300})

static arena sim;
static body_shape *ball;

static void open_plain(void)
{
    sim = open_arena(dSimpleSpaceCreate(0), 0.5, 0);
    ball = body_shape_create(&BALL);
}

static void close_plain(void)
{
    close_arena(&sim);
    body_shape_destroy(ball);
}

static dBodyID falling_ball(dSpaceID space, double x, double y)
{
    dBodyID body = add_body(&sim, space, ball);
    launch(body, placed_at(x, y, 2), FALLING, STILL);
    return body;
}

static bool is_on_floor(dBodyID body) { return fabs(position_of(body).z - 0.25) < 2e-3; }

static dSpaceID space_of_kind(int kind, dSpaceID parent)
{
    if (kind == 0)
        return dQuadTreeSpaceCreate(parent, (dVector3){0, 0, 0}, (dVector3){9, 9, 9}, 3);
    return kind == 1 ? dHashSpaceCreate(parent) : dSweepAndPruneSpaceCreate(parent, dSAP_AXES_XYZ);
}

START_TEST(finds_geoms_in_any_space)
{
    dSpaceID statics = space_of_kind(_i, sim.space), movers = space_of_kind(_i, sim.space);
    dGeomID floor = add_sheet(statics, 80, 4);
    dCreatePlane(statics, 0, 0, 1, -100);
    dBodyID near = falling_ball(movers, 1, 1), far = falling_ball(space_of_kind(_i, movers), 30, -30);
    dGeomSetBody(dCreateRay(movers, 1), near);
    dWorldQuickStep(sim.world, (dReal)STEP);
    ck_assert(gm_guard_step(sim.space, (dReal)STEP) == 2 && is_on_floor(near) && is_on_floor(far));
    dWorldQuickStep(sim.world, (dReal)STEP);
    ck_assert_int_eq(gm_guard_step(movers, (dReal)STEP), 0);
    ck_assert_int_eq(gm_guard_step2((dGeomID)statics, dBodyGetFirstGeom(far), (dReal)STEP), 1);
    ck_assert(position_of(far).z > 0 && position_of(near).z < 0);
    launch(near, placed_at(1, 1, -2), FALLING, STILL);
    launch(far, placed_at(30, -30, 2), FALLING, STILL);
    ck_assert(gm_guard_step2(floor, (dGeomID)movers, (dReal)STEP) == 1 && is_on_floor(near));
}
END_TEST

static bool no_faces(dGeomID geom, dGeomID other, int triangle, void *ghost)
{
    (void)geom;
    (void)triangle;
    return other != ghost;
}

START_TEST(lets_through_what_does_not_collide)
{
    dGeomID floor = add_sheet(sim.space, 8, 1);
    dBodyID bodies[5];
    for (int i = 0; i < 5; i++)
        bodies[i] = falling_ball(sim.space, i - 2, 0);
    dGeomSetCategoryBits(dBodyGetFirstGeom(bodies[1]), 2);
    dGeomSetCollideBits(dBodyGetFirstGeom(bodies[1]), 0);
    dGeomSetCollideBits(floor, 1);
    gm_geom_set_filter(floor, no_faces, dBodyGetFirstGeom(bodies[2]));
    dGeomDisable(dBodyGetFirstGeom(bodies[3]));
    dBodySetKinematic(bodies[4]);
    ck_assert(step_arena(&sim) == 1 && is_on_floor(bodies[0]));
}
END_TEST

START_TEST(a_one_sided_sheet_only_stops_from_the_front)
{
    soup mesh = {0};
    soup_add_floor(&mesh, 8, 8, 1, 0, 0);
    gm_mesh_def def = soup_def(&mesh);
    def.one_sided = true;
    geom_from_def(sim.space, def);
    soup_free(&mesh);
    dBodyID down = falling_ball(sim.space, 1, 0), up = add_body(&sim, sim.space, ball);
    launch(up, placed_at(-1, 0, -2), vec3d_scale(FALLING, -1), STILL);
    ck_assert(step_arena(&sim) == 1 && is_on_floor(down) && position_of(up).z > 2);
}
END_TEST

/* In each of ODE's three ways of turning a body. */
START_TEST(holds_every_geom_of_a_spinning_body)
{
    add_sheet(sim.space, 4000, 100);
    dBodyID body = dBodyCreate(sim.world);
    dBodySetFiniteRotationAxis(body, 0, _i == 2, 0);
    dBodySetFiniteRotationMode(body, _i > 0);
    dGeomID geoms[] = {dCreateSphere(sim.space, 0.1f), dCreateBox(sim.space, 0.2f, 0.1f, 0.4f),
                       dCreateCapsule(sim.space, 0.05f, 0.3f)};
    for (int i = 0; i < 3; i++) {
        dGeomSetBody(geoms[i], body);
        dGeomSetOffsetPosition(geoms[i], (dReal)cos(2.1 * i), (dReal)sin(2.1 * i), 0);
    }
    rng random = {test_seed((uint64_t)_i)};
    for (int i = 0; i < test_trials(100); i++) {
        launch(body, (rigid){{0, 0, rng_uniform(&random, 1.3, 6)}, random_rotation(&random)},
               vec3d_scale(FALLING, i % 4 / 3.0), vec3d_scale(random_direction(&random), 100));
        for (int step = 0; step < 20; step++) {
            step_arena(&sim);
            for (int j = 0; j < 3; j++)
                ck_assert_double_gt(dGeomGetPosition(geoms[j])[2], 0);
        }
    }
}
END_TEST

static double gap_in(dJointID joint)
{
    dVector3 first, second;
    dJointGetBallAnchor(joint, first);
    dJointGetBallAnchor2(joint, second);
    return vec3d_distance(VEC3D(first), VEC3D(second));
}

static dJointID join(dBodyID first, dBodyID second, vec3d anchor)
{
    dJointID joint = dJointCreateBall(sim.world, 0);
    dJointAttach(joint, first, second);
    dJointSetBallAnchor(joint, (dReal)anchor.x, (dReal)anchor.y, (dReal)anchor.z);
    return joint;
}

/* Only the chain's first link is over the floor. */
START_TEST(keeps_a_chain_whole)
{
    enum { LINKS = 70 };
    add_sheet(sim.space, 8, 1);
    dBodyID links[LINKS];
    dJointID joints[LINKS];
    for (int i = 0; i < LINKS; i++) {
        links[i] = falling_ball(sim.space, 3.5 + i, 0);
        joints[i] = i ? join(links[i - 1], links[i], (vec3d){3.0 + i, 0, 2}) : 0;
    }
    ck_assert(step_arena(&sim) == LINKS && is_on_floor(links[0]));
    for (int i = 1; i < LINKS; i++)
        ck_assert_double_lt(gap_in(joints[i]), 1e-3);
}
END_TEST

START_TEST(stops_a_hammer_on_its_pivot)
{
    add_sheet(sim.space, 8, 1);
    dBodyID head = add_body(&sim, sim.space, ball);
    launch(head, placed_at(3, 0, 0.4), (vec3d){0, 0, -36}, (vec3d){0, 12, 0});
    dJointID pivot = join(head, 0, (vec3d){0, 0, 0.4});
    ck_assert(step_arena(&sim) == 1 && is_on_floor(head));
    ck_assert_double_lt(gap_in(pivot), 0.02);
}
END_TEST

/* A sheet that rises at speed, or turns like a bat, under a ball that is awake or asleep. */
START_TEST(a_moving_mesh_takes_bodies_along)
{
    dBodyID lift = dBodyCreate(sim.world), rider = add_body(&sim, sim.space, ball);
    dBodySetKinematic(lift);
    dGeomSetBody(add_sheet(sim.space, 16, 1), lift);
    launch(lift, NO_POSE, _i % 2 ? STILL : vec3d_scale(FALLING, -1), (vec3d){0, _i % 2 ? -30 : 0, 0});
    launch(rider, placed_at(4, 0, 1), STILL, STILL);
    if (_i / 2)
        dBodyDisable(rider);
    for (int step = 0; step < 2; step++) {
        int moved = step_arena(&sim);
        dVector3 local;
        const dReal *at = dBodyGetPosition(rider);
        dBodyGetPosRelPoint(lift, at[0], at[1], at[2], local);
        ck_assert(step ? local[2] > 0.1 : moved == 1 && fabs(local[2] - 0.25) < 2e-3);
    }
    ck_assert_double_gt(vec3d_length(velocity_of(rider)), 100);
}
END_TEST

/* The floor stops the tray, which is a gridmesh too, and the tray stops the ball above it. */
START_TEST(a_gridmesh_body_is_both_held_and_holds)
{
    add_sheet(sim.space, 8, 1);
    dBodyID cargo = falling_ball(sim.space, 0, 0), tray = dBodyCreate(sim.world);
    soup mesh = {0};
    soup_add_box(&mesh, STILL, (vec3d){2, 2, 0.5}, 0.5);
    dGeomSetBody(geom_from(sim.space, &mesh), tray);
    launch(tray, placed_at(0, 0, 1), FALLING, STILL);
    ck_assert_int_eq(step_arena(&sim), 2);
    ck_assert_double_eq_tol(position_of(tray).z, 0.25, 2e-3);
    ck_assert_double_eq_tol(position_of(cargo).z, 0.75, 4e-3);
}
END_TEST

START_TEST(a_ring_drops_over_a_post)
{
    soup post = {0}, ring = {0};
    soup_add_box(&post, (vec3d){0, 0, 2}, (vec3d){0.2, 0.2, 4}, 0);
    soup_add_floor(&post, 8, 8, 1, 0, 0);
    geom_from(sim.space, &post);
    for (int side = -1; side <= 1; side += 2) {
        soup_add_box(&ring, (vec3d){0.5 * side, 0, 0}, (vec3d){0.2, 1.2, 0.2}, 0);
        soup_add_box(&ring, (vec3d){0, 0.5 * side, 0}, (vec3d){0.8, 0.2, 0.2}, 0);
    }
    body_shape *shape = body_shape_create(&(body_def){.kind = BODY_MESH, .mesh = &ring});
    dBodyID body = add_body(&sim, sim.space, shape);
    launch(body, placed_at(0, 0, 7), FALLING, STILL);
    ck_assert_int_eq(step_arena(&sim), 0);
    ck_assert_int_eq(step_arena(&sim), 1);
    ck_assert_double_eq_tol(position_of(body).z, 0.1, 2e-3);
    dGeomDestroy(dBodyGetFirstGeom(body));
    body_shape_destroy(shape);
    soup_free(&ring);
}
END_TEST

static int allocations_left;

static void *allocate_some(size_t size, size_t alignment, void *user)
{
    (void)user;
    return allocations_left-- > 0 ? aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment) : NULL;
}

static void release(void *memory, void *user)
{
    (void)user;
    free(memory);
}

/* Each ball has a tile of its own at another height, and each allocation fails in turn. */
START_TEST(handles_many_meshes_and_little_memory)
{
    enum { SIDE = 24, COUNT = SIDE * SIDE };
    dGeomID first = add_sheet(0, 1, 0);
    dBodyID balls[COUNT];
    for (int i = 0; i < COUNT; i++) {
        div_t place = div(i, SIDE);
        geom_set_pose(gm_geom_create(sim.space, gm_geom_get_mesh(first)), placed_at(place.quot, place.rem, i * 1e-3));
        balls[i] = falling_ball(sim.space, place.quot, place.rem);
    }
    dGeomDestroy(first);
    int moved = -1, allowed = 0;
    for (; moved < 0; allowed++) {
        for (int i = 0; i < COUNT; i++)
            dBodySetPosition(balls[i], dBodyGetPosition(balls[i])[0], dBodyGetPosition(balls[i])[1], -2);
        allocations_left = allowed;
        gm_set_allocator(&(gm_allocator){allocate_some, release, NULL});
        moved = gm_guard_step(sim.space, (dReal)STEP);
        gm_set_allocator(NULL);
    }
    ck_assert(allowed > 4 && moved == COUNT);
    for (int i = 0; i < COUNT; i++)
        ck_assert_double_eq_tol(position_of(balls[i]).z, 0.25 + i * 1e-3, 2e-3);
}
END_TEST

START_TEST(survives_wild_input)
{
    add_sheet(sim.space, 8, 1);
    dBodyID body = add_body(&sim, sim.space, ball);
    dGeomSetOffsetPosition(dBodyGetFirstGeom(body), 0.125, 0, 0);
    rng random = {test_seed(1)};
    int trials = test_trials(5000), moved = 0;
    for (int i = 0; i < trials; i++) {
        dReal wild[10];
        for (int j = 0; j < 10; j++)
            wild[j] = wild_number(&random);
        launch(body, (rigid){VEC3D(wild), QUATD_IDENTITY}, VEC3D(wild + 3), VEC3D(wild + 6));
        if (gm_guard_step(sim.space, wild[9])) {
            ck_assert(isfinite(vec3d_length(position_of(body))) && isfinite(dBodyGetRotation(body)[0]));
            moved++;
        }
    }
    ASSERT_SHARE(moved, trials, 0.015);
    ck_assert_int_eq(gm_guard_step(0, 1), 0);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_plain, close_plain);
    tcase_add_loop_test(tests, finds_geoms_in_any_space, 0, 3);
    tcase_add_test(tests, lets_through_what_does_not_collide);
    tcase_add_test(tests, a_one_sided_sheet_only_stops_from_the_front);
    tcase_add_loop_test(tests, holds_every_geom_of_a_spinning_body, 0, 3);
    tcase_add_test(tests, keeps_a_chain_whole);
    tcase_add_test(tests, stops_a_hammer_on_its_pivot);
    tcase_add_loop_test(tests, a_moving_mesh_takes_bodies_along, 0, 4);
    tcase_add_test(tests, a_gridmesh_body_is_both_held_and_holds);
    tcase_add_test(tests, a_ring_drops_over_a_post);
    tcase_add_test(tests, handles_many_meshes_and_little_memory);
    tcase_add_test(tests, survives_wild_input);
    return "guard set-ups";
}
