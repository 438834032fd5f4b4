/* A built mesh. Its floats are "stored coordinates": the caller's, scaled, less `origin`. */
#ifndef GM_MESH_MESH_H
#define GM_MESH_MESH_H

#include "bvh/top.h"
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

/* What the build found, as gm_mesh_info reports it. */
typedef struct gm_census {
    uint32_t input_vertices, input_triangles, vertices, faces;
    uint32_t degenerate, duplicate, back_to_back, slivers;
    uint32_t open_edges, non_manifold_edges, winding_clashes;
} gm_census;

struct gm_mesh {
    gm_dvec origin;
    gm_aabb bounds;   /* of its own faces, without the neighbours' */
    float reach;      /* the size of their largest coordinate */
    float grain;      /* the longest side of a typical packet, whatever else the mesh holds */
    double short_ray; /* up to this length, a ray is likely to meet few packets */
    gm_bvh bvh;
    const gm_top *top; /* NULL for a small tree */
    gm_grid grid;
    const gm_patch *patches;   /* by patch number; the first is unused */
    const uint32_t *materials; /* by triangle, or NULL */
    const uint32_t *twins;     /* by triangle: its twin with the opposite winding; NULL if there are none */
    float thickness;
    bool one_sided;
    bool has_neighbours;
    bool use_avx2;
    atomic_size_t references;

    /* By triangle: GM_NO_FACE, or 4 * face for the triangle that the face is. For its twin, add 1 and
     * the face's corner that is the twin's first. */
    const uint32_t *places;
    uint32_t patch_count;
    gm_census census;
    double given_thickness, weld_distance;
    vec3s rounded_at; /* added to a stored coordinate's size, gives the size at which it was rounded */

    /* What a moving mesh needs, built on first use as one block from gm_allocate. */
    _Atomic(struct gm_body *) body;

    /* A cooked mesh's arrays all lie in this block. */
    void *block;
    size_t block_size;
    bool block_is_mapped;
};

/* An empty mesh with one reference; NULL when out of memory. */
gm_mesh *gm_mesh_allocate(gm_simd simd);
void gm_mesh_set_bounds(gm_mesh *mesh, gm_aabb bounds);
bool gm_mesh_study_tree(gm_mesh *mesh); /* sets `grain`, `short_ray` and `top`; false when out of memory */
void gm_mesh_set_sides(gm_mesh *mesh, bool one_sided, double thickness);
void gm_block_free(void *block, size_t size, bool mapped);

/* A triangle's normal, as long as twice its area. */
GM_INLINE gm_dvec gm_area_normal(vec3s a, vec3s b, vec3s c)
{
    return gm_dcross(gm_dsub(gm_widen(b), gm_widen(a)), gm_dsub(gm_widen(c), gm_widen(a)));
}

/* The face that holds a triangle; GM_NO_FACE if there is no such triangle or the build dropped it. */
uint32_t gm_triangle_face(const gm_mesh *mesh, int triangle);

/* Which corner of its face is `corner` of a triangle that the mesh holds: the same, except for a twin. */
static inline int gm_stored_corner(const gm_mesh *mesh, int triangle, int corner)
{
    int turn = (int)(mesh->places[triangle] % 4);
    return turn ? (turn + 2 - corner) % 3 : corner;
}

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
