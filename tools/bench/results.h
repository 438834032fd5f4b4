/* Reading the JSON of `gridmesh bench`. Whatever is missing gives NULL or 0. */
#ifndef TOOLS_BENCH_RESULTS_H
#define TOOLS_BENCH_RESULTS_H

#include <jansson.h>

static inline const char *text_in(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static inline double number_in(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

/* An engine's figures over all of a row's worlds. */
static inline json_t *overall_of(const json_t *row, const char *engine)
{
    return json_object_get(json_object_get(row, "overall"), engine);
}

/* An engine's figures on one world of a row. */
static inline json_t *result_of(const json_t *world, const char *engine)
{
    return json_object_get(json_object_get(world, "engines"), engine);
}

/* How many decimals give three digits. */
static inline int decimals_for(double value) { return (value < 10) + (value < 100); }

#endif
