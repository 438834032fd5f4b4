#include "bench/measure.h"

#include "bench/through_ode.h"

#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

/* Short rounds let the best of them escape what else the machine is doing. */
enum { THREAD_ROUNDS = 40 };

void tally_hash(tally *answers, const void *data, size_t size)
{
    answers->hash = XXH3_64bits_withSeed(data, size, answers->hash);
}

void tally_figure(tally *answers, const char *name, double value)
{
    json_object_set_new(answers->figures, name, json_real(value));
}

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double cpu_seconds(void) { return seconds_on(CLOCK_THREAD_CPUTIME_ID); }

static bool needs_pass(const testbed *bed, int pass, double began)
{
    return pass < bed->passes || cpu_seconds() - began < bed->seconds;
}

static void *timed_build(testbed *bed, int engine)
{
    double start = cpu_seconds();
    void *mesh = ENGINES[engine].calls->build(bed->level);
    double seconds = cpu_seconds() - start, *best = &bed->build_seconds[engine];
    *best = *best > 0 ? fmin(*best, seconds) : seconds;
    bed->refused[engine] |= !mesh;
    return mesh;
}

static void *mesh_of(testbed *bed, int engine)
{
    while (ENGINES[engine].variant)
        engine--;
    if (!bed->meshes[engine] && !bed->refused[engine])
        bed->meshes[engine] = timed_build(bed, engine);
    return bed->meshes[engine];
}

bool testbed_close(testbed *bed)
{
    bool built = true;
    for (int engine = 0; engine < ENGINE_COUNT; engine++) {
        if (bed->meshes[engine])
            ENGINES[engine].calls->destroy(bed->meshes[engine]);
        built &= !bed->refused[engine];
    }
    return built;
}

static json_t *add_value(json_t *engines, int engine, double value)
{
    json_t *result = json_pack("{sf}", "value", value);
    json_object_set_new(engines, ENGINES[engine].name, result);
    return result;
}

typedef struct entrant {
    int engine;
    runner *run;
    void *job;
    tally check;
    double best;
} entrant;

static void time_pass(entrant *one)
{
    tally answers = {.figures = json_object()};
    double start = cpu_seconds();
    one->run(one->job, &answers);
    double seconds = cpu_seconds() - start;
    if (seconds < one->best) {
        one->best = seconds;
        json_object_update(one->check.figures, answers.figures);
    }
    json_decref(answers.figures);
}

static void report_entrant(json_t *engines, const entrant *one, const workload *work)
{
    double queries = (double)work->count * (work->thrown ? STEP_COUNT : 1);
    json_t *result = add_value(engines, one->engine, 1e9 * one->best / queries);
    if (!work->thrown)
        json_object_set_new(result, "hit_percent", json_real(100 * (double)one->check.hits / queries));
    json_object_set_new(result, "results", json_real((double)one->check.results / queries));
    json_object_set_new(result, "hash", json_sprintf("%08" PRIx32, (uint32_t)one->check.hash));
    json_object_update_new(result, one->check.figures);
}

/* The stages take their turns apart. They share gridmesh's mesh, and would keep it in the caches at the peers' cost. */
static void measure_queries(testbed *bed, const row *what, bool stages, json_t *engines)
{
    entrant entrants[ENGINE_COUNT];
    int count = 0;
    for (int engine = 0; engine < ENGINE_COUNT; engine++) {
        bool enters = bed->chosen[engine] && ENGINES[engine].stages == stages;
        runner *run = enters ? ENGINES[engine].calls->runner_for(what->task) : NULL;
        if (run && mesh_of(bed, engine))
            entrants[count++] = (entrant){engine, run, NULL, {.checking = true, .figures = json_object()}, INFINITY};
    }
    if (!count)
        return;
    workload work = what->pair ? workload_of_pair(bed->level, what->pair)
                               : workload_create(bed->level, what->work, what->shape, what->prop);
    for (entrant *one = entrants; one < entrants + count; one++) {
        one->job = ENGINES[one->engine].calls->prepare(mesh_of(bed, one->engine), &work);
        one->run(one->job, &one->check);
    }
    double began = cpu_seconds();
    for (int pass = 0; needs_pass(bed, pass, began); pass++)
        for (entrant *one = entrants; one < entrants + count; one++)
            time_pass(one);
    for (entrant *one = entrants; one < entrants + count; one++) {
        report_entrant(engines, one, &work);
        ENGINES[one->engine].calls->finish(one->job);
    }
    workload_free(&work);
}

/* A second thread that does a round of work each time the first does. */
typedef struct partner {
    void *job;
    atomic_int begun, ended; /* rounds */
} partner;

static void work_round(void *job) { GRIDMESH_ENGINE.runner_for(TASK_CONTACTS)(job, &(tally){0}); }

static void await_round(const atomic_int *counter, int round)
{
    while (atomic_load(counter) < round)
        sched_yield();
}

static void *keep_pace(void *data)
{
    partner *own = data;
    for (int round = 1; round <= THREAD_ROUNDS; round++) {
        await_round(&own->begun, round);
        work_round(own->job);
        atomic_store(&own->ended, round);
    }
    return NULL;
}

