/* Shape casts against the reference, and what they make of filters, sides and wild input. */
#include "tests/query/fixture.h"
#include "tests/query/reference.h"

#define TOLERANCE (5e-5 + REAL_ERROR)

static body_shape *unit_shape(int kind)
{
    return body_shape_create(&(body_def){KINDS[kind], 0.25, 0.5, {0.5, 0.5, 0.5}, 8, NULL});
}

typedef struct trial {
    twin_worlds worlds;
    bool odd_only;
    body_shape *shape;
    rigid pose;
    vec3d motion;
} trial;

static double first_impact(const trial *cast, double grown, vec3d motion)
{
    double first = INFINITY;
    motion = quatd_turn(quatd_inverse(cast->pose.rotation), motion);
    for (size_t i = cast->odd_only; i < cast->worlds.faces.triangle_count; i += cast->odd_only ? 2 : 1) {
        vec3d face[3];
        face_in(cast->pose, &cast->worlds.faces, i, face);
        first = fmin(first, reference_impact(cast->shape, grown, motion, first, face));
    }
    return first;
}

/* The point is on the triangle and on the shape, and the normal's plane parts the two. */
static void check_touch(const trial *cast, const gm_cast_hit *hit)
{
    rigid there = {vec3d_step(cast->pose.position, cast->motion, hit->fraction), cast->pose.rotation};
    vec3d face[3], point = rigid_apply(rigid_inverse(there), VEC3D(hit->point));
    vec3d down = quatd_turn(quatd_inverse(there.rotation), vec3d_scale(VEC3D(hit->normal), -1));
    face_in(there, &cast->worlds.faces, (size_t)hit->triangle, face);
    ck_assert(!cast->odd_only || hit->triangle % 2);
    ck_assert_double_eq_tol(vec3d_length(down), 1, 1e-6);
    ck_assert_double_lt(distance_to_face(point, face), TOLERANCE);
    ck_assert_double_eq_tol(vec3d_dot(point, down), body_shape_reach(cast->shape, down), TOLERANCE);
    ck_assert_double_lt(vec3d_length(point), body_shape_reach(cast->shape, vec3d_unit(point)) + 4 * TOLERANCE);
    for (int i = 0; i < 3; i++) {
        vec3d corner = vec3d_sub(face[i], point);
        ck_assert_double_gt(vec3d_dot(corner, down), -1e-3 * vec3d_length(corner) - TOLERANCE);
    }
    ck_assert_double_lt(vec3d_dot(VEC3D(hit->normal), vec3d_unit(cast->motion)), 1e-3);
}

static bool same_hit(const gm_cast_hit *a, const gm_cast_hit *b)
{
    bool same = a->fraction == b->fraction && a->triangle == b->triangle && a->depth == b->depth;
    for (int i = 0; i < 3; i++)
        same &= a->point[i] == b->point[i] && a->normal[i] == b->normal[i];
    return same;
}

/* True for a hit after some way. */
static bool check_cast(const trial *cast)
{
    dGeomID geom = body_shape_geom(cast->shape, 0);
    geom_set_pose(geom, cast->pose);
    filter_worlds(&cast->worlds, cast->odd_only, geom);
    gm_cast_hit hit, twin;
    bool met = gm_cast_shape(cast->worlds.level, geom, REALS(cast->motion), &hit);
    ck_assert(gm_cast_shape(cast->worlds.baseline, geom, REALS(cast->motion), &twin) == met && same_hit(&hit, &twin));
    dGeomDestroy(geom);

    double earliest = first_impact(cast, TOLERANCE, cast->motion);
    if (earliest == 0) {
        if (first_impact(cast, -0.02, (vec3d){0, 0, 0}) == 0)
            ck_assert(met && hit.started_in_overlap && hit.fraction == 0);
        return false;
    }
    double latest = first_impact(cast, -TOLERANCE, cast->motion), fraction = met ? hit.fraction : INFINITY;
    ck_assert_msg(earliest <= fraction && fraction <= latest, "%.9g is not from %.9g to %.9g", fraction, earliest,
                  latest);
    if (met) {
        ck_assert(!hit.started_in_overlap && hit.depth == 0);
        check_touch(cast, &hit);
    }
    return met;
}

