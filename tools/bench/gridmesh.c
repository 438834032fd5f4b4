/* gridmesh as the benchmark calls it: plainly, with the guard, and traced with and without its last filter. */
#include "bench/through_ode.h"

#include <err.h>

enum { MAX_HITS = 64, MAX_FACES = 1024 };

static void *build(const world *level)
{
    gm_mesh_def def = gm_default_mesh_def();
    def.vertices = level->vertices;
    def.vertex_count = level->mesh.vertex_count;
    def.indices = level->mesh.triangles;
    def.triangle_count = level->mesh.triangle_count;
    gm_error error;
    gm_mesh *mesh = gm_mesh_create(&def, &error);
    if (!mesh) {
        warnx("%s: %s", level->name, error.message);
        return NULL;
    }
    return ode_level_create(level, mesh, (ode_mesh){0});
}

static size_t bytes(void *mesh) { return gm_mesh_get_info(((ode_level *)mesh)->mesh).bytes; }

static void run_closest(void *data, tally *answers)
{
    const ode_job *job = data;
    gm_ray_hit hit = {0};
    for (size_t i = 0; i < job->work->count; i++) {
        bool found = gm_ray_closest(job->level, &job->rays[i], &hit);
        tally_add(answers, found, hit.distance);
    }
}

static void run_any(void *data, tally *answers)
{
    const ode_job *job = data;
    for (size_t i = 0; i < job->work->count; i++)
        tally_add(answers, gm_ray_any(job->level, &job->rays[i], NULL), (double)i);
}

static void run_all(void *data, tally *answers)
{
    const ode_job *job = data;
    for (size_t i = 0; i < job->work->count; i++) {
        size_t count = gm_ray_all(job->level, &job->rays[i], job->hits, MAX_HITS);
        tally_add(answers, count, count ? job->hits[count - 1].distance : 0);
    }
}

static void run_batch(void *data, tally *answers)
{
    const ode_job *job = data;
    for (size_t first = 0; first < job->work->count; first += LIDAR_FAN) {
        gm_ray_batch(job->level, job->rays + first, LIDAR_FAN, job->hits);
        for (size_t i = 0; i < LIDAR_FAN; i++)
            tally_add(answers, job->hits[i].triangle >= 0, job->hits[i].distance);
    }
}

static void run_casts(void *data, tally *answers)
{
    const ode_job *job = data;
    gm_cast_hit hit = {0};
    for (size_t i = 0; i < job->work->count; i++) {
        vec3d motion = job->work->bodies[i].motion;
        const dReal along[3] = {(dReal)motion.x, (dReal)motion.y, (dReal)motion.z};
        bool found = gm_cast_shape(job->level, job->pairs[i].body, along, &hit);
        tally_add(answers, found, hit.fraction);
    }
}

static void run_marches(void *data, tally *answers)
{
    const ode_job *job = data;
    for (size_t i = 0; i < job->work->count; i++) {
        const gm_ray *ray = &job->rays[i];
        gm_march march;
        gm_march_cell cell = {0};
        size_t count = 0;
        double times = 0;
        gm_march_begin(&march, job->level, ray->origin, ray->direction, ray->length, GM_MARCH_OCCUPIED);
        for (; gm_march_next(&march, &cell); count++)
            times += cell.enter;
        tally_add(answers, count, times);
    }
}

static void run_closest_points(void *data, tally *answers)
{
    const ode_job *job = data;
    gm_point_hit hit = {0};
    for (size_t i = 0; i < job->work->count; i++) {
        bool found = gm_closest_point(job->level, job->rays[i].origin, job->rays[i].length, &hit);
        tally_add(answers, found, hit.distance);
    }
}

static void run_faces_in_boxes(void *data, tally *answers)
{
    const ode_job *job = data;
    int faces[MAX_FACES];
    for (size_t i = 0; i < job->work->count; i++) {
        dGeomID box = job->pairs[i].body;
        dVector3 sides;
        dGeomBoxGetLengths(box, sides);
        size_t count =
            gm_faces_in_box(job->pairs[i].level, dGeomGetPosition(box), dGeomGetRotation(box), sides, faces, MAX_FACES);
        tally_add(answers, count, (double)count);
    }
}

static runner *runner_for(bench_task task)
{
    switch (task) {
    case TASK_RAY_CLOSEST:
        return run_closest;
    case TASK_RAY_ANY:
        return run_any;
    case TASK_RAY_ALL:
        return run_all;
    case TASK_RAY_BATCH:
        return run_batch;
    case TASK_CAST:
        return run_casts;
    case TASK_MARCH:
        return run_marches;
    case TASK_CLOSEST_POINT:
        return run_closest_points;
    case TASK_FACES_IN_BOX:
        return run_faces_in_boxes;
    default:
        return ode_runner_for(task);
    }
}

static void run_guarded_steps(void *data, tally *answers) { run_steps(data, true, answers); }

static runner *guarded_runner_for(bench_task task) { return task == TASK_STEP ? run_guarded_steps : NULL; }

/* A trace counts faces only if it has a listener. */
static void ignore_face(int triangle, gm_stage stage, void *user) { (void)triangle, (void)stage, (void)user; }

static void trace_contacts(const ode_job *job, bool skip_box_test, tally *answers)
{
    static const char *const names[GM_STAGE_COUNT] = {"faces_in_cells", "faces_after_aabb", "faces_after_box"};
    bool counting = answers->checking && !skip_box_test;
    size_t faces[GM_STAGE_COUNT] = {0};
    dContactGeom contacts[SIMULATION_CONTACT_LIMIT];
    for (size_t i = 0; i < job->work->count; i++) {
        gm_trace trace = {.skip_box_test = skip_box_test, .passed = counting ? ignore_face : NULL};
        int count = gm_collide_traced(job->pairs[i].level, job->pairs[i].body, SIMULATION_CONTACT_LIMIT, contacts,
                                      sizeof *contacts, &trace);
        tally_contacts(answers, contacts, count);
        for (int stage = 0; counting && stage < GM_STAGE_COUNT; stage++)
            faces[stage] += trace.faces[stage];
    }
    for (int stage = 0; counting && stage < GM_STAGE_COUNT; stage++)
        tally_figure(answers, names[stage], (double)faces[stage] / (double)job->work->count);
}

static void run_traced(void *data, tally *answers) { trace_contacts(data, false, answers); }
static void run_unfiltered(void *data, tally *answers) { trace_contacts(data, true, answers); }

static runner *traced_runner_for(bench_task task) { return task == TASK_CONTACTS ? run_traced : NULL; }
static runner *unfiltered_runner_for(bench_task task) { return task == TASK_CONTACTS ? run_unfiltered : NULL; }

#define ENGINE_WITH(runners)                                                                                           \
    {                                                                                                                  \
        build, ode_level_destroy, bytes, ode_job_prepare, ode_job_finish, runners                                      \
    }

const bench_engine GRIDMESH_ENGINE = ENGINE_WITH(runner_for);
const bench_engine GUARDED_ENGINE = ENGINE_WITH(guarded_runner_for);
const bench_engine TRACED_ENGINE = ENGINE_WITH(traced_runner_for);
const bench_engine UNFILTERED_ENGINE = ENGINE_WITH(unfiltered_runner_for);
