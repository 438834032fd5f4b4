/* Builds the tree and its packets. */
#ifndef GM_BVH_BUILD_H
#define GM_BVH_BUILD_H

#include "mesh/node.h"

/* Faces that share their corners, as the build reads them. */
typedef struct gm_indexed_face {
    uint32_t vertex[3];
    uint32_t triangle, flags;
} gm_indexed_face;

/* Builds the tree over at least one face, all but for gm_bvh_fill. Both arrays come from gm_allocate. False when out
 * of memory. */
bool gm_bvh_build(const vec3s *points, const gm_indexed_face *faces, uint32_t face_count, bool use_avx2, gm_bvh *bvh);

/* Gives the packets their corners. Most of their pages are untouched until now, so free the faces first. */
void gm_bvh_fill(const vec3s *points, gm_bvh *bvh);

#endif
