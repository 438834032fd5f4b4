#include "ode/trimesh_cache.h"

#include "base/table.h"

#include <pthread.h>

/* Destroyed data goes unnoticed too. Whenever the cache has grown by half and by this many triangles, it drops
 * what has not been used since the last time. Each mesh weighs a little more than its triangles. */
enum { LEAST_SWEPT_WEIGHT = 1 << 17, MESH_WEIGHT = 32 };

typedef struct kept_mesh {
    gm_table_entry entry;
    gm_trimesh_copy copy;
    bool used;
} kept_mesh;

typedef struct cache {
    gm_table table;
    gm_twin twin;
    size_t weight, weight_after_sweep;
} cache;

static _Thread_local cache own_cache;
static pthread_key_t thread_end;
static bool has_thread_end;

static size_t weight_of(const kept_mesh *kept) { return kept->copy.count ? kept->copy.count + MESH_WEIGHT : 0; }

static void sweep(cache *owner)
{
    for (size_t i = 0; i < owner->table.bucket_count; i++) {
        for (gm_table_entry *entry = owner->table.buckets[i], *next; entry; entry = next) {
            kept_mesh *kept = (kept_mesh *)entry;
            next = entry->next;
            if (kept->used) {
                kept->used = false;
            } else {
                owner->weight -= weight_of(kept);
                gm_copy_free(&kept->copy);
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
    gm_twin_free(&owner->twin);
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

/* Also makes the twin follow the trimesh. NULL when out of memory. */
static kept_mesh *find(cache *owner, dGeomID trimesh)
{
    if (!owner->twin.geom && has_thread_end)
        pthread_setspecific(thread_end, owner);
    gm_twin_follow(&owner->twin, trimesh);
    if (owner->weight > LEAST_SWEPT_WEIGHT + owner->weight_after_sweep / 2 * 3)
        sweep(owner);
    dTriMeshDataID data = dGeomTriMeshGetData(trimesh);
    kept_mesh *kept = gm_table_find(&owner->table, data);
    if (!kept)
        kept = gm_table_add(&owner->table, data, sizeof *kept);
    if (kept)
        kept->used = true;
    return kept;
}

/* Compares every triangle. True if the copy had to be read again. */
static bool renew(cache *owner, kept_mesh *kept)
{
    if (gm_copy_is_current(&kept->copy, &owner->twin))
        return false;
    owner->weight -= weight_of(kept);
    gm_copy_read(&kept->copy, &owner->twin);
    owner->weight += weight_of(kept);
    return true;
}

gm_mesh *gm_trimesh_mesh(dGeomID trimesh)
{
    cache *owner = &own_cache;
    kept_mesh *kept = find(owner, trimesh);
    if (!kept)
        return NULL;
    renew(owner, kept);
    return gm_mesh_retain(gm_copy_mesh(&kept->copy));
}

bool gm_trimesh_glance_at(dGeomID trimesh, gm_trimesh_glance *glance)
{
    cache *owner = &own_cache;
    kept_mesh *kept = find(owner, trimesh);
    if (!kept)
        return false;
    glance->is_certain = !gm_copy_seems_current(&kept->copy, &owner->twin);
    if (glance->is_certain)
        renew(owner, kept);
    glance->bounds = kept->copy.bounds;
    return kept->copy.count > 0;
}

gm_mesh *gm_trimesh_kept_mesh(dGeomID trimesh)
{
    kept_mesh *kept = gm_table_find(&own_cache.table, dGeomTriMeshGetData(trimesh));
    return kept ? gm_mesh_retain(gm_copy_mesh(&kept->copy)) : NULL;
}

bool gm_trimesh_confirm(dGeomID trimesh, const gm_encounter *met)
{
    /* A filter may have collided other trimeshes since the glance. */
    cache *owner = &own_cache;
    kept_mesh *kept = find(owner, trimesh);
    return !kept || (kept->copy.count && gm_copy_is_current_near(&kept->copy, &owner->twin, met)) ||
           !renew(owner, kept);
}
