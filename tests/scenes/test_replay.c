/* `gridmesh replay` as users run it: it passes what is right, and fails what is not with the reason. */
#include "common/cli.h"
#include "replay/baseline.h"
#include "replay/collision.h"
#include "replay/command.h"
#include "tests/scenes/sample.h"
#include "tests/support/suite.h"

#include <ftw.h>
#include <unistd.h>

static char folder[] = "/tmp/gridmesh-replay-XXXXXX";

static void enter_folder(void) { ck_assert(mkdtemp(folder) && chdir(folder) == 0); }

static int remove_entry(const char *path, const struct stat *status, int kind)
{
    (void)status;
    return kind == FTW_F ? remove(path) : 0;
}

static void leave_folder(void)
{
    ftw(".", remove_entry, 4);
    remove("baselines");
    ck_assert_int_eq(remove(folder), 0);
    memset(strchr(folder, 0) - 6, 'X', 6);
}

static void write_file(const char *path, const char *quoted)
{
    char *text = with_double_quotes(quoted);
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
    free(text);
}

/* Runs the command with options separated by commas, and looks for `expected` in all that it prints. */
static void replay(const char *options, int status, const char *expected)
{
    char line[256], output[4096] = "", *rest = line, *argv[16];
    snprintf(line, sizeof line, "replay,%s", options);
    int argc = 0;
    while ((argv[argc] = strsep(&rest, ",")))
        argc++;
    FILE *capture = tmpfile();
    fflush(stdout);
    int kept[] = {dup(STDOUT_FILENO), dup(STDERR_FILENO)};
    dup2(fileno(capture), STDOUT_FILENO);
    dup2(fileno(capture), STDERR_FILENO);
    int result = command_replay(argc, argv);
    for (int i = 0; i < 2; i++) {
        dup2(kept[i], STDOUT_FILENO + i);
        close(kept[i]);
    }
    rewind(capture);
    ck_assert(fread(output, 1, sizeof output - 1, capture) > 0 && fclose(capture) == 0);
    ck_assert_msg(result == status && strstr(output, expected), "%s: status %d, and it printed: %s", options, result,
                  output);
}

#define SCENE(world, body, rest) "{'version': 1, 'seconds': 1, 'world': {" world "}, 'bodies': [{" body "}], " rest "}"
#define FLOOR_AT(z) "'parts': [{'type': 'floor', 'size': [20, 20], 'cell': 1, 'position': [0, 0, " #z "]}]"
#define ROLLING "'shape': 'ball', 'position': [-5, 0.3, 0.249], 'velocity': [5, 0, 0], 'rolls': true"
#define SMOOTH "'expect': [{'measure': 'vertical_speed', 'max': 0.005}]"

START_TEST(the_engine_decides_whether_a_ball_bumps)
{
    write_file("s.json", SCENE(FLOOR_AT(0), ROLLING, SMOOTH));
    replay("s.json", 0, "ok   s.json: 0 of 1 cases");
    replay("s.json,--engine=ideal", 0, "ok");
    replay("s.json,--engine=trimesh", 1, "body 0: vertical_speed is");
    replay("s.json,--engine=trimesh,--json", 1, "\"passed\": false");
    replay("none.json,s.json", 1, "none.json: No such file");
}
END_TEST

/* Each step of a free fall loses half the square of the speed that it adds. */
START_TEST(energy_counts_height_speed_and_spin)
{
    write_file("s.json", SCENE(FLOOR_AT(-9), "'shape': 'ball', 'velocity': [1, 2, 3], 'spin': [4, 5, 6]",
                               "'expect': [{'measure': 'energy_gain', 'take': 'last', 'min': 0}]"));
    replay("s.json", 1, "last energy_gain is -0.802");

    /* A ball that slides until it rolls keeps five sevenths of its energy, and two of those are in its spin. */
    write_file("s.json", SCENE(FLOOR_AT(0), "'shape': 'ball', 'lowest_z': -0.001, 'velocity': [7, 0, 0]",
                               "'expect': [{'measure': 'energy_gain', 'take': 'last', 'min': -7.05, 'max': -6.95}]"));
    replay("s.json", 0, "ok");
}
END_TEST

START_TEST(both_bodies_of_a_pair_have_its_depth)
{
    write_file("s.json", SCENE(FLOOR_AT(-9), "'shape': 'ball', 'copies': [2, 1, 1], 'spacing': [0.4, 0, 0]",
                               "'expect': [{'measure': 'body_depth', 'until': 0, 'min': 0.099, 'max': 0.101}]"));
    replay("s.json", 0, "ok");
}
END_TEST

START_TEST(a_mesh_body_is_a_gridmesh_only_on_that_engine)
{
    write_file(
        "s.json",
        SCENE(
            FLOOR_AT(0),
            "'shape': {'type': 'mesh', 'geom': 'gridmesh', 'parts': [{'type': 'ring', 'radius': 2, 'tube_radius': 1}]}",
            SMOOTH));
    gm_error error;
    scene_file *file = scene_load("s.json", &error);
    scene_stage stage = {0};
    ck_assert_msg(file && stage_load(&stage, file, 0, &error), "%s", error.message);
    for (int engine = 0; engine < SCENE_ENGINE_COUNT; engine++) {
        collision geoms;
        ck_assert(collision_create(&geoms, &stage, (scene_engine)engine, &error));
        ck_assert_int_eq(dGeomGetClass(geoms.body_geoms[0]) == dTriMeshClass, engine != SCENE_GRIDMESH);
        collision_free(&geoms);
    }
    stage_free(&stage);
    scene_free(file);
}
END_TEST

