/* Places each node's meshes in the model. Assimp's own step for this works in floats. */
#include "import/polygon.h"
#include "import/scene.h"

#include <assimp/material.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct affine {
    double rows[3][4];
} affine;

typedef struct part {
    double (*vertices)[3];
    uint32_t (*triangles)[3];
    size_t vertex_count, triangle_count;
    uint32_t material;
} part;

typedef struct flattening {
    const gm_source *source;
    const struct aiScene *scene;
    part *parts; /* one for each of the scene's meshes */
    gm_model *model;
} flattening;

static bool take_vertices(const gm_source *source, const struct aiMesh *mesh, const struct aiMesh *folded, part *out)
{
    out->vertex_count = mesh->mVertices ? mesh->mNumVertices : 0;
    out->vertices = calloc(out->vertex_count + 1, sizeof *out->vertices);
    if (!out->vertices)
        return gm_source_out_of_memory(source);
    for (size_t i = 0; i < out->vertex_count; i++) {
        struct aiVector3D p = mesh->mVertices[i], q = i < folded->mNumVertices ? folded->mVertices[i] : p;
        double *exact = out->vertices[i];
        exact[0] = gm_unfold(p.x, q.x);
        exact[1] = gm_unfold(p.y, q.y);
        exact[2] = gm_unfold(p.z, q.z);
        if (!isfinite(exact[0] + exact[1] + exact[2]))
            return gm_source_fail(source, GM_ERROR_FORMAT, "vertex %zu is not a number, or too large", i);
    }
    return true;
}

static bool take_faces(const gm_source *source, const struct aiMesh *mesh, part *out)
{
    unsigned most_corners = 1;
    for (unsigned i = 0; i < mesh->mNumFaces; i++) {
        const struct aiFace *face = &mesh->mFaces[i];
        if (face->mNumIndices > GM_MAX_POLYGON_CORNERS)
            return gm_source_fail(source, GM_ERROR_LIMIT, "a polygon has %u corners, and the limit is %u",
                                  face->mNumIndices, GM_MAX_POLYGON_CORNERS);
        for (unsigned corner = 0; corner < face->mNumIndices; corner++)
            if (face->mIndices[corner] >= out->vertex_count)
                return gm_source_fail(source, GM_ERROR_FORMAT, "face %u uses vertex %u, but there are %zu", i,
                                      face->mIndices[corner], out->vertex_count);
        most_corners = face->mNumIndices > most_corners ? face->mNumIndices : most_corners;
        out->triangle_count += face->mNumIndices > 2 ? face->mNumIndices - 2 : 0;
    }
    gm_corner *corners = calloc(most_corners, sizeof *corners);
    uint32_t(*next)[3] = out->triangles = calloc(out->triangle_count + 1, sizeof *out->triangles);
    bool allocated = corners && next;
    for (unsigned i = 0; allocated && i < mesh->mNumFaces; i++) {
        const struct aiFace *face = &mesh->mFaces[i];
        if (face->mNumIndices == 3)
            memcpy(next++, face->mIndices, sizeof *next);
        if (face->mNumIndices > 3) {
            gm_cut_polygon(out->vertices, face->mIndices, face->mNumIndices, corners, next);
            next += face->mNumIndices - 2;
        }
    }
    free(corners);
    return allocated || gm_source_out_of_memory(source);
}

static bool make_parts(const flattening *work, const struct aiScene *folded)
{
    for (unsigned i = 0; i < work->scene->mNumMeshes; i++) {
        const struct aiMesh *mesh = work->scene->mMeshes[i];
        part *out = &work->parts[i];
        if (!take_vertices(work->source, mesh, folded->mMeshes[i], out) || !take_faces(work->source, mesh, out))
            return false;
        if (out->triangle_count && !gm_source_expects(work->source, mesh->mNumFaces))
            return gm_source_fail(work->source, GM_ERROR_FORMAT,
                                  "a triangle of '%.60s' uses a vertex that is not there", mesh->mName.data);
        out->material = mesh->mMaterialIndex;
        out->vertex_count = out->triangle_count ? out->vertex_count : 0;
    }
    return true;
}

static void count_node(const flattening *work, const struct aiNode *node, uint64_t *vertices, uint64_t *triangles)
{
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        *triangles += work->parts[node->mMeshes[i]].triangle_count;
        *vertices += work->parts[node->mMeshes[i]].vertex_count;
    }
    for (unsigned i = 0; i < node->mNumChildren; i++)
        count_node(work, node->mChildren[i], vertices, triangles);
}

