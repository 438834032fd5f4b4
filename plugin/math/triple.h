/* Three doubles in one register, where the instruction set has one so wide. The bits are those of gm_dvec's
 * functions. It is for the few places where the number of instructions in flight sets the pace. */
#ifndef GM_MATH_TRIPLE_H
#define GM_MATH_TRIPLE_H

#include "math/quad.h"

/* A triple in memory: the same for every instruction set. */
typedef struct gm_padded {
    gm_dvec v;
    double spare; /* zero */
} gm_padded;

#ifdef GM_KERNEL_AVX2

typedef __m256d gm_triple;

GM_INLINE gm_triple gm_triple_of(gm_dvec a) { return (gm_triple){a.x, a.y, a.z, 0}; }
GM_INLINE gm_triple gm_triple_widen(vec3s a) { return _mm256_cvtps_pd(gm_quad_of(a)); }
GM_INLINE gm_triple gm_triple_load(const gm_padded *a) { return _mm256_loadu_pd((const double *)a); }
GM_INLINE void gm_triple_store(gm_padded *out, gm_triple a) { _mm256_storeu_pd((double *)out, a); }
GM_INLINE gm_dvec gm_triple_dvec(gm_triple a) { return gm_dvec_of(a[0], a[1], a[2]); }
GM_INLINE gm_quad gm_triple_narrow(gm_triple a) { return _mm256_cvtpd_ps(a); }
GM_INLINE gm_triple gm_triple_sub(gm_triple a, gm_triple b) { return a - b; }
GM_INLINE gm_triple gm_triple_scale(gm_triple a, double s) { return a * s; }
GM_INLINE gm_triple gm_triple_along(gm_triple from, gm_triple step, double t) { return from + step * t; }
GM_INLINE gm_triple gm_triple_yzx(gm_triple a) { return _mm256_permute4x64_pd(a, 0xc9); }

GM_INLINE double gm_triple_dot(gm_triple a, gm_triple b)
{
    gm_triple products = a * b;
    return products[0] + products[1] + products[2];
}

GM_INLINE gm_triple gm_triple_cross(gm_triple a, gm_triple b)
{
    return gm_triple_yzx(a * gm_triple_yzx(b) - gm_triple_yzx(a) * b);
}

#else

typedef gm_dvec gm_triple;

GM_INLINE gm_triple gm_triple_of(gm_dvec a) { return a; }
GM_INLINE gm_triple gm_triple_widen(vec3s a) { return gm_widen(a); }
GM_INLINE gm_triple gm_triple_load(const gm_padded *a) { return a->v; }

GM_INLINE void gm_triple_store(gm_padded *out, gm_triple a)
{
    typedef double pair __attribute__((vector_size(16), aligned(8), may_alias));
    ((pair *)out)[0] = (pair){a.x, a.y};
    ((pair *)out)[1] = (pair){a.z, 0};
}

GM_INLINE gm_dvec gm_triple_dvec(gm_triple a) { return a; }
GM_INLINE gm_quad gm_triple_narrow(gm_triple a) { return gm_quad_of(gm_narrow(a)); }
GM_INLINE gm_triple gm_triple_sub(gm_triple a, gm_triple b) { return gm_dsub(a, b); }
GM_INLINE gm_triple gm_triple_scale(gm_triple a, double s) { return gm_dscale(a, s); }
GM_INLINE gm_triple gm_triple_along(gm_triple from, gm_triple step, double t) { return gm_dalong(from, step, t); }
GM_INLINE double gm_triple_dot(gm_triple a, gm_triple b) { return gm_ddot(a, b); }
GM_INLINE gm_triple gm_triple_cross(gm_triple a, gm_triple b) { return gm_dcross(a, b); }

#endif

#endif
