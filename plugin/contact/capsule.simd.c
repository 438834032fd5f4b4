/* A capsule is all within its radius of a core along z. */
#include "contact/escape.h"

/* Whether the core passes through each face, given the faces' escapes and their counter-clockwise normals. */
GM_INLINE gm_mask core_crosses(const gm_shape *shape, gm_wide_triangle faces, gm_wide3 normal, const gm_escape *face)
{
    gm_wide3 crossing = {gm_splat(0), gm_splat(0), gm_dot(face->axis, faces.a) / face->axis.z};
    return (gm_abs(crossing.z) <= shape->half_length) & gm_over_triangle(faces, normal, crossing);
}

static void escape(const gm_shape *shape, const gm_wide_triangle *faces, unsigned lanes, gm_escape *best)
{
    gm_wide_triangle t = *faces;
    float half = shape->half_length, radius = shape->radius, aside = GM_ROUND_SLOPE * radius;
    gm_wide3 normal = gm_triangle_normal(t), end = {gm_splat(0), gm_splat(0), gm_against(best->axis.z, half)};
    gm_wide3 step = gm_shorter(gm_shorter(gm_core_to_edge(half, t.a, t.b), gm_core_to_edge(half, t.b, t.c)),
                               gm_core_to_edge(half, t.c, t.a));
    gm_wide squared = gm_dot(step, step), height = radius - best->depth;
    gm_mask by_face =
        (height >= -aside) & (gm_over_triangle(t, normal, end) | (squared <= height * height + aside * aside));
    gm_mask deep = ~by_face & (core_crosses(shape, t, normal, best) | (squared <= aside * aside));
    gm_wide distance = gm_sqrt(squared + GM_TINY);
    gm_take_escape(best, ~(by_face | deep), gm_scale(step, -1 / distance), radius - distance);
    if (gm_bits(deep) & lanes) {
        gm_escape sideways = gm_no_escape();
        gm_try_side_axes(&sideways, t, radius);
        gm_take_escape(best, deep & (sideways.depth < best->depth), sideways.axis, sideways.depth);
    }
}

static void corners(const gm_shape *shape, float top, gm_candidates *out)
{
    vec3s below = glms_vec3_scale(out->normal, -shape->radius);
    gm_add_corner(out, gm_vec(below.x, below.y, below.z - shape->half_length), top);
    if (shape->half_length > out->spacing)
        gm_add_corner(out, gm_vec(below.x, below.y, below.z + shape->half_length), top);
}

static void outline(const gm_shape *shape, vec3s up, float smooth, gm_outline *out)
{
    vec3s below = glms_vec3_scale(up, -shape->radius);
    if (gm_stands_on_end(up)) {
        below.z -= copysignf(shape->half_length, up.z);
        gm_outline_line(out, below, up, gm_square_to(up), 0, shape->radius, smooth);
    } else {
        gm_outline_line(out, below, glms_vec3_normalize(gm_vec(up.x, up.y, 0)), gm_vec(0, 0, 1), shape->half_length,
                        shape->radius, smooth);
    }
}

const gm_shape_rules GM_KERNEL(gm_capsule_rules) = {escape, corners, outline};
