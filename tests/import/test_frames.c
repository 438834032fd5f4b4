/* Units, axes, nodes, polygons and materials. */
#include "common/random.h"
#include "tests/import/samples.h"
#include "tests/support/suite.h"

static const vec3d HERE = {0, 0, 0};

static vec3d corner(const gm_model *model, size_t triangle, int i)
{
    return VEC3D(model->vertices[model->triangles[triangle][i]]);
}

static double upward_area(const gm_model *model, size_t triangle)
{
    vec3d a = corner(model, triangle, 0);
    return vec3d_cross(vec3d_sub(corner(model, triangle, 1), a), vec3d_sub(corner(model, triangle, 2), a)).z / 2;
}

/* The roof's third corner is (2.5, 2, 1.25) in a file with Z up. */
static void assert_third_corner(gm_model model, vec3d expected)
{
    ck_assert_double_le(vec3d_distance(corner(&model, 0, 2), expected), 1e-12);
    gm_model_free(&model);
}

START_TEST(options_apply_where_the_file_states_nothing)
{
    const gm_import_options options = {.up = GM_UP_Y, .unit = 0.01, .scale = 2};
    sample dae = roof_sample(SAMPLE_DAE, HERE);
    sample silent = sample_replace(dae, "<unit meter=\"1.0\"/><up_axis>Z_UP</up_axis>", "");
    assert_third_corner(sample_load("a.stl", roof_sample(SAMPLE_STL, HERE), &options), (vec3d){0.05, -0.025, 0.04});
    assert_third_corner(sample_load("a.dae", silent, &options), (vec3d){0.05, -0.025, 0.04});
    assert_third_corner(sample_load("a.dae", dae, &options), (vec3d){5, 4, 2.5});
    assert_third_corner(sample_load("a.glb", roof_sample(SAMPLE_GLB, HERE), &options), (vec3d){5, 4, 2.5});
}
END_TEST

START_TEST(uses_the_frame_that_a_dae_states)
{
    sample dae = roof_sample(SAMPLE_DAE, HERE);
    assert_third_corner(sample_load("a.dae", sample_replace(dae, "Z_UP", "Y_UP"), NULL), (vec3d){2.5, -1.25, 2});
    assert_third_corner(sample_load("a.dae", sample_replace(dae, "Z_UP", "X_UP"), NULL), (vec3d){-2, -1.25, 2.5});
    assert_third_corner(sample_load("a.dae", sample_replace(dae, "1.0\"/>", "0.0254\"/>"), NULL),
                        (vec3d){0.0635, 0.0508, 0.03175});
}
END_TEST

START_TEST(places_instances_and_keeps_mirrored_fronts_outside)
{
    sample file = sample_replace(roof_sample(SAMPLE_DAE, HERE), "</visual_scene>",
                                 "<node><translate>10 0 0</translate><node><scale>-2 1 1</scale>"
                                 "<instance_node url=\"#n\"/></node></node></visual_scene>");
    gm_model model = sample_load("a.dae", file, NULL);
    ck_assert_uint_eq(model.triangle_count, 4);
    ck_assert_double_eq(upward_area(&model, 2), 5);
    ck_assert_double_eq(vec3d_distance(corner(&model, 2, 1), (vec3d){5, 2, 1.25}), 0);
    gm_model_free(&model);
}
END_TEST

static void assert_area(sample file, double area)
{
    gm_model model = sample_load("a.obj", file, &(gm_import_options){.up = GM_UP_Z});
    for (size_t i = 0; i < model.triangle_count; i++)
        area -= fabs(upward_area(&model, i));
    ck_assert_double_eq_tol(area, 0, 1e-3);
    gm_model_free(&model);
}

/* Skylines: concave, with many corners in a row, and far from the origin for odd seeds. */
START_TEST(cuts_polygons_without_gaps_or_overlaps)
{
    rng random = {test_seed((uint64_t)_i)};
    const int columns = 1 + (int)rng_below(&random, 12);
    const double x = _i % 2 * 5412345.3;
    sample file = {0};
    double area = 0;
    int corners = 0;
    for (int i = 0; i <= columns; i++, corners++)
        sample_print(&file, "v %.3f 0 0\n", x + 0.125 * i);
    for (int i = columns, before = 0; i > 0; i--, corners++) {
        int height = 1 + (int)rng_below(&random, 3);
        if (height != before) {
            sample_print(&file, "v %.3f %d 0\n", x + 0.125 * i, height);
            corners++;
        }
        sample_print(&file, "v %.3f %d 0\n", x + 0.125 * (i - 1), height);
        area += 0.125 * height;
        before = height;
    }
    sample_print(&file, "f");
    for (int i = 0, first = (int)rng_below(&random, (uint32_t)corners); i < corners; i++)
        sample_print(&file, " %d", 1 + (first + i) % corners);
    assert_area(file, area);
}
END_TEST

START_TEST(leaves_the_hole_of_a_bridged_polygon_open)
{
    static const int outline[] = {1, 2, 2, 3, 4, 1, 5, 8, 7, 6, 5};
    const int count = sizeof outline / sizeof *outline;
    sample file = {0};
    sample_print(&file, "v 0 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\nv 1 1 0\nv 3 1 0\nv 3 3 0\nv 1 3 0\nf");
    for (int i = 0; i < count; i++)
        sample_print(&file, " %d", outline[(_i + i) % count]);
    assert_area(file, 12);
}
END_TEST

START_TEST(gives_materials_to_the_mesh)
{
    sample file = sample_replace(roof_sample(SAMPLE_OBJ, HERE), "f 1 2", "usemtl wet grass\nf 1 2");
    gm_model model = sample_load("a.obj", sample_replace(file, "f 1 3", "usemtl ice\nf 1 3"), NULL);
    gm_mesh *mesh = gm_mesh_import("a.obj", NULL, NULL);
    ck_assert_str_eq(model.material_names[gm_mesh_get_material(mesh, 0)], "wet grass");
    ck_assert_str_eq(model.material_names[gm_mesh_get_material(mesh, 1)], "ice");
    gm_mesh_release(mesh);
    gm_model_free(&model);
}
END_TEST

const char *add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_test(tests, options_apply_where_the_file_states_nothing);
    tcase_add_test(tests, uses_the_frame_that_a_dae_states);
    tcase_add_test(tests, places_instances_and_keeps_mirrored_fronts_outside);
    tcase_add_loop_test(tests, cuts_polygons_without_gaps_or_overlaps, 0, test_trials(100));
    tcase_add_loop_test(tests, leaves_the_hole_of_a_bridged_polygon_open, 0, 11);
    tcase_add_test(tests, gives_materials_to_the_mesh);
    return "frames and faces";
}
