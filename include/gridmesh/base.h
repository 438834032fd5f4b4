/* Version, errors and memory. */
#ifndef GRIDMESH_BASE_H
#define GRIDMESH_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GM_VERSION "0.1.0"

#ifdef __cplusplus
#define GM_API extern "C" __attribute__((visibility("default")))
#else
#define GM_API extern __attribute__((visibility("default")))
#endif

/* The version of the library that is running; GM_VERSION is the one compiled against. */
GM_API const char *gm_version(void);

typedef enum gm_status {
    GM_OK,
    GM_ERROR_INPUT,  /* an argument or the data it points to is wrong */
    GM_ERROR_LIMIT,  /* past a stated size limit */
    GM_ERROR_MEMORY, /* the allocator refused */
    GM_ERROR_FILE,   /* a file cannot be read or written */
    GM_ERROR_FORMAT, /* a file is cut, corrupt or of another kind */
    GM_ERROR_ODE     /* ODE has another precision, or no class slot left */
} gm_status;

/* Filled in by calls that can fail. Every `gm_error *` argument may be NULL. */
typedef struct gm_error {
    gm_status status;
    char message[512]; /* one line that names the cause; empty after success */
} gm_error;

/* Where the library gets its memory. Both functions must be thread safe. */
typedef struct gm_allocator {
    void *(*allocate)(size_t size, size_t alignment, void *user); /* NULL when out of memory */
    void (*release)(void *memory, void *user);
    void *user;
} gm_allocator;

/* Replaces the allocator; NULL restores the C library's. Call it before any other gm_ function. */
GM_API void gm_set_allocator(const gm_allocator *allocator);

#endif
