/* The reducer. Its recipe for one normal is Dirk Gregorius's: deepest, farthest, then most area. */
#include "contact/manifold.h"

#include "math/wide3.h"

/* Among equally good points the first would win, which depends on the triangulation. A slight bias along an odd
 * direction picks the same one in any order. */
static const vec3s LEAN = {{0.8347f, 0.4402f, 0.3309f}};
#define DEPTH_LEAN 3e-5f
#define SPAN_LEAN 1e-3f

/* Of two points in one place, the deeper counts. */
#define DEPTH_WEIGHT 0.25f

/* Depths within this share of the spacing are equal. */
#define TIE_SHARE 0.01f

/* A right angle between two normals counts for more than any distance on the body. */
#define NORMAL_WEIGHT 2.83f

/* The candidates as rows, padded with copies of the first. */
typedef struct rows {
    const gm_contact_point *points;
    int count;
    float x[3][GM_POINT_BUFFER_SIZE], bias[GM_POINT_BUFFER_SIZE];
    float measure[GM_POINT_BUFFER_SIZE];
} rows;

typedef struct choice {
    const gm_contact_point *point;
    float measure;
} choice;

GM_INLINE gm_wide3 seen_from(const rows *all, int first, vec3s from)
{
    return gm_sub(gm_load3(all->x[0] + first, GM_POINT_BUFFER_SIZE), gm_splat3(from));
}

/* The first point with the greatest measure and bias together. */
GM_INLINE choice best_of(const rows *all)
{
    gm_wide best = gm_splat(-INFINITY);
    for (int first = 0; first < all->count; first += GM_LANES)
        best = gm_max(gm_load(all->measure + first) + gm_load(all->bias + first), best);
    best = gm_max_across(best);
    uint64_t winners = 0;
    for (int first = 0; first < all->count; first += GM_LANES)
        winners |= (uint64_t)gm_bits(gm_load(all->measure + first) + gm_load(all->bias + first) == best) << first;
    int winner = __builtin_ctzll(winners | (uint64_t)1 << (all->count - 1));
    return (choice){&all->points[winner], all->measure[winner]};
}

GM_INLINE const gm_contact_point *point_or_first(const rows *all, int i)
{
    return &all->points[i < all->count ? i : 0];
}

/* Fills in the rows, with the depth as the first measure. */
GM_INLINE void start_rows(rows *all, const gm_point_buffer *buffer)
{
    all->points = buffer->points;
    all->count = buffer->count;
    for (int first = 0; first < all->count; first += GM_LANES) {
        const gm_contact_point *a = point_or_first(all, first), *b = point_or_first(all, first + 1);
        const gm_contact_point *c = point_or_first(all, first + 2), *d = point_or_first(all, first + 3);
        gm_wide3 position = gm_four_points(a->position, b->position, c->position, d->position);
        gm_wide depth = {a->depth, b->depth, c->depth, d->depth},
                handicap = {a->handicap, b->handicap, c->handicap, d->handicap};
        gm_wide lean = gm_dot(position, gm_splat3(LEAN));
        gm_store(all->x[0] + first, position.x);
        gm_store(all->x[1] + first, position.y);
        gm_store(all->x[2] + first, position.z);
        gm_store(all->bias + first, SPAN_LEAN * lean + DEPTH_WEIGHT * depth - handicap);
        gm_store(all->measure + first, depth + (DEPTH_LEAN - SPAN_LEAN) * lean);
    }
}

static choice farthest(rows *all, vec3s from)
{
    for (int first = 0; first < all->count; first += GM_LANES) {
        gm_wide3 way = seen_from(all, first, from);
        gm_store(all->measure + first, gm_sqrt(gm_dot(way, way)));
    }
    return best_of(all);
}

