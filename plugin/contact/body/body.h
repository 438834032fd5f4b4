/* What a mesh needs beyond its faces to be the moving one of two: its vertices, and how they are joined. */
#ifndef GM_CONTACT_BODY_BODY_H
#define GM_CONTACT_BODY_BODY_H

#include "math/convex.h"
#include "mesh/mesh.h"

typedef struct gm_body_face {
    uint32_t vertex[3];
} gm_body_face;

/* An edge that leaves a vertex, and a face beside it. */
typedef struct gm_link {
    uint32_t vertex, face;
} gm_link;

/* Points are in the mesh's stored coordinates. */
typedef struct gm_body {
    gm_attachment attachment;
    vec3s middle, half; /* of the bounds */
    vec3s inside;       /* the centroid of the surface, which is inside the hull */
    gm_hull hull;       /* the vertices again, less `middle` */
    vec3s *vertices;

    uint32_t *first_link; /* by vertex, with one more at the end */
    gm_link *links;
    gm_body_face *faces;     /* by face number */
    _Atomic(void *) *pieces; /* by face number: its gm_piece, once that has been needed */
    float outward;           /* 1 if its fronts face out, -1 if they face in, and 0 if its winding is mixed */
    bool solid;              /* it encloses a volume, though perhaps with cracks or mixed winding */
    bool convex;
} gm_body;

static inline bool gm_is_own_face(const gm_mesh *mesh, uint32_t face)
{
    return !(gm_face_flags(mesh, face) & (GM_FACE_PADDING | GM_FACE_NEIGHBOUR));
}

/* Twice a face's area, or 0 if it is not the mesh's own. */
static inline double gm_own_area(const gm_mesh *mesh, uint32_t face)
{
    return gm_is_own_face(mesh, face) ? gm_dlength(gm_face_area_normal(mesh, face)) : 0;
}

/* The first call for a mesh builds its body, which the mesh then owns. Thread safe. NULL when out of memory. */
const gm_body *gm_body_of(const gm_mesh *mesh);

#endif
