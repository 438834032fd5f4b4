/* Telling real edges and corners from ghosts: the borders of faces that the surface carries on from. */
#include "contact/touch.h"

/* Tilts a direction by enough to pick an end of a level edge of the shape. */
#define NUDGE 1e-3f

/* A real edge is looked for this many depths from a ghost. A crest that is farther is under four degrees. */
#define EDGE_SEARCH 16.0f

enum { EDGE_TRIES = 8 };

/* Where on an edge the shape presses: the middle of the part that is under its lowest points. */
static vec3s pressed_point(const gm_shape *shape, vec3s up, vec3s from, vec3s to)
{
    static const float SIDEWAYS[8] = {1, -1, 1, -1}, LENGTHWAYS[8] = {0.3f, 0.3f, -0.3f, -0.3f};
    float length = glms_vec3_distance(from, to), sum = 0;
    vec3s along = glms_vec3_scale(glms_vec3_sub(to, from), 1 / (length + GM_TINY_LENGTH)),
          side = glms_vec3_cross(up, along);
    gm_wide3 tilted = gm_along(gm_splat3(up), gm_splat3(side), gm_load(SIDEWAYS) * NUDGE);
    tilted = gm_along(tilted, gm_splat3(along), gm_load(LENGTHWAYS) * NUDGE);
    gm_wide3 low = gm_sub(gm_lowest(shape, tilted), gm_splat3(from));
    gm_wide aside = gm_dot(low, gm_splat3(side)), ahead = gm_dot(low, gm_splat3(along));
    for (int i = 0; i < 4; i += 2) {
        float share = gm_minf(gm_maxf(aside[i] / (aside[i] - aside[i + 1]), 0), 1);
        sum += gm_minf(gm_maxf(ahead[i] + share * (ahead[i + 1] - ahead[i]), 0), length);
    }
    return gm_vec_along(from, along, sum / 2);
}

/* Where the shape presses on a face, and the info bit that would make that place part of a flat surface. */
static vec3s find_witness(const gm_touch *touch, int face, uint32_t *flat_bit)
{
    vec3s up = gm_near_axis(&touch->near, face), corner[3];
    float height[3];
    for (int i = 0; i < 3; i++) {
        corner[i] = gm_near_corner(&touch->near, face, i);
        height[i] = glms_vec3_dot(up, corner[i]);
    }
    int top = height[2] > gm_maxf(height[0], height[1]) ? 2 : height[1] > height[0];
    int next = (top + 1) % 3, last = (top + 2) % 3, from = height[next] > height[last] ? top : last;
    int to = (from + 1) % 3;
    float level = touch->smooth * GM_EXACT_SHARE + GM_SMOOTH_SLOPE * glms_vec3_distance(corner[from], corner[to]);
    if (fabsf(height[from] - height[to]) > level) {
        *flat_bit = GM_FACE_INNER_CORNER(top);
        return corner[top];
    }
    *flat_bit = GM_FACE_FLAT_EDGE(from);
    return pressed_point(touch->shape, up, corner[from], corner[to]);
}

/* Whether a face through `witness` climbs from it along `up`. With `states`, only faces in one of them count. */
static bool surface_rises(const gm_touch *touch, vec3s witness, vec3s up, uint32_t states)
{
    for (int first = 0; first < touch->count; first += GM_LANES) {
        gm_wide_triangle faces = gm_seen_from(gm_near_faces(&touch->near, first), witness);
        gm_mask rising =
            (gm_triangle_top(faces, gm_splat3(up)) > gm_slack(touch, faces)) & gm_lanes_before(first, touch->count);
        if (states)
            rising &= gm_has(touch->near.state + first, states);
        if (!gm_any(rising))
            continue;
        gm_wide3 closest = gm_closest_on_triangle(faces);
        if (gm_any(rising & (gm_dot(closest, closest) <= touch->smooth * touch->smooth)))
            return true;
    }
    return false;
}

bool GM_KERNEL(gm_escape_is_real)(const gm_touch *touch, int face)
{
    vec3s up = gm_near_axis(&touch->near, face);
    /* A face that rises towards a sphere is nearer to it, so it has been dealt with already. */
    if (touch->shape->kind == GM_SHAPE_SPHERE)
        return !surface_rises(touch, glms_vec3_scale(up, touch->near.depth[face] - touch->radius), up, GM_CLOSED);
    uint32_t flat_bit;
    vec3s witness = find_witness(touch, face, &flat_bit);
    return !(touch->near.info[face] & flat_bit) && !surface_rises(touch, witness, up, 0) &&
           !gm_passes_middle(touch, up, witness);
}

vec3s GM_KERNEL(gm_witness)(const gm_touch *touch, int face)
{
    uint32_t flat_bit;
    return find_witness(touch, face, &flat_bit);
}

typedef struct near_edges {
    int count;
    struct {
        float squared;
        int face, from;
    } edges[EDGE_TRIES + 1]; /* nearest first */
} near_edges;

static void note_edge(near_edges *list, float squared, int face, int from)
{
    int at = list->count;
    for (; at > 0; at--) {
        float other = list->edges[at - 1].squared;
        if (other < squared || (other == squared && list->edges[at - 1].face <= face))
            break;
        list->edges[at] = list->edges[at - 1];
    }
    list->edges[at].squared = squared;
    list->edges[at].face = face;
    list->edges[at].from = from;
    list->count += list->count < EDGE_TRIES;
}

