/* The JSON behind a scene file, for the readers and writers in this folder. */
#ifndef REPLAY_SCENE_SOURCE_H
#define REPLAY_SCENE_SOURCE_H

#include "replay/node.h"
#include "replay/scene.h"

struct scene_file {
    json_t *json;
    char *path, *directory; /* mesh files are looked for in `directory` */
    char (*labels)[SCENE_LABEL_SIZE];
    size_t case_count;
    struct scene_counts {
        size_t bodies, rays;
    } * counts; /* of each case */
    bool reads_files;
};

/* Checks `json`, and takes over the caller's reference to it. */
scene_file *scene_adopt(json_t *json, const char *path, const char *directory, gm_error *error);

/* Checks the scene's "vary" and the "$" references to it, and fills in `labels` and `case_count`. */
void vary_read(scene_file *file, node *root);

/* A new scene in which one case's values stand for the references. */
json_t *vary_apply(const scene_file *file, size_t index);

#endif
