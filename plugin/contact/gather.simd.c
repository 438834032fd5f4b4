/* The filters: cells, then each face's AABB, then the triangle/box test. What is left goes to the near faces. */
#include "contact/cull.h"
#include "contact/large_face.h"
#include "grid/walk.h"

enum {
    BATCH = 32,     /* faces staged before they are tested together */
    CULL_AFTER = 4, /* nodes; a query that meets no more gains nothing from culling */
    MOST_ADDED = (BATCH + 8) * GM_MAX_PIECES
};

/* Beyond this many smooth lengths from the shape, a float corner is too coarse. */
#define FLOAT_REACH (0.25f / GM_ROUNDING)

typedef struct gathering {
    gm_touch *touch;
    const gm_packet *packets;
    int32_t trusted; /* the bits of a face's info that hold */
    bool watched;    /* by a filter or a trace */
    gm_aabb box;
    int staged;               /* faces in stored coordinates follow the near ones, up to here */
    bool box_test, edge_axes; /* whether the triangle/box test is on, and its last nine axes */
    int nodes;
    int large_count;
    uint32_t large[BATCH + 8];
    gm_culler culler;
} gathering;

static void report(const gm_touch *touch, gm_stage stage, const uint32_t *faces, unsigned lanes)
{
    const gm_mesh *mesh = touch->view->mesh;
    while (touch->trace && touch->trace->passed && lanes) {
        uint32_t face = faces[gm_pop_lane(&lanes)];
        if (mesh->bvh.packets[face / 8].info[face % 8] & (GM_FACE_NEIGHBOUR | GM_FACE_PADDING))
            continue;
        touch->trace->faces[stage]++;
        touch->trace->passed(gm_face_triangle(mesh, face, false), stage, touch->trace->user);
    }
}

GM_INLINE void put(void *row, gm_wide value, gm_mask order) { gm_store(row, gm_permute(value, order)); }

GM_INLINE void put3(float (*rows)[GM_NEAR_ROW], int at, gm_wide3 value, gm_mask order)
{
    put(rows[0] + at, value.x, order);
    put(rows[1] + at, value.y, order);
    put(rows[2] + at, value.z, order);
}

GM_INLINE void put_faces(gm_near *near, int at, gm_wide_triangle t, gm_mask face, gm_mask info, gm_mask order)
{
    put3(near->corner[0], at, t.a, order);
    put3(near->corner[1], at, t.b, order);
    put3(near->corner[2], at, t.c, order);
    put(near->face + at, (gm_wide)face, order);
    put(near->info + at, (gm_wide)info, order);
}

/* How far the shape reaches along `normal`, times that normal's length. A hull answers with its box. */
GM_INLINE gm_wide reach_along(const gm_shape *shape, gm_wide3 normal)
{
    gm_wide3 size = {gm_abs(normal.x), gm_abs(normal.y), gm_abs(normal.z)};
    if (shape->kind == GM_SHAPE_BOX || shape->kind == GM_SHAPE_HULL)
        return gm_dot(size, gm_splat3(shape->half));
    gm_wide round = size.x * size.x + size.y * size.y;
    if (shape->kind != GM_SHAPE_CYLINDER)
        round += size.z * size.z;
    return gm_sqrt(round) * shape->radius + size.z * shape->half_length;
}

/* The axes of the shape's box, and the face's normal. All three corners go onto the normal, as a sliver's is only
 * roughly square to it. */
GM_INLINE gm_mask passes_face_axes(const gm_touch *touch, gm_wide_triangle t, gm_spans span, gm_mask info,
                                   bool box_test)
{
    const gm_shape *shape = touch->shape;
    float margin = -gm_least_depth(touch);
    gm_wide3 normal = gm_triangle_normal(t);
    gm_wide a = gm_dot(normal, t.a), b = gm_dot(normal, t.b), c = gm_dot(normal, t.c);
    gm_wide size = gm_abs(normal.x) + gm_abs(normal.y) + gm_abs(normal.z);
    gm_mask passes = gm_spans_overlap(gm_min3(a, b, c), gm_max3(a, b, c), reach_along(shape, normal) + size * margin) &
                     (size > GM_TINY_LENGTH);
    if (touch->view->mesh->one_sided)
        passes &= (gm_dot(normal, gm_splat3(shape->inside)) >= a) | ((info & GM_FACE_TWIN) != 0);
    if (box_test)
        passes &= gm_within_gaps(shape, (gm_wide3){gm_max(span.low.x, -span.high.x) - margin,
                                                   gm_max(span.low.y, -span.high.y) - margin,
                                                   gm_max(span.low.z, -span.high.z) - margin});
    return passes;
}

