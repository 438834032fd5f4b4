/* The rule for contact normals, and the steps of it that spheres share with the other shapes. For kernels.
 * Pierced faces go first, and then the deepest. Each gives a contact plane along its penetration axis, unless that axis
 * comes from an internal edge.
 * The plane covers every face in it or under it, and those give points but no normals. Then the next open face has
 * its turn. So a seam, an overlapping sheet or a buried face never trips a body. */
#ifndef GM_CONTACT_RESOLVE_H
#define GM_CONTACT_RESOLVE_H

#include "contact/contact_query.h"

/* After this many faces have had a turn, the surface counts as curved or rough, and similar normals are merged. */
enum { GM_CROWDED_AFTER = 8 };

/* A plane that replaces an internal edge's axis can pass far above the surface beside its face. A depth along it that
 * is over twice the deepest penetration is taken for such a mistake, as it would kick the body. */
GM_INLINE float gm_plausible_depth(const gm_contact_query *query) { return 2 * query->deepest + query->smooth; }

GM_INLINE gm_contact_plane gm_contact_plane_of_face(const gm_contact_query *query, int row)
{
    gm_plane exact = gm_plane_of_face(query, query->near.face[row], query->near.flags[row]);
    return (gm_contact_plane){
        exact.normal,   gm_narrow(exact.normal), (float)exact.offset, row, gm_face_patch(query->near.flags[row]),
        .by_face = true};
}

static inline float gm_lowest_height(const gm_convex *shape, vec3s up)
{
    return gm_dot(gm_splat3(up), gm_lowest(shape, gm_splat3(up)))[0];
}

GM_INLINE float gm_plane_depth(const gm_contact_query *query, const gm_contact_plane *plane)
{
    return plane->offset - gm_lowest_height(query->shape, plane->normal);
}

static inline gm_contact_plane gm_contact_plane_of_axis(const gm_contact_query *query, int row)
{
    vec3s up = gm_axis_at(query, row);
    return (gm_contact_plane){gm_widen(up), up, gm_lowest_height(query->shape, up) + query->penetrations.depth[row],
                              .source_row = row};
}

GM_INLINE gm_mask gm_has_similar_axis(const gm_contact_query *query, vec3s axis, int first)
{
    return gm_dot(gm_axes_at(query, first), gm_splat3(axis)) > GM_SIMILAR_COSINE;
}

GM_INLINE gm_mask gm_is_open(const gm_contact_query *query, int first)
{
    return ~gm_has_bits(query->penetrations.state + first, GM_CLOSED);
}

/* The manifold that is being made. It counts once gm_commit_manifold has been called. */
GM_INLINE gm_manifold *gm_next_manifold(const gm_contact_query *query)
{
    GM_ASSERT(query->manifolds->count < GM_MAX_MANIFOLDS);
    return &query->manifolds->items[query->manifolds->count];
}

static inline float gm_deepest_point(const gm_manifold *manifold)
{
    float deepest = 0;
    for (int i = 0; i < manifold->count; i++)
        deepest = gm_maxf(deepest, manifold->points[i].depth);
    return deepest;
}

/* Closes the faces that the newest manifold's plane covers. If it also covers all the faces of an earlier manifold that
 * is no deeper, those faces were buried, and their manifold is emptied. */
GM_INLINE void gm_close_covered(gm_contact_query *query)
{
    int newest = query->manifolds->count - 1;
    gm_mask still_needed = {0}; /* a bit for each manifold */
    for (int first = 0; first < query->near.count; first += GM_LANES) {
        gm_mask covered = gm_load_ints(query->coverage.covered + first);
        still_needed |= gm_load_ints(query->penetrations.state + first) & ~covered;
        gm_close(query, first, covered & gm_is_open(query, first), 1u << newest);
    }
    gm_manifold *manifolds = query->manifolds->items;
    for (int earlier = 0; earlier < newest; earlier++)
        if (!gm_any((still_needed >> earlier & 1) != 0) &&
            gm_deepest_point(&manifolds[earlier]) <= gm_deepest_point(&manifolds[newest]) + query->smooth)
            manifolds[earlier].count = 0;
}

