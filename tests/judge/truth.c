#include "tests/judge/truth.h"

enum { MAX_ADVANCES = 64 };

typedef struct search {
    const solid *body;
    vec3d below, above; /* what is added to the bounds of a piece */
    bool (*visit)(struct search *state, const piece *part, const vec3d corners[3]);
    double margin;
    vec3d direction;
    flight path;
} search;

static bool lies_beyond(double a, double b, double c, double low, double high)
{
    return (a < low && b < low && c < low) || (a > high && b > high && c > high);
}

static bool visit_pieces(const vec3d corners[3], void *user)
{
    search *state = user;
    vec3d a = corners[0], b = corners[1], c = corners[2];
    for (const piece *part = state->body->pieces; part < state->body->pieces + state->body->piece_count; part++) {
        vec3d low = vec3d_add(part->low, state->below), high = vec3d_add(part->high, state->above);
        bool apart = lies_beyond(a.x, b.x, c.x, low.x, high.x) || lies_beyond(a.y, b.y, c.y, low.y, high.y) ||
                     lies_beyond(a.z, b.z, c.z, low.z, high.z);
        if (!apart && state->visit(state, part, corners))
            return true;
    }
    return false;
}

static void allow_for(search *state, vec3d motion)
{
    vec3d back = {fmin(motion.x, 0), fmin(motion.y, 0), fmin(motion.z, 0)}, all = {1, 1, 1};
    state->below = vec3d_step(back, all, -state->margin);
    state->above = vec3d_step(vec3d_sub(motion, back), all, state->margin);
}

/* Visits each piece with the faces that may come within the margin of it during `motion`. */
static bool search_near(const survey *map, vec3d position, vec3d motion, search *state)
{
    allow_for(state, motion);
    return survey_search(map, position, vec3d_add(state->body->low, state->below),
                         vec3d_add(state->body->high, state->above), visit_pieces, state);
}

static bool reaches_in(search *state, const piece *part, const vec3d corners[3])
{
    double depth = -state->margin;
    return depth < part->inradius && piece_gap(part, depth, corners, 0).most <= 0;
}

bool surely_inside(const survey *map, const solid *body, vec3d position, double depth)
{
    return search_near(map, position, (vec3d){0, 0, 0}, &(search){.body = body, .visit = reaches_in, .margin = -depth});
}

static bool may_be_near(search *state, const piece *part, const vec3d corners[3])
{
    return piece_gap(part, 0, corners, state->margin).least <= state->margin;
}

bool surely_clear(const survey *map, const solid *body, vec3d position, double distance)
{
    return !search_near(map, position, (vec3d){0, 0, 0},
                        &(search){.body = body, .visit = may_be_near, .margin = distance});
}

bool surely_outside(const solid *body, vec3d point, double distance)
{
    vec3d above = {distance, distance, distance};
    search state = {body, vec3d_scale(above, -1), above, may_be_near, .margin = distance};
    return !visit_pieces((const vec3d[]){point, point, point}, &state);
}

/* Each advance stops short of a plane that parts the two, so the body stays free. */
static bool shorten_flight(search *state, const piece *part, const vec3d corners[3])
{
    double flown = 0, skin = state->margin;
    for (int advance = 0;; advance++) {
        vec3d moved[3];
        for (int i = 0; i < 3; i++)
            moved[i] = vec3d_step(corners[i], state->direction, -flown);
        double left = state->path.distance - flown;
        gap apart = piece_gap(part, 0, moved, left + skin);
        double closing = -vec3d_dot(apart.normal, state->direction);
        if (apart.least > 0 && apart.least - closing * left > skin / 4)
            return false;
        if (apart.least <= skin || advance == MAX_ADVANCES) {
            state->path = (flight){true, flown, apart.normal};
            allow_for(state, vec3d_scale(state->direction, flown));
            return false;
        }
        flown += (apart.least - skin / 2) / closing;
        if (flown >= state->path.distance)
            return false;
    }
}

flight fly(const survey *map, const solid *body, vec3d from, vec3d direction, double limit, double skin)
{
    search state = {
        .body = body, .visit = shorten_flight, .margin = skin, .direction = direction, .path = {.distance = limit}};
    search_near(map, from, vec3d_scale(direction, limit), &state);
    return state.path;
}
