#include <gridmesh/import.h>

#include "base/base.h"

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool gm_is_cooked_path(const char *path) { return path && has_extension(path, ".gmesh"); }

static void append(gm_model *model, const struct aiMesh *mesh, gm_up_axis up, double scale)
{
    uint32_t first = (uint32_t)model->vertex_count;
    for (unsigned i = 0; i < mesh->mNumVertices; i++) {
        struct aiVector3D v = mesh->mVertices[i];
        double *out = model->vertices[model->vertex_count++];
        out[0] = scale * (up == GM_UP_X ? -v.y : v.x);
        out[1] = scale * (up == GM_UP_Z ? v.y : -v.z);
        out[2] = scale * (up == GM_UP_Z ? v.z : up == GM_UP_Y ? v.y : v.x);
    }
    for (unsigned i = 0; i < mesh->mNumFaces; i++) {
        if (mesh->mFaces[i].mNumIndices != 3)
            continue;
        for (int corner = 0; corner < 3; corner++)
            model->triangles[model->triangle_count][corner] = first + mesh->mFaces[i].mIndices[corner];
        model->materials[model->triangle_count++] = mesh->mMaterialIndex;
    }
}

bool gm_model_load(gm_model *model, const char *path, const gm_import_options *options, gm_error *error)
{
    gm_import_options chosen = options ? *options : (gm_import_options){0};
    *model = (gm_model){0};
    const struct aiScene *scene = aiImportFile(path, aiProcess_Triangulate | aiProcess_PreTransformVertices);
    if (!scene)
        return gm_fail(error, GM_ERROR_FORMAT, "%s: %s", path, aiGetErrorString());
    model->states_frame = has_extension(path, ".dae") || has_extension(path, ".gltf") || has_extension(path, ".glb");
    if (model->states_frame || (!chosen.up && has_extension(path, ".obj")))
        chosen.up = GM_UP_Y;
    double scale = (chosen.unit && !model->states_frame ? chosen.unit : 1) * (chosen.scale ? chosen.scale : 1);
    size_t vertices = 1, faces = 1;
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        vertices += scene->mMeshes[i]->mNumVertices;
        faces += scene->mMeshes[i]->mNumFaces;
    }
    model->vertices = calloc(vertices, sizeof *model->vertices);
    model->triangles = calloc(faces, sizeof *model->triangles);
    model->materials = calloc(faces, sizeof *model->materials);
    bool allocated = model->vertices && model->triangles && model->materials;
    for (unsigned i = 0; allocated && i < scene->mNumMeshes; i++)
        append(model, scene->mMeshes[i], chosen.up ? chosen.up : GM_UP_Z, scale);
    aiReleaseImport(scene);
    if (!allocated) {
        gm_model_free(model);
        return gm_fail(error, GM_ERROR_MEMORY, "%s: out of memory", path);
    }
    gm_succeed(error);
    return true;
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
    gm_mesh *mesh = gm_mesh_create(&def, error);
    gm_model_free(&model);
    return mesh;
}
