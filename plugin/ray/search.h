/* Finds the hits of rays in stored coordinates. This is the one place that chooses between the three walks. */
#ifndef GM_RAY_SEARCH_H
#define GM_RAY_SEARCH_H

#include "ray/bundle_walk.h"
#include "ray/long_walk.h"
#include "ray/short_walk.h"

/* Sets `best` to the closest hit, or to any. */
GM_DECLARE_KERNEL(void, gm_search, (const gm_mesh_view *view, const gm_mesh_ray *ray, bool any, gm_face_hit *best));

/* Fills a list with the nearest hits. */
GM_DECLARE_KERNEL(void, gm_search_all, (const gm_mesh_view *view, const gm_mesh_ray *ray, gm_hit_list *list));

/* Sets the closest hit of each ray in a bundle. */
GM_DECLARE_KERNEL(void, gm_search_bundle, (const gm_mesh_view *view, gm_bundle *bundle));

#endif
