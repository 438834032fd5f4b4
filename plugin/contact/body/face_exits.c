/* Exits along a world face's normal. From each cut, a flood follows the body's edges for as long as they stay
 * behind the face's plane and under faces in it. So another limb that is merely beyond the plane does not count. */
#include "contact/body/meeting.h"

/* A body face that turns away from a direction by more than this cosine does not leave along it. */
#define TURNED_AWAY 0.7f

/* A vertex may be behind a wall by this share of its longest edge, and still meet the floor. */
#define OVERHANG_SHARE 0.0625f

/* An edge at a greater cosine than this to a plane's normal is steep. */
#define STEEP 0.9f

typedef struct flood {
    gm_meeting *meeting;
    const gm_panel *panel;
    gm_level plane;
    uint32_t side;
} flood;

/* `point` is at or near `vertex`. */
static uint32_t face_in_front(const flood *from, vec3s point, uint32_t vertex)
{
    vec3s up = from->plane.normal, foot = gm_vec_along(point, up, -gm_height(from->plane, point));
    return gm_face_at(from->meeting, from->panel, foot, up, OVERHANG_SHARE * from->meeting->body->spans[vertex]);
}

/* A hook's arm that scrapes down a ledge's side is under the ledge's top, by a hair, all the way down. So a deep
 * vertex counts only if the body just beside it is under the plane's faces too. */
static bool only_scrapes(const flood *from, uint32_t vertex, float depth)
{
    const gm_body *body = from->meeting->body;
    if (depth < GM_DEEP_SHARE * from->meeting->radius)
        return false;
    return face_in_front(from, gm_vec_along(body->vertices[vertex], body->inward[vertex], depth / 4), vertex) ==
           GM_NO_FACE;
}

static uint32_t face_info(const gm_meeting *meeting, uint32_t face)
{
    return gm_face_flags(meeting->body_view->mesh, face);
}

static bool is_flat(const gm_meeting *meeting, uint32_t vertex, gm_link link)
{
    int edge = gm_edge_between(&meeting->body->faces[link.face], vertex, link.vertex);
    return face_info(meeting, link.face) & GM_FACE_FLAT_EDGE(edge);
}

/* A vertex in the middle of a flat side, or part of the way down a steep edge, is no corner to stand on. */
static bool is_on_flank(const flood *from, uint32_t vertex)
{
    const gm_meeting *meeting = from->meeting;
    const gm_body *body = meeting->body;
    const gm_link *link = &body->links[body->first_link[vertex]], *end = &body->links[body->first_link[vertex + 1]];
    for (int corner = 0; corner < 3 && !meeting->body_view->allows; corner++)
        if (body->faces[link->face].vertex[corner] == vertex &&
            (face_info(meeting, link->face) & GM_FACE_INNER_CORNER(corner)))
            return true;
    bool steep[2] = {false, false};
    for (; link < end; link++) {
        vec3s step = glms_vec3_sub(body->vertices[link->vertex], body->vertices[vertex]);
        float rise = glms_vec3_dot(step, from->plane.normal);
        steep[rise > 0] |= rise * rise > STEEP * STEEP * glms_vec3_norm2(step) && !is_flat(meeting, vertex, *link);
    }
    return steep[0] && steep[1];
}

static uint32_t *bucket_of(const flood *from, uint32_t vertex)
{
    return &from->meeting->buckets[(vertex + 97 * from->side) % GM_SUNK_BUCKETS];
}

static const gm_sunk *find_sunk(const flood *from, uint32_t vertex)
{
    const gm_sunk *items = from->meeting->sunk.items;
    for (uint32_t i = *bucket_of(from, vertex); i != GM_NO_ITEM; i = items[i].next)
        if (items[i].vertex == vertex && items[i].side == from->side)
            return &items[i];
    return NULL;
}

static float depth_of(const flood *from, uint32_t vertex)
{
    return -gm_height(from->plane, from->meeting->body->vertices[vertex]);
}

/* Lists a vertex for the exit that comes next, unless it is listed or not behind the plane. */
static void reach(const flood *from, uint32_t vertex)
{
    gm_meeting *meeting = from->meeting;
    float depth = depth_of(from, vertex);
    gm_sunk *sunk = depth >= -meeting->rounding && !find_sunk(from, vertex) ? GM_ARRAY_PUSH(meeting->sunk) : NULL;
    if (!sunk)
        return;
    uint32_t *bucket = bucket_of(from, vertex), face = face_in_front(from, meeting->body->vertices[vertex], vertex);
    bool bears = face != GM_NO_FACE && !is_on_flank(from, vertex) && !only_scrapes(from, vertex, depth);
    *sunk = (gm_sunk){vertex, from->side, face, meeting->exits.count, *bucket, depth, bears};
    *bucket = meeting->sunk.count - 1;
}

static bool link_is_allowed(const gm_meeting *meeting, gm_link link)
{
    return gm_allowed_lanes(meeting->body_view, link.face / 8, 1u << link.face % 8) != 0;
}

static void spread(const flood *from, uint32_t vertex)
{
    const gm_body *body = from->meeting->body;
    uint32_t last = GM_NO_VERTEX;
    for (uint32_t i = body->first_link[vertex]; i < body->first_link[vertex + 1]; i++)
        if (body->links[i].vertex != last && link_is_allowed(from->meeting, body->links[i]))
            reach(from, last = body->links[i].vertex);
}

