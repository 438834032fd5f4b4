/* Builds a binary tree, then gathers it into the eight-wide nodes that give the least area in all
 * (the dynamic programme of Ylitie, Karras and Laine, 2017). */
#include "base/base.h"
#include "bvh/fill.h"
#include "bvh/split.h"

/* Below this depth ranges are halved, which ends within the levels that are left. */
enum { MAX_CHOSEN_DEPTH = GM_MAX_DEPTH - 26 };

/* A subtree of the binary tree. Its first half, if it has halves, is the next branch. */
typedef struct branch {
    float low[3], high[3];
    uint32_t second; /* 0 for a leaf */

    /* Three bits for each number of slots on offer: how many the first half gets, or 0 to take one slot whole. */
    uint32_t shares;
} branch;

/* Stands for the eight slots of a branch's own node, where a number of slots is expected. */
enum { OWN_NODE = 0 };

/* A branch's bounds and, by slots on offer, the least area of the nodes that it needs and how many nodes those are. */
typedef struct price {
    gm_build_box box;
    float area[9];
    uint32_t nodes[9];
} price;

typedef struct builder {
    gm_build_box *boxes;
    branch *branches;
    uint32_t *members; /* of the leaves, in order, which is the packets' order too */
    uint32_t branch_count, leaf_count, wasted;
    bool use_avx2;
    gm_bvh *bvh;
} builder;

static int share_of(const branch *parent, int slots) { return (int)(parent->shares >> 3 * slots & 7); }

/* The packets beyond the fewest possible that the first `faces` faces may take. */
static uint32_t waste_allowed(uint32_t faces) { return GM_MAX_DEPTH + faces / 32; }

static gm_build_box box_of(const vec3s *points, const uint32_t vertex[3], uint32_t number)
{
    gm_vec4 a = gm_vec4_of(points[vertex[0]]), b = gm_vec4_of(points[vertex[1]]), c = gm_vec4_of(points[vertex[2]]);
    gm_vec4 low = gm_vec4_min(gm_vec4_min(a, b), c), high = gm_vec4_max(gm_vec4_max(a, b), c), side = high - low;
    gm_int4 marked = {(int32_t)(number | GM_BUILD_NUMBER_MARK)};
    gm_int4 spare = {0, 0, 0, -1};
    return (gm_build_box){.minus_low =
                              gm_vec4_select(spare, (gm_vec4)__builtin_shufflevector(marked, marked, 0, 0, 0, 0), -low),
                          .high = gm_vec4_select(spare, gm_vec4_splat(side[0] + side[1] + side[2]), high)};
}

/* Returns the branch's `shares`. */
static uint32_t price_branch(const price *first, const price *second, price *out)
{
    uint32_t shares[9];
    for (int slots = 2; slots <= 8; slots++) {
        int best = 1;
        float least = INFINITY;
        for (int share = 1; share < slots; share++) {
            float area = first->area[share] + second->area[slots - share];
            best = area < least ? share : best;
            least = gm_minf(area, least);
        }
        shares[slots] = (uint32_t)best;
        out->area[slots] = least;
        out->nodes[slots] = first->nodes[best] + second->nodes[slots - best];
    }
    out->box = first->box;
    gm_build_grow(&out->box, &second->box);
    out->area[1] = out->area[8] + gm_half_area(out->box.high + out->box.minus_low);
    out->nodes[1] = out->nodes[8] + 1;
    uint32_t packed = shares[8] << 3 * OWN_NODE;
    for (int slots = 2; slots <= 8; slots++) {
        if (out->area[1] < out->area[slots]) {
            out->area[slots] = out->area[1];
            out->nodes[slots] = out->nodes[1];
        } else {
            packed |= shares[slots] << 3 * slots;
        }
    }
    return packed;
}

static uint32_t split(builder *build, uint32_t first, uint32_t count, int depth, gm_build_box largest[2])
{
    bool may_waste = build->wasted < waste_allowed(first + count);
    uint32_t half = 0;
    if (depth < MAX_CHOSEN_DEPTH)
        half = GM_DISPATCH(build->use_avx2, gm_bvh_split)(build->boxes + first, count, may_waste, largest);
    uint32_t waste = gm_packets_for(half) + gm_packets_for(count - half) - gm_packets_for(count);
    if (half == 0 || half == count || (waste && !may_waste)) {
        largest[0] = largest[1] = gm_build_empty();
        return gm_packets_for(count) / 2 * 8;
    }
    build->wasted += waste;
    return half;
}

