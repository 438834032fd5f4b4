/* Contact points, grouped by the normal they share, and the one reducer that thins them out. */
#ifndef GM_CONTACT_MANIFOLD_H
#define GM_CONTACT_MANIFOLD_H

#include "math/vector.h"

#include <stdint.h>

enum { GM_CLUSTER_POINTS = 4, GM_MAX_CLUSTERS = 24, GM_CANDIDATE_ROOM = 64 };

typedef struct gm_point {
    vec3s position; /* on the body's surface */
    float depth;
    uint32_t face;
    float handicap; /* a length: of two points nearer than this, the reducer prefers the other */
} gm_point;

typedef struct gm_cluster {
    gm_dvec normal; /* from the mesh towards the body */
    int count;
    gm_point points[GM_CLUSTER_POINTS];
} gm_cluster;

/* In the body's frame. */
typedef struct gm_manifold {
    int count;
    gm_cluster clusters[GM_MAX_CLUSTERS];
} gm_manifold;

/* Any number of points that share a normal, on their way to a cluster. */
typedef struct gm_candidates {
    vec3s normal;
    float spacing; /* points nearer than this are one */
    int count;
    gm_point points[GM_CANDIDATE_ROOM];
} gm_candidates;

GM_INLINE void gm_start_candidates(gm_candidates *candidates, vec3s normal, float spacing)
{
    candidates->normal = normal;
    candidates->spacing = spacing;
    candidates->count = 0;
}

/* Writes the deepest point, and up to three more that span the widest area with it. Returns how many. */
int gm_choose_points(const gm_candidates *all, gm_point kept[GM_CLUSTER_POINTS]);

/* Leaves only those points. */
void gm_reduce(gm_candidates *candidates);

GM_INLINE void gm_add_candidate(gm_candidates *candidates, gm_point point)
{
    if (candidates->count == GM_CANDIDATE_ROOM)
        gm_reduce(candidates);
    candidates->points[candidates->count++] = point;
}

/* Leaves at most `limit` points: the deepest, then those most unlike the ones kept, first in their normal and
 * then in their place on a body of this radius. */
void gm_limit_manifold(gm_manifold *manifold, int limit, float radius);

#endif
