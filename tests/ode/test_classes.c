/* A gridmesh collides with each of ODE's classes. Heightfields get the closest look, as no other suite has them. */
#include "common/body_shape.h"
#include "tests/support/props.h"
#include "tests/support/suite.h"

#include <pthread.h>

/* ODE has deprecated its geom transforms, but programs still use them. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum { SAMPLES = 33 };

typedef struct terrain {
    dHeightfieldDataID data;
    dGeomID geom;
} terrain;

/* 16 m square, with heights along z unless it is `fixed`, when they are along y. */
static terrain terrain_create(double slope, double bumps, bool fixed)
{
    float heights[SAMPLES][SAMPLES];
    for (int row = 0; row < SAMPLES; row++)
        for (int column = 0; column < SAMPLES; column++)
            heights[row][column] = (float)(slope * (column - 16) / 2 + bumps * sin(0.9 * column) * cos(0.7 * row));
    terrain made = {dGeomHeightfieldDataCreate(), 0};
    dGeomHeightfieldDataBuildSingle(made.data, heights[0], 1, 16, 16, SAMPLES, SAMPLES, 1, 0, 1, 0);
    made.geom = dCreateHeightfield(0, made.data, !fixed);
    if (!fixed)
        dGeomSetRotation(made.geom, (dMatrix3){1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0});
    return made;
}

static void terrain_free(terrain *ground)
{
    dGeomDestroy(ground->geom);
    dGeomHeightfieldDataDestroy(ground->data);
}

static dGeomID space_of(int geom_class)
{
    dSpaceID space = geom_class == dSimpleSpaceClass ? dSimpleSpaceCreate(0)
                     : geom_class == dHashSpaceClass ? dHashSpaceCreate(0)
                     : geom_class == dQuadTreeSpaceClass
                         ? dQuadTreeSpaceCreate(0, (dVector3){0}, (dVector3){20, 20, 20}, 3)
                         : dSweepAndPruneSpaceCreate(0, dSAP_AXES_XYZ);
    dCreateSphere(space, 0.25f);
    return (dGeomID)space;
}

/* Each geom lies about the origin, through which the tube of the torus runs. */
START_TEST(every_class_gives_contacts_in_either_order)
{
    twin_geoms torus = twin_geoms_create(prop_soup(PROP_TORUS)), other = twin_geoms_create(prop_soup(PROP_BOX));
    dGeomSetPosition(torus.gridmesh, 0.25f, 0, 0.03f);
    terrain ground = terrain_create(0, 0, false);
    body_shape *hull = body_shape_create(&(body_def){BODY_HULL, .size = {0.3, 0.3, 0.3}});
    dGeomID geoms[dFirstUserClass + 1] = {[dSphereClass] = dCreateSphere(0, 0.25f),
                                          [dBoxClass] = dCreateBox(0, 0.3f, 0.3f, 0.3f),
                                          [dCapsuleClass] = dCreateCapsule(0, 0.1f, 0.3f),
                                          [dCylinderClass] = dCreateCylinder(0, 0.1f, 0.3f),
                                          [dPlaneClass] = dCreatePlane(0, 0, 0, 1, 0),
                                          [dRayClass] = dCreateRay(0, 1),
                                          [dConvexClass] = body_shape_geom(hull, 0),
                                          [dGeomTransformClass] = dCreateGeomTransform(0),
                                          [dTriMeshClass] = other.trimesh,
                                          [dHeightfieldClass] = ground.geom,
                                          [dFirstUserClass] = other.gridmesh};
    dGeomTransformSetGeom(geoms[dGeomTransformClass], geoms[dSphereClass]);
    for (int i = dFirstSpaceClass; i <= dLastSpaceClass; i++)
        geoms[i] = space_of(i);
    for (int i = 0; i <= dFirstUserClass; i++) {
        dContactGeom contacts[8];
        ck_assert_int_eq(dGeomGetClass(geoms[i]), i);
        ck_assert_msg(dCollide(torus.gridmesh, geoms[i], 8, contacts, sizeof *contacts) > 0, "class %d second", i);
        ck_assert_msg(dCollide(geoms[i], torus.gridmesh, 8, contacts, sizeof *contacts) > 0, "class %d first", i);
    }
    for (int i = dFirstUserClass - 1; i >= 0; i--)
        if (i != dTriMeshClass && i != dHeightfieldClass)
            dGeomDestroy(geoms[i]);
    body_shape_destroy(hull);
    terrain_free(&ground);
    twin_geoms_free(&torus);
    twin_geoms_free(&other);
}
END_TEST

