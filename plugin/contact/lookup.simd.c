/* Finds the faces through one point in the mesh itself. The near faces cannot answer for a point outside the shape, as
 * whether they reach it depends on how the surface was cut. */
#include "bvh/box_walk.h"
#include "contact/cull.h"
#include "query/packet_reader.h"

typedef struct lookup {
    const gm_contact_query *query;
    gm_split_point point;
    vec3s centre, up; /* the shape's centre as seen from the point; both along the mesh's axes */
    bool must_rise;
    uint32_t face;
} lookup;

GM_INLINE bool visit_packet(void *context, uint32_t number)
{
    lookup *state = context;
    const gm_contact_query *query = state->query;
    const gm_packet *packet = &query->view->mesh->bvh.packets[number];
    unsigned lanes = 0;
    for (int first = 0; first < 8; first += GM_LANES) {
        gm_wide_triangle t = gm_load_face(&state->point, packet, first);
        gm_mask found = gm_box_faces_overlap(t, gm_vec(query->smooth, query->smooth, query->smooth)) &
                        ~gm_has_bits(packet->flags + first, GM_FACE_PADDING);
        if (state->must_rise)
            found &= gm_triangle_top(t, gm_splat3(state->up)) > gm_slack(query, t);
        if (!gm_any(found))
            continue;
        if (query->view->mesh->one_sided)
            found &= (gm_dot(gm_triangle_normal(t), gm_splat3(state->centre)) >= 0) |
                     gm_has_bits(packet->flags + first, GM_FACE_TWIN);
        gm_wide3 closest = gm_closest_on_triangle(t);
        gm_wide reach = gm_max(gm_splat(query->smooth), GM_ROUNDING * gm_largest_coordinate(t));
        lanes |= gm_bits(found & (gm_dot(closest, closest) <= reach * reach)) << first;
    }
    for (lanes = gm_allowed_lanes(query->view, number, lanes); lanes;) {
        int lane = gm_pop_lane(&lanes);
        state->face = 8 * number + (uint32_t)lane;
        /* A neighbour's face gives no contact, so look on for one of the mesh's own. */
        if (!(packet->flags[lane] & GM_FACE_NEIGHBOUR))
            return false;
    }
    return true;
}

uint32_t GM_KERNEL(gm_look_up_face)(const gm_contact_query *query, vec3s point, const vec3s *rising_along)
{
    if (!query->lacks_faces && gm_any(gm_reaches_across(query, gm_splat3(gm_vec_abs(point)))))
        return GM_NO_FACE;
    const gm_frame *frame = &query->shape->frame;
    gm_dvec place = gm_point_out_of(frame, gm_widen(point));
    lookup state = {query, gm_split(place), .must_rise = rising_along != NULL, .face = GM_NO_FACE};
    state.centre = gm_narrow(gm_direction_out_of(frame, gm_widen(glms_vec3_sub(query->shape->centre, point))));
    if (rising_along)
        state.up = gm_narrow(gm_direction_out_of(frame, gm_widen(*rising_along)));
    gm_walk_box(query->view->mesh, gm_box_around(place, gm_dvec_of(query->smooth, query->smooth, query->smooth)), NULL,
                visit_packet, &state);
    return state.face;
}
