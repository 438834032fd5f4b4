/* Every entry point runs in a program that traps floating-point exceptions, and leaves its traps as they were. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): feenableexcept needs it */

#include "common/body_shape.h"
#include "common/generate.h"
#include "tests/ode/traps.h"
#include "tests/support/props.h"
#include "tests/support/suite.h"

#include <gridmesh/inspect.h>
#include <stdlib.h>

static struct {
    soup faces;
    dSpaceID space;
    dGeomID level;
    int traps;
} scene;

/* The first geom also registers the class. */
static void open_scene(void)
{
    scene.faces = (soup){0};
    soup_add_floor(&scene.faces, 8, 8, 0.5, 0, 0);
    soup_add_stairs(&scene.faces, 3, 0.3, 0.2, 1, 0);
    scene.space = dSimpleSpaceCreate(0);
    gm_mesh_def def = soup_def(&scene.faces);
    scene.traps = set_traps();
    gm_mesh *mesh = gm_mesh_create(&def, NULL);
    scene.level = gm_geom_create(scene.space, mesh);
    gm_mesh_release(mesh);
}

static void close_scene(void)
{
    ck_assert_int_eq(fetestexcept(scene.traps), 0);
    ck_assert_int_eq(clear_traps(), scene.traps);
    dSpaceDestroy(scene.space);
    soup_free(&scene.faces);
}

START_TEST(meshes_are_built_and_cooked)
{
    const gm_mesh *mesh = gm_geom_get_mesh(scene.level);
    size_t size = gm_mesh_save_memory(mesh, NULL, 0);
    void *bytes = malloc(size);
    gm_mesh *loaded = gm_mesh_load_memory(bytes, gm_mesh_save_memory(mesh, bytes, size), NULL);
    ck_assert_uint_eq(gm_mesh_get_info(loaded).faces, gm_mesh_get_info(mesh).faces);
    gm_edge_info edges[3];
    for (int i = 0; i < (int)scene.faces.triangle_count; i++)
        ck_assert(gm_mesh_get_edges(loaded, i, edges));
    gm_mesh_release(loaded);
    free(bytes);

    scene.faces.vertices[7][1] = NAN;
    gm_mesh_def def = soup_def(&scene.faces);
    ck_assert_ptr_null(gm_mesh_create(&def, NULL));
}
END_TEST

START_TEST(bodies_collide_and_are_cast)
{
    soup torus = prop_soup(PROP_TORUS);
    clear_traps();
    body_shape *shape = body_shape_create(
        &(body_def){(body_kind)_i, .radius = 0.25, .length = 0.4, .size = {0.6, 0.5, 0.4}, .sides = 8, .mesh = &torus});
    set_traps();
    dGeomID body = body_shape_geom(shape, 0);
    dContactGeom contacts[8];
    gm_trace trace = {0};
    bool convex = _i < BODY_MESH_BOX;
    for (int i = 0; i < 8; i++) {
        dGeomSetPosition(body, -0.75f + 0.1f * (dReal)i, 0.25f, 0.05f);
        ck_assert_int_gt(dCollide(body, scene.level, 8, contacts, sizeof *contacts), 0);
        ck_assert((gm_collide_traced(scene.level, body, 8, contacts, sizeof *contacts, &trace) > 0) == convex);
    }
    dGeomSetPosition(body, -2, 0, 2);
    ck_assert(gm_cast_shape(scene.level, body, (dReal[]){0, 0, -3}, NULL) == convex);
    dGeomDestroy(body);
    body_shape_destroy(shape);
    soup_free(&torus);
}
END_TEST

START_TEST(gridmeshes_collide_with_each_other_and_with_planes)
{
    twin_geoms torus = twin_geoms_create(prop_soup(PROP_TORUS));
    gm_mesh *mesh = gm_mesh_from_trimesh(torus.trimesh, NULL, NULL);
    dGeomID body = gm_geom_create(0, mesh), plane = dCreatePlane(0, 0, 0, 1, 0);
    dGeomSetPosition(body, -0.3f, 0, 0.05f);
    dContactGeom contacts[8];
    ck_assert_int_gt(dCollide(body, scene.level, 8, contacts, sizeof *contacts), 0);
    ck_assert_int_gt(dCollide(body, plane, 8, contacts, sizeof *contacts), 0);
    dGeomDestroy(body);
    dGeomDestroy(plane);
    gm_mesh_release(mesh);
    twin_geoms_free(&torus);
}
END_TEST

