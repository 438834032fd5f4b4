/* The closest point and the faces in a box, against every face in turn. */
#include "tests/query/fixture.h"
#include "tests/query/reference.h"

#include <string.h>

enum { MOST_FACES = 1024 };

/* True if a point is within the limit. */
static bool check_closest(const twin_worlds *worlds, bool odd_only, vec3d point, double limit)
{
    double least = INFINITY;
    vec3d face[3];
    for (size_t i = odd_only; i < worlds->faces.triangle_count; i += odd_only ? 2 : 1) {
        face_in(NO_POSE, &worlds->faces, i, face);
        least = fmin(least, distance_to_face(point, face));
    }
    gm_point_hit hit, twin;
    bool found = gm_closest_point(worlds->level, REALS(point), (dReal)limit, &hit);
    ck_assert(gm_closest_point(worlds->baseline, REALS(point), (dReal)limit, &twin) == found);
    ck_assert(twin.triangle == hit.triangle && twin.distance == hit.distance);
    double tolerance = 1e-9 + REAL_ERROR;
    ck_assert(found == (least < limit) || fabs(least - limit) < tolerance);
    if (!found)
        return false;
    ck_assert(!odd_only || hit.triangle % 2);
    face_in(NO_POSE, &worlds->faces, (size_t)hit.triangle, face);
    ck_assert_double_eq_tol(hit.distance, least, tolerance);
    ck_assert_double_eq_tol(vec3d_distance(point, VEC3D(hit.point)), least, tolerance);
    ck_assert_double_lt(distance_to_face(VEC3D(hit.point), face), tolerance);
    vec3d area = vec3d_cross(vec3d_sub(face[1], face[0]), vec3d_sub(face[2], face[0]));
    ck_assert_double_lt(vec3d_distance(VEC3D(hit.normal), normal_of(face)), tolerance * 10 / vec3d_length(area));
    return true;
}

/* True if any face is in the box. */
static bool check_box(const twin_worlds *worlds, bool odd_only, rigid pose, vec3d sides)
{
    dMatrix3 rotation;
    quatd q = pose.rotation;
    dRfromQ(rotation, (dQuaternion){(dReal)q.w, (dReal)q.v.x, (dReal)q.v.y, (dReal)q.v.z});
    int listed[MOST_FACES], twin[MOST_FACES], times[MOST_FACES] = {0};
    const dReal *centre = REALS(pose.position);
    size_t count = gm_faces_in_box(worlds->level, centre, rotation, REALS(sides), listed, MOST_FACES);
    twin[count / 2] = -7;
    ck_assert_uint_eq(gm_faces_in_box(worlds->baseline, centre, rotation, REALS(sides), twin, count / 2), count);
    ck_assert(memcmp(listed, twin, count / 2 * sizeof *twin) == 0 && twin[count / 2] == -7);
    for (size_t i = 0; i < count; i++)
        times[listed[i]]++;
    body_shape *box = body_shape_create(&(body_def){.kind = BODY_BOX, .size = sides});
    for (size_t i = 0; i < worlds->faces.triangle_count; i++) {
        vec3d face[3], still = {0, 0, 0};
        face_in(pose, &worlds->faces, i, face);
        bool allowed = !odd_only || i % 2;
        int most = allowed && reference_impact(box, 1e-5 + REAL_ERROR, still, 1, face) == 0;
        int least = most && reference_impact(box, -1e-5 - REAL_ERROR, still, 1, face) == 0;
        if (times[i] < least || times[i] > most)
            ck_abort_msg("face %zu is listed %d times", i, times[i]);
    }
    body_shape_destroy(box);
    return count > 0;
}

