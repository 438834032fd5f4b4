#include "options.h"

#include "replay/scene.h"

#include <stdlib.h>
#include <string.h>

enum { SMALLEST_SIDE = 16, LARGEST_SIDE = 8192 };

enum {
    KEY_PNG = 0x100,
    KEY_SIZE,
    KEY_CAMERA,
    KEY_LAYERS,
    KEY_LINES,
    KEY_LINE_WIDTH,
    KEY_CUT,
    KEY_BACK_FACES,
    KEY_PICK,
    KEY_NO_TEXT,
    KEY_STATS,
    KEY_CASE,
    KEY_RUN,
    KEY_STEP,
    KEY_ENGINE,
    KEY_BODY,
    KEY_FOLLOW
};

const char *const layer_names[LAYER_COUNT + 1] = {"contacts", "rays", "cells", "stages", "edges"};

static const struct argp_option option_list[] = {
    {"png", KEY_PNG, "OUT", 0, "Write one picture and exit; needs no display", 0},
    {"size", KEY_SIZE, "WxH", 0, "Size in pixels (default 1280x800)", 0},
    {"camera", KEY_CAMERA, "AZIMUTH,ELEVATION[,DISTANCE[,X,Y,Z]]", 0,
     "Where the eye is, in degrees from +x and above the level, how far away, and what it looks at", 0},
    {"layers", KEY_LAYERS, "LIST", 0, "Any of contacts,rays,cells,stages,edges, or none (default contacts,rays,stages)",
     0},
    {"lines", KEY_LINES, 0, 0, "Make a line drawing", 0},
    {"line-width", KEY_LINE_WIDTH, "PIXELS", 0, "Width of outlines (default 1.4)", 0},
    {"cut", KEY_CUT, "HEIGHT", 0, "Leave out what is above this height", 0},
    {"back-faces", KEY_BACK_FACES, "WHAT", 0, "show, hide, or auto (default), which hides the outside of interiors", 0},
    {"pick", KEY_PICK, "X,Y", 0, "Click this pixel, counted from the top left", 0},
    {"no-text", KEY_NO_TEXT, 0, 0, "Leave out the panels", 0},
    {"stats", KEY_STATS, 0, 0, "Print how many bodies and draw calls each picture has", 0},
    {0, 0, 0, 0, "Scenes and recordings:", 1},
    {"case", KEY_CASE, "WORDS", 0, "Show the first case with these words in its label", 0},
    {"run", KEY_RUN, "N", 0, "Show this run, counted from 0", 0},
    {"step", KEY_STEP, "N", 0, "Start at this step, paused", 0},
    {"engine", KEY_ENGINE, "NAME", 0, "gridmesh, trimesh or ideal", 0},
    {"body", KEY_BODY, "N", 0, "Choose this body, counted from 0", 0},
    {"follow", KEY_FOLLOW, 0, 0, "Keep the camera on the chosen body", 0},
    {0}};

/* The place of the first `length` characters of `text` among `names`. */
static int parse_name(const struct argp_state *state, const char *text, size_t length, const char *const *names,
                      const char *complaint)
{
    for (int i = 0; names[i]; i++)
        if (strlen(names[i]) == length && strncmp(text, names[i], length) == 0)
            return i;
    argp_error(state, "%s, not '%.*s'", complaint, (int)length, text);
    return 0;
}

static void parse_layers(const struct argp_state *state, const char *text, bool layers[LAYER_COUNT])
{
    memset(layers, 0, LAYER_COUNT * sizeof *layers);
    if (strcmp(text, "none") == 0)
        return;
    do {
        size_t length = strcspn(text, ",");
        layers[parse_name(state, text, length, layer_names, "a layer is contacts, rays, cells, stages or edges")] =
            true;
        text += length;
    } while (*text++);
}

/* How many finite numbers, with `separator` between them, make up `text`; 0 if it is anything else. */
static int parse_numbers(const char *text, char separator, double *numbers, int most)
{
    for (int count = 0; count < most;) {
        char *end;
        numbers[count] = strtod(text, &end);
        if (end == text || !(fabs(numbers[count++]) < 1e30) || (*end && *end != separator))
            return 0;
        if (!*end)
            return count;
        text = end + 1;
    }
    return 0;
}

