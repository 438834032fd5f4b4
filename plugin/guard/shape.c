/* Follows a fast geom's shape through the step, as it moves and turns, and finds where it must stop.
 *
 * The shape is shrunk by half its depth for this, so that what the contacts handle well is left to them. */
#include "guard/probe.h"

/* The most that the shape turns in one piece of the step, in radians; and what makes a body fast by spin. */
#define PIECE_TURN 0.2
#define FAST_TURN 0.5

enum { MAX_PIECES = 32, MAX_HALVINGS = 40 };

typedef struct passage {
    gm_probe shape;
    dBodyID body;
    double step;
    gm_dvec motion;      /* of the body, in the wall's coordinates */
    gm_frame on_body;    /* the shape's frame in the body's */
    double angle, swing; /* how much of the turn shows in the shape, and how far that moves its points */
    double margin, skin; /* the depth that calls for the guard, and the one it leaves a body at */
} passage;

/* Where the body was after a share of the step, from where it is. */
static gm_dvec offset_at(const passage *path, double share) { return gm_dscale(path->motion, share - 1); }

static void turn_to(passage *path, double share)
{
    if (!(path->swing > 0))
        return;
    gm_frame world = gm_step_turned(path->body, path->step, share);
    gm_frame body = gm_frame_into(&path->shape.wall.frame, &world);
    path->shape.solid.frame = gm_frame_out_of(&body, &path->on_body);
}

static bool overlaps_at(passage *path, double shrink, gm_moment moment, gm_impact *impact)
{
    gm_dvec offset = offset_at(path, moment.moved);
    turn_to(path, moment.turned);
    return gm_probe_fly(&path->shape, shrink, offset, offset, impact);
}

static void measure_turn(passage *path)
{
    const gm_convex *solid = &path->shape.solid;
    gm_frame world = gm_body_frame(path->body), body = gm_frame_into(&path->shape.wall.frame, &world);
    path->on_body = gm_frame_into(&body, &solid->frame);
    gm_dvec turn = gm_direction_into(&path->shape.wall.frame, gm_step_turn(path->body, path->step));
    double whole = gm_dlength(turn), arm = gm_dlength(path->on_body.origin);
    bool axial = solid->kind == GM_CAPSULE || solid->kind == GM_CYLINDER;
    double shown = solid->kind == GM_SPHERE ? 0 : axial ? gm_dlength(gm_dcross(turn, solid->frame.axis[2])) : whole;
    path->swing = shown * gm_dlength(solid->core) + whole * arm;
    path->angle = path->swing / (gm_dlength(solid->core) + solid->convex_radius);
}

/* The first moment at which the shape is `margin` deep. False if there is none, or it starts so. */
static bool find_deep(passage *path, gm_moment *deep, gm_impact *impact)
{
    int pieces = path->angle < MAX_PIECES * PIECE_TURN ? 1 + (int)(path->angle / PIECE_TURN) : MAX_PIECES;
    for (int piece = 0; piece < pieces; piece++) {
        double from = (double)piece / pieces, to = (piece + 1.0) / pieces;
        turn_to(path, to);
        if (!gm_probe_fly(&path->shape, path->margin, offset_at(path, from), offset_at(path, to), impact))
            continue;
        *deep = (gm_moment){from + impact->distance / gm_dlength(path->motion), to};
        /* Turned so far but not yet moved, it may overlap what it is in fact leaving. */
        if (impact->overlap && gm_ddot(impact->normal, path->motion) > 0 &&
            !overlaps_at(path, path->margin, (gm_moment){to, to}, impact))
            continue;
        gm_impact start;
        return !overlaps_at(path, path->margin, (gm_moment){0, 0}, &start);
    }
    return false;
}

/* A shrinking that clears, with room to spare, what the shape rests in at a moment. That must not stop it. */
static double clearing_shrink(passage *path, gm_moment moment)
{
    gm_impact impact;
    double shrink = path->skin / 2;
    while (shrink < path->margin && overlaps_at(path, 0.75 * shrink, moment, &impact))
        shrink *= 2;
    return shrink < path->margin ? shrink : path->margin;
}

/* How far the shape, turned as it now is, reaches through the plane of an impact. */
static double depth_in(const passage *path, double share, const gm_impact *impact)
{
    gm_dvec down = gm_dscale(impact->normal, -1),
            origin = gm_dadd(path->shape.solid.frame.origin, offset_at(path, share));
    return gm_ddot(down, gm_dsub(origin, impact->point)) + gm_support_distance(&path->shape.solid, down);
}

/* Lifts the end of a glancing path until the shrunk shape just clears the surface, and stops it at
 * whatever it meets head on. False unless it ends up touching, as it must to get contacts in the next step. */
