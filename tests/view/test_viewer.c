/* The viewer from its command line and its keys, on scenes and meshes written for each test. */
#include "tests/support/suite.h"
#include "tests/view/canvas.h"
#include "view/controls.h"
#include "view/render/headless.h"

#include <string.h>
#include <unistd.h>

#define WORDS(...) ((const char *[]){__VA_ARGS__, NULL})

/* A crate that has sunk 1 cm into the floor, turned by 45 degrees; a falling ball; a ray; and a roof on high. */
static const char yard[] =
    "{\"version\": 1, \"seconds\": 1, \"world\": {\"parts\": [{\"type\": \"floor\", \"size\": [8, 8], \"cell\": 0.25},"
    "  {\"type\": \"floor\", \"size\": [1, 1], \"position\": [-2, -2, 3]}]},"
    " \"bodies\": [{\"shape\": {\"type\": \"box\", \"size\": [1.3, 0.4, 0.4]}, \"lowest_z\": -0.01, \"yaw\": 45},"
    "  {\"shape\": \"ball\", \"position\": [2, -2, 1], \"velocity\": [1, 0, 0]}],"
    " \"rays\": [{\"origin\": [-3, 2, 1], \"direction\": [1, 0, -1], \"length\": 5}]}";

typedef struct fixture {
    char folder[32], path[64];
    document file;
    viewer app;
} fixture;

static fixture *write_file(const char *name, const char *text)
{
    fixture *test = zeroed_array(1, sizeof *test);
    snprintf(test->folder, sizeof test->folder, "/tmp/gridmesh-view-XXXXXX");
    ck_assert_ptr_nonnull(mkdtemp(test->folder));
    snprintf(test->path, sizeof test->path, "%s/%s", test->folder, name);
    FILE *out = fopen(test->path, "w");
    ck_assert_ptr_nonnull(out);
    fputs(text, out);
    fclose(out);
    return test;
}

static view_options options_for(const fixture *test, const char **words)
{
    const char *arguments[32] = {"gridmesh view", test->path, "--size", "200x150", "--no-text"};
    int count = 5;
    while (*words)
        arguments[count++] = *words++;
    return read_view_options(count, (char **)arguments);
}

static viewer *show(fixture *test, const char **words)
{
    view_options options = options_for(test, words);
    ck_assert(document_open(&test->file, &options));
    headless_open();
    ck_assert(viewer_open(&test->app, &test->file, &options));
    viewer_draw(&test->app);
    return &test->app;
}

static void finish(fixture *test)
{
    if (test->app.file) {
        viewer_close(&test->app);
        ck_assert_uint_eq(glGetError(), GL_NO_ERROR);
        headless_close();
    }
    document_close(&test->file);
    ck_assert(unlink(test->path) == 0 && rmdir(test->folder) == 0);
    free(test);
}

static void press(viewer *app, unsigned key)
{
    ck_assert(press_key(app, key, false));
    viewer_seek(app, INFINITY);
    viewer_draw(app);
}

static rgb colour_on(const viewer *app, vec3d point)
{
    snapshot picture = take_snapshot(&app->gpu);
    vec3d place = place_in_picture(&app->view, point);
    rgb colour = colour_at(picture, place.x, place.y);
    free(picture.pixels);
    return colour;
}

static void click_on(viewer *app, vec3d point)
{
    vec3d place = place_in_picture(&app->view, point);
    viewer_click(app, place.x, place.y);
    viewer_draw(app);
}

static void check_picking(viewer *app)
{
    vec3d on_floor = {1.3, 2.1, 0}, on_roof = {-2.1, -1.8, 3}, corners[3];
    click_on(app, on_floor);
    ck_assert_double_lt(vec3d_distance(VEC3D(app->picked.hit.point), on_floor), 1e-4);
    ck_assert(document_face(app->file, app->file->tiles.items, app->picked.hit.triangle, corners));
    ck_assert_double_lt(vec3d_distance(corners[0], on_floor), 0.36);

    click_on(app, on_roof);
    ck_assert_double_eq_tol(app->picked.hit.point[2], 3, 1e-4);
    press(app, 'x');
    click_on(app, on_roof);
    ck_assert_double_eq_tol(app->picked.hit.point[2], 0, 1e-4);
    vec3d place = place_in_picture(&app->view, VEC3D(app->picked.hit.point));
    press(app, KEY_ESCAPE);
    ck_assert_double_eq_tol(renderer_probe(&app->gpu, place.x, place.y).depth, place.z, 0.05);

    click_on(app, (vec3d){2, -2, 1});
    ck_assert(app->body == 1 && app->picked.tile == -1);
}

