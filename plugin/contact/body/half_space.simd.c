/* A mesh against a plane. */
#include "contact/body/meet.h"
#include "contact/body/window.h"

enum { RECENT_BITS = 6 };

typedef struct search {
    const gm_mesh_view *view;
    gm_half_space solid;
    gm_float_plane level;
    float slack;   /* the gap, and what floats lose of a height */
    float deepest; /* so far */
    bool first_only;
    gm_point_buffer points;
    uint64_t remembered; /* a bit for each slot of `recent` that is in use */
    vec3s recent[1 << RECENT_BITS];
} search;

static float highest_wanted(const search *scan)
{
    return scan->slack - (scan->solid.patience ? 0 : scan->deepest + 2 * scan->slack);
}

GM_INLINE unsigned cull_slots(void *context, const gm_node *node, unsigned slots)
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

/* A vertex is a corner of about six faces, which lie close together in the tree. */
GM_INLINE bool is_recent(search *scan, vec3s vertex)
{
    uint32_t bits[3];
    memcpy(bits, vertex.raw, sizeof bits);
    uint32_t slot = (bits[0] * 0x9E3779B1u + bits[1] * 0x85EBCA77u + bits[2] * 0xC2B2AE3Du) >> (32 - RECENT_BITS);
    if (scan->remembered >> slot & 1 && glms_vec3_eqv(scan->recent[slot], vertex))
        return true;
    scan->remembered |= (uint64_t)1 << slot;
    scan->recent[slot] = vertex;
    return false;
}

GM_INLINE bool take_packet(void *context, uint32_t index)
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
            if (is_recent(scan, vertex))
                continue;
            float depth = (float)(scan->solid.plane.offset - gm_ddot(scan->solid.plane.normal, gm_widen(vertex)));
            if (depth < -scan->solid.gap)
                continue;
            gm_add_point(&scan->points,
                         (gm_contact_point){.position = glms_vec3_sub(vertex, gm_middle_of(scan->view->mesh)),
                                            .depth = depth,
                                            .face = face});
            if (scan->first_only)
                return false;
            scan->deepest = gm_maxf(scan->deepest, depth);
            scan->solid.patience -= scan->solid.patience > 0;
        }
    }
    return true;
}

bool GM_KERNEL(gm_meet_plane)(const gm_mesh_view *body, gm_half_space solid, gm_manifold *manifold)
{
    const gm_mesh *mesh = body->mesh;
    search scan;
    scan.view = body;
    scan.solid = solid;
    scan.level = (gm_float_plane){gm_narrow(solid.plane.normal), (float)solid.plane.offset};
    scan.slack = solid.gap + 2 * GM_ROUNDING * mesh->max_coordinate;
    scan.deepest = 0;
    scan.remembered = 0;
    scan.first_only = !manifold;
    float smooth = gm_smooth_length(glms_vec3_distance(mesh->bounds.low, mesh->bounds.high) / 2, gm_vec(0, 0, 0));
    gm_start_points(&scan.points, scan.level.normal, GM_POINT_SPACING * smooth);
    gm_walk_box(mesh, mesh->bounds, cull_slots, take_packet, &scan);
    if (manifold)
        gm_set_manifold(manifold, &scan.points, solid.plane.normal);
    return scan.points.count > 0;
}
