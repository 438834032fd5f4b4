/* The same surface gives the same contacts, however it is cut and dirtied. */
#include "common/dirt.h"
#include "common/generate.h"
#include "tests/support/suite.h"
#include "tests/support/trial.h"

enum { TRIALS = 24, POSES = 20 };

typedef enum surface { FLOOR, BLOCK, KERB, CREST, VALLEY, CORNER, BLADE, SURFACE_COUNT } surface;

static soup make_surface(surface kind)
{
    soup mesh = {0};
    if (kind == FLOOR)
        soup_add_floor(&mesh, 8, 8, 0, 0, 0);
    else if (kind == BLOCK)
        soup_add_box(&mesh, (vec3d){0, 0, -1}, (vec3d){2, 2, 2}, 0);
    else if (kind == KERB)
        soup_add_kerb(&mesh, 8, 8, 0.15, 0);
    else if (kind == BLADE)
        soup_add_wall(&mesh, 2, 0.3, 0);
    else if (kind == CORNER)
        soup_add_profile(&mesh, (double[]){-0.5, 4, -0.5, 0, 4, 0}, 3, 8, 0);
    else
        soup_add_profile(&mesh, (double[]){-4, kind == CREST ? -0.4 : 2, 0, 0, 4, kind == CREST ? -0.4 : 2}, 3, 8, 0);
    return mesh;
}

static bool allow_all(dGeomID geom, dGeomID other, int triangle, void *user)
{
    (void)geom, (void)other, (void)triangle, (void)user;
    return true;
}

/* Cut, dirtied, and stored at an odd angle in a geom that is turned back. */
static dGeomID dirty_geom(const soup *clean, bool solid, rng *random)
{
    soup mesh = {0};
    soup_append(&mesh, clean);
    for (uint32_t cuts = rng_below(random, 3); cuts > 0; cuts--)
        soup_dirty(&mesh, DIRT_SUBDIVIDE, rng_next(random));
    for (int kinds = 0; kinds < 3; kinds++) {
        dirt kind = (dirt)rng_below(random, DIRT_COUNT);
        if (kind != DIRT_BLOCKS || (solid && kinds == 0))
            soup_dirty(&mesh, kind, rng_next(random));
    }
    rigid pose = {vec3d_scale(random_direction(random), 3), random_rotation(random)};
    soup_transform(&mesh, rigid_inverse(pose));
    dGeomID geom = trial_geom(&mesh, GM_SIMD_BEST);
    geom_set_pose(geom, pose);
    soup_free(&mesh);
    return geom;
}

/* Rounding moves the corners by microns, which tilts a small face. */
static bool same_push(const dContactGeom *a, const dContactGeom *b)
{
    return vec3d_distance(VEC3D(a->normal), VEC3D(b->normal)) < 2e-3 && fabs(a->depth - b->depth) < 1.5e-4;
}

static bool has_contact(const trial_contacts *all, const dContactGeom *wanted)
{
    for (int i = 0; i < all->count; i++)
        if (same_push(&all->at[i], wanted) && vec3d_distance(VEC3D(all->at[i].pos), VEC3D(wanted->pos)) < 5e-3)
            return true;
    return wanted->depth < 1.5e-4;
}

static bool same_contacts(const trial_contacts *a, const trial_contacts *b)
{
    bool same = true;
    for (int i = 0; i < a->count; i++)
        same &= has_contact(b, &a->at[i]);
    for (int i = 0; i < b->count; i++)
        same &= has_contact(a, &b->at[i]);
    return same;
}

/* Whether `contact` is as deep as any with its normal. */
static bool leads(const trial_contacts *all, const dContactGeom *contact)
{
    for (int i = 0; i < all->count; i++)
        if (vec3d_dot(VEC3D(all->at[i].normal), VEC3D(contact->normal)) > 0.9999 && all->at[i].depth > contact->depth)
            return false;
    return true;
}

/* Each normal of `a` is in `b`, just as deep. */
static bool pushes_are_in(const trial_contacts *a, const trial_contacts *b)
{
    for (int i = 0; i < a->count; i++) {
        bool found = !leads(a, &a->at[i]) || a->at[i].depth < 1.5e-4;
        for (int k = 0; k < b->count; k++)
            found |= same_push(&a->at[i], &b->at[k]);
        if (!found)
            return false;
    }
    return true;
}

typedef struct tally {
    int poses, other_points;
} tally;

static void compare(dGeomID clean, dGeomID dirty, body_kind kind, rng *random, int trial, tally *count)
{
    trial_body body = trial_body_create(kind, random);
    vec3d target = {rng_uniform(random, -0.7, 0.7) + (rng_below(random, 2) ? 0.5 : 0), rng_uniform(random, -1, 1), 0};
    if (trial_body_press(&body, clean, target, (vec3d){0, 0, -1}, rng_uniform(random, 0.0005, 0.004))) {
        trial_contacts expected, found;
        trial_collide(&body, clean, TRIAL_CONTACTS, &expected);
        trial_collide(&body, dirty, TRIAL_CONTACTS, &found);
        ck_assert_msg(pushes_are_in(&expected, &found) && pushes_are_in(&found, &expected),
                      "trial %d, pose %d: other normals or depths", trial, count->poses);
        count->poses++;
        count->other_points += !same_contacts(&expected, &found);
    }
    trial_body_destroy(&body);
}

START_TEST(cuts_do_not_show)
{
    soup mesh = make_surface((surface)_i);
    dGeomID clean = trial_geom(&mesh, GM_SIMD_BEST);
    tally count = {0};
    for (int trial = 0; trial < test_trials(TRIALS); trial++) {
        rng random = {test_seed((uint64_t)trial * SURFACE_COUNT + (uint64_t)_i)};
        dGeomID dirty = dirty_geom(&mesh, _i != BLADE, &random);
        /* A filter turns off every short cut that rests on the build's flags. */
        gm_geom_set_filter(dirty, trial % 4 ? NULL : allow_all, NULL);
        for (int pose = 0; pose < POSES; pose++)
            compare(clean, dirty, (body_kind)(pose % TRIAL_KINDS), &random, trial, &count);
        dGeomDestroy(dirty);
    }
    ck_assert_msg(count.poses > test_trials(TRIALS) * POSES / 3, "only %d poses touched", count.poses);
    /* Where a polygon has more than four corners, rounding can settle a tie between two of them. */
    ck_assert_msg(count.other_points <= count.poses / 200, "%d of %d poses have other points", count.other_points,
                  count.poses);
    dGeomDestroy(clean);
    soup_free(&mesh);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, cuts_do_not_show, 0, SURFACE_COUNT);
    return "contact/cuts";
}
