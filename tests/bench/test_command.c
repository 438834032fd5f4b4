/* `gridmesh bench` runs every row and gives its engines equal work. No time is judged. */
#include "bench/bench.h"
#include "bench/results.h"
#include "bench/rows.h"
#include "common/cli.h"
#include "tests/support/suite.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Runs the command with options separated by spaces, and returns what it printed. */
static FILE *run_bench(const char *options, int status)
{
    char line[256], *rest = line, *argv[16];
    snprintf(line, sizeof line, "bench --passes=1 %s", options);
    int argc = 0;
    while ((argv[argc] = strsep(&rest, " ")))
        argc++;
    FILE *output = tmpfile();
    fflush(stdout);
    int kept = dup(STDOUT_FILENO);
    dup2(fileno(output), STDOUT_FILENO);
    int result = command_bench(argc, argv);
    fflush(stdout);
    dup2(kept, STDOUT_FILENO);
    close(kept);
    ck_assert_int_eq(result, status);
    rewind(output);
    return output;
}

static json_t *report_of(const char *options)
{
    FILE *output = run_bench(options, EXIT_SUCCESS);
    json_t *report = json_loadf(output, 0, NULL);
    ck_assert_ptr_nonnull(report);
    fclose(output);
    return report;
}

START_TEST(every_row_has_a_figure)
{
    json_t *report = report_of("--json --hard=twelve --engines=gridmesh"), *row;
    size_t row_index;
    ck_assert_uint_eq(json_array_size(json_object_get(report, "rows")), ROW_COUNT);
    json_array_foreach(json_object_get(report, "rows"), row_index, row) {
        const json_t *ours = overall_of(row, "gridmesh");
        ck_assert_msg(number_in(ours, "value") > 0, "%s has no figure", text_in(row, "name"));
        ck_assert_msg(!json_object_get(ours, "results") || number_in(ours, "results") > 0, "%s found nothing",
                      text_in(row, "name"));
    }
    json_decref(report);
}
END_TEST

/* The turned instances also show that each body meets its own one. */
START_TEST(three_in_four_bodies_touch_in_both_engines)
{
    json_t *report = report_of("--json --hard=instances --rows=sphere,box --stages"), *row;
    size_t row_index;
    ck_assert_uint_eq(json_array_size(json_object_get(report, "rows")), 2);
    json_array_foreach(json_object_get(report, "rows"), row_index, row) {
        double hits = number_in(overall_of(row, "gridmesh"), "hit_percent");
        ck_assert_double_eq_tol(hits, 75, 3);
        ck_assert_double_eq_tol(hits, number_in(overall_of(row, "trimesh"), "hit_percent"), 1);
        ck_assert_double_eq(hits, number_in(overall_of(row, "unfiltered"), "hit_percent"));
        const json_t *traced = overall_of(row, "traced");
        ck_assert_double_ge(number_in(traced, "faces_in_cells"), number_in(traced, "faces_after_aabb"));
        ck_assert_double_ge(number_in(traced, "faces_after_aabb"), number_in(traced, "faces_after_box"));
        ck_assert_double_gt(number_in(traced, "faces_after_box"), 0);
    }
    json_decref(report);
}
END_TEST

START_TEST(each_pair_runs_once_and_always_touches)
{
    json_t *report = report_of("--json --hard=twelve,road --rows=pairs"), *row;
    size_t row_index;
    ck_assert_uint_eq(json_array_size(json_object_get(report, "rows")), 5);
    json_array_foreach(json_object_get(report, "rows"), row_index, row) {
        ck_assert_uint_eq(json_array_size(json_object_get(row, "worlds")), 1);
        ck_assert_double_eq(number_in(overall_of(row, "trimesh"), "hit_percent"), 100);
        ck_assert_double_eq(number_in(overall_of(row, "gridmesh"), "hit_percent"), 100);
    }
    json_decref(report);
}
END_TEST

START_TEST(the_table_names_world_engines_and_hits)
{
    FILE *output = run_bench("--rows=wheel", EXIT_SUCCESS);
    char text[2048] = "";
    ck_assert_uint_gt(fread(text, 1, sizeof text - 1, output), 0);
    ck_assert_msg(strstr(text, "\npark ") && strstr(text, " trimesh ") && strstr(text, " 100.0%"), "%s", text);
    fclose(output);
}
END_TEST

START_TEST(an_unknown_row_is_refused)
{
    ck_assert_ptr_nonnull(freopen("/dev/null", "w", stderr));
    fclose(run_bench("--rows=box,boxes", EXIT_SUCCESS));
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, every_row_has_a_figure);
    tcase_add_test(tests, three_in_four_bodies_touch_in_both_engines);
    tcase_add_test(tests, each_pair_runs_once_and_always_touches);
    tcase_add_test(tests, the_table_names_world_engines_and_hits);
    tcase_add_exit_test(tests, an_unknown_row_is_refused, 2);
    return "bench/command";
}
