/* The fuzzer's queries, from seeds: any mesh and any pose or size give finite answers or none. */
#include "common/body_shape.h"
#include "tests/fuzz/exercise.h"
#include "tests/mesh/meshes.h"

START_TEST(random_meshes_and_wild_queries_keep_the_promises)
{
    size_t found = 0, refused = 0;
    for (int trial = 0; trial < test_trials(1500); trial++) {
        rng random = {test_seed((uint64_t)trial)};
        uint8_t text[900];
        for (size_t i = 0; i < sizeof text; i++)
            text[i] = i > 400 && rng_below(&random, 16) == 0 ? 255 : (uint8_t)rng_next(&random);
        script in = {text, text + sizeof text};
        gm_mesh *mesh = scripted_mesh(&in);
        found += mesh ? scripted_queries(&in, mesh, false) : 0;
        refused += !mesh;
        gm_mesh_release(mesh);
    }
    ck_assert(found > (size_t)test_trials(5000) && refused > (size_t)test_trials(50));
}
END_TEST

/* What aborts ODE's own trimesh or makes it lose its floor. */
START_TEST(a_floor_among_junk_holds_every_shape_after_the_arrays_are_gone)
{
    soup faces = {0};
    uint32_t lost = soup_add_vertex(&faces, NAN, 1e30, 0), spot = soup_add_vertex(&faces, 0.3, 0.2, 0);
    for (int i = 0; i < 5000; i++)
        soup_add_triangle(&faces, spot, spot, spot + (uint32_t)(i % 20));
    soup_add_floor(&faces, 4, 4, 1, 0, 0);
    gm_mesh *mesh = build(&faces);
    memset(faces.vertices[lost], 0, faces.vertex_count * sizeof *faces.vertices);
    soup_free(&faces);
    dGeomID floor = gm_geom_create(0, mesh);

    body_shape *shape = body_shape_create(&(body_def){(body_kind)_i, 0.25, 0.3, {0.4, 0.3, 0.2}, 8, NULL});
    dGeomID body = body_shape_geom(shape, 0);
    rng random = {test_seed(3)};
    for (int i = 0; i < test_trials(100); i++) {
        dGeomSetPosition(body, (dReal)rng_uniform(&random, -1.5, 1.5), (dReal)rng_uniform(&random, -1.5, 1.5),
                         (dReal)(body_shape_reach(shape, (vec3d){0, 0, -1}) - 0.01));
        dContactGeom contacts[16];
        int count = dCollide(body, floor, 16, contacts, sizeof *contacts);
        ck_assert_int_gt(count, 0);
        for (const dContactGeom *contact = contacts; contact < contacts + count; contact++) {
            double corners[3][3];
            ck_assert(fabs(contact->depth - 0.01) < 1e-5 && contact->normal[2] > 0.99999);
            ck_assert(contact->side2 >= 5000 && gm_mesh_get_triangle(mesh, contact->side2, corners));
            vec3d point = VEC3D(contact->pos);
            for (int corner = 0; corner < 3; corner++)
                ck_assert(vec3d_cross(vec3d_sub(VEC3D(corners[corner]), point),
                                      vec3d_sub(VEC3D(corners[(corner + 1) % 3]), point))
                              .z > -1e-4);
        }
    }
    dGeomDestroy(body);
    dGeomDestroy(floor);
    body_shape_destroy(shape);
    gm_mesh_release(mesh);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, random_meshes_and_wild_queries_keep_the_promises);
    tcase_add_loop_test(tests, a_floor_among_junk_holds_every_shape_after_the_arrays_are_gone, 0, BODY_MESH);
    return "wild input";
}
