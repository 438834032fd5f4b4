/* Worlds and bodies that have the same bits with any compiler, libm and build of ODE.
 *
 * Each statement draws at most one random number, because C leaves the order of arguments open. Whatever comes from
 * libm or goes through ODE's arithmetic is first rounded to a coarse power of two: libm's last bits then drop out, and
 * ODE's products and sums are exact whether or not its compiler fused them. */
#ifndef TESTS_GOLDEN_INPUTS_H
#define TESTS_GOLDEN_INPUTS_H

#include "common/dirt.h"
#include "common/generate.h"
#include "common/memory.h"
#include "tests/support/props.h"
#include "tests/support/trial.h"

#define VERTEX_STEP 0x1p-12
#define POSITION_STEP 0x1p-20
#define ROTATION_STEP 0x1p-28

/* Adding zero turns -0 into 0, whose sign would still tell which side libm erred on. */
static inline double snap(double value, double step) { return round(value / step) * step + 0.0; }

static inline void snap_vertices(soup *faces)
{
    for (size_t i = 0; i < 3 * faces->vertex_count; i++)
        faces->vertices[i / 3][i % 3] = snap(faces->vertices[i / 3][i % 3], VERTEX_STEP);
}

static inline void to_reals(dReal out[3], vec3d v) { out[0] = (dReal)v.x, out[1] = (dReal)v.y, out[2] = (dReal)v.z; }

static inline void to_matrix(dMatrix3 out, quatd rotation)
{
    for (int column = 0; column < 3; column++) {
        vec3d axis = quatd_turn(rotation, (vec3d){column == 0, column == 1, column == 2});
        out[column] = (dReal)snap(axis.x, ROTATION_STEP);
        out[4 + column] = (dReal)snap(axis.y, ROTATION_STEP);
        out[8 + column] = (dReal)snap(axis.z, ROTATION_STEP);
        out[4 * column + 3] = 0;
    }
}

/* ODE copies a matrix as it is, but would convert a quaternion with its own arithmetic. */
static inline void set_exact_pose(dGeomID geom, rigid pose)
{
    dMatrix3 matrix;
    to_matrix(matrix, pose.rotation);
    dGeomSetRotation(geom, matrix);
    dGeomSetPosition(geom, (dReal)snap(pose.position.x, POSITION_STEP), (dReal)snap(pose.position.y, POSITION_STEP),
                     (dReal)snap(pose.position.z, POSITION_STEP));
}

static inline vec3d random_sides(rng *random, double shortest, double longest)
{
    vec3d sides;
    sides.x = rng_uniform(random, shortest, longest);
    sides.y = rng_uniform(random, shortest, longest);
    sides.z = rng_uniform(random, shortest, longest);
    return sides;
}

typedef enum world_kind {
    WORLD_FLAT,
    WORLD_ROUGH,
    WORLD_CROWDED,
    WORLD_HUGE_FACE,
    WORLD_ONE_SIDED,
    WORLD_FILTERED,
    WORLD_TURNED,
    WORLD_COUNT
} world_kind;

typedef struct world {
    soup faces;
    rigid pose;
    dGeomID geom;
} world;

static inline void add_rough_ground(soup *faces, double size, double cell, double bump)
{
    rng random = {1};
    size_t first = faces->vertex_count;
    soup_add_floor(faces, size, size, cell, 1, 2);
    for (size_t i = first; i < faces->vertex_count; i++)
        faces->vertices[i][2] = rng_uniform(&random, 0, bump);
}

