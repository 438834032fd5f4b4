/* Walks the tree along a shape cast. Floats estimate each face's time of impact, eight at a time, and doubles decide
 * on the few that could come first. */
#include "bvh/ordered_walk.h"
#include "math/triangle.h"
#include "query/cast_cull.h"
#include "query/query.h"

#include <limits.h>

/* Culling pays for a node with this many slots to visit, and a guess after this many impacts. */
enum { CROWD = 4, IMPACTS_PER_GUESS = 3 };

typedef struct search {
    const gm_mesh_view *view;
    const gm_shape_cast *cast;
    gm_impact *impact;
    gm_ordered_visit *visit;
    int found; /* how many impacts, each sooner than the last */
    int guess_at;
    double skipped; /* the start of the path, up to the mesh's bounds, which the floats leave out */
    double length;  /* to the best impact so far */
    float limit;    /* the same for the floats, rounded up */
    float slack;    /* rounding below this is ignored, as it can only lose a grazing impact */
    gm_split_point origin;
    gm_float_cast floats;
    /* The plane of the best impact, from `origin`. Nothing behind it can be met sooner. */
    vec3s normal;
    float offset;
} search;

GM_INLINE void set_limit(search *state, double length)
{
    length -= state->skipped;
    state->limit = (float)(length + 4 * GM_ROUNDING * (length + gm_convex_size(&state->cast->shape))) + FLT_MIN;
}

/* The lanes of a packet that stick out in front of the best impact's plane. */
GM_INLINE unsigned lanes_in_front(const search *state, const gm_packet *packet)
{
    unsigned lanes = 0;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide_triangle face = gm_load_face(&state->origin, packet, i);
        gm_wide noise = gm_largest_coordinate(face) * GM_ROUNDING;
        gm_wide height = gm_triangle_top(face, gm_splat3(state->normal)) - state->offset;
        lanes |= gm_bits(height > gm_min(noise, state->slack - noise)) << i;
    }
    return lanes;
}

/* Drops the slots that lie behind the best impact's plane or, where there are many, beside the shape. */
GM_INLINE unsigned prune_slots(void *context, const gm_node *node, unsigned slots)
{
    const search *state = context;
    bool crowded = __builtin_popcount(slots) >= CROWD;
    if (!state->found && !crowded)
        return slots;
    unsigned kept = 0;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide3 low = gm_load_from(&state->origin, node->low[0] + i);
        gm_wide3 high = gm_load_from(&state->origin, node->high[0] + i);
        unsigned lanes = GM_ALL_LANES;
        if (state->found) {
            vec3s n = state->normal;
            gm_wide top = gm_max(low.x * n.x, high.x * n.x) + gm_max(low.y * n.y, high.y * n.y) +
                          gm_max(low.z * n.z, high.z * n.z);
            lanes = gm_bits(top > state->offset + gm_minf(GM_ROUNDING * fabsf(state->offset), state->slack));
        }
        if (crowded)
            lanes &= gm_bits(gm_cast_may_hit_boxes(&state->floats, state->cast->shape.kind, low, high, state->limit));
        kept |= lanes << i;
    }
    return slots & kept;
}

/* Tries the faces in order of their estimates. */
static void decide(search *state, uint32_t number, unsigned lanes, const float estimates[8])
{
    const gm_shape_cast *cast = state->cast;
    const gm_mesh *mesh = state->view->mesh;
    const gm_packet *packet = &mesh->bvh.packets[number];
    gm_impact *impact = state->impact;
    uint32_t unwanted = GM_FACE_PADDING | (cast->with_neighbours ? 0 : GM_FACE_NEIGHBOUR);
    lanes = gm_allowed_lanes(state->view, number, lanes & gm_lanes_without(packet, unwanted));
    while (lanes) {
        int lane = gm_pop_least(&lanes, estimates);
        if (!(estimates[lane] < state->limit))
            return;
        if (!gm_face_impact(mesh, number * 8 + (uint32_t)lane, cast, state->length, impact))
            continue;
        state->found++;
        if (impact->overlap) {
            state->limit = -1;
            return;
        }
        state->length = impact->distance;
        set_limit(state, impact->distance);
        gm_dvec origin = gm_dalong(cast->shape.frame.origin, cast->direction, state->skipped);
        state->normal = gm_narrow(impact->normal);
        state->offset = (float)gm_ddot(impact->normal, gm_dsub(impact->point, origin));
        if (lanes)
            lanes &= lanes_in_front(state, packet);
    }
}

static bool visit_guess(void *context, uint32_t packet) { return ((search *)context)->visit(context, packet) >= 0; }

/* On a finely cut surface each face gives an impact only a little sooner than the last, and thousands get the exact
 * test. This tests the faces where the shape meets the last face's plane first, which prunes the rest. */
static void guess(search *state)
{
    const gm_convex *shape = &state->cast->shape;
    const gm_mesh *mesh = state->view->mesh;
    gm_dvec corner = gm_widen(gm_face_corner(mesh, state->impact->face, 0));
    gm_dvec down = gm_face_normal(mesh, state->impact->face);
    down = state->impact->back ? down : gm_dscale(down, -1);
    gm_dvec own = gm_direction_into(&shape->frame, down);
    gm_dvec lowest = gm_point_out_of(&shape->frame, gm_support(shape, own));
    double distance = gm_ddot(down, gm_dsub(corner, lowest)) / gm_ddot(down, state->cast->direction);
    state->guess_at = INT_MAX;
    if (distance > 0 && distance < state->length) {
        gm_dvec near = gm_dscale(gm_dvec_of(1, 1, 1), 1e-3 * gm_convex_size(shape));
        gm_walk_box(mesh, gm_box_around(gm_dalong(lowest, state->cast->direction, distance), near), NULL, visit_guess,
                    state);
    }
    state->guess_at = state->found + IMPACTS_PER_GUESS;
}

