/* The results as tables for a terminal: one for each row, then a summary. */
#include "bench/report.h"

#include "bench/results.h"

#include <string.h>

enum { NAME_WIDTH = 18, VALUE_WIDTH = 10, FIGURE_WIDTH = 8 };

/* What the tables show besides each engine's value. */
static const struct column {
    const char *key, *heading;
    int decimals;
    const char *sign;
} COLUMNS[] = {
    {"ratio", "ratio", 2, "x"},          {"hit_percent", "hits", 1, "%"},       {"faces_in_cells", "cells", 1, ""},
    {"faces_after_aabb", "aabb", 1, ""}, {"faces_after_box", "tri/box", 1, ""}, {"crossed_slowly", "slowly", 0, ""},
    {"crossed", "crossed", 0, ""},       {"guard_percent", "guard", 1, "%"},    {"build_over_open", "faster", 1, "x"},
};

static void print_number(const json_t *number, int width, int decimals, const char *sign)
{
    if (number)
        printf(" %*.*f%s", width - 1 - (int)strlen(sign), decimals, json_number_value(number), sign);
    else
        printf("%*s", width, "-");
}

static void print_value(const json_t *result)
{
    const json_t *value = json_object_get(result, "value");
    print_number(value, VALUE_WIDTH, decimals_for(json_number_value(value)), "");
}

/* Prints the columns that `overall` has: their headings, or their figures in `engines`. */
static void print_line(const char *name, json_t *overall, const json_t *engines)
{
    printf("%-*s", NAME_WIDTH, name);
    const char *engine;
    json_t *summary;
    json_object_foreach(overall, engine, summary) {
        const json_t *result = json_object_get(engines, engine);
        printf(" ");
        if (engines)
            print_value(result);
        else
            printf("%*s", VALUE_WIDTH, engine);
        for (const struct column *column = COLUMNS; column < COLUMNS + sizeof COLUMNS / sizeof *COLUMNS; column++) {
            if (!json_object_get(summary, column->key))
                continue;
            if (engines)
                print_number(json_object_get(result, column->key), FIGURE_WIDTH, column->decimals, column->sign);
            else
                printf("%*s", FIGURE_WIDTH, column->heading);
        }
    }
    const char *hash = text_in(json_object_get(engines, "gridmesh"), "hash");
    printf("%s%s\n", hash ? "  #" : "", hash ? hash : "");
}

static void print_row(const json_t *results)
{
    json_t *overall = json_object_get(results, "overall"), *worlds = json_object_get(results, "worlds");
    printf("\n%s: %s\n", text_in(results, "name"), text_in(results, "what"));
    print_line("", overall, NULL);
    for (size_t i = 0; i < json_array_size(worlds); i++)
        print_line(text_in(json_array_get(worlds, i), "name"), overall,
                   json_object_get(json_array_get(worlds, i), "engines"));
    if (json_array_size(worlds) > 1)
        print_line("overall", overall, overall);
}

static void print_summary_line(const json_t *results, const bool *shown)
{
    printf("%-*s", NAME_WIDTH, text_in(results, "name"));
    for (int engine = 0; engine < ENGINE_COUNT; engine++) {
        const json_t *summary = overall_of(results, ENGINES[engine].name);
        if (engine == 0)
            print_value(summary);
        else if (shown[engine])
            print_number(json_object_get(summary, "ratio"), VALUE_WIDTH + 1, 2, "x");
    }
    const json_t *met = json_object_get(results, "met"), *most = json_object_get(results, "at_most");
    const char *peer = text_in(results, "peer");
    if (met)
        printf("   %-6s %s%g%s%s", json_is_true(met) ? "meets" : "MISSES", most ? "at most " : "",
               json_number_value(most ? most : json_object_get(results, "at_least")), peer ? "x " : "",
               peer ? peer : "");
    printf("\n");
}

void report_print(const json_t *report)
{
    printf("gridmesh %s on %s, %s, ODE in %s precision with assertions %s, best of %d\n", text_in(report, "gridmesh"),
           text_in(report, "processor"), text_in(report, "compiler"), text_in(report, "ode_precision"),
           text_in(report, "ode_assertions"), (int)json_integer_value(json_object_get(report, "passes")));
    printf("A ratio is that engine's figure over gridmesh's. # is a hash of gridmesh's results.\n");
    const json_t *rows = json_object_get(report, "rows");
    bool shown[ENGINE_COUNT] = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        print_row(json_array_get(rows, i));
        for (int engine = 0; engine < ENGINE_COUNT; engine++)
            shown[engine] |= !!overall_of(json_array_get(rows, i), ENGINES[engine].name);
    }
    if (!shown[0])
        return;
    printf("\n%-*s", NAME_WIDTH, "summary");
    for (int engine = 0; engine < ENGINE_COUNT; engine++)
        if (shown[engine])
            printf("%*s", VALUE_WIDTH + (engine > 0), ENGINES[engine].name);
    printf("\n");
    for (size_t i = 0; i < json_array_size(rows); i++)
        print_summary_line(json_array_get(rows, i), shown);
}