/* Adds those of the `live` faces, given in the shape's frame, that may touch it. */
GM_INLINE void admit(gathering *state, gm_wide_triangle t, gm_spans span, gm_mask face, gm_mask info, gm_mask live)
{
    gm_touch *touch = state->touch;
    live &= passes_face_axes(touch, t, span, info, state->box_test);
    if (!gm_any(live))
        return;
    if (state->edge_axes)
        live &= gm_all_edge_axes_overlap(t, glms_vec3_subs(touch->shape->half, gm_least_depth(touch)));
    unsigned lanes = gm_bits(live);
    put_faces(&touch->near, touch->count, t, face, info, gm_pack_order(lanes));
    touch->count += gm_lane_count(lanes);
}

GM_APART void admit_large(gathering *state)
{
    gm_touch *touch = state->touch;
    const gm_mesh *mesh = touch->view->mesh;
    for (int i = 0; i < state->large_count; i++) {
        gm_piece pieces[GM_MAX_PIECES];
        int count = gm_cut_large_face(mesh, state->large[i], &touch->shape->frame, touch->radius, pieces);
        float rows[3][3][GM_LANES] = {0};
        uint32_t info[GM_LANES] = {0};
        for (int lane = 0; lane < count; lane++) {
            info[lane] = pieces[lane].info & (uint32_t)state->trusted;
            for (int row = 0; row < 9; row++)
                rows[row / 3][row % 3][lane] = pieces[lane].corner[row / 3][row % 3];
        }
        gm_wide_triangle t = {gm_load3(rows[0][0], GM_LANES), gm_load3(rows[1][0], GM_LANES),
                              gm_load3(rows[2][0], GM_LANES)};
        admit(state, t, gm_spans_of(t), (gm_mask){0} + (int32_t)state->large[i], gm_load_ints(info),
              gm_lanes_before(0, count));
    }
    state->large_count = 0;
}

GM_INLINE gm_wide3 into_shape_frame(const gathering *state, gm_wide3 point, gm_mask live)
{
    point = gm_from_centre(state->touch, point, live);
    if (state->touch->shape->kind == GM_SHAPE_SPHERE)
        return point;
    const vec3s *axes = state->culler.axes;
    return (gm_wide3){gm_dot(point, gm_splat3(axes[0])), gm_dot(point, gm_splat3(axes[1])),
                      gm_dot(point, gm_splat3(axes[2]))};
}

GM_INLINE gm_wide_triangle staged_faces(const gathering *state, int first, gm_mask live)
{
    gm_wide_triangle t = gm_near_faces(&state->touch->near, first);
    return (gm_wide_triangle){into_shape_frame(state, t.a, live), into_shape_frame(state, t.b, live),
                              into_shape_frame(state, t.c, live)};
}

GM_INLINE gm_wide size_of(gm_spans span)
{
    return gm_max(gm_max3(span.high.x, span.high.y, span.high.z), -gm_min3(span.low.x, span.low.y, span.low.z));
}

/* Sets aside the faces that are too large for floats, unless even floats can tell that they miss. */
GM_APART void set_aside(gathering *state, int first, unsigned large)
{
    const gm_touch *touch = state->touch;
    gm_wide_triangle t = staged_faces(state, first, gm_mask_of(large));
    float margin = touch->radius / 16;
    gm_mask sure = size_of(gm_spans_of(t)) * (4 * GM_ROUNDING) <= margin;
    large &= gm_bits(~sure | gm_triangle_overlaps_box(t, glms_vec3_adds(touch->shape->half, margin)));
    while (large)
        state->large[state->large_count++] = touch->near.face[first + gm_pop_lane(&large)];
}

