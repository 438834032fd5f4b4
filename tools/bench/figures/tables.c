#include "bench/figures/figures.h"

#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const char *const MAIN_ENGINES[] = {"gridmesh", "trimesh", "jolt", "embree", "embree8"};
static const char *const SHAPES[] = {"sphere", "capsule", "box", "cylinder", "convex"};

/* Ends the line of headings, and right-aligns all columns but the first. */
static void write_rule(FILE *out, size_t figures)
{
    fputs("\n|---|", out);
    while (figures--)
        fputs("--:|", out);
    fputs("\n", out);
}

/* One engine's value, with the ratio that `rival` has to gridmesh. Either may be missing. */
static void write_cell(FILE *out, const json_t *result, const json_t *rival)
{
    double value = number_in(result, "value"), ratio = number_in(rival, "ratio");
    if (result)
        fprintf(out, " %.*f", decimals_for(value), value);
    if (result && ratio > 0)
        fprintf(out, " (%.*fx)", decimals_for(ratio), ratio);
    fputs(" |", out);
}

static void write_machine(FILE *out, const json_t *report)
{
    fprintf(out, "Measured on %s with %s: gridmesh %s, ODE in %s precision with assertions %s.\n",
            text_in(report, "processor"), text_in(report, "compiler"), text_in(report, "gridmesh"),
            text_in(report, "ode_precision"), text_in(report, "ode_assertions"));
}

static void write_target(FILE *out, const json_t *row)
{
    const json_t *met = json_object_get(row, "met");
    const char *peer = text_in(row, "peer");
    if (met && peer)
        fprintf(out, " %gx %s", number_in(row, "at_least"), peer_title(peer));
    else if (met)
        fprintf(out, " %g", number_in(row, "at_least") + number_in(row, "at_most"));
    fputs(!met ? " |" : json_is_true(met) ? ", met |" : ", **missed** |", out);
}

static void write_summary(FILE *out, const json_t *report)
{
    fputs("| Row | gridmesh |", out);
    for (size_t i = 1; i < COUNT(MAIN_ENGINES); i++)
        fprintf(out, " %s |", peer_title(MAIN_ENGINES[i]));
    fputs(" Hits, % | Target |", out);
    write_rule(out, COUNT(MAIN_ENGINES) + 2);
    const json_t *row;
    size_t row_index;
    json_array_foreach(json_object_get(report, "rows"), row_index, row) {
        fprintf(out, "| %s |", text_in(row, "name"));
        for (size_t i = 0; i < COUNT(MAIN_ENGINES); i++)
            write_cell(out, overall_of(row, MAIN_ENGINES[i]), overall_of(row, MAIN_ENGINES[i]));
        for (size_t i = 0; i < COUNT(MAIN_ENGINES); i++)
            if (json_object_get(overall_of(row, MAIN_ENGINES[i]), "hit_percent"))
                fprintf(out, "%s %.0f", i ? " /" : "", number_in(overall_of(row, MAIN_ENGINES[i]), "hit_percent"));
        fputs(" |", out);
        write_target(out, row);
        fputs("\n", out);
    }
}

/* A line for each row that has a target and runs on the worlds, and a column for each of those. */
static void write_worlds(FILE *out, const json_t *report)
{
    const json_t *first = json_array_get(json_object_get(report, "rows"), 0), *row, *world;
    size_t row_index, world_index;
    fputs("| Row |", out);
    json_array_foreach(json_object_get(first, "worlds"), world_index, world)
        fprintf(out, " %s |", text_in(world, "name"));
    write_rule(out, json_array_size(json_object_get(first, "worlds")));
    fputs("| faces |", out);
    json_array_foreach(json_object_get(first, "worlds"), world_index, world)
        fprintf(out, " %.0f |", number_in(world, "faces"));
    fputs("\n", out);
    json_array_foreach(json_object_get(report, "rows"), row_index, row) {
        if (!json_object_get(row, "met") || strcmp(text_in(row, "group"), "pairs") == 0)
            continue;
        fprintf(out, "| %s |", text_in(row, "name"));
        json_array_foreach(json_object_get(first, "worlds"), world_index, world) {
            const json_t *own = find_named(row, "worlds", text_in(world, "name"));
            write_cell(out, result_of(own, "gridmesh"), result_of(own, text_in(row, "peer")));
        }
        fputs("\n", out);
    }
}

static void write_stages(FILE *out, const json_t *report)
{
    fputs("| Shape | In its cells | After AABB | After triangle/box | ns | ns without it | Time saved |", out);
    write_rule(out, 6);
    for (size_t i = 0; i < COUNT(SHAPES); i++) {
        const json_t *row = find_named(report, "rows", SHAPES[i]), *traced = overall_of(row, "traced");
        double with = number_in(traced, "value"), without = number_in(overall_of(row, "unfiltered"), "value");
        fprintf(out, "| %s | %.1f | %.1f | %.1f | %.0f | %.0f | %.0f%% |\n", SHAPES[i],
                number_in(traced, "faces_in_cells"), number_in(traced, "faces_after_aabb"),
                number_in(traced, "faces_after_box"), with, without, 100 * (1 - with / without));
    }
}

static void write_steps(FILE *out, const json_t *report)
{
    static const char *const rows[] = {"step", "fast-step"};
    static const char *const engines[][2] = {
        {"trimesh", "ODE trimesh"}, {"gridmesh", "gridmesh"}, {"guarded", "gridmesh with the guard"}};
    fputs("| Run | Crossed slowly | Crossed at all | Collision's share | The guard adds |", out);
    write_rule(out, 4);
    for (size_t row = 0; row < COUNT(rows); row++)
        for (size_t engine = 0; engine < COUNT(engines); engine++) {
            const json_t *result = overall_of(find_named(report, "rows", rows[row]), engines[engine][0]);
            fprintf(out, "| %s, %s | %.0f | %.0f | %.0f%% |", rows[row], engines[engine][1],
                    number_in(result, "crossed_slowly"), number_in(result, "crossed"),
                    number_in(result, "collision_percent"));
            if (json_object_get(result, "guard_percent"))
                fprintf(out, " %.1f%%", number_in(result, "guard_percent"));
            fputs(" |\n", out);
        }
}

static void write_cooked(FILE *out, const json_t *report)
{
    fprintf(out, "A cooked mesh opens %.0f times as fast as it builds.\n",
            number_in(overall_of(find_named(report, "rows", "open"), "gridmesh"), "build_over_open"));
}

bool write_table(FILE *out, const char *name, const json_t *worlds, const json_t *hard)
{
    const struct {
        const char *name;
        void (*write)(FILE *out, const json_t *report);
        const json_t *report;
    } tables[] = {{"machine", write_machine, worlds}, {"summary", write_summary, worlds},
                  {"worlds", write_worlds, worlds},   {"stages", write_stages, worlds},
                  {"steps", write_steps, worlds},     {"cooked", write_cooked, worlds},
                  {"hard", write_worlds, hard}};
    for (size_t i = 0; i < COUNT(tables); i++)
        if (strcmp(name, tables[i].name) == 0) {
            fputs("\n", out);
            tables[i].write(out, tables[i].report);
            fputs("\n", out);
            return true;
        }
    return false;
}