static void check_layers(viewer *app)
{
    ck_assert_uint_ge(app->frame->contact_count, 4);
    vec3d marked[] = {app->frame->contacts[0].point, {-2, 2, 0}, {3, 3, 0}};
    for (layer shown = LAYER_CONTACTS; shown <= LAYER_CELLS; shown++) {
        rgb before = colour_on(app, marked[shown]);
        press(app, '1' + shown);
        ck_assert_double_gt(colour_difference(before, colour_on(app, marked[shown])), 0.1);
        press(app, '1' + shown);
    }
}

static void check_stages(viewer *app)
{
    click_on(app, (vec3d){0, 0, 0.39});
    press(app, 'f');
    press(app, '1' + LAYER_STAGES);
    ck_assert(app->body == 0 && app->traced);
    ck_assert(app->fates[FATE_FAILED_AABB] > 0 && app->fates[FATE_FAILED_BOX] > 0 && app->fates[FATE_TOUCHED] > 0);

    /* The crate is 1.3 by 0.4, so its AABB reaches 0.6; a face reaches 0.19 from its middle. */
    vec3d nearest = {0, 0, 0};
    for (size_t i = 0; i < app->content.patches.count; i++) {
        const patch *face = &app->content.patches.items[i];
        vec3d middle = vec3d_mix(face->corners[0], vec3d_mix(face->corners[1], face->corners[2], 0.5), 2.0 / 3);
        vec3d local = rigid_to_local(app->frame->poses[0], middle);
        double from_crate = fmax(fabs(local.x) - 0.65, fabs(local.y) - 0.2);
        double from_aabb = fmax(fabs(middle.x), fabs(middle.y)) - 0.6;
        ck_assert(face->colour != COLOUR_FAILED_AABB || from_aabb > 0);
        ck_assert(face->colour != COLOUR_FAILED_BOX || (from_crate > 0 && from_aabb < 0.19));
        ck_assert((face->colour != COLOUR_UNTOUCHED && face->colour != COLOUR_TOUCHED) || from_crate < 0.19);
        if (face->colour == COLOUR_FAILED_AABB && middle.y < nearest.y)
            nearest = middle;
    }
    press(app, 'l');
    ck_assert_double_lt(colour_difference(colour_on(app, nearest), COLOUR_FAILED_AABB), 0.06);
}

START_TEST(clicks_and_layers_show_what_is_there)
{
    fixture *test = write_file("yard.json", yard);
    viewer *app = show(test, WORDS("--layers", "none", "--camera", "-80,70,15,0,0,0", "--size", "400x400"));
    check_layers(app);
    check_stages(app);
    press(app, 'r');
    check_picking(app);
    finish(test);
}
END_TEST

START_TEST(keys_step_play_follow_and_flip)
{
    fixture *test = write_file("yard.json", yard);
    viewer *app = show(test, WORDS("--step", "40", "--body", "1", "--follow", "--size", "48x32"));
    rigid at_40 = app->frame->poses[1];
    ck_assert_uint_eq(renderer_probe(&app->gpu, 24, 16).id, 2);
    press(app, KEY_END);
    ck_assert_int_eq(app->frame->step, 60);
    ck_assert_uint_eq(renderer_probe(&app->gpu, 24, 16).id, 2);
    press(app, KEY_RIGHT);
    press(app, KEY_LEFT);
    ck_assert_int_eq(app->frame->step, 59);

    size_t own_contacts = app->frame->contact_count;
    press(app, 't');
    ck_assert(app->file->engine == SCENE_TRIMESH && app->frame->step == 59);
    ck_assert_uint_gt(app->frame->contact_count, own_contacts);
    press(app, 't');

    press(app, KEY_HOME);
    press(app, '+');
    press(app, ' ');
    pass_time(app, 20.25 / 60);
    press(app, 'h');
    ck_assert_int_eq(app->frame->step, 40);
    ck_assert_mem_eq(&app->frame->poses[1], &at_40, sizeof at_40);
    pass_time(app, 10);
    ck_assert(!app->playing && app->wanted_step == 60);
    finish(test);
}
END_TEST

START_TEST(forgotten_and_recorded_frames_are_the_same)
{
    fixture *test = write_file("yard.json", yard);
    view_options options = options_for(test, WORDS("--png", "unused.png", "--engine", "trimesh"));
    ck_assert(document_open(&test->file, &options));
    timeline *line = document_timeline(&test->file);
    rigid at_45 = timeline_seek(line, 45, INFINITY)->poses[1];

    fixture *copy = write_file("yard.jsonl", "");
    gm_error error;
    recorder *out = recorder_open(copy->path, test->file.scene, SCENE_TRIMESH, false, &error);
    for (int step = 0; step <= 50; step++)
        recorder_add(out, timeline_seek(line, step, INFINITY));
    ck_assert(recorder_close(out, &error));
    ck_assert_uint_eq(line->frames.count, 1);
    ck_assert_mem_eq(&timeline_seek(line, 45, INFINITY)->poses[1], &at_45, sizeof at_45);

    options = options_for(copy, WORDS("--run", "0"));
    ck_assert(document_open(&copy->file, &options));
    line = document_timeline(&copy->file);
    ck_assert(copy->file.engine == SCENE_TRIMESH && !line->sim && line->last_step == 50);
    ck_assert_double_lt(vec3d_distance(timeline_seek(line, 45, 0)->poses[1].position, at_45.position), 1e-6);
    finish(copy);
    finish(test);
}
END_TEST

