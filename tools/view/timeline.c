#include "timeline.h"

#include <string.h>
#include <time.h>

static size_t frame_bytes(const scene_frame *frame)
{
    return sizeof *frame + frame->body_count * sizeof *frame->poses + frame->contact_count * sizeof *frame->contacts +
           frame->ray_count * sizeof *frame->rays;
}

static void drop_oldest(timeline *line, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        line->bytes -= frame_bytes(&line->frames.items[i]);
        frame_free(&line->frames.items[i]);
    }
    line->frames.count -= count;
    memmove(line->frames.items, line->frames.items + count, line->frames.count * sizeof(scene_frame));
}

static void keep_frame(timeline *line)
{
    if (line->bytes > line->budget)
        drop_oldest(line, (line->frames.count + 3) / 4);
    const scene_frame *frame = simulation_frame(line->sim);
    *LIST_ADD(line->frames) = frame_copy(frame);
    line->bytes += frame_bytes(frame);
}

bool timeline_simulate(timeline *line, scene_stage *stage, scene_engine engine, int run, size_t budget, gm_error *error)
{
    simulation *sim = simulation_start(stage, engine, run, error);
    if (!sim)
        return false;
    *line = (timeline){stage, engine, run, stage->setup.steps, sim, .budget = budget};
    keep_frame(line);
    return true;
}

void timeline_replay(timeline *line, scene_stage *stage, const scene_frame *frames, size_t count)
{
    *line = (timeline){.stage = stage, .run = frames->run, .last_step = frames[count - 1].step};
    for (size_t i = 0; i < count; i++)
        *LIST_ADD(line->frames) = frames[i];
}

void timeline_free(timeline *line)
{
    if (line->sim) {
        drop_oldest(line, line->frames.count);
        simulation_free(line->sim);
    }
    free(line->frames.items);
    *line = (timeline){0};
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void simulate_up_to(timeline *line, int step, double seconds)
{
    if (step < line->frames.items[0].step) {
        timeline old = *line;
        gm_error error;
        if (!timeline_simulate(line, old.stage, old.engine, old.run, old.budget, &error))
            errx(EXIT_FAILURE, "%s", error.message);
        timeline_free(&old);
    }
    for (double deadline = now() + seconds; simulation_frame(line->sim)->step < step && now() < deadline;) {
        if (!simulation_step(line->sim)) {
            line->last_step = simulation_frame(line->sim)->step;
            return;
        }
        keep_frame(line);
    }
}

const scene_frame *timeline_seek(timeline *line, int step, double seconds)
{
    if (line->sim)
        simulate_up_to(line, step, seconds);
    size_t low = 0, high = line->frames.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(line->frames.items[middle].step <= step ? &low : &high) = middle;
    }
    return &line->frames.items[low];
}
