/* Resolves a sphere by the rule in resolve.h. It touches each face at one point, so nothing is clipped, and an internal
 * edge needs no other axis in place of its own. */
#include "contact/resolve.h"

static void support_points(const gm_convex *shape, float top, gm_point_buffer *out)
{
    gm_add_support_point(out, glms_vec3_scale(out->normal, -gm_radius(shape)), top);
}

const gm_shape_ops GM_KERNEL(gm_sphere_ops) = {.support_points = support_points};

/* Makes the next manifold, with its one point if the sphere reaches the plane. */
GM_INLINE void set_manifold(gm_contact_query *query, gm_dvec normal, float offset, uint32_t face)
{
    gm_manifold *manifold = gm_next_manifold(query);
    manifold->normal = normal;
    manifold->points[0] =
        (gm_contact_point){glms_vec3_scale(gm_narrow(normal), -query->radius), offset + query->radius, .face = face};
    manifold->count = manifold->points[0].depth >= -query->margin;
}

/* What a first look tells of each candidate. */
typedef struct first_look {
    _Alignas(32) uint32_t may_touch[GM_CANDIDATE_ROWS]; /* masks */
    float slack[GM_CANDIDATE_ROWS];                     /* how far it may surely rise above a plane that covers it */
    float priority[GM_CANDIDATE_ROWS];                  /* negative unless the centre is over it */
} first_look;

/* How far the centre is inside an edge, squared, and negative if it is outside. */
GM_INLINE gm_wide inside_edge(gm_wide3 from, gm_wide3 to, gm_wide3 normal, gm_wide per_length)
{
    gm_wide3 edge = gm_sub(to, from);
    gm_wide room = gm_dot(gm_cross(edge, normal), from) * per_length;
    return room * gm_abs(room) * (1 / gm_dot(edge, edge));
}

/* Returns the lanes whose faces the centre is over. Each test allows for rounding, so faces may be of any size. */
GM_INLINE unsigned look_at(const gm_contact_query *query, int first, first_look *look)
{
    gm_mask live = gm_lanes_before(first, query->candidates.count),
            flags = gm_load_ints(query->candidates.flags + first);
    gm_wide_triangle t = gm_candidates_from_origin(query, first, live);
    /* Its length is divided out last, so that little waits for the square root. */
    gm_wide3 normal = gm_triangle_normal(t);
    gm_wide per_length = 1 / gm_sqrt(gm_dot(normal, normal) + GM_TINY);
    gm_wide a = gm_dot(normal, t.a), b = gm_dot(normal, t.b), c = gm_dot(normal, t.c);
    gm_wide rounding = GM_ROUNDING * gm_largest_coordinate(t);
    gm_wide reach = query->radius - gm_least_depth(query) + rounding;
    gm_wide distance = gm_max(gm_min3(a, b, c), -gm_max3(a, b, c)) * per_length;
    gm_wide inside = gm_min3(inside_edge(t.a, t.b, normal, per_length), inside_edge(t.b, t.c, normal, per_length),
                             inside_edge(t.c, t.a, normal, per_length));
    if (query->view->mesh->one_sided)
        live &= (a <= 0) | ((flags & GM_FACE_TWIN) != 0);
    live &= (distance <= reach) & ~(inside < -reach * reach);
    gm_mask over = live & (inside > rounding * rounding) & ((flags & GM_FACE_THIN) == 0);
    gm_store_ints(look->may_touch + first, live);
    gm_store(look->slack + first, query->smooth - rounding);
    gm_store(look->priority + first, gm_select(over, gm_priority(query, reach - distance, over, flags), gm_splat(-1)));
    return gm_bits(over);
}

/* Most spheres touch nothing, or are over one face whose plane covers all the others. Seeing that needs no closest
 * points, and saves a sixth of a query's time. False if it is not so. */
GM_INLINE bool resolve_without_edges(gm_contact_query *query)
{
    int count = query->candidates.count;
    first_look look;
    gm_mask may_touch = {0};
    uint64_t over = 0;
    for (int first = 0; first < count; first += GM_LANES) {
        over |= (uint64_t)look_at(query, first, &look) << first;
        may_touch |= gm_load_ints(look.may_touch + first);
    }
    if (!over)
        return !gm_any(may_touch);
    int row = over & (over - 1) ? gm_highest_priority(look.priority, count) : __builtin_ctzll(over);
    uint32_t face = query->candidates.face[row];
    gm_plane plane = gm_plane_of_face(query, face, query->candidates.flags[row]);
    if (gm_straddles(query, gm_narrow(plane.normal), (float)plane.offset))
        return false;
    gm_wide3 up = gm_splat3(gm_narrow(plane.normal));
    gm_mask uncovered = {0};
    for (int first = 0; first < count; first += GM_LANES) {
        gm_mask others = gm_load_ints(look.may_touch + first) & ~gm_lane_at(first, row);
        gm_wide top = gm_triangle_top(gm_candidates_from_origin(query, first, others), up) - (float)plane.offset;
        uncovered |= others & (top > gm_load(look.slack + first));
    }
    if (gm_any(uncovered))
        return false;
    set_manifold(query, plane.normal, (float)plane.offset, face);
    query->manifolds->count = query->manifolds->items->count;
    return true;
}

