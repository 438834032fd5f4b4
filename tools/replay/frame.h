/* One step of a run, live or recorded: the poses, and the contacts and ray hits found at those poses. */
#ifndef REPLAY_FRAME_H
#define REPLAY_FRAME_H

#include "common/vec3d.h"

#include <stdbool.h>
#include <stddef.h>

typedef enum scene_engine { SCENE_GRIDMESH, SCENE_TRIMESH, SCENE_IDEAL, SCENE_ENGINE_COUNT } scene_engine;

/* With NULL at the end. */
extern const char *const scene_engine_names[SCENE_ENGINE_COUNT + 1];

typedef struct scene_contact {
    vec3d point, normal; /* the normal pushes `body` out */
    double depth;
    int body, other;    /* `other` is a body, or -1 for the world */
    int tile, triangle; /* in the world, or -1 */
} scene_contact;

typedef struct scene_ray {
    vec3d origin, end; /* it ends at its hit */
    bool hit;
} scene_ray;

typedef struct scene_frame {
    size_t case_index;
    int run, step;
    rigid *poses;
    scene_contact *contacts; /* those with the world come first, in the order of their bodies */
    scene_ray *rays;
    size_t body_count, contact_count, ray_count;
} scene_frame;

/* Returns how many contacts `body` has with the world, and points `first` to them. */
size_t frame_world_contacts(const scene_frame *frame, size_t body, const scene_contact **first);

/* A deep copy, for frame_free. */
scene_frame frame_copy(const scene_frame *frame);
void frame_free(scene_frame *frame);

#endif
