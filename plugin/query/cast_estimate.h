/* How far a moving shape gets before each face of a packet, in float. For `*.simd.c` kernels.
 *
 * The distance is exact, but for rounding, for a sphere, capsule or box, and a lower bound for the others.
 * Parallel and degenerate cases come out as NaN or infinity, which each comparison here leaves out. */
#ifndef GM_QUERY_CAST_ESTIMATE_H
#define GM_QUERY_CAST_ESTIMATE_H

#include "math/convex.h"
#include "math/wide3.h"

/* A shape cast in floats, at the origin of the frame that the faces are rotated into. For a sphere or capsule, the
 * frame's z is the direction of travel; for the others it is the shape's own frame. */
typedef struct gm_float_cast {
    vec3s axis[3];
    vec3s direction;
    vec3s half; /* of the box, or from the middle of a capsule's core to its end */
    float convex_radius;
    vec3s scale;
    gm_hull hull;
} gm_float_cast;

/* The part of the path on which no axis so far separates the shape from a face. */
typedef struct gm_interval {
    gm_wide enter, leave;
} gm_interval;

GM_INLINE gm_mask gm_interval_is_open(gm_interval span) { return (span.enter <= span.leave) & (span.leave >= 0); }

/* Along one axis, the two overlap while the shape's origin is between `low` and `high`. */
GM_INLINE void gm_interval_clip(gm_interval *span, gm_wide low, gm_wide high, gm_wide speed)
{
    gm_wide pace = 1 / speed, first = low * pace, second = high * pace;
    span->enter = gm_max(gm_min(first, second), span->enter);
    span->leave = gm_min(gm_max(first, second), span->leave);
}

/* The least and greatest value of a polytope or cylinder along an axis of any length. */
GM_INLINE void gm_cast_extent(const gm_float_cast *cast, gm_convex_kind kind, gm_wide3 axis, gm_wide *low,
                              gm_wide *high)
{
    if (kind == GM_HULL) {
        const float *x = cast->hull.x, *y = x + cast->hull.stride, *z = y + cast->hull.stride;
        gm_wide3 weight = {axis.x * cast->scale.x, axis.y * cast->scale.y, axis.z * cast->scale.z};
        *low = gm_splat(INFINITY);
        *high = gm_splat(-INFINITY);
        for (int i = 0; i < cast->hull.count; i++) {
            gm_wide along = weight.x * x[i] + weight.y * y[i] + weight.z * z[i];
            *low = gm_min(*low, along);
            *high = gm_max(*high, along);
        }
        return;
    }
    gm_wide across = kind == GM_CYLINDER ? gm_sqrt(axis.x * axis.x + axis.y * axis.y) * cast->half.x
                                         : gm_abs(axis.x) * cast->half.x + gm_abs(axis.y) * cast->half.y;
    *high = across + gm_abs(axis.z) * cast->half.z;
    *low = -*high;
}

/* Clips by any axis. `pad` makes up for rounding. */
GM_INLINE void gm_clip_axis(gm_interval *span, const gm_float_cast *cast, gm_convex_kind kind,
                            const gm_wide_triangle *face, gm_wide3 axis, gm_wide pad)
{
    gm_wide a = gm_dot(axis, face->a), b = gm_dot(axis, face->b), c = gm_dot(axis, face->c), low, high;
    gm_cast_extent(cast, kind, axis, &low, &high);
    pad *= gm_abs(axis.x) + gm_abs(axis.y) + gm_abs(axis.z);
    gm_interval_clip(span, gm_min3(a, b, c) - high - pad, gm_max3(a, b, c) - low + pad,
                     gm_dot(axis, gm_splat3(cast->direction)));
}

GM_INLINE void gm_clip_side(gm_interval *span, gm_wide a, gm_wide b, gm_wide c, gm_wide half, float speed)
{
    gm_interval_clip(span, gm_min3(a, b, c) - half, gm_max3(a, b, c) + half, gm_splat(speed));
}

