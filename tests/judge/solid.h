/* A random body, both as a geom and as the convex pieces whose union it is. It keeps its rotation. */
#ifndef TESTS_JUDGE_SOLID_H
#define TESTS_JUDGE_SOLID_H

#include "common/body_shape.h"
#include "common/random.h"
#include "tests/judge/piece.h"

typedef enum solid_kind {
    SOLID_SPHERE,
    SOLID_CAPSULE,
    SOLID_BOX,
    SOLID_CYLINDER,
    SOLID_CONVEX,
    SOLID_CONCAVE, /* an ODE trimesh or a gridmesh */
    SOLID_KIND_COUNT
} solid_kind;

extern const char *const solid_kind_names[SOLID_KIND_COUNT];

enum { MAX_PIECES = 27 };

typedef struct solid {
    piece pieces[MAX_PIECES]; /* about the body's origin, along the world's axes */
    size_t piece_count;
    vec3d low, high;
    double radius;    /* no point is farther from its origin */
    double thickness; /* of its thinnest limb */
    body_shape *shape;
    dGeomID geom;
    dWorldID world; /* holds the geom's body, which marks it as the mesh that moves */
} solid;

/* About `length` long, and up to 30 times as long as thick. */
solid solid_create(solid_kind kind, double length, quatd rotation, rng *random);
void solid_destroy(solid *body);

#endif
