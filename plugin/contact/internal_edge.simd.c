/* Tells internal edges and corners from active ones.
 *
 * A triangle alone may be easiest to leave sideways, over its border. If the surface goes on beyond that border, such
 * an axis would trip a sliding body: a ghost collision. The edge is internal, for this axis, if another face rises from
 * the witness point along it. That takes no adjacency, so it works at T-junctions and overlaps too. */
#include "contact/contact_query.h"

/* Tilts a direction by enough to pick an end of a level edge of the shape. */
#define NUDGE 1e-3f

/* An active edge is looked for within this many depths of an internal one. Over a farther crest, the axis
 * would be within four degrees of the normal. */
#define EDGE_SEARCH 16.0f

enum { EDGE_TRIES = 8 };

/* Where on a mesh edge the shape presses. The support point alone would be any end of the shape's own edge or face, so
 * this takes four, with the axis tilted each way, and finds where the lines between them cross the mesh edge. */
static vec3s pressed_point(const gm_convex *shape, vec3s up, vec3s from, vec3s to)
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

/* The witness point is the face's highest corner along its axis, or lies on its highest edge if that is level.
 * `flat_bit` gets the flag that says that this corner or edge is inside a flat patch. */
static vec3s find_witness(const gm_contact_query *query, int row, uint32_t *flat_bit)
{
    vec3s up = gm_axis_at(query, row), corner[3];
    float height[3];
    for (int i = 0; i < 3; i++) {
        corner[i] = gm_near_corner(&query->near, row, i);
        height[i] = glms_vec3_dot(up, corner[i]);
    }
    int top = height[2] > gm_maxf(height[0], height[1]) ? 2 : height[1] > height[0];
    int next = (top + 1) % 3, last = (top + 2) % 3, from = height[next] > height[last] ? top : last;
    int to = (from + 1) % 3;
    float level = query->smooth * GM_EXACT_SHARE + GM_SMOOTH_SLOPE * glms_vec3_distance(corner[from], corner[to]);
    if (fabsf(height[from] - height[to]) > level) {
        *flat_bit = GM_FACE_INNER_CORNER(top);
        return corner[top];
    }
    *flat_bit = GM_FACE_FLAT_EDGE(from);
    return pressed_point(query->shape, up, corner[from], corner[to]);
}

bool GM_KERNEL(gm_surface_rises)(const gm_contact_query *query, vec3s witness, vec3s up, uint32_t states)
{
    for (int first = 0; first < query->near.count; first += GM_LANES) {
        gm_wide_triangle faces = gm_relative_to(gm_near_triangles(&query->near, first), witness);
        gm_mask rising = (gm_triangle_top(faces, gm_splat3(up)) > gm_slack(query, faces)) & gm_used_rows(query, first);
        if (states)
            rising &= gm_has_bits(query->penetrations.state + first, states);
        if (!gm_any(rising))
            continue;
        gm_wide3 closest = gm_closest_on_triangle(faces);
        if (gm_any(rising & (gm_dot(closest, closest) <= query->smooth * query->smooth)))
            return true;
    }
    return false;
}

bool GM_KERNEL(gm_is_internal_edge)(const gm_contact_query *query, int row)
{
    vec3s up = gm_axis_at(query, row);
    uint32_t flat_bit;
    vec3s witness = find_witness(query, row, &flat_bit);
    return (query->near.flags[row] & flat_bit) || GM_KERNEL(gm_surface_rises)(query, witness, up, 0) ||
           gm_passes_centre(query, up, witness);
}

vec3s GM_KERNEL(gm_witness_point)(const gm_contact_query *query, int row)
{
    uint32_t flat_bit;
    return find_witness(query, row, &flat_bit);
}

/* The edges nearest to a witness point, but for flat ones. */
typedef struct near_edges {
    int count;
    struct {
        float squared;
        int row, from;
    } edges[EDGE_TRIES + 1]; /* nearest first */
} near_edges;

static void note_edge(near_edges *list, float squared, int row, int from)
{
    int at = list->count;
    for (; at > 0; at--) {
        float other = list->edges[at - 1].squared;
        if (other < squared || (other == squared && list->edges[at - 1].row <= row))
            break;
        list->edges[at] = list->edges[at - 1];
    }
    list->edges[at].squared = squared;
    list->edges[at].row = row;
    list->edges[at].from = from;
    list->count += list->count < EDGE_TRIES;
}

static void find_near_edges(const gm_contact_query *query, vec3s witness, float reach, near_edges *list)
{
    list->count = 0;
    for (int first = 0; first < query->near.count; first += GM_LANES) {
        gm_wide_triangle t = gm_relative_to(gm_near_triangles(&query->near, first), witness);
        gm_wide3 corner[4] = {t.a, t.b, t.c, t.a};
        for (int from = 0; from < 3; from++) {
            gm_wide3 closest = gm_closest_on_edge(corner[from], corner[from + 1]);
            gm_wide squared = gm_dot(closest, closest);
            unsigned lanes = gm_bits((squared <= reach * reach) & gm_used_rows(query, first) &
                                     ~gm_has_bits(query->near.flags + first, GM_FACE_FLAT_EDGE(from)));
            while (lanes) {
                int lane = gm_pop_lane(&lanes);
                note_edge(list, squared[lane], first + lane, from);
            }
        }
    }
}

