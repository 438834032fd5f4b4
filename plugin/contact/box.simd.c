/* A box's penetration axis is one of the thirteen of the separating axis test. */
#include "contact/shape_ops.h"

/* One piece of code serves all three of the box's axes, by cycling the coordinates. This is the vector with `along` on
 * axis `first`, and `u` and `v` on the next two. */
GM_INLINE gm_wide3 cycled(int first, gm_wide along, gm_wide u, gm_wide v)
{
    return first == 0 ? (gm_wide3){along, u, v} : first == 1 ? (gm_wide3){v, along, u} : (gm_wide3){u, v, along};
}

GM_INLINE gm_wide3 uncycled(int first, gm_wide3 a) { return cycled((3 - first) % 3, a.x, a.y, a.z); }

/* The axis across the box's edges along `first` and a triangle's edge, whose points are cycled so that x lies along
 * `first`. */
GM_INLINE void try_edge(gm_penetration *best, int first, vec3s half, gm_wide3 from, gm_wide3 to, gm_wide3 apex)
{
    gm_wide u = from.z - to.z, v = to.y - from.y;
    gm_wide edge = u * from.y + v * from.z, tip = u * apex.y + v * apex.z;
    gm_wide reach = gm_abs(u) * half.raw[(first + 1) % 3] + gm_abs(v) * half.raw[(first + 2) % 3];
    gm_try_axis(best, cycled(first, gm_splat(0), u, v), gm_sqrt(u * u + v * v), gm_min(edge, tip), gm_max(edge, tip),
                reach);
}

GM_INLINE void try_axes_of(gm_penetration *side, gm_penetration *edges, int first, vec3s half,
                           const gm_wide_triangle *faces)
{
    gm_wide3 a = uncycled(first, faces->a), b = uncycled(first, faces->b), c = uncycled(first, faces->c);
    gm_try_axis(side, cycled(first, gm_splat(1), gm_splat(0), gm_splat(0)), gm_splat(1), gm_min3(a.x, b.x, c.x),
                gm_max3(a.x, b.x, c.x), gm_splat(half.raw[first]));
    try_edge(edges, first, half, a, b, c);
    try_edge(edges, first, half, b, c, a);
    try_edge(edges, first, half, c, a, b);
}

static void find_axis(const gm_convex *shape, const gm_wide_triangle *faces, unsigned lanes, gm_penetration *best)
{
    (void)lanes;
    gm_penetration side = gm_no_axis(), edges = gm_no_axis();
    try_axes_of(&side, &edges, 0, gm_half_sides(shape), faces);
    try_axes_of(&side, &edges, 1, gm_half_sides(shape), faces);
    try_axes_of(&side, &edges, 2, gm_half_sides(shape), faces);
    gm_prefer_face(shape, &side, &edges);
    gm_prefer_face(shape, best, &side);
}

/* The frame of the side that best faces down; `s` and `t` reach its edges. */
GM_INLINE vec3s lowest_side(const gm_convex *shape, vec3s up, vec3s *s, vec3s *t)
{
    float x = fabsf(up.x), y = fabsf(up.y), z = fabsf(up.z);
    static const vec3s AXES[5] = {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}, {{1, 0, 0}}, {{0, 1, 0}}};
    int axis = (z >= gm_maxf(x, y)) << 1 | (y > gm_maxf(x, z));
    *s = glms_vec3_mul(AXES[axis + 1], gm_half_sides(shape));
    *t = glms_vec3_mul(AXES[axis + 2], gm_half_sides(shape));
    return glms_vec3_scale(AXES[axis], copysignf(1, up.raw[axis]));
}

static void support_points(const gm_convex *shape, float top, gm_point_buffer *out)
{
    vec3s s, t, centre = glms_vec3_negate(glms_vec3_mul(lowest_side(shape, out->normal, &s, &t), gm_half_sides(shape)));
    vec3s left = glms_vec3_sub(centre, s), right = glms_vec3_add(centre, s);
    gm_add_support_point(out, glms_vec3_sub(left, t), top);
    gm_add_support_point(out, glms_vec3_add(right, t), top);
    gm_add_support_point(out, glms_vec3_add(left, t), top);
    gm_add_support_point(out, glms_vec3_sub(right, t), top);
}

static void supporting_face(const gm_convex *shape, vec3s up, float smooth, gm_supporting_face *out)
{
    vec3s s, t;
    out->normal = lowest_side(shape, up, &s, &t);
    out->centre = glms_vec3_negate(glms_vec3_mul(out->normal, gm_half_sides(shape)));
    out->s = gm_vec(fabsf(out->normal.z), fabsf(out->normal.x), fabsf(out->normal.y));
    out->t = gm_vec(out->s.z, out->s.x, out->s.y);
    gm_set_rectangle(out, s.x + s.y + s.z, t.x + t.y + t.z, smooth * GM_EXACT_SHARE);
}

const gm_shape_ops GM_KERNEL(gm_box_ops) = {find_axis, support_points, supporting_face};