static bool allocate_model(const flattening *work)
{
    uint64_t vertices = 0, triangles = 0;
    if (work->scene->mRootNode)
        count_node(work, work->scene->mRootNode, &vertices, &triangles);
    if (!triangles || !vertices)
        return gm_source_fail(work->source, GM_ERROR_FORMAT, "it holds no faces; lines and points do not collide");
    if (triangles > GM_MAX_TRIANGLES || vertices > GM_MAX_VERTICES)
        return gm_source_fail(work->source, GM_ERROR_LIMIT, "%llu triangles on %llu vertices; the limits are %u and %u",
                              (unsigned long long)triangles, (unsigned long long)vertices, GM_MAX_TRIANGLES,
                              GM_MAX_VERTICES);
    gm_model *model = work->model;
    model->vertices = calloc(vertices, sizeof *model->vertices);
    model->triangles = calloc(triangles, sizeof *model->triangles);
    model->materials = calloc(triangles, sizeof *model->materials);
    model->material_names = calloc((size_t)work->scene->mNumMaterials + 1, sizeof *model->material_names);
    bool allocated = model->vertices && model->triangles && model->materials && model->material_names;
    for (unsigned i = 0; allocated && i < work->scene->mNumMaterials; i++) {
        struct aiString name = {0};
        aiGetMaterialString(work->scene->mMaterials[i], AI_MATKEY_NAME, &name);
        model->material_names[model->material_count++] = strdup(name.data);
        allocated = model->material_names[i];
    }
    return allocated || gm_source_out_of_memory(work->source);
}

static bool mirrors(const affine *pose)
{
    const double(*m)[4] = pose->rows;
    double determinant = 0;
    for (int i = 0; i < 3; i++)
        determinant += m[0][i] * (m[1][(i + 1) % 3] * m[2][(i + 2) % 3] - m[1][(i + 2) % 3] * m[2][(i + 1) % 3]);
    return determinant < 0;
}

static void place_part(gm_model *model, const part *mesh, const affine *pose)
{
    uint32_t first = (uint32_t)model->vertex_count;
    for (size_t i = 0; i < mesh->vertex_count; i++, model->vertex_count++)
        for (int axis = 0; axis < 3; axis++) {
            const double *row = pose->rows[axis], *p = mesh->vertices[i];
            model->vertices[model->vertex_count][axis] = row[0] * p[0] + row[1] * p[1] + row[2] * p[2] + row[3];
        }
    /* Mirrored faces are turned over, so that their fronts stay outside. */
    bool turn = mirrors(pose);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        for (int corner = 0; corner < 3; corner++)
            model->triangles[model->triangle_count][turn ? (3 - corner) % 3 : corner] =
                first + mesh->triangles[i][corner];
        model->materials[model->triangle_count++] = mesh->material;
    }
}

static affine pose_of(const struct aiNode *node, const struct aiNode *folded, const affine *parent)
{
    const struct aiMatrix4x4 *m = &node->mTransformation, *f = &folded->mTransformation;
    const double own[4][4] = {{m->a1, m->a2, m->a3, gm_unfold(m->a4, f->a4)},
                              {m->b1, m->b2, m->b3, gm_unfold(m->b4, f->b4)},
                              {m->c1, m->c2, m->c3, gm_unfold(m->c4, f->c4)},
                              {0, 0, 0, 1}};
    affine pose = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            for (int i = 0; i < 4; i++)
                pose.rows[row][column] += parent->rows[row][i] * own[i][column];
    return pose;
}

static void place_node(const flattening *work, const struct aiNode *node, const struct aiNode *folded, affine pose)
{
    for (unsigned i = 0; i < node->mNumMeshes; i++)
        place_part(work->model, &work->parts[node->mMeshes[i]], &pose);
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        const struct aiNode *child = node->mChildren[i],
                            *twin = i < folded->mNumChildren ? folded->mChildren[i] : child;
        place_node(work, child, twin, pose_of(child, twin, &pose));
    }
}

bool gm_scene_flatten(const gm_source *source, const struct aiScene *scene, const struct aiScene *folded,
                      const double frame[3][4], bool keep_root, gm_model *model)
{
    flattening work = {source, scene, calloc((size_t)scene->mNumMeshes + 1, sizeof(part)), model};
    if (!work.parts)
        return gm_source_out_of_memory(source);
    bool made = make_parts(&work, folded) && allocate_model(&work);
    if (made) {
        affine pose;
        memcpy(pose.rows, frame, sizeof pose.rows);
        place_node(&work, scene->mRootNode, folded->mRootNode,
                   keep_root ? pose_of(scene->mRootNode, folded->mRootNode, &pose) : pose);
    }
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        free(work.parts[i].vertices);
        free(work.parts[i].triangles);
    }
    free(work.parts);
    return made;
}
