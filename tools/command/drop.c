/* gridmesh drop: the same bodies dropped into a mesh on gridmesh and on ODE's trimesh. */
#include "command/command.h"
#include "common/cli.h"
#include "common/generate.h"
#include "common/throw.h"

#include <err.h>
#include <stdlib.h>

/* In metres and metres a second. All shrink for a mesh less than ROOMY_SIZE across. */
static const double SMALLEST_BODY = 0.2, LARGEST_BODY = 2, HIGHEST_DROP = 5, SPEED = 2, ROOMY_SIZE = 20;

enum { GRIDMESH, TRIMESH, ENGINES };
static const char *const engine_names[ENGINES] = {"gridmesh", "ODE trimesh"};

typedef struct drop_options {
    const char *path;
    int bodies, steps;
    bool no_guard;
    common_options common;
} drop_options;

typedef struct outcome {
    simulation_result run;
    crossings lost;
} outcome;

static error_t parse_drop(int key, char *text, struct argp_state *state)
{
    drop_options *options = state->input;
    if (key == 'b')
        options->bodies = parse_integer(state, "--bodies", text, 1, 100000);
    else if (key == 's')
        options->steps = parse_integer(state, "--steps", text, 1, 1000000);
    else if (key == 'n')
        options->no_guard = true;
    else if (key == ARGP_KEY_ARG && !options->path)
        options->path = text;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static void report_progress(int step, size_t body, vec3d from, vec3d to, void *engine_name)
{
    (void)from;
    (void)to;
    if (body == 0 && step % 20 == 0)
        show_progress("Simulating on %s: step %d", (const char *)engine_name, step);
}

/* Raises each body from the ground, as far as any ceiling allows. */
static void lift_bodies(thrown_body *bodies, size_t count, dGeomID level, double highest)
{
    rng random = {2};
    for (size_t i = 0; i < count; i++) {
        dGeomID shape = body_shape_geom(bodies[i].shape, NULL);
        geom_set_pose(shape, bodies[i].pose);
        gm_cast_hit ceiling;
        bool roofed = gm_cast_shape(level, shape, (const dReal[]){0, 0, (dReal)highest}, &ceiling);
        bodies[i].pose.position.z += rng_uniform(&random, 0.1, 0.9) * highest * (roofed ? ceiling.fraction : 1);
        dGeomDestroy(shape);
    }
}

static void run_engines(const drop_options *options, const soup *triangles, const ground *floors, dGeomID level,
                        outcome outcomes[ENGINES])
{
    gm_mesh_info info = gm_mesh_get_info(gm_geom_get_mesh(level));
    double scale = fmin(1, vec3d_distance(VEC3D(info.bounds_min), VEC3D(info.bounds_max)) / ROOMY_SIZE);
    size_t count = (size_t)options->bodies;
    show_progress("Placing bodies");
    survey *map = survey_create(triangles);
    thrown_body *bodies = throw_bodies(map, floors, count, SMALLEST_BODY * scale, LARGEST_BODY * scale, SPEED * scale);
    lift_bodies(bodies, count, level, HIGHEST_DROP * scale);

    ode_mesh stock = ode_mesh_create(triangles);
    dGeomID levels[ENGINES] = {level, ode_mesh_geom(&stock, NULL)};
    for (int engine = 0; engine < ENGINES; engine++) {
        simulation run = {.level = levels[engine],
                          .bodies = bodies,
                          .body_count = count,
                          .steps = options->steps,
                          .guard = engine == GRIDMESH && !options->no_guard,
                          .moved = report_progress,
                          .user = (void *)engine_names[engine]};
        outcomes[engine].run = simulate_and_judge(&run, map, &outcomes[engine].lost);
    }
    dGeomDestroy(levels[TRIMESH]);
    ode_mesh_free(&stock);
    free_thrown_bodies(bodies, count);
    survey_destroy(map);
    clear_progress();
}

static json_t *outcome_as_json(const outcome *of)
{
    return json_pack("{sfsfsfsIsI}", "seconds", of->run.seconds, "collision_seconds", of->run.collision_seconds,
                     "guard_seconds", of->run.guard_seconds, "contacts", (json_int_t)of->run.contacts, "bodies_lost",
                     (json_int_t)of->lost.all);
}

static void print_times(const char *label, double ours, double theirs)
{
    printf("%-22s %10.3f %12.3f %8.1fx\n", label, ours, theirs, theirs / ours);
}

static void print_outcomes(const drop_options *options, const gm_mesh_info *info, const outcome outcomes[ENGINES])
{
    const outcome *ours = &outcomes[GRIDMESH], *theirs = &outcomes[TRIMESH];
    if (options->common.json) {
        print_json(json_pack("{sosIsssisisbsoso}", "file", options->path ? json_text(options->path) : json_null(),
                             "input_triangles", (json_int_t)info->input_triangles, "simd", info->simd, "bodies",
                             options->bodies, "steps", options->steps, "guard", !options->no_guard, "gridmesh",
                             outcome_as_json(ours), "trimesh", outcome_as_json(theirs)));
        return;
    }
    const double steps = options->steps, ms_a_step = 1000 / steps;
    printf("%s: %zu triangles, %s\n", options->path ? options->path : "Generated level", info->input_triangles,
           info->simd);
    printf("%d spheres, capsules, boxes, cylinders and prisms, %d steps at %d Hz\n\n", options->bodies, options->steps,
           SIMULATION_STEPS_PER_SECOND);
    printf("%-22s %10s %12s %9s\n", "", engine_names[GRIDMESH], engine_names[TRIMESH], "speed-up");
    print_times("collision, ms a step", ms_a_step * ours->run.collision_seconds,
                ms_a_step * theirs->run.collision_seconds);
    if (!options->no_guard)
        printf("%-22s %10.3f %12s\n", "guard, ms a step", ms_a_step * ours->run.guard_seconds, "none");
    print_times("whole step, ms", ms_a_step * ours->run.seconds, ms_a_step * theirs->run.seconds);
    printf("%-22s %10.0f %12.0f\n", "contacts a step", (double)ours->run.contacts / steps,
           (double)theirs->run.contacts / steps);
    printf("%-22s %10zu %12zu\n", "bodies lost", ours->lost.all, theirs->lost.all);
    printf("\nA body is lost when its centre passes through a face.\n");
}

static bool drop(const drop_options *options, soup *triangles, gm_mesh *mesh)
{
    /* ODE's trimesh finds a face's neighbours only through shared vertices. */
    soup_weld(triangles);
    ground floors = ground_create(triangles);
    gm_error error;
    dGeomID level = gm_geom_create_checked(NULL, mesh, &error);
    bool ready = level && floors.weight_sums;
    if (ready) {
        outcome outcomes[ENGINES];
        run_engines(options, triangles, &floors, level, outcomes);
        gm_mesh_info info = gm_mesh_get_info(mesh);
        print_outcomes(options, &info, outcomes);
    } else if (level) {
        warnx("%s has no face that looks upward to drop bodies on; --up sets the file's up axis", options->path);
    } else {
        warnx("%s", error.message);
    }
    if (level)
        dGeomDestroy(level);
    ground_free(&floors);
    return ready;
}

int command_drop(int argc, char **argv)
{
    static const struct argp_option own[] = {{"bodies", 'b', "COUNT", 0, "How many bodies to drop (default: 300)", 0},
                                             {"steps", 's', "COUNT", 0, "How many steps to run (default: 480)", 0},
                                             {"no-guard", 'n', 0, 0, "Run gridmesh without its fast-body guard", 0},
                                             {0}};
    static const struct argp parser = {
        .options = own,
        .parser = parse_drop,
        .args_doc = "[FILE]",
        .doc = "Drop mixed bodies into a mesh, once on gridmesh and once on ODE's trimesh, and compare time, contacts "
               "and bodies lost. With no FILE, use a generated level."};
    drop_options options = {.bodies = 300, .steps = 480};
    parse_command_line(argc, argv, &parser, &options, JSON_OPTION | FILE_OPTIONS, &options.common);

    soup triangles = {0};
    gm_mesh *mesh = NULL;
    if (options.path) {
        load_mesh_file(options.path, &options.common, &triangles, &mesh);
    } else {
        soup_add_demo_level(&triangles);
        mesh = build_mesh("the generated level", soup_def(&triangles), &options.common);
    }
    bool dropped = mesh && drop(&options, &triangles, mesh);
    gm_mesh_release(mesh);
    soup_free(&triangles);
    return dropped ? EXIT_SUCCESS : EXIT_FAILURE;
}
