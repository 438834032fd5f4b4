/* Where a shape meets the faces under a plane: at its corners over them, and at their real edges under it. */
#include "contact/touch.h"

/* The highest face under a corner. */
typedef struct anchor {
    float score, height;
    int face; /* -1 if there is none */
} anchor;

typedef struct flat_triangle {
    gm_wide s[3], t[3];
} flat_triangle;

GM_INLINE flat_triangle flatten(gm_wide_triangle faces, vec3s s, vec3s t)
{
    gm_wide3 wide_s = gm_splat3(s), wide_t = gm_splat3(t);
    return (flat_triangle){{gm_dot(wide_s, faces.a), gm_dot(wide_s, faces.b), gm_dot(wide_s, faces.c)},
                           {gm_dot(wide_t, faces.a), gm_dot(wide_t, faces.b), gm_dot(wide_t, faces.c)}};
}

/* Two faces get the same number, but for its sign, from the edge they share: no corner slips between them. */
GM_INLINE void anchor_in_group(const gm_touch *touch, const flat_triangle *flat, const gm_lie *lie, int first, float s,
                               float t, anchor *best)
{
    gm_wide sa = flat->s[0] - s, sb = flat->s[1] - s, sc = flat->s[2] - s;
    gm_wide ta = flat->t[0] - t, tb = flat->t[1] - t, tc = flat->t[2] - t;
    gm_wide a = sb * tc - tb * sc, b = sc * ta - tc * sa, c = sa * tb - ta * sb, area = a + b + c;
    unsigned lanes = gm_bits(lie->under & (area != 0) & ((gm_min3(a, b, c) >= 0) | (gm_max3(a, b, c) <= 0)));
    if (!lanes)
        return;
    gm_wide height = gm_keep(~lie->level, (a * lie->height[0] + b * lie->height[1] + c * lie->height[2]) / area);
    gm_wide score = gm_rank(touch, height, lie->level, gm_load_ints(touch->near.info + first));
    do {
        int lane = gm_pop_lane(&lanes);
        if (score[lane] > best->score)
            *best = (anchor){score[lane], height[lane], first + lane};
    } while (lanes);
}

/* Looks along the normal from each place. True if every one now has a face at the plane's height. */
static bool find_anchors(const gm_touch *touch, const gm_plane *plane, const gm_point *places, int count,
                         anchor *anchors)
{
    vec3s s = gm_square_to(plane->normal), t = glms_vec3_cross(plane->normal, s);
    for (int first = 0; first < touch->count; first += GM_LANES) {
        gm_wide_triangle faces = gm_near_faces(&touch->near, first);
        gm_lie lie = gm_lie_to(touch, plane, faces, first);
        flat_triangle flat = flatten(faces, s, t);
        for (int i = 0; i < count; i++)
            anchor_in_group(touch, &flat, &lie, first, glms_vec3_dot(s, places[i].position),
                            glms_vec3_dot(t, places[i].position), &anchors[i]);
    }
    bool all = true;
    for (int i = 0; i < count; i++)
        all &= anchors[i].height >= -touch->smooth;
    return all;
}

/* A tilted shape crosses the plane a little way from its corners, and only the faces there are sure to be near. */
static bool anchor_inside(const gm_touch *touch, const gm_plane *plane, const gm_outline *outline,
                          const gm_candidates *corners, anchor *anchors)
{
    bool any_flat = false, any_missing = false;
    for (int first = 0; first < touch->count; first += GM_LANES)
        any_flat |= gm_any(gm_has(touch->near.info + first, GM_FACE_FLAT_EDGES) & gm_lanes_before(first, touch->count));
    gm_point places[GM_CLUSTER_POINTS];
    anchor second[GM_CLUSTER_POINTS];
    float per_rise = 1 / glms_vec3_dot(outline->normal, plane->normal);
    for (int i = 0; i < corners->count; i++) {
        places[i].position =
            gm_vec_along(corners->points[i].position, outline->normal, corners->points[i].depth * per_rise);
        second[i] = anchors[i];
        any_missing |= anchors[i].face < 0;
    }
    if (!any_flat || !any_missing || outline->merge > 0)
        return false;
    find_anchors(touch, plane, places, corners->count, second);
    bool all = true;
    for (int i = 0; i < corners->count; i++) {
        if (anchors[i].face < 0 && second[i].height >= -touch->smooth)
            anchors[i] = second[i];
        all &= anchors[i].height >= -touch->smooth;
    }
    return all;
}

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
} clipping;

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

