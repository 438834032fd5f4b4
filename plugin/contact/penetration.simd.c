/* Finds each near face's penetration axis. Most faces end up covered by another's plane, so all get only a cheap bound,
 * and the search over all axes is made for those that come to the front of the queue. */
#include "contact/contact_query.h"

GM_INLINE void bound_group(gm_contact_query *query, int first)
{
    const gm_convex *shape = query->shape;
    gm_near_faces *near = &query->near;
    gm_penetration_table *table = &query->penetrations;
    gm_mask live = gm_used_rows(query, first);
    gm_mask flags = (gm_load_ints(near->flags + first) & live) | (~live & GM_FACE_FLAT_EDGES);
    gm_wide_triangle t = gm_clear_unused_rows(near, first, live);
    gm_store_ints(near->flags + first, flags);
    gm_wide3 normal = gm_triangle_normal(t), lowest;
    gm_store(query->coverage.slack + first, gm_slack(query, t));
    gm_penetration found = gm_face_penetration(shape, t, gm_unit(normal), &lowest);
    gm_wide3 pierce_point = gm_pierce_point(shape, found.axis, gm_dot(found.axis, t.a), lowest);
    gm_wide3 way = gm_sub(pierce_point, lowest);
    gm_mask state = gm_over_triangle(t, normal, pierce_point) & ((flags & GM_FACE_THIN) == 0) & GM_PIERCED;
    gm_store3(table->pierce_point[0] + first, GM_ROWS, pierce_point);
    gm_store(table->edge_range + first, 2 * gm_dot(way, way));

    /* No depth is over two radii, so this puts the pierced faces first. */
    gm_wide priority = gm_priority(query, found.depth, found.by_face, flags) +
                       gm_keep(state == GM_PIERCED, gm_splat(4 * query->radius));
    gm_store_penetrations(query, first, live, &found, priority, state);
}

void GM_KERNEL(gm_bound_penetrations)(gm_contact_query *query)
{
    for (int first = 0; first < ((query->near.count + 7) & ~7); first += GM_LANES)
        bound_group(query, first);
}

/* Replaces the bounds of a group's `lanes` with their least penetrations. */
static gm_penetration refine_group(gm_contact_query *query, int first, gm_mask lanes)
{
    gm_penetration_table *table = &query->penetrations;
    gm_wide_triangle faces = gm_near_triangles(&query->near, first);
    gm_penetration found = {gm_axes_at(query, first), gm_load(table->depth + first), lanes};
    query->ops->find_axis(query->shape, &faces, gm_bits(lanes), &found);
    gm_store3(table->axis[0] + first, GM_ROWS, gm_select3(lanes, found.axis, gm_axes_at(query, first)));
    gm_store_lanes(table->depth + first, lanes, found.depth);
    gm_store_lanes(table->priority + first, lanes,
                   gm_priority(query, found.depth, found.by_face, gm_load_ints(query->near.flags + first)));
    gm_store_ints(table->state + first,
                  (gm_load_ints(table->state + first) & ~lanes) | (lanes & (GM_EXACT | (found.by_face & GM_BY_FACE))));
    gm_close(query, first, lanes & ~(found.depth >= gm_least_depth(query)), GM_DISMISSED);
    return found;
}

GM_INLINE gm_mask unrefined(const gm_contact_query *query, int first)
{
    return ~gm_has_bits(query->penetrations.state + first, GM_EXACT | GM_CLOSED | GM_PIERCED) &
           gm_used_rows(query, first);
}

/* A hull's search is slow and takes one face at a time. So each axis that it finds is tried on all the other faces,
 * which often lowers their bounds or shows a gap. */
static void refine_one(gm_contact_query *query, int row)
{
    float *priorities = query->penetrations.priority;
    int lane = row % GM_LANES;
    gm_penetration found = refine_group(query, row - lane, gm_mask_of(1u << lane));
    gm_wide3 up = gm_splat3(gm_lane3(found.axis, lane));
    float lowest = gm_triangle_top(gm_near_triangles(&query->near, row - lane), up)[lane] - found.depth[lane];
    for (int first = 0; first < query->near.count; first += GM_LANES) {
        gm_mask open = unrefined(query, first);
        gm_wide bound = gm_triangle_top(gm_near_triangles(&query->near, first), up) - lowest;
        gm_wide priority = gm_priority(query, bound, gm_mask_of(0), gm_load_ints(query->near.flags + first));
        gm_store_lanes(priorities + first, open, gm_min(priority, gm_load(priorities + first)));
        gm_close(query, first, open & (bound < gm_least_depth(query)), GM_DISMISSED);
    }
}

/* The usual case of a body on a floor. If only flat edges are near the pierce point, sliding out sideways cannot be
 * shorter than the face's normal, so that is taken with no search. Otherwise the face joins the ordinary ones. */
static void refine_pierced(gm_contact_query *query, int row)
{
    gm_penetration_table *table = &query->penetrations;
    vec3s pierce_point = gm_vec(table->pierce_point[0][row], table->pierce_point[1][row], table->pierce_point[2][row]);
    float range = table->edge_range[row];
    gm_mask edge_is_near = {0};
    for (int first = 0; first < query->near.count; first += GM_LANES) {
        gm_wide_triangle t = gm_relative_to(gm_near_triangles(&query->near, first), pierce_point);
        gm_wide3 corner[4] = {t.a, t.b, t.c, t.a};
#pragma GCC unroll 3
        for (int from = 0; from < 3; from++) {
            gm_wide3 closest = gm_closest_on_edge(corner[from], corner[from + 1]);
            edge_is_near |=
                (gm_dot(closest, closest) < range) & ~gm_has_bits(query->near.flags + first, GM_FACE_FLAT_EDGE(from));
        }
    }
    if (gm_any(edge_is_near)) {
        table->state[row] = 0;
        table->priority[row] = table->depth[row] + 3 * query->smooth;
    } else {
        table->state[row] = GM_EXACT | GM_BY_FACE;
    }
}

void GM_KERNEL(gm_refine_penetration)(gm_contact_query *query, int row)
{
    GM_ASSERT(!(query->penetrations.state[row] & (GM_EXACT | GM_CLOSED)));
    if (query->penetrations.state[row] & GM_PIERCED) {
        refine_pierced(query, row);
    } else if (query->shape->kind == GM_HULL) {
        refine_one(query, row);
    } else {
        for (int first = 0; first < query->near.count; first += GM_LANES) {
            gm_mask lanes = unrefined(query, first);
            if (gm_any(lanes))
                refine_group(query, first, lanes);
        }
    }
}
