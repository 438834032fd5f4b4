/* The classes of edges that viewers show. */
#include "tests/mesh/meshes.h"

typedef struct tally {
    size_t kinds[GM_EDGE_SEAM + 1], clashes;
} tally;

static bool has_corner(double corners[3][3], const double point[3])
{
    return same_point(VEC3D(corners[0]), VEC3D(point)) || same_point(VEC3D(corners[1]), VEC3D(point)) ||
           same_point(VEC3D(corners[2]), VEC3D(point));
}

/* Counts each edge once for each triangle that has it, checks the neighbours, and releases the mesh. */
static tally classify(gm_mesh *mesh)
{
    tally found = {0};
    for (int triangle = 0; triangle < (int)gm_mesh_get_info(mesh).input_triangles; triangle++) {
        gm_edge_info edges[3];
        double own[3][3], across[3][3];
        bool held = gm_mesh_get_triangle(mesh, triangle, own);
        ck_assert(gm_mesh_get_edges(mesh, triangle, edges) == held);
        for (int i = 0; held && i < 3; i++) {
            found.kinds[edges[i].kind]++;
            found.clashes += edges[i].winding_clash;
            if (edges[i].neighbour < 0)
                ck_assert(edges[i].kind != GM_EDGE_FLAT && edges[i].kind != GM_EDGE_NON_MANIFOLD);
            else
                ck_assert(edges[i].neighbour != triangle && gm_mesh_get_triangle(mesh, edges[i].neighbour, across) &&
                          has_corner(across, own[i]) && has_corner(across, own[(i + 1) % 3]));
        }
    }
    gm_mesh_release(mesh);
    return found;
}

START_TEST(a_box_is_convex_outside_and_concave_inside)
{
    soup box = {0};
    soup_add_box(&box, (vec3d){0, 0, 0}, (vec3d){1, 2, 3}, 0);
    soup_transform(&box, OBLIQUE);
    if (_i == 1)
        soup_reverse(&box, 1, 0);
    if (_i == 2)
        soup_dirty(&box, DIRT_DOUBLED, 0);
    tally found = classify(build_and_free(&box));
    ck_assert_uint_eq(found.kinds[GM_EDGE_CONVEX], _i == 1 ? 0 : 24);
    ck_assert_uint_eq(found.kinds[GM_EDGE_CONCAVE], _i == 0 ? 0 : 24);
    ck_assert(found.kinds[GM_EDGE_FLAT] == (_i == 2 ? 24 : 12) && !found.clashes);
}
END_TEST

START_TEST(classes_agree_with_the_counts_of_the_build)
{
    soup faces = floor_of(4, 1);
    soup_add_face(&faces, (vec3d){0, 0, 0}, (vec3d){1, 0, 0}, (vec3d){0, 0, 1});
    soup_reverse(&faces, 0.3, 1);
    soup_dirty(&faces, DIRT_ZERO_AREA, 1);
    gm_mesh_info info = info_of(&faces);
    tally found = classify(build_and_free(&faces));
    ck_assert(found.kinds[GM_EDGE_OPEN] == info.open_edges && info.open_edges == 18);
    ck_assert(found.kinds[GM_EDGE_NON_MANIFOLD] == 3 && found.clashes == 2 * info.winding_clashes && found.clashes);
}
END_TEST

START_TEST(only_the_outline_of_a_floor_with_t_junctions_is_open)
{
    soup faces = floor_of(2, 1), fine = floor_of(2, 0.4);
    soup_place(&faces, &fine, (rigid){{2, 0, _i == 2 ? 0.001 : 0}, QUATD_IDENTITY});
    if (_i)
        soup_transform(&faces, OBLIQUE);
    tally found = classify(build_and_free(&faces));
    ck_assert_uint_eq(found.kinds[GM_EDGE_SEAM], _i == 2 ? 0 : 2 + 5);
    ck_assert_uint_eq(found.kinds[GM_EDGE_OPEN] + found.kinds[GM_EDGE_SEAM], 8 + 20);
}
END_TEST

START_TEST(the_rim_of_a_flush_block_is_a_seam)
{
    soup faces = floor_of(8, 0);
    soup_add_box(&faces, (vec3d){1, 0, -0.5}, (vec3d){1, 1, 1}, 0);
    ck_assert_uint_eq(classify(build_and_free(&faces)).kinds[GM_EDGE_SEAM], 4);
}
END_TEST

START_TEST(a_border_with_a_known_neighbour_is_a_seam)
{
    soup tile = floor_of(4, 1), next = floor_of(4, 1);
    soup_transform(&next, (rigid){{0, 4, 0}, QUATD_IDENTITY});
    gm_mesh_def def = soup_def(&tile), neighbour = soup_def(&next);
    def.neighbours = &neighbour;
    def.neighbour_count = 1;
    tally found = classify(build_def(&def));
    ck_assert(found.kinds[GM_EDGE_SEAM] == 4 && found.kinds[GM_EDGE_OPEN] == 12);
    soup_free(&tile);
    soup_free(&next);
}
END_TEST

START_TEST(neighbours_share_the_edge_in_any_tangle)
{
    int trials = test_trials(50), tangled = 0;
    for (int trial = 0; trial < trials; trial++) {
        soup faces = lattice_soup(test_seed((uint64_t)trial));
        tangled += classify(build_and_free(&faces)).kinds[GM_EDGE_NON_MANIFOLD] > 0;
    }
    ASSERT_SHARE(tangled, trials, 0.6);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_box_is_convex_outside_and_concave_inside, 0, 3);
    tcase_add_test(tests, classes_agree_with_the_counts_of_the_build);
    tcase_add_loop_test(tests, only_the_outline_of_a_floor_with_t_junctions_is_open, 0, 3);
    tcase_add_test(tests, the_rim_of_a_flush_block_is_a_seam);
    tcase_add_test(tests, a_border_with_a_known_neighbour_is_a_seam);
    tcase_add_test(tests, neighbours_share_the_edge_in_any_tangle);
    return "mesh edges";
}
