/* The rule for contact normals. Deepest face first: its escape gives a plane, unless that escape is a ghost, and
 * the plane then speaks for every face under it. So seams, overlaps and buried faces never give a normal. */
#include "contact/touch.h"

/* After this many planes the surface counts as curved or rough, and no longer as a set of features. */
enum { CROWDED_AFTER = 8 };

/* A face's own plane is no answer to a ghost if it measures this many times the deepest escape. */
#define PLAUSIBLE_DEPTH 2.0f

GM_INLINE int highest_rank(const gm_touch *touch)
{
    gm_wide best = gm_splat(-1);
    for (int first = 0; first < touch->count; first += GM_LANES)
        best = gm_max(gm_load(touch->near.rank + first), best);
    best = gm_max_across(best);
    if (best[0] < 0)
        return -1;
    for (int first = 0;; first += GM_LANES) {
        unsigned lanes = gm_bits(gm_load(touch->near.rank + first) == best);
        if (lanes)
            return first + __builtin_ctz(lanes);
    }
}

GM_INLINE void blend(float *row, gm_mask lanes, gm_wide value) { gm_store(row, gm_select(lanes, value, gm_load(row))); }

GM_INLINE void close_faces(gm_near *near, int first, gm_mask lanes, uint32_t by)
{
    gm_store_ints(near->state + first,
                  (gm_load_ints(near->state + first) & ~(lanes & GM_CLOSED)) | (lanes & (int32_t)by));
    blend(near->rank + first, lanes, gm_splat(-1));
}

/* Replaces the bounds of a group's `lanes` with their shortest escapes. */
static gm_escape refine_group(gm_touch *touch, int first, gm_mask lanes)
{
    gm_near *near = &touch->near;
    gm_wide_triangle faces = gm_near_faces(near, first);
    gm_escape escape = {gm_near_axes(near, first), gm_load(near->depth + first), lanes};
    touch->rules->escape(touch->shape, &faces, gm_bits(lanes), &escape);
    blend(near->axis[0] + first, lanes, escape.axis.x);
    blend(near->axis[1] + first, lanes, escape.axis.y);
    blend(near->axis[2] + first, lanes, escape.axis.z);
    blend(near->depth + first, lanes, escape.depth);
    blend(near->rank + first, lanes, gm_rank(touch, escape.depth, escape.by_face, gm_load_ints(near->info + first)));
    gm_store_ints(near->state + first,
                  (gm_load_ints(near->state + first) & ~lanes) | (lanes & (GM_EXACT | (escape.by_face & GM_BY_FACE))));
    close_faces(near, first, lanes & ~(escape.depth >= gm_least_depth(touch)), GM_DISMISSED);
    return escape;
}

GM_INLINE gm_mask unrefined(const gm_touch *touch, int first)
{
    return ~gm_has(touch->near.state + first, GM_EXACT | GM_CLOSED | GM_PIERCED) & gm_lanes_before(first, touch->count);
}

/* A hull's escapes come one at a time, so each one found is tried on the other faces, to bound or dismiss them. */
static void refine_one(gm_touch *touch, int face)
{
    gm_near *near = &touch->near;
    int lane = face % GM_LANES;
    gm_escape escape = refine_group(touch, face - lane, gm_mask_of(1u << lane));
    gm_wide3 up = gm_splat3(gm_lane3(escape.axis, lane));
    float lowest = gm_triangle_top(gm_near_faces(near, face - lane), up)[lane] - escape.depth[lane];
    for (int first = 0; first < touch->count; first += GM_LANES) {
        gm_mask open = unrefined(touch, first);
        gm_wide bound = gm_triangle_top(gm_near_faces(near, first), up) - lowest;
        gm_wide rank = gm_rank(touch, bound, gm_mask_of(0), gm_load_ints(near->info + first));
        blend(near->rank + first, open, gm_min(rank, gm_load(near->rank + first)));
        close_faces(near, first, open & (bound < gm_least_depth(touch)), GM_DISMISSED);
    }
}

