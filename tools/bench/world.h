/* A mesh to measure on, in the form that every engine is given. */
#ifndef TOOLS_BENCH_WORLD_H
#define TOOLS_BENCH_WORLD_H

#include "common/place.h"

typedef struct world {
    const char *name;
    soup mesh;
    soup sites;               /* where bodies and rays go, if not all over the mesh */
    double smallest, largest; /* the bodies' sizes */
    double share;             /* of each row's usual number of queries */
    size_t instance_count;    /* copies of the mesh, among which the bodies are dealt out */

    /* Set by world_open. */
    float (*vertices)[3]; /* the same values as the mesh's */
    rigid *instances;
    survey *map;
    ground floors;
} world;

/* An empty world with the usual bodies. */
world world_start(const char *name);

/* Rounds the mesh to float and welds it, as the other engines want, and surveys it. The world must not move
 * afterwards. On failure prints why and returns false. */
bool world_open(world *level);
void world_close(world *level);

/* Moves a mesh so that the centre of its bounds is the origin, if it is more than `distance` from there. */
void recentre(soup *mesh, double distance);

#endif
