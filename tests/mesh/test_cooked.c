/* Cooked meshes come back whole, from this release and from version 1, and anything else is a clear error. */
#include "builder/cooked.h"
#include "tests/fuzz/exercise.h"
#include "tests/mesh/meshes.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static gm_mesh *open_bytes(bytes file)
{
    gm_error error;
    gm_mesh *mesh = gm_mesh_load_memory(file.data, file.size, &error);
    ck_assert_msg(mesh && error.status == GM_OK, "%s", error.message);
    return mesh;
}

static void assert_refused(bytes file, const char *words)
{
    gm_error error;
    ck_assert_ptr_null(gm_mesh_load_memory(file.data, file.size, &error));
    assert_error(&error, GM_ERROR_FORMAT, words);
}

static void set_word(bytes file, size_t offset, uint32_t value)
{
    memcpy(file.data + offset, &value, sizeof value);
    reseal(file.data, file.size);
}

static size_t section_start(bytes file, gm_section section)
{
    gm_cooked_header header;
    memcpy(&header, file.data, sizeof header);
    size_t start = sizeof header;
    for (gm_section i = 0; i < section; i++)
        start += gm_section_room(header.section_size[i]);
    return start;
}

static gm_ray_hit ray_along_z(gm_mesh *mesh, double x, double y, double z, double direction)
{
    dGeomID geom = gm_geom_create(0, mesh);
    gm_ray_hit hit = {.triangle = -1};
    if (!gm_ray_closest(geom, &(gm_ray){{(dReal)x, (dReal)y, (dReal)z}, {0, 0, (dReal)direction}, 10, false}, &hit))
        hit.triangle = -1;
    dGeomDestroy(geom);
    return hit;
}

START_TEST(the_same_input_gives_the_same_bytes_and_they_open_whole)
{
    gm_mesh *mesh = create_dirty_tile(GM_SIMD_BEST, NULL), *again = create_dirty_tile(GM_SIMD_BASELINE, NULL);
    assert_same_bytes(mesh, again);
    bytes file = cook(mesh);
    gm_mesh *opened = open_bytes(file);
    memset(file.data, 0, file.size);
    ck_assert(gm_mesh_save_memory(mesh, file.data, file.size - 1) == file.size && !file.data[0]);
    assert_same_bytes(mesh, opened);
    ck_assert(opened->packet_size == mesh->packet_size && opened->max_coordinate == mesh->max_coordinate);
    ck_assert(opened->has_neighbours && opened->one_sided && opened->thickness == mesh->thickness);
    ck_assert(ray_along_z(opened, 0.1, 0.05, 3, -1).distance == ray_along_z(mesh, 0.1, 0.05, 3, -1).distance);
    free(file.data);
    gm_mesh_release(mesh);
    gm_mesh_release(again);
    gm_mesh_release(opened);
}
END_TEST

START_TEST(another_layout_is_rebuilt_without_reading_its_index)
{
    soup tangle = lattice_soup(test_seed((uint64_t)_i));
    gm_mesh *mesh = _i ? build(&tangle) : create_dirty_tile(GM_SIMD_BEST, NULL);
    bytes file = cook(mesh);
    size_t index = section_start(file, GM_SECTION_INDEX);
    memset(file.data + index, 0xa5, file.size - index);
    set_word(file, offsetof(gm_cooked_header, layout), GM_COOKED_LAYOUT + 1);
    gm_mesh *rebuilt = open_bytes(file);
    ck_assert(memcmp(&rebuilt->stats, &mesh->stats, sizeof mesh->stats) == 0);
    ck_assert(rebuilt->has_neighbours == mesh->has_neighbours && rebuilt->thickness == mesh->thickness);
    for (int t = 0; t < (int)mesh->stats.input_triangles; t++) {
        double before[3][3] = {{0}}, after[3][3] = {{0}};
        ck_assert(gm_mesh_get_triangle(mesh, t, before) == gm_mesh_get_triangle(rebuilt, t, after));
        for (int corner = 0; corner < 3; corner++)
            ck_assert(same_point(VEC3D(before[corner]), VEC3D(after[corner])));
        ck_assert_uint_eq(gm_mesh_get_material(rebuilt, t), gm_mesh_get_material(mesh, t));
    }
    free(file.data);
    soup_free(&tangle);
    gm_mesh_release(mesh);
    gm_mesh_release(rebuilt);
}
END_TEST