START_TEST(agree_with_the_reference)
{
    rng random = {test_seed((uint64_t)_i)};
    rigid pose = _i ? (rigid){random_point(&random, 2), random_rotation(&random)} : NO_POSE;
    twin_worlds worlds = open_worlds(cluttered_world(&random), pose);
    int trials = test_trials(500), points_found = 0, boxes_filled = 0;
    for (int i = 0; i < trials; i++) {
        bool odd_only = i % 4 == 0;
        filter_worlds(&worlds, odd_only, 0);
        vec3d point = _i ? random_point(&random, 6) : lattice_point(&worlds, &random, i % 2);
        double sides[3];
        for (int axis = 0; axis < 3; axis++)
            sides[axis] = exp(rng_uniform(&random, -3, 2));
        points_found += check_closest(&worlds, odd_only, point, i % 3 ? sides[0] : INFINITY);
        boxes_filled +=
            check_box(&worlds, odd_only, (rigid){point, _i ? random_rotation(&random) : QUATD_IDENTITY}, VEC3D(sides));
    }
    ASSERT_SHARE(points_found, trials, 0.4);
    ASSERT_SHARE(boxes_filled, trials, 0.08);
    close_worlds(&worlds);
}
END_TEST

START_TEST(tell_twins_apart_and_leave_out_neighbours)
{
    soup mesh = {0}, beside = {0};
    soup_add_face(&mesh, (vec3d){0, 0, 0}, (vec3d){1, 0, 0}, (vec3d){0, 1, 0});
    soup_add_face(&mesh, (vec3d){1, 0, 0}, (vec3d){0, 0, 0}, (vec3d){0, 1, 0});
    soup_add_face(&beside, (vec3d){0, 0, 0}, (vec3d){0, 1, 0}, (vec3d){-1, 0, 0});
    gm_mesh_def def = soup_def(&mesh), neighbour = soup_def(&beside);
    def.neighbours = &neighbour;
    def.neighbour_count = 1;
    dGeomID level = geom_from_def(0, def);
    gm_point_hit hit;
    ck_assert(gm_closest_point(level, (dReal[]){0.25, 0.25, 1}, 1, &hit) && hit.triangle == 0 && hit.normal[2] == 1);
    ck_assert(gm_closest_point(level, (dReal[]){0.25, 0.25, -1}, 2, &hit) && hit.triangle == 1 && hit.normal[2] == -1);
    ck_assert(gm_closest_point(level, (dReal[]){-0.25, 0.25, 0}, 2, &hit) && hit.distance == 0.25);
    const dReal origin[3] = {0, 0, 0}, everything[3] = {dInfinity, dInfinity, dInfinity};
    int listed[4];
    ck_assert(gm_faces_in_box(level, origin, NULL, everything, listed, 4) == 2 && listed[0] + listed[1] == 1);
    gm_geom_set_filter(level, only_odd_faces, NULL);
    ck_assert(gm_faces_in_box(level, origin, NULL, everything, listed, 4) == 1 && listed[0] == 1);
    ck_assert(gm_closest_point(level, (dReal[]){0.25, 0.25, 1}, 1, &hit) && hit.triangle == 1 && hit.normal[2] == -1);
    dGeomDestroy(level);
    soup_free(&mesh);
    soup_free(&beside);
}
END_TEST

START_TEST(survive_wild_input)
{
    rng random = {test_seed(3)};
    twin_worlds worlds = open_worlds(cluttered_world(&random), NO_POSE);
    int trials = test_trials(5000), found = 0;
    for (int i = 0; i < trials; i++) {
        dReal numbers[6];
        dMatrix3 rotation = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, wild_number(&random), 0};
        for (int j = 0; j < 6; j++)
            numbers[j] = wild_number(&random);
        gm_point_hit hit;
        if (gm_closest_point(worlds.level, numbers, numbers[3], &hit)) {
            ck_assert(hit.distance <= numbers[3] && isfinite(vec3d_dot(VEC3D(hit.point), VEC3D(hit.normal))));
            found++;
        }
        ck_assert_uint_le(gm_faces_in_box(worlds.level, numbers, rotation, numbers + 3, NULL, 0),
                          worlds.faces.triangle_count);
    }
    ASSERT_SHARE(found, trials, 0.17);
    const dReal ones[3] = {1, 1, 1};
    ck_assert(!gm_closest_point(0, ones, 1, NULL) && !gm_faces_in_box(0, ones, NULL, ones, NULL, 0));
    close_worlds(&worlds);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, agree_with_the_reference, 0, 3);
    tcase_add_test(tests, tell_twins_apart_and_leave_out_neighbours);
    tcase_add_test(tests, survive_wild_input);
    return "closest point and faces in a box";
}
