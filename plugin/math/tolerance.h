/* The tolerances of contacts and queries, each relative to a stated length. */
#ifndef GM_MATH_TOLERANCE_H
#define GM_MATH_TOLERANCE_H

#include "math/vector.h"

/* What a few float operations lose, relative to their largest operand. */
#define GM_ROUNDING 5e-7f

/* Steps and cracks below this are not features: a tenth of the depth at which ODE's bodies usually rest. */
#define GM_SMOOTH_LENGTH 1e-4f

/* The same for a small shape, relative to its radius. */
#define GM_SMOOTH_FRACTION 1e-3f

/* A face's far corners may leave a plane by this share of their distance, which is a normal's own rounding. */
#define GM_SMOOTH_SLOPE 4e-6f

/* The share of the smooth length that only rounding explains, and how many smooth lengths keep two contacts apart. */
#define GM_EXACT_SHARE 0.125f
#define GM_POINT_SPACING 4.0f

/* In radians: normals nearer than this are one, so an axis over a very gentle crest counts as the face's own. */
#define GM_ANGLE_TOLERANCE 1e-3f

/* On a surface too rough or curved to follow face by face, normals within 15 degrees are one. */
#define GM_SIMILAR_COSINE 0.966f
#define GM_SIMILAR_SINE 0.259f

/* Shapes beyond these sizes touch nothing, as fourth powers of lengths must fit in a float. */
#define GM_MIN_SHAPE_RADIUS 1e-7f
#define GM_MAX_SHAPE_RADIUS 1e7f

/* Keeps a divisor above zero without changing any that matters. */
#define GM_TINY 1e-36f
#define GM_TINY_LENGTH 1e-17f

/* The height of the smallest feature that a shape of this radius feels at `centre`, in stored coordinates. */
GM_INLINE float gm_smooth_length(float radius, vec3s centre)
{
    float reach = gm_maxf(gm_maxf(fabsf(centre.x), fabsf(centre.y)), fabsf(centre.z)) + 8 * radius;
    return gm_maxf(gm_minf(GM_SMOOTH_LENGTH, GM_SMOOTH_FRACTION * radius), GM_ROUNDING * reach);
}

/* The rest say what the build takes for equal, flat or thin. */

/* Rounding to float moves a coordinate by at most this share of its size. */
#define GM_FLOAT_ROUNDING 0x1p-24

/* Below this, the square of a face's normal underflows in float, so the face counts as a line. */
#define GM_LEAST_NORMAL 1e-18

/* The default weld closes a crack narrower than this share of the shortest edge at either vertex, and
 * than a length that no real step or slot is below. */
#define GM_CRACK_SHARE 0x1p-8f
#define GM_CRACK_WIDEST 5e-4f

/* It also closes what two ulps explain, up to this share of that edge. */
#define GM_CRACK_ROUNDING 0x1p-22f
#define GM_CRACK_ROUNDING_SHARE 0x1p-4f

/* A tile keeps its neighbours' faces that come within this share of its size. */
#define GM_BORDER_SHARE 0x1p-8

/* A vertex is on a plane within this many roundings: its own, the plane's, and one of a transform. */
#define GM_PLANE_ROUNDINGS 3

/* A face's longest edge over its height. */
#define GM_SLIVER_ASPECT 100
#define GM_NARROW_ASPECT 16

/* A face is thin if rounding can tilt it by the first angle, or by the second if it is also narrow. */
#define GM_THIN_TILT 0x1p-6
#define GM_NARROW_TILT 0x1p-13

/* Below this many roundings in height, a float kernel cannot tell which way round a face runs. */
#define GM_NEEDLE_ROUNDINGS 16

/* An edge is shown as a seam if a face this near and this parallel carries on beyond it. */
#define GM_SEAM_ROUNDINGS 32
#define GM_SEAM_TILT 1e-3

/* How far rounding moves a point along `normal`, times that normal's length, if its coordinates are
 * as large as `size`. A level floor stays exact however wide it is, but for a trace of the other axes
 * that a quarter turn leaves behind. */
GM_INLINE double gm_rounding_along(gm_dvec normal, vec3s size)
{
    gm_dvec weight = gm_dvec_of(fabs(normal.x), fabs(normal.y), fabs(normal.z));
    double trace = (weight.x + weight.y + weight.z) * (size.x + size.y + size.z) * 0x1p-8;
    return GM_FLOAT_ROUNDING * (gm_ddot(weight, gm_widen(size)) + trace);
}

/* How far double arithmetic can move a ray's hit, as a share of the coordinates' size, with a wide margin. */
#define GM_DOUBLE_ROUNDING 0x1p-46

/* The square of the least sine between a ray and a face that it can hit. */
#define GM_MIN_HIT_SINE_SQUARED 1e-24

/* A hit's uncertainty along the ray grows as the ray flattens, but no further below this sine. */
#define GM_MIN_ERROR_SINE 1e-6

/* A ray whose direction is this near to unit length is not normalised. */
#define GM_UNIT_ERROR 0x1p-22f

/* A ray that starts farther out than this many times a mesh's largest coordinate is moved up to the mesh first. */
#define GM_NEAR_ORIGIN 8

#endif
