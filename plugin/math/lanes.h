/* Vectors at the processor's own width: the only file that knows an instruction set.
 *
 * Data is eight wide everywhere; a kernel steps through it GM_LANES at a time. Each `*.simd.c` file is
 * compiled once for each instruction set and must give the same bits from each. */
#ifndef GM_MATH_LANES_H
#define GM_MATH_LANES_H

#include "math/dispatch.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#else
#error "gridmesh needs x86-64 or arm64"
#endif

#ifdef GM_KERNEL_AVX2
#define GM_LANES 8
#else
#define GM_LANES 4
#endif
#define GM_ALL_LANES ((1u << GM_LANES) - 1u)

typedef float gm_wide __attribute__((vector_size(GM_LANES * 4)));
typedef int32_t gm_mask __attribute__((vector_size(GM_LANES * 4)));

/* By eight bits: the numbers of those that are set, a byte each. */
extern __attribute__((visibility("hidden"))) const uint64_t gm_pack_orders[256];

#if defined(GM_KERNEL_AVX2)

GM_INLINE gm_wide gm_splat(float x) { return _mm256_set1_ps(x); }

/* Of a number in memory, which gcc would often move through other registers first. */
GM_INLINE gm_wide gm_splat_at(const float *x) { return _mm256_broadcast_ss(x); }

GM_INLINE gm_wide gm_min(gm_wide a, gm_wide b) { return _mm256_min_ps(a, b); }
GM_INLINE gm_wide gm_max(gm_wide a, gm_wide b) { return _mm256_max_ps(a, b); }
GM_INLINE gm_wide gm_sqrt(gm_wide a) { return _mm256_sqrt_ps(a); }
GM_INLINE unsigned gm_bits(gm_mask m) { return (unsigned)_mm256_movemask_ps((gm_wide)m); }
GM_INLINE gm_wide gm_select(gm_mask m, gm_wide yes, gm_wide no) { return _mm256_blendv_ps(no, yes, (gm_wide)m); }

/* gcc builds an integer constant in three steps, where it would load a float one. */
GM_INLINE gm_wide gm_and(gm_wide a, gm_wide b) { return _mm256_and_ps(a, b); }

/* The greatest lane, in every lane. */
GM_INLINE gm_wide gm_max_across(gm_wide a)
{
    a = gm_max(a, _mm256_permute2f128_ps(a, a, 1));
    a = gm_max(a, _mm256_shuffle_ps(a, a, 0x4e));
    return gm_max(a, _mm256_shuffle_ps(a, a, 0xb1));
}

/* The order that brings the lanes of `bits` to the front. */
GM_INLINE gm_mask gm_pack_order(unsigned bits)
{
    return (gm_mask)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)&gm_pack_orders[bits]));
}

GM_INLINE gm_wide gm_permute(gm_wide a, gm_mask order) { return _mm256_permutevar8x32_ps(a, (__m256i)order); }

#else

GM_INLINE gm_wide gm_splat(float x) { return (gm_wide){x, x, x, x}; }
GM_INLINE gm_wide gm_splat_at(const float *x) { return gm_splat(*x); }
GM_INLINE gm_wide gm_and(gm_wide a, gm_wide b) { return (gm_wide)((gm_mask)a & (gm_mask)b); }
GM_INLINE gm_wide gm_select(gm_mask m, gm_wide yes, gm_wide no)
{
    return (gm_wide)((m & (gm_mask)yes) | (~m & (gm_mask)no));
}

#if defined(__SSE2__)
GM_INLINE gm_wide gm_min(gm_wide a, gm_wide b) { return _mm_min_ps(a, b); }
GM_INLINE gm_wide gm_max(gm_wide a, gm_wide b) { return _mm_max_ps(a, b); }
GM_INLINE gm_wide gm_sqrt(gm_wide a) { return _mm_sqrt_ps(a); }
GM_INLINE unsigned gm_bits(gm_mask m) { return (unsigned)_mm_movemask_ps((gm_wide)m); }
#else
/* NEON's own min and max differ from x86's on NaN and signed zero. */
GM_INLINE gm_wide gm_min(gm_wide a, gm_wide b) { return gm_select(a < b, a, b); }
GM_INLINE gm_wide gm_max(gm_wide a, gm_wide b) { return gm_select(a > b, a, b); }
GM_INLINE gm_wide gm_sqrt(gm_wide a) { return vsqrtq_f32(a); }
GM_INLINE unsigned gm_bits(gm_mask m) { return (unsigned)vaddvq_s32((m >> 31) & (gm_mask){1, 2, 4, 8}); }
#endif

