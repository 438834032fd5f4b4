/* One small roof in every format, and files written for the length of a test. */
#ifndef TESTS_IMPORT_SAMPLES_H
#define TESTS_IMPORT_SAMPLES_H

#include "common/vec3d.h"

#include <check.h>
#include <gridmesh/import.h>

typedef struct sample {
    char bytes[16384];
    size_t size;
} sample;

typedef enum sample_kind {
    SAMPLE_OBJ,
    SAMPLE_STL,
    SAMPLE_PLY,
    SAMPLE_DAE,
    SAMPLE_GLTF,
    SAMPLE_TEXT_KINDS,
    SAMPLE_GLB = SAMPLE_TEXT_KINDS,
    SAMPLE_PLY_LITTLE, /* of doubles */
    SAMPLE_PLY_BIG,
    SAMPLE_STL_BINARY, /* of floats, with a header that starts with "solid" */
    SAMPLE_KINDS
} sample_kind;

extern const char *const sample_names[SAMPLE_KINDS];

/* The roof, moved by `shift`, in the format's usual frame. A glTF also writes its buffer, "roof data.bin". */
sample roof_sample(sample_kind kind, vec3d shift);

void sample_print(sample *file, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Replaces each `old`, of which there must be one. */
sample sample_replace(sample file, const char *old, const char *replacement);

/* Runs each test in an empty folder of its own. */
void use_scratch_folder(TCase *tests);

/* Writes the file and returns `name`. */
const char *sample_write(const char *name, sample file);

/* These write the file and load it. The first must succeed, and the second must fail with `cause` in its message. */
gm_model sample_load(const char *name, sample file, const gm_import_options *options);
void assert_refused(const char *name, sample file, gm_status status, const char *cause);

/* Checks each corner of each triangle, and frees `model`. */
void assert_roof(gm_model model, vec3d shift, double tolerance);

#endif
