/* A mesh while it is being built, and the steps of the build. Steps that return false ran out of memory. */
#ifndef GM_BUILDER_DRAFT_H
#define GM_BUILDER_DRAFT_H

#include "base/base.h"
#include "math/tolerance.h"
#include "mesh/mesh.h"

#include <string.h>

/* A half-edge is one face's use of an edge. Its number is 4 * face + edge. */
typedef struct gm_draft_face {
    uint32_t vertex[3];
    uint32_t triangle;
    uint32_t around[3]; /* the next half-edge on the same edge, in a rising ring; itself if the edge is open */
    uint32_t flags;
} gm_draft_face;

typedef struct gm_draft {
    gm_mesh *mesh;
    vec3s *points; /* in stored coordinates */
    gm_draft_face *faces;
    uint32_t point_count, face_count;
    uint32_t *twins, *places; /* the mesh's own, still writable; NULL until needed */

    /* Room that the steps use in turn, since fresh pages cost more than most steps. */
    void *scratch;
} gm_draft;

/* In words of four bytes. */
enum { GM_EQUAL_ROOM = 5, GM_SCRATCH_PER_FACE = 3 + GM_EQUAL_ROOM, GM_SCRATCH_PER_POINT = GM_EQUAL_ROOM };

GM_INLINE uint32_t gm_least(uint32_t a, uint32_t b) { return a < b ? a : b; }
GM_INLINE uint32_t gm_most(uint32_t a, uint32_t b) { return a > b ? a : b; }

/* The middle step of a counting sort. */
GM_INLINE void gm_counts_to_starts(uint32_t *counts, uint32_t size)
{
    for (uint32_t i = 0, start = 0; i < size; i++) {
        uint32_t count = counts[i];
        counts[i] = start;
        start += count;
    }
}

GM_INLINE int gm_next_corner(int corner) { return corner == 2 ? 0 : corner + 1; }
GM_INLINE int gm_previous_corner(int corner) { return corner == 0 ? 2 : corner - 1; }
GM_INLINE uint32_t gm_half_edge(uint32_t face, int edge) { return 4 * face + (uint32_t)edge; }
GM_INLINE uint32_t gm_next_on_edge(const gm_draft *draft, uint32_t half_edge)
{
    return draft->faces[half_edge / 4].around[half_edge % 4];
}
GM_INLINE uint32_t gm_half_edge_start(const gm_draft *draft, uint32_t half_edge)
{
    return draft->faces[half_edge / 4].vertex[half_edge % 4];
}

/* A face's normal, as long as twice its area. */
GM_INLINE gm_dvec gm_draft_normal(const gm_draft *draft, const gm_draft_face *face)
{
    return gm_area_normal(draft->points[face->vertex[0]], draft->points[face->vertex[1]],
                          draft->points[face->vertex[2]]);
}

GM_INLINE uint64_t gm_hash3(uint64_t a, uint64_t b, uint64_t c)
{
    uint64_t hash = a * 0x9e3779b97f4a7c15u + b * 0xbf58476d1ce4e5b9u + c * 0x94d049bb133111ebu;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93u;
    return hash ^ hash >> 29;
}

GM_INLINE size_t gm_vertex_size(const gm_mesh_def *def) { return def->vertex_type == GM_VERTEX_FLOAT ? 12 : 24; }
GM_INLINE size_t gm_triangle_size(const gm_mesh_def *def) { return def->index_type == GM_INDEX_UINT16 ? 6 : 12; }

/* Says in `error` which neighbour it is about, and returns false. */
bool gm_blame_neighbour(size_t neighbour, gm_error *error);

/* Checks everything that can be checked without reading the caller's arrays. */
bool gm_check_def(const gm_mesh_def *def, gm_error *error);

/* Copies the triangles of a checked `def`, then the nearby ones of its neighbours, and chooses the origin. */
bool gm_draft_read(gm_draft *draft, const gm_mesh_def *def, gm_error *error);

/* For each of `count` keys of twelve bytes, writes the number of the first key equal to it. `first` has
 * GM_EQUAL_ROOM words for each key. */
void gm_first_equal(const void *keys, uint32_t count, uint32_t *first);

void gm_renumber(gm_draft *draft, const uint32_t *new_number);
void gm_weld_equal(gm_draft *draft);

/* Reorders the points and faces, if that will speed up the rest. */
bool gm_arrange(gm_draft *draft);

/* Welds vertices of open edges. Needs linked half-edges; if any vertex `moved`, clean and link again. */
bool gm_weld_cracks(gm_draft *draft, bool *moved);

/* Makes `places`, with no face for any triangle, unless it is there already. */
bool gm_start_places(gm_draft *draft);

/* Drops faces that repeat a vertex or another face, and merges back-to-back pairs. */
bool gm_drop_repeats(gm_draft *draft);

/* Counts a face as degenerate and forgets its twin. */
void gm_drop_face(gm_draft *draft, const gm_draft_face *face);

void gm_link_half_edges(gm_draft *draft);

/* Drops the faces without area that seal nothing, and keeps the half-edges linked. */
void gm_drop_lines(gm_draft *draft);

void gm_count_edges(gm_draft *draft);

/* Finds the flat patches and sets the faces' flags. A face that has no plane becomes GM_FACE_PADDING. */
bool gm_find_patches(gm_draft *draft);

/* Starts a draft whose mesh has the settings of `def` and nothing else. */
bool gm_draft_start(gm_draft *draft, const gm_mesh_def *def, gm_error *error);

/* Builds the mesh from the draft's points and faces. */
bool gm_draft_build(gm_draft *draft, gm_error *error);

/* Frees the draft, and returns its mesh if it was `built`. */
gm_mesh *gm_draft_end(gm_draft *draft, bool built, gm_error *error);

/* Sets `packet_size`, `short_ray` and `subtree_index`. False when out of memory. */
bool gm_prepare_for_rays(gm_mesh *mesh);

#endif
