/* Sizes the grid, then halves it again and again, narrowing a cut through the BVH to each part. The parts
 * that are left share one list each. */
#include "base/base.h"
#include "grid/grid.h"

enum { MAX_CELLS_ACROSS = 1 << 22 };

/* A share of the packets, which keeps memory linear in the faces. Once the grid outgrows the cache, reading
 * it costs more than the levels of the tree that it saves, so a large mesh gets a smaller share. */
static uint32_t budget_of(const gm_bvh *bvh, double share, double cached, double large_share)
{
    return (uint32_t)ceil(fmin(bvh->packet_count * share, fmax(cached, bvh->packet_count * large_share)));
}

static uint32_t cell_budget(const gm_bvh *bvh) { return budget_of(bvh, 8, 16384, 1); }
static uint32_t list_budget(const gm_bvh *bvh) { return budget_of(bvh, 1.0 / 3, 512, 1.0 / 64); }

/* Cells from `first` to `last`. */
typedef struct region {
    gm_int4 first, last;
} region;

typedef struct slot {
    region cells; /* those whose lists need it */
    uint32_t node, index;
} slot;

/* Subtrees that hold, once each, all packets that a region needs. */
typedef struct cut {
    slot slots[8];
    int count;
} cut;

typedef struct builder {
    gm_grid *grid;
    const gm_node *tree;
    gm_node *lists;
    uint32_t list_count;
} builder;

static double cells_across(float side, float cell_size) { return floor((double)side / cell_size) + 1; }

static void size_grid(const gm_bvh *bvh, gm_grid *grid)
{
    gm_vec4 low = gm_slot_corner(bvh->nodes->low, 0), high = gm_slot_corner(bvh->nodes->high, 0);
    for (uint32_t i = 1; i < 8; i++) {
        low = gm_vec4_min(low, gm_slot_corner(bvh->nodes->low, i));
        high = gm_vec4_max(high, gm_slot_corner(bvh->nodes->high, i));
    }
    gm_vec4 side = high - low;
    float longest = gm_maxf(gm_maxf(side[0], side[1]), gm_maxf(side[2], 1e-30f));
    float size = longest / MAX_CELLS_ACROSS;
    double budget = cell_budget(bvh);
    while (cells_across(side[0], size) * cells_across(side[1], size) * cells_across(side[2], size) > budget)
        size *= 1.0625f;
    *grid = (gm_grid){.cell_size = size, .first_list = bvh->node_count};
    for (int axis = 0; axis < 3; axis++) {
        grid->origin[axis] = low[axis];
        grid->size[axis] = (int32_t)cells_across(side[axis], size);
    }
}

static bool meet(const region *a, const region *b)
{
    return !gm_vec4_bits((a->first > b->last) | (b->first > a->last));
}

static uint32_t child_of(const builder *build, const slot *s) { return build->tree[s->node].child[s->index]; }

static cut children_in(const builder *build, uint32_t number, const region *part)
{
    const gm_node *node = &build->tree[number];
    cut children;
    children.count = 0;
    for (uint32_t i = 0; i < 8 && node->child[i]; i++) {
        region cells = {gm_grid_cell_at(build->grid, gm_slot_corner(node->low, i)) - GM_CELL_REACH,
                        gm_grid_cell_at(build->grid, gm_slot_corner(node->high, i))};
        children.slots[children.count] = (slot){cells, number, i};
        children.count += meet(&cells, part);
    }
    return children;
}

/* Drops what `part` does not need, and opens each subtree whose children fit. */
static cut narrow(const builder *build, const cut *wider, const region *part)
{
    cut result;
    result.count = 0;
    for (int i = 0; i < wider->count; i++) {
        result.slots[result.count] = wider->slots[i];
        result.count += meet(&wider->slots[i].cells, part);
    }
    for (int i = 0; i < result.count;) {
        uint32_t child = child_of(build, &result.slots[i]);
        if (child & GM_CHILD_PACKET) {
            i++;
            continue;
        }
        cut children = children_in(build, child, part);
        if (result.count - 1 + children.count > 8) {
            i++;
            continue;
        }
        result.slots[i] = result.slots[--result.count];
        for (int j = 0; j < children.count; j++)
            result.slots[result.count++] = children.slots[j];
    }
    return result;
}

