/* Finds a mesh's faces in an oriented box, or at a plane. For `*.simd.c` kernels. */
#ifndef GM_CONTACT_BODY_WINDOW_H
#define GM_CONTACT_BODY_WINDOW_H

#include "bvh/box_walk.h"
#include "math/triangle.h"
#include "mesh/view.h"

/* The points where dot(normal, point) = offset, in floats. */
typedef struct gm_float_plane {
    vec3s normal;
    float offset;
} gm_float_plane;

GM_INLINE float gm_height(gm_float_plane plane, vec3s point)
{
    return glms_vec3_dot(plane.normal, point) - plane.offset;
}

GM_INLINE gm_float_plane gm_reversed(gm_float_plane plane)
{
    return (gm_float_plane){glms_vec3_negate(plane.normal), -plane.offset};
}

GM_INLINE gm_aabb gm_grown(gm_aabb box, float by)
{
    return (gm_aabb){glms_vec3_subs(box.low, by), glms_vec3_adds(box.high, by)};
}

/* An oriented box in a mesh's stored coordinates, and grown by what floats lose there. */
typedef struct gm_window {
    vec3s middle, half, axis[3];
    float margin;
} gm_window;

GM_INLINE gm_window gm_window_at(const gm_mesh *world, const gm_frame *frame, gm_aabb box, float margin)
{
    gm_window window;
    vec3s middle = glms_vec3_center(box.low, box.high);
    window.middle = gm_narrow(gm_point_out_of(frame, gm_widen(middle)));
    window.margin =
        margin + 4 * GM_ROUNDING * (world->max_coordinate + gm_largest(gm_size_of(box.low, box.high, box.high)));
    window.half = glms_vec3_adds(glms_vec3_sub(box.high, middle), window.margin);
    for (int i = 0; i < 3; i++)
        window.axis[i] = gm_narrow(frame->axis[i]);
    return window;
}

GM_INLINE gm_aabb gm_window_bounds(const gm_window *window)
{
    vec3s reach = {0};
    for (int i = 0; i < 3; i++)
        reach = gm_vec_along(reach, gm_vec_abs(window->axis[i]), window->half.raw[i]);
    return (gm_aabb){glms_vec3_sub(window->middle, reach), glms_vec3_add(window->middle, reach)};
}

GM_INLINE gm_wide3 gm_into_window(const gm_window *window, gm_wide3 point)
{
    return gm_rotate_point(window->axis, gm_sub(point, gm_splat3(window->middle)));
}

typedef struct gm_wide_box {
    gm_wide3 middle, half;
} gm_wide_box;

GM_INLINE gm_wide_box gm_slot_boxes(const gm_node *node, int lane)
{
    gm_wide3 low = gm_load3(node->low[0] + lane, 8), high = gm_load3(node->high[0] + lane, 8);
    gm_wide3 half = gm_scale(gm_sub(high, low), gm_splat(0.5f));
    return (gm_wide_box){gm_add(low, half), half};
}

GM_INLINE gm_wide gm_reach_along(gm_wide3 half, vec3s direction)
{
    return gm_dot(half, gm_splat3(gm_vec_abs(direction)));
}

/* The bounds of a world node's slots along the window's axes, about its middle. */
GM_INLINE gm_wide_box gm_slots_in_window(const gm_window *window, const gm_node *node, int lane)
{
    gm_wide_box box = gm_slot_boxes(node, lane);
    return (gm_wide_box){gm_into_window(window, box.middle),
                         {gm_reach_along(box.half, window->axis[0]), gm_reach_along(box.half, window->axis[1]),
                          gm_reach_along(box.half, window->axis[2])}};
}

GM_INLINE unsigned gm_window_slots(const gm_window *window, const gm_node *node)
{
    unsigned slots = 0;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide_box box = gm_slots_in_window(window, node, i);
        slots |= gm_bits((gm_abs(box.middle.x) - box.half.x <= window->half.x) &
                         (gm_abs(box.middle.y) - box.half.y <= window->half.y) &
                         (gm_abs(box.middle.z) - box.half.z <= window->half.z))
                 << i;
    }
    return slots;
}

/* The lanes of a world packet whose faces are allowed and touch the window. */
GM_INLINE unsigned gm_window_lanes(const gm_window *window, const gm_mesh_view *world, uint32_t index)
{
    const gm_packet *packet = &world->mesh->bvh.packets[index];
    unsigned lanes = 0;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide_triangle t = gm_packet_faces(packet, i);
        t = (gm_wide_triangle){gm_into_window(window, t.a), gm_into_window(window, t.b), gm_into_window(window, t.c)};
        lanes |= gm_bits(gm_triangle_overlaps_box(t, window->half) & (gm_load_ints(packet->flags + i) >= 0)) << i;
    }
    return gm_allowed_lanes(world, index, lanes);
}

GM_INLINE gm_wide gm_heights(gm_float_plane plane, gm_wide3 points)
{
    return gm_dot(gm_splat3(plane.normal), points) - plane.offset;
}

/* The lanes of a body packet that hold its own faces, if its filter allows them. */
GM_INLINE unsigned gm_own_lanes(const gm_mesh_view *body, uint32_t index, unsigned lanes)
{
    return gm_allowed_lanes(
        body, index, lanes & gm_lanes_without(&body->mesh->bvh.packets[index], GM_FACE_PADDING | GM_FACE_NEIGHBOUR));
}

#endif
