/* Contact points on the mesh's edges: where they enter, leave or end under the shape's outline. */
#include "contact/points.h"

/* A point on edge i that has yet to be checked has i + 1 times ON_EDGE added to its face. */
enum { ON_EDGE = 2 * GM_NEAR_ROOM, MOST_JUDGEMENTS = 64 };

/* One edge of each face, in the outline's coordinates, and the part of it that is inside. */
typedef struct chord {
    gm_wide s, t, along_s, along_t;
    gm_wide enter, leave;
} chord;

GM_INLINE void clip_to_sides(chord *edge, const gm_outline *outline)
{
    for (int i = 0; i < outline->side_count; i++) {
        gm_wide room = outline->sides[i].limit - (edge->s * outline->sides[i].s + edge->t * outline->sides[i].t);
        gm_wide speed = edge->along_s * outline->sides[i].s + edge->along_t * outline->sides[i].t;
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
    const gm_touch *touch;
    const gm_plane *plane;
    const gm_outline *outline;
    gm_candidates *points;
    float centre_depth, rise_s, rise_t; /* of the outline, under the plane */
    int judgements;                     /* left to make; on a rough surface every point is a feature anyway */
} clipping;

GM_INLINE bool same_place(const gm_candidates *all, int i, vec3s place)
{
    return glms_vec3_distance2(all->points[i].position, place) <= all->spacing * all->spacing;
}

/* Drops the points at a place that the cut made. False if there is none. */
static bool drop_artefacts(clipping *clip, vec3s place)
{
    gm_candidates *all = clip->points;
    gm_verdict verdict = GM_ON_SEAM;
    int before = all->count;
    float depth = 0;
    for (int i = before - 1; i >= 0 && verdict != GM_ON_CREASE && verdict != GM_ON_JOINT; i--) {
        gm_point *point = &all->points[i];
        if (point->face < ON_EDGE || !same_place(all, i, place))
            continue;
        int face = (int)(point->face % ON_EDGE), from = (int)(point->face / ON_EDGE) - 1;
        point->face = (uint32_t)face;
        verdict = GM_KERNEL(gm_judge_point)(clip->touch, clip->plane,
                                            gm_vec_along(point->position, all->normal, point->depth), face, from);
        depth = point->depth;
        clip->judgements--;
        if (verdict == GM_ON_SEAM)
            *point = all->points[--all->count];
    }
    for (int i = all->count - 1; i >= 0 && verdict == GM_ON_JOINT; i--)
        if (same_place(all, i, place) && all->points[i].depth <= depth + clip->touch->smooth)
            all->points[i] = all->points[--all->count];
    return all->count < before;
}

/* A seam would widen the support: by a shallower point where part of the outline is clear of the surface, and by
 * any point where the outline has more corners than the shape stands on. */
static void reduce_to_features(clipping *clip)
{
    gm_point kept[GM_CLUSTER_POINTS];
    int count;
    bool rounded = clip->outline->side_count != GM_CLUSTER_POINTS;
    for (bool dropped = true; dropped;) {
        count = gm_choose_points(clip->points, kept);
        dropped = false;
        for (int i = 0; i < count && count > 1 && clip->judgements > 0 && !dropped; i++)
            if (kept[i].face >= ON_EDGE && (rounded || kept[i].depth < kept[0].depth - clip->touch->smooth))
                dropped = drop_artefacts(clip, kept[i].position);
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
    const gm_outline *outline = clip->outline;
    gm_wide s = gm_clamp(edge->s + at * edge->along_s, -outline->half_s, outline->half_s);
    gm_wide t = gm_clamp(edge->t + at * edge->along_t, -outline->half_t, outline->half_t);
    return (chord_end){s, t, height + clip->centre_depth - s * clip->rise_s - t * clip->rise_t};
}

GM_INLINE void add_end(clipping *clip, const chord_end *end, int lane, gm_point point)
{
    const gm_outline *outline = clip->outline;
    if (end->depth[lane] < -clip->touch->graze)
        return;
    if (clip->points->count == GM_CANDIDATE_ROOM)
        reduce_to_features(clip);
    point.position = gm_vec_along(gm_vec_along(outline->centre, outline->s, end->s[lane]), outline->t, end->t[lane]);
    point.depth = end->depth[lane];
    gm_add_candidate(clip->points, point);
}

/* Shrinks each chord that only cuts across a round shape's line, or its point, to where it comes nearest. */
GM_INLINE void merge_short(chord *edge, const gm_outline *outline)
{
    gm_wide along_s = outline->half_s > 0 ? gm_splat(0) : edge->along_s;
    gm_wide nearest =
        -(edge->t * edge->along_t + edge->s * along_s) / (edge->along_t * edge->along_t + along_s * along_s);
    nearest = gm_min(gm_max(nearest, edge->enter), edge->leave);
    gm_mask is_short = gm_abs(edge->along_s * (edge->leave - edge->enter)) < outline->merge;
    edge->enter = gm_select(is_short, nearest, edge->enter);
    edge->leave = gm_select(is_short, nearest, edge->leave);
}

/* True if any of the edges crosses the outline, at whatever height. */
GM_INLINE bool clip_edges(clipping *clip, const gm_flat_triangle *flat, int from, int first)
{
    const gm_outline *outline = clip->outline;
    const gm_near *near = &clip->touch->near;
    int to = from == 2 ? 0 : from + 1;
    gm_mask real = gm_load_ints(near->under + first) & ~gm_has(near->info + first, GM_FACE_FLAT_EDGE(from));
    if (!gm_any(real))
        return false;
    chord edge = {flat->s[from], flat->t[from], flat->s[to] - flat->s[from], flat->t[to] - flat->t[from],
                  gm_splat(0),   gm_splat(1)};
    clip_to_sides(&edge, outline);
    if (outline->radius > 0)
        clip_to_disc(&edge, outline->radius);
    gm_mask crossing = real & (edge.enter <= edge.leave);
    if (!gm_any(crossing))
        return false;
    if (outline->merge > 0)
        merge_short(&edge, outline);
    gm_wide height = gm_load(near->height[from] + first), climb = gm_load(near->height[to] + first) - height;
    chord_end enter = end_at(clip, &edge, edge.enter, height + edge.enter * climb);
    chord_end leave = end_at(clip, &edge, edge.leave, height + edge.leave * climb);
    for (unsigned lanes = gm_bits(crossing & (gm_max(enter.depth, leave.depth) >= -clip->touch->graze)); lanes;) {
        int lane = gm_pop_lane(&lanes);
        /* At a ledge, name the face that the shape stands on rather than the one below its edge. */
        gm_point point = {.face = (uint32_t)(first + lane + (from + 1) * ON_EDGE),
                          .handicap = near->level[first + lane] ? 0 : clip->touch->smooth * GM_EXACT_SHARE};
        add_end(clip, &enter, lane, point);
        if (edge.enter[lane] != edge.leave[lane])
            add_end(clip, &leave, lane, point);
    }
    return true;
}

bool GM_KERNEL(gm_add_edge_points)(const gm_touch *touch, const gm_plane *plane, const gm_outline *outline,
                                   gm_candidates *points)
{
    clipping clip = {touch,
                     plane,
                     outline,
                     points,
                     plane->offset - glms_vec3_dot(plane->normal, outline->centre),
                     glms_vec3_dot(plane->normal, outline->s),
                     glms_vec3_dot(plane->normal, outline->t),
                     touch->crowded ? 0 : MOST_JUDGEMENTS};
    /* These give the outline's coordinates of the place that lies straight along the normal from a point. */
    float per_facing = 1 / glms_vec3_dot(plane->normal, outline->normal);
    vec3s s = gm_vec_along(outline->s, outline->normal, -clip.rise_s * per_facing);
    vec3s t = gm_vec_along(outline->t, outline->normal, -clip.rise_t * per_facing);
    float centre_s = glms_vec3_dot(s, outline->centre), centre_t = glms_vec3_dot(t, outline->centre);
    bool crossed = false;
    /* Eight faces, edge by edge, so that the points come in one order at every lane width. */
    for (int group = 0; group < touch->count; group += 8) {
        gm_flat_triangle flat[8 / GM_LANES];
        for (int part = 0; part < 8 / GM_LANES; part++) {
            gm_wide_triangle faces = gm_near_faces(&touch->near, group + part * GM_LANES);
            flat[part] = gm_flatten(faces, s, t);
            for (int corner = 0; corner < 3; corner++)
                flat[part].s[corner] -= centre_s, flat[part].t[corner] -= centre_t;
        }
        for (int edge = 0; edge < 3; edge++)
            for (int part = 0; part < 8 / GM_LANES; part++)
                crossed |= clip_edges(&clip, &flat[part], edge, group + part * GM_LANES);
    }
    if (crossed)
        reduce_to_features(&clip);
    for (int i = 0; i < points->count; i++)
        points->points[i].face %= ON_EDGE;
    return crossed;
}
