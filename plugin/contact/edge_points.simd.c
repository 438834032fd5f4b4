/* Contact points on the mesh's edges: where they enter, leave or end under the shape's supporting face. */
#include "contact/points.h"

/* Bounds the work on a rough surface, where nearly every point is on an active edge anyway. */
enum { MOST_CHECKS = 64 };

/* The value of a point's `unchecked_edge`. Checking is slow, so it waits until the reducer has chosen the point. */
GM_INLINE int edge_number(int row, int from) { return 1 + 3 * row + from; }

/* One edge of each face, in the supporting face's coordinates, and the part of it that is inside. */
typedef struct chord {
    gm_wide s, t, along_s, along_t;
    gm_wide enter, leave;
} chord;

GM_INLINE void clip_to_sides(chord *edge, const gm_supporting_face *supporting)
{
    for (int i = 0; i < supporting->side_count; i++) {
        gm_wide room =
            supporting->sides[i].limit - (edge->s * supporting->sides[i].s + edge->t * supporting->sides[i].t);
        gm_wide speed = edge->along_s * supporting->sides[i].s + edge->along_t * supporting->sides[i].t;
        gm_wide reached = room / (gm_abs(speed) + GM_TINY);
        edge->enter = gm_select(speed < 0, gm_max(edge->enter, -reached), edge->enter);
        edge->leave = gm_select(speed < 0, edge->leave, gm_min(edge->leave, reached));
    }
}

GM_INLINE void clip_to_disc(chord *edge, float radius)
{
    gm_wide per_squared = 1 / (edge->along_s * edge->along_s + edge->along_t * edge->along_t + GM_TINY);
    gm_wide middle = -(edge->s * edge->along_s + edge->t * edge->along_t) * per_squared;
    gm_wide s = edge->s + middle * edge->along_s, t = edge->t + middle * edge->along_t;
    gm_wide room = radius * radius - s * s - t * t, half = gm_sqrt(gm_max(room, gm_splat(0)) * per_squared);
    edge->enter = gm_max(edge->enter, middle - half);
    edge->leave = gm_select(room < 0, gm_splat(-1), gm_min(edge->leave, middle + half));
}

typedef struct clipping {
    const gm_contact_query *query;
    const gm_contact_plane *plane;
    const gm_supporting_face *supporting;
    gm_point_buffer *points;
    float centre_depth, rise_s, rise_t; /* the supporting face's depth under the plane, and its slopes */
    int checks_left;
} clipping;

GM_INLINE bool same_place(const gm_point_buffer *all, int i, vec3s place)
{
    return glms_vec3_distance2(all->points[i].position, place) <= all->spacing * all->spacing;
}

/* Checks the points at a place, and drops those that are there only because of the triangulation. True if it drops any.
 */
static bool drop_seam_points(clipping *clip, vec3s place)
{
    gm_point_buffer *all = clip->points;
    gm_point_class found = GM_ON_SEAM;
    int before = all->count;
    float depth = 0;
    for (int i = before - 1; i >= 0 && found != GM_ON_CREASE && found != GM_ON_JOINT; i--) {
        gm_contact_point *point = &all->points[i];
        if (!point->unchecked_edge || !same_place(all, i, place))
            continue;
        int row = (point->unchecked_edge - 1) / 3, from = (point->unchecked_edge - 1) % 3;
        point->unchecked_edge = 0;
        found = GM_KERNEL(gm_classify_point)(clip->query, clip->plane,
                                             gm_vec_along(point->position, all->normal, point->depth), row, from);
        depth = point->depth;
        clip->checks_left--;
        if (found == GM_ON_SEAM)
            *point = all->points[--all->count];
    }
    for (int i = all->count - 1; i >= 0 && found == GM_ON_JOINT; i--)
        if (same_place(all, i, place) && all->points[i].depth <= depth + clip->query->smooth)
            all->points[i] = all->points[--all->count];
    return all->count < before;
}

/* Reduces to four points. One that lies on a seam would make the result depend on the triangulation, so it is dropped
 * and the choice made again. Only a four-sided supporting face's deepest points need no check. */
static void reduce_to_features(clipping *clip)
{
    gm_contact_point kept[GM_MANIFOLD_POINTS];
    int count;
    bool check_all = clip->supporting->side_count != GM_MANIFOLD_POINTS;
    for (bool dropped = true; dropped;) {
        count = gm_choose_points(clip->points, kept);
        dropped = false;
        for (int i = 0; i < count && count > 1 && clip->checks_left > 0 && !dropped; i++)
            if (kept[i].unchecked_edge && (check_all || kept[i].depth < kept[0].depth - clip->query->smooth))
                dropped = drop_seam_points(clip, kept[i].position);
    }
    clip->points->count = count;
    memcpy(clip->points->points, kept, sizeof kept);
}

/* One end of each chord. */
typedef struct chord_end {
    gm_wide s, t, depth;
} chord_end;

GM_INLINE chord_end end_at(const clipping *clip, const chord *edge, gm_wide at, gm_wide height)
{
    const gm_supporting_face *supporting = clip->supporting;
    gm_wide s = gm_clamp(edge->s + at * edge->along_s, -supporting->half_s, supporting->half_s);
    gm_wide t = gm_clamp(edge->t + at * edge->along_t, -supporting->half_t, supporting->half_t);
    return (chord_end){s, t, height + clip->centre_depth - s * clip->rise_s - t * clip->rise_t};
}

