/* Finds a true plane of the surface that covers a face whose own axis came from an internal edge: that of another face,
 * of an active edge, or of an active corner. Faces are stretched far past their other edges for this, so the answer
 * does not depend on how the surface was cut. */
#include "contact/resolve.h"

/* In smooth lengths: this far from an edge's end, the faces that only share that end no longer count as touching it. */
#define END_INSET 32.0f

enum { TRIES = 64 };

typedef enum feature_kind { EDGES, CORNERS } feature_kind;

/* The edges or corners nearest to a witness point, but for those inside a flat patch or outside the shape's box. */
typedef struct feature_list {
    int count;
    struct {
        float squared;
        int row, from;
    } items[TRIES + 1]; /* nearest first */
} feature_list;

static void note_feature(feature_list *list, float squared, int row, int from)
{
    int at = list->count;
    for (; at > 0; at--) {
        float other = list->items[at - 1].squared;
        if (other < squared || (other == squared && list->items[at - 1].row <= row))
            break;
        list->items[at] = list->items[at - 1];
    }
    list->items[at].squared = squared;
    list->items[at].row = row;
    list->items[at].from = from;
    list->count += list->count < TRIES;
}

static void list_features(const gm_contact_query *query, feature_kind kind, vec3s witness, feature_list *list)
{
    list->count = 0;
    for (int first = 0; first < query->near.count; first += GM_LANES) {
        gm_wide_triangle t = gm_relative_to(gm_near_triangles(&query->near, first), witness);
        gm_wide3 corner[4] = {t.a, t.b, t.c, t.a};
        for (int from = 0; from < 3; from++) {
            gm_wide3 closest = kind == EDGES ? gm_closest_on_edge(corner[from], corner[from + 1]) : corner[from];
            gm_wide squared = gm_dot(closest, closest);
            gm_mask wanted = gm_used_rows(query, first) &
                             ~gm_has_bits(query->near.flags + first,
                                          kind == EDGES ? GM_FACE_FLAT_EDGE(from) : GM_FACE_INNER_CORNER(from));
            gm_wide3 from_shape = gm_add(corner[from], gm_splat3(witness)),
                     to_shape = kind == EDGES ? gm_add(corner[from + 1], gm_splat3(witness)) : from_shape;
            wanted &= gm_box_faces_overlap((gm_wide_triangle){from_shape, to_shape, to_shape}, query->half);
            for (unsigned lanes = gm_bits(wanted); lanes;) {
                int lane = gm_pop_lane(&lanes);
                note_feature(list, squared[lane], first + lane, from);
            }
        }
    }
}

/* Triangles so large that, to the shape, each is the half-plane beside an edge from `a` to `b`, or the sector inside a
 * corner at `a`. */
static gm_wide_triangle stretch_faces(const gm_contact_query *query, feature_kind kind, const feature_list *list,
                                      int first)
{
    float rows[3][3][GM_LANES];
    for (int lane = 0; lane < GM_LANES; lane++) {
        int item = first + lane < list->count ? first + lane : first;
        for (int corner = 0; corner < 3; corner++)
            for (int axis = 0; axis < 3; axis++)
                rows[corner][axis][lane] =
                    query->near.corner[(list->items[item].from + corner) % 3][axis][list->items[item].row];
    }
    gm_wide_triangle t = gm_load_triangle((const float *)rows, GM_LANES);
    gm_wide3 along = gm_unit(gm_sub(t.b, t.a));
    gm_wide size = gm_splat(4 * query->radius);
    if (kind == CORNERS)
        return (gm_wide_triangle){t.a, gm_along(t.a, along, size), gm_along(t.a, gm_unit(gm_sub(t.c, t.a)), size)};
    gm_wide3 inward = gm_unit(gm_cross(gm_triangle_normal(t), along));
    gm_wide3 middle = gm_along(t.a, along, -gm_dot(t.a, along));
    return (gm_wide_triangle){gm_along(middle, along, -size), gm_along(middle, along, size),
                              gm_along(middle, inward, size)};
}

/* The lanes whose plane, through `point` along `up`, covers the face in `row`. */
GM_INLINE gm_mask covers(const gm_contact_query *query, int row, gm_wide3 up, gm_wide3 point)
{
    return gm_triangle_top(gm_near_triangle(&query->near, row), up) <= gm_dot(up, point) + query->coverage.slack[row];
}

