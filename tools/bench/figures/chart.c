/* A bar for each main row: how many times as fast gridmesh is as the fastest other engine. */
#include "bench/figures/figures.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 860, MARGIN = 24, TOP = 92, LINE = 24, GAP = 12, BAR = 14 };
enum { LABEL_RIGHT = 230, PLOT_LEFT = 240, PLOT_WIDTH = 340, RATIO_RIGHT = 640, TIMES_LEFT = 656, AXIS_END = 8 };

static const struct bar {
    const char *group; /* on its first bar */
    const char *row, *label;
} BARS[] = {
    {"Contacts", "sphere", "sphere"},
    {NULL, "capsule", "capsule"},
    {NULL, "box", "box"},
    {NULL, "cylinder", "cylinder"},
    {NULL, "convex", "convex"},
    {"Casts", "cast-sphere", "sphere"},
    {NULL, "cast-capsule", "capsule"},
    {NULL, "cast-box", "box"},
    {"Rays", "wheel", "wheel"},
    {NULL, "sight", "line of sight"},
    {NULL, "lidar", "lidar, one by one"},
    {NULL, "lidar-batch", "lidar, batched"},
    {"In ODE", "step", "whole step"},
    {"Build", "build", "per face"},
};

static const struct bar *const BARS_END = BARS + sizeof BARS / sizeof *BARS;

static const char STYLE[] = "<style>\n"
                            "text{font:13px 'Segoe UI',Helvetica,Arial,sans-serif;fill:#1f2933}\n"
                            ".title{font-size:19px;font-weight:600}.strong{font-weight:600}\n"
                            ".quiet{fill:#616e7c;font-size:12px}.end{text-anchor:end}.middle{text-anchor:middle}\n"
                            ".faster{fill:#4c9be8}.slower{fill:#f0a04b}circle{fill:#12355b;fill-opacity:.55}\n"
                            "</style>\n";

static double x_of(double ratio) { return PLOT_LEFT + PLOT_WIDTH * fmin(ratio, AXIS_END) / AXIS_END; }

static const char *fastest_peer(const json_t *row)
{
    const char *engine, *fastest = NULL;
    json_t *result;
    json_object_foreach(json_object_get(row, "overall"), engine, result)
        if (peer_title(engine) &&
            (!fastest || number_in(result, "value") < number_in(overall_of(row, fastest), "value")))
            fastest = engine;
    return fastest;
}

static void write_bar(FILE *out, const struct bar *bar, const json_t *row, int y)
{
    int baseline = y + 4;
    if (bar->group)
        fprintf(out, "<text class='strong' x='%d' y='%d'>%s</text>\n", MARGIN, baseline, bar->group);
    fprintf(out, "<text class='end' x='%d' y='%d'>%s</text>\n", LABEL_RIGHT, baseline, bar->label);
    const char *peer = fastest_peer(row);
    if (!peer)
        return;
    double ratio = number_in(overall_of(row, peer), "ratio");
    fprintf(out, "<rect class='%s' x='%d' y='%d' width='%.1f' height='%d' rx='2'/>\n", ratio < 1 ? "slower" : "faster",
            PLOT_LEFT, y - BAR / 2, x_of(ratio) - PLOT_LEFT, BAR);
    const json_t *world;
    size_t world_index;
    json_array_foreach(json_object_get(row, "worlds"), world_index, world)
        fprintf(out, "<circle cx='%.1f' cy='%d' r='2.5'/>", x_of(number_in(result_of(world, peer), "ratio")), y);
    fprintf(out, "\n<text class='strong end' x='%d' y='%d'>%.2f&#215;</text>\n", RATIO_RIGHT, baseline, ratio);
    fprintf(out, "<text class='quiet' x='%d' y='%d'>%.0f ns; %s %.0f</text>\n", TIMES_LEFT, baseline,
            number_in(overall_of(row, "gridmesh"), "value"), peer_title(peer),
            number_in(overall_of(row, peer), "value"));
}

static void write_axis(FILE *out, int bottom)
{
    for (int ratio = 0; ratio <= AXIS_END; ratio++) {
        fprintf(out, "<path d='M%.1f %dV%d' stroke='#e4e7eb'/>", x_of(ratio), TOP - GAP, bottom);
        fprintf(out, "<text class='quiet middle' x='%.1f' y='%d'>%d&#215;%s</text>\n", x_of(ratio), bottom + 16, ratio,
                ratio == AXIS_END ? "+" : "");
    }
}

void write_chart(FILE *out, const json_t *worlds)
{
    int bottom = TOP - GAP;
    for (const struct bar *bar = BARS; bar < BARS_END; bar++)
        bottom += LINE + (bar->group && bar > BARS ? GAP : 0);
    int height = bottom + 16 + MARGIN;
    fprintf(out, "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d'>\n%s", WIDTH,
            height, WIDTH, height, STYLE);
    fprintf(out, "<rect x='.5' y='.5' width='%d' height='%d' rx='8' fill='#fff' stroke='#e4e7eb'/>\n", WIDTH - 1,
            height - 1);
    fprintf(out,
            "<text class='title' x='%d' y='38'>gridmesh's speed over the fastest of ODE's trimesh, Jolt and "
            "Embree</text>\n",
            MARGIN);
    fprintf(out,
            "<text class='quiet' x='%d' y='58'>Bars are the geometric mean of %zu worlds, and dots are single worlds. "
            "One thread. Right of the dashed line, gridmesh is faster.</text>\n",
            MARGIN, json_array_size(json_object_get(find_named(worlds, "rows", BARS[0].row), "worlds")));
    write_axis(out, bottom);
    int y = TOP;
    for (const struct bar *bar = BARS; bar < BARS_END; bar++, y += LINE) {
        y += bar->group && bar > BARS ? GAP : 0;
        write_bar(out, bar, find_named(worlds, "rows", bar->row), y);
    }
    fprintf(out, "<path d='M%.1f %dV%d' stroke='#1f2933' stroke-dasharray='3 3'/>\n</svg>\n", x_of(1), TOP - GAP,
            bottom);
}
