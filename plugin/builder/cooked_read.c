/* Opens a cooked file where it lies. A right checksum proves nothing about a file from elsewhere, so every
 * number that a query will index with is checked as well. */
#include "base/traps.h"
#include "builder/cooked.h"
#include "builder/draft.h"

#include <inttypes.h>
#include <string.h>

typedef struct cooked {
    const gm_cooked_header *header;
    void *section[GM_SECTION_COUNT]; /* NULL if empty */
} cooked;

static bool corrupt(gm_error *error, const char *part)
{
    return gm_fail(error, GM_ERROR_FORMAT, "the cooked mesh is corrupt: %s", part);
}

static bool check_envelope(const void *block, size_t size, gm_error *error)
{
    const gm_cooked_header *header = block;
    if (!size)
        return gm_fail(error, GM_ERROR_FORMAT, "not a cooked mesh: it is empty");
    if (memcmp(block, GM_COOKED_MAGIC, size < sizeof header->magic ? size : sizeof header->magic) != 0)
        return gm_fail(error, GM_ERROR_FORMAT, "not a cooked mesh: it does not start as one");
    if (size < sizeof *header)
        return gm_fail(error, GM_ERROR_FORMAT, "the cooked mesh is cut short: it has only %zu bytes", size);
    if (header->version != GM_COOKED_VERSION)
        return gm_fail(error, GM_ERROR_FORMAT,
                       "the cooked mesh has format version %u, but gridmesh %s reads version %u", header->version,
                       GM_VERSION, GM_COOKED_VERSION);
    if (header->size != size)
        return gm_fail(error, GM_ERROR_FORMAT, "the cooked mesh is %s: it has %zu bytes instead of %" PRIu64,
                       size < header->size ? "cut short" : "too long", size, header->size);
    return header->checksum == GM_DISPATCH(gm_cpu_has_avx2(), gm_cooked_checksum)(block, size) ||
           corrupt(error, "its checksum does not match");
}

static bool find_sections(cooked *file, char *block, size_t size)
{
    size_t at = sizeof *file->header;
    for (int i = 0; i < GM_SECTION_COUNT; i++) {
        uint64_t section_size = file->header->section_size[i];
        if (section_size > size || gm_section_room(section_size) > size - at)
            return false;
        file->section[i] = section_size ? block + at : NULL;
        at += gm_section_room(section_size);
    }
    return at == size;
}

/* How many items a section holds; 0 if that is no whole number up to `most`. */
static uint32_t item_count(const cooked *file, gm_section section, size_t item_size, uint32_t most)
{
    uint64_t size = file->header->section_size[section];
    return size % item_size == 0 && size / item_size <= most ? (uint32_t)(size / item_size) : 0;
}

static bool is_coordinate(double x) { return fabs(x) <= 2.5 * GM_MAX_COORDINATE; }

static bool read_settings(gm_mesh *mesh, const gm_cooked_header *header)
{
    for (int axis = 0; axis < 3; axis++)
        if (!is_coordinate(header->origin.raw[axis]) || !is_coordinate(header->rounded_at.raw[axis]) ||
            header->rounded_at.raw[axis] < 0)
            return false;
    if (!(header->thickness >= 0 && header->thickness <= GM_MAX_COORDINATE) || !is_coordinate(header->weld_distance) ||
        header->one_sided > 1)
        return false;
    gm_mesh_set_sides(mesh, header->one_sided, header->thickness);
    mesh->origin = header->origin;
    mesh->rounded_at = header->rounded_at;
    mesh->weld_distance = header->weld_distance;
    mesh->stats = header->stats;
    return mesh->stats.faces && mesh->stats.faces <= mesh->stats.input_triangles &&
           mesh->stats.input_triangles <= GM_MAX_TRIANGLES;
}

static bool read_tables(gm_mesh *mesh, const cooked *file)
{
    uint32_t count = mesh->stats.input_triangles;
    for (gm_section table = GM_SECTION_PLACES; table <= GM_SECTION_MATERIALS; table++)
        if (file->section[table] && file->header->section_size[table] != count * sizeof(uint32_t))
            return false;
    mesh->places = file->section[GM_SECTION_PLACES];
    mesh->twins = file->section[GM_SECTION_TWINS];
    mesh->materials = file->section[GM_SECTION_MATERIALS];
    /* Adding 1 turns GM_NO_FACE into 0. */
    return mesh->places &&
           GM_DISPATCH(mesh->use_avx2, gm_all_below)(mesh->places, count, 1, 32 * mesh->bvh.packet_count + 1) &&
           (!mesh->twins || GM_DISPATCH(mesh->use_avx2, gm_all_below)(mesh->twins, count, 0, count));
}

