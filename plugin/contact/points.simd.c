/* The points of one manifold. They are the shape's support points where those are over a covered face. Mesh edges are
 * clipped only where the shape overhangs or the surface is crowded, so a floor's triangles do not change the points. */
#include "contact/points.h"

/* A 2D point-in-triangle test by edge functions. Two faces get the same number, but for its sign, from an edge that
 * they share, so no point slips between them. */
GM_INLINE void sample_group(const gm_contact_query *query, const gm_triangle2 *flat, gm_wide bonus, int first, float s,
                            float t, gm_surface_sample *best)
{
    const gm_near_faces *near = &query->near;
    gm_wide sa = flat->s[0] - s, sb = flat->s[1] - s, sc = flat->s[2] - s;
    gm_wide ta = flat->t[0] - t, tb = flat->t[1] - t, tc = flat->t[2] - t;
    gm_wide a = sb * tc - tb * sc, b = sc * ta - tc * sa, c = sa * tb - ta * sb;
    unsigned lanes =
        gm_bits(gm_load_ints(query->coverage.covered + first) & ((gm_min3(a, b, c) >= 0) ^ (gm_max3(a, b, c) <= 0)));
    gm_wide height = gm_dot((gm_wide3){a, b, c}, gm_load3(query->coverage.height[0] + first, GM_ROWS)) / (a + b + c);
    gm_wide score = height + bonus;
    while (lanes) {
        int lane = gm_pop_lane(&lanes);
        if (score[lane] > best->score)
            *best = (gm_surface_sample){score[lane], height[lane], near->face[first + lane]};
    }
}

bool GM_KERNEL(gm_sample_surface)(const gm_contact_query *query, const gm_contact_plane *plane,
                                  const gm_contact_point *places, int count, gm_surface_sample *samples)
{
    const gm_near_faces *near = &query->near;
    vec3s s = gm_perpendicular(plane->normal), t = glms_vec3_cross(plane->normal, s);
    float place_s[GM_MANIFOLD_POINTS], place_t[GM_MANIFOLD_POINTS];
    for (int i = 0; i < count; i++) {
        samples[i] = (gm_surface_sample){-INFINITY, -INFINITY, GM_NO_FACE};
        place_s[i] = glms_vec3_dot(s, places[i].position);
        place_t[i] = glms_vec3_dot(t, places[i].position);
    }
    for (int first = 0; first < query->near.count; first += GM_LANES) {
        if (!gm_any(gm_load_ints(query->coverage.covered + first)))
            continue;
        gm_triangle2 flat = gm_project_triangle(gm_near_triangles(near, first), s, t);
        /* Of faces at one height, prefer one in the plane, and the mesh's own. */
        gm_wide bonus = gm_priority(query, gm_splat(0), gm_load_ints(query->coverage.in_plane + first),
                                    gm_load_ints(near->flags + first));
        for (int i = 0; i < count; i++)
            sample_group(query, &flat, bonus, first, place_s[i], place_t[i], &samples[i]);
    }
    bool all = true;
    for (int i = 0; i < count; i++)
        all &= samples[i].height >= -query->smooth;
    return all;
}

/* The face straight above a support point of a tilted shape may not touch the shape, and so not be a near face. True if
 * every point has a face at the plane's height once those are looked up. */
static bool look_up_missing_faces(const gm_contact_query *query, const gm_point_buffer *corners,
                                  gm_surface_sample *samples)
{
    bool all = true;
    for (int i = 0; i < corners->count; i++) {
        if (samples[i].face == GM_NO_FACE) {
            vec3s above = gm_vec_along(corners->points[i].position, corners->normal, corners->points[i].depth);
            samples[i].face = GM_KERNEL(gm_look_up_face)(query, above, NULL);
            samples[i].height = samples[i].face == GM_NO_FACE ? -INFINITY : 0;
        }
        all &= samples[i].height >= -query->smooth;
    }
    return all;
}

/* Takes each depth from the surface instead of the plane, and drops the points that are then above it. */
static void keep_sunk_points(const gm_contact_query *query, const gm_surface_sample *samples, gm_point_buffer *corners)
{
    int kept = 0;
    for (int i = 0; i < corners->count; i++) {
        float depth = corners->points[i].depth + samples[i].height;
        gm_copy_point(&corners->points[kept], &corners->points[i]);
        corners->points[kept].depth = depth;
        corners->points[kept].face = samples[i].face;
        kept += depth >= -query->margin;
    }
    corners->count = kept;
}

/* For a shape that is not wholly over faces in the plane. `points` comes in with its support points. */
static void find_overhang_points(const gm_contact_query *query, const gm_contact_plane *plane,
                                 gm_surface_sample *samples, gm_point_buffer *points)
{
    bool inside = plane->by_face && look_up_missing_faces(query, points, samples);
    keep_sunk_points(query, samples, points);
    if (inside && !query->crowded)
        return;
    gm_supporting_face supporting;
    query->ops->supporting_face(query->shape, plane->normal, query->smooth, &supporting);
    GM_KERNEL(gm_add_edge_points)(query, plane, &supporting, points);
}

void GM_KERNEL(gm_find_points)(const gm_contact_query *query, const gm_contact_plane *plane, gm_manifold *manifold)
{
    /* On a crowded surface the plane also covers faces above it, which higher support points may reach. */
    float above = query->crowded ? GM_SIMILAR_SINE * query->radius : query->margin;
    gm_point_buffer points;
    gm_start_points(&points, plane->normal, GM_POINT_SPACING * query->smooth);
    query->ops->support_points(query->shape, plane->offset + above, &points);
    if (points.count > GM_MANIFOLD_POINTS)
        gm_reduce_points(&points);
    gm_surface_sample samples[GM_MANIFOLD_POINTS];
    for (int i = 0; i < points.count; i++)
        points.points[i].depth -= above;
    if (GM_KERNEL(gm_sample_surface)(query, plane, points.points, points.count, samples) && !query->crowded)
        keep_sunk_points(query, samples, &points);
    else if (points.count)
        find_overhang_points(query, plane, samples, &points);
    manifold->count = points.count;
    for (int i = 0; i < points.count; i++)
        gm_copy_point(&manifold->points[i], &points.points[i]);
}

bool GM_KERNEL(gm_pierces_plane)(const gm_contact_query *query, const gm_contact_plane *plane)
{
    gm_wide3 up = gm_splat3(plane->normal);
    gm_contact_point place = {
        .position =
            gm_lane3(gm_pierce_point(query->shape, up, gm_splat(plane->offset), gm_lowest(query->shape, up)), 0)};
    gm_surface_sample sample;
    return GM_KERNEL(gm_sample_surface)(query, plane, &place, 1, &sample);
}
