/* ODE's ray geom, and what a hit reports. */

#include "tests/ray/rays.h"

enum { SHEETS = 100 };

static dGeomID make_ray(vec3d from, vec3d along, double length)
{
    dGeomID ray = dCreateRay(0, (dReal)length);
    dGeomRaySet(ray, (dReal)from.x, (dReal)from.y, (dReal)from.z, (dReal)along.x, (dReal)along.y, (dReal)along.z);
    return ray;
}

static dGeomID make_sheets(void)
{
    soup sheets = stacked_sheets(SHEETS);
    return geom_from(0, &sheets);
}

START_TEST(contacts_are_those_of_odes_trimesh)
{
    rng random = {test_seed(1)};
    soup globe = {0};
    soup_add_globe(&globe, 2, 4);
    ode_mesh stock = ode_mesh_create(&globe);
    dGeomID levels[2] = {geom_from(0, &globe), ode_mesh_geom(&stock, 0)};
    rigid pose = {{0.5, 0, 0}, random_rotation(&random)};
    geom_set_pose(levels[0], pose);
    geom_set_pose(levels[1], pose);
    int found = 0;
    for (int i = 0; i < test_trials(1000); i++) {
        dGeomID ray = make_ray(random_point(&random, 2.5), random_direction(&random), 3);
        dGeomRaySetClosestHit(ray, 1);
        dGeomRaySetBackfaceCull(ray, i % 4 / 2);
        dContactGeom ours[4], theirs[4];
        int count =
            i % 2 ? dCollide(ray, levels[0], 4, ours, sizeof *ours) : dCollide(levels[0], ray, 4, ours, sizeof *ours);
        int expected = i % 2 ? dCollide(ray, levels[1], 4, theirs, sizeof *theirs)
                             : dCollide(levels[1], ray, 4, theirs, sizeof *theirs);
        EXPECT(count == expected, "ray %d", i);
        if (count) {
            EXPECT(fabs(ours->depth - theirs->depth) + vec3d_distance(VEC3D(ours->pos), VEC3D(theirs->pos)) < 1e-4,
                   "ray %d", i);
            EXPECT(vec3d_distance(VEC3D(ours->normal), VEC3D(theirs->normal)) < 1e-5, "ray %d", i);
            EXPECT(ours->side1 == theirs->side1 && ours->side2 == theirs->side2, "ray %d", i);
            EXPECT(ours->g1 == (i % 2 ? ray : levels[0]) && ours->g2 == (i % 2 ? levels[0] : ray), "ray %d", i);
        }
        found += count;
        dGeomDestroy(ray);
    }
    ck_assert_int_gt(found, test_trials(200));
    dGeomDestroy(levels[0]);
    dGeomDestroy(levels[1]);
    ode_mesh_free(&stock);
}
END_TEST

/* The ray runs through every sheet's diagonal, and the limits lie about the size of the list of crossings. */
START_TEST(the_nearest_hits_come_first_under_any_limit)
{
    const int limits[] = {1, 2, 10, 31, 32, 33, 64, SHEETS, SHEETS + 1};
    int limit = limits[_i / 2], expected = limit < SHEETS ? limit : SHEETS;
    bool down = _i % 2;
    dGeomID level = make_sheets(), ray = make_ray((vec3d){0, 0, down ? SHEETS : -1}, down ? DOWN : UP, 1000);
    dContact contacts[SHEETS + 1];
    ck_assert_int_eq(dCollide(ray, level, limit, &contacts->geom, sizeof *contacts), expected);
    for (int i = 0; i < expected; i++) {
        ck_assert_double_eq_tol(contacts[i].geom.depth, i + 1, 1e-9);
        ck_assert_int_eq(contacts[i].geom.side2 / 2, down ? SHEETS - 1 - i : i);
    }
    dGeomDestroy(ray);
    dGeomDestroy(level);
}
END_TEST

