/* The queries of one row on one world. Every engine gets the same ones. */
#ifndef TOOLS_BENCH_WORKLOAD_H
#define TOOLS_BENCH_WORKLOAD_H

#include "bench/world.h"
#include "common/throw.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { LIDAR_RINGS = 16, LIDAR_COLUMNS = 512, LIDAR_FAN = LIDAR_RINGS * LIDAR_COLUMNS, STEP_COUNT = 360 };

typedef enum workload_kind {
    WORK_NONE,
    WORK_RESTING, /* bodies sunk into the ground, or just clear of it */
    WORK_PAIR,    /* one mesh body in the poses of a mesh_pair */
    WORK_MOVING,  /* bodies clear of the ground, with a motion */
    WORK_WHEEL,   /* short rays that lean a little from straight down, as a car's do */
    WORK_SIGHT,
    WORK_LIDAR,
    WORK_PROBES, /* the origins of sight rays, with a short reach */
    WORK_THROWN,
    WORK_HURLED /* thrown, but fast */
} workload_kind;

typedef struct bench_body {
    const body_shape *shape;
    double thickness; /* its shortest side */
    rigid pose;
    place start; /* where it was put before any lowering, in the mesh's own frame */
    double sink; /* how far it is lowered past its first touch; negative if it hovers */
    vec3d motion;
    size_t instance;
} bench_body;

typedef struct bench_ray {
    float origin[3], direction[3], length;
} bench_ray;

/* One of the three arrays is set. */
typedef struct workload {
    const world *level;
    workload_kind kind;
    size_t count;
    bench_body *bodies;
    bench_ray *rays;
    thrown_body *thrown;
    const body_shape *prop;
} workload;

/* Bodies are of the kind `shape`, or all the same `prop` if that is not NULL. */
workload workload_create(const world *level, workload_kind kind, body_kind shape, const body_shape *prop);
struct mesh_pair;
workload workload_of_pair(const world *level, const struct mesh_pair *pair);
void workload_free(workload *work);

/* The pose of a resting box, cylinder or prism for an engine that rounds its edges to `radius`. A rounded corner
 * touches later, so the body goes lower, until it sinks as deep or hovers as near as the sharp one. */
rigid rounded_pose(const world *level, const bench_body *body, double radius);

#ifdef __cplusplus
}
#endif

#endif
