/* Every shape against the slow reference, and AVX2 against the baseline. */
#include "common/dirt.h"
#include "common/generate.h"
#include "tests/support/suite.h"
#include "tests/support/trial.h"

#include <string.h>

enum { TRIALS = 300 };

/* The height of the smallest feature that contacts follow, and a depth that rounding decides. */
#define SMOOTH 1.1e-4
#define GRAZING 1e-5

static uint64_t seed_of(int kind, int trial) { return test_seed((uint64_t)trial * TRIAL_KINDS + (uint64_t)kind); }

/* Each contact joins a point in the shape's skin to a point of the triangle that it names. A rolling surface
 * takes up edges a few millimetres to the side of its lowest line. */
static void check_points(const trial_body *body, const soup *mesh, const trial_contacts *contacts, int trial)
{
    body_kind kind = body->shape->def.kind;
    double aside = kind == BODY_CAPSULE || kind == BODY_CYLINDER ? 0.01 : 0.001;
    for (const dContactGeom *contact = contacts->at; contact < contacts->at + contacts->count; contact++) {
        vec3d position = VEC3D(contact->pos), normal = VEC3D(contact->normal);
        double off_shape = distance_to_shape(body->posed, position);
        double off_face = distance_to_face(mesh, (size_t)contact->side2, vec3d_step(position, normal, contact->depth));
        ck_assert_msg(fabs(vec3d_length(normal) - 1) < 1e-6 && contact->depth >= 0, "trial %d: bad contact", trial);
        ck_assert_msg(off_shape < 2 * SMOOTH && -off_shape < 2 * SMOOTH + trial_deepest(contacts)->depth,
                      "trial %d: point %g off the shape", trial, off_shape);
        ck_assert_msg(off_face < aside + 2 * contact->depth, "trial %d: point %g off its face", trial, off_face);
    }
}

/* The deepest contact is the shortest way out of `count` faces that are convex together. False if the
 * body only grazes them, which leaves nothing to check. */
static bool check_deepest(const trial_body *body, const soup *solid, const trial_contacts *contacts, int trial)
{
    overlap expected = overlap_with(body->posed, solid, 0, solid->triangle_count);
    const dContactGeom *deepest = trial_deepest(contacts);
    if (fabs(expected.depth) < GRAZING)
        return false;
    ck_assert_msg((expected.depth > 0) == (deepest != NULL), "trial %d: %d contacts at depth %g", trial,
                  contacts->count, expected.depth);
    if (!deepest)
        return true;
    double along = overlap_along(body->posed, solid, 0, solid->triangle_count, VEC3D(deepest->normal));
    ck_assert_msg(fabs(deepest->depth - expected.depth) < SMOOTH, "trial %d: depth %g, not %g", trial, deepest->depth,
                  expected.depth);
    /* Where several ways out are as short, any will do. */
    ck_assert_msg(vec3d_distance(VEC3D(deepest->normal), expected.normal) < 1e-4 || along < expected.depth + SMOOTH,
                  "trial %d: normal needs %g, not %g", trial, along, expected.depth);
    return true;
}

/* `geom` holds `pieces`, which are `solid` or a cut of it. True if the body touches it and the depth was checked. */
static bool check_against_solid(const trial_body *body, dGeomID geom, const soup *solid, const soup *pieces, int trial)
{
    trial_contacts contacts;
    trial_collide(body, geom, TRIAL_CONTACTS, &contacts);
    bool checked = check_deepest(body, solid, &contacts, trial);
    check_points(body, pieces, &contacts, trial);
    return checked && contacts.count > 0;
}

static double random_depth(const trial_body *body, rng *random)
{
    return body->thinnest * (rng_below(random, 4) ? exp(rng_uniform(random, -6, -1.5)) : rng_uniform(random, -0.05, 0));
}

static void add_random_face(soup *mesh, vec3d centre, double size, rng *random)
{
    vec3d corner[3];
    for (int i = 0; i < 3; i++) {
        corner[i] = vec3d_step(centre, random_direction(random), size);
        corner[i] = (vec3d){(float)corner[i].x, (float)corner[i].y, (float)corner[i].z};
    }
    soup_add_face(mesh, corner[0], corner[1], corner[2]);
}

START_TEST(one_triangle_of_any_size)
{
    int trials = test_trials(TRIALS), checked = 0;
    for (int trial = 0; trial < trials; trial++) {
        rng random = {seed_of(_i, trial)};
        soup mesh = {0};
        add_random_face(&mesh, (vec3d){0, 0, 0}, exp(rng_uniform(&random, -3, 4.5)), &random);
        dGeomID geom = trial_geom(&mesh, GM_SIMD_BEST);
        trial_body body = trial_body_create((body_kind)_i, &random);
        vec3d target = vec3d_mix(soup_corner(&mesh, 0, 0), soup_corner(&mesh, 0, 1), rng_uniform(&random, 0, 1));
        target = vec3d_step(trial % 4 ? target : soup_corner(&mesh, 0, 2), random_direction(&random), 0.3);
        vec3d way = random_direction(&random);
        if (trial_body_press(&body, geom, target, way, random_depth(&body, &random)))
            checked += check_against_solid(&body, geom, &mesh, &mesh, trial);
        trial_body_destroy(&body);
        dGeomDestroy(geom);
        soup_free(&mesh);
    }
    ASSERT_SHARE(checked, trials, 0.5);
}
END_TEST

