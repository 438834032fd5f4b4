/* Floating-point traps, as a program sets them. Define _GNU_SOURCE first. */
#ifndef TESTS_ODE_TRAPS_H
#define TESTS_ODE_TRAPS_H

#include <fenv.h>

enum { TRAPS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW };

/* Returns those that are now set: none on the many arm64 processors that cannot trap. */
static inline int set_traps(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(TRAPS);
    return fegetexcept();
}

/* Returns those that were set. */
static inline int clear_traps(void)
{
    int traps = fegetexcept();
#ifdef __SSE2__
    /* fegetexcept reads only the x87 unit's. */
    traps &= (int)~(__builtin_ia32_stmxcsr() >> 7);
#endif
    fedisableexcept(TRAPS);
    return traps;
}

#endif
