/* Meshes: immutable, reference counted, and shared by any number of geoms and threads. */
#ifndef GRIDMESH_MESH_H
#define GRIDMESH_MESH_H

#include <gridmesh/base.h>

#define GM_MAX_TRIANGLES 100000000u
#define GM_MAX_VERTICES 300000000u
#define GM_MAX_COORDINATE 1e9 /* either side of zero, after scaling; also the greatest thickness */

typedef struct gm_mesh gm_mesh;

typedef enum gm_vertex_type { GM_VERTEX_FLOAT, GM_VERTEX_DOUBLE } gm_vertex_type;
typedef enum gm_index_type { GM_INDEX_UINT32, GM_INDEX_UINT16 } gm_index_type;

/* Both choices give the same bits. */
typedef enum gm_simd {
    GM_SIMD_BEST,    /* AVX2 where the processor has it */
    GM_SIMD_BASELINE /* SSE2 or NEON */
} gm_simd;

/* What to build a mesh from. Start from gm_default_mesh_def(). Nothing in it is kept. */
typedef struct gm_mesh_def {
    const void *vertices; /* x, y, z */
    size_t vertex_count;
    gm_vertex_type vertex_type;
    size_t vertex_stride; /* bytes from one vertex to the next; 0 if packed */

    const void *indices; /* three for each triangle; NULL takes the vertices three at a time */
    size_t triangle_count;
    gm_index_type index_type;
    size_t triangle_stride; /* bytes from one triangle to the next; 0 if packed */

    const uint32_t *materials; /* one for each triangle; NULL gives all material 0 */

    /* Applied to the vertices. A mirror keeps each face's front outside by swapping its second and third
     * corner, wherever corners, edges or their weights are reported. */
    double scale[3];

    /* By default both sides of a face collide. With one_sided only the counter-clockwise side does,
     * and a body whose centre has sunk up to `thickness` behind the surface comes back out. */
    bool one_sided;
    double thickness;

    /* Vertices this close across a crack become one. Negative, the default, suits the faces at
     * each crack; 0 welds only equal vertices. */
    double weld_distance;

    /* Tiles that adjoin this one, in the same coordinates; only their geometry fields are read. Their
     * faces along the border make the join smooth, and give no contacts or hits in this mesh. */
    const struct gm_mesh_def *neighbours;
    size_t neighbour_count;

    gm_simd simd;
    uint32_t cookie; /* set by gm_default_mesh_def() */
} gm_mesh_def;

/* Packed float vertices, packed 32-bit indices, scale 1, both sides collide. */
GM_API gm_mesh_def gm_default_mesh_def(void);

/* Builds a mesh with one reference. On failure returns NULL and fills in `error`. Needs no ODE. */
GM_API gm_mesh *gm_mesh_create(const gm_mesh_def *def, gm_error *error);

/* Adds a reference and returns `mesh`. */
GM_API gm_mesh *gm_mesh_retain(gm_mesh *mesh);

/* Drops a reference; the last one frees the mesh. NULL is allowed. */
GM_API void gm_mesh_release(gm_mesh *mesh);

/* What the build found and what the mesh holds. */
typedef struct gm_mesh_info {
    size_t input_vertices, input_triangles;
    size_t vertices, faces; /* left after welding and cleaning */
    size_t degenerate_triangles, duplicate_triangles, back_to_back_triangles, slivers;
    size_t open_edges, non_manifold_edges;
    size_t winding_clashes; /* edges whose two faces disagree on which side is the front */
    double bounds_min[3], bounds_max[3];
    double grid_origin[3], cell_size;
    int grid_cells[3];
    size_t bytes, grid_bytes, bvh_bytes; /* `bytes` is everything, the other two included */
    bool one_sided;
    double thickness;
    const char *simd; /* "AVX2", "SSE2" or "NEON" */
} gm_mesh_info;

GM_API gm_mesh_info gm_mesh_get_info(const gm_mesh *mesh);

/* The corners of the caller's triangle number `triangle`, scaled and welded, in the mesh's frame.
 * False if there is no such triangle or the build dropped it. */
GM_API bool gm_mesh_get_triangle(const gm_mesh *mesh, int triangle, double corners[3][3]);

/* The material of the caller's triangle number `triangle`; 0 if there is none. */
GM_API uint32_t gm_mesh_get_material(const gm_mesh *mesh, int triangle);

/* Cooks a mesh: writes it as a file that opens far faster than the mesh builds. The same input gives the same
 * bytes. An existing file is replaced whole or not at all, and meshes loaded from it stay valid. */
GM_API bool gm_mesh_save(const gm_mesh *mesh, const char *path, gm_error *error);

/* Maps and checks a cooked file. While the mesh lives, the file may be deleted or replaced by renaming, but not
 * written in place. On failure returns NULL and fills in `error`. */
GM_API gm_mesh *gm_mesh_load(const char *path, gm_error *error);

/* Returns the cooked size, and writes it to `buffer` if `capacity` is enough. `buffer` may be NULL. */
GM_API size_t gm_mesh_save_memory(const gm_mesh *mesh, void *buffer, size_t capacity);

/* As gm_mesh_load, from a copy of `data`. */
GM_API gm_mesh *gm_mesh_load_memory(const void *data, size_t size, gm_error *error);

#endif
