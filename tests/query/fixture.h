/* Worlds and shapes that the query tests share. */
#ifndef TESTS_QUERY_FIXTURE_H
#define TESTS_QUERY_FIXTURE_H

#include "common/body_shape.h"
#include "common/dirt.h"
#include "common/generate.h"
#include "common/random.h"
#include "tests/support/suite.h"

#include <float.h>
#include <gridmesh/gridmesh.h>

static const body_kind KINDS[] = {BODY_SPHERE, BODY_CAPSULE, BODY_BOX, BODY_CYLINDER, BODY_PRISM};
enum { KIND_COUNT = sizeof KINDS / sizeof *KINDS };

#define REALS(v) ((dReal[3]){(dReal)(v).x, (dReal)(v).y, (dReal)(v).z})
#define UP ((vec3d){0, 0, 1})
#define NO_POSE ((rigid){{0, 0, 0}, QUATD_IDENTITY})

/* What ODE's own precision adds to a length's error, within some tens of metres of the origin. */
#define REAL_ERROR (sizeof(dReal) == sizeof(float) ? 2e-5 : 0.0)

static inline rigid placed_at(double x, double y, double z) { return (rigid){{x, y, z}, QUATD_IDENTITY}; }

static inline vec3d random_point(rng *random, double reach)
{
    double v[3];
    for (int i = 0; i < 3; i++)
        v[i] = rng_uniform(random, -reach, reach);
    return VEC3D(v);
}

static inline dGeomID geom_from_def(dSpaceID space, gm_mesh_def def)
{
    gm_error error;
    gm_mesh *mesh = gm_mesh_create(&def, &error);
    ck_assert_msg(mesh, "%s", error.message);
    dGeomID geom = gm_geom_create(space, mesh);
    gm_mesh_release(mesh);
    return geom;
}

/* Leaves `mesh` empty. */
static inline dGeomID geom_from(dSpaceID space, soup *mesh)
{
    dGeomID geom = geom_from_def(space, soup_def(mesh));
    soup_free(mesh);
    *mesh = (soup){0};
    return geom;
}

/* Stairs, a floor, a bowl, and loose faces from slivers to large ones, within about 6 m of the origin. */
static inline soup cluttered_world(rng *random)
{
    soup mesh = {0}, part = {0};
    soup_add_floor(&mesh, 8, 8, 1, 0, 0);
    soup_add_stairs(&mesh, 4, 0.5, 0.25, 2, 0);
    soup_add_bowl(&part, 4, 0.5);
    soup_place(&mesh, &part, (rigid){{-1, 0, -3}, random_rotation(random)});
    for (int i = 0; i < 60; i++) {
        double size = exp(rng_uniform(random, -4, 1.2));
        vec3d a = random_point(random, 4), b = vec3d_step(a, random_direction(random), size);
        vec3d c = vec3d_step(vec3d_mix(a, b, 0.3), random_direction(random), i % 4 ? size : size * 1e-4);
        soup_add_face(&mesh, a, b, c);
    }
    return mesh;
}

/* The faces as the geom holds them, in world coordinates and under the caller's numbers. */
static inline soup faces_of(dGeomID geom, size_t count)
{
    soup faces = {0};
    for (size_t i = 0; i < count; i++) {
        dReal corners[3][3];
        ck_assert(gm_geom_get_triangle(geom, (int)i, corners));
        soup_add_face(&faces, VEC3D(corners[0]), VEC3D(corners[1]), VEC3D(corners[2]));
    }
    return faces;
}

static inline bool only_odd_faces(dGeomID geom, dGeomID other, int triangle, void *expected_other)
{
    ck_assert(gm_geom_get_mesh(geom) && other == expected_other);
    return triangle % 2;
}

/* One world on both instruction sets. */
typedef struct twin_worlds {
    dGeomID level, baseline;
    soup faces;
} twin_worlds;

/* Frees `mesh`. */
static inline twin_worlds open_worlds(soup mesh, rigid pose)
{
    gm_mesh_def def = soup_def(&mesh);
    twin_worlds worlds = {.level = geom_from_def(0, def)};
    def.simd = GM_SIMD_BASELINE;
    worlds.baseline = geom_from_def(0, def);
    geom_set_pose(worlds.level, pose);
    geom_set_pose(worlds.baseline, pose);
    worlds.faces = faces_of(worlds.level, mesh.triangle_count);
    soup_free(&mesh);
    return worlds;
}

static inline void close_worlds(twin_worlds *worlds)
{
    dGeomDestroy(worlds->level);
    dGeomDestroy(worlds->baseline);
    soup_free(&worlds->faces);
}

static inline void filter_worlds(const twin_worlds *worlds, bool odd_only, dGeomID other)
{
    gm_geom_set_filter(worlds->level, odd_only ? only_odd_faces : NULL, other);
    gm_geom_set_filter(worlds->baseline, odd_only ? only_odd_faces : NULL, other);
}

/* A corner of the grid's cells, or a point in line with the floor's and the stairs' edges. */
static inline vec3d lattice_point(const twin_worlds *worlds, rng *random, bool of_cells)
{
    gm_mesh_info info = gm_mesh_get_info(gm_geom_get_mesh(worlds->level));
    double point[3];
    for (int axis = 0; axis < 3; axis++) {
        double step = of_cells ? info.cell_size : 0.25, origin = of_cells ? info.grid_origin[axis] : 0;
        point[axis] = origin + step * round((rng_uniform(random, -4, 4) - origin) / step);
    }
    return VEC3D(point);
}

/* Half the time 0, 1 or -1, so that a wild number also comes alone. */
static inline dReal wild_number(rng *random)
{
    const dReal most = (dReal)(sizeof(dReal) == sizeof(float) ? FLT_MAX : DBL_MAX);
    const dReal wild[] = {0, 1, -1, 1e-30f, 1e-40f, 1e7f, 1e11f, -1e30f, most, 1 / most, INFINITY, -INFINITY, NAN};
    return wild[rng_below(random, rng_below(random, 2) ? 3 : sizeof wild / sizeof *wild)];
}

#endif
