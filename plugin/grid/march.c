#include "grid/march.h"

/* In cells: the most that a slab is thickened by. */
#define MAX_MARGIN 0x1p-6

/* By axis, the bits of `waiting` whose cells lie in that axis's newest slab. */
static const unsigned IN_NEWEST_SLAB[3] = {0x55, 0x33, 0x0f};

/* When the path reaches a coordinate: plus or minus infinity if it does not move along this axis. */
static double distance_to(const gm_march_axis *axis, double coordinate)
{
    double way = coordinate - axis->origin;
    return way == 0 ? 0 : way / axis->rate;
}

static double slab_entry(const gm_marcher *marcher, const gm_march_axis *axis, int32_t slab)
{
    return slab < axis->count ? distance_to(axis, slab - marcher->margin) : INFINITY;
}

static double slab_exit(const gm_marcher *marcher, const gm_march_axis *axis, int32_t slab)
{
    return slab >= 0 ? distance_to(axis, slab + 1 + marcher->margin) : -INFINITY;
}

/* Passes every slab that the path has entered by `distance`. */
static void move_to(gm_marcher *marcher, double distance)
{
    marcher->now = distance;
    for (gm_march_axis *axis = marcher->axes; axis < marcher->axes + 3; axis++) {
        double behind = axis->origin + axis->rate * distance - 1;
        if (behind > axis->next)
            axis->next = behind < axis->count ? (int32_t)behind : axis->count;
        while ((axis->next_entry = slab_entry(marcher, axis, axis->next)) <= distance)
            axis->next++;
    }
}

/* The cells that the path is in now, as bits of `waiting`. */
static unsigned cells_around(const gm_marcher *marcher)
{
    unsigned cells = 0xff;
    for (int i = 0; i < 3; i++)
        if (slab_exit(marcher, &marcher->axes[i], marcher->axes[i].next - 2) < marcher->now)
            cells &= IN_NEWEST_SLAB[i];
    return cells;
}

void gm_marcher_start(gm_marcher *marcher, const gm_grid *grid, const gm_line *line, double blur)
{
    *marcher = (gm_marcher){.line = *line, .margin = fmin(blur / grid->cell_size, MAX_MARGIN), .end = line->length};
    double start = 0;
    for (int i = 0; i < 3; i++) {
        gm_march_axis *axis = &marcher->axes[i];
        double origin = (line->origin.raw[i] - grid->origin[i]) / grid->cell_size;
        bool mirrored = line->direction.raw[i] < 0;
        *axis = (gm_march_axis){.origin = mirrored ? grid->size[i] - origin : origin,
                                .rate = fabs(line->direction.raw[i]) / grid->cell_size,
                                .count = grid->size[i],
                                .mirrored = mirrored};
        start = fmax(start, slab_entry(marcher, axis, 0));
        marcher->end = fmin(marcher->end, slab_exit(marcher, axis, axis->count - 1));
    }
    if (!(start <= marcher->end && marcher->end < INFINITY)) {
        *marcher = (gm_marcher){0};
        return;
    }
    move_to(marcher, start);
    marcher->waiting = cells_around(marcher);
}

/* Enters the next slab, if there is one before the end. */
static bool advance(gm_marcher *marcher)
{
    int first = marcher->axes[1].next_entry < marcher->axes[0].next_entry;
    first = marcher->axes[2].next_entry < marcher->axes[first].next_entry ? 2 : first;
    gm_march_axis *axis = &marcher->axes[first];
    if (axis->next == axis->count || axis->next_entry > marcher->end)
        return false;
    marcher->now = axis->next_entry;
    axis->next_entry = slab_entry(marcher, axis, ++axis->next);
    marcher->waiting = cells_around(marcher) & IN_NEWEST_SLAB[first];
    return true;
}

/* Of cells met at once, those farthest behind come first. */
static gm_met_cell take_waiting(gm_marcher *marcher)
{
    int bit = 31 - __builtin_clz(marcher->waiting);
    marcher->waiting ^= 1u << bit;
    gm_met_cell met = {.enter = marcher->now, .leave = marcher->end};
    for (int i = 0; i < 3; i++) {
        const gm_march_axis *axis = &marcher->axes[i];
        int32_t slab = axis->next - 1 - (bit >> i & 1);
        double exit = slab_exit(marcher, axis, slab);
        met.cell[i] = axis->mirrored ? axis->count - 1 - slab : slab;
        met.leave = exit < met.leave ? exit : met.leave;
    }
    return met;
}

bool gm_marcher_next(gm_marcher *marcher, gm_met_cell *met)
{
    if (!marcher->waiting && !advance(marcher))
        return false;
    *met = take_waiting(marcher);
    return true;
}

void gm_marcher_skip_to(gm_marcher *marcher, double distance)
{
    GM_ASSERT(!marcher->waiting);
    if (distance > marcher->now)
        move_to(marcher, fmin(distance, marcher->end));
}
