/* Mesh bodies at fixed poses, against references that try every vertex or every pair of faces. */
#include "common/dirt.h"
#include "common/generate.h"
#include "common/memory.h"
#include "tests/support/props.h"
#include "tests/support/suite.h"

static const vec3d up = {0, 0, 1};

static rigid sunk_pose(const soup *prop, rng *random, bool tumbled, double depth)
{
    quatd turn = tumbled ? random_rotation(random) : quatd_about(up, rng_uniform(random, 0, 7));
    rigid pose = {{rng_uniform(random, -1, 1), rng_uniform(random, -1, 1), 0}, turn};
    pose.position.z = -depth - lowest_along(prop, pose, up);
    return pose;
}

/* `found` is of the prop against a floor z = 0 that has been moved to `floor`. */
static void expect_plane_contacts(const touches *found, rigid floor, double depth, int pose)
{
    ck_assert_msg(found->count >= 1 && found->count <= 8 && fabs(found->deepest - depth) < 1e-5,
                  "pose %d: %d contacts, %g deep and not %g", pose, found->count, found->deepest, depth);
    for (const dContactGeom *contact = found->at; contact < found->at + found->count; contact++) {
        double height = rigid_apply(rigid_inverse(floor), VEC3D(contact->pos)).z;
        if (vec3d_distance(VEC3D(contact->normal), quatd_turn(floor.rotation, up)) > 1e-3 ||
            fabs(height) > contact->depth + 1e-5 || contact->side1 < 0)
            ck_abort_msg("pose %d: a contact is not the plane's", pose);
    }
}

START_TEST(a_dirty_floor_is_a_plane)
{
    rng random = {test_seed((uint64_t)_i)};
    rigid turn = {{1, 2, 3}, _i % 2 ? random_rotation(&random) : QUATD_IDENTITY};
    soup faces = {0};
    soup_add_floor(&faces, 4, 4, _i % 3 ? 0.5 : 0.125, 1, test_seed(3));
    if (_i / 2 < DIRT_COUNT)
        soup_dirty(&faces, (dirt)(_i / 2), test_seed(4));
    soup_transform(&faces, turn);
    gm_mesh_def def = soup_def(&faces);
    dGeomID floor = gridmesh_geom(&def);
    for (prop_kind kind = 0; kind < PROP_COUNT; kind++) {
        twin_geoms prop = twin_geoms_create(prop_soup(kind));
        for (int i = 0; i < test_trials(24); i++) {
            double depth = i % 3 ? 0.001 : 0.02;
            twin_geoms_pose(&prop, rigid_then(sunk_pose(&prop.faces, &random, i % 2, depth), turn));
            touches found = collide_checked(i % 8 ? prop.gridmesh : prop.trimesh, floor, 16);
            expect_plane_contacts(&found, turn, depth, PROP_COUNT * i + (int)kind);
            ck_assert_int_ge(found.at[0].side2, 0);
        }
        twin_geoms_free(&prop);
    }
    dGeomDestroy(floor);
    soup_free(&faces);
}
END_TEST

START_TEST(a_gridmesh_meets_a_plane)
{
    rng random = {test_seed((uint64_t)_i)};
    twin_geoms prop = twin_geoms_create(prop_soup((prop_kind)_i));
    for (int i = 0; i < test_trials(60); i++) {
        rigid turn = {{1, 2, 3}, random_rotation(&random)};
        vec3d normal = quatd_turn(turn.rotation, up);
        dGeomID plane =
            dCreatePlane(0, (dReal)normal.x, (dReal)normal.y, (dReal)normal.z, (dReal)vec3d_dot(normal, turn.position));
        double depth = (double[]){0.001, 2, -0.001}[i % 3];
        twin_geoms_pose(&prop, rigid_then(sunk_pose(&prop.faces, &random, i % 2, depth), turn));
        touches found = collide_checked(prop.gridmesh, plane, 16);
        if (depth > 0)
            expect_plane_contacts(&found, turn, depth, i);
        else
            ck_assert_int_eq(found.count, 0);
        dGeomDestroy(plane);
    }
    twin_geoms_free(&prop);
}
END_TEST

