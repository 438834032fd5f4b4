/* Resolves a capsule, box, cylinder or hull by the rule in resolve.h. These can touch along a line or over an area. */
#include "contact/resolve.h"

enum { MOVE_ROUNDS = 8 };

/* The further faces that a plane covers on a crowded surface, where one manifold for each facet would be too many.
 * `top` is the height of each face above the plane. */
GM_INLINE gm_mask covered_when_crowded(const gm_contact_query *query, const gm_contact_plane *plane, gm_wide top,
                                       int first)
{
    gm_mask low = top <= gm_load(query->coverage.slack + first) + query->deepest;
    if (plane->tentative)
        low &= top >= -query->deepest;
    return gm_is_open(query, first) & (low | (gm_has_similar_axis(query, plane->normal, first) &
                                              gm_has_bits(query->penetrations.state + first, GM_EXACT)));
}

/* Fills in the coverage table. */
static void find_coverage(gm_contact_query *query, const gm_contact_plane *plane)
{
    gm_coverage_table *table = &query->coverage;
    gm_wide3 up = gm_splat3(plane->normal);
    int32_t patch = plane->patch ? (int32_t)plane->patch : -1;
    for (int first = 0; first < ((query->near.count + 7) & ~7); first += GM_LANES) {
        gm_wide_triangle t = gm_near_triangles(&query->near, first);
        gm_wide a = gm_dot(up, t.a) - plane->offset, b = gm_dot(up, t.b) - plane->offset,
                c = gm_dot(up, t.c) - plane->offset;
        gm_wide slack = gm_load(table->slack + first), top = gm_max3(a, b, c);
        gm_wide off = gm_max(top, -gm_min3(a, b, c));
        gm_mask same_patch =
            (gm_load_ints(query->near.flags + first) >> GM_FACE_PATCH_SHIFT & (int32_t)GM_FACE_MAX_PATCH) == patch;
        gm_mask in_plane = same_patch | (off <= slack);
        gm_mask covered = in_plane | gm_lane_at(first, plane->source_row);
        if (!plane->tentative)
            covered |= top <= slack;
        if (query->crowded)
            covered |= covered_when_crowded(query, plane, top, first);
        /* Heights that are only rounding become 0, or the depths on a flat floor would differ from face to face. */
        gm_mask apart = ~same_patch & (off > slack - query->smooth);
        gm_store3(table->height[0] + first, GM_ROWS, gm_keep3(apart, (gm_wide3){a, b, c}));
        gm_store_ints(table->in_plane + first, in_plane);
        gm_store_ints(table->covered + first, covered & gm_used_rows(query, first));
    }
}

GM_INLINE void find_points(gm_contact_query *query, const gm_contact_plane *plane)
{
    find_coverage(query, plane);
    GM_KERNEL(gm_find_points)(query, plane, gm_next_manifold(query));
}

static float deepest_so_far(const gm_manifold_set *manifolds)
{
    float deepest = 0;
    for (int i = 0; i < manifolds->count; i++)
        deepest = gm_maxf(deepest, gm_deepest_point(&manifolds->items[i]));
    return deepest;
}

/* Clipping can miss the place where the shape is deepest in the plane's face, and the shape would sink. So the witness
 * point joins the next manifold, unless some contact is as deep already. A plane over an edge always gets a point. */
static void add_witness_point(gm_contact_query *query, const gm_contact_plane *plane)
{
    gm_manifold *manifold = gm_next_manifold(query);
    int row = plane->source_row;
    float depth = query->penetrations.depth[row], found = gm_deepest_point(manifold);
    float enough = depth - (manifold->count ? query->smooth : -gm_least_depth(query));
    if (found >= enough || ((manifold->count || plane->by_face) && deepest_so_far(query->manifolds) >= enough))
        return;
    vec3s up = gm_axis_at(query, row);
    bool by_face = query->penetrations.state[row] & GM_BY_FACE;
    /* A plane that was turned round has another depth than its face. */
    if (by_face && glms_vec3_dot(up, plane->normal) < 0)
        return;
    vec3s position = by_face ? gm_lane3(gm_lowest(query->shape, gm_splat3(up)), 0)
                             : gm_vec_along(GM_KERNEL(gm_witness_point)(query, row), up, -depth);
    manifold->count -= manifold->count == GM_MANIFOLD_POINTS;
    manifold->points[manifold->count++] = (gm_contact_point){position, depth, .face = query->near.face[row]};
}

/* Makes a plane into a manifold. */
static void accept(gm_contact_query *query, const gm_contact_plane *plane)
{
    find_points(query, plane);
    add_witness_point(query, plane);
    gm_commit_manifold(query, plane);
}

/* The shortest move that satisfies the manifolds so far, nearly (Hildreth's method). */
static vec3s move_so_far(const gm_manifold_set *manifolds)
{
    float pushes[GM_MAX_MANIFOLDS] = {0};
    vec3s move = gm_vec(0, 0, 0);
    for (int round = 0; round < (manifolds->count > 1 ? MOVE_ROUNDS : 1); round++)
        for (int i = 0; i < manifolds->count; i++) {
            if (!manifolds->items[i].count)
                continue;
            vec3s normal = gm_narrow(manifolds->items[i].normal);
            float change = gm_maxf(gm_deepest_point(&manifolds->items[i]) - glms_vec3_dot(normal, move), -pushes[i]);
            pushes[i] += change;
            move = gm_vec_along(move, normal, change);
        }
    return move;
}

