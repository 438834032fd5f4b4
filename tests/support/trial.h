/* Random convex bodies in random poses, and their contacts with a gridmesh. */
#ifndef TESTS_SUPPORT_TRIAL_H
#define TESTS_SUPPORT_TRIAL_H

#include "common/random.h"
#include "tests/support/overlap.h"

#include <gridmesh/gridmesh.h>

enum { TRIAL_KINDS = BODY_PRISM + 1, TRIAL_CONTACTS = 128 };

typedef struct trial_body {
    body_shape *shape;
    dGeomID geom;
    posed_shape posed;
    double thinnest; /* half its least width */
} trial_body;

/* With the body first, so that the normals push it out. */
typedef struct trial_contacts {
    int count;
    dContactGeom at[TRIAL_CONTACTS];
} trial_contacts;

/* Between 0.2 and 1.6 across, and up to four times as long as wide. It is tumbled, or square to z in one of three. */
trial_body trial_body_create(body_kind kind, rng *random);
void trial_body_destroy(trial_body *body);
void trial_body_move(trial_body *body, vec3d position);

/* Brings the body in from afar along unit `way` towards `target`, and stops `depth` past its first touch of `geom`.
 * False if it never touches. */
bool trial_body_press(trial_body *body, dGeomID geom, vec3d target, vec3d way, double depth);

dGeomID trial_geom(const soup *mesh, gm_simd simd);
void trial_collide(const trial_body *body, dGeomID geom, int limit, trial_contacts *contacts);

/* NULL if there is none. */
const dContactGeom *trial_deepest(const trial_contacts *contacts);

vec3d random_point_on(const soup *mesh, size_t face, rng *random);

#endif
