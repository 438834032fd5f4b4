/* The triangle/box test, by separating axes: candidates against the oriented bounding box of any shape. */
#include "contact/cull.h"
#include "contact/gather.h"
#include "contact/large_face.h"

/* Beyond this many smooth lengths from the shape, a float corner is too coarse. */
#define FLOAT_REACH (0.25f / GM_ROUNDING)

/* Each includes those before it. */
typedef enum axes_to_try { FACE_NORMAL, BOX_AXES, EDGE_AXES } axes_to_try;

/* Candidates that must be clipped in double first. */
typedef struct large_faces {
    int count;
    uint32_t faces[GM_BATCH + 8];
} large_faces;

/* How far the shape reaches along `normal`, times that normal's length. A hull answers with its box. */
GM_INLINE gm_wide reach_along(const gm_contact_query *query, gm_wide3 normal)
{
    gm_convex_kind kind = query->shape->kind;
    gm_wide3 size = {gm_abs(normal.x), gm_abs(normal.y), gm_abs(normal.z)};
    if (kind == GM_BOX || kind == GM_HULL)
        return gm_dot(size, gm_splat3(query->half));
    gm_wide squared = size.x * size.x + size.y * size.y;
    if (kind != GM_CYLINDER)
        squared += size.z * size.z;
    return gm_sqrt(squared) * query->half.x + size.z * gm_half_length(query->shape);
}

/* The first four separating axes: the face's normal, and those of the shape's box. All three corners are projected on
 * the normal, as rounding leaves a sliver's only roughly perpendicular to it. */
GM_INLINE gm_mask passes_face_axes(const gm_contact_query *query, gm_wide_triangle t, gm_wide_aabb bounds,
                                   gm_mask flags, bool box_test)
{
    float margin = -gm_least_depth(query);
    gm_wide3 normal = gm_triangle_normal(t);
    gm_wide a = gm_dot(normal, t.a), b = gm_dot(normal, t.b), c = gm_dot(normal, t.c);
    gm_wide size = gm_abs(normal.x) + gm_abs(normal.y) + gm_abs(normal.z);
    gm_mask passes =
        gm_intervals_overlap(gm_min3(a, b, c), gm_max3(a, b, c), reach_along(query, normal) + size * margin) &
        (size > GM_TINY_LENGTH);
    if (query->view->mesh->one_sided)
        passes &= (gm_dot(normal, gm_splat3(query->shape->centre)) >= a) | ((flags & GM_FACE_TWIN) != 0);
    if (box_test)
        passes &= gm_reaches_across(query, (gm_wide3){gm_max(bounds.low.x, -bounds.high.x) - margin,
                                                      gm_max(bounds.low.y, -bounds.high.y) - margin,
                                                      gm_max(bounds.low.z, -bounds.high.z) - margin});
    return passes;
}

/* The triangle/box test. Those of the `live` faces, given in the shape's frame, that pass it become near faces. */
GM_INLINE void add_if_near(gm_contact_query *query, axes_to_try axes, gm_wide_triangle t, gm_wide_aabb bounds,
                           gm_mask faces, gm_mask flags, gm_mask live)
{
    gm_near_faces *near = &query->near;
    live &= passes_face_axes(query, t, bounds, flags, axes >= BOX_AXES);
    if (!gm_any(live))
        return;
    if (axes == EDGE_AXES)
        live &= gm_all_edge_axes_overlap(t, glms_vec3_subs(query->half, gm_least_depth(query)));
    unsigned lanes = gm_bits(live);
    int at = near->count;
    GM_ASSERT(at + GM_LANES <= GM_ROWS);
    gm_store_packed((float *)near->corner + at, GM_ROWS, near->face + at, near->flags + at, t, faces, flags, lanes);
    near->count = at + gm_lane_count(lanes);
}