/* The reference sees the solid whole, and the collider sees it cut into pieces. */
START_TEST(convex_solid_however_cut)
{
    int trials = test_trials(TRIALS / 3), checked = 0;
    for (int trial = 0; trial < trials; trial++) {
        rng random = {seed_of(_i, trial)};
        soup solid = {0}, mesh = {0};
        if (trial % 2)
            soup_add_box(&solid, (vec3d){0, 0, 0}, (vec3d){2, 1.5, 1}, 0);
        else
            soup_add_spike(&solid, 1.5, rng_uniform(&random, 1, 2), 3 + (int)rng_below(&random, 4));
        soup_append(&mesh, &solid);
        for (uint32_t cuts = rng_below(&random, 4); cuts > 0; cuts--)
            soup_dirty(&mesh, rng_below(&random, 3) ? DIRT_SUBDIVIDE : DIRT_T_JUNCTIONS, rng_next(&random));
        dGeomID geom = trial_geom(&mesh, GM_SIMD_BEST);
        trial_body body = trial_body_create((body_kind)_i, &random);
        vec3d way = random_direction(&random), target = vec3d_scale(random_direction(&random), 0.7);
        if (trial_body_press(&body, geom, target, way, random_depth(&body, &random) / 4))
            checked += check_against_solid(&body, geom, &solid, &mesh, trial);
        trial_body_destroy(&body);
        dGeomDestroy(geom);
        soup_free(&solid);
        soup_free(&mesh);
    }
    ASSERT_SHARE(checked, trials, 0.45);
}
END_TEST

/* Rough ground under a litter of loose faces. */
static soup rough_world(rng *random, double cell, double roughness)
{
    soup mesh = {0};
    soup_add_floor(&mesh, 4, 4, cell, 1, rng_next(random));
    for (size_t i = 0; i < mesh.vertex_count; i++)
        mesh.vertices[i][2] =
            (float)(rng_uniform(random, 0, roughness * cell) + 0.1 * mesh.vertices[i][0] * mesh.vertices[i][0]);
    for (int i = 0; i < 12; i++)
        add_random_face(&mesh, (vec3d){rng_uniform(random, -2, 2), rng_uniform(random, -2, 2), 0}, 0.4, random);
    return mesh;
}

static void note_passed(int triangle, gm_stage stage, void *user) { ((bool *)user)[triangle] |= stage == GM_STAGE_BOX; }

/* No filter loses a touching face, and some contact is as deep as the deepest of them. True if any
 * face touches. */
static bool check_all_faces(const trial_body *body, dGeomID geom, const soup *mesh, int trial)
{
    bool *passed = calloc(mesh->triangle_count, sizeof *passed);
    trial_contacts contacts;
    gm_collide_traced(geom, body->geom, 1, contacts.at, sizeof *contacts.at,
                      &(gm_trace){.passed = note_passed, .user = passed});
    trial_collide(body, geom, TRIAL_CONTACTS, &contacts);
    double expected = -1, found = contacts.count ? trial_deepest(&contacts)->depth : 0;
    for (size_t face = 0; face < mesh->triangle_count; face++) {
        if (distance_to_face(mesh, face, body->posed.pose.position) > shape_bound(body->shape))
            continue;
        double depth = overlap_with(body->posed, mesh, face, 1).depth;
        ck_assert_msg(depth < GRAZING || passed[face], "trial %d: lost face %zu at depth %g", trial, face, depth);
        expected = fmax(expected, depth);
    }
    free(passed);
    ck_assert_msg(fabs(expected) < GRAZING || (expected > 0) == (contacts.count > 0),
                  "trial %d: %d contacts at depth %g", trial, contacts.count, expected);
    ck_assert_msg(found > expected - 2 * SMOOTH, "trial %d: too shallow, %g for %g", trial, found, expected);
    /* A ghost slips out sideways by less than the surface as a whole needs. */
    ck_assert_msg(found < 2 * fmax(expected, 0) + 2 * SMOOTH, "trial %d: too deep, %g for %g", trial, found, expected);
    check_points(body, mesh, &contacts, trial);
    return expected >= GRAZING;
}

