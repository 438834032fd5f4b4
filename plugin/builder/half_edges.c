/* Links the faces that share each edge, and counts the edges that are not plain. */
#include "builder/draft.h"

enum { AHEAD = 32 };

typedef struct sorted_half_edge {
    uint32_t half_edge;
    uint32_t high; /* the edge's higher vertex, plus NEW_GROUP for the first half-edge with its lower one */
} sorted_half_edge;

#define NEW_GROUP 0x80000000u

/* The last edge met that has a given higher vertex. */
typedef struct open_ring {
    uint32_t group, first, last;
} open_ring;

/* A counting sort by the edge's lower vertex. `ends` starts as zeros. */
static void sort_half_edges(const gm_draft *draft, uint32_t *ends, sorted_half_edge *sorted)
{
    for (const gm_draft_face *face = draft->faces; face < draft->faces + draft->face_count; face++)
#pragma GCC unroll 3
        for (int edge = 0; edge < 3; edge++) {
            uint32_t from = face->vertex[edge], to = face->vertex[gm_next_corner(edge)];
            ends[gm_least(from, to)]++;
        }
    gm_counts_to_starts(ends, draft->point_count);
    for (uint32_t f = 0; f < draft->face_count; f++)
#pragma GCC unroll 3
        for (int edge = 0; edge < 3; edge++) {
            uint32_t from = draft->faces[f].vertex[edge], to = draft->faces[f].vertex[gm_next_corner(edge)];
            sorted[ends[gm_least(from, to)]++] = (sorted_half_edge){gm_half_edge(f, edge), gm_most(from, to)};
        }
    for (uint32_t low = 0; low < draft->point_count && ends[low] < 3 * draft->face_count; low++)
        sorted[ends[low]].high |= NEW_GROUP;
}

/* Without branches, as it is a toss-up whether a half-edge opens a ring or joins one. */
static void close_rings(gm_draft *draft, const sorted_half_edge *sorted, open_ring *rings)
{
    gm_draft_face *faces = draft->faces;
    for (uint32_t i = 0, group = 0, count = 3 * draft->face_count; i < count; i++) {
        if (i + AHEAD < count) {
            __builtin_prefetch(&faces[sorted[i + AHEAD].half_edge / 4], 1);
            __builtin_prefetch(&rings[sorted[i + AHEAD].high & ~NEW_GROUP], 1);
        }
        uint32_t half_edge = sorted[i].half_edge;
        group += sorted[i].high / NEW_GROUP;
        open_ring *ring = &rings[sorted[i].high & ~NEW_GROUP];
        uint32_t joins = -(uint32_t)(ring->group == group);
        uint32_t first = half_edge ^ ((ring->first ^ half_edge) & joins),
                 last = half_edge ^ ((ring->last ^ half_edge) & joins);
        faces[last / 4].around[last % 4] = half_edge;
        faces[half_edge / 4].around[half_edge % 4] = first;
        *ring = (open_ring){group, first, half_edge};
    }
}

void gm_link_half_edges(gm_draft *draft)
{
    sorted_half_edge *sorted = draft->scratch;
    uint32_t *ends = memset(sorted + 3 * (size_t)draft->face_count, 0, draft->point_count * sizeof *ends);
    sort_half_edges(draft, ends, sorted);
    open_ring *rings = memset(ends, 0xff, draft->point_count * sizeof *rings);
    close_rings(draft, sorted, rings);
}

/* A tile's own faces come before its neighbours', so they come first in each ring too. */
static void count_edge(const gm_draft *draft, uint32_t first, gm_build_stats *stats)
{
    const gm_draft_face *faces = draft->faces;
    if (faces[first / 4].flags & GM_FACE_NEIGHBOUR)
        return;
    uint32_t second = gm_next_on_edge(draft, first), third = gm_next_on_edge(draft, second);
    if (second == first || faces[second / 4].flags & GM_FACE_NEIGHBOUR)
        stats->open_edges++;
    else if (third != first && !(faces[third / 4].flags & GM_FACE_NEIGHBOUR))
        stats->non_manifold_edges++;
    else if (gm_half_edge_start(draft, first) == gm_half_edge_start(draft, second))
        stats->winding_clashes += !((faces[first / 4].flags | faces[second / 4].flags) & GM_FACE_TWIN);
}

void gm_count_edges(gm_draft *draft)
{
    for (uint32_t f = 0; f < draft->face_count; f++)
        for (int edge = 0; edge < 3; edge++)
            if (draft->faces[f].around[edge] <= gm_half_edge(f, edge))
                count_edge(draft, draft->faces[f].around[edge], &draft->mesh->stats);
}
