/* The reducer. Its recipe for one normal is Dirk Gregorius's: deepest, farthest, then most area. */
#include "contact/manifold.h"

/* A slight lean in an odd direction settles ties on a corner, whatever the order of the points. */
static const vec3s LEAN = {{0.8347f, 0.4402f, 0.3309f}};
#define DEPTH_LEAN 3e-5f
#define SPAN_LEAN 1e-3f

/* Of two points in one place, the deeper counts. */
#define DEPTH_WEIGHT 0.25f

/* Depths within this share of the spacing are equal. */
#define TIE_SHARE 0.01f

/* A right angle between two normals counts for more than any distance on the body. */
#define NORMAL_WEIGHT 8.0f

typedef struct choice {
    const gm_point *point;
    float measure, score;
} choice;

static const choice NO_CHOICE = {NULL, 0, -INFINITY};

GM_INLINE void consider(choice *best, const gm_point *point, float measure, float lean)
{
    float score = measure + lean * glms_vec3_dot(LEAN, point->position) + DEPTH_WEIGHT * point->depth - point->handicap;
    if (score > best->score)
        *best = (choice){point, measure, score};
}

static choice deepest(const gm_candidates *all)
{
    choice best = {all->points, 0, -INFINITY};
    for (int i = 0; i < all->count; i++)
        consider(&best, &all->points[i], all->points[i].depth, DEPTH_LEAN);
    return best;
}

static choice farthest(const gm_candidates *all, vec3s from)
{
    choice best = NO_CHOICE;
    for (int i = 0; i < all->count; i++)
        consider(&best, &all->points[i], glms_vec3_distance(all->points[i].position, from), SPAN_LEAN);
    return best;
}

/* The point that adds most area outside a counter-clockwise polygon, measured as a height over its first side. */
static choice widest(const gm_candidates *all, const gm_point *corners, int count, float per_first_side)
{
    choice best = NO_CHOICE;
    for (int side = 0; side < count; side++) {
        vec3s from = corners[side].position, to = corners[side + 1 == count ? 0 : side + 1].position;
        vec3s outward = glms_vec3_scale(glms_vec3_cross(glms_vec3_sub(to, from), all->normal), per_first_side);
        for (int i = 0; i < all->count; i++)
            consider(&best, &all->points[i], glms_vec3_dot(outward, glms_vec3_sub(all->points[i].position, from)),
                     SPAN_LEAN);
    }
    return best;
}

int gm_choose_points(const gm_candidates *all, gm_point kept[GM_CLUSTER_POINTS])
{
    if (!all->count)
        return 0;
    kept[0] = *deepest(all).point;
    choice next = farthest(all, kept[0].position);
    if (next.measure <= all->spacing)
        return 1;
    kept[1] = *next.point;
    /* The deepest point may lie anywhere among equally deep ones; the far end of them holds the body better. */
    choice other_end = farthest(all, kept[1].position);
    if (other_end.point->depth >= kept[0].depth - TIE_SHARE * all->spacing) {
        kept[0] = *other_end.point;
        next.measure = other_end.measure;
    }
    float span = next.measure, per_first_side = 1 / span;
    next = widest(all, kept, 2, per_first_side);
    if (next.measure <= all->spacing) {
        kept[2] = *other_end.point;
        return other_end.measure > span + all->spacing ? 3 : 2;
    }
    kept[2] = *next.point;
    vec3s turn = glms_vec3_cross(glms_vec3_sub(kept[1].position, kept[0].position),
                                 glms_vec3_sub(kept[2].position, kept[0].position));
    if (glms_vec3_dot(turn, all->normal) < 0) {
        kept[2] = kept[1];
        kept[1] = *next.point;
    }
    next = widest(all, kept, 3, per_first_side);
    if (next.measure <= all->spacing)
        return 3;
    kept[3] = *next.point;
    return 4;
}

void gm_reduce(gm_candidates *candidates)
{
    if (candidates->count < 2)
        return;
    gm_point kept[GM_CLUSTER_POINTS];
    candidates->count = gm_choose_points(candidates, kept);
    for (int i = 0; i < candidates->count; i++)
        candidates->points[i] = kept[i];
}

typedef struct contender {
    const gm_point *point;
    vec3s normal;
    float novelty; /* how unlike every point kept so far; negative once it is kept itself */
} contender;

static void keep_most_novel(contender *all, int count, int first, int limit, float radius)
{
    float per_area = 1 / (radius * radius);
    for (int next = first; limit > 0; limit--) {
        const contender *kept = &all[next];
        all[next].novelty = -1;
        for (int i = 0; i < count; i++) {
            float unlike = glms_vec3_distance2(all[i].point->position, kept->point->position) * per_area +
                           glms_vec3_distance2(all[i].normal, kept->normal) * NORMAL_WEIGHT;
            all[i].novelty = gm_minf(all[i].novelty, unlike);
            if (all[i].novelty > all[next].novelty)
                next = i;
        }
    }
}

void gm_limit_manifold(gm_manifold *manifold, int limit, float radius)
{
    contender all[GM_MAX_CLUSTERS * GM_CLUSTER_POINTS];
    int count = 0, first = 0;
    for (const gm_cluster *cluster = manifold->clusters; cluster < manifold->clusters + manifold->count; cluster++)
        for (int i = 0; i < cluster->count; i++, count++) {
            all[count] = (contender){&cluster->points[i], gm_narrow(cluster->normal), INFINITY};
            if (cluster->points[i].depth > all[first].point->depth)
                first = count;
        }
    if (count <= limit)
        return;
    keep_most_novel(all, count, first, limit, radius);
    const contender *next = all;
    for (gm_cluster *cluster = manifold->clusters; cluster < manifold->clusters + manifold->count; cluster++) {
        int before = cluster->count;
        cluster->count = 0;
        for (int i = 0; i < before && next < all + count; i++)
            if (next++->novelty < 0)
                cluster->points[cluster->count++] = cluster->points[i];
    }
}
