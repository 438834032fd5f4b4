/* Counts the faults of many poses, and holds the counts against the rates that are allowed. */
#ifndef TESTS_JUDGE_VERDICT_H
#define TESTS_JUDGE_VERDICT_H

#include "tests/judge/faults.h"

#include <stdio.h>

enum { SHALLOW, DEEP, BAND_COUNT }; /* pushed in by under 10% of the thickness, or by more */
enum { EXAMPLES_KEPT = 3 };

typedef struct example {
    uint64_t seed;
    course_kind world;
    double length, share;
} example;

typedef struct tally {
    int poses[BAND_COUNT], serious[BAND_COUNT], by_fault[BAND_COUNT][FAULT_COUNT];
    int faulty;   /* poses with a fault of any class */
    int cornered; /* poses that touch more than one face */
    example examples[BAND_COUNT][FAULT_COUNT][EXAMPLES_KEPT];
} tally;

/* Adds the poses of `count` seeds from `first_seed` on. A world, a kind and a seed always give the same pose. */
void judge_poses(tally *total, course_kind where, solid_kind kind, uint64_t first_seed, int count, collider *collide);

/* The most events that `trials` may show: at a true `rate`, more happen in under one run in a thousand. */
int allowed_count(int trials, double rate);

/* No serious fault in shallow poses, one in 50,000 deep ones, and a fault of any class in one pose in 1,000. */
bool is_acceptable(const tally *total);

void print_tally(FILE *out, const tally *total, solid_kind kind);

#endif
