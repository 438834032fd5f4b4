/* Sorts the points and faces of a scattered mesh by place. Scans and remeshers list them in no order, which
 * would cost every later step a cache miss for each face across an edge. */
#include "builder/draft.h"

enum {
    FITS_IN_CACHE = 20000, /* faces */
    SAMPLES = 256,
    CELL_BITS = 5,
    CELLS = 1 << 3 * CELL_BITS
};

/* A cube of cells over the bulk of the points; outliers fall in its outer cells. */
typedef struct lattice {
    vec3s low;
    float cells_per_unit;
} lattice;

static uint32_t sample(uint32_t i, uint32_t count) { return (uint32_t)((gm_hash3(i, 0, 1) >> 32) * count >> 32); }

static lattice fit_lattice(const gm_draft *draft)
{
    vec3s mean = {{0}}, spread = {{0}};
    for (uint32_t i = 0; i < SAMPLES; i++)
        mean = gm_vec_along(mean, draft->points[sample(i, draft->point_count)], 1.0f / SAMPLES);
    for (uint32_t i = 0; i < SAMPLES; i++) {
        vec3s offset = glms_vec3_sub(draft->points[sample(i, draft->point_count)], mean);
        spread = gm_vec_along(spread, gm_vec_abs(offset), 1.0f / SAMPLES);
    }
    float half = 2 * gm_largest(spread) + 1e-9f;
    return (lattice){glms_vec3_subs(mean, half), (1 << CELL_BITS) / (2 * half)};
}

/* In Morton order. */
GM_INLINE uint32_t cell_of(const lattice *cube, vec3s point)
{
    uint32_t cell = 0;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        float along = (point.raw[axis] - cube->low.raw[axis]) * cube->cells_per_unit;
        uint32_t bits = (uint32_t)gm_minf(gm_maxf(along, 0), (1 << CELL_BITS) - 1);
        bits = (bits | bits << 8) & 0x100f;
        bits = (bits | bits << 4) & 0x10c3;
        cell |= ((bits | bits << 2) & 0x1249) << axis;
    }
    return cell;
}

/* Whether faces that follow each other mostly lie far apart, or use points that are listed far apart. */
static bool is_scattered(const gm_draft *draft, const lattice *cube)
{
    int jumps = 0;
    for (uint32_t i = 0; i < SAMPLES; i++) {
        const gm_draft_face *face = &draft->faces[sample(i, draft->face_count - 1)];
        uint32_t a = face[0].vertex[0], b = face[1].vertex[1];
        jumps += cell_of(cube, draft->points[a]) >> 6 != cell_of(cube, draft->points[b]) >> 6 ||
                 (a > b ? a - b : b - a) > draft->point_count / 16;
    }
    return jumps > SAMPLES / 3;
}

static void sort_points(gm_draft *draft, const lattice *cube, uint32_t *starts, uint32_t *numbers, vec3s *sorted)
{
    for (uint32_t i = 0; i < draft->point_count; i++)
        starts[numbers[i] = cell_of(cube, draft->points[i])]++;
    gm_counts_to_starts(starts, CELLS);
    for (uint32_t i = 0; i < draft->point_count; i++)
        sorted[numbers[i] = starts[numbers[i]]++] = draft->points[i];
    gm_renumber(draft, numbers);
}

/* Repeated faces keep their order, and a tile's own faces stay ahead of its neighbours'. */
GM_INLINE uint32_t bucket_of(const gm_draft_face *face, int shift)
{
    uint32_t lowest = gm_least(gm_least(face->vertex[0], face->vertex[1]), face->vertex[2]);
    return face->flags & GM_FACE_NEIGHBOUR ? CELLS - 1 : lowest >> shift;
}

static void sort_faces(gm_draft *draft, uint32_t *starts, gm_draft_face *sorted)
{
    int shift = 0;
    while (draft->point_count >> shift >= CELLS / 16)
        shift++;
    memset(starts, 0, CELLS * sizeof *starts);
    for (uint32_t f = 0; f < draft->face_count; f++)
        starts[bucket_of(&draft->faces[f], shift)]++;
    gm_counts_to_starts(starts, CELLS);
    for (uint32_t f = 0; f < draft->face_count; f++)
        sorted[starts[bucket_of(&draft->faces[f], shift)]++] = draft->faces[f];
}

bool gm_arrange(gm_draft *draft)
{
    if (draft->face_count < FITS_IN_CACHE)
        return true;
    lattice cube = fit_lattice(draft);
    if (!is_scattered(draft, &cube))
        return true;
    uint32_t *starts = gm_allocate_filled(CELLS + draft->point_count, sizeof *starts, 0);
    vec3s *points = starts ? gm_allocate(draft->point_count, sizeof *points) : NULL;
    if (points) {
        sort_points(draft, &cube, starts, starts + CELLS, points);
        gm_free(draft->points);
        draft->points = points;
        sort_faces(draft, starts, draft->scratch);
        memcpy(draft->faces, draft->scratch, draft->face_count * sizeof *draft->faces);
    }
    gm_free(starts);
    return points;
}
