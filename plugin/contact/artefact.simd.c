/* Telling a contact point on a real crease or corner from one on a seam, by feeling the surface around it. */
#include "contact/points.h"

/* In smooth lengths: how far to feel to each side of an edge, and past its end. */
#define ASIDE 4.0f
#define BEYOND 32.0f

static bool surface_reaches(const gm_touch *touch, vec3s point)
{
    float near = touch->smooth / 4;
    for (int first = 0; first < touch->count; first += GM_LANES) {
        gm_wide_triangle t = gm_seen_from(gm_near_faces(&touch->near, first), point);
        gm_mask around = gm_box_faces_overlap(t, gm_vec(near, near, near)) & gm_lanes_before(first, touch->count);
        if (!gm_any(around))
            continue;
        gm_wide3 closest = gm_closest_on_triangle(t);
        if (gm_any(around & (gm_dot(closest, closest) <= near * near)))
            return true;
    }
    return false;
}

static gm_dvec normal_of(const gm_touch *touch, int face)
{
    return gm_plane_of_face(touch, touch->near.face[face], gm_face_patch(touch->near.info[face])).normal;
}

/* An edge is no crease if the surface is above it, or lies in one plane on both sides of it. */
static bool is_seam(const gm_touch *touch, const gm_plane *plane, vec3s on_edge, vec3s aside)
{
    gm_point places[2] = {{.position = glms_vec3_add(on_edge, aside)}, {.position = glms_vec3_sub(on_edge, aside)}};
    gm_anchor sides[2];
    GM_KERNEL(gm_find_anchors)(touch, plane, places, 2, sides);
    float height = glms_vec3_dot(plane->normal, on_edge) - plane->offset;
    if (gm_maxf(sides[0].height, sides[1].height) > height + touch->smooth)
        return true;
    if (sides[0].height + sides[1].height < 2 * (height - touch->smooth))
        return false;
    return gm_dlength(gm_dcross(normal_of(touch, sides[0].face), normal_of(touch, sides[1].face))) < GM_ROUND_SLOPE;
}

gm_verdict GM_KERNEL(gm_judge_point)(const gm_touch *touch, const gm_plane *plane, vec3s point, int face, int from)
{
    vec3s start = gm_near_corner(&touch->near, face, from);
    vec3s along = glms_vec3_sub(gm_near_corner(&touch->near, face, (from + 1) % 3), start);
    float length = glms_vec3_norm(along), smooth = touch->smooth;
    along = glms_vec3_scale(along, 1 / (length + GM_TINY_LENGTH));
    float at = glms_vec3_dot(glms_vec3_sub(point, start), along), inset = gm_minf(BEYOND * smooth, length / 2);
    bool at_end = gm_minf(at, length - at) < smooth;
    float outward = 2 * at < length ? -BEYOND * smooth : BEYOND * smooth;
    if (at_end && surface_reaches(touch, gm_vec_along(start, along, at + outward)) &&
        (length > BEYOND * smooth || surface_reaches(touch, gm_vec_along(start, along, at - outward))))
        return GM_ON_JOINT;
    vec3s aside = glms_vec3_cross(plane->normal, along);
    vec3s on_edge = gm_vec_along(start, along, gm_minf(gm_maxf(at, inset), length - inset));
    float level = glms_vec3_norm(aside);
    if (level < GM_ROUND_SLOPE || is_seam(touch, plane, on_edge, glms_vec3_scale(aside, ASIDE * smooth / level)))
        return GM_ON_SEAM;
    return at_end ? GM_ON_CORNER : GM_ON_CREASE;
}
