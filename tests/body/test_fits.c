/* Hollow bodies around and inside other meshes, where the right contacts are known in closed form. */
#include "common/concave.h"
#include "common/dirt.h"
#include "common/generate.h"
#include "tests/support/props.h"
#include "tests/support/suite.h"

enum { SIDES = 24 };

typedef enum build { CLOSED, INSIDE_OUT, MIXED, CRACKED, DOUBLED, SHEET, BUILD_COUNT } build;

/* A tube along z. As a sheet it has only the wall at `facing`. */
static twin_geoms tube(double facing, double other, double half_length, build kind)
{
    double inner = fmin(facing, other), outer = fmax(facing, other);
    const double closed[] = {inner,       -half_length, outer,       -half_length, outer,
                             half_length, inner,        half_length, inner,        -half_length};
    const double sheet[] = {facing, -half_length, facing, half_length};
    soup faces = {0};
    soup_add_lathe(&faces, kind == SHEET ? sheet : closed, kind == SHEET ? 2 : 5, SIDES);
    soup_reverse(&faces, kind == INSIDE_OUT ? 1 : kind == MIXED ? 0.5 : 0, test_seed(1));
    if (kind == CRACKED || kind == DOUBLED)
        soup_dirty(&faces, kind == CRACKED ? DIRT_T_JUNCTIONS : DIRT_DOUBLED, test_seed(2));
    return twin_geoms_create(faces);
}

/* A bush in a sleeve or on a shaft, with 0.1 mm to spare, is moved sideways towards the middle of a facet. */
START_TEST(a_bush_is_as_deep_as_it_was_pushed)
{
    const double radius = 0.02, spare = 1e-4, wall = _i % 2 ? 0.005 : -0.005;
    double gap = copysign(spare / cos(M_PI / SIDES), wall);
    twin_geoms bush = tube(radius, radius - wall, 0.01, (build)(_i / 2));
    twin_geoms world = tube(radius + gap, radius + gap + wall, 0.05, CLOSED);
    rng random = {test_seed((uint64_t)_i)};
    for (int i = 0; i < test_trials(40); i++) {
        double angle = (2 * floor(rng_uniform(&random, 0, SIDES)) + 1) * M_PI / SIDES;
        double depth = i % 4 ? rng_uniform(&random, 2e-5, 2e-4) : -2e-5;
        vec3d way = {cos(angle), sin(angle), 0}, place = vec3d_scale(way, spare + depth);
        place.z = rng_uniform(&random, -0.03, 0.03);
        twin_geoms_pose(&bush, (rigid){place, QUATD_IDENTITY});
        touches found = collide_checked(i % 2 ? bush.gridmesh : bush.trimesh, world.gridmesh, 32);
        /* A sheet is felt only where it crosses the surface, and here its deepest facet is wholly behind that. Neither
         * side of the facets that do cross is clearly the free one. */
        bool exact = _i / 2 != SHEET;
        if (depth < 0 ? found.count : found.deepest <= (exact ? depth - 2e-6 : 0) || found.deepest > depth + 2e-6)
            ck_abort_msg("pose %d: %g deep and not %g", i, found.deepest, depth);
        for (const dContactGeom *contact = found.at; contact < found.at + found.count; contact++)
            if ((exact && vec3d_dot(VEC3D(contact->normal), way) >= 0) || fabs((double)contact->normal[2]) > 1e-3)
                ck_abort_msg("pose %d: a normal does not push it back", i);
    }
    twin_geoms_free(&bush);
    twin_geoms_free(&world);
}
END_TEST

/* With nothing to spare, no contact may stand in the way. */
START_TEST(a_flush_bush_slides)
{
    const double radius = 0.02, wall = _i % 2 ? 0.005 : -0.005;
    twin_geoms bush = tube(radius, radius - wall, 0.01, (build)(_i / 2));
    twin_geoms world = tube(radius, radius + wall, 0.05, CLOSED);
    rng random = {test_seed((uint64_t)_i)};
    for (int i = 0; i < test_trials(20); i++) {
        twin_geoms_pose(&bush, (rigid){{0, 0, rng_uniform(&random, -0.035, 0.035)}, QUATD_IDENTITY});
        touches found = collide_checked(bush.gridmesh, world.gridmesh, 32);
        ck_assert_double_lt(found.deepest, 1e-6);
        for (const dContactGeom *contact = found.at; contact < found.at + found.count; contact++)
            if (fabs((double)contact->normal[2]) > 1e-3)
                ck_abort_msg("pose %d: a normal is along the axis", i);
    }
    twin_geoms_free(&bush);
    twin_geoms_free(&world);
}
END_TEST

/* A beam along x, with a notch of its own width from z = 0 up. */
static twin_geoms notched_beam(void)
{
    const double outline[] = {-0.3, -0.06, -0.3, 0.06, -0.02, 0.06, -0.02, 0,    0.02,
                              0,    0.02,  0.06, 0.3,  0.06,  0.3,  -0.06, -0.3, -0.06};
    soup faces = {0};
    soup_add_profile(&faces, outline, 9, 0.04, 0);
    for (int side = -1; side < 2; side += 2) {
        soup_add_patch(&faces, (vec3d){-0.3, 0.02 * side, -0.06}, (vec3d){0.6, 0, 0}, (vec3d){0, 0, 0.06}, 0);
        for (int end = 0; end < 2; end++)
            soup_add_patch(&faces, (vec3d){end ? 0.02 : -0.3, 0.02 * side, 0}, (vec3d){0.28, 0, 0}, (vec3d){0, 0, 0.06},
                           0);
    }
    return twin_geoms_create(faces);
}

/* All four corners of the area of contact lie in valleys of the body. */
START_TEST(a_cross_lap_joint_has_a_floor)
{
    twin_geoms lower = notched_beam(), upper = notched_beam();
    twin_geoms_pose(&upper, (rigid){{0, 0, -0.001}, quatd_about(vec3d_unit((vec3d){1, 1, 0}), M_PI)});
    touches found = collide_checked(upper.trimesh, lower.gridmesh, 32);
    int lifting = 0;
    for (const dContactGeom *contact = found.at; contact < found.at + found.count; contact++)
        lifting += contact->normal[2] > 0.9999 && contact->depth > 0.00099;
    ck_assert_int_eq(lifting, 4);
    ck_assert_double_eq_tol(found.deepest, 0.001, 1e-6);
    twin_geoms_free(&lower);
    twin_geoms_free(&upper);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_bush_is_as_deep_as_it_was_pushed, 0, 2 * BUILD_COUNT);
    tcase_add_loop_test(tests, a_flush_bush_slides, 0, 2 * BUILD_COUNT);
    tcase_add_test(tests, a_cross_lap_joint_has_a_floor);
    return "fits";
}
