/* The tree and the grid: what they hold, and their walks against a test of every packet. */
#include "base/base.h"
#include "builder/cooked.h"
#include "bvh/build.h"
#include "bvh/ordered_walk.h"
#include "tests/ray/rays.h"

#include <stdlib.h>

enum { MOST_FACES = 6000, INNER_PATCH = 5 };
enum { ONE_FACE, NINE_FACES, CLOUD, FLOOR, FAN, ONE_SPOT, SPECK, EVER_SMALLER, ISLANDS, LAYOUTS };

static void place_face(int kind, int i, rng *random, vec3d corners[3])
{
    vec3d middle = random_point(random, 10);
    double size = exp(rng_uniform(random, -4, 1));
    if (kind == SPECK)
        middle = vec3d_scale(middle, 0.01), size = i < 2 ? 5000 : 0.005;
    if (kind == EVER_SMALLER)
        size = pow(0.99, i) * 1e9, middle = (vec3d){100 * size, 0, 0};
    if (kind == ISLANDS)
        middle = random_point(&(rng){test_seed((uint64_t)i / 9)}, 10), size = 0.01;
    for (int k = 0; k < 3; k++) {
        corners[k] = vec3d_step(middle, random_direction(random), size);
        if (kind == FLOOR)
            corners[k] = (vec3d){i % 80 + (k == 1), floor(i / 80.0) + (k == 2), 0};
        if (kind == FAN)
            corners[k] = k ? (vec3d){10 * cos((i + k) * 1e-3), 10 * sin((i + k) * 1e-3), 0} : UP;
        if (kind == ONE_SPOT)
            corners[k] = (vec3d){k == 0, k == 1, k == 2};
    }
}

static uint32_t face_count(int kind) { return kind == ONE_FACE ? 1 : kind == NINE_FACES ? 9 : MOST_FACES; }

/* The faces with x above 0 are inner faces of one patch. */
static gm_mesh build(int kind, bool use_avx2)
{
    static gm_indexed_face faces[MOST_FACES];
    static vec3s points[3 * MOST_FACES];
    rng random = {test_seed((uint64_t)kind)};
    gm_mesh mesh = {0};
    for (uint32_t i = 0; i < face_count(kind); i++) {
        vec3d corners[3];
        place_face(kind, (int)i, &random, corners);
        faces[i] = (gm_indexed_face){{3 * i, 3 * i + 1, 3 * i + 2},
                                     i,
                                     .flags = INNER_PATCH << GM_FACE_PATCH_SHIFT | (corners->x > 0) * GM_FACE_INNER};
        for (int k = 0; k < 3; k++) {
            vec3s corner = gm_vec((float)corners[k].x, (float)corners[k].y, (float)corners[k].z);
            points[faces[i].vertex[k]] = corner;
            gm_mesh_set_bounds(
                &mesh, (gm_aabb){glms_vec3_minv(mesh.bounds.low, corner), glms_vec3_maxv(mesh.bounds.high, corner)});
        }
    }
    ck_assert(gm_bvh_build(points, faces, face_count(kind), use_avx2, &mesh.bvh));
    gm_bvh_fill(points, &mesh.bvh);
    ck_assert(gm_grid_build(&mesh.bvh, &mesh.grid));
    return mesh;
}

static void discard(gm_mesh *mesh)
{
    gm_free(mesh->bvh.nodes);
    gm_free(mesh->bvh.packets);
    gm_free(mesh->grid.cells);
}

static bool same_bytes(const void *a, const void *b, size_t size) { return memcmp(a, b, size) == 0; }

static bool all_inner(const gm_bvh *bvh, uint32_t child)
{
    bool inner = true;
    for (int i = 0; i < 8; i++) {
        if (child & GM_CHILD_PACKET)
            inner = inner && (bvh->packets[child & ~GM_CHILD_PACKET].flags[i] & GM_FACE_INNER);
        else if (bvh->nodes[child].child[i])
            inner = inner && all_inner(bvh, bvh->nodes[child].child[i]);
    }
    return inner;
}

START_TEST(the_build_keeps_each_face_once_in_bounded_memory)
{
    gm_mesh mesh = build(_i, gm_cpu_has_avx2()), baseline = build(_i, false);
    const gm_bvh *bvh = &mesh.bvh;
    ck_assert(gm_tree_and_grid_are_sound(bvh, &mesh.grid));
    int times[MOST_FACES] = {0};
    for (uint32_t face = 0; face < 8 * bvh->packet_count; face++)
        times[bvh->packets[face / 8].triangle[face % 8]] += !(bvh->packets[face / 8].flags[face % 8] & GM_FACE_PADDING);
    for (uint32_t i = 0; i < face_count(_i); i++)
        EXPECT(times[i] == 1, "face %u", i);
    for (const gm_node *node = bvh->nodes; node < bvh->nodes + bvh->node_count; node++)
        for (int i = 0; i < 8 && node->child[i]; i++)
            HOLDS(node->patch[i] == (all_inner(bvh, node->child[i]) ? INNER_PATCH : 0));

    size_t nodes = bvh->node_count * sizeof(gm_node), packets = bvh->packet_count * sizeof(gm_packet);
    size_t cells = gm_grid_cell_count(&mesh.grid) * sizeof *mesh.grid.cells;
    ck_assert_uint_le(nodes + packets + cells, 92 * face_count(_i) + 1024);
    ck_assert(baseline.bvh.node_count == bvh->node_count && baseline.bvh.packet_count == bvh->packet_count);
    ck_assert(same_bytes(baseline.bvh.nodes, bvh->nodes, nodes) &&
              same_bytes(baseline.bvh.packets, bvh->packets, packets));
    ck_assert(same_bytes(baseline.grid.cells, mesh.grid.cells, cells));
    discard(&mesh);
    discard(&baseline);
}
END_TEST

