#include "tests/judge/faults.h"

#include "tests/judge/truth.h"
#include "tests/support/trial.h"

const char *const fault_names[FAULT_COUNT] = {"missed",     "invented", "too deep",  "too shallow", "stuck",
                                              "wrong side", "thrown",   "malformed", "off body",    "off mesh",
                                              "unsteady",   "jump",     "cut",       "order"};

enum { FOLLOW_ROUNDS = 10, SOLVER_SWEEPS = 50, PATH_STEPS = 8, POINTS_ON_A_NORMAL = 4 };
static const double MICROMETRE = 1e-6, LIKE_NORMAL_COSINE = 0.866; /* 30 degrees */

typedef struct hearing {
    const course *world;
    const pressed_pose *pose;
    collider *collide;
    double push, slack;
    trial_contacts pressed;
    unsigned faults;
} hearing;

static void note(hearing *state, fault kind, bool found) { state->faults |= (unsigned)found << kind; }

static void collide_at(const hearing *state, dGeomID mesh, vec3d position, trial_contacts *contacts)
{
    dGeomID geom = state->pose->body.geom;
    dGeomSetPosition(geom, (dReal)position.x, (dReal)position.y, (dReal)position.z);
    contacts->count = state->collide(geom, mesh, TRIAL_CONTACTS, contacts->at, sizeof *contacts->at);
}

static double depth_of(const trial_contacts *contacts) { return contacts->count ? trial_deepest(contacts)->depth : 0; }

static bool is_well_formed(const hearing *state, const dContactGeom *contact)
{
    int alike = 0;
    for (int i = 0; i < state->pressed.count; i++)
        alike += vec3d_distance(VEC3D(state->pressed.at[i].normal), VEC3D(contact->normal)) == 0;
    return isfinite(vec3d_length(VEC3D(contact->pos)) + contact->depth) && contact->depth >= 0 &&
           fabs(vec3d_length(VEC3D(contact->normal)) - 1) < 1e-5 && alike <= POINTS_ON_A_NORMAL &&
           contact->side2 >= 0 && (size_t)contact->side2 < state->world->faces.triangle_count;
}

static void check_points(hearing *state)
{
    for (const dContactGeom *contact = state->pressed.at; contact < state->pressed.at + state->pressed.count;
         contact++) {
        if (!is_well_formed(state, contact)) {
            note(state, FAULT_MALFORMED, true);
            continue;
        }
        vec3d point = VEC3D(contact->pos);
        note(state, FAULT_OFF_BODY,
             surely_outside(&state->pose->body, vec3d_sub(point, state->pose->pressed), state->slack));
        note(state, FAULT_OFF_MESH,
             distance_to_face(&state->world->faces, (size_t)contact->side2, point) > contact->depth + state->slack);
    }
}

static void check_presence_and_depth(hearing *state)
{
    const pressed_pose *pose = state->pose;
    const survey *map = state->world->map;
    double depth = depth_of(&state->pressed);
    if (state->pressed.count) {
        note(state, FAULT_INVENTED, surely_clear(map, &pose->body, pose->pressed, pose->tolerance));
        note(state, FAULT_TOO_DEEP, depth > 2 * state->push + state->slack);
        note(state, FAULT_TOO_SHALLOW, surely_inside(map, &pose->body, pose->pressed, 2 * depth + state->slack));
    } else {
        note(state, FAULT_MISSED, surely_inside(map, &pose->body, pose->pressed, pose->tolerance));
    }
    vec3d just_clear = vec3d_step(pose->free, pose->away, 2.5 * pose->tolerance);
    trial_contacts contacts;
    collide_at(state, state->world->geom, just_clear, &contacts);
    note(state, FAULT_INVENTED, contacts.count && surely_clear(map, &pose->body, just_clear, pose->tolerance));
}

/* The shortest move that meets every contact, found as a solver would. Opposed contacts have none, hence the cap. */
static vec3d way_out(const trial_contacts *contacts)
{
    double pushes[TRIAL_CONTACTS] = {0};
    vec3d move = {0, 0, 0};
    for (int sweep = 0; sweep < SOLVER_SWEEPS; sweep++)
        for (int i = 0; i < contacts->count; i++) {
            vec3d normal = VEC3D(contacts->at[i].normal);
            double push = fmax(0, pushes[i] + contacts->at[i].depth - vec3d_dot(normal, move));
            move = vec3d_step(move, normal, push - pushes[i]);
            pushes[i] = push;
        }
    return vec3d_scale(vec3d_unit(move), fmin(vec3d_length(move), 2 * depth_of(contacts)));
}

