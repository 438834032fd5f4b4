/* Each near face's shortest escape. Most faces end up under another's plane, so it is found only when needed. */
#include "contact/touch.h"

GM_INLINE void store3(float (*rows)[GM_NEAR_ROW], int first, gm_wide3 value)
{
    gm_store(rows[0] + first, value.x);
    gm_store(rows[1] + first, value.y);
    gm_store(rows[2] + first, value.z);
}

GM_INLINE gm_wide3 tidy_corner(gm_near *near, int corner, int first, gm_mask live)
{
    gm_wide3 point = gm_keep3(live, gm_load3(near->corner[corner][0] + first, GM_NEAR_ROW));
    store3(near->corner[corner], first, point);
    return point;
}

GM_INLINE void first_escapes(gm_touch *touch, int first, bool is_sphere)
{
    const gm_shape *shape = touch->shape;
    gm_near *near = &touch->near;
    gm_mask live = gm_lanes_before(first, touch->count), state;
    gm_mask info = (gm_load_ints(near->info + first) & live) | (~live & GM_FACE_FLAT_EDGES);
    gm_wide_triangle t = {tidy_corner(near, 0, first, live), tidy_corner(near, 1, first, live),
                          tidy_corner(near, 2, first, live)};
    gm_store_ints(near->info + first, info);
    gm_wide3 normal = gm_triangle_normal(t), lowest;
    gm_escape escape;
    if (is_sphere) {
        escape = gm_sphere_escape(shape->radius, t, normal);
        state = GM_EXACT | (escape.by_face & GM_BY_FACE);
    } else {
        gm_store(near->slack + first, gm_slack(touch, t));
        escape = gm_face_escape(shape, t, gm_unit(normal), &lowest);
        gm_wide3 crossing = gm_crossing(shape, escape.axis, gm_dot(escape.axis, t.a), lowest),
                 way = gm_sub(crossing, lowest);
        state = gm_over_triangle(t, normal, crossing) & ((info & GM_FACE_THIN) == 0) & GM_PIERCED;
        store3(near->crossing, first, crossing);
        gm_store(near->doubt + first, 2 * gm_dot(way, way));
    }
    live &= escape.depth >= gm_least_depth(touch);
    gm_wide rank =
        gm_rank(touch, escape.depth, escape.by_face, info) + gm_keep(state == GM_PIERCED, gm_splat(4 * touch->radius));
    store3(near->axis, first, escape.axis);
    gm_store(near->depth + first, escape.depth);
    gm_store(near->rank + first, gm_select(live, rank, gm_splat(-1)));
    gm_store_ints(near->state + first, (state & live) | (~live & GM_DISMISSED));
}

void GM_KERNEL(gm_first_escapes)(gm_touch *touch)
{
    int end = (touch->count + 7) & ~7;
    if (touch->shape->kind == GM_SHAPE_SPHERE)
        for (int first = 0; first < end; first += GM_LANES)
            first_escapes(touch, first, true);
    else
        for (int first = 0; first < end; first += GM_LANES)
            first_escapes(touch, first, false);
}

/* Replaces the bounds of a group's `lanes` with their shortest escapes. */
static gm_escape refine_group(gm_touch *touch, int first, gm_mask lanes)
{
    gm_near *near = &touch->near;
    gm_wide_triangle faces = gm_near_faces(near, first);
    gm_escape escape = {gm_near_axes(near, first), gm_load(near->depth + first), lanes};
    touch->rules->escape(touch->shape, &faces, gm_bits(lanes), &escape);
    gm_blend(near->axis[0] + first, lanes, escape.axis.x);
    gm_blend(near->axis[1] + first, lanes, escape.axis.y);
    gm_blend(near->axis[2] + first, lanes, escape.axis.z);
    gm_blend(near->depth + first, lanes, escape.depth);
    gm_blend(near->rank + first, lanes, gm_rank(touch, escape.depth, escape.by_face, gm_load_ints(near->info + first)));
    gm_store_ints(near->state + first,
                  (gm_load_ints(near->state + first) & ~lanes) | (lanes & (GM_EXACT | (escape.by_face & GM_BY_FACE))));
    gm_close(near, first, lanes & ~(escape.depth >= gm_least_depth(touch)), GM_DISMISSED);
    return escape;
}

GM_INLINE gm_mask unrefined(const gm_touch *touch, int first)
{
    return ~gm_has(touch->near.state + first, GM_EXACT | GM_CLOSED | GM_PIERCED) & gm_lanes_before(first, touch->count);
}

/* A hull's escapes come one at a time, so each one found is tried on the other faces, to bound or dismiss them. */
static void refine_one(gm_touch *touch, int face)
{
    gm_near *near = &touch->near;
    int lane = face % GM_LANES;
    gm_escape escape = refine_group(touch, face - lane, gm_mask_of(1u << lane));
    gm_wide3 up = gm_splat3(gm_lane3(escape.axis, lane));
    float lowest = gm_triangle_top(gm_near_faces(near, face - lane), up)[lane] - escape.depth[lane];
    for (int first = 0; first < touch->count; first += GM_LANES) {
        gm_mask open = unrefined(touch, first);
        gm_wide bound = gm_triangle_top(gm_near_faces(near, first), up) - lowest;
        gm_wide rank = gm_rank(touch, bound, gm_mask_of(0), gm_load_ints(near->info + first));
        gm_blend(near->rank + first, open, gm_min(rank, gm_load(near->rank + first)));
        gm_close(near, first, open & (bound < gm_least_depth(touch)), GM_DISMISSED);
    }
}

/* A pierced face needs no other axis tried than its normal, unless a real edge is nearer than the shape is deep. */
static void review_pierced(gm_touch *touch, int face)
{
    gm_near *near = &touch->near;
    gm_wide3 crossing = gm_splat3(gm_vec(near->crossing[0][face], near->crossing[1][face], near->crossing[2][face]));
    float reach = near->doubt[face];
    gm_mask doubt = {0};
    for (int first = 0; first < touch->count; first += GM_LANES) {
        gm_wide_triangle t = gm_near_faces(near, first);
        gm_wide3 corner[4] = {gm_sub(t.a, crossing), gm_sub(t.b, crossing), gm_sub(t.c, crossing),
                              gm_sub(t.a, crossing)};
#pragma GCC unroll 3
        for (int from = 0; from < 3; from++) {
            gm_wide3 closest = gm_closest_on_edge(corner[from], corner[from + 1]);
            doubt |= (gm_dot(closest, closest) < reach) & ~gm_has(near->info + first, GM_FACE_FLAT_EDGE(from));
        }
    }
    if (gm_any(doubt)) {
        near->state[face] = 0;
        near->rank[face] = near->depth[face] + 3 * touch->smooth;
    } else {
        near->state[face] = GM_EXACT | GM_BY_FACE;
    }
}

void GM_KERNEL(gm_refine)(gm_touch *touch, int face)
{
    if (touch->near.state[face] & GM_PIERCED) {
        review_pierced(touch, face);
    } else if (touch->shape->kind == GM_SHAPE_HULL) {
        refine_one(touch, face);
    } else {
        for (int first = 0; first < touch->count; first += GM_LANES) {
            gm_mask lanes = unrefined(touch, first);
            if (gm_any(lanes))
                refine_group(touch, first, lanes);
        }
    }
}
