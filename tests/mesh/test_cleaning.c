/* Welding and cleaning, against slow counts and on the dirt that real meshes have. */
#include "tests/mesh/meshes.h"

static vec3d normal_of(const soup *faces, size_t t)
{
    vec3d a = soup_corner(faces, t, 0);
    return vec3d_cross(vec3d_sub(soup_corner(faces, t, 1), a), vec3d_sub(soup_corner(faces, t, 2), a));
}

static bool has_corner(const soup *faces, size_t t, vec3d point)
{
    return same_point(soup_corner(faces, t, 0), point) || same_point(soup_corner(faces, t, 1), point) ||
           same_point(soup_corner(faces, t, 2), point);
}

typedef enum fate { KEPT, DEGENERATE, DUPLICATE, BACK_TO_BACK } fate;

static fate fate_of(const soup *faces, size_t t)
{
    if (vec3d_length(normal_of(faces, t)) == 0)
        return DEGENERATE;
    fate found = KEPT;
    for (size_t earlier = 0; earlier < t && found != DUPLICATE; earlier++)
        if (has_corner(faces, earlier, soup_corner(faces, t, 0)) &&
            has_corner(faces, earlier, soup_corner(faces, t, 1)) &&
            has_corner(faces, earlier, soup_corner(faces, t, 2)))
            found = vec3d_dot(normal_of(faces, t), normal_of(faces, earlier)) > 0 ? DUPLICATE : BACK_TO_BACK;
    return found;
}

START_TEST(each_triangle_meets_the_fate_that_a_slow_search_gives_it)
{
    for (int trial = 0; trial < test_trials(200); trial++) {
        soup faces = lattice_soup(test_seed((uint64_t)trial));
        gm_mesh *mesh = build(&faces);
        size_t count[4] = {0}, seals = 0;
        for (size_t t = 0; t < faces.triangle_count; t++) {
            fate expected = fate_of(&faces, t);
            double got[3][3];
            bool held = gm_mesh_get_triangle(mesh, (int)t, got);
            count[expected]++;
            seals += held && expected == DEGENERATE;
            ck_assert(expected == DEGENERATE || held == (expected != DUPLICATE));
            for (size_t corner = 0; held && corner < 3; corner++)
                ck_assert(same_point(VEC3D(got[corner]), soup_corner(&faces, t, corner)));
        }
        gm_mesh_info info = gm_mesh_get_info(mesh);
        ck_assert_uint_eq(info.faces, count[KEPT] + seals);
        ck_assert_uint_eq(info.degenerate_triangles, count[DEGENERATE]);
        ck_assert_uint_eq(info.duplicate_triangles, count[DUPLICATE]);
        ck_assert_uint_eq(info.back_to_back_triangles, count[BACK_TO_BACK]);
        gm_mesh_release(mesh);
        soup_free(&faces);
    }
}
END_TEST

START_TEST(edges_are_counted_by_kind)
{
    soup faces = floor_of(4, 1);
    gm_mesh_info info = info_of(&faces);
    ck_assert(info.open_edges == 16 && !info.non_manifold_edges && !info.winding_clashes && !info.slivers);
    soup_add_face(&faces, (vec3d){0, 0, 0}, (vec3d){1, 0, 0}, (vec3d){0, 0, 1});
    soup_add_face(&faces, (vec3d){2, 0, 0}, (vec3d){2, 1, 0}, (vec3d){2.009, 0.5, 0});
    info = info_of(&faces);
    ck_assert(info.open_edges == 19 && info.non_manifold_edges == 1 && info.winding_clashes == 1 && info.slivers == 1);
    soup_free(&faces);
}
END_TEST

static void shake(soup *faces, double distance, uint64_t seed)
{
    rng random = {test_seed(seed)};
    soup_dirty(faces, DIRT_UNWELD, seed);
    for (size_t i = 0; i < faces->vertex_count; i++) {
        double direction[3];
        rng_unit(&random, direction, 3);
        soup_set_vertex(faces, i, vec3d_step(VEC3D(faces->vertices[i]), VEC3D(direction), distance));
    }
}

