/* A convex hull, known only by its vertices. */
#include "contact/shape_ops.h"
#include "math/epa.h"

GM_INLINE gm_wide3 load_vertices(const gm_hull *hull, int first) { return gm_load3(hull->x + first, hull->stride); }

/* What the scores below measure a vertex against. Each uses only some of it. */
typedef struct yardstick {
    vec3s from, up;
    vec3s aside, ahead; /* unit directions, or zero */
    float least_way;    /* vertices nearer than this to `from` do not count */
    float most_height;  /* nor do those higher than this above the supporting face */
} yardstick;

typedef gm_wide vertex_score(gm_wide3 vertex, const yardstick *by);

/* The first vertex with the greatest score. */

GM_INLINE vec3s best_vertex(const gm_hull *hull, vertex_score *score, const yardstick *by)
{
    gm_wide best = gm_splat(-INFINITY), number = gm_splat(0);
    gm_wide numbers = __builtin_convertvector(gm_lane_numbers(), gm_wide);
    for (int i = 0; i < hull->count; i += GM_LANES, numbers += GM_LANES) {
        gm_wide value = score(load_vertices(hull, i), by);
        number = gm_select(value > best, numbers, number);
        best = gm_max(value, best);
    }
    gm_wide first = gm_max_across(gm_select(best == gm_max_across(best), -number, gm_splat(-INFINITY)));
    return gm_hull_vertex(hull, (int)-first[0]);
}

GM_INLINE gm_wide lowness(gm_wide3 vertex, const yardstick *by) { return -gm_dot(vertex, gm_splat3(by->up)); }

/* The support function for one direction in floats, which is quicker with a vertex in each lane. */
GM_INLINE vec3s lowest_vertex(const gm_hull *hull, vec3s up)
{
    return best_vertex(hull, lowness, &(yardstick){.up = up});
}

/* The support function of the Minkowski difference, triangle less hull. */
GM_INLINE gm_dvec minkowski_support(const gm_hull *hull, const gm_dvec triangle[3], gm_dvec up)
{
    double a = gm_ddot(up, triangle[0]), b = gm_ddot(up, triangle[1]), c = gm_ddot(up, triangle[2]);
    int top = c > a && c > b ? 2 : b > a;
    return gm_dsub(triangle[top], gm_widen(lowest_vertex(hull, gm_narrow(up))));
}

/* The expanding polytope algorithm, started from the face's normal in `axis`. It stops at the first axis that shows a
 * gap, and as soon as no axis can beat the best. */
static void run_epa(const gm_convex *shape, const gm_dvec triangle[3], vec3s *axis, float *depth)
{
    gm_dvec low = gm_widen(lowest_vertex(&shape->hull, *axis));
    gm_dvec start[4] = {gm_dsub(triangle[0], low), gm_dsub(triangle[1], low), gm_dsub(triangle[2], low),
                        minkowski_support(&shape->hull, triangle, gm_dscale(gm_widen(*axis), -1))};
    float rounding = gm_depth_rounding(shape);
    gm_polytope difference;
    for (bool usable = gm_polytope_start(&difference, start); usable;) {
        const gm_facet *nearest = gm_polytope_nearest(&difference);
        if (nearest->offset + rounding >= *depth)
            return;
        gm_dvec point = minkowski_support(&shape->hull, triangle, nearest->normal);
        double reach = gm_ddot(nearest->normal, point);
        if (reach < *depth) {
            *axis = gm_narrow(nearest->normal);
            *depth = (float)reach;
        }
        usable = reach >= 0 && reach > nearest->offset + rounding && gm_polytope_grow(&difference, point);
    }
}

