/* Rays aimed at the places where other colliders leak or count twice. */
#include "tests/ray/rays.h"

#include <pthread.h>

/* A corner, or a point of an edge, of a random face. */
static vec3d on_a_border(const soup *mesh, rng *random)
{
    HOLDS(mesh->triangle_count > 0);
    size_t face = rng_below(random, (uint32_t)mesh->triangle_count), corner = rng_below(random, 3);
    double share = rng_below(random, 2) ? 0 : rng_uniform(random, 0, 1);
    return vec3d_mix(soup_corner(mesh, face, corner), soup_corner(mesh, face, (corner + 1) % 3), share);
}

static void expect_one_crossing(dGeomID level, const gm_ray *ray, vec3d target, double tolerance)
{
    gm_ray_hit hits[4], closest;
    size_t count = gm_ray_all(level, ray, hits, 4);
    EXPECT(count == 1 && gm_ray_closest(level, ray, &closest), "%zu hits", count);
    double error = fmax(vec3d_distance(VEC3D(hits->point), target), vec3d_distance(VEC3D(closest.point), target));
    EXPECT(error < tolerance + REAL_ERROR, "%g off", error);
}

START_TEST(nothing_leaks_out_of_a_globe)
{
    rng random = {test_seed((uint64_t)_i)};
    soup globe = {0};
    soup_add_globe(&globe, 10, 32);
    gm_mesh_def def = soup_def(&globe);
    def.simd = _i / 2 ? GM_SIMD_BASELINE : GM_SIMD_BEST;
    dGeomID level = geom_from_def(0, def);
    rigid pose = _i % 2 ? (rigid){random_point(&random, 5), random_rotation(&random)} : NO_POSE;
    geom_set_pose(level, pose);
    for (int i = 0; i < test_trials(25000); i++) {
        vec3d target = rigid_apply(pose, on_a_border(&globe, &random));
        gm_ray ray = ray_through(rigid_apply(pose, random_point(&random, 3)), target);
        expect_one_crossing(level, &ray, target, 1e-9);
    }
    dGeomDestroy(level);
    soup_free(&globe);
}
END_TEST

START_TEST(a_lattice_of_rays_meets_a_lattice_of_faces)
{
    soup floor = {0};
    soup_add_floor(&floor, 5, 5, 0.1, 0, 0);
    dGeomID level = geom_from(0, &floor);
    for (int x = -50; x <= 50; x++) {
        for (int y = -50; y <= 50; y++) {
            vec3d target = {x * 0.05, y * 0.05, 0};
            gm_ray ray = ray_along(vec3d_step(target, UP, 5), DOWN, 5);
            expect_one_crossing(level, &ray, target, 1e-6);
        }
    }
    dGeomDestroy(level);
}
END_TEST

/* Rounding leaves real cracks at the T-junctions of a slanted floor, and parts overlapping sheets. */
START_TEST(a_dirty_floor_is_crossed_once)
{
    const dirt kinds[] = {DIRT_UNWELD, DIRT_T_JUNCTIONS, DIRT_OVERLAPS, DIRT_DOUBLED, DIRT_SLIVERS, DIRT_ZERO_AREA};
    rng random = {test_seed((uint64_t)_i)};
    soup floor = {0};
    soup_add_floor(&floor, 8, 8, 1, 1, test_seed(1));
    soup_dirty(&floor, kinds[_i], test_seed(1));
    soup_dirty(&floor, DIRT_T_JUNCTIONS, test_seed(2));
    rigid slant = {{1, 2, 3}, random_rotation(&random)};
    soup slanted = {0};
    soup_append(&slanted, &floor);
    soup_transform(&slanted, slant);
    dGeomID level = geom_from(0, &slanted);
    int trials = test_trials(10000), inside = 0;
    for (int i = 0; i < trials; i++) {
        vec3d target = on_a_border(&floor, &random), origin = vec3d_step(random_point(&random, 3), UP, i % 2 ? 5 : -5);
        if (fmax(fabs(target.x), fabs(target.y)) > 3.99)
            continue;
        inside++;
        target = rigid_apply(slant, target);
        gm_ray ray = ray_through(rigid_apply(slant, origin), target);
        expect_one_crossing(level, &ray, target, 1e-5);
    }
    ASSERT_SHARE(inside, trials, 0.8);
    dGeomDestroy(level);
    soup_free(&floor);
}
END_TEST

START_TEST(a_near_miss_is_a_miss)
{
    soup sheet = stacked_sheets(1);
    dGeomID level = geom_from(0, &sheet);
    const gm_ray beside = ray_along((vec3d){1 + 1e-6, 0.3, 1}, DOWN, 5), within = ray_along(UP, DOWN, 1 - 1e-6);
    const gm_ray along = ray_along((vec3d){-2, 0.3, 0}, (vec3d){1, 0, 0}, 5);
    const gm_ray leaving = ray_along((vec3d){0, 0, 1e-9}, (vec3d){1, 0.3, 1}, 5);
    ck_assert(!gm_ray_any(level, &beside, NULL) && !gm_ray_any(level, &within, NULL));
    ck_assert(!gm_ray_any(level, &along, NULL) && !gm_ray_any(level, &leaving, NULL));
    dGeomDestroy(level);
}
END_TEST

static double slope_height(double x, double y) { return 0.1 * x + 0.05 * y; }

