/* Every colour, as 0xRRGGBB. */
#ifndef VIEW_RENDER_PALETTE_H
#define VIEW_RENDER_PALETTE_H

#include <stdint.h>

typedef uint32_t rgb;

enum {
    COLOUR_WHITE = 0xffffff,
    COLOUR_PAPER = 0xf7f8fa,
    COLOUR_INK = 0x1c2430,

    COLOUR_EDGE_FLAT = 0x8d96a3,
    COLOUR_EDGE_CONVEX = 0x1f5fc4,
    COLOUR_EDGE_CONCAVE = 0x109c8a,
    COLOUR_EDGE_OPEN = 0xe5242b,
    COLOUR_EDGE_SEAM = 0xf59a00,
    COLOUR_EDGE_NON_MANIFOLD = 0x6a2bb0,
    COLOUR_EDGE_CLASH = 0xff2fd2,
    COLOUR_BACK_FACE = 0xf3c9d6,

    COLOUR_CONTACT = 0xe5242b,
    COLOUR_NORMAL = 0x222b38,
    COLOUR_RAY_HIT = 0xf07800,
    COLOUR_RAY_MISS = 0x7d8ba0,

    COLOUR_SKIPPED = 0xc3c8d0,
    COLOUR_FAILED_AABB = 0x86b9f5,
    COLOUR_FAILED_BOX = 0xb48be8,
    COLOUR_UNTOUCHED = 0xffd84a,
    COLOUR_TOUCHED = 0x35c46a,
    COLOUR_BODY_CELLS = 0x1f5fc4,
    COLOUR_PICKED = 0x4fdcf0
};

/* Red, green or blue (0, 1 or 2), from 0 to 1. */
static inline float rgb_channel(rgb colour, int channel) { return (float)(colour >> (16 - 8 * channel) & 255) / 255; }

/* As the shaders read it: GL_BGRA bytes on a little-endian machine. */
static inline uint32_t with_alpha(rgb colour, double alpha) { return colour | (uint32_t)(alpha * 255) << 24; }

#endif
