/* Scene files and recordings: what is read, what is refused, and what the message says. */
#include "replay/baseline.h"
#include "tests/scenes/sample.h"
#include "tests/support/suite.h"

#include <stdlib.h>

static scene_file *parse(const char *quoted, gm_error *error)
{
    char *text = with_double_quotes(quoted);
    scene_file *file = scene_parse(text, strlen(text), "s.json", error);
    free(text);
    return file;
}

#define START "{'version': 1, 'seconds': 1, "
#define FLOOR START "'world': {'parts': [{'type': 'floor', 'size': [4, 4]}]}"
#define BALL FLOOR ", 'bodies': [{'name': 'a', 'shape': 'ball'}]"
#define TEN "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]"

static const char *const mistakes[][2] = {
    {"", "s.json:1:0: not valid JSON"},
    {"{\n'version': 1,\n}", "s.json:3:1: not valid JSON"},
    {"{'version': 1, 'version': 1}", "duplicate object key"},
    {"[]", "s.json: expected an object, not an array"},
    {"{'version': 2}", "is a version 2 scene"},
    {START "'world': {}}", "s.json: world.parts: missing"},
    {FLOOR ", 'secnds': 1}", "s.json: unknown key \"secnds\"; the keys here are version, about,"},
    {FLOOR ", 'a\\nb': 1}", "unknown key \"a?b\""},
    {FLOOR ", 'solver': {'rate': '60'}}", "solver.rate: expected a number from 1 to 100000, not \"60\""},
    {FLOOR ", 'runs': 1.5}", "runs: expected a whole number from 1 to 100000, not 1.5"},
    {START "'world': {'parts': [{'type': 'flor'}]}}", "world.parts[0].type: expected one of floor, wall,"},
    {START "'world': {'parts': [{'type': 'box', 'size': [1, 1]}]}}", "size: has 2 items; expected 3"},
    {START "'world': {'parts': [{'type': 'floor', 'size': [1, 1], 'cell': 1e-9}]}}", "2e+18 triangles; the limit is"},
    {START "'world': {'parts': [{'type': 'lathe', 'points': [[1, 0], [-1, 1]]}]}}", "points[1]: a radius may not be"},
    {START "'world': {'parts': [{'type': 'lathe', 'points': [[0, 0], [0, 1]]}]}}", "nor the line run along the axis"},
    {START "'world': {'parts': [{'type': 'ring', 'radius': 1, 'tube_radius': 1}]}}", "tube_radius: must be under 1"},
    {FLOOR ", 'bodies': [{'shape': {'type': 'sphere', 'radius': -1}}]}", "bodies[0].shape.radius: expected a number"},
    {FLOOR ", 'bodies': [{'shape': 'ball', 'copies': [999, 999, 999]}]}", "bodies: makes more than 20000 bodies"},
    {BALL ", 'joints': [{'type': 'ball', 'body': 'a', 'to': 'b'}]}", "joints[0].to: no body is named \"b\""},
    {BALL ", 'joints': [{'type': 'hinge', 'body': 'a', 'axis': [0, 0, 0]}]}", "axis: expected three numbers that are"},
    {BALL ", 'expect': [{'measure': 'z'}]}", "expect[0]: needs a limit"},
    {BALL ", 'expect': [{'measure': 'z', 'min': 0, 'from': 2}]}", "expect[0].from: expected a number from 0 to 1"},
    {BALL ", 'expect': [{'measure': 'ray_misses', 'max': 0}]}", "the scene has no rays"},
    {FLOOR ", 'runs': '$n'}", "runs: \"vary\" does not define $n"},
    {FLOOR ", 'runs': '$n', 'vary': {'n': [1, 0]}}", "s.json (n=0): runs: expected"},
    {FLOOR ", 'runs': '$n', 'vary': {'n': [1, 1]}}", "vary.n: has the alternative 1 twice"},
    {FLOOR ", 'vary': {'n': [1, 2]}}", "vary: nothing refers to \"$n\""},
    {FLOOR ", 'runs': '$n.runs', 'vary': {'n': {'a': {'runs': 1}, 'b': {'rnus': 2}}}}",
     "nothing refers to \"$n.rnus\""},
    {FLOOR ", 'vary': {'a': " TEN ", 'b': " TEN ", 'c': " TEN ", 'd': " TEN "}}", "makes more than 4096 cases"},
    {FLOOR ", 'rays': [[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]}", "is nested more than 16 deep"},
};

START_TEST(a_mistake_gets_its_place_and_cause)
{
    gm_error error;
    ck_assert_ptr_null(parse(mistakes[_i][0], &error));
    ck_assert_msg(strstr(error.message, mistakes[_i][1]), "the message is: %s", error.message);
}
END_TEST

