/* Where a shape meets the faces under a plane: at its corners over them, and at their real edges under it. */
#include "contact/points.h"

/* Two faces get the same number, but for its sign, from the edge they share: no corner slips between them. */
GM_INLINE void anchor_in_group(const gm_touch *touch, const gm_flat_triangle *flat, gm_wide bonus, int first, float s,
                               float t, gm_anchor *best)
{
    const gm_near *near = &touch->near;
    gm_wide sa = flat->s[0] - s, sb = flat->s[1] - s, sc = flat->s[2] - s;
    gm_wide ta = flat->t[0] - t, tb = flat->t[1] - t, tc = flat->t[2] - t;
    gm_wide a = sb * tc - tb * sc, b = sc * ta - tc * sa, c = sa * tb - ta * sb;
    unsigned lanes = gm_bits(gm_load_ints(near->under + first) & ((gm_min3(a, b, c) >= 0) ^ (gm_max3(a, b, c) <= 0)));
    gm_wide height = gm_dot((gm_wide3){a, b, c}, gm_load3(near->height[0] + first, GM_NEAR_ROW)) / (a + b + c);
    gm_wide score = height + bonus;
    while (lanes) {
        int lane = gm_pop_lane(&lanes);
        if (score[lane] > best->score)
            *best = (gm_anchor){score[lane], height[lane], first + lane};
    }
}

bool GM_KERNEL(gm_find_anchors)(const gm_touch *touch, const gm_plane *plane, const gm_point *places, int count,
                                gm_anchor *anchors)
{
    const gm_near *near = &touch->near;
    vec3s s = gm_square_to(plane->normal), t = glms_vec3_cross(plane->normal, s);
    float place_s[GM_CLUSTER_POINTS], place_t[GM_CLUSTER_POINTS];
    for (int i = 0; i < count; i++) {
        anchors[i] = (gm_anchor){-INFINITY, -INFINITY, -1};
        place_s[i] = glms_vec3_dot(s, places[i].position);
        place_t[i] = glms_vec3_dot(t, places[i].position);
    }
    for (int first = 0; first < touch->count; first += GM_LANES) {
        if (!gm_any(gm_load_ints(near->under + first)))
            continue;
        gm_flat_triangle flat = gm_flatten(gm_near_faces(near, first), s, t);
        gm_wide bonus =
            gm_rank(touch, gm_splat(0), gm_load_ints(near->level + first), gm_load_ints(near->info + first));
        for (int i = 0; i < count; i++)
            anchor_in_group(touch, &flat, bonus, first, place_s[i], place_t[i], &anchors[i]);
    }
    bool all = true;
    for (int i = 0; i < count; i++)
        all &= anchors[i].height >= -touch->smooth;
    return all;
}

/* A tilted shape crosses the plane a little way from its corners, and only the faces there are sure to be near. */
static bool anchor_inside(const gm_touch *touch, const gm_plane *plane, const gm_outline *outline,
                          const gm_candidates *corners, gm_anchor *anchors)
{
    bool any_flat = false, any_missing = false;
    for (int first = 0; first < touch->count; first += GM_LANES)
        any_flat |= gm_any(gm_has(touch->near.info + first, GM_FACE_FLAT_EDGES) & gm_lanes_before(first, touch->count));
    gm_point places[GM_CLUSTER_POINTS];
    gm_anchor second[GM_CLUSTER_POINTS];
    float per_rise = 1 / glms_vec3_dot(outline->normal, plane->normal);
    for (int i = 0; i < corners->count; i++) {
        places[i].position =
            gm_vec_along(corners->points[i].position, outline->normal, corners->points[i].depth * per_rise);
        any_missing |= anchors[i].face < 0;
    }
    if (!any_flat || !any_missing || outline->merge > 0)
        return false;
    GM_KERNEL(gm_find_anchors)(touch, plane, places, corners->count, second);
    bool all = true;
    for (int i = 0; i < corners->count; i++) {
        if (anchors[i].face < 0 && second[i].height >= -touch->smooth)
            anchors[i] = second[i];
        all &= anchors[i].height >= -touch->smooth;
    }
    return all;
}

/* Field by field: an assignment would read in wider pieces than were just written, and stall. */
GM_INLINE void move_point(gm_point *to, const gm_point *from, float depth, uint32_t face)
{
    *to = (gm_point){gm_vec(from->position.x, from->position.y, from->position.z), depth, face, from->handicap};
}

/* Turns the corners that lie in the surface into contact points, in place. */
static void keep_anchored(const gm_touch *touch, const gm_anchor *anchors, gm_candidates *corners)
{
    int kept = 0;
    for (int i = 0; i < corners->count; i++) {
        float depth = corners->points[i].depth + anchors[i].height;
        move_point(&corners->points[kept], &corners->points[i], depth, (uint32_t)anchors[i].face);
        kept += depth >= -touch->graze;
    }
    corners->count = kept;
}

/* For a shape that is not wholly over the plane's faces. `points` holds its corners. */
static void find_border_points(const gm_touch *touch, const gm_plane *plane, gm_anchor *anchors, gm_candidates *points)
{
    gm_outline outline;
    touch->rules->outline(touch->shape, plane->normal, touch->smooth, &outline);
    bool inside = plane->by_face && anchor_inside(touch, plane, &outline, points, anchors);
    gm_point corners[GM_CLUSTER_POINTS];
    int corner_count = points->count;
    memcpy(corners, points->points, sizeof corners);
    keep_anchored(touch, anchors, points);
    if (inside)
        return;
    if (GM_KERNEL(gm_add_edge_points)(touch, plane, &outline, points) || !plane->by_face || plane->tentative)
        return;
    /* No real edge crosses the outline, so all of it is over the flat surface that gave the plane. */
    for (int i = 0; i < corner_count; i++)
        if (anchors[i].face < 0 && corners[i].depth >= -touch->graze) {
            corners[i].face = (uint32_t)plane->source;
            gm_add_candidate(points, corners[i]);
        }
}

void GM_KERNEL(gm_find_points)(const gm_touch *touch, const gm_plane *plane, gm_cluster *cluster)
{
    /* A crowded plane also speaks for faces above it, which higher corners may reach. */
    float above = touch->crowded ? GM_SIMILAR_SINE * touch->radius : touch->graze;
    gm_candidates points;
    gm_start_candidates(&points, plane->normal, GM_POINT_SPACING * touch->smooth);
    touch->rules->corners(touch->shape, plane->offset + above, &points);
    if (points.count > GM_CLUSTER_POINTS)
        gm_reduce(&points);
    gm_anchor anchors[GM_CLUSTER_POINTS];
    for (int i = 0; i < points.count; i++)
        points.points[i].depth -= above;
    if (GM_KERNEL(gm_find_anchors)(touch, plane, points.points, points.count, anchors) && !touch->crowded)
        keep_anchored(touch, anchors, &points);
    else if (points.count)
        find_border_points(touch, plane, anchors, &points);
    cluster->count = points.count;
    for (int i = 0; i < points.count; i++)
        move_point(&cluster->points[i], &points.points[i], points.points[i].depth,
                   touch->near.face[points.points[i].face]);
}

bool GM_KERNEL(gm_pierces)(const gm_touch *touch, const gm_plane *plane)
{
    gm_wide3 up = gm_splat3(plane->normal);
    gm_point place = {
        .position = gm_lane3(gm_crossing(touch->shape, up, gm_splat(plane->offset), gm_lowest(touch->shape, up)), 0)};
    gm_anchor anchor;
    return GM_KERNEL(gm_find_anchors)(touch, plane, &place, 1, &anchor);
}
