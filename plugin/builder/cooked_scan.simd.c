/* The passes over the whole of a cooked file, which decide how fast it opens. */
#include "builder/cooked.h"
#include "math/wide3.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef uint32_t numbers __attribute__((vector_size(GM_LANES * 4)));

uint64_t GM_KERNEL(gm_cooked_checksum)(const void *file, size_t size)
{
    size_t start = offsetof(gm_cooked_header, version);
    return XXH3_64bits((const char *)file + start, size - start);
}

GM_INLINE gm_mask differ(gm_wide3 a, gm_wide3 b) { return (a.x != b.x) | (a.y != b.y) | (a.z != b.z); }

bool GM_KERNEL(gm_packets_are_sound)(const gm_bvh *bvh, uint32_t triangle_count, uint32_t patch_count,
                                     uint32_t *all_flags)
{
    /* Subtracting the origin can double a neighbour's coordinates. */
    gm_wide limit = gm_splat((float)(2.5 * GM_MAX_COORDINATE));
    gm_mask sound = ~(gm_mask){0}, patches_sound = sound, seen = {0};
    for (const gm_packet *packet = bvh->packets; packet < bvh->packets + bvh->packet_count; packet++)
        for (int i = 0; i < 8; i += GM_LANES) {
#pragma GCC unroll 9
            for (int row = 0; row < 9; row++)
                sound &= gm_abs(gm_load(packet->corner[row / 3][row % 3] + i)) <= limit;
            gm_wide3 a = gm_load3(packet->corner[0][0] + i, 8), b = gm_load3(packet->corner[1][0] + i, 8);
            gm_wide3 c = gm_load3(packet->corner[2][0] + i, 8);
            sound &= differ(a, b) & differ(b, c) & differ(c, a);
            sound &= (numbers)gm_load_ints(packet->triangle + i) < triangle_count;
            gm_mask flags = gm_load_ints(packet->flags + i);
            gm_mask patch = flags >> GM_FACE_PATCH_SHIFT & (int32_t)GM_FACE_MAX_PATCH;
            patches_sound &= (patch < (int32_t)patch_count) & ((patch > 0) | ((flags & (int32_t)GM_FACE_THIN) == 0));
            seen |= flags;
        }
    *all_flags = 0;
    for (int lane = 0; lane < GM_LANES; lane++)
        *all_flags |= (uint32_t)seen[lane];
    return !gm_any(~sound) && !(patch_count && gm_any(~patches_sound));
}

bool GM_KERNEL(gm_all_below)(const uint32_t *list, size_t count, uint32_t bias, uint32_t limit)
{
    gm_mask wrong = {0};
    for (; count >= GM_LANES; count -= GM_LANES)
        wrong |= (numbers)gm_load_ints(list + count - GM_LANES) + bias >= limit;
    while (count && list[count - 1] + bias < limit)
        count--;
    return !count && !gm_any(wrong);
}