START_TEST(agrees_with_the_reference)
{
    rng random = {test_seed((uint64_t)_i)};
    rigid pose = (rigid){random_point(&random, 2), random_rotation(&random)};
    trial cast = {.worlds = open_worlds(cluttered_world(&random), pose)};
    int hits = 0;
    for (int i = 0; i < test_trials(400); i++) {
        double sizes[5];
        for (int j = 0; j < 5; j++)
            sizes[j] = exp(rng_uniform(&random, -3, 0));
        cast.shape = body_shape_create(
            &(body_def){KINDS[_i % KIND_COUNT], sizes[3] / 2, sizes[4], VEC3D(sizes), 3 + i % 6, NULL});
        cast.odd_only = i % 4 == 0;
        cast.pose = (rigid){random_point(&random, 5), random_rotation(&random)};
        vec3d aim = vec3d_unit(vec3d_sub(random_point(&random, 3), cast.pose.position));
        cast.motion = VEC3D(REALS(vec3d_scale(aim, exp(rng_uniform(&random, -1, 3.5)))));
        hits += check_cast(&cast);
        body_shape_destroy(cast.shape);
    }
    ck_assert_int_gt(hits, test_trials(80));
    close_worlds(&cast.worlds);
}
END_TEST

/* Everything lines up here: with the axes, the faces' edges, and the borders and corners of cells. */
START_TEST(agrees_on_lattice_paths)
{
    rng random = {test_seed((uint64_t)_i)};
    trial cast = {.worlds = open_worlds(cluttered_world(&random), NO_POSE)};
    cast.shape = unit_shape(_i % KIND_COUNT);
    int hits = 0;
    for (int i = 0; i < test_trials(300); i++) {
        double motion[3];
        for (int axis = 0; axis < 3; axis++)
            motion[axis] = 4.0 * ((int)rng_below(&random, 3) - 1);
        cast.pose = (rigid){lattice_point(&cast.worlds, &random, i % 2), QUATD_IDENTITY};
        cast.motion = VEC3D(motion);
        hits += check_cast(&cast);
    }
    ck_assert_int_gt(hits, test_trials(30));
    body_shape_destroy(cast.shape);
    close_worlds(&cast.worlds);
}
END_TEST

START_TEST(agrees_on_faces_far_smaller_than_the_shape)
{
    rng random = {test_seed((uint64_t)_i)};
    soup mesh = {0};
    soup_add_bowl(&mesh, 1.5, 0.04);
    soup_add_wall(&mesh, 1, 0.5, 0.04);
    trial cast = {.worlds = open_worlds(mesh, NO_POSE), .shape = unit_shape(_i)};
    int hits = 0;
    for (int i = 0; i < test_trials(60); i++) {
        cast.pose = (rigid){random_point(&random, 1.5), i % 3 ? random_rotation(&random) : QUATD_IDENTITY};
        cast.motion = VEC3D(REALS(vec3d_sub(random_point(&random, 0.7), cast.pose.position)));
        hits += check_cast(&cast);
    }
    ck_assert_int_gt(hits, test_trials(20));
    body_shape_destroy(cast.shape);
    close_worlds(&cast.worlds);
}
END_TEST

START_TEST(is_exact_on_a_huge_face_and_from_afar)
{
    soup mesh = {0};
    soup_add_floor(&mesh, 3000, 3000, 0, 0, 0);
    dGeomID level = geom_from(0, &mesh);
    body_shape *shape = unit_shape(_i);
    dGeomID geom = body_shape_geom(shape, 0);
    rng random = {test_seed(7)};
    for (int i = 0; i < test_trials(200); i++) {
        rigid pose = {random_point(&random, 1000), random_rotation(&random)};
        pose.position.z = i % 2 ? 1 : 1e5;
        geom_set_pose(geom, pose);
        vec3d motion = {1, 2, -2 * pose.position.z};
        gm_cast_hit hit;
        ck_assert(gm_cast_shape(level, geom, REALS(motion), &hit));
        double reach = body_shape_reach(shape, quatd_turn(quatd_inverse(pose.rotation), (vec3d){0, 0, -1}));
        ck_assert_double_eq_tol(pose.position.z + hit.fraction * motion.z, reach,
                                1e-6 + 10 * REAL_ERROR * pose.position.z);
        ck_assert_double_lt(vec3d_distance(VEC3D(hit.normal), UP), 1e-6);
    }
    dGeomDestroy(geom);
    dGeomDestroy(level);
    body_shape_destroy(shape);
}
END_TEST

