/* Which faces a cell holds, and how far a line stays clear of all faces. */
#include "bvh/candidates.h"
#include "grid/march.h"
#include "grid/sweep.h"
#include "math/triangle.h"

typedef struct cell_search {
    const gm_view *view;
    vec3s middle;
    float half;
    int *triangles;
    size_t count, capacity, enough;
} cell_search;

static void note_triangle(cell_search *search, int triangle)
{
    if (search->view->allows && !search->view->allows(search->view, triangle))
        return;
    if (search->count < search->capacity)
        search->triangles[search->count] = triangle;
    search->count++;
}

/* The lanes that are neither padding nor a neighbour's. gm_bits reads the top bit. */
GM_INLINE unsigned own_lanes(const gm_packet *packet)
{
    _Static_assert((GM_FACE_PADDING | GM_FACE_NEIGHBOUR) == 3u << 30, "the two flags are the top bits");
    unsigned lanes = 0;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_mask info = gm_load_ints(packet->info + i);
        lanes |= gm_bits(~(info | info << 1)) << i;
    }
    return lanes;
}

GM_INLINE bool search_packet(void *context, uint32_t number)
{
    cell_search *search = context;
    const gm_mesh *mesh = search->view->mesh;
    const gm_packet *packet = &mesh->bvh.packets[number];
    gm_wide3 middle = gm_splat3(search->middle);
    vec3s half = gm_vec(search->half, search->half, search->half);
    unsigned lanes = 0;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide_triangle face = {gm_sub(gm_load3(packet->corner[0][0] + i, 8), middle),
                                 gm_sub(gm_load3(packet->corner[1][0] + i, 8), middle),
                                 gm_sub(gm_load3(packet->corner[2][0] + i, 8), middle)};
        lanes |= gm_bits(gm_triangle_overlaps_box(face, half)) << i;
    }
    lanes &= own_lanes(packet);
    while (lanes && search->count < search->enough) {
        uint32_t face = 8 * number + (uint32_t)gm_pop_lane(&lanes);
        int front = gm_face_triangle(mesh, face, false), back = gm_face_triangle(mesh, face, true);
        note_triangle(search, front);
        if (back != front)
            note_triangle(search, back);
    }
    return search->count < search->enough;
}

size_t GM_KERNEL(gm_cell_triangles)(const gm_view *view, const int cell[3], int *triangles, size_t capacity,
                                    size_t enough)
{
    const gm_grid *grid = &view->mesh->grid;
    cell_search search = {.view = view, .triangles = triangles, .capacity = capacity, .enough = enough};
    for (int axis = 0; axis < 3; axis++) {
        if (cell[axis] < 0 || cell[axis] >= grid->size[axis])
            return 0;
        search.middle.raw[axis] = (float)(grid->origin[axis] + (cell[axis] + 0.5) * grid->cell_size);
    }
    if (grid->cells[gm_grid_index(grid, cell[0], cell[1], cell[2])] == GM_CELL_EMPTY)
        return 0;
    gm_quad half = gm_sweep_padding(view->mesh, gm_quad_of(search.middle), gm_quad_splat(grid->cell_size / 2));
    search.half = gm_quad_greatest(half)[0];
    gm_aabb box = {glms_vec3_subs(search.middle, search.half), glms_vec3_adds(search.middle, search.half)};
    gm_grid_packets(view->mesh, box, NULL, search_packet, &search);
    return search.count;
}

typedef struct clearing {
    gm_slabs slabs;
    float start, until;
} clearing;

/* Takes packets' entry times from their slots, so that the walk never has to visit one. */
GM_INLINE unsigned note_packets(void *context, const gm_node *node, unsigned slots)
{
    clearing *clear = context;
    float entry[8];
    slots &= gm_node_entries(node, &clear->slabs, clear->start, clear->until, false, entry);
    for (unsigned packets = slots & gm_node_packets(node); packets;)
        clear->until = gm_minf(clear->until, entry[gm_pop_lane(&packets)]);
    return clear->until > clear->start ? slots & ~gm_node_packets(node) : 0;
}

GM_INLINE float never_visited(void *context, uint32_t packet)
{
    (void)context;
    (void)packet;
    return -1;
}

float GM_KERNEL(gm_clear_until)(const gm_mesh *mesh, const gm_line *line, float start)
{
    gm_rough_ray ray = gm_rough_ray_of(line);
    gm_quad origin = ray.origin, direction = ray.direction;
    gm_quad half = gm_sweep_padding(mesh, origin, gm_quad_splat(1.1f * mesh->grid.cell_size));
    gm_sweep sweep = {origin, direction, half, start, (float)line->length};
    gm_path path = gm_path_of(origin, direction, gm_sweep_padding(mesh, origin, half));
    clearing clear = {gm_slabs_of(&path), start, FLT_MAX};
    gm_sweep_packets(mesh, &sweep, note_packets, never_visited, &clear);
    return clear.until;
}
