/* What cannot be read gets a message that names the cause. */
#include "tests/import/samples.h"
#include "tests/support/suite.h"

#include <string.h>
#include <unistd.h>

static const vec3d HERE = {0, 0, 0};

typedef struct damage {
    sample_kind kind;
    gm_status status;
    const char *old, *replacement, *cause;
} damage;

static const damage damages[] = {
    {SAMPLE_OBJ, GM_ERROR_FORMAT, "f 1 3 4", "f 1 3 9", "line 6: a face uses vertex 9, but the file has 4"},
    {SAMPLE_OBJ, GM_ERROR_FORMAT, "f 1 3 4", "f 0 2 3", "line 6: '0'"},
    {SAMPLE_OBJ, GM_ERROR_FORMAT, "f 1 3 4", "f -5 2 3", "line 6: '-5'"},
    {SAMPLE_OBJ, GM_ERROR_FORMAT, "f 1 3 4\n", "f 1 3", "cut within a face"},
    {SAMPLE_OBJ, GM_ERROR_FORMAT, "2.5000", "nan", "line 2: 'nan'"},
    {SAMPLE_OBJ, GM_ERROR_FORMAT, "2.5000", "1,002.5", "line 2: '1,002.5'"},
    {SAMPLE_OBJ, GM_ERROR_FORMAT, "2.5000", "1e60", "too large"},
    {SAMPLE_OBJ, GM_ERROR_FORMAT, "2.5000", "", "line 2: a vertex needs three numbers"},
    {SAMPLE_OBJ, GM_ERROR_FORMAT, "f ", "l ", "no faces"},
    {SAMPLE_STL, GM_ERROR_FORMAT, "endloop", "vertex 1 1 1\nendloop", "line 8: a facet has 4 vertices"},
    {SAMPLE_STL_BINARY, GM_ERROR_FORMAT, " \2", " \2\1\1\1", "promises 16843010 triangles"},
    {SAMPLE_PLY, GM_ERROR_FORMAT, "vertex 4", "vertex 2000000000", "vertex 5 of 2000000000"},
    {SAMPLE_PLY, GM_ERROR_FORMAT, "3 0 2 3", "2000000000 0 2 3", "line 15: face 2 of 2"},
    {SAMPLE_PLY, GM_ERROR_FORMAT, "3 0 2 3", "4 0 2 3 99", "uses vertex 99"},
    {SAMPLE_PLY, GM_ERROR_FORMAT, "face 2", "face 1", "more data follows"},
    {SAMPLE_PLY, GM_ERROR_FORMAT, "face 2", "face 0", "point cloud"},
    {SAMPLE_PLY, GM_ERROR_FORMAT, "double z", "double w", "x, y and z"},
    {SAMPLE_PLY_BIG, GM_ERROR_FORMAT, "face 2", "face 2000000000", "face 3 of 2000000000"},
    {SAMPLE_DAE, GM_ERROR_FORMAT, "count=\"12\"", "count=\"2000000000\"", "line 5: the count"},
    {SAMPLE_DAE, GM_ERROR_FORMAT, "count=\"12\"", "count=\"0\"", "the accessor reads more"},
    {SAMPLE_DAE, GM_ERROR_FORMAT, "<p>0 1 2 0 2 3</p>", "", "<p> lists"},
    {SAMPLE_DAE, GM_ERROR_FORMAT, "<p>", "<vcount>3 2000000000</vcount><p>", "corner counts"},
    {SAMPLE_DAE, GM_ERROR_FORMAT, "0 2 3</p>", "0 2 4</p>", "index"},
    {SAMPLE_DAE, GM_ERROR_FORMAT, "meter=\"1.0\"", "meter=\"0\"", "line 3: the unit"},
    {SAMPLE_DAE, GM_ERROR_FORMAT, "\"#g\"", "\"other.dae#g\"", "another file"},
    {SAMPLE_DAE, GM_ERROR_FORMAT, "<instance_geometry url=\"#g\"/>", "", "no faces"},
    {SAMPLE_DAE, GM_ERROR_LIMIT, "</node>", "<instance_node url=\"#n\"/></node>", "holds itself"},
    {SAMPLE_GLTF, GM_ERROR_FORMAT, "roof%20data", "absent", "absent.bin"},
    {SAMPLE_GLTF, GM_ERROR_FORMAT, "\"count\": 6", "\"count\": 2000000000", "accessor 0"},
    {SAMPLE_GLTF, GM_ERROR_FORMAT, "5126", "5122", "quantization"},
    {SAMPLE_GLTF, GM_ERROR_FORMAT, "\"2.0\"", "\"1.0\"", "glTF 2"},
    {SAMPLE_GLTF, GM_ERROR_FORMAT, "[1]", "[1, 1]", "two parents"},
    {SAMPLE_GLTF, GM_ERROR_LIMIT, "\"mesh\": 0", "\"children\": [0]", "holds itself"},
};

START_TEST(names_the_cause)
{
    const damage *harm = &damages[_i];
    sample file = sample_replace(roof_sample(harm->kind, HERE), harm->old, harm->replacement);
    assert_refused(sample_names[harm->kind], file, harm->status, harm->cause);
}
END_TEST

/* A cut may spare all the faces, and OBJ has no way to show one between lines. */
START_TEST(never_misreads_a_cut_file)
{
    sample file = roof_sample((sample_kind)_i, HERE);
    for (; file.size > 0; file.size--) {
        gm_model model;
        gm_error error;
        if (gm_model_load(&model, sample_write(sample_names[_i], file), NULL, &error))
            assert_roof(model, HERE, 0);
        else
            ck_assert_int_eq(error.status, GM_ERROR_FORMAT);
    }
}
END_TEST