/* The point that adds most area to a triangle that runs counter-clockwise about `normal`, or to a line. */
static choice widest(rows *all, vec3s a, vec3s b, vec3s c, vec3s normal)
{
    gm_wide3 ab = gm_splat3(glms_vec3_cross(glms_vec3_sub(b, a), normal));
    gm_wide3 ca = gm_splat3(glms_vec3_cross(glms_vec3_sub(a, c), normal));
    gm_wide area = gm_dot(ab, gm_splat3(glms_vec3_sub(c, a)));
    for (int first = 0; first < all->count; first += GM_LANES) {
        gm_wide3 way = seen_from(all, first, a);
        gm_wide past_ab = gm_dot(ab, way), past_ca = gm_dot(ca, way);
        gm_store(all->measure + first, gm_max3(past_ab, past_ca, area - past_ab - past_ca));
    }
    return best_of(all);
}

/* The same, unless the triangle leaves out the body's centre and one more point can bring it in. A body whose centre is
 * outside its contacts would tip. */
static choice fourth_point(rows *all, const gm_contact_point *kept, vec3s normal)
{
    for (int side = 0; side < 3; side++) {
        vec3s from = kept[side].position;
        vec3s outward = glms_vec3_cross(glms_vec3_sub(kept[side == 2 ? 0 : side + 1].position, from), normal);
        float middle = -glms_vec3_dot(outward, from);
        if (middle <= 0)
            continue;
        for (int first = 0; first < all->count; first += GM_LANES)
            gm_store(all->measure + first, gm_dot(gm_splat3(outward), seen_from(all, first, from)));
        choice beyond = best_of(all);
        if (beyond.measure > middle)
            return beyond;
    }
    return widest(all, kept[0].position, kept[1].position, kept[2].position, normal);
}

int gm_choose_points(const gm_point_buffer *buffer, gm_contact_point kept[GM_MANIFOLD_POINTS])
{
    if (!buffer->count)
        return 0;
    GM_ASSERT(buffer->count <= GM_POINT_BUFFER_SIZE);
    rows all;
    start_rows(&all, buffer);
    kept[0] = *best_of(&all).point;
    choice next = farthest(&all, kept[0].position);
    if (next.measure <= buffer->spacing)
        return 1;
    kept[1] = *next.point;
    /* The deepest point may lie anywhere among equally deep ones; the far end of them holds the body better. */
    choice other_end = farthest(&all, kept[1].position);
    float span = next.measure;
    if (other_end.point->depth >= kept[0].depth - TIE_SHARE * buffer->spacing) {
        kept[0] = *other_end.point;
        span = other_end.measure;
    }
    /* Areas are measured as heights over the first side. */
    vec3s a = kept[0].position, b = kept[1].position, normal = glms_vec3_scale(buffer->normal, 1 / span);
    next = widest(&all, a, b, b, normal);
    if (next.measure <= buffer->spacing) {
        kept[2] = *other_end.point;
        return other_end.measure > span + buffer->spacing ? 3 : 2;
    }
    kept[2] = *next.point;
    vec3s c = kept[2].position;
    float turn = glms_vec3_dot(glms_vec3_cross(glms_vec3_sub(b, a), glms_vec3_sub(c, a)), normal);
    next = fourth_point(&all, kept, glms_vec3_scale(normal, copysignf(1, turn)));
    kept[3] = *next.point;
    return next.measure > buffer->spacing ? 4 : 3;
}

void gm_reduce_points(gm_point_buffer *buffer)
{
    if (buffer->count < 2)
        return;
    gm_contact_point kept[GM_MANIFOLD_POINTS];
    buffer->count = gm_choose_points(buffer, kept);
    for (int i = 0; i < buffer->count; i++)
        buffer->points[i] = kept[i];
}

static void merge(gm_manifold *into, gm_manifold *from, float spacing)
{
    gm_point_buffer all;
    gm_start_points(&all, gm_narrow(into->normal), spacing);
    for (int i = 0; i < into->count; i++)
        gm_add_point(&all, into->points[i]);
    for (int i = 0; i < from->count; i++)
        gm_add_point(&all, from->points[i]);
    into->count = gm_choose_points(&all, into->points);
    from->count = 0;
}