typedef enum world_kind {
    WORLD_STAIRS,
    WORLD_SPIKE,
    WORLD_BOWL,
    WORLD_RING,
    WORLD_RAILS,
    WORLD_SHEET,
    WORLD_COUNT
} world_kind;

static soup world_soup(world_kind kind)
{
    soup faces = {0};
    if (kind == WORLD_STAIRS)
        soup_add_stairs(&faces, 3, 0.3, 0.15, 1, 0.2);
    if (kind == WORLD_SPIKE)
        soup_add_spike(&faces, 0.3, 0.6, 5);
    if (kind == WORLD_BOWL)
        soup_add_bowl(&faces, 3, 0.15);
    if (kind == WORLD_RING)
        soup_add_torus(&faces, 0.4, 0.1, 24);
    for (int i = 0; i < 3 && kind == WORLD_RAILS; i++)
        soup_add_box(&faces, (vec3d){0.3 * (i - 1), 0, 0}, (vec3d){0.05, 2, 0.05}, 0);
    if (kind == WORLD_SHEET)
        soup_add_floor(&faces, 0.6, 0.6, 0.2, 1, test_seed(5));
    soup_dirty(&faces, DIRT_WINDING, test_seed(6));
    return faces;
}

/* How far `a` moves along `way` before it first touches `b`: the least of each corner's way to the other face and
 * each edge's to another edge. Negative ways count too, so start clear. */
static double way_to_face(const vec3d a[3], const vec3d b[3], vec3d way)
{
    double least = INFINITY;
    for (int i = 0; i < 15; i++) {
        /* Solves gap = t way + u first + v second. */
        vec3d gap, first, second;
        if (i < 3)
            gap = vec3d_sub(b[0], a[i]), first = vec3d_sub(b[0], b[1]), second = vec3d_sub(b[0], b[2]);
        else if (i < 6)
            gap = vec3d_sub(b[i - 3], a[0]), first = vec3d_sub(a[1], a[0]), second = vec3d_sub(a[2], a[0]);
        else
            gap = vec3d_sub(b[i / 3 - 2], a[i % 3]), first = vec3d_sub(a[(i + 1) % 3], a[i % 3]),
            second = vec3d_sub(b[i / 3 - 2], b[(i / 3 - 1) % 3]);
        vec3d normal = vec3d_cross(first, second), swept = vec3d_cross(way, gap);
        double rate = vec3d_dot(way, normal), u = vec3d_dot(swept, second) / rate, v = -vec3d_dot(swept, first) / rate;
        if (u >= 0 && v >= 0 && (i < 6 ? u + v : fmax(u, v)) <= 1)
            least = fmin(least, vec3d_dot(gap, normal) / rate);
    }
    return least;
}

typedef struct fall_face {
    vec3d corners[3], low, high;
} fall_face;

static fall_face *fall_faces(const soup *mesh, rigid pose)
{
    fall_face *faces = zeroed_array(mesh->triangle_count, sizeof *faces);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        vec3d *c = faces[i].corners;
        for (size_t k = 0; k < 3; k++)
            c[k] = rigid_apply(pose, soup_corner(mesh, i, k));
        faces[i].low = (vec3d){fmin(c[0].x, fmin(c[1].x, c[2].x)), fmin(c[0].y, fmin(c[1].y, c[2].y)),
                               fmin(c[0].z, fmin(c[1].z, c[2].z))};
        faces[i].high = (vec3d){fmax(c[0].x, fmax(c[1].x, c[2].x)), fmax(c[0].y, fmax(c[1].y, c[2].y)),
                                fmax(c[0].z, fmax(c[1].z, c[2].z))};
    }
    return faces;
}

