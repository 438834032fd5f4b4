/* The eight-wide tree, whose leaves are the packets that hold every face. */
#ifndef GM_BVH_BVH_H
#define GM_BVH_BVH_H

#include "bvh/packet.h"
#include "math/quad.h"

#include <math.h>
#include <stdbool.h>

/* A child is a node's number, or a packet's number with this bit set. Node 0 is the root. */
#define GM_CHILD_PACKET 0x80000000u

/* No path from the root has more nodes than this, so a walk that starts at the root or at a cell's list
 * never has more than GM_STACK_SIZE children waiting. */
enum { GM_MAX_DEPTH = 64, GM_STACK_SIZE = 7 * (GM_MAX_DEPTH + 1) + 9 };

/* Unused slots come last and have low = +infinity and high = -infinity. */
typedef struct gm_node {
    _Alignas(64) float low[3][8];
    float high[3][8];
    uint32_t child[8];
    uint32_t patch[8]; /* not 0 if every face below the child is an inner face of this patch */
} gm_node;

_Static_assert(sizeof(gm_node) == 256, "a node is four cache lines");

static inline void gm_node_clear(gm_node *node)
{
    for (int slot = 0; slot < 8; slot++) {
        node->low[0][slot] = node->low[1][slot] = node->low[2][slot] = INFINITY;
        node->high[0][slot] = node->high[1][slot] = node->high[2][slot] = -INFINITY;
        node->child[slot] = node->patch[slot] = 0;
    }
}

/* A slot's corner, from a node's `low` or `high`. */
GM_INLINE gm_quad gm_node_side(const float side[3][8], uint32_t slot)
{
    return (gm_quad){side[0][slot], side[1][slot], side[2][slot], 0};
}

GM_INLINE float gm_half_area(gm_quad sides) { return sides[0] * sides[1] + (sides[0] + sides[1]) * sides[2]; }

typedef struct gm_bvh {
    gm_node *nodes;
    gm_packet *packets;
    uint32_t node_count, packet_count;
} gm_bvh;

/* Faces that share their corners, as the build reads them. */
typedef struct gm_indexed_face {
    uint32_t vertex[3];
    uint32_t triangle, info;
} gm_indexed_face;

/* Builds the tree over at least one face, all but for gm_bvh_fill. Both arrays come from gm_allocate. False when out
 * of memory. */
bool gm_bvh_build(const vec3s *points, const gm_indexed_face *faces, uint32_t face_count, bool use_avx2, gm_bvh *bvh);

/* Gives the packets their corners. Most of their pages are untouched until now, so free the faces first. */
void gm_bvh_fill(const vec3s *points, gm_bvh *bvh);

#endif