static void find_axis(const gm_convex *shape, const gm_wide_triangle *faces, unsigned lanes, gm_penetration *best)
{
    gm_penetration other = *best;
    while (lanes) {
        int lane = gm_pop_lane(&lanes);
        gm_dvec triangle[3] = {gm_widen(gm_lane3(faces->a, lane)), gm_widen(gm_lane3(faces->b, lane)),
                               gm_widen(gm_lane3(faces->c, lane))};
        vec3s axis = gm_lane3(best->axis, lane);
        float depth = best->depth[lane];
        run_epa(shape, triangle, &axis, &depth);
        gm_take_axis(&other, gm_mask_of(1u << lane), gm_splat3(axis), gm_splat(depth));
    }
    gm_prefer_face(shape, best, &other);
}

static void support_points(const gm_convex *shape, float top, gm_point_buffer *out)
{
    const gm_hull *hull = &shape->hull;
    for (int i = 0; i < hull->count; i += GM_LANES) {
        gm_wide depth = top - gm_dot(load_vertices(hull, i), gm_splat3(out->normal));
        for (unsigned lanes = gm_bits((depth >= 0) & (gm_lane_numbers() < hull->count - i)); lanes;) {
            int lane = gm_pop_lane(&lanes);
            gm_add_point(out, (gm_contact_point){.position = gm_hull_vertex(hull, i + lane), .depth = depth[lane]});
        }
    }
}

/* How little the way to the vertex climbs, seen along `aside`. */
GM_INLINE gm_wide flatness(gm_wide3 vertex, const yardstick *by)
{
    gm_wide3 way = gm_sub(vertex, gm_splat3(by->from)), hinge = gm_splat3(by->aside);
    way = gm_along(way, hinge, -gm_dot(way, hinge));
    gm_wide length = gm_sqrt(gm_dot(way, way));
    return gm_select(length > by->least_way, -gm_dot(way, gm_splat3(by->up)) / length, gm_splat(-2));
}

/* Finds the plane of the supporting face by gift wrapping: it tips a level plane through the lowest vertex until that
 * meets a second vertex, and then about their edge until it meets a third. False if the hull has no face there. */
static bool find_side(const gm_hull *hull, vec3s up, float smooth, gm_supporting_face *out)
{
    yardstick by = {.from = lowest_vertex(hull, up), .up = up, .least_way = smooth};
    out->centre = by.from;
    out->s = by.aside = glms_vec3_normalize(glms_vec3_sub(best_vertex(hull, flatness, &by), out->centre));
    vec3s normal = glms_vec3_cross(out->s, glms_vec3_sub(best_vertex(hull, flatness, &by), out->centre));
    float size = glms_vec3_norm(normal), facing = glms_vec3_dot(normal, up);
    if (!(size > smooth && fabsf(facing) > GM_ANGLE_TOLERANCE * size))
        return false;
    out->normal = glms_vec3_scale(normal, copysignf(1 / size, facing));
    out->t = glms_vec3_cross(out->normal, out->s);
    return true;
}

GM_INLINE gm_mask on_side(gm_wide3 way, const yardstick *by)
{
    return gm_dot(way, gm_splat3(by->up)) <= by->most_height;
}

GM_INLINE gm_wide farness(gm_wide3 vertex, const yardstick *by)
{
    gm_wide3 way = gm_sub(vertex, gm_splat3(by->from));
    return gm_select(on_side(way, by), gm_dot(way, way), gm_splat(-1));
}

/* How little the way to a vertex of the side turns from `ahead`. Of vertices in line, the farthest wins. */
GM_INLINE gm_wide straightness(gm_wide3 vertex, const yardstick *by)
{
    gm_wide3 way = gm_sub(vertex, gm_splat3(by->from));
    gm_wide ahead = gm_dot(way, gm_splat3(by->ahead));
    gm_wide aside = gm_abs(gm_dot(way, gm_splat3(by->aside))) + by->most_height * GM_EXACT_SHARE;
    gm_wide length = gm_abs(ahead) + aside;
    return gm_select(on_side(way, by) & (length > by->least_way), ahead / length, gm_splat(-2));
}

