/* Reading ODE's trimeshes: as the source of a mesh, and as bodies whose data changes without notice. */
#include "common/generate.h"
#include "tests/support/props.h"
#include "tests/support/suite.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static struct {
    twin_geoms floor, torus;
} scene;

/* The torus is 0.12 thick, and lies 0.01 deep. */
static void open_scene(void)
{
    soup floor = {0};
    soup_add_floor(&floor, 4, 4, 0.5, 0, 0);
    scene.floor = twin_geoms_create(floor);
    scene.torus = twin_geoms_create(prop_soup(PROP_TORUS));
    twin_geoms_pose(&scene.torus, (rigid){{0.1, 0.2, 0.05}, QUATD_IDENTITY});
}

static void close_scene(void)
{
    twin_geoms_free(&scene.floor);
    twin_geoms_free(&scene.torus);
}

static double torus_depth(void) { return collide_checked(scene.torus.trimesh, scene.floor.gridmesh, 16).deepest; }

START_TEST(a_mesh_takes_a_trimeshs_own_frame_and_numbers)
{
    twin_geoms_pose(&scene.torus, (rigid){{1e5, 2, 3}, quatd_about((vec3d){1, 2, 3}, 1)});
    gm_mesh_def options = gm_default_mesh_def();
    options.scale[2] = 2;
    options.one_sided = true;
    gm_error error;
    gm_mesh *mesh = gm_mesh_from_trimesh(scene.torus.trimesh, _i ? &options : NULL, &error);
    ck_assert_int_eq(error.status, GM_OK);
    ck_assert(gm_mesh_get_info(mesh).one_sided == _i);
    for (size_t i = 0; i < scene.torus.faces.triangle_count; i++) {
        double corners[3][3];
        ck_assert(gm_mesh_get_triangle(mesh, (int)i, corners));
        for (size_t k = 0; k < 3; k++) {
            vec3d given = soup_corner(&scene.torus.faces, i, k);
            given.z *= 1 + _i;
            ck_assert(!vec3d_compare(VEC3D(corners[k]), given));
        }
    }
    gm_mesh_release(mesh);
}
END_TEST

START_TEST(other_geoms_and_empty_trimeshes_are_refused)
{
    dTriMeshDataID data = dGeomTriMeshDataCreate();
    dGeomID geoms[] = {0, scene.floor.gridmesh, dCreateTriMesh(0, data, 0, 0, 0), dCreateTriMesh(0, 0, 0, 0, 0)};
    for (int i = 0; i < 4; i++) {
        gm_error error;
        ck_assert_ptr_null(gm_mesh_from_trimesh(geoms[i], NULL, &error));
        ck_assert_ptr_nonnull(strstr(error.message, i < 2 ? "not an ODE trimesh" : "no triangles"));
    }
    for (int i = 2; i < 4; i++) {
        ck_assert_int_eq(collide_checked(geoms[i], scene.floor.gridmesh, 4).count, 0);
        dGeomDestroy(geoms[i]);
    }
    dGeomTriMeshDataDestroy(data);
}
END_TEST

START_TEST(a_trimesh_gets_the_contacts_of_a_gridmesh_in_either_order)
{
    rng random = {test_seed(1)};
    for (int i = 0; i < test_trials(50); i++) {
        twin_geoms_pose(&scene.torus, (rigid){{rng_uniform(&random, 1.5, 2), 0, 0.05}, random_rotation(&random)});
        touches direct = collide_checked(scene.torus.gridmesh, scene.floor.gridmesh, 16);
        touches read = collide_checked(scene.torus.trimesh, scene.floor.gridmesh, 16);
        ck_assert(direct.count > 0 && touches_equal(&direct, &read));
        read = collide_checked(scene.torus.gridmesh, scene.floor.trimesh, 16);
        ck_assert(touches_equal(&direct, &read));
        read = collide_checked(scene.floor.gridmesh, scene.torus.trimesh, 16);
        ck_assert(read.count == direct.count && read.at[0].normal[2] == -direct.at[0].normal[2]);
        ck_assert(read.at[0].side1 == direct.at[0].side2 && read.at[0].side2 == direct.at[0].side1);
    }
}
END_TEST

static double distance_to_corner(dGeomID trimesh, int triangle, vec3d point)
{
    dVector3 c[3];
    dGeomTriMeshGetTriangle(trimesh, triangle, &c[0], &c[1], &c[2]);
    return fmin(fmin(vec3d_distance(VEC3D(c[0]), point), vec3d_distance(VEC3D(c[1]), point)),
                vec3d_distance(VEC3D(c[2]), point));
}

