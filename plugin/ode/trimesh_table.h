/* A hash table of what is known about ODE's trimesh data objects. It neither locks nor owns its entries. */
#ifndef GM_ODE_TRIMESH_TABLE_H
#define GM_ODE_TRIMESH_TABLE_H

#include <gridmesh/geom.h>

/* The first member of each entry. */
typedef struct gm_table_entry {
    dTriMeshDataID data;
    struct gm_table_entry *next;
} gm_table_entry;

/* Starts zeroed. */
typedef struct gm_table {
    gm_table_entry **buckets;
    size_t bucket_count, count;
} gm_table;

/* NULL if there is none. */
void *gm_table_find(const gm_table *table, dTriMeshDataID data);

/* Adds a zeroed entry of `size` bytes from gm_allocate. NULL when out of memory. */
void *gm_table_add(gm_table *table, dTriMeshDataID data, size_t size);

/* Takes an entry out and frees it. The table's own memory goes with its last entry. */
void gm_table_remove(gm_table *table, gm_table_entry *entry);

#endif