static void parse_size(const struct argp_state *state, const char *text, camera *view)
{
    double sides[2] = {0};
    bool valid = parse_numbers(text, 'x', sides, 2) == 2;
    for (int i = 0; i < 2; i++)
        valid = valid && sides[i] >= SMALLEST_SIDE && sides[i] <= LARGEST_SIDE && sides[i] == floor(sides[i]);
    if (!valid)
        argp_error(state, "--size takes WIDTHxHEIGHT, each from %d to %d, not '%s'", SMALLEST_SIDE, LARGEST_SIDE, text);
    view->width = (int)sides[0];
    view->height = (int)sides[1];
}

static void parse_camera(const struct argp_state *state, const char *text, view_options *options)
{
    double numbers[6] = {0, 0, 1};
    int count = options->camera_numbers = parse_numbers(text, ',', numbers, 6);
    if ((count != 2 && count != 3 && count != 6) || fabs(numbers[1]) > 90 || numbers[2] < 1e-30)
        argp_error(state,
                   "--camera takes AZIMUTH,ELEVATION[,DISTANCE[,X,Y,Z]] with an elevation from -90 to 90 and a "
                   "distance above 0, not '%s'",
                   text);
    options->view.azimuth = numbers[0];
    options->view.elevation = numbers[1];
    options->view.distance = numbers[2];
    options->view.target = VEC3D(numbers + 3);
}

static error_t parse_scene_option(int key, const char *text, const struct argp_state *state, view_options *options)
{
    if (key == KEY_CASE)
        options->case_words = text;
    else if (key == KEY_RUN)
        options->run = parse_integer(state, "--run", text, 0, SCENE_MAX_RUNS);
    else if (key == KEY_STEP)
        options->step = parse_integer(state, "--step", text, 0, SCENE_MAX_STEPS);
    else if (key == KEY_BODY)
        options->body = parse_integer(state, "--body", text, 0, SCENE_MAX_ITEMS);
    else if (key == KEY_FOLLOW)
        options->follow = true;
    else if (key == KEY_ENGINE)
        options->engine =
            parse_name(state, text, strlen(text), scene_engine_names, "--engine takes gridmesh, trimesh or ideal");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    static const char *const back_face_names[] = {"auto", "show", "hide", NULL};
    view_options *options = state->input;
    if (key == ARGP_KEY_NO_ARGS || (key == ARGP_KEY_ARG && options->path))
        argp_error(state, "name one file: a mesh, a cooked mesh, a scene or a recording");
    else if (key == ARGP_KEY_ARG)
        options->path = text;
    else if (key == KEY_PNG)
        options->png = text;
    else if (key == KEY_SIZE)
        parse_size(state, text, &options->view);
    else if (key == KEY_CAMERA)
        parse_camera(state, text, options);
    else if (key == KEY_LAYERS)
        parse_layers(state, text, options->layers);
    else if (key == KEY_LINES)
        options->line_drawing = true;
    else if (key == KEY_LINE_WIDTH)
        options->line_width = parse_number(state, "--line-width", text, 0.5, 16);
    else if (key == KEY_CUT)
        options->cut_height = parse_number(state, "--cut", text, -1e30, 1e30);
    else if (key == KEY_BACK_FACES)
        options->backs =
            (back_faces)parse_name(state, text, strlen(text), back_face_names, "--back-faces takes auto, show or hide");
    else if (key == KEY_NO_TEXT)
        options->no_text = true;
    else if (key == KEY_STATS)
        options->stats = true;
    else if (key != KEY_PICK)
        return parse_scene_option(key, text, state, options);
    else if (parse_numbers(text, ',', options->pick, 2) == 2)
        options->picks = true;
    else
        argp_error(state, "--pick takes X,Y, not '%s'", text);
    return 0;
}

view_options read_view_options(int argc, char **argv)
{
    static const struct argp parser = {
        .options = option_list,
        .parser = parse_option,
        .args_doc = "FILE",
        .doc = "Show a mesh, a cooked mesh, a scene (.json) or a recording (.jsonl) as the collider sees it."
               "\vIn the window, H lists the keys, and P prints the options that give the current view."};
    view_options options = {.run = NOT_GIVEN,
                            .step = NOT_GIVEN,
                            .engine = NOT_GIVEN,
                            .body = NOT_GIVEN,
                            .view = {.width = 1280, .height = 800},
                            .layers = {[LAYER_CONTACTS] = true, [LAYER_RAYS] = true, [LAYER_STAGES] = true},
                            .cut_height = INFINITY,
                            .line_width = 1.4};
    parse_command_line(argc, argv, &parser, &options, FILE_OPTIONS, &options.common);
    return options;
}
