/* Contact points on the world's real edges and corners. */
#include "contact/body/meeting.h"

/* A face at a greater cosine than this to a contact normal is one that the body lies on, not a flank. */
#define LAIN_ON 0.3f

/* A body face at a greater cosine than this is the contact plane itself. */
#define LEVEL_WITH 0.999f

typedef struct press {
    gm_meeting *meeting;
    const gm_panel *panel;
    vec3s normal;
    float depth;
    vec3s corners[3]; /* of the body's face */
    unsigned ridges;
} press;

/* `inward` points from the edge or corner into the panel, and no face may rise along `up` if it is a flank. */
static void add_if_real(const press *at, vec3s on_world, float depth, vec3s inward, vec3s up)
{
    if (depth < -at->meeting->rounding)
        return;
    float cosine = glms_vec3_dot(at->panel->plane.normal, at->normal);
    if (fabsf(cosine) > LAIN_ON)
        up = gm_vec_along(gm_level_facing(at->panel->plane, cosine < 0).normal, inward, -GM_REAL_SLOPE);
    if (!gm_world_rises(at->meeting, on_world, up))
        gm_meeting_point(at->meeting, gm_vec_along(on_world, at->normal, -depth), gm_minf(depth, at->depth),
                         at->panel->face);
}

/* Where the edge passes over the face's ridges, as seen along the normal. */
static void cross_edge(const press *at, int edge, const vec3s ends[2])
{
    vec3s step = glms_vec3_sub(ends[1], ends[0]), across = glms_vec3_cross(at->normal, step);
    float span = glms_vec3_norm2(across), beside[3];
    for (int i = 0; i < 3; i++)
        beside[i] = glms_vec3_dot(across, glms_vec3_sub(at->corners[i], ends[0]));
    for (unsigned ridges = at->ridges; ridges;) {
        int from = gm_pop_lane(&ridges), to = gm_next_corner(from);
        if ((beside[from] > 0) == (beside[to] > 0))
            continue;
        vec3s ridge = glms_vec3_sub(at->corners[to], at->corners[from]);
        vec3s on_body = gm_vec_along(at->corners[from], ridge, beside[from] / (beside[from] - beside[to]));
        float share = glms_vec3_dot(glms_vec3_cross(across, at->normal), glms_vec3_sub(on_body, ends[0])) / span;
        if (!(share >= 0 && share <= 1))
            continue;
        vec3s on_world = gm_vec_along(ends[0], step, share);
        add_if_real(at, on_world, glms_vec3_dot(at->normal, glms_vec3_sub(on_world, on_body)),
                    at->panel->sides[edge].normal, glms_vec3_normalize(glms_vec3_cross(step, across)));
    }
}

static void press_corner(const press *at, int corner)
{
    vec3s point = gm_narrow(at->panel->corners[corner]), to[3];
    float weights[3], area = 0, depth = 0;
    for (int i = 0; i < 3; i++)
        to[i] = glms_vec3_sub(at->corners[i], point);
    for (int i = 0; i < 3; i++) {
        weights[i] = glms_vec3_dot(at->normal, glms_vec3_cross(to[gm_next_corner(i)], to[gm_previous_corner(i)]));
        area += weights[i];
    }
    for (int i = 0; i < 3; i++) {
        if (!(weights[i] / area >= 0 && weights[i] / area <= 1))
            return;
        depth -= weights[i] / area * glms_vec3_dot(at->normal, to[i]);
    }
    const gm_level *sides = at->panel->sides;
    vec3s inward = glms_vec3_add(sides[corner].normal, sides[gm_previous_corner(corner)].normal);
    add_if_real(at, point, depth, glms_vec3_normalize(inward), at->normal);
}

void gm_add_edge_points(gm_meeting *meeting, const gm_cut *cut, const gm_exit *exit)
{
    const gm_body_face *face = &meeting->body->faces[cut->body_face];
    press at = {meeting, &meeting->panels.items[cut->panel], exit->plane.normal, exit->depth, .ridges = face->ridges};
    for (int i = 0; i < 3; i++)
        at.corners[i] = meeting->body->vertices[face->vertex[i]];
    vec3s front =
        glms_vec3_cross(glms_vec3_sub(at.corners[1], at.corners[0]), glms_vec3_sub(at.corners[2], at.corners[0]));
    if (fabsf(glms_vec3_dot(front, at.normal)) > LEVEL_WITH * glms_vec3_norm(front))
        at.depth = gm_depth_limit(meeting, exit);
    gm_aabb box = {gm_vec_min(gm_vec_min(at.corners[0], at.corners[1]), at.corners[2]),
                   gm_vec_max(gm_vec_max(at.corners[0], at.corners[1]), at.corners[2])};
    box = gm_grown(box, at.depth + meeting->smooth);
    for (unsigned edges = gm_open_edges(meeting, at.panel->flags); edges;) {
        int edge = gm_pop_lane(&edges);
        vec3s ends[2];
        if (!gm_panel_edge(at.panel, edge, box, ends))
            continue;
        cross_edge(&at, edge, ends);
        if (glms_vec3_eqv(ends[0], gm_narrow(at.panel->corners[edge])))
            press_corner(&at, edge);
    }
}
