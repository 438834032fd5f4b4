/* What the ray tests share. */
#ifndef TESTS_RAY_RAYS_H
#define TESTS_RAY_RAYS_H

#include "common/ode_mesh.h"
#include "tests/query/fixture.h"

#define DOWN ((vec3d){0, 0, -1})

static inline gm_ray ray_along(vec3d origin, vec3d direction, double length)
{
    return (gm_ray){{(dReal)origin.x, (dReal)origin.y, (dReal)origin.z},
                    {(dReal)direction.x, (dReal)direction.y, (dReal)direction.z},
                    (dReal)length,
                    false};
}

static inline gm_ray ray_through(vec3d origin, vec3d target)
{
    origin = VEC3D(REALS(origin));
    return ray_along(origin, vec3d_sub(target, origin), INFINITY);
}

static inline bool same_hit(const gm_ray_hit *a, const gm_ray_hit *b)
{
    bool same = a->distance == b->distance && a->u == b->u && a->v == b->v && a->triangle == b->triangle &&
                a->material == b->material && a->back == b->back;
    for (int axis = 0; axis < 3; axis++)
        same = same && a->point[axis] == b->point[axis] && a->normal[axis] == b->normal[axis];
    return same;
}

/* Squares at z = 0, 1, 2 and so on, facing up. Sheet i is triangles 2i and 2i + 1. */
static inline soup stacked_sheets(int count)
{
    soup mesh = {0};
    for (int i = 0; i < count; i++)
        soup_add_patch(&mesh, (vec3d){-1, -1, i}, (vec3d){2, 0, 0}, (vec3d){0, 2, 0}, 0);
    return mesh;
}

/* Check writes down every assertion that passes, which is too slow for inner loops. */
#define EXPECT(condition, ...)                                                                                         \
    do {                                                                                                               \
        if (!(condition))                                                                                              \
            ck_abort_msg(__VA_ARGS__);                                                                                 \
    } while (0)
#define HOLDS(condition) EXPECT(condition, "%s", #condition)

#endif
