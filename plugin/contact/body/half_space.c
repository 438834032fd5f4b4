/* A mesh against a plane. */
#include "contact/body/meet.h"
#include "contact/body/window.h"

typedef struct search {
    const gm_mesh_view *view;
    gm_plane plane;
    gm_float_plane level;
    float slack;   /* what floats lose of a height */
    float deepest; /* so far */
    size_t patience;
    gm_point_buffer points;
} search;

static float highest_wanted(const search *scan)
{
    return scan->slack - (scan->patience ? 0 : scan->deepest + 2 * scan->slack);
}

static unsigned cull_slots(void *context, const gm_node *node, unsigned slots)
{
    const search *scan = context;
    unsigned kept = 0;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide_box box = gm_slot_boxes(node, i);
        kept |= gm_bits(gm_heights(scan->level, box.middle) - gm_reach_along(box.half, scan->level.normal) <=
                        highest_wanted(scan))
                << i;
    }
    return slots & kept;
}

static bool take_packet(void *context, uint32_t index)
{
    search *scan = context;
    const gm_packet *packet = &scan->view->mesh->bvh.packets[index];
    for (int corner = 0; corner < 3; corner++) {
        unsigned lanes = 0;
        for (int i = 0; i < 8; i += GM_LANES)
            lanes |=
                gm_bits(gm_heights(scan->level, gm_load3(packet->corner[corner][0] + i, 8)) <= highest_wanted(scan))
                << i;
        /* A vertex in the middle of a flat patch is never deeper or farther out than all around it. */
        uint32_t skipped =
            GM_FACE_PADDING | GM_FACE_NEIGHBOUR | (scan->view->allows ? 0 : GM_FACE_INNER_CORNER(corner));
        for (lanes = gm_allowed_lanes(scan->view, index, lanes & gm_lanes_without(packet, skipped)); lanes;) {
            uint32_t face = 8 * index + (uint32_t)gm_pop_lane(&lanes);
            vec3s vertex = gm_face_corner(scan->view->mesh, face, corner);
            float depth = (float)(scan->plane.offset - gm_ddot(scan->plane.normal, gm_widen(vertex)));
            if (depth < 0)
                continue;
            gm_add_point(&scan->points,
                         (gm_contact_point){.position = glms_vec3_sub(vertex, gm_middle_of(scan->view->mesh)),
                                            .depth = depth,
                                            .face = face});
            scan->deepest = gm_maxf(scan->deepest, depth);
            scan->patience -= scan->patience > 0;
        }
    }
    return true;
}

void gm_meet_plane(const gm_mesh_view *body, gm_plane plane, size_t patience, gm_manifold_set *manifolds)
{
    const gm_mesh *mesh = body->mesh;
    search scan = {body, plane, {gm_narrow(plane.normal), (float)plane.offset}, .patience = patience};
    scan.slack = 2 * GM_ROUNDING * mesh->max_coordinate;
    float smooth = gm_smooth_length(glms_vec3_distance(mesh->bounds.low, mesh->bounds.high) / 2, gm_vec(0, 0, 0));
    gm_start_points(&scan.points, scan.level.normal, GM_POINT_SPACING * smooth);
    gm_walk_box(mesh, mesh->bounds, cull_slots, take_packet, &scan);

    gm_set_manifold(manifolds->items, &scan.points, gm_dscale(plane.normal, -1));
    manifolds->count = scan.points.count > 0;
}
