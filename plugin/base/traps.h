/* Lets the library run in a program that traps floating-point exceptions. The kernels compute with infinities and NaNs
 * in lanes that they do not use, so each entry point that computes starts with GM_MASK_TRAPS(). */
#ifndef GM_BASE_TRAPS_H
#define GM_BASE_TRAPS_H

#include "base/compiler.h"

#include <stdint.h>

/* The memory clobbers keep loads, stores and calls between the two writes. A compiler may still move arithmetic whose
 * result is only returned, so an entry point must not return a real number that it has computed itself. */
#if defined(__SSE2__)

/* MXCSR holds the flags too, so writing it back drops those that were raised meanwhile. */
typedef uint32_t gm_float_mode;

GM_INLINE gm_float_mode gm_get_float_mode(void) { return __builtin_ia32_stmxcsr(); }
GM_INLINE void gm_set_float_mode(gm_float_mode mode) { __asm__ volatile("ldmxcsr %0" : : "m"(mode) : "memory"); }
GM_INLINE gm_float_mode gm_without_traps(gm_float_mode mode) { return mode | 0x1f80u; }

#elif defined(__aarch64__)

/* FPCR. The flags are in another register, and one that stays raised never traps. */
typedef uint64_t gm_float_mode;

GM_INLINE gm_float_mode gm_get_float_mode(void)
{
    gm_float_mode mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

GM_INLINE void gm_set_float_mode(gm_float_mode mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
GM_INLINE gm_float_mode gm_without_traps(gm_float_mode mode) { return mode & ~(gm_float_mode)0x9f00; }

#else
#error "gridmesh needs x86-64 or arm64"
#endif

/* Writing the mode is slow, so a program without traps only has it read. Returns the mode as it was. */
GM_INLINE gm_float_mode gm_mask_traps(void)
{
    gm_float_mode mode = gm_get_float_mode();
    if (GM_UNLIKELY(mode != gm_without_traps(mode)))
        gm_set_float_mode(gm_without_traps(mode));
    return mode;
}

GM_INLINE void gm_restore_traps(const gm_float_mode *mode)
{
    if (GM_UNLIKELY(*mode != gm_without_traps(*mode)))
        gm_set_float_mode(*mode);
}

/* Masks every trap until the enclosing block is left. */
#define GM_MASK_TRAPS()                                                                                                \
    const gm_float_mode callers_float_mode __attribute__((cleanup(gm_restore_traps), unused)) = gm_mask_traps()

#endif
