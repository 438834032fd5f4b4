/* The pieces that worlds and mesh bodies are made of: generated surfaces and mesh files. */
#ifndef REPLAY_PART_H
#define REPLAY_PART_H

#include "replay/node.h"
#include "replay/setup.h"

#include <gridmesh/import.h>

/* In metres. These keep ODE's own arithmetic finite. */
#define SCENE_MIN_SIZE 1e-4
#define SCENE_MAX_SIZE 1e5
#define SCENE_MAX_DISTANCE 1e7

/* The rest of what several kinds of entry share. */
quatd read_rotation(node *object);
rigid read_pose(node *object);
repeat read_repeat(node *object);
static inline double read_size(node *object, const char *key)
{
    return read_number(object, key, REQUIRED, SCENE_MIN_SIZE, SCENE_MAX_SIZE);
}

/* Reads the array `key`, which must have at least `least` parts. */
part_list parts_read(node *object, const char *key, size_t least);
void parts_free(part_list *parts);

bool parts_add_triangles(const part_list *parts, const scene_file *file, uint64_t seed, soup *out, gm_error *error);

/* The same surface as ODE's planes and boxes. Needs `has_ideal`. */
void parts_add_ideal_geoms(const part_list *parts, dSpaceID space);

#endif