/* A node of the tree if one holds the whole cut, or else a new list. */
static uint32_t list_for(builder *build, const cut *slots)
{
    if (!slots->count)
        return GM_CELL_EMPTY;
    bool siblings = true;
    for (int i = 1; i < slots->count; i++)
        siblings &= slots->slots[i].node == slots->slots[0].node;
    if (siblings)
        return slots->slots[0].node;
    gm_node *list = &build->lists[build->list_count];
    gm_node_clear(list);
    for (int i = 0; i < slots->count; i++) {
        const gm_node *node = &build->tree[slots->slots[i].node];
        uint32_t index = slots->slots[i].index;
        for (int axis = 0; axis < 3; axis++) {
            list->low[axis][i] = node->low[axis][index];
            list->high[axis][i] = node->high[axis][index];
        }
        list->child[i] = node->child[index];
        list->patch[i] = node->patch[index];
    }
    return build->grid->first_list + build->list_count++;
}

static void fill(gm_grid *grid, const region *part, uint32_t list)
{
    gm_int4 size = part->last - part->first + 1;
    for (int32_t z = part->first[2]; z <= part->last[2]; z++) {
        for (int32_t y = part->first[1]; y <= part->last[1]; y++) {
            uint32_t *row = &grid->cells[gm_grid_index(grid, part->first[0], y, z)];
            for (int32_t x = 0; x < size[0]; x++)
                row[x] = list;
        }
    }
}

/* Fills a region's cells, adding at most `budget` lists, which is at least one. */
static void divide(builder *build, const region *part, const cut *wider, uint32_t budget)
{
    cut slots = narrow(build, wider, part);
    bool only_packets = true;
    for (int i = 0; i < slots.count; i++)
        only_packets &= (child_of(build, &slots.slots[i]) & GM_CHILD_PACKET) != 0;
    gm_int4 span = part->last - part->first;
    int axis = span[1] > span[0];
    axis = span[2] > span[axis] ? 2 : axis;
    if (only_packets || budget < 2 || span[axis] == 0) {
        fill(build->grid, part, list_for(build, &slots));
        return;
    }
    region first = *part, second = *part;
    first.last[axis] = part->first[axis] + span[axis] / 2;
    second.first[axis] = first.last[axis] + 1;
    uint32_t before = build->list_count;
    divide(build, &first, &slots, budget / 2);
    divide(build, &second, &slots, budget - (build->list_count - before));
}

/* False when out of memory. */
static bool append_lists(gm_bvh *bvh, const builder *build)
{
    gm_node *nodes =
        gm_reallocate(bvh->nodes, bvh->node_count, (size_t)bvh->node_count + build->list_count, sizeof *nodes);
    if (!nodes)
        return false;
    memcpy(nodes + bvh->node_count, build->lists, build->list_count * sizeof *nodes);
    bvh->nodes = nodes;
    bvh->node_count += build->list_count;
    return true;
}

bool gm_grid_build(gm_bvh *bvh, gm_grid *grid)
{
    size_grid(bvh, grid);
    uint32_t budget = list_budget(bvh);
    builder build = {grid, bvh->nodes, gm_allocate(budget, sizeof(gm_node)), 0};
    grid->cells = gm_allocate(gm_grid_cell_count(grid), sizeof *grid->cells);
    bool built = build.lists && grid->cells;
    if (built) {
        region all = {{0}, {grid->size[0] - 1, grid->size[1] - 1, grid->size[2] - 1}};
        cut root = children_in(&build, 0, &all);
        divide(&build, &all, &root, budget);
        built = append_lists(bvh, &build);
    }
    gm_free(build.lists);
    if (!built) {
        gm_free(grid->cells);
        grid->cells = NULL;
    }
    return built;
}
