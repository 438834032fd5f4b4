/* A wrong flag gives wrong contacts, so each is checked against all faces. A missing one costs speed. */
#include "mesh/mesh.h"
#include "tests/mesh/meshes.h"

typedef struct stored_face {
    vec3d corner[3];
    uint32_t flags;
} stored_face;

typedef struct stored_faces {
    stored_face *faces;
    size_t count;
} stored_faces;

static stored_faces faces_of(const gm_mesh *mesh)
{
    stored_faces all = {zeroed_array(8 * mesh->bvh.packet_count, sizeof *all.faces), 0};
    for (uint32_t face = 0; face < 8 * mesh->bvh.packet_count; face++) {
        stored_face *next = &all.faces[all.count];
        next->flags = mesh->bvh.packets[face / 8].flags[face % 8];
        for (int corner = 0; corner < 3; corner++)
            next->corner[corner] = VEC3D(gm_face_corner(mesh, face, corner).raw);
        all.count += !(next->flags & GM_FACE_PADDING);
    }
    return all;
}

static vec3d normal_of(const gm_mesh *mesh, const stored_face *face)
{
    if (gm_face_patch(face->flags))
        return VEC3D(mesh->patches[gm_face_patch(face->flags)].normal.raw);
    return vec3d_unit(
        vec3d_cross(vec3d_sub(face->corner[1], face->corner[0]), vec3d_sub(face->corner[2], face->corner[0])));
}

/* Whether a face in the plane has a corner at `at` that opens towards `direction`. */
static bool is_covered(stored_faces all, vec3d at, vec3d direction, vec3d normal, double tolerance)
{
    for (const stored_face *face = all.faces; face < all.faces + all.count; face++)
        for (int corner = 0; corner < 3; corner++) {
            if (!same_point(face->corner[corner], at))
                continue;
            vec3d u = vec3d_sub(face->corner[(corner + 1) % 3], at), v = vec3d_sub(face->corner[(corner + 2) % 3], at);
            double turn = vec3d_dot(vec3d_cross(u, v), normal);
            if (fabs(vec3d_dot(u, normal)) <= tolerance && fabs(vec3d_dot(v, normal)) <= tolerance &&
                vec3d_dot(vec3d_cross(u, direction), normal) * turn > 0 &&
                vec3d_dot(vec3d_cross(direction, v), normal) * turn > 0)
                return true;
        }
    return false;
}

static bool flags_are_true(const gm_mesh *mesh, stored_faces all, const stored_face *face, double tolerance)
{
    vec3d normal = normal_of(mesh, face);
    uint32_t patch = gm_face_patch(face->flags);
    bool right = patch || !(face->flags & GM_FACE_THIN);

    /* Without a stored plane, a narrow face's rounding is magnified across its neighbours. */
    vec3d u = vec3d_sub(face->corner[1], face->corner[0]), v = vec3d_sub(face->corner[2], face->corner[0]);
    if (!patch)
        tolerance *= fmax(1, 0.05 * fmax(vec3d_length(u), vec3d_length(v)) / vec3d_length(vec3d_cross(u, v)));
    for (int i = 0; i < 3; i++) {
        vec3d at = face->corner[i], along = vec3d_unit(vec3d_sub(face->corner[(i + 1) % 3], at));
        vec3d across = vec3d_cross(normal, along);
        right &= !patch || fabs(vec3d_dot(at, normal) - mesh->patches[patch].offset) <= tolerance;
        for (int side = -1; face->flags & GM_FACE_FLAT_EDGE(i) && side <= 1; side += 2)
            right &= is_covered(all, at, vec3d_step(along, across, side * 1e-8), normal, 2 * tolerance);
        for (int step = 0; face->flags & GM_FACE_INNER_CORNER(i) && step < 24; step++) {
            vec3d direction = vec3d_step(vec3d_scale(along, cos(0.1 + 0.26 * step)), across, sin(0.1 + 0.26 * step));
            right &= is_covered(all, at, direction, normal, 2 * tolerance);
        }
    }
    return right;
}

typedef struct tally {
    size_t flat_edges, inner_faces, thin_faces, in_patches, neighbours, patches;
} tally;

/* Checks every flag, unless `tolerance` is negative, then counts them and releases the mesh. */
static tally check_flags(gm_mesh *mesh, double tolerance)
{
    stored_faces all = faces_of(mesh);
    tally found = {.patches = mesh->patch_count - 1};
    size_t wrong = 0;
    for (const stored_face *face = all.faces; face < all.faces + all.count; face++) {
        wrong += tolerance >= 0 && !flags_are_true(mesh, all, face, tolerance);
        found.neighbours += (face->flags & GM_FACE_NEIGHBOUR) != 0;
        if (face->flags & GM_FACE_NEIGHBOUR)
            continue;
        found.flat_edges += (size_t)__builtin_popcount(face->flags & GM_FACE_FLAT_EDGES);
        found.inner_faces += (face->flags & GM_FACE_INNER) == GM_FACE_INNER;
        found.thin_faces += (face->flags & GM_FACE_THIN) != 0;
        found.in_patches += gm_face_patch(face->flags) != 0;
    }
    ck_assert_uint_eq(wrong, 0);
    free(all.faces);
    gm_mesh_release(mesh);
    return found;
}

START_TEST(flags_are_true_among_folded_and_crossing_faces)
{
    size_t flat_edges = 0;
    for (int trial = 0; trial < test_trials(400); trial++) {
        soup faces = lattice_soup(test_seed((uint64_t)trial));
        if (trial % 2)
            soup_transform(&faces, OBLIQUE);
        flat_edges += check_flags(build_and_free(&faces), 2e-6).flat_edges;
    }
    ck_assert_uint_gt(flat_edges, (size_t)test_trials(1000));
}
END_TEST

