#include "math/convex.h"

/* Each axis shrinks by its own share. Users' boxes often land with an edge exactly on a seam, where
 * two normals are equally true; shares with no simple ratio break that tie. */
static const double SHARE[3] = {1.1370, 1.2913, 1};

static double less(double length, double amount) { return amount < 0.99 * length ? length - amount : 0.01 * length; }

/* Scales towards the mean of the vertices, as the middle of the box need not be inside. */
static void shrink_hull(gm_convex *shape, double amount)
{
    for (int axis = 0; axis < 3; axis++) {
        double mean = shape->centre.raw[axis] * shape->scale.raw[axis];
        double room = shape->core.raw[axis] - fabs(mean);
        double kept = room > 0 ? less(room, amount * SHARE[axis]) / room : 1;
        shape->scale.raw[axis] *= kept;
        shape->core.raw[axis] *= kept;
        shape->frame.origin = gm_dalong(shape->frame.origin, shape->frame.axis[axis], mean * (1 - kept));
    }
}

void gm_convex_shrink(gm_convex *shape, double amount)
{
    if (shape->kind == GM_HULL) {
        shrink_hull(shape, amount);
    } else if (shape->kind == GM_BOX || shape->kind == GM_CYLINDER) {
        double y_share = SHARE[shape->kind == GM_BOX];
        shape->core = gm_dvec_of(less(shape->core.x, amount * SHARE[0]), less(shape->core.y, amount * y_share),
                                 less(shape->core.z, amount * SHARE[2]));
    } else {
        shape->convex_radius = less(shape->convex_radius, amount);
    }
}
