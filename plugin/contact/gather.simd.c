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
    gm_aabb box;
    vec3s centre_rest; /* what the culler's centre lost to rounding */
    int staged;        /* faces in stored coordinates follow the near ones, up to here */
    int nodes;
    int large_count;
    uint32_t large[BATCH + 8];
    gm_culler culler;
} gathering;

static void report(const gm_touch *touch, gm_stage stage, const uint32_t *faces, unsigned lanes)
{
    const gm_mesh *mesh = touch->view->mesh;
    while (touch->trace->passed && lanes) {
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

/* Adds those of the `live` faces, given in the shape's frame, that may touch it. */
GM_INLINE void admit(gm_touch *touch, gm_wide_triangle t, gm_mask face, gm_mask info, gm_mask live)
{
    const gm_shape *shape = touch->shape;
    gm_near *near = &touch->near;
    gm_wide3 normal = gm_unit(gm_triangle_normal(t)), lowest;
    gm_escape escape = gm_face_escape(shape, t, normal, &lowest);
    gm_wide facing = gm_dot(normal, escape.axis);
    if (touch->view->mesh->one_sided)
        live &= (facing > 0) | ((info & GM_FACE_TWIN) != 0);
    live &= (gm_abs(facing) > 0.5f) & (escape.depth >= gm_least_depth(touch));
    if (!gm_any(live))
        return;
    gm_mask state;
    gm_wide rank;
    if (shape->kind == GM_SHAPE_SPHERE) {
        touch->rules->escape(shape, &t, gm_bits(live), &escape);
        live &= escape.depth >= gm_least_depth(touch);
        state = GM_EXACT | (escape.by_face & GM_BY_FACE);
        rank = gm_rank(touch, escape.depth, escape.by_face, info);
    } else {
        if (!touch->trace || !touch->trace->skip_box_test)
            live &= gm_box_axes_overlap(t, glms_vec3_subs(shape->half, gm_least_depth(touch)));
        gm_wide3 crossing = gm_crossing(shape, escape.axis, gm_dot(escape.axis, t.a), lowest);
        state = gm_over_triangle(t, normal, crossing) & ((info & GM_FACE_THIN) == 0) & GM_PIERCED;
        rank = gm_rank(touch, escape.depth, escape.by_face, info) + gm_keep(state != 0, gm_splat(4 * touch->radius));
    }
    unsigned lanes = gm_bits(live);
    gm_mask order = gm_pack_order(lanes);
    int at = touch->count;
    put_faces(near, at, t, face, info, order);
    put3(near->axis, at, escape.axis, order);
    put(near->depth + at, escape.depth, order);
    put(near->rank + at, rank, order);
    put(near->state + at, (gm_wide)state, order);
    touch->count = at + gm_lane_count(lanes);
}

static void admit_large(gathering *state)
{
    gm_touch *touch = state->touch;
    const gm_mesh *mesh = touch->view->mesh;
    for (int i = 0; i < state->large_count; i++) {
        gm_face pieces[GM_MAX_PIECES];
        int count = gm_cut_large_face(mesh, state->large[i], &touch->shape->frame, touch->radius, pieces);
        float rows[3][3][GM_LANES] = {0};
        uint32_t info[GM_LANES] = {0};
        for (int lane = 0; lane < count; lane++) {
            info[lane] = pieces[lane].info & (touch->view->allows ? ~GM_FACE_FLAT_EDGES : ~0u);
            for (int row = 0; row < 9; row++)
                rows[row / 3][row % 3][lane] = pieces[lane].corner[row / 3][row % 3];
        }
        gm_wide_triangle t = {gm_load3(rows[0][0], GM_LANES), gm_load3(rows[1][0], GM_LANES),
                              gm_load3(rows[2][0], GM_LANES)};
        admit(touch, t, (gm_mask){0} + (int32_t)state->large[i], gm_load_ints(info), gm_lanes_before(0, count));
    }
    state->large_count = 0;
}

/* Lanes past the end hold whatever the stack did, and some processors are slow on that. */
GM_INLINE gm_wide3 into_shape_frame(const gathering *state, gm_wide3 point, gm_mask live)
{
    point = (gm_wide3){gm_keep(live, point.x), gm_keep(live, point.y), gm_keep(live, point.z)};
    point = gm_sub(gm_sub(point, gm_splat3(state->culler.centre)), gm_splat3(state->centre_rest));
    if (state->touch->shape->kind == GM_SHAPE_SPHERE)
        return point;
    const vec3s *axes = state->culler.axes;
    return (gm_wide3){gm_dot(point, gm_splat3(axes[0])), gm_dot(point, gm_splat3(axes[1])),
                      gm_dot(point, gm_splat3(axes[2]))};
}

/* Sets aside the faces that are too large for floats, unless even floats can tell that they miss. */
static void set_aside(gathering *state, const gm_wide_triangle *t, unsigned large, int first)
{
    const gm_touch *touch = state->touch;
    gm_wide size = gm_max3(gm_extent(t->a), gm_extent(t->b), gm_extent(t->c));
    float margin = touch->radius / 16;
    gm_mask sure = size * (4 * GM_ROUNDING) <= margin;
    large &= gm_bits(~sure | gm_triangle_overlaps_box(*t, glms_vec3_adds(touch->shape->half, margin)));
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
        gm_wide_triangle t = gm_near_faces(near, first);
        t = (gm_wide_triangle){into_shape_frame(state, t.a, live), into_shape_frame(state, t.b, live),
                               into_shape_frame(state, t.c, live)};
        gm_mask large = live & (gm_max3(gm_extent(t.a), gm_extent(t.b), gm_extent(t.c)) > FLOAT_REACH * touch->smooth);
        if (gm_any(large))
            set_aside(state, &t, gm_bits(large), first);
        admit(touch, t, gm_load_ints(near->face + first), gm_load_ints(near->info + first), live & ~large);
    }
    if (state->large_count)
        admit_large(state);
    state->staged = touch->count;
    for (int i = before; touch->trace && i < touch->count; i++)
        report(touch, GM_STAGE_BOX, near->face + i, i == before || near->face[i] != near->face[i - 1]);
}

/* Later steps read whole groups of eight. */
GM_INLINE void pad_near(gm_touch *touch)
{
    gm_near *near = &touch->near;
    for (int at = touch->count; at < touch->count + 8; at += GM_LANES) {
        for (int row = 0; row < 9; row++)
            gm_store(near->corner[row / 3][row % 3] + at, gm_splat(0));
        for (int row = 0; row < 3; row++)
            gm_store(near->axis[row] + at, gm_splat(0));
        gm_store(near->depth + at, gm_splat(0));
        gm_store(near->rank + at, gm_splat(-1));
        gm_store_ints(near->info + at, (gm_mask){0} + GM_FACE_FLAT_EDGES);
        gm_store_ints(near->state + at, (gm_mask){0} + GM_DISMISSED);
    }
}

GM_INLINE gm_wide_triangle packet_faces(const gm_packet *packet, int first)
{
    return (gm_wide_triangle){gm_load3(packet->corner[0][0] + first, 8), gm_load3(packet->corner[1][0] + first, 8),
                              gm_load3(packet->corner[2][0] + first, 8)};
}

GM_INLINE void stage(gathering *state, uint32_t number, unsigned lanes)
{
    gm_touch *touch = state->touch;
    const gm_packet *packet = &touch->view->mesh->bvh.packets[number];
    /* A filter can make any edge a border. */
    int32_t trusted = touch->view->allows ? ~(int32_t)(GM_FACE_FLAT_EDGES | GM_FACE_INNER) : -1;
    for (int first = 0; first < 8; first += GM_LANES) {
        unsigned part = lanes >> first & GM_ALL_LANES;
        put_faces(&touch->near, state->staged, packet_faces(packet, first),
                  gm_lane_numbers() + (int32_t)(number * 8) + first, gm_load_ints(packet->info + first) & trusted,
                  gm_pack_order(part));
        state->staged += gm_lane_count(part);
    }
}

/* When the near faces fill up, only those that give contacts so far are carried forward. */
static void make_room(gathering *state)
{
    gm_touch *touch = state->touch;
    pad_near(touch);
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
        stage(state, kept[count] / 8, 1u << kept[count] % 8);
    gm_trace *trace = touch->trace;
    touch->trace = NULL;
    test_staged(state);
    touch->trace = trace;
}

GM_INLINE gm_mask spans_box(gm_wide a, gm_wide b, gm_wide c, float low, float high)
{
    return (gm_min3(a, b, c) <= high) & (gm_max3(a, b, c) >= low);
}

static void report_packet(const gm_touch *touch, uint32_t number, unsigned lanes)
{
    uint32_t faces[8];
    for (uint32_t lane = 0; lane < 8; lane++)
        faces[lane] = number * 8 + lane;
    report(touch, GM_STAGE_CELLS, faces, 0xff);
    report(touch, GM_STAGE_AABB, faces, lanes);
}

GM_INLINE bool visit_packet(void *context, uint32_t number)
{
    gathering *state = context;
    gm_touch *touch = state->touch;
    const gm_packet *packet = &touch->view->mesh->bvh.packets[number];
    unsigned lanes = 0;
    for (int first = 0; first < 8; first += GM_LANES) {
        gm_wide_triangle t = packet_faces(packet, first);
        lanes |= gm_bits(spans_box(t.a.x, t.b.x, t.c.x, state->box.low.x, state->box.high.x) &
                         spans_box(t.a.y, t.b.y, t.c.y, state->box.low.y, state->box.high.y) &
                         spans_box(t.a.z, t.b.z, t.c.z, state->box.low.z, state->box.high.z) &
                         ~gm_has(packet->info + first, GM_FACE_PADDING))
                 << first;
    }
    if (touch->trace)
        report_packet(touch, number, lanes);
    stage(state, number, gm_view_lanes(touch->view, number, lanes));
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
    vec3s core = round ? gm_vec(0, 0, shape->half_length) : shape->half, centre = gm_narrow(shape->frame.origin);
    float margin = touch->smooth + (round ? shape->radius : 0);
    vec3s reach = gm_vec(margin, margin, margin);
    for (int i = 0; i < 3; i++) {
        vec3s axis = state->culler.axes[i] = gm_narrow(shape->frame.axis[i]);
        reach = gm_vec_along(reach, gm_vec(fabsf(axis.x), fabsf(axis.y), fabsf(axis.z)), core.raw[i]);
    }
    state->touch = touch;
    state->box = (gm_aabb){glms_vec3_sub(centre, reach), glms_vec3_add(centre, reach)};
    state->centre_rest = gm_narrow(gm_dsub(shape->frame.origin, gm_widen(centre)));
    state->staged = state->nodes = state->large_count = 0;
    state->culler.touch = touch;
    state->culler.centre = centre;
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
    test_staged(&state);
    if (touch->count)
        pad_near(touch);
}
