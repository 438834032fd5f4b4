/* A true cylinder about z. Only its rim against an edge has no axis in closed form. */
#include "contact/escape.h"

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

GM_INLINE rim_view view_rim(const gm_shape *shape, gm_wide3 from, gm_wide3 to, gm_mask lanes)
{
    gm_wide3 edge = gm_unit(gm_sub(to, from));
    gm_wide3 across = gm_unit((gm_wide3){-edge.y, edge.x, gm_splat(0)}), outward = gm_cross(edge, across);
    gm_wide x = gm_dot(across, from), y = gm_dot(outward, from);
    return (rim_view){gm_negate3_if(x < 0, across),
                      gm_negate3_if(y < 0, outward),
                      gm_abs(x),
                      gm_abs(y) - outward.z * shape->half_length,
                      gm_abs(edge.z) * shape->radius,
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

GM_INLINE void try_rim(gm_escape *best, const gm_shape *shape, gm_wide_triangle t, const rim_view *rim)
{
    gm_wide3 axis = gm_along(gm_scale(rim->across, rim->minor * rim->cosine), rim->outward, shape->radius * rim->sine);
    gm_wide a = gm_dot(axis, t.a), b = gm_dot(axis, t.b), c = gm_dot(axis, t.c);
    gm_wide flat = axis.x * axis.x + axis.y * axis.y;
    gm_try_axis(best, axis, gm_sqrt(flat + axis.z * axis.z), gm_min3(a, b, c), gm_max3(a, b, c),
                gm_sqrt(flat) * shape->radius + gm_abs(axis.z) * shape->half_length);
}

static void escape(const gm_shape *shape, const gm_wide_triangle *faces, unsigned lanes, gm_escape *best)
{
    gm_wide_triangle t = *faces;
    gm_escape other = gm_no_escape();
    gm_try_axis(&other, gm_splat3(gm_vec(0, 0, 1)), gm_splat(1), gm_min3(t.a.z, t.b.z, t.c.z),
                gm_max3(t.a.z, t.b.z, t.c.z), gm_splat(shape->half_length));
    gm_try_side_axes(&other, t, shape->radius);
    gm_try_radial_axis(&other, t, t.a.x, t.a.y, shape->radius);
    gm_try_radial_axis(&other, t, t.b.x, t.b.y, shape->radius);
    gm_try_radial_axis(&other, t, t.c.x, t.c.y, shape->radius);
    gm_mask near = (other.depth >= 0) & gm_mask_of(lanes);
    if (gm_any(near)) {
        rim_view rims[3] = {view_rim(shape, t.a, t.b, near), view_rim(shape, t.b, t.c, near),
                            view_rim(shape, t.c, t.a, near)};
        gm_escape by_rim = gm_no_escape();
        for (int step = 0; step < MOST_RIM_STEPS && gm_any(rims[0].moving | rims[1].moving | rims[2].moving); step++)
            for (int i = 0; i < 3; i++)
                approach_rim(&rims[i], shape->radius);
        for (int i = 0; i < 3; i++)
            try_rim(&by_rim, shape, t, &rims[i]);
        gm_prefer_face(shape, &other, &by_rim);
    }
    gm_prefer_face(shape, best, &other);
}

/* On its end it stands on four points that turn with it, so that they never jump, and on its lowest. */
static void corners(const gm_shape *shape, float top, gm_candidates *out)
{
    vec3s up = out->normal;
    float radius = shape->radius, end = -copysignf(shape->half_length, up.z), tilt = sqrtf(up.x * up.x + up.y * up.y);
    float to_rim = -radius / (tilt + GM_TINY_LENGTH);
    if (!gm_stands_on_end(up)) {
        gm_add_corner(out, gm_vec(up.x * to_rim, up.y * to_rim, end), top);
        gm_add_corner(out, gm_vec(up.x * to_rim, up.y * to_rim, -end), top);
        return;
    }
    gm_add_corner(out, gm_vec(radius, 0, end), top);
    gm_add_corner(out, gm_vec(-radius, 0, end), top);
    gm_add_corner(out, gm_vec(0, radius, end), top);
    gm_add_corner(out, gm_vec(0, -radius, end), top);
    if (tilt - gm_maxf(fabsf(up.x), fabsf(up.y)) > 4 * GM_ROUNDING)
        gm_add_corner(out, gm_vec(up.x * to_rim, up.y * to_rim, end), top);
}

static void outline(const gm_shape *shape, vec3s up, float smooth, gm_outline *out)
{
    if (!gm_stands_on_end(up)) {
        vec3s inward = glms_vec3_normalize(gm_vec(up.x, up.y, 0));
        gm_outline_line(out, glms_vec3_scale(inward, -shape->radius), inward, gm_vec(0, 0, 1), shape->half_length,
                        shape->radius, smooth);
        return;
    }
    out->normal = gm_vec(0, 0, copysignf(1, up.z));
    out->centre = glms_vec3_scale(out->normal, -shape->half_length);
    out->s = gm_vec(1, 0, 0);
    out->t = gm_vec(0, 1, 0);
    out->half_s = out->half_t = shape->radius;
    out->radius = shape->radius + smooth * GM_EXACT_SHARE;
    out->merge = 0;
    out->side_count = 0;
}

const gm_shape_rules GM_KERNEL(gm_cylinder_rules) = {escape, corners, outline};
