/* Seeded ways to cut and dirty a soup, as exporters and level editors do. None changes the surface it describes. */
#ifndef TOOLS_COMMON_DIRT_H
#define TOOLS_COMMON_DIRT_H

#include "common/soup.h"

typedef enum dirt {
    DIRT_SUBDIVIDE,     /* each face becomes four, cut at random points that its neighbours share */
    DIRT_UNWELD,        /* no shared vertices */
    DIRT_NEAR_VERTICES, /* unwelded, and each corner moved by DIRT_NUDGE in a random direction */
    DIRT_T_JUNCTIONS,   /* half the faces are cut without their neighbours */
    DIRT_OVERLAPS,      /* half the faces become coplanar pieces that overlap */
    DIRT_BLOCKS,        /* each face becomes the top of a closed prism DIRT_BLOCK_DEPTH deep, so the solid behind
                           it must be that thick and have no edge sharper than a right angle */
    DIRT_DOUBLED,       /* each face is repeated back to back */
    DIRT_WINDING,       /* half the faces are reversed */
    DIRT_SLIVERS,       /* half the faces get a sliver along an edge, 100 to 100,000 times as long as wide */
    DIRT_ZERO_AREA,     /* each face gains one without area */
    DIRT_COUNT
} dirt;

#define DIRT_NUDGE 1e-6
#define DIRT_BLOCK_DEPTH 0.05

/* As scene files spell them, with NULL at the end. */
extern const char *const dirt_names[DIRT_COUNT + 1];

/* The most triangles that each kind makes of one. */
extern const unsigned dirt_growth[DIRT_COUNT];

void soup_dirty(soup *mesh, dirt kind, uint64_t seed);

/* Reverses about this share of the faces; 1 reverses all. */
void soup_reverse(soup *mesh, double share, uint64_t seed);

#endif
