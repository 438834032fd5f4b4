/* The contacts of a concave body come from the convex rule, run on the pieces whose faces intersect the world's.
 *
 * A piece also has sides and edges that are not on the body's surface. A normal from one of those is internal, as one
 * from a seam of the world is, and would trip the body. Pieces overlap, so most often another piece gives the true one.
 */
#include "contact/body/meet.h"
#include "contact/body/mesh_query.h"
#include "contact/body/piece.h"
#include "contact/contact.h"
#include "math/gjk.h"

/* These bound the work in a deep overlap, where no answer is exact. The budget counts near faces, once for each contact
 * plane. The pieces that get a turn are spread over all the places where the surfaces meet. */
enum { BUDGET = 768, LEAST_PIECES = 4, MOST_PIECES = 48 };

/* Past this depth, in radii, and with so many pairs, the body needs a way out more than it needs support. That is
 * also where a piece costs the most. */
#define DEEP 0.125f
enum { MANY_PAIRS = 128, DEEP_PIECES = 2 };

/* How often a slab is made four times as wide before it is given up. */
enum { SLAB_TRIES = 3 };

/* One piece's turn. */
typedef struct turn {
    gm_mesh_query *query;
    const gm_piece *piece;
    int *budget;
    GM_ARRAY(const gm_face_pair *, 64) pairs; /* those whose body face the piece holds */
} turn;

/* What a hull added to the query's list. */
typedef struct outcome {
    uint32_t first;
    int active, internal;
    float depth, internal_depth; /* the greatest of each kind */
} outcome;

static bool is_on_face(const gm_mesh_query *query, uint32_t face, vec3s point)
{
    gm_dvec corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = gm_widen(glms_vec3_sub(gm_face_corner(query->body_view->mesh, face, i), point));
    return gm_simplex_nearest(corners, 3).squared <= 16.0 * query->rounding * query->rounding;
}

/* Whether the body's real surface gives this normal. Where the world presses into a valley, the contact points lie
 * inside the material, and the faces that it intersects tell instead. */
static bool is_active(const turn *taken, const gm_convex *hull, const gm_manifold *manifold)
{
    bool on_slope[GM_MANIFOLD_POINTS];
    vec3s middle = {0};
    for (int i = 0; i < manifold->count; i++) {
        gm_place_on_body place =
            gm_find_place_on_body(taken->query, manifold->points[i].position, gm_narrow(manifold->normal));
        if (place == GM_LOCALLY_LOWEST)
            return true;
        on_slope[i] = place == GM_ON_SLOPE;
        middle = gm_vec_along(middle, manifold->points[i].position, 1 / (float)manifold->count);
    }
    /* The floor of a notch has a wall at each of its corners. */
    if (manifold->count > 1 &&
        gm_find_place_on_body(taken->query, middle, gm_narrow(manifold->normal)) == GM_LOCALLY_LOWEST)
        return true;
    gm_dvec centre = gm_point_out_of(&hull->frame, gm_widen(hull->centre));
    for (uint32_t i = 0; i < taken->pairs.count; i++) {
        const gm_face_pair *pair = taken->pairs.items[i];
        gm_dvec normal = gm_face_area_normal(taken->query->body_view->mesh, pair->body_face),
                aside = gm_dcross(normal, manifold->normal);
        bool gives_normal = gm_ddot(aside, aside) < GM_SURFACE_SLOPE * GM_SURFACE_SLOPE * gm_ddot(normal, normal) &&
                            gm_ddot(manifold->normal, gm_dsub(centre, gm_widen(pair->point))) > 0;
        /* At a corner of that face from which the surface goes down, it does not. */
        for (int k = 0; k < manifold->count && gives_normal; k++)
            gives_normal = !on_slope[k] || !is_on_face(taken->query, pair->body_face, manifold->points[k].position);
        if (gives_normal)
            return true;
    }
    return false;
}

/* A pair whose world face has the manifold's normal, or NULL. */
static const gm_face_pair *pair_along(const turn *taken, const gm_manifold *manifold)
{
    for (uint32_t i = 0; i < taken->pairs.count; i++)
        if (fabsf(glms_vec3_dot(taken->pairs.items[i]->plane.normal, gm_narrow(manifold->normal))) > GM_PARALLEL_COSINE)
            return taken->pairs.items[i];
    return NULL;
}

/* Runs the convex rule on a hull that is given in the body's stored coordinates, and takes the contacts back to those.
 */
