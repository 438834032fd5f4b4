#include "controls.h"

enum { BIG_STEP = 10 };
#define SLOWEST (1.0 / 64)
#define FASTEST 16.0

static const char *const view_keys[] = {"Drag\torbit",
                                        "Right or Shift drag\tpan",
                                        "Wheel\tzoom towards the pointer",
                                        "Click, Esc\tpick a face or a body, or let go",
                                        "C\tcentre on the picked point",
                                        "A, R\tshow all, or the first view again",
                                        "X, Up, Down\tcut away the top, and move the cut",
                                        "B\thide back faces",
                                        "L\tline drawing",
                                        "P\tprint the options for this view",
                                        "H, Q\tthese keys, quit"};

static const char *const step_keys[] = {"Space\tplay or pause",
                                        "Left, Right\tone step, or ten with Shift",
                                        "Home, End, the bar\tgo to the start, the end or any step",
                                        "-, +\tslower, faster",
                                        "Tab, F\tchoose the next body, follow it",
                                        "T\tflip between gridmesh and ODE's trimesh"};

void describe_controls(const viewer *app, card *box)
{
    card_heading(box, "View");
    for (size_t i = 0; i < sizeof view_keys / sizeof *view_keys; i++)
        card_add(box, NO_SWATCH, "%s", view_keys[i]);
    card_heading(box, "Layers");
    for (int i = 0; i < LAYER_COUNT; i++)
        card_add(box, NO_SWATCH, "%d\t%s: %s", i + 1, layer_names[i], app->layers[i] ? "on" : "off");
    if (!document_has_steps(app->file))
        return;
    card_heading(box, "Steps");
    for (size_t i = 0; i < sizeof step_keys / sizeof *step_keys; i++)
        card_add(box, NO_SWATCH, "%s", step_keys[i]);
}

static void print_scene_options(const viewer *app)
{
    if (app->file->stage.label[0]) {
        printf(" --case '");
        for (const char *letter = app->file->stage.label; *letter; letter++)
            printf(*letter == '\'' ? "'\\%c'" : "%c", *letter);
        printf("'");
    }
    printf(" --run %d --step %d --engine %s", app->file->run, app->frame->step, scene_engine_names[app->file->engine]);
    if (app->body >= 0)
        printf(" --body %d%s", app->body, app->following ? " --follow" : "");
}

static void print_options(const viewer *app)
{
    const camera *view = &app->view;
    int digits = 6 + (int)fmax(0, log10(vec3d_length(view->target) / view->distance));
    printf("--size %dx%d --camera %.6g,%.6g,%.6g,%.*g,%.*g,%.*g --back-faces %s --layers", view->width, view->height,
           view->azimuth, view->elevation, view->distance, digits, view->target.x, digits, view->target.y, digits,
           view->target.z, app->look.hide_back_faces ? "hide" : "show");
    int shown = 0;
    for (int i = 0; i < LAYER_COUNT; i++)
        if (app->layers[i])
            printf("%c%s", shown++ ? ',' : ' ', layer_names[i]);
    printf("%s%s", shown ? "" : " none", app->look.line_drawing ? " --lines" : "");
    if (isfinite(app->look.cut_height))
        printf(" --cut %.*g", digits, app->look.cut_height);
    if (document_has_steps(app->file))
        print_scene_options(app);
    printf("\n");
    fflush(stdout);
}

static void move_cut(viewer *app, double share)
{
    double height = isfinite(app->look.cut_height) ? app->look.cut_height : app->look.highest;
    height += share * fmin(app->look.highest - app->look.lowest, app->view.distance);
    app->look.cut_height = height >= app->look.highest ? INFINITY : fmax(height, app->look.lowest);
}

static void toggle_cut(viewer *app)
{
    double height = (app->look.lowest + app->look.highest) / 2;
    if (app->body >= 0)
        height = app->frame->poses[app->body].position.z + 2 * item_reach(&app->figures.bodies[app->body]);
    app->look.cut_height = isfinite(app->look.cut_height) ? INFINITY : height;
}

