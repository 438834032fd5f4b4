/* A convex shape in double precision that can be shrunk: what casts move. */
#ifndef GM_QUERY_SOLID_H
#define GM_QUERY_SOLID_H

#include "math/shape.h"

/* A core (point, segment, box, cylinder or hull) and everything within `round` of it. */
typedef struct gm_solid {
    gm_shape_kind kind;
    gm_frame frame; /* its origin is the middle of the core's box */
    gm_dvec half;   /* half the sides of that box */
    double round;
    gm_hull hull;
    vec3s inside;  /* the mean of the hull's vertices */
    gm_dvec scale; /* of both */
} gm_solid;

/* No less than the length, and cheaper. */
GM_INLINE double gm_dsize(gm_dvec v) { return fabs(v.x) + fabs(v.y) + fabs(v.z); }

/* The core's box with the rounding: half its least side, and at least half its diagonal. */
GM_INLINE double gm_solid_inner(const gm_solid *solid)
{
    double least = solid->half.x < solid->half.y ? solid->half.x : solid->half.y;
    return (solid->half.z < least ? solid->half.z : least) + solid->round;
}
GM_INLINE double gm_solid_outer(const gm_solid *solid)
{
    return solid->half.x + solid->half.y + solid->half.z + solid->round;
}

GM_INLINE void gm_solid_set(gm_solid *solid, const gm_shape *shape)
{
    bool rounded = shape->kind == GM_SHAPE_SPHERE || shape->kind == GM_SHAPE_CAPSULE;
    solid->kind = shape->kind;
    solid->frame = shape->frame;
    solid->half = rounded ? gm_dvec_of(0, 0, shape->half_length) : gm_widen(shape->half);
    solid->round = rounded ? shape->radius : 0;
    solid->hull = shape->hull;
    solid->inside = shape->inside;
    solid->scale = gm_dvec_of(1, 1, 1);
}

/* Takes `amount`, or a little more, off every side. A thin side loses nearly all it has. */
void gm_solid_shrink(gm_solid *solid, double amount);

gm_dvec gm_hull_support(const gm_solid *solid, gm_dvec direction);

/* The core's farthest point along `direction`; both are in the solid's own frame. */
GM_INLINE gm_dvec gm_solid_support(const gm_solid *solid, gm_dvec direction)
{
    if (solid->kind == GM_SHAPE_HULL)
        return gm_hull_support(solid, direction);
    gm_dvec half = solid->half;
    double z = copysign(half.z, direction.z);
    if (solid->kind != GM_SHAPE_CYLINDER)
        return gm_dvec_of(copysign(half.x, direction.x), copysign(half.y, direction.y), z);
    double across = sqrt(direction.x * direction.x + direction.y * direction.y);
    double out = across > 0 ? half.x / across : 0;
    return gm_dvec_of(direction.x * out, direction.y * out, z);
}

/* How far the solid reaches from its origin along a unit `direction` of the outer frame. */
GM_INLINE double gm_solid_reach(const gm_solid *solid, gm_dvec direction)
{
    gm_dvec own = gm_direction_into(&solid->frame, direction);
    return gm_ddot(gm_solid_support(solid, own), own) + solid->round;
}

#endif
