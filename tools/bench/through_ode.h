/* What gridmesh and ODE's trimesh have in common: the very same code calls both. */
#ifndef TOOLS_BENCH_THROUGH_ODE_H
#define TOOLS_BENCH_THROUGH_ODE_H

#include "bench/engine.h"

#include <gridmesh/gridmesh.h>

typedef struct ode_level {
    gm_mesh *mesh; /* or else a trimesh */
    ode_mesh trimesh;
    size_t instance_count;
    dGeomID *instances;
} ode_level;

/* Takes over one of the two meshes, and makes the world's geoms from it. */
ode_level *ode_level_create(const world *level, gm_mesh *mesh, ode_mesh trimesh);
void ode_level_destroy(void *mesh);

typedef struct geom_pair {
    dGeomID body, level;
} geom_pair;

typedef struct ode_job {
    const workload *work;
    dGeomID level, ray;
    geom_pair *pairs; /* for each body */
    gm_ray *rays;
    gm_ray_hit *hits; /* room for one lidar's */
} ode_job;

void *ode_job_prepare(void *mesh, const workload *work);
void ode_job_finish(void *data);

void tally_contacts(tally *answers, const dContactGeom *contacts, int count);
void run_steps(const ode_job *job, bool guard, tally *answers);

/* The tasks that need nothing but dCollide. */
runner *ode_runner_for(bench_task task);

#endif
