/* What the build takes for equal, flat or thin. */
#ifndef GM_MESH_TOLERANCES_H
#define GM_MESH_TOLERANCES_H

#include "math/vector.h"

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

/* Dividing keeps a normal along an axis exact. */
GM_INLINE gm_dvec gm_dunit(gm_dvec v)
{
    double length = gm_dlength(v);
    return gm_dvec_of(v.x / length, v.y / length, v.z / length);
}

/* How far rounding moves a point along `normal`, times that normal's length, if its coordinates are
 * as large as `size`. A level floor stays exact however wide it is, but for a trace of the other axes
 * that a quarter turn leaves behind. */
GM_INLINE double gm_rounding_along(gm_dvec normal, vec3s size)
{
    gm_dvec weight = gm_dvec_of(fabs(normal.x), fabs(normal.y), fabs(normal.z));
    double trace = (weight.x + weight.y + weight.z) * (size.x + size.y + size.z) * 0x1p-8;
    return GM_FLOAT_ROUNDING * (gm_ddot(weight, gm_widen(size)) + trace);
}

GM_INLINE vec3s gm_vec_abs(vec3s v) { return gm_vec(fabsf(v.x), fabsf(v.y), fabsf(v.z)); }
GM_INLINE vec3s gm_vec_min(vec3s a, vec3s b) { return gm_vec(gm_minf(a.x, b.x), gm_minf(a.y, b.y), gm_minf(a.z, b.z)); }
GM_INLINE vec3s gm_vec_max(vec3s a, vec3s b) { return gm_vec(gm_maxf(a.x, b.x), gm_maxf(a.y, b.y), gm_maxf(a.z, b.z)); }
GM_INLINE float gm_largest(vec3s v) { return gm_maxf(gm_maxf(v.x, v.y), v.z); }

/* The largest size of each coordinate among three points. */
GM_INLINE vec3s gm_size_of(vec3s a, vec3s b, vec3s c)
{
    return gm_vec_max(gm_vec_max(gm_vec_abs(a), gm_vec_abs(b)), gm_vec_abs(c));
}

#endif
