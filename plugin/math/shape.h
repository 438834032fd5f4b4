/* A convex shape, placed in a mesh's stored coordinates. */
#ifndef GM_MATH_SHAPE_H
#define GM_MATH_SHAPE_H

#include "math/vector.h"

#include <stddef.h>

typedef enum gm_shape_kind {
    GM_SHAPE_SPHERE,
    GM_SHAPE_CAPSULE,
    GM_SHAPE_BOX,
    GM_SHAPE_CYLINDER,
    GM_SHAPE_HULL
} gm_shape_kind;

/* A hull's vertices in the shape's frame, as rows of x, y and z that lie `stride` floats apart. Each
 * row is padded to a multiple of eight with copies of a real vertex. */
typedef struct gm_hull {
    const float *x;
    size_t stride;
    int count;
} gm_hull;

typedef struct gm_shape {
    gm_shape_kind kind;
    gm_frame frame;    /* its origin is the middle of the shape's own box */
    vec3s half;        /* half the sides of that box */
    float radius;      /* of a sphere, capsule or cylinder */
    float half_length; /* of a capsule's core or a cylinder, along z */
    vec3s inside;      /* a point well inside the shape: zero but for a hull */
    gm_hull hull;
} gm_shape;

/* No point of the shape is farther from its origin. */
GM_INLINE float gm_shape_radius(const gm_shape *shape)
{
    return shape->kind == GM_SHAPE_SPHERE || shape->kind == GM_SHAPE_CAPSULE ? shape->half.z
                                                                             : glms_vec3_norm(shape->half);
}

#endif
