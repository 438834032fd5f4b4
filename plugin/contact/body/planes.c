/* Chooses each cut's exit, and turns the exits that are needed into contact planes. */
#include "contact/body/meeting.h"

/* Vertices behind a face at a greater cosine than this to a contact plane are points of that plane. */
#define NEARLY_PARALLEL 0.9f

/* A cut may stick out of what an exit clears by this share of the exit that it would need otherwise. */
#define IGNORED_SHARE 0.125f

/* The length of the first edge exits that are tried, as a share of the body's radius. */
#define FIRST_TRY_SHARE 0.015625f

/* An inexact exit replaces only a deep one that is this many times as long. */
#define FAR_LONGER 8

/* No exit past an edge or corner is longer than this many times the size of its cuts. */
#define SHARPEST_SPIKE 16

static bool are_parallel(const gm_exit *a, const gm_exit *b)
{
    return glms_vec3_dot(a->plane.normal, b->plane.normal) > NEARLY_PARALLEL;
}

/* What an edge's exit must be shorter than to replace a face's. The margin keeps the face's exact normal in a tie. */
static float depth_to_beat(const gm_meeting *meeting, const gm_exit *exit)
{
    return exit->exact ? 0.9f * exit->depth - meeting->smooth : 2 * exit->depth + meeting->rounding;
}

static float highest_end(const gm_exit *exit, const gm_cut *cut)
{
    return gm_maxf(gm_height(exit->plane, cut->ends[0]), gm_height(exit->plane, cut->ends[1]));
}

/* Whether a cut lies between an exit's plane and the body's deepest point. */
static bool clears(const gm_meeting *meeting, const gm_exit *exit, const gm_cut *cut)
{
    const gm_exit *held = &meeting->exits.items[cut->exit];
    float slack = meeting->smooth + gm_minf(exit->depth, held->exact ? IGNORED_SHARE * held->depth : exit->depth);
    float lowest = gm_minf(gm_height(exit->plane, cut->ends[0]), gm_height(exit->plane, cut->ends[1]));
    return highest_end(exit, cut) <= slack && lowest >= -exit->depth - slack;
}

static bool is_shorter(const gm_meeting *meeting, const gm_exit *exit, const gm_exit *held)
{
    if (!exit->exact)
        return held->depth > gm_maxf(FAR_LONGER * exit->depth, GM_DEEP_SHARE * meeting->radius);
    bool same_kind = held->exact && (held->kind == GM_EXIT_FACE) == (exit->kind == GM_EXIT_FACE);
    return exit->depth < (same_kind ? held->depth : depth_to_beat(meeting, held));
}

static bool is_better(const gm_meeting *meeting, const gm_exit *exit, const gm_cut *cut)
{
    if (!is_shorter(meeting, exit, &meeting->exits.items[cut->exit]))
        return false;
    /* Each limb that is sunk in a floor has its own depth, and a wall buried in a floor frees none. */
    const gm_exit *own = &meeting->exits.items[cut->own_exit];
    float level = meeting->smooth + (exit->exact ? 0 : exit->depth);
    if (exit->kind == GM_EXIT_FACE && ((own->exact && are_parallel(exit, own)) || highest_end(exit, cut) > level))
        return false;
    return clears(meeting, exit, cut);
}

static bool is_open(const gm_meeting *meeting, gm_exit *exit)
{
    if (exit->kind == GM_EXIT_UNCHECKED) {
        bool open = !gm_world_rises(meeting, exit->witness, exit->lookout) && gm_may_leave(meeting, exit->plane);
        exit->kind = open ? GM_EXIT_EDGE : GM_EXIT_BLOCKED;
    }
    return exit->kind != GM_EXIT_BLOCKED;
}

/* Offers an exit to the first `cut_count` cuts. */
static void offer(gm_meeting *meeting, uint32_t number, uint32_t cut_count)
{
    gm_exit *exit = &meeting->exits.items[number];
    for (gm_cut *cut = meeting->cuts.items; cut < meeting->cuts.items + cut_count; cut++) {
        if (!is_better(meeting, exit, cut))
            continue;
        if (!is_open(meeting, exit))
            return;
        cut->exit = number;
    }
}

/* The cuts that an edge's exit longer than those tried could still serve. */
typedef struct demand {
    uint32_t count; /* they come first */
    gm_aabb box;
    float longest;
} demand;

static demand gather_demand(gm_meeting *meeting, uint32_t cut_count, float tried)
{
    gm_cut *cuts = meeting->cuts.items;
    demand open = {0, {gm_vec(INFINITY, INFINITY, INFINITY), gm_vec(-INFINITY, -INFINITY, -INFINITY)}, 0};
    for (uint32_t i = 0; i < cut_count; i++) {
        gm_cut cut = cuts[i];
        float longest = depth_to_beat(meeting, &meeting->exits.items[cut.exit]);
        if (longest <= tried)
            continue;
        open.box.low = gm_vec_min(open.box.low, gm_vec_min(cut.ends[0], cut.ends[1]));
        open.box.high = gm_vec_max(open.box.high, gm_vec_max(cut.ends[0], cut.ends[1]));
        open.longest = gm_maxf(open.longest, longest);
        cuts[i] = cuts[open.count];
        cuts[open.count++] = cut;
    }
    /* Cuts that are tiny come from a graze, whatever their own exits say. */
    float size = glms_vec3_distance(open.box.low, open.box.high);
    open.longest = gm_minf(open.longest, gm_maxf(SHARPEST_SPIKE * size, FIRST_TRY_SHARE * meeting->radius));
    open.count = open.longest > tried ? open.count : 0;
    return open;
}

