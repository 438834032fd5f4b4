/* Chooses the subtrees of a gm_subtree_index, and marks them in its slices. */
#include "bvh/subtree_index.h"

#include "base/base.h"

/* A smaller tree has hardly a level to skip, and the slices would add much to its memory. */
enum { LEAST_PACKETS = 256 };

typedef struct subtree {
    gm_vec4 low, high;
    uint32_t child;
    int parts;   /* its children; 0 if it is to stay whole */
    float worth; /* of replacing it by its children: its area, for each of the 64 places that they take */
} subtree;

/* A node of only packets stays whole, since its own test is finer than the slices. */
static int parts_of(const gm_bvh *bvh, uint32_t child)
{
    if (child & GM_CHILD_PACKET)
        return 0;
    int parts = 0;
    bool has_nodes = false;
    for (int slot = 0; slot < 8; slot++) {
        uint32_t part = bvh->nodes[child].child[slot];
        parts += part != 0;
        has_nodes |= part && !(part & GM_CHILD_PACKET);
    }
    return has_nodes ? parts : 0;
}

static subtree *list_parts(const gm_bvh *bvh, const gm_node *node, subtree *out)
{
    for (uint32_t slot = 0; slot < 8; slot++) {
        if (!node->child[slot])
            continue;
        gm_vec4 low = gm_slot_corner(node->low, slot), high = gm_slot_corner(node->high, slot);
        int parts = parts_of(bvh, node->child[slot]);
        *out++ = (subtree){low, high, node->child[slot], parts, parts ? gm_half_area(high - low) / (float)parts : 0};
    }
    return out;
}

/* Opens the worthiest subtree for as long as one fits. Returns the list's end. */
static subtree *choose(const gm_bvh *bvh, subtree all[GM_INDEXED_SUBTREES])
{
    subtree *end = list_parts(bvh, bvh->nodes, all);
    for (;;) {
        subtree *best = NULL;
        for (subtree *one = all; one < end; one++)
            if (one->parts && end - all + one->parts <= GM_INDEXED_SUBTREES + 1 && (!best || one->worth > best->worth))
                best = one;
        if (!best)
            return end;
        const gm_node *node = &bvh->nodes[best->child];
        *best = *--end;
        end = list_parts(bvh, node, end);
    }
}

/* The slices lie only between the first high side and the last low one, so that a vast ground does not widen them. */
static void lay_slices(gm_subtree_index *index, const subtree *all, const subtree *end, float margin)
{
    gm_vec4 first_end = all->high, last_start = all->low;
    for (const subtree *one = all; one < end; one++) {
        first_end = gm_vec4_min(first_end, one->high);
        last_start = gm_vec4_max(last_start, one->low);
    }
    gm_vec4 first = gm_vec4_min(first_end, last_start), last = gm_vec4_max(first_end, last_start);
    index->scale = (float)GM_INDEX_SLICES / gm_vec4_max(last - first, gm_vec4_splat(gm_maxf(margin, 1e-20f)));
    index->offset = -first * index->scale;
}

static void mark_slices(gm_subtree_index *index, const subtree *all, const subtree *end, float margin)
{
    for (int i = 0; i < end - all; i++) {
        uint64_t bit = 1ull << i;
        index->child[i] = all[i].child;
        index->packets |= all[i].child & GM_CHILD_PACKET ? bit : 0;
        gm_int4 first = gm_index_slices_at(index, all[i].low - margin);
        gm_int4 last = gm_index_slices_at(index, all[i].high + margin);
        for (int axis = 0; axis < 3; axis++) {
            index->begun[axis][first[axis]] |= bit;
            index->unended[axis][last[axis]] |= bit;
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        for (int up = 1, down = GM_INDEX_SLICES - 2; down >= 0; up++, down--) {
            index->begun[axis][up] |= index->begun[axis][up - 1];
            index->unended[axis][down] |= index->unended[axis][down + 1];
        }
    }
}

bool gm_subtree_index_build(const gm_bvh *bvh, float margin, const gm_subtree_index **built)
{
    *built = NULL;
    if (bvh->packet_count < LEAST_PACKETS)
        return true;
    gm_subtree_index *index = gm_allocate_filled(1, sizeof *index, 0);
    if (!index)
        return false;
    subtree all[GM_INDEXED_SUBTREES];
    const subtree *end = choose(bvh, all);
    lay_slices(index, all, end, margin);
    mark_slices(index, all, end, margin);
    *built = index;
    return true;
}
