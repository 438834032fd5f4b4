/* The exceptions to the rule that a face pushes a shape towards the side that its centre is on. */
#include "contact/resolve.h"

/* The most depth that a one-sided sheet reports, as a share of the shape's radius. */
#define SHEET_DEPTH 0.0625f

/* Whether the shape is on the clockwise side of a face that has no twin. */
static bool is_behind(const gm_contact_query *query, int row, vec3s up)
{
    const gm_near_faces *near = &query->near;
    gm_dvec front =
        gm_area_normal(gm_near_corner(near, row, 0), gm_near_corner(near, row, 1), gm_near_corner(near, row, 2));
    return !(near->flags[row] & GM_FACE_TWIN) && gm_ddot(front, gm_widen(up)) < 0;
}

static void turn_round(gm_contact_query *query, gm_contact_plane *plane)
{
    plane->exact_normal = gm_dscale(plane->exact_normal, -1);
    plane->normal = gm_narrow(plane->exact_normal);
    plane->offset = -plane->offset;
    /* Flat patches were gathered only under the support points of the other side. */
    query->lacks_faces = true;
}

bool GM_KERNEL(gm_come_out_at_front)(gm_contact_query *query, gm_contact_plane *plane)
{
    gm_wide3 up = gm_splat3(plane->normal);
    float mirrored = 2 * (glms_vec3_dot(plane->normal, query->shape->centre) - plane->offset);
    bool any_back = false;
    for (int first = 0; first < query->near.count; first += GM_LANES) {
        gm_wide_triangle t = gm_near_triangles(&query->near, first);
        gm_wide a = gm_dot(up, t.a) - plane->offset, b = gm_dot(up, t.b) - plane->offset,
                c = gm_dot(up, t.c) - plane->offset;
        gm_wide slack = gm_slack(query, t), top = gm_max3(a, b, c);
        gm_mask above = (gm_min3(a, b, c) >= -slack) & gm_used_rows(query, first) &
                        ~gm_has_bits(query->near.flags + first, GM_FACE_THIN);
        gm_mask faces_up = (gm_dot(gm_unit(gm_triangle_normal(t)), up) > GM_SIMILAR_COSINE) |
                           gm_has_bits(query->near.flags + first, GM_FACE_TWIN);
        /* Faces that disagree in one plane have no front, and the other side of a thin wall may be nearer. */
        if (gm_any(above & faces_up & (top <= gm_max(slack, gm_splat(mirrored) - slack))))
            return false;
        any_back |= gm_any(above & (top <= slack));
    }
    if (any_back)
        turn_round(query, plane);
    return any_back;
}

bool GM_KERNEL(gm_is_buried_under)(const gm_contact_query *query, const gm_contact_plane *plane)
{
    if (glms_vec3_dot(plane->normal, query->shape->centre) - plane->offset >= gm_plane_depth(query, plane))
        return false;
    for (int i = 0; i < query->manifolds->count; i++) {
        const gm_manifold *earlier = &query->manifolds->items[i];
        if (earlier->count && gm_ddot(earlier->normal, plane->exact_normal) < -0.5 &&
            !is_behind(query, query->source_rows[i], gm_narrow(earlier->normal)))
            return true;
    }
    return false;
}

bool GM_KERNEL(gm_leave_thin_wall)(gm_contact_query *query, gm_contact_plane *plane)
{
    for (int i = 0; i < query->manifolds->count; i++) {
        gm_manifold *earlier = &query->manifolds->items[i];
        int row = query->source_rows[i];
        if (gm_ddot(earlier->normal, plane->exact_normal) > -GM_SIMILAR_COSINE || !earlier->count ||
            !(query->penetrations.state[row] & GM_BY_FACE) || !is_behind(query, row, gm_narrow(earlier->normal)) ||
            !is_behind(query, plane->source_row, plane->normal))
            continue;
        gm_contact_plane other = gm_contact_plane_of_face(query, row), out = *plane;
        if (other.offset - plane->offset >
            glms_vec3_dot(glms_vec3_sub(other.normal, plane->normal), query->shape->centre))
            out = other;
        /* The gap is over half the shape's width: more likely a slot wound the wrong way, which should hold it. */
        if (other.offset + plane->offset < gm_lowest_height(query->shape, plane->normal))
            continue;
        turn_round(query, &out);
        earlier->count = 0;
        gm_dismiss(query, plane->source_row);
        *plane = out;
        return true;
    }
    return false;
}

void GM_KERNEL(gm_soften_sheet_contacts)(gm_contact_query *query)
{
    float most = SHEET_DEPTH * query->radius;
    for (int i = 0; i < query->manifolds->count; i++) {
        gm_manifold *manifold = &query->manifolds->items[i];
        float deepest = gm_deepest_point(manifold);
        if (deepest <= most || (gm_face_flags(query->view->mesh, manifold->points[0].face) & GM_FACE_TWIN))
            continue;
        for (int k = 0; k < manifold->count; k++)
            manifold->points[k].depth *= most / deepest;
    }
}