/* The offset is in the vertices for even cases, and in the geom's position for odd ones. */
START_TEST(far_from_the_origin_nothing_changes)
{
    const double offsets[] = {1e3, 1e4, 1e5, 5e6};
    double offset = offsets[_i / 2] + 0.013;
    rigid far = placed_at(offset, offset, 0);
    soup slope = {0};
    soup_add_floor(&slope, 20, 20, 0.25, 0, 0);
    soup_lift(&slope, 0, slope_height);
    if (_i % 2 == 0)
        soup_transform(&slope, far);
    dGeomID level = geom_from(0, &slope);
    if (_i % 2) {
        geom_set_pose(level, far);
        offset = (dReal)offset;
    }
    rng random = {test_seed(1)};
    for (int i = 0; i < test_trials(5000); i++) {
        gm_ray ray = ray_along(vec3d_add(far.position, random_point(&random, 9)), DOWN, 10);
        ray.origin[2] = 5;
        gm_ray_hit hit;
        EXPECT(gm_ray_closest(level, &ray, &hit), "ray %d", i);
        double error = hit.point[2] - slope_height(ray.origin[0] - offset, ray.origin[1] - offset);
        EXPECT(fabs(error) < 1e-6, "%g off", error);
    }
    dGeomDestroy(level);
}
END_TEST

START_TEST(a_ray_from_afar_finds_the_nearest_face)
{
    const double heights[] = {1e3, 1e7, 1e13, 1e30};
    soup sheets = stacked_sheets(3);
    dGeomID level = geom_from(0, &sheets);
    gm_ray ray = ray_along((vec3d){0.25, 0.5, heights[_i]}, DOWN, INFINITY);
    gm_ray_hit hits[4];
    ck_assert_uint_eq(gm_ray_all(level, &ray, hits, 4), 3);
    for (int i = 0; i < 3; i++) {
        ck_assert_int_eq(hits[i].triangle / 2, 2 - i);
        ck_assert_double_eq_tol(hits[i].point[2], 2 - i, 1e-6);
        ck_assert_double_eq_tol(hits[i].distance / ((double)ray.origin[2] - 2 + i), 1, 1e-6);
    }
    dGeomDestroy(level);
}
END_TEST

/* Small faces on a vast one, and whole meshes at the ends of the range of sizes. */
START_TEST(size_does_not_matter)
{
    const double radii[] = {0.05, 1e-5, 1e8};
    rng random = {test_seed(1)};
    soup mesh = {0}, globe = {0};
    soup_add_globe(&globe, radii[_i], 8);
    soup_append(&mesh, &globe);
    if (_i == 0)
        soup_add_patch(&mesh, (vec3d){-5e3, -5e3, -1}, (vec3d){1e4, 0, 0}, (vec3d){0, 1e4, 0}, 0);
    dGeomID level = geom_from(0, &mesh);
    for (int i = 0; i < test_trials(5000); i++) {
        vec3d target = on_a_border(&globe, &random);
        gm_ray ray = ray_through(random_point(&random, 0.3 * radii[_i]), target);
        gm_ray_hit hits[2];
        ray.length = (dReal)(2 * radii[_i]);
        EXPECT(gm_ray_all(level, &ray, hits, 2) == 1, "ray %d", i);
        EXPECT(vec3d_distance(VEC3D(hits->point), target) < 1e-6 * radii[_i], "ray %d", i);
    }
    dGeomDestroy(level);
    soup_free(&globe);
}
END_TEST

typedef struct worker {
    dGeomID level, ray;
    double sum;
} worker;

static void *cast_many(void *argument)
{
    worker *self = argument;
    rng random = {test_seed(1)};
    for (int i = 0; i < test_trials(50000); i++) {
        vec3d from = random_point(&random, 3), along = random_direction(&random);
        dGeomRaySet(self->ray, (dReal)from.x, (dReal)from.y, (dReal)from.z, (dReal)along.x, (dReal)along.y,
                    (dReal)along.z);
        dContactGeom contact;
        if (dCollide(self->ray, self->level, 1, &contact, sizeof contact))
            self->sum += (double)contact.depth * contact.side2;
    }
    return NULL;
}

START_TEST(two_threads_get_the_answers_of_one)
{
    soup globe = {0};
    soup_add_globe(&globe, 10, 40);
    dGeomID level = geom_from(0, &globe);
    worker workers[3];
    for (int i = 0; i < 3; i++)
        workers[i] = (worker){level, dCreateRay(0, 100), 0};
    cast_many(&workers[0]);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, cast_many, &workers[1]), 0);
    cast_many(&workers[2]);
    pthread_join(thread, NULL);
    ck_assert(workers[0].sum > 0 && workers[1].sum == workers[0].sum && workers[2].sum == workers[0].sum);
    for (int i = 0; i < 3; i++)
        dGeomDestroy(workers[i].ray);
    dGeomDestroy(level);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, nothing_leaks_out_of_a_globe, 0, 4);
    tcase_add_test(tests, a_lattice_of_rays_meets_a_lattice_of_faces);
    tcase_add_loop_test(tests, a_dirty_floor_is_crossed_once, 0, 6);
    tcase_add_test(tests, a_near_miss_is_a_miss);
    tcase_add_loop_test(tests, far_from_the_origin_nothing_changes, 0, 8);
    tcase_add_loop_test(tests, a_ray_from_afar_finds_the_nearest_face, 0, 4);
    tcase_add_loop_test(tests, size_does_not_matter, 0, 3);
    tcase_add_test(tests, two_threads_get_the_answers_of_one);
    return "watertight rays";
}
