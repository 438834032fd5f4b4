/* Triangle tests, one triangle in each lane, against something centred on the origin. */
#ifndef GM_MATH_TRIANGLE_H
#define GM_MATH_TRIANGLE_H

#include "math/tolerance.h"
#include "math/wide3.h"

/* Twice the area, along the counter-clockwise normal. The two long edges of a needle would cancel. */
GM_INLINE gm_wide3 gm_triangle_normal(gm_wide_triangle t)
{
    gm_wide3 ba = gm_sub(t.a, t.b), bc = gm_sub(t.c, t.b), ca = gm_sub(t.a, t.c);
    return gm_cross(bc, gm_select3(gm_dot(ca, ca) < gm_dot(ba, ba), ca, ba));
}

GM_INLINE gm_wide_triangle gm_relative_to(gm_wide_triangle t, vec3s point)
{
    gm_wide3 origin = gm_splat3(point);
    return (gm_wide_triangle){gm_sub(t.a, origin), gm_sub(t.b, origin), gm_sub(t.c, origin)};
}

/* The extent of each face along each axis. */
typedef struct gm_wide_aabb {
    gm_wide3 low, high;
} gm_wide_aabb;

GM_INLINE gm_wide_aabb gm_triangle_bounds(gm_wide_triangle t)
{
    return (gm_wide_aabb){{gm_min3(t.a.x, t.b.x, t.c.x), gm_min3(t.a.y, t.b.y, t.c.y), gm_min3(t.a.z, t.b.z, t.c.z)},
                          {gm_max3(t.a.x, t.b.x, t.c.x), gm_max3(t.a.y, t.b.y, t.c.y), gm_max3(t.a.z, t.b.z, t.c.z)}};
}

GM_INLINE gm_wide gm_triangle_top(gm_wide_triangle t, gm_wide3 up)
{
    return gm_max3(gm_dot(up, t.a), gm_dot(up, t.b), gm_dot(up, t.c));
}

/* Whether the line along `normal`, the triangle's own, through `point` meets the triangle. */
GM_INLINE gm_mask gm_over_triangle(gm_wide_triangle t, gm_wide3 normal, gm_wide3 point)
{
    gm_wide ab = gm_dot(gm_cross(normal, gm_sub(t.b, t.a)), gm_sub(point, t.a));
    gm_wide bc = gm_dot(gm_cross(normal, gm_sub(t.c, t.b)), gm_sub(point, t.b));
    gm_wide ca = gm_dot(gm_cross(normal, gm_sub(t.a, t.c)), gm_sub(point, t.c));
    return gm_min3(ab, bc, ca) > 0;
}

GM_INLINE gm_mask gm_intervals_overlap(gm_wide low, gm_wide high, gm_wide reach) { return gm_max(low, -high) <= reach; }

/* The separating axis across one box axis and the edge from `from`; u and v are the other two box axes. */
GM_INLINE gm_mask gm_edge_axis_overlaps(gm_wide edge_u, gm_wide edge_v, gm_wide from_u, gm_wide from_v, gm_wide apex_u,
                                        gm_wide apex_v, float half_u, float half_v)
{
    gm_wide edge = edge_u * from_v - edge_v * from_u, apex = edge_u * apex_v - edge_v * apex_u;
    return gm_intervals_overlap(gm_min(edge, apex), gm_max(edge, apex),
                                gm_abs(edge_u) * half_v + gm_abs(edge_v) * half_u);
}

GM_INLINE gm_mask gm_edge_axes_overlap(gm_wide3 from, gm_wide3 to, gm_wide3 apex, vec3s half)
{
    gm_wide3 e = gm_sub(to, from);
    return gm_edge_axis_overlaps(e.y, e.z, from.y, from.z, apex.y, apex.z, half.y, half.z) &
           gm_edge_axis_overlaps(e.z, e.x, from.z, from.x, apex.z, apex.x, half.z, half.x) &
           gm_edge_axis_overlaps(e.x, e.y, from.x, from.y, apex.x, apex.y, half.x, half.y);
}

