/* The simulation that `gridmesh drop` and the benchmark's step workload run, the same for each kind of geom. */
#ifndef TOOLS_COMMON_DROP_H
#define TOOLS_COMMON_DROP_H

#include "common/body_shape.h"

enum { SIMULATION_STEPS_PER_SECOND = 120, SIMULATION_CONTACT_LIMIT = 16 };

typedef struct thrown_body {
    const body_shape *shape;
    rigid pose;
    vec3d velocity, spin;
} thrown_body;

typedef struct simulation {
    dGeomID level; /* a gridmesh or a trimesh, in no space */
    const thrown_body *bodies;
    size_t body_count;
    int steps;
    bool guard; /* calls the fast-body guard after each step */

    /* Optional, and not timed: told how each body's centre moved in each step. */
    void (*moved)(int step, size_t body, vec3d from, vec3d to, void *user);
    void *user;
} simulation;

typedef struct simulation_result {
    double seconds; /* of this thread's processor time: collision, solver and guard */
    double collision_seconds, guard_seconds;
    size_t contacts; /* summed over all steps */
} simulation_result;

/* Runs QuickStep under gravity along -z. Bodies ignore each other. The same input gives the same motion. */
simulation_result simulate(const simulation *run);

#endif
