#include "query/solid.h"

/* Each axis shrinks by its own share. Users' boxes often land with an edge exactly on a seam, where
 * two normals are equally true; shares with no simple ratio break that tie. */
static const double SHARE[3] = {1.1370, 1.2913, 1};

static double less(double length, double amount) { return amount < 0.99 * length ? length - amount : 0.01 * length; }

/* Scales towards the mean of the vertices, as the middle of the box need not be inside. */
static void shrink_hull(gm_solid *solid, double amount)
{
    for (int axis = 0; axis < 3; axis++) {
        double mean = solid->inside.raw[axis] * solid->scale.raw[axis];
        double room = solid->half.raw[axis] - fabs(mean);
        double kept = room > 0 ? less(room, amount * SHARE[axis]) / room : 1;
        solid->scale.raw[axis] *= kept;
        solid->half.raw[axis] *= kept;
        solid->frame.origin = gm_dalong(solid->frame.origin, solid->frame.axis[axis], mean * (1 - kept));
    }
}

void gm_solid_shrink(gm_solid *solid, double amount)
{
    if (solid->kind == GM_SHAPE_HULL) {
        shrink_hull(solid, amount);
    } else if (solid->kind == GM_SHAPE_BOX || solid->kind == GM_SHAPE_CYLINDER) {
        double y_share = SHARE[solid->kind == GM_SHAPE_BOX];
        solid->half = gm_dvec_of(less(solid->half.x, amount * SHARE[0]), less(solid->half.y, amount * y_share),
                                 less(solid->half.z, amount * SHARE[2]));
    } else {
        solid->round = less(solid->round, amount);
    }
}

gm_dvec gm_hull_support(const gm_solid *solid, gm_dvec direction)
{
    const float *x = solid->hull.x, *y = x + solid->hull.stride, *z = y + solid->hull.stride;
    gm_dvec scale = solid->scale;
    gm_dvec weight = gm_dvec_of(direction.x * scale.x, direction.y * scale.y, direction.z * scale.z);
    double most = -INFINITY;
    int best = 0;
    for (int i = 0; i < solid->hull.count; i++) {
        double along = gm_ddot(weight, gm_dvec_of(x[i], y[i], z[i]));
        best = along > most ? i : best;
        most = along > most ? along : most;
    }
    return gm_dvec_of(x[best] * scale.x, y[best] * scale.y, z[best] * scale.z);
}