START_TEST(each_flag_does_its_part)
{
    dGeomID level = make_sheets(), ray = make_ray((vec3d){0.3, 0.1, -1}, UP, 1000);
    dContactGeom contacts[8];
    ck_assert_int_eq(dCollide(ray, level, (int)(8 | CONTACTS_UNIMPORTANT), contacts, sizeof *contacts), 1);
    dGeomRaySetFirstContact(ray, 1);
    ck_assert_int_eq(dCollide(ray, level, 8, contacts, sizeof *contacts), 1);
    dGeomRaySetFirstContact(ray, 0);
    dGeomRaySetClosestHit(ray, 1);
    ck_assert_int_eq(dCollide(ray, level, 8, contacts, sizeof *contacts), 1);
    ck_assert_int_eq(contacts->side2 / 2, 0);
    dGeomRaySetBackfaceCull(ray, 1);
    ck_assert_int_eq(dCollide(ray, level, 8, contacts, sizeof *contacts), 0);
    dGeomDestroy(ray);
    dGeomDestroy(level);
}
END_TEST

/* ODE works out an offset geom's pose only when it is asked for. */
START_TEST(a_ray_and_a_mesh_on_bodies_follow_them)
{
    dWorldID world = dWorldCreate();
    dGeomID level = make_sheets(), ray = dCreateRay(0, _i ? 1000 : 1), both[2] = {level, ray};
    for (int i = 0; i < 2; i++) {
        dGeomSetBody(both[i], dBodyCreate(world));
        dGeomSetOffsetPosition(both[i], 0, 0, i ? 0.5f : 2);
    }
    dGeomSetOffsetRotation(ray, (dMatrix3){1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0});
    for (int step = 0; step < 4; step++) {
        dBodySetPosition(dGeomGetBody(level), 0, 0, (dReal)-step);
        dBodySetPosition(dGeomGetBody(ray), 0.25f, 0.5f, (dReal)(10 + step));
        dContactGeom contact;
        ck_assert_int_eq(dCollide(both[step % 2], both[!(step % 2)], 1, &contact, sizeof contact), 1);
        ck_assert_double_eq(contact.pos[2], 10 + step);
        ck_assert_int_eq((step % 2 ? contact.side2 : contact.side1) / 2, 8 + 2 * step);
    }
    dGeomDestroy(ray);
    dGeomDestroy(level);
    dWorldDestroy(world);
}
END_TEST

/* The direction's main part is exactly -1, as a plumb ray's is. */
START_TEST(a_ray_that_only_seems_plumb_keeps_its_slant)
{
    int up = 1 + _i % 2, side = _i / 2 % 2 ? 3 - up : 0;
    bool is_geom = _i / 4;
    double slant = is_geom ? 0x1p-28 : 0.5, along[3] = {0}, first[3] = {8, 0, 0}, second[3] = {0};
    along[up] = -1;
    along[side] = slant;
    second[3 - up] = 8;
    soup floor = {0};
    soup_add_patch(&floor, vec3d_step(vec3d_scale(VEC3D(first), -0.5), VEC3D(second), -0.25), VEC3D(first),
                   VEC3D(second), 0);
    double from[3] = {0};
    from[up] = 1;
    dGeomID level = geom_from(0, &floor), geom = make_ray(VEC3D(from), VEC3D(along), 2);
    gm_ray ray = ray_along(VEC3D(from), VEC3D(along), 2);
    gm_ray_hit hit;
    dContactGeom contact;
    ck_assert(is_geom ? dCollide(geom, level, 1, &contact, sizeof contact) : gm_ray_closest(level, &ray, &hit));
    ck_assert_double_eq_tol((is_geom ? contact.pos : hit.point)[side] / slant, 1, 1e-6);
    dGeomDestroy(geom);
    dGeomDestroy(level);
}
END_TEST

START_TEST(a_ray_geom_without_a_length_hits_nothing)
{
    dGeomID level = make_sheets(), ray = make_ray((vec3d){0.25, 0.5, 1}, _i % 2 ? DOWN : UP, 1);
    dContactGeom contact;
    ck_assert_int_eq(dCollide(ray, level, 1, &contact, sizeof contact), 1);
    const dReal lengths[] = {-1, (dReal)-INFINITY, (dReal)NAN};
    dGeomRaySetLength(ray, lengths[_i / 2]);
    ck_assert_int_eq(dCollide(ray, level, 1, &contact, sizeof contact), 0);
    dGeomDestroy(ray);
    dGeomDestroy(level);
}
END_TEST

static bool not_the_first_two(dGeomID geom, dGeomID other, int triangle, void *expected_other)
{
    return gm_geom_get_mesh(geom) && other == expected_other && triangle >= 2;
}