GM_INLINE float search_packet(search *state, uint32_t number, gm_convex_kind kind)
{
    const gm_packet *packet = &state->view->mesh->bvh.packets[number];
    unsigned wanted = state->found ? lanes_in_front(state, packet) : 0xff, lanes = 0;
    if (!wanted)
        return state->limit;
    float estimates[8];
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide_triangle face = gm_load_face(&state->origin, packet, i);
        gm_wide noise = gm_largest_coordinate(face) * GM_ROUNDING;
        gm_wide pad = gm_select(noise > state->slack, 2 * noise, gm_splat(0));
        face = gm_rotate_triangle(state->floats.axis, face);
        gm_wide estimate = gm_is_rounded(kind) ? gm_estimate_round(&state->floats, kind, &face, pad, state->limit)
                                               : gm_estimate_boxed(&state->floats, kind, &face, pad, state->limit);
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

static float search_sphere(void *state, uint32_t packet) { return search_packet(state, packet, GM_SPHERE); }
static float search_capsule(void *state, uint32_t packet) { return search_packet(state, packet, GM_CAPSULE); }
static float search_box(void *state, uint32_t packet) { return search_packet(state, packet, GM_BOX); }
static float search_cylinder(void *state, uint32_t packet) { return search_packet(state, packet, GM_CYLINDER); }
static float search_hull(void *state, uint32_t packet) { return search_packet(state, packet, GM_HULL); }

GM_INLINE void set_float_cast(gm_float_cast *cast, const gm_convex *shape, gm_dvec d)
{
    gm_frame frame = shape->frame;
    gm_dvec half = shape->core;
    if (gm_is_rounded(shape->kind)) {
        /* The basis of Duff et al., "Building an Orthonormal Basis, Revisited". */
        double sign = copysign(1, d.z), a = -1 / (sign + d.z), b = d.x * d.y * a;
        frame.axis[0] = gm_dvec_of(1 + sign * d.x * d.x * a, sign * b, -sign * d.x);
        frame.axis[1] = gm_dvec_of(b, sign + d.y * d.y * a, -d.y);
        frame.axis[2] = d;
        half = gm_direction_into(&frame, gm_dscale(shape->frame.axis[2], half.z));
    }
    for (int i = 0; i < 3; i++)
        cast->axis[i] = gm_narrow(frame.axis[i]);
    cast->direction = gm_narrow(gm_direction_into(&frame, d));
    cast->half = gm_narrow(half);
    cast->convex_radius = (float)shape->convex_radius;
    cast->scale = gm_narrow(shape->scale);
    cast->hull = shape->hull;
}

/* How far the shape, or a hull's box, reaches along one of the mesh's axes. */
GM_INLINE double reach_along(const gm_convex *shape, int axis)
{
    double x = shape->frame.axis[0].raw[axis], y = shape->frame.axis[1].raw[axis], z = shape->frame.axis[2].raw[axis];
    double across = shape->kind == GM_CYLINDER ? sqrt(x * x + y * y) * shape->core.x
                                               : fabs(x) * shape->core.x + fabs(y) * shape->core.y;
    return across + fabs(z) * shape->core.z + shape->convex_radius;
}

/* The part of the path that may come near the mesh. */
GM_INLINE gm_moving_box near_part(search *state)
{
    const gm_shape_cast *cast = state->cast;
    const gm_convex *shape = &cast->shape;
    gm_dvec low = gm_widen(state->view->mesh->bounds.low),
            size = gm_dsub(gm_widen(state->view->mesh->bounds.high), low);
    double outer = gm_convex_size(shape), across = size.x + size.y + size.z + 2 * outer;
    double middle = gm_ddot(gm_dsub(low, shape->frame.origin), cast->direction);
    state->skipped = middle > across ? middle - across : 0;
    set_limit(state, cast->length < middle + across ? cast->length : middle + across);
    state->origin = gm_split(gm_dalong(shape->frame.origin, cast->direction, state->skipped));
    gm_dvec reach = gm_dvec_of(reach_along(shape, 0), reach_along(shape, 1), reach_along(shape, 2));
    return (gm_moving_box){gm_vec4_of(state->origin.coarse), gm_vec4_narrow(cast->direction), gm_vec4_narrow(reach), 0,
                           state->limit};
}

bool GM_KERNEL(gm_walk_cast)(const gm_mesh_view *view, const gm_shape_cast *cast, gm_impact *impact)
{
    static gm_ordered_visit *const SEARCH[] = {[GM_SPHERE] = search_sphere,
                                               [GM_CAPSULE] = search_capsule,
                                               [GM_BOX] = search_box,
                                               [GM_CYLINDER] = search_cylinder,
                                               [GM_HULL] = search_hull};
    search state;
    state.view = view;
    state.cast = cast;
    gm_moving_box sweep = near_part(&state);
    if (!(sweep.end > 0))
        return false;
    state.impact = impact;
    state.found = 0;
    state.guess_at = IMPACTS_PER_GUESS;
    state.visit = SEARCH[cast->shape.kind];
    state.length = cast->length;
    state.slack = (float)(1e-4 * gm_least_half_side(&cast->shape));
    set_float_cast(&state.floats, &cast->shape, cast->direction);
    gm_walk_moving_box(view->mesh, &sweep, prune_slots, state.visit, &state);
    return state.found > 0;
}
