/* One point or direction in each lane. */
#ifndef GM_MATH_WIDE3_H
#define GM_MATH_WIDE3_H

#include "math/lanes.h"
#include "math/tolerance.h"

typedef struct gm_wide3 {
    gm_wide x, y, z;
} gm_wide3;

typedef struct gm_wide_triangle {
    gm_wide3 a, b, c;
} gm_wide_triangle;

GM_INLINE gm_wide3 gm_splat3(vec3s v) { return (gm_wide3){gm_splat(v.x), gm_splat(v.y), gm_splat(v.z)}; }
GM_INLINE vec3s gm_lane3(gm_wide3 a, int lane) { return gm_vec(a.x[lane], a.y[lane], a.z[lane]); }
GM_INLINE gm_wide3 gm_add(gm_wide3 a, gm_wide3 b) { return (gm_wide3){a.x + b.x, a.y + b.y, a.z + b.z}; }
GM_INLINE gm_wide3 gm_sub(gm_wide3 a, gm_wide3 b) { return (gm_wide3){a.x - b.x, a.y - b.y, a.z - b.z}; }
GM_INLINE gm_wide3 gm_scale(gm_wide3 a, gm_wide s) { return (gm_wide3){a.x * s, a.y * s, a.z * s}; }
GM_INLINE gm_wide3 gm_along(gm_wide3 from, gm_wide3 step, gm_wide t) { return gm_add(from, gm_scale(step, t)); }
GM_INLINE gm_wide gm_dot(gm_wide3 a, gm_wide3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

GM_INLINE gm_wide3 gm_cross(gm_wide3 a, gm_wide3 b)
{
    return (gm_wide3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* Zero stays zero. */
GM_INLINE gm_wide3 gm_unit(gm_wide3 a) { return gm_scale(a, 1 / gm_sqrt(gm_dot(a, a) + GM_TINY)); }

GM_INLINE gm_wide3 gm_select3(gm_mask m, gm_wide3 yes, gm_wide3 no)
{
    return (gm_wide3){gm_select(m, yes.x, no.x), gm_select(m, yes.y, no.y), gm_select(m, yes.z, no.z)};
}

GM_INLINE gm_wide3 gm_keep3(gm_mask m, gm_wide3 a)
{
    return (gm_wide3){gm_keep(m, a.x), gm_keep(m, a.y), gm_keep(m, a.z)};
}

GM_INLINE gm_wide3 gm_negate3_if(gm_mask m, gm_wide3 a)
{
    return (gm_wide3){gm_negate_if(m, a.x), gm_negate_if(m, a.y), gm_negate_if(m, a.z)};
}

#if GM_LANES == 4
/* For code that is compiled only once. */
GM_INLINE gm_wide3 gm_four_points(vec3s a, vec3s b, vec3s c, vec3s d)
{
    return (gm_wide3){{a.x, b.x, c.x, d.x}, {a.y, b.y, c.y, d.y}, {a.z, b.z, c.z, d.z}};
}
#endif

/* Loads from three rows that lie `stride` floats apart. */
GM_INLINE gm_wide3 gm_load3(const float *x, size_t stride)
{
    return (gm_wide3){gm_load(x), gm_load(x + stride), gm_load(x + 2 * stride)};
}

/* Loads from nine rows: x, y and z of each corner in turn. */
GM_INLINE gm_wide_triangle gm_load_triangle(const float *x, size_t stride)
{
    return (gm_wide_triangle){gm_load3(x, stride), gm_load3(x + 3 * stride, stride), gm_load3(x + 6 * stride, stride)};
}

GM_INLINE void gm_store3(float *x, size_t stride, gm_wide3 a)
{
    gm_store(x, a.x);
    gm_store(x + stride, a.y);
    gm_store(x + 2 * stride, a.z);
}

/* A double point as the sum of two floats, so that differences from it keep their precision. */
typedef struct gm_split_point {
    vec3s coarse, fine;
} gm_split_point;

GM_INLINE gm_split_point gm_split(gm_dvec point)
{
    vec3s coarse = gm_narrow(point);
    return (gm_split_point){coarse, gm_narrow(gm_dsub(point, gm_widen(coarse)))};
}

GM_INLINE gm_wide3 gm_sub_split(gm_wide3 point, const gm_split_point *origin)
{
    return gm_sub(gm_sub(point, gm_splat3(origin->coarse)), gm_splat3(origin->fine));
}

GM_INLINE gm_wide3 gm_rotate_point(const vec3s axis[3], gm_wide3 p)
{
    return (gm_wide3){gm_dot(p, gm_splat3(axis[0])), gm_dot(p, gm_splat3(axis[1])), gm_dot(p, gm_splat3(axis[2]))};
}

GM_INLINE gm_wide_triangle gm_rotate_triangle(const vec3s axis[3], gm_wide_triangle face)
{
    return (gm_wide_triangle){gm_rotate_point(axis, face.a), gm_rotate_point(axis, face.b),
                              gm_rotate_point(axis, face.c)};
}

GM_INLINE gm_wide gm_largest_of(gm_wide3 p) { return gm_max3(gm_abs(p.x), gm_abs(p.y), gm_abs(p.z)); }

/* What the rounding in a test on a face is in proportion to. */
GM_INLINE gm_wide gm_largest_coordinate(gm_wide_triangle face)
{
    return gm_max3(gm_largest_of(face.a), gm_largest_of(face.b), gm_largest_of(face.c));
}

#endif