void gm_merge_manifolds(gm_manifold_set *manifolds, float spacing)
{
    for (gm_manifold *later = manifolds->items + 1; later < manifolds->items + manifolds->count; later++)
        for (gm_manifold *earlier = manifolds->items; earlier < later && later->count; earlier++)
            if (earlier->count && gm_dsize(gm_dsub(earlier->normal, later->normal)) < 4 * GM_ROUNDING)
                merge(earlier, later, spacing);
}

enum { MOST_POINTS = GM_MAX_MANIFOLDS * GM_MANIFOLD_POINTS, CONTENDER_ROW = MOST_POINTS + GM_LANES };

/* Every point of every manifold, scaled so that distance says how unlike two are. */
typedef struct contenders {
    int count;
    float place[3][CONTENDER_ROW], normal[3][CONTENDER_ROW];
    float novelty[CONTENDER_ROW]; /* how unlike every point kept so far; negative once it is kept itself */
} contenders;

static void add_contender(contenders *all, vec3s place, vec3s normal, float novelty)
{
    for (int axis = 0; axis < 3; axis++) {
        all->place[axis][all->count] = place.raw[axis];
        all->normal[axis][all->count] = normal.raw[axis];
    }
    all->novelty[all->count++] = novelty;
}

GM_INLINE gm_wide squared_distance(float (*rows)[CONTENDER_ROW], int first, int from)
{
    gm_wide3 way = gm_sub(gm_load3(rows[0] + first, CONTENDER_ROW),
                          gm_splat3(gm_vec(rows[0][from], rows[1][from], rows[2][from])));
    return gm_dot(way, way);
}

/* Keeps a point, and returns the one that is then most novel. */
static int keep(contenders *all, int kept)
{
    gm_wide most = gm_splat(-1);
    all->novelty[kept] = -1;
    for (int first = 0; first < all->count; first += GM_LANES) {
        gm_wide unlike = squared_distance(all->place, first, kept) + squared_distance(all->normal, first, kept);
        gm_wide novelty = gm_min(unlike, gm_load(all->novelty + first));
        gm_store(all->novelty + first, novelty);
        most = gm_max(most, novelty);
    }
    return gm_index_of(all->novelty, gm_max_across(most));
}

/* Returns the deepest. */
static int list_contenders(const gm_manifold_set *manifolds, float radius, contenders *all)
{
    int first = 0;
    float deepest = -INFINITY;
    all->count = 0;
    for (const gm_manifold *manifold = manifolds->items; manifold < manifolds->items + manifolds->count; manifold++)
        for (const gm_contact_point *point = manifold->points; point < manifold->points + manifold->count; point++) {
            first = point->depth > deepest ? all->count : first;
            deepest = gm_maxf(point->depth, deepest);
            add_contender(all, glms_vec3_scale(point->position, 1 / radius),
                          glms_vec3_scale(gm_narrow(manifold->normal), NORMAL_WEIGHT), INFINITY);
        }
    while (all->count % GM_LANES)
        add_contender(all, gm_vec(0, 0, 0), gm_vec(0, 0, 0), -1);
    return first;
}

void gm_limit_contacts(gm_manifold_set *manifolds, int limit, float radius)
{
    int total = 0;
    for (int i = 0; i < manifolds->count; i++)
        total += manifolds->items[i].count;
    if (total <= limit)
        return;
    contenders all;
    for (int next = list_contenders(manifolds, radius, &all); limit > 0; limit--)
        next = keep(&all, next);
    const float *novelty = all.novelty;
    for (gm_manifold *manifold = manifolds->items; manifold < manifolds->items + manifolds->count; manifold++) {
        int before = manifold->count;
        manifold->count = 0;
        for (int i = 0; i < before; i++)
            if (*novelty++ < 0)
                manifold->points[manifold->count++] = manifold->points[i];
    }
}
