/* libgridmesh-import (pkg-config gridmesh-import): OBJ, STL, PLY, DAE and glTF files, read through Assimp.
 * Results are in metres with Z up, node transforms applied, polygons cut into triangles, and lines and points
 * left out. They do not depend on the locale. Calls from several threads take turns inside Assimp. */
#ifndef GRIDMESH_IMPORT_H
#define GRIDMESH_IMPORT_H

#include <gridmesh/mesh.h>

#define GM_MAX_FILE_BYTES 2000000000u
#define GM_MAX_NODES 1000000u /* of a DAE or glTF scene, with each instance counted */
#define GM_MAX_NODE_DEPTH 200u
#define GM_MAX_POLYGON_CORNERS 10000u

typedef enum gm_up_axis {
    GM_UP_USUAL, /* Y for OBJ and DAE, Z for STL and PLY */
    GM_UP_X,
    GM_UP_Y,
    GM_UP_Z
} gm_up_axis;

/* All zeros, or a NULL pointer, gives the defaults. glTF states its axis and unit, and DAE may. */
typedef struct gm_import_options {
    gm_up_axis up; /* the file's up axis, where it states none */
    double unit;   /* metres in one of the file's units, where it states none; 0 means 1 */
    double scale;  /* a further factor, for every file; 0 means 1 */
} gm_import_options;

/* A file's triangles as plain arrays, neither welded nor cleaned. The arrays come from malloc. */
typedef struct gm_model {
    double (*vertices)[3];
    uint32_t (*triangles)[3];
    uint32_t *materials; /* for each triangle, an index into material_names */
    char **material_names;
    size_t vertex_count, triangle_count, material_count;
    gm_up_axis up; /* the axis and the unit that the file was read with */
    double unit;
    bool up_is_assumed; /* neither the file nor the options gave it */
} gm_model;

/* Reads a file, whose extension gives its format. On failure returns false and leaves `model` empty. */
GM_API bool gm_model_load(gm_model *model, const char *path, const gm_import_options *options, gm_error *error);

/* Frees the arrays and empties `model`. */
GM_API void gm_model_free(gm_model *model);

/* A default definition that points into `model`, for gm_mesh_create. */
GM_API gm_mesh_def gm_model_def(const gm_model *model);

/* Whether `path` ends in .gmesh, the extension of cooked meshes, in either case. */
GM_API bool gm_is_cooked_path(const char *path);

/* Reads a file and builds its mesh with default settings, or opens a cooked mesh as it is. NULL on failure. */
GM_API gm_mesh *gm_mesh_import(const char *path, const gm_import_options *options, gm_error *error);

#endif
