/* A true cylinder about z. Only its rim against an edge has no axis in closed form. */
#include "contact/shape_ops.h"

enum { MOST_RIM_STEPS = 16 };

/* A step that turns by less than this leaves an error far smaller still. */
#define RIM_SETTLED 2e-3f

/* Seen along an edge, a rim is an ellipse with half axes `radius` and `minor`, and the edge is the point (x, y)
 * from its centre, with x >= 0 and y growing away from the cylinder. */
typedef struct rim_view {
    gm_wide3 across, outward;
    gm_wide x, y, minor;
    gm_wide cosine, sine; /* of the nearest point of the ellipse */
    gm_mask moving;
} rim_view;

GM_INLINE rim_view view_rim(const gm_convex *shape, gm_wide3 from, gm_wide3 to, gm_mask lanes)
{
    gm_wide3 edge = gm_unit(gm_sub(to, from));
    gm_wide3 across = gm_unit((gm_wide3){-edge.y, edge.x, gm_splat(0)}), outward = gm_cross(edge, across);
    gm_wide x = gm_dot(across, from), y = gm_dot(outward, from);
    return (rim_view){gm_negate3_if(x < 0, across),
                      gm_negate3_if(y < 0, outward),
                      gm_abs(x),
                      gm_abs(y) - outward.z * gm_half_length(shape),
                      gm_abs(edge.z) * gm_radius(shape),
                      gm_splat(0),
                      gm_splat(1),
                      lanes};
}

/* Newton's step on the tangent of the ellipse's angle. The equation is convex there, so it never overshoots. */
GM_INLINE void approach_rim(rim_view *rim, float radius)
{
    gm_wide focus = radius * radius - rim->minor * rim->minor,
            tiny = gm_splat(GM_ROUNDING * GM_ROUNDING * radius * radius);
    gm_wide cosine = gm_max(radius * rim->x - focus * rim->cosine * rim->cosine * rim->cosine, tiny);
    gm_wide sine = gm_max(rim->minor * rim->y + focus * rim->sine * rim->sine * rim->sine, tiny);
    gm_wide per_length = 1 / gm_sqrt(cosine * cosine + sine * sine + GM_TINY);
    cosine = gm_select(rim->moving, cosine * per_length, rim->cosine);
    sine = gm_select(rim->moving, sine * per_length, rim->sine);
    /* Once past the end of the rim's outer half, there is no nearest point on it. */
    rim->moving &= (gm_abs(cosine * rim->sine - sine * rim->cosine) > RIM_SETTLED * sine) & (sine > RIM_SETTLED);
    rim->cosine = cosine;
    rim->sine = sine;
}

GM_INLINE void try_rim(gm_penetration *best, const gm_convex *shape, gm_wide_triangle t, const rim_view *rim)
{
    gm_wide3 axis =
        gm_along(gm_scale(rim->across, rim->minor * rim->cosine), rim->outward, gm_radius(shape) * rim->sine);
    gm_wide a = gm_dot(axis, t.a), b = gm_dot(axis, t.b), c = gm_dot(axis, t.c);
    gm_wide flat = axis.x * axis.x + axis.y * axis.y;
    gm_try_axis(best, axis, gm_sqrt(flat + axis.z * axis.z), gm_min3(a, b, c), gm_max3(a, b, c),
                gm_sqrt(flat) * gm_radius(shape) + gm_abs(axis.z) * gm_half_length(shape));
}

static void find_axis(const gm_convex *shape, const gm_wide_triangle *faces, unsigned lanes, gm_penetration *best)
{
    gm_wide_triangle t = *faces;
    gm_penetration other = gm_no_axis();
    gm_try_axis(&other, gm_splat3(gm_vec(0, 0, 1)), gm_splat(1), gm_min3(t.a.z, t.b.z, t.c.z),
                gm_max3(t.a.z, t.b.z, t.c.z), gm_splat(gm_half_length(shape)));
    gm_try_side_axes(&other, t, gm_radius(shape));
    gm_try_radial_axis(&other, t, t.a.x, t.a.y, gm_radius(shape));
    gm_try_radial_axis(&other, t, t.b.x, t.b.y, gm_radius(shape));
    gm_try_radial_axis(&other, t, t.c.x, t.c.y, gm_radius(shape));
    gm_mask near = (other.depth >= 0) & gm_mask_of(lanes);
    if (gm_any(near)) {
        rim_view rims[3] = {view_rim(shape, t.a, t.b, near), view_rim(shape, t.b, t.c, near),
                            view_rim(shape, t.c, t.a, near)};
        gm_penetration by_rim = gm_no_axis();
        for (int step = 0; step < MOST_RIM_STEPS && gm_any(rims[0].moving | rims[1].moving | rims[2].moving); step++)
            for (int i = 0; i < 3; i++)
                approach_rim(&rims[i], gm_radius(shape));
        for (int i = 0; i < 3; i++)
            try_rim(&by_rim, shape, t, &rims[i]);
        gm_prefer_face(shape, &other, &by_rim);
    }
    gm_prefer_face(shape, best, &other);
}

/* On its end it stands on its lowest point and four more. Those are fixed to the rim: points that followed the tilt
 * would jump about as a standing cylinder settles. */
static void support_points(const gm_convex *shape, float top, gm_point_buffer *out)
{
    vec3s up = out->normal;
    float radius = gm_radius(shape), end = -copysignf(gm_half_length(shape), up.z),
          tilt = sqrtf(up.x * up.x + up.y * up.y);
    float to_rim = -radius / (tilt + GM_TINY_LENGTH);
    if (!gm_stands_on_end(up)) {
        gm_add_support_point(out, gm_vec(up.x * to_rim, up.y * to_rim, end), top);
        gm_add_support_point(out, gm_vec(up.x * to_rim, up.y * to_rim, -end), top);
        return;
    }
    gm_add_support_point(out, gm_vec(radius, 0, end), top);
    gm_add_support_point(out, gm_vec(-radius, 0, end), top);
    gm_add_support_point(out, gm_vec(0, radius, end), top);
    gm_add_support_point(out, gm_vec(0, -radius, end), top);
    if (tilt - gm_maxf(fabsf(up.x), fabsf(up.y)) > GM_ROUNDING)
        gm_add_support_point(out, gm_vec(up.x * to_rim, up.y * to_rim, end), top);
}

static void supporting_face(const gm_convex *shape, vec3s up, float smooth, gm_supporting_face *out)
{
    if (!gm_stands_on_end(up)) {
        vec3s inward = glms_vec3_normalize(gm_vec(up.x, up.y, 0));
        gm_set_line(out, glms_vec3_scale(inward, -gm_radius(shape)), inward, gm_vec(0, 0, 1), gm_half_length(shape),
                    gm_radius(shape), smooth);
        return;
    }
    out->normal = gm_vec(0, 0, copysignf(1, up.z));
    out->centre = glms_vec3_scale(out->normal, -gm_half_length(shape));
    out->s = gm_vec(1, 0, 0);
    out->t = gm_vec(0, 1, 0);
    out->half_s = out->half_t = gm_radius(shape);
    out->radius = gm_radius(shape) + smooth * GM_EXACT_SHARE;
    out->merge = 0;
    out->side_count = 0;
}

const gm_shape_ops GM_KERNEL(gm_cylinder_ops) = {find_axis, support_points, supporting_face};