START_TEST(says_what_to_do_about_draco)
{
    sample file = sample_replace(roof_sample(SAMPLE_GLTF, HERE), "\"bufferView\": 0,", "");
    file =
        sample_replace(file, "\"attributes\"", "\"extensions\": {\"KHR_draco_mesh_compression\": {}}, \"attributes\"");
    assert_refused("roof.gltf", file, GM_ERROR_FORMAT, "Draco, which Assimp cannot decode; export it again");
}
END_TEST

/* The indices are 0 1 2 3 4 5 or 0 1 2 3 4 6, of six vertices, as a list, a strip and a fan. */
START_TEST(refuses_a_gltf_index_out_of_range)
{
    bool damaged = _i % 2;
    sample mode = {0}, buffer = {0};
    sample_print(&mode, "\"indices\": 1, \"mode\": %d, \"attributes\"", 4 + _i / 2);
    sample_print(&buffer, "72}, {\"uri\": \"data:application/octet-stream;base64,%s\", \"byteLength\": 6}]}",
                 damaged ? "AAECAwQG" : "AAECAwQF");
    sample file = sample_replace(roof_sample(SAMPLE_GLTF, HERE), "\"attributes\"", mode.bytes);
    file = sample_replace(file, "72}]}", buffer.bytes);
    file = sample_replace(file, "72}],", "72}, {\"buffer\": 1, \"byteLength\": 6}],");
    file =
        sample_replace(file, "\"VEC3\"}",
                       "\"VEC3\"}, {\"bufferView\": 1, \"componentType\": 5121, \"count\": 6, \"type\": \"SCALAR\"}");
    if (damaged) {
        assert_refused("roof.gltf", file, GM_ERROR_FORMAT, "a vertex that is not there");
        return;
    }
    gm_model model = sample_load("roof.gltf", file, NULL);
    ck_assert_uint_eq(model.triangle_count, _i ? 4 : 2);
    gm_model_free(&model);
}
END_TEST

START_TEST(refuses_instances_that_multiply)
{
    sample nodes = {0};
    for (int i = 0; i < 40; i++)
        sample_print(&nodes, "<node id=\"n%d\"><instance_node url=\"#n%d\"/><instance_node url=\"#n%d\"/></node>", i,
                     i + 1, i + 1);
    sample_print(&nodes, "</visual_scene>");
    assert_refused("roof.dae", sample_replace(roof_sample(SAMPLE_DAE, HERE), "</visual_scene>", nodes.bytes),
                   GM_ERROR_LIMIT, "more than 1000000 nodes");
}
END_TEST

START_TEST(refuses_deep_nesting)
{
    sample xml = {0}, json = {0};
    for (int i = 0; i < 1500; i++) {
        sample_print(&xml, "<node>");
        sample_print(&json, "[[");
    }
    assert_refused("deep.dae", xml, GM_ERROR_LIMIT, "nested too deeply");
    assert_refused("deep.gltf", json, GM_ERROR_FORMAT, "depth");
}
END_TEST

START_TEST(refuses_what_is_no_mesh)
{
    sample page = {0}, pointer = {0};
    sample_print(&page, "<html><body>Not found</body></html>\n");
    sample_print(&pointer, "version https://git-lfs.github.com/spec/v1\n");
    assert_refused(sample_names[_i], page, GM_ERROR_FORMAT, "");
    assert_refused(sample_names[_i], pointer, GM_ERROR_FORMAT, "git lfs pull");
    assert_refused(sample_names[_i], (sample){0}, GM_ERROR_FORMAT, "empty");
}
END_TEST

START_TEST(refuses_wrong_paths_and_options)
{
    gm_error error;
    sample file = roof_sample(SAMPLE_OBJ, HERE);
    assert_refused("roof.fbx", file, GM_ERROR_FORMAT, ".obj, .stl");
    ck_assert(!gm_mesh_import("absent.obj", NULL, &error) && error.status == GM_ERROR_FILE);
    ck_assert_str_eq(error.message, "absent.obj: No such file or directory");
    ck_assert(!gm_mesh_import(NULL, NULL, NULL));
    ck_assert(!gm_mesh_import(sample_write("roof.obj", file), &(gm_import_options){.unit = NAN}, &error));
    ck_assert_int_eq(error.status, GM_ERROR_INPUT);
    ck_assert(truncate("roof.obj", GM_MAX_FILE_BYTES + 1) == 0 && !gm_mesh_import("roof.obj", NULL, &error));
    ck_assert_int_eq(error.status, GM_ERROR_LIMIT);
}
END_TEST

const char *add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, names_the_cause, 0, sizeof damages / sizeof *damages);
    tcase_add_loop_test(tests, never_misreads_a_cut_file, SAMPLE_STL, SAMPLE_KINDS);
    tcase_add_test(tests, says_what_to_do_about_draco);
    tcase_add_loop_test(tests, refuses_a_gltf_index_out_of_range, 0, 6);
    tcase_add_test(tests, refuses_instances_that_multiply);
    tcase_add_test(tests, refuses_deep_nesting);
    tcase_add_loop_test(tests, refuses_what_is_no_mesh, 0, SAMPLE_TEXT_KINDS);
    tcase_add_test(tests, refuses_wrong_paths_and_options);
    return "damaged files";
}