/* Never cook this file again. It is a one-sided tile, 0.5 thick, with materials 10 to 14 and a neighbour on its +x
 * side: two halves of a square 4 wide at (1000, 0, 1), the first half again reversed, then repeated, then a line.
 * Its layout is 0, which no release has. */
START_TEST(the_version_1_file_opens_whole)
{
    gm_error error;
    gm_mesh *mesh = gm_mesh_load("tests/mesh/version_1.gmesh", &error);
    ck_assert_msg(mesh, "%s", error.message);
    gm_mesh_info info = gm_mesh_get_info(mesh);
    ck_assert(info.input_triangles == 5 && info.faces == 2 && info.vertices == 4 && info.open_edges == 4);
    ck_assert(info.degenerate_triangles == 1 && info.duplicate_triangles == 1 && info.back_to_back_triangles == 1);
    ck_assert(info.one_sided && info.thickness == 0.5 && info.bounds_min[0] == 1000 && info.bounds_max[0] == 1004);
    double corners[3][3];
    ck_assert(gm_mesh_get_triangle(mesh, 2, corners) && !gm_mesh_get_triangle(mesh, 3, corners));
    ck_assert(same_point(VEC3D(corners[0]), (vec3d){1004, 4, 1}) && same_point(VEC3D(corners[1]), (vec3d){1004, 0, 1}));
    gm_ray_hit above = ray_along_z(mesh, 1001, 3, 3, -1), below = ray_along_z(mesh, 1003, 1, 0, 1);
    ck_assert(above.triangle == 1 && above.material == 11 && above.distance == 2);
    ck_assert(below.triangle == 2 && below.material == 12 && below.distance == 1);
    ck_assert_int_eq(ray_along_z(mesh, 1005, 1, 3, -1).triangle, -1);
    gm_edge_info edges[3];
    ck_assert(gm_mesh_get_edges(mesh, 0, edges) && edges[1].kind == GM_EDGE_SEAM);
    gm_mesh_release(mesh);
}
END_TEST

static vec3d total_push(gm_mesh *mesh, dGeomID body)
{
    dGeomID geom = gm_geom_create(0, mesh);
    dContactGeom contacts[64];
    vec3d push = {0};
    for (int i = dCollide(body, geom, 64, contacts, sizeof *contacts); i--;)
        push = vec3d_step(push, VEC3D(contacts[i].normal), contacts[i].depth);
    dGeomDestroy(geom);
    return push;
}

/* Never cook this file again either. It is 9 m of ground, half flat and half rough, in layout 1. This fails if the
 * meaning of the index changes and GM_COOKED_LAYOUT does not. */
START_TEST(a_released_index_answers_as_a_fresh_one)
{
    gm_error error;
    gm_mesh *stored = gm_mesh_load("tests/mesh/layout_1.gmesh", &error);
    ck_assert_msg(stored, "%s", error.message);
    soup faces = {0};
    double corners[3][3];
    for (int t = 0; gm_mesh_get_triangle(stored, t, corners); t++)
        soup_add_face(&faces, VEC3D(corners[0]), VEC3D(corners[1]), VEC3D(corners[2]));
    ck_assert_uint_eq(faces.triangle_count, 648);
    gm_mesh *fresh = build_and_free(&faces);
    dGeomID box = dCreateBox(0, 0.4f, 0.3f, 0.2f);
    rng random = {test_seed(1)};
    for (int i = 0; i < test_trials(200); i++) {
        double x = rng_uniform(&random, 0.5, 8.5), y = rng_uniform(&random, 0.5, 8.5);
        gm_ray_hit hit = ray_along_z(stored, x, y, 3, -1);
        ck_assert(hit.triangle >= 0 && hit.triangle == ray_along_z(fresh, x, y, 3, -1).triangle);
        dGeomSetPosition(box, hit.point[0], hit.point[1], hit.point[2] + 0.09f);
        vec3d push = total_push(stored, box);
        ck_assert(push.z > 0 && vec3d_distance(push, total_push(fresh, box)) < 1e-5);
    }
    dGeomDestroy(box);
    gm_mesh_release(stored);
    gm_mesh_release(fresh);
}
END_TEST

