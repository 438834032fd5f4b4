/* A hash table whose keys are addresses. It takes no lock, and frees an entry only when that is removed. */
#ifndef GM_BASE_TABLE_H
#define GM_BASE_TABLE_H

#include <stddef.h>

/* The first member of each entry. */
typedef struct gm_table_entry {
    const void *key;
    struct gm_table_entry *next;
} gm_table_entry;

/* Starts zeroed. */
typedef struct gm_table {
    gm_table_entry **buckets;
    size_t bucket_count, count;
} gm_table;

/* NULL if there is none. */
void *gm_table_find(const gm_table *table, const void *key);

/* Adds a zeroed entry of `size` bytes from gm_allocate. NULL when out of memory. */
void *gm_table_add(gm_table *table, const void *key, size_t size);

/* Takes an entry out and frees it. The table's own memory goes with its last entry. */
void gm_table_remove(gm_table *table, gm_table_entry *entry);

void gm_table_clear(gm_table *table);

#endif
