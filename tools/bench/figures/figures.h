/* Turns the benchmark's JSON into the tables and the chart of docs/performance.md. */
#ifndef TOOLS_BENCH_FIGURES_FIGURES_H
#define TOOLS_BENCH_FIGURES_FIGURES_H

#include "bench/results.h"

#include <stdbool.h>
#include <stdio.h>

/* The member of the array `key` in `object` that has this name, or NULL. */
const json_t *find_named(const json_t *object, const char *key, const char *name);

/* An engine's name as people write it; NULL for gridmesh and its variants. */
const char *peer_title(const char *engine);

/* False if there is no such table. */
bool write_table(FILE *out, const char *name, const json_t *worlds, const json_t *hard);

void write_chart(FILE *out, const json_t *worlds);

#endif
