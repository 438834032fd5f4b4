/* Files as people really save them give the same triangles as clean ones. */
#include "tests/import/samples.h"
#include "tests/support/suite.h"

#include <ctype.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

static const vec3d HERE = {0, 0, 0};

static void assert_same(sample_kind kind, sample file)
{
    assert_roof(sample_load(sample_names[kind], file, NULL), HERE, 0);
}

START_TEST(reads_each_format_under_any_name)
{
    sample file = roof_sample((sample_kind)_i, HERE);
    assert_same((sample_kind)_i, file);
    char name[64];
    snprintf(name, sizeof name, "Größe 100%% 屋根 \xE9.%s", sample_names[_i]);
    for (char *c = strrchr(name, '.'); *c; c++)
        *c = (char)toupper(*c);
    assert_roof(sample_load(name, file, NULL), HERE, 0);
}
END_TEST

START_TEST(ignores_how_text_is_saved)
{
    sample_kind kind = (sample_kind)_i;
    sample file = roof_sample(kind, HERE), marked = {0}, wide = {.bytes = "\xFF\xFE", .size = 2 + 2 * file.size};
    const char *const line_ends[] = {"\r\n", "\r", "\n\n", " \n", "\n  ", "\n\t"};
    for (size_t i = 0; i < sizeof line_ends / sizeof *line_ends; i++)
        assert_same(kind, sample_replace(file, "\n", line_ends[i]));
    assert_same(kind, sample_replace(file, " ", "\t"));
    sample_print(&marked, "\xEF\xBB\xBF%s", file.bytes);
    assert_same(kind, marked);
    for (size_t i = 0; i < file.size; i++)
        wide.bytes[2 + 2 * i] = file.bytes[i];
    assert_same(kind, wide);
    file.size--;
    assert_same(kind, file);
}
END_TEST

START_TEST(ignores_the_locale)
{
    const vec3d shift = {3000.25, 0.5, 0};
    sample file = roof_sample((sample_kind)_i, shift);
    ck_assert_msg(setlocale(LC_ALL, "de_DE.ISO-8859-1"), "LOCPATH lacks the locale that `make test` compiles");
    gm_model model = sample_load(sample_names[_i], file, NULL);
    ck_assert_str_eq(localeconv()->decimal_point, ",");
    setlocale(LC_ALL, "C");
    assert_roof(model, shift, 0);
}
END_TEST

typedef struct variant {
    sample_kind kind;
    const char *old, *replacement;
} variant;

static const variant variants[] = {
    {SAMPLE_OBJ, ".", ","},
    {SAMPLE_OBJ, "2.5000", ".25E+01"},
    {SAMPLE_OBJ, "\n", " # note C:\\\n"},
    {SAMPLE_OBJ, "0\n", "0 1 0 0 1\n"},
    {SAMPLE_OBJ, "f 1 2 3\nf 1 3 4", "f -4 -3 -2 -1"},
    {SAMPLE_OBJ, "f 1 2 3", "vt nan\nvn -1.#IND 0 0\nf 1/1/1 2//7 3/9"},
    {SAMPLE_OBJ, "f 1 2 3", "f 1 \\\n2\\\n3"},
    {SAMPLE_OBJ, "f 1 3", "l 1 2 3\np 4\nf 1 2\ng\no two words\ns 1\nf 1 3"},
    {SAMPLE_OBJ, "f 1 3", "mtllib not here.mtl\nusemtl\nusemtl red\nf 1 3"},
    {SAMPLE_STL, ".", ","},
    {SAMPLE_STL, "vertex", "VERTEX"},
    {SAMPLE_STL, "roof", "my vertex facet"},
    {SAMPLE_STL, "normal 0 0 1", "normal -nan(ind) -1.#IND00 nan"},
    {SAMPLE_STL, "endfacet\nfacet", "endfacet\nendsolid\nsolid\nfacet"},
    {SAMPLE_PLY, "2.5", "2,5"},
    {SAMPLE_PLY, "property double y", "comment between\nobj_info x\nproperty float32 y"},
    {SAMPLE_PLY, "vertex_indices", "vertex_index"},
    {SAMPLE_PLY, "end_header\n", "element edge 0\nproperty int vertex1\nend_header\n"},
    {SAMPLE_PLY_LITTLE, "\n", "\r\n"},
    {SAMPLE_DAE, "1.0\"/>", "1,0\"/>"},
    {SAMPLE_DAE, "2.5", "2,5"},
    {SAMPLE_DAE, "<instance_geometry",
     "<matrix>\r\n 1 0 0 0\r\n 0 1 0 0\r\n 0 0 1 0\r\n 0 0 0 1\r\n</matrix><instance_geometry"},
    {SAMPLE_DAE, "<library_geometries>",
     "<library_effects><effect id=\"e\"><profile_COMMON><technique><blinn><diffuse><color> 0 0 0 1 "
     "</color></diffuse></blinn></technique></profile_COMMON></effect></library_effects><library_geometries>"},
    {SAMPLE_DAE, "id=\"n\"", "id=\"n\" name=\"Gr\xF6\xDF\""},
    {SAMPLE_DAE, "</mesh>",
     "<lines count=\"1\"><input semantic=\"VERTEX\" source=\"#v\" offset=\"0\"/><p>0 1</p></lines></mesh>"},
    {SAMPLE_GLTF, "%20", " "},
    {SAMPLE_GLTF, "\"primitives\": [", "\"primitives\": [{\"mode\": 1, \"attributes\": {\"POSITION\": 0}},"},
    {SAMPLE_GLTF, "\"primitives\": [", "\"primitives\": [{\"mode\": 0, \"attributes\": {\"POSITION\": 0}},"},
};