static float deepest_around(const flood *from, uint32_t vertex)
{
    const gm_body *body = from->meeting->body;
    float depth = depth_of(from, vertex);
    for (uint32_t i = body->first_link[vertex]; i < body->first_link[vertex + 1]; i++) {
        float other = depth_of(from, body->links[i].vertex);
        if (other <= depth || is_flat(from->meeting, vertex, body->links[i]) ||
            !link_is_allowed(from->meeting, body->links[i]))
            continue;
        const gm_sunk *known = find_sunk(from, body->links[i].vertex);
        depth = known && known->face != GM_NO_FACE ? depth : other;
    }
    return depth;
}

static float deepest_corner(const flood *from, const uint32_t corners[3])
{
    return gm_maxf(gm_maxf(depth_of(from, corners[0]), depth_of(from, corners[1])), depth_of(from, corners[2]));
}

/* The exit of the part of the body that a face's corners are joined to. GM_NO_ITEM when out of memory. */
static uint32_t exit_from(const flood *from, const uint32_t corners[3])
{
    gm_meeting *meeting = from->meeting;
    for (int i = 0; i < 3; i++) {
        const gm_sunk *known = find_sunk(from, corners[i]);
        if (known && known->face != GM_NO_FACE)
            return known->exit;
    }
    uint32_t first = meeting->sunk.count;
    for (int i = 0; i < 3; i++)
        reach(from, corners[i]);
    gm_sunk deepest = {.vertex = GM_NO_VERTEX, .depth = -1};
    float bound = deepest_corner(from, corners);
    for (uint32_t i = first; i < meeting->sunk.count; i++) {
        gm_sunk sunk = meeting->sunk.items[i];
        deepest = sunk.bears && sunk.depth > deepest.depth ? sunk : deepest;
        bound = gm_maxf(bound, sunk.depth);
        if (sunk.face != GM_NO_FACE)
            spread(from, sunk.vertex);
    }
    gm_exit *exit = GM_ARRAY_PUSH(meeting->exits);
    if (!exit)
        return GM_NO_ITEM;
    *exit = (gm_exit){.plane = from->plane, .face = from->panel->face, .kind = GM_EXIT_FACE};
    if (deepest.vertex == GM_NO_VERTEX) {
        exit->depth = bound;
    } else {
        exit->depth = deepest_around(from, deepest.vertex);
        exit->exact = exit->depth <= deepest.depth + meeting->rounding;
        exit->first_sunk = first;
        exit->end_sunk = meeting->sunk.count;
    }
    return meeting->exits.count - 1;
}

static flood flood_to(gm_meeting *meeting, const gm_panel *panel, bool back)
{
    gm_level plane = gm_level_facing(panel->plane, back);
    bool turned = glms_vec3_dot(plane.normal, meeting->panels.items[panel->group].plane.normal) < 0;
    return (flood){meeting, panel, plane, 2 * panel->group + turned};
}

uint32_t gm_face_exit(gm_meeting *meeting, const gm_cut *cut, bool back)
{
    flood from = flood_to(meeting, &meeting->panels.items[cut->panel], back);
    return exit_from(&from, meeting->body->faces[cut->body_face].vertex);
}

/* The cosine between a body face's outward normal and a direction; 0 if the body has no inside. */
static float facing(const gm_body *body, const uint32_t corners[3], vec3s direction)
{
    vec3s first = body->vertices[corners[0]];
    vec3s normal = glms_vec3_cross(glms_vec3_sub(body->vertices[corners[1]], first),
                                   glms_vec3_sub(body->vertices[corners[2]], first));
    return body->outward * glms_vec3_dot(normal, direction) / sqrtf(glms_vec3_norm2(normal) + GM_TINY);
}

/* The last answer of gm_may_leave, as cuts come panel by panel. */
typedef struct permit {
    uint32_t side;
    bool given;
} permit;

static bool may_leave(const flood *from, permit *last)
{
    if (last->side != from->side)
        *last = (permit){from->side, gm_may_leave(from->meeting, from->plane)};
    return last->given;
}

static uint32_t own_exit(gm_meeting *meeting, const gm_cut *cut, permit *last)
{
    const gm_panel *panel = &meeting->panels.items[cut->panel];
    const uint32_t *corners = meeting->body->faces[cut->body_face].vertex;
    if (gm_panel_is_one_sided(meeting, panel)) {
        flood front = flood_to(meeting, panel, false);
        return may_leave(&front, last) ? exit_from(&front, corners) : GM_NO_ITEM;
    }
    bool back = gm_height(panel->plane, meeting->body->middle) < 0;
    flood towards = flood_to(meeting, panel, back), away = flood_to(meeting, panel, !back);
    uint32_t usual = exit_from(&towards, corners);
    if (usual == GM_NO_ITEM)
        return usual;
    float depth = meeting->exits.items[usual].depth, turn = facing(meeting->body, corners, away.plane.normal);
    bool only_way = turn < -TURNED_AWAY && !meeting->exits.items[usual].exact;
    if (turn > TURNED_AWAY || (!only_way && deepest_corner(&away, corners) >= depth) || !may_leave(&away, last))
        return usual;
    uint32_t other = exit_from(&away, corners);
    return other != GM_NO_ITEM && (only_way || meeting->exits.items[other].depth < depth) ? other : usual;
}

void gm_find_face_exits(gm_meeting *meeting)
{
    memset(meeting->buckets, 0xff, sizeof meeting->buckets);
    permit last = {GM_NO_ITEM, false};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < meeting->cuts.count; i++) {
        gm_cut cut = meeting->cuts.items[i];
        cut.exit = cut.own_exit = own_exit(meeting, &cut, &last);
        if (cut.exit >= meeting->exits.count)
            continue;
        meeting->cuts.items[kept++] = cut;
        float *trust = &meeting->exits.items[cut.exit].trust;
        *trust = glm_clamp(4 * meeting->panels.items[cut.panel].width / meeting->radius, *trust, 1);
    }
    meeting->cuts.count = kept;
}