static bool lead_along(passage *path, gm_impact impact, gm_verdict *verdict)
{
    const gm_probe *shape = &path->shape;
    gm_dvec from = offset_at(path, 0), to = offset_at(path, 1);
    double shrink = fmax(clearing_shrink(path, (gm_moment){0, 0}), 2 * path->skin), share = 1;
    turn_to(path, 1);
    /* Turned as it ends, the shape may start in the surface. */
    double sunk = depth_in(path, 0, &impact);
    if (path->swing > path->skin && sunk > 0)
        from = gm_dalong(from, impact.normal, sunk);
    for (int aim = 0; share == 1 && gm_probe_fly(shape, shrink, from, to, &impact); aim++) {
        if (aim == GM_MAX_AIMS || impact.overlap)
            return false;
        double depth;
        gm_dvec way = gm_dsub(to, from);
        if (gm_steepness(from, to, &impact, &depth) < GM_GLANCING || depth <= path->skin) {
            to = gm_dalong(to, impact.normal, depth + shrink / 4);
        } else {
            share = (impact.distance + path->skin) / gm_dlength(way);
            to = gm_dalong(from, way, share);
        }
    }
    *verdict = (gm_verdict){{share, 1}, gm_direction_out_of(&shape->wall.frame, gm_dsub(to, offset_at(path, share)))};
    return gm_probe_fly(shape, 0, to, to, &impact);
}

static gm_moment part_of(gm_moment moment, double part)
{
    return (gm_moment){moment.moved * part, moment.turned * part};
}

/* A moment before `deep` at which the shape is just coming into the surface of `impact`. The contacts there
 * are closing, however the body spins, so the next step's solver acts on them. */
static gm_moment find_touch(passage *path, gm_moment deep, const gm_impact *impact)
{
    gm_impact unused;
    if (overlaps_at(path, path->margin / 2, (gm_moment){deep.moved, deep.moved}, &unused))
        deep.turned = deep.moved;
    double clear = 0, touching = 1, way = gm_dlength(path->motion) * deep.moved + path->swing * deep.turned;
    /* Back no further than it takes to leave that surface, or another that it grazed would hold it up. */
    for (double back = path->margin + path->skin; back > 0 && back < way && clear == 0;) {
        turn_to(path, deep.turned * (1 - back / way));
        clear = depth_in(path, deep.moved * (1 - back / way), impact) < 0 ? 1 - back / way : 0;
        back *= 2;
    }
    double shrink = clearing_shrink(path, part_of(deep, clear));
    /* It was nearly that deep from the start, and stopping it there step after step would halt it. */
    if (clear == 0 && shrink == path->margin)
        return (gm_moment){1, 1};
    for (int i = 0; i < MAX_HALVINGS && (touching - clear) * way > path->skin / 2; i++) {
        double middle = (clear + touching) / 2;
        *(overlaps_at(path, shrink, part_of(deep, middle), &unused) ? &touching : &clear) = middle;
    }
    return part_of(deep, touching);
}

static bool judge(passage *path, gm_verdict *verdict)
{
    const gm_convex *solid = &path->shape.solid;
    const gm_frame *wall = &path->shape.wall.frame;
    double length = gm_dlength(path->motion), inner = gm_least_half_side(solid);
    gm_dvec direction = gm_dscale(path->motion, 1 / length);
    measure_turn(path);
    if (!(inner > 0 && path->swing < GM_QUERY_RANGE) ||
        (length <= gm_support_distance(solid, direction) && path->angle <= FAST_TURN))
        return false;
    /* Deep enough for the contacts to see, and too shallow for the solver to throw the body back. */
    double rounding = FLT_EPSILON * gm_dsize(solid->frame.origin) +
                      GM_REAL_EPSILON * gm_dsize(gm_point_out_of(wall, solid->frame.origin));
    path->margin = inner / 2;
    path->skin = fmin(2e-3 * inner + 4 * rounding, inner / 8);
    gm_moment deep;
    gm_impact impact;
    if (!find_deep(path, &deep, &impact))
        return false;
    if (!verdict)
        return true;
    if (!(-gm_ddot(impact.normal, direction) < GM_GLANCING && lead_along(path, impact, verdict)))
        *verdict = (gm_verdict){find_touch(path, deep, &impact), {{0}}};
    return true;
}

bool gm_guard_shape(const gm_runner *runner, const gm_wall *wall, gm_dvec motion, double step, gm_verdict *verdict)
{
    passage path;
    if (gm_ddot(motion, motion) <= runner->inner * runner->inner || !gm_probe_open(&path.shape, runner, wall))
        return false;
    path.body = dGeomGetBody(runner->geom);
    path.step = step;
    path.motion = gm_direction_into(&path.shape.wall.frame, motion);
    bool judged = judge(&path, verdict);
    gm_probe_close(&path.shape);
    return judged;
}