/* A view along one of the box's axes. */
typedef struct gm_wide2 {
    gm_wide u, v;
} gm_wide2;

/* Clips by the axis across the edge from `a` to `b`, in such a view. */
GM_INLINE void gm_clip_edge(gm_interval *span, gm_wide2 a, gm_wide2 b, gm_wide2 c, gm_wide2 half, gm_wide2 direction,
                            bool disc)
{
    gm_wide u = a.v - b.v, v = b.u - a.u;
    gm_wide edge = u * a.u + v * a.v, corner = u * c.u + v * c.v;
    gm_wide reach = disc ? gm_sqrt(u * u + v * v) * half.u : gm_abs(u) * half.u + gm_abs(v) * half.v;
    gm_interval_clip(span, gm_min(edge, corner) - reach, gm_max(edge, corner) + reach,
                     u * direction.u + v * direction.v);
}

GM_INLINE gm_wide2 gm_project_along(gm_wide3 a, int axis)
{
    return axis == 0 ? (gm_wide2){a.y, a.z} : axis == 1 ? (gm_wide2){a.z, a.x} : (gm_wide2){a.x, a.y};
}

GM_INLINE void gm_clip_edges(gm_interval *span, const gm_float_cast *cast, const gm_wide_triangle *face, gm_wide3 half,
                             int axis, bool disc)
{
    gm_wide2 a = gm_project_along(face->a, axis), b = gm_project_along(face->b, axis),
             c = gm_project_along(face->c, axis);
    gm_wide2 sides = gm_project_along(half, axis), direction = gm_project_along(gm_splat3(cast->direction), axis);
    gm_clip_edge(span, a, b, c, sides, direction, disc);
    gm_clip_edge(span, b, c, a, sides, direction, disc);
    gm_clip_edge(span, c, a, b, sides, direction, disc);
}

/* The thirteen separating axes of the shape's box, each as an interval of the path. */
GM_INLINE gm_wide gm_estimate_boxed(const gm_float_cast *cast, gm_convex_kind kind, const gm_wide_triangle *face,
                                    gm_wide pad, float limit)
{
    gm_interval span = {gm_splat(-INFINITY), gm_splat(limit)};
    gm_wide3 half = gm_add(gm_splat3(cast->half), (gm_wide3){pad, pad, pad});
    gm_clip_side(&span, face->a.x, face->b.x, face->c.x, half.x, cast->direction.x);
    gm_clip_side(&span, face->a.y, face->b.y, face->c.y, half.y, cast->direction.y);
    gm_clip_side(&span, face->a.z, face->b.z, face->c.z, half.z, cast->direction.z);
    gm_clip_axis(&span, cast, kind, face, gm_cross(gm_sub(face->b, face->a), gm_sub(face->c, face->a)), pad);
    if (!gm_any(gm_interval_is_open(span)))
        return gm_splat(INFINITY);
    gm_clip_edges(&span, cast, face, half, 0, false);
    gm_clip_edges(&span, cast, face, half, 1, false);
    gm_clip_edges(&span, cast, face, half, 2, kind == GM_CYLINDER);
    return gm_select(gm_interval_is_open(span), span.enter, gm_splat(INFINITY));
}

/* The next three lower `first` to where a ball that travels along z meets a corner, an edge or a sheet. */
GM_INLINE void gm_ball_hits_corner(gm_wide *first, gm_wide3 corner, gm_wide radius)
{
    *first = gm_min(corner.z - gm_sqrt(radius * radius - (corner.x * corner.x + corner.y * corner.y)), *first);
}

GM_INLINE void gm_ball_hits_edge(gm_wide *first, gm_wide3 from, gm_wide3 edge, gm_wide radius)
{
    gm_wide flat = edge.x * edge.x + edge.y * edge.y, squared = flat + edge.z * edge.z;
    gm_wide aside = from.x * edge.y - from.y * edge.x, ahead = from.x * edge.x + from.y * edge.y;
    gm_wide rise = -(ahead * edge.z + gm_sqrt((radius * radius * flat - aside * aside) * squared)) * (1 / flat);
    gm_wide along = rise * edge.z - ahead;
    *first = gm_select((along >= 0) & (along <= squared), gm_min(from.z + rise, *first), *first);
}