static void find_near_edges(const gm_touch *touch, vec3s witness, float reach, near_edges *list)
{
    list->count = 0;
    for (int first = 0; first < touch->count; first += GM_LANES) {
        gm_wide_triangle t = gm_seen_from(gm_near_faces(&touch->near, first), witness);
        gm_wide3 corner[4] = {t.a, t.b, t.c, t.a};
        for (int from = 0; from < 3; from++) {
            gm_wide3 closest = gm_closest_on_edge(corner[from], corner[from + 1]);
            gm_wide squared = gm_dot(closest, closest);
            unsigned lanes = gm_bits((squared <= reach * reach) & gm_lanes_before(first, touch->count) &
                                     ~gm_has(touch->near.info + first, GM_FACE_FLAT_EDGE(from)));
            while (lanes) {
                int lane = gm_pop_lane(&lanes);
                note_edge(list, squared[lane], first + lane, from);
            }
        }
    }
}

/* Triangles so large that, to the shape, each is the half-plane on its face's side of an edge. */
static gm_wide_triangle half_planes(const gm_touch *touch, const near_edges *list, int first)
{
    float rows[3][3][GM_LANES];
    for (int lane = 0; lane < GM_LANES; lane++) {
        int edge = first + lane < list->count ? first + lane : first;
        for (int corner = 0; corner < 3; corner++)
            for (int axis = 0; axis < 3; axis++)
                rows[corner][axis][lane] =
                    touch->near.corner[(list->edges[edge].from + corner) % 3][axis][list->edges[edge].face];
    }
    gm_wide_triangle t = {gm_load3(rows[0][0], GM_LANES), gm_load3(rows[1][0], GM_LANES),
                          gm_load3(rows[2][0], GM_LANES)};
    gm_wide3 along = gm_unit(gm_sub(t.b, t.a)), inward = gm_unit(gm_cross(gm_triangle_normal(t), along));
    gm_wide3 middle = gm_along(t.a, along, -gm_dot(t.a, along));
    gm_wide size = gm_splat(4 * touch->radius);
    return (gm_wide_triangle){gm_along(middle, along, -size), gm_along(middle, along, size),
                              gm_along(middle, inward, size)};
}

/* The lanes whose escape leads over their edge and would also clear `face`. */
static unsigned clearing_lanes(const gm_touch *touch, gm_wide_triangle halves, const gm_escape *escape, int face)
{
    const gm_near *near = &touch->near;
    gm_wide_triangle ghost = {gm_splat3(gm_near_corner(near, face, 0)), gm_splat3(gm_near_corner(near, face, 1)),
                              gm_splat3(gm_near_corner(near, face, 2))};
    gm_wide clear = gm_dot(escape->axis, halves.a) + gm_slack(touch, ghost);
    return gm_bits(~escape->by_face & (escape->depth >= 0) & (gm_triangle_top(ghost, escape->axis) <= clear));
}

/* The shape may press on the edge's line beyond its end, so the faces along the edge itself are asked too. */
static bool edge_is_real(const gm_touch *touch, int face, int from, vec3s up, vec3s pressed)
{
    vec3s start = gm_near_corner(&touch->near, face, from);
    vec3s along = glms_vec3_sub(gm_near_corner(&touch->near, face, (from + 1) % 3), start);
    float squared = glms_vec3_norm2(along) + GM_TINY,
          at = glms_vec3_dot(glms_vec3_sub(pressed, start), along) / squared;
    float inset = gm_minf(GM_POINT_SPACING * touch->smooth / sqrtf(squared), 0.5f);
    float on_edge = gm_minf(gm_maxf(at, inset), 1 - inset);
    return !gm_passes_middle(touch, up, start) && !surface_rises(touch, pressed, up, 0) &&
           (on_edge == at || !surface_rises(touch, gm_vec_along(start, along, on_edge), up, 0));
}

bool GM_KERNEL(gm_escape_over_edge)(const gm_touch *touch, int face, float limit, gm_plane *plane)
{
    near_edges list;
    find_near_edges(touch, GM_KERNEL(gm_witness)(touch, face),
                    EDGE_SEARCH * gm_maxf(touch->near.depth[face], 0) + touch->smooth, &list);
    bool found = false;
    for (int first = 0; first < list.count; first += GM_LANES) {
        gm_wide_triangle halves = half_planes(touch, &list, first);
        gm_wide3 lowest;
        gm_escape escape = gm_face_escape(touch->shape, halves, gm_unit(gm_triangle_normal(halves)), &lowest);
        unsigned lanes = gm_bits(gm_lanes_before(first, list.count) & (escape.depth >= 0));
        touch->rules->escape(touch->shape, &halves, lanes, &escape);
        for (lanes &= clearing_lanes(touch, halves, &escape, face); lanes;) {
            int lane = gm_pop_lane(&lanes);
            vec3s up = gm_lane3(escape.axis, lane), from = gm_lane3(halves.a, lane);
            if (escape.depth[lane] >= limit ||
                !edge_is_real(touch, list.edges[first + lane].face, list.edges[first + lane].from, up,
                              pressed_point(touch->shape, up, from, gm_lane3(halves.b, lane))))
                continue;
            limit = escape.depth[lane];
            *plane = (gm_plane){gm_widen(up), up, glms_vec3_dot(up, from), .source = face};
            found = true;
        }
    }
    return found;
}
