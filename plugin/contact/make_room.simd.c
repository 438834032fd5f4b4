/* When the table of near faces fills up, dropping the later faces could lose the one that holds the body. So the faces
 * so far are resolved, and those that matter least are dropped. */
#include "contact/resolve.h"

/* More would keep the normals truer, but the table would fill again sooner. */
enum { KEPT_FACES = 128 };

/* The shape is no deeper in a face than the face's top is along any manifold's normal. */
static void rank_by_depth(const gm_contact_query *query, float *ranks)
{
    memcpy(ranks, query->penetrations.depth, sizeof query->penetrations.depth);
    for (int i = 0; i < query->manifolds->count; i++) {
        vec3s up = gm_narrow(query->manifolds->items[i].normal);
        float lowest = gm_lowest_height(query->shape, up);
        for (int first = 0; first < query->near.count; first += GM_LANES)
            gm_store(ranks + first,
                     gm_min(gm_triangle_top(gm_near_triangles(&query->near, first), gm_splat3(up)) - lowest,
                            gm_load(ranks + first)));
    }
}

/* A wall that is barely touched must not give way to the many faces of a floor. */
static void promote_contact_faces(const gm_contact_query *query, float *ranks)
{
    for (int i = 0; i < query->manifolds->count; i++) {
        const gm_manifold *manifold = &query->manifolds->items[i];
        if (manifold->count)
            ranks[query->source_rows[i]] = INFINITY;
        for (int k = 0; k < manifold->count; k++)
            for (int first = 0; first < query->near.count; first += GM_LANES)
                gm_store_lanes(ranks + first,
                               gm_load_ints(query->near.face + first) == (int32_t)manifold->points[k].face,
                               gm_splat(INFINITY));
    }
}

static int count_above(const gm_contact_query *query, const float *ranks, float rank)
{
    int count = 0;
    for (int first = 0; first < query->near.count; first += GM_LANES)
        count += gm_lane_count(gm_bits((gm_load(ranks + first) > rank) & gm_used_rows(query, first)));
    return count;
}

/* The lowest rank that has fewer than KEPT_FACES above it. */
static float last_rank_kept(const gm_contact_query *query, const float *ranks)
{
    float too_low = -INFINITY, last = INFINITY;
    for (int row = 0; row < query->near.count; row++)
        if (ranks[row] > too_low && ranks[row] < last)
            *(count_above(query, ranks, ranks[row]) < KEPT_FACES ? &last : &too_low) = ranks[row];
    return last;
}

void GM_KERNEL(gm_make_room)(gm_contact_query *query)
{
    gm_near_faces *near = &query->near;
    float *ranks = query->penetrations.priority;
    query->lacks_faces = true;
    gm_resolve(query);
    rank_by_depth(query, ranks);
    promote_contact_faces(query, ranks);
    float last = last_rank_kept(query, ranks);
    int kept = 0, ties = KEPT_FACES - count_above(query, ranks, last);
    for (int row = 0; row < near->count; row++) {
        if (!(ranks[row] > last || (ranks[row] == last && ties-- > 0)))
            continue;
        for (int i = 0; i < 9; i++)
            near->corner[i / 3][i % 3][kept] = near->corner[i / 3][i % 3][row];
        near->face[kept] = near->face[row];
        near->flags[kept++] = near->flags[row];
    }
    near->count = kept;
}
