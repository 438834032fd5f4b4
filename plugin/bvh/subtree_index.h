/* A short cut past the top two levels of the tree. Up to 64 subtrees hold every packet once, and have a bit each.
 * Each axis is cut into slices that know which subtrees reach them, so six loads find all that a box may meet. */
#ifndef GM_BVH_SUBTREE_INDEX_H
#define GM_BVH_SUBTREE_INDEX_H

#include "mesh/node.h"

/* Sets `*index` to a block from gm_allocate, or to NULL for a tree too small to gain by it. The subtrees count as wider
 * by `margin` on every side. False when out of memory. */
bool gm_subtree_index_build(const gm_bvh *bvh, float margin, const gm_subtree_index **index);

/* The slices that hold a point, or the nearest ones. They never decrease as the point moves up an axis. */
GM_INLINE gm_int4 gm_index_slices_at(const gm_subtree_index *index, gm_vec4 point)
{
    gm_vec4 slice = gm_vec4_approx_fma(point, index->scale, index->offset);
    return gm_vec4_truncate(gm_vec4_min(gm_vec4_max(slice, gm_vec4_splat(0)), gm_vec4_splat(GM_INDEX_SLICES - 1)));
}

/* The subtrees that overlap a box, and perhaps some that only share its slices. */
GM_INLINE uint64_t gm_subtrees_overlapping(const gm_subtree_index *index, gm_box4 box)
{
    gm_int4 first = gm_index_slices_at(index, box.low), last = gm_index_slices_at(index, box.high);
    uint64_t subtrees = UINT64_MAX;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++)
        subtrees &= index->begun[axis][(uint32_t)last[axis]] & index->unended[axis][(uint32_t)first[axis]];
    return subtrees;
}

/* Lists some subtrees, `most` at the most, without a branch. The list needs room for that many in any case. */
GM_INLINE void gm_subtrees_list(const gm_subtree_index *index, uint64_t subtrees, int most, uint32_t *out)
{
#pragma GCC unroll 8
    for (int i = 0; i < most; i++) {
        out[i] = index->child[gm_trailing_zeros(subtrees)];
        subtrees &= subtrees - 1;
    }
}

#endif