GM_INLINE gm_wide gm_max_across(gm_wide a)
{
    a = gm_max(a, __builtin_shufflevector(a, a, 2, 3, 0, 1));
    return gm_max(a, __builtin_shufflevector(a, a, 1, 0, 3, 2));
}

GM_INLINE gm_mask gm_pack_order(unsigned bits)
{
    unsigned second = bits & (bits - 1), third = second & (second - 1);
    return (gm_mask){__builtin_ctz(bits | 8u), __builtin_ctz(second | 8u), __builtin_ctz(third | 8u), 3};
}

GM_INLINE gm_wide gm_permute(gm_wide a, gm_mask order)
{
    return (gm_wide){a[order[0]], a[order[1]], a[order[2]], a[order[3]]};
}

#endif

/* With memcpy, gcc 12 sends loads through the stack. */
typedef float gm_unaligned __attribute__((vector_size(GM_LANES * 4), aligned(4), may_alias));

GM_INLINE gm_wide gm_load(const float *row) { return *(const gm_unaligned *)row; }
GM_INLINE gm_mask gm_load_ints(const uint32_t *row) { return (gm_mask) * (const gm_unaligned *)row; }

/* 0, 1, 2, ... */
GM_INLINE gm_mask gm_lane_numbers(void) { return gm_load_ints((const uint32_t[8]){0, 1, 2, 3, 4, 5, 6, 7}); }

GM_INLINE void gm_store(float *row, gm_wide a) { *(gm_unaligned *)row = a; }
GM_INLINE void gm_store_ints(uint32_t *row, gm_mask a) { *(gm_unaligned *)row = (gm_wide)a; }
GM_INLINE bool gm_any(gm_mask m) { return gm_bits(m) != 0; }
GM_INLINE gm_mask gm_mask_of(unsigned bits)
{
    return (gm_load_ints((const uint32_t[8]){1, 2, 4, 8, 16, 32, 64, 128}) & (int32_t)bits) != 0;
}
GM_INLINE gm_mask gm_lanes_before(int first, int end) { return gm_lane_numbers() < end - first; }
GM_INLINE gm_mask gm_lane_at(int first, int index) { return gm_lane_numbers() == index - first; }
GM_INLINE gm_mask gm_has_bits(const uint32_t *row, uint32_t bits) { return (gm_load_ints(row) & (int32_t)bits) != 0; }
GM_INLINE void gm_store_lanes(float *row, gm_mask lanes, gm_wide a)
{
    gm_store(row, gm_select(lanes, a, gm_load(row)));
}
GM_INLINE gm_wide gm_keep(gm_mask m, gm_wide a) { return (gm_wide)((gm_mask)a & m); }
GM_INLINE gm_wide gm_abs(gm_wide a) { return gm_and(a, (gm_wide) ~(gm_mask)gm_splat(-0.0f)); }
GM_INLINE gm_wide gm_negate_if(gm_mask m, gm_wide a)
{
    return (gm_wide)((gm_mask)a ^ (gm_mask)gm_and((gm_wide)m, gm_splat(-0.0f)));
}
GM_INLINE gm_wide gm_min3(gm_wide a, gm_wide b, gm_wide c) { return gm_min(gm_min(a, b), c); }
GM_INLINE gm_wide gm_max3(gm_wide a, gm_wide b, gm_wide c) { return gm_max(gm_max(a, b), c); }

/* A NaN becomes `low`. */
GM_INLINE gm_wide gm_clamp(gm_wide a, float low, float high)
{
    return gm_min(gm_max(a, gm_splat(low)), gm_splat(high));
}

/* Baseline x86-64 has no instruction that counts bits. */
GM_INLINE int gm_lane_count(unsigned bits)
{
    return GM_LANES == 8 ? __builtin_popcount(bits) : (int)(0x4332322132212110u >> bits * 4 & 7);
}

/* The first place in an array that holds the value in `all`'s lanes. There must be one. */
GM_INLINE int gm_index_of(const float *row, gm_wide all)
{
    for (int first = 0;; first += GM_LANES) {
        unsigned lanes = gm_bits(gm_load(row + first) == all);
        if (lanes)
            return first + __builtin_ctz(lanes);
    }
}

/* 64 for no bits. */
GM_INLINE uint64_t gm_trailing_zeros(uint64_t bits)
{
#ifdef GM_KERNEL_AVX2
    return _tzcnt_u64(bits);
#else
    return bits ? (uint64_t)__builtin_ctzll(bits) : 64;
#endif
}

/* Removes the lowest set bit and returns its number. */
GM_INLINE int gm_pop_lane(unsigned *bits)
{
    int lane = __builtin_ctzll(*bits); /* the long form needs no widening to be an index */
    *bits &= *bits - 1;
    return lane;
}

#endif
