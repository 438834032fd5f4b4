/* What the code needs of the compiler, and ways to steer it that change no result. */
#ifndef GM_BASE_COMPILER_H
#define GM_BASE_COMPILER_H

#include "base/assert.h"

/* Rays would leak between faces, and the tests for NaN would be compiled away. */
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || __FINITE_MATH_ONLY__
#error "gridmesh needs IEEE arithmetic: build it without -ffast-math, -Ofast and their parts"
#endif

#define GM_INLINE static inline __attribute__((always_inline))
#define GM_NOINLINE static __attribute__((noinline))

#define GM_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define GM_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Makes the compiler load an object from memory again after this point. Where two loops take turns, it would otherwise
 * hold the values of both in registers, run out of them, and spill inside the loops. */
#define GM_RELOAD(object) __asm__("" : "+m"(object))

/* Makes the compiler compute an integer exactly here, so that it neither adds a branch to skip the work nor removes
 * one that is around this point. */
#define GM_COMPUTE_HERE(integer) __asm__ volatile("" : "+r"(integer))

#endif
