#include "tests/judge/verdict.h"

#include <inttypes.h>

static const double DEEP_SHARE = 0.1, DEEP_SERIOUS_RATE = 1.0 / 50000, FAULT_RATE = 1.0 / 1000, FALSE_ALARMS = 1e-3;

static void count_pose(tally *total, const pressed_pose *pose, unsigned faults, example which)
{
    int band = pose->share < DEEP_SHARE ? SHALLOW : DEEP;
    total->poses[band]++;
    total->cornered += pose->touch_count > 1;
    total->faulty += faults != 0;
    total->serious[band] += (faults & SERIOUS_FAULTS) != 0;
    for (int kind = 0; kind < FAULT_COUNT; kind++) {
        if (!(faults >> kind & 1))
            continue;
        int earlier = total->by_fault[band][kind]++;
        if (earlier < EXAMPLES_KEPT)
            total->examples[band][kind][earlier] = which;
    }
}

void judge_poses(tally *total, course_kind where, solid_kind kind, uint64_t first_seed, int count, collider *collide)
{
    course *world = course_create(where);
    for (int i = 0; i < count; i++) {
        uint64_t seed = first_seed + (uint64_t)i;
        rng random = {rng_next(&(rng){(seed * COURSE_COUNT + where) * SOLID_KIND_COUNT + kind})};
        pressed_pose pose;
        if (!pose_draw(&pose, world, kind, &random))
            continue;
        count_pose(total, &pose, find_faults(world, &pose, collide, &random),
                   (example){seed, where, 2 * pose.body.radius, pose.share});
        solid_destroy(&pose.body);
    }
    course_destroy(world);
}

/* Sums the binomial distribution. Its terms are kept as logarithms, since the first ones underflow in a long run. */
int allowed_count(int trials, double rate)
{
    double term = trials * log1p(-rate), sum = exp(term);
    int count = 0;
    for (; count < trials && sum < 1 - FALSE_ALARMS; count++) {
        term += log((trials - count) / (count + 1.0) * rate / (1 - rate));
        sum += exp(term);
    }
    return count;
}

static int allowed_serious(const tally *total) { return allowed_count(total->poses[DEEP], DEEP_SERIOUS_RATE); }

static int allowed_faulty(const tally *total)
{
    return allowed_count(total->poses[SHALLOW] + total->poses[DEEP], FAULT_RATE);
}

bool is_acceptable(const tally *total)
{
    return total->serious[SHALLOW] == 0 && total->serious[DEEP] <= allowed_serious(total) &&
           total->faulty <= allowed_faulty(total);
}

static void print_fault(FILE *out, const tally *total, int band, int kind)
{
    int count = total->by_fault[band][kind];
    fprintf(out, "  %-11s %-7s %5d ", fault_names[kind], band == DEEP ? "deep" : "shallow", count);
    for (int i = 0; i < count && i < EXAMPLES_KEPT; i++) {
        const example *which = &total->examples[band][kind][i];
        fprintf(out, " %s seed %" PRIu64 " (%.2g m, %.2g%%)", course_names[which->world], which->seed, which->length,
                100 * which->share);
    }
    fputc('\n', out);
}

void print_tally(FILE *out, const tally *total, solid_kind kind)
{
    fprintf(out,
            "%s: serious faults in %d of %d shallow poses (0 allowed) and %d of %d deep ones (%d allowed); "
            "any fault in %d (%d allowed)\n",
            solid_kind_names[kind], total->serious[SHALLOW], total->poses[SHALLOW], total->serious[DEEP],
            total->poses[DEEP], allowed_serious(total), total->faulty, allowed_faulty(total));
    for (int found = 0; found < FAULT_COUNT; found++)
        for (int band = 0; band < BAND_COUNT; band++)
            if (total->by_fault[band][found])
                print_fault(out, total, band, found);
}