static void test_staged(gathering *state)
{
    gm_touch *touch = state->touch;
    gm_near *near = &touch->near;
    int before = touch->count;
    for (int first = before; first < state->staged; first += GM_LANES) {
        gm_mask live = gm_lanes_before(first, state->staged);
        gm_mask face = gm_load_ints(near->face + first), info = gm_load_ints(near->info + first);
        gm_wide_triangle t = staged_faces(state, first, live);
        gm_spans span = gm_spans_of(t);
        gm_mask large = live & (size_of(span) > FLOAT_REACH * touch->smooth);
        if (__builtin_expect(gm_any(large), 0))
            set_aside(state, first, gm_bits(large));
        admit(state, t, span, face, info, live & ~large);
    }
    if (state->large_count)
        admit_large(state);
    state->staged = touch->count;
    for (int i = before; touch->trace && i < touch->count; i++)
        report(touch, GM_STAGE_BOX, near->face + i, i == before || near->face[i] != near->face[i - 1]);
}

GM_INLINE gm_wide_triangle packet_faces(const gm_packet *packet, int first)
{
    return (gm_wide_triangle){gm_load3(packet->corner[0][0] + first, 8), gm_load3(packet->corner[1][0] + first, 8),
                              gm_load3(packet->corner[2][0] + first, 8)};
}

GM_INLINE void stage(gathering *state, const gm_packet *packet, uint32_t number, unsigned lanes)
{
    gm_near *near = &state->touch->near;
    int at = state->staged;
    for (int first = 0; first < 8; first += GM_LANES) {
        unsigned part = lanes >> first & GM_ALL_LANES;
        put_faces(near, at, packet_faces(packet, first), gm_lane_numbers() + (int32_t)(number * 8) + first,
                  gm_load_ints(packet->info + first) & state->trusted, gm_pack_order(part));
        at += gm_lane_count(part);
    }
    state->staged = at;
}

/* When the near faces fill up, only those that give contacts so far are carried forward. */
GM_APART void make_room(gathering *state)
{
    gm_touch *touch = state->touch;
    GM_KERNEL(gm_resolve)(touch);
    gm_limit_manifold(touch->manifold, BATCH / 2, touch->radius);
    uint32_t kept[BATCH];
    int count = 0;
    for (int i = 0; i < touch->manifold->count; i++) {
        const gm_cluster *cluster = &touch->manifold->clusters[i];
        if (cluster->count)
            kept[count++] = touch->near.face[touch->sources[i]];
        for (int k = 0; k < cluster->count; k++)
            kept[count++] = cluster->points[k].face;
    }
    touch->count = state->staged = 0;
    touch->crowded = true;
    while (count--)
        stage(state, &state->packets[kept[count] / 8], kept[count] / 8, 1u << kept[count] % 8);
    gm_trace *trace = touch->trace;
    touch->trace = NULL;
    test_staged(state);
    touch->trace = trace;
}

GM_INLINE gm_mask spans_box(gm_wide a, gm_wide b, gm_wide c, float low, float high)
{
    return (gm_min3(a, b, c) <= high) & (gm_max3(a, b, c) >= low);
}

GM_APART unsigned watch_packet(const gm_touch *touch, uint32_t number, unsigned lanes)
{
    uint32_t faces[8];
    for (uint32_t lane = 0; lane < 8; lane++)
        faces[lane] = number * 8 + lane;
    report(touch, GM_STAGE_CELLS, faces, 0xff);
    report(touch, GM_STAGE_AABB, faces, lanes);
    return gm_view_lanes(touch->view, number, lanes);
}

