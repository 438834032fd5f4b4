/* Runs a case and holds it against what its scene expects. */
#ifndef REPLAY_JUDGE_H
#define REPLAY_JUDGE_H

#include "replay/measure.h"

typedef struct moment {
    int run, step;
    size_t body;
} moment;

/* How one expectation fared over all runs. */
typedef struct finding {
    double least, greatest;
    double mean, ideal_mean; /* only with "near_ideal" */
    int failed_runs, last_failed_run;
    moment first_failure;
    double failing_value;
} finding;

typedef struct verdict {
    int runs, failed_runs, first_failed_run; /* -1 if none failed */
    int blown_up_runs;
    moment first_blow_up;
    finding findings[SETUP_MAX_EXPECTATIONS];
    bool passed;
} verdict;

/* `only_run` is -1 for all runs. False if the case cannot be run at all. */
bool judge_case(scene_stage *stage, scene_engine engine, int only_run, verdict *result, gm_error *error);

/* As a share of the ideal mean. */
double distance_from_ideal(const finding *found);

#endif
