/* A sphere touches each face at its closest point. */
#include "contact/escape.h"

static void escape(const gm_shape *shape, const gm_wide_triangle *faces, unsigned lanes, gm_escape *best)
{
    (void)lanes;
    gm_wide3 closest = gm_closest_on_border(*faces);
    gm_wide3 aside = gm_along(closest, best->axis, shape->radius - best->depth);
    gm_mask by_face = gm_over_triangle(*faces, gm_triangle_normal(*faces), gm_splat3(gm_vec(0, 0, 0))) |
                      (gm_dot(aside, aside) <= GM_ROUND_SLOPE * GM_ROUND_SLOPE * shape->radius * shape->radius);
    gm_wide distance = gm_sqrt(gm_dot(closest, closest) + GM_TINY);
    gm_take_escape(best, ~by_face, gm_scale(closest, -1 / distance), shape->radius - distance);
}

static void corners(const gm_shape *shape, float top, gm_candidates *out)
{
    gm_add_corner(out, glms_vec3_scale(out->normal, -shape->radius), top);
}

/* It needs no outline: its one corner is over the face that gave the normal. */
const gm_shape_rules GM_KERNEL(gm_sphere_rules) = {escape, corners, NULL};