/* How far the prop falls before it touches the world. */
static double fall_of(const soup *prop, rigid pose, const soup *world)
{
    fall_face *a = fall_faces(prop, pose), *b = fall_faces(world, (rigid){{0}, QUATD_IDENTITY});
    double least = INFINITY;
    for (const fall_face *to = b; to < b + world->triangle_count; to++) {
        if (to->low.x > pose.position.x + 0.6 || to->high.x < pose.position.x - 0.6 ||
            to->low.y > pose.position.y + 0.6 || to->high.y < pose.position.y - 0.6)
            continue;
        for (const fall_face *from = a; from < a + prop->triangle_count; from++)
            if (from->low.x <= to->high.x && from->high.x >= to->low.x && from->low.y <= to->high.y &&
                from->high.y >= to->low.y && from->low.z - to->high.z < least)
                least = fmin(least, way_to_face(from->corners, to->corners, (vec3d){0, 0, -1}));
    }
    free(a);
    free(b);
    return least;
}

/* Sunk by a little after the first touch, a body is pushed back up, and never by more than it sank. */
START_TEST(contacts_undo_a_small_fall)
{
    rng random = {test_seed((uint64_t)_i)};
    twin_geoms prop = twin_geoms_create(prop_soup((prop_kind)(_i % PROP_COUNT)));
    twin_geoms world = twin_geoms_create(world_soup((world_kind)(_i / PROP_COUNT)));
    const double sink = 0.001;
    int falls = test_trials(16), landed = 0;
    for (int i = 0; i < falls; i++) {
        rigid pose = {{rng_uniform(&random, -0.4, 0.4), rng_uniform(&random, -0.4, 0.4), 2},
                      i % 4 ? random_rotation(&random) : quatd_about(up, rng_uniform(&random, 0, 7))};
        pose.position.z -= fall_of(&prop.faces, pose, &world.faces) - 0.0002;
        if (!isfinite(pose.position.z))
            continue;
        landed++;
        twin_geoms_pose(&prop, pose);
        ck_assert_msg(collide_checked(prop.gridmesh, world.gridmesh, 16).count == 0, "fall %d touches early", i);
        pose.position.z -= 0.0002 + sink;
        twin_geoms_pose(&prop, pose);
        touches found = collide_checked(prop.gridmesh, world.gridmesh, 16);
        ck_assert_msg(found.count > 0 && found.deepest < 1.2 * sink, "fall %d: %d contacts, %g deep", i, found.count,
                      found.deepest);
        for (int k = 0; k < found.count; k++)
            ck_assert_msg(found.at[k].normal[2] > -0.1, "fall %d: a contact pulls down by %g", i,
                          found.at[k].normal[2]);
    }
    ASSERT_SHARE(landed, falls, 0.2);
    twin_geoms_free(&prop);
    twin_geoms_free(&world);
}
END_TEST

/* The last micrometres before and after a touch, where signs are rounding. */
START_TEST(a_graze_is_never_deep)
{
    rng random = {test_seed((uint64_t)_i)};
    twin_geoms prop = twin_geoms_create(prop_soup(_i % 2 ? PROP_CUP : PROP_TABLE));
    twin_geoms world = twin_geoms_create(world_soup((world_kind)(_i / 2)));
    int falls = test_trials(20), landed = 0;
    for (int i = 0; i < falls; i++) {
        rigid pose = {{rng_uniform(&random, -0.4, 0.4), rng_uniform(&random, -0.4, 0.4), 2}, random_rotation(&random)};
        double height = 2 - fall_of(&prop.faces, pose, &world.faces);
        landed += isfinite(height) != 0;
        for (int step = -10; step < 10 && isfinite(height); step++) {
            pose.position.z = height + 1e-7 * step;
            twin_geoms_pose(&prop, pose);
            double deepest = collide_checked(prop.gridmesh, world.gridmesh, 16).deepest;
            if (deepest > 1e-5)
                ck_abort_msg("fall %d, step %d: %g deep", i, step, deepest);
        }
    }
    ASSERT_SHARE(landed, falls, 0.3);
    twin_geoms_free(&prop);
    twin_geoms_free(&world);
}
END_TEST

