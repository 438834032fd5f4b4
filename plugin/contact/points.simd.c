/* Where a shape meets the faces under a plane: at its corners over them, and at their real edges under it. */
#include "contact/points.h"

/* Two faces get the same number, but for its sign, from the edge they share: no corner slips between them. */
GM_INLINE void anchor_in_group(const gm_touch *touch, const gm_flat_triangle *flat, const gm_lie *lie, int first,
                               float s, float t, gm_anchor *best)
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
            *best = (gm_anchor){score[lane], height[lane], first + lane};
    } while (lanes);
}

bool GM_KERNEL(gm_find_anchors)(const gm_touch *touch, const gm_plane *plane, const gm_point *places, int count,
                                gm_anchor *anchors)
{
    vec3s s = gm_square_to(plane->normal), t = glms_vec3_cross(plane->normal, s);
    for (int i = 0; i < count; i++)
        anchors[i] = (gm_anchor){-INFINITY, -INFINITY, -1};
    for (int first = 0; first < touch->count; first += GM_LANES) {
        gm_wide_triangle faces = gm_near_faces(&touch->near, first);
        gm_lie lie = gm_lie_to(touch, plane, faces, first);
        gm_flat_triangle flat = gm_flatten(faces, s, t);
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

/* Turns the corners that lie in the surface into contact points, in place. */
static void keep_anchored(const gm_touch *touch, const gm_anchor *anchors, gm_candidates *corners)
{
    int kept = 0;
    for (int i = 0; i < corners->count; i++) {
        gm_point point = corners->points[i];
        point.depth += anchors[i].height;
        point.face = (uint32_t)anchors[i].face;
        corners->points[kept] = point;
        kept += point.depth >= -touch->graze;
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
    for (int i = 0; i < points.count; i++) {
        cluster->points[i] = points.points[i];
        cluster->points[i].face = touch->near.face[points.points[i].face];
    }
}

bool GM_KERNEL(gm_pierces)(const gm_touch *touch, const gm_plane *plane)
{
    gm_wide3 up = gm_splat3(plane->normal);
    gm_point place = {
        .position = gm_lane3(gm_crossing(touch->shape, up, gm_splat(plane->offset), gm_lowest(touch->shape, up)), 0)};
    gm_anchor anchor;
    return GM_KERNEL(gm_find_anchors)(touch, plane, &place, 1, &anchor);
}
