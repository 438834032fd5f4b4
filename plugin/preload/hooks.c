/* The ODE functions that libgridmesh-preload.so stands in front of. ODE calls its own public functions
 * through the dynamic linker, so these see nested calls too, and every form of build ends in one of the two here. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): RTLD_NEXT needs it */

#include "preload/collide.h"
#include "preload/registry.h"

#include <dlfcn.h>
#include <stdatomic.h>

#define HOOK __attribute__((visibility("default")))

/* Looked up on first use, since another library's constructor may call ODE before ours has run. */
static void *next_function(_Atomic(void *) *found, const char *name)
{
    void *function = atomic_load_explicit(found, memory_order_relaxed);
    if (!function) {
        function = dlsym(RTLD_NEXT, name);
        atomic_store_explicit(found, function, memory_order_relaxed);
    }
    return function;
}

#define ODES_OWN(name)                                                                                                 \
    ({                                                                                                                 \
        static _Atomic(void *) found;                                                                                  \
        (__typeof__(&(name)))next_function(&found, #name);                                                             \
    })

HOOK int dCollide(dGeomID first, dGeomID second, int flags, dContactGeom *contacts, int skip)
{
    int count = gm_preload_collide(first, second, flags, contacts, skip);
    return count >= 0 ? count : ODES_OWN(dCollide)(first, second, flags, contacts, skip);
}

HOOK void dGeomTriMeshDataBuildSingle1(dTriMeshDataID data, const void *vertices, int vertex_stride, int vertex_count,
                                       const void *indices, int index_count, int triangle_stride, const void *normals)
{
    gm_registry_changed(data);
    ODES_OWN(dGeomTriMeshDataBuildSingle1)
    (data, vertices, vertex_stride, vertex_count, indices, index_count, triangle_stride, normals);
}

HOOK void dGeomTriMeshDataBuildDouble1(dTriMeshDataID data, const void *vertices, int vertex_stride, int vertex_count,
                                       const void *indices, int index_count, int triangle_stride, const void *normals)
{
    gm_registry_changed(data);
    ODES_OWN(dGeomTriMeshDataBuildDouble1)
    (data, vertices, vertex_stride, vertex_count, indices, index_count, triangle_stride, normals);
}

HOOK void dGeomTriMeshDataUpdate(dTriMeshDataID data)
{
    gm_registry_changed(data);
    ODES_OWN(dGeomTriMeshDataUpdate)(data);
}

HOOK void dGeomTriMeshDataDestroy(dTriMeshDataID data)
{
    gm_registry_destroyed(data);
    ODES_OWN(dGeomTriMeshDataDestroy)(data);
}
