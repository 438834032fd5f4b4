/* Tells a contact point on an active edge or corner from one on a seam, by sampling the surface around it. The faces'
 * flags cannot: they know only welded edges, and not T-junctions or overlaps. */
#include "contact/points.h"

/* In smooth lengths: how far to sample to each side of an edge, and past its end. */
#define ASIDE 4.0f
#define BEYOND 32.0f

static bool surface_reaches(const gm_contact_query *query, vec3s point)
{
    float gap = query->smooth / 4;
    for (int first = 0; first < query->near.count; first += GM_LANES) {
        gm_wide_triangle t = gm_relative_to(gm_near_triangles(&query->near, first), point);
        gm_mask around = gm_box_faces_overlap(t, gm_vec(gap, gap, gap)) & gm_used_rows(query, first);
        if (!gm_any(around))
            continue;
        gm_wide3 closest = gm_closest_on_triangle(t);
        if (gm_any(around & (gm_dot(closest, closest) <= gap * gap)))
            return true;
    }
    return false;
}

static gm_dvec normal_of(const gm_contact_query *query, uint32_t face)
{
    return gm_plane_of_face(query, face, gm_face_flags(query->view->mesh, face)).normal;
}

/* An edge is no crease if the surface is above it, or lies in one plane on both sides of it. */
static bool is_seam(const gm_contact_query *query, const gm_contact_plane *plane, vec3s on_edge, vec3s aside)
{
    gm_contact_point places[2] = {{.position = glms_vec3_add(on_edge, aside)},
                                  {.position = glms_vec3_sub(on_edge, aside)}};
    gm_surface_sample sides[2];
    GM_KERNEL(gm_sample_surface)(query, plane, places, 2, sides);
    float height = glms_vec3_dot(plane->normal, on_edge) - plane->offset;
    if (gm_maxf(sides[0].height, sides[1].height) > height + query->smooth)
        return true;
    if (sides[0].height + sides[1].height < 2 * (height - query->smooth))
        return false;
    return gm_dlength(gm_dcross(normal_of(query, sides[0].face), normal_of(query, sides[1].face))) < GM_ANGLE_TOLERANCE;
}

gm_point_class GM_KERNEL(gm_classify_point)(const gm_contact_query *query, const gm_contact_plane *plane, vec3s point,
                                            int row, int from)
{
    vec3s start = gm_near_corner(&query->near, row, from);
    vec3s along = glms_vec3_sub(gm_near_corner(&query->near, row, (from + 1) % 3), start);
    float length = glms_vec3_norm(along), smooth = query->smooth;
    along = glms_vec3_scale(along, 1 / (length + GM_TINY_LENGTH));
    float at = glms_vec3_dot(glms_vec3_sub(point, start), along), inset = gm_minf(BEYOND * smooth, length / 2);
    bool at_end = gm_minf(at, length - at) < smooth;
    float outward = 2 * at < length ? -BEYOND * smooth : BEYOND * smooth;
    if (at_end && surface_reaches(query, gm_vec_along(start, along, at + outward)) &&
        (length > BEYOND * smooth || surface_reaches(query, gm_vec_along(start, along, at - outward))))
        return GM_ON_JOINT;
    vec3s aside = glms_vec3_cross(plane->normal, along);
    vec3s on_edge = gm_vec_along(start, along, gm_minf(gm_maxf(at, inset), length - inset));
    float level = glms_vec3_norm(aside);
    if (level < GM_ANGLE_TOLERANCE || is_seam(query, plane, on_edge, glms_vec3_scale(aside, ASIDE * smooth / level)))
        return GM_ON_SEAM;
    return at_end ? GM_ON_CORNER : GM_ON_CREASE;
}