static gm_aabb bounds_of(const gm_mesh *mesh, uint32_t packet)
{
    gm_aabb box = {gm_face_corner(mesh, 8 * packet, 0), gm_face_corner(mesh, 8 * packet, 0)};
    for (uint32_t i = 0; i < 24; i++) {
        vec3s corner = gm_face_corner(mesh, 8 * packet + i / 3, (int)i % 3);
        box = (gm_aabb){glms_vec3_minv(box.low, corner), glms_vec3_maxv(box.high, corner)};
    }
    return box;
}

/* How long the box stays on the packet's bounds, once those are grown by `growth`; negative if never. */
static double time_on(const gm_aabb *bounds, const gm_moving_box *sweep, double growth)
{
    double first = 0, last = sweep->end;
    for (int axis = 0; axis < 3; axis++) {
        double low = (double)bounds->low.raw[axis] - sweep->half[axis] - growth - sweep->origin[axis];
        double high = (double)bounds->high.raw[axis] + sweep->half[axis] + growth - sweep->origin[axis];
        double rate = sweep->direction[axis];
        if (rate == 0 && (low > 0 || high < 0))
            return -1;
        first = rate == 0 ? first : fmax(first, fmin(low / rate, high / rate));
        last = rate == 0 ? last : fmin(last, fmax(low / rate, high / rate));
    }
    return last - first;
}

static bool count_visit(void *visits, uint32_t packet) { return ++((uint8_t *)visits)[packet]; }
static float count_swept(void *visits, uint32_t packet) { return count_visit(visits, packet) ? INFINITY : -1; }

static void check_box(const gm_mesh *mesh, const gm_aabb *bounds, gm_aabb box)
{
    uint8_t visits[MOST_FACES] = {0};
    HOLDS(gm_walk_box(mesh, box, NULL, count_visit, visits));
    for (uint32_t packet = 0; packet < mesh->bvh.packet_count; packet++) {
        bool overlaps = true;
        for (int axis = 0; axis < 3; axis++)
            overlaps &= bounds[packet].low.raw[axis] <= box.high.raw[axis] &&
                        bounds[packet].high.raw[axis] >= box.low.raw[axis];
        EXPECT(visits[packet] == overlaps, "packet %u", packet);
    }
}

static void check_sweep(const gm_mesh *mesh, const gm_aabb *bounds, const gm_moving_box *sweep)
{
    uint8_t visits[MOST_FACES] = {0};
    gm_walk_moving_box(mesh, sweep, NULL, count_swept, visits);
    double slack = 1e-5 * (mesh->max_coordinate + mesh->grid.cell_size);
    for (uint32_t packet = 0; packet < mesh->bvh.packet_count; packet++)
        EXPECT(visits[packet] ? visits[packet] == 1 && time_on(&bounds[packet], sweep, slack) >= 0
                              : time_on(&bounds[packet], sweep, 0) < 0,
               "packet %u", packet);
}

/* Boxes start or end exactly on a face's corner or on a cell's border. */
START_TEST(walks_visit_what_they_overlap_once)
{
    static gm_aabb bounds[MOST_FACES];
    rng random = {test_seed(1)};
    gm_mesh mesh = build(_i, gm_cpu_has_avx2());
    for (uint32_t packet = 0; packet < mesh.bvh.packet_count; packet++)
        bounds[packet] = bounds_of(&mesh, packet);
    HOLDS(mesh.bvh.packet_count > 0);
    float cell = mesh.grid.cell_size;
    for (int i = 0; i < test_trials(600); i++) {
        vec3s at = gm_face_corner(&mesh, rng_below(&random, 8 * mesh.bvh.packet_count), i % 3), size;
        for (int axis = 0; axis < 3; axis++) {
            if (rng_below(&random, 4) == 0)
                at.raw[axis] = mesh.grid.origin[axis] + cell * roundf((at.raw[axis] - mesh.grid.origin[axis]) / cell);
            size.raw[axis] = rng_below(&random, 8) ? cell * (float)exp(rng_uniform(&random, -4, 1)) : 0;
        }
        check_box(&mesh, bounds,
                  i % 2 ? (gm_aabb){at, glms_vec3_add(at, size)} : (gm_aabb){glms_vec3_sub(at, size), at});
        vec3d along = i % 4 ? random_direction(&random) : DOWN;
        gm_vec4 direction = {(float)along.x, (float)along.y, (float)along.z};
        float end = i % 5 ? cell * (float)exp(rng_uniform(&random, -3, 3)) : INFINITY;
        check_sweep(&mesh, bounds, &(gm_moving_box){gm_vec4_of(at), direction, gm_vec4_of(size) / 2, 0, end});
    }
    check_box(&mesh, bounds, (gm_aabb){glms_vec3_broadcast(-INFINITY), glms_vec3_broadcast(INFINITY)});
    check_box(&mesh, bounds, (gm_aabb){gm_vec(NAN, 0, 0), gm_vec(1, 1, 1)});
    discard(&mesh);
}
END_TEST

