/* One ray's search of the tree. For `*.simd.c` kernels. */
#ifndef GM_BVH_RAY_H
#define GM_BVH_RAY_H

#include "bvh/few.h"

typedef struct gm_ray_search {
    const gm_view *view;
    const gm_line *line;
    bool filtered, all, stop_at_first;
    gm_crossing *best;      /* unless all are wanted */
    gm_crossing_list *list; /* if they are */
    double last_rank;
    gm_rough_ray rough;
    gm_shear shear;
    float end;
} gm_ray_search;

GM_INLINE void gm_search_until(gm_ray_search *search, double rank)
{
    search->last_rank = rank;
    search->end = gm_branchless_min((float)rank, search->end);
    gm_shear_within(&search->shear, gm_ray_bounds(search->view->mesh, &search->rough, search->end));
}

GM_INLINE float gm_search_packet(void *context, uint32_t packet)
{
    gm_ray_search *search = context;
    const gm_mesh *mesh = search->view->mesh;
    __builtin_prefetch(mesh->bvh.packets[packet].triangle);
    gm_ray_lanes found = gm_packet_candidates(&mesh->bvh.packets[packet], &search->shear);
    while (found.maybe) {
        gm_ray_candidate face = gm_next_candidate(packet, &found);
        if (search->all) {
            gm_crossing crossing;
            gm_crossing_list *list = search->list;
            if (gm_cross_face(search->view, search->filtered, search->line, face, NULL, &crossing))
                gm_crossing_list_add(list, mesh, search->line, &crossing);
            if (list->count == list->capacity)
                gm_search_until(search, list->items[list->count - 1].rank);
        } else if (gm_cross_nearer(search->view, search->filtered, search->line, face, search->best)) {
            if (search->stop_at_first)
                return -1;
            gm_search_until(search, search->best->rank);
        }
    }
    return search->end;
}

typedef struct gm_ray_find {
    gm_ray_lanes lanes;
    uint32_t packet;
} gm_ray_find;

/* Searches all the packets along a short ray, which is quicker than putting them in order, and finds the closest hit
 * even if any would do. False if they are many. */
GM_INLINE bool gm_search_few_packets(gm_ray_search *search, uint64_t start)
{
    gm_few_lists lists;
    gm_few few = gm_few_from(&lists, search->view->mesh->top, start);
    if (!gm_few_along(&few, search->view->mesh, &search->rough, search->end))
        return false;
    gm_ray_find finds[GM_FEW], *found = finds;
    for (const uint32_t *listed = lists.packets; listed != few.listed; listed++) {
        uint32_t number = *listed & ~GM_CHILD_PACKET;
        const gm_packet *packet = &search->view->mesh->bvh.packets[number];
        __builtin_prefetch(packet->triangle);
        gm_ray_lanes lanes = gm_packet_candidates(packet, &search->shear);
        *found = (gm_ray_find){lanes, number};
        found += lanes.maybe != 0;
    }
    for (gm_ray_find *find = finds; find != found; find += !find->lanes.maybe)
        gm_cross_nearer(search->view, search->filtered, search->line, gm_next_candidate(find->packet, &find->lanes),
                        search->best);
    return true;
}

/* `end` is the line's length, or a little more. */
GM_INLINE void gm_search_start(gm_ray_search *search, float end)
{
    search->last_rank = INFINITY;
    search->rough = gm_rough_ray_of(search->line);
    search->end = gm_branchless_min(end, FLT_MAX);
    search->shear = gm_shear_of(search->view->mesh, &search->rough, search->end);
}

GM_INLINE void gm_search_in_order(gm_ray_search *search, float start)
{
    gm_sweep sweep = {search->rough.origin, search->rough.direction, {0}, start, search->end};
    gm_sweep_style style = search->stop_at_first ? GM_ROUGHLY_IN_SLOT_ORDER
                           : search->all         ? GM_NEAREST_FIRST
                                                 : GM_ROUGHLY_NEAREST_FIRST;
    gm_sweep_in_style(search->view->mesh, &sweep, style, NULL, gm_search_packet, search);
}

/* Whether a ray is likely to meet few packets. */
GM_INLINE bool gm_ray_is_short(const gm_mesh *mesh, float length) { return length <= 8 * mesh->grain; }

/* Finds the closest hit, or any. `crowded` tells that the ray is short, but known to meet many packets. */
GM_INLINE void gm_search(gm_ray_search *search, bool crowded)
{
    const gm_mesh *mesh = search->view->mesh;
    gm_search_start(search, (float)search->line->length);
    bool is_short = crowded || gm_ray_is_short(mesh, search->end);
    /* Rounding decides what is crowded, and must not decide which hit a ray gets. */
    search->stop_at_first &= !is_short;
    if (crowded || !is_short ||
        !gm_search_few_packets(search, gm_start_in(mesh, gm_ray_bounds(mesh, &search->rough, search->end))))
        gm_search_in_order(search, 0);
}

#endif