/* Their number grows quickly with their length, so the short ones are tried first. */
static void offer_edge_exits(gm_meeting *meeting)
{
    const uint32_t face_exits = meeting->exits.count;
    float tried = 0;
    for (demand open = gather_demand(meeting, meeting->cuts.count, 0); open.count;) {
        float longest = gm_minf(open.longest, gm_maxf(2 * tried, FIRST_TRY_SHARE * meeting->radius));
        uint32_t first = meeting->exits.count;
        GM_DISPATCH(meeting->world->mesh->use_avx2, gm_find_edge_exits)(meeting, open.box, tried, longest);
        for (uint32_t i = first; i < meeting->exits.count; i++)
            offer(meeting, i, open.count);
        for (uint32_t i = 0; i < face_exits && longest < open.longest; i++) {
            float bound = FAR_LONGER * meeting->exits.items[i].depth;
            if (!meeting->exits.items[i].exact && bound >= tried && bound < longest)
                offer(meeting, i, open.count);
        }
        tried = longest;
        open = gather_demand(meeting, open.count, tried);
    }
}

/* Adds the body's vertices behind a cut's panel, if that is nearly the contact plane. */
static void add_sunk_points(gm_meeting *meeting, const gm_cut *cut, const gm_exit *plane)
{
    float cosine = glms_vec3_dot(meeting->panels.items[cut->panel].plane.normal, plane->plane.normal);
    if (fabsf(cosine) <= NEARLY_PARALLEL)
        return;
    bool is_own = glms_vec3_dot(meeting->exits.items[cut->own_exit].plane.normal, plane->plane.normal) > 0;
    uint32_t number = is_own ? cut->own_exit : gm_face_exit(meeting, cut, cosine < 0);
    if (number >= meeting->exits.count || meeting->exits.items[number].used)
        return;
    gm_exit *own = &meeting->exits.items[number];
    own->used = true;
    for (uint32_t i = own->first_sunk; i < own->end_sunk; i++) {
        const gm_sunk *sunk = &meeting->sunk.items[i];
        if (!sunk->bears)
            continue;
        vec3s vertex = meeting->body->vertices[sunk->vertex];
        float limit = plane->kind == GM_EXIT_FACE ? -gm_height(plane->plane, vertex) : gm_depth_limit(meeting, plane);
        gm_meeting_point(meeting, vertex, gm_minf(sunk->depth, limit), sunk->face);
    }
}

static float rank_of(const gm_meeting *meeting, const gm_exit *exit)
{
    return exit->depth + 2 * meeting->smooth * exit->trust;
}

static uint32_t next_exit(const gm_meeting *meeting)
{
    const gm_exit *exits = meeting->exits.items;
    uint32_t best = meeting->cuts.items[0].exit;
    for (uint32_t i = 1; i < meeting->cuts.count; i++) {
        uint32_t other = meeting->cuts.items[i].exit;
        if (exits[other].exact != exits[best].exact ? exits[other].exact
                                                    : rank_of(meeting, &exits[other]) > rank_of(meeting, &exits[best]))
            best = other;
    }
    return best;
}

/* Adds an exit's plane with the points of all the cuts that it clears, and drops those cuts. */
static void take_exit(gm_meeting *meeting, uint32_t number)
{
    const gm_exit taken = meeting->exits.items[number], *exit = &taken;
    gm_meeting_start_plane(meeting, exit->plane.normal);
    if (exit->kind == GM_EXIT_EDGE)
        gm_meeting_point(meeting, gm_vec_along(exit->witness, exit->plane.normal, -exit->depth), exit->depth,
                         exit->face);
    uint32_t left = 0;
    for (uint32_t i = 0; i < meeting->cuts.count; i++) {
        gm_cut cut = meeting->cuts.items[i];
        if (cut.exit != number && !clears(meeting, exit, &cut)) {
            meeting->cuts.items[left++] = cut;
            continue;
        }
        add_sunk_points(meeting, &cut, exit);
        gm_add_edge_points(meeting, &cut, exit);
    }
    meeting->cuts.count = left;
    gm_meeting_end_plane(meeting);
}

void gm_add_planes(gm_meeting *meeting)
{
    for (uint32_t i = 0; i < meeting->exits.count; i++)
        if (meeting->exits.items[i].exact)
            offer(meeting, i, meeting->cuts.count);
    offer_edge_exits(meeting);
    while (meeting->cuts.count)
        take_exit(meeting, next_exit(meeting));
}
