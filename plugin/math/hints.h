/* Ways to steer the compiler. None changes a result. */
#ifndef GM_MATH_HINTS_H
#define GM_MATH_HINTS_H

#define GM_INLINE static inline __attribute__((always_inline))
#define GM_APART static __attribute__((noinline))

/* Keeps an object in memory, and loads it again from here on. Two loops that take turns then each get all the
 * registers, where the values of both would be spilled. */
#define GM_READ_AFRESH(object) __asm__("" : "+m"(object))
#define GM_READ_ALL_AFRESH() __asm__("" ::: "memory")

/* An integer is worked out by this point, and a branch around this point stays a branch. */
#define GM_COMPUTE_HERE(integer) __asm__ volatile("" : "+r"(integer))

#endif
