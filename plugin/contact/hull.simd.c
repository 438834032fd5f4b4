/* A convex hull, known only by its vertices. */
#include "contact/escape.h"
#include "contact/polytope.h"

GM_INLINE gm_wide3 load_vertices(const gm_hull *hull, int first) { return gm_load3(hull->x + first, hull->stride); }

/* The first vertex with the greatest `score`, an expression of the lanes `vertex`. */
typedef gm_wide vertex_score(gm_wide3 vertex, const vec3s *terms);

GM_INLINE vec3s best_vertex(const gm_hull *hull, vertex_score *score, const vec3s *terms)
{
    gm_wide best = gm_splat(-INFINITY), number = gm_splat(0);
    gm_wide numbers = __builtin_convertvector(gm_lane_numbers(), gm_wide);
    for (int i = 0; i < hull->count; i += GM_LANES, numbers += GM_LANES) {
        gm_wide value = score(load_vertices(hull, i), terms);
        number = gm_select(value > best, numbers, number);
        best = gm_max(value, best);
    }
    gm_wide first = gm_max_across(gm_select(best == gm_max_across(best), -number, gm_splat(-INFINITY)));
    return gm_hull_vertex(hull, (int)-first[0]);
}

GM_INLINE gm_wide lowness(gm_wide3 vertex, const vec3s *up) { return -gm_dot(vertex, gm_splat3(*up)); }
GM_INLINE vec3s lowest_vertex(const gm_hull *hull, vec3s up) { return best_vertex(hull, lowness, &up); }

/* The shifts that leave the hull touching the triangle form a polytope; this is its farthest point along `up`. */
GM_INLINE gm_dvec farthest_shift(const gm_hull *hull, const gm_dvec triangle[3], gm_dvec up)
{
    double a = gm_ddot(up, triangle[0]), b = gm_ddot(up, triangle[1]), c = gm_ddot(up, triangle[2]);
    int top = c > a && c > b ? 2 : b > a;
    return gm_dsub(triangle[top], gm_widen(lowest_vertex(hull, gm_narrow(up))));
}

/* Improves the face's own escape, and stops at the first axis that shows a gap. */
static void escape_triangle(const gm_shape *shape, const gm_dvec triangle[3], vec3s *axis, float *depth)
{
    gm_dvec low = gm_widen(lowest_vertex(&shape->hull, *axis));
    gm_dvec start[4] = {gm_dsub(triangle[0], low), gm_dsub(triangle[1], low), gm_dsub(triangle[2], low),
                        farthest_shift(&shape->hull, triangle, gm_dscale(gm_widen(*axis), -1))};
    float rounding = GM_ROUNDING * (shape->half.x + shape->half.y + shape->half.z);
    gm_polytope shifts;
    for (bool usable = gm_polytope_start(&shifts, start); usable;) {
        const gm_facet *nearest = gm_polytope_nearest(&shifts);
        if (nearest->offset + rounding >= *depth)
            return;
        gm_dvec shift = farthest_shift(&shape->hull, triangle, nearest->normal);
        double reach = gm_ddot(nearest->normal, shift);
        if (reach < *depth) {
            *axis = gm_narrow(nearest->normal);
            *depth = (float)reach;
        }
        usable = reach >= 0 && reach > nearest->offset + rounding && gm_polytope_grow(&shifts, shift);
    }
}

static void escape(const gm_shape *shape, const gm_wide_triangle *faces, unsigned lanes, gm_escape *best)
{
    gm_escape other = *best;
    while (lanes) {
        int lane = gm_pop_lane(&lanes);
        gm_dvec triangle[3] = {gm_widen(gm_lane3(faces->a, lane)), gm_widen(gm_lane3(faces->b, lane)),
                               gm_widen(gm_lane3(faces->c, lane))};
        vec3s axis = gm_lane3(best->axis, lane);
        float depth = best->depth[lane];
        escape_triangle(shape, triangle, &axis, &depth);
        gm_take_escape(&other, gm_mask_of(1u << lane), gm_splat3(axis), gm_splat(depth));
    }
    gm_prefer_face(shape, best, &other);
}

static void corners(const gm_shape *shape, float top, gm_candidates *out)
{
    const gm_hull *hull = &shape->hull;
    for (int i = 0; i < hull->count; i += GM_LANES) {
        gm_wide depth = top - gm_dot(load_vertices(hull, i), gm_splat3(out->normal));
        for (unsigned lanes = gm_bits((depth >= 0) & (gm_lane_numbers() < hull->count - i)); lanes;) {
            int lane = gm_pop_lane(&lanes);
            gm_add_candidate(out, (gm_point){gm_hull_vertex(hull, i + lane), depth[lane], 0, 0});
        }
    }
}

