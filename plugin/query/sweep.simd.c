/* Sweeps a solid through a mesh. Floats rank the faces, eight at a time; doubles decide on the few that
 * could come first. */
#include "grid/sweep.h"
#include "math/triangle.h"
#include "query/prune.h"
#include "query/query.h"

#include <limits.h>

/* From this many slots of a node on, a closer look at them pays; and a guess does after so many impacts. */
enum { CROWD = 4, IMPACTS_PER_GUESS = 3 };

typedef struct search {
    const gm_view *view;
    const gm_flight *flight;
    gm_impact *impact;
    gm_sweep_visit *visit;
    int found; /* how many impacts, each sooner than the last */
    int guess_at;
    double skipped; /* the start of the path, up to the mesh's bounds, which the floats leave out */
    double length;  /* to the best impact so far */
    float limit;    /* the same for the floats, rounded up */
    float slack;    /* less rounding than this can only lose a graze */
    gm_anchor anchor;
    gm_mover mover;
    /* The plane of the best impact, from the anchor. Nothing behind it can be met sooner. */
    vec3s normal;
    float offset;
} search;

GM_INLINE void set_limit(search *state, double length)
{
    length -= state->skipped;
    state->limit = (float)(length + 4 * GM_ROUNDING * (length + gm_solid_outer(&state->flight->solid))) + FLT_MIN;
}

/* The lanes of a packet that stick out in front of the best impact's plane. */
GM_INLINE unsigned lanes_in_front(const search *state, const gm_packet *packet)
{
    unsigned lanes = 0;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide_triangle face = gm_load_face(&state->anchor, packet, i);
        gm_wide noise = gm_largest_coordinate(face) * GM_ROUNDING;
        gm_wide height = gm_triangle_top(face, gm_splat3(state->normal)) - state->offset;
        lanes |= gm_bits(height > gm_min(noise, state->slack - noise)) << i;
    }
    return lanes;
}

/* Drops the slots that lie behind the best impact's plane or, where there are many, beside the solid. */
GM_INLINE unsigned prune_slots(void *context, const gm_node *node, unsigned slots)
{
    const search *state = context;
    bool crowded = __builtin_popcount(slots) >= CROWD;
    if (!state->found && !crowded)
        return slots;
    unsigned kept = 0;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide3 low = gm_load_from(&state->anchor, node->low[0] + i);
        gm_wide3 high = gm_load_from(&state->anchor, node->high[0] + i);
        unsigned lanes = GM_ALL_LANES;
        if (state->found) {
            vec3s n = state->normal;
            gm_wide top = gm_max(low.x * n.x, high.x * n.x) + gm_max(low.y * n.y, high.y * n.y) +
                          gm_max(low.z * n.z, high.z * n.z);
            lanes = gm_bits(top > state->offset + gm_minf(GM_ROUNDING * fabsf(state->offset), state->slack));
        }
        if (crowded)
            lanes &= gm_bits(gm_may_meet(&state->mover, state->flight->solid.kind, low, high, state->limit));
        kept |= lanes << i;
    }
    return slots & kept;
}

/* Tries the faces in order of their estimates. */
static void decide(search *state, uint32_t number, unsigned lanes, const float estimates[8])
{
    const gm_flight *flight = state->flight;
    const gm_mesh *mesh = state->view->mesh;
    const gm_packet *packet = &mesh->bvh.packets[number];
    gm_impact *impact = state->impact;
    uint32_t unwanted = GM_FACE_PADDING | (flight->with_neighbours ? 0 : GM_FACE_NEIGHBOUR);
    lanes = gm_view_lanes(state->view, number, lanes & gm_lanes_without(packet, unwanted));
    while (lanes) {
        int lane = gm_pop_least(&lanes, estimates);
        if (!(estimates[lane] < state->limit))
            return;
        if (!gm_face_impact(mesh, number * 8 + (uint32_t)lane, flight, state->length, impact))
            continue;
        state->found++;
        if (impact->overlap) {
            state->limit = -1;
            return;
        }
        state->length = impact->distance;
        set_limit(state, impact->distance);
        gm_dvec anchor = gm_dalong(flight->solid.frame.origin, flight->direction, state->skipped);
        state->normal = gm_narrow(impact->normal);
        state->offset = (float)gm_ddot(impact->normal, gm_dsub(impact->point, anchor));
        if (lanes)
            lanes &= lanes_in_front(state, packet);
    }
}