GM_INLINE bool visit_packet(void *context, uint32_t number)
{
    gathering *state = context;
    gm_touch *touch = state->touch;
    const gm_packet *packet = &state->packets[number];
    unsigned lanes = 0;
    for (int first = 0; first < 8; first += GM_LANES) {
        gm_wide_triangle t = packet_faces(packet, first);
        /* gm_bits reads the top bit, which in the info marks padding. */
        lanes |= gm_bits(spans_box(t.a.x, t.b.x, t.c.x, state->box.low.x, state->box.high.x) &
                         spans_box(t.a.y, t.b.y, t.c.y, state->box.low.y, state->box.high.y) &
                         spans_box(t.a.z, t.b.z, t.c.z, state->box.low.z, state->box.high.z) &
                         ~gm_load_ints(packet->info + first))
                 << first;
    }
    if (__builtin_expect(state->watched, 0))
        lanes = watch_packet(touch, number, lanes);
    stage(state, packet, number, lanes);
    if (state->staged - touch->count >= BATCH) {
        test_staged(state);
        if (touch->count > GM_NEAR_ROOM - MOST_ADDED)
            make_room(state);
    }
    return true;
}

GM_INLINE unsigned cull_slots(void *context, const gm_node *node, unsigned slots)
{
    gathering *state = context;
    return state->nodes++ < CULL_AFTER ? slots : GM_KERNEL(gm_cull_slots)(&state->culler, node, slots);
}

GM_INLINE void start(gathering *state, gm_touch *touch)
{
    const gm_shape *shape = touch->shape;
    bool round = shape->kind == GM_SHAPE_SPHERE || shape->kind == GM_SHAPE_CAPSULE;
    vec3s core = round ? gm_vec(0, 0, shape->half_length) : shape->half, centre = touch->centre;
    float margin = touch->smooth + (round ? shape->radius : 0);
    vec3s reach = gm_vec(margin, margin, margin);
    if (shape->kind == GM_SHAPE_SPHERE) {
        static const vec3s UNTURNED[3] = {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}};
        memcpy(state->culler.axes, UNTURNED, sizeof UNTURNED);
    } else {
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++) {
            vec3s axis = state->culler.axes[i] = gm_narrow(shape->frame.axis[i]);
            reach = gm_vec_along(reach, gm_vec(fabsf(axis.x), fabsf(axis.y), fabsf(axis.z)), core.raw[i]);
        }
    }
    state->touch = touch;
    state->packets = touch->view->mesh->bvh.packets;
    /* A filter can make any edge a border. */
    state->trusted = touch->view->allows ? ~(int32_t)(GM_FACE_FLAT_EDGES | GM_FACE_INNER) : -1;
    state->watched = touch->view->allows || touch->trace;
    state->box = (gm_aabb){glms_vec3_sub(centre, reach), glms_vec3_add(centre, reach)};
    state->staged = state->nodes = state->large_count = 0;
    state->box_test = !touch->trace || !touch->trace->skip_box_test;
    state->edge_axes = state->box_test && shape->kind != GM_SHAPE_SPHERE;
    state->culler.touch = touch;
    for (int i = 0; i < GM_PROBE_SETS; i++)
        state->culler.probes[i].patch = 0;
}

static void report_cells(const gathering *state)
{
    const gm_grid *grid = &state->touch->view->mesh->grid;
    gm_quad_ints first = gm_grid_cell_at(grid, gm_quad_of(state->box.low));
    gm_quad_ints last = gm_grid_cell_at(grid, gm_quad_of(state->box.high));
    for (int axis = 0; axis < 3; axis++) {
        state->touch->trace->first_cell[axis] = first[axis];
        state->touch->trace->last_cell[axis] = last[axis];
    }
}

void GM_KERNEL(gm_gather)(gm_touch *touch)
{
    gathering state;
    start(&state, touch);
    if (touch->trace)
        report_cells(&state);
    gm_grid_packets(touch->view->mesh, state.box, cull_slots, visit_packet, &state);
    /* A box's escapes try the edge axes anyway, and a few faces cost no more there than one. */
    if (touch->shape->kind == GM_SHAPE_BOX && state.staged <= 8 && !touch->trace)
        state.edge_axes = false;
    if (state.staged == touch->count)
        return;
    /* Most often all of them are in the first one's patch, whose plane will be wanted. */
    __builtin_prefetch(&touch->view->mesh->patches[gm_face_patch(touch->near.info[0])]);
    bool may_cut_short = touch->shape->kind == GM_SHAPE_SPHERE && !touch->count && !touch->trace;
    if (!may_cut_short || !GM_KERNEL(gm_settle_sphere)(touch, state.staged))
        test_staged(&state);
}
