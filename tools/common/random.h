/* Seeded random numbers that are the same everywhere (Steele, Lea and Flood's SplitMix64). */
#ifndef TOOLS_COMMON_RANDOM_H
#define TOOLS_COMMON_RANDOM_H

#include "common/vec3d.h"

#include <math.h>
#include <stdint.h>

/* Start one with any seed: `rng random = {42};`. */
typedef struct rng {
    uint64_t state;
} rng;

static inline uint64_t rng_next(rng *random)
{
    uint64_t z = random->state += 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return z ^ z >> 31;
}

/* From 0 to count - 1. */
static inline uint32_t rng_below(rng *random, uint32_t count) { return (uint32_t)(rng_next(random) % count); }

static inline double rng_uniform(rng *random, double low, double high)
{
    return low + (high - low) * (double)(rng_next(random) >> 11) * 0x1p-53;
}

/* A uniform unit vector of `size` numbers: three for a direction, four for a rotation's quaternion. */
static inline void rng_unit(rng *random, double *out, int size)
{
    double squared;
    do {
        squared = 0;
        for (int i = 0; i < size; i++) {
            out[i] = rng_uniform(random, -1, 1);
            squared += out[i] * out[i];
        }
    } while (squared > 1 || squared < 1e-4);
    for (int i = 0; i < size; i++)
        out[i] /= sqrt(squared);
}

static inline vec3d random_direction(rng *random)
{
    double v[3];
    rng_unit(random, v, 3);
    return VEC3D(v);
}

static inline quatd random_rotation(rng *random)
{
    double q[4];
    rng_unit(random, q, 4);
    return QUATD(q);
}

#endif
