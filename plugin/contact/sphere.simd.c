/* A sphere stands on one point. */
#include "contact/escape.h"

static void corners(const gm_shape *shape, float top, gm_candidates *out)
{
    gm_add_corner(out, glms_vec3_scale(out->normal, -shape->radius), top);
}

/* Its first escapes are already its shortest, and its one corner is over the face that gave the normal. */
const gm_shape_rules GM_KERNEL(gm_sphere_rules) = {.corners = corners};
