/* gridmesh bench: its options, and the loop over worlds and rows. */
#include "bench/bench.h"
#include "bench/generated.h"
#include "bench/measure.h"
#include "bench/report.h"
#include "common/cli.h"
#include "common/generate.h"
#include "common/memory.h"

#include <string.h>

typedef struct bench_options {
    common_options common;
    bool rows[ROW_COUNT], engines[ENGINE_COUNT], hard[HARD_WORLD_COUNT];
    bool stages;
    int passes;
    double seconds;
    const char **files, **props; /* each has room for all arguments */
    size_t file_count, prop_count;
} bench_options;

enum { KEY_ROWS = 'r', KEY_ENGINES = 'e', KEY_PASSES = 'p', KEY_PROP = 512, KEY_HARD, KEY_STAGES, KEY_SECONDS };

static const struct argp_option option_list[] = {
    {"rows", KEY_ROWS, "LIST", 0, "Only these rows or groups of rows, separated by commas", 0},
    {"engines", KEY_ENGINES, "LIST", 0, "Only these engines", 0},
    {"passes", KEY_PASSES, "N", 0, "Keep the best of this many passes (default: 5)", 0},
    {"seconds", KEY_SECONDS, "S", 0, "Add passes until a row has taken this long on a world", 0},
    {"prop", KEY_PROP, "FILE", 0, "Use this mesh as a trimesh body, in metres; may be repeated (default: a tyre)", 0},
    {"hard", KEY_HARD, "LIST", OPTION_ARG_OPTIONAL, "Add the generated hard worlds, or only these", 0},
    {"stages", KEY_STAGES, 0, 0, "Show the faces left after each filter, and the time without the last filter", 0},
    {0}};

static const char help[] =
    "Times gridmesh and other engines on the same queries. With no FILE it generates a level."
    "\vRows, by group:\n"
    "  contacts  sphere capsule box cylinder convex\n"
    "  props     prop\n"
    "  pairs     mesh-resting mesh-nested mesh-overlap mesh-fine-body mesh-fine-ground\n"
    "  rays      wheel sight lidar lidar-batch\n"
    "  queries   ray-closest ray-any ray-all march closest-point faces-in-box\n"
    "  casts     cast-sphere cast-capsule cast-box cast-cylinder cast-convex\n"
    "  steps     step fast-step\n"
    "  threads   threads\n"
    "  mesh      build open memory\n\n"
    "Engines:\n"
    "  gridmesh, guarded (with the fast-body guard), trimesh (ODE's own)\n"
    "  jolt, embree, embree8 (packets): only through `make bench`\n\n"
    "Hard worlds:\n"
    "  twelve room speck fan road giant instances hills-100k hills-1m hills-10m\n\n"
    "In the steps, `crossed` counts the bodies whose centre went through a face, and `slowly` those that did so "
    "in a step shorter than half their thickness.";

static bool is_called(int key, int index, const char *name)
{
    if (key == KEY_ROWS)
        return !strcmp(name, ROWS[index].name) || !strcmp(name, ROWS[index].group);
    return !strcmp(name, key == KEY_ENGINES ? ENGINES[index].name : HARD_WORLDS[index].name);
}

static void choose(struct argp_state *state, int key, const char *noun, char *list, bool *chosen, int count)
{
    for (char *name; (name = strsep(&list, ","));) {
        bool known = false;
        for (int i = 0; i < count; i++)
            if (is_called(key, i, name))
                known = chosen[i] = true;
        if (!known)
            argp_error(state, "there is no %s called '%s'", noun, name);
    }
}

static bool any_of(const bool *chosen, size_t count) { return memchr(chosen, true, count); }