static void find_contacts(const turn *taken, const gm_convex *hull, gm_manifold_set *found)
{
    const gm_mesh_query *query = taken->query;
    gm_convex placed = *hull;
    placed.frame = gm_frame_out_of(&query->frame, &hull->frame);
    /* No one piece may spend it all. */
    int share = *taken->budget / LEAST_PIECES, left = share;
    gm_find_contacts_within(query->world, &placed, &left, found);
    *taken->budget -= share - left;
    for (gm_manifold *manifold = found->items; manifold < found->items + found->count; manifold++) {
        manifold->normal = gm_direction_out_of(&hull->frame, manifold->normal);
        double lowest =
            gm_ddot(manifold->normal, hull->frame.origin) - gm_support_distance(hull, gm_dscale(manifold->normal, -1));
        for (gm_contact_point *point = manifold->points; point < manifold->points + manifold->count; point++) {
            /* A point that was clipped to a nearly flat side can lie just under the hull. */
            gm_dvec position = gm_point_out_of(&hull->frame, gm_widen(point->position));
            double under = fmax(lowest - gm_ddot(manifold->normal, position), 0);
            point->position = gm_narrow(gm_dalong(position, manifold->normal, under));
            point->depth = gm_maxf(point->depth - (float)under, 0);
        }
    }
}

static void list_manifold(const turn *taken, const gm_manifold *manifold, bool internal, outcome *added)
{
    gm_found_manifold *listed = GM_ARRAY_PUSH(taken->query->found);
    if (!listed)
        return;
    gm_float_plane plane = {gm_narrow(manifold->normal), -INFINITY};
    for (const gm_contact_point *point = manifold->points; point < manifold->points + manifold->count; point++)
        plane.offset = gm_maxf(plane.offset, glms_vec3_dot(plane.normal, point->position) + point->depth);
    *listed = (gm_found_manifold){*manifold, &taken->piece->hull, plane, gm_manifold_depth(manifold), internal};
    ++*(internal ? &added->internal : &added->active);
    float *depth = internal ? &added->internal_depth : &added->depth;
    *depth = gm_maxf(*depth, listed->depth);
}

/* On the body's face, at the intersection that is nearest to a point, with z running into the hull. */
static gm_frame frame_near(const turn *taken, const gm_convex *hull, vec3s point)
{
    const gm_face_pair *nearest = taken->pairs.items[0];
    for (uint32_t i = 1; i < taken->pairs.count; i++)
        if (glms_vec3_distance2(taken->pairs.items[i]->point, point) < glms_vec3_distance2(nearest->point, point))
            nearest = taken->pairs.items[i];
    gm_dvec origin = gm_widen(nearest->point), z = gm_face_normal(taken->query->body_view->mesh, nearest->body_face);
    z = gm_dscale(z, gm_ddot(z, gm_dsub(gm_point_out_of(&hull->frame, gm_widen(hull->centre)), origin)) < 0 ? -1 : 1);
    gm_dvec y = gm_dunit(gm_dcross(z, gm_widen(gm_perpendicular(gm_narrow(z)))));
    return (gm_frame){origin, {gm_dcross(y, z), y, z}};
}

/* Where the world pokes through a face at the border of its piece, it can leave sideways. A slab that goes on beyond
 * the face does not let it, and gives the depth along the face's normal. */
static void collide_slabs(const turn *taken, const gm_convex *hull, outcome *added)
{
    if (added->active || !added->internal || !taken->pairs.count)
        return;
    gm_frame frame = frame_near(taken, hull, taken->query->found.items[added->first].manifold.points[0].position);
    float margin = added->internal_depth + taken->query->smooth;
    for (int tries = 0; tries < SLAB_TRIES && !added->active && *taken->budget > 0; tries++) {
        margin *= 4;
        gm_convex slab =
            gm_convex_of(GM_BOX, gm_frame_at(&frame, gm_vec(0, 0, margin)), gm_vec(margin, margin, margin), 0);
        gm_manifold_set found;
        find_contacts(taken, &slab, &found);
        for (gm_manifold *manifold = found.items; manifold < found.items + found.count; manifold++) {
            int kept = 0;
            for (const gm_contact_point *point = manifold->points; point < manifold->points + manifold->count; point++)
                if (gm_find_place_on_body(taken->query, point->position, gm_narrow(manifold->normal)) ==
                    GM_LOCALLY_LOWEST)
                    manifold->points[kept++] = *point;
            manifold->count = kept;
            if (kept)
                list_manifold(taken, manifold, false, added);
        }
    }
}

static outcome collide_hull(const turn *taken, const gm_convex *hull)
{
    gm_mesh_query *query = taken->query;
    outcome added = {.first = query->found.count};
    gm_manifold_set found;
    find_contacts(taken, hull, &found);
    for (const gm_manifold *manifold = found.items; manifold < found.items + found.count; manifold++) {
        if (!manifold->count)
            continue;
        bool active = is_active(taken, hull, manifold);
        const gm_face_pair *pair = active ? NULL : pair_along(taken, manifold);
        gm_manifold deeper;
        bool sunk =
            pair && gm_find_sunk_part(query, pair, gm_narrow(manifold->normal), gm_manifold_depth(manifold), &deeper);
        list_manifold(taken, sunk ? &deeper : manifold, !active && !sunk, &added);
    }

    return added;
}