GM_NOINLINE void add_large_faces(gm_contact_query *query, axes_to_try axes, const large_faces *large)
{
    for (int i = 0; i < large->count; i++) {
        gm_clipped_face parts[GM_MAX_CLIPPED];
        int count = gm_clip_large_face(query->view->mesh, large->faces[i], &query->shape->frame, query->radius, parts);
        float rows[3][3][GM_LANES] = {0};
        uint32_t flags[GM_LANES] = {0};
        for (int lane = 0; lane < count; lane++) {
            flags[lane] = parts[lane].flags & gm_trusted_flags(query);
            for (int row = 0; row < 9; row++)
                rows[row / 3][row % 3][lane] = parts[lane].corner[row / 3][row % 3];
        }
        gm_wide_triangle t = gm_load_triangle((const float *)rows, GM_LANES);
        add_if_near(query, axes, t, gm_triangle_bounds(t), (gm_mask){0} + (int32_t)large->faces[i], gm_load_ints(flags),
                    gm_lanes_before(0, count));
    }
}

GM_INLINE gm_wide_triangle candidates_in_shape_frame(const gm_contact_query *query, int first, gm_mask live)
{
    gm_wide_triangle t = gm_candidates_from_origin(query, first, live);
    return query->shape->kind == GM_SPHERE ? t : gm_rotate_triangle(query->axes, t);
}

GM_INLINE gm_wide size_of(gm_wide_aabb bounds)
{
    return gm_max(gm_max3(bounds.high.x, bounds.high.y, bounds.high.z),
                  -gm_min3(bounds.low.x, bounds.low.y, bounds.low.z));
}

/* Lists the faces that are too large for floats, unless even floats can tell that they miss. */
GM_NOINLINE void list_large_faces(const gm_contact_query *query, int first, unsigned lanes, large_faces *large)
{
    gm_wide_triangle t = candidates_in_shape_frame(query, first, gm_mask_of(lanes));
    float margin = query->radius / 16;
    gm_mask sure = size_of(gm_triangle_bounds(t)) * (4 * GM_ROUNDING) <= margin;
    lanes &= gm_bits(~sure | gm_triangle_overlaps_box(t, glms_vec3_adds(query->half, margin)));
    while (lanes)
        large->faces[large->count++] = query->candidates.face[first + gm_pop_lane(&lanes)];
}

/* `last` says that no more candidates follow. */
GM_INLINE axes_to_try choose_axes(const gm_contact_query *query, bool last)
{
    if (query->trace && query->trace->skip_box_test)
        return FACE_NORMAL;
    /* A box's own axis search tries the edge axes anyway, and one vector of faces costs no more there than one face. */
    bool few = last && query->near.count + query->candidates.count <= 8 && !query->trace;
    return query->shape->kind == GM_SPHERE || (query->shape->kind == GM_BOX && few) ? BOX_AXES : EDGE_AXES;
}

void GM_KERNEL(gm_test_candidates)(gm_contact_query *query, bool last)
{
    const gm_near_faces *near = &query->near;
    gm_candidate_faces *candidates = &query->candidates;
    axes_to_try axes = choose_axes(query, last);
    large_faces large;
    large.count = 0;
    int before = near->count;
    for (int first = 0; first < candidates->count; first += GM_LANES) {
        gm_mask live = gm_lanes_before(first, candidates->count);
        gm_wide_triangle t = candidates_in_shape_frame(query, first, live);
        gm_wide_aabb bounds = gm_triangle_bounds(t);
        gm_mask too_large = live & (size_of(bounds) > FLOAT_REACH * query->smooth);
        if (GM_UNLIKELY(gm_any(too_large)))
            list_large_faces(query, first, gm_bits(too_large), &large);
        add_if_near(query, axes, t, bounds, gm_load_ints(candidates->face + first),
                    gm_load_ints(candidates->flags + first), live & ~too_large);
    }
    if (large.count)
        add_large_faces(query, axes, &large);
    candidates->count = 0;
    for (int i = before; query->trace && i < near->count; i++)
        gm_trace_faces(query, GM_STAGE_BOX, near->face + i, i == before || near->face[i] != near->face[i - 1]);
}
