#include "replay/baseline.h"

#include "common/memory.h"
#include "common/random.h"

#include <string.h>

/* Which points a collider picks is its own affair, and can turn on rounding. What a body feels is the directions it is
 * pushed in, how deep each is, and how far its support reaches, so those are compared. */
#define DEPTH_TOLERANCE 1e-4
#define NORMAL_TOLERANCE_COSINE 0.99939 /* 2 degrees */
#define SUPPORT_TOLERANCE 5e-3
#define SUPPORT_SHARE 0.25 /* of the width of the support, on top of SUPPORT_TOLERANCE */
#define RAY_TOLERANCE 1e-4

/* A baseline keeps only frames that agree with themselves when the bodies move by this much. */
#define NUDGE 1e-5
enum { NUDGES = 6, BASELINE_POSES = 32, MOST_FRAMES_OF_A_CASE = 8 };

typedef struct contact_list {
    const scene_contact *items;
    size_t count;
} contact_list;

static bool same_direction(const scene_contact *a, const scene_contact *b)
{
    return vec3d_dot(a->normal, b->normal) >= NORMAL_TOLERANCE_COSINE;
}

/* NULL if `others` do the work of `contact`, or else how they fall short. */
static const char *shortfall(const scene_contact *contact, contact_list others)
{
    const scene_contact *end = others.items + others.count;
    vec3d middle = {0, 0, 0};
    double deepest = 0, width = 0, reach = -INFINITY;
    size_t alike = 0;
    for (const scene_contact *other = others.items; other < end; other++)
        if (same_direction(contact, other)) {
            middle = vec3d_mix(middle, other->point, 1.0 / (double)++alike);
            deepest = fmax(deepest, other->depth);
            width = fmax(width, vec3d_distance(contact->point, other->point));
        }
    if (contact->depth <= DEPTH_TOLERANCE)
        return NULL;
    if (alike == 0)
        return "none has this normal";
    if (deepest < contact->depth - DEPTH_TOLERANCE)
        return "none with this normal is as deep";
    vec3d outward = vec3d_sub(contact->point, middle);
    outward = vec3d_unit(vec3d_step(outward, contact->normal, -vec3d_dot(outward, contact->normal)));
    for (const scene_contact *other = others.items; other < end; other++)
        if (same_direction(contact, other))
            reach = fmax(reach, vec3d_dot(outward, vec3d_sub(other->point, contact->point)));
    return reach < -SUPPORT_TOLERANCE - SUPPORT_SHARE * width ? "none with this normal is as far out" : NULL;
}

static bool all_matched(contact_list own, const char *own_name, contact_list others, const char *others_name,
                        char difference[DIFFERENCE_SIZE])
{
    for (size_t i = 0; i < own.count; i++) {
        const scene_contact *contact = &own.items[i];
        const char *cause = shortfall(contact, others);
        if (!cause)
            continue;
        snprintf(
            difference, DIFFERENCE_SIZE,
            "body %d, %s contact %zu at (%.4f, %.4f, %.4f), normal (%.3f, %.3f, %.3f), depth %.5f: of the %zu %s, %s",
            contact->body, own_name, i, contact->point.x, contact->point.y, contact->point.z, contact->normal.x,
            contact->normal.y, contact->normal.z, contact->depth, others.count, others_name, cause);
        return false;
    }
    return true;
}

bool frames_agree(const scene_frame *recorded, const scene_frame *found, char difference[DIFFERENCE_SIZE])
{
    for (size_t body = 0; body < recorded->body_count; body++) {
        contact_list before, now;
        before.count = frame_world_contacts(recorded, body, &before.items);
        now.count = frame_world_contacts(found, body, &now.items);
        if (!all_matched(before, "recorded", now, "new", difference) ||
            !all_matched(now, "new", before, "recorded", difference))
            return false;
    }
    for (size_t i = 0; i < recorded->ray_count; i++) {
        const scene_ray *before = &recorded->rays[i], *now = &found->rays[i];
        double lengths[] = {vec3d_distance(before->origin, before->end), vec3d_distance(now->origin, now->end)};
        if (fabs(lengths[0] - lengths[1]) > RAY_TOLERANCE * fmax(1, lengths[0])) {
            snprintf(difference, DIFFERENCE_SIZE, "ray %zu went %.5f when recorded, and goes %.5f now", i, lengths[0],
                     lengths[1]);
            return false;
        }
    }
    return true;
}

