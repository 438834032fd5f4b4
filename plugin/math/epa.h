/* A convex polytope that grows by one point at a time, for the expanding polytope algorithm (van den Bergen). */
#ifndef GM_MATH_EPA_H
#define GM_MATH_EPA_H

#include "math/vector.h"

#include <stdint.h>

enum { GM_POLYTOPE_POINTS = 64, GM_POLYTOPE_FACETS = 2 * GM_POLYTOPE_POINTS };

typedef struct gm_facet {
    gm_dvec normal; /* outward */
    double offset;  /* negative if the origin is outside */
    uint8_t corner[3];
} gm_facet;

typedef struct gm_polytope {
    int point_count, facet_count;
    gm_dvec points[GM_POLYTOPE_POINTS];
    gm_facet facets[GM_POLYTOPE_FACETS];
} gm_polytope;

/* Starts from a tetrahedron. False if it is flat. */
bool gm_polytope_start(gm_polytope *polytope, const gm_dvec points[4]);

/* The facet with the least offset. */
const gm_facet *gm_polytope_nearest(const gm_polytope *polytope);

/* Takes in a point outside it. False when there is no room, after which it must not be used. */
bool gm_polytope_grow(gm_polytope *polytope, gm_dvec point);

#endif
