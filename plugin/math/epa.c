#include "math/epa.h"

/* Relative to the points' size: what double arithmetic cannot tell from flat. */
#define FLAT 1e-12

GM_INLINE void add_facet(gm_polytope *polytope, int a, int b, int c)
{
    gm_dvec from = polytope->points[a], u = gm_dsub(polytope->points[b], from), v = gm_dsub(polytope->points[c], from);
    gm_dvec normal = gm_dcross(u, v);
    double squared = gm_ddot(normal, normal);
    bool has_area = squared > FLAT * FLAT * gm_ddot(u, u) * gm_ddot(v, v);
    normal = gm_dscale(normal, has_area ? 1 / sqrt(squared) : 0);
    polytope->facets[polytope->facet_count++] =
        (gm_facet){normal, has_area ? gm_ddot(normal, from) : INFINITY, {(uint8_t)a, (uint8_t)b, (uint8_t)c}};
}

bool gm_polytope_start(gm_polytope *polytope, const gm_dvec points[4])
{
    gm_dvec base = gm_dcross(gm_dsub(points[1], points[0]), gm_dsub(points[2], points[0]));
    gm_dvec rise = gm_dsub(points[3], points[0]);
    double volume = gm_ddot(base, rise);
    if (!(volume * volume > FLAT * FLAT * gm_ddot(base, base) * gm_ddot(rise, rise)))
        return false;
    polytope->points[0] = points[0];
    polytope->points[1] = points[volume < 0 ? 1 : 2];
    polytope->points[2] = points[volume < 0 ? 2 : 1];
    polytope->points[3] = points[3];
    polytope->point_count = 4;
    polytope->facet_count = 0;
    add_facet(polytope, 0, 1, 2);
    add_facet(polytope, 1, 0, 3);
    add_facet(polytope, 2, 1, 3);
    add_facet(polytope, 0, 2, 3);
    return true;
}

const gm_facet *gm_polytope_nearest(const gm_polytope *polytope)
{
    int nearest = 0;
    double least = polytope->facets[0].offset;
    for (int i = 1; i < polytope->facet_count; i++) {
        double offset = polytope->facets[i].offset;
        nearest = offset < least ? i : nearest;
        least = offset < least ? offset : least;
    }
    return &polytope->facets[nearest];
}

bool gm_polytope_grow(gm_polytope *polytope, gm_dvec point)
{
    if (polytope->point_count == GM_POLYTOPE_POINTS)
        return false;
    /* Bit b of leads_to[a] is the edge from a to b of a facet that the point sees. */
    uint64_t leads_to[GM_POLYTOPE_POINTS], starts = 0;
    int added = polytope->point_count++;
    polytope->points[added] = point;
    for (int i = 0; i < added; i++)
        leads_to[i] = 0;
    double flat = FLAT * (fabs(point.x) + fabs(point.y) + fabs(point.z));
    for (int i = polytope->facet_count - 1; i >= 0; i--) {
        const gm_facet *facet = &polytope->facets[i];
        if (gm_ddot(facet->normal, point) - facet->offset <= flat)
            continue;
        for (int edge = 0; edge < 3; edge++) {
            leads_to[facet->corner[edge]] |= (uint64_t)1 << facet->corner[(edge + 1) % 3];
            starts |= (uint64_t)1 << facet->corner[edge];
        }
        polytope->facets[i] = polytope->facets[--polytope->facet_count];
    }
    for (; starts; starts &= starts - 1) {
        int from = __builtin_ctzll(starts);
        for (uint64_t ends = leads_to[from]; ends; ends &= ends - 1) {
            int to = __builtin_ctzll(ends);
            if (leads_to[to] >> from & 1)
                continue;
            if (polytope->facet_count == GM_POLYTOPE_FACETS)
                return false;
            add_facet(polytope, from, to, added);
        }
    }
    return polytope->facet_count > 0;
}
