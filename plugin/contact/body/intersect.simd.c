/* Finds where the two surfaces intersect: one world face against eight of the body's at a time. */
#include "contact/body/meet.h"
#include "contact/body/mesh_query.h"

typedef struct search {
    gm_mesh_query *query;
    gm_window window;
    gm_frame inverse; /* the world's stored coordinates in the body's */
    gm_world_face face;
} search;

/* Drops small slots that lie in the body's bounds but away from its surface. */
static unsigned cull_world(void *context, const gm_node *node, unsigned slots)
{
    const search *scan = context;
    const gm_mesh_query *query = scan->query;
    slots &= gm_window_slots(&scan->window, node);
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide_box boxes = gm_slot_boxes(node, i);
        gm_mask small = gm_dot(boxes.half, boxes.half) < 0.25f * query->radius * query->radius;
        for (unsigned lanes = gm_bits(small) & slots >> i; lanes;) {
            int lane = gm_pop_lane(&lanes);
            vec3s middle = gm_lane3(boxes.middle, lane);
            gm_aabb box = {glms_vec3_sub(middle, gm_lane3(boxes.half, lane)),
                           glms_vec3_add(middle, gm_lane3(boxes.half, lane))};
            if (!GM_KERNEL(gm_world_is_near)(query->body_view->mesh, &scan->inverse,
                                             gm_grown(box, scan->window.margin)))
                slots &= ~(1u << (i + lane));
        }
    }
    return slots;
}

GM_INLINE unsigned cull_body(void *context, const gm_node *node, unsigned slots)
{
    const search *scan = context;
    const gm_world_face *face = &scan->face;
    float slack = 2 * scan->query->rounding;
    unsigned kept = 0;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide_box box = gm_slot_boxes(node, i);
        gm_mask near =
            gm_abs(gm_heights(face->plane, box.middle)) - gm_reach_along(box.half, face->plane.normal) <= slack;
        for (int side = 0; side < 3; side++)
            near &= gm_heights(face->sides[side], box.middle) + gm_reach_along(box.half, face->sides[side].normal) >=
                    -slack;
        kept |= gm_bits(near) << i;
    }
    return slots & kept;
}

GM_INLINE gm_wide3 crossing_of(gm_wide3 from, gm_wide3 to, gm_wide from_height, gm_wide to_height)
{
    return gm_along(from, gm_sub(to, from), from_height / (from_height - to_height));
}

/* Returns the lanes whose faces intersect the world's, and the middle of each shared segment. A face that comes within
 * `margin` counts, or a body that rests with no depth would keep losing its contacts. */
GM_INLINE unsigned intersect_faces(const gm_world_face *face, float margin, gm_wide_triangle t, gm_wide3 *middle)
{
    gm_wide a = gm_heights(face->plane, t.a), b = gm_heights(face->plane, t.b), c = gm_heights(face->plane, t.c);
    /* Moves the plane by the margin towards the face's farthest corner. */
    gm_wide shift = gm_negate_if(gm_max3(a, b, c) + gm_min3(a, b, c) < 0, gm_splat(margin));
    a -= shift, b -= shift, c -= shift;
    gm_mask across_ab = (a > 0) ^ (b > 0), across_bc = (b > 0) ^ (c > 0), across_ca = (c > 0) ^ (a > 0);
    gm_mask crosses = across_ab | across_bc;
    if (!gm_any(crosses))
        return 0;
    gm_wide3 on_bc = crossing_of(t.b, t.c, b, c);
    gm_wide3 from = gm_select3(across_ab, crossing_of(t.a, t.b, a, b), on_bc);
    gm_wide3 to = gm_select3(across_ca, crossing_of(t.c, t.a, c, a), on_bc);
    gm_wide first = gm_splat(0), last = gm_splat(1);
    for (int side = 0; side < 3; side++) {
        gm_wide start = gm_heights(face->sides[side], from) + margin, end = gm_heights(face->sides[side], to) + margin;
        gm_wide at = start / (start - end);
        crosses &= (start >= 0) | (end >= 0);
        first = gm_select(start < 0, gm_max(first, at), first);
        last = gm_select(end < 0, gm_min(last, at), last);
    }
    *middle = gm_along(from, gm_sub(to, from), (first + last) / 2);
    return gm_bits(crosses & (first <= last));
}

GM_INLINE bool visit_body_packet(void *context, uint32_t index)
{
    search *scan = context;
    gm_mesh_query *query = scan->query;
    const gm_packet *packet = &query->body_view->mesh->bvh.packets[index];
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide3 middle;
        unsigned lanes = intersect_faces(&scan->face, query->rounding / 2, gm_packet_faces(packet, i), &middle);
        for (lanes = lanes ? gm_own_lanes(query->body_view, index, lanes << i) >> i : 0; lanes;) {
            int lane = gm_pop_lane(&lanes);
            gm_face_pair *pair = GM_ARRAY_PUSH(query->pairs);
            if (!pair)
                return false;
            *pair = (gm_face_pair){8 * index + (uint32_t)(i + lane), scan->face.face, scan->face.plane,
                                   gm_lane3(middle, lane), INFINITY};
        }
    }
    return true;
}

static bool visit_world_packet(void *context, uint32_t packet)
{
    search *scan = context;
    const gm_mesh_query *query = scan->query;
    for (unsigned lanes = gm_window_lanes(&scan->window, query->world, packet); lanes;) {
        if (!gm_place_world_face(query, 8 * packet + (uint32_t)gm_pop_lane(&lanes), &scan->face))
            continue;
        vec3s a = gm_narrow(scan->face.corners[0]), b = gm_narrow(scan->face.corners[1]),
              c = gm_narrow(scan->face.corners[2]);
        gm_aabb bounds = {gm_vec_min(gm_vec_min(a, b), c), gm_vec_max(gm_vec_max(a, b), c)};
        if (!gm_walk_box(query->body_view->mesh, gm_grown(bounds, query->smooth), cull_body, visit_body_packet, scan))
            return false;
    }
    return true;
}

void GM_KERNEL(gm_find_face_pairs)(gm_mesh_query *query)
{
    const gm_mesh *world = query->world->mesh;
    search scan = {query, .window = gm_window_at(world, &query->frame, query->body_view->mesh->bounds, query->smooth)};
    const gm_frame identity = gm_unturned_frame(gm_dvec_of(0, 0, 0));
    scan.inverse = gm_frame_into(&query->frame, &identity);
    gm_walk_box(world, gm_window_bounds(&scan.window), cull_world, visit_world_packet, &scan);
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
