/* Checks recorded frames by colliding their poses again, and chooses the frames that a baseline keeps. */
#ifndef REPLAY_BASELINE_H
#define REPLAY_BASELINE_H

#include "replay/recording.h"
#include "replay/simulation.h"

enum { DIFFERENCE_SIZE = 256 };

/* False if the two would hold a body differently, or a ray differs; `difference` then names the first that does.
 * Contacts between bodies are ODE's own, and are not compared. */
bool frames_agree(const scene_frame *recorded, const scene_frame *found, char difference[DIFFERENCE_SIZE]);

/* baselines/NAME.jsonl beside the scene NAME.json. The caller frees it. */
char *baseline_path(const char *scene_path);

/* Adds the frames that this case has in its scene's baseline. */
bool baseline_add_case(scene_recording *baseline, scene_stage *stage, gm_error *error);

#endif
