/* Between the tree's build and the filling of its packets. */
#ifndef GM_BVH_FILL_H
#define GM_BVH_FILL_H

#include "bvh/build.h"

/* Keeps all that gm_bvh_fill needs of the faces, and notes in each node the patches that lie below it. `members` has
 * eight face numbers for each packet, where GM_FACE_PADDING marks a repeat. */
void gm_bvh_take_faces(const gm_indexed_face *faces, const uint32_t *members, gm_bvh *bvh);

#endif
