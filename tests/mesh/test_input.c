/* Every form of input gives the same mesh, and bad input gives an error that names the culprit. */
#include "tests/mesh/meshes.h"

static const float SQUARE[4][3] = {{0, 0, 0}, {1, 0, 0}, {1, 2, 0}, {0, 2, 0}};
static const uint32_t HALVES[2][3] = {{0, 1, 2}, {0, 2, 3}};

static gm_mesh_def square(void)
{
    gm_mesh_def def = gm_default_mesh_def();
    def.vertices = SQUARE;
    def.vertex_count = 4;
    def.indices = HALVES;
    def.triangle_count = 2;
    return def;
}

static void assert_refused(const gm_mesh_def *def, gm_status status, const char *words)
{
    gm_error error;
    ck_assert_ptr_null(gm_mesh_create(def, &error));
    assert_error(&error, status, words);
    ck_assert_ptr_null(gm_mesh_create(def, NULL));
}

#define ASSERT_REFUSED(field, value, status, words)                                                                    \
    do {                                                                                                               \
        gm_mesh_def changed = square();                                                                                \
        changed.field = value;                                                                                         \
        assert_refused(&changed, status, words);                                                                       \
    } while (0)

START_TEST(bad_fields_are_named)
{
    assert_refused(NULL, GM_ERROR_INPUT, "NULL");
    assert_refused(&(gm_mesh_def){0}, GM_ERROR_INPUT, "gm_default_mesh_def");
    ASSERT_REFUSED(triangle_count, 0, GM_ERROR_INPUT, "no triangles");
    ASSERT_REFUSED(vertices, NULL, GM_ERROR_INPUT, "vertices is NULL");
    ASSERT_REFUSED(indices, NULL, GM_ERROR_INPUT, "need 6 vertices, but there are 4");
    ASSERT_REFUSED(vertex_count, 3, GM_ERROR_INPUT, "triangle 1 uses vertex 3");
    ASSERT_REFUSED(vertex_count, 0, GM_ERROR_INPUT, "triangle 0 uses vertex 2");
    ASSERT_REFUSED(vertex_stride, 3, GM_ERROR_INPUT, "vertex_stride is 3");
    ASSERT_REFUSED(vertex_stride, (size_t)-12, GM_ERROR_INPUT, "vertex_stride");
    ASSERT_REFUSED(triangle_stride, 4, GM_ERROR_INPUT, "triangle_stride is 4");
    ASSERT_REFUSED(vertex_type, (gm_vertex_type)7, GM_ERROR_INPUT, "vertex_type 7");
    ASSERT_REFUSED(index_type, (gm_index_type)7, GM_ERROR_INPUT, "index_type 7");
    ASSERT_REFUSED(simd, (gm_simd)7, GM_ERROR_INPUT, "simd 7");
    ASSERT_REFUSED(scale[1], 0, GM_ERROR_INPUT, "scale[1] is 0");
    ASSERT_REFUSED(scale[2], NAN, GM_ERROR_INPUT, "scale[2]");
    ASSERT_REFUSED(scale[1], 1e9, GM_ERROR_LIMIT, "vertex 2 lies at (1, 2e+09, 0)");
    ASSERT_REFUSED(scale[0], 1e-30, GM_ERROR_INPUT, "none of its 2 triangles has any area");
    ASSERT_REFUSED(thickness, -1, GM_ERROR_INPUT, "thickness is -1");
    ASSERT_REFUSED(weld_distance, NAN, GM_ERROR_INPUT, "weld_distance");
    ASSERT_REFUSED(neighbour_count, 1, GM_ERROR_INPUT, "neighbours is NULL");
    ASSERT_REFUSED(triangle_count, GM_MAX_TRIANGLES + 1, GM_ERROR_LIMIT, "100000001 triangles");
    ASSERT_REFUSED(vertex_count, SIZE_MAX, GM_ERROR_LIMIT, "vertices are more than the limit");
}
END_TEST

