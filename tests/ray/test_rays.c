/* Rays against a test of every face, and the calls against each other. */
#include "tests/ray/rays.h"

#include <stdlib.h>

enum { MAX_HITS = 64 };

typedef struct exact_hit {
    double distance, u, v;
    vec3d normal;
    int triangle;
} exact_hit;

static int nearer(const void *a, const void *b)
{
    double difference = ((const exact_hit *)a)->distance - ((const exact_hit *)b)->distance;
    return (difference > 0) - (difference < 0);
}

/* Returns -1 if the ray passes so near an edge, an end or two faces at once that rounding may decide. */
static int exact_hits(const soup *faces, const gm_ray *ray, bool odd_only, exact_hit hits[MAX_HITS])
{
    const double doubt = 1e-5 + 10 * REAL_ERROR;
    vec3d origin = VEC3D(ray->origin), direction = vec3d_unit(VEC3D(ray->direction));
    int count = 0;
    for (size_t i = odd_only; i < faces->triangle_count; i += 1u + odd_only) {
        vec3d corners[3] = {soup_corner(faces, i, 0), soup_corner(faces, i, 1), soup_corner(faces, i, 2)};
        vec3d normal = vec3d_cross(vec3d_sub(corners[1], corners[0]), vec3d_sub(corners[2], corners[0]));
        double rate = vec3d_dot(normal, direction), weights[3], inside = INFINITY;
        for (int k = 0; k < 3; k++) {
            vec3d from = corners[(k + 1) % 3], across = vec3d_cross(vec3d_sub(corners[(k + 2) % 3], from), direction);
            double side = vec3d_dot(vec3d_sub(from, origin), across);
            weights[k] = side / rate;
            inside = fmin(inside, (rate < 0 ? -side : side) / vec3d_length(across));
        }
        double distance = vec3d_dot(normal, vec3d_sub(corners[0], origin)) / rate;
        inside = fmin(inside, fmin(distance, ray->length - distance));
        if (inside < -doubt || (ray->cull_back_faces && rate > 0))
            continue;
        if (!(inside > doubt))
            return -1;
        hits[count++] = (exact_hit){distance, weights[1], weights[2], vec3d_unit(normal), (int)i};
    }
    qsort(hits, (size_t)count, sizeof *hits, nearer);
    for (int i = 1; i < count; i++)
        if (hits[i].distance - hits[i - 1].distance < 100 * doubt)
            return -1;
    return count;
}

static bool agrees(const gm_ray *ray, const gm_ray_hit *hit, const exact_hit *exact)
{
    vec3d direction = vec3d_unit(VEC3D(ray->direction));
    double rate = vec3d_dot(direction, exact->normal), tolerance = (1e-11 + REAL_ERROR) / fabs(rate);
    vec3d point = vec3d_step(VEC3D(ray->origin), direction, exact->distance);
    return hit->triangle == exact->triangle && hit->back == (rate > 0) &&
           fabs(hit->distance - exact->distance) < tolerance && vec3d_distance(VEC3D(hit->point), point) < tolerance &&
           vec3d_distance(VEC3D(hit->normal), exact->normal) < 1000 * tolerance &&
           fabs(hit->u - exact->u) + fabs(hit->v - exact->v) < 1000 * tolerance;
}

/* Short and long, of any scale, from near and far, and some along the world's axes. */
static gm_ray random_ray(rng *random, rigid pose)
{
    vec3d origin = rigid_apply(pose, random_point(random, 4)), direction = random_direction(random);
    double length = rng_below(random, 4) ? exp(rng_uniform(random, -2, 3)) : INFINITY;
    if (rng_below(random, 4) == 0)
        direction = (vec3d){rng_below(random, 2) * direction.x, 0, direction.z};
    if (rng_below(random, 8) == 0 && REAL_ERROR == 0) {
        origin = vec3d_step(origin, vec3d_unit(direction), -500);
        length += 500;
    }
    double scales[] = {1, 1 + 1e-7, 1e-25, 1e25, 3};
    gm_ray ray = ray_along(origin, vec3d_scale(direction, scales[rng_below(random, 5)]), length);
    ray.cull_back_faces = rng_below(random, 4) == 0;
    return ray;
}

static void check_ray(const twin_worlds *worlds, const gm_ray *ray, const exact_hit *exact, int count)
{
    gm_ray_hit all[MAX_HITS], closest, any, other;
    EXPECT(gm_ray_all(worlds->level, ray, all, MAX_HITS) == (size_t)count, "%d expected", count);
    HOLDS(gm_ray_closest(worlds->level, ray, &closest) == (count > 0));
    HOLDS(gm_ray_any(worlds->level, ray, &any) == (count > 0));
    bool any_is_one = false;
    for (int i = 0; i < count; i++) {
        EXPECT(agrees(ray, &all[i], &exact[i]), "hit %d at %.15g for %.15g", i, all[i].distance, exact[i].distance);
        any_is_one |= same_hit(&any, &all[i]);
    }
    HOLDS(count ? any_is_one && same_hit(&closest, all) : closest.triangle == -1);
    HOLDS(count < 2 || (gm_ray_all(worlds->level, ray, &other, 1) == 1 && same_hit(&other, &closest)));
    gm_ray_closest(worlds->baseline, ray, &other);
    HOLDS(same_hit(&other, &closest));
    gm_ray_any(worlds->baseline, ray, &other);
    HOLDS(same_hit(&other, &any));
}

static rigid pose_for(int variant, rng *random)
{
    return variant % 2 ? (rigid){random_point(random, 5), random_rotation(random)} : NO_POSE;
}