START_TEST(contacts_name_a_triangle_of_each_mesh)
{
    touches found = collide_checked(scene.torus.trimesh, scene.floor.gridmesh, 16);
    ck_assert_int_gt(found.count, 2);
    dGeomID ray = dCreateRay(0, 2);
    for (const dContactGeom *contact = found.at; contact < found.at + found.count; contact++) {
        ck_assert_double_le(distance_to_corner(scene.torus.trimesh, contact->side1, VEC3D(contact->pos)), 0.011);
        dGeomRaySet(ray, contact->pos[0], contact->pos[1], 1, 0, 0, -1);
        ck_assert_int_eq(collide_checked(ray, scene.floor.gridmesh, 1).at[0].side2, contact->side2);
    }
    dGeomDestroy(ray);
}
END_TEST

START_TEST(one_moved_vertex_is_noticed)
{
    for (int vertex = 0; vertex < 288; vertex += 41) {
        ck_assert_double_eq_tol(torus_depth(), 0.01, 1e-6);
        float *z = &scene.torus.data.vertices[vertex][2], before = *z;
        *z = -0.07f;
        dGeomTriMeshDataUpdate(scene.torus.data.data);
        ck_assert_double_eq_tol(torus_depth(), 0.02, 1e-6);
        *z = before;
        dGeomTriMeshDataUpdate(scene.torus.data.data);
    }
}
END_TEST

START_TEST(a_mesh_that_outgrows_odes_bounds_is_noticed)
{
    dGeomSetPosition(scene.torus.trimesh, 0, 0, 0.11f);
    ck_assert_double_lt(torus_depth(), 0);
    for (size_t i = 0; i < 3 * scene.torus.faces.vertex_count; i++)
        scene.torus.data.vertices[i / 3][i % 3] *= 2;
    dGeomTriMeshDataUpdate(scene.torus.data.data);
    ck_assert_double_eq_tol(torus_depth(), 0.01, 1e-6);
}
END_TEST

/* Moves a vertex of the torus, and returns where it was. */
static vec3d move_vertex(size_t vertex, vec3d to)
{
    float *xyz = scene.torus.data.vertices[vertex];
    vec3d before = VEC3D(xyz);
    xyz[0] = (float)to.x, xyz[1] = (float)to.y, xyz[2] = (float)to.z;
    dGeomTriMeshDataUpdate(scene.torus.data.data);
    return before;
}