char *baseline_path(const char *scene_path)
{
    const char *slash = strrchr(scene_path, '/'), *name = slash ? slash + 1 : scene_path, *dot = strrchr(name, '.');
    size_t size = strlen(scene_path) + sizeof "baselines/.jsonl";
    char *path = zeroed_array(size, 1);
    snprintf(path, size, "%.*sbaselines/%.*s.jsonl", (int)(name - scene_path), scene_path,
             (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
    return path;
}

static bool survives_nudges(const scene_frame *frame, simulation *scratch, rng *random)
{
    scene_frame nudged = frame_copy(frame);
    char difference[DIFFERENCE_SIZE];
    bool same = true;
    for (int round = 0; same && round < NUDGES; round++) {
        for (size_t body = 0; body < frame->body_count; body++) {
            double direction[3];
            rng_unit(random, direction, 3);
            rigid pose = frame->poses[body];
            nudged.poses[body] = (rigid){vec3d_step(pose.position, VEC3D(direction), NUDGE),
                                         quatd_then(pose.rotation, quatd_about(VEC3D(direction), NUDGE))};
        }
        simulation_collide_at(scratch, nudged.poses);
        same = frames_agree(frame, simulation_frame(scratch), difference);
    }
    frame_free(&nudged);
    return same;
}

/* Frames count for more the more they show: most of all, contacts that push in different directions. */
static double interest(const scene_frame *frame)
{
    double total = frame->ray_count > 0;
    for (size_t i = 0; i < frame->contact_count; i++) {
        const scene_contact *contact = &frame->contacts[i];
        if (contact->other < 0 && contact->depth > 2 * DEPTH_TOLERANCE)
            total += contact->normal.z < NORMAL_TOLERANCE_COSINE ? 20 : 1;
    }
    return total;
}

static void add_frame_of_run(scene_recording *baseline, simulation *sim, simulation *scratch, rng *random)
{
    scene_frame chosen = {0};
    double total = 0;
    do {
        const scene_frame *frame = simulation_frame(sim);
        double weight = interest(frame);
        if (rng_uniform(random, 0, total + weight) < weight) {
            if (!survives_nudges(frame, scratch, random))
                continue;
            frame_free(&chosen);
            chosen = frame_copy(frame);
        }
        total += weight;
    } while (simulation_step(sim));
    while (chosen.contact_count > 0 && chosen.contacts[chosen.contact_count - 1].other >= 0)
        chosen.contact_count--;
    if (chosen.poses)
        *recording_new_frame(baseline) = chosen;
}

/* Cases are drawn at random, because an even stride could keep meeting the same alternative of a variable. */
static size_t frames_of_case(const scene_stage *stage)
{
    size_t cases = scene_case_count(stage->file),
           wanted = BASELINE_POSES / (stage->setup.body_count + !stage->setup.body_count);
    if (wanted >= cases)
        return wanted / cases < MOST_FRAMES_OF_A_CASE ? wanted / cases : MOST_FRAMES_OF_A_CASE;
    wanted += wanted == 0;
    rng random = {cases};
    bool drawn = false;
    for (size_t i = 0; i <= stage->case_index; i++) {
        drawn = rng_below(&random, (uint32_t)(cases - i)) < wanted;
        wanted -= drawn;
    }
    return drawn;
}

bool baseline_add_case(scene_recording *baseline, scene_stage *stage, gm_error *error)
{
    rng random = {stage->case_index};
    bool good = true;
    for (size_t left = frames_of_case(stage); good && left > 0; left--) {
        int run = (int)rng_below(&random, (uint32_t)stage->setup.runs);
        simulation *sim = simulation_start(stage, baseline->engine, run, error);
        simulation *scratch = simulation_start(stage, baseline->engine, run, error);
        good = sim && scratch;
        if (good)
            add_frame_of_run(baseline, sim, scratch, &random);
        simulation_free(sim);
        simulation_free(scratch);
    }
    return good;
}
