/* The first two tests: the walk from the grid cell through the tree's nodes, and each face's AABB. */
#include "contact/gather.h"
#include "bvh/box_walk.h"
#include "contact/cull.h"
#include "contact/large_face.h"

/* A query that meets no more nodes than this gains nothing from culling. */
enum { CULL_AFTER = 4 };

/* The most near faces that one batch of candidates can add. */
enum { MOST_ADDED = (GM_BATCH + 8) * GM_MAX_CLIPPED };

typedef struct gathering {
    gm_contact_query *query;
    const gm_packet *packets;
    int32_t trusted_flags;
    bool watched; /* by a filter or a trace */
    gm_aabb box;  /* around the shape, in stored coordinates */
    int nodes_visited;
    gm_culler culler;
} gathering;

GM_INLINE void add_candidates(gathering *state, uint32_t number, unsigned lanes)
{
    const gm_packet *packet = &state->packets[number];
    gm_candidate_faces *waiting = &state->query->candidates;
    int at = waiting->count;
    for (int first = 0; first < 8; first += GM_LANES) {
        unsigned part = lanes >> first & GM_ALL_LANES;
        GM_ASSERT(at + GM_LANES <= GM_CANDIDATE_ROWS);
        gm_store_packed((float *)waiting->corner + at, GM_CANDIDATE_ROWS, waiting->face + at, waiting->flags + at,
                        gm_packet_faces(packet, first), gm_lane_numbers() + (int32_t)(number * 8) + first,
                        gm_load_ints(packet->flags + first) & state->trusted_flags, part);
        at += gm_lane_count(part);
    }
    waiting->count = at;
}

GM_INLINE gm_mask overlaps_range(gm_wide a, gm_wide b, gm_wide c, float low, float high)
{
    return (gm_min3(a, b, c) <= high) & (gm_max3(a, b, c) >= low);
}

/* Tells the trace, and returns the lanes that the face filter allows. */
GM_NOINLINE unsigned watch_packet(const gm_contact_query *query, uint32_t number, unsigned lanes)
{
    uint32_t faces[8];
    for (uint32_t lane = 0; lane < 8; lane++)
        faces[lane] = number * 8 + lane;
    gm_trace_faces(query, GM_STAGE_CELLS, faces, 0xff);
    gm_trace_faces(query, GM_STAGE_AABB, faces, lanes);
    return gm_allowed_lanes(query->view, number, lanes);
}

/* The AABB test. */
GM_INLINE bool visit_packet(void *context, uint32_t number)
{
    gathering *state = context;
    const gm_packet *packet = &state->packets[number];
    unsigned lanes = 0;
    for (int first = 0; first < 8; first += GM_LANES) {
        gm_wide_triangle t = gm_packet_faces(packet, first);
        /* gm_bits reads the top bit, which in the flags marks padding. */
        lanes |= gm_bits(overlaps_range(t.a.x, t.b.x, t.c.x, state->box.low.x, state->box.high.x) &
                         overlaps_range(t.a.y, t.b.y, t.c.y, state->box.low.y, state->box.high.y) &
                         overlaps_range(t.a.z, t.b.z, t.c.z, state->box.low.z, state->box.high.z) &
                         ~gm_load_ints(packet->flags + first))
                 << first;
    }
    if (GM_UNLIKELY(state->watched))
        lanes = watch_packet(state->query, number, lanes);
    add_candidates(state, number, lanes);
    if (state->query->candidates.count >= GM_BATCH) {
        GM_KERNEL(gm_test_candidates)(state->query, false);
        if (state->query->near.count > GM_MAX_NEAR_FACES - MOST_ADDED)
            GM_KERNEL(gm_make_room)(state->query);
    }
    return true;
}

GM_INLINE unsigned cull_slots(void *context, const gm_node *node, unsigned slots)
{
    gathering *state = context;
    return state->nodes_visited++ < CULL_AFTER ? slots : GM_KERNEL(gm_cull_slots)(&state->culler, node, slots);
}

GM_INLINE void start(gathering *state, gm_contact_query *query)
{
    const gm_convex *shape = query->shape;
    float margin = query->smooth + (float)shape->convex_radius;
    vec3s reach = gm_vec(margin, margin, margin);
    if (shape->kind == GM_SPHERE) {
        static const vec3s UNROTATED[3] = {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}};
        memcpy(query->axes, UNROTATED, sizeof UNROTATED);
    } else {
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++) {
            vec3s axis = query->axes[i] = gm_narrow(shape->frame.axis[i]);
            reach = gm_vec_along(reach, gm_vec_abs(axis), (float)shape->core.raw[i]);
        }
    }
    state->query = query;
    state->packets = query->view->mesh->bvh.packets;
    state->trusted_flags = (int32_t)gm_trusted_flags(query);
    state->watched = query->view->allows || query->trace;
    state->box = (gm_aabb){glms_vec3_sub(query->origin.coarse, reach), glms_vec3_add(query->origin.coarse, reach)};
    state->nodes_visited = 0;
    state->culler.query = query;
    for (int i = 0; i < GM_PROBE_SETS; i++)
        state->culler.probes[i].patch = 0;
}

static void report_cells(const gathering *state)
{
    const gm_grid *grid = &state->query->view->mesh->grid;
    gm_int4 first = gm_grid_cell_at(grid, gm_vec4_of(state->box.low));
    gm_int4 last = gm_grid_cell_at(grid, gm_vec4_of(state->box.high));
    for (int axis = 0; axis < 3; axis++) {
        state->query->trace->first_cell[axis] = first[axis];
        state->query->trace->last_cell[axis] = last[axis];
    }
}

void GM_KERNEL(gm_gather)(gm_contact_query *query)
{
    gathering state;
    start(&state, query);
    if (query->trace)
        report_cells(&state);
    gm_walk_box(query->view->mesh, state.box, cull_slots, visit_packet, &state);
    /* Most often all the faces are in the first one's patch, whose plane will be wanted. */
    if (query->candidates.count)
        __builtin_prefetch(&query->view->mesh->patches[gm_face_patch(query->candidates.flags[0])]);
}