/* Where the shape presses on the edge's line beyond its end, the nearest part of the edge itself decides. */
static bool is_active_edge(const gm_contact_query *query, int row, int from, vec3s up, vec3s pressed, bool pierced)
{
    vec3s start = gm_near_corner(&query->near, row, from);
    vec3s along = glms_vec3_sub(gm_near_corner(&query->near, row, (from + 1) % 3), start);
    float squared = glms_vec3_norm2(along) + GM_TINY,
          at = glms_vec3_dot(glms_vec3_sub(pressed, start), along) / squared;
    float inset = gm_minf(END_INSET * query->smooth / sqrtf(squared), 0.5f);
    float on_edge = gm_minf(gm_maxf(at, inset), 1 - inset);
    if (gm_passes_centre(query, up, start) ||
        GM_KERNEL(gm_surface_rises)(query, gm_vec_along(start, along, on_edge), up, 0))
        return false;
    /* The line of a hole's rim would trip a body on the floor beside the hole. */
    return !pierced || on_edge == at || !GM_KERNEL(gm_surface_rises)(query, pressed, up, 0);
}

/* Lowers `limit` to the depth of each plane that it takes. */
static bool try_features(const gm_contact_query *query, feature_kind kind, const feature_list *list, int row,
                         bool pierced, float *limit, gm_contact_plane *plane)
{
    bool any = false;
    for (int first = 0; first < list->count; first += GM_LANES) {
        gm_wide_triangle t = stretch_faces(query, kind, list, first);
        gm_wide3 lowest;
        gm_penetration found = gm_face_penetration(query->shape, t, gm_unit(gm_triangle_normal(t)), &lowest);
        unsigned lanes = gm_bits(gm_lanes_before(first, list->count) & (found.depth >= 0));
        query->ops->find_axis(query->shape, &t, lanes, &found);
        gm_mask usable = ~found.by_face & (found.depth >= 0) & covers(query, row, found.axis, t.a);
        if (kind == CORNERS)
            usable &=
                gm_max(gm_dot(found.axis, t.b), gm_dot(found.axis, t.c)) < gm_dot(found.axis, t.a) - query->smooth;
        for (lanes &= gm_bits(usable); lanes;) {
            int lane = gm_pop_lane(&lanes);
            vec3s up = gm_lane3(found.axis, lane), from = gm_lane3(t.a, lane);
            if (found.depth[lane] >= *limit)
                continue;
            if (kind == CORNERS
                    ? gm_passes_centre(query, up, from) || GM_KERNEL(gm_surface_rises)(query, from, up, 0)
                    : !is_active_edge(query, list->items[first + lane].row, list->items[first + lane].from, up,
                                      GM_KERNEL(gm_pressed_point)(query->shape, up, from, gm_lane3(t.b, lane)),
                                      pierced))
                continue;
            *limit = found.depth[lane];
            *plane = (gm_contact_plane){gm_widen(up), up, glms_vec3_dot(up, from), .source_row = row};
            any = true;
        }
    }
    return any;
}

bool GM_KERNEL(gm_find_active_plane)(const gm_contact_query *query, bool pierced, gm_contact_plane *plane)
{
    int row = plane->source_row;
    vec3s witness = GM_KERNEL(gm_witness_point)(query, row);
    float limit = gm_minf(gm_plane_depth(query, plane), gm_plausible_depth(query));
    feature_list list;
    list_features(query, CORNERS, witness, &list);
    bool any = try_features(query, CORNERS, &list, row, pierced, &limit, plane);
    list_features(query, EDGES, witness, &list);
    return try_features(query, EDGES, &list, row, pierced, &limit, plane) || any;
}

void GM_KERNEL(gm_find_shallower_face)(const gm_contact_query *query, gm_contact_plane *plane)
{
    const gm_near_faces *near = &query->near;
    int row = plane->source_row, best = row;
    float least = gm_plane_depth(query, plane);
    for (int first = 0; first < near->count; first += GM_LANES) {
        gm_wide_triangle t = gm_near_triangles(near, first);
        gm_wide3 lowest;
        gm_penetration found = gm_face_penetration(query->shape, t, gm_unit(gm_triangle_normal(t)), &lowest);
        gm_mask usable = gm_used_rows(query, first) & ~gm_has_bits(near->flags + first, GM_FACE_THIN) &
                         (gm_load(query->penetrations.depth + first) >= 0) & covers(query, row, found.axis, t.a);
        for (unsigned lanes = gm_bits(usable); lanes;) {
            int lane = gm_pop_lane(&lanes);
            if (found.depth[lane] < least - query->smooth) {
                least = found.depth[lane];
                best = first + lane;
            }
        }
    }
    *plane = gm_contact_plane_of_face(query, best);
    plane->source_row = row;
}
