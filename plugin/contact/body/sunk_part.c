/* A finely cut body has small pieces, and can sink through a face by more than they are long. Those that the face cuts
 * then know neither how deep the body is nor which side is free. Following the body's edges from there tells both. */
#include "contact/body/meet.h"
#include "contact/body/mesh_query.h"
#include "ray/search.h"

/* The vertices on one side of a plane that are joined to a face without crossing it. */
typedef struct part {
    const gm_mesh_query *query;
    gm_float_plane plane; /* the part is behind it */
    bool under_surface;   /* it stops at vertices that have no world face in the plane above them */
    bool stopped;         /* it came to one of those that is deeper than its neighbour */
    float depth;          /* the greatest so far */
    uint64_t *seen;       /* a bit for each vertex */
    GM_ARRAY(uint32_t, 128) waiting;
    gm_point_buffer points;
} part;

/* The world face within the smooth length of a point, along `up`; or GM_NO_FACE. */
static uint32_t world_face_at(const gm_mesh_query *query, gm_dvec point, gm_dvec up)
{
    gm_dvec start = gm_point_out_of(&query->frame, gm_dalong(point, up, -query->smooth));
    gm_mesh_ray ray =
        gm_mesh_ray_of((gm_line){start, gm_direction_out_of(&query->frame, up), 2 * query->smooth, false});
    gm_face_hit hit;
    GM_DISPATCH(query->world->mesh->use_avx2, gm_search)(query->world, &ray, false, &hit);
    return hit.face;
}

static bool has_seen(const part *side, uint32_t vertex) { return side->seen[vertex / 64] >> vertex % 64 & 1; }

static void visit(part *side, uint32_t vertex, float from_depth)
{
    const gm_mesh_query *query = side->query;
    vec3s point = query->body->vertices[vertex];
    float depth = -gm_height(side->plane, point);
    if (depth < -query->rounding || has_seen(side, vertex))
        return;
    gm_dvec up = gm_widen(side->plane.normal);
    uint32_t face = side->under_surface ? world_face_at(query, gm_dalong(gm_widen(point), up, depth), up) : 0;
    side->stopped |= face == GM_NO_FACE && depth > from_depth + query->rounding;
    uint32_t *waiting = face != GM_NO_FACE ? GM_ARRAY_PUSH(side->waiting) : NULL;
    if (!waiting)
        return;
    *waiting = vertex;
    side->seen[vertex / 64] |= (uint64_t)1 << vertex % 64;
    side->depth = gm_maxf(side->depth, depth);
    if (side->under_surface)
        gm_add_point(&side->points, (gm_contact_point){point, depth, .face = face});
}

static void start(part *side, const gm_mesh_query *query, uint32_t face, gm_float_plane plane, bool under_surface,
                  uint64_t *seen, size_t words)
{
    side->query = query;
    side->plane = plane;
    side->under_surface = under_surface;
    side->stopped = false;
    side->depth = 0;
    side->seen = memset(seen, 0, words * sizeof *seen);
    GM_ARRAY_INIT(side->waiting);
    gm_start_points(&side->points, plane.normal, GM_POINT_SPACING * query->smooth);
    for (int corner = 0; corner < 3; corner++)
        visit(side, query->body->faces[face].vertex[corner], 0);
}

/* Goes on until the part is whole, which makes it return true, or is deeper than `limit`. */
static bool explore(part *side, float limit)
{
    const gm_body *body = side->query->body;
    while (side->waiting.count && side->depth <= limit) {
        uint32_t vertex = side->waiting.items[--side->waiting.count];
        float depth = -gm_height(side->plane, body->vertices[vertex]);
        for (uint32_t link = body->first_link[vertex]; link < body->first_link[vertex + 1]; link++)
            visit(side, body->links[link].vertex, depth);
    }
    return !side->waiting.count;
}

static bool lies_in(const gm_mesh_query *query, const gm_face_pair *pair, gm_float_plane plane)
{
    return fabsf(glms_vec3_dot(pair->plane.normal, plane.normal)) > GM_PARALLEL_COSINE &&
           fabsf(gm_height(plane, pair->point)) <= query->smooth;
}

/* How many times as long as the way out along `up` the opposite way may be, and still be taken. As for a piece,
 * the front of faces that agree wins unless it is twice as far. */
static float back_bias(const gm_mesh_query *query, const gm_face_pair *pair, vec3s up)
{
    for (const gm_face_pair *other = query->pairs.items; other < query->pairs.items + query->pairs.count; other++)
        if (lies_in(query, other, pair->plane) && (glms_vec3_dot(other->plane.normal, pair->plane.normal) < 0 ||
                                                   gm_face_flags(query->world->mesh, other->world_face) & GM_FACE_TWIN))
            return 1;
    return glms_vec3_dot(pair->plane.normal, up) < 0 ? 2 : 0.5f;
}

static void close_pairs_around(gm_mesh_query *query, const part *sunk)
{
    for (gm_face_pair *pair = query->pairs.items; pair < query->pairs.items + query->pairs.count; pair++) {
        const uint32_t *corners = query->body->faces[pair->body_face].vertex;
        if (lies_in(query, pair, sunk->plane) &&
            (has_seen(sunk, corners[0]) || has_seen(sunk, corners[1]) || has_seen(sunk, corners[2])))
            pair->distance = -1;
    }
}

bool gm_find_sunk_part(gm_mesh_query *query, const gm_face_pair *pair, vec3s up, float known_depth,
                       gm_manifold *manifold)
{
    size_t words = (size_t)query->body->hull.count / 64 + 1;
    GM_ARRAY(uint64_t, 512) seen;
    GM_ARRAY_INIT(seen);
    if (!GM_ARRAY_RESERVE(seen, 2 * words))
        return false;
    gm_float_plane plane = glms_vec3_dot(pair->plane.normal, up) < 0 ? gm_reversed(pair->plane) : pair->plane;
    part below, above;
    start(&below, query, pair->body_face, plane, true, seen.items, words);
    start(&above, query, pair->body_face, gm_reversed(plane), false, seen.items + words, words);
    /* Both grow in step, so that the work depends on the shallower one alone. */
    bool turned = false;
    float bias = back_bias(query, pair, plane.normal);
    for (float limit = 2 * known_depth + query->smooth; !turned && !explore(&below, limit);) {
        turned = explore(&above, bias * limit);
        limit *= 2;
    }
    if (turned || (explore(&above, bias * below.depth) && above.depth < bias * below.depth)) {
        GM_ARRAY_FREE(below.waiting);
        start(&below, query, pair->body_face, gm_reversed(plane), true, seen.items, words);
        explore(&below, INFINITY);
    }
    gm_dvec normal = gm_dunit(gm_widen(below.plane.normal));
    gm_set_manifold(manifold, &below.points, normal);
    bool whole = manifold->count && !below.stopped;
    if (whole)
        close_pairs_around(query, &below);
    GM_ARRAY_FREE(below.waiting);
    GM_ARRAY_FREE(above.waiting);
    GM_ARRAY_FREE(seen);
    return whole;
}
