/* Allocation for tools and tests, which have nothing better to do than exit when memory runs out. */
#ifndef TOOLS_COMMON_MEMORY_H
#define TOOLS_COMMON_MEMORY_H

#include <err.h>
#include <stdlib.h>

static inline void *or_exit(void *memory)
{
    if (!memory)
        errx(EXIT_FAILURE, "out of memory");
    return memory;
}

/* Never NULL, even for no items. */
static inline void *zeroed_array(size_t count, size_t item_size) { return or_exit(calloc(count + !count, item_size)); }

/* Returns `items`, moved if need be so that item number `count` fits. */
static inline void *room_for_one_more(void *items, size_t count, size_t *room, size_t item_size)
{
    if (count < *room)
        return items;
    *room = 2 * count + 64;
    return or_exit(reallocarray(items, *room, item_size));
}

#endif