START_TEST(cut_flipped_and_foreign_files_are_refused)
{
    soup faces = floor_of(2, 1);
    gm_mesh *mesh = build_and_free(&faces);
    bytes file = cook(mesh);
    for (size_t size = 0; size < file.size; size++)
        assert_refused((bytes){file.data, size}, size ? "cut short" : "empty");
    for (size_t i = 0; i < file.size; i++) {
        file.data[i] ^= (unsigned char)(1 << i % 8);
        assert_refused(file, i < 8 ? "not a cooked mesh" : i >= 32 ? "checksum" : "cooked mesh");
        file.data[i] ^= (unsigned char)(1 << i % 8);
    }
    assert_refused((bytes){(unsigned char *)"v 0 0 0\n", 8}, "not a cooked mesh");
    set_word(file, offsetof(gm_cooked_header, version), 2);
    assert_refused(file, "format version 2");
    ck_assert(!gm_mesh_load_memory(NULL, 9, NULL) && !gm_mesh_load(NULL, NULL) && !gm_mesh_save(NULL, "x", NULL));
    free(file.data);
    gm_mesh_release(mesh);
}
END_TEST

START_TEST(a_right_checksum_does_not_let_wrong_numbers_in)
{
    gm_mesh *mesh = create_dirty_tile(GM_SIMD_BEST, NULL);
    const uint32_t nan_bits = 0x7ff80000, triangles = mesh->stats.input_triangles;
    const struct {
        gm_section section; /* GM_SECTION_COUNT stands for the header */
        uint32_t offset, value;
        const char *words;
    } forgeries[] = {
        {GM_SECTION_COUNT, offsetof(gm_cooked_header, section_size) + 4, 0xffffffff, "sections"},
        {GM_SECTION_COUNT, offsetof(gm_cooked_header, origin) + 4, nan_bits, "setting"},
        {GM_SECTION_COUNT, offsetof(gm_cooked_header, stats.input_triangles), triangles + 1, "table"},
        {GM_SECTION_FACES, 4, nan_bits, "a face"},
        {GM_SECTION_FACES, offsetof(gm_packet, triangle), triangles, "a face"},
        {GM_SECTION_FACES, offsetof(gm_packet, flags), mesh->patch_count << GM_FACE_PATCH_SHIFT, "a face"},
        {GM_SECTION_FACES, offsetof(gm_packet, flags), GM_FACE_THIN, "a face"},
        {GM_SECTION_PLACES, 0, 32 * mesh->bvh.packet_count, "table"},
        {GM_SECTION_TWINS, 4 * (triangles - 1), triangles, "table"},
        {GM_SECTION_INDEX, offsetof(gm_cooked_index, grid_size), 999, "grid"},
        {GM_SECTION_NODES, offsetof(gm_node, child), 0x7fffffff, "tree"},
        {GM_SECTION_NODES, offsetof(gm_node, patch), mesh->patch_count, "tree"},
        {GM_SECTION_CELLS, 0, 0x7fffffff, "grid"},
        {GM_SECTION_PATCHES, sizeof(gm_plane) + 4, nan_bits, "patch"},
    };
    for (size_t i = 0; i < sizeof forgeries / sizeof *forgeries; i++) {
        bytes file = cook(mesh);
        size_t start = forgeries[i].section == GM_SECTION_COUNT ? 0 : section_start(file, forgeries[i].section);
        set_word(file, start + forgeries[i].offset, forgeries[i].value);
        assert_refused(file, forgeries[i].words);
        free(file.data);
    }
    bytes file = cook(mesh);
    unsigned char *corners = file.data + section_start(file, GM_SECTION_FACES);
    memcpy(corners, corners + sizeof(float[3][8]), sizeof(float[3][8]));
    reseal(file.data, file.size);
    assert_refused(file, "a face");
    free(file.data);
    gm_mesh_release(mesh);
}
END_TEST

