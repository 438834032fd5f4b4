/* The file being shown. A mesh is a world with no bodies. */
#ifndef VIEW_DOCUMENT_H
#define VIEW_DOCUMENT_H

#include "options.h"
#include "replay/recording.h"
#include "timeline.h"

typedef struct occupied_cell {
    int index[3];
    size_t faces;
} occupied_cell;

/* One gridmesh geom of the world. */
typedef struct tile {
    gm_mesh *mesh;
    dGeomID geom;
    gm_mesh_info info;
    LIST(occupied_cell) cells; /* empty until document_list_cells */
} tile;

typedef struct document {
    const char *path;
    LIST(tile) tiles;
    rigid place; /* of every tile */
    size_t face_count, most_faces_in_a_cell;

    scene_file *scene; /* NULL unless the file is a scene */
    scene_recording recording;
    scene_stage stage; /* zeroed for a mesh */
    int run;
    size_t history_bytes;
    scene_engine engine;
    timeline timelines[SCENE_ENGINE_COUNT];
} document;

/* On failure prints why. Call document_close either way. Needs ODE, but no OpenGL. */
bool document_open(document *file, const view_options *options);
void document_close(document *file);

static inline bool document_has_steps(const document *file) { return file->stage.file != NULL; }
static inline timeline *document_timeline(document *file) { return &file->timelines[file->engine]; }

/* A recording holds its scene, so it too can be run on another engine. */
bool document_use_engine(document *file, scene_engine engine, gm_error *error);

void document_list_cells(document *file);

/* A place given in cells, in the world. */
vec3d document_grid_point(const document *file, const tile *part, vec3d cells);

/* A face in the world. False if the tile has no such face. */
bool document_face(const document *file, const tile *part, int triangle, vec3d corners[3]);

/* The nearest hit on any tile, whose number it returns, or -1. */
int document_cast(const document *file, gm_ray ray, gm_ray_hit *hit);

#endif
