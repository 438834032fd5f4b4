/* A mesh as one query sees it: without the faces that the caller's filter turns down. */
#ifndef GM_MESH_VIEW_H
#define GM_MESH_VIEW_H

#include "mesh/mesh.h"

typedef struct gm_mesh_view {
    const gm_mesh *mesh;
    bool (*allows)(const struct gm_mesh_view *view, int triangle); /* NULL allows all */
} gm_mesh_view;

/* Those of a packet's `lanes` that the filter allows. A face with a twin stays if either is allowed. */
static inline unsigned gm_allowed_lanes(const gm_mesh_view *view, uint32_t packet, unsigned lanes)
{
    if (!view->allows)
        return lanes;
    for (uint32_t lane = 0; lane < 8; lane++) {
        if (!(lanes >> lane & 1) || (gm_face_flags(view->mesh, 8 * packet + lane) & GM_FACE_NEIGHBOUR))
            continue;
        int front = gm_face_triangle(view->mesh, packet * 8 + lane, false);
        int back = gm_face_triangle(view->mesh, packet * 8 + lane, true);
        if (!view->allows(view, front) && (back == front || !view->allows(view, back)))
            lanes &= ~(1u << lane);
    }
    return lanes;
}

/* The triangle to report for an allowed face: the twin on the side it was met from, if that is allowed. */
static inline int gm_allowed_triangle(const gm_mesh_view *view, uint32_t face, bool back)
{
    int near = gm_face_triangle(view->mesh, face, back);
    if (!view->allows)
        return near;
    int far = gm_face_triangle(view->mesh, face, !back);
    return near == far || view->allows(view, near) ? near : far;
}

#endif