/* Whether the manifolds so far free the shape from a face too. */
static bool is_cleared(const gm_contact_query *query, int row)
{
    gm_wide_triangle moved = gm_relative_to(gm_near_triangle(&query->near, row), move_so_far(query->manifolds));
    gm_wide3 lowest;
    gm_penetration found = gm_face_penetration(query->shape, moved, gm_unit(gm_triangle_normal(moved)), &lowest);
    query->ops->find_axis(query->shape, &moved, 1, &found);
    return found.depth[0] < query->smooth;
}

/* A tentative plane's points lift the shape only so far, and that frees it from the faces under this height. */
static void cover_faces_under(gm_contact_query *query, vec3s up, float height)
{
    gm_coverage_table *table = &query->coverage;
    for (int first = 0; first < query->near.count; first += GM_LANES) {
        gm_wide top = gm_triangle_top(gm_near_triangles(&query->near, first), gm_splat3(up));
        gm_store_ints(table->covered + first,
                      gm_load_ints(table->covered + first) |
                          ((top <= height + gm_load(table->slack + first)) & gm_used_rows(query, first)));
    }
}

/* Finds the points on a face's plane, with depths taken only where the shape is really over the surface. */
static void find_tentative_points(gm_contact_query *query, gm_contact_plane *plane, bool pierced)
{
    gm_manifold *manifold = gm_next_manifold(query);
    if (((pierced && gm_straddles(query, plane->normal, plane->offset)) ||
         GM_KERNEL(gm_is_buried_under)(query, plane)) &&
        GM_KERNEL(gm_come_out_at_front)(query, plane))
        find_coverage(query, plane);
    GM_KERNEL(gm_find_points)(query, plane, manifold);
    /* Where the shape goes right through the surface, the depth is real however large. */
    if (!pierced && gm_deepest_point(manifold) > gm_plausible_depth(query))
        manifold->count = 0;
}

/* An internal edge's axis would trip a sliding body, so the face needs another plane: the shallowest true one that
 * covers it. */
static void replace_internal_axis(gm_contact_query *query, int row)
{
    gm_manifold *manifold = gm_next_manifold(query);
    gm_contact_plane plane = gm_contact_plane_of_face(query, row);
    bool held = deepest_so_far(query->manifolds) > 0;
    bool harmless = held && gm_plane_depth(query, &plane) <= query->deepest + query->smooth;
    if (!harmless && held && is_cleared(query, row)) {
        gm_dismiss(query, row);
        return;
    }
    if (!harmless)
        GM_KERNEL(gm_find_shallower_face)(query, &plane);
    plane.tentative = true;
    find_coverage(query, &plane);
    bool pierced = GM_KERNEL(gm_pierces_plane)(query, &plane);
    if (!harmless && GM_KERNEL(gm_find_active_plane)(query, pierced, &plane))
        find_points(query, &plane);
    else
        find_tentative_points(query, &plane, pierced);
    add_witness_point(query, &plane);
    if (!manifold->count) {
        gm_dismiss(query, row);
        return;
    }
    if (plane.tentative)
        cover_faces_under(query, plane.normal,
                          gm_lowest_height(query->shape, plane.normal) + gm_deepest_point(manifold));
    query->deepest = gm_maxf(query->deepest, gm_deepest_point(manifold));
    gm_commit_manifold(query, &plane);
}

/* Gives a face its turn, which closes it. */
GM_INLINE void resolve_face(gm_contact_query *query, int row)
{
    if (gm_start_turn(query, row)) {
        gm_contact_plane plane = gm_way_out_of_face(query, row);
        accept(query, &plane);
    } else if (GM_KERNEL(gm_is_internal_edge)(query, row)) {
        replace_internal_axis(query, row);
    } else {
        gm_contact_plane plane = gm_contact_plane_of_axis(query, row);
        accept(query, &plane);
    }
    GM_ASSERT(query->penetrations.state[row] & GM_CLOSED);
}

void GM_KERNEL(gm_resolve_convex)(gm_contact_query *query)
{
    if (!gm_start_resolving(query))
        return;
    GM_KERNEL(gm_bound_penetrations)(query);
    const uint32_t *states = query->penetrations.state;
    for (int row; (row = gm_next_row(query)) >= 0;) {
        if (states[row] & GM_PIERCED)
            GM_KERNEL(gm_refine_penetration)(query, row);
        if (!(states[row] & GM_EXACT)) {
            /* Its depth can only fall, so another face may be deeper after this. */
            GM_KERNEL(gm_refine_penetration)(query, row);
            continue;
        }
        resolve_face(query, row);
        if (query->budget && (*query->budget -= query->near.count) < 0)
            break;
    }
}
