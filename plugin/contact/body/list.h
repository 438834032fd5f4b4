/* A list that starts on the stack. Only one that outgrows that room allocates. */
#ifndef GM_CONTACT_BODY_LIST_H
#define GM_CONTACT_BODY_LIST_H

#include "base/base.h"

#include <string.h>

#define GM_LIST(type, stack_room)                                                                                      \
    struct {                                                                                                           \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                                          \
        uint32_t count, room;                                                                                          \
        type stack[stack_room];                                                                                        \
    }

#define GM_LIST_START(list)                                                                                            \
    ((list).items = (list).stack, (list).count = 0, (list).room = sizeof(list).stack / sizeof *(list).stack)

#define GM_LIST_END(list) ((list).items == (list).stack ? (void)0 : gm_free((list).items))

/* Room for one more item, which may move the others. NULL when out of memory. */
#define GM_LIST_ADD(list)                                                                                              \
    ((list).count < (list).room ||                                                                                     \
             ((list).items = gm_list_grow((list).items, (list).stack, &(list).room, sizeof *(list).items),             \
              (list).count < (list).room)                                                                              \
         ? &(list).items[(list).count++]                                                                               \
         : NULL)

/* Returns the old items when out of memory. */
static inline void *gm_list_grow(void *items, const void *stack, uint32_t *room, size_t item_size)
{
    void *larger = *room < UINT32_MAX / 4 ? gm_allocate(4 * (size_t)*room, item_size) : NULL;
    if (!larger)
        return items;
    memcpy(larger, items, *room * item_size);
    if (items != stack)
        gm_free(items);
    *room *= 4;
    return larger;
}

#endif