/* Rays along an axis divide by zero, and the last is not a number. */
START_TEST(rays_are_cast)
{
    const gm_ray rays[] = {{{-1, 0, 1}, {0, 0, -1}, 2, false},
                           {{-1, 0, 0.125f}, {1, 0, 0}, dInfinity, false},
                           {{-1, 0, 1}, {0, 0, -1}, NAN, false}};
    gm_ray_hit hits[4];
    for (int i = 0; i < 3; i++) {
        ck_assert(gm_ray_closest(scene.level, &rays[i], hits) == (i < 2));
        ck_assert(gm_ray_any(scene.level, &rays[i], hits) == (i < 2));
        ck_assert((gm_ray_all(scene.level, &rays[i], hits, 4) > 0) == (i < 2));
    }
    ck_assert_uint_eq(gm_ray_batch(scene.level, rays, 3, hits), 2);
    dGeomID ray = dCreateRay(scene.space, 2);
    dGeomRaySet(ray, -1, 0, 1, 0, 0, -1);
    dContactGeom contact;
    ck_assert_int_eq(dCollide(ray, scene.level, 1, &contact, sizeof contact), 1);
}
END_TEST

START_TEST(queries_and_the_march_run)
{
    const dReal place[] = {-1, 0, 0.125f}, nowhere[] = {NAN, 0, 0}, sides[] = {1, 1, 1};
    int triangles[4];
    ck_assert(gm_closest_point(scene.level, place, dInfinity, NULL));
    ck_assert(!gm_closest_point(scene.level, nowhere, 1, NULL));
    ck_assert_uint_gt(gm_faces_in_box(scene.level, place, NULL, sides, triangles, 4), 0);
    ck_assert_uint_eq(gm_faces_in_box(scene.level, nowhere, NULL, sides, triangles, 4), 0);
    gm_march march;
    gm_march_cell cell;
    int cells = 0;
    gm_march_begin(&march, scene.level, place, (dReal[]){1, 0, 0}, dInfinity, GM_MARCH_OCCUPIED);
    for (; gm_march_next(&march, &cell); cells++)
        ck_assert_uint_eq(gm_march_faces(&march, &cell, triangles, 4),
                          gm_mesh_get_cell(gm_geom_get_mesh(scene.level), cell.cell, triangles, 4));
    ck_assert_int_gt(cells, 0);
}
END_TEST

START_TEST(the_guard_stops_a_bullet)
{
    dWorldID world = dWorldCreate();
    dBodyID body = dBodyCreate(world);
    dGeomSetBody(dCreateBox(scene.space, 0.1f, 0.1f, 0.1f), body);
    dBodySetPosition(body, -1, 0, 0.5f);
    dBodySetLinearVel(body, 0, 0, -100);
    dWorldStep(world, 0.01f);
    ck_assert_int_eq(gm_guard_step(scene.space, 0.01f), 1);
    ck_assert_double_gt(dBodyGetPosition(body)[2], 0);
    dWorldDestroy(world);
}
END_TEST

/* A flag that the x87 unit holds would fire at its next instruction. */
START_TEST(traps_that_are_set_after_a_call_do_not_fire)
{
    clear_traps();
    gm_mesh_def def = soup_def(&scene.faces);
    gm_mesh_release(gm_mesh_create(&def, NULL));
    ck_assert(gm_ray_closest(scene.level, &(gm_ray){{-1, 0, 1}, {0, 0, -1}, 2, false}, NULL));
    feenableexcept(TRAPS);
    volatile long double wide = 3;
    volatile double narrow = 3;
    ck_assert(wide * narrow + narrow * narrow == 18);
    feclearexcept(FE_ALL_EXCEPT);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_scene, close_scene);
    tcase_add_test(tests, meshes_are_built_and_cooked);
    tcase_add_loop_test(tests, bodies_collide_and_are_cast, 0, BODY_KIND_COUNT);
    tcase_add_test(tests, gridmeshes_collide_with_each_other_and_with_planes);
    tcase_add_test(tests, rays_are_cast);
    tcase_add_test(tests, queries_and_the_march_run);
    tcase_add_test(tests, the_guard_stops_a_bullet);
    tcase_add_test(tests, traps_that_are_set_after_a_call_do_not_fire);
    return "ode/traps";
}