START_TEST(ten_thousand_bodies_take_as_few_draw_calls_as_eight)
{
    static const char *const shapes[] = {"ball", "crate", "walker", "log", "wheel", "drum", "hull", "meshbox"};
    int calls[2];
    for (int many = 0; many < 2; many++) {
        char text[2048] = "{\"version\": 1, \"seconds\": 0, \"solver\": {\"bodies_collide\": false},"
                          " \"world\": {\"parts\": [{\"type\": \"floor\", \"size\": [200, 200]}]}, \"bodies\": [";
        for (int i = 0; i < 8; i++)
            snprintf(text + strlen(text), sizeof text - strlen(text),
                     "{\"shape\": \"%s\", \"position\": [%d, -50, 0], \"lowest_z\": -0.001, \"copies\": [%s, 1],"
                     " \"spacing\": [2, 1, 0]}%s",
                     shapes[i], 20 * i - 80, many ? "10, 125" : "1, 1", i < 7 ? "," : "]}");
        fixture *test = write_file("crowd.json", text);
        viewer *app = show(test, WORDS("--size", "64x48"));
        ck_assert_uint_eq(app->content.bodies.count, many ? 10000 : 8);
        calls[many] = app->gpu.batch.draw_calls;
        finish(test);
    }
    ck_assert_int_eq(calls[1], calls[0]);
    ck_assert_int_le(calls[1], 11);
}
END_TEST

/* A box whose faces point inward. */
static fixture *write_room(double size, double offset)
{
    char text[1024] = "";
    for (int i = 0; i < 8; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "v %.17g %.17g %.17g\n", offset + size * (i & 1),
                 offset + size * (i >> 1 & 1), size * (i >> 2));
    snprintf(text + strlen(text), sizeof text - strlen(text),
             "f 1 2 4 3\nf 5 7 8 6\nf 1 3 7 5\nf 2 6 8 4\nf 1 5 6 2\nf 3 4 8 7\n");
    return write_file("room.obj", text);
}

START_TEST(the_first_view_looks_into_a_room_of_any_size)
{
    static const double sizes[] = {1e-4, 1e6, 8}, offsets[] = {0, 0, 5e6};
    double size = sizes[_i], offset = offsets[_i];
    fixture *test = write_room(size, offset);
    viewer *app = show(test, WORDS("--up", "z"));
    double top = INFINITY, bottom = 0;
    for (int i = 0; i < 8; i++) {
        vec3d corner = {offset + size * (i & 1), offset + size * (i >> 1 & 1), size * (i >> 2)};
        vec3d place = place_in_picture(&app->view, corner);
        ck_assert(place.x > 0 && place.x < 200 && place.y > 0 && place.y < 150 && place.z > 0);
        top = fmin(top, place.y);
        bottom = fmax(bottom, place.y);
    }
    ck_assert_double_gt(bottom - top, 0.85 * 150);
    vec3d floor = place_in_picture(&app->view, (vec3d){offset + size / 2, offset + size / 2, 0});
    ck_assert_double_eq_tol(renderer_probe(&app->gpu, floor.x, floor.y).depth, floor.z, 0.01 * size);
    finish(test);
}
END_TEST

START_TEST(wrong_options_are_refused)
{
    static const char *const mistakes[][3] = {{"--size", "0x9"},       {"--size", "99999x99"}, {"--size", "640"},
                                              {"--camera", "1,2,3,4"}, {"--camera", "0,91"},   {"--camera", "nan,0"},
                                              {"--camera", "0,0,0"},   {"--layers", "edges,"}, {"--engine", "bullet"},
                                              {"--pick", "1"},         {"--step", "-1"},       {"second.obj"}};
    ck_assert_ptr_nonnull(freopen("/dev/null", "w", stderr));
    options_for(&(fixture){.path = "first.obj"}, (const char **)mistakes[_i]);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, clicks_and_layers_show_what_is_there);
    tcase_add_test(tests, keys_step_play_follow_and_flip);
    tcase_add_test(tests, forgotten_and_recorded_frames_are_the_same);
    tcase_add_test(tests, ten_thousand_bodies_take_as_few_draw_calls_as_eight);
    tcase_add_loop_test(tests, the_first_view_looks_into_a_room_of_any_size, 0, 3);
    tcase_add_loop_exit_test(tests, wrong_options_are_refused, 2, 0, 12);
    return "viewer";
}
