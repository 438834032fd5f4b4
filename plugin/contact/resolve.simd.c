/* The rule for contact normals. Deepest face first: its escape gives a plane, unless that escape is a ghost, and
 * the plane then speaks for every face under it. So seams, overlaps and buried faces never give a normal. */
#include "contact/touch.h"

/* After this many planes the surface counts as curved or rough, and no longer as a set of features. */
enum { CROWDED_AFTER = 8 };

/* What replaces a ghost is no answer if it measures this many times the deepest escape. */
#define PLAUSIBLE_DEPTH 2.0f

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

GM_INLINE gm_mask like_axis(const gm_touch *touch, vec3s axis, int first)
{
    return gm_dot(gm_near_axes(&touch->near, first), gm_splat3(axis)) > GM_SIMILAR_COSINE;
}

/* The open faces that a plane takes on as well when the surface is crowded. */
GM_INLINE gm_mask roughly_under(const gm_touch *touch, const gm_plane *plane, gm_wide top, int first)
{
    const gm_near *near = &touch->near;
    gm_mask low = top <= gm_load(near->slack + first) + touch->deepest;
    if (plane->tentative)
        low &= top >= -touch->deepest;
    return ~gm_has(near->state + first, GM_CLOSED) &
           (low | (like_axis(touch, plane->normal, first) & gm_has(near->state + first, GM_EXACT)));
}

/* Takes a plane in hand: notes how each face lies to it. */
static void survey(gm_touch *touch, const gm_plane *plane)
{
    gm_near *near = &touch->near;
    gm_wide3 up = gm_splat3(plane->normal);
    int32_t patch = plane->patch ? (int32_t)plane->patch : -1;
    for (int first = 0; first < ((touch->count + 7) & ~7); first += GM_LANES) {
        gm_wide_triangle t = gm_near_faces(near, first);
        gm_wide a = gm_dot(up, t.a) - plane->offset, b = gm_dot(up, t.b) - plane->offset,
                c = gm_dot(up, t.c) - plane->offset;
        gm_wide slack = gm_load(near->slack + first), top = gm_max3(a, b, c);
        gm_wide off = gm_max(top, -gm_min3(a, b, c));
        gm_mask same_patch =
            (gm_load_ints(near->info + first) >> GM_FACE_PATCH_SHIFT & (int32_t)GM_FACE_MAX_PATCH) == patch;
        gm_mask level = same_patch | (off <= slack);
        /* Where only their rounding tells the faces from the plane, the plane is the more exact. */
        gm_mask apart = ~same_patch & (off > slack - touch->smooth);
        gm_mask under = level | (gm_lane_numbers() == plane->source - first);
        if (!plane->tentative)
            under |= top <= slack;
        if (touch->crowded)
            under |= roughly_under(touch, plane, top, first);
        gm_store(near->height[0] + first, gm_keep(apart, a));
        gm_store(near->height[1] + first, gm_keep(apart, b));
        gm_store(near->height[2] + first, gm_keep(apart, c));
        gm_store_ints(near->level + first, level);
        gm_store_ints(near->under + first, under & gm_lanes_before(first, touch->count));
    }
}

GM_INLINE void find_points(gm_touch *touch, const gm_plane *plane)
{
    survey(touch, plane);
    GM_KERNEL(gm_find_points)(touch, plane, &touch->manifold->clusters[touch->manifold->count]);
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
        gm_mask under = touch->shape->kind == GM_SHAPE_SPHERE ? under_for_sphere(touch, plane, first)
                                                              : gm_load_ints(near->under + first);
        owners |= gm_load_ints(near->state + first) & ~under;
        gm_close(near, first, under & ~gm_has(near->state + first, GM_CLOSED), 1u << newest);
    }
    gm_cluster *clusters = touch->manifold->clusters;
    for (int earlier = 0; earlier < newest; earlier++)
        if (!gm_any((owners >> earlier & 1) != 0) &&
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
        *point = gm_sphere_point(touch, plane->normal, plane->offset, plane->source);
        cluster->count = point->depth >= -touch->graze;
    } else {
        find_points(touch, plane);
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
    for (int first = 0; first < touch->count; first += GM_LANES) {
        gm_mask lanes = gm_lane_numbers() == face - first;
        if (touch->crowded)
            lanes |= like_axis(touch, gm_near_axis(near, face), first) &
                     ((gm_load_ints(near->state + first) & (GM_CLOSED | GM_EXACT | GM_BY_FACE)) == GM_EXACT);
        gm_close(near, first, lanes, GM_DISMISSED);
    }
}

/* The way out is then over a real edge nearby, or along the face's normal wherever the shape is really over it. */
static void replace_ghost(gm_touch *touch, int face)
{
    gm_cluster *cluster = next_cluster(touch);
    gm_plane plane = face_plane(touch, face), over_edge;
    float depth = plane.offset - lowest_height(touch->shape, plane.normal);
    float most = PLAUSIBLE_DEPTH * touch->deepest + touch->smooth;
    bool no_deeper = touch->manifold->count && depth <= touch->deepest + touch->smooth;
    if (!no_deeper && !touch->crowded &&
        GM_KERNEL(gm_escape_over_edge)(touch, face, gm_minf(depth, most), &over_edge)) {
        find_points(touch, &over_edge);
        if (cluster->count) {
            commit(touch, &over_edge);
            return;
        }
    }
    plane.tentative = true;
    find_points(touch, &plane);
    if (cluster->count && GM_KERNEL(gm_pierces)(touch, &plane)) {
        plane.tentative = false;
        survey(touch, &plane);
        touch->deepest = gm_maxf(touch->deepest, deepest_point(cluster));
        commit(touch, &plane);
    } else if (cluster->count &&
               (deepest_point(cluster) <= most ||
                gm_passes_middle(touch, gm_near_axis(&touch->near, face), GM_KERNEL(gm_witness)(touch, face)))) {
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

/* A sliver's plane is its patch's, which its own corners may be far from giving. */
static bool escapes_by_patch(const gm_touch *touch, int face)
{
    return glms_vec3_distance(face_plane(touch, face).normal, gm_near_axis(&touch->near, face)) < 4 * GM_ROUND_SLOPE;
}

GM_INLINE void settle(gm_touch *touch, int face)
{
    bool is_sphere = touch->shape->kind == GM_SHAPE_SPHERE;
    touch->deepest = gm_maxf(touch->deepest, touch->near.depth[face]);
    if ((touch->near.info[face] & GM_FACE_THIN) && !escapes_by_patch(touch, face))
        touch->near.state[face] &= ~(uint32_t)GM_BY_FACE;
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
    GM_KERNEL(gm_first_escapes)(touch);
    for (int face;
         touch->manifold->count < GM_MAX_CLUSTERS && (face = gm_highest_rank(&touch->near, touch->count)) >= 0;) {
        if (touch->near.state[face] & GM_PIERCED)
            GM_KERNEL(gm_refine)(touch, face);
        if (!(touch->near.state[face] & GM_EXACT)) {
            GM_KERNEL(gm_refine)(touch, face);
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
