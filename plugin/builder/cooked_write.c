/* Lays a mesh out as a cooked file. */
#include "builder/cooked.h"

#include <string.h>

static gm_cooked_index index_of(const gm_mesh *mesh)
{
    const gm_grid *grid = &mesh->grid;
    gm_cooked_index index = {mesh->bounds, .cell_size = grid->cell_size, .first_list = grid->first_list};
    memcpy(index.grid_origin, grid->origin, sizeof index.grid_origin);
    memcpy(index.grid_size, grid->size, sizeof index.grid_size);
    return index;
}

size_t gm_mesh_save_memory(const gm_mesh *mesh, void *buffer, size_t capacity)
{
    if (!mesh)
        return 0;
    gm_cooked_index index = index_of(mesh);
    size_t table = mesh->stats.input_triangles * sizeof(uint32_t);
    const struct {
        const void *data;
        size_t size;
    } sections[GM_SECTION_COUNT] = {
        [GM_SECTION_FACES] = {mesh->bvh.packets, mesh->bvh.packet_count * sizeof(gm_packet)},
        [GM_SECTION_PLACES] = {mesh->places, table},
        [GM_SECTION_TWINS] = {mesh->twins, mesh->twins ? table : 0},
        [GM_SECTION_MATERIALS] = {mesh->materials, mesh->materials ? table : 0},
        [GM_SECTION_INDEX] = {&index, sizeof index},
        [GM_SECTION_NODES] = {mesh->bvh.nodes, mesh->bvh.node_count * sizeof(gm_node)},
        [GM_SECTION_CELLS] = {mesh->grid.cells, gm_grid_cell_count(&mesh->grid) * sizeof *mesh->grid.cells},
        [GM_SECTION_PATCHES] = {mesh->patches, mesh->patch_count * sizeof(gm_plane)},
    };
    gm_cooked_header header = {.version = GM_COOKED_VERSION,
                               .layout = GM_COOKED_LAYOUT,
                               .size = sizeof header,
                               .origin = mesh->origin,
                               .thickness = mesh->given_thickness,
                               .weld_distance = mesh->weld_distance,
                               .rounded_at = mesh->rounded_at,
                               .one_sided = mesh->one_sided,
                               .stats = mesh->stats};
    memcpy(header.magic, GM_COOKED_MAGIC, sizeof header.magic);
    for (int i = 0; i < GM_SECTION_COUNT; i++) {
        header.section_size[i] = sections[i].size;
        header.size += gm_section_room(sections[i].size);
    }
    if (!buffer || capacity < header.size)
        return header.size;

    char *at = (char *)buffer + sizeof header;
    for (int i = 0; i < GM_SECTION_COUNT; i++) {
        if (sections[i].data)
            memcpy(at, sections[i].data, sections[i].size);
        memset(at + sections[i].size, 0, gm_section_room(sections[i].size) - sections[i].size);
        at += gm_section_room(sections[i].size);
    }
    memcpy(buffer, &header, sizeof header);
    header.checksum = GM_DISPATCH(mesh->use_avx2, gm_cooked_checksum)(buffer, header.size);
    memcpy(buffer, &header, sizeof header);
    return header.size;
}
