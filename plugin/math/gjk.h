/* The point of a simplex nearest to the origin: the inner step of Gilbert, Johnson and Keerthi's algorithm (GJK). */
#ifndef GM_MATH_GJK_H
#define GM_MATH_GJK_H

#include "math/vector.h"

typedef struct gm_simplex_point {
    gm_dvec point; /* perpendicular to the feature it lies on, however short it is */
    double squared;
    double weight[4]; /* of each corner, in proportion; exactly 0 for corners outside that feature */
} gm_simplex_point;

/* For one to four corners, which may be degenerate. */
gm_simplex_point gm_simplex_nearest(const gm_dvec *corner, int count);

#endif
