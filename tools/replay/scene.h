/* Scene files, as docs/scenes.md describes them. A file holds one or more cases, and each case has seeded runs.
 *
 *     scene_file *file = scene_load(path, &error);
 *     scene_stage stage = {0};
 *     stage_load(&stage, file, 0, &error);
 *     simulation *run = simulation_start(&stage, SCENE_GRIDMESH, 0, &error);
 *     do draw(simulation_frame(run)); while (simulation_step(run));
 *
 * In all of tools/replay, `error` must not be NULL, and ODE must be initialised. */
#ifndef REPLAY_SCENE_H
#define REPLAY_SCENE_H

#include <gridmesh/base.h>

enum {
    SCENE_VERSION = 1,
    SCENE_MAX_BYTES = 1 << 22,
    SCENE_MAX_CASES = 4096,
    SCENE_MAX_CASE_BYTES = 1 << 26, /* the file's size times its cases */
    SCENE_MAX_RUNS = 100000,
    SCENE_MAX_STEPS = 10000000,
    SCENE_MAX_ITEMS = 20000, /* each of: parts, bodies, joints, rays */
    SCENE_MAX_TRIANGLES = 20000000,
    SCENE_LABEL_SIZE = 256
};

typedef struct scene_file scene_file;

/* Reads and checks every case. On failure the message has the file, the place and the cause. */
scene_file *scene_load(const char *path, gm_error *error);

/* The same from memory. Mesh files are looked for beside `path`. */
scene_file *scene_parse(const char *text, size_t size, const char *path, gm_error *error);

/* NULL is allowed. */
void scene_free(scene_file *file);

const char *scene_path(const scene_file *file);
size_t scene_case_count(const scene_file *file);

/* Such as "cell=0.25 shape=ball"; empty if nothing varies. */
void scene_case_label(const scene_file *file, size_t index, char label[SCENE_LABEL_SIZE]);

/* The first case from `first` on whose label has every word of `words`, or scene_case_count() if none has. */
size_t scene_find_case(const scene_file *file, const char *words, size_t first);

#endif
