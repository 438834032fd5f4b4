/* The usual case: a body on a floor, with no edge of the world in its bounds. A plane cannot tell it from its hull,
 * which is many times as quick to collide as its pieces. */
#include "contact/body/meet.h"
#include "contact/body/mesh_query.h"

/* Each other plane costs a search of the body. After this many that miss it, listing the pairs of faces is quicker. */
enum { MOST_MISSES = 6 };

typedef struct search {
    const gm_mesh_query *query;
    gm_window window;
    gm_float_plane floor;
    uint32_t floor_patch, missed_patch;
    int misses;
    bool found;
} search;

static bool crosses(const gm_mesh_query *query, gm_float_plane plane)
{
    plane = gm_height(plane, query->body->inside) < 0 ? gm_reversed(plane) : plane;
    gm_half_space solid = {{gm_widen(plane.normal), plane.offset}, query->rounding, SIZE_MAX};
    return GM_KERNEL(gm_meet_plane)(query->body_view, solid, NULL);
}

static bool are_coplanar(const gm_mesh_query *query, gm_float_plane a, gm_float_plane b)
{
    b = glms_vec3_dot(a.normal, b.normal) < 0 && !query->world->mesh->one_sided ? gm_reversed(b) : b;
    return glms_vec3_distance2(a.normal, b.normal) <= GM_SMOOTH_SLOPE * GM_SMOOTH_SLOPE &&
           fabsf(gm_height(a, query->body->middle) - gm_height(b, query->body->middle)) <= query->smooth;
}

/* A slab test. */
static bool edge_enters(gm_dvec from, gm_dvec to, gm_aabb box)
{
    double first = 0, last = 1;
    for (int axis = 0; axis < 3; axis++) {
        double rate = 1 / (to.raw[axis] != from.raw[axis] ? to.raw[axis] - from.raw[axis] : GM_TINY);
        double low = (box.low.raw[axis] - from.raw[axis]) * rate, high = (box.high.raw[axis] - from.raw[axis]) * rate;
        double in = low < high ? low : high, out = low < high ? high : low;
        first = in > first ? in : first;
        last = out < last ? out : last;
    }
    return first < last;
}

/* False if the face shows that the body is not on a single plane. */
static bool take_face(search *scan, uint32_t face)
{
    const gm_mesh_query *query = scan->query;
    uint32_t flags = gm_face_flags(query->world->mesh, face), patch = gm_face_patch(flags);
    bool on_floor = patch && patch == scan->floor_patch;
    if (flags & GM_FACE_NEIGHBOUR)
        return false;
    if ((on_floor && (flags & GM_FACE_FLAT_EDGES) == GM_FACE_FLAT_EDGES) || (patch && patch == scan->missed_patch))
        return true;
    gm_world_face placed;
    if (!gm_place_world_face(query, face, &placed))
        return true;
    if (!on_floor && !(scan->found && are_coplanar(query, scan->floor, placed.plane))) {
        if (!crosses(query, placed.plane)) {
            scan->missed_patch = patch;
            return ++scan->misses <= MOST_MISSES;
        }
        if (scan->found)
            return false;
        scan->found = true;
        scan->floor = placed.plane;
        scan->floor_patch = patch;
    }
    gm_aabb box = gm_grown(query->body_view->mesh->bounds, 2 * scan->window.margin);
    for (int edge = 0; edge < 3; edge++)
        if (!(flags & GM_FACE_FLAT_EDGE(edge)) &&
            edge_enters(placed.corners[edge], placed.corners[(edge + 1) % 3], box))
            return false;
    return true;
}

static unsigned cull_world(void *context, const gm_node *node, unsigned slots)
{
    const search *scan = context;
    for (int i = 0; i < 8 && scan->floor_patch; i += GM_LANES)
        slots &= ~(gm_bits(gm_load_ints(node->patch + i) == (int32_t)scan->floor_patch) << i);
    return slots & gm_window_slots(&scan->window, node);
}

static bool visit_world_packet(void *context, uint32_t packet)
{
    search *scan = context;
    for (unsigned lanes = gm_window_lanes(&scan->window, scan->query->world, packet); lanes;)
        if (!take_face(scan, 8 * packet + (uint32_t)gm_pop_lane(&lanes)))
            return false;
    return true;
}

gm_planes_met GM_KERNEL(gm_count_planes)(const gm_mesh_query *query)
{
    /* A filter can open a hole behind a flat edge. */
    if (query->world->allows || query->body_view->allows)
        return GM_MANY_PLANES;
    const gm_mesh *world = query->world->mesh;
    search scan = {query, .window = gm_window_at(world, &query->frame, query->body_view->mesh->bounds, query->smooth)};
    if (!gm_walk_box(world, gm_window_bounds(&scan.window), cull_world, visit_world_packet, &scan))
        return GM_MANY_PLANES;
    return scan.found ? GM_ONE_PLANE : GM_NO_PLANE;
}