/* Returns the crate's contacts with its underside at z = -depth, and frees the world. */
static touches sink_crate(soup world, double x, double depth, quatd turn)
{
    twin_geoms ground = twin_geoms_create(world), crate = twin_geoms_create(prop_soup(PROP_CRATE));
    twin_geoms_pose(&crate, (rigid){{x, 0.01, -0.03 - depth}, turn});
    touches found = collide_checked(crate.gridmesh, ground.gridmesh, 16);
    twin_geoms_free(&crate);
    twin_geoms_free(&ground);
    return found;
}

START_TEST(corners_behind_a_wall_still_meet_the_floor)
{
    soup world = {0};
    soup_add_kerb(&world, 4, 4, 2, 0.3);
    touches found = sink_crate(world, -0.298, 0.001, QUATD_IDENTITY);
    int on_floor = 0, on_wall = 0;
    for (const dContactGeom *contact = found.at; contact < found.at + found.count; contact++) {
        on_floor += contact->normal[2] > 0.999 && fabs(contact->depth - 0.001) < 1e-6;
        on_wall += contact->normal[0] < -0.999 && fabs(contact->depth - 0.002) < 1e-6;
    }
    ck_assert(on_floor == 4 && on_wall == 4 && found.count == 8);
}
END_TEST

START_TEST(each_spike_has_its_own_depth)
{
    soup world = {0};
    for (int i = 0; i < 3; i++) {
        soup spike = {0};
        soup_add_spike(&spike, 0.03, 0.5, 3);
        soup_place(&world, &spike, (rigid){{0.2 * (i - 1), 0.1 * (i % 2), 0.002 * i - 0.5}, QUATD_IDENTITY});
    }
    touches found = sink_crate(world, 0, 0.001, QUATD_IDENTITY);
    ck_assert_int_eq(found.count, 3);
    for (const dContactGeom *contact = found.at; contact < found.at + found.count; contact++)
        ck_assert_double_eq_tol(contact->depth, 0.003 + 0.01 * contact->pos[0], 1e-5);
}
END_TEST

/* The first crest is too gentle to count as an edge. */
START_TEST(a_crest_presses_on_a_face)
{
    double slope = (double[]){0.0002, 0.0008, 0.3}[_i];
    soup world = {0};
    for (int side = -1; side < 2; side += 2)
        soup_add_patch(&world, (vec3d){0, -2, 0}, (vec3d){2 * side, 0, -2 * slope}, (vec3d){0, 4, 0}, 0);
    touches found = sink_crate(world, 0.02, 0.0002, quatd_about(up, 0.3));
    ck_assert_double_eq_tol(found.deepest, 0.0002, 1e-4);
    ck_assert_int_ge(found.count, 2);
    for (int i = 0; i < found.count; i++)
        ck_assert_double_gt(found.at[i].normal[2], 0.99999);
}
END_TEST