/* The terms of `flatness`. */
enum { FROM, UP, HINGE, NEAR, TERMS };

/* How little the way from FROM to the vertex climbs, seen along HINGE, which may be zero. */
GM_INLINE gm_wide flatness(gm_wide3 vertex, const vec3s *terms)
{
    gm_wide3 way = gm_sub(vertex, gm_splat3(terms[FROM])), hinge = gm_splat3(terms[HINGE]);
    way = gm_along(way, hinge, -gm_dot(way, hinge));
    gm_wide length = gm_sqrt(gm_dot(way, way));
    return gm_select(length > terms[NEAR].x, -gm_dot(way, gm_splat3(terms[UP])) / length, gm_splat(-2));
}

/* Tips the plane under the lowest vertex onto an edge, and then about that edge onto a side. */
static bool find_side(const gm_hull *hull, vec3s up, float smooth, gm_outline *out)
{
    vec3s terms[TERMS] = {lowest_vertex(hull, up), up, gm_vec(0, 0, 0), gm_vec(smooth, 0, 0)};
    out->centre = terms[FROM];
    out->s = terms[HINGE] = glms_vec3_normalize(glms_vec3_sub(best_vertex(hull, flatness, terms), out->centre));
    vec3s normal = glms_vec3_cross(out->s, glms_vec3_sub(best_vertex(hull, flatness, terms), out->centre));
    float size = glms_vec3_norm(normal), facing = glms_vec3_dot(normal, up);
    if (!(size > smooth && fabsf(facing) > GM_ROUND_SLOPE * size))
        return false;
    out->normal = glms_vec3_scale(normal, copysignf(1 / size, facing));
    out->t = glms_vec3_cross(out->normal, out->s);
    return true;
}

/* Walks round the side's vertices, which start with its centre (Jarvis's march). */
static void wrap(float (*points)[2], int count, float smooth, gm_outline *out)
{
    int first = 0;
    for (int i = 1; i < count; i++)
        if (points[i][0] + GM_ROUND_SLOPE * points[i][1] < points[first][0] + GM_ROUND_SLOPE * points[first][1])
            first = i;
    out->side_count = 0;
    for (int from = first; out->side_count < count;) {
        int to = from;
        float along_s = 0, along_t = 0, length = 0;
        for (int i = 0; i < count; i++) {
            float s = points[i][0] - points[from][0], t = points[i][1] - points[from][1];
            float outside = s * along_t - t * along_s, squared = s * s + t * t,
                  level = smooth * GM_EXACT_SHARE * length;
            if (squared > smooth * smooth && (outside > level || (outside >= -level && squared > length * length)))
                to = i, along_s = s, along_t = t, length = sqrtf(squared);
        }
        if (to == from)
            return;
        float s = along_t / length, t = -along_s / length;
        out->sides[out->side_count].s = s;
        out->sides[out->side_count].t = t;
        out->sides[out->side_count++].limit = s * points[from][0] + t * points[from][1] + smooth * GM_EXACT_SHARE;
        if (to == first)
            return;
        from = to;
    }
}

static void outline(const gm_shape *shape, vec3s up, float smooth, gm_outline *out)
{
    const gm_hull *hull = &shape->hull;
    if (!find_side(hull, up, smooth, out)) {
        gm_outline_line(out, out->centre, up, gm_square_to(up), 0, 0, smooth);
        return;
    }
    /* A side with more vertices than fit is thinned to every second one, then every fourth. */
    float points[GM_OUTLINE_SIDES][2] = {{0, 0}};
    int count = 1, seen = 0, step = 1;
    for (int i = 0; i < hull->count; i++) {
        vec3s way = glms_vec3_sub(gm_hull_vertex(hull, i), out->centre);
        if (glms_vec3_dot(way, out->normal) > smooth || (seen++ & (step - 1)))
            continue;
        if (count == GM_OUTLINE_SIDES) {
            count /= 2, step *= 2;
            for (int kept = 1; kept < count; kept++)
                memcpy(points[kept], points[2 * kept], sizeof points[kept]);
        }
        points[count][0] = glms_vec3_dot(way, out->s);
        points[count++][1] = glms_vec3_dot(way, out->t);
    }
    wrap(points, count, smooth, out);
    out->half_s = out->half_t = 2 * (shape->half.x + shape->half.y + shape->half.z);
    out->radius = out->merge = 0;
}

const gm_shape_rules GM_KERNEL(gm_hull_rules) = {escape, corners, outline};
