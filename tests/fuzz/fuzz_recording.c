/* Reads any bytes as a recording, and compares the frames of those that are read. */
#include "replay/baseline.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *stream = size ? fmemopen((void *)data, size, "rb") : NULL;
    if (!stream)
        return 0;
    gm_error error;
    scene_recording recording;
    if (!recording_read(&recording, stream, "fuzz.jsonl", NULL, &error) && !*error.message)
        abort();
    for (size_t i = 0; i < recording.frame_count; i++) {
        char difference[DIFFERENCE_SIZE];
        frames_agree(&recording.frames[0], &recording.frames[i], difference);
    }
    recording_free(&recording);
    fclose(stream);
    return 0;
}