START_TEST(variables_multiply_into_cases)
{
    gm_error error;
    scene_file *file =
        parse(FLOOR ", 'vary': {'n': [2, 3], 'b': {'ball': {'mass': 5}, 'log': {}, 'drum': {'mass': null}}},"
                    "'runs': '$n', 'bodies': [{'shape': '$b.name', 'mass': '$b.mass'}]}",
              &error);
    ck_assert_msg(file, "%s", error.message);
    ck_assert_uint_eq(scene_case_count(file), 6);
    ck_assert_uint_eq(scene_find_case(file, "b=log n=3", 0), 4);
    ck_assert_uint_eq(scene_find_case(file, "b=lo", 0), 6);
    const body_kind kinds[] = {BODY_SPHERE, BODY_CAPSULE, BODY_CYLINDER};
    for (size_t i = 0; i < 6; i++) {
        scene_setup setup;
        ck_assert(setup_read(&setup, file, i, &error));
        ck_assert_int_eq(setup.runs, i < 3 ? 2 : 3);
        ck_assert_int_eq(setup.groups[0].shape.kind, kinds[i % 3]);
        ck_assert_double_eq(setup.groups[0].mass, i % 3 ? 10 : 5);
        setup_free(&setup);
    }
    scene_free(file);
}
END_TEST

START_TEST(a_scene_saved_on_windows_is_the_same)
{
    gm_error error;
    scene_file *file = parse("\xef\xbb\xbf{\r\n\t'version':\t1,\r\n\t'seconds': 0.5, 'about': 'caf\xc3\xa9',\r\n"
                             "\t'world': {'parts': [{'type': 'demo_level'}]}\r\n}\r\n",
                             &error);
    ck_assert_msg(file, "%s", error.message);
    scene_setup setup;
    ck_assert(setup_read(&setup, file, 0, &error));
    ck_assert_int_eq(setup.steps, 30);
    setup_free(&setup);
    scene_free(file);
}
END_TEST

START_TEST(endless_input_is_refused)
{
    gm_error error;
    scene_recording recording;
    ck_assert_ptr_null(scene_load("/dev/zero", &error));
    ck_assert_int_eq(error.status, GM_ERROR_LIMIT);
    ck_assert(!recording_load(&recording, "/dev/zero", NULL, &error));
    ck_assert_int_eq(error.status, GM_ERROR_LIMIT);
}
END_TEST

/* These two files stand for what users have stored: they must stay as they are, and keep opening. */
#define STORED_SCENE "tests/scenes/version_1.json"
#define STORED_RECORDING "tests/scenes/version_1.jsonl"

START_TEST(version_1_files_open_whole)
{
    gm_error error;
    scene_recording recording;
    ck_assert_msg(recording_load(&recording, STORED_RECORDING, NULL, &error), "%s", error.message);
    ck_assert_int_eq(recording.engine, SCENE_IDEAL);
    ck_assert_uint_eq(recording.frame_count, 4);

    scene_file *file = scene_load(STORED_SCENE, &error);
    scene_stage stage = {0};
    ck_assert_msg(file && stage_load(&stage, file, recording.frames[0].case_index, &error), "%s", error.message);
    ck_assert_str_eq(stage.label, "shape=log");
    simulation *sim = simulation_start(&stage, SCENE_IDEAL, recording.frames[0].run, &error);
    for (const scene_frame *frame = recording.frames; frame < recording.frames + 4; frame++, simulation_step(sim)) {
        char difference[DIFFERENCE_SIZE];
        ck_assert_uint_ge(frame->contact_count, 3);
        ck_assert(frame->ray_count == 1 && frame->rays[0].hit);
        for (size_t body = 0; body < 2; body++)
            ck_assert_double_lt(
                vec3d_distance(frame->poses[body].position, simulation_frame(sim)->poses[body].position), 1e-4);
        ck_assert_msg(frames_agree(frame, simulation_frame(sim), difference), "%s", difference);
    }
    simulation_free(sim);
    stage_free(&stage);
    scene_free(file);
    recording_free(&recording);
}
END_TEST

START_TEST(a_recording_cut_anywhere_is_refused)
{
    static char text[1 << 13];
    FILE *whole = fopen(STORED_RECORDING, "rb");
    size_t size = fread(text, 1, sizeof text, whole);
    fclose(whole);
    for (size_t kept = 1; kept <= size; kept++) {
        FILE *stream = fmemopen(text, kept, "rb");
        gm_error error;
        scene_recording recording;
        if (recording_read(&recording, stream, "r.jsonl", NULL, &error) != (kept >= size - 1))
            ck_abort_msg("%zu of %zu bytes: %s", kept, size, error.message);
        recording_free(&recording);
        fclose(stream);
    }
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_mistake_gets_its_place_and_cause, 0, sizeof mistakes / sizeof *mistakes);
    tcase_add_test(tests, variables_multiply_into_cases);
    tcase_add_test(tests, a_scene_saved_on_windows_is_the_same);
    tcase_add_test(tests, endless_input_is_refused);
    tcase_add_test(tests, version_1_files_open_whole);
    tcase_add_test(tests, a_recording_cut_anywhere_is_refused);
    return "scene files";
}