GM_INLINE void add_end(clipping *clip, const chord_end *end, int lane, gm_contact_point point)
{
    const gm_supporting_face *supporting = clip->supporting;
    if (end->depth[lane] < -clip->query->margin)
        return;
    if (clip->points->count == GM_POINT_BUFFER_SIZE)
        reduce_to_features(clip);
    point.position =
        gm_vec_along(gm_vec_along(supporting->centre, supporting->s, end->s[lane]), supporting->t, end->t[lane]);
    point.depth = end->depth[lane];
    gm_add_point(clip->points, point);
}

/* Shrinks each chord that only cuts across a round shape's line, or its point, to where it comes nearest. */
GM_INLINE void merge_short(chord *edge, const gm_supporting_face *supporting)
{
    gm_wide along_s = supporting->half_s > 0 ? gm_splat(0) : edge->along_s;
    gm_wide nearest =
        -(edge->t * edge->along_t + edge->s * along_s) / (edge->along_t * edge->along_t + along_s * along_s);
    nearest = gm_min(gm_max(nearest, edge->enter), edge->leave);
    gm_mask is_short = gm_abs(edge->along_s * (edge->leave - edge->enter)) < supporting->merge;
    edge->enter = gm_select(is_short, nearest, edge->enter);
    edge->leave = gm_select(is_short, nearest, edge->leave);
}

/* True if any of the edges crosses the supporting face, at whatever height. */
GM_INLINE bool clip_edges(clipping *clip, const gm_triangle2 *flat, int from, int first)
{
    const gm_supporting_face *supporting = clip->supporting;
    const gm_contact_query *query = clip->query;
    const gm_near_faces *near = &query->near;
    int to = from == 2 ? 0 : from + 1;
    gm_mask may_be_active =
        gm_load_ints(query->coverage.covered + first) & ~gm_has_bits(near->flags + first, GM_FACE_FLAT_EDGE(from));
    if (!gm_any(may_be_active))
        return false;
    chord edge = {flat->s[from], flat->t[from], flat->s[to] - flat->s[from], flat->t[to] - flat->t[from],
                  gm_splat(0),   gm_splat(1)};
    clip_to_sides(&edge, supporting);
    if (supporting->radius > 0)
        clip_to_disc(&edge, supporting->radius);
    gm_mask crossing = may_be_active & (edge.enter <= edge.leave);
    if (!gm_any(crossing))
        return false;
    if (supporting->merge > 0)
        merge_short(&edge, supporting);
    gm_wide height = gm_load(query->coverage.height[from] + first),
            climb = gm_load(query->coverage.height[to] + first) - height;
    chord_end enter = end_at(clip, &edge, edge.enter, height + edge.enter * climb);
    chord_end leave = end_at(clip, &edge, edge.leave, height + edge.leave * climb);
    for (unsigned lanes = gm_bits(crossing & (gm_max(enter.depth, leave.depth) >= -clip->query->margin)); lanes;) {
        int lane = gm_pop_lane(&lanes);
        /* At a ledge, name the face that the shape stands on rather than the one below its edge. */
        gm_contact_point point = {
            .face = near->face[first + lane],
            .unchecked_edge = edge_number(first + lane, from),
            .handicap = query->coverage.in_plane[first + lane] ? 0 : clip->query->smooth * GM_EXACT_SHARE};
        add_end(clip, &enter, lane, point);
        if (edge.enter[lane] != edge.leave[lane])
            add_end(clip, &leave, lane, point);
    }
    return true;
}

bool GM_KERNEL(gm_add_edge_points)(const gm_contact_query *query, const gm_contact_plane *plane,
                                   const gm_supporting_face *supporting, gm_point_buffer *points)
{
    clipping clip = {query,
                     plane,
                     supporting,
                     points,
                     plane->offset - glms_vec3_dot(plane->normal, supporting->centre),
                     glms_vec3_dot(plane->normal, supporting->s),
                     glms_vec3_dot(plane->normal, supporting->t),
                     query->crowded ? 0 : MOST_CHECKS};
    /* These give the supporting face's coordinates of the place that lies straight along the normal from a point. */
    float per_facing = 1 / glms_vec3_dot(plane->normal, supporting->normal);
    vec3s s = gm_vec_along(supporting->s, supporting->normal, -clip.rise_s * per_facing);
    vec3s t = gm_vec_along(supporting->t, supporting->normal, -clip.rise_t * per_facing);
    float centre_s = glms_vec3_dot(s, supporting->centre), centre_t = glms_vec3_dot(t, supporting->centre);
    bool crossed = false;
    /* Eight faces, edge by edge, so that the points come in one order at every lane width. */
    for (int group = 0; group < query->near.count; group += 8) {
        gm_triangle2 flat[8 / GM_LANES];
        for (int part = 0; part < 8 / GM_LANES; part++) {
            gm_wide_triangle faces = gm_near_triangles(&query->near, group + part * GM_LANES);
            flat[part] = gm_project_triangle(faces, s, t);
            for (int corner = 0; corner < 3; corner++)
                flat[part].s[corner] -= centre_s, flat[part].t[corner] -= centre_t;
        }
        for (int edge = 0; edge < 3; edge++)
            for (int part = 0; part < 8 / GM_LANES; part++)
                crossed |= clip_edges(&clip, &flat[part], edge, group + part * GM_LANES);
    }
    if (crossed)
        reduce_to_features(&clip);

    return crossed;
}