GM_INLINE gm_mask gm_all_edge_axes_overlap(gm_wide_triangle t, vec3s half)
{
    return gm_edge_axes_overlap(t.a, t.b, t.c, half) & gm_edge_axes_overlap(t.b, t.c, t.a, half) &
           gm_edge_axes_overlap(t.c, t.a, t.b, half);
}

GM_INLINE gm_mask gm_box_faces_overlap(gm_wide_triangle t, vec3s half)
{
    gm_wide_aabb span = gm_triangle_bounds(t);
    return gm_intervals_overlap(span.low.x, span.high.x, gm_splat(half.x)) &
           gm_intervals_overlap(span.low.y, span.high.y, gm_splat(half.y)) &
           gm_intervals_overlap(span.low.z, span.high.z, gm_splat(half.z));
}

/* The twelve of Akenine-Möller's separating axes that leave out the triangle's normal. */
GM_INLINE gm_mask gm_box_axes_overlap(gm_wide_triangle t, vec3s half)
{
    return gm_box_faces_overlap(t, half) & gm_all_edge_axes_overlap(t, half);
}

/* The triangle/box test. All three corners go onto the normal, as a sliver's is only roughly perpendicular to it. */
GM_INLINE gm_mask gm_triangle_overlaps_box(gm_wide_triangle t, vec3s half)
{
    gm_wide3 n = gm_triangle_normal(t);
    gm_wide a = gm_dot(n, t.a), b = gm_dot(n, t.b), c = gm_dot(n, t.c);
    gm_wide reach = gm_abs(n.x) * half.x + gm_abs(n.y) * half.y + gm_abs(n.z) * half.z;
    return gm_intervals_overlap(gm_min3(a, b, c), gm_max3(a, b, c), reach) & gm_box_axes_overlap(t, half);
}

GM_INLINE gm_wide3 gm_closest_on_edge(gm_wide3 from, gm_wide3 to)
{
    gm_wide3 edge = gm_sub(to, from);
    return gm_along(from, edge, gm_clamp(-gm_dot(from, edge) / gm_dot(edge, edge), 0, 1));
}

GM_INLINE gm_wide3 gm_shorter(gm_wide3 a, gm_wide3 b) { return gm_select3(gm_dot(b, b) < gm_dot(a, a), b, a); }

GM_INLINE gm_wide3 gm_closest_on_border(gm_wide_triangle t)
{
    return gm_shorter(gm_shorter(gm_closest_on_edge(t.a, t.b), gm_closest_on_edge(t.b, t.c)),
                      gm_closest_on_edge(t.c, t.a));
}

GM_INLINE gm_wide3 gm_closest_on_triangle(gm_wide_triangle t)
{
    gm_wide3 normal = gm_unit(gm_triangle_normal(t)), origin = gm_splat3(gm_vec(0, 0, 0));
    return gm_select3(gm_over_triangle(t, normal, origin), gm_scale(normal, gm_dot(normal, t.a)),
                      gm_closest_on_border(t));
}

/* The shortest step from the z axis between -half and half to an edge. */
GM_INLINE gm_wide3 gm_core_to_edge(float half, gm_wide3 from, gm_wide3 to)
{
    gm_wide3 edge = gm_sub(to, from);
    gm_wide across = edge.x * edge.x + edge.y * edge.y, per_length = 1 / (across + edge.z * edge.z + GM_TINY);
    gm_wide on_line = gm_clamp(-(from.x * edge.x + from.y * edge.y) / across, 0, 1);
    from.z -= gm_clamp(from.z + edge.z * on_line, -half, half);
    gm_wide along = gm_clamp(-gm_dot(from, edge) * per_length, 0, 1);
    gm_wide3 step = gm_along(from, edge, along);
    /* Far corners leave rounding along the edge, which would tilt the step. */
    gm_wide error = gm_select((along > 0) & (along < 1), gm_dot(step, edge) * per_length, gm_splat(0));
    return gm_along(step, edge, -error);
}

#endif
