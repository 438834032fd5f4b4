/* Each piece saw only the faces that touch it. This applies the covering of the convex rule between pieces, and joins
 * their manifolds. */
#include "contact/body/meet.h"
#include "contact/body/mesh_query.h"

/* What is left of a full set of manifolds, so that more fit. */
enum { POINTS_KEPT_WHEN_FULL = GM_MAX_MANIFOLDS - 4 };

/* In depths: how far apart two pieces can find one contact. */
#define NEARBY 8.0f

static void make_room(gm_manifold_set *manifolds, float radius)
{
    gm_limit_contacts(manifolds, POINTS_KEPT_WHEN_FULL, radius);
    int kept = 0;
    for (int i = 0; i < manifolds->count; i++)
        if (manifolds->items[i].count)
            manifolds->items[kept++] = manifolds->items[i];
    manifolds->count = kept;
}

/* Pieces that rest on one plane share a manifold. */
static void add_manifold(const gm_mesh_query *query, gm_manifold_set *manifolds, const gm_manifold *added)
{
    if (manifolds->count == GM_MAX_MANIFOLDS)
        make_room(manifolds, query->radius);
    gm_manifold *same = manifolds->items;
    while (same < manifolds->items + manifolds->count && gm_ddot(same->normal, added->normal) < GM_PARALLEL_COSINE)
        same++;
    if (same == manifolds->items + manifolds->count) {
        manifolds->count++;
        same->normal = added->normal;
        same->count = 0;
    }
    gm_point_buffer points;
    gm_start_points(&points, gm_narrow(same->normal), GM_POINT_SPACING * query->smooth);
    for (int i = 0; i < same->count; i++)
        gm_add_point(&points, same->points[i]);
    for (const gm_contact_point *point = added->points; point < added->points + added->count; point++)
        if (!(gm_face_flags(query->world->mesh, point->face) & GM_FACE_NEIGHBOUR))
            gm_add_point(&points, (gm_contact_point){glms_vec3_sub(point->position, query->body->middle), point->depth,
                                                     .face = point->face});
    gm_set_manifold(same, &points, same->normal);
}

static bool is_under(const gm_mesh_query *query, gm_float_plane plane, uint32_t world_face)
{
    for (int corner = 0; corner < 3; corner++) {
        vec3s place =
            gm_narrow(gm_point_into(&query->frame, gm_widen(gm_face_corner(query->world->mesh, world_face, corner))));
        if (gm_height(plane, place) > query->smooth + GM_SMOOTH_SLOPE * gm_largest(gm_vec_abs(place)))
            return false;
    }
    return true;
}

/* Whether a shallower manifold lifts all of a piece above the faces that gave it another. That one then comes from a
 * face under the surface, such as the side of a flush block, which a piece met without meeting the surface. */
static bool covers(const gm_mesh_query *query, const gm_found_manifold *shallow, const gm_found_manifold *deep)
{
    if (shallow->internal || !(shallow->depth < deep->depth || deep->internal) ||
        gm_ddot(shallow->manifold.normal, deep->manifold.normal) >= GM_PARALLEL_COSINE)
        return false;
    gm_dvec up = shallow->manifold.normal;
    double lowest = gm_ddot(up, deep->piece->frame.origin);
    float least = shallow->plane.offset - shallow->depth - query->smooth;
    bool freed = lowest >= least;
    for (int i = 0; i < deep->manifold.count && freed; i++)
        freed = gm_height(shallow->plane, deep->manifold.points[i].position) + shallow->depth + query->smooth >= 0 &&
                is_under(query, shallow->plane, deep->manifold.points[i].face);
    return freed && lowest - gm_support_distance(deep->piece, gm_dscale(up, -1)) >= least;
}

/* Whether another piece gave an active normal in place of an internal one. Against an opposite one, an internal normal
 * would trap the body. */
static bool is_replaced(const gm_mesh_query *query, const gm_found_manifold *internal)
{
    for (const gm_found_manifold *other = query->found.items; other < query->found.items + query->found.count;
         other++) {
        if (other->internal)
            continue;
        if (other->piece == internal->piece ||
            fabs(gm_ddot(other->manifold.normal, internal->manifold.normal)) > GM_SIMILAR_COSINE)
            return true;
        float reach = NEARBY * (other->depth + internal->depth);
        for (int i = 0; i < other->manifold.count; i++)
            if (glms_vec3_distance2(other->manifold.points[i].position, internal->manifold.points[0].position) <
                reach * reach)
                return true;
    }
    return false;
}

void gm_merge_pieces(gm_mesh_query *query, gm_manifold_set *manifolds)
{
    const gm_found_manifold *first = query->found.items, *end = first + query->found.count;

    for (const gm_found_manifold *found = first; found != end; found++) {
        /* With nothing else, an internal normal is better than a body that sinks through. */
        if (found->internal && is_replaced(query, found))
            continue;
        const gm_found_manifold *cover = first;
        while (cover != end && !covers(query, cover, found))
            cover++;
        if (cover == end) {
            add_manifold(query, manifolds, &found->manifold);
        } else if (gm_ddot(cover->manifold.normal, found->manifold.normal) > GM_SIMILAR_COSINE) {
            /* Its points still hold the body up. */
            gm_manifold moved = found->manifold;
            moved.normal = cover->manifold.normal;
            for (int i = 0; i < moved.count; i++)
                moved.points[i].depth = gm_minf(moved.points[i].depth, cover->depth);
            add_manifold(query, manifolds, &moved);
        }
    }
}