static inline soup world_faces(world_kind kind)
{
    soup faces = {0};
    if (kind == WORLD_FLAT) {
        soup_add_floor(&faces, 8, 8, 0.25, 1, 1);
    } else if (kind == WORLD_ROUGH) {
        add_rough_ground(&faces, 12, 0.3, 0.2);
    } else if (kind == WORLD_CROWDED) {
        add_rough_ground(&faces, 1.5, 0.03, 0.01);
        soup_add_box(&faces, (vec3d){0.5, 0, 0.1}, (vec3d){0.4, 0.4, 0.3}, 0.025);
        soup_add_floor(&faces, 100, 100, 25, 0, 0);
    } else if (kind == WORLD_HUGE_FACE) {
        soup_add_face(&faces, (vec3d){-900, -700, -90}, (vec3d){1000, -600, 70}, (vec3d){100, 1000, 30});
    } else {
        soup_add_stairs(&faces, 5, 0.4, 0.2, 2, 0.5);
        soup_add_box(&faces, (vec3d){-1.5, 0, 1}, (vec3d){1, 2, 0.1}, 0.5);
        soup_add_kerb(&faces, 6, 5, -0.15, 0.7);
        soup_dirty(&faces, kind == WORLD_ONE_SIDED ? DIRT_SUBDIVIDE : DIRT_T_JUNCTIONS, 3);
    }
    return faces;
}

static inline bool two_faces_in_three(dGeomID geom, dGeomID other, int triangle, void *user)
{
    (void)geom, (void)other, (void)user;
    return triangle % 3 != 0;
}

/* The caller frees them. */
static inline uint32_t *numbered_materials(const soup *faces)
{
    uint32_t *materials = zeroed_array(faces->triangle_count, sizeof *materials);
    for (uint32_t i = 0; i < faces->triangle_count; i++)
        materials[i] = i % 7;
    return materials;
}

static inline world world_create(world_kind kind, gm_simd simd)
{
    world made = {world_faces(kind), {{0, 0, 0}, QUATD_IDENTITY}, 0};
    uint32_t *materials = numbered_materials(&made.faces);
    gm_mesh_def def = soup_def(&made.faces);
    def.materials = materials;
    def.simd = simd;
    def.one_sided = kind == WORLD_ONE_SIDED;
    def.thickness = def.one_sided ? 0.5 : 0;
    made.geom = gridmesh_geom(&def);
    free(materials);
    if (kind == WORLD_FILTERED)
        gm_geom_set_filter(made.geom, two_faces_in_three, NULL);
    if (kind == WORLD_TURNED) {
        made.pose = (rigid){{30, -20, 5}, random_rotation(&(rng){4})};
        set_exact_pose(made.geom, made.pose);
    }
    return made;
}

static inline void world_destroy(world *old)
{
    dGeomDestroy(old->geom);
    soup_free(&old->faces);
}

/* A point on a face. It comes from the soup, so that a change to one query moves no other query's inputs. */
typedef struct spot {
    vec3d point, normal;
} spot;

static inline spot random_spot(const world *in, rng *random)
{
    size_t face = rng_below(random, (uint32_t)in->faces.triangle_count);
    vec3d a = soup_corner(&in->faces, face, 0), b = soup_corner(&in->faces, face, 1),
          c = soup_corner(&in->faces, face, 2);
    vec3d normal = vec3d_unit(vec3d_cross(vec3d_sub(b, a), vec3d_sub(c, a)));
    return (spot){rigid_apply(in->pose, random_point_on(&in->faces, face, random)),
                  quatd_turn(in->pose.rotation, normal)};
}

static inline body_shape *random_convex_shape(body_kind kind, rng *random)
{
    body_def def = {.kind = kind, .size = random_sides(random, 0.2, 1)};
    def.radius = def.size.x / 2;
    def.length = def.size.z;
    def.sides = 3 + (int)rng_below(random, 10);
    body_shape *shape = body_shape_create(&def);
    snap_vertices(&shape->surface);
    for (size_t i = 0; shape->points && i < 3 * shape->surface.vertex_count; i++)
        shape->points[i] = (dReal)shape->surface.vertices[i / 3][i % 3];
    return shape;
}

/* Tumbled, or square to the world in one of three, with its lowest point `height` over the spot's face. */
static inline rigid pose_over(const world *in, spot at, const body_shape *shape, double height, rng *random)
{
    quatd rotation = rng_below(random, 3) ? random_rotation(random) : in->pose.rotation;
    double reach = body_shape_reach(shape, quatd_turn(quatd_inverse(rotation), vec3d_scale(at.normal, -1)));
    return (rigid){vec3d_step(at.point, at.normal, reach + height), rotation};
}

#endif
