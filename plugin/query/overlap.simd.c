/* The faces that overlap an oriented box or a grid cell, and whether any is near a short path. */
#include "bvh/slab_test.h"
#include "math/triangle.h"
#include "query/packet_reader.h"
#include "query/query.h"

typedef struct listing {
    const gm_mesh_view *view;
    gm_split_point middle;
    vec3s half;
    const vec3s *axes; /* NULL for the mesh's own */
    int *triangles;
    size_t count, capacity;
    size_t enough; /* the walk stops at this count */
} listing;

GM_INLINE void list(listing *state, int triangle)
{
    if (state->view->allows && !state->view->allows(state->view, triangle))
        return;
    if (state->count < state->capacity)
        state->triangles[state->count] = triangle;
    state->count++;
}

GM_INLINE bool list_packet(void *context, uint32_t number)
{
    listing *state = context;
    const gm_mesh *mesh = state->view->mesh;
    const gm_packet *packet = &mesh->bvh.packets[number];
    unsigned lanes = 0;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide_triangle face = gm_load_face(&state->middle, packet, i);
        lanes |=
            gm_bits(gm_triangle_overlaps_box(state->axes ? gm_rotate_triangle(state->axes, face) : face, state->half))
            << i;
    }
    lanes &= gm_lanes_without(packet, GM_FACE_PADDING | GM_FACE_NEIGHBOUR);
    while (lanes && state->count < state->enough) {
        uint32_t face = 8 * number + (uint32_t)gm_pop_lane(&lanes);
        list(state, gm_face_triangle(mesh, face, false));
        if (gm_face_flags(mesh, face) & GM_FACE_TWIN)
            list(state, gm_face_triangle(mesh, face, true));
    }
    return state->count < state->enough;
}

size_t GM_KERNEL(gm_list_faces)(const gm_mesh_view *view, const gm_frame *box, gm_dvec half, int *triangles,
                                size_t capacity)
{
    vec3s axes[3];
    gm_dvec reach = {{0}};
    for (int i = 0; i < 3; i++) {
        gm_dvec axis = box->axis[i];
        axes[i] = gm_narrow(axis);
        reach = gm_dalong(reach, gm_dvec_of(fabs(axis.x), fabs(axis.y), fabs(axis.z)), half.raw[i]);
    }
    listing state = {view, gm_split(box->origin), gm_narrow(half), axes, triangles, 0, capacity, SIZE_MAX};
    gm_walk_box(view->mesh, gm_box_around(box->origin, reach), NULL, list_packet, &state);
    return state.count;
}

size_t GM_KERNEL(gm_cell_triangles)(const gm_mesh_view *view, const int cell[3], int *triangles, size_t capacity,
                                    size_t enough)
{
    const gm_grid *grid = &view->mesh->grid;
    vec3s middle;
    for (int axis = 0; axis < 3; axis++) {
        if (cell[axis] < 0 || cell[axis] >= grid->size[axis])
            return 0;
        middle.raw[axis] = (float)(grid->origin[axis] + (cell[axis] + 0.5) * grid->cell_size);
    }
    if (grid->cells[gm_grid_index(grid, cell[0], cell[1], cell[2])] == GM_CELL_EMPTY)
        return 0;
    float half =
        gm_vec4_greatest(gm_box_padding(view->mesh, gm_vec4_of(middle), gm_vec4_splat(grid->cell_size / 2)))[0];
    listing state = {view, {.coarse = middle}, gm_vec(half, half, half), NULL, triangles, 0, capacity, enough};
    gm_walk_box(view->mesh, (gm_aabb){glms_vec3_subs(middle, half), glms_vec3_adds(middle, half)}, NULL, list_packet,
                &state);
    return state.count;
}

typedef struct short_path {
    const gm_packet *packets;
    gm_split_point middle;
    vec3s half; /* from the middle of the path to its end */
    float radius;
} short_path;

/* True if the path stays clear of every face's plane, or of its bounds. */
GM_INLINE bool stays_clear(void *context, uint32_t number)
{
    const short_path *state = context;
    unsigned lanes = 0;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide_triangle face = gm_load_face(&state->middle, &state->packets[number], i);
        gm_wide3 normal = gm_cross(gm_sub(face.b, face.a), gm_sub(face.c, face.a));
        gm_wide a = gm_dot(normal, face.a), b = gm_dot(normal, face.b), c = gm_dot(normal, face.c);
        gm_wide pad = state->radius + 2 * GM_ROUNDING * gm_largest_coordinate(face);
        gm_wide reach = gm_abs(gm_dot(normal, gm_splat3(state->half))) +
                        pad * (gm_abs(normal.x) + gm_abs(normal.y) + gm_abs(normal.z));
        lanes |= gm_bits(gm_intervals_overlap(gm_min3(a, b, c), gm_max3(a, b, c), reach));
    }
    return !lanes;
}

bool GM_KERNEL(gm_may_cross)(const gm_mesh *mesh, gm_dvec from, gm_dvec to, float radius)
{
    gm_dvec half = gm_dscale(gm_dsub(to, from), 0.5), middle = gm_dadd(from, half);
    gm_dvec reach = gm_dvec_of(fabs(half.x) + radius, fabs(half.y) + radius, fabs(half.z) + radius);
    double size = reach.x + reach.y + reach.z;
    /* A long path's bounds say little, and the sweep is then the quicker test. */
    if (size > mesh->grid.cell_size)
        return true;
    short_path state = {mesh->bvh.packets, gm_split(middle), gm_narrow(half), radius + GM_ROUNDING * (float)size};
    return !gm_walk_box(mesh, gm_box_around(middle, reach), NULL, stays_clear, &state);
}
