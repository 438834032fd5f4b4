/* Covers the part of a mesh's surface that lies near another geom with a few thin boxes. */
#ifndef GM_ODE_SURFACE_BOXES_H
#define GM_ODE_SURFACE_BOXES_H

#include "mesh/mesh.h"
#include "ode/trimesh_twin.h"

enum { GM_MAX_SURFACE_BOXES = 6 };

/* The boxes hold every point of `bounds` within `reach` of a face. They and `bounds` are in `frame`, which is given in
 * the mesh's stored coordinates. Returns how many, or -1 if more than `patience` faces are near or memory runs out. */
int gm_surface_boxes(const gm_mesh *mesh, const gm_frame *frame, gm_aabb bounds, double reach, size_t patience,
                     gm_oriented_box boxes[GM_MAX_SURFACE_BOXES]);

#endif
