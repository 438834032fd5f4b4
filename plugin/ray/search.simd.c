#include "ray/search.h"

/* Fewer rays than this do not pay for a bundle's set-up. */
enum { MIN_BUNDLE = 4 };

/* Each walk is a function of its own, so that it has all the registers. */
GM_NOINLINE void walk_to_closest(const gm_mesh *mesh, const gm_mesh_ray *ray, gm_face_hit *best)
{
    gm_walk_long(mesh, NULL, ray, GM_CLOSEST_HIT, best, NULL);
}

GM_NOINLINE void walk_to_any(const gm_mesh *mesh, const gm_mesh_ray *ray, gm_face_hit *best)
{
    gm_walk_long(mesh, NULL, ray, GM_ANY_HIT, best, NULL);
}

GM_NOINLINE void walk_filtered(const gm_mesh_view *view, const gm_mesh_ray *ray, gm_hit_mode mode, gm_face_hit *best)
{
    gm_walk_long(view->mesh, view, ray, mode, best, NULL);
}

GM_NOINLINE bool walk_short(const gm_mesh_view *view, const gm_mesh_ray *ray, gm_face_hit *best)
{
    return gm_walk_short(view->mesh, gm_filter_of(view), ray, best);
}

void GM_KERNEL(gm_search)(const gm_mesh_view *view, const gm_mesh_ray *ray, bool any, gm_face_hit *best)
{
    if (ray->line.length <= view->mesh->short_ray) {
        if (GM_LIKELY(walk_short(view, ray, best)))
            return;
        /* The short walk gives the closest hit, so its fallback must too: rounding decides which of them runs. */
        any = false;
    }
    if (GM_UNLIKELY(view->allows))
        walk_filtered(view, ray, any ? GM_ANY_HIT : GM_CLOSEST_HIT, best);
    else if (any)
        walk_to_any(view->mesh, ray, best);
    else
        walk_to_closest(view->mesh, ray, best);
}

void GM_KERNEL(gm_search_all)(const gm_mesh_view *view, const gm_mesh_ray *ray, gm_hit_list *list)
{
    list->count = 0;
    list->filled = false;
    gm_face_hit newest;
    gm_walk_long(view->mesh, gm_filter_of(view), ray, GM_ALL_HITS, &newest, list);
}

void GM_KERNEL(gm_search_bundle)(const gm_mesh_view *view, gm_bundle *bundle)
{
    if (bundle->count >= MIN_BUNDLE)
        gm_walk_bundle(bundle, view);
    else
        for (int ray = 0; ray < bundle->count; ray++)
            GM_KERNEL(gm_search)(view, bundle->rays[ray], false, &bundle->best[ray]);
}