/* The torus is far from the floor, and each of its six sides faces it in turn. */
START_TEST(one_vertex_that_leaves_odes_bounds_is_noticed)
{
    const vec3d DOWN[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
    quatd turn = _i < 4 ? quatd_about((vec3d){-DOWN[_i].y, DOWN[_i].x, 0}, M_PI_2)
                        : quatd_about((vec3d){1, 0, 0}, _i == 4 ? M_PI : 0);
    twin_geoms_pose(&scene.torus, (rigid){{0.1, 0.2, 1}, turn});
    for (size_t vertex = 5; vertex < 288; vertex += 41) {
        ck_assert_double_lt(torus_depth(), 0);
        vec3d before = move_vertex(vertex, vec3d_scale(DOWN[_i], 1.002));
        ck_assert_double_eq_tol(torus_depth(), 0.002, 1e-5);
        move_vertex(vertex, before);
    }
}
END_TEST

/* A corner of the bounds points down, so the vertices stay within them. Most have no face that meets the floor. */
START_TEST(a_sunk_vertex_that_sinks_further_is_noticed)
{
    const vec3d down = {M_SQRT1_2, M_SQRT1_2, 0};
    twin_geoms_pose(&scene.torus, (rigid){{0.1, 0.2, 0.22}, quatd_about((vec3d){-1, 1, 0}, M_PI_2)});
    int moved = 0;
    for (size_t vertex = 0; vertex < 288; vertex++) {
        if (vec3d_dot(VEC3D(scene.torus.data.vertices[vertex]), down) < 0.26)
            continue;
        ck_assert_double_eq_tol(torus_depth(), 0.09, 1e-5);
        vec3d before = move_vertex(vertex, vec3d_scale(down, 0.32));
        ck_assert_double_eq_tol(torus_depth(), 0.1, 1e-5);
        move_vertex(vertex, before);
        moved++;
    }
    ck_assert_int_gt(moved, 10);
}
END_TEST

/* Within the bounds, only the search near the surface can notice. The floor has hills in the second run. */
START_TEST(a_deforming_trimesh_gets_the_depth_of_its_present_shape)
{
    soup faces = {0};
    _i ? soup_add_bowl(&faces, 4, 0.25) : soup_add_floor(&faces, 4, 4, 0, 0, 0);
    gm_mesh_def def = soup_def(&faces);
    dGeomID ground = gridmesh_geom(&def);
    rng random = {test_seed(2)};
    int trials = test_trials(60), changed = 0;
    for (int i = 0; i < trials; i++) {
        rigid pose = {{rng_uniform(&random, -1, 1), rng_uniform(&random, -1, 1), 0}, random_rotation(&random)};
        pose.position.z = (_i ? bowl_height(pose.position.x, pose.position.y) : 0) + 0.5;
        touches before;
        do {
            pose.position.z -= 0.002;
            geom_set_pose(scene.torus.trimesh, pose);
            before = collide_checked(scene.torus.trimesh, ground, 16);
        } while (!before.count);
        size_t vertex = scene.torus.data.triangles[before.at[0].side1][i % 3];
        dVector3 down;
        dGeomVectorFromWorld(scene.torus.trimesh, 0, 0, i % 2 ? -0.008f : 0.008f, down);
        vec3d old = move_vertex(vertex, vec3d_add(VEC3D(scene.torus.data.vertices[vertex]), VEC3D(down)));
        gm_mesh *mesh = gm_mesh_from_trimesh(scene.torus.trimesh, NULL, NULL);
        dGeomID fresh = gm_geom_create(0, mesh);
        geom_set_pose(fresh, pose);
        double expected = collide_checked(fresh, ground, 16).deepest;
        ck_assert_double_eq_tol(collide_checked(scene.torus.trimesh, ground, 16).deepest, expected, 1e-5);
        changed += fabs(expected - before.deepest) > 1e-4;
        move_vertex(vertex, old);
        dGeomDestroy(fresh);
        gm_mesh_release(mesh);
    }
    ASSERT_SHARE(changed, trials, 0.15);
    dGeomDestroy(ground);
    soup_free(&faces);
}
END_TEST

/* The ground is the trimesh here. One high corner keeps the vertex that rises within the bounds. */
START_TEST(ground_that_rises_under_a_gridmesh_is_noticed)
{
    soup faces = {0};
    soup_add_floor(&faces, 8, 8, 0.25, 0, 0);
    faces.vertices[0][2] = 1;
    twin_geoms ground = twin_geoms_create(faces);
    dGeomSetPosition(scene.torus.gridmesh, 0.25f, 0, 0.1f);
    ck_assert_int_eq(collide_checked(scene.torus.gridmesh, ground.trimesh, 16).count, 0);
    for (size_t i = 0; i < faces.vertex_count; i++)
        if (ground.data.vertices[i][0] == 0 && ground.data.vertices[i][1] == 0)
            ground.data.vertices[i][2] = 0.045f;
    dGeomTriMeshDataUpdate(ground.data.data);
    ck_assert_double_eq_tol(collide_checked(scene.torus.gridmesh, ground.trimesh, 16).deepest, 0.005, 1e-3);
    twin_geoms_free(&ground);
}
END_TEST

static int no_contacts(dGeomID first, dGeomID second, int flags, dContactGeom *contacts, int skip)
{
    (void)first, (void)second, (void)flags, (void)contacts, (void)skip;
    return 0;
}

/* This needs a process of its own, as ODE's collider cannot be put back. */
START_TEST(a_change_is_noticed_without_odes_box_collider)
{
    ck_assert_double_eq_tol(torus_depth(), 0.01, 1e-6);
    dSetColliderOverride(dTriMeshClass, dBoxClass, no_contacts);
    move_vertex(123, (vec3d){0.1, 0.1, -0.07});
    ck_assert_double_eq_tol(torus_depth(), 0.02, 1e-6);
}
END_TEST

START_TEST(data_that_is_built_again_in_place_is_noticed)
{
    ode_mesh *own = &scene.torus.data;
    dTriMeshDataID data = dGeomTriMeshDataCreate();
    for (int round = 0; round < 4; round++) {
        own->vertices[100 + round][2] = -0.07f - 0.01f * (float)round;
        dGeomTriMeshDataBuildSingle(data, own->vertices, 3 * sizeof(float), 288, own->triangles, 3 * (576 - round / 2),
                                    3 * sizeof(dTriIndex));
        dGeomID trimesh = dCreateTriMesh(0, data, 0, 0, 0);
        dGeomSetPosition(trimesh, 0, 0, 0.05f);
        ck_assert_double_eq_tol(collide_checked(trimesh, scene.floor.gridmesh, 16).deepest, 0.02 + 0.01 * round, 1e-6);
        dGeomDestroy(trimesh);
    }
    dGeomTriMeshDataDestroy(data);
}
END_TEST

START_TEST(replaced_data_is_noticed)
{
    for (int round = 0; round < 4; round++) {
        soup faces = {0};
        soup_add_torus(&faces, 0.25, 0.07 + 0.01 * round, 24);
        ode_mesh_free(&scene.torus.data);
        scene.torus.data = ode_mesh_create(&faces);
        dGeomTriMeshSetData(scene.torus.trimesh, scene.torus.data.data);
        ck_assert_double_eq_tol(torus_depth(), 0.02 + 0.01 * round, 1e-6);
        soup_free(&faces);
    }
}
END_TEST

START_TEST(wild_poses_and_vertices_do_no_harm)
{
    scene.torus.data.vertices[3][0] = NAN;
    ck_assert_double_eq_tol(torus_depth(), 0.01, 1e-6);
    dGeomID plane = dCreatePlane(0, 0, 0, 1, 0);
    const dReal wild[] = {NAN, INFINITY, -INFINITY, 1e30f, -1e30f};
    for (int i = 0; i < 10; i++) {
        dMatrix3 turn = {i < 5 ? 1 : wild[i % 5], 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};
        for (int k = 0; k < 2; k++) {
            dGeomID geom = k ? scene.torus.trimesh : scene.torus.gridmesh;
            dGeomSetPosition(geom, 0, 0, i < 5 ? wild[i] : 0);
            dGeomSetRotation(geom, turn);
            ck_assert_int_eq(collide_checked(geom, scene.floor.gridmesh, 16).count, 0);
        }
        collide_checked(scene.torus.gridmesh, plane, 16);
    }
    dGeomDestroy(plane);
}
END_TEST

START_TEST(filters_apply_to_both_meshes)
{
    dGeomID plane = dCreatePlane(0, 0, 0, 1, 0);
    gm_geom_set_filter(_i ? scene.torus.gridmesh : scene.floor.gridmesh, allow_west, NULL);
    touches found = collide_checked(scene.torus.gridmesh, _i == 2 ? plane : scene.floor.gridmesh, 16);
    ck_assert_double_eq_tol(found.deepest, 0.01, 1e-6);
    for (int i = 0; i < found.count; i++)
        ck_assert_double_le(found.at[i].pos[0], 0.005);
    dGeomDestroy(plane);
}
END_TEST

START_TEST(a_buried_body_keeps_its_filter)
{
    gm_mesh_def def = soup_def(&scene.floor.faces);
    def.one_sided = true;
    def.thickness = 1;
    dGeomID ground = gridmesh_geom(&def);
    dGeomSetPosition(scene.torus.gridmesh, 1, 0, -0.5f);
    ck_assert_double_eq_tol(collide_checked(scene.torus.gridmesh, ground, 16).deepest, 0.56, 1e-5);
    gm_geom_set_filter(scene.torus.gridmesh, allow_west, NULL);
    ck_assert_int_eq(collide_checked(scene.torus.gridmesh, ground, 16).count, 0);
    dGeomDestroy(ground);
}
END_TEST

static void *collide_often(void *expected)
{
    bool same = true;
    for (int i = 0; i < 200; i++) {
        touches found = collide_checked(i % 2 ? scene.torus.trimesh : scene.torus.gridmesh, scene.floor.gridmesh, 16);
        same &= fabs(found.deepest - *(double *)expected) < 1e-6;
    }
    return same ? expected : NULL;
}

START_TEST(threads_share_a_body_from_its_first_use)
{
    pthread_t threads[2];
    double depth = 0.01;
    for (int i = 0; i < 2; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, collide_often, &depth), 0);
    for (int i = 0; i < 2; i++) {
        void *result;
        pthread_join(threads[i], &result);
        ck_assert_ptr_nonnull(result);
    }
}
END_TEST

