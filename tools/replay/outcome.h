/* What `gridmesh replay` found in one file, gathered as the JSON that --json prints. */
#ifndef REPLAY_OUTCOME_H
#define REPLAY_OUTCOME_H

#include "replay/judge.h"

json_t *outcome_create(const char *path, scene_engine engine);
void outcome_add_case(json_t *outcome, const scene_stage *stage, const verdict *result);

/* `run` is -1 for a failure of the whole case. */
void outcome_add_failure(json_t *outcome, const char *label, int run, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

void outcome_count(json_t *outcome, const char *counter, json_int_t more);
bool outcome_passed(const json_t *outcome);

/* Prints the failures and a summary, and with `every_case` each case's worst values. */
void outcome_print(json_t *outcome, bool every_case);

#endif
