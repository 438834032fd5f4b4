/* A convex piece of a body, and its distance from a triangle, in double and with none of the library's code. */
#ifndef TESTS_JUDGE_PIECE_H
#define TESTS_JUDGE_PIECE_H

#include "common/vec3d.h"

#include <stddef.h>

typedef struct piece_corner {
    vec3d at;
    vec3d inward; /* s times this takes the corner at least s inside the piece */
} piece_corner;

/* The hull of the corners, widened by a disc about `axis` and then by a ball. */
typedef struct piece {
    piece_corner *corners;
    size_t corner_count;
    vec3d axis;
    double disc_radius, ball_radius;
    vec3d middle;
    double inradius; /* a ball this large about the middle is inside */
    vec3d low, high; /* its bounds */
} piece;

/* How far the piece reaches along a unit direction. */
double piece_reach(const piece *part, vec3d direction);

/* The true distance lies between `least` and `most`, or is zero if `most` is not positive. */
typedef struct gap {
    double least, most;
    vec3d normal; /* towards the piece */
} gap;

/* From the piece, less a skin at least `peel` thick, to a triangle, which may have no area. `peel` must be under the
 * inradius. The search may stop once the distance is known to be over `enough`. */
gap piece_gap(const piece *part, double peel, const vec3d triangle[3], double enough);

#endif