START_TEST(a_bad_neighbour_is_named)
{
    gm_mesh_def def = square(), neighbours[2] = {square(), square()};
    def.neighbours = neighbours;
    def.neighbour_count = 2;
    neighbours[1].vertex_count = 3;
    assert_refused(&def, GM_ERROR_INPUT, "neighbour 1: triangle 1 uses vertex 3");
    neighbours[0].vertices = NULL;
    assert_refused(&def, GM_ERROR_INPUT, "neighbour 0: vertices is NULL");
}
END_TEST

/* With few vertices and with many, which are read in different ways. */
START_TEST(only_used_vertices_must_be_finite)
{
    float vertices[25][3];
    for (int i = 0; i < 25; i++)
        vertices[i][0] = vertices[i][1] = vertices[i][2] = i % 2 ? NAN : 1e30f;
    memcpy(vertices[1], SQUARE, sizeof SQUARE);
    gm_mesh_def def = square();
    def.vertices = vertices;
    def.vertex_count = _i ? 25 : 6;
    def.indices = (const uint32_t[]){1, 2, 3, 1, 3, 4};
    gm_mesh *mesh = build_def(&def);
    gm_mesh_info info = gm_mesh_get_info(mesh);
    ck_assert(info.vertices == 4 && info.faces == 2 && info.bounds_max[1] == 2 && info.bounds_min[0] == 0);
    gm_mesh_release(mesh);
    vertices[4][1] = _i ? INFINITY : NAN;
    assert_refused(&def, GM_ERROR_INPUT, "vertex 4 is not finite");
}
END_TEST

START_TEST(types_strides_and_odd_addresses_give_the_same_mesh)
{
    enum { STRIDE = 29 };
    bool doubles = _i & 1, shorts = _i & 2;
    char vertices[1 + 4 * STRIDE], indices[1 + 2 * STRIDE];
    for (int i = 0; i < 4; i++) {
        double wide[3] = {SQUARE[i][0], SQUARE[i][1], -SQUARE[i][2]};
        memcpy(vertices + 1 + i * STRIDE, doubles ? (const void *)wide : SQUARE[i], doubles ? 24 : 12);
    }
    for (int i = 0; i < 2; i++) {
        uint16_t narrow[3] = {(uint16_t)HALVES[i][0], (uint16_t)HALVES[i][1], (uint16_t)HALVES[i][2]};
        memcpy(indices + 1 + i * STRIDE, shorts ? (const void *)narrow : HALVES[i], shorts ? 6 : 12);
    }
    gm_mesh_def plain = square(), def = square();
    def.vertices = vertices + 1;
    def.indices = indices + 1;
    def.vertex_stride = def.triangle_stride = STRIDE;
    def.vertex_type = doubles ? GM_VERTEX_DOUBLE : GM_VERTEX_FLOAT;
    def.index_type = shorts ? GM_INDEX_UINT16 : GM_INDEX_UINT32;
    gm_mesh *mesh = build_def(&def), *expected = build_def(&plain);
    memset(vertices, 0, sizeof vertices);
    memset(indices, 0, sizeof indices);
    assert_same_bytes(mesh, expected);
    gm_mesh_release(mesh);
    gm_mesh_release(expected);
}
END_TEST