static unsigned drop_inner(void *visits, const gm_node *node, unsigned slots)
{
    (void)visits;
    for (int i = 0; i < 8; i++)
        slots &= ~((unsigned)(node->patch[i] != 0) << i);
    return slots;
}

static bool stop_at_once(void *count, uint32_t packet) { return !count_visit(count, packet * 0); }

START_TEST(a_walk_can_be_culled_and_stopped)
{
    gm_mesh mesh = build(CLOUD, false);
    uint8_t visits[MOST_FACES] = {0}, count = 0;
    ck_assert(gm_walk_box(&mesh, mesh.bounds, drop_inner, count_visit, visits));
    for (uint32_t packet = 0; packet < mesh.bvh.packet_count; packet++)
        EXPECT(visits[packet] == !all_inner(&mesh.bvh, packet | GM_CHILD_PACKET), "packet %u", packet);
    ck_assert(!gm_walk_box(&mesh, mesh.bounds, NULL, stop_at_once, &count) && count == 1);
    discard(&mesh);
}
END_TEST

static void expect_refused(const gm_mesh *mesh, void *word, uint32_t wrong)
{
    uint32_t right;
    memcpy(&right, word, sizeof right);
    memcpy(word, &wrong, sizeof wrong);
    ck_assert(!gm_tree_and_grid_are_sound(&mesh->bvh, &mesh->grid));
    memcpy(word, &right, sizeof right);
    ck_assert(gm_tree_and_grid_are_sound(&mesh->bvh, &mesh->grid));
}

START_TEST(damage_is_refused)
{
    const uint32_t not_a_number = 0x7fc00000;
    gm_mesh mesh = build(CLOUD, false);
    gm_node *nodes = mesh.bvh.nodes, *list = &nodes[mesh.grid.first_list];
    ck_assert_uint_gt(mesh.bvh.node_count, mesh.grid.first_list);
    expect_refused(&mesh, &nodes[1].child[0], 1);
    expect_refused(&mesh, &nodes[1].child[0], 0);
    expect_refused(&mesh, &nodes[0].child[1], nodes[0].child[0]);
    expect_refused(&mesh, &nodes[0].low[1][0], not_a_number);
    expect_refused(&mesh, &list->child[0], mesh.grid.first_list);
    expect_refused(&mesh, &list->child[0], GM_CHILD_PACKET | mesh.bvh.packet_count);
    expect_refused(&mesh, &mesh.bvh.packet_count, mesh.bvh.packet_count - 1);
    expect_refused(&mesh, &mesh.grid.first_list, 0);
    expect_refused(&mesh, &mesh.grid.cells[gm_grid_cell_count(&mesh.grid) - 1], mesh.bvh.node_count);
    expect_refused(&mesh, &mesh.grid.cell_size, 0);
    expect_refused(&mesh, &mesh.grid.origin[2], not_a_number);
    expect_refused(&mesh, &mesh.grid.size[0], 0);
    discard(&mesh);
}
END_TEST

START_TEST(a_tree_too_deep_for_the_stack_is_refused)
{
    static gm_node chain[GM_MAX_DEPTH + 1];
    uint32_t depth = GM_MAX_DEPTH + (uint32_t)_i;
    for (uint32_t i = 0; i < depth; i++) {
        gm_node_clear(&chain[i]);
        for (int axis = 0; axis < 3; axis++)
            chain[i].low[axis][0] = chain[i].high[axis][0] = 0;
        chain[i].child[0] = i + 1 < depth ? i + 1 : GM_CHILD_PACKET;
    }
    gm_grid grid = {.cell_size = 1, .size = {1, 1, 1}, .first_list = depth, .cells = (uint32_t[]){0}};
    ck_assert(gm_tree_and_grid_are_sound(&(gm_bvh){chain, NULL, depth, 1}, &grid) == (depth <= GM_MAX_DEPTH));
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_build_keeps_each_face_once_in_bounded_memory, 0, LAYOUTS);
    tcase_add_loop_test(tests, walks_visit_what_they_overlap_once, 0, LAYOUTS);
    tcase_add_test(tests, a_walk_can_be_culled_and_stopped);
    tcase_add_test(tests, damage_is_refused);
    tcase_add_loop_test(tests, a_tree_too_deep_for_the_stack_is_refused, 0, 2);
    return "tree and grid";
}