/* Adds the side's edge that arrives at `to` along the unit direction `ahead`. */
static void add_edge(gm_supporting_face *out, vec3s ahead, vec3s to, float smooth)
{
    vec3s outward = glms_vec3_cross(ahead, out->normal);
    out->sides[out->side_count].s = glms_vec3_dot(outward, out->s);
    out->sides[out->side_count].t = glms_vec3_dot(outward, out->t);
    out->sides[out->side_count++].limit =
        glms_vec3_dot(outward, glms_vec3_sub(to, out->centre)) + smooth * GM_EXACT_SHARE;
}

/* Walks round the side from one of its corners (Jarvis's march). False if it has more corners than fit. */
static bool wrap(const gm_hull *hull, float smooth, gm_supporting_face *out)
{
    yardstick by = {.from = out->centre, .up = out->normal, .least_way = 2 * smooth, .most_height = smooth};
    vec3s start = by.from = best_vertex(hull, farness, &by);
    by.ahead = glms_vec3_normalize(glms_vec3_cross(out->normal, glms_vec3_sub(start, out->centre)));
    for (out->side_count = 0; out->side_count < GM_SUPPORTING_SIDES;) {
        by.aside = glms_vec3_cross(by.ahead, out->normal);
        vec3s next = best_vertex(hull, straightness, &by), way = glms_vec3_sub(next, by.from);
        by.ahead = glms_vec3_scale(way, 1 / (glms_vec3_norm(way) + GM_TINY_LENGTH));
        by.from = next;
        add_edge(out, by.ahead, next, smooth);
        if (glms_vec3_distance2(next, start) <= by.least_way * by.least_way)
            return true;
    }
    return false;
}

GM_INLINE gm_wide forwardness(gm_wide3 vertex, const yardstick *by)
{
    gm_wide3 way = gm_sub(vertex, gm_splat3(by->from));
    return gm_select(on_side(way, by), gm_dot(way, gm_splat3(by->ahead)), gm_splat(-INFINITY));
}

/* The side's farthest corner along a direction in its own plane. */
static vec3s corner_towards(const gm_hull *hull, const gm_supporting_face *side, float s, float t, float smooth)
{
    yardstick by = {.from = side->centre, .up = side->normal, .most_height = smooth};
    by.ahead = gm_vec_along(glms_vec3_scale(side->s, s), side->t, t);
    return best_vertex(hull, forwardness, &by);
}

/* For a side with too many corners: joins those that lie farthest in directions all round. */
static void inscribe(const gm_hull *hull, float smooth, gm_supporting_face *out)
{
    enum { QUARTER = GM_SUPPORTING_SIDES / 4 };
    vec3s from = corner_towards(hull, out, 1, -1, smooth);
    out->side_count = 0;
    for (int i = 0; i < GM_SUPPORTING_SIDES; i++) {
        float s = 1, t = (float)(i % QUARTER + 1) * 2 / QUARTER - 1;
        for (int turn = 0; turn < i / QUARTER; turn++) {
            float was = s;
            s = -t, t = was;
        }
        vec3s to = corner_towards(hull, out, s, t, smooth);
        if (glms_vec3_distance2(from, to) > smooth * smooth) {
            add_edge(out, glms_vec3_normalize(glms_vec3_sub(to, from)), to, smooth);
            from = to;
        }
    }
}

static void supporting_face(const gm_convex *shape, vec3s up, float smooth, gm_supporting_face *out)
{
    if (!find_side(&shape->hull, up, smooth, out)) {
        gm_set_line(out, out->centre, up, gm_perpendicular(up), 0, 0, smooth);
        return;
    }
    if (!wrap(&shape->hull, smooth, out))
        inscribe(&shape->hull, smooth, out);
    out->half_s = out->half_t = 2 * gm_bounding_radius(shape);
    out->radius = out->merge = 0;
}

const gm_shape_ops GM_KERNEL(gm_hull_ops) = {find_axis, support_points, supporting_face};
