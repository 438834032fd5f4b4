/* Finds where the two surfaces cross: one world face against eight of the body's at a time. */
#include "contact/body/meet.h"
#include "contact/body/walks.h"

typedef struct search {
    gm_meeting *meeting;
    gm_window window;
    gm_panel panel;
    gm_level blade; /* its plane, moved towards the body's middle by half of what counts as touching */
    bool listed;    /* the panel is the last of the meeting's */
} search;

static bool stop(void *context, uint32_t packet)
{
    (void)context, (void)packet;
    return false;
}

/* Drops small slots that lie in the body's bounds but away from its surface. */
static unsigned cull_world(void *context, const gm_node *node, unsigned slots)
{
    const search *scan = context;
    const gm_meeting *meeting = scan->meeting;
    slots &= gm_window_slots(&scan->window, node);
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide_box boxes = gm_slots_in_window(&scan->window, node, i);
        gm_mask small = gm_dot(boxes.half, boxes.half) < 0.25f * meeting->radius * meeting->radius;
        for (unsigned lanes = gm_bits(small) & slots >> i; lanes;) {
            int lane = gm_pop_lane(&lanes);
            vec3s middle = glms_vec3_add(gm_lane3(boxes.middle, lane), scan->window.body_middle);
            vec3s half = glms_vec3_adds(gm_lane3(boxes.half, lane), scan->window.margin);
            gm_aabb box = {glms_vec3_sub(middle, half), glms_vec3_add(middle, half)};
            if (gm_body_packets(meeting, box, NULL, stop, NULL))
                slots &= ~(1u << (i + lane));
        }
    }
    return slots;
}

GM_INLINE unsigned cull_body(void *context, const gm_node *node, unsigned slots)
{
    const search *scan = context;
    const gm_panel *panel = &scan->panel;
    float slack = scan->meeting->rounding;
    unsigned kept = 0;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide_box box = gm_slot_boxes(node, i);
        gm_mask near =
            gm_abs(gm_heights(scan->blade, box.middle)) - gm_reach_along(box.half, panel->plane.normal) <= slack;
        for (int side = 0; side < 3; side++)
            near &= gm_heights(panel->sides[side], box.middle) + gm_reach_along(box.half, panel->sides[side].normal) >=
                    -slack;
        kept |= gm_bits(near) << i;
    }
    return slots & kept;
}

GM_INLINE gm_wide3 crossing_of(gm_wide3 from, gm_wide3 to, gm_wide from_height, gm_wide to_height)
{
    return gm_along(from, gm_sub(to, from), from_height / (from_height - to_height));
}

/* Returns the lanes whose faces cross the panel, and the ends of each cut. */
GM_INLINE unsigned cut_faces(const gm_panel *panel, gm_level plane, gm_wide_triangle t, gm_wide3 ends[2])
{
    gm_wide a = gm_heights(plane, t.a), b = gm_heights(plane, t.b), c = gm_heights(plane, t.c);
    gm_mask across_ab = (a > 0) ^ (b > 0), across_bc = (b > 0) ^ (c > 0), across_ca = (c > 0) ^ (a > 0);
    gm_mask crosses = across_ab | across_bc;
    if (!gm_any(crosses))
        return 0;
    gm_wide3 on_bc = crossing_of(t.b, t.c, b, c);
    gm_wide3 from = gm_select3(across_ab, crossing_of(t.a, t.b, a, b), on_bc);
    gm_wide3 to = gm_select3(across_ca, crossing_of(t.c, t.a, c, a), on_bc);
    gm_wide first = gm_splat(0), last = gm_splat(1);
    for (int side = 0; side < 3; side++) {
        gm_wide start = gm_heights(panel->sides[side], from), end = gm_heights(panel->sides[side], to);
        gm_wide at = start / (start - end);
        crosses &= (start >= 0) | (end >= 0);
        first = gm_select(start < 0, gm_max(first, at), first);
        last = gm_select(end < 0, gm_min(last, at), last);
    }
    ends[0] = gm_along(from, gm_sub(to, from), first);
    ends[1] = gm_along(from, gm_sub(to, from), last);
    return gm_bits(crosses & (first <= last));
}