START_TEST(reads_what_exporters_write)
{
    const variant *change = &variants[_i];
    assert_same(change->kind, sample_replace(roof_sample(change->kind, HERE), change->old, change->replacement));
}
END_TEST

START_TEST(skips_other_ply_elements_and_empty_faces)
{
    sample file = sample_replace(roof_sample(SAMPLE_PLY, HERE), "face 2", "face 4");
    file = sample_replace(file, "element vertex", "element camera 1\nproperty list uchar float at\nelement vertex");
    file = sample_replace(file, "end_header\n", "end_header\n2 7 8\n");
    sample_print(&file, "0\n2 0 1\n");
    assert_same(SAMPLE_PLY, file);
}
END_TEST

START_TEST(reads_a_binary_ply_whatever_its_first_byte)
{
    sample file = roof_sample(SAMPLE_PLY_LITTLE, HERE);
    char *first = strstr(file.bytes, "end_header\n") + strlen("end_header\n");
    for (int byte = 0; byte <= ' '; byte++) {
        *first = (char)byte;
        assert_same(SAMPLE_PLY_LITTLE, file);
    }
}
END_TEST

START_TEST(reads_a_padded_binary_stl)
{
    sample file = roof_sample(SAMPLE_STL_BINARY, HERE);
    sample_print(&file, "\r\n");
    assert_same(SAMPLE_STL_BINARY, file);
}
END_TEST

/* As floats, these would be up to a quarter of a metre out. */
START_TEST(keeps_map_coordinates)
{
    const vec3d shifts[] = {{431234.5678, 5412345.6789, 312.25}, {-8238310.2345, -1023.9999, 4096}};
    for (int i = 0; i < 2; i++)
        assert_roof(sample_load(sample_names[_i], roof_sample((sample_kind)_i, shifts[i]), NULL), shifts[i], 1e-4);
}
END_TEST

START_TEST(keeps_a_far_dae_node)
{
    sample file = sample_replace(roof_sample(SAMPLE_DAE, HERE), "<instance_geometry",
                                 "<translate>4.312345678e5 5412345.6789 54123457</translate><instance_geometry");
    assert_roof(sample_load("roof.dae", file, NULL), (vec3d){431234.5678, 5412345.6789, 54123457}, 1e-4);
}
END_TEST

const char *add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, reads_each_format_under_any_name, 0, SAMPLE_KINDS);
    tcase_add_loop_test(tests, ignores_how_text_is_saved, 0, SAMPLE_TEXT_KINDS);
    tcase_add_loop_test(tests, ignores_the_locale, 0, SAMPLE_KINDS);
    tcase_add_loop_test(tests, reads_what_exporters_write, 0, sizeof variants / sizeof *variants);
    tcase_add_test(tests, skips_other_ply_elements_and_empty_faces);
    tcase_add_test(tests, reads_a_binary_ply_whatever_its_first_byte);
    tcase_add_test(tests, reads_a_padded_binary_stl);
    tcase_add_loop_test(tests, keeps_map_coordinates, 0, SAMPLE_STL_BINARY);
    tcase_add_test(tests, keeps_a_far_dae_node);
    return "ordinary files";
}
