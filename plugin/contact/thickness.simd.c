/* A one-sided surface is solid for a thickness behind it. A shape is in that solid if its centre is behind the
 * nearest part of the surface. */
#include "bvh/box_walk.h"
#include "contact/contact_query.h"
#include "query/packet_reader.h"
#include "query/query.h"

enum { MAX_TIES = 16 };

/* The nearest faces; several where the nearest point is on an edge or a corner. */
typedef struct search {
    const gm_contact_query *query;
    gm_split_point centre;
    float distance;
    vec3s way; /* from the centre to the surface */
    int count;
    uint32_t faces[MAX_TIES];
    vec3s normals[MAX_TIES];
} search;

static void note_face(search *state, uint32_t face, float distance, vec3s way, vec3s normal)
{
    float tie = state->query->smooth * GM_EXACT_SHARE;
    if (distance < state->distance - tie)
        state->count = 0;
    if (distance < state->distance) {
        state->distance = distance;
        state->way = way;
    }
    if (distance <= state->distance + tie && state->count < MAX_TIES) {
        state->faces[state->count] = face;
        state->normals[state->count++] = normal;
    }
}

GM_INLINE bool visit_packet(void *context, uint32_t number)
{
    search *state = context;
    const gm_packet *packet = &state->query->view->mesh->bvh.packets[number];
    for (int first = 0; first < 8; first += GM_LANES) {
        gm_wide_triangle t = gm_load_face(&state->centre, packet, first);
        gm_wide3 way = gm_closest_on_triangle(t), normal = gm_unit(gm_triangle_normal(t));
        gm_wide distance = gm_sqrt(gm_dot(way, way));
        unsigned lanes = gm_bits((distance <= state->distance + state->query->smooth) &
                                 ~gm_has_bits(packet->flags + first, GM_FACE_PADDING | GM_FACE_THIN));
        for (lanes = gm_allowed_lanes(state->query->view, number, lanes << first) >> first; lanes;) {
            int lane = gm_pop_lane(&lanes);
            note_face(state, number * 8 + (uint32_t)(first + lane), distance[lane], gm_lane3(way, lane),
                      gm_lane3(normal, lane));
        }
    }
    return true;
}

GM_INLINE unsigned cull_slots(void *context, const gm_node *node, unsigned slots)
{
    const search *state = context;
    float reach = state->distance + state->query->smooth;
    unsigned near = 0;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide3 low = gm_load_from(&state->centre, node->low[0] + i),
                 high = gm_load_from(&state->centre, node->high[0] + i);
        gm_wide3 gap = {gm_max3(low.x, -high.x, gm_splat(0)), gm_max3(low.y, -high.y, gm_splat(0)),
                        gm_max3(low.z, -high.z, gm_splat(0))};
        near |= gm_bits(gm_dot(gap, gap) <= reach * reach) << i;
    }
    return slots & near;
}

/* The face to come out through, or -1. Under a valley the way to the surface lies between its faces' normals;
 * beside an open border it does not. */
static int way_out(const search *state)
{
    const gm_mesh *mesh = state->query->view->mesh;
    vec3s sum = gm_vec(0, 0, 0), way = glms_vec3_scale(state->way, 1 / (state->distance + GM_TINY_LENGTH));
    float spread = 1;
    int best = 0;
    for (int i = 0; i < state->count; i++) {
        if (gm_face_flags(mesh, state->faces[i]) & GM_FACE_TWIN)
            return -1;
        sum = glms_vec3_add(sum, state->normals[i]);
        if (glms_vec3_dot(way, state->normals[i]) > glms_vec3_dot(way, state->normals[best]))
            best = i;
        for (int k = 0; k < i; k++)
            spread = gm_minf(spread, glms_vec3_dot(state->normals[i], state->normals[k]));
    }
    if (!state->count || glms_vec3_dot(way, state->normals[best]) <= 0 || glms_vec3_dot(way, sum) < 0)
        return -1;
    return glms_vec3_dot(way, state->normals[best]) >= spread - GM_ANGLE_TOLERANCE ? best : -1;
}

void GM_KERNEL(gm_add_thickness_contacts)(gm_contact_query *query)
{
    const gm_mesh *mesh = query->view->mesh;
    const gm_convex *shape = query->shape;
    gm_dvec centre = gm_point_out_of(&shape->frame, gm_widen(shape->centre));
    search state = {query, gm_split(centre), mesh->thickness, .count = 0};
    gm_closest closest = {.distance = mesh->thickness};
    if (!GM_KERNEL(gm_find_closest)(query->view, centre, &closest))
        return;
    state.distance = (float)closest.distance + query->smooth;
    float reach = state.distance + query->smooth;
    gm_aabb box = {glms_vec3_subs(state.centre.coarse, reach), glms_vec3_adds(state.centre.coarse, reach)};
    gm_walk_box(mesh, box, cull_slots, visit_packet, &state);
    int out = way_out(&state);
    if (out < 0 || query->manifolds->count == GM_MAX_MANIFOLDS)
        return;
    uint32_t face = state.faces[out];
    gm_plane plane = gm_plane_of_face(query, face, gm_face_flags(mesh, face));
    if (gm_ddot(gm_direction_out_of(&shape->frame, plane.normal), gm_widen(state.normals[out])) < 0)
        plane = (gm_plane){gm_dscale(plane.normal, -1), -plane.offset};
    gm_point_buffer corners;
    gm_start_points(&corners, gm_narrow(plane.normal), GM_POINT_SPACING * query->smooth);
    query->ops->support_points(shape, (float)plane.offset, &corners);
    gm_reduce_points(&corners);
    gm_manifold *manifold = &query->manifolds->items[query->manifolds->count++];
    manifold->normal = plane.normal;
    manifold->count = corners.count;
    for (int i = 0; i < corners.count; i++) {
        manifold->points[i] = corners.points[i];
        manifold->points[i].face = face;
    }
}