static bool visit_guess(void *context, uint32_t packet) { return ((search *)context)->visit(context, packet) >= 0; }

/* On fine faces the impacts creep towards the first one. This leaps to where the solid meets the last
 * face's plane, so that the rest of that surface is pruned. */
static void guess(search *state)
{
    const gm_solid *solid = &state->flight->solid;
    const gm_mesh *mesh = state->view->mesh;
    gm_dvec corner = gm_widen(gm_face_corner(mesh, state->impact->face, 0));
    gm_dvec down = gm_face_front(mesh, state->impact->face);
    down = state->impact->back ? down : gm_dscale(down, -1);
    gm_dvec own = gm_direction_into(&solid->frame, down);
    gm_dvec lowest = gm_point_out_of(&solid->frame, gm_dalong(gm_solid_support(solid, own), own, solid->round));
    double distance = gm_ddot(down, gm_dsub(corner, lowest)) / gm_ddot(down, state->flight->direction);
    state->guess_at = INT_MAX;
    if (distance > 0 && distance < state->length) {
        gm_dvec near = gm_dscale(gm_dvec_of(1, 1, 1), 1e-3 * gm_solid_outer(solid));
        gm_grid_packets(mesh, gm_box_around(gm_dalong(lowest, state->flight->direction, distance), near), NULL,
                        visit_guess, state);
    }
    state->guess_at = state->found + IMPACTS_PER_GUESS;
}

GM_INLINE float search_packet(search *state, uint32_t number, gm_shape_kind kind)
{
    const gm_packet *packet = &state->view->mesh->bvh.packets[number];
    unsigned wanted = state->found ? lanes_in_front(state, packet) : 0xff, lanes = 0;
    if (!wanted)
        return state->limit;
    float estimates[8];
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide_triangle face = gm_load_face(&state->anchor, packet, i);
        gm_wide noise = gm_largest_coordinate(face) * GM_ROUNDING;
        gm_wide pad = gm_select(noise > state->slack, 2 * noise, gm_splat(0));
        face = gm_turn_face(state->mover.axis, face);
        gm_wide estimate = kind == GM_SHAPE_SPHERE || kind == GM_SHAPE_CAPSULE
                               ? gm_estimate_round(&state->mover, kind, &face, pad, state->limit)
                               : gm_estimate_boxed(&state->mover, kind, &face, pad, state->limit);
        gm_store(estimates + i, estimate);
        lanes |= gm_bits(estimate < state->limit) << i;
    }
    if (!(lanes & wanted))
        return state->limit;
    decide(state, number, lanes & wanted, estimates);
    if (state->found >= state->guess_at && state->limit > 0)
        guess(state);
    return state->limit;
}

static float search_sphere(void *state, uint32_t packet) { return search_packet(state, packet, GM_SHAPE_SPHERE); }
static float search_capsule(void *state, uint32_t packet) { return search_packet(state, packet, GM_SHAPE_CAPSULE); }
static float search_box(void *state, uint32_t packet) { return search_packet(state, packet, GM_SHAPE_BOX); }
static float search_cylinder(void *state, uint32_t packet) { return search_packet(state, packet, GM_SHAPE_CYLINDER); }
static float search_hull(void *state, uint32_t packet) { return search_packet(state, packet, GM_SHAPE_HULL); }

