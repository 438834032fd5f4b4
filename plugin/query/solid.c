#include "query/solid.h"

/* Each axis shrinks by its own share. Users' boxes often land with an edge exactly on a seam, where
 * two normals are equally true; shares with no simple ratio break that tie. */
static const double SHARE[3] = {1.1370, 1.2913, 1};

gm_solid gm_solid_of(const gm_shape *shape)
{
    gm_solid solid = {.kind = shape->kind, .frame = shape->frame, .scale = {{1, 1, 1}}};
    if (shape->kind == GM_SHAPE_SPHERE || shape->kind == GM_SHAPE_CAPSULE) {
        solid.round = shape->radius;
        solid.half.z = shape->kind == GM_SHAPE_CAPSULE ? shape->half_length : 0;
    } else {
        solid.half = gm_widen(shape->half);
    }
    solid.hull = shape->hull;
    solid.inside = shape->inside;
    return solid;
}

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

gm_solid gm_solid_shrunk(const gm_solid *solid, double amount)
{
    gm_solid small = *solid;
    if (solid->kind == GM_SHAPE_HULL) {
        shrink_hull(&small, amount);
    } else if (solid->kind == GM_SHAPE_BOX || solid->kind == GM_SHAPE_CYLINDER) {
        for (int axis = 0; axis < 3; axis++)
            small.half.raw[axis] = less(solid->half.raw[axis], amount * SHARE[axis]);
        if (solid->kind == GM_SHAPE_CYLINDER)
            small.half.y = small.half.x;
    } else {
        small.round = less(solid->round, amount);
    }
    return small;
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