/* The wall-clock time of the quickest round, until both threads have finished if there is a `second_job`. */
static double best_round(void *job, void *second_job)
{
    partner second = {second_job, 0, second_job ? 0 : THREAD_ROUNDS};
    pthread_t thread;
    if (second_job && pthread_create(&thread, NULL, keep_pace, &second) != 0)
        errx(EXIT_FAILURE, "cannot start a thread");
    double best = INFINITY;
    for (int round = 1; round <= THREAD_ROUNDS; round++) {
        double start = seconds_on(CLOCK_MONOTONIC);
        atomic_store(&second.begun, round);
        work_round(job);
        await_round(&second.ended, round);
        best = fmin(best, seconds_on(CLOCK_MONOTONIC) - start);
    }
    if (second_job)
        pthread_join(thread, NULL);
    return best;
}

/* Each thread collides its own bodies with the one shared geom. */
static void measure_threads(testbed *bed, const row *what, json_t *engines)
{
    workload work = workload_create(bed->level, what->work, what->shape, NULL);
    void *jobs[2] = {GRIDMESH_ENGINE.prepare(mesh_of(bed, 0), &work), GRIDMESH_ENGINE.prepare(mesh_of(bed, 0), &work)};
    double one = INFINITY, two = INFINITY;
    double began = cpu_seconds();
    for (int pass = 0; needs_pass(bed, pass, began); pass++) {
        one = fmin(one, best_round(jobs[0], NULL));
        two = fmin(two, best_round(jobs[0], jobs[1]));
    }
    add_value(engines, 0, 2 * one / two);
    for (int i = 0; i < 2; i++)
        GRIDMESH_ENGINE.finish(jobs[i]);
    workload_free(&work);
}

static double per_face(const testbed *bed, double amount) { return amount / (double)bed->level->mesh.triangle_count; }

static void build_again(testbed *bed, int engine)
{
    void *mesh = timed_build(bed, engine);
    if (mesh)
        ENGINES[engine].calls->destroy(mesh);
}

static bool builds(testbed *bed, int engine)
{
    return bed->chosen[engine] && !ENGINES[engine].variant && mesh_of(bed, engine);
}

static void measure_build(testbed *bed, json_t *engines)
{
    double began = cpu_seconds();
    for (int pass = 0; needs_pass(bed, pass, began); pass++)
        for (int engine = 0; engine < ENGINE_COUNT; engine++)
            if (builds(bed, engine))
                build_again(bed, engine);
    for (int engine = 0; engine < ENGINE_COUNT; engine++)
        if (builds(bed, engine))
            add_value(engines, engine, per_face(bed, 1e9 * bed->build_seconds[engine]));
}

static void measure_memory(testbed *bed, json_t *engines)
{
    for (int engine = 0; engine < ENGINE_COUNT; engine++)
        if (bed->chosen[engine] && ENGINES[engine].calls->bytes && builds(bed, engine))
            add_value(engines, engine, per_face(bed, (double)ENGINES[engine].calls->bytes(mesh_of(bed, engine))));
}

/* The file has just been written, so it is in the page cache. */
static void measure_open(testbed *bed, json_t *engines)
{
    char path[4096];
    const char *folder = getenv("TMPDIR");
    snprintf(path, sizeof path, "%s/gridmesh-XXXXXX", folder && *folder ? folder : P_tmpdir);
    int file = mkstemp(path);
    if (file < 0)
        err(EXIT_FAILURE, "cannot make a file for a cooked mesh, %s", path);
    close(file);
    gm_error error;
    bool works = gm_mesh_save(((ode_level *)mesh_of(bed, 0))->mesh, path, &error);
    double open = INFINITY;
    double began = cpu_seconds();
    for (int pass = 0; works && needs_pass(bed, pass, began); pass++) {
        double start = cpu_seconds();
        gm_mesh *mesh = gm_mesh_load(path, &error);
        open = fmin(open, cpu_seconds() - start);
        works = mesh;
        gm_mesh_release(mesh);
    }
    unlink(path);
    if (!works)
        errx(EXIT_FAILURE, "%s", error.message);
    for (int pass = 0; pass < bed->passes; pass++)
        build_again(bed, 0);
    json_object_set_new(add_value(engines, 0, per_face(bed, 1e9 * open)), "build_over_open",
                        json_real(bed->build_seconds[0] / open));
}

json_t *measure_row(testbed *bed, const row *what)
{
    json_t *engines = json_object();
    if (bed->level->instance_count > 1 && what->work != WORK_RESTING)
        return engines;
    switch (what->task) {
    case TASK_THREADS:
        if (builds(bed, 0))
            measure_threads(bed, what, engines);
        break;
    case TASK_OPEN:
        if (builds(bed, 0))
            measure_open(bed, engines);
        break;
    case TASK_BUILD:
        measure_build(bed, engines);
        break;
    case TASK_MEMORY:
        measure_memory(bed, engines);
        break;
    default:
        measure_queries(bed, what, false, engines);
        measure_queries(bed, what, true, engines);
    }
    return engines;
}
