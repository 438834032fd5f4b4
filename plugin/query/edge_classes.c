/* Classifies a triangle's edges on request, from the faces that a box walk finds at each. */
#include "base/traps.h"
#include "bvh/box_walk.h"
#include "math/tolerance.h"

#include <gridmesh/inspect.h>

typedef struct edge_search {
    const gm_mesh *mesh;
    uint32_t face;
    vec3s from, to;
    gm_dvec normal, outward; /* unit; the second lies in the face's plane and points off the edge */
    double rounding;

    int own_count; /* of the other faces that share the edge, those of this tile */
    uint32_t across;
    int across_apex; /* the corner of `across` that is off the edge */

    gm_dvec probe; /* a point just off the edge */
} edge_search;

/* For each corner, the lanes in which it is `point`: eight bits a corner. */
static unsigned corners_at(const gm_packet *packet, vec3s point)
{
    unsigned lanes = 0;
    for (int corner = 0; corner < 3; corner++)
        for (int i = 0; i < 8; i += GM_LANES) {
            gm_wide3 p = gm_load3(packet->corner[corner][0] + i, 8);
            lanes |= gm_bits((p.x == point.x) & (p.y == point.y) & (p.z == point.z)) << (8 * corner + i);
        }
    return lanes;
}

static unsigned any_corner(unsigned lanes) { return (lanes | lanes >> 8 | lanes >> 16) & 0xff; }

static bool note_welded(void *context, uint32_t number)
{
    edge_search *search = context;
    const gm_packet *packet = &search->mesh->bvh.packets[number];
    unsigned from = corners_at(packet, search->from), to = from ? corners_at(packet, search->to) : 0;
    for (unsigned lanes = any_corner(from) & any_corner(to); lanes;) {
        int lane = gm_pop_lane(&lanes);
        uint32_t face = 8 * number + (uint32_t)lane;
        if (face == search->face || packet->flags[lane] & GM_FACE_PADDING)
            continue;
        bool own = !(packet->flags[lane] & GM_FACE_NEIGHBOUR);
        if (!search->own_count) {
            unsigned ends = (from | to) >> lane;
            search->across = face;
            search->across_apex = !(ends & 1) ? 0 : !(ends >> 8 & 1) ? 1 : 2;
        }
        search->own_count += own;
    }
    return search->own_count < 2;
}

static bool covers(const edge_search *search, uint32_t face)
{
    gm_dvec corners[3];
    for (int corner = 0; corner < 3; corner++)
        corners[corner] = gm_dsub(gm_widen(gm_face_corner(search->mesh, face, corner)), search->probe);
    int left = 0, right = 0;
    for (int corner = 0; corner < 3; corner++) {
        double turn = gm_ddot(gm_dcross(corners[corner], corners[(corner + 1) % 3]), search->normal);
        left += turn > 0;
        right += turn < 0;
    }
    if (!left == !right)
        return false;
    gm_dvec normal = gm_face_area_normal(search->mesh, face);
    double length = gm_dlength(normal);
    return gm_dlength(gm_dcross(normal, search->normal)) <= GM_SEAM_TILT * length &&
           fabs(gm_ddot(normal, corners[0])) <= search->rounding * length;
}

static bool seek_cover(void *context, uint32_t packet)
{
    for (uint32_t face = 8 * packet; face < 8 * packet + 8; face++)
        if (covers(context, face))
            return false;
    return true;
}

static gm_aabb box_about(gm_dvec point, double half)
{
    gm_dvec corner = gm_dvec_of(half, half, half);
    return (gm_aabb){gm_narrow(gm_dsub(point, corner)), gm_narrow(gm_dadd(point, corner))};
}

