/* A face far larger than the shape has corners too distant for floats, so only its part nearby is used. */
#ifndef GM_CONTACT_LARGE_FACE_H
#define GM_CONTACT_LARGE_FACE_H

#include "math/convex.h"
#include "mesh/mesh.h"

enum { GM_MAX_CLIPPED = 4 };

typedef struct gm_clipped_face {
    float corner[3][3]; /* [corner][axis] */
    uint32_t flags;
} gm_clipped_face;

/* Writes triangles in the shape's frame that cover the face within `radius` of its origin. Returns how many. */
int gm_clip_large_face(const gm_mesh *mesh, uint32_t face, const gm_frame *frame, float radius, gm_clipped_face *parts);

#endif
