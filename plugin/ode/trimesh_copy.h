/* A copy of a trimesh's triangles, and the ways to tell whether ODE's are still the same. */
#ifndef GM_ODE_TRIMESH_COPY_H
#define GM_ODE_TRIMESH_COPY_H

#include "ode/placed.h"
#include "ode/trimesh.h"
#include "ode/trimesh_twin.h"

/* It starts zeroed. */
typedef struct gm_trimesh_copy {
    gm_triangle *triangles;
    uint32_t count;
    gm_aabb bounds; /* of the finite triangles, with room to spare; infinite if it is out of range */
    gm_mesh *mesh;
    int whole_reads; /* how many more calls leave ODE's tree alone */
    bool has_no_faces;
} gm_trimesh_copy;

/* In each of these, `twin` follows the trimesh. When out of memory, this one leaves the copy without triangles. */
void gm_copy_read(gm_trimesh_copy *copy, const gm_twin *twin);
void gm_copy_free(gm_trimesh_copy *copy);

/* Builds it at the first call. NULL if no triangle has area, or when out of memory. */
gm_mesh *gm_copy_mesh(gm_trimesh_copy *copy);

/* Compares every triangle. */
bool gm_copy_is_current(const gm_trimesh_copy *copy, const gm_twin *twin);

/* True if a few samples are the same and nothing has left the bounds. False too where comparing every triangle is
 * cheaper, or the only way. */
bool gm_copy_seems_current(gm_trimesh_copy *copy, gm_twin *twin);

/* Where a copy has met another mesh. */
typedef struct gm_encounter {
    const gm_placed_mesh *other;
    gm_frame pose;          /* of the trimesh, in the world */
    dContactGeom *contacts; /* with the trimesh second, `skip` bytes apart */
    int count, skip;
} gm_encounter;

/* For a copy that seems current: true if it is the same near the other mesh's surface. False too if that takes too
 * long to tell. */
bool gm_copy_is_current_near(gm_trimesh_copy *copy, gm_twin *twin, const gm_encounter *met);

#endif
