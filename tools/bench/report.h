/* The benchmark's results: one JSON value, which is also what the tables are printed from. */
#ifndef TOOLS_BENCH_REPORT_H
#define TOOLS_BENCH_REPORT_H

#include "bench/rows.h"

#include <jansson.h>

/* Describes this machine and run, and has an empty array of "rows". */
json_t *report_create(int passes);

/* Adds a row without results, and returns it. */
json_t *report_add_row(json_t *report, const row *what);

/* Takes over `engines`, from measure_row. */
void report_add_world(json_t *results, const world *level, json_t *engines);

/* Works out each row's means and whether it meets its target, and drops the rows that have no results. */
void report_finish(json_t *report);

void report_print(const json_t *report);

#endif
