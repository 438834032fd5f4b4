/* A built mesh. Its floats are "stored coordinates": the caller's, scaled, less `origin`. */
#ifndef GM_MESH_MESH_H
#define GM_MESH_MESH_H

#include "grid/grid.h"
#include "math/vector.h"

#include <gridmesh/mesh.h>
#include <stdatomic.h>

#define GM_NO_FACE 0xffffffffu

/* The plane of a flat patch: dot(normal, point) = offset. Its faces may be wound either way. */
typedef struct gm_patch {
    gm_dvec normal;
    double offset;
} gm_patch;

struct gm_mesh {
    gm_dvec origin;
    gm_aabb bounds;
    gm_bvh bvh;
    gm_grid grid;
    const gm_patch *patches;   /* by patch number; the first is unused */
    const uint32_t *materials; /* by triangle, or NULL */
    const uint32_t *twins;     /* by triangle: its twin with the opposite winding; NULL if there are none */
    float thickness;
    bool one_sided;
    bool has_neighbours;
    bool use_avx2;
    atomic_size_t references;
};

/* The caller's number for a face, as seen from its front or its back. */
static inline int gm_face_triangle(const gm_mesh *mesh, uint32_t face, bool back)
{
    const gm_packet *packet = &mesh->bvh.packets[face / 8];
    uint32_t triangle = packet->triangle[face % 8];
    return (int)(back && (packet->info[face % 8] & GM_FACE_TWIN) ? mesh->twins[triangle] : triangle);
}

static inline vec3s gm_face_corner(const gm_mesh *mesh, uint32_t face, int corner)
{
    const gm_packet *packet = &mesh->bvh.packets[face / 8];
    return gm_vec(packet->corner[corner][0][face % 8], packet->corner[corner][1][face % 8],
                  packet->corner[corner][2][face % 8]);
}

#endif
