/* The searches that all callers share. */
#include "bvh/ray.h"

void GM_KERNEL(gm_search_closest)(gm_ray_search *search)
{
    gm_search_in_order((gm_ray_searcher){.search = search, .wish = GM_CLOSEST_HIT}, 0);
}

void GM_KERNEL(gm_search_any)(gm_ray_search *search)
{
    gm_search_in_order((gm_ray_searcher){.search = search, .wish = GM_ANY_HIT}, 0);
}

void GM_KERNEL(gm_search_all)(const gm_view *view, const gm_line *line, gm_crossing_list *list)
{
    list->count = 0;
    list->filled = false;
    gm_ray_search search;
    gm_search_prepare(&search, view->mesh, line, (float)line->length);
    gm_search_in_order(
        (gm_ray_searcher){.search = &search, .wish = GM_ALL_HITS, .filter = gm_filter_of(view), .list = list},
        list->resumes ? (float)list->after.distance : 0);
}

void GM_KERNEL(gm_search)(const gm_view *view, const gm_line *line, bool any, gm_crossing *best)
{
    float end = (float)line->length;
    bool is_short = line->length <= view->mesh->short_ray;
    const gm_view *filter = gm_filter_of(view);
    if (is_short) {
        gm_rough_ray ray = gm_rough_ray_of(line);
        gm_ray_find room[GM_FEW];
        gm_ray_finds finds = gm_few_finds(view->mesh, gm_few_start(view->mesh, ray.origin, end), ray, end, room);
        if (finds.end) {
            gm_cross_finds(view->mesh, filter, line, finds, best);
            return;
        }
    }
    gm_ray_search search;
    gm_search_prepare(&search, view->mesh, line, end);
    /* Rounding decides whether a short ray's packets are few, and must not decide which hit it gets. */
    gm_ray_wish wish = any && !is_short ? GM_ANY_HIT : GM_CLOSEST_HIT;
    if (filter)
        gm_search_in_order((gm_ray_searcher){.search = &search, .wish = wish, .filter = filter}, 0);
    else
        (wish == GM_ANY_HIT ? GM_KERNEL(gm_search_any) : GM_KERNEL(gm_search_closest))(&search);
    *best = search.best;
}