GM_INLINE void set_mover(gm_mover *mover, const gm_solid *solid, gm_dvec d)
{
    gm_frame frame = solid->frame;
    gm_dvec half = solid->half;
    if (solid->kind == GM_SHAPE_SPHERE || solid->kind == GM_SHAPE_CAPSULE) {
        /* The basis of Duff et al., "Building an Orthonormal Basis, Revisited". */
        double sign = copysign(1, d.z), a = -1 / (sign + d.z), b = d.x * d.y * a;
        frame.axis[0] = gm_dvec_of(1 + sign * d.x * d.x * a, sign * b, -sign * d.x);
        frame.axis[1] = gm_dvec_of(b, sign + d.y * d.y * a, -d.y);
        frame.axis[2] = d;
        half = gm_direction_into(&frame, gm_dscale(solid->frame.axis[2], half.z));
    }
    for (int i = 0; i < 3; i++)
        mover->axis[i] = gm_narrow(frame.axis[i]);
    mover->direction = gm_narrow(gm_direction_into(&frame, d));
    mover->half = gm_narrow(half);
    mover->round = (float)solid->round;
    mover->scale = gm_narrow(solid->scale);
    mover->hull = solid->hull;
}

/* How far the solid, or a hull's box, reaches along one of the mesh's axes. */
GM_INLINE double reach_along(const gm_solid *solid, int axis)
{
    double x = solid->frame.axis[0].raw[axis], y = solid->frame.axis[1].raw[axis], z = solid->frame.axis[2].raw[axis];
    double across = solid->kind == GM_SHAPE_CYLINDER ? sqrt(x * x + y * y) * solid->half.x
                                                     : fabs(x) * solid->half.x + fabs(y) * solid->half.y;
    return across + fabs(z) * solid->half.z + solid->round;
}

/* The part of the path that may come near the mesh. */
GM_INLINE gm_sweep near_part(search *state)
{
    const gm_flight *flight = state->flight;
    const gm_solid *solid = &flight->solid;
    gm_dvec low = gm_widen(state->view->mesh->bounds.low),
            size = gm_dsub(gm_widen(state->view->mesh->bounds.high), low);
    double outer = gm_solid_outer(solid), across = size.x + size.y + size.z + 2 * outer;
    double middle = gm_ddot(gm_dsub(low, solid->frame.origin), flight->direction);
    state->skipped = middle > across ? middle - across : 0;
    set_limit(state, flight->length < middle + across ? flight->length : middle + across);
    state->anchor = gm_anchor_at(gm_dalong(solid->frame.origin, flight->direction, state->skipped));
    gm_dvec reach = gm_dvec_of(reach_along(solid, 0), reach_along(solid, 1), reach_along(solid, 2));
    return (gm_sweep){gm_quad_of(state->anchor.coarse), gm_quad_narrow(flight->direction), gm_quad_narrow(reach), 0,
                      state->limit};
}

bool GM_KERNEL(gm_fly)(const gm_view *view, const gm_flight *flight, gm_impact *impact)
{
    static gm_sweep_visit *const SEARCH[] = {[GM_SHAPE_SPHERE] = search_sphere,
                                             [GM_SHAPE_CAPSULE] = search_capsule,
                                             [GM_SHAPE_BOX] = search_box,
                                             [GM_SHAPE_CYLINDER] = search_cylinder,
                                             [GM_SHAPE_HULL] = search_hull};
    search state;
    state.view = view;
    state.flight = flight;
    gm_sweep sweep = near_part(&state);
    if (!(sweep.end > 0))
        return false;
    state.impact = impact;
    state.found = 0;
    state.guess_at = IMPACTS_PER_GUESS;
    state.visit = SEARCH[flight->solid.kind];
    state.length = flight->length;
    state.slack = (float)(1e-4 * gm_solid_inner(&flight->solid));
    set_mover(&state.mover, &flight->solid, flight->direction);
    gm_sweep_packets(view->mesh, &sweep, prune_slots, state.visit, &state);
    return state.found > 0;
}
