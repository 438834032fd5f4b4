/* A private geom at the origin that shares a trimesh's data. It gives the triangles in their own frame, and lets ODE's
 * tree name those in a box. */
#ifndef GM_ODE_TRIMESH_TWIN_H
#define GM_ODE_TRIMESH_TWIN_H

#include "math/vector.h"

#include <gridmesh/geom.h>

typedef struct gm_oriented_box {
    gm_frame frame;
    gm_dvec half;
} gm_oriented_box;

/* Each thread has one. It starts zeroed. */
typedef struct gm_twin {
    dGeomID geom, box;
    bool has_tree, has_own_scratch;
} gm_twin;

/* Gives `twin->geom` the data of `trimesh`. */
void gm_twin_follow(gm_twin *twin, dGeomID trimesh);
void gm_twin_free(gm_twin *twin);

/* Whether gm_twin_search may be called now. It may still find nothing, if the program has replaced ODE's collider for
 * a trimesh and a box. */
bool gm_twin_may_search(const gm_twin *twin);

typedef void gm_twin_visit(void *context, const int *triangles, size_t count);

/* Visits the triangles that were in the box at the data's last build or update, if there are any. */
void gm_twin_search(gm_twin *twin, const gm_oriented_box *box, gm_twin_visit *visit, void *context);

#endif