static void centre_on_pick(viewer *app)
{
    if (app->picked.tile < 0)
        return;
    app->following = false;
    app->view.distance = vec3d_distance(camera_pose(&app->view).position, VEC3D(app->picked.hit.point));
    app->view.target = VEC3D(app->picked.hit.point);
}

static void return_to_first_view(viewer *app)
{
    app->first_view.width = app->view.width;
    app->first_view.height = app->view.height;
    app->view = app->first_view;
}

static void flip_engine(viewer *app)
{
    gm_error error;
    if (document_use_engine(app->file, app->file->engine == SCENE_GRIDMESH ? SCENE_TRIMESH : SCENE_GRIDMESH, &error))
        viewer_seek(app, 0);
    else
        snprintf(app->notice, sizeof app->notice, "%s", error.message);
}

static void pause_at(viewer *app, double step)
{
    app->playing = false;
    app->wanted_step = fmax(0, fmin(step, document_timeline(app->file)->last_step));
}

static bool press_step_key(viewer *app, unsigned key, bool shift)
{
    int bodies = (int)app->frame->body_count, last_step = document_timeline(app->file)->last_step;
    if (key == ' ') {
        app->wanted_step = app->playing ? app->frame->step : app->wanted_step < last_step ? app->wanted_step : 0;
        app->playing = !app->playing;
    } else if (key == KEY_LEFT || key == KEY_RIGHT) {
        pause_at(app, floor(app->wanted_step) + (key == KEY_LEFT ? -1 : 1) * (shift ? BIG_STEP : 1));
    } else if (key == KEY_HOME || key == KEY_END) {
        pause_at(app, key == KEY_HOME ? 0 : last_step);
    } else if (key == '-' || key == '+' || key == '=') {
        app->speed = key == '-' ? fmax(SLOWEST, app->speed / 2) : fmin(FASTEST, app->speed * 2);
    } else if (key == KEY_TAB && bodies > 0) {
        app->body = shift ? (app->body > 0 ? app->body : bodies) - 1 : (app->body + 1) % bodies;
    } else if (key == 'f' && app->following) {
        app->following = false;
    } else if (key == 'f') {
        viewer_follow(app);
    } else if (key == 't') {
        flip_engine(app);
    } else {
        return false;
    }
    return true;
}

static void let_go(viewer *app)
{
    if (!app->shows_keys) {
        app->picked.tile = app->body = -1;
        app->following = false;
    }
    app->shows_keys = false;
}

bool press_key(viewer *app, unsigned key, bool shift)
{
    app->notice[0] = 0;
    if (key >= '1' && key < '1' + LAYER_COUNT) {
        app->layers[key - '1'] = !app->layers[key - '1'];
    } else if (key == 'a' || key == 'r') {
        app->following = false;
        (key == 'a' ? frame_everything : return_to_first_view)(app);
    } else if (key == KEY_UP || key == KEY_DOWN) {
        move_cut(app, (key == KEY_UP ? 0.02 : -0.02) * (shift ? 5 : 1));
    } else if (key == 'x') {
        toggle_cut(app);
    } else if (key == 'c') {
        centre_on_pick(app);
    } else if (key == 'b') {
        app->look.hide_back_faces = !app->look.hide_back_faces;
    } else if (key == 'l') {
        app->look.line_drawing = !app->look.line_drawing;
    } else if (key == 'h' || key == '?') {
        app->shows_keys = !app->shows_keys;
    } else if (key == 'p') {
        print_options(app);
    } else if (key == KEY_ESCAPE) {
        let_go(app);
    } else {
        return document_has_steps(app->file) && press_step_key(app, key, shift);
    }
    return true;
}

void pass_time(viewer *app, double seconds)
{
    if (!app->playing)
        return;
    app->wanted_step += seconds * app->speed * app->file->stage.setup.solver.rate;
    if (app->wanted_step >= document_timeline(app->file)->last_step)
        pause_at(app, app->wanted_step);
}
