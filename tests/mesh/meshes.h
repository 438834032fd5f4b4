/* What the tests of the mesh share. */
#ifndef TESTS_MESH_MESHES_H
#define TESTS_MESH_MESHES_H

#include "common/dirt.h"
#include "common/generate.h"
#include "common/memory.h"
#include "common/random.h"
#include "tests/support/suite.h"

#include <gridmesh/gridmesh.h>
#include <string.h>

/* A pose in which no floor lies along an axis. */
#define OBLIQUE ((rigid){{0.3, -0.2, 0.1}, quatd_about((vec3d){1, 2, 0.5}, 0.7)})

static inline gm_mesh *build_def(const gm_mesh_def *def)
{
    gm_error error;
    gm_mesh *mesh = gm_mesh_create(def, &error);
    ck_assert_msg(mesh, "%s", error.message);
    ck_assert(error.status == GM_OK && !error.message[0]);
    return mesh;
}

static inline gm_mesh *build(const soup *faces)
{
    gm_mesh_def def = soup_def(faces);
    return build_def(&def);
}

/* Builds the soup and frees it. */
static inline gm_mesh *build_and_free(soup *faces)
{
    gm_mesh *mesh = build(faces);
    soup_free(faces);
    return mesh;
}

static inline gm_mesh_info info_of(const soup *faces)
{
    gm_mesh *mesh = build(faces);
    gm_mesh_info info = gm_mesh_get_info(mesh);
    gm_mesh_release(mesh);
    return info;
}

static inline soup floor_of(double size, double cell)
{
    soup faces = {0};
    soup_add_floor(&faces, size, size, cell, 0, 0);
    return faces;
}

/* Random triangles among a few whole-numbered points: full of every kind of dirt, and exact to reason about. */
static inline soup lattice_soup(uint64_t seed)
{
    rng random = {seed};
    soup faces = {0};
    uint32_t layers = 1 + rng_below(&random, 2), count = 5 + rng_below(&random, 60);
    for (uint32_t i = 0; i < 24; i++)
        soup_add_vertex(&faces, rng_below(&random, 3), rng_below(&random, 3), rng_below(&random, layers));
    soup_add_face(&faces, (vec3d){0, 0, 0}, (vec3d){1, 0, 0}, (vec3d){0, 1, 0});
    for (uint32_t i = 0; i < count; i++)
        soup_add_triangle(&faces, rng_below(&random, 24), rng_below(&random, 24), rng_below(&random, 24));
    return faces;
}

/* A tile with materials, twins, cracks, slivers and a neighbour: it takes every path of the build. */
static inline gm_mesh *create_dirty_tile(gm_simd simd, gm_error *error)
{
    soup tile = floor_of(2, 0.5), next = {0}, part = floor_of(2, 1);
    soup_add_spike(&tile, 0.4, 0.5, 5);
    soup_dirty(&tile, DIRT_SLIVERS, 1);
    soup_dirty(&tile, DIRT_DOUBLED, 2);
    soup_dirty(&tile, DIRT_ZERO_AREA, 3);
    soup_dirty(&tile, DIRT_NEAR_VERTICES, 4);
    soup_dirty(&part, DIRT_DOUBLED, 5);
    soup_place(&next, &part, (rigid){{2, 0, 0}, QUATD_IDENTITY});
    uint32_t *materials = zeroed_array(tile.triangle_count, sizeof *materials);
    for (uint32_t i = 0; i < tile.triangle_count; i++)
        materials[i] = 7 * i;
    gm_mesh_def def = soup_def(&tile), neighbour = soup_def(&next);
    def.materials = materials;
    def.neighbours = &neighbour;
    def.neighbour_count = 1;
    def.one_sided = true;
    def.thickness = 0.3;
    def.simd = simd;
    gm_mesh *mesh = gm_mesh_create(&def, error);
    free(materials);
    soup_free(&tile);
    soup_free(&next);
    return mesh;
}

typedef struct bytes {
    unsigned char *data; /* from malloc */
    size_t size;
} bytes;

static inline bytes cook(const gm_mesh *mesh)
{
    size_t size = gm_mesh_save_memory(mesh, NULL, 0);
    bytes file = {zeroed_array(size, 1), size};
    ck_assert_uint_eq(gm_mesh_save_memory(mesh, file.data, size), size);
    return file;
}

static inline void assert_same_bytes(const gm_mesh *a, const gm_mesh *b)
{
    bytes first = cook(a), second = cook(b);
    ck_assert_uint_eq(first.size, second.size);
    ck_assert(memcmp(first.data, second.data, first.size) == 0);
    free(first.data);
    free(second.data);
}

static inline void assert_error(const gm_error *error, gm_status status, const char *words)
{
    ck_assert_msg(error->status == status && strstr(error->message, words), "got %d, \"%s\"; wanted %d, \"%s\"",
                  error->status, error->message, status, words);
}

static inline bool same_point(vec3d a, vec3d b) { return vec3d_compare(a, b) == 0; }

#endif