START_TEST(cracks_close_at_every_scale)
{
    const struct {
        double size, shake;
    } cases[] = {{0.02, 2e-6}, {1, 1e-4}, {8, 2e-4}, {4000, 2e-4}, {8, 0}};
    soup faces = {0};
    soup_add_box(&faces, (vec3d){0, 0, 0}, vec3d_scale((vec3d){1, 1, 1}, cases[_i].size), cases[_i].size / 8);
    soup_transform(&faces, OBLIQUE);
    soup_dirty(&faces, DIRT_DOUBLED, 1);
    shake(&faces, cases[_i].shake, 2);
    gm_mesh_info info = info_of(&faces);
    ck_assert_uint_eq(info.open_edges, 0);
    ck_assert_uint_eq(info.vertices, 6 * 64 + 2);
    ck_assert(info.faces == faces.triangle_count / 2 && info.back_to_back_triangles == info.faces);
    soup_free(&faces);
}
END_TEST

START_TEST(a_crack_weld_can_lay_a_pair_on_another_face)
{
    vec3d a = {0, 0, 0}, b = {1, 0, 0}, c = {0, 1, 0}, moved = {0, 1.00001, 0};
    soup faces = {0};
    soup_add_face(&faces, _i ? a : b, _i ? b : a, c);
    soup_add_face(&faces, b, moved, a);
    soup_add_face(&faces, moved, b, a);
    gm_mesh *mesh = build(&faces);
    gm_mesh_info info = gm_mesh_get_info(mesh);
    ck_assert(info.faces == 1 && info.back_to_back_triangles == 1 && info.duplicate_triangles == 1);
    double got[3][3];
    size_t twin = _i ? 2 : 1;
    ck_assert(gm_mesh_get_triangle(mesh, (int)twin, got) && !gm_mesh_get_triangle(mesh, 3 - (int)twin, got));
    for (size_t corner = 0; corner < 3; corner++)
        ck_assert(vec3d_distance(VEC3D(got[corner]), soup_corner(&faces, twin, corner)) < 1e-4);
    gm_mesh_release(mesh);
    soup_free(&faces);
}
END_TEST

START_TEST(real_detail_survives_on_a_vast_ground)
{
    soup faces = floor_of(10000, 0), sheet = floor_of(10000, 0);
    soup_place(&faces, &sheet, (rigid){{0, 0, 0.001}, QUATD_IDENTITY});
    for (int i = 0; i < 3; i++) {
        soup detail = floor_of(0.04, 0.005);
        soup_dirty(&detail, DIRT_UNWELD, 0);
        soup_place(&faces, &detail, (rigid){{2499.99 * i, 2499.99 * i, 0.005}, QUATD_IDENTITY});
    }
    gm_mesh_info info = info_of(&faces);
    ck_assert_uint_eq(info.faces, faces.triangle_count);
    ck_assert_uint_eq(info.vertices, 8 + 3 * 81);
    soup_free(&faces);
}
END_TEST

START_TEST(a_given_weld_distance_is_kept_to)
{
    soup faces = floor_of(8, 0.5);
    shake(&faces, 0.02, 3);
    gm_mesh_def def = soup_def(&faces);
    def.weld_distance = (const double[]){0, 0.02, 0.041}[_i];
    gm_mesh *mesh = build_def(&def);
    for (size_t t = 0; t < faces.triangle_count; t++) {
        double got[3][3];
        ck_assert(gm_mesh_get_triangle(mesh, (int)t, got));
        for (size_t corner = 0; corner < 3; corner++)
            ck_assert(vec3d_distance(VEC3D(got[corner]), soup_corner(&faces, t, corner)) < def.weld_distance + 1e-6);
    }
    size_t vertices = gm_mesh_get_info(mesh).vertices;
    ck_assert((vertices == 3 * faces.triangle_count) == (_i == 0) && (vertices == 17 * 17) == (_i == 2));
    gm_mesh_release(mesh);
    soup_free(&faces);
}
END_TEST

