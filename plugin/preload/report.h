/* What GRIDMESH_REPORT=1 prints when the program exits. */
#ifndef GM_PRELOAD_REPORT_H
#define GM_PRELOAD_REPORT_H

#include <gridmesh/geom.h>

/* What became of a dCollide call with a trimesh. */
typedef enum gm_outcome {
    GM_ACCELERATED,
    GM_LEFT_DEFORMING,
    GM_LEFT_ARRAY_CALLBACK,
    GM_LEFT_REFUSED,
    GM_LEFT_CLASS,
    GM_OUTCOME_COUNT
} gm_outcome;

void gm_report_call(int other_class, gm_outcome outcome);

/* Calls must not overlap. */
void gm_report_build(size_t triangles, const gm_error *error);

#endif
