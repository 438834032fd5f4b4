/* The usual case: a body on a floor, with no edge of the world in its bounds. Its vertices behind that plane are then
 * the contacts, as they would be piece by piece, and a finely cut body is many times as quick this way. */
#include "contact/body/meet.h"
#include "contact/body/mesh_query.h"

/* Each other plane costs a search of the body. After this many that miss it, listing the pairs of faces is quicker. */
enum { MOST_MISSES = 6 };

typedef struct search {
    const gm_mesh_query *query;
    gm_window window;
    gm_world_face floor;
    uint32_t floor_patch, missed_patch;
    int misses;
    bool found;
} search;

/* A search for the body's vertices behind a plane, or within rounding of it. */
typedef struct sinking {
    const gm_mesh_query *query;
    gm_float_plane plane;
    gm_point_buffer *points; /* NULL to stop at the first */
} sinking;

GM_INLINE unsigned cull_body(void *context, const gm_node *node, unsigned slots)
{
    const sinking *sunk = context;
    unsigned kept = 0;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide_box box = gm_slot_boxes(node, i);
        kept |= gm_bits(gm_heights(sunk->plane, box.middle) - gm_reach_along(box.half, sunk->plane.normal) <=
                        2 * sunk->query->rounding)
                << i;
    }
    return slots & kept;
}

GM_INLINE bool visit_body_packet(void *context, uint32_t index)
{
    const sinking *sunk = context;
    const gm_mesh_query *query = sunk->query;
    const gm_packet *packet = &query->body_view->mesh->bvh.packets[index];
    for (int corner = 0; corner < 3; corner++) {
        unsigned lanes = 0;
        for (int i = 0; i < 8; i += GM_LANES)
            lanes |= gm_bits(gm_heights(sunk->plane, gm_load3(packet->corner[corner][0] + i, 8)) <= query->rounding)
                     << i;
        for (lanes &= gm_lanes_without(packet, GM_FACE_PADDING | GM_FACE_NEIGHBOUR); lanes;) {
            if (!sunk->points)
                return false;
            /* A vertex is a corner of several faces, and counts for the first of them. */
            uint32_t face = 8 * index + (uint32_t)gm_pop_lane(&lanes), vertex = query->body->faces[face].vertex[corner];
            vec3s point = query->body->vertices[vertex];
            if (query->body->links[query->body->first_link[vertex]].face == face)
                gm_add_point(sunk->points, (gm_contact_point){.position = glms_vec3_sub(point, query->body->middle),
                                                              .depth = -gm_height(sunk->plane, point)});
        }
    }
    return true;
}

/* False if it stopped at one. */
static bool find_sunk_vertices(const gm_mesh_query *query, gm_float_plane plane, gm_point_buffer *points)
{
    const gm_mesh *mesh = query->body_view->mesh;
    return gm_walk_box(mesh, mesh->bounds, cull_body, visit_body_packet, &(sinking){query, plane, points});
}

static gm_float_plane facing_body(const gm_mesh_query *query, gm_float_plane plane)
{
    return gm_height(plane, query->body->middle) < 0 ? gm_reversed(plane) : plane;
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
    if (!on_floor && !(scan->found && are_coplanar(query, scan->floor.plane, placed.plane))) {
        if (find_sunk_vertices(query, facing_body(query, placed.plane), NULL)) {
            scan->missed_patch = patch;
            return ++scan->misses <= MOST_MISSES;
        }
        if (scan->found)
            return false;
        scan->found = true;
        scan->floor = placed;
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

bool GM_KERNEL(gm_collide_one_plane)(const gm_mesh_query *query, gm_manifold_set *manifolds)
{
    /* A filter can open a hole behind a flat edge. */
    if (query->world->allows || query->body_view->allows)
        return false;
    const gm_mesh *world = query->world->mesh;
    search scan = {query, .window = gm_window_at(world, &query->frame, query->body_view->mesh->bounds, query->smooth)};
    if (!gm_walk_box(world, gm_window_bounds(&scan.window), cull_world, visit_world_packet, &scan))
        return false;
    if (!scan.found)
        return true;
    gm_float_plane plane = scan.floor.plane;
    if (!world->one_sided || (gm_face_flags(world, scan.floor.face) & GM_FACE_TWIN))
        plane = facing_body(query, plane);
    else if (gm_height(plane, query->body->middle) < -world->thickness)
        return true;
    gm_point_buffer points;
    gm_start_points(&points, plane.normal, GM_POINT_SPACING * query->smooth);
    find_sunk_vertices(query, plane, &points);
    gm_manifold *manifold = manifolds->items;
    gm_set_manifold(manifold, &points, gm_dunit(gm_widen(plane.normal)));
    manifolds->count = manifold->count > 0;
    for (gm_contact_point *point = manifold->points; point < manifold->points + manifold->count; point++) {
        gm_dvec sunk = gm_widen(glms_vec3_add(point->position, query->body->middle));
        uint32_t face = gm_world_face_at(query, gm_dalong(sunk, manifold->normal, point->depth), manifold->normal);
        point->face = face == GM_NO_FACE ? scan.floor.face : face;
    }
    return true;
}
