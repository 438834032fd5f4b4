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

/* The terms of the scores below. Vertices within NEAR.x of FROM do not count, nor those NEAR.y above a side. */
enum { FROM, UP, HINGE, NEAR, AHEAD, TERMS };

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

GM_INLINE gm_mask on_side(gm_wide3 way, const vec3s *terms)
{
    return gm_dot(way, gm_splat3(terms[UP])) <= terms[NEAR].y;
}

GM_INLINE gm_wide farness(gm_wide3 vertex, const vec3s *terms)
{
    gm_wide3 way = gm_sub(vertex, gm_splat3(terms[FROM]));
    return gm_select(on_side(way, terms), gm_dot(way, way), gm_splat(-1));
}

/* How little the way to a vertex of the side turns from AHEAD. Of vertices in line, the farthest wins. */
GM_INLINE gm_wide straightness(gm_wide3 vertex, const vec3s *terms)
{
    gm_wide3 way = gm_sub(vertex, gm_splat3(terms[FROM]));
    gm_wide ahead = gm_dot(way, gm_splat3(terms[AHEAD]));
    gm_wide aside = gm_abs(gm_dot(way, gm_splat3(terms[HINGE]))) + terms[NEAR].y * GM_EXACT_SHARE;
    gm_wide length = gm_abs(ahead) + aside;
    return gm_select(on_side(way, terms) & (length > terms[NEAR].x), ahead / length, gm_splat(-2));
}

/* Walks round the side from one of its corners (Jarvis's march). A side with more vertices than fit takes longer
 * steps. */
static void wrap(const gm_hull *hull, float size, float smooth, gm_outline *out)
{
    float step = hull->count < GM_OUTLINE_SIDES ? 2 * smooth : 8 * size / GM_OUTLINE_SIDES;
    vec3s terms[TERMS] = {out->centre, out->normal, [NEAR] = gm_vec(step, smooth, 0)};
    vec3s start = terms[FROM] = best_vertex(hull, farness, terms);
    terms[AHEAD] = glms_vec3_normalize(glms_vec3_cross(out->normal, glms_vec3_sub(start, out->centre)));
    terms[HINGE] = glms_vec3_cross(terms[AHEAD], out->normal);
    out->side_count = 0;
    do {
        vec3s next = best_vertex(hull, straightness, terms), way = glms_vec3_sub(next, terms[FROM]);
        terms[AHEAD] = glms_vec3_scale(way, 1 / (glms_vec3_norm(way) + GM_TINY_LENGTH));
        terms[FROM] = next;
        vec3s outward = terms[HINGE] = glms_vec3_cross(terms[AHEAD], out->normal);
        out->sides[out->side_count].s = glms_vec3_dot(outward, out->s);
        out->sides[out->side_count].t = glms_vec3_dot(outward, out->t);
        out->sides[out->side_count++].limit =
            glms_vec3_dot(outward, glms_vec3_sub(next, out->centre)) + smooth * GM_EXACT_SHARE;
    } while (out->side_count < GM_OUTLINE_SIDES && glms_vec3_distance2(terms[FROM], start) > step * step);
}

static void outline(const gm_shape *shape, vec3s up, float smooth, gm_outline *out)
{
    if (!find_side(&shape->hull, up, smooth, out)) {
        gm_outline_line(out, out->centre, up, gm_square_to(up), 0, 0, smooth);
        return;
    }
    float radius = gm_shape_radius(shape);
    wrap(&shape->hull, radius, smooth, out);
    out->half_s = out->half_t = 2 * radius;
    out->radius = out->merge = 0;
}

const gm_shape_rules GM_KERNEL(gm_hull_rules) = {escape, corners, outline};