static void settle_defaults(struct argp_state *state, bench_options *options)
{
    if (!any_of(options->rows, ROW_COUNT))
        memset(options->rows, true, sizeof options->rows);
    bool all = !any_of(options->engines, ENGINE_COUNT);
    for (int i = 0; i < ENGINE_COUNT; i++) {
        if (options->engines[i] && !ENGINES[i].calls)
            argp_error(state, "%s is not part of this program: run `make bench` in the source folder", ENGINES[i].name);
        options->engines[i] |= ENGINES[i].calls && (ENGINES[i].stages ? options->stages : all);
    }
    if (options->common.one_sided)
        argp_error(state, "the benchmark measures the default settings, so --one-sided and --thickness do not apply");
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    bench_options *options = state->input;
    switch (key) {
    case KEY_ROWS:
        choose(state, key, "row", text, options->rows, ROW_COUNT);
        break;
    case KEY_ENGINES:
        choose(state, key, "engine", text, options->engines, ENGINE_COUNT);
        break;
    case KEY_HARD:
        if (text)
            choose(state, key, "hard world", text, options->hard, HARD_WORLD_COUNT);
        else
            memset(options->hard, true, sizeof options->hard);
        break;
    case KEY_PASSES:
        options->passes = parse_integer(state, "--passes", text, 1, 1000000);
        break;
    case KEY_SECONDS:
        options->seconds = parse_number(state, "--seconds", text, 0, 600);
        break;
    case KEY_STAGES:
        options->stages = true;
        break;
    case KEY_PROP:
        options->props[options->prop_count++] = text;
        break;
    case ARGP_KEY_ARG:
        options->files[options->file_count++] = text;
        break;
    case ARGP_KEY_END:
        settle_defaults(state, options);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

/* A file's name without its folder and extension, after `prefix`. The caller frees it. */
static char *short_name(const char *prefix, const char *path)
{
    const char *slash = strrchr(path, '/'), *start = slash ? slash + 1 : path, *dot = strrchr(start, '.');
    size_t size = strlen(prefix) + (dot ? (size_t)(dot - start) : strlen(start)) + 1;
    char *name = zeroed_array(size, 1);
    snprintf(name, size, "%s%s", prefix, start);
    return name;
}

typedef struct plan {
    row *rows; /* those of props own their names and shapes */
    size_t row_count;
    json_t *report;
} plan;

static void add_row(plan *run, row what)
{
    run->rows[run->row_count++] = what;
    report_add_row(run->report, &what);
}

/* `path` is NULL for the generated prop. */
static bool add_prop_row(plan *run, row what, const char *path)
{
    soup mesh = {0};
    gm_mesh *checked = NULL;
    if (!path)
        soup_add_tyre(&mesh);
    else if (!load_mesh_file(path, &(common_options){0}, &mesh, &checked))
        return false;
    gm_mesh_release(checked);
    soup_weld(&mesh);
    recentre(&mesh, 0);
    what.prop = body_shape_create(&(body_def){.kind = BODY_MESH, .mesh = &mesh});
    what.name = short_name("prop-", path ? path : "tyre");
    add_row(run, what);
    soup_free(&mesh);
    return true;
}

static bool add_rows(plan *run, const bench_options *options)
{
    bool loaded = true;
    for (int i = 0; i < ROW_COUNT; i++) {
        if (options->rows[i] && (ROWS[i].task != TASK_PROP || ROWS[i].pair))
            add_row(run, ROWS[i]);
        else if (options->rows[i])
            for (size_t prop = 0; prop == 0 || prop < options->prop_count; prop++)
                loaded &= add_prop_row(run, ROWS[i], options->props[prop]);
    }
    return loaded;
}

/* Runs the row of `pair`, or if that is NULL all the rows that have none. Closes the world. */
static bool run_world(const plan *run, const bench_options *options, world *level, const mesh_pair *pair)
{
    show_progress("%s", level->name);
    testbed bed = {.level = level, .chosen = options->engines, .passes = options->passes, .seconds = options->seconds};
    bool opened = world_open(level);
    for (size_t i = 0; opened && i < run->row_count; i++) {
        if (run->rows[i].pair != pair)
            continue;
        show_progress("%s: %s", level->name, run->rows[i].name);
        json_t *results = json_array_get(json_object_get(run->report, "rows"), i);
        report_add_world(results, level, measure_row(&bed, &run->rows[i]));
    }
    clear_progress();
    bool built = testbed_close(&bed);
    world_close(level);
    return opened && built;
}

static bool run_worlds(const plan *run, const bench_options *options)
{
    bool all_ran = true;
    for (size_t i = 0; i < options->file_count; i++) {
        char *name = short_name("", options->files[i]);
        world level = world_start(name);
        all_ran &= load_mesh_file(options->files[i], &options->common, &level.mesh, NULL) &&
                   run_world(run, options, &level, NULL);
        free(name);
    }
    for (int i = 0; i < HARD_WORLD_COUNT; i++)
        if (options->hard[i]) {
            world level = world_start(HARD_WORLDS[i].name);
            HARD_WORLDS[i].generate(&level);
            all_ran &= run_world(run, options, &level, NULL);
        }
    if (options->file_count || any_of(options->hard, HARD_WORLD_COUNT))
        return all_ran;
    world level = world_start("park");
    soup_add_demo_level(&level.mesh);
    return run_world(run, options, &level, NULL);
}

static bool run_pairs(const plan *run, const bench_options *options)
{
    bool all_ran = true;
    for (const row *what = run->rows; what < run->rows + run->row_count; what++)
        if (what->pair) {
            world level = world_start(what->pair->ground_name);
            what->pair->add_ground(&level.mesh);
            all_ran &= run_world(run, options, &level, what->pair);
        }
    return all_ran;
}

int command_bench(int argc, char **argv)
{
    bench_options options = {.passes = 5,
                             .files = zeroed_array((size_t)argc, sizeof(char *)),
                             .props = zeroed_array((size_t)argc, sizeof(char *))};
    static const struct argp parser = {
        .options = option_list, .parser = parse_option, .args_doc = "[FILE...]", .doc = help};
    parse_command_line(argc, argv, &parser, &options, JSON_OPTION | FILE_OPTIONS, &options.common);

    plan run = {zeroed_array(ROW_COUNT + options.prop_count, sizeof(row)), 0, report_create(options.passes)};
    bool all_ran = add_rows(&run, &options) && run_worlds(&run, &options) && run_pairs(&run, &options);
    report_finish(run.report);
    bool measured = json_array_size(json_object_get(run.report, "rows")) > 0;
    if (measured && options.common.json)
        print_json(json_incref(run.report));
    else if (measured)
        report_print(run.report);
    else if (all_ran)
        warnx("none of these engines can do these rows");

    for (size_t i = 0; i < run.row_count; i++)
        if (run.rows[i].prop) {
            body_shape_destroy((body_shape *)run.rows[i].prop);
            free((char *)run.rows[i].name);
        }
    json_decref(run.report);
    free(run.rows);
    free(options.files);
    free(options.props);
    return all_ran && measured ? EXIT_SUCCESS : EXIT_FAILURE;
}