START_TEST(the_filter_applies_before_the_nearest_is_chosen)
{
    dGeomID level = make_sheets(), ray = make_ray((vec3d){0.3, 0.1, -1}, UP, 1000);
    dGeomRaySetClosestHit(ray, 1);
    gm_geom_set_filter(level, not_the_first_two, ray);
    dContactGeom contact;
    ck_assert_int_eq(dCollide(ray, level, 1, &contact, sizeof contact), 1);
    ck_assert_int_eq(contact.side2 / 2, 1);
    dGeomDestroy(ray);
    dGeomDestroy(level);
}
END_TEST

static void expect_own_terms(dGeomID level, const soup *mesh, const gm_ray *ray, int triangle, bool back)
{
    gm_ray_hit hit;
    ck_assert(gm_ray_closest(level, ray, &hit));
    ck_assert(hit.triangle == triangle && hit.back == back && hit.material == 10u + (unsigned)triangle);
    vec3d a = soup_corner(mesh, (size_t)triangle, 0), ab = vec3d_sub(soup_corner(mesh, (size_t)triangle, 1), a);
    vec3d ac = vec3d_sub(soup_corner(mesh, (size_t)triangle, 2), a);
    ck_assert_double_lt(vec3d_distance(vec3d_step(vec3d_step(a, ab, hit.u), ac, hit.v), VEC3D(hit.point)), 1e-6);
    ck_assert_double_lt(vec3d_distance(vec3d_unit(vec3d_cross(ab, ac)), VEC3D(hit.normal)), 1e-6);
}

START_TEST(of_twins_the_one_that_faces_the_ray_is_hit)
{
    const vec3d corners[3] = {{0, 0, 0}, {2, 0, 0}, {0, 1, 0}};
    soup mesh = {0};
    soup_add_face(&mesh, corners[0], corners[1], corners[2]);
    soup_add_face(&mesh, corners[_i], corners[(_i + 2) % 3], corners[(_i + 1) % 3]);
    gm_mesh_def def = soup_def(&mesh);
    def.materials = (const uint32_t[]){10, 11};
    dGeomID level = geom_from_def(0, def);
    gm_ray down = ray_along((vec3d){0.2, 0.3, 1}, DOWN, 2), up = ray_along((vec3d){0.2, 0.3, -1}, UP, 2);
    down.cull_back_faces = up.cull_back_faces = true;
    expect_own_terms(level, &mesh, &down, 0, false);
    expect_own_terms(level, &mesh, &up, 1, false);
    gm_geom_set_filter(level, only_odd_faces, NULL);
    ck_assert(!gm_ray_any(level, &down, NULL));
    down.cull_back_faces = false;
    expect_own_terms(level, &mesh, &down, 1, true);
    dGeomDestroy(level);
    soup_free(&mesh);
}
END_TEST

START_TEST(rays_see_both_sides_of_a_one_sided_mesh_but_not_its_neighbours)
{
    soup tile = stacked_sheets(1), next = stacked_sheets(1);
    soup_transform(&next, placed_at(2, 0, 0));
    gm_mesh_def def = soup_def(&tile), neighbour = soup_def(&next);
    def.one_sided = true;
    def.neighbours = &neighbour;
    def.neighbour_count = 1;
    dGeomID level = geom_from_def(0, def);
    gm_ray below = ray_along((vec3d){0.9, 0, -1}, UP, 2), slanted = ray_through(UP, (vec3d){1.1, 0, 0});
    ck_assert(gm_ray_any(level, &below, NULL) && !gm_ray_any(level, &slanted, NULL));
    dGeomDestroy(level);
    soup_free(&tile);
    soup_free(&next);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, contacts_are_those_of_odes_trimesh);
    tcase_add_loop_test(tests, the_nearest_hits_come_first_under_any_limit, 0, 18);
    tcase_add_test(tests, each_flag_does_its_part);
    tcase_add_loop_test(tests, a_ray_and_a_mesh_on_bodies_follow_them, 0, 2);
    tcase_add_loop_test(tests, a_ray_that_only_seems_plumb_keeps_its_slant, 0, 8);
    tcase_add_loop_test(tests, a_ray_geom_without_a_length_hits_nothing, 0, 6);

    tcase_add_test(tests, the_filter_applies_before_the_nearest_is_chosen);
    tcase_add_loop_test(tests, of_twins_the_one_that_faces_the_ray_is_hit, 0, 3);
    tcase_add_test(tests, rays_see_both_sides_of_a_one_sided_mesh_but_not_its_neighbours);
    return "ray geoms";
}
