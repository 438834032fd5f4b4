/* The benchmark's rows and engines, by name. */
#ifndef TOOLS_BENCH_ROWS_H
#define TOOLS_BENCH_ROWS_H

#include "bench/engine.h"
#include "bench/pairs.h"

typedef struct row {
    const char *name, *group;
    const char *what; /* its figures are */
    bench_task task;
    workload_kind work;
    body_kind shape;
    const char *peer; /* the engine that the target is set against; NULL if it is on gridmesh's own figure */
    double target;    /* the least allowed (for memory the most), or 0 */
    const body_shape *prop;
    const mesh_pair *pair; /* if it runs once, on a ground of its own */
} row;

typedef struct named_engine {
    const char *name;
    const bench_engine *calls; /* NULL if it is not linked in */
    bool variant;              /* another way to call the engine before it, on the same built mesh */
    bool stages;               /* runs only when asked for */
} named_engine;

enum { ROW_COUNT = 33, ENGINE_COUNT = 8 };

extern const row ROWS[];

/* gridmesh is the first. */
extern const named_engine ENGINES[ENGINE_COUNT];

#endif