static bool cast_vertically(dGeomID level, dGeomID geom, double from, double to, gm_cast_hit *hit)
{
    dGeomSetPosition(geom, 0.5f, 0.125f, (dReal)from);
    return gm_cast_shape(level, geom, (dReal[3]){0, 0, (dReal)(to - from)}, hit);
}

START_TEST(honours_sides_and_twins)
{
    soup mesh = {0};
    soup_add_face(&mesh, (vec3d){-9, -9, 0}, (vec3d){9, -9, 0}, (vec3d){0, 9, 0});
    soup_add_face(&mesh, (vec3d){-9, -9, 5}, (vec3d){9, -9, 5}, (vec3d){0, 9, 5});
    soup_add_face(&mesh, (vec3d){9, -9, 5}, (vec3d){-9, -9, 5}, (vec3d){0, 9, 5});
    gm_mesh_def def = soup_def(&mesh);
    def.one_sided = true;
    def.thickness = 1;
    body_shape *shape = unit_shape(_i);
    dGeomID level = geom_from_def(0, def), geom = body_shape_geom(shape, 0);
    gm_cast_hit hit;
    ck_assert(cast_vertically(level, geom, 2, -2, &hit) && hit.triangle == 0 && hit.normal[2] > 0.999);
    ck_assert(cast_vertically(level, geom, -2, 9, &hit) && hit.triangle == 2 && hit.normal[2] < -0.999);
    ck_assert(cast_vertically(level, geom, 9, -2, &hit) && hit.triangle == 1);
    ck_assert(cast_vertically(level, geom, -0.75, -0.8, &hit) && hit.started_in_overlap && hit.normal[2] > 0.999);
    gm_geom_set_filter(level, only_odd_faces, geom);
    ck_assert(cast_vertically(level, geom, 2, 9, &hit) && hit.triangle == 1);
    ck_assert(!cast_vertically(level, geom, 2, -2, &hit) && hit.triangle == -1 && hit.fraction == 1);
    dGeomDestroy(geom);
    dGeomDestroy(level);
    body_shape_destroy(shape);
    soup_free(&mesh);
}
END_TEST

START_TEST(survives_wild_input)
{
    rng random = {test_seed(3)};
    trial cast = {.worlds = open_worlds(cluttered_world(&random), NO_POSE)};
    body_shape *shape = unit_shape(_i);
    dGeomID geom = body_shape_geom(shape, 0);
    for (int i = 0; i < test_trials(2000); i++) {
        dReal numbers[7];
        for (int j = 0; j < 7; j++)
            numbers[j] = wild_number(&random);
        dGeomSetPosition(geom, numbers[0], numbers[1], numbers[2]);
        if (KINDS[_i] == BODY_SPHERE && numbers[6] >= 0)
            dGeomSphereSetRadius(geom, numbers[6]);
        if (KINDS[_i] == BODY_BOX && numbers[6] >= 0)
            dGeomBoxSetLengths(geom, 1, numbers[6], 1);
        gm_cast_hit hit;
        gm_cast_shape(cast.worlds.level, geom, numbers + 3, &hit);
        ck_assert(hit.fraction >= 0 && hit.fraction <= 1);
        ck_assert(isfinite(vec3d_length(VEC3D(hit.point)) + vec3d_length(VEC3D(hit.normal)) + hit.depth));
    }
    ck_assert(!gm_cast_shape(geom, geom, REALS(UP), NULL) && !gm_cast_shape(0, geom, REALS(UP), NULL));
    ck_assert(!gm_cast_shape(cast.worlds.level, 0, REALS(UP), NULL) &&
              !gm_cast_shape(cast.worlds.level, cast.worlds.baseline, REALS(UP), NULL));
    dGeomDestroy(geom);
    body_shape_destroy(shape);
    close_worlds(&cast.worlds);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, agrees_with_the_reference, 0, 2 * KIND_COUNT);
    tcase_add_loop_test(tests, agrees_on_lattice_paths, 0, KIND_COUNT);
    tcase_add_loop_test(tests, agrees_on_faces_far_smaller_than_the_shape, 0, KIND_COUNT);
    tcase_add_loop_test(tests, is_exact_on_a_huge_face_and_from_afar, 0, KIND_COUNT);
    tcase_add_loop_test(tests, honours_sides_and_twins, 0, KIND_COUNT);
    tcase_add_loop_test(tests, survives_wild_input, 0, KIND_COUNT);
    return "casts";
}
