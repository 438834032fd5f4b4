/* A mesh's lifetime, and what callers can read from it. */
#include "mesh/mesh.h"

#include "base/base.h"

#include <sys/mman.h>

gm_mesh *gm_mesh_allocate(gm_simd simd)
{
    gm_mesh *mesh = gm_allocate_filled(1, sizeof *mesh, 0);
    if (mesh) {
        atomic_init(&mesh->references, 1);
        mesh->use_avx2 = simd == GM_SIMD_BEST && gm_cpu_has_avx2();
    }
    return mesh;
}

void gm_mesh_set_bounds(gm_mesh *mesh, gm_aabb bounds)
{
    mesh->bounds = bounds;
    mesh->max_coordinate = glms_vec3_max(glms_vec3_maxv(glms_vec3_negate(bounds.low), bounds.high));
}

void gm_mesh_set_sides(gm_mesh *mesh, bool one_sided, double thickness)
{
    mesh->one_sided = one_sided;
    mesh->given_thickness = thickness;
    mesh->thickness = one_sided ? (float)thickness : 0;
}

void gm_block_free(void *block, size_t size, bool mapped)
{
    if (mapped)
        munmap(block, size);
    else
        gm_free(block);
}

gm_mesh *gm_mesh_retain(gm_mesh *mesh)
{
    if (mesh)
        atomic_fetch_add_explicit(&mesh->references, 1, memory_order_relaxed);
    return mesh;
}

void *gm_mesh_attach(const gm_mesh *mesh, _Atomic(void *) *slot, gm_attachment *block)
{
    void *known = NULL;
    if (!block || !atomic_compare_exchange_strong(slot, &known, block)) {
        gm_free(block);
        return known;
    }
    block->next = atomic_exchange(&((gm_mesh *)mesh)->attachments, block);
    return block;
}

void gm_mesh_release(gm_mesh *mesh)
{
    if (!mesh || atomic_fetch_sub_explicit(&mesh->references, 1, memory_order_acq_rel) > 1)
        return;
    if (mesh->block) {
        gm_block_free(mesh->block, mesh->block_size, mesh->block_is_mapped);
    } else {
        const void *arrays[] = {mesh->bvh.nodes, mesh->bvh.packets, mesh->grid.cells, mesh->patches,
                                mesh->materials, mesh->twins,       mesh->places};
        for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
            gm_free((void *)arrays[i]);
    }
    gm_free((void *)mesh->subtree_index);
    for (gm_attachment *block = atomic_load(&mesh->attachments), *next; block; block = next) {
        next = block->next;
        gm_free(block);
    }
    gm_free(mesh);
}

static void count_bytes(const gm_mesh *mesh, gm_mesh_info *info)
{
    const gm_grid *grid = &mesh->grid;
    size_t cells = gm_grid_cell_count(grid);
    size_t tables = 1u + (mesh->materials != NULL) + (mesh->twins != NULL);
    info->bvh_bytes = grid->first_list * sizeof(gm_node) + mesh->bvh.packet_count * sizeof(gm_packet) +
                      (mesh->subtree_index ? sizeof *mesh->subtree_index : 0);
    info->grid_bytes = (mesh->bvh.node_count - grid->first_list) * sizeof(gm_node) + cells * sizeof *grid->cells;
    info->bytes = sizeof *mesh + info->bvh_bytes + info->grid_bytes + mesh->patch_count * sizeof(gm_plane) +
                  tables * mesh->stats.input_triangles * sizeof(uint32_t);
}

gm_mesh_info gm_mesh_get_info(const gm_mesh *mesh)
{
    if (!mesh)
        return (gm_mesh_info){.simd = ""};
    const gm_build_stats *stats = &mesh->stats;
    gm_mesh_info info = {.input_vertices = stats->input_vertices,
                         .input_triangles = stats->input_triangles,
                         .vertices = stats->vertices,
                         .faces = stats->faces,
                         .degenerate_triangles = stats->degenerate,
                         .duplicate_triangles = stats->duplicate,
                         .back_to_back_triangles = stats->back_to_back,
                         .slivers = stats->slivers,
                         .open_edges = stats->open_edges,
                         .non_manifold_edges = stats->non_manifold_edges,
                         .winding_clashes = stats->winding_clashes,
                         .cell_size = mesh->grid.cell_size,
                         .one_sided = mesh->one_sided,
                         .thickness = mesh->given_thickness,
                         .simd = mesh->use_avx2 ? "AVX2" : GM_BASELINE_NAME};
    for (int axis = 0; axis < 3; axis++) {
        info.bounds_min[axis] = mesh->origin.raw[axis] + mesh->bounds.low.raw[axis];
        info.bounds_max[axis] = mesh->origin.raw[axis] + mesh->bounds.high.raw[axis];
        info.grid_origin[axis] = mesh->origin.raw[axis] + mesh->grid.origin[axis];
        info.grid_cells[axis] = mesh->grid.size[axis];
    }
    count_bytes(mesh, &info);
    return info;
}

static bool is_triangle(const gm_mesh *mesh, int triangle)
{
    return mesh && triangle >= 0 && (uint32_t)triangle < mesh->stats.input_triangles;
}

uint32_t gm_triangle_face(const gm_mesh *mesh, int triangle)
{
    return is_triangle(mesh, triangle) && mesh->places[triangle] != GM_NO_FACE ? mesh->places[triangle] / 4
                                                                               : GM_NO_FACE;
}

bool gm_mesh_get_triangle(const gm_mesh *mesh, int triangle, double corners[3][3])
{
    uint32_t face = gm_triangle_face(mesh, triangle);
    if (face == GM_NO_FACE)
        return false;
    for (int corner = 0; corner < 3; corner++) {
        vec3s point = gm_face_corner(mesh, face, gm_stored_corner(mesh, triangle, corner));
        for (int axis = 0; axis < 3; axis++)
            corners[corner][axis] = mesh->origin.raw[axis] + point.raw[axis];
    }
    return true;
}

uint32_t gm_mesh_get_material(const gm_mesh *mesh, int triangle)
{
    return is_triangle(mesh, triangle) && mesh->materials ? mesh->materials[triangle] : 0;
}
