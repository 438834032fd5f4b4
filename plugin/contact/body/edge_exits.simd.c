/* Exits past the world's edges and corners: an edge across a ridge of the body, or a corner under one of its faces.
 *
 * Where the surfaces form a valley, the shortest way out can end just beyond both features that make it.
 * So a witness may overhang its feature by as much as the exit is long. */
#include "contact/body/walks.h"

typedef struct search {
    gm_meeting *meeting;
    gm_window window;
    gm_aabb box;
    float shortest, longest;
    gm_panel panel;
    vec3s start, along; /* the edge's part in the box, and its unit direction */
    float length;
    vec3s inward;    /* from the edge into its panel */
    vec3s next_edge; /* the unit direction of the panel's other edge at `start` */
    bool has_corner; /* `start` is a corner that is not flat */
    vec3s across[2]; /* square to the edge and to each other */
} search;

static void add_exit(search *scan, vec3s normal, float depth, vec3s witness)
{
    gm_meeting *meeting = scan->meeting;
    if (gm_panel_is_one_sided(meeting, &scan->panel) && glms_vec3_dot(normal, scan->panel.plane.normal) < 0)
        return;
    /* Along the panel's own normal, a seam would not rise. */
    float lean = gm_maxf(0, GM_REAL_SLOPE + glms_vec3_dot(normal, scan->inward));
    gm_exit *exit = GM_ARRAY_PUSH(meeting->exits);
    if (exit)
        *exit = (gm_exit){.plane = {normal, glms_vec3_dot(normal, witness)},
                          .depth = depth,
                          .witness = witness,
                          .lookout = gm_vec_along(normal, scan->inward, -lean),
                          .face = scan->panel.face,
                          .kind = GM_EXIT_UNCHECKED,
                          .exact = true};
}

/* Rounding lets a face seem to lean by this much. */
#define LEAN (4 * GM_SMOOTH_SLOPE)

static bool wing_is_in_front(const gm_meeting *meeting, uint32_t wing, vec3s on_ridge, vec3s normal)
{
    if (wing == GM_NO_VERTEX)
        return true;
    return glms_vec3_dot(normal, glms_vec3_sub(meeting->body->vertices[wing], on_ridge)) >= -meeting->rounding;
}

/* Whether an exit is against a direction along which the features overlap by `depth`. If they only just touch,
 * that sign is rounding, and the side that their faces lean to decides. */
GM_INLINE gm_mask is_back(const search *scan, gm_wide depth, gm_wide lean)
{
    return gm_select(gm_abs(depth) > scan->meeting->rounding, depth, lean) < 0;
}

/* The world's edge across edge number `edge` of the faces in `lanes`, which runs from `a` to `b`. */
GM_INLINE void cross_ridges(search *scan, uint32_t first_face, unsigned lanes, int edge, gm_wide3 a, gm_wide3 b,
                            gm_wide3 apex)
{
    gm_wide3 along = gm_splat3(scan->along), ridge = gm_sub(b, a), gap = gm_sub(gm_splat3(scan->start), a);
    gm_wide3 normal = gm_cross(along, ridge);
    gm_wide square = gm_dot(normal, normal), ridge_square = gm_dot(ridge, ridge), scale = 1 / gm_sqrt(square);
    gm_wide depth = gm_dot(normal, gap) * scale;
    gm_mask back = is_back(scan, depth, gm_dot(normal, gm_sub(gm_unit(gm_sub(apex, a)), gm_splat3(scan->inward))));
    normal = gm_scale(normal, gm_negate_if(back, scale));
    depth = gm_abs(depth);
    gm_wide shared = gm_dot(along, ridge), gap_along = gm_dot(gap, along);
    gm_wide on_ridge = (gm_dot(gap, ridge) - shared * gap_along) / square, on_edge = on_ridge * shared - gap_along;
    gm_wide overhang =
        gm_max(gm_max(-on_ridge, on_ridge - 1) * gm_sqrt(ridge_square), gm_max(-on_edge, on_edge - scan->length));
    lanes &= gm_bits((square > 1e-6f * ridge_square) & (depth >= scan->shortest) & (depth <= scan->longest) &
                     (overhang <= depth + scan->meeting->rounding) & (gm_dot(normal, gm_splat3(scan->inward)) <= LEAN) &
                     (gm_dot(normal, gm_sub(apex, a)) >= -scan->meeting->rounding));
    while (lanes) {
        int lane = gm_pop_lane(&lanes);
        const gm_body_face *face = &scan->meeting->body->faces[first_face + (uint32_t)lane];
        vec3s up = gm_lane3(normal, lane);
        if ((face->owned >> edge & 1) && wing_is_in_front(scan->meeting, face->wing[edge], gm_lane3(a, lane), up))
            add_exit(scan, up, depth[lane],
                     gm_vec_along(scan->start, scan->along, glm_clamp(on_edge[lane], 0, scan->length)));
    }
}

