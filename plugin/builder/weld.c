/* Welds equal vertices, then those that face each other across a crack. */
#include "builder/draft.h"

/* A vertex of an open edge. It welds to another within the smaller of their two reaches. */
typedef struct rim_point {
    vec3s point;
    uint32_t vertex;
    float reach;
    uint32_t next; /* in its bucket */
    int level;
} rim_point;

/* The rim points that stay put, in a hashed grid. Reaches differ widely, so it has a level for each
 * factor of 16 among them. */
typedef struct rim {
    rim_point *points;
    uint32_t *buckets;
    uint32_t count, bucket_mask;
    uint32_t levels; /* a bit for each that has points */
} rim;

enum {
    AHEAD = 8,
    LEVELS = 18,
    FINEST_EXPONENT = -38,
    LONGEST_SEARCH = 256 /* only points packed far closer than their edges are long fill a cell so */
};
#define NONE UINT32_MAX

void gm_renumber(gm_draft *draft, const uint32_t *new_number)
{
    for (gm_draft_face *face = draft->faces; face < draft->faces + draft->face_count; face++)
        for (int corner = 0; corner < 3; corner++)
            face->vertex[corner] = new_number[face->vertex[corner]];
}

void gm_weld_equal(gm_draft *draft)
{
    uint32_t *first = draft->scratch, count = 0;
    gm_first_equal(draft->points, draft->point_count, first);
    for (uint32_t i = 0; i < draft->point_count; i++) {
        uint32_t earlier = first[i];
        draft->points[count] = draft->points[i];
        first[i] = count;
        first[i] = first[earlier];
        count += earlier == i;
    }
    if (count < draft->point_count)
        gm_renumber(draft, first);
    draft->point_count = count;
}

/* Numbers the vertices of open edges in `rim_of`, and returns how many there are. */
static uint32_t number_rim(const gm_draft *draft, uint32_t *rim_of)
{
    uint32_t count = 0;
    for (uint32_t f = 0; f < draft->face_count; f++)
        for (int edge = 0; edge < 3; edge++) {
            const gm_draft_face *face = &draft->faces[f];
            if (face->around[edge] != gm_half_edge(f, edge))
                continue;
            if (rim_of[face->vertex[edge]] == NONE)
                rim_of[face->vertex[edge]] = count++;
            if (rim_of[face->vertex[gm_next_corner(edge)]] == NONE)
                rim_of[face->vertex[gm_next_corner(edge)]] = count++;
        }
    return count;
}

static vec3s crack_rounding(const gm_mesh *mesh, vec3s point)
{
    return glms_vec3_scale(glms_vec3_add(gm_vec_abs(point), mesh->rounded_at), GM_CRACK_ROUNDING);
}

static float default_reach(const gm_mesh *mesh, vec3s point, float shortest_edge)
{
    float rounding = gm_minf(gm_largest(crack_rounding(mesh, point)), shortest_edge * GM_CRACK_ROUNDING_SHARE);
    return gm_minf(shortest_edge * GM_CRACK_SHARE, GM_CRACK_WIDEST) + rounding;
}

static void measure_rim(const gm_draft *draft, const uint32_t *rim_of, rim *rim)
{
    /* Until the end, `reach` holds the square of the shortest edge. */
    for (uint32_t vertex = 0; vertex < draft->point_count; vertex++)
        if (rim_of[vertex] != NONE)
            rim->points[rim_of[vertex]] = (rim_point){draft->points[vertex], vertex, .reach = INFINITY};
    for (const gm_draft_face *face = draft->faces; face < draft->faces + draft->face_count; face++)
        for (int corner = 0; corner < 3; corner++) {
            if (rim_of[face->vertex[corner]] == NONE)
                continue;
            rim_point *at = &rim->points[rim_of[face->vertex[corner]]];
            float ahead = glms_vec3_distance2(at->point, draft->points[face->vertex[gm_next_corner(corner)]]);
            float behind = glms_vec3_distance2(at->point, draft->points[face->vertex[gm_previous_corner(corner)]]);
            at->reach = gm_minf(at->reach, gm_minf(ahead, behind));
        }
    const gm_mesh *mesh = draft->mesh;
    for (rim_point *at = rim->points; at < rim->points + rim->count; at++) {
        at->reach =
            mesh->weld_distance > 0 ? (float)mesh->weld_distance : default_reach(mesh, at->point, sqrtf(at->reach));
        at->level = at->reach > 0x1p-38f ? (ilogbf(at->reach) - FINEST_EXPONENT) / 4 : 0;
        rim->levels |= 1u << at->level;
    }
}