/* Whether faces in this one's plane carry on beyond the edge, at several places along it. */
static bool is_seam(edge_search *search)
{
    static const double shares[] = {0.47, 0.03, 0.97, 0.26, 0.73};
    gm_dvec from = gm_widen(search->from), along = gm_dsub(gm_widen(search->to), from);
    for (size_t i = 0; i < sizeof shares / sizeof *shares; i++) {
        search->probe = gm_dalong(gm_dalong(from, along, shares[i]), search->outward, 2 * search->rounding);
        if (gm_walk_box(search->mesh, box_about(search->probe, search->rounding), NULL, seek_cover, search))
            return false;
    }
    return true;
}

static gm_edge_class fold_of(const edge_search *search)
{
    gm_dvec apex =
        gm_dsub(gm_widen(gm_face_corner(search->mesh, search->across, search->across_apex)), gm_widen(search->from));
    return gm_ddot(apex, search->normal) > 0 ? GM_EDGE_CONCAVE : GM_EDGE_CONVEX;
}

static gm_edge_info classify(edge_search *search, bool flat)
{
    const gm_mesh *mesh = search->mesh;
    gm_dvec middle = gm_dscale(gm_dadd(gm_widen(search->from), gm_widen(search->to)), 0.5);
    gm_walk_box(mesh, box_about(middle, 0), NULL, note_welded, search);
    gm_edge_info edge = {GM_EDGE_OPEN, -1, false};
    if (search->across != GM_NO_FACE)
        edge.kind = search->own_count > 1 ? GM_EDGE_NON_MANIFOLD : fold_of(search);
    if (search->own_count) {
        vec3s start = gm_face_corner(mesh, search->across, (search->across_apex + 1) % 3);
        bool same_way = glms_vec3_eqv(start, search->from);
        bool has_twin = (gm_face_flags(mesh, search->face) | gm_face_flags(mesh, search->across)) & GM_FACE_TWIN;
        edge.neighbour = gm_face_triangle(mesh, search->across, same_way);
        edge.winding_clash = same_way && !has_twin && search->own_count == 1;
    }
    if (edge.kind == GM_EDGE_NON_MANIFOLD || !(flat || is_seam(search)))
        return edge;
    /* A welded face that all but lies in the plane is what the probes found. */
    bool welded = search->own_count && (flat || covers(search, search->across));
    edge.kind = !welded ? GM_EDGE_SEAM : flat ? GM_EDGE_FLAT : edge.kind;
    return edge;
}

bool gm_mesh_get_edges(const gm_mesh *mesh, int triangle, gm_edge_info edges[3])
{
    GM_MASK_TRAPS();
    uint32_t face = gm_triangle_face(mesh, triangle);
    if (face == GM_NO_FACE)
        return false;
    uint32_t flags = gm_face_flags(mesh, face);
    bool is_twin = mesh->places[triangle] % 4 != 0;
    gm_dvec normal = gm_dscale(gm_face_area_normal(mesh, face), is_twin ? -1 : 1);
    if (flags & GM_FACE_THIN) {
        gm_dvec plane = mesh->patches[gm_face_patch(flags)].normal;
        normal = gm_dscale(plane, copysign(1, gm_ddot(plane, normal)));
    }
    normal = gm_dunit(normal);
    for (int i = 0; i < 3; i++) {
        int from = gm_stored_corner(mesh, triangle, i), to = gm_stored_corner(mesh, triangle, (i + 1) % 3);
        edge_search search = {
            mesh, face, gm_face_corner(mesh, face, from), gm_face_corner(mesh, face, to), normal, .across = GM_NO_FACE};
        search.outward = gm_dunit(gm_dcross(gm_dsub(gm_widen(search.to), gm_widen(search.from)), normal));
        vec3s size = glms_vec3_add(gm_vec_max(gm_vec_abs(search.from), gm_vec_abs(search.to)), mesh->rounded_at);
        search.rounding = GM_SEAM_ROUNDINGS * GM_FLOAT_ROUNDING * gm_maxf(gm_largest(size), 1);
        edges[i] = classify(&search, flags & GM_FACE_FLAT_EDGE(is_twin ? to : from));
    }
    return true;
}
