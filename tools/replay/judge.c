#include "replay/judge.h"

#include "common/memory.h"

/* One measure of one body, over the steps of one run. */
typedef struct tally {
    double last, peak, sum, squares;
    int count;
} tally;

static void tally_add(tally *total, double value)
{
    total->peak = total->count++ ? fmax(total->peak, value) : value;
    total->last = value;
    total->sum += value;
    total->squares += value * value;
}

static double tally_take(const tally *total, summary take)
{
    if (take == TAKE_MEAN)
        return total->sum / total->count;
    if (take == TAKE_RMS)
        return sqrt(total->squares / total->count);
    return take == TAKE_PEAK ? total->peak : total->last;
}

static void hold_against_limits(finding *found, const expectation *rule, double value, moment when)
{
    found->least = fmin(found->least, value);
    found->greatest = fmax(found->greatest, value);
    if ((value >= rule->min && value <= rule->max) || found->last_failed_run == when.run)
        return;
    found->last_failed_run = when.run;
    if (found->failed_runs++ == 0) {
        found->first_failure = when;
        found->failing_value = value;
    }
}

/* `tallies` has two for each of the rule's bodies: on this engine, and on ideal geoms. */
static void measure_step(probe at, const expectation *rule, tally *tallies, finding *found, int runs)
{
    const scene_frame *frame = simulation_frame(at.sim);
    if (frame->step < rule->first_step || frame->step > rule->last_step)
        return;
    for (size_t i = 0; i < rule->body_count; i++) {
        at.body = rule->first_body + i;
        tally *own = &tallies[2 * i], *ideal = own + 1;
        tally_add(own, rule->measure->read(&at, rule->measure->which));
        if (isfinite(rule->near_ideal))
            tally_add(ideal,
                      rule->measure->read(&(probe){at.stage, at.ideal, at.ideal, at.body}, rule->measure->which));
        if (rule->take != TAKE_ALL && frame->step < rule->last_step)
            continue;
        hold_against_limits(found, rule, tally_take(own, rule->take), (moment){frame->run, frame->step, at.body});
        if (isfinite(rule->near_ideal)) {
            found->mean += tally_take(own, rule->take) / ((double)rule->body_count * runs);
            found->ideal_mean += tally_take(ideal, rule->take) / ((double)rule->body_count * runs);
        }
    }
}

static void judge_run(const scene_stage *stage, simulation *sim, simulation *ideal, verdict *result)
{
    const scene_setup *setup = &stage->setup;
    tally *tallies = zeroed_array(2 * (setup->body_count + 1) * setup->expectation_count, sizeof *tallies);
    do {
        for (size_t i = 0; i < setup->expectation_count; i++)
            measure_step((probe){stage, sim, ideal, 0}, &setup->expectations[i],
                         tallies + 2 * (setup->body_count + 1) * i, &result->findings[i], result->runs);
    } while (simulation_step(sim) && (!ideal || simulation_step(ideal)));
    free(tallies);

    const scene_frame *frame = simulation_frame(sim);
    bool failed = simulation_blew_up(sim) || (ideal && simulation_blew_up(ideal));
    if (failed && result->blown_up_runs++ == 0)
        result->first_blow_up = (moment){frame->run, frame->step, 0};
    for (size_t i = 0; i < setup->expectation_count; i++)
        failed |= result->findings[i].last_failed_run == frame->run;
    if (failed && result->failed_runs++ == 0)
        result->first_failed_run = frame->run;
}

double distance_from_ideal(const finding *found)
{
    return found->mean == found->ideal_mean ? 0 : fabs(found->mean / found->ideal_mean - 1);
}

bool judge_case(scene_stage *stage, scene_engine engine, int only_run, verdict *result, gm_error *error)
{
    const scene_setup *setup = &stage->setup;
    if (only_run >= setup->runs)
        return replay_fail(error, GM_ERROR_INPUT, "%s: its runs are numbered from 0 to %d", scene_path(stage->file),
                           setup->runs - 1);
    *result = (verdict){.runs = only_run < 0 ? setup->runs : 1, .first_failed_run = -1};
    bool needs_ideal = false;
    for (size_t i = 0; i < setup->expectation_count; i++) {
        needs_ideal |= expectation_needs_ideal(&setup->expectations[i]);
        result->findings[i] = (finding){.least = INFINITY, .greatest = -INFINITY, .last_failed_run = -1};
    }
    for (int i = 0; i < result->runs; i++) {
        int run = only_run < 0 ? i : only_run;
        simulation *sim = simulation_start(stage, engine, run, error);
        simulation *ideal = sim && needs_ideal ? simulation_start(stage, SCENE_IDEAL, run, error) : NULL;
        bool started = sim && (ideal || !needs_ideal);
        if (started)
            judge_run(stage, sim, ideal, result);
        simulation_free(sim);
        simulation_free(ideal);
        if (!started)
            return false;
    }
    result->passed = result->failed_runs == 0;
    for (size_t i = 0; i < setup->expectation_count; i++)
        result->passed &= distance_from_ideal(&result->findings[i]) <= setup->expectations[i].near_ideal;
    return true;
}
