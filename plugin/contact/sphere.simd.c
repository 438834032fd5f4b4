/* A sphere stands on one point, and most often on one face. */
#include "contact/touch.h"

static void corners(const gm_shape *shape, float top, gm_candidates *out)
{
    gm_add_corner(out, glms_vec3_scale(out->normal, -shape->radius), top);
}

/* Its first escapes are already its shortest, and its one corner is over the face that gave the normal. */
const gm_shape_rules GM_KERNEL(gm_sphere_rules) = {.corners = corners};

/* How far the centre is inside an edge, squared, and negative if it is outside. */
GM_INLINE gm_wide inside_edge(gm_wide3 from, gm_wide3 to, gm_wide3 normal, gm_wide per_length)
{
    gm_wide3 edge = gm_sub(to, from);
    gm_wide room = gm_dot(gm_cross(edge, normal), from) * per_length;
    return room * gm_abs(room) * (1 / gm_dot(edge, edge));
}

/* Ranks and returns the faces that the centre is over, and marks in `state` those that the sphere may touch. */
GM_INLINE unsigned judge_faces(gm_touch *touch, gm_wide_triangle t, int first, gm_mask live)
{
    gm_near *near = &touch->near;
    gm_mask info = gm_load_ints(near->info + first);
    /* Its length is divided out last, so that little waits for the root. */
    gm_wide3 normal = gm_triangle_normal(t);
    gm_wide per_length = 1 / gm_sqrt(gm_dot(normal, normal) + GM_TINY);
    gm_wide a = gm_dot(normal, t.a), b = gm_dot(normal, t.b), c = gm_dot(normal, t.c);
    gm_wide rounding = GM_ROUNDING * gm_max3(gm_extent(t.a), gm_extent(t.b), gm_extent(t.c));
    gm_wide reach = touch->radius - gm_least_depth(touch) + rounding,
            distance = gm_max(gm_min3(a, b, c), -gm_max3(a, b, c)) * per_length;
    gm_wide inside = gm_min3(inside_edge(t.a, t.b, normal, per_length), inside_edge(t.b, t.c, normal, per_length),
                             inside_edge(t.c, t.a, normal, per_length));
    if (touch->view->mesh->one_sided)
        live &= (a <= 0) | ((info & GM_FACE_TWIN) != 0);
    live &= (distance <= reach) & ~(inside < -reach * reach);
    gm_mask over = live & (inside > rounding * rounding) & ((info & GM_FACE_THIN) == 0);
    gm_store_ints(near->state + first, live);
    gm_store(near->slack + first, touch->smooth - rounding);
    gm_store(near->rank + first, gm_select(over, gm_rank(touch, reach - distance, over, info), gm_splat(-1)));
    return gm_bits(over);
}

GM_INLINE gm_wide_triangle staged_faces(const gm_touch *touch, int first, gm_mask live)
{
    gm_wide_triangle t = gm_near_faces(&touch->near, first);
    return (gm_wide_triangle){gm_from_centre(touch, t.a, live), gm_from_centre(touch, t.b, live),
                              gm_from_centre(touch, t.c, live)};
}

bool GM_KERNEL(gm_settle_sphere)(gm_touch *touch, int staged)
{
    gm_near *near = &touch->near;
    gm_mask may_touch = {0};
    uint64_t over = 0;
    for (int first = 0; first < staged; first += GM_LANES) {
        gm_mask live = gm_lanes_before(first, staged);
        over |= (uint64_t)judge_faces(touch, staged_faces(touch, first, live), first, live) << first;
        may_touch |= gm_load_ints(near->state + first);
    }
    if (!over)
        return !gm_any(may_touch);
    int face = over & (over - 1) ? gm_highest_rank(near, staged) : __builtin_ctzll(over);
    gm_patch plane = gm_plane_of_face(touch, near->face[face], gm_face_patch(near->info[face]));
    vec3s up = gm_narrow(plane.normal);
    float offset = (float)plane.offset;
    gm_mask in_front = {0};
    for (int first = 0; first < staged; first += GM_LANES) {
        gm_mask others = gm_load_ints(near->state + first) & (gm_lane_numbers() != face - first);
        in_front |= others & (gm_triangle_top(staged_faces(touch, first, others), gm_splat3(up)) - offset >
                              gm_load(near->slack + first));
    }
    if (gm_any(in_front))
        return false;
    gm_cluster *cluster = touch->manifold->clusters;
    cluster->normal = plane.normal;
    cluster->points[0] = gm_sphere_point(touch, up, offset, face);
    touch->manifold->count = cluster->count = cluster->points[0].depth >= -touch->graze;
    return true;
}
