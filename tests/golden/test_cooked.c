/* The bytes of a cooked mesh, pinned to the number of their layout. A release maps the index of any file that has its
 * own layout number, so a layout that changed under the same number would make it misread the files that users keep.
 * docs/meshes.md gives the offsets that are used here. */
#include "tests/golden/inputs.h"
#include "tests/support/suite.h"

#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static const struct {
    uint32_t layout;
    uint64_t hash;
} recorded = {1, 0x940bc2cd0177bc24};

typedef struct file_header {
    unsigned char before[20];
    uint32_t layout;
    unsigned char between[168];
    uint64_t section_size[8];
} file_header;

typedef struct face_block {
    float corners[3][3][8];
    uint32_t flags[8], triangles[8];
} face_block;

/* Flat patches, rough ground, a crowded cell, empty cells, a sliver, a back-to-back pair and dropped triangles. */
static soup varied_faces(void)
{
    soup faces = {0};
    add_rough_ground(&faces, 6, 0.5, 0.2);
    soup_add_box(&faces, (vec3d){-8, 0, 1}, (vec3d){3, 3, 2}, 0.5);
    soup_add_box(&faces, (vec3d){1, 1, 1}, (vec3d){0.125, 0.125, 0.125}, 0x1p-6);
    soup_add_face(&faces, (vec3d){0, 0, 3}, (vec3d){2, 0, 3}, (vec3d){1, 0x1p-18, 3});
    vec3d a = {0, 1, 4}, b = {1, 1, 4}, c = {0, 2, 5};
    soup_add_face(&faces, a, b, c);
    soup_add_face(&faces, c, b, a);
    soup_add_face(&faces, a, b, c);
    soup_add_face(&faces, a, a, b);
    return faces;
}

/* A one-sided tile with materials and a neighbour, so far out that it gets an origin of its own. */
static gm_mesh *varied_mesh(gm_simd simd)
{
    const rigid far = {{4096, -2048, 0}, QUATD_IDENTITY};
    soup tile = varied_faces(), next = {0};
    soup_add_patch(&next, (vec3d){3, -3, 0}, (vec3d){2, 0, 0}, (vec3d){0, 6, 0}, 1);
    soup_transform(&tile, far);
    soup_transform(&next, far);
    uint32_t *materials = numbered_materials(&tile);
    gm_mesh_def def = soup_def(&tile), neighbour = soup_def(&next);
    def.materials = materials;
    def.neighbours = &neighbour;
    def.neighbour_count = 1;
    def.one_sided = true;
    def.thickness = 0.25;
    def.weld_distance = 0x1p-20;
    def.simd = simd;
    gm_error error;
    gm_mesh *mesh = gm_mesh_create(&def, &error);
    ck_assert_msg(mesh, "%s", error.message);
    free(materials);
    soup_free(&tile);
    soup_free(&next);
    return mesh;
}

/* The hash cannot notice a change to a part that the mesh does not use. */
static void assert_uses_every_part(const file_header *header)
{
    for (int i = 0; i < 8; i++)
        ck_assert_msg(header->section_size[i] > 0, "section %d is empty", i);
    const face_block *blocks = (const face_block *)(header + 1);
    uint32_t used = 0;
    for (size_t face = 0; face < 8 * (header->section_size[0] / sizeof *blocks); face++)
        used |= blocks[face / 8].flags[face % 8];
    const uint32_t flags_and_low_patch_bits = 0xc00003ff;
    ck_assert_msg((used & flags_and_low_patch_bits) == flags_and_low_patch_bits, "only flags %08x are used", used);
}

START_TEST(the_bytes_change_only_with_the_layout_number)
{
    gm_mesh *mesh = varied_mesh(_i ? GM_SIMD_BASELINE : GM_SIMD_BEST);
    size_t size = gm_mesh_save_memory(mesh, NULL, 0);
    file_header *file = zeroed_array(size, 1);
    ck_assert_uint_eq(gm_mesh_save_memory(mesh, file, size), size);
    uint64_t hash = XXH64(file, size, 0);
    ck_assert_msg(file->layout == recorded.layout, "The layout is new. Record {%u, 0x%016" PRIx64 "} in this file.",
                  file->layout, hash);
    ck_assert_msg(hash == recorded.hash,
                  "The cooked bytes changed, but the layout is still %u. If any field, flag or cell has moved or "
                  "means something else, raise GM_COOKED_LAYOUT. Only if the build just makes other choices, and "
                  "files cooked before still mean the same, record 0x%016" PRIx64 " in this file.",
                  file->layout, hash);
    assert_uses_every_part(file);
    free(file);
    gm_mesh_release(mesh);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_bytes_change_only_with_the_layout_number, 0, 2);
    return "golden cooked bytes";
}
