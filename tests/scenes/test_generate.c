/* The generators, the dirt and the body shapes, on which every other check of contacts relies. */
#include "common/body_shape.h"
#include "common/concave.h"
#include "common/dirt.h"
#include "common/generate.h"
#include "common/random.h"
#include "tests/support/suite.h"

static vec3d area_vector(const soup *mesh, size_t triangle)
{
    vec3d a = soup_corner(mesh, triangle, 0), b = soup_corner(mesh, triangle, 1), c = soup_corner(mesh, triangle, 2);
    return vec3d_scale(vec3d_cross(vec3d_sub(b, a), vec3d_sub(c, a)), 0.5);
}

/* Only a closed surface whose fronts face out gives the same, positive volume from every apex. */
static void assert_encloses(soup *mesh, double volume, double tolerance)
{
    const vec3d apexes[] = {{0, 0, 0}, {7, -3, 5}};
    for (int apex = 0; apex < 2; apex++) {
        double sum = 0;
        for (size_t i = 0; i < mesh->triangle_count; i++)
            sum += vec3d_dot(area_vector(mesh, i), vec3d_sub(soup_corner(mesh, i, 0), apexes[apex])) / 3;
        ck_assert_double_eq_tol(sum, volume, tolerance * volume);
    }
    soup_free(mesh);
}

START_TEST(solids_are_closed_and_face_out)
{
    soup mesh = {0};
    soup_add_box(&mesh, (vec3d){1, 2, 3}, (vec3d){2, 3, 4}, 0.7);
    assert_encloses(&mesh, 24, 1e-12);
    soup_add_stairs(&mesh, 4, 0.3, 0.2, 2, 0.25);
    assert_encloses(&mesh, 10 * 0.3 * 0.2 * 2, 1e-12);
    soup_add_ramp(&mesh, 4, 2, 1, 0.5);
    assert_encloses(&mesh, 4, 1e-12);
    soup_add_spike(&mesh, 1, 3, 4);
    assert_encloses(&mesh, 2, 1e-12);
    soup_add_globe(&mesh, 10, 32);
    ck_assert_uint_eq(mesh.triangle_count, 12288);
    ck_assert_uint_eq(mesh.vertex_count, 12288 / 2 + 2);
    assert_encloses(&mesh, 4000 * M_PI / 3, 2e-3);
}
END_TEST

/* Of a regular polygon. */
static double area_within(double radius, int sides) { return sides * radius * radius * sin(2 * M_PI / sides) / 2; }

static double frustum_volume(double low_radius, double high_radius, double height, int sides)
{
    double low = area_within(low_radius, sides), high = area_within(high_radius, sides);
    return height * (low + high + sqrt(low * high)) / 3;
}

START_TEST(concave_solids_are_closed_and_face_out)
{
    soup mesh = {0};
    soup_add_lathe(&mesh, (const double[]){1, 0, 3, 0, 3, 2, 1, 2, 1, 0}, 5, 7);
    assert_encloses(&mesh, 2 * (area_within(3, 7) - area_within(1, 7)), 1e-12);
    soup_add_cup(&mesh, 3, 4, 10, 0.2, 16);
    ck_assert_uint_eq(mesh.triangle_count, 8 * 16);
    assert_encloses(&mesh, frustum_volume(3, 4, 10, 16) - frustum_volume(2.82, 3.8, 9.8, 16), 1e-12);
    soup_add_ring(&mesh, 3, 1, 12, 6);
    assert_encloses(&mesh, area_within(1, 6) * 2 * 3 * area_within(1, 12), 1e-12);
    soup_add_gear(&mesh, 6, 1, 2, 9);
    assert_encloses(&mesh, 2 * (area_within(5.5, 36) - area_within(1, 36)), 1e-12);
    soup_add_treaded_tyre(&mesh, 1, 0.5, 20);
    ck_assert_uint_eq(mesh.triangle_count, 256 * 20);
    assert_encloses(&mesh, 2 * M_PI * 0.775 * M_PI * 0.2 * 0.25, 0.1);
}
END_TEST