/* The second heightfield is not placeable, and ODE aborts if asked for its pose. */
START_TEST(a_heightfield_gives_the_true_depth_and_names_a_triangle)
{
    terrain ground = terrain_create(0, 0, _i);
    twin_geoms hook = twin_geoms_create(prop_soup(PROP_HOOK));
    vec3d up = {0, _i, !_i};
    rng random = {test_seed(1)};
    for (int i = 0; i < test_trials(50); i++) {
        rigid pose = {{rng_uniform(&random, -5, 5), 0, 0}, random_rotation(&random)};
        pose.position = vec3d_add(pose.position, vec3d_scale(up, -0.01 - lowest_along(&hook.faces, pose, up)));
        twin_geoms_pose(&hook, pose);
        touches found = collide_checked(hook.gridmesh, ground.geom, 1 + i % 8);
        ck_assert_double_eq_tol(found.deepest, 0.01, 1e-5);
        for (const dContactGeom *contact = found.at; contact < found.at + found.count; contact++) {
            ck_assert_double_eq_tol(vec3d_dot(VEC3D(contact->normal), up), 1, 1e-6);
            dReal corners[3][3];
            ck_assert(contact->side2 == -1 && gm_geom_get_triangle(hook.gridmesh, contact->side1, corners));
            double nearest = INFINITY;
            for (int k = 0; k < 3; k++)
                nearest = fmin(nearest, vec3d_distance(VEC3D(corners[k]), VEC3D(contact->pos)));
            ck_assert_double_le(nearest, 1e-4);
        }
    }
    twin_geoms_free(&hook);
    terrain_free(&ground);
}
END_TEST

typedef struct outcome {
    double travel, speed, deepest; /* the last two over the final second */
} outcome;

static outcome drop(dGeomID geom, dGeomID ground, rigid start, double friction, int limit)
{
    dWorldID world = dWorldCreate();
    dJointGroupID joints = dJointGroupCreate(0);
    dWorldSetGravity(world, 0, 0, -9.81f);
    dBodyID body = dBodyCreate(world);
    dMass mass;
    dMassSetBoxTotal(&mass, 1, 0.5f, 0.5f, 0.3f);
    dBodySetMass(body, &mass);
    dGeomSetBody(geom, body);
    geom_set_pose(geom, start);
    dRandSetSeed(1);
    outcome end = {0};
    for (int step = 0; step < 600; step++) {
        dContact contacts[16] = {0};
        int count = dCollide(geom, ground, limit, &contacts[0].geom, sizeof *contacts);
        for (int i = 0; i < count; i++) {
            contacts[i].surface = (dSurfaceParameters){.mode = dContactApprox1, .mu = (dReal)friction};
            dJointAttach(dJointCreateContact(world, joints, &contacts[i]), body, 0);
            end.deepest = step < 400 ? 0 : fmax(end.deepest, contacts[i].geom.depth);
        }
        dWorldQuickStep(world, 0.005f);
        dJointGroupEmpty(joints);
        end.speed = step < 400 ? 0 : fmax(end.speed, vec3d_length(VEC3D(dBodyGetLinearVel(body))));
    }
    end.travel = vec3d_distance(VEC3D(dBodyGetPosition(body)), start.position);
    dJointGroupDestroy(joints);
    dWorldDestroy(world);
    return end;
}

/* As trimeshes, the tori rock and the box is launched. A body at rest has up to one step's fall of speed. */
START_TEST(a_body_rests_on_hills)
{
    terrain ground = terrain_create(0, 0.05, false);
    twin_geoms prop = twin_geoms_create(prop_soup((prop_kind[]){PROP_TORUS, PROP_FINE_TORUS, PROP_CUP, PROP_BOX}[_i]));
    for (int i = 0; i < 4; i++) {
        rigid start = {{0.37 * i, 0.61 * i, 0}, quatd_about((vec3d){0, 0, 1}, i)};
        start.position.z = 0.06 - lowest_along(&prop.faces, start, (vec3d){0, 0, 1});
        outcome own = drop(prop.gridmesh, ground.geom, start, 1, 8);
        ck_assert_double_le(own.travel, 0.3);
        /* No edge meets a ridge in ODE's collider, so a box can still rock on one. */
        if (_i < 3) {
            ck_assert_double_le(own.speed, 0.05);
            ck_assert_double_le(own.deepest, 0.001);
        }
    }
    twin_geoms_free(&prop);
    terrain_free(&ground);
}
END_TEST

