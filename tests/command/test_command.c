/* The command, run as a user runs it. `make test` says how in the variable GRIDMESH. */
#include "tests/import/samples.h"
#include "tests/support/suite.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* What it printed, on either stream. */
static sample run(const char *arguments, int status)
{
    ck_assert_ptr_nonnull(getenv("GRIDMESH"));
    sample line = {0}, output = {0};
    sample_print(&line, "$GRIDMESH 2>&1 %s", arguments);
    FILE *pipe = popen(line.bytes, "r");
    ck_assert_ptr_nonnull(pipe);
    output.size = fread(output.bytes, 1, sizeof output.bytes - 1, pipe);
    int ending = pclose(pipe);
    ck_assert_msg(WIFEXITED(ending) && WEXITSTATUS(ending) == status, "%s: %.999s", arguments, output.bytes);
    return output;
}

static json_t *run_for_json(const char *arguments)
{
    sample output = run(arguments, 0);
    json_t *result = json_loads(output.bytes, 0, NULL);
    ck_assert_msg(result, "not JSON: %.999s", output.bytes);
    return result;
}

static double number(const json_t *object, const char *key)
{
    ck_assert_msg(json_is_number(json_object_get(object, key)), "no number '%s'", key);
    return json_number_value(json_object_get(object, key));
}

static void write_roof(sample_kind kind) { sample_write(sample_names[kind], roof_sample(kind, (vec3d){0, 0, 0})); }

static const struct {
    const char *arguments;
    int status;
    const char *says;
} conversations[] = {
    {"--version", 0, "gridmesh " GM_VERSION},
    {"--help", 0, "drop [FILE]"},
    {"", 2, "Usage"},
    {"dorp", 2, "'dorp' is not a command"},
    {"drop --help", 0, "--unit"},
    {"drop --bodies 0", 2, "--bodies takes"},
    {"info", 2, "name a mesh file"},
    {"info roof.obj", 0, "input_triangles  2"},
    {"info roof.obj --unit furlong", 2, "not 'furlong'"},
    {"info roof.obj absent.stl", 1, "absent.stl: No such file"},
    {"info roof.obj >/dev/full", 1, "cannot write"},
    {"info roof.dae --up y", 0, "states that Z is up"},
    {"cook roof.obj", 2, "OUT.gmesh"},
    {"cook roof.obj -o roof.obj", 2, "must end in .gmesh"},
    {"cook roof.obj -o absent/roof.gmesh", 1, "absent/roof.gmesh"},
};

START_TEST(answers_and_exits_as_documented)
{
    write_roof(SAMPLE_OBJ);
    write_roof(SAMPLE_DAE);
    sample output = run(conversations[_i].arguments, conversations[_i].status);
    ck_assert_msg(strstr(output.bytes, conversations[_i].says), "%.999s", output.bytes);
}
END_TEST

START_TEST(info_gives_json_for_any_file_name)
{
    sample_write("\"é\xE9.STL", roof_sample(SAMPLE_STL, (vec3d){0, 0, 0}));
    json_t *info = run_for_json("--json info --unit cm --up y *.STL");
    ck_assert_str_eq(json_string_value(json_object_get(info, "file")), u8"\"é\uFFFD.STL");
    ck_assert_double_eq(number(info, "input_triangles"), 2);
    ck_assert_double_eq(number(info, "open_edges"), 4);
    ck_assert_double_eq_tol(json_number_value(json_array_get(json_object_get(info, "bounds_max"), 2)), 0.02, 1e-6);
    json_decref(info);
}
END_TEST

START_TEST(a_cooked_file_stands_in_for_its_source)
{
    write_roof(SAMPLE_OBJ);
    run("cook roof.obj --thickness 0.5 --scale 10 -o roof.GMESH", 0);
    json_t *source = run_for_json("info roof.obj --thickness 0.5 --scale 10 --json");
    json_t *cooked = run_for_json("info roof.GMESH --json");
    const char *const keys[] = {"input_triangles", "bounds_min", "bounds_max", "grid_cells", "one_sided", "thickness"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        ck_assert_msg(json_equal(json_object_get(source, keys[i]), json_object_get(cooked, keys[i])), "%s", keys[i]);
    run("drop roof.GMESH --bodies 5 --steps 5", 0);
    json_decref(source);
    json_decref(cooked);
}
END_TEST

START_TEST(drop_loses_no_body_in_its_own_level)
{
    json_t *result = run_for_json("drop --bodies 40 --steps 240 --json");
    json_t *ours = json_object_get(result, "gridmesh"), *theirs = json_object_get(result, "trimesh");
    ck_assert_double_eq(number(ours, "bodies_lost"), 0);
    ck_assert_double_gt(number(ours, "contacts"), 40 * 60);
    ck_assert_double_gt(number(theirs, "contacts"), 40 * 60);
    json_decref(result);
}
END_TEST

START_TEST(drop_needs_ground)
{
    sample wall = {0};
    sample_print(&wall, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    sample_write("wall.obj", wall);
    sample output = run("drop wall.obj", 1);
    ck_assert_ptr_nonnull(strstr(output.bytes, "pass --up z"));
    run("drop wall.obj --up z --bodies 5 --steps 5", 0);
}
END_TEST

const char *add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, answers_and_exits_as_documented, 0, sizeof conversations / sizeof *conversations);
    tcase_add_test(tests, info_gives_json_for_any_file_name);
    tcase_add_test(tests, a_cooked_file_stands_in_for_its_source);
    tcase_add_test(tests, drop_loses_no_body_in_its_own_level);
    tcase_add_test(tests, drop_needs_ground);
    return "command";
}