static bool takes_a_middle_through(const hearing *state, vec3d from, vec3d to)
{
    const solid *body = &state->pose->body;
    for (const piece *part = body->pieces; part < body->pieces + body->piece_count; part++)
        if (survey_crosses(state->world->map, vec3d_add(from, part->middle), vec3d_add(to, part->middle)))
            return true;
    return false;
}

static void check_following(hearing *state)
{
    const pressed_pose *pose = state->pose;
    trial_contacts contacts = state->pressed;
    vec3d position = pose->pressed;
    bool crossed = false;
    for (int round = 0; round < FOLLOW_ROUNDS && depth_of(&contacts) > pose->tolerance / 10; round++) {
        vec3d next = vec3d_add(position, way_out(&contacts));
        if (!isfinite(vec3d_length(next)))
            break;
        crossed |= takes_a_middle_through(state, position, next);
        position = next;
        collide_at(state, state->world->geom, position, &contacts);
    }
    note(state, FAULT_STUCK, surely_inside(state->world->map, &pose->body, position, state->slack));

    /* Going round an edge, or through a face and back, is no change of side. */
    note(state, FAULT_WRONG_SIDE, crossed && takes_a_middle_through(state, pose->free, position));
    note(state, FAULT_THROWN, vec3d_distance(position, pose->pressed) > 10 * state->push + pose->body.thickness / 2);
}

/* Whether `second` has nothing like the deepest normal of `first`, where that is deep enough to matter. */
static bool loses_normal(const trial_contacts *first, const trial_contacts *second, double slack)
{
    if (depth_of(first) <= slack)
        return false;
    const dContactGeom *deepest = trial_deepest(first);
    for (int i = 0; i < second->count; i++)
        if (vec3d_dot(VEC3D(deepest->normal), VEC3D(second->at[i].normal)) >= LIKE_NORMAL_COSINE)
            return false;
    return true;
}

static bool differs_at(const hearing *state, dGeomID mesh, vec3d position)
{
    trial_contacts other;
    collide_at(state, mesh, position, &other);
    return fabs(depth_of(&other) - depth_of(&state->pressed)) > state->slack ||
           loses_normal(&state->pressed, &other, state->slack) || loses_normal(&other, &state->pressed, state->slack);
}

typedef struct sounding {
    double share, depth; /* `share` is of the way in */
} sounding;

static sounding sound_at(const hearing *state, double share)
{
    trial_contacts contacts;
    collide_at(state, state->world->geom, vec3d_mix(state->pose->free, state->pose->pressed, share), &contacts);
    return (sounding){share, depth_of(&contacts)};
}

/* A true depth changes no faster than the body moves. Where it seems to, halving tells a jump from a steep slope. */
static bool jumps_between(const hearing *state, sounding before, sounding after)
{
    double length = (after.share - before.share) * state->push;
    if (!(fabs(after.depth - before.depth) > state->slack + length))
        return false;
    if (length < MICROMETRE)
        return true;
    sounding middle = sound_at(state, (before.share + after.share) / 2);
    return jumps_between(state, before, middle) || jumps_between(state, middle, after);
}

static void check_way_in(hearing *state)
{
    sounding before = {0, 0};
    for (int step = 1; step <= PATH_STEPS; step++) {
        sounding after = sound_at(state, (double)step / PATH_STEPS);
        note(state, FAULT_JUMP, jumps_between(state, before, after));
        before = after;
    }
}

unsigned find_faults(const course *world, const pressed_pose *pose, collider *collide, rng *random)
{
    hearing state = {world, pose, collide, .push = vec3d_distance(pose->free, pose->pressed),
                     .slack = pose->tolerance + 0.02 * pose->body.thickness};
    collide_at(&state, world->geom, pose->pressed, &state.pressed);
    check_points(&state);
    check_presence_and_depth(&state);
    check_following(&state);
    check_way_in(&state);
    vec3d nudged = vec3d_step(pose->pressed, random_direction(random), MICROMETRE);
    note(&state, FAULT_UNSTEADY, differs_at(&state, world->geom, nudged));
    note(&state, FAULT_CUT, differs_at(&state, world->recut, pose->pressed));
    note(&state, FAULT_ORDER, differs_at(&state, world->shuffled, pose->pressed));
    return state.faults;
}
