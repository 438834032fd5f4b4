#include "bench/through_ode.h"

#include "common/memory.h"

/* Also refreshes the bounds, as a space would; ODE's convex collider finds nothing with stale ones. */
static dGeomID placed(dGeomID geom, rigid pose)
{
    dReal bounds[6];
    geom_set_pose(geom, pose);
    dGeomGetAABB(geom, bounds);
    return geom;
}

ode_level *ode_level_create(const world *level, gm_mesh *mesh, ode_mesh trimesh)
{
    ode_level *built = zeroed_array(1, sizeof *built);
    *built = (ode_level){mesh, trimesh, level->instance_count, zeroed_array(level->instance_count, sizeof(dGeomID))};
    for (size_t i = 0; i < level->instance_count; i++) {
        gm_error error = {0};
        dGeomID geom = mesh ? gm_geom_create_checked(NULL, mesh, &error) : ode_mesh_geom(&trimesh, NULL);
        if (!geom)
            errx(EXIT_FAILURE, "%s", error.message);
        built->instances[i] = placed(geom, level->instances[i]);
    }
    return built;
}

void ode_level_destroy(void *mesh)
{
    ode_level *built = mesh;
    for (size_t i = 0; i < built->instance_count; i++)
        dGeomDestroy(built->instances[i]);
    gm_mesh_release(built->mesh);
    ode_mesh_free(&built->trimesh);
    free(built->instances);
    free(built);
}

void *ode_job_prepare(void *mesh, const workload *work)
{
    const ode_level *built = mesh;
    ode_job *job = zeroed_array(1, sizeof *job);
    *job = (ode_job){.work = work, .level = built->instances[0]};
    if (work->bodies) {
        job->pairs = zeroed_array(work->count, sizeof *job->pairs);
        for (size_t i = 0; i < work->count; i++) {
            const bench_body *body = &work->bodies[i];
            job->pairs[i].body = placed(body_shape_geom(body->shape, NULL), body->pose);
            job->pairs[i].level = built->instances[body->instance];
        }
    }
    if (work->rays) {
        job->ray = dCreateRay(NULL, work->rays[0].length);
        dGeomRaySetClosestHit(job->ray, 1);
        job->hits = zeroed_array(LIDAR_FAN, sizeof *job->hits);
        job->rays = zeroed_array(work->count, sizeof *job->rays);
        for (size_t i = 0; i < work->count; i++) {
            const float *from = work->rays[i].origin, *along = work->rays[i].direction;
            job->rays[i] =
                (gm_ray){{from[0], from[1], from[2]}, {along[0], along[1], along[2]}, work->rays[i].length, false};
        }
    }
    return job;
}

void ode_job_finish(void *data)
{
    ode_job *job = data;
    for (size_t i = 0; job->pairs && i < job->work->count; i++)
        dGeomDestroy(job->pairs[i].body);
    if (job->ray)
        dGeomDestroy(job->ray);
    free(job->pairs);
    free(job->rays);
    free(job->hits);
    free(job);
}

void tally_contacts(tally *answers, const dContactGeom *contacts, int count)
{
    tally_add(answers, (size_t)count, count);
    for (int i = 0; answers->checking && i < count; i++) {
        tally_hash(answers, contacts[i].pos, 3 * sizeof(dReal));
        tally_hash(answers, contacts[i].normal, 3 * sizeof(dReal));
        tally_hash(answers, &contacts[i].depth, sizeof(dReal));
    }
}

static void run_contacts(void *data, tally *answers)
{
    const ode_job *job = data;
    dContactGeom contacts[SIMULATION_CONTACT_LIMIT];
    for (size_t i = 0; i < job->work->count; i++) {
        int count =
            dCollide(job->pairs[i].body, job->pairs[i].level, SIMULATION_CONTACT_LIMIT, contacts, sizeof *contacts);
        tally_contacts(answers, contacts, count);
    }
}

/* Aiming the geom is part of what a ray costs in ODE, so it is timed. */
static void run_ray_geom(void *data, tally *answers)
{
    const ode_job *job = data;
    dContactGeom contact = {0};
    for (size_t i = 0; i < job->work->count; i++) {
        const float *from = job->work->rays[i].origin, *along = job->work->rays[i].direction;
        dGeomRaySet(job->ray, from[0], from[1], from[2], along[0], along[1], along[2]);
        int count = dCollide(job->ray, job->level, 1, &contact, sizeof contact);
        tally_add(answers, (size_t)count, contact.depth);
    }
}

void run_steps(const ode_job *job, bool guard, tally *answers)
{
    const workload *work = job->work;
    simulation run = {
        .level = job->level, .bodies = work->thrown, .body_count = work->count, .steps = STEP_COUNT, .guard = guard};
    crossings crossed = {0};
    simulation_result result =
        answers->checking ? simulate_and_judge(&run, work->level->map, &crossed) : simulate(&run);
    tally_add(answers, result.contacts, (double)result.contacts);
    if (answers->checking) {
        tally_figure(answers, "crossed_slowly", (double)crossed.slow);
        tally_figure(answers, "crossed", (double)crossed.all);
    }
    tally_figure(answers, "collision_percent", 100 * result.collision_seconds / result.seconds);
    if (guard)
        tally_figure(answers, "guard_percent", 100 * result.guard_seconds / (result.seconds - result.guard_seconds));
}

static void run_plain_steps(void *data, tally *answers) { run_steps(data, false, answers); }

runner *ode_runner_for(bench_task task)
{
    switch (task) {
    case TASK_CONTACTS:
    case TASK_PROP:
        return run_contacts;
    case TASK_RAY_GEOM:
        return run_ray_geom;
    case TASK_STEP:
        return run_plain_steps;
    default:
        return NULL;
    }
}

static void *build_trimesh(const world *level) { return ode_level_create(level, NULL, ode_mesh_create(&level->mesh)); }

const bench_engine TRIMESH_ENGINE = {build_trimesh,   ode_level_destroy, NULL,
                                     ode_job_prepare, ode_job_finish,    ode_runner_for};