static bool read_faces(gm_mesh *mesh, const cooked *file)
{
    mesh->bvh.packets = file->section[GM_SECTION_FACES];
    mesh->bvh.packet_count = item_count(file, GM_SECTION_FACES, sizeof(gm_packet), GM_MAX_TRIANGLES);
    uint32_t flags;
    if (!mesh->bvh.packet_count || !GM_DISPATCH(mesh->use_avx2, gm_packets_are_sound)(
                                       &mesh->bvh, mesh->stats.input_triangles, mesh->patch_count, &flags))
        return false;
    mesh->has_neighbours = flags & GM_FACE_NEIGHBOUR;
    return file->section[GM_SECTION_TWINS] || !(flags & GM_FACE_TWIN);
}

static bool read_patches(gm_mesh *mesh, const cooked *file)
{
    mesh->patches = file->section[GM_SECTION_PATCHES];
    mesh->patch_count = item_count(file, GM_SECTION_PATCHES, sizeof(gm_plane), GM_FACE_MAX_PATCH + 1);
    for (uint32_t i = 1; i < mesh->patch_count; i++) {
        const gm_plane *patch = &mesh->patches[i];
        if (!(fabs(gm_ddot(patch->normal, patch->normal) - 1) < 1e-9) || !is_coordinate(patch->offset / 2))
            return false;
    }
    return mesh->patch_count;
}

static bool read_index(gm_mesh *mesh, const cooked *file)
{
    if (!item_count(file, GM_SECTION_INDEX, sizeof(gm_cooked_index), 1))
        return false;
    const gm_cooked_index *index = file->section[GM_SECTION_INDEX];
    gm_mesh_set_bounds(mesh, index->bounds);
    mesh->grid = (gm_grid){
        .cell_size = index->cell_size, .first_list = index->first_list, .cells = file->section[GM_SECTION_CELLS]};
    double cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        float low = mesh->bounds.low.raw[axis], high = mesh->bounds.high.raw[axis];
        if (!is_coordinate(low) || !is_coordinate(high) || low > high)
            return false;
        mesh->grid.origin[axis] = index->grid_origin[axis];
        mesh->grid.size[axis] = index->grid_size[axis];
        cells *= index->grid_size[axis];
    }
    mesh->bvh.nodes = file->section[GM_SECTION_NODES];
    mesh->bvh.node_count = item_count(file, GM_SECTION_NODES, sizeof(gm_node), INT32_MAX);
    if (cells != item_count(file, GM_SECTION_CELLS, sizeof *mesh->grid.cells, INT32_MAX) ||
        !gm_tree_and_grid_are_sound(&mesh->bvh, &mesh->grid))
        return false;
    for (uint32_t node = 0; node < mesh->bvh.node_count; node++)
        if (!GM_DISPATCH(mesh->use_avx2, gm_all_below)(mesh->bvh.nodes[node].patch, 8, 0, mesh->patch_count))
            return false;
    return true;
}

/* In a file of another layout, only the plain parts are read. */
static bool read_mesh(gm_mesh *mesh, gm_error *error)
{
    cooked file = {.header = mesh->block};
    if (!find_sections(&file, mesh->block, mesh->block_size))
        return corrupt(error, "its sections do not add up to its size");
    bool indexed = file.header->layout == GM_COOKED_LAYOUT;
    if (!read_settings(mesh, file.header))
        return corrupt(error, "a setting or count is out of range");
    if (indexed && !read_patches(mesh, &file))
        return corrupt(error, "a flat patch has no proper plane");
    if (!read_faces(mesh, &file))
        return corrupt(error, "a face has a bad corner or number");
    if (!read_tables(mesh, &file))
        return corrupt(error, "a table of triangles does not fit the faces");
    if (indexed && !read_index(mesh, &file))
        return corrupt(error, "its tree or grid is malformed");
    return !indexed || gm_prepare_for_rays(mesh) || gm_out_of_memory(error);
}

gm_mesh *gm_cooked_open(void *block, size_t size, bool mapped, gm_error *error)
{
    GM_MASK_TRAPS();
    gm_mesh *mesh = gm_mesh_allocate(GM_SIMD_BEST);
    if (!mesh) {
        gm_block_free(block, size, mapped);
        gm_out_of_memory(error);
        return NULL;
    }
    mesh->block = block;
    mesh->block_size = size;
    mesh->block_is_mapped = mapped;
    bool read = check_envelope(block, size, error) && read_mesh(mesh, error);
    if (read && mesh->bvh.nodes) {
        gm_succeed(error);
        return mesh;
    }
    gm_mesh *rebuilt = read ? gm_cooked_rebuild(mesh, error) : NULL;
    gm_mesh_release(mesh);
    return rebuilt;
}

gm_mesh *gm_mesh_load_memory(const void *data, size_t size, gm_error *error)
{
    if (!data) {
        gm_fail(error, GM_ERROR_INPUT, "the data is NULL");
        return NULL;
    }
    void *block = gm_allocate(size, 1);
    if (!block) {
        gm_out_of_memory(error);
        return NULL;
    }
    return gm_cooked_open(memcpy(block, data, size), size, false, error);
}
