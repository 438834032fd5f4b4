/* A body that has flown at a world, slid into up to three faces, and then been pushed in. So a free position is known
 * nearby, and so is the side that the body came from. */
#ifndef TESTS_JUDGE_POSE_H
#define TESTS_JUDGE_POSE_H

#include "tests/judge/course.h"
#include "tests/judge/solid.h"

typedef struct pressed_pose {
    solid body;
    vec3d free, pressed; /* its positions before and after the push */
    vec3d away;          /* the mean normal of what it touched */
    double share;        /* the push over its thickness: up to 1%, 10% or 30%, each as often */
    int touch_count;
    double tolerance; /* twice the smooth length, below which nothing is promised */
} pressed_pose;

/* The body is 1 cm to 20 m long. False if it found no room, and otherwise the caller destroys it. */
bool pose_draw(pressed_pose *pose, const course *world, solid_kind kind, rng *random);

#endif
