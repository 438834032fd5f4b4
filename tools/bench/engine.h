/* What the benchmark asks of an engine. Valid as C++ too. */
#ifndef TOOLS_BENCH_ENGINE_H
#define TOOLS_BENCH_ENGINE_H

#include "bench/workload.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum bench_task {
    TASK_CONTACTS,
    TASK_PROP,
    TASK_RAY_GEOM,
    TASK_RAY_CLOSEST,
    TASK_RAY_ANY,
    TASK_RAY_ALL,
    TASK_RAY_BATCH,
    TASK_CAST,
    TASK_MARCH,
    TASK_CLOSEST_POINT,
    TASK_FACES_IN_BOX,
    TASK_STEP,
    /* The benchmark does these itself. */
    TASK_THREADS,
    TASK_BUILD,
    TASK_OPEN,
    TASK_MEMORY
} bench_task;

/* Each engine's first pass over a workload is not timed, and has `checking` set. */
typedef struct tally {
    bool checking;
    size_t hits, results;
    uint64_t hash;
    struct json_t *figures;
} tally;

void tally_hash(tally *answers, const void *data, size_t size);

/* Reports something else about the pass. Of all passes, the fastest has the last word. */
void tally_figure(tally *answers, const char *name, double value);

/* Counts one query's results. `value` is any number that depends on them. */
static inline void tally_add(tally *answers, size_t results, double value)
{
    answers->hits += results > 0;
    answers->results += results;
    if (answers->checking && results)
        tally_hash(answers, &value, sizeof value);
}

/* Answers all of a job's queries once. */
typedef void runner(void *job, tally *answers);

typedef struct bench_engine {
    void *(*build)(const world *level); /* NULL after printing why */
    void (*destroy)(void *mesh);
    size_t (*bytes)(void *mesh); /* NULL if the engine does not say */

    /* Turns a workload into the engine's own shapes. This is not timed. */
    void *(*prepare)(void *mesh, const workload *work);
    void (*finish)(void *job);
    runner *(*runner_for)(bench_task task); /* NULL for what the engine cannot do */
} bench_engine;

extern const bench_engine GRIDMESH_ENGINE, GUARDED_ENGINE, TRACED_ENGINE, UNFILTERED_ENGINE, TRIMESH_ENGINE;

/* Only in the program that `make bench` links. */
extern const bench_engine JOLT_ENGINE __attribute__((weak));
extern const bench_engine EMBREE_ENGINE __attribute__((weak)), EMBREE_PACKET_ENGINE __attribute__((weak));

#ifdef __cplusplus
}
#endif

#endif
