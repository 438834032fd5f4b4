/* The judge itself: its geometry is right, it finds planted faults, and its limits are the binomial ones. */
#include "common/generate.h"
#include "common/place.h"
#include "tests/judge/truth.h"
#include "tests/judge/verdict.h"
#include "tests/support/overlap.h"
#include "tests/support/suite.h"

START_TEST(gaps_agree_with_the_slow_reference)
{
    rng random = {test_seed((uint64_t)_i)};
    int trials = test_trials(200), apart = 0, overlapping = 0;
    for (int trial = 0; trial < trials; trial++) {
        quatd rotation = random_rotation(&random);
        solid body = solid_create((solid_kind)_i, 1, rotation, &random);
        vec3d corners[3];
        for (int i = 0; i < 3; i++) {
            vec3d direction = random_direction(&random);
            corners[i] = vec3d_scale(direction, random_size(&random, 0.3, 10));
        }
        soup face = {0};
        soup_add_face(&face, corners[0], corners[1], corners[2]);
        double depth = overlap_with((posed_shape){body.shape, {{0, 0, 0}, rotation}}, &face, 0, 1).depth;
        gap found = piece_gap(body.pieces, 0, corners, INFINITY);
        if (depth < -1e-6) {
            apart++;
            ck_assert_double_ge(found.most, -depth - 1e-6);
            ck_assert_double_eq_tol(found.least, found.most, 1e-6 + 0.005 * found.most);
        } else if (depth > 1e-6) {
            overlapping++;
            ck_assert_double_le(found.most, 0);
            ck_assert(depth + 1e-4 >= body.pieces->inradius ||
                      piece_gap(body.pieces, depth + 1e-4, corners, 0).most > 0);
        }
        soup_free(&face);
        solid_destroy(&body);
    }
    ASSERT_SHARE(apart, trials, 0.1);
    ASSERT_SHARE(overlapping, trials, 0.1);
}
END_TEST

START_TEST(a_body_lands_where_its_shape_meets_a_floor)
{
    rng random = {test_seed((uint64_t)_i)};
    soup floor = {0};
    soup_add_floor(&floor, 100, 100, 0, 0, 1);
    survey *map = survey_create(&floor);
    for (int trial = 0; trial < test_trials(200); trial++) {
        quatd rotation = random_rotation(&random);
        solid body = solid_create((solid_kind)_i, random_size(&random, 0.01, 20), rotation, &random);
        rigid start = {{1, 2, 2 * body.radius}, rotation};
        double height = body_shape_lowest(body.shape, start, 2), skin = 1e-5 * body.radius, sink = body.thickness / 10;
        flight path = fly(map, &body, start.position, (vec3d){0, 0, -1}, 3 * body.radius, skin);
        ck_assert(path.touched && path.normal.z > 0.999);
        ck_assert_double_eq_tol(path.distance, height - skin / 2, 0.51 * skin);
        vec3d over = {1, 2, start.position.z - height + sink}, under = {1, 2, over.z - 2 * sink};
        ck_assert(surely_clear(map, &body, over, 0.99 * sink) && !surely_clear(map, &body, over, 1.01 * sink));
        ck_assert(surely_inside(map, &body, under, sink / 200) && !surely_inside(map, &body, under, 1.01 * sink));
        solid_destroy(&body);
    }
    survey_destroy(map);
    soup_free(&floor);
}
END_TEST

/* Each face has the pieces behind it and nothing before it. */
START_TEST(a_concave_mesh_is_the_surface_of_its_pieces)
{
    rng random = {test_seed(1)};
    for (int trial = 0; trial < test_trials(100); trial++) {
        solid body = solid_create(SOLID_CONCAVE, 1, QUATD_IDENTITY, &random);
        const soup *surface = &body.shape->surface;
        vec3d total = {0, 0, 0};
        for (size_t face = 0; face < surface->triangle_count; face++) {
            vec3d corners[] = {soup_corner(surface, face, 0), soup_corner(surface, face, 1),
                               soup_corner(surface, face, 2)};
            vec3d middle = vec3d_mix(corners[0], vec3d_mix(corners[1], corners[2], 0.5), 2.0 / 3);
            vec3d normal = vec3d_unit(face_normal(corners));
            if (!surely_outside(&body, vec3d_step(middle, normal, 1e-4), 0.9e-4) ||
                surely_outside(&body, vec3d_step(middle, normal, -1e-4), 1e-6))
                ck_abort_msg("trial %d: face %zu is not on the surface", trial, face);
            total = vec3d_add(total, face_normal(corners));
        }
        ck_assert_double_lt(vec3d_length(total), 1e-9);
        solid_destroy(&body);
    }
}
END_TEST

