#include "base/base.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

static gm_allocator replacement;

void gm_set_allocator(const gm_allocator *allocator)
{
    replacement = allocator && allocator->allocate && allocator->release ? *allocator : (gm_allocator){0};
}

/* Large arrays are read at random, by builds and queries alike; huge pages spare most faults and TLB misses. */
static void *allocate_from_libc(size_t size)
{
    void *memory;
    bool large = size >= HUGE_PAGE;
    if (posix_memalign(&memory, large ? HUGE_PAGE : CACHE_LINE, size) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    if (large)
        madvise(memory, size / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#endif
    return memory;
}

void *gm_allocate(size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX - CACHE_LINE)
        return NULL;
    size = (size / CACHE_LINE + 1) * CACHE_LINE;
    return replacement.allocate ? replacement.allocate(size, CACHE_LINE, replacement.user) : allocate_from_libc(size);
}

void gm_free(void *memory)
{
    if (!replacement.release)
        free(memory);
    else if (memory)
        replacement.release(memory, replacement.user);
}

void *gm_allocate_filled(size_t count, size_t item_size, int fill)
{
    void *memory = gm_allocate(count, item_size);
    return memory ? memset(memory, fill, count * item_size) : NULL;
}

void *gm_reallocate(void *memory, size_t count, size_t room, size_t item_size)
{
    void *moved = gm_allocate(room, item_size);
    if (moved && memory) {
        memcpy(moved, memory, count * item_size);
        gm_free(memory);
    }
    return moved;
}
