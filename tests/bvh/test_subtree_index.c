/* The subtree index against the bounds of the faces themselves. */
#include "bvh/slab_test.h"
#include "bvh/subtree_index.h"
#include "tests/ray/rays.h"

enum { HILLS, HILLS_ON_VAST_GROUND, FLAT, FAN, WORLDS };

static gm_mesh *mesh_of(int kind)
{
    soup faces = {0};
    if (kind == FAN)
        soup_add_spike(&faces, 10, 1, 3000);
    else
        soup_add_terrain(&faces, 50, kind == FLAT ? 0 : 2, 1);
    if (kind == HILLS_ON_VAST_GROUND)
        soup_add_floor(&faces, 1e4, 1e4, 0, 0, 0);
    gm_mesh_def def = soup_def(&faces);
    gm_mesh *mesh = gm_mesh_create(&def, NULL);
    soup_free(&faces);
    ck_assert(mesh && mesh->subtree_index);
    return mesh;
}

/* Gives every packet below a child the bit of its subtree. */
static void claim(const gm_bvh *bvh, uint32_t child, uint64_t bit, uint64_t *owners)
{
    if (child & GM_CHILD_PACKET) {
        HOLDS(!owners[child & ~GM_CHILD_PACKET]);
        owners[child & ~GM_CHILD_PACKET] = bit;
        return;
    }
    for (int slot = 0; slot < 8 && bvh->nodes[child].child[slot]; slot++)
        claim(bvh, bvh->nodes[child].child[slot], bit, owners);
}

static uint64_t *owners_of(const gm_mesh *mesh)
{
    uint64_t *owners = calloc(mesh->bvh.packet_count, sizeof *owners);
    HOLDS(owners);
    for (int i = 0; i < GM_INDEXED_SUBTREES && mesh->subtree_index->child[i]; i++) {
        HOLDS((mesh->subtree_index->packets >> i & 1) == mesh->subtree_index->child[i] / GM_CHILD_PACKET);
        claim(&mesh->bvh, mesh->subtree_index->child[i], 1ull << i, owners);
    }
    return owners;
}

/* A walk pads its ray most when that starts as far out as a usual one may. */
START_TEST(a_subtree_is_found_from_a_walks_padding_off_each_corner)
{
    gm_mesh *mesh = mesh_of(_i);
    uint64_t *owners = owners_of(mesh);
    gm_vec4 padding = 2 * gm_slab_padding(mesh, gm_vec4_splat(8 * mesh->max_coordinate));
    for (uint32_t face = 0; face < 8 * mesh->bvh.packet_count; face++) {
        for (int i = 0; i < 6; i++) {
            gm_vec4 point = gm_vec4_of(gm_face_corner(mesh, face, i / 2)) + (i % 2 ? padding : -padding);
            EXPECT(gm_subtrees_overlapping(mesh->subtree_index, (gm_box4){point, point}) & owners[face / 8], "face %u",
                   face);
        }
    }
    free(owners);
    gm_mesh_release(mesh);
}
END_TEST

START_TEST(a_small_box_meets_few_subtrees_and_an_endless_one_all)
{
    gm_mesh *mesh = mesh_of(_i);
    uint64_t *owners = owners_of(mesh), all = 0;
    uint32_t met = 0;
    for (uint32_t packet = 0; packet < mesh->bvh.packet_count; packet++) {
        gm_vec4 point = gm_vec4_of(gm_face_corner(mesh, 8 * packet, 0));
        met += (uint32_t)__builtin_popcountll(
            gm_subtrees_overlapping(mesh->subtree_index, (gm_box4){point - 0.1f, point + 0.1f}));
        all |= owners[packet];
    }
    ck_assert_int_ge(__builtin_popcountll(all), 32);
    ck_assert_uint_le(met, 4 * mesh->bvh.packet_count);
    gm_box4 everywhere = {gm_vec4_splat(-INFINITY), gm_vec4_splat(INFINITY)};
    ck_assert(gm_subtrees_overlapping(mesh->subtree_index, everywhere) == all);
    free(owners);
    gm_mesh_release(mesh);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_subtree_is_found_from_a_walks_padding_off_each_corner, 0, WORLDS);
    tcase_add_loop_test(tests, a_small_box_meets_few_subtrees_and_an_endless_one_all, 0, FAN);
    return "subtree index";
}