/* A ball falls freely for 60 steps, so step n has the speed 9.81 n / 60. On the ideal floor, higher up, it lands. */
static const char *const rules[][2] = {
    {"'measure': 'speed', 'max': 1", "step 7, body 0: speed is 1.145, over 1"},
    {"'measure': 'speed', 'min': 9, 'from': 0.5", "step 30, body 0: speed is 4.905, under 9"},
    {"'measure': 'speed', 'max': 0, 'take': 'last', 'until': 0.5", "last speed is 4.905"},
    {"'measure': 'speed', 'max': 0, 'take': 'mean'", "mean speed is 4.905"},
    {"'measure': 'vertical_acceleration', 'max': 0, 'take': 'rms', 'from': 0.1", "is 9.81"},
    {"'measure': 'lowest_z', 'max': 0, 'take': 'peak'", "peak lowest_z is 0.75"},
    {"'measure': 'airborne', 'max': 0", "step 0, body 0: airborne is 1"},
    {"'measure': 'ideal_distance', 'max': 1", "ideal_distance is 1.0"},
    {"'measure': 'z', 'take': 'last', 'near_ideal': 0.5", "averages -3.987, not within 50% of the 0.2489 on ideal"},
    {"'measure': 'ray_misses', 'max': 0", "step 0: ray_misses is 1"},
};

START_TEST(each_kind_of_expectation_can_fail)
{
    char scene[512];
    snprintf(scene, sizeof scene,
             SCENE(FLOOR_AT(-9) ", 'ideal': [{'type': 'floor', 'size': [1, 1]}]",
                   "'shape': 'ball', 'position': [0, 0, 1]",
                   "'rays': [{'direction': [0, 0, -1], 'length': 8}], 'expect': [{%s}]"),
             rules[_i][0]);
    write_file("s.json", scene);
    replay("s.json", 1, rules[_i][1]);
}
END_TEST

START_TEST(passing_a_face_is_seen)
{
    write_file("s.json", SCENE(FLOOR_AT(0), "'shape': 'ball', 'position': [0, 0, 1], 'velocity': [0, 0, -200]",
                               "'vary': {'guard': [true, false]}, 'solver': {'guard': '$guard'},"
                               "'expect': [{'measure': 'crossings', 'max': 0}]"));
    replay("s.json", 1, "s.json --case 'guard=false' --run 0: step 1, body 0: crossings is 1");
    replay("s.json,--case=guard=true", 0, "0 of 1 cases");
}
END_TEST

START_TEST(a_baseline_notices_a_changed_contact)
{
    write_file("s.json", SCENE(FLOOR_AT(0), ROLLING, SMOOTH));
    replay("s.json,--update-baselines", 0, "ok");
    replay("s.json", 0, "8 recorded frames match");
    write_file("s.json", SCENE(FLOOR_AT(0.0003), ROLLING, "'runs': 1"));
    replay("s.json", 1, "differs from the baseline: body 0, new contact 0 at");
    write_file("s.json", SCENE(FLOOR_AT(-1), ROLLING, SMOOTH));
    replay("s.json,--update-baselines", 1, "not written, as its scene fails");
    replay("s.json", 1, "recorded contact 0");
}
END_TEST

START_TEST(a_recording_replays_without_its_scene_file)
{
    write_file("a floor \xc3\xa9.OBJ", "v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n");
    write_file("my scene.JSON", SCENE("'parts': [{'type': 'file', 'path': 'a floor \xc3\xa9.OBJ'}]",
                                      "'shape': 'crate', 'lowest_z': -0.001", SMOOTH));
    replay("my scene.JSON,--record=r.JSONL", 0, "ok");
    ck_assert_int_eq(remove("my scene.JSON"), 0);
    replay("r.JSONL", 0, "61 recorded frames match");
    write_file("a floor \xc3\xa9.OBJ", "v -9 0 -9\nv -9 0 9\nv 9 0 9\nf 1 2 3\n");
    replay("r.JSONL", 1, "step 0 differs from the recording: body 0,");
}
END_TEST

START_TEST(frames_differ_by_what_holds_the_body)
{
    scene_contact corners[4], others[4];
    for (int i = 0; i < 4; i++)
        corners[i] = others[3 - i] = (scene_contact){{i & 1, i >> 1, 0}, {0, 0, 1}, 0.001, .other = -1, .triangle = i};
    scene_frame before = {.body_count = 1, .contacts = corners, .contact_count = 4}, now = before;
    now.contacts = others;
    char difference[DIFFERENCE_SIZE];
    ck_assert(frames_agree(&before, &now, difference));
    now.contact_count = 3;
    ck_assert(!frames_agree(&before, &now, difference) && strstr(difference, "as far out"));
    now.contact_count = 4;
    others[0].normal = vec3d_unit((vec3d){0.1, 0, 1});
    ck_assert(!frames_agree(&before, &now, difference));
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_folder, leave_folder);
    tcase_add_test(tests, the_engine_decides_whether_a_ball_bumps);
    tcase_add_test(tests, energy_counts_height_speed_and_spin);
    tcase_add_test(tests, both_bodies_of_a_pair_have_its_depth);
    tcase_add_test(tests, a_mesh_body_is_a_gridmesh_only_on_that_engine);
    tcase_add_loop_test(tests, each_kind_of_expectation_can_fail, 0, sizeof rules / sizeof *rules);
    tcase_add_test(tests, passing_a_face_is_seen);
    tcase_add_test(tests, a_baseline_notices_a_changed_contact);
    tcase_add_test(tests, a_recording_replays_without_its_scene_file);
    tcase_add_test(tests, frames_differ_by_what_holds_the_body);
    return "replay";
}