GM_INLINE void add_end(const clipping *clip, const chord_end *end, int lane, gm_point point)
{
    const gm_outline *outline = clip->outline;
    if (end->depth[lane] < 0)
        return;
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
GM_INLINE bool clip_edges(const clipping *clip, const flat_triangle *flat, const gm_lie *lie, int from, int first)
{
    const gm_outline *outline = clip->outline;
    int to = from == 2 ? 0 : from + 1;
    gm_mask real = lie->under & ~gm_has(clip->touch->near.info + first, GM_FACE_FLAT_EDGE(from));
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
    gm_wide height = gm_keep(~lie->level, lie->height[from]), climb = gm_keep(~lie->level, lie->height[to]) - height;
    chord_end enter = end_at(clip, &edge, edge.enter, height + edge.enter * climb);
    chord_end leave = end_at(clip, &edge, edge.leave, height + edge.leave * climb);
    for (unsigned lanes = gm_bits(crossing & (gm_max(enter.depth, leave.depth) >= 0)); lanes;) {
        int lane = gm_pop_lane(&lanes);
        /* At a ledge, name the face that the shape stands on rather than the one below its edge. */
        gm_point point = {.face = clip->touch->near.face[first + lane],
                          .handicap = lie->level[lane] ? 0 : clip->touch->smooth * GM_EXACT_SHARE};
        add_end(clip, &enter, lane, point);
        add_end(clip, &leave, lane, point);
    }
    return true;
}

static bool add_edge_points(const gm_touch *touch, const gm_plane *plane, const gm_outline *outline,
                            gm_candidates *points)
{
    clipping clip = {touch,
                     plane,
                     outline,
                     points,
                     plane->offset - glms_vec3_dot(plane->normal, outline->centre),
                     glms_vec3_dot(plane->normal, outline->s),
                     glms_vec3_dot(plane->normal, outline->t)};
    /* These give the outline's coordinates of the place that lies straight along the normal from a point. */
    float per_facing = 1 / glms_vec3_dot(plane->normal, outline->normal);
    vec3s s = gm_vec_along(outline->s, outline->normal, -clip.rise_s * per_facing);
    vec3s t = gm_vec_along(outline->t, outline->normal, -clip.rise_t * per_facing);
    float centre_s = glms_vec3_dot(s, outline->centre), centre_t = glms_vec3_dot(t, outline->centre);
    bool crossed = false;
    /* Eight faces, edge by edge, so that the points come in one order at every lane width. */
    for (int group = 0; group < touch->count; group += 8) {
        gm_lie lie[8 / GM_LANES];
        flat_triangle flat[8 / GM_LANES];
        for (int part = 0; part < 8 / GM_LANES; part++) {
            gm_wide_triangle faces = gm_near_faces(&touch->near, group + part * GM_LANES);
            lie[part] = gm_lie_to(touch, plane, faces, group + part * GM_LANES);
            flat[part] = flatten(faces, s, t);
            for (int corner = 0; corner < 3; corner++)
                flat[part].s[corner] -= centre_s, flat[part].t[corner] -= centre_t;
        }
        for (int edge = 0; edge < 3; edge++)
            for (int part = 0; part < 8 / GM_LANES; part++)
                crossed |= clip_edges(&clip, &flat[part], &lie[part], edge, group + part * GM_LANES);
    }
    return crossed;
}

/* Turns the corners that lie in the surface into contact points, in place. */
static void keep_anchored(const gm_touch *touch, const anchor *anchors, gm_candidates *corners)
{
    int kept = 0;
    for (int i = 0; i < corners->count; i++) {
        gm_point point = corners->points[i];
        point.depth += anchors[i].height;
        point.face = touch->near.face[anchors[i].face < 0 ? 0 : anchors[i].face];
        corners->points[kept] = point;
        kept += point.depth >= 0;
    }
    corners->count = kept;
}

static bool lowest_is_anchored(const gm_touch *touch, const gm_candidates *corners, const anchor *anchors)
{
    float lowest = -INFINITY, anchored = -INFINITY;
    for (int i = 0; i < corners->count; i++) {
        lowest = gm_maxf(lowest, corners->points[i].depth);
        anchored = gm_maxf(anchored, corners->points[i].depth + anchors[i].height);
    }
    return anchored >= lowest - touch->smooth;
}

/* For a shape that is not wholly over the plane's faces. `points` holds its corners. */
static bool find_border_points(const gm_touch *touch, const gm_plane *plane, anchor *anchors, gm_candidates *points)
{
    gm_outline outline;
    touch->rules->outline(touch->shape, plane->normal, touch->smooth, &outline);
    bool proven = lowest_is_anchored(touch, points, anchors);
    bool inside = plane->by_face && anchor_inside(touch, plane, &outline, points, anchors);
    gm_point corners[GM_CLUSTER_POINTS];
    int corner_count = points->count;
    memcpy(corners, points->points, sizeof corners);
    keep_anchored(touch, anchors, points);
    if (inside)
        return proven;
    if (add_edge_points(touch, plane, &outline, points) || !plane->by_face || plane->tentative) {
        gm_reduce(points);
        return proven;
    }
    /* No real edge crosses the outline, so all of it is over the flat surface that gave the plane. */
    for (int i = 0; i < corner_count; i++)
        if (anchors[i].face < 0 && corners[i].depth >= 0) {
            corners[i].face = touch->near.face[plane->source];
            gm_add_candidate(points, corners[i]);
        }
    return proven;
}

bool GM_KERNEL(gm_find_points)(const gm_touch *touch, const gm_plane *plane, gm_cluster *cluster)
{
    /* A crowded plane also speaks for faces above it, which higher corners may reach. */
    float above = touch->crowded ? GM_SIMILAR_SINE * touch->radius : 0;
    gm_candidates points;
    gm_start_candidates(&points, plane->normal, GM_POINT_SPACING * touch->smooth);
    touch->rules->corners(touch->shape, plane->offset + above, &points);
    if (points.count > GM_CLUSTER_POINTS)
        gm_reduce(&points);
    anchor anchors[GM_CLUSTER_POINTS];
    for (int i = 0; i < points.count; i++) {
        points.points[i].depth -= above;
        anchors[i] = (anchor){-INFINITY, -INFINITY, -1};
    }
    bool proven = points.count > 0;
    if (find_anchors(touch, plane, points.points, points.count, anchors) && !touch->crowded)
        keep_anchored(touch, anchors, &points);
    else if (proven)
        proven = find_border_points(touch, plane, anchors, &points);
    cluster->count = points.count;
    memcpy(cluster->points, points.points, sizeof cluster->points);
    return proven;
}