static void add_leaf(builder *build, const gm_build_box *boxes, uint32_t count, price *out)
{
    uint32_t *members = build->members + 8 * (size_t)build->leaf_count++;
    gm_build_box box = gm_build_empty();
    for (uint32_t lane = 0; lane < count; lane++) {
        gm_build_grow(&box, &boxes[lane]);
        members[lane] = gm_build_face(&boxes[lane]);
    }
    for (uint32_t lane = count; lane < 8; lane++)
        members[lane] = gm_build_face(boxes) | GM_FACE_PADDING;
    *out = (price){.box = box};
}

static void grow_branch(builder *build, uint32_t first, uint32_t count, int depth, const gm_build_box *largest,
                        price *out)
{
    branch *self = &build->branches[build->branch_count++];
    if (count <= 8) {
        self->second = self->shares = 0;
        add_leaf(build, build->boxes + first, count, out);
    } else {
        gm_build_box largest_of[2] = {*largest, *largest};
        uint32_t half = split(build, first, count, depth, largest_of);
        price halves[2];
        grow_branch(build, first, half, depth + 1, &largest_of[0], &halves[0]);
        self->second = build->branch_count;
        grow_branch(build, first + half, count - half, depth + 1, &largest_of[1], &halves[1]);
        self->shares = price_branch(&halves[0], &halves[1], out);
    }
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        self->low[axis] = -out->box.minus_low[axis];
        self->high[axis] = out->box.high[axis];
    }
}

/* Returns how many nodes the tree will have. */
static uint32_t grow_branches(builder *build, const vec3s *points, const gm_indexed_face *faces, uint32_t face_count)
{
    gm_build_box largest = gm_build_empty();
    for (uint32_t i = 0; i < face_count; i++) {
        build->boxes[i] = box_of(points, faces[i].vertex, i);
        if (gm_build_size(&build->boxes[i]) > gm_build_size(&largest))
            largest = build->boxes[i];
    }
    price root;
    grow_branch(build, 0, face_count, 0, &largest, &root);
    return root.nodes[8] + 1;
}

/* Lists the branches that fill up to `slots` slots, and returns the list's new end. */
static const branch **gather(const builder *build, const branch *from, int slots, int share, const branch **out)
{
    if (!share) {
        *out = from;
        return out + 1;
    }
    const branch *first = from + 1, *second = &build->branches[from->second];
    out = gather(build, first, share, share_of(first, share), out);
    return gather(build, second, slots - share, share_of(second, slots - share), out);
}

static void write_node(const builder *build, const branch *from)
{
    const branch *children[8];
    int count = (int)(gather(build, from, 8, share_of(from, OWN_NODE), children) - children);
    gm_bvh *bvh = build->bvh;
    gm_node *node = &bvh->nodes[bvh->node_count++];
    gm_node_clear(node);
    for (int slot = 0; slot < count; slot++) {
        const branch *child = children[slot];
        for (int axis = 0; axis < 3; axis++) {
            node->low[axis][slot] = child->low[axis];
            node->high[axis][slot] = child->high[axis];
        }
        node->child[slot] = child->second ? bvh->node_count : GM_CHILD_PACKET | bvh->packet_count++;
        if (child->second)
            write_node(build, child);
    }
}

/* Each array is freed before the next is made, which keeps the peak low. */
bool gm_bvh_build(const vec3s *points, const gm_indexed_face *faces, uint32_t face_count, bool use_avx2, gm_bvh *bvh)
{
    *bvh = (gm_bvh){0};
    size_t most_packets = (size_t)gm_packets_for(face_count) + waste_allowed(face_count);
    builder build = {.boxes = gm_allocate(face_count, sizeof(gm_build_box)),
                     .branches = gm_allocate(2 * most_packets, sizeof(branch)),
                     .members = gm_allocate(most_packets, 8 * sizeof(uint32_t)),
                     .use_avx2 = use_avx2,
                     .bvh = bvh};
    uint32_t nodes =
        build.boxes && build.branches && build.members ? grow_branches(&build, points, faces, face_count) : 0;
    gm_free(build.boxes);
    bvh->nodes = nodes ? gm_allocate(nodes, sizeof(gm_node)) : NULL;
    if (bvh->nodes)
        write_node(&build, build.branches);
    gm_free(build.branches);
    bvh->packets = bvh->nodes ? gm_allocate(bvh->packet_count, sizeof(gm_packet)) : NULL;
    if (bvh->packets) {
        gm_bvh_take_faces(faces, build.members, bvh);
    } else {
        gm_free(bvh->nodes);
        *bvh = (gm_bvh){0};
    }
    gm_free(build.members);
    return bvh->packets;
}