static struct {
    long live, left; /* blocks; the allocation after `left` more is refused */
} heap;

static void *allocate_counted(size_t size, size_t alignment, void *user)
{
    (void)user;
    void *memory = NULL;
    if (heap.left-- == 0 || posix_memalign(&memory, alignment, size) != 0)
        return NULL;
    heap.live++;
    return memory;
}

static void release_counted(void *memory, void *user)
{
    (void)user;
    heap.live -= memory != NULL;
    free(memory);
}

/* Runs `work` on a thread of its own, with allocation number `failing` refused, and checks that nothing is left. */
static void run_counted(void *(*work)(void *), long failing)
{
    heap.live = 0, heap.left = failing;
    gm_set_allocator(&(gm_allocator){allocate_counted, release_counted, NULL});
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, work, NULL), 0);
    pthread_join(thread, NULL);
    gm_set_allocator(NULL);
    ck_assert_int_eq(heap.live, 0);
}

static void *collide_twice(void *unused)
{
    torus_depth();
    if (heap.left < 0)
        ck_assert_double_eq_tol(torus_depth(), 0.01, 1e-6);
    return unused;
}

START_TEST(a_refused_allocation_costs_one_call)
{
    long failing = 0;
    do
        run_counted(collide_twice, failing++);
    while (heap.left < 0);
    ck_assert_int_gt(failing, 10);
}
END_TEST

