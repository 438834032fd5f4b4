/* Memory and errors, for the rest of the library. */
#ifndef GM_BASE_BASE_H
#define GM_BASE_BASE_H

#include <gridmesh/base.h>

/* Uninitialised room for `count` items, on a cache line. NULL when out of memory. */
void *gm_allocate(size_t count, size_t item_size);
void gm_free(void *memory);

/* Fills in `error`, if there is one, and returns false. */
bool gm_fail(gm_error *error, gm_status status, const char *format, ...) __attribute__((format(printf, 3, 4)));
void gm_succeed(gm_error *error);

#endif
