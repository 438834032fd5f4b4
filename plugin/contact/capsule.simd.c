/* A capsule is all within its radius of a core along z. */
#include "contact/shape_ops.h"

/* Whether the core passes through each face, given the penetration along their planes and their counter-clockwise
 * normals. */
GM_INLINE gm_mask core_crosses(const gm_convex *shape, gm_wide_triangle faces, gm_wide3 normal,
                               const gm_penetration *face)
{
    gm_wide3 crossing = {gm_splat(0), gm_splat(0), gm_dot(face->axis, faces.a) / face->axis.z};
    return (gm_abs(crossing.z) <= gm_half_length(shape)) & gm_over_triangle(faces, normal, crossing);
}

/* The axis runs from the face's closest point to the core. Where the core touches the face there is no such direction,
 * so separating axes are tried. */
static void find_axis(const gm_convex *shape, const gm_wide_triangle *faces, unsigned lanes, gm_penetration *best)
{
    gm_wide_triangle t = *faces;
    float half = gm_half_length(shape), radius = gm_radius(shape), aside = GM_ANGLE_TOLERANCE * radius;
    gm_wide3 normal = gm_triangle_normal(t),
             end = {gm_splat(0), gm_splat(0), gm_negate_if(best->axis.z > 0, gm_splat(half))};
    gm_wide3 step = gm_shorter(gm_shorter(gm_core_to_edge(half, t.a, t.b), gm_core_to_edge(half, t.b, t.c)),
                               gm_core_to_edge(half, t.c, t.a));
    gm_wide squared = gm_dot(step, step), height = radius - best->depth;
    gm_mask by_face =
        (height >= -aside) & (gm_over_triangle(t, normal, end) | (squared <= height * height + aside * aside));
    gm_mask deep = ~by_face & (core_crosses(shape, t, normal, best) | (squared <= aside * aside));
    gm_wide distance = gm_sqrt(squared + GM_TINY);
    gm_take_axis(best, ~(by_face | deep), gm_scale(step, -1 / distance), radius - distance);
    if (gm_bits(deep) & lanes) {
        gm_penetration sideways = gm_no_axis();
        gm_try_side_axes(&sideways, t, radius);
        gm_take_axis(best, deep & (sideways.depth < best->depth), sideways.axis, sideways.depth);
    }
}

static void support_points(const gm_convex *shape, float top, gm_point_buffer *out)
{
    vec3s below = glms_vec3_scale(out->normal, -gm_radius(shape));
    float half = gm_half_length(shape);
    /* Ends that are too near to be two points give the lower one. */
    if (half > out->spacing || out->normal.z >= 0)
        gm_add_support_point(out, gm_vec(below.x, below.y, below.z - half), top);
    if (half > out->spacing || out->normal.z < 0)
        gm_add_support_point(out, gm_vec(below.x, below.y, below.z + half), top);
}

static void supporting_face(const gm_convex *shape, vec3s up, float smooth, gm_supporting_face *out)
{
    vec3s below = glms_vec3_scale(up, -gm_radius(shape));
    if (gm_stands_on_end(up)) {
        below.z -= copysignf(gm_half_length(shape), up.z);
        gm_set_line(out, below, up, gm_perpendicular(up), 0, gm_radius(shape), smooth);
    } else {
        gm_set_line(out, below, glms_vec3_normalize(gm_vec(up.x, up.y, 0)), gm_vec(0, 0, 1), gm_half_length(shape),
                    gm_radius(shape), smooth);
    }
}

const gm_shape_ops GM_KERNEL(gm_capsule_ops) = {find_axis, support_points, supporting_face};
