/* A built mesh. Its floats are "stored coordinates": the caller's, scaled, less `origin`. */
#ifndef GM_MESH_MESH_H
#define GM_MESH_MESH_H

#include "math/tolerance.h"
#include "mesh/cells.h"

#include <gridmesh/mesh.h>
#include <stdatomic.h>

#define GM_NO_FACE 0xffffffffu

/* What the build found, as gm_mesh_info reports it. */
typedef struct gm_build_stats {
    uint32_t input_vertices, input_triangles, vertices, faces;
    uint32_t degenerate, duplicate, back_to_back, slivers;
    uint32_t open_edges, non_manifold_edges, winding_clashes;
} gm_build_stats;

/* The first member of a block that a mesh owns. */
typedef struct gm_attachment {
    struct gm_attachment *next;
} gm_attachment;

struct gm_mesh {
    gm_dvec origin;
    gm_aabb bounds;       /* of its own faces, without the neighbours' */
    float max_coordinate; /* the size of their largest coordinate */
    float packet_size;    /* the longest side of a typical packet, whatever else the mesh holds */
    double short_ray;     /* up to this length, a ray is likely to meet few packets */
    gm_bvh bvh;
    const gm_subtree_index *subtree_index; /* NULL for a small tree */
    gm_grid grid;
    const gm_plane *patches;   /* by patch number; the first is unused */
    const uint32_t *materials; /* by triangle, or NULL */
    const uint32_t *twins;     /* by triangle: its twin with the opposite winding; NULL if there are none */
    float thickness;
    bool one_sided;
    bool has_neighbours;
    bool use_avx2;
    atomic_size_t references;

    /* Where each of the caller's triangles went: 4 * face, or GM_NO_FACE if it was dropped. For a face's twin, add 1
     * and the face's corner that is the twin's first. */
    const uint32_t *places;
    uint32_t patch_count;
    gm_build_stats stats;
    double given_thickness, weld_distance;
    vec3s rounded_at; /* added to a stored coordinate's size, gives the size at which it was rounded */

    /* What a moving mesh needs is built on first use, in blocks that it then owns. */
    _Atomic(void *) body;
    _Atomic(gm_attachment *) attachments;

    /* A cooked mesh's arrays all lie in this block. */
    void *block;
    size_t block_size;
    bool block_is_mapped;
};

/* An empty mesh with one reference; NULL when out of memory. */
gm_mesh *gm_mesh_allocate(gm_simd simd);
void gm_mesh_set_bounds(gm_mesh *mesh, gm_aabb bounds);
void gm_mesh_set_sides(gm_mesh *mesh, bool one_sided, double thickness);
void gm_block_free(void *block, size_t size, bool mapped);

/* Puts a block from gm_allocate in one of the mesh's empty slots, and returns what the slot then holds. If another
 * thread was first, the block is freed. A NULL block changes nothing. */
void *gm_mesh_attach(const gm_mesh *mesh, _Atomic(void *) *slot, gm_attachment *block);

/* The face that holds a triangle; GM_NO_FACE if there is no such triangle or the build dropped it. */
uint32_t gm_triangle_face(const gm_mesh *mesh, int triangle);

/* Which corner of its face is `corner` of a triangle that the mesh holds: the same, except for a twin. */
static inline int gm_stored_corner(const gm_mesh *mesh, int triangle, int corner)
{
    int turn = (int)(mesh->places[triangle] % 4);
    return turn ? (turn + 2 - corner) % 3 : corner;
}

/* A face's GM_FACE_ bits and its patch. */
static inline uint32_t gm_face_flags(const gm_mesh *mesh, uint32_t face)
{
    GM_ASSERT(face / 8 < mesh->bvh.packet_count);
    return mesh->bvh.packets[face / 8].flags[face % 8];
}

/* The caller's number for a face, as seen from its front or its back. */
static inline int gm_face_triangle(const gm_mesh *mesh, uint32_t face, bool back)
{
    uint32_t triangle = mesh->bvh.packets[face / 8].triangle[face % 8];
    return (int)(back && (gm_face_flags(mesh, face) & GM_FACE_TWIN) ? mesh->twins[triangle] : triangle);
}

static inline vec3s gm_face_corner(const gm_mesh *mesh, uint32_t face, int corner)
{
    GM_ASSERT(face / 8 < mesh->bvh.packet_count && corner >= 0 && corner < 3);
    const gm_packet *packet = &mesh->bvh.packets[face / 8];
    return gm_vec(packet->corner[corner][0][face % 8], packet->corner[corner][1][face % 8],
                  packet->corner[corner][2][face % 8]);
}

GM_INLINE gm_dvec gm_face_middle(const gm_mesh *mesh, uint32_t face)
{
    gm_dvec sum = gm_dadd(gm_widen(gm_face_corner(mesh, face, 0)), gm_widen(gm_face_corner(mesh, face, 1)));
    return gm_dscale(gm_dadd(sum, gm_widen(gm_face_corner(mesh, face, 2))), 1.0 / 3);
}

/* Along the counter-clockwise normal, and as long as twice the face's area. */
GM_INLINE gm_dvec gm_face_area_normal(const gm_mesh *mesh, uint32_t face)
{
    return gm_area_normal(gm_face_corner(mesh, face, 0), gm_face_corner(mesh, face, 1), gm_face_corner(mesh, face, 2));
}

/* A face's counter-clockwise unit normal. A thin face takes its patch's, as rounding decides its own. */
GM_INLINE gm_dvec gm_face_normal(const gm_mesh *mesh, uint32_t face)
{
    gm_dvec front = gm_face_area_normal(mesh, face);
    uint32_t flags = gm_face_flags(mesh, face);
    if (flags & GM_FACE_THIN) {
        gm_dvec normal = mesh->patches[gm_face_patch(flags)].normal;
        return gm_dscale(normal, gm_ddot(normal, front) < 0 ? -1 : 1);
    }
    double area = gm_dlength(front);
    return area > 0 ? gm_dscale(front, 1 / area) : gm_dvec_of(0, 0, 1);
}

#endif
