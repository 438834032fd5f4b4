/* Embree's rays, in its robust mode, which is watertight like gridmesh's. */
#include "bench/engine.h"
#include "common/memory.h"

#include <embree4/rtcore.h>
#include <string.h>

enum { PACKET = 8 };

typedef struct scene {
    RTCScene handle;
    size_t bytes;
} scene;

typedef struct job {
    RTCScene scene;
    const workload *work;
} job;

static RTCDevice device;
static ssize_t bytes_held;

static bool count_bytes(void *user, ssize_t change, bool after)
{
    (void)user, (void)after;
    bytes_held += change;
    return true;
}

static void *build(const world *level)
{
    if (!device) {
        device = rtcNewDevice("threads=1");
        rtcSetDeviceMemoryMonitorFunction(device, count_bytes, NULL);
    }
    ssize_t before = bytes_held;
    RTCScene handle = rtcNewScene(device);
    rtcSetSceneFlags(handle, RTC_SCENE_FLAG_ROBUST);
    RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    size_t vertex = sizeof *level->vertices, triangle = sizeof *level->mesh.triangles;
    memcpy(
        rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, vertex, level->mesh.vertex_count),
        level->vertices, level->mesh.vertex_count * vertex);
    memcpy(
        rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, triangle, level->mesh.triangle_count),
        level->mesh.triangles, level->mesh.triangle_count * triangle);
    rtcCommitGeometry(mesh);
    rtcAttachGeometry(handle, mesh);
    rtcReleaseGeometry(mesh);
    rtcCommitScene(handle);
    if (rtcGetDeviceError(device) != RTC_ERROR_NONE) {
        rtcReleaseScene(handle);
        warnx("%s: Embree: %s", level->name, rtcGetDeviceLastErrorMessage(device));
        return NULL;
    }
    scene *built = zeroed_array(1, sizeof *built);
    *built = (scene){handle, (size_t)(bytes_held - before)};
    return built;
}

static void destroy(void *mesh)
{
    rtcReleaseScene(((scene *)mesh)->handle);
    free(mesh);
}

static size_t bytes(void *mesh) { return ((scene *)mesh)->bytes; }

static void *prepare(void *mesh, const workload *work)
{
    job *rays = zeroed_array(1, sizeof *rays);
    *rays = (job){((scene *)mesh)->handle, work};
    return rays;
}

static void set_ray(struct RTCRay *out, const bench_ray *ray)
{
    *out = (struct RTCRay){.org_x = ray->origin[0],
                           .org_y = ray->origin[1],
                           .org_z = ray->origin[2],
                           .dir_x = ray->direction[0],
                           .dir_y = ray->direction[1],
                           .dir_z = ray->direction[2],
                           .tfar = ray->length,
                           .mask = ~0u};
}

static void run_closest(void *data, tally *answers)
{
    const job *rays = data;
    for (size_t i = 0; i < rays->work->count; i++) {
        struct RTCRayHit query;
        set_ray(&query.ray, &rays->work->rays[i]);
        query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
        rtcIntersect1(rays->scene, &query, NULL);
        tally_add(answers, query.hit.geomID != RTC_INVALID_GEOMETRY_ID, query.ray.tfar);
    }
}

static void run_any(void *data, tally *answers)
{
    const job *rays = data;
    for (size_t i = 0; i < rays->work->count; i++) {
        struct RTCRay query;
        set_ray(&query, &rays->work->rays[i]);
        rtcOccluded1(rays->scene, &query, NULL);
        tally_add(answers, query.tfar < 0, 0);
    }
}

/* A lidar's rays fill whole packets. */
static void run_packets(void *data, tally *answers)
{
    const job *rays = data;
    _Alignas(32) static const int VALID[PACKET] = {-1, -1, -1, -1, -1, -1, -1, -1};
    struct RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
    for (size_t first = 0; first + PACKET <= rays->work->count; first += PACKET) {
        struct RTCRayHit8 query;
        for (size_t i = 0; i < PACKET; i++) {
            const bench_ray *ray = &rays->work->rays[first + i];
            query.ray.org_x[i] = ray->origin[0];
            query.ray.org_y[i] = ray->origin[1];
            query.ray.org_z[i] = ray->origin[2];
            query.ray.dir_x[i] = ray->direction[0];
            query.ray.dir_y[i] = ray->direction[1];
            query.ray.dir_z[i] = ray->direction[2];
            query.ray.tnear[i] = query.ray.time[i] = 0;
            query.ray.tfar[i] = ray->length;
            query.ray.mask[i] = ~0u;
            query.ray.flags[i] = 0;
            query.hit.geomID[i] = RTC_INVALID_GEOMETRY_ID;
        }
        rtcIntersect8(VALID, rays->scene, &query, &arguments);
        for (size_t i = 0; i < PACKET; i++)
            tally_add(answers, query.hit.geomID[i] != RTC_INVALID_GEOMETRY_ID, query.ray.tfar[i]);
    }
}

static runner *single_runner_for(bench_task task)
{
    if (task == TASK_RAY_GEOM || task == TASK_RAY_CLOSEST || task == TASK_RAY_BATCH)
        return run_closest;
    return task == TASK_RAY_ANY ? run_any : NULL;
}

static runner *packet_runner_for(bench_task task) { return task == TASK_RAY_BATCH ? run_packets : NULL; }

const bench_engine EMBREE_ENGINE = {build, destroy, bytes, prepare, free, single_runner_for};
const bench_engine EMBREE_PACKET_ENGINE = {build, destroy, bytes, prepare, free, packet_runner_for};
