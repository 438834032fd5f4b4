/* Where each body starts in a run, and how it is launched. */
#ifndef REPLAY_START_H
#define REPLAY_START_H

#include "replay/stage.h"

typedef struct body_start {
    rigid pose;
    vec3d velocity, spin;
    vec3d forward; /* level and of unit length */
} body_start;

body_start draw_start(const scene_stage *stage, int run, size_t body);

#endif
