/* Scalar vectors: cglm's in float, and the few double ones that it lacks. */
#ifndef GM_MATH_VECTOR_H
#define GM_MATH_VECTOR_H

#include "math/dispatch.h"

#include <cglm/struct/vec3.h>
#include <math.h>

GM_INLINE vec3s gm_vec(float x, float y, float z) { return (vec3s){{x, y, z}}; }
GM_INLINE vec3s gm_vec_along(vec3s from, vec3s step, float t) { return glms_vec3_add(from, glms_vec3_scale(step, t)); }

/* fminf and fmaxf are library calls, for the sake of NaN. */
GM_INLINE float gm_minf(float a, float b) { return a < b ? a : b; }
GM_INLINE float gm_maxf(float a, float b) { return a > b ? a : b; }

typedef union gm_dvec {
    double raw[3];
    struct {
        double x, y, z;
    };
} gm_dvec;

GM_INLINE gm_dvec gm_dvec_of(double x, double y, double z) { return (gm_dvec){{x, y, z}}; }
GM_INLINE gm_dvec gm_widen(vec3s v) { return gm_dvec_of(v.x, v.y, v.z); }
GM_INLINE vec3s gm_narrow(gm_dvec v) { return gm_vec((float)v.x, (float)v.y, (float)v.z); }
GM_INLINE gm_dvec gm_dadd(gm_dvec a, gm_dvec b) { return gm_dvec_of(a.x + b.x, a.y + b.y, a.z + b.z); }
GM_INLINE gm_dvec gm_dsub(gm_dvec a, gm_dvec b) { return gm_dvec_of(a.x - b.x, a.y - b.y, a.z - b.z); }
GM_INLINE gm_dvec gm_dscale(gm_dvec a, double s) { return gm_dvec_of(a.x * s, a.y * s, a.z * s); }
GM_INLINE gm_dvec gm_dalong(gm_dvec from, gm_dvec step, double t) { return gm_dadd(from, gm_dscale(step, t)); }
GM_INLINE double gm_ddot(gm_dvec a, gm_dvec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
GM_INLINE double gm_dlength(gm_dvec a) { return sqrt(gm_ddot(a, a)); }

GM_INLINE gm_dvec gm_dcross(gm_dvec a, gm_dvec b)
{
    return gm_dvec_of(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

/* A frame inside another: its origin and its three axes, in the outer frame's coordinates. */
typedef struct gm_frame {
    gm_dvec origin;
    gm_dvec axis[3];
} gm_frame;

GM_INLINE gm_dvec gm_direction_into(const gm_frame *frame, gm_dvec v)
{
    return gm_dvec_of(gm_ddot(frame->axis[0], v), gm_ddot(frame->axis[1], v), gm_ddot(frame->axis[2], v));
}

GM_INLINE gm_dvec gm_direction_out_of(const gm_frame *frame, gm_dvec v)
{
    return gm_dalong(gm_dalong(gm_dscale(frame->axis[0], v.x), frame->axis[1], v.y), frame->axis[2], v.z);
}

GM_INLINE gm_dvec gm_point_into(const gm_frame *frame, gm_dvec p)
{
    return gm_direction_into(frame, gm_dsub(p, frame->origin));
}
GM_INLINE gm_dvec gm_point_out_of(const gm_frame *frame, gm_dvec p)
{
    return gm_dadd(frame->origin, gm_direction_out_of(frame, p));
}

/* `inner` as seen from `outer`, where both are given in the same coordinates. */
GM_INLINE gm_frame gm_frame_into(const gm_frame *outer, const gm_frame *inner)
{
    return (gm_frame){gm_point_into(outer, inner->origin),
                      {gm_direction_into(outer, inner->axis[0]), gm_direction_into(outer, inner->axis[1]),
                       gm_direction_into(outer, inner->axis[2])}};
}

GM_INLINE gm_frame gm_unturned_frame(gm_dvec origin)
{
    return (gm_frame){origin, {gm_dvec_of(1, 0, 0), gm_dvec_of(0, 1, 0), gm_dvec_of(0, 0, 1)}};
}

/* The points where dot(normal, point) = offset. */
typedef struct gm_plane {
    gm_dvec normal;
    double offset;
} gm_plane;

/* The line segment that a ray covers, in a mesh's stored coordinates. */
typedef struct gm_line {
    gm_dvec origin, direction; /* finite; distances count in lengths of the direction, which is near 1 */
    double length;
    bool cull_back_faces;
} gm_line;

typedef struct gm_aabb {
    vec3s low, high;
} gm_aabb;

/* Dividing keeps a normal along an axis exact. */
GM_INLINE gm_dvec gm_dunit(gm_dvec v)
{
    double length = gm_dlength(v);
    return gm_dvec_of(v.x / length, v.y / length, v.z / length);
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

/* A triangle's normal, as long as twice its area. */
GM_INLINE gm_dvec gm_area_normal(vec3s a, vec3s b, vec3s c)
{
    return gm_dcross(gm_dsub(gm_widen(b), gm_widen(a)), gm_dsub(gm_widen(c), gm_widen(a)));
}

/* No less than the length, and cheaper. */
GM_INLINE double gm_dsize(gm_dvec v) { return fabs(v.x) + fabs(v.y) + fabs(v.z); }

/* The inverse of gm_frame_into. */
GM_INLINE gm_frame gm_frame_out_of(const gm_frame *outer, const gm_frame *inner)
{
    return (gm_frame){gm_point_out_of(outer, inner->origin),
                      {gm_direction_out_of(outer, inner->axis[0]), gm_direction_out_of(outer, inner->axis[1]),
                       gm_direction_out_of(outer, inner->axis[2])}};
}

/* A unit vector perpendicular to a unit one (Duff and others, 2017). */
GM_INLINE vec3s gm_perpendicular(vec3s v)
{
    float sign = v.z < 0 ? -1.0f : 1.0f, k = -1 / (sign + v.z);
    return gm_vec(v.x * v.y * k, sign + v.y * v.y * k, -v.y);
}

/* `frame`, moved to a point that is given in it. */
GM_INLINE gm_frame gm_frame_at(const gm_frame *frame, vec3s point)
{
    gm_frame moved = *frame;
    moved.origin = gm_point_out_of(frame, gm_widen(point));
    return moved;
}

#endif