START_TEST(triangles_and_materials_keep_their_numbers)
{
    const float corners[9][3] = {{0, 0, 0}, {1, 1, 1}, {1, 1, 1}, {0, 0, 0}, {1, 0, 0},
                                 {0, 1, 0}, {5, 0, 0}, {6, 0, 0}, {5, 1, 3}};
    gm_mesh_def def = gm_default_mesh_def();
    def.vertices = corners;
    def.vertex_count = 9;
    def.triangle_count = 3;
    def.materials = (const uint32_t[]){10, 20, 30};
    gm_mesh *mesh = build_def(&def);
    double got[3][3];
    ck_assert(!gm_mesh_get_triangle(mesh, 0, got) && !gm_mesh_get_triangle(mesh, 3, got));
    ck_assert(!gm_mesh_get_triangle(mesh, -1, got) && gm_mesh_get_triangle(mesh, 2, got));
    for (int corner = 0; corner < 3; corner++)
        ck_assert(same_point(VEC3D(got[corner]), VEC3D(corners[6 + corner])));
    ck_assert(gm_mesh_get_material(mesh, 0) == 10 && gm_mesh_get_material(mesh, 2) == 30);
    ck_assert(gm_mesh_get_material(mesh, 3) == 0 && gm_mesh_get_material(mesh, -1) == 0);
    ck_assert_ptr_eq(gm_mesh_retain(mesh), mesh);
    gm_mesh_release(mesh);
    ck_assert_uint_eq(gm_mesh_get_info(mesh).faces, 2);
    gm_mesh_release(mesh);
}
END_TEST

START_TEST(every_mirror_keeps_fronts_outside)
{
    soup box = {0};
    soup_add_box(&box, (vec3d){0, 0, 0}, (vec3d){2, 2, 2}, 0);
    gm_mesh_def def = soup_def(&box);
    for (int axis = 0; axis < 3; axis++)
        def.scale[axis] = (_i >> axis & 1 ? -1 : 1) * (axis + 2);
    gm_mesh *mesh = build_def(&def);
    for (size_t triangle = 0; triangle < box.triangle_count; triangle++) {
        double got[3][3];
        ck_assert(gm_mesh_get_triangle(mesh, (int)triangle, got));
        ck_assert(vec3d_dot(VEC3D(got[0]), vec3d_cross(VEC3D(got[1]), VEC3D(got[2]))) > 0);
        ck_assert(got[0][1] == soup_corner(&box, triangle, 0).y * def.scale[1]);
    }
    gm_mesh_release(mesh);
    soup_free(&box);
}
END_TEST

START_TEST(floats_come_back_exactly_and_doubles_closely_wherever_they_lie)
{
    rng random = {test_seed(5)};
    for (int run = 0; run < test_trials(600); run++) {
        double size = exp2(rng_uniform(&random, -4, 10)), offset[3], given[3][3], got[3][3];
        for (int axis = 0; axis < 3; axis++)
            offset[axis] = size * exp2(rng_uniform(&random, -3, 16)) * rng_uniform(&random, -1, 1);
        bool floats = run % 2;
        for (int i = 0; i < 9; i++) {
            double coordinate = offset[i % 3] + size * rng_uniform(&random, -1, 1);
            given[i / 3][i % 3] = floats ? (float)coordinate : coordinate;
        }
        gm_mesh_def def = gm_default_mesh_def();
        def.vertices = given;
        def.vertex_type = GM_VERTEX_DOUBLE;
        def.vertex_count = 3;
        def.triangle_count = 1;
        gm_mesh *mesh = build_def(&def);
        ck_assert(gm_mesh_get_triangle(mesh, 0, got));
        for (int corner = 0; corner < 3; corner++)
            ck_assert(vec3d_distance(VEC3D(got[corner]), VEC3D(given[corner])) <= (floats ? 0 : 6e-7 * size));
        gm_mesh_release(mesh);
    }
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, bad_fields_are_named);
    tcase_add_test(tests, a_bad_neighbour_is_named);
    tcase_add_loop_test(tests, only_used_vertices_must_be_finite, 0, 2);
    tcase_add_loop_test(tests, types_strides_and_odd_addresses_give_the_same_mesh, 0, 4);
    tcase_add_test(tests, triangles_and_materials_keep_their_numbers);
    tcase_add_loop_test(tests, every_mirror_keeps_fronts_outside, 0, 8);
    tcase_add_test(tests, floats_come_back_exactly_and_doubles_closely_wherever_they_lie);
    return "mesh input";
}
