/* The faces in an oriented box, and the guard's first look at a short path. */
#include "grid/walk.h"
#include "math/triangle.h"
#include "query/anchor.h"
#include "query/query.h"

typedef struct listing {
    const gm_view *view;
    gm_anchor anchor;
    vec3s axis[3], half;
    int *triangles;
    size_t count, capacity;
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
        gm_wide_triangle face = gm_turn_face(state->axis, gm_load_face(&state->anchor, packet, i));
        lanes |= gm_bits(gm_triangle_overlaps_box(face, state->half)) << i;
    }
    lanes &= gm_lanes_without(packet, GM_FACE_PADDING | GM_FACE_NEIGHBOUR);
    while (lanes) {
        int lane = gm_pop_lane(&lanes);
        list(state, (int)packet->triangle[lane]);
        if (packet->info[lane] & GM_FACE_TWIN)
            list(state, gm_face_triangle(mesh, number * 8 + (uint32_t)lane, true));
    }
    return true;
}

size_t GM_KERNEL(gm_list_faces)(const gm_view *view, const gm_frame *box, gm_dvec half, int *triangles, size_t capacity)
{
    listing state = {view, gm_anchor_at(box->origin), {{{0}}}, gm_narrow(half), triangles, 0, capacity};
    gm_dvec reach = {{0}};
    for (int i = 0; i < 3; i++) {
        gm_dvec axis = box->axis[i];
        state.axis[i] = gm_narrow(axis);
        reach = gm_dalong(reach, gm_dvec_of(fabs(axis.x), fabs(axis.y), fabs(axis.z)), half.raw[i]);
    }
    gm_grid_packets(view->mesh, gm_box_around(box->origin, reach), NULL, list_packet, &state);
    return state.count;
}

typedef struct crossing {
    const gm_packet *packets;
    gm_anchor middle;
    vec3s half; /* from the middle of the path to its end */
    float radius;
} crossing;

/* True if the path stays clear of every face's plane, or of its bounds. */
GM_INLINE bool stays_clear(void *context, uint32_t number)
{
    const crossing *state = context;
    unsigned lanes = 0;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide_triangle face = gm_load_face(&state->middle, &state->packets[number], i);
        gm_wide3 normal = gm_cross(gm_sub(face.b, face.a), gm_sub(face.c, face.a));
        gm_wide a = gm_dot(normal, face.a), b = gm_dot(normal, face.b), c = gm_dot(normal, face.c);
        gm_wide pad = state->radius + 2 * GM_ROUNDING * gm_largest_coordinate(face);
        gm_wide reach = gm_abs(gm_dot(normal, gm_splat3(state->half))) +
                        pad * (gm_abs(normal.x) + gm_abs(normal.y) + gm_abs(normal.z));
        lanes |= gm_bits(gm_spans_overlap(gm_min3(a, b, c), gm_max3(a, b, c), reach));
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
    crossing state = {mesh->bvh.packets, gm_anchor_at(middle), gm_narrow(half), radius + GM_ROUNDING * (float)size};
    return !gm_grid_packets(mesh, gm_box_around(middle, reach), NULL, stays_clear, &state);
}