START_TEST(flags_are_true_on_dirty_surfaces)
{
    soup faces = {0};
    soup_add_kerb(&faces, 3, 2, 0.1, 0.5);
    soup_dirty(&faces, (dirt)_i, test_seed(1));
    soup_dirty(&faces, DIRT_SLIVERS, test_seed(2));
    soup_transform(&faces, OBLIQUE);
    tally found = check_flags(build_and_free(&faces), 4e-6);
    ck_assert(found.flat_edges > 0 && found.thin_faces > 0);
}
END_TEST

START_TEST(a_floor_is_one_patch_however_it_is_turned_and_wound)
{
    enum { CELLS = 100 };
    soup faces = {0};
    soup_add_floor(&faces, 10, 10, 10.0 / CELLS, _i % 2, test_seed(3));
    soup_reverse(&faces, 0.3, test_seed(4));
    rng random = {test_seed((uint64_t)_i)};
    int place = _i % 10;
    soup_transform(&faces, (rigid){{place * place, 0, 0}, _i < 2 ? QUATD_IDENTITY : random_rotation(&random)});
    tally found = check_flags(build_and_free(&faces), -1);
    ck_assert_uint_eq(found.patches, 1);
    ck_assert_uint_eq(found.flat_edges, 6 * CELLS * CELLS - 4 * CELLS);
    ck_assert_uint_ge(found.inner_faces, 2 * (CELLS - 2) * (CELLS - 2));
}
END_TEST

static double crest(double x, double y) { return -2e-5 * fabs(x) + 0 * y; }
static double dome(double x, double y) { return 1 - (x * x + y * y) / 2e5; }

START_TEST(the_gentlest_crest_stays_real)
{
    soup faces = floor_of(8, 1);
    soup_lift(&faces, 0, crest);
    tally found = check_flags(build_and_free(&faces), 1e-7);
    ck_assert(found.patches == 2 && found.flat_edges == 6 * 64 - 32 - 16);
}
END_TEST

START_TEST(a_patch_does_not_creep_round_a_curve)
{
    soup faces = floor_of(3, 0.1);
    soup_lift(&faces, 0, dome);
    ck_assert_uint_gt(check_flags(build_and_free(&faces), 3e-7).patches, 9);
}
END_TEST

START_TEST(a_fan_of_slivers_shares_one_true_plane)
{
    enum { COUNT = 10000 };
    soup faces = {0};
    soup_add_vertex(&faces, 0, 0, 0);
    for (uint32_t i = 0; i < COUNT; i++) {
        soup_add_vertex(&faces, 10 * cos(2 * M_PI * i / COUNT), 10 * sin(2 * M_PI * i / COUNT), 0);
        soup_add_triangle(&faces, 0, 1 + i, 1 + (i + 1) % COUNT);
    }
    soup_transform(&faces, OBLIQUE);
    gm_mesh *mesh = build_and_free(&faces);
    vec3d up = quatd_turn(OBLIQUE.rotation, (vec3d){0, 0, 1});
    ck_assert(vec3d_length(vec3d_cross(up, VEC3D(mesh->patches[1].normal.raw))) < 1e-7);
    tally found = check_flags(mesh, -1);
    ck_assert(found.patches == 1 && found.in_patches == COUNT && found.flat_edges == 2 * COUNT && found.thin_faces);
}
END_TEST

START_TEST(a_reversed_face_is_a_hole_in_a_one_sided_floor)
{
    soup faces = {0};
    soup_add_face(&faces, (vec3d){0, 0, 0}, (vec3d){1, 0, 0}, (vec3d){0, 1, 0});
    soup_add_face(&faces, (vec3d){1, 1, 0}, (vec3d){1, 0, 0}, (vec3d){0, 1, 0});
    gm_mesh_def def = soup_def(&faces);
    def.one_sided = _i;
    ck_assert_uint_eq(check_flags(build_def(&def), 0).flat_edges, _i ? 0 : 2);
    soup_free(&faces);
}
END_TEST

START_TEST(a_neighbour_continues_the_border_and_counts_for_nothing)
{
    soup tile = floor_of(8, 1), next = floor_of(8, 1);
    soup_transform(&next, (rigid){{8, 0, 0}, QUATD_IDENTITY});
    gm_mesh_def def = soup_def(&tile), neighbours[2] = {soup_def(&next), soup_def(&tile)};
    def.neighbours = neighbours;
    def.neighbour_count = 2;
    gm_mesh *mesh = build_def(&def);
    gm_mesh_info flags = gm_mesh_get_info(mesh);
    ck_assert(flags.faces == 128 && flags.vertices == 81 && flags.open_edges == 32 && flags.bounds_max[0] == 4);
    ck_assert(!flags.duplicate_triangles && mesh->has_neighbours);
    tally found = check_flags(mesh, 0);
    ck_assert(found.neighbours == 16 && found.flat_edges == 3 * 128 - 24);
    soup_free(&tile);
    soup_free(&next);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, flags_are_true_among_folded_and_crossing_faces);
    tcase_add_loop_test(tests, flags_are_true_on_dirty_surfaces, 0, DIRT_COUNT);
    tcase_add_loop_test(tests, a_floor_is_one_patch_however_it_is_turned_and_wound, 0, test_trials(10));
    tcase_add_test(tests, the_gentlest_crest_stays_real);
    tcase_add_test(tests, a_patch_does_not_creep_round_a_curve);
    tcase_add_test(tests, a_fan_of_slivers_shares_one_true_plane);
    tcase_add_loop_test(tests, a_reversed_face_is_a_hole_in_a_one_sided_floor, 0, 2);
    tcase_add_test(tests, a_neighbour_continues_the_border_and_counts_for_nothing);
    return "mesh patches";
}