/* Makes a new folder the current one. */
static void enter_new_folder(char path[256])
{
    snprintf(path, 256, "%s/gridmesh-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    ck_assert(mkdtemp(path) && chdir(path) == 0);
}

static void assert_file_holds(const char *path, const gm_mesh *expected)
{
    gm_error error;
    gm_mesh *opened = gm_mesh_load(path, &error);
    ck_assert_msg(opened && opened->block_is_mapped, "%s", error.message);
    assert_same_bytes(opened, expected);
    gm_mesh_release(opened);
}

START_TEST(a_file_is_replaced_whole_or_not_at_all)
{
    char folder[256], *start = getcwd(NULL, 0);
    enter_new_folder(folder);
    const char *name = "höhle 1.gmesh";
    soup faces = floor_of(2, 1);
    gm_mesh *small = build_and_free(&faces), *large = create_dirty_tile(GM_SIMD_BEST, NULL);
    gm_error error;
    ck_assert(gm_mesh_save(small, name, &error) && error.status == GM_OK && chmod(name, 0640) == 0);
    gm_mesh *in_use = gm_mesh_load(name, NULL);

    /* A limit on file size stands in for a full disk. Check writes a file too, so nothing is asserted under it. */
    struct rlimit limit;
    ck_assert(getrlimit(RLIMIT_FSIZE, &limit) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){2000, limit.rlim_max});
    bool saved = gm_mesh_save(large, name, &error);
    setrlimit(RLIMIT_FSIZE, &limit);
    ck_assert(!saved);
    assert_error(&error, GM_ERROR_FILE, "cannot write höhle 1.gmesh: File too large");
    assert_file_holds(name, small);

    struct stat status;
    ck_assert(symlink(name, "link") == 0 && gm_mesh_save(large, "link", NULL));
    ck_assert(stat(name, &status) == 0 && (status.st_mode & 0777) == 0640);
    assert_file_holds(name, large);
    assert_same_bytes(in_use, small);
    ck_assert(unlink(name) == 0 && unlink("link") == 0 && chdir(start) == 0);
    ck_assert_msg(rmdir(folder) == 0, "a temporary file was left behind");
    free(start);
    gm_mesh_release(small);
    gm_mesh_release(large);
    gm_mesh_release(in_use);
}
END_TEST

START_TEST(paths_that_are_no_cooked_file_are_named)
{
    char folder[256], *start = getcwd(NULL, 0);
    enter_new_folder(folder);
    FILE *empty = fopen("empty", "w");
    ck_assert(empty && fclose(empty) == 0 && mkfifo("pipe", 0600) == 0);
    const char *cases[][2] = {{"missing/a", "missing/a: No such file"},
                              {".", ".: Is a directory"},
                              {"pipe", "pipe: it is not a regular file"}};
    gm_mesh *mesh = create_dirty_tile(GM_SIMD_BEST, NULL);
    gm_error error;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ck_assert_ptr_null(gm_mesh_load(cases[i][0], &error));
        assert_error(&error, GM_ERROR_FILE, cases[i][1]);
        ck_assert(!gm_mesh_save(mesh, cases[i][0], &error));
        assert_error(&error, GM_ERROR_FILE, cases[i][1]);
    }
    ck_assert_ptr_null(gm_mesh_load("empty", &error));
    assert_error(&error, GM_ERROR_FORMAT, "empty: not a cooked mesh");
    ck_assert(unlink("empty") == 0 && unlink("pipe") == 0 && chdir(start) == 0 && rmdir(folder) == 0);
    free(start);
    gm_mesh_release(mesh);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, the_same_input_gives_the_same_bytes_and_they_open_whole);
    tcase_add_loop_test(tests, another_layout_is_rebuilt_without_reading_its_index, 0, test_trials(10));
    tcase_add_test(tests, the_version_1_file_opens_whole);
    tcase_add_test(tests, a_released_index_answers_as_a_fresh_one);
    tcase_add_test(tests, cut_flipped_and_foreign_files_are_refused);
    tcase_add_test(tests, a_right_checksum_does_not_let_wrong_numbers_in);
    tcase_add_test(tests, a_file_is_replaced_whole_or_not_at_all);
    tcase_add_test(tests, paths_that_are_no_cooked_file_are_named);
    return "cooked meshes";
}
