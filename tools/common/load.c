#include "common/cli.h"

#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

gm_mesh *build_mesh(const char *name, gm_mesh_def def, const common_options *options)
{
    def.one_sided = options->one_sided;
    def.thickness = options->thickness;
    gm_error error;
    gm_mesh *mesh = gm_mesh_create(&def, &error);
    if (!mesh)
        warnx("%s: %s", name, error.message);
    return mesh;
}

/* A triangle that the build dropped keeps its number, as one with no area. */
static void read_back_triangles(const gm_mesh *mesh, soup *triangles)
{
    size_t count = gm_mesh_get_info(mesh).input_triangles;
    for (size_t triangle = 0; triangle < count; triangle++) {
        double corners[3][3];
        uint32_t index[3] = {0};
        if (gm_mesh_get_triangle(mesh, (int)triangle, corners))
            for (int i = 0; i < 3; i++)
                index[i] = soup_add_vertex(triangles, corners[i][0], corners[i][1], corners[i][2]);
        soup_add_triangle(triangles, index[0], index[1], index[2]);
    }
}

static bool load_cooked(const char *path, const common_options *options, soup *triangles, gm_mesh **mesh)
{
    gm_error error;
    gm_mesh *cooked = gm_mesh_load(path, &error);
    if (!cooked) {
        warnx("%s", error.message);
        return false;
    }
    if (options->import.up || options->import.unit != 0 || options->import.scale != 0 || options->one_sided)
        warnx("%s is cooked and keeps its settings: the options for mesh files are not used", path);
    if (triangles)
        read_back_triangles(cooked, triangles);
    if (mesh)
        *mesh = cooked;
    else
        gm_mesh_release(cooked);
    return true;
}

static char crash_message[512];

static void report_crash(int signal_number)
{
    (void)signal_number;
    (void)!write(STDERR_FILENO, crash_message, strlen(crash_message));
    _exit(EXIT_FAILURE);
}

/* Assimp crashes on some contradictions that the library does not look for, such as in a DAE's skin weights. */
static bool load_model(gm_model *model, const char *path, const gm_import_options *options, gm_error *error)
{
    snprintf(crash_message, sizeof crash_message, "gridmesh: %.400s: reading it crashed; it is probably corrupt\n",
             path);
    struct sigaction report = {.sa_handler = report_crash}, on_fault, on_abort;
    sigaction(SIGSEGV, &report, &on_fault);
    sigaction(SIGABRT, &report, &on_abort);
    bool loaded = gm_model_load(model, path, options, error);
    sigaction(SIGSEGV, &on_fault, NULL);
    sigaction(SIGABRT, &on_abort, NULL);
    return loaded;
}

/* Whether the model is thin along y, as level ground is when Y and Z are mixed up. */
static bool stands_on_edge(const gm_model *model)
{
    vec3d low, high;
    vertex_bounds((const double *)model->vertices, model->vertex_count, &low, &high);
    vec3d size = vec3d_sub(high, low);
    return 4 * size.y < fmin(size.x, size.z);
}

static void warn_about_frame(const char *path, const gm_import_options *options, const gm_model *model)
{
    const char up = "XYZ"[model->up - GM_UP_X];
    if (model->up_is_assumed && stands_on_edge(model))
        warnx("%s states no up axis, and stands on edge with %c up; if it is ground, pass --up %c", path, up,
              up == 'Y' ? 'z' : 'y');
    if (options->up && options->up != model->up)
        warnx("%s states that %c is up, so --up is not used", path, up);
    if (options->unit != 0 && options->unit != model->unit)
        warnx("%s states a unit of %g m, so --unit is not used; --scale resizes it", path, model->unit);
}

bool load_mesh_file(const char *path, const common_options *options, soup *triangles, gm_mesh **mesh)
{
    if (triangles)
        *triangles = (soup){0};
    if (mesh)
        *mesh = NULL;
    if (gm_is_cooked_path(path))
        return load_cooked(path, options, triangles, mesh);

    gm_error error;
    gm_model model;
    if (!load_model(&model, path, &options->import, &error)) {
        warnx("%s", error.message);
        return false;
    }
    warn_about_frame(path, &options->import, &model);
    if (mesh)
        *mesh = build_mesh(path, gm_model_def(&model), options);
    bool loaded = !mesh || *mesh;
    if (loaded && triangles) {
        *triangles = (soup){model.vertices,       model.triangles,    model.vertex_count,
                            model.triangle_count, model.vertex_count, model.triangle_count};
        model.vertices = NULL;
        model.triangles = NULL;
    }
    gm_model_free(&model);
    return loaded;
}
