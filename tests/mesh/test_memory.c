/* Everything goes through the allocator, and any refusal is a clean error. */
#include "tests/mesh/meshes.h"

typedef struct heap {
    size_t calls, fail_at; /* the call with that number, counted from 1, is refused */
    size_t live, peak, cap;
    int fill;
} heap;

static heap current;

/* The size is kept in front of each block. */
enum { PREFIX = 64 };

static void *counted_allocate(size_t size, size_t alignment, void *user)
{
    heap *state = user;
    if (++state->calls == state->fail_at || size > state->cap - state->live || alignment > PREFIX)
        return NULL;
    char *block = or_exit(aligned_alloc(PREFIX, size + PREFIX));
    memcpy(block, &size, sizeof size);
    state->live += size;
    state->peak = state->live > state->peak ? state->live : state->peak;
    return memset(block + PREFIX, state->fill, size);
}

static void counted_release(void *memory, void *user)
{
    size_t size;
    memcpy(&size, (char *)memory - PREFIX, sizeof size);
    ((heap *)user)->live -= size;
    free((char *)memory - PREFIX);
}

static void use_heap(void)
{
    current = (heap){.cap = SIZE_MAX};
    gm_set_allocator(&(gm_allocator){counted_allocate, counted_release, &current});
}

static gm_mesh *dirty_tile(gm_error *error) { return create_dirty_tile(GM_SIMD_BEST, error); }

/* Large enough to be sorted by place, with more patches than their list starts with. */
static gm_mesh *scattered_steps(gm_error *error)
{
    soup faces = {0};
    for (int i = 0; i < 20000; i++) {
        vec3d at = {i * 37 % 101, i * 53 % 199, 0};
        soup_add_face(&faces, at, vec3d_add(at, (vec3d){0.5, 0, 0.1}),
                      vec3d_add(at, (vec3d){0, i % 99 ? 0.5 : 1e-5, 0}));
    }
    gm_mesh_def def = soup_def(&faces);
    gm_mesh *mesh = gm_mesh_create(&def, error);
    soup_free(&faces);
    return mesh;
}

static bytes cooked_file;
static gm_mesh *open_cooked(gm_error *error) { return gm_mesh_load_memory(cooked_file.data, cooked_file.size, error); }
static gm_mesh *open_version_1(gm_error *error) { return gm_mesh_load("tests/mesh/version_1.gmesh", error); }

START_TEST(each_allocation_may_fail)
{
    gm_mesh *(*const makers[])(gm_error *) = {dirty_tile, scattered_steps, open_cooked, open_version_1, open_cooked};
    gm_mesh *(*const originals[])(gm_error *) = {dirty_tile, scattered_steps, dirty_tile, open_version_1,
                                                 scattered_steps};
    const size_t least_failures[] = {20, 20, 2, 18, 3};
    use_heap();
    gm_mesh *expected = originals[_i](NULL);
    cooked_file = cook(expected);
    size_t held = current.live, failures = 0;
    current.fill = 0xa5;
    for (current.fail_at = 1; current.calls + 1 >= current.fail_at; current.fail_at++) {
        current.calls = 0;
        gm_error error;
        gm_mesh *mesh = makers[_i](&error);
        if (mesh)
            assert_same_bytes(mesh, expected);
        else
            assert_error(&error, GM_ERROR_MEMORY, "out of memory");
        failures += !mesh;
        gm_mesh_release(mesh);
        ck_assert_uint_eq(current.live, held);
    }
    ck_assert_uint_ge(failures, least_failures[_i]);
    gm_error error;
    current.cap = current.live;
    ck_assert(!gm_mesh_save(expected, "never written", &error) && error.status == GM_ERROR_MEMORY);
    gm_mesh_release(expected);
    ck_assert_uint_eq(current.live, 0);
    free(cooked_file.data);
    gm_set_allocator(NULL);
}
END_TEST

START_TEST(limits_are_refused_before_anything_is_allocated_or_read)
{
    use_heap();
    current.cap = 1 << 20;
    float unread = 0;
    gm_mesh_def def = gm_default_mesh_def();
    def.vertices = def.indices = &unread;
    def.vertex_count = _i == 0 ? GM_MAX_VERTICES + 1 : GM_MAX_VERTICES;
    def.triangle_count = _i == 1 ? GM_MAX_TRIANGLES + 1 : GM_MAX_TRIANGLES;
    gm_error error;
    ck_assert_ptr_null(gm_mesh_create(&def, &error));
    ck_assert_int_eq(error.status, _i == 2 ? GM_ERROR_MEMORY : GM_ERROR_LIMIT);
    ck_assert(current.live == 0 && (_i == 2 || current.calls == 0));
    gm_set_allocator(NULL);
}
END_TEST

START_TEST(memory_follows_the_faces_and_is_reported_truly)
{
    soup faces = {0};
    soup_add_terrain(&faces, 100, 2, 1);
    if (_i == 1)
        soup_add_floor(&faces, 1e6, 1e6, 0, 0, 0);
    if (_i == 2)
        soup_dirty(&faces, DIRT_NEAR_VERTICES, 1);
    use_heap();
    gm_mesh *mesh = build_and_free(&faces);
    gm_mesh_info info = gm_mesh_get_info(mesh);
    ck_assert_uint_le(info.bytes, 96 * info.faces);
    ck_assert_uint_le(current.peak, (_i == 2 ? 280 : 90) * info.faces);
    ck_assert_uint_le(info.bytes, current.live);
    ck_assert_uint_le(current.live, info.bytes + info.bytes / 50);
    gm_mesh_release(mesh);
    gm_set_allocator(NULL);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_allocation_may_fail, 0, 5);
    tcase_add_loop_test(tests, limits_are_refused_before_anything_is_allocated_or_read, 0, 3);
    tcase_add_loop_test(tests, memory_follows_the_faces_and_is_reported_truly, 0, 3);
    return "mesh memory";
}
