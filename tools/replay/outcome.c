#include "replay/outcome.h"

#include "common/cli.h"
#include "common/memory.h"

enum { TEXT_SIZE = 640, MOST_FAILURES_SHOWN = 10 };

json_t *outcome_create(const char *path, scene_engine engine)
{
    return or_exit(json_pack("{so ss sb si si si si s{} s[] s[]}", "file", json_text(path), "engine",
                             scene_engine_names[engine], "passed", true, "failed_cases", 0, "runs", 0, "failed_runs", 0,
                             "recorded_frames", 0, "worst", "failures", "cases"));
}

static json_int_t count_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}
static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

void outcome_count(json_t *outcome, const char *counter, json_int_t more)
{
    json_integer_set(json_object_get(outcome, counter), count_of(outcome, counter) + more);
}

bool outcome_passed(const json_t *outcome) { return json_is_true(json_object_get(outcome, "passed")); }

void outcome_add_failure(json_t *outcome, const char *label, int run, const char *format, ...)
{
    char message[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    json_object_set_new(outcome, "passed", json_false());
    json_array_append_new(json_object_get(outcome, "failures"),
                          json_pack("{ss so* so}", "case", label, "run", run < 0 ? NULL : json_integer(run), "message",
                                    json_text(message)));
}

/* Keeps the greater of `value` and what `worst` has, or with `sign` -1 the lesser. */
static void keep_worst(json_t *worst, const char *format, const char *quantity, double value, double sign)
{
    char name[TEXT_SIZE];
    snprintf(name, sizeof name, format, quantity);
    const json_t *before = json_object_get(worst, name);
    if (isfinite(value) && (!before || sign * value > sign * json_real_value(before)))
        json_object_set_new(worst, name, json_real(value));
}

static void add_finding(json_t *outcome, json_t *entry, const scene_stage *stage, const expectation *rule,
                        const finding *found)
{
    char quantity[64];
    bool plain = rule->take == TAKE_ALL;
    snprintf(quantity, sizeof quantity, "%s%s%s", plain ? "" : summary_names[rule->take], plain ? "" : " ",
             rule->measure->name);
    json_t *worsts[] = {json_object_get(outcome, "worst"), json_object_get(entry, "worst")};
    for (int i = 0; i < 2; i++) {
        keep_worst(worsts[i], "least %s", quantity, isfinite(rule->min) ? found->least : NAN, -1);
        keep_worst(worsts[i], "%s", quantity, isfinite(rule->max) ? found->greatest : NAN, 1);
        keep_worst(worsts[i], "%s off ideal", quantity, isfinite(rule->near_ideal) ? distance_from_ideal(found) : NAN,
                   1);
    }
    if (found->failed_runs) {
        moment when = found->first_failure;
        bool low = found->failing_value < rule->min;
        char body[32] = "";
        if (!rule->measure->of_rays)
            snprintf(body, sizeof body, ", body %zu", when.body);
        outcome_add_failure(outcome, stage->label, when.run, "step %d%s: %s is %.4g, %s %.4g (%d of %d runs fail so)",
                            when.step, body, quantity, found->failing_value, low ? "under" : "over",
                            low ? rule->min : rule->max, found->failed_runs, (int)count_of(entry, "runs"));
    }
    if (!(distance_from_ideal(found) <= rule->near_ideal))
        outcome_add_failure(outcome, stage->label, -1, "%s averages %.4g, not within %g%% of the %.4g on ideal geoms",
                            quantity, found->mean, 100 * rule->near_ideal, found->ideal_mean);
}

void outcome_add_case(json_t *outcome, const scene_stage *stage, const verdict *result)
{
    json_t *entry = or_exit(json_pack("{ss sb si si s{}}", "case", stage->label, "passed", result->passed, "runs",
                                      result->runs, "failed_runs", result->failed_runs, "worst"));
    json_array_append_new(json_object_get(outcome, "cases"), entry);
    outcome_count(outcome, "failed_cases", !result->passed);
    outcome_count(outcome, "runs", result->runs);
    outcome_count(outcome, "failed_runs", result->failed_runs);
    if (result->blown_up_runs)
        outcome_add_failure(outcome, stage->label, result->first_blow_up.run,
                            "step %d: the simulation blew up (%d of %d runs fail so)", result->first_blow_up.step,
                            result->blown_up_runs, result->runs);
    for (size_t i = 0; i < stage->setup.expectation_count; i++)
        add_finding(outcome, entry, stage, &stage->setup.expectations[i], &result->findings[i]);
}

static void print_worst(const json_t *object)
{
    const char *name, *separator = "; worst:";
    json_t *value;
    json_object_foreach(json_object_get(object, "worst"), name, value) {
        printf("%s %s %.3g", separator, name, json_real_value(value));
        separator = ",";
    }
    putchar('\n');
}

/* In the form of the options that repeat it. Labels cannot hold a quote. */
static void print_failure(const json_t *outcome, const json_t *failure)
{
    printf("  %s", text_of(outcome, "file"));
    if (*text_of(failure, "case"))
        printf(" --case '%s'", text_of(failure, "case"));
    if (json_object_get(failure, "run"))
        printf(" --run %d", (int)count_of(failure, "run"));
    printf(": %s\n", text_of(failure, "message"));
}

void outcome_print(json_t *outcome, bool every_case)
{
    const json_t *cases = json_object_get(outcome, "cases"), *failures = json_object_get(outcome, "failures");
    printf("%-4s %s: ", outcome_passed(outcome) ? "ok" : "FAIL", text_of(outcome, "file"));
    if (json_array_size(cases))
        printf("%d of %zu cases and %d of %d runs fail", (int)count_of(outcome, "failed_cases"), json_array_size(cases),
               (int)count_of(outcome, "failed_runs"), (int)count_of(outcome, "runs"));
    if (count_of(outcome, "recorded_frames") || !json_array_size(cases))
        printf("%s%d recorded frames match", json_array_size(cases) ? "; " : "",
               (int)count_of(outcome, "recorded_frames"));
    print_worst(outcome);
    for (size_t i = 0; every_case && i < json_array_size(cases); i++) {
        const json_t *entry = json_array_get(cases, i);
        printf("  %s: %d of %d runs fail", *text_of(entry, "case") ? text_of(entry, "case") : "the only case",
               (int)count_of(entry, "failed_runs"), (int)count_of(entry, "runs"));
        print_worst(entry);
    }
    size_t shown = 0;
    while (shown < json_array_size(failures) && (every_case || shown < MOST_FAILURES_SHOWN))
        print_failure(outcome, json_array_get(failures, shown++));
    if (shown < json_array_size(failures))
        printf("  and %zu more, which --verbose shows\n", json_array_size(failures) - shown);
}
