/* Times rows on one world. */
#ifndef TOOLS_BENCH_MEASURE_H
#define TOOLS_BENCH_MEASURE_H

#include "bench/rows.h"

#include <jansson.h>

typedef struct testbed {
    const world *level;
    const bool *chosen; /* for each engine */
    int passes;
    double seconds;             /* a row goes on with further passes until it has taken this long */
    void *meshes[ENGINE_COUNT]; /* built on first use */
    bool refused[ENGINE_COUNT];
    double build_seconds[ENGINE_COUNT]; /* the best so far */
} testbed;

/* An object with a member for each engine that took part, which holds its "value" and whatever else was found. */
json_t *measure_row(testbed *bed, const row *what);

/* Frees the meshes. Returns false if an engine could not build its own. */
bool testbed_close(testbed *bed);

#endif
