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

/* The share of the smooth length that only rounding explains, and how many of them keep two contacts apart. */
#define GM_EXACT_SHARE 0.125f
#define GM_POINT_SPACING 4.0f

/* A round shape is still over a face when its normal from the face's edge tilts by less than this. */
#define GM_ROUND_SLOPE 1e-3f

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

#endif
