/* A growable array. Its first items lie inside it, so a small one allocates nothing, and it must not be copied. */
#ifndef GM_BASE_ARRAY_H
#define GM_BASE_ARRAY_H

#include "base/base.h"

#define GM_ARRAY(type, inline_capacity)                                                                                \
    struct {                                                                                                           \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                                          \
        uint32_t count, capacity;                                                                                      \
        type inline_items[inline_capacity];                                                                            \
    }

#define GM_ARRAY_ITEM_SIZE(array) sizeof(__typeof__(*(array).items))

#define GM_ARRAY_INIT(array)                                                                                           \
    ((array).items = (array).inline_items, (array).count = 0,                                                          \
     (array).capacity = sizeof(array).inline_items / GM_ARRAY_ITEM_SIZE(array))

#define GM_ARRAY_FREE(array) ((array).items == (array).inline_items ? (void)0 : gm_free((array).items))

/* Makes room for `wanted` items, which may move those it has. False when out of memory, with nothing lost. */
#define GM_ARRAY_RESERVE(array, wanted)                                                                                \
    ((wanted) <= (array).capacity ||                                                                                   \
     ((array).items =                                                                                                  \
          gm_array_grow((array).items, (array).inline_items, &(array).capacity, wanted, GM_ARRAY_ITEM_SIZE(array)),    \
      (wanted) <= (array).capacity))

/* A new last item, not initialised. NULL when out of memory. */
#define GM_ARRAY_PUSH(array) (GM_ARRAY_RESERVE(array, (array).count + 1) ? &(array).items[(array).count++] : NULL)

/* For the macros. Returns the old items when out of memory. */
void *gm_array_grow(void *items, void *inline_items, uint32_t *capacity, size_t wanted, size_t item_size);

#endif