/* The hook's inner corner is pressed onto the ledge's edge, at tilts around every tolerance. */
START_TEST(a_hook_meets_both_sides_of_a_ledge)
{
    rng random = {test_seed((uint64_t)_i)};
    soup faces = {0};
    soup_add_box(&faces, (vec3d){-1, 0, -1}, (vec3d){2, 2, 2}, _i % 2 ? 0.1 : 0);
    soup cut_hook = prop_soup(PROP_HOOK);
    for (int i = 0; i < _i / 2 * 2; i++)
        soup_dirty(&cut_hook, DIRT_SUBDIVIDE, test_seed(1));
    twin_geoms ledge = twin_geoms_create(faces), hook = twin_geoms_create(cut_hook);
    for (int i = 0; i < test_trials(500); i++) {
        double axis[3];
        rng_unit(&random, axis, 3);
        rigid pose = {{rng_uniform(&random, -0.002, -0.0003), rng_uniform(&random, -0.1, 0.1),
                       rng_uniform(&random, -0.002, -0.0003)},
                      quatd_about(VEC3D(axis), pow(10, rng_uniform(&random, -7, -2.5)))};
        twin_geoms_pose(&hook, pose);
        touches found = collide_checked(hook.gridmesh, ledge.gridmesh, 16);
        bool lifts = false, repels = false, sound = found.deepest < 0.004;
        for (const dContactGeom *contact = found.at; contact < found.at + found.count; contact++) {
            lifts |= contact->normal[2] > 0.999;
            repels |= contact->normal[0] > 0.999;
            sound &= contact->normal[2] > 0.999 || contact->normal[0] > 0.999;
        }
        if (!sound || !lifts || !repels)
            ck_abort_msg("pose %d: %d contacts, %g deep", i, found.count, found.deepest);
    }
    twin_geoms_free(&ledge);
    twin_geoms_free(&hook);
}
END_TEST

/* Without a surface layer, bodies rest less deep than a float can tell. */
START_TEST(a_grazing_body_keeps_its_contacts)
{
    soup world = {0};
    soup_add_floor(&world, 4, 4, 0.5, 1, test_seed(1));
    if (_i)
        soup_dirty(&world, DIRT_T_JUNCTIONS, test_seed(1));
    touches found = sink_crate(world, 0, -3e-8, QUATD_IDENTITY);
    ck_assert(found.count == 4 && found.deepest < 1e-6);
}
END_TEST

START_TEST(instruction_sets_give_the_same_bits)
{
    rng random = {test_seed((uint64_t)_i)};
    soup faces[2] = {prop_soup(_i % 2 ? PROP_TORUS : PROP_TABLE), world_soup((world_kind)_i)};
    dGeomID geoms[2][2];
    for (int i = 0; i < 4; i++) {
        gm_mesh_def def = soup_def(&faces[i % 2]);
        def.simd = i / 2 ? GM_SIMD_BASELINE : GM_SIMD_BEST;
        geoms[i / 2][i % 2] = gridmesh_geom(&def);
    }
    int contacts = 0;
    for (int i = 0; i < test_trials(60); i++) {
        rigid pose = {{rng_uniform(&random, -0.4, 0.4), 0, rng_uniform(&random, 0, 0.5)}, random_rotation(&random)};
        touches found[2];
        for (int k = 0; k < 2; k++) {
            geom_set_pose(geoms[k][0], pose);
            found[k] = collide_checked(geoms[k][0], geoms[k][1], 16);
        }
        ck_assert(touches_equal(&found[0], &found[1]));
        contacts += found[0].count;
    }
    ck_assert_int_gt(contacts, test_trials(60));
    for (int i = 0; i < 4; i++)
        dGeomDestroy(geoms[i / 2][i % 2]);
    soup_free(&faces[0]);
    soup_free(&faces[1]);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_dirty_floor_is_a_plane, 0, 2 * (DIRT_COUNT + 1));
    tcase_add_loop_test(tests, a_gridmesh_meets_a_plane, 0, PROP_COUNT);
    tcase_add_loop_test(tests, contacts_undo_a_small_fall, 0, PROP_COUNT * WORLD_COUNT);
    tcase_add_loop_test(tests, a_graze_is_never_deep, 0, 2 * WORLD_COUNT);
    tcase_add_test(tests, corners_behind_a_wall_still_meet_the_floor);
    tcase_add_test(tests, each_spike_has_its_own_depth);
    tcase_add_loop_test(tests, a_crest_presses_on_a_face, 0, 3);
    tcase_add_loop_test(tests, a_hook_meets_both_sides_of_a_ledge, 0, 4);
    tcase_add_loop_test(tests, a_grazing_body_keeps_its_contacts, 0, 2);
    tcase_add_loop_test(tests, instruction_sets_give_the_same_bits, 0, WORLD_COUNT);
    return "mesh body contacts";
}