static void refine(gm_touch *touch, int face)
{
    if (touch->shape->kind == GM_SHAPE_HULL) {
        refine_one(touch, face);
        return;
    }
    for (int first = 0; first < touch->count; first += GM_LANES) {
        gm_mask lanes = unrefined(touch, first);
        if (gm_any(lanes))
            refine_group(touch, first, lanes);
    }
}

/* A pierced face needs no other axis tried than its normal, unless a real edge is nearer than the shape is deep. */
GM_INLINE void review_pierced(gm_touch *touch, int face)
{
    gm_near *near = &touch->near;
    gm_wide3 up = gm_splat3(gm_near_axis(near, face)), lowest = gm_lowest(touch->shape, up);
    gm_wide depth = gm_splat(near->depth[face]);
    gm_wide3 crossing = gm_crossing(touch->shape, up, gm_dot(up, lowest) + depth, lowest),
             way = gm_sub(crossing, lowest);
    gm_wide reach = 2 * gm_dot(way, way);
    gm_mask doubt = {0};
    for (int first = 0; first < touch->count; first += GM_LANES) {
        gm_wide_triangle t = gm_near_faces(near, first);
        gm_wide3 corner[4] = {gm_sub(t.a, crossing), gm_sub(t.b, crossing), gm_sub(t.c, crossing),
                              gm_sub(t.a, crossing)};
        for (int from = 0; from < 3; from++) {
            gm_wide3 closest = gm_closest_on_edge(corner[from], corner[from + 1]);
            doubt |= (gm_dot(closest, closest) < reach) & ~gm_has(near->info + first, GM_FACE_FLAT_EDGE(from));
        }
    }
    if (gm_any(doubt)) {
        near->state[face] = 0;
        near->rank[face] = near->depth[face] + 3 * touch->smooth;
    } else {
        near->state[face] = GM_EXACT | GM_BY_FACE;
    }
}

GM_INLINE gm_plane face_plane(const gm_touch *touch, int face)
{
    uint32_t patch = gm_face_patch(touch->near.info[face]);
    gm_patch exact = gm_plane_of_face(touch, touch->near.face[face], patch);
    return (gm_plane){exact.normal, gm_narrow(exact.normal), (float)exact.offset, face, patch, .by_face = true};
}

static float lowest_height(const gm_shape *shape, vec3s up)
{
    return gm_dot(gm_splat3(up), gm_lowest(shape, gm_splat3(up)))[0];
}

static gm_plane escape_plane(const gm_touch *touch, int face)
{
    vec3s up = gm_near_axis(&touch->near, face);
    return (gm_plane){gm_widen(up), up, lowest_height(touch->shape, up) + touch->near.depth[face], .source = face};
}

/* A sphere needs only its closest point of a face to be under the plane. */
GM_INLINE gm_mask under_for_sphere(const gm_touch *touch, const gm_plane *plane, int first)
{
    gm_wide cosine = gm_dot(gm_near_axes(&touch->near, first), gm_splat3(plane->normal));
    gm_mask under = cosine * (gm_load(touch->near.depth + first) - touch->radius) <= plane->offset + touch->smooth;
    if (touch->crowded)
        under |= (cosine > GM_SIMILAR_COSINE) & ~gm_has(touch->near.state + first, GM_CLOSED);
    return (under | (gm_lane_numbers() == plane->source - first)) & gm_lanes_before(first, touch->count);
}

static float deepest_point(const gm_cluster *cluster)
{
    float deepest = 0;
    for (int i = 0; i < cluster->count; i++)
        deepest = gm_maxf(deepest, cluster->points[i].depth);
    return deepest;
}

