/* The cooked file: a header, then sections that each start on a cache line. docs/meshes.md has the layout. */
#ifndef GM_BUILDER_COOKED_H
#define GM_BUILDER_COOKED_H

#include "mesh/mesh.h"

#define GM_COOKED_MAGIC "\x89GMESH\r\n"

/* The version covers the header and the plain sections, which every later release must read. */
#define GM_COOKED_VERSION 1u

/* The layout covers all else: the index sections and the faces' other flags. Raise it whenever their
 * meaning changes; files of another layout are then rebuilt as they open. */
#define GM_COOKED_LAYOUT 1u

typedef enum gm_section {
    GM_SECTION_FACES,
    GM_SECTION_PLACES,
    GM_SECTION_TWINS,
    GM_SECTION_MATERIALS,
    GM_SECTION_INDEX, /* the first that is not plain */
    GM_SECTION_NODES,
    GM_SECTION_CELLS,
    GM_SECTION_PATCHES,
    GM_SECTION_COUNT
} gm_section;

typedef struct gm_cooked_header {
    char magic[8];
    uint64_t checksum; /* of all that follows it */
    uint32_t version, layout;
    uint64_t size;
    gm_dvec origin;
    double thickness, weld_distance;
    vec3s rounded_at;
    uint32_t one_sided;
    gm_build_stats stats;
    uint32_t unused[15];
    uint64_t section_size[GM_SECTION_COUNT];
} gm_cooked_header;

typedef struct gm_cooked_index {
    gm_aabb bounds;
    float grid_origin[3], cell_size;
    int32_t grid_size[3];
    uint32_t first_list;
} gm_cooked_index;

_Static_assert(sizeof(gm_cooked_header) == 256 && sizeof(gm_build_stats) == 44, "version 1 fixes the header");
_Static_assert(offsetof(gm_packet, flags) == 288 && offsetof(gm_packet, triangle) == 320 && sizeof(gm_packet) == 352 &&
                   GM_FACE_TWIN >> 6 == 1 && GM_FACE_NEIGHBOUR >> 30 == 1 && GM_FACE_PADDING >> 31 == 1,
               "packets are mapped from version 1's plain faces; another packet needs a section of its own");
_Static_assert(sizeof(gm_grid) == 40, "a new field of the grid belongs in gm_cooked_index");

static inline uint64_t gm_section_room(uint64_t size) { return (size + 63) / 64 * 64; }

/* The checksum of a cooked file of at least a header's size. */
GM_DECLARE_KERNEL(uint64_t, gm_cooked_checksum, (const void *file, size_t size));

/* Whether every face has three different corners within the limits and a triangle number in range. Unless `patch_count`
 * is 0, patch numbers are checked too. `all_flags` gets the union of the faces' flags. */
GM_DECLARE_KERNEL(bool, gm_packets_are_sound,
                  (const gm_bvh *bvh, uint32_t triangle_count, uint32_t patch_count, uint32_t *all_flags));

/* Whether each of `count` numbers is below `limit`, once `bias` is added. */
GM_DECLARE_KERNEL(bool, gm_all_below, (const uint32_t *list, size_t count, uint32_t bias, uint32_t limit));

/* Opens a cooked file in a block from gm_allocate or mmap, which it keeps or frees. */
gm_mesh *gm_cooked_open(void *block, size_t size, bool mapped, gm_error *error);

/* Builds a mesh afresh from the plain parts of a cooked one. */
gm_mesh *gm_cooked_rebuild(const gm_mesh *plain, gm_error *error);

/* Whether a tree and a grid from an untrusted source are safe to walk: every number is in range, and depth
 * and work are bounded. The arrays must be as long as the counts and gm_grid_cell_count say. */
bool gm_tree_and_grid_are_sound(const gm_bvh *bvh, const gm_grid *grid);

#endif
