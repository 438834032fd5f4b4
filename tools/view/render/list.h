/* Growing arrays. Start one zeroed, empty it by setting `count` to 0, and free `items`. */
#ifndef VIEW_RENDER_LIST_H
#define VIEW_RENDER_LIST_H

#include "common/memory.h"

#define LIST(type)                                                                                                     \
    struct {                                                                                                           \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                                          \
        size_t count, room;                                                                                            \
    }

/* Appends an element, not yet filled in, and gives its address. */
#define LIST_ADD(list)                                                                                                 \
    ((list).items = room_for_one_more((list).items, (list).count, &(list).room, sizeof *(list).items),                 \
     &(list).items[(list).count++])

#endif
