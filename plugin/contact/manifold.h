/* Contact manifolds, and the one reducer that thins out their points. */
#ifndef GM_CONTACT_MANIFOLD_H
#define GM_CONTACT_MANIFOLD_H

#include "math/vector.h"

#include <stdint.h>

enum { GM_MANIFOLD_POINTS = 4, GM_MAX_MANIFOLDS = 24, GM_POINT_BUFFER_SIZE = 64 };

typedef struct gm_contact_point {
    vec3s position; /* on the body's surface */
    float depth;
    uint32_t face;      /* of the mesh */
    float handicap;     /* a length that the reducer takes off its score, so that it loses ties */
    int unchecked_edge; /* edge_points.simd.c's note of the mesh edge that it lies on, or 0 */
} gm_contact_point;

/* The contact points that share a normal. */
typedef struct gm_manifold {
    gm_dvec normal; /* from the mesh towards the body */
    int count;
    gm_contact_point points[GM_MANIFOLD_POINTS];
} gm_manifold;

/* All the contacts of one body with one mesh, in the body's frame. A manifold may be empty. */
typedef struct gm_manifold_set {
    int count;
    gm_manifold items[GM_MAX_MANIFOLDS];
} gm_manifold_set;

/* Any number of points that share a normal, before they are reduced to a manifold. */
typedef struct gm_point_buffer {
    vec3s normal;
    float spacing; /* points nearer than this are one */
    int count;
    gm_contact_point points[GM_POINT_BUFFER_SIZE];
} gm_point_buffer;

/* Field by field: an assignment would load wider pieces than were just stored, which stalls the processor. */
GM_INLINE void gm_copy_point(gm_contact_point *to, const gm_contact_point *from)
{
    to->position = gm_vec(from->position.x, from->position.y, from->position.z);
    to->depth = from->depth;
    to->face = from->face;
    to->handicap = from->handicap;
    to->unchecked_edge = from->unchecked_edge;
}

GM_INLINE void gm_start_points(gm_point_buffer *buffer, vec3s normal, float spacing)
{
    buffer->normal = normal;
    buffer->spacing = spacing;
    buffer->count = 0;
}

/* Writes the deepest point, and up to three more that span the widest area with it. Returns how many. */
int gm_choose_points(const gm_point_buffer *all, gm_contact_point kept[GM_MANIFOLD_POINTS]);

/* Leaves only those points. */
void gm_reduce_points(gm_point_buffer *buffer);

GM_INLINE void gm_add_point(gm_point_buffer *buffer, gm_contact_point point)
{
    if (buffer->count == GM_POINT_BUFFER_SIZE)
        gm_reduce_points(buffer);
    gm_copy_point(&buffer->points[buffer->count++], &point);
}

/* Joins the manifolds that have the same normal, as parallel faces at two heights do. */
void gm_merge_manifolds(gm_manifold_set *manifolds, float spacing);

/* Leaves at most `limit` points: the deepest, then those most unlike the ones kept, first in their normal and
 * then in their place on a body of this radius. */
void gm_limit_contacts(gm_manifold_set *manifolds, int limit, float radius);

#endif
