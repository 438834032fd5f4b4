/* One ray's search of the tree. For `*.simd.c` kernels. */
#ifndef GM_BVH_RAY_H
#define GM_BVH_RAY_H

#include "bvh/few.h"
#include "grid/sweep.h"

/* All that a search in order keeps. It stays in memory, which leaves the registers to the inner loops. */
typedef struct gm_ray_search {
    gm_path path;
    gm_shear shear;
    gm_line line;
    gm_crossing best;
    float end;
    const gm_mesh *mesh;
} gm_ray_search;

/* `end` is the line's length or a little more. */
GM_INLINE void gm_search_prepare(gm_ray_search *search, const gm_mesh *mesh, const gm_line *line, float end)
{
    gm_rough_ray ray = gm_rough_ray_of(line);
    search->path = gm_path_of(ray.origin, ray.direction, gm_path_rounding(mesh, ray.origin));
    search->end = gm_branchless_min(end, FLT_MAX);
    search->shear = gm_shear_of(mesh, ray, search->path.inverse);
    search->line = *line;
    search->mesh = mesh;
    gm_crossing_clear(&search->best);
}

typedef enum gm_ray_wish { GM_CLOSEST_HIT, GM_ANY_HIT, GM_ALL_HITS } gm_ray_wish;

/* What is known of a search where it is compiled. */
typedef struct gm_ray_searcher {
    gm_ray_search *search;
    gm_ray_wish wish;
    const gm_view *filter;  /* NULL if there is none */
    gm_crossing_list *list; /* for all hits */
} gm_ray_searcher;

GM_INLINE float gm_search_packet(void *context, uint32_t number)
{
    const gm_ray_searcher *how = context;
    gm_ray_search *search = how->search;
    GM_READ_AFRESH(*search);
    const gm_packet *packet = &search->mesh->bvh.packets[number];
    __builtin_prefetch(packet->triangle);
    gm_wide_shear shear = gm_shear_until(&search->shear, &search->end);
    gm_ray_lanes found = gm_packet_candidates(packet, &shear);
    while (found.maybe) {
        if (!gm_cross_nearer(search->mesh, how->filter, &search->line, gm_next_candidate(packet, number, &found),
                             &search->best))
            continue;
        if (how->wish == GM_ANY_HIT)
            return -1;
        if (how->wish == GM_ALL_HITS) {
            gm_crossing_list_add(how->list, search->mesh, &search->line, &search->best);
            gm_crossing_clear(&search->best);
            if (how->list->count < how->list->capacity)
                continue;
            how->list->filled = true;
        }
        double rank = how->wish == GM_ALL_HITS ? how->list->items[how->list->count - 1].rank : search->best.rank;
        search->end = gm_branchless_min((float)rank, search->end);
    }
    return search->end;
}

/* Searches from `start` on. It starts at the root: a ray gets through the top of the tree sooner than it finds a cell.
 */
GM_INLINE void gm_search_in_order(gm_ray_searcher how, float start)
{
    gm_sweep_style style = how.wish == GM_ANY_HIT    ? GM_ROUGHLY_IN_SLOT_ORDER
                           : how.wish == GM_ALL_HITS ? GM_NEAREST_FIRST
                                                     : GM_ROUGHLY_NEAREST_FIRST;
    gm_ray_search *search = how.search;
    uint64_t stack[GM_STACK_SIZE];
    const gm_bvh *bvh = &search->mesh->bvh;
    gm_sweeping walk = {bvh, style, stack, stack, 0};
    gm_sweep_along(&walk, &search->path, start, search->end, NULL, gm_search_packet, &how);
}

/* These obey no filter. */
GM_DECLARE_KERNEL(void, gm_search_closest, (gm_ray_search * search));
GM_DECLARE_KERNEL(void, gm_search_any, (gm_ray_search * search));

/* Fills a list with the nearest crossings. */
GM_DECLARE_KERNEL(void, gm_search_all, (const gm_view *view, const gm_line *line, gm_crossing_list *list));

/* Finds the closest hit, or any, by the walk that suits the line. */
GM_DECLARE_KERNEL(void, gm_search, (const gm_view *view, const gm_line *line, bool any, gm_crossing *best));

#endif
