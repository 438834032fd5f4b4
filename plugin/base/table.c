#include "base/table.h"

#include "base/base.h"

#include <string.h>

static gm_table_entry **bucket_of(const gm_table *table, const void *key)
{
    return &table->buckets[((uintptr_t)key * 0x9e3779b97f4a7c15u >> 32) & (table->bucket_count - 1)];
}

static void insert(gm_table *table, gm_table_entry *entry)
{
    gm_table_entry **bucket = bucket_of(table, entry->key);
    entry->next = *bucket;
    *bucket = entry;
    table->count++;
}

static bool grow(gm_table *table)
{
    size_t size = table->bucket_count ? 2 * table->bucket_count : 16;
    gm_table larger = {gm_allocate(size, sizeof(gm_table_entry *)), size, 0};
    if (!larger.buckets)
        return false;
    memset(larger.buckets, 0, size * sizeof(gm_table_entry *));
    for (size_t i = 0; i < table->bucket_count; i++) {
        for (gm_table_entry *entry = table->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            insert(&larger, entry);
        }
    }
    gm_free(table->buckets);
    *table = larger;
    return true;
}

void *gm_table_find(const gm_table *table, const void *key)
{
    gm_table_entry *entry = table->count ? *bucket_of(table, key) : NULL;
    while (entry && entry->key != key)
        entry = entry->next;
    return entry;
}

void *gm_table_add(gm_table *table, const void *key, size_t size)
{
    gm_table_entry *entry = gm_allocate(1, size);
    if (!entry || (table->count == table->bucket_count && !grow(table))) {
        gm_free(entry);
        return NULL;
    }
    memset(entry, 0, size);
    entry->key = key;
    insert(table, entry);
    return entry;
}

void gm_table_remove(gm_table *table, gm_table_entry *entry)
{
    gm_table_entry **link = bucket_of(table, entry->key);
    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    gm_free(entry);
    if (--table->count == 0) {
        gm_free(table->buckets);
        *table = (gm_table){0};
    }
}

void gm_table_clear(gm_table *table)
{
    for (size_t i = 0; i < table->bucket_count; i++)
        while (table->count && table->buckets[i])
            gm_table_remove(table, table->buckets[i]);
}
