/* The frames of one run on one engine, by step: from a recording, or simulated as they are asked for. */
#ifndef VIEW_TIMELINE_H
#define VIEW_TIMELINE_H

#include "render/list.h"
#include "replay/simulation.h"

typedef struct timeline {
    scene_stage *stage; /* NULL until it is opened */
    scene_engine engine;
    int run, last_step;
    simulation *sim;          /* NULL for a recording, whose frames are only borrowed */
    LIST(scene_frame) frames; /* in the order of their steps */
    size_t bytes, budget;     /* past the budget the oldest frames go, to be simulated again if wanted */
} timeline;

/* False if the engine cannot stand in for the stage's world. */
bool timeline_simulate(timeline *line, scene_stage *stage, scene_engine engine, int run, size_t budget,
                       gm_error *error);
void timeline_replay(timeline *line, scene_stage *stage, const scene_frame *frames, size_t count);
void timeline_free(timeline *line);

/* The last frame up to `step`, valid until the next call. It stops short of `step` once it has simulated
 * for `seconds`, and lowers `last_step` if the run blows up. */
const scene_frame *timeline_seek(timeline *line, int step, double seconds);

#endif
