#include "bench/rows.h"

#define CONTACTS "ns per dCollide"
#define RAY_GEOM "ns per dGeomRaySet and dCollide"
#define CAST "ns per gm_cast_shape"

const row ROWS[] = {
    {"sphere", "contacts", CONTACTS, TASK_CONTACTS, WORK_RESTING, BODY_SPHERE, "jolt", 2.5, NULL, NULL},
    {"capsule", "contacts", CONTACTS, TASK_CONTACTS, WORK_RESTING, BODY_CAPSULE, "jolt", 2.5, NULL, NULL},
    {"box", "contacts", CONTACTS, TASK_CONTACTS, WORK_RESTING, BODY_BOX, "jolt", 3, NULL, NULL},
    {"cylinder", "contacts", CONTACTS, TASK_CONTACTS, WORK_RESTING, BODY_CYLINDER, "jolt", 3, NULL, NULL},
    {"convex", "contacts", CONTACTS, TASK_CONTACTS, WORK_RESTING, BODY_PRISM, "jolt", 2, NULL, NULL},
    {"prop", "props", CONTACTS, TASK_PROP, WORK_RESTING, BODY_MESH, "trimesh", 10, NULL, NULL},
    {"mesh-resting", "pairs", CONTACTS, TASK_PROP, WORK_PAIR, BODY_MESH, "trimesh", 1, NULL, &RESTING_PAIR},
    {"mesh-nested", "pairs", CONTACTS, TASK_PROP, WORK_PAIR, BODY_MESH, "trimesh", 1, NULL, &NESTED_PAIR},
    {"mesh-overlap", "pairs", CONTACTS, TASK_PROP, WORK_PAIR, BODY_MESH, "trimesh", 1, NULL, &OVERLAPPING_PAIR},
    {"mesh-fine-body", "pairs", CONTACTS, TASK_PROP, WORK_PAIR, BODY_MESH, "trimesh", 1, NULL, &FINE_BODY_PAIR},
    {"mesh-fine-ground", "pairs", CONTACTS, TASK_PROP, WORK_PAIR, BODY_MESH, "trimesh", 1, NULL, &FINE_GROUND_PAIR},
    {"wheel", "rays", RAY_GEOM, TASK_RAY_GEOM, WORK_WHEEL, 0, "embree", 1.5, NULL, NULL},
    {"sight", "rays", RAY_GEOM, TASK_RAY_GEOM, WORK_SIGHT, 0, "embree", 1, NULL, NULL},
    {"lidar", "rays", RAY_GEOM, TASK_RAY_GEOM, WORK_LIDAR, 0, "embree", 1, NULL, NULL},
    {"lidar-batch", "rays", "ns per ray of gm_ray_batch", TASK_RAY_BATCH, WORK_LIDAR, 0, "embree", 2, NULL, NULL},
    {"ray-closest", "queries", "ns per gm_ray_closest", TASK_RAY_CLOSEST, WORK_SIGHT, 0, "embree", 0, NULL, NULL},
    {"ray-wheel", "queries", "ns per gm_ray_closest", TASK_RAY_CLOSEST, WORK_WHEEL, 0, "embree", 0, NULL, NULL},
    {"ray-any", "queries", "ns per gm_ray_any", TASK_RAY_ANY, WORK_SIGHT, 0, "embree", 0, NULL, NULL},
    {"ray-all", "queries", "ns per gm_ray_all", TASK_RAY_ALL, WORK_SIGHT, 0, NULL, 0, NULL, NULL},
    {"march", "queries", "ns per march through the occupied cells", TASK_MARCH, WORK_SIGHT, 0, NULL, 0, NULL, NULL},
    {"closest-point", "queries", "ns per gm_closest_point", TASK_CLOSEST_POINT, WORK_PROBES, 0, NULL, 0, NULL, NULL},
    {"faces-in-box", "queries", "ns per gm_faces_in_box", TASK_FACES_IN_BOX, WORK_RESTING, BODY_BOX, NULL, 0, NULL,
     NULL},
    {"cast-sphere", "casts", CAST, TASK_CAST, WORK_MOVING, BODY_SPHERE, "jolt", 2, NULL, NULL},
    {"cast-capsule", "casts", CAST, TASK_CAST, WORK_MOVING, BODY_CAPSULE, "jolt", 2, NULL, NULL},
    {"cast-box", "casts", CAST, TASK_CAST, WORK_MOVING, BODY_BOX, "jolt", 2, NULL, NULL},
    {"cast-cylinder", "casts", CAST, TASK_CAST, WORK_MOVING, BODY_CYLINDER, "jolt", 0, NULL, NULL},
    {"cast-convex", "casts", CAST, TASK_CAST, WORK_MOVING, BODY_PRISM, "jolt", 0, NULL, NULL},
    {"step", "steps", "ns per body and step", TASK_STEP, WORK_THROWN, 0, "trimesh", 1.7, NULL, NULL},
    {"fast-step", "steps", "ns per body and step", TASK_STEP, WORK_HURLED, 0, "trimesh", 0, NULL, NULL},
    {"threads", "threads", "speed-up of boxes on two threads", TASK_THREADS, WORK_RESTING, BODY_BOX, NULL, 1.8, NULL,
     NULL},
    {"build", "mesh", "ns per face", TASK_BUILD, WORK_NONE, 0, "jolt", 1, NULL, NULL},
    {"open", "mesh", "ns per face to open a cooked mesh", TASK_OPEN, WORK_NONE, 0, NULL, 0, NULL, NULL},
    {"memory", "mesh", "bytes per face", TASK_MEMORY, WORK_NONE, 0, NULL, 96, NULL, NULL},
};
_Static_assert(sizeof ROWS / sizeof *ROWS == ROW_COUNT, "ROW_COUNT counts the rows");

const named_engine ENGINES[ENGINE_COUNT] = {
    {"gridmesh", &GRIDMESH_ENGINE, false, false}, {"guarded", &GUARDED_ENGINE, true, false},
    {"traced", &TRACED_ENGINE, true, true},       {"unfiltered", &UNFILTERED_ENGINE, true, true},
    {"trimesh", &TRIMESH_ENGINE, false, false},   {"jolt", &JOLT_ENGINE, false, false},
    {"embree", &EMBREE_ENGINE, false, false},     {"embree8", &EMBREE_PACKET_ENGINE, true, false},
};
