/* What is known for sure of a solid at a position among a mesh's faces. */
#ifndef TESTS_JUDGE_TRUTH_H
#define TESTS_JUDGE_TRUTH_H

#include "common/survey.h"
#include "tests/judge/solid.h"

/* True only if a face reaches at least `depth` into the body. */
bool surely_inside(const survey *map, const solid *body, vec3d position, double depth);

/* True only if every face is more than `distance` away. */
bool surely_clear(const survey *map, const solid *body, vec3d position, double distance);

/* True only if a point, given from the body's origin, is more than `distance` outside it. */
bool surely_outside(const solid *body, vec3d point, double distance);

typedef struct flight {
    bool touched;
    double distance;
    vec3d normal; /* of what it touched, towards the body */
} flight;

/* Moves a free body along a unit direction until it is within `skin` of a face that it is closing on. */
flight fly(const survey *map, const solid *body, vec3d from, vec3d direction, double limit, double skin);

#endif
