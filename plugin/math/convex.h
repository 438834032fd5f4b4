/* The one convex shape type, for contacts and casts, and its support function. */
#ifndef GM_MATH_CONVEX_H
#define GM_MATH_CONVEX_H

#include "math/wide3.h"

#include <float.h>
#include <stddef.h>

typedef enum gm_convex_kind { GM_SPHERE, GM_CAPSULE, GM_BOX, GM_CYLINDER, GM_HULL } gm_convex_kind;

/* A hull's vertices in the shape's frame, as rows of x, y and z that lie `stride` floats apart. Each
 * row is padded to a multiple of eight with copies of a real vertex. */
typedef struct gm_hull {
    const float *x;
    size_t stride;
    int count;
} gm_hull;

/* All the points within `convex_radius` of a core. A sphere's core is a point and a capsule's a segment along z. The
 * other kinds are all core, and a cylinder too runs along z. */
typedef struct gm_convex {
    gm_convex_kind kind;
    gm_frame frame; /* in a mesh's stored coordinates; its origin is the middle of the core's box */
    gm_dvec core;   /* half the sides of that box */
    double convex_radius;
    gm_hull hull;
    gm_dvec scale; /* of the hull's vertices and of `centre`: 1 until the shape is shrunk */
    vec3s centre;  /* a point well inside: the mean of a hull's vertices, and otherwise zero */
} gm_convex;

GM_INLINE gm_convex gm_convex_of(gm_convex_kind kind, gm_frame frame, vec3s core, float convex_radius)
{
    return (gm_convex){kind, frame, gm_widen(core), convex_radius, .scale = {{1, 1, 1}}};
}

GM_INLINE gm_convex gm_convex_of_hull(gm_frame frame, vec3s half, gm_hull hull, vec3s centre)
{
    return (gm_convex){GM_HULL, frame, gm_widen(half), 0, hull, {{1, 1, 1}}, centre};
}

GM_INLINE bool gm_is_rounded(gm_convex_kind kind) { return kind == GM_SPHERE || kind == GM_CAPSULE; }

/* Half the sides of the whole shape's box. */
GM_INLINE vec3s gm_half_sides(const gm_convex *shape)
{
    return glms_vec3_adds(gm_narrow(shape->core), (float)shape->convex_radius);
}

/* Of a sphere, capsule or cylinder. A capsule's length leaves out its caps. */
GM_INLINE float gm_radius(const gm_convex *shape) { return (float)(shape->core.x + shape->convex_radius); }
GM_INLINE float gm_half_length(const gm_convex *shape) { return (float)shape->core.z; }

/* No point of the shape is farther from its origin. */
GM_INLINE float gm_bounding_radius(const gm_convex *shape)
{
    vec3s half = gm_half_sides(shape);
    return gm_is_rounded(shape->kind) ? half.z : glms_vec3_norm(half);
}

/* The least of the three half sides. */
GM_INLINE double gm_least_half_side(const gm_convex *shape)
{
    double least = shape->core.x < shape->core.y ? shape->core.x : shape->core.y;
    return (shape->core.z < least ? shape->core.z : least) + shape->convex_radius;
}

/* A scale for tolerances: no less than the bounding radius, and needs no square root. */
GM_INLINE double gm_convex_size(const gm_convex *shape)
{
    return shape->core.x + shape->core.y + shape->core.z + shape->convex_radius;
}

/* Takes `amount`, or a little more, off every side. A thin side loses nearly all it has. */
void gm_convex_shrink(gm_convex *shape, double amount);

GM_INLINE vec3s gm_hull_vertex(const gm_hull *hull, int i)
{
    return gm_vec(hull->x[i], hull->x[hull->stride + (size_t)i], hull->x[2 * hull->stride + (size_t)i]);
}

/* gm_support, gm_core_support and gm_hull_support take one direction in double. */
#define NAME(name) gm_##name
#define VECTOR gm_dvec
#define NUMBER double
#define CONSTANT(x) (double)(x)
#define SIGNED_AS(size, sign) copysign(size, sign)
#define LENGTH(squared) sqrt((squared) + DBL_MIN)
#define SELECT(test, yes, no) ((test) ? (yes) : (no))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#include "math/support_template.h"

/* gm_wide_support and so on take a direction in each lane, in floats. */
#define NAME(name) gm_wide_##name
#define VECTOR gm_wide3
#define NUMBER gm_wide
#define CONSTANT(x) gm_splat((float)(x))
#define SIGNED_AS(size, sign) gm_negate_if((sign) < 0, size)
#define LENGTH(squared) gm_sqrt((squared) + GM_TINY)
#define SELECT(test, yes, no) gm_select(test, yes, no)
#define GREATER(a, b) gm_max(a, b)
#include "math/support_template.h"

/* How far the shape reaches from its origin along a unit `direction` of the outer frame. */
GM_INLINE double gm_support_distance(const gm_convex *shape, gm_dvec direction)
{
    gm_dvec own = gm_direction_into(&shape->frame, direction);
    return gm_ddot(gm_core_support(shape, own), own) + shape->convex_radius;
}

#endif
