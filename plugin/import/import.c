#include "import/scene.h"

#include <assimp/cimport.h>
#include <jansson.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct file_format {
    const char *extension;
    bool (*prepare)(gm_source *source);
    gm_up_axis usual_up;
} file_format;

static const file_format formats[] = {{"obj", gm_prepare_obj, GM_UP_Y},   {"stl", gm_prepare_stl, GM_UP_Z},
                                      {"ply", gm_prepare_ply, GM_UP_Z},   {"dae", gm_prepare_dae, GM_UP_Y},
                                      {"gltf", gm_prepare_gltf, GM_UP_Y}, {"glb", gm_prepare_gltf, GM_UP_Y}};

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot + 1, extension) == 0;
}

bool gm_is_cooked_path(const char *path) { return path && has_extension(path, "gmesh"); }

static bool flatten(const gm_source *source, const struct aiScene *scene, const struct aiScene *folded,
                    const file_format *format, double scale, gm_model *model)
{
    const double s = model->unit * scale;
    const double frames[][3][4] = {[GM_UP_X] = {{0, -s, 0}, {0, 0, -s}, {s, 0, 0}},
                                   [GM_UP_Y] = {{s, 0, 0}, {0, 0, -s}, {0, s, 0}},
                                   [GM_UP_Z] = {{s, 0, 0}, {0, s, 0}, {0, 0, s}}};
    /* The root of a DAE holds only Assimp's own rounded version of this frame. */
    return gm_scene_flatten(source, scene, folded, frames[model->up], format->prepare != gm_prepare_dae, model);
}

static bool load_as(const file_format *format, gm_source *source, gm_import_options options, gm_model *model)
{
    if (!gm_source_read(source) || !format->prepare(source))
        return false;
    model->up = source->up ? source->up : options.up ? options.up : format->usual_up;
    model->up_is_assumed = !source->up && !options.up;
    model->unit = source->unit > 0 ? source->unit : options.unit > 0 ? options.unit : 1;
    const struct aiScene *scene = gm_scene_read(source, format->extension), *folded = scene;
    if (scene && gm_scene_is_far(scene) && gm_source_fold(source))
        folded = gm_scene_read(source, format->extension);
    bool loaded = folded && flatten(source, scene, folded, format, options.scale > 0 ? options.scale : 1, model);
    if (folded != scene)
        aiReleaseImport(folded);
    aiReleaseImport(scene);
    return loaded;
}

static bool load(gm_source *source, gm_import_options options, gm_model *model)
{
    if ((unsigned)options.up > GM_UP_Z)
        return gm_source_fail(source, GM_ERROR_INPUT, "the up axis is not a gm_up_axis");
    if (options.unit < 0 || options.scale < 0 || !isfinite(options.unit + options.scale))
        return gm_source_fail(source, GM_ERROR_INPUT, "the unit and the scale must be positive and finite");
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (has_extension(source->path, formats[i].extension))
            return load_as(&formats[i], source, options, model);
    if (gm_is_cooked_path(source->path))
        return gm_source_fail(source, GM_ERROR_FORMAT, "a cooked mesh opens with gm_mesh_import or gm_mesh_load");
    return gm_source_fail(source, GM_ERROR_FORMAT,
                          "unknown kind of file: a mesh's name ends in .obj, .stl, .ply, .dae, .gltf, .glb or .gmesh");
}

bool gm_model_load(gm_model *model, const char *path, const gm_import_options *options, gm_error *error)
{
    if (model)
        *model = (gm_model){0};
    if (!model || !path)
        return gm_fail(error, GM_ERROR_INPUT, "the model or the path is NULL");
    gm_source source = {.path = path, .error = error};
    /* Numbers are read by the C library, here and in parts of Assimp. This changes the calling thread alone. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return gm_source_out_of_memory(&source);
    locale_t callers = uselocale(plain);
    bool loaded = load(&source, options ? *options : (gm_import_options){0}, model);
    uselocale(callers);
    freelocale(plain);
    free(source.bytes);
    json_decref(source.face_counts);
    if (loaded)
        gm_succeed(error);
    else
        gm_model_free(model);
    return loaded;
}

void gm_model_free(gm_model *model)
{
    for (size_t i = 0; i < model->material_count; i++)
        free(model->material_names[i]);
    free(model->material_names);
    free(model->materials);
    free(model->triangles);
    free(model->vertices);
    *model = (gm_model){0};
}

gm_mesh_def gm_model_def(const gm_model *model)
{
    gm_mesh_def def = gm_default_mesh_def();
    def.vertices = model->vertices;
    def.vertex_count = model->vertex_count;
    def.vertex_type = GM_VERTEX_DOUBLE;
    def.indices = model->triangles;
    def.triangle_count = model->triangle_count;
    def.materials = model->material_count > 1 ? model->materials : NULL;
    return def;
}

gm_mesh *gm_mesh_import(const char *path, const gm_import_options *options, gm_error *error)
{
    if (gm_is_cooked_path(path))
        return gm_mesh_load(path, error);
    gm_model model;
    if (!gm_model_load(&model, path, options, error))
        return NULL;
    gm_mesh_def def = gm_model_def(&model);
    gm_error cause;
    gm_mesh *mesh = gm_mesh_create(&def, &cause);
    if (!mesh)
        gm_source_fail(&(gm_source){.path = path, .error = error}, cause.status, "%s", cause.message);
    gm_model_free(&model);
    return mesh;
}
