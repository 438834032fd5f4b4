/* A short cut past the top two levels of the tree. Up to 64 subtrees hold every packet once, and have a bit each.
 * Each axis is cut into slices that know which subtrees reach them, so six loads find all that a box may meet. */
#ifndef GM_BVH_TOP_H
#define GM_BVH_TOP_H

#include "bvh/bvh.h"

enum { GM_TOP_SIZE = 64, GM_TOP_SLICES = 128 };

typedef struct gm_top {
    gm_quad scale, offset;              /* a point lies in the slices point * scale + offset */
    uint64_t packets;                   /* the subtrees that are just a packet */
    uint32_t child[GM_TOP_SIZE + 1];    /* the last is spare */
    uint64_t begun[3][GM_TOP_SLICES];   /* the subtrees whose low side is in this slice or an earlier one */
    uint64_t unended[3][GM_TOP_SLICES]; /* those whose high side is in this slice or a later one */
} gm_top;

/* Sets `*top` to a block from gm_allocate, or to NULL for a tree too small to gain by it. The subtrees count as wider
 * by `margin` on every side. False when out of memory. */
bool gm_top_build(const gm_bvh *bvh, float margin, const gm_top **top);

/* The slices that hold a point, or the nearest ones. They never decrease as the point moves up an axis. */
GM_INLINE gm_quad_ints gm_top_slices_at(const gm_top *top, gm_quad point)
{
    gm_quad slice = gm_quad_rough_fma(point, top->scale, top->offset);
    return gm_quad_truncate(gm_quad_min(gm_quad_max(slice, gm_quad_splat(0)), gm_quad_splat(GM_TOP_SLICES - 1)));
}

/* The subtrees that reach the slices from `first` to `last`. */
GM_INLINE uint64_t gm_top_between(const gm_top *top, gm_quad_ints first, gm_quad_ints last)
{
    uint64_t subtrees = UINT64_MAX;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++)
        subtrees &= top->begun[axis][(uint32_t)last[axis]] & top->unended[axis][(uint32_t)first[axis]];
    return subtrees;
}

/* The subtrees that overlap a box, and perhaps some that only share its slices. */
GM_INLINE uint64_t gm_top_overlaps(const gm_top *top, gm_quad_range box)
{
    return gm_top_between(top, gm_top_slices_at(top, box.low), gm_top_slices_at(top, box.high));
}

/* The same for the line that runs `length` down axis `z` from a point. */
GM_INLINE uint64_t gm_top_below(const gm_top *top, gm_quad point, float length, size_t z)
{
    gm_quad_ints last = gm_top_slices_at(top, point), first = last;
    first[z] = gm_top_slices_at(top, point - length)[z];
    return gm_top_between(top, first, last);
}

/* Lists some subtrees, `most` at the most, without a branch. The list needs room for that many in any case. */
GM_INLINE void gm_top_list(const gm_top *top, uint64_t subtrees, int most, uint32_t *out)
{
#pragma GCC unroll 8
    for (int i = 0; i < most; i++) {
        out[i] = top->child[gm_trailing_zeros(subtrees)];
        subtrees &= subtrees - 1;
    }
}

#endif
