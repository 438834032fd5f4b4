/* The generated worlds that bodies are judged on. */
#ifndef TESTS_JUDGE_COURSE_H
#define TESTS_JUDGE_COURSE_H

#include "common/survey.h"

#include <ode/ode.h>

typedef enum course_kind {
    COURSE_YARD,       /* furniture with sharp edges, thin plates and narrow slots */
    COURSE_DIRTY_YARD, /* the same with T-junctions, overlaps, slivers and mixed winding */
    COURSE_WORKSHOP,   /* round and hollow things */
    COURSE_HILLS,      /* terrain, a bowl and a half-pipe */
    COURSE_PARK,       /* the demo level */
    COURSE_COUNT
} course_kind;

extern const char *const course_names[COURSE_COUNT];

typedef struct course {
    soup faces;
    survey *map;
    dGeomID geom;
    dGeomID recut, shuffled; /* the same surface with each face cut in four, and with its faces in another order */
} course;

course *course_create(course_kind kind);
void course_destroy(course *world);

#endif