/* A sheet is the triangle or parallelogram that `u` and `v` span. */
GM_INLINE void gm_ball_hits_sheet(gm_wide *first, gm_wide3 from, gm_wide3 u, gm_wide3 v, gm_wide radius, bool triangle)
{
    gm_wide3 normal = gm_cross(u, v);
    gm_wide out = gm_negate_if(normal.z < 0, radius / gm_sqrt(gm_dot(normal, normal))), share = 1 / normal.z;
    gm_wide x = out * normal.x - from.x, y = out * normal.y - from.y;
    gm_wide s = (x * v.y - y * v.x) * share, t = (u.x * y - u.y * x) * share;
    gm_mask inside = (s >= 0) & (t >= 0) & ((triangle ? s + t : gm_max(s, t)) <= 1);
    *first = gm_select(inside, gm_min(from.z + s * u.z + t * v.z - out * normal.z, *first), *first);
}

/* What one corner of a face and the edge that leaves it add. A capsule is a ball against the prism that
 * the face sweeps along the core. */
GM_INLINE void gm_shape_hits_edge(gm_wide *first, gm_convex_kind kind, gm_wide3 from, gm_wide3 to, gm_wide3 half,
                                  gm_wide radius)
{
    gm_wide3 edge = gm_sub(to, from);
    if (kind == GM_CAPSULE) {
        gm_wide3 low = gm_sub(from, half), core = gm_add(half, half);
        gm_ball_hits_corner(first, low, radius);
        gm_ball_hits_edge(first, low, edge, radius);
        gm_ball_hits_edge(first, low, core, radius);
        gm_ball_hits_sheet(first, low, edge, core, radius, false);
        from = gm_add(from, half);
    }
    gm_ball_hits_corner(first, from, radius);
    gm_ball_hits_edge(first, from, edge, radius);
}

GM_INLINE gm_wide gm_estimate_round(const gm_float_cast *cast, gm_convex_kind kind, const gm_wide_triangle *face,
                                    gm_wide pad, float limit)
{
    gm_wide3 half = gm_splat3(cast->half), u = gm_sub(face->b, face->a), v = gm_sub(face->c, face->a);
    gm_wide3 normal = gm_cross(u, v);
    gm_wide radius = pad + cast->convex_radius, lean = gm_dot(normal, half),
            reach = radius * gm_sqrt(gm_dot(normal, normal));
    if (kind == GM_CAPSULE)
        reach += gm_abs(lean);
    gm_wide a = gm_dot(normal, face->a), b = gm_dot(normal, face->b), c = gm_dot(normal, face->c);
    gm_interval span = {gm_splat(-INFINITY), gm_splat(limit)};
    gm_interval_clip(&span, gm_min3(a, b, c) - reach, gm_max3(a, b, c) + reach, normal.z);
    gm_wide ahead = radius + fabsf(cast->half.z);
    span.enter = gm_max(gm_min3(face->a.z, face->b.z, face->c.z) - ahead, span.enter);
    span.leave = gm_min(gm_max3(face->a.z, face->b.z, face->c.z) + ahead, span.leave);
    gm_mask open = gm_interval_is_open(span);
    gm_wide first = gm_splat(INFINITY);
    if (!gm_any(open))
        return first;
    gm_wide3 cap = kind == GM_CAPSULE ? gm_add(face->a, gm_negate3_if(lean * normal.z > 0, half)) : face->a;
    gm_ball_hits_sheet(&first, cap, u, v, radius, true);
    gm_shape_hits_edge(&first, kind, face->a, face->b, half, radius);
    gm_shape_hits_edge(&first, kind, face->b, face->c, half, radius);
    gm_shape_hits_edge(&first, kind, face->c, face->a, half, radius);
    return gm_select(open, first, gm_splat(INFINITY));
}

#endif