/* Had the dent been read, the mesh would have been built again. */
static void *dent_the_top(void *unused)
{
    ck_assert_double_eq_tol(torus_depth(), 0.01, 1e-6);
    size_t top = 100;
    while (scene.torus.data.vertices[top][2] < 0.059)
        top++;
    vec3d dent = VEC3D(scene.torus.data.vertices[top]);
    dent.z = 0.05;
    move_vertex(top, dent);
    long left = heap.left;
    ck_assert_double_eq_tol(torus_depth(), 0.01, 1e-6);
    ck_assert((heap.left == left) == (dCheckConfiguration("ODE_EXT_opcode") != 0));
    return unused;
}

START_TEST(triangles_far_from_the_surface_are_not_read) { run_counted(dent_the_top, -1); }
END_TEST

enum { MANY_MESHES = 1000 };

static void *use_many_meshes(void *unused)
{
    static ode_mesh meshes[MANY_MESHES];
    long first = 0;
    for (int i = 0; i < MANY_MESHES; i++) {
        meshes[i].data = dGeomTriMeshDataCreate();
        dGeomTriMeshDataBuildSingle(meshes[i].data, scene.torus.data.vertices, 3 * sizeof(float), 288,
                                    scene.torus.data.triangles, 3 * 576, 3 * sizeof(dTriIndex));
        dGeomTriMeshSetData(scene.torus.trimesh, meshes[i].data);
        ck_assert_double_eq_tol(torus_depth(), 0.01, 1e-6);
        first = i ? first : heap.live;
    }
    ck_assert_int_lt(heap.live, first * MANY_MESHES * 3 / 4);
    dGeomTriMeshSetData(scene.torus.trimesh, scene.torus.data.data);
    for (int i = 0; i < MANY_MESHES; i++)
        ode_mesh_free(&meshes[i]);
    return unused;
}

START_TEST(meshes_that_fall_out_of_use_are_dropped) { run_counted(use_many_meshes, -1); }
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_scene, close_scene);
    tcase_add_loop_test(tests, a_mesh_takes_a_trimeshs_own_frame_and_numbers, 0, 2);
    tcase_add_test(tests, other_geoms_and_empty_trimeshes_are_refused);
    tcase_add_test(tests, a_trimesh_gets_the_contacts_of_a_gridmesh_in_either_order);
    tcase_add_test(tests, contacts_name_a_triangle_of_each_mesh);
    tcase_add_test(tests, one_moved_vertex_is_noticed);
    tcase_add_test(tests, a_mesh_that_outgrows_odes_bounds_is_noticed);
    tcase_add_loop_test(tests, one_vertex_that_leaves_odes_bounds_is_noticed, 0, 6);
    tcase_add_test(tests, a_sunk_vertex_that_sinks_further_is_noticed);
    tcase_add_loop_test(tests, a_deforming_trimesh_gets_the_depth_of_its_present_shape, 0, 2);
    tcase_add_test(tests, ground_that_rises_under_a_gridmesh_is_noticed);
    tcase_add_test(tests, a_change_is_noticed_without_odes_box_collider);
    tcase_add_test(tests, data_that_is_built_again_in_place_is_noticed);
    tcase_add_test(tests, replaced_data_is_noticed);
    tcase_add_test(tests, wild_poses_and_vertices_do_no_harm);
    tcase_add_loop_test(tests, filters_apply_to_both_meshes, 0, 3);
    tcase_add_test(tests, a_buried_body_keeps_its_filter);
    tcase_add_test(tests, threads_share_a_body_from_its_first_use);
    tcase_add_test(tests, a_refused_allocation_costs_one_call);
    tcase_add_test(tests, triangles_far_from_the_surface_are_not_read);
    tcase_add_test(tests, meshes_that_fall_out_of_use_are_dropped);
    return "ODE trimeshes";
}