START_TEST(a_buried_body_is_pushed_up)
{
    terrain ground = terrain_create(0, 0, false);
    twin_geoms torus = twin_geoms_create(prop_soup(PROP_TORUS));
    dGeomSetPosition(torus.gridmesh, 0, 0, -0.5f);
    touches found = collide_checked(torus.gridmesh, ground.geom, 8);
    ck_assert_double_ge(found.deepest, 0.43);
    for (int i = 0; i < found.count; i++)
        ck_assert_double_eq_tol(found.at[i].normal[2], 1, 1e-6);
    twin_geoms_free(&torus);
    terrain_free(&ground);
}
END_TEST

START_TEST(a_body_slides_down_a_slope_without_snagging)
{
    const double slope = 0.125, angle = atan(slope);
    terrain ground = terrain_create(slope, 0, false);
    twin_geoms torus = twin_geoms_create(prop_soup(PROP_TORUS));
    rigid start = {{3, 0.1, 3 * slope + 0.06 / cos(angle)}, quatd_about((vec3d){0, 1, 0}, -angle)};
    outcome own = drop(torus.gridmesh, ground.geom, start, 0, 4);
    ck_assert_double_eq_tol(own.travel, 9.81 * sin(angle) * 3 * 3 / 2, 0.03);
    ck_assert_double_le(own.deepest, fmax(drop(torus.trimesh, ground.geom, start, 0, 4).deepest, 0.001));
    twin_geoms_free(&torus);
    terrain_free(&ground);
}
END_TEST

START_TEST(filters_and_wild_poses_hold_on_a_heightfield)
{
    terrain ground = terrain_create(0, 0, false);
    twin_geoms torus = twin_geoms_create(prop_soup(PROP_TORUS));
    dGeomSetPosition(torus.gridmesh, 0, 0, 0.055f);
    gm_geom_set_filter(torus.gridmesh, allow_west, NULL);
    touches found = collide_checked(torus.gridmesh, ground.geom, 16);
    ck_assert_double_eq_tol(found.deepest, 0.005, 1e-6);
    for (int i = 0; i < found.count; i++)
        ck_assert_double_le(found.at[i].pos[0], 0.005);
    const dReal wild[] = {NAN, INFINITY, -1e30f};
    for (int i = 0; i < 3; i++) {
        dGeomSetPosition(torus.gridmesh, 0, 0, wild[i]);
        ck_assert_int_eq(collide_checked(torus.gridmesh, ground.geom, 16).count, 0);
    }
    twin_geoms_free(&torus);
    terrain_free(&ground);
}
END_TEST

typedef struct job {
    dGeomID body, ground;
    double depth;
    bool right;
} job;

static void *collide_often(void *given)
{
    job *own = given;
    for (int i = 0; i < 300; i++)
        own->right &= fabs(collide_checked(own->body, own->ground, 8).deepest - own->depth) < 1e-6;
    return NULL;
}

START_TEST(geoms_of_one_mesh_share_a_heightfield_across_threads)
{
    terrain ground = terrain_create(0, 0, false);
    twin_geoms torus = twin_geoms_create(prop_soup(PROP_TORUS));
    job jobs[2];
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        jobs[i] = (job){gm_geom_create(0, gm_geom_get_mesh(torus.gridmesh)), ground.geom, 0.002 * (i + 1), true};
        dGeomSetPosition(jobs[i].body, (dReal)i, 0, (dReal)(0.06 - jobs[i].depth));
    }
    for (int i = 0; i < 2; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, collide_often, &jobs[i]), 0);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    dGeomDestroy(jobs[0].body);
    collide_often(&jobs[1]);
    ck_assert(jobs[0].right && jobs[1].right);
    dGeomDestroy(jobs[1].body);
    twin_geoms_free(&torus);
    terrain_free(&ground);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, every_class_gives_contacts_in_either_order);
    tcase_add_loop_test(tests, a_heightfield_gives_the_true_depth_and_names_a_triangle, 0, 2);
    tcase_add_loop_test(tests, a_body_rests_on_hills, 0, 4);
    tcase_add_test(tests, a_buried_body_is_pushed_up);
    tcase_add_test(tests, a_body_slides_down_a_slope_without_snagging);
    tcase_add_test(tests, filters_and_wild_poses_hold_on_a_heightfield);
    tcase_add_test(tests, geoms_of_one_mesh_share_a_heightfield_across_threads);
    return "ode/classes";
}