static fault planted;

static void spoil(dContactGeom *contact, dGeomID ball)
{
    dReal radius = dGeomSphereGetRadius(ball);
    switch (planted) {
    case FAULT_TOO_DEEP:
        contact->depth *= 3;
        break;
    case FAULT_TOO_SHALLOW:
    case FAULT_STUCK:
        contact->depth /= 20;
        break;
    case FAULT_WRONG_SIDE:
        dNegateVector3(contact->normal);
        break;
    case FAULT_THROWN:
        contact->depth += 2 * radius;
        break;
    case FAULT_MALFORMED:
        dScaleVector3(contact->normal, (dReal)1.001);
        break;
    case FAULT_OFF_BODY:
    case FAULT_OFF_MESH:
        dAddVectorScaledVector3(contact->pos, contact->pos, contact->normal, -radius);
        break;
    case FAULT_UNSTEADY:
        contact->depth *= sin(1e7 * dGeomGetPosition(ball)[0]) > 0 ? 1 : (dReal)1.5;
        break;
    case FAULT_JUMP:
        contact->depth += contact->depth > radius / 10 ? radius / 10 : 0;
        break;
    default:
        contact->depth *= contact->side2 % 2 ? 1 : (dReal)1.5;
    }
}

static int collide_with_a_fault(dGeomID ball, dGeomID mesh, int limit, dContactGeom *contacts, int stride)
{
    dReal radius = dGeomSphereGetRadius(ball);
    if (planted == FAULT_MISSED || planted == FAULT_INVENTED)
        dGeomSphereSetRadius(ball, radius * (dReal)(planted == FAULT_MISSED ? 0.98 : 1.02));
    int count = dCollide(ball, mesh, limit, contacts, stride);
    dGeomSphereSetRadius(ball, radius);
    for (int i = 0; i < count && planted != FAULT_MISSED && planted != FAULT_INVENTED; i++)
        spoil(&contacts[i], ball);
    return count;
}

START_TEST(a_planted_fault_is_found)
{
    planted = (fault)_i;
    int trials = test_trials(300);
    tally total = {0};
    judge_poses(&total, COURSE_YARD, SOLID_SPHERE, test_seed(0), trials, collide_with_a_fault);
    int found = total.by_fault[SHALLOW][planted] + total.by_fault[DEEP][planted];
    ASSERT_SHARE(found, trials, 0.1);
    ck_assert(!is_acceptable(&total));
}
END_TEST

START_TEST(limits_follow_the_binomial_distribution)
{
    /* Of ten coins, all are heads once in 1,024 throws. Of nine, twice as often. */
    ck_assert_int_eq(allowed_count(10, 0.5), 9);
    ck_assert_int_eq(allowed_count(9, 0.5), 9);
    ck_assert_int_eq(allowed_count(0, 0.5), 0);

    /* A long run may exceed its mean by 3.09 standard deviations. */
    ck_assert_double_eq_tol(allowed_count(10000000, 1e-3), 10000 + 309, 3);
}
END_TEST

START_TEST(each_limit_alone_fails_a_tally)
{
    ck_assert(is_acceptable(&(tally){.poses = {100000, 50000}, .serious = {0, 1}, .faulty = 150}));
    ck_assert(!is_acceptable(&(tally){.poses = {100000, 50000}, .serious = {1, 0}, .faulty = 1}));
    ck_assert(!is_acceptable(&(tally){.poses = {100000, 50000}, .serious = {0, 6}, .faulty = 6}));
    ck_assert(!is_acceptable(&(tally){.poses = {100000, 50000}, .faulty = 200}));
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gaps_agree_with_the_slow_reference, 0, SOLID_CONCAVE);
    tcase_add_loop_test(tests, a_body_lands_where_its_shape_meets_a_floor, 0, SOLID_KIND_COUNT);
    tcase_add_test(tests, a_concave_mesh_is_the_surface_of_its_pieces);
    tcase_add_loop_test(tests, a_planted_fault_is_found, 0, FAULT_COUNT);
    tcase_add_test(tests, limits_follow_the_binomial_distribution);
    tcase_add_test(tests, each_limit_alone_fails_a_tally);
    return "judge/judge";
}
