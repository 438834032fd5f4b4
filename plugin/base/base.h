/* Memory and errors, for the rest of the library. */
#ifndef GM_BASE_BASE_H
#define GM_BASE_BASE_H

#include <gridmesh/base.h>

/* Uninitialised room for `count` items, on a cache line. NULL when out of memory. */
void *gm_allocate(size_t count, size_t item_size);

/* The same, with every byte set to `fill`. */
void *gm_allocate_filled(size_t count, size_t item_size, int fill);

/* Moves the first `count` items to new room for `room`. When out of memory, returns NULL and keeps the old. */
void *gm_reallocate(void *memory, size_t count, size_t room, size_t item_size);
void gm_free(void *memory);

/* Fills in `error`, if there is one, and returns false. */
bool gm_fail(gm_error *error, gm_status status, const char *format, ...) __attribute__((format(printf, 3, 4)));
bool gm_out_of_memory(gm_error *error);
void gm_succeed(gm_error *error);

#endif