START_TEST(a_jittered_floor_never_folds)
{
    soup mesh = {0};
    soup_add_floor(&mesh, 30, 20, 0.25, 1, 5);
    double area = 0;
    for (size_t i = 0; i < mesh.triangle_count; i++)
        area += fabs(area_vector(&mesh, i).z);
    ck_assert_uint_eq(mesh.triangle_count, 2 * 120 * 80);
    ck_assert_double_eq_tol(area, 600, 1e-8);
    soup_free(&mesh);
}
END_TEST

/* The height of the topmost face over a point, by looking at every face. */
static double height_at(const soup *mesh, double x, double y)
{
    double top = -INFINITY;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        vec3d normal = area_vector(mesh, i), point = {x, y, 0};
        bool inside = fabs(normal.z) > 1e-12;
        for (size_t corner = 0; corner < 3; corner++) {
            vec3d from = soup_corner(mesh, i, corner), to = soup_corner(mesh, i, (corner + 1) % 3);
            inside &= vec3d_cross(vec3d_sub(to, from), vec3d_sub(point, from)).z * normal.z >= 0;
        }
        if (inside)
            top = fmax(top, vec3d_dot(normal, vec3d_sub(soup_corner(mesh, i, 0), point)) / normal.z);
    }
    return top;
}

START_TEST(dirt_keeps_the_surface)
{
    soup clean = {0}, dirty = {0};
    soup_add_bowl(&clean, 4, 1);
    soup_append(&dirty, &clean);
    soup_dirty(&dirty, (dirt)_i, test_seed(3));
    ck_assert_uint_le(dirty.triangle_count, clean.triangle_count * dirt_growth[_i]);
    ck_assert(dirty.triangle_count > clean.triangle_count || dirt_growth[_i] == 1);
    rng random = {test_seed(1)};
    for (int i = 0; i < test_trials(200); i++) {
        double x = rng_uniform(&random, -1.9, 1.9), y = rng_uniform(&random, -1.9, 1.9);
        ck_assert_double_eq_tol(height_at(&dirty, x, y), height_at(&clean, x, y), 3 * DIRT_NUDGE);
    }
    soup_free(&clean);
    soup_free(&dirty);
}
END_TEST

START_TEST(a_shape_reaches_as_far_as_its_geom)
{
    soup spike = {0}, surface = {0};
    soup_add_spike(&spike, 0.5, 0.4, 5);
    body_def def = {
        .kind = (body_kind)_i, .radius = 0.3, .length = 0.8, .size = {1, 0.6, 0.3}, .sides = 7, .mesh = &spike};
    body_shape *shape = body_shape_create(&def);
    dGeomID geom = body_shape_geom(shape, 0), floor = dCreatePlane(0, 0, 0, 1, 0);
    rng random = {test_seed(2)};
    for (int i = 0; i < test_trials(50); i++) {
        double turn[4], deepest = 0;
        rng_unit(&random, turn, 4);
        double reach = body_shape_reach(shape, quatd_turn(quatd_inverse(QUATD(turn)), (vec3d){0, 0, -1}));
        geom_set_pose(geom, (rigid){{0, 0, reach - 0.01}, QUATD(turn)});
        dContactGeom contacts[32];
        for (int count = dCollide(geom, floor, 32, contacts, sizeof *contacts); count-- > 0;)
            deepest = fmax(deepest, contacts[count].depth);
        ck_assert_double_eq_tol(deepest, 0.01, 1e-5);
    }
    const double volumes[] = {0.1131, 0.3393, 0.18, 0.2262, 0.18, 0.1970, 0.18, 0.0793};
    body_def_triangles(&def, &surface);
    assert_encloses(&surface, volumes[_i], 0.04);
    dGeomDestroy(geom);
    dGeomDestroy(floor);
    body_shape_destroy(shape);
    soup_free(&spike);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, solids_are_closed_and_face_out);
    tcase_add_test(tests, concave_solids_are_closed_and_face_out);
    tcase_add_test(tests, a_jittered_floor_never_folds);
    tcase_add_loop_test(tests, dirt_keeps_the_surface, 0, DIRT_COUNT);
    tcase_add_loop_test(tests, a_shape_reaches_as_far_as_its_geom, 0, BODY_KIND_COUNT);
    return "generators";
}