START_TEST(rays_agree_with_a_test_of_every_face)
{
    rng random = {test_seed((uint64_t)_i)};
    rigid pose = pose_for(_i, &random);
    twin_worlds worlds = open_worlds(cluttered_world(&random), pose);
    bool odd_only = _i >= 2;
    filter_worlds(&worlds, odd_only, NULL);
    int judged = 0, hits = 0;
    for (int i = 0; i < test_trials(2000); i++) {
        gm_ray ray = random_ray(&random, pose);
        exact_hit exact[MAX_HITS];
        int count = exact_hits(&worlds.faces, &ray, odd_only, exact);
        if (count < 0)
            continue;
        check_ray(&worlds, &ray, exact, count);
        judged++;
        hits += count;
    }
    ck_assert_int_gt(judged, test_trials(1600));
    ck_assert_int_gt(hits, test_trials(200));
    close_worlds(&worlds);
}
END_TEST

/* Runs of all lengths: fans from one point, parallel rays on a lattice, unrelated rays and wild ones. */
static void fill_batch(rng *random, rigid pose, gm_ray *rays, size_t count)
{
    for (size_t i = 0; i < count;) {
        gm_ray first = random_ray(random, pose);
        uint32_t kind = rng_below(random, 3), run = 1 + rng_below(random, 1u << rng_below(random, 8));
        vec3d turn = vec3d_scale(random_direction(random), 0.01), direction = vec3d_unit(VEC3D(first.direction));
        for (uint32_t k = 0; k < run && i < count; k++, i++) {
            if (kind == 0)
                rays[i] = ray_along(VEC3D(first.origin), vec3d_step(direction, turn, k), first.length);
            else if (kind == 1)
                rays[i] = ray_along((vec3d){k / 16.0 - 2, run % 8 * 0.25, 3}, DOWN, rng_uniform(random, 2, 9));
            else
                rays[i] = random_ray(random, pose);
            rays[i].cull_back_faces = rng_below(random, 8) == 0;
            if (rng_below(random, 50) == 0)
                rays[i].direction[rng_below(random, 3)] = wild_number(random);
        }
    }
}

START_TEST(a_batch_gives_the_bits_of_single_rays)
{
    enum { COUNT = 10000 };
    static gm_ray rays[COUNT];
    static gm_ray_hit hits[2][COUNT];
    rng random = {test_seed((uint64_t)_i)};
    rigid pose = pose_for(_i, &random);
    twin_worlds worlds = open_worlds(cluttered_world(&random), pose);
    filter_worlds(&worlds, _i % 4 >= 2, NULL);
    fill_batch(&random, pose, rays, COUNT);
    size_t found = gm_ray_batch(worlds.level, rays, COUNT, hits[0]), expected = 0;
    ck_assert_uint_eq(gm_ray_batch(worlds.baseline, rays, COUNT, hits[1]), found);
    for (int i = 0; i < COUNT; i++) {
        gm_ray_hit single;
        expected += gm_ray_closest(worlds.level, &rays[i], &single);
        EXPECT(same_hit(&single, &hits[0][i]) && same_hit(&single, &hits[1][i]), "ray %d", i);
    }
    ck_assert_uint_eq(found, expected);
    ck_assert_uint_gt(found, COUNT / 20);
    close_worlds(&worlds);
}
END_TEST

START_TEST(wild_rays_give_finite_hits_or_none)
{
    rng random = {1};
    rigid pose = pose_for(_i, &random);
    twin_worlds worlds = open_worlds(cluttered_world(&random), pose);
    /* Only the rays vary. Most start near the origin, so how many hit depends on where the world lies. */
    random.state = test_seed(random.state);
    int found = 0;
    for (int i = 0; i < test_trials(20000); i++) {
        gm_ray ray = {.length = rng_below(&random, 2) ? (dReal)INFINITY : wild_number(&random)};
        bool sound = ray.length >= 0, moves = false;
        for (int axis = 0; axis < 3; axis++) {
            ray.origin[axis] = wild_number(&random);
            ray.direction[axis] = wild_number(&random);
            sound = sound && isfinite(ray.origin[axis]) && isfinite(ray.direction[axis]);
            moves |= ray.direction[axis] != 0;
        }
        gm_ray_hit hit, all[4];
        bool met = gm_ray_closest(worlds.level, &ray, &hit);
        EXPECT(met == (gm_ray_all(worlds.baseline, &ray, all, 4) > 0), "ray %d", i);
        EXPECT(!met || (sound && moves && isfinite(hit.distance) && vec3d_length(VEC3D(hit.point)) < 30), "ray %d", i);
        found += met;
    }
    ck_assert_int_gt(found, test_trials(500));
    close_worlds(&worlds);
}
END_TEST

START_TEST(other_geoms_are_never_hit)
{
    dGeomID ball = dCreateSphere(0, 1);
    gm_ray ray = ray_along(UP, DOWN, 5);
    gm_ray_hit hits[2] = {0};
    ck_assert(!gm_ray_closest(ball, &ray, &hits[0]) && !gm_ray_any(0, &ray, NULL));
    ck_assert(gm_ray_all(ball, &ray, hits, 1) == 0 && gm_ray_batch(ball, &ray, 1, &hits[1]) == 0);
    ck_assert(hits[0].triangle == -1 && hits[1].triangle == -1);
    dGeomDestroy(ball);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, rays_agree_with_a_test_of_every_face, 0, 4);
    tcase_add_loop_test(tests, a_batch_gives_the_bits_of_single_rays, 0, test_trials(4));
    tcase_add_loop_test(tests, wild_rays_give_finite_hits_or_none, 0, 2);
    tcase_add_test(tests, other_geoms_are_never_hit);
    return "rays";
}
