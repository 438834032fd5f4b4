#include "contact/body/sight.h"

#include "bvh/ray.h"

bool GM_KERNEL(gm_line_is_blocked)(const gm_view *view, const gm_line *line)
{
    gm_crossing hit = {.rank = INFINITY, .face = GM_NO_FACE};
    gm_search(
        &(gm_ray_search){
            .view = view, .line = line, .filtered = view->allows != NULL, .stop_at_first = true, .best = &hit},
        false);
    return hit.face != GM_NO_FACE;
}
