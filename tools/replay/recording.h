/* Recordings and baselines: frames as lines of JSON. A recording holds its scene; a baseline lies beside it. */
#ifndef REPLAY_RECORDING_H
#define REPLAY_RECORDING_H

#include "replay/frame.h"
#include "replay/scene.h"

#include <stdio.h>

enum { RECORDING_VERSION = 1, RECORDING_MAX_LINE_BYTES = 1 << 25 };

/* To show one: stage_load(&stage, recording.scene, recording.frames[0].case_index, &error). */
typedef struct scene_recording {
    scene_file *scene; /* NULL in a baseline */
    scene_engine engine;
    scene_frame *frames; /* a recording has at least one; each fits its case's bodies and rays */
    size_t frame_count, frame_room;
} scene_recording;

/* Whether the name ends in .jsonl, in either case. */
bool is_recording_path(const char *path);

/* `baseline_of` is NULL to read a recording. On failure `recording` is left zeroed. */
bool recording_load(scene_recording *recording, const char *path, const scene_file *baseline_of, gm_error *error);
bool recording_read(scene_recording *recording, FILE *stream, const char *path, const scene_file *baseline_of,
                    gm_error *error);
void recording_free(scene_recording *recording);

/* Appends a zeroed frame, which the recording owns. */
scene_frame *recording_new_frame(scene_recording *recording);

/* Writes beside `path`, and replaces that file only once all is written. */
typedef struct recorder recorder;
recorder *recorder_open(const char *path, const scene_file *scene, scene_engine engine, bool baseline, gm_error *error);
void recorder_add(recorder *out, const scene_frame *frame);

/* Frees `out`. */
bool recorder_close(recorder *out, gm_error *error);

#endif
