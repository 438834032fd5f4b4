#include "preload/registry.h"

#include "base/table.h"
#include "ode/trimesh.h"

#include <pthread.h>
#include <stdatomic.h>

/* Data counts as deforming after this many changes in a row that came before a build could pay for itself. */
enum { DEFORMING_AFTER = 2 };

typedef struct record {
    gm_table_entry entry;
    gm_mesh *mesh;
    bool refused;
    int hasty_changes;
    size_t break_even;   /* the calls that save about what a build costs */
    atomic_size_t calls; /* since the last change; it stops counting at `break_even` */
} record;

static gm_table records;
static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;

static bool is_settled(const record *known)
{
    return atomic_load_explicit(&known->calls, memory_order_relaxed) >= known->break_even;
}

static bool is_deforming(const record *known) { return known->hasty_changes >= DEFORMING_AFTER && !is_settled(known); }

static gm_mesh *build(dGeomID trimesh)
{
    dTriMeshDataID data = dGeomTriMeshGetData(trimesh);
    record *known = gm_table_find(&records, data);
    if (!known)
        known = gm_table_add(&records, data, sizeof *known);
    if (!known)
        return NULL;
    if (!known->mesh && !known->refused) {
        gm_error error;
        uint32_t triangles = gm_trimesh_triangle_count(trimesh);
        known->mesh = gm_mesh_from_trimesh(trimesh, NULL, &error);
        known->refused = !known->mesh;
        known->break_even = 256 + triangles / 2;
        gm_report_build(triangles, &error);
    }
    return known->mesh;
}

gm_mesh *gm_registry_mesh(dGeomID trimesh, gm_outcome *reason)
{
    pthread_rwlock_rdlock(&lock);
    record *known = gm_table_find(&records, dGeomTriMeshGetData(trimesh));
    gm_mesh *mesh = known ? known->mesh : NULL;
    bool deforming = known && is_deforming(known), refused = known && known->refused;
    if (known && !is_settled(known))
        atomic_fetch_add_explicit(&known->calls, 1, memory_order_relaxed);
    pthread_rwlock_unlock(&lock);

    if (!mesh && !deforming && !refused) {
        pthread_rwlock_wrlock(&lock);
        mesh = build(trimesh);
        pthread_rwlock_unlock(&lock);
    }
    if (!mesh)
        *reason = deforming ? GM_LEFT_DEFORMING : GM_LEFT_REFUSED;
    return mesh;
}

void gm_registry_changed(dTriMeshDataID data)
{
    pthread_rwlock_wrlock(&lock);
    record *known = gm_table_find(&records, data);
    if (known) {
        if (is_settled(known))
            known->hasty_changes = 0;
        else if (known->hasty_changes < DEFORMING_AFTER && (known->mesh || known->refused))
            known->hasty_changes++;
        gm_mesh_release(known->mesh);
        known->mesh = NULL;
        known->refused = false;
        known->calls = 0;
    }
    pthread_rwlock_unlock(&lock);
}

void gm_registry_destroyed(dTriMeshDataID data)
{
    pthread_rwlock_wrlock(&lock);
    record *known = gm_table_find(&records, data);
    if (known) {
        gm_mesh_release(known->mesh);
        gm_table_remove(&records, &known->entry);
    }
    pthread_rwlock_unlock(&lock);
}
