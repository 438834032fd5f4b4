/* The nearest point of a mesh. Floats rank the faces, and doubles decide on those that could be nearest. */
#include "bvh/ordered_walk.h"
#include "math/gjk.h"
#include "math/triangle.h"
#include "query/packet_reader.h"
#include "query/query.h"

typedef struct search {
    const gm_mesh_view *view;
    gm_dvec point;
    gm_split_point origin;
    gm_closest *closest;
    float limit; /* the best distance so far, rounded up */
    bool found;
} search;

GM_INLINE void set_limit(search *state) { state->limit = (float)state->closest->distance * (1 + GM_ROUNDING); }

static void decide(search *state, uint32_t face)
{
    gm_dvec corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = gm_dsub(gm_widen(gm_face_corner(state->view->mesh, face, i)), state->point);
    gm_simplex_point nearest = gm_simplex_nearest(corners, 3);
    double distance = sqrt(nearest.squared);
    if (distance <= state->closest->distance) {
        *state->closest = (gm_closest){distance, gm_dadd(state->point, nearest.point), face};
        state->found = true;
        set_limit(state);
    }
}

GM_INLINE void search_packet(search *state, uint32_t number)
{
    const gm_packet *packet = &state->view->mesh->bvh.packets[number];
    float bounds[8];
    unsigned lanes = 0;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide_triangle face = gm_load_face(&state->origin, packet, i);
        gm_wide3 nearest = gm_closest_on_triangle(face);
        gm_wide bound = gm_sqrt(gm_dot(nearest, nearest)) - GM_ROUNDING * gm_largest_coordinate(face);
        gm_store(bounds + i, bound);
        lanes |= gm_bits(~(bound > state->limit)) << i;
    }
    if (!lanes)
        return;
    lanes =
        gm_allowed_lanes(state->view, number, lanes & gm_lanes_without(packet, GM_FACE_PADDING | GM_FACE_NEIGHBOUR));
    while (lanes) {
        int lane = gm_pop_least(&lanes, bounds);
        if (!(bounds[lane] > state->limit))
            decide(state, number * 8 + (uint32_t)lane);
    }
}

/* Returns the slots within the limit, and writes the square of the distance to each. */
GM_INLINE unsigned near_slots(const search *state, const gm_node *node, float squares[8])
{
    unsigned slots = 0;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide3 low = gm_load_from(&state->origin, node->low[0] + i);
        gm_wide3 high = gm_load_from(&state->origin, node->high[0] + i);
        gm_wide zero = gm_splat(0);
        gm_wide3 gap = {gm_max3(low.x, -high.x, zero), gm_max3(low.y, -high.y, zero), gm_max3(low.z, -high.z, zero)};
        gm_wide square = gm_dot(gap, gap);
        gm_store(squares + i, square);
        slots |= gm_bits(square <= state->limit * state->limit) << i;
    }
    return slots;
}

GM_INLINE void descend(search *state, uint32_t child)
{
    uint64_t stack[GM_STACK_SIZE], *top = stack;
    for (;;) {
        if (child & GM_CHILD_PACKET) {
            search_packet(state, child & ~GM_CHILD_PACKET);
        } else {
            const gm_node *node = &state->view->mesh->bvh.nodes[child];
            float squares[8];
            unsigned slots = near_slots(state, node, squares);
            if (slots) {
                if (slots & (slots - 1))
                    gm_prefetch_slots(&state->view->mesh->bvh, node, slots);
                child = gm_take_nearest(node->child, squares, slots, &top);
                continue;
            }
        }
        if (!gm_pop_child(stack, &top, state->limit * state->limit, &child))
            return;
    }
}

bool GM_KERNEL(gm_find_closest)(const gm_mesh_view *view, gm_dvec point, gm_closest *closest)
{
    search state = {view, point, gm_split(point), closest, 0, false};
    set_limit(&state);
    gm_aabb box = gm_box_around(point, gm_dvec_of(state.limit, state.limit, state.limit));
    uint32_t start = gm_grid_start(&view->mesh->grid, gm_vec4_of(box.low), gm_vec4_of(box.high));
    if (start != GM_CELL_EMPTY)
        descend(&state, start);
    return state.found;
}