/* Triangles so large that, to the shape, each is the half-plane on its face's side of an edge. The face's other two
 * edges, which may be internal, then give no axis. */
static gm_wide_triangle half_planes(const gm_contact_query *query, const near_edges *list, int first)
{
    float rows[3][3][GM_LANES];
    for (int lane = 0; lane < GM_LANES; lane++) {
        int edge = first + lane < list->count ? first + lane : first;
        for (int corner = 0; corner < 3; corner++)
            for (int axis = 0; axis < 3; axis++)
                rows[corner][axis][lane] =
                    query->near.corner[(list->edges[edge].from + corner) % 3][axis][list->edges[edge].row];
    }
    gm_wide_triangle t = gm_load_triangle((const float *)rows, GM_LANES);
    gm_wide3 along = gm_unit(gm_sub(t.b, t.a)), inward = gm_unit(gm_cross(gm_triangle_normal(t), along));
    gm_wide3 middle = gm_along(t.a, along, -gm_dot(t.a, along));
    gm_wide size = gm_splat(4 * query->radius);
    return (gm_wide_triangle){gm_along(middle, along, -size), gm_along(middle, along, size),
                              gm_along(middle, inward, size)};
}

/* The lanes whose axis leads over their edge and would also free the shape from the face in `row`. */
static unsigned clearing_lanes(const gm_contact_query *query, gm_wide_triangle halves, const gm_penetration *found,
                               int row)
{
    const gm_near_faces *near = &query->near;
    gm_wide_triangle triangle = {gm_splat3(gm_near_corner(near, row, 0)), gm_splat3(gm_near_corner(near, row, 1)),
                                 gm_splat3(gm_near_corner(near, row, 2))};
    gm_wide clear = gm_dot(found->axis, halves.a) + gm_slack(query, triangle);
    return gm_bits(~found->by_face & (found->depth >= 0) & (gm_triangle_top(triangle, found->axis) <= clear));
}

/* The shape may press on the edge's line beyond its end, so the faces along the edge itself are asked too. */
static bool is_active_edge(const gm_contact_query *query, int row, int from, vec3s up, vec3s pressed)
{
    vec3s start = gm_near_corner(&query->near, row, from);
    vec3s along = glms_vec3_sub(gm_near_corner(&query->near, row, (from + 1) % 3), start);
    float squared = glms_vec3_norm2(along) + GM_TINY,
          at = glms_vec3_dot(glms_vec3_sub(pressed, start), along) / squared;
    float inset = gm_minf(GM_POINT_SPACING * query->smooth / sqrtf(squared), 0.5f);
    float on_edge = gm_minf(gm_maxf(at, inset), 1 - inset);
    return !gm_passes_centre(query, up, start) && !GM_KERNEL(gm_surface_rises)(query, pressed, up, 0) &&
           (on_edge == at || !GM_KERNEL(gm_surface_rises)(query, gm_vec_along(start, along, on_edge), up, 0));
}

bool GM_KERNEL(gm_find_active_edge_axis)(const gm_contact_query *query, int row, float limit, gm_contact_plane *plane)
{
    near_edges list;
    find_near_edges(query, GM_KERNEL(gm_witness_point)(query, row),
                    EDGE_SEARCH * gm_maxf(query->penetrations.depth[row], 0) + query->smooth, &list);
    bool any = false;
    for (int first = 0; first < list.count; first += GM_LANES) {
        gm_wide_triangle halves = half_planes(query, &list, first);
        gm_wide3 lowest;
        gm_penetration found = gm_face_penetration(query->shape, halves, gm_unit(gm_triangle_normal(halves)), &lowest);
        unsigned lanes = gm_bits(gm_lanes_before(first, list.count) & (found.depth >= 0));
        query->ops->find_axis(query->shape, &halves, lanes, &found);
        for (lanes &= clearing_lanes(query, halves, &found, row); lanes;) {
            int lane = gm_pop_lane(&lanes);
            vec3s up = gm_lane3(found.axis, lane), from = gm_lane3(halves.a, lane);
            if (found.depth[lane] >= limit ||
                !is_active_edge(query, list.edges[first + lane].row, list.edges[first + lane].from, up,
                                pressed_point(query->shape, up, from, gm_lane3(halves.b, lane))))
                continue;
            limit = found.depth[lane];
            *plane = (gm_contact_plane){gm_widen(up), up, glms_vec3_dot(up, from), .source_row = row};
            any = true;
        }
    }
    return any;
}