/* Gives the faces under the plane to the newest cluster, and empties each shallower one that this leaves no face. */
GM_INLINE void cover(gm_touch *touch, const gm_plane *plane)
{
    gm_near *near = &touch->near;
    int newest = touch->manifold->count - 1;
    gm_mask owners = {0};
    for (int first = 0; first < touch->count; first += GM_LANES) {
        gm_mask under = touch->shape->kind == GM_SHAPE_SPHERE
                            ? under_for_sphere(touch, plane, first)
                            : gm_lie_to(touch, plane, gm_near_faces(near, first), first).under;
        owners |= gm_load_ints(near->state + first) & ~under;
        close_faces(near, first, under & ~gm_has(near->state + first, GM_CLOSED), 1u << newest);
    }
    gm_cluster *clusters = touch->manifold->clusters;
    for (int earlier = 0; earlier < newest; earlier++)
        if (!gm_any((owners & 1 << earlier) != 0) &&
            deepest_point(&clusters[earlier]) <= deepest_point(&clusters[newest]) + touch->smooth)
            clusters[earlier].count = 0;
}

GM_INLINE gm_cluster *next_cluster(const gm_touch *touch) { return &touch->manifold->clusters[touch->manifold->count]; }

GM_INLINE void commit(gm_touch *touch, const gm_plane *plane)
{
    gm_cluster *cluster = next_cluster(touch);
    cluster->normal = plane->exact_normal;
    for (int i = 0; touch->crowded && i < cluster->count; i++)
        cluster->points[i].depth = gm_minf(cluster->points[i].depth, PLAUSIBLE_DEPTH * touch->deepest);
    touch->sources[touch->manifold->count++] = plane->source;
    cover(touch, plane);
}

static void accept(gm_touch *touch, const gm_plane *plane)
{
    gm_cluster *cluster = next_cluster(touch);
    gm_point *point = cluster->points;
    if (touch->shape->kind == GM_SHAPE_SPHERE) {
        *point = (gm_point){glms_vec3_scale(plane->normal, -touch->radius), plane->offset + touch->radius,
                            touch->near.face[plane->source], 0};
        cluster->count = point->depth >= -touch->graze;
    } else {
        GM_KERNEL(gm_find_points)(touch, plane, cluster);
        float depth = touch->near.depth[plane->source];
        /* Rounding can put the one place where they meet just outside the outline. */
        if (!cluster->count && depth > -gm_least_depth(touch) && !(touch->near.state[plane->source] & GM_BY_FACE)) {
            *point = (gm_point){gm_vec_along(GM_KERNEL(gm_witness)(touch, plane->source), plane->normal, -depth), depth,
                                touch->near.face[plane->source], 0};
            cluster->count = 1;
        }
    }
    commit(touch, plane);
}

/* Closes a ghost, and with it the other ghosts that are bound to fare the same. */
static void dismiss(gm_touch *touch, int face)
{
    gm_near *near = &touch->near;
    gm_plane along = {.normal = gm_near_axis(near, face)};
    for (int first = 0; first < touch->count; first += GM_LANES) {
        gm_mask lanes = gm_lane_numbers() == face - first;
        if (touch->crowded)
            lanes |= gm_like_plane(touch, &along, first) &
                     ((gm_load_ints(near->state + first) & (GM_CLOSED | GM_EXACT | GM_BY_FACE)) == GM_EXACT);
        close_faces(near, first, lanes, GM_DISMISSED);
    }
}

/* The way out is then over a real edge nearby, or along the face's normal wherever the shape is really over it. */
static void replace_ghost(gm_touch *touch, int face)
{
    gm_cluster *cluster = next_cluster(touch);
    gm_plane plane = face_plane(touch, face), over_edge;
    float depth = plane.offset - lowest_height(touch->shape, plane.normal);
    bool no_deeper = touch->manifold->count && depth <= touch->deepest + touch->smooth;
    if (!no_deeper && !touch->crowded && GM_KERNEL(gm_escape_over_edge)(touch, face, depth, &over_edge)) {
        GM_KERNEL(gm_find_points)(touch, &over_edge, cluster);
        if (cluster->count) {
            touch->deepest = gm_maxf(touch->deepest, deepest_point(cluster));
            commit(touch, &over_edge);
            return;
        }
    }
    plane.tentative = true;
    GM_KERNEL(gm_find_points)(touch, &plane, cluster);
    plane.tentative = !cluster->count || !GM_KERNEL(gm_pierces)(touch, &plane);
    bool plausible = !plane.tentative || deepest_point(cluster) <= PLAUSIBLE_DEPTH * touch->deepest + touch->smooth;
    if (cluster->count &&
        (plausible || gm_passes_middle(touch, gm_near_axis(&touch->near, face), GM_KERNEL(gm_witness)(touch, face)))) {
        touch->deepest = gm_maxf(touch->deepest, deepest_point(cluster));
        commit(touch, &plane);
    } else {
        dismiss(touch, face);
    }
}

