#include "base/array.h"

#include <string.h>

void *gm_array_grow(void *items, void *inline_items, uint32_t *capacity, size_t wanted, size_t item_size)
{
    size_t grown = wanted > 2 * (size_t)*capacity ? wanted : 2 * (size_t)*capacity;
    void *larger = grown < UINT32_MAX ? gm_allocate(grown, item_size) : NULL;
    if (!larger)
        return items;
    memcpy(larger, items, *capacity * item_size);
    if (items != inline_items)
        gm_free(items);
    *capacity = (uint32_t)grown;
    return larger;
}
