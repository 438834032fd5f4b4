/* Links the faces that share each edge, and counts the edges that are not plain. */
#include "mesh/draft.h"

typedef struct sorted_side {
    uint32_t side;
    uint32_t high; /* the edge's higher vertex */
} sorted_side;

/* A counting sort by the edge's lower vertex. Afterwards `ends` holds where each vertex's run ends. */
static void sort_sides(const gm_draft *draft, uint32_t *ends, sorted_side *sorted)
{
    for (const gm_draft_face *face = draft->faces; face < draft->faces + draft->face_count; face++)
#pragma GCC unroll 3
        for (int edge = 0; edge < 3; edge++) {
            uint32_t from = face->vertex[edge], to = face->vertex[gm_next_corner(edge)];
            ends[from < to ? from : to]++;
        }
    for (uint32_t vertex = 0, start = 0; vertex < draft->point_count; vertex++) {
        uint32_t count = ends[vertex];
        ends[vertex] = start;
        start += count;
    }
    for (uint32_t f = 0; f < draft->face_count; f++)
#pragma GCC unroll 3
        for (int edge = 0; edge < 3; edge++) {
            uint32_t from = draft->faces[f].vertex[edge], to = draft->faces[f].vertex[gm_next_corner(edge)];
            uint32_t low = from < to ? from : to;
            sorted[ends[low]++] = (sorted_side){gm_side(f, edge), from ^ to ^ low};
        }
}

bool gm_link_sides(gm_draft *draft)
{
    uint32_t *ends = gm_allocate_filled(draft->point_count, sizeof *ends, 0);
    sorted_side *sorted = gm_allocate(draft->face_count, 3 * sizeof *sorted);

    /* By higher vertex: the last edge met that ends there, as its lower vertex and its latest side. */
    struct {
        uint32_t low, side;
    } *latest = gm_allocate_filled(draft->point_count, sizeof *latest, 0xff);
    bool allocated = ends && sorted && latest;
    if (allocated)
        sort_sides(draft, ends, sorted);
    gm_draft_face *faces = draft->faces;
    for (uint32_t low = 0, i = 0; allocated && low < draft->point_count; low++)
        for (uint32_t end = ends[low]; i < end; i++) {
            uint32_t side = sorted[i].side, high = sorted[i].high;
            uint32_t known = -(uint32_t)(latest[high].low == low);
            uint32_t before = (latest[high].side & known) | (side & ~known);
            faces[side / 4].around[side % 4] = side;
            faces[side / 4].around[side % 4] = faces[before / 4].around[before % 4];
            faces[before / 4].around[before % 4] = side;
            latest[high].low = low;
            latest[high].side = side;
        }
    gm_free(ends);
    gm_free(sorted);
    gm_free(latest);
    return allocated;
}

/* A tile's own faces come before its neighbours', so they come first in each ring too. */
static void count_edge(const gm_draft *draft, uint32_t first, gm_census *census)
{
    const gm_draft_face *faces = draft->faces;
    if (faces[first / 4].info & GM_FACE_NEIGHBOUR)
        return;
    uint32_t second = gm_side_around(draft, first), third = gm_side_around(draft, second);
    if (second == first || faces[second / 4].info & GM_FACE_NEIGHBOUR)
        census->open_edges++;
    else if (third != first && !(faces[third / 4].info & GM_FACE_NEIGHBOUR))
        census->non_manifold_edges++;
    else if (gm_side_start(draft, first) == gm_side_start(draft, second))
        census->winding_clashes += !((faces[first / 4].info | faces[second / 4].info) & GM_FACE_TWIN);
}

void gm_count_edges(gm_draft *draft)
{
    for (uint32_t f = 0; f < draft->face_count; f++)
        for (int edge = 0; edge < 3; edge++)
            if (draft->faces[f].around[edge] <= gm_side(f, edge))
                count_edge(draft, draft->faces[f].around[edge], &draft->mesh->census);
}
