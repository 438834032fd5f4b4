/* Contacts of a mesh that moves. Manifolds have its axes, and the middle of its bounds as their origin. */
#ifndef GM_CONTACT_BODY_MEET_H
#define GM_CONTACT_BODY_MEET_H

#include "contact/manifold.h"
#include "mesh/view.h"

GM_INLINE vec3s gm_middle_of(const gm_mesh *mesh) { return glms_vec3_center(mesh->bounds.low, mesh->bounds.high); }

/* `frame`, moved to a point that is given in it. */
GM_INLINE gm_frame gm_frame_at(const gm_frame *frame, vec3s point)
{
    gm_frame moved = *frame;
    moved.origin = gm_point_out_of(frame, gm_widen(point));
    return moved;
}

/* `frame` places the body's stored coordinates in the world's. The points' faces are the world's. */
void gm_meet_world(const gm_mesh_view *body, const gm_frame *frame, const gm_mesh_view *world,
                   gm_manifold_set *manifolds);

/* The body's vertices where dot(normal, point) <= offset. The points' faces are the body's, and the cluster's normal
 * is the opposite of `normal`. Past `patience` vertices it looks only for the deepest. */
void gm_meet_plane(const gm_mesh_view *body, gm_plane plane, size_t patience, gm_manifold_set *manifolds);

/* Whether a face of the world, or the solid behind it, may touch a box that is given in `frame`. */
GM_DECLARE_KERNEL(bool, gm_world_is_near, (const gm_mesh *world, const gm_frame *frame, gm_aabb box));

#endif