GM_INLINE void press_faces(search *scan, unsigned lanes, gm_wide_triangle t)
{
    gm_wide3 corner = gm_splat3(scan->start), front = gm_unit(gm_triangle_normal(t));
    gm_wide height = gm_dot(front, gm_sub(corner, t.a)), depth = gm_abs(height);
    gm_mask back = is_back(scan, height, -gm_dot(front, gm_splat3(glms_vec3_add(scan->along, scan->next_edge))));
    gm_wide3 normal = gm_negate3_if(back, front);
    lanes &= gm_bits((depth >= scan->shortest) & (depth <= scan->longest) &
                     (gm_negate_if(back, gm_splat(scan->meeting->body->outward)) <= 0) &
                     (gm_dot(normal, gm_splat3(scan->along)) <= LEAN) &
                     (gm_dot(normal, gm_splat3(scan->next_edge)) <= LEAN) & (gm_dot(front, front) > 0.5f));
    if (!lanes)
        return;
    gm_wide3 nearest =
        gm_closest_on_triangle((gm_wide_triangle){gm_sub(t.a, corner), gm_sub(t.b, corner), gm_sub(t.c, corner)});
    for (lanes &= gm_bits(gm_dot(nearest, nearest) <= 2 * depth * depth); lanes;) {
        int lane = gm_pop_lane(&lanes);
        add_exit(scan, gm_lane3(normal, lane), depth[lane], scan->start);
    }
}

GM_INLINE unsigned cull_body(void *context, const gm_node *node, unsigned slots)
{
    const search *scan = context;
    unsigned kept = 0;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide_box box = gm_slot_boxes(node, i);
        gm_wide3 gap = gm_sub(box.middle, gm_splat3(scan->start));
        gm_wide first = gm_abs(gm_dot(gap, gm_splat3(scan->across[0]))) - gm_reach_along(box.half, scan->across[0]);
        gm_wide second = gm_abs(gm_dot(gap, gm_splat3(scan->across[1]))) - gm_reach_along(box.half, scan->across[1]);
        kept |= gm_bits(gm_max(first, second) <= scan->longest) << i;
    }
    return slots & kept;
}

GM_INLINE bool take_body_packet(void *context, uint32_t index)
{
    search *scan = context;
    const gm_mesh_view *view = scan->meeting->body_view;
    const gm_packet *packet = &view->mesh->bvh.packets[index];
    unsigned own = gm_own_lanes(view, index, 0xff);
    /* Each kind in turn for the whole packet, so that the order is the same at every width. */
    for (int edge = 0; edge < 3; edge++)
        for (int i = 0; i < 8; i += GM_LANES)
            cross_ridges(scan, 8 * index + (uint32_t)i, own >> i, edge, gm_load3(packet->corner[edge][0] + i, 8),
                         gm_load3(packet->corner[gm_next_corner(edge)][0] + i, 8),
                         gm_load3(packet->corner[gm_previous_corner(edge)][0] + i, 8));
    for (int i = 0; i < 8 && scan->has_corner; i += GM_LANES)
        press_faces(scan, own >> i, gm_packet_faces(packet, i));
    return true;
}

static vec3s direction_from(gm_dvec from, gm_dvec to)
{
    gm_dvec step = gm_dsub(to, from);
    return gm_narrow(gm_dscale(step, 1 / gm_dlength(step)));
}

static void take_edge(search *scan, int edge)
{
    const gm_panel *panel = &scan->panel;
    vec3s ends[2];
    if (!gm_panel_edge(panel, edge, scan->box, ends))
        return;
    scan->start = ends[0];
    scan->along = direction_from(panel->corners[edge], panel->corners[gm_next_corner(edge)]);
    scan->length = glms_vec3_distance(ends[0], ends[1]);
    scan->across[0] = scan->inward = panel->sides[edge].normal;
    scan->across[1] = panel->plane.normal;
    scan->next_edge = direction_from(panel->corners[edge], panel->corners[gm_previous_corner(edge)]);
    scan->has_corner = glms_vec3_eqv(ends[0], gm_narrow(panel->corners[edge]));
    gm_aabb box = {gm_vec_min(ends[0], ends[1]), gm_vec_max(ends[0], ends[1])};
    gm_body_packets(scan->meeting, gm_grown(box, scan->longest), cull_body, take_body_packet, scan);
}

static unsigned cull_world(void *context, const gm_node *node, unsigned slots)
{
    const search *scan = context;
    for (int i = 0; i < 8 && !scan->meeting->world->allows; i += GM_LANES)
        slots &= ~(gm_bits(gm_load_ints(node->patch + i) != 0) << i);
    return slots & gm_window_slots(&scan->window, node);
}

static bool take_world_packet(void *context, uint32_t packet)
{
    search *scan = context;
    const gm_meeting *meeting = scan->meeting;
    for (unsigned lanes = gm_window_lanes(&scan->window, meeting->world, packet); lanes;) {
        uint32_t lane = (uint32_t)gm_pop_lane(&lanes);
        unsigned edges = gm_open_edges(meeting, meeting->world->mesh->bvh.packets[packet].flags[lane]);
        if (edges && gm_panel_place(meeting, 8 * packet + lane, &scan->panel))
            while (edges)
                take_edge(scan, gm_pop_lane(&edges));
    }
    return true;
}

void GM_KERNEL(gm_find_edge_exits)(gm_meeting *meeting, gm_aabb box, float shortest, float longest)
{
    search scan = {.meeting = meeting, .box = gm_grown(box, longest), .shortest = shortest, .longest = longest};
    scan.window = gm_window_of(meeting, scan.box);
    gm_walk_box(meeting->world->mesh, gm_window_bounds(&scan.window), cull_world, take_world_packet, &scan);
}
