/* Chooses the subtrees of a gm_top, and marks them in its slices. */
#include "bvh/top.h"

#include "base/base.h"

/* A smaller tree has hardly a level to skip, and the slices would add much to its memory. */
enum { LEAST_PACKETS = 256 };

typedef struct subtree {
    gm_quad low, high;
    uint32_t child;
    int parts;   /* its children; 0 if it is to stay whole */
    float worth; /* of opening it: the area that skips a level, for each bit that this takes */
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
        gm_quad low = gm_node_side(node->low, slot), high = gm_node_side(node->high, slot);
        int parts = parts_of(bvh, node->child[slot]);
        *out++ = (subtree){low, high, node->child[slot], parts, parts ? gm_half_area(high - low) / (float)parts : 0};
    }
    return out;
}

/* Opens the worthiest subtree for as long as one fits. Returns the list's end. */
static subtree *choose(const gm_bvh *bvh, subtree all[GM_TOP_SIZE])
{
    subtree *end = list_parts(bvh, bvh->nodes, all);
    for (;;) {
        subtree *best = NULL;
        for (subtree *one = all; one < end; one++)
            if (one->parts && end - all + one->parts <= GM_TOP_SIZE + 1 && (!best || one->worth > best->worth))
                best = one;
        if (!best)
            return end;
        const gm_node *node = &bvh->nodes[best->child];
        *best = *--end;
        end = list_parts(bvh, node, end);
    }
}

/* The slices lie only between the first high side and the last low one, so that a vast ground does not widen them. */
static void lay_slices(gm_top *top, const subtree *all, const subtree *end, float margin)
{
    gm_quad first_end = all->high, last_start = all->low;
    for (const subtree *one = all; one < end; one++) {
        first_end = gm_quad_min(first_end, one->high);
        last_start = gm_quad_max(last_start, one->low);
    }
    gm_quad first = gm_quad_min(first_end, last_start), last = gm_quad_max(first_end, last_start);
    top->scale = (float)GM_TOP_SLICES / gm_quad_max(last - first, gm_quad_splat(gm_maxf(margin, 1e-20f)));
    top->offset = -first * top->scale;
}

static void mark_slices(gm_top *top, const subtree *all, const subtree *end, float margin)
{
    for (int i = 0; i < end - all; i++) {
        uint64_t bit = 1ull << i;
        top->child[i] = all[i].child;
        top->packets |= all[i].child & GM_CHILD_PACKET ? bit : 0;
        gm_quad_ints first = gm_top_slices_at(top, all[i].low - margin);
        gm_quad_ints last = gm_top_slices_at(top, all[i].high + margin);
        for (int axis = 0; axis < 3; axis++) {
            top->begun[axis][first[axis]] |= bit;
            top->unended[axis][last[axis]] |= bit;
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        for (int up = 1, down = GM_TOP_SLICES - 2; down >= 0; up++, down--) {
            top->begun[axis][up] |= top->begun[axis][up - 1];
            top->unended[axis][down] |= top->unended[axis][down + 1];
        }
    }
}

bool gm_top_build(const gm_bvh *bvh, float margin, const gm_top **built)
{
    *built = NULL;
    if (bvh->packet_count < LEAST_PACKETS)
        return true;
    gm_top *top = gm_allocate_filled(1, sizeof *top, 0);
    if (!top)
        return false;
    subtree all[GM_TOP_SIZE];
    const subtree *end = choose(bvh, all);
    lay_slices(top, all, end, margin);
    mark_slices(top, all, end, margin);
    *built = top;
    return true;
}
