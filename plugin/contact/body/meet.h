/* Contacts of a mesh that moves. Manifolds have its axes, and the middle of its bounds as their origin. */
#ifndef GM_CONTACT_BODY_MEET_H
#define GM_CONTACT_BODY_MEET_H

#include "contact/manifold.h"
#include "mesh/view.h"

GM_INLINE vec3s gm_middle_of(const gm_mesh *mesh) { return glms_vec3_center(mesh->bounds.low, mesh->bounds.high); }

GM_INLINE float gm_manifold_depth(const gm_manifold *manifold)
{
    float deepest = 0;
    for (int i = 0; i < manifold->count; i++)
        deepest = gm_maxf(deepest, manifold->points[i].depth);
    return deepest;
}

/* Reduces some points to a manifold. */
GM_INLINE void gm_set_manifold(gm_manifold *manifold, gm_point_buffer *points, gm_dvec normal)
{
    gm_reduce_points(points);
    manifold->normal = normal;
    manifold->count = points->count;
    memcpy(manifold->points, points->points, (size_t)points->count * sizeof *points->points);
}

/* `frame` places the body's stored coordinates in the world's. The points' faces are the world's. */
void gm_meet_world(const gm_mesh_view *body, const gm_frame *frame, const gm_mesh_view *world,
                   gm_manifold_set *manifolds);

typedef struct gm_half_space {
    gm_plane plane;  /* the solid is behind it */
    float gap;       /* a vertex this far in front of it still touches */
    size_t patience; /* past this many vertices, only deeper ones are looked for */
} gm_half_space;

/* Whether any of the body's vertices touch. If there is a manifold it gets them, with the body's faces. */
GM_DECLARE_KERNEL(bool, gm_meet_plane, (const gm_mesh_view *body, gm_half_space solid, gm_manifold *manifold));

/* Whether a face of the world, or the solid behind it, may touch a box that is given in `frame`. */
GM_DECLARE_KERNEL(bool, gm_world_is_near, (const gm_mesh *world, const gm_frame *frame, gm_aabb box));

#endif
