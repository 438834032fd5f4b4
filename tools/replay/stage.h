/* A case with its meshes and shapes built: what all its runs share, on every engine. */
#ifndef REPLAY_STAGE_H
#define REPLAY_STAGE_H

#include "replay/setup.h"

/* One geom of the world. Its pose is `setup.world.frame`. */
typedef struct scene_tile {
    soup surface;
    gm_mesh *mesh;
    ode_mesh trimesh; /* built when first needed */
} scene_tile;

typedef struct scene_body {
    const body_group *group;
    const body_shape *shape; /* shared within a group; body_shape_geom makes a geom of it */
    gm_mesh *mesh;           /* shared too; NULL unless the group is `as_gridmesh` */
} scene_body;

typedef struct scene_stage {
    const scene_file *file;
    size_t case_index;
    char label[SCENE_LABEL_SIZE];
    scene_setup setup;
    scene_tile *tiles;
    size_t tile_count;
    scene_body *bodies;  /* setup.body_count of them */
    body_shape **shapes; /* one for each group */
    gm_mesh **meshes;    /* likewise */
} scene_stage;

/* `stage` is zeroed, or holds another case of the same file, whose world is kept if it is the same.
 * On failure it is left zeroed. `file` must outlive it. */
bool stage_load(scene_stage *stage, const scene_file *file, size_t case_index, gm_error *error);
void stage_free(scene_stage *stage);

#endif
