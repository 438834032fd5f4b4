/* The build's first half: a binary tree over the faces, by the surface area heuristic. */
#ifndef GM_BVH_SPLIT_H
#define GM_BVH_SPLIT_H

#include "bvh/build.h"
#include "math/vec4.h"

/* A box with its low side negated, so that one maximum joins two boxes. For a face's box, the spare
 * lanes hold the face's number and its size. */
typedef union gm_build_box {
    _Alignas(32) float raw[8];
    uint32_t bits[8];
    struct {
        gm_vec4 minus_low, high;
    };
} gm_build_box;

/* Keeps a face's number a normal float, which no processor is slow on. */
#define GM_BUILD_NUMBER_MARK 0x40000000u

GM_INLINE uint32_t gm_build_face(const gm_build_box *box) { return box->bits[3] & ~GM_BUILD_NUMBER_MARK; }

GM_INLINE float gm_build_size(const gm_build_box *box) { return box->raw[7]; }

GM_INLINE gm_build_box gm_build_empty(void)
{
    return (gm_build_box){.minus_low = gm_vec4_splat(-INFINITY), .high = gm_vec4_splat(-INFINITY)};
}

GM_INLINE void gm_build_grow(gm_build_box *box, const gm_build_box *other)
{
    for (int i = 0; i < 8; i += GM_LANES)
        gm_store(box->raw + i, gm_max(gm_load(box->raw + i), gm_load(other->raw + i)));
}

GM_INLINE uint32_t gm_packets_for(uint32_t faces) { return (faces + 7) / 8; }

/* Reorders more than eight boxes into two groups and returns the size of the first, or 0 if it finds no
 * way. Unless `may_waste`, the groups need no more packets than the whole. `largest` takes the largest box first, and
 * gives each group's; any of them may be an empty box, for unknown. */
GM_DECLARE_KERNEL(uint32_t, gm_bvh_split,
                  (gm_build_box * boxes, uint32_t count, bool may_waste, gm_build_box largest[2]));

#endif
