/* Puts right a body that went through a wall, together with the bodies jointed to it. */
#include "base/base.h"
#include "guard/guard.h"

/* How often a body's centres are checked again, as moving one clear may push another through. */
enum { MAX_PASSES = 4 };

typedef struct member {
    dBodyID body;
    gm_frame start;
    gm_dvec end;        /* where the step left it */
    gm_verdict verdict; /* the earliest stop, or else the largest lift, that any of its geoms asks for */
    bool moved;
} member;

typedef struct island {
    gm_guard *guard;
    GM_ARRAY(member, 16) members;
    gm_moment stop;      /* the first head-on impact */
    const gm_wall *wall; /* of that impact */
} island;

size_t gm_island_of(const gm_guard *guard, dBodyID body)
{
    const gm_settled *settled = gm_table_find(&guard->settled, body);
    return settled ? settled->island : 0;
}

static bool mark_settled(gm_guard *guard, dBodyID body)
{
    gm_settled *settled = gm_table_add(&guard->settled, body, sizeof *settled);
    if (settled)
        settled->island = guard->islands;
    return settled;
}

static bool add_member(island *group, dBodyID body)
{
    if (!body || dBodyIsKinematic(body) || gm_island_of(group->guard, body))
        return true;
    member *added = GM_ARRAY_PUSH(group->members);
    if (!added)
        return false;
    *added = (member){.body = body,
                      .start = gm_step_start(body, group->guard->step),
                      .end = gm_from_ode(dBodyGetPosition(body)),
                      .verdict = {.stop = {1, 1}}};
    return mark_settled(group->guard, body);
}

static bool gather(island *group, dBodyID first)
{
    if (!add_member(group, first))
        return false;
    for (size_t i = 0; i < group->members.count; i++) {
        dBodyID body = group->members.items[i].body;
        for (int j = 0, count = dBodyGetNumJoints(body); j < count; j++) {
            dJointID joint = dBodyGetJoint(body, j);
            if (dJointGetType(joint) == dJointTypeContact || !dJointIsEnabled(joint))
                continue;
            if (!add_member(group, dJointGetBody(joint, 0)) || !add_member(group, dJointGetBody(joint, 1)))
                return false;
        }
    }
    return true;
}

static bool is_guarded(const gm_guard *guard, dGeomID geom)
{
    while (geom && geom != guard->bodies && dGeomIsEnabled(geom))
        geom = (dGeomID)dGeomGetSpace(geom);
    return geom && dGeomIsEnabled(geom);
}

/* Programs seldom collide what is jointed, so a wall that is part of the island holds none of it back. */
static const gm_wall *next_wall(const gm_guard *guard, const gm_bounds *bounds, dGeomID geom, size_t *cursor)
{
    const gm_wall *wall;
    do
        wall = gm_walls_next(&guard->walls, bounds, geom, cursor);
    while (wall && gm_island_of(guard, wall->body) == guard->islands);
    return wall;
}

static bool outranks(const gm_verdict *a, const gm_verdict *b)
{
    return a->stop.moved != b->stop.moved ? a->stop.moved < b->stop.moved : gm_dsize(a->lift) > gm_dsize(b->lift);
}

static void judge_member(island *group, member *one)
{
    for (dGeomID geom = dBodyGetFirstGeom(one->body); geom; geom = dBodyGetNextGeom(geom)) {
        gm_runner runner;
        if (!is_guarded(group->guard, geom) || !gm_runner_read(geom, &runner))
            continue;
        gm_bounds bounds = gm_runner_bounds(&runner, gm_dsub(one->end, one->start.origin));
        size_t cursor = 0;
        for (const gm_wall *wall; (wall = next_wall(group->guard, &bounds, geom, &cursor));) {
            gm_verdict verdict;
            if (!gm_guard_shape(&runner, wall, gm_wall_motion(wall, one->start.origin, one->end), group->guard->step,
                                &verdict))
                continue;
            if (verdict.stop.moved < group->stop.moved) {
                group->stop = verdict.stop;
                group->wall = wall;
            }
            if (outranks(&verdict, &one->verdict))
                one->verdict = verdict;
        }
    }
}

static void shift(member *one, gm_dvec by)
{
    if (!(gm_ddot(by, by) > 0 && gm_dlength(by) < GM_QUERY_RANGE))
        return;
    gm_dvec to = gm_dadd(gm_from_ode(dBodyGetPosition(one->body)), by);
    dBodySetPosition(one->body, (dReal)to.x, (dReal)to.y, (dReal)to.z);
    one->moved = true;
}

/* Every member goes back to the same moment, so that the joints stay whole. */
static void take_back(const island *group, member *one)
{
    dQuaternion rotation;
    gm_step_rotation(one->body, group->guard->step, group->stop.turned, rotation);
    if (gm_dsize(gm_step_turn(one->body, group->guard->step)) > 0) {
        dBodySetQuaternion(one->body, rotation);
        one->moved = true;
    }
    shift(one, gm_dscale(gm_wall_motion(group->wall, one->start.origin, one->end), group->stop.moved - 1));
}

/* False if one of the body's centres had to be moved. */
static bool check_centres(const gm_guard *guard, member *one)
{
    gm_frame now = gm_body_frame(one->body);
    for (dGeomID geom = dBodyGetFirstGeom(one->body); geom; geom = dBodyGetNextGeom(geom)) {
        gm_runner runner;
        if (!is_guarded(guard, geom) || !gm_runner_read(geom, &runner))
            continue;
        gm_dvec from = gm_point_out_of(&one->start, gm_point_into(&now, runner.centre)), correction;
        gm_bounds bounds = gm_runner_bounds(&runner, gm_dsub(runner.centre, from));
        size_t cursor = 0;
        for (const gm_wall *wall; (wall = next_wall(guard, &bounds, geom, &cursor));) {
            if (gm_guard_centre(&runner, wall, gm_wall_motion(wall, from, runner.centre), &correction)) {
                shift(one, correction);
                return false;
            }
        }
    }
    return true;
}

static void hold_centres(const gm_guard *guard, member *one)
{
    for (int pass = 0; pass < MAX_PASSES; pass++)
        if (check_centres(guard, one))
            return;
    /* Where it started is the one pose known to be on the right side of everything. */
    dMatrix3 rotation = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            rotation[4 * row + column] = (dReal)one->start.axis[column].raw[row];
    dBodySetRotation(one->body, rotation);
    shift(one, gm_dsub(one->start.origin, gm_from_ode(dBodyGetPosition(one->body))));
    check_centres(guard, one);
}

bool gm_settle(gm_guard *guard, dBodyID body)
{
    island group = {.guard = guard, .stop = {1, 1}};
    GM_ARRAY_INIT(group.members);
    guard->islands++;
    bool gathered = gather(&group, body);
    member *first = group.members.items, *end = first + (gathered ? group.members.count : 0);
    for (member *one = first; one != end; one++)
        judge_member(&group, one);
    for (member *one = first; one != end; one++) {
        if (group.wall)
            take_back(&group, one);
        if (one->verdict.stop.moved == group.stop.moved)
            shift(one, one->verdict.lift);
        hold_centres(guard, one);
        guard->moved += one->moved;
    }
    GM_ARRAY_FREE(group.members);
    return gathered;
}