static bool list_panel(search *scan)
{
    gm_meeting *meeting = scan->meeting;
    gm_panel *panel = GM_ARRAY_PUSH(meeting->panels);
    if (!panel)
        return false;
    *panel = scan->panel;
    uint32_t group = 0;
    for (const gm_panel *other = meeting->panels.items; other != panel; other++, group++)
        if (other->group == group && gm_panels_coplanar(meeting, other, panel))
            break;
    panel->group = group;
    return scan->listed = true;
}

GM_INLINE bool cut_packet(void *context, uint32_t index)
{
    search *scan = context;
    gm_meeting *meeting = scan->meeting;
    const gm_packet *packet = &meeting->body_view->mesh->bvh.packets[index];
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide3 ends[2];
        unsigned lanes = cut_faces(&scan->panel, scan->blade, gm_packet_faces(packet, i), ends);
        for (lanes = gm_own_lanes(meeting->body_view, index, lanes << i) >> i; lanes;) {
            int lane = gm_pop_lane(&lanes);
            gm_cut *cut = scan->listed || list_panel(scan) ? GM_ARRAY_PUSH(meeting->cuts) : NULL;
            if (!cut)
                return false;
            *cut = (gm_cut){.ends = {gm_lane3(ends[0], lane), gm_lane3(ends[1], lane)},
                            .panel = meeting->panels.count - 1,
                            .body_face = 8 * index + (uint32_t)(i + lane)};
        }
    }
    return true;
}

static bool cut_world_packet(void *context, uint32_t packet)
{
    search *scan = context;
    const gm_meeting *meeting = scan->meeting;
    for (unsigned lanes = gm_window_lanes(&scan->window, meeting->world, packet); lanes;) {
        if (!gm_panel_place(meeting, 8 * packet + (uint32_t)gm_pop_lane(&lanes), &scan->panel))
            continue;
        const gm_dvec *corners = scan->panel.corners;
        vec3s a = gm_narrow(corners[0]), b = gm_narrow(corners[1]), c = gm_narrow(corners[2]);
        gm_aabb box = {gm_vec_min(gm_vec_min(a, b), c), gm_vec_max(gm_vec_max(a, b), c)};
        scan->listed = false;
        scan->blade = scan->panel.plane;
        scan->blade.offset += copysignf(meeting->rounding / 2, gm_height(scan->blade, meeting->body->middle));
        if (!gm_body_packets(meeting, gm_grown(box, meeting->smooth), cull_body, cut_packet, scan))
            return false;
    }
    return true;
}

void GM_KERNEL(gm_find_cuts)(gm_meeting *meeting)
{
    search scan = {.meeting = meeting, .window = gm_window_of(meeting, meeting->body_view->mesh->bounds)};
    gm_walk_box(meeting->world->mesh, gm_window_bounds(&scan.window), cull_world, cut_world_packet, &scan);
}

typedef struct glance {
    gm_window window;
    gm_mesh_view world;
} glance;

static unsigned cull_far(void *context, const gm_node *node, unsigned slots)
{
    return slots & gm_window_slots(&((const glance *)context)->window, node);
}

static bool is_clear(void *context, uint32_t packet)
{
    const glance *look = context;
    return !gm_window_lanes(&look->window, &look->world, packet);
}

bool GM_KERNEL(gm_world_is_near)(const gm_mesh *world, const gm_frame *frame, gm_aabb box)
{
    glance look = {gm_window_at(world, frame, box, world->thickness), {world, NULL}};
    return !gm_walk_box(world, gm_window_bounds(&look.window), cull_far, is_clear, &look);
}
