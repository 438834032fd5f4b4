#include "contact/body/sight.h"

#include "bvh/ray.h"

bool GM_KERNEL(gm_line_is_blocked)(const gm_view *view, const gm_line *line)
{
    gm_crossing hit;
    GM_KERNEL(gm_search)(view, line, true, &hit);
    return hit.face != GM_NO_FACE;
}
