/* What a mesh needs beyond its faces to be the moving one of two: its vertices, and how they are joined. */
#ifndef GM_CONTACT_BODY_BODY_H
#define GM_CONTACT_BODY_BODY_H

#include "math/convex.h"
#include "mesh/mesh.h"

#define GM_NO_VERTEX 0xffffffffu

enum { GM_BODY_SAMPLES = 16 };

typedef struct gm_body_face {
    uint32_t vertex[3];
    uint32_t wing[3]; /* the far corner of the one other face on each edge, or GM_NO_VERTEX */
    uint8_t ridges;   /* a bit for each edge that is neither flat nor a valley */
    uint8_t owned;    /* those of them that no earlier face has */
} gm_body_face;

/* An edge that leaves a vertex, and a face beside it. */
typedef struct gm_link {
    uint32_t vertex, face;
} gm_link;

/* One block from gm_allocate. Points are in the mesh's stored coordinates. */
typedef struct gm_body {
    vec3s middle, half;             /* of the bounds */
    vec3s inside;                   /* the mean of the vertices */
    gm_hull hull;                   /* the vertices again, less `middle` */
    vec3s samples[GM_BODY_SAMPLES]; /* spread evenly over the surface */
    vec3s *vertices;
    vec3s *inward;        /* by vertex: a unit direction into the body, or 0 */
    float *spans;         /* by vertex: the length of its longest edge */
    uint32_t *first_link; /* by vertex, with one more at the end */
    gm_link *links;
    gm_body_face *faces; /* by face number */
    float outward;       /* 1 if it is closed and its fronts face out, -1 if they face in, otherwise 0 */
    bool convex;
} gm_body;

/* The number of a face's edge between two of its corners. */
static inline int gm_edge_between(const gm_body_face *face, uint32_t a, uint32_t b)
{
    int apex = 0;
    while (face->vertex[apex] == a || face->vertex[apex] == b)
        apex++;
    return (apex + 1) % 3;
}

/* The first call for a mesh builds its body, which the mesh then owns. Thread safe. NULL when out of memory. */
const gm_body *gm_body_of(const gm_mesh *mesh);

#endif