START_TEST(rough_ground_face_by_face)
{
    int trials = test_trials(TRIALS / 3), checked = 0;
    for (int trial = 0; trial < trials; trial++) {
        rng random = {seed_of(_i, trial)};
        double cell = rng_uniform(&random, 0.25, 1);
        soup mesh = rough_world(&random, cell, rng_uniform(&random, 0, 0.5));
        dGeomID geom = trial_geom(&mesh, GM_SIMD_BEST);
        trial_body body = trial_body_create((body_kind)_i, &random);
        vec3d target = {rng_uniform(&random, -1, 1), rng_uniform(&random, -1, 1), 0};
        if (trial_body_press(&body, geom, target, (vec3d){0, 0, -1}, random_depth(&body, &random)))
            checked += check_all_faces(&body, geom, &mesh, trial);
        trial_body_destroy(&body);
        dGeomDestroy(geom);
        soup_free(&mesh);
    }
    ASSERT_SHARE(checked, trials, 0.5);
}
END_TEST

/* A traced query takes no short cut. */
START_TEST(the_short_cut_for_spheres_changes_nothing)
{
    rng random = {test_seed((uint64_t)_i)};
    soup mesh = rough_world(&random, 0.5, 0.1 * _i);
    soup_dirty(&mesh, _i % 2 ? DIRT_OVERLAPS : DIRT_SLIVERS, test_seed(1));
    soup_add_floor(&mesh, 900, 900, 0, 0, 0);
    dGeomID geom = trial_geom(&mesh, GM_SIMD_BEST);
    int trials = test_trials(TRIALS), checked = 0;
    for (int trial = 0; trial < trials; trial++) {
        trial_body body = trial_body_create(BODY_SPHERE, &random);
        vec3d target = {rng_uniform(&random, -3, 3), rng_uniform(&random, -3, 3), 0};
        trial_body_press(&body, geom, target, (vec3d){0, 0, -1}, random_depth(&body, &random));
        trial_contacts fast, slow;
        trial_collide(&body, geom, TRIAL_CONTACTS, &fast);
        slow.count = gm_collide_traced(geom, body.geom, TRIAL_CONTACTS, slow.at, sizeof *slow.at, &(gm_trace){0});
        bool same = fast.count == slow.count;
        for (int i = 0; same && i < fast.count; i++)
            same = vec3d_distance(VEC3D(fast.at[i].pos), VEC3D(slow.at[i].pos)) < 1e-3 &&
                   fabs(fast.at[i].depth - slow.at[i].depth) < SMOOTH;
        ck_assert_msg(same, "trial %d: %d contacts for %d", trial, fast.count, slow.count);
        checked += fast.count > 0;
        trial_body_destroy(&body);
    }
    ASSERT_SHARE(checked, trials, 0.6);
    dGeomDestroy(geom);
    soup_free(&mesh);
}
END_TEST

static bool same_bits(const dContactGeom *a, const dContactGeom *b)
{
    dReal first[7] = {a->pos[0], a->pos[1], a->pos[2], a->normal[0], a->normal[1], a->normal[2], a->depth};
    dReal second[7] = {b->pos[0], b->pos[1], b->pos[2], b->normal[0], b->normal[1], b->normal[2], b->depth};
    bool same = a->side2 == b->side2;
    for (int i = 0; i < 7; i++)
        same &= first[i] == second[i] && signbit(first[i]) == signbit(second[i]);
    return same;
}

/* Any depth, and cells fine enough to crowd the rule and to fill the room for near faces. */
START_TEST(instruction_sets_agree)
{
    static const double CELLS[] = {1, 0.3, 0.04};
    rng random = {seed_of(_i, 0)};
    for (int world = 0; world < 6; world++) {
        soup mesh = rough_world(&random, CELLS[world / 2], world % 2 * 0.3);
        soup_add_floor(&mesh, 900, 900, 0, 0, 0);
        dGeomID best = trial_geom(&mesh, GM_SIMD_BEST), baseline = trial_geom(&mesh, GM_SIMD_BASELINE);
        int trials = test_trials(TRIALS / 6), touching = 0;
        for (int trial = 0; trial < trials; trial++) {
            trial_body body = trial_body_create((body_kind)_i, &random);
            trial_body_move(&body,
                            vec3d_step((vec3d){0, 0, 0.4}, random_direction(&random), rng_uniform(&random, 0, 1)));
            trial_contacts a, b;
            trial_collide(&body, best, 16, &a);
            trial_collide(&body, baseline, 16, &b);
            bool same = a.count == b.count;
            for (int i = 0; same && i < a.count; i++)
                same = same_bits(&a.at[i], &b.at[i]);
            ck_assert_msg(same, "world %d, trial %d: bits differ", world, trial);
            touching += a.count > 0;
            trial_body_destroy(&body);
        }
        ASSERT_SHARE(touching, trials, 0.1);
        dGeomDestroy(best);
        dGeomDestroy(baseline);
        soup_free(&mesh);
    }
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, one_triangle_of_any_size, 0, TRIAL_KINDS);
    tcase_add_loop_test(tests, convex_solid_however_cut, 0, TRIAL_KINDS);
    tcase_add_loop_test(tests, rough_ground_face_by_face, 0, TRIAL_KINDS);
    tcase_add_loop_test(tests, the_short_cut_for_spheres_changes_nothing, 0, 4);
    tcase_add_loop_test(tests, instruction_sets_agree, 0, TRIAL_KINDS);
    return "contact/reference";
}
