/* Four floats on every instruction set: one point or box side, with a lane to spare. */
#ifndef GM_MATH_QUAD_H
#define GM_MATH_QUAD_H

#include "math/lanes.h"
#include "math/vector.h"

typedef float gm_quad __attribute__((vector_size(16)));
typedef int32_t gm_quad_ints __attribute__((vector_size(16)));

typedef struct gm_quad_range {
    gm_quad low, high;
} gm_quad_range;

GM_INLINE gm_quad gm_quad_splat(float x) { return (gm_quad){x, x, x, x}; }
GM_INLINE gm_quad gm_quad_of(vec3s v) { return (gm_quad){v.x, v.y, v.z, 0}; }
GM_INLINE gm_quad gm_quad_floats(gm_quad_ints a) { return __builtin_convertvector(a, gm_quad); }
GM_INLINE gm_quad_ints gm_quad_truncate(gm_quad a) { return __builtin_convertvector(a, gm_quad_ints); }

GM_INLINE gm_quad gm_quad_load(const float *four)
{
    gm_quad a;
    memcpy(&a, four, sizeof a);
    return a;
}

GM_INLINE void gm_quad_store(float *four, gm_quad a) { memcpy(four, &a, sizeof a); }

GM_INLINE gm_quad gm_quad_select(gm_quad_ints m, gm_quad yes, gm_quad no)
{
    return (gm_quad)((m & (gm_quad_ints)yes) | (~m & (gm_quad_ints)no));
}

/* Both give `b` where either is NaN. */
#if GM_LANES == 4
GM_INLINE gm_quad gm_quad_min(gm_quad a, gm_quad b) { return gm_min(a, b); }
GM_INLINE gm_quad gm_quad_max(gm_quad a, gm_quad b) { return gm_max(a, b); }
GM_INLINE gm_quad gm_quad_and(gm_quad a, gm_quad b) { return gm_and(a, b); }
GM_INLINE unsigned gm_quad_bits(gm_quad_ints m) { return gm_bits(m); }
#else
GM_INLINE gm_quad gm_quad_min(gm_quad a, gm_quad b) { return _mm_min_ps(a, b); }
GM_INLINE gm_quad gm_quad_max(gm_quad a, gm_quad b) { return _mm_max_ps(a, b); }
GM_INLINE gm_quad gm_quad_and(gm_quad a, gm_quad b) { return _mm_and_ps(a, b); }
GM_INLINE unsigned gm_quad_bits(gm_quad_ints m) { return (unsigned)_mm_movemask_ps((gm_quad)m); }
#endif

GM_INLINE gm_quad gm_quad_narrow(gm_dvec v)
{
#ifdef __SSE2__
    /* gcc would convert them one by one. */
    return _mm_movelh_ps(_mm_cvtpd_ps((__m128d){v.x, v.y}), _mm_cvtpd_ps(_mm_set_sd(v.z)));
#else
    return gm_quad_of(gm_narrow(v));
#endif
}

typedef struct gm_quad_rows {
    gm_quad x, y, z;
} gm_quad_rows;

GM_INLINE gm_quad_rows gm_quad_transpose(const gm_quad four[4])
{
    gm_quad xy01 = __builtin_shufflevector(four[0], four[1], 0, 4, 1, 5);
    gm_quad xy23 = __builtin_shufflevector(four[2], four[3], 0, 4, 1, 5);
    gm_quad z01 = __builtin_shufflevector(four[0], four[1], 2, 6, 3, 7);
    gm_quad z23 = __builtin_shufflevector(four[2], four[3], 2, 6, 3, 7);
    return (gm_quad_rows){__builtin_shufflevector(xy01, xy23, 0, 1, 4, 5),
                          __builtin_shufflevector(xy01, xy23, 2, 3, 6, 7),
                          __builtin_shufflevector(z01, z23, 0, 1, 4, 5)};
}

/* gm_minf, where gcc would make a branch of it. */
GM_INLINE float gm_branchless_min(float a, float b) { return gm_quad_min((gm_quad){a}, (gm_quad){b})[0]; }

/* a * b + c, rounded once or twice as the instruction set likes: only for filters that decide nothing. */
#if defined(GM_KERNEL_AVX2) && defined(__FMA__)
GM_INLINE gm_wide gm_rough_fma(gm_wide a, gm_wide b, gm_wide c) { return _mm256_fmadd_ps(a, b, c); }
GM_INLINE gm_quad gm_quad_rough_fma(gm_quad a, gm_quad b, gm_quad c) { return _mm_fmadd_ps(a, b, c); }
#else
GM_INLINE gm_wide gm_rough_fma(gm_wide a, gm_wide b, gm_wide c) { return a * b + c; }
GM_INLINE gm_quad gm_quad_rough_fma(gm_quad a, gm_quad b, gm_quad c) { return a * b + c; }
#endif

#endif