/* Keeps the next manifold, whose points and covered faces have been found. */
GM_INLINE void gm_commit_manifold(gm_contact_query *query, const gm_contact_plane *plane)
{
    gm_manifold *manifold = gm_next_manifold(query);
    manifold->normal = plane->exact_normal;
    for (int i = 0; query->crowded && i < manifold->count; i++)
        manifold->points[i].depth = gm_minf(manifold->points[i].depth, query->deepest);
    query->source_rows[query->manifolds->count++] = plane->source_row;
    gm_close_covered(query);
}

/* Closes a face without a manifold. On a crowded surface, edges with a similar axis go too, to bound the work. */
static inline void gm_dismiss(gm_contact_query *query, int row)
{
    for (int first = 0; first < query->near.count; first += GM_LANES) {
        gm_mask lanes = gm_lane_at(first, row);
        if (query->crowded)
            lanes |=
                gm_has_similar_axis(query, gm_axis_at(query, row), first) &
                ((gm_load_ints(query->penetrations.state + first) & (GM_CLOSED | GM_EXACT | GM_BY_FACE)) == GM_EXACT);
        gm_close(query, first, lanes, GM_DISMISSED);
    }
}

/* Whether a shape has its centre nearly in a face's plane: within a fifth of its least half side. Nothing rests that
 * deep, and the guard keeps a centre a quarter away. So it may have come from either side. */
GM_INLINE bool gm_straddles(const gm_contact_query *query, vec3s up, float offset)
{
    float height = glms_vec3_dot(up, query->shape->centre) - offset;
    /* A piece, which alone has a budget, can be far thinner than its body. It gets a third of its reach instead. */
    if (query->budget)
        return 2 * height < offset - gm_lowest_height(query->shape, up);
    return 5 * height < gm_minf(gm_minf(query->half.x, query->half.y), query->half.z);
}

/* The plane of a face whose axis is its normal, facing the side on which the shape is to come out. */
GM_INLINE gm_contact_plane gm_way_out_of_face(gm_contact_query *query, int row)
{
    gm_contact_plane plane = gm_contact_plane_of_face(query, row);
    if (query->manifolds->count && GM_KERNEL(gm_leave_thin_wall)(query, &plane))
        return plane;
    if (GM_UNLIKELY(gm_straddles(query, plane.normal, plane.offset)) ||
        (query->manifolds->count && GM_KERNEL(gm_is_buried_under)(query, &plane)))
        GM_KERNEL(gm_come_out_at_front)(query, &plane);
    return plane;
}

/* Rounding can tilt a sliver far from its patch's plane. Its own normal is then no better than an edge's axis. */
static inline bool gm_agrees_with_patch(const gm_contact_query *query, int row)
{
    return glms_vec3_distance(gm_contact_plane_of_face(query, row).normal, gm_axis_at(query, row)) <
           4 * GM_ANGLE_TOLERANCE;
}

/* Starts a face's turn. True if its axis is its normal. */
GM_INLINE bool gm_start_turn(gm_contact_query *query, int row)
{
    uint32_t *state = &query->penetrations.state[row];
    GM_ASSERT(row < query->near.count && (*state & (GM_EXACT | GM_CLOSED)) == GM_EXACT);
    query->crowded |= query->turns++ == GM_CROWDED_AFTER;
    query->deepest = gm_maxf(query->deepest, query->penetrations.depth[row]);
    if ((query->near.flags[row] & GM_FACE_THIN) && !gm_agrees_with_patch(query, row))
        *state &= ~(uint32_t)GM_BY_FACE;
    return *state & GM_BY_FACE;
}

/* Tests the last candidates. False if there is no near face to resolve. */
GM_INLINE bool gm_start_resolving(gm_contact_query *query)
{
    if (query->candidates.count)
        GM_KERNEL(gm_test_candidates)(query, true);
    query->manifolds->count = query->turns = 0;
    query->deepest = 0;
    query->crowded = false;
    return query->near.count;
}

/* The open face whose turn is next; -1 if there is none, or no room for its manifold. */
GM_INLINE int gm_next_row(const gm_contact_query *query)
{
    return query->manifolds->count < GM_MAX_MANIFOLDS
               ? gm_highest_priority(query->penetrations.priority, query->near.count)
               : -1;
}

#endif
