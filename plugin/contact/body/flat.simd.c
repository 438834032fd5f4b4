/* The usual case, in which a body is near one plane only. */

#include "contact/body/walks.h"

/* A plane's test costs a pass over the vertices; after this many that miss, the body's tree is the quicker way. */
enum { MAX_MISSES = 6 };

typedef struct search {
    gm_meeting *meeting;
    gm_window window;
    gm_panel floor;
    uint32_t floor_patch, missed_patch;
    int misses;
    bool found;
} search;

/* The hull's rows are about the body's middle. */
static gm_level about_middle(const gm_body *body, gm_level level)
{
    return (gm_level){level.normal, -gm_height(level, body->middle)};
}

static bool cuts_body(const gm_meeting *meeting, gm_level level)
{
    const gm_body *body = meeting->body;
    level = about_middle(body, level);
    gm_wide low = gm_splat(INFINITY), high = -low;
    for (size_t i = 0; i < body->hull.stride; i += GM_LANES) {
        gm_wide height = gm_dot(gm_splat3(level.normal), gm_load3(body->hull.x + i, body->hull.stride));
        low = gm_min(low, height);
        high = gm_max(high, height);
    }
    return gm_any(low <= level.offset + meeting->rounding) && gm_any(high >= level.offset - meeting->rounding);
}

/* False if the face shows that the body is not on a single plane. */
static bool take_face(search *scan, uint32_t face, uint32_t flags)
{
    const gm_meeting *meeting = scan->meeting;
    uint32_t patch = gm_face_patch(flags);
    bool on_floor = patch && patch == scan->floor_patch;
    if (flags & GM_FACE_NEIGHBOUR)
        return false;
    if ((on_floor && (flags & GM_FACE_FLAT_EDGES) == GM_FACE_FLAT_EDGES) || (patch && patch == scan->missed_patch))
        return true;
    gm_panel panel;
    if (!gm_panel_place(meeting, face, &panel))
        return true;
    if (!on_floor && !(scan->found && gm_panels_coplanar(meeting, &scan->floor, &panel))) {
        if (!cuts_body(meeting, panel.plane)) {
            scan->missed_patch = patch;
            return ++scan->misses <= MAX_MISSES;
        }
        if (scan->found)
            return false;
        scan->found = true;
        scan->floor = panel;
        scan->floor_patch = patch;
    }
    gm_aabb box = gm_grown(meeting->body_view->mesh->bounds, 2 * scan->window.margin);
    vec3s ends[2];
    for (int edge = 0; edge < 3; edge++)
        if (!(flags & GM_FACE_FLAT_EDGE(edge)) && gm_panel_edge(&panel, edge, box, ends))
            return false;
    return true;
}

static unsigned cull_slots(void *context, const gm_node *node, unsigned slots)
{
    const search *scan = context;
    for (int i = 0; i < 8 && scan->floor_patch; i += GM_LANES)
        slots &= ~(gm_bits(gm_load_ints(node->patch + i) == (int32_t)scan->floor_patch) << i);
    return slots & gm_window_slots(&scan->window, node);
}

static bool take_packet(void *context, uint32_t packet)
{
    search *scan = context;
    const gm_mesh_view *world = scan->meeting->world;
    for (unsigned lanes = gm_window_lanes(&scan->window, world, packet); lanes;) {
        uint32_t lane = (uint32_t)gm_pop_lane(&lanes);
        if (!take_face(scan, 8 * packet + lane, world->mesh->bvh.packets[packet].flags[lane]))
            return false;
    }
    return true;
}

static void add_sunk_vertices(gm_meeting *meeting, const gm_panel *floor, bool back)
{
    const gm_body *body = meeting->body;
    gm_level plane = gm_level_facing(floor->plane, back), level = about_middle(body, plane);
    gm_meeting_start_plane(meeting, plane.normal);
    for (int i = 0; i < body->hull.count; i += GM_LANES) {
        gm_wide height = gm_heights(level, gm_load3(body->hull.x + i, body->hull.stride));
        for (unsigned lanes = gm_bits((height <= meeting->rounding) & (gm_lane_numbers() < body->hull.count - i));
             lanes;) {
            int lane = gm_pop_lane(&lanes);
            gm_meeting_point(meeting, body->vertices[i + lane], -height[lane], floor->face);
        }
    }
    gm_manifold *manifold = gm_meeting_end_plane(meeting);
    for (gm_contact_point *point = manifold->points; point < manifold->points + manifold->count; point++) {
        uint32_t face = gm_face_at(
            meeting, floor, gm_vec_along(glms_vec3_add(point->position, body->middle), plane.normal, point->depth),
            plane.normal, 0);
        point->face = face == GM_NO_FACE ? floor->face : face;
    }
}

bool GM_KERNEL(gm_meet_flat)(gm_meeting *meeting)
{
    /* A filter can open a hole behind a flat edge. */
    if (meeting->world->allows || meeting->body_view->allows)
        return false;
    search scan = {.meeting = meeting, .window = gm_window_of(meeting, meeting->body_view->mesh->bounds)};
    if (!gm_walk_box(meeting->world->mesh, gm_window_bounds(&scan.window), cull_slots, take_packet, &scan))
        return false;
    if (!scan.found)
        return true;
    float height = gm_height(scan.floor.plane, meeting->body->middle);
    if (!gm_panel_is_one_sided(meeting, &scan.floor))
        add_sunk_vertices(meeting, &scan.floor, height < 0);
    else if (height >= -meeting->world->mesh->thickness)
        add_sunk_vertices(meeting, &scan.floor, false);
    return true;
}
