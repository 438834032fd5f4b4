#include "contact/cull.h"

#include "bvh/box_walk.h"

/* The slots whose boxes reach the shape's own box along its axes, or a round shape's core. */
static unsigned reachable_slots(const gm_culler *culler, const gm_node *node)
{
    float margin = culler->query->smooth;
    unsigned slots = 0;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide3 low = gm_sub(gm_load3(node->low[0] + i, 8), gm_splat3(culler->query->origin.coarse));
        gm_wide3 high = gm_sub(gm_load3(node->high[0] + i, 8), gm_splat3(culler->query->origin.coarse));
        gm_wide3 middle = gm_add(low, high), size = gm_sub(high, low);
        gm_wide gap[3], rounding = margin + GM_ROUNDING * (size.x + size.y + size.z);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            vec3s along = culler->query->axes[axis];
            gm_wide3 spread = gm_splat3(gm_vec_abs(along));
            gap[axis] = (gm_abs(gm_dot(middle, gm_splat3(along))) - gm_dot(size, spread)) / 2 - rounding;
        }
        slots |= gm_bits(gm_reaches_across(culler->query, (gm_wide3){gap[0], gap[1], gap[2]})) << i;
    }
    return slots;
}

static void add_probe(const gm_contact_query *query, gm_probes *probes, vec3s point, float reach)
{
    gm_dvec centre = gm_point_out_of(&query->shape->frame, gm_widen(point));
    gm_dvec half = gm_dvec_of(reach, reach, reach);
    probes->boxes[probes->count++] = (gm_aabb){gm_narrow(gm_dsub(centre, half)), gm_narrow(gm_dadd(centre, half))};
}

static void place_probes(const gm_contact_query *query, uint32_t patch, gm_probes *probes)
{
    const gm_convex *shape = query->shape;
    gm_plane plane = gm_plane_of_patch(query, patch);
    vec3s up = gm_narrow(plane.normal);
    float offset = (float)plane.offset, margin = 2 * query->smooth;
    gm_point_buffer corners;
    gm_start_points(&corners, up, GM_POINT_SPACING * query->smooth);
    query->ops->support_points(shape, offset + query->margin, &corners);
    if (corners.count > GM_MANIFOLD_POINTS)
        gm_reduce_points(&corners);
    probes->patch = patch;
    probes->count = 0;
    for (int i = 0; i < corners.count; i++)
        add_probe(query, probes, gm_vec_along(corners.points[i].position, up, corners.points[i].depth), margin);
    if (corners.count) {
        gm_wide3 wide_up = gm_splat3(up);
        gm_wide3 pierce_point = gm_pierce_point(shape, wide_up, gm_splat(offset), gm_lowest(shape, wide_up));
        add_probe(query, probes, gm_lane3(pierce_point, 0), margin);
    }
}

GM_INLINE unsigned slots_of_patch(const gm_node *node, uint32_t patch)
{
    unsigned slots = 0;
    for (int i = 0; i < 8; i += GM_LANES)
        slots |= gm_bits(gm_load_ints(node->patch + i) == (int32_t)patch) << i;
    return slots;
}

unsigned GM_KERNEL(gm_cull_slots)(gm_culler *culler, const gm_node *node, unsigned slots)
{
    slots &= reachable_slots(culler, node);
    /* A filter can open a hole anywhere in a patch. */
    if (culler->query->view->allows)
        return slots;
    for (unsigned flat = slots & ~slots_of_patch(node, 0); flat;) {
        uint32_t patch = node->patch[__builtin_ctz(flat)];
        gm_probes *probes = &culler->probes[patch % GM_PROBE_SETS];
        if (probes->patch != patch)
            place_probes(culler->query, patch, probes);
        unsigned unwanted = slots_of_patch(node, patch);
        flat &= ~unwanted;
        for (int i = 0; i < probes->count; i++)
            unwanted &= ~gm_node_overlaps(node, gm_splat3(probes->boxes[i].low), gm_splat3(probes->boxes[i].high));
        slots &= ~unwanted;
    }
    return slots;
}
