#include "ode/trimesh_cache.h"

#include "base/base.h"
#include "base/table.h"
#include "math/tolerance.h"
#include "ode/trimesh.h"

#include <pthread.h>
#include <string.h>

/* Destroyed data goes unnoticed too. Whenever the cache has grown by half and by this many triangles, it drops
 * what has not been used since the last time. Each mesh weighs a little more than its triangles. */
enum { LEAST_SWEPT_WEIGHT = 1 << 17, MESH_WEIGHT = 32 };

enum { SAMPLED_TRIANGLES = 8 };

typedef struct kept_mesh {
    gm_table_entry entry;
    gm_triangle *triangles;
    uint32_t count;
    gm_mesh *mesh;
    bool used, has_changed;
} kept_mesh;

typedef struct cache {
    gm_table table;
    dGeomID unmoved;
    size_t weight, weight_after_sweep;
} cache;

static _Thread_local cache own_cache;
static pthread_key_t thread_end;
static bool has_thread_end;

static void empty(cache *owner, kept_mesh *kept)
{
    owner->weight -= kept->triangles ? kept->count + MESH_WEIGHT : 0;
    gm_free(kept->triangles);
    gm_mesh_release(kept->mesh);
    kept->triangles = NULL;
    kept->mesh = NULL;
    kept->count = 0;
}

static void sweep(cache *owner)
{
    for (size_t i = 0; i < owner->table.bucket_count; i++) {
        for (gm_table_entry *entry = owner->table.buckets[i], *next; entry; entry = next) {
            kept_mesh *kept = (kept_mesh *)entry;
            next = entry->next;
            if (kept->used) {
                kept->used = false;
            } else {
                empty(owner, kept);
                gm_table_remove(&owner->table, entry);
            }
        }
    }
    owner->weight_after_sweep = owner->weight;
}

static void free_cache(void *memory)
{
    cache *owner = memory;
    while (owner->table.count)
        sweep(owner);
    dGeomDestroy(owner->unmoved);
    owner->unmoved = 0;
}

__attribute__((constructor)) static void watch_threads(void)
{
    has_thread_end = !pthread_key_create(&thread_end, free_cache);
}

/* A thread that outlives this library must not call into it. */
__attribute__((destructor)) static void stop_watching_threads(void)
{
    if (has_thread_end)
        pthread_key_delete(thread_end);
}

/* A geom at the origin with the same data. */
static dGeomID unmoved_twin(cache *owner, dGeomID trimesh)
{
    if (!owner->unmoved) {
        owner->unmoved = gm_trimesh_unmoved(trimesh);
        if (has_thread_end)
            pthread_setspecific(thread_end, owner);
    }
    dGeomTriMeshSetData(owner->unmoved, dGeomTriMeshGetData(trimesh));
    return owner->unmoved;
}

bool gm_trimesh_bounds(dGeomID trimesh, gm_aabb *bounds)
{
    cache *owner = &own_cache;
    const kept_mesh *kept = gm_table_find(&owner->table, dGeomTriMeshGetData(trimesh));
    if (kept && kept->has_changed)
        return false;
    dGeomID unmoved = unmoved_twin(owner, trimesh);
    dReal sides[6];
    dGeomGetAABB(unmoved, sides);
    bool holds = true;
    for (int axis = 0; axis < 3; axis++) {
        float low = (float)sides[2 * axis], high = (float)sides[2 * axis + 1], size = fabsf(low) + fabsf(high);
        bounds->low.raw[axis] = low - GM_ROUNDING * size;
        bounds->high.raw[axis] = high + GM_ROUNDING * size;
        holds &= size < GM_MAX_SHAPE_RADIUS;
    }
    size_t count = gm_trimesh_triangle_count(unmoved);
    for (size_t i = 0; i < SAMPLED_TRIANGLES; i++) {
        gm_triangle sample = gm_trimesh_triangle(unmoved, (uint32_t)(i * count / SAMPLED_TRIANGLES));
        for (int k = 0; k < 9; k++)
            holds &= sample.corner[k / 3][k % 3] >= bounds->low.raw[k % 3] &&
                     sample.corner[k / 3][k % 3] <= bounds->high.raw[k % 3];
    }
    return holds;
}

static bool is_current(const kept_mesh *kept, dGeomID unmoved)
{
    enum { BATCH = 16 };
    if (kept->count != gm_trimesh_triangle_count(unmoved))
        return false;
    for (uint32_t first = 0; first < kept->count; first += BATCH) {
        gm_triangle batch[BATCH];
        uint32_t size = kept->count - first < BATCH ? kept->count - first : BATCH;
        for (uint32_t i = 0; i < size; i++)
            batch[i] = gm_trimesh_triangle(unmoved, first + i);
        if (memcmp((const char *)batch, (const char *)(kept->triangles + first), size * sizeof *batch) != 0)
            return false;
    }
    return true;
}

/* ODE's own collider never meets a triangle that is not finite. Here it loses its area. */
static gm_mesh *build_finite(dGeomID unmoved, uint32_t count, gm_error *error)
{
    gm_triangle *triangles = gm_trimesh_read(unmoved, count);
    for (uint32_t i = 0; triangles && i < count; i++)
        for (int k = 0; k < 9; k++)
            if (!isfinite(triangles[i].corner[k / 3][k % 3]))
                triangles[i] = (gm_triangle){0};
    gm_mesh *mesh = gm_mesh_from_triangles(triangles, count, NULL, error);
    gm_free(triangles);
    return mesh;
}

static void refill(cache *owner, kept_mesh *kept, dGeomID unmoved)
{
    uint32_t count = gm_trimesh_triangle_count(unmoved);
    kept->has_changed |= kept->count == count;
    empty(owner, kept);
    gm_error error;
    kept->mesh = build_finite(unmoved, count, &error);
    /* Without triangles it is not current, so that the next use tries again. */
    kept->triangles = error.status != GM_ERROR_MEMORY ? gm_trimesh_read(unmoved, count) : NULL;
    kept->count = kept->triangles ? count : 0;
    owner->weight += kept->triangles ? count + MESH_WEIGHT : 0;
}

gm_mesh *gm_trimesh_mesh(dGeomID trimesh)
{
    cache *owner = &own_cache;
    if (owner->weight > LEAST_SWEPT_WEIGHT + owner->weight_after_sweep / 2 * 3)
        sweep(owner);
    dTriMeshDataID data = dGeomTriMeshGetData(trimesh);
    dGeomID unmoved = unmoved_twin(owner, trimesh);
    kept_mesh *kept = gm_table_find(&owner->table, data);
    if (!kept)
        kept = gm_table_add(&owner->table, data, sizeof *kept);
    if (!kept)
        return NULL;
    if (!is_current(kept, unmoved))
        refill(owner, kept, unmoved);
    kept->used = true;
    return kept->mesh ? gm_mesh_retain(kept->mesh) : NULL;
}
