#include "bench/report.h"

#include "bench/results.h"
#include "common/cli.h"

#include <stdlib.h>
#include <string.h>

#ifdef __clang__
#define COMPILER "clang " __clang_version__
#else
#define COMPILER "gcc " __VERSION__
#endif

static json_t *processor_name(void)
{
    char line[256], name[128] = "unknown", number[16], family[32] = "";
    FILE *file = fopen("/proc/cpuinfo", "r");
    while (file && fgets(line, sizeof line, file) && sscanf(line, "model name : %127[^\n]", name) != 1)
        if (sscanf(line, "cpu family : %15s", number) == 1)
            snprintf(family, sizeof family, " (family %s)", number);
    if (file)
        fclose(file);
    snprintf(line, sizeof line, "%s%s", name, family);
    return json_text(line);
}

json_t *report_create(int passes)
{
    return json_pack("{si ss so ss ss ss si s[]}", "format", 1, "gridmesh", gm_version(), "processor", processor_name(),
                     "compiler", COMPILER, "ode_precision", sizeof(dReal) == sizeof(double) ? "double" : "single",
                     "ode_assertions", dCheckConfiguration("ODE_EXT_no_debug") ? "off" : "on", "passes", passes,
                     "rows");
}

json_t *report_add_row(json_t *report, const row *what)
{
    json_t *results = json_pack("{so ss ss ss*}", "name", json_text(what->name), "group", what->group, "what",
                                what->what, "peer", what->peer);
    if (what->target > 0)
        json_object_set_new(results, what->task == TASK_MEMORY ? "at_most" : "at_least", json_real(what->target));
    json_object_set_new(results, "worlds", json_array());
    json_array_append_new(json_object_get(report, "rows"), results);
    return results;
}

void report_add_world(json_t *results, const world *level, json_t *engines)
{
    const char *name;
    json_t *result, *ours = json_object_get(engines, "gridmesh");
    json_object_foreach(engines, name, result)
        if (ours && result != ours)
            json_object_set_new(result, "ratio", json_real(number_in(result, "value") / number_in(ours, "value")));
    if (json_object_size(engines))
        json_array_append_new(json_object_get(results, "worlds"),
                              json_pack("{so sI sO}", "name", json_text(level->name), "faces",
                                        (json_int_t)level->mesh.triangle_count, "engines", engines));
    json_decref(engines);
}

/* Times and their ratios get a geometric mean, counts of bodies a sum, and the rest a plain mean. */
static json_t *summary_of(const json_t *worlds, const char *engine, const char *key)
{
    bool geometric = !strcmp(key, "value") || !strcmp(key, "ratio") || !strcmp(key, "build_over_open");
    double sum = 0, count = 0;
    for (size_t i = 0; i < json_array_size(worlds); i++) {
        const json_t *figure = json_object_get(result_of(json_array_get(worlds, i), engine), key);
        if (json_is_number(figure)) {
            sum += geometric ? log(json_number_value(figure)) : json_number_value(figure);
            count++;
        }
    }
    if (count == 0)
        return NULL;
    return json_real(geometric ? exp(sum / count) : strstr(key, "crossed") ? sum : sum / count);
}

static void judge_target(json_t *results)
{
    const char *peer = text_in(results, "peer");
    const json_t *ours = overall_of(results, "gridmesh"), *theirs = overall_of(results, peer);
    double score = peer ? number_in(theirs, "ratio") : number_in(ours, "value");
    double least = number_in(results, "at_least"), most = number_in(results, "at_most");
    /* Finding less is no way to be fast. */
    bool finds_as_much = number_in(ours, "hit_percent") >= 0.95 * number_in(theirs, "hit_percent");
    if (score > 0 && (least > 0 || most > 0))
        json_object_set_new(results, "met", json_boolean(finds_as_much && (most > 0 ? score <= most : score >= least)));
}

static void finish_row(json_t *results)
{
    const json_t *worlds = json_object_get(results, "worlds");
    json_t *overall = json_object(), *result, *figure;
    const char *engine, *key;
    json_object_foreach(json_object_get(json_array_get(worlds, 0), "engines"), engine, result) {
        json_t *summary = json_object();
        json_object_foreach(result, key, figure)
            if (json_is_number(figure))
                json_object_set_new(summary, key, summary_of(worlds, engine, key));
        json_object_set_new(overall, engine, summary);
    }
    json_object_set_new(results, "overall", overall);
    judge_target(results);
}

void report_finish(json_t *report)
{
    json_t *rows = json_object_get(report, "rows");
    for (size_t i = json_array_size(rows); i-- > 0;)
        if (json_array_size(json_object_get(json_array_get(rows, i), "worlds")))
            finish_row(json_array_get(rows, i));
        else
            json_array_remove(rows, i);
}