static bool close_enough(const gm_mesh *mesh, const rim_point *a, const rim_point *b)
{
    gm_dvec gap = gm_dsub(gm_widen(a->point), gm_widen(b->point));
    double reach = gm_minf(a->reach, b->reach);
    if (gm_ddot(gap, gap) > reach * reach)
        return false;
    /* Coarse x and y far out are no reason to close a step in z. */
    vec3s rounding = crack_rounding(mesh, a->point);
    for (int axis = 0; axis < 3 && mesh->weld_distance < 0; axis++)
        if (fabs(gap.raw[axis]) > GM_CRACK_WIDEST + rounding.raw[axis])
            return false;
    return true;
}

/* Cells are several reaches wide, and shifted so that round coordinates lie well inside them. */
GM_INLINE int64_t cell_of(double coordinate, double cells_per_unit)
{
    double cell = coordinate * cells_per_unit + 0.4142;
    cell = cell < 0x1p62 ? cell : 0x1p62;
    cell = cell > -0x1p62 ? cell : -0x1p62;
    return (int64_t)cell - (cell < 0);
}

static uint32_t *bucket_of(const rim *rim, int64_t x, int64_t y, int64_t z)
{
    return &rim->buckets[gm_hash3((uint64_t)x, (uint64_t)y, (uint64_t)z) >> 32 & rim->bucket_mask];
}

GM_INLINE uint32_t *home_of(const rim *rim, vec3s point, double cells_per_unit)
{
    return bucket_of(rim, cell_of(point.x, cells_per_unit), cell_of(point.y, cells_per_unit),
                     cell_of(point.z, cells_per_unit));
}

static const rim_point *find_partner(const gm_mesh *mesh, const rim *rim, const rim_point *at, double cells_per_unit)
{
    int64_t low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = cell_of((double)at->point.raw[axis] - at->reach, cells_per_unit);
        high[axis] = cell_of((double)at->point.raw[axis] + at->reach, cells_per_unit);
    }
    for (int64_t z = low[2]; z <= high[2]; z++)
        for (int64_t y = low[1]; y <= high[1]; y++)
            for (int64_t x = low[0]; x <= high[0]; x++) {
                uint32_t other = *bucket_of(rim, x, y, z);
                for (int tried = 0; other != NONE && tried < LONGEST_SEARCH; tried++) {
                    if (close_enough(mesh, at, &rim->points[other]))
                        return &rim->points[other];
                    other = rim->points[other].next;
                }
            }
    return NULL;
}

/* Points weld only to one that stays put, so none moves farther than its reach. */
static bool weld_rim(const gm_mesh *mesh, rim *rim, uint32_t *new_number)
{
    double cells_per_unit[LEVELS];
    for (int level = 0; level < LEVELS; level++)
        cells_per_unit[level] = mesh->weld_distance > 0 ? 0.25 / fmax(mesh->weld_distance, 0x1p-38)
                                                        : ldexp(1, -(4 * level + FINEST_EXPONENT + 8));
    bool moved = false;
    for (int level = LEVELS - 1; level >= 0; level--)
        for (uint32_t i = 0; rim->levels >> level & 1 && i < rim->count; i++) {
            rim_point *at = &rim->points[i];
            if (at->level != level)
                continue;
            if (i + AHEAD < rim->count)
                __builtin_prefetch(home_of(rim, at[AHEAD].point, cells_per_unit[level]));
            const rim_point *partner = NULL;
            for (uint32_t left = rim->levels >> level << level; left && !partner; left &= left - 1)
                partner = find_partner(mesh, rim, at, cells_per_unit[__builtin_ctz(left)]);
            if (partner) {
                new_number[at->vertex] = partner->vertex;
                moved = true;
                continue;
            }
            uint32_t *bucket = home_of(rim, at->point, cells_per_unit[level]);
            at->next = *bucket;
            *bucket = i;
        }
    return moved;
}

bool gm_weld_cracks(gm_draft *draft, bool *moved)
{
    *moved = false;
    if (draft->mesh->weld_distance == 0)
        return true;
    uint32_t *numbers = memset(draft->scratch, 0xff, draft->point_count * sizeof *numbers);
    rim rim = {.count = number_rim(draft, numbers)};
    rim.bucket_mask = UINT32_MAX >> (__builtin_clz(rim.count | 1) - 1);
    rim.points = gm_allocate(rim.count, sizeof *rim.points);
    rim.buckets = gm_allocate_filled((size_t)rim.bucket_mask + 1, sizeof *rim.buckets, 0xff);
    bool allocated = rim.points && rim.buckets;
    if (allocated && rim.count) {
        measure_rim(draft, numbers, &rim);
        for (uint32_t vertex = 0; vertex < draft->point_count; vertex++)
            numbers[vertex] = vertex;
        *moved = weld_rim(draft->mesh, &rim, numbers);
        if (*moved)
            gm_renumber(draft, numbers);
    }
    gm_free(rim.points);
    gm_free(rim.buckets);
    return allocated;
}