static bool is_behind(const gm_touch *touch, int face)
{
    const gm_near *near = &touch->near;
    gm_dvec front =
        gm_area_normal(gm_near_corner(near, face, 0), gm_near_corner(near, face, 1), gm_near_corner(near, face, 2));
    return !(near->info[face] & GM_FACE_TWIN) && gm_ddot(front, gm_widen(gm_near_axis(near, face))) < 0;
}

/* A shape whose middle is inside a thin solid wall would be held there by its two sides, so it leaves by the nearer
 * one. False unless `plane` and an earlier cluster are such sides. */
static bool leave_thin_wall(gm_touch *touch, const gm_plane *plane)
{
    for (int i = 0; i < touch->manifold->count; i++) {
        gm_cluster *earlier = &touch->manifold->clusters[i];
        int source = touch->sources[i];
        if (gm_ddot(earlier->normal, plane->exact_normal) > -GM_SIMILAR_COSINE || !earlier->count ||
            !(touch->near.state[source] & GM_BY_FACE) || !is_behind(touch, source) || !is_behind(touch, plane->source))
            continue;
        gm_plane other = face_plane(touch, source), out = *plane;
        if (other.offset - plane->offset >
            glms_vec3_dot(glms_vec3_sub(other.normal, plane->normal), touch->shape->inside))
            out = other;
        if (other.offset + plane->offset < lowest_height(touch->shape, plane->normal))
            continue;
        out.exact_normal = gm_dscale(out.exact_normal, -1);
        out.normal = gm_narrow(out.exact_normal);
        out.offset = -out.offset;
        earlier->count = 0;
        dismiss(touch, plane->source);
        accept(touch, &out);
        return true;
    }
    return false;
}

GM_INLINE void settle(gm_touch *touch, int face)
{
    bool is_sphere = touch->shape->kind == GM_SHAPE_SPHERE;
    touch->deepest = gm_maxf(touch->deepest, touch->near.depth[face]);
    if (touch->near.state[face] & GM_BY_FACE) {
        gm_plane plane = face_plane(touch, face);
        if (!touch->manifold->count || !leave_thin_wall(touch, &plane))
            accept(touch, &plane);
    } else if ((is_sphere && !touch->manifold->count) || GM_KERNEL(gm_escape_is_real)(touch, face)) {
        gm_plane plane = escape_plane(touch, face);
        accept(touch, &plane);
    } else if (is_sphere) {
        dismiss(touch, face);
    } else {
        replace_ghost(touch, face);
    }
}

void GM_KERNEL(gm_resolve)(gm_touch *touch)
{
    int settled = 0, first_settled = -1;
    touch->manifold->count = 0;
    touch->deepest = 0;
    for (int face; touch->manifold->count < GM_MAX_CLUSTERS && (face = highest_rank(touch)) >= 0;) {
        if (touch->near.state[face] & GM_PIERCED)
            review_pierced(touch, face);
        if (!(touch->near.state[face] & GM_EXACT)) {
            refine(touch, face);
            continue;
        }
        first_settled = settled ? first_settled : face;
        touch->crowded |= settled++ == CROWDED_AFTER;
        settle(touch, face);
    }
    /* A shape that touches is never left without a contact. */
    if (settled && !touch->manifold->count) {
        gm_plane plane = escape_plane(touch, first_settled);
        accept(touch, &plane);
    }
}
