/* Four floats on every instruction set: one point or box side, with a lane to spare. */
#ifndef GM_MATH_VEC4_H
#define GM_MATH_VEC4_H

#include "math/wide3.h"

typedef float gm_vec4 __attribute__((vector_size(16)));
typedef int32_t gm_int4 __attribute__((vector_size(16)));

typedef struct gm_box4 {
    gm_vec4 low, high;
} gm_box4;

GM_INLINE gm_vec4 gm_vec4_splat(float x) { return (gm_vec4){x, x, x, x}; }
GM_INLINE gm_vec4 gm_vec4_of(vec3s v) { return (gm_vec4){v.x, v.y, v.z, 0}; }
GM_INLINE gm_vec4 gm_vec4_floats(gm_int4 a) { return __builtin_convertvector(a, gm_vec4); }
GM_INLINE gm_int4 gm_vec4_truncate(gm_vec4 a) { return __builtin_convertvector(a, gm_int4); }

GM_INLINE gm_vec4 gm_vec4_load(const float *four)
{
    gm_vec4 a;
    memcpy(&a, four, sizeof a);
    return a;
}

GM_INLINE void gm_vec4_store(float *four, gm_vec4 a) { memcpy(four, &a, sizeof a); }

GM_INLINE gm_vec4 gm_vec4_select(gm_int4 m, gm_vec4 yes, gm_vec4 no)
{
    return (gm_vec4)((m & (gm_int4)yes) | (~m & (gm_int4)no));
}

/* Both give `b` where either is NaN. */
#if GM_LANES == 4
GM_INLINE gm_vec4 gm_vec4_min(gm_vec4 a, gm_vec4 b) { return gm_min(a, b); }
GM_INLINE gm_vec4 gm_vec4_max(gm_vec4 a, gm_vec4 b) { return gm_max(a, b); }
GM_INLINE gm_vec4 gm_vec4_and(gm_vec4 a, gm_vec4 b) { return gm_and(a, b); }
GM_INLINE unsigned gm_vec4_bits(gm_int4 m) { return gm_bits(m); }
#else
GM_INLINE gm_vec4 gm_vec4_min(gm_vec4 a, gm_vec4 b) { return _mm_min_ps(a, b); }
GM_INLINE gm_vec4 gm_vec4_max(gm_vec4 a, gm_vec4 b) { return _mm_max_ps(a, b); }
GM_INLINE gm_vec4 gm_vec4_and(gm_vec4 a, gm_vec4 b) { return _mm_and_ps(a, b); }
GM_INLINE unsigned gm_vec4_bits(gm_int4 m) { return (unsigned)_mm_movemask_ps((gm_vec4)m); }
#endif

GM_INLINE gm_vec4 gm_vec4_narrow(gm_dvec v)
{
#ifdef __SSE2__
    /* gcc would convert them one by one. */
    return _mm_movelh_ps(_mm_cvtpd_ps((__m128d){v.x, v.y}), _mm_cvtpd_ps(_mm_set_sd(v.z)));
#else
    return gm_vec4_of(gm_narrow(v));
#endif
}

typedef struct gm_vec4_rows {
    gm_vec4 x, y, z;
} gm_vec4_rows;

GM_INLINE gm_vec4_rows gm_vec4_transpose(const gm_vec4 four[4])
{
    gm_vec4 xy01 = __builtin_shufflevector(four[0], four[1], 0, 4, 1, 5);
    gm_vec4 xy23 = __builtin_shufflevector(four[2], four[3], 0, 4, 1, 5);
    gm_vec4 z01 = __builtin_shufflevector(four[0], four[1], 2, 6, 3, 7);
    gm_vec4 z23 = __builtin_shufflevector(four[2], four[3], 2, 6, 3, 7);
    return (gm_vec4_rows){__builtin_shufflevector(xy01, xy23, 0, 1, 4, 5),
                          __builtin_shufflevector(xy01, xy23, 2, 3, 6, 7),
                          __builtin_shufflevector(z01, z23, 0, 1, 4, 5)};
}

/* gm_minf, where gcc would make a branch of it. */
GM_INLINE float gm_branchless_min(float a, float b) { return gm_vec4_min((gm_vec4){a}, (gm_vec4){b})[0]; }

/* a * b + c, rounded once or twice as the instruction set likes: only for filters that decide nothing. */
#if defined(GM_KERNEL_AVX2) && defined(__FMA__)
GM_INLINE gm_wide gm_approx_fma(gm_wide a, gm_wide b, gm_wide c) { return _mm256_fmadd_ps(a, b, c); }
GM_INLINE gm_vec4 gm_vec4_approx_fma(gm_vec4 a, gm_vec4 b, gm_vec4 c) { return _mm_fmadd_ps(a, b, c); }
#else
GM_INLINE gm_wide gm_approx_fma(gm_wide a, gm_wide b, gm_wide c) { return a * b + c; }
GM_INLINE gm_vec4 gm_vec4_approx_fma(gm_vec4 a, gm_vec4 b, gm_vec4 c) { return a * b + c; }
#endif

GM_INLINE gm_vec4 gm_vec4_abs(gm_vec4 a) { return gm_vec4_and(a, (gm_vec4) ~(gm_int4)gm_vec4_splat(-0.0f)); }
GM_INLINE gm_wide3 gm_vec4_spread(const gm_vec4 *a) { return gm_splat3(gm_vec((*a)[0], (*a)[1], (*a)[2])); }

/* The greatest of the first three lanes, in each of them. */
GM_INLINE gm_vec4 gm_vec4_greatest(gm_vec4 a)
{
    return gm_vec4_max(gm_vec4_max(a, __builtin_shufflevector(a, a, 1, 2, 0, 0)),
                       __builtin_shufflevector(a, a, 2, 0, 1, 1));
}

/* A size that is not negative, given the sign of `sign`. */
GM_INLINE gm_vec4 gm_vec4_signed_as(gm_vec4 size, gm_vec4 sign)
{
    return (gm_vec4)((gm_int4)size | (gm_int4)gm_vec4_and(sign, gm_vec4_splat(-0.0f)));
}

/* One over each lane, finite even for 0, so that no slab test multiplies 0 by infinity. */
GM_INLINE gm_vec4 gm_vec4_inverse(gm_vec4 a)
{
    return 1 / gm_vec4_signed_as(gm_vec4_max(gm_vec4_abs(a), gm_vec4_splat(1e-24f)), a);
}

#endif
