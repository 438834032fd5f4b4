/* Checks nodes and cells that come from a file. */
#include "builder/cooked.h"

#include <float.h>

typedef struct checker {
    const gm_bvh *bvh;
    uint32_t tree_nodes;
    uint32_t next_node, next_packet;
} checker;

/* No walk enters an unused slot, whose child is 0, and a used one has a proper box. */
static bool bounds_are_sound(const gm_node *node)
{
    int sound = 1;
    for (int axis = 0; axis < 3; axis++) {
        for (int slot = 0; slot < 8; slot++) {
            float low = node->low[axis][slot], high = node->high[axis][slot];
            int unused = (node->child[slot] == 0) & (low == INFINITY) & (high == -INFINITY);
            sound &= unused | ((node->child[slot] != 0) & (low >= -FLT_MAX) & (low <= high) & (high <= FLT_MAX));
        }
    }
    return sound;
}

/* The build numbers nodes and packets depth first, so each has one parent. */
static bool subtree_is_sound(checker *check, int depth)
{
    if (depth > GM_MAX_DEPTH || check->next_node == check->tree_nodes)
        return false;
    const gm_node *node = &check->bvh->nodes[check->next_node++];
    for (int slot = 0; slot < 8; slot++) {
        uint32_t child = node->child[slot];
        if (child == (GM_CHILD_PACKET | check->next_packet))
            check->next_packet++;
        else if (child && (child != check->next_node || !subtree_is_sound(check, depth + 1)))
            return false;
    }
    return bounds_are_sound(node);
}

static bool list_is_sound(const checker *check, const gm_node *list)
{
    int sound = 1;
    for (int slot = 0; slot < 8; slot++)
        sound &= (list->child[slot] < check->tree_nodes) | (list->child[slot] - GM_CHILD_PACKET < check->next_packet);
    return sound && bounds_are_sound(list);
}

static bool cells_are_sound(const gm_grid *grid, uint32_t node_count)
{
    double count = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (grid->size[axis] < 1 || grid->size[axis] > 1 << 24 || !isfinite(grid->origin[axis]))
            return false;
        count *= grid->size[axis];
    }
    if (count > INT32_MAX || !(grid->cell_size >= FLT_MIN && grid->cell_size <= FLT_MAX))
        return false;
    uint32_t wrong = 0;
    for (size_t i = 0; i < (size_t)count; i++)
        wrong |= grid->cells[i] + 1 > node_count; /* an empty cell wraps round to 0 */
    return !wrong;
}

bool gm_tree_and_grid_are_sound(const gm_bvh *bvh, const gm_grid *grid)
{
    checker check = {.bvh = bvh, .tree_nodes = grid->first_list};
    if (grid->first_list > bvh->node_count || bvh->node_count >= GM_CHILD_PACKET || !subtree_is_sound(&check, 1) ||
        check.next_node != grid->first_list || check.next_packet != bvh->packet_count)
        return false;
    for (uint32_t list = grid->first_list; list < bvh->node_count; list++)
        if (!list_is_sound(&check, &bvh->nodes[list]))
            return false;
    return cells_are_sound(grid, bvh->node_count);
}