/* A sphere's axis runs from the face's closest point to its centre. `normal` may have any length. */
GM_INLINE gm_penetration penetration(float radius, gm_wide_triangle faces, gm_wide3 normal)
{
    gm_wide3 closest = gm_closest_on_border(faces);
    gm_wide to_border = gm_dot(closest, closest), squared = gm_dot(normal, normal) + GM_TINY,
            height = -gm_dot(normal, faces.a);
    gm_wide3 aside = gm_cross(closest, normal);
    gm_mask by_face = gm_over_triangle(faces, normal, gm_splat3(gm_vec(0, 0, 0))) |
                      (gm_dot(aside, aside) <= squared * (GM_ANGLE_TOLERANCE * GM_ANGLE_TOLERANCE * radius * radius));
    gm_wide per_length = 1 / gm_sqrt(gm_select(by_face, squared, to_border + GM_TINY));
    return (gm_penetration){
        gm_scale(gm_select3(by_face, normal, closest), gm_negate_if(~by_face | (height < 0), per_length)),
        radius - gm_select(by_face, gm_abs(height), to_border) * per_length, by_face};
}

static void find_penetrations(gm_contact_query *query)
{
    for (int first = 0; first < query->near.count; first += GM_LANES) {
        gm_mask live = gm_used_rows(query, first);
        gm_wide_triangle t = gm_clear_unused_rows(&query->near, first, live);
        gm_penetration found = penetration(query->radius, t, gm_triangle_normal(t));
        gm_wide priority = gm_priority(query, found.depth, found.by_face, gm_load_ints(query->near.flags + first));
        gm_store_penetrations(query, first, live, &found, priority, GM_EXACT | (found.by_face & GM_BY_FACE));
    }
}

/* A sphere touches a face only at its closest point, so a plane covers each face whose closest point is under it. */
static void accept(gm_contact_query *query, const gm_contact_plane *plane)
{
    for (int first = 0; first < query->near.count; first += GM_LANES) {
        gm_wide cosine = gm_dot(gm_axes_at(query, first), gm_splat3(plane->normal));
        gm_mask covered =
            cosine * (gm_load(query->penetrations.depth + first) - query->radius) <= plane->offset + query->smooth;
        if (query->crowded)
            covered |= (cosine > GM_SIMILAR_COSINE) & gm_is_open(query, first);
        covered |= gm_lane_at(first, plane->source_row);
        gm_store_ints(query->coverage.covered + first, covered & gm_used_rows(query, first));
    }
    set_manifold(query, plane->exact_normal, plane->offset, query->near.face[plane->source_row]);
    gm_commit_manifold(query, plane);
}

/* A face that rises from the closest point is nearer to the sphere, so it has had its turn and holds the sphere. */
static bool is_internal_edge(const gm_contact_query *query, int row)
{
    vec3s up = gm_axis_at(query, row), closest = glms_vec3_scale(up, query->penetrations.depth[row] - query->radius);
    return query->manifolds->count && GM_KERNEL(gm_surface_rises)(query, closest, up, GM_CLOSED);
}

void GM_KERNEL(gm_resolve_sphere)(gm_contact_query *query)
{
    /* A trace wants to see the triangle/box test. */
    bool all_are_candidates = !query->near.count && !query->trace;
    query->manifolds->count = 0;
    if ((all_are_candidates && resolve_without_edges(query)) || !gm_start_resolving(query))
        return;
    find_penetrations(query);
    for (int row; (row = gm_next_row(query)) >= 0;) {
        if (gm_start_turn(query, row)) {
            gm_contact_plane plane = gm_way_out_of_face(query, row);
            accept(query, &plane);
        } else if (is_internal_edge(query, row)) {
            gm_dismiss(query, row);
        } else {
            gm_contact_plane plane = gm_contact_plane_of_axis(query, row);
            accept(query, &plane);
        }
    }
}
