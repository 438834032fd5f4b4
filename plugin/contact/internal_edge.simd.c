/* Tells internal edges and corners from active ones.
 *
 * A triangle alone may be easiest to leave sideways, over its border. If the surface goes on beyond that border, such
 * an axis would trip a sliding body: a ghost collision. The edge is internal, for this axis, if another face rises from
 * the witness point along it. That takes no adjacency, so it works at T-junctions and overlaps too. */
#include "contact/contact_query.h"

/* Tilts a direction by enough to pick an end of a level edge of the shape. */
#define NUDGE 1e-3f

/* The support point alone would be any end of the shape's own edge or face, so
 * this takes four, with the axis tilted each way, and finds where the lines between them cross the mesh edge. */
vec3s GM_KERNEL(gm_pressed_point)(const gm_convex *shape, vec3s up, vec3s from, vec3s to)
{
    static const float SIDEWAYS[8] = {1, -1, 1, -1}, LENGTHWAYS[8] = {0.3f, 0.3f, -0.3f, -0.3f};
    float length = glms_vec3_distance(from, to), sum = 0;
    vec3s along = glms_vec3_scale(glms_vec3_sub(to, from), 1 / (length + GM_TINY_LENGTH)),
          side = glms_vec3_cross(up, along);
    gm_wide3 tilted = gm_along(gm_splat3(up), gm_splat3(side), gm_load(SIDEWAYS) * NUDGE);
    tilted = gm_along(tilted, gm_splat3(along), gm_load(LENGTHWAYS) * NUDGE);
    gm_wide3 low = gm_sub(gm_lowest(shape, tilted), gm_splat3(from));
    gm_wide aside = gm_dot(low, gm_splat3(side)), ahead = gm_dot(low, gm_splat3(along));
    /* Where the shape's edge runs nearly along the mesh's, only the lengthways tilt tells its ends apart. */
    bool lengthways = aside[0] == aside[1] && aside[0] * aside[2] < 0;
    for (int i = 0; i < 4; i += 2) {
        int k = lengthways ? 2 - i : i + 1;
        float share = gm_minf(gm_maxf(aside[i] / (aside[i] - aside[k]), 0), 1);
        sum += gm_minf(gm_maxf(ahead[i] + share * (ahead[k] - ahead[i]), 0), length);
    }
    return gm_vec_along(from, along, sum / 2);
}

/* The witness point is the face's highest corner along its axis, or lies on its highest edge if that is level.
 * `flat_bit` gets the flag that says that this corner or edge is inside a flat patch. */
static vec3s find_witness(const gm_contact_query *query, int row, uint32_t *flat_bit)
{
    vec3s up = gm_axis_at(query, row), corner[3];
    float height[3];
    for (int i = 0; i < 3; i++) {
        corner[i] = gm_near_corner(&query->near, row, i);
        height[i] = glms_vec3_dot(up, corner[i]);
    }
    int top = height[2] > gm_maxf(height[0], height[1]) ? 2 : height[1] > height[0];
    int next = (top + 1) % 3, last = (top + 2) % 3, from = height[next] > height[last] ? top : last;
    int to = (from + 1) % 3;
    float level = query->smooth * GM_EXACT_SHARE + GM_SMOOTH_SLOPE * glms_vec3_distance(corner[from], corner[to]);
    if (fabsf(height[from] - height[to]) > level) {
        *flat_bit = GM_FACE_INNER_CORNER(top);
        return corner[top];
    }
    *flat_bit = GM_FACE_FLAT_EDGE(from);
    return GM_KERNEL(gm_pressed_point)(query->shape, up, corner[from], corner[to]);
}

bool GM_KERNEL(gm_surface_rises)(const gm_contact_query *query, vec3s witness, vec3s up, uint32_t states)
{
    for (int first = 0; first < query->near.count; first += GM_LANES) {
        gm_wide_triangle faces = gm_relative_to(gm_near_triangles(&query->near, first), witness);
        gm_mask rising = (gm_triangle_top(faces, gm_splat3(up)) > gm_slack(query, faces)) & gm_used_rows(query, first);
        if (states)
            rising &= gm_has_bits(query->penetrations.state + first, states);
        if (!gm_any(rising))
            continue;
        gm_wide3 closest = gm_closest_on_triangle(faces);
        if (gm_any(rising & (gm_dot(closest, closest) <= query->smooth * query->smooth)))
            return true;
    }
    return !states && GM_KERNEL(gm_look_up_face)(query, witness, &up) != GM_NO_FACE;
}

bool GM_KERNEL(gm_is_internal_edge)(const gm_contact_query *query, int row)
{
    vec3s up = gm_axis_at(query, row);
    uint32_t flat_bit;
    vec3s witness = find_witness(query, row, &flat_bit);
    return (query->near.flags[row] & flat_bit) || GM_KERNEL(gm_surface_rises)(query, witness, up, 0) ||
           gm_passes_centre(query, up, witness);
}

vec3s GM_KERNEL(gm_witness_point)(const gm_contact_query *query, int row)
{
    uint32_t flat_bit;
    return find_witness(query, row, &flat_bit);
}