START_TEST(a_face_without_area_stays_only_where_it_seals)
{
    vec3d a = {0, 0, 0}, middle = {1, 2, 3}, b = {3, 6, 9}, left = {-4, 5, 1}, right = {6, 0, 2};
    soup faces = {0};
    soup_add_face(&faces, a, b, left);
    soup_add_face(&faces, middle, a, right);
    soup_add_face(&faces, b, middle, right);
    soup_add_face(&faces, a, middle, b);
    soup_add_face(&faces, a, left, vec3d_scale(left, 2));
    gm_mesh *mesh = build_and_free(&faces);
    gm_mesh_info info = gm_mesh_get_info(mesh);
    ck_assert(info.faces == 4 && info.degenerate_triangles == 2 && info.open_edges == 4);
    dGeomID geom = gm_geom_create(0, mesh);
    rng random = {test_seed(1)};
    for (int i = 0; i < test_trials(3000); i++) {
        vec3d from = {rng_uniform(&random, -4, -2), rng_uniform(&random, -4, -2), rng_uniform(&random, 9, 11)};
        vec3d to = vec3d_sub(vec3d_scale(b, rng_uniform(&random, 0.1, 0.9)), from);
        gm_ray ray = {
            {(dReal)from.x, (dReal)from.y, (dReal)from.z}, {(dReal)to.x, (dReal)to.y, (dReal)to.z}, 99, false};
        gm_ray_hit hit;
        ck_assert(gm_ray_closest(geom, &ray, &hit) && fabs(vec3d_length(VEC3D(hit.normal)) - 1) < 1e-5);
        ck_assert(fabs(hit.distance - vec3d_length(to)) < 1e-4);
    }
    dGeomDestroy(geom);
    gm_mesh_release(mesh);
}
END_TEST

START_TEST(a_scattered_mesh_is_the_same_mesh)
{
    soup faces = {0};
    soup_add_terrain(&faces, 80, 2, 1);
    soup_dirty(&faces, DIRT_DOUBLED, 0);
    gm_mesh_info expected = info_of(&faces);
    rng random = {test_seed(8)};
    for (uint32_t t = 1; t < faces.triangle_count; t++) {
        uint32_t other = rng_below(&random, t), held[3];
        memcpy(held, faces.triangles[t], sizeof held);
        memcpy(faces.triangles[t], faces.triangles[other], sizeof held);
        memcpy(faces.triangles[other], held, sizeof held);
    }
    gm_mesh *mesh = build(&faces);
    gm_mesh_info info = gm_mesh_get_info(mesh);
    ck_assert(info.faces == expected.faces && info.vertices == expected.vertices && info.open_edges == 320);
    size_t wrong = 0;
    for (size_t t = 0; t < faces.triangle_count; t++) {
        double got[3][3];
        wrong +=
            !gm_mesh_get_triangle(mesh, (int)t, got) || vec3d_distance(VEC3D(got[1]), soup_corner(&faces, t, 1)) > 1e-6;
    }
    ck_assert_uint_eq(wrong, 0);
    gm_mesh_release(mesh);
    soup_free(&faces);
}
END_TEST

/* A step that is quadratic in the faces at one edge, vertex or spot would run into the time limit. */
START_TEST(crowded_edges_vertices_and_spots_build)
{
    enum { COUNT = 50000 };
    soup faces = {0};
    for (int i = 0; i < COUNT; i++) {
        vec3d rim = {cos(i * 6.0 / COUNT), sin(i * 6.0 / COUNT), 0}, up = {0, 0, 1};
        vec3d spot = _i == 2 ? vec3d_scale(rim, 1e-5) : (vec3d){0, 0, 0};
        soup_add_face(&faces, spot, _i == 3 ? (vec3d){1, 0, 0} : rim, _i == 0 || _i == 3 ? up : vec3d_add(rim, up));
    }
    gm_mesh_def def = soup_def(&faces);
    def.weld_distance = _i == 2 ? 3e-5 : -1;
    gm_mesh *mesh = build_def(&def);
    gm_mesh_info info = gm_mesh_get_info(mesh);
    ck_assert_uint_eq(info.faces + info.duplicate_triangles, COUNT);
    ck_assert_uint_eq(info.non_manifold_edges > 0, _i == 0);
    ck_assert(_i != 2 || info.vertices == 2 * COUNT + 1);
    ck_assert(_i != 3 || info.faces == 1);
    gm_mesh_release(mesh);
    soup_free(&faces);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, each_triangle_meets_the_fate_that_a_slow_search_gives_it);
    tcase_add_test(tests, edges_are_counted_by_kind);
    tcase_add_loop_test(tests, cracks_close_at_every_scale, 0, 5);
    tcase_add_loop_test(tests, a_crack_weld_can_lay_a_pair_on_another_face, 0, 2);
    tcase_add_test(tests, real_detail_survives_on_a_vast_ground);
    tcase_add_loop_test(tests, a_given_weld_distance_is_kept_to, 0, 3);
    tcase_add_test(tests, a_face_without_area_stays_only_where_it_seals);
    tcase_add_test(tests, a_scattered_mesh_is_the_same_mesh);
    tcase_add_loop_test(tests, crowded_edges_vertices_and_spots_build, 0, 4);
    return "mesh cleaning";
}
