/* Naming and choosing the copies of a kernel, one for each instruction set. */
#ifndef GM_MATH_DISPATCH_H
#define GM_MATH_DISPATCH_H

#include "base/compiler.h"

#include <stdbool.h>

/* The name of a function in the copy being compiled. */
#ifdef GM_KERNEL_AVX2
#define GM_KERNEL(name) name##_avx2
#else
#define GM_KERNEL(name) name##_baseline
#endif

#ifdef __x86_64__
#define GM_BASELINE_NAME "SSE2"
#define GM_DECLARE_KERNEL(result, name, parameters) result name##_baseline parameters, name##_avx2 parameters
#define GM_DISPATCH(use_avx2, name) ((use_avx2) ? name##_avx2 : name##_baseline)
#else
#define GM_BASELINE_NAME "NEON"
#define GM_DECLARE_KERNEL(result, name, parameters) result name##_baseline parameters
#define GM_DISPATCH(use_avx2, name) ((void)(use_avx2), name##_baseline)
#endif

static inline bool gm_cpu_has_avx2(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2");
#else
    return false;
#endif
}

#endif
