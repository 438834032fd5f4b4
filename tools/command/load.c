#include "command/command.h"

#include <err.h>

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
    if (!gm_model_load(&model, path, &options->import, &error)) {
        warnx("%s", error.message);
        return false;
    }
    if (options->import.up && options->import.up != model.up)
        warnx("%s states that %c is up, so --up is not used", path, "XYZ"[model.up - GM_UP_X]);
    if (options->import.unit != 0 && options->import.unit != model.unit)
        warnx("%s states a unit of %g m, so --unit is not used; --scale resizes it", path, model.unit);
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
