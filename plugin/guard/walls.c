/* The gridmeshes that one call of the guard knows, and which of them a body came near. */
#include "base/base.h"
#include "guard/guard.h"

/* A tree pays for itself from about this many searches, and leaves this many walls in a row. */
enum { TREE_SEARCHES = 24, ROW = 6 };

/* Finds where a wall on a body was, and grows its bounds by the most that any of its points moved. */
static void follow(gm_wall *wall, double step)
{
    gm_placed_mesh placed;
    gm_place(&placed, wall->geom, wall->data, 0);
    gm_frame start = gm_step_start(wall->body, step), end = gm_body_frame(wall->body);
    gm_frame local = gm_frame_into(&end, &placed.frame);
    wall->start = gm_frame_out_of(&start, &local);
    double arm =
        gm_dlength(gm_dsub(wall->bounds.low, end.origin)) + gm_dlength(gm_dsub(wall->bounds.high, wall->bounds.low));
    double travel = gm_dlength(gm_dsub(end.origin, start.origin));
    for (int i = 0; i < 3; i++)
        travel += arm * gm_dlength(gm_dsub(end.axis[i], start.axis[i]));
    wall->moved = travel > 0 && travel < GM_QUERY_RANGE;
    for (int i = 0; wall->moved && i < 3; i++) {
        wall->bounds.low.raw[i] -= travel;
        wall->bounds.high.raw[i] += travel;
    }
}

static bool is_moving(dBodyID body)
{
    gm_dvec linear = gm_from_ode(dBodyGetLinearVel(body)), angular = gm_from_ode(dBodyGetAngularVel(body));
    return dBodyIsEnabled(body) && gm_ddot(linear, linear) + gm_ddot(angular, angular) > 0;
}

bool gm_walls_add(gm_walls *walls, dGeomID geom, double step)
{
    gm_wall *wall = GM_ARRAY_PUSH(walls->list);
    if (!wall)
        return false;
    dReal box[6];
    dGeomGetAABB(geom, box);
    wall->bounds = (gm_bounds){gm_dvec_of(box[0], box[2], box[4]), gm_dvec_of(box[1], box[3], box[5])};
    wall->geom = geom;
    wall->data = gm_geom_data_of(geom);
    wall->body = dGeomGetBody(geom);
    wall->moved = false;
    if (wall->body && is_moving(wall->body))
        follow(wall, step);
    walls->any_moved |= wall->moved;
    return true;
}

gm_dvec gm_wall_motion(const gm_wall *wall, gm_dvec from, gm_dvec to)
{
    if (!wall->moved)
        return gm_dsub(to, from);
    gm_placed_mesh placed;
    gm_place(&placed, wall->geom, wall->data, 0);
    return gm_dsub(to, gm_point_out_of(&placed.frame, gm_point_into(&wall->start, from)));
}

/* Finds the bounds of some leaves, and parts them at the middle of their low corners' longest range. */
static size_t split(gm_branch *leaves, size_t count, gm_bounds *bounds)
{
    gm_bounds corners = GM_NO_BOUNDS;
    *bounds = corners;
    for (size_t i = 0; i < count; i++) {
        gm_bounds_include(bounds, leaves[i].bounds.low, leaves[i].bounds.high);
        gm_bounds_include(&corners, leaves[i].bounds.low, leaves[i].bounds.low);
    }
    gm_dvec size = gm_dsub(corners.high, corners.low);
    int axis = size.z > size.x && size.z > size.y ? 2 : size.y > size.x;
    double middle = corners.low.raw[axis] + size.raw[axis] / 2;
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        gm_branch leaf = leaves[i];
        leaves[i] = leaves[below];
        leaves[below] = leaf;
        below += leaf.bounds.low.raw[axis] < middle;
    }
    /* Keeps the tree shallow, wherever the walls lie. */
    size_t least = count / 8 + 1;
    return below < least ? least : below > count - least ? count - least : below;
}

/* Writes the tree over `count` leaves from `*end` on. The leaves lie later in the same array. */
static void grow(gm_branch *tree, uint32_t *end, gm_branch *leaves, size_t count, size_t row)
{
    if (count <= row) {
        for (size_t i = 0; i < count; i++, ++*end)
            tree[*end] = (gm_branch){leaves[i].bounds, leaves[i].wall, *end + 1};
        return;
    }
    gm_branch *branch = &tree[(*end)++];
    size_t below = split(leaves, count, &branch->bounds);
    grow(tree, end, leaves, below, row);
    grow(tree, end, leaves + below, count - below, row);
    branch->wall = NULL;
    branch->next = *end;
}

bool gm_walls_index(gm_walls *walls, size_t searches)
{
    size_t count = walls->list.count;
    if (!GM_ARRAY_RESERVE(walls->tree, 2 * count))
        return false;
    gm_branch *tree = walls->tree.items;
    const gm_wall *list = walls->list.items;
    for (size_t i = 0; i < count; i++)
        tree[count + i] = (gm_branch){list[i].bounds, &list[i], 0};
    grow(tree, &walls->tree.count, tree + count, count, searches < TREE_SEARCHES ? count : ROW);
    return true;
}

const gm_wall *gm_walls_next(const gm_walls *walls, const gm_bounds *bounds, dGeomID geom, size_t *cursor)
{
    while (*cursor < walls->tree.count) {
        const gm_branch *branch = (const gm_branch *)walls->tree.items + *cursor;
        bool overlaps = true;
        for (int i = 0; i < 3; i++)
            overlaps &=
                (bounds->low.raw[i] <= branch->bounds.high.raw[i]) & (bounds->high.raw[i] >= branch->bounds.low.raw[i]);
        *cursor = overlaps ? *cursor + 1 : branch->next;
        const gm_wall *wall = branch->wall;
        if (overlaps && wall && (!wall->body || wall->body != dGeomGetBody(geom)) &&
            ((dGeomGetCategoryBits(geom) & dGeomGetCollideBits(wall->geom)) ||
             (dGeomGetCollideBits(geom) & dGeomGetCategoryBits(wall->geom))))
            return wall;
    }
    return NULL;
}