static void collide_solid(const turn *taken)
{
    outcome added = collide_hull(taken, &taken->piece->hull);
    collide_slabs(taken, &taken->piece->hull, &added);
}

/* A face of a sheet stands in as a prism, which rises from it by twice `half` along the piece's z. */
static gm_convex prism_on(const gm_convex *flat, float half, float rows[3 * 8])
{
    for (int i = 0; i < 8; i++) {
        vec3s corner = gm_hull_vertex(&flat->hull, i % 3);
        rows[i] = corner.x;
        rows[8 + i] = corner.y;
        rows[16 + i] = i % 2 ? half : -half;
    }
    return gm_convex_of_hull(gm_frame_at(&flat->frame, gm_vec(0, 0, half)),
                             gm_vec((float)flat->core.x, (float)flat->core.y, fabsf(half)), (gm_hull){rows, 8, 6},
                             flat->centre);
}

/* A sheet does not tell which side the world came from, so both are tried and the shallower contacts kept. */
static void collide_sheet(const turn *taken)
{
    gm_mesh_query *query = taken->query;
    float rows[2][3 * 8], half = query->radius / 8;
    gm_convex prisms[2] = {prism_on(&taken->piece->hull, -half, rows[0]), prism_on(&taken->piece->hull, half, rows[1])};
    outcome back = collide_hull(taken, &prisms[0]), front = collide_hull(taken, &prisms[1]);
    bool front_wins = !back.active != !front.active ? front.active
                      : back.active                 ? front.depth < back.depth
                                                    : front.internal_depth < back.internal_depth;
    uint32_t count = query->found.count - front.first;
    if (front_wins)
        memmove(query->found.items + back.first, query->found.items + front.first, count * sizeof *query->found.items);
    query->found.count = front_wins ? back.first + count : front.first;
    front.first = back.first;
    collide_slabs(taken, &prisms[front_wins], front_wins ? &front : &back);
}

/* Marks the pairs whose body face the piece holds as done, and notes how far the others are from `seed`. */
static void take_pairs(turn *taken, gm_face_pair seed)
{
    gm_mesh_query *query = taken->query;
    taken->pairs.count = 0;
    vec3s middle = gm_narrow(taken->piece->hull.frame.origin);
    float reach = gm_bounding_radius(&taken->piece->hull) + query->smooth;
    for (gm_face_pair *pair = query->pairs.items; pair < query->pairs.items + query->pairs.count; pair++) {
        if (pair->body_face == seed.body_face || (glms_vec3_distance2(pair->point, middle) <= reach * reach &&
                                                  gm_piece_holds(taken->piece, query->body, pair->body_face))) {
            const gm_face_pair **listed = GM_ARRAY_PUSH(taken->pairs);
            if (listed)
                *listed = pair;
            pair->distance = -1;
        } else {
            pair->distance = gm_minf(pair->distance, glms_vec3_distance2(pair->point, seed.point));
        }
    }
}

/* The open pair that is farthest from those that have had a turn, or NULL. */
static const gm_face_pair *next_pair(const gm_mesh_query *query)
{
    const gm_face_pair *best = NULL;
    for (const gm_face_pair *pair = query->pairs.items; pair < query->pairs.items + query->pairs.count; pair++)
        if (pair->distance >= 0 && (!best || pair->distance > best->distance ||
                                    (pair->distance == best->distance && pair->body_face < best->body_face)))
            best = pair;
    return best;
}

static int most_turns(const gm_mesh_query *query, int budget)
{
    for (uint32_t i = 0; i < query->found.count && query->pairs.count > MANY_PAIRS; i++)
        if (query->found.items[i].depth > DEEP * query->radius)
            return DEEP_PIECES;
    return budget > 0 && query->found.count < GM_MAX_MANIFOLDS ? MOST_PIECES : LEAST_PIECES;
}

void gm_collide_pieces(gm_mesh_query *query)
{
    turn taken;
    int budget = BUDGET;
    taken.query = query;
    taken.budget = &budget;
    GM_ARRAY_INIT(taken.pairs);
    const gm_face_pair *seed;
    for (int turns = 0; turns < most_turns(query, budget) && (seed = next_pair(query)); turns++) {
        taken.piece = gm_piece_of(query->body_view->mesh, query->body, seed->body_face);
        if (!taken.piece)
            break;
        take_pairs(&taken, *seed);
        if (taken.piece->flat)
            collide_sheet(&taken);
        else
            collide_solid(&taken);
    }
    GM_ARRAY_FREE(taken.pairs);
}
