/* One ray at a time. */
#include "ode/ray.h"

#include "bvh/ray.h"

bool GM_KERNEL(gm_cast_ray)(const gm_placed *placed, const gm_ray *ray, bool any, gm_ray_hit *hit)
{
    gm_aim aim;
    if (!gm_aim_ray(&placed->frame, ray, gm_mesh_reach(placed->view.mesh)[0], &aim))
        return gm_report_miss(hit);
    gm_crossing best;
    best.rank = INFINITY;
    best.face = GM_NO_FACE;
    gm_ray_search search = {.view = &placed->view, .line = &aim.line, .stop_at_first = any, .best = &best};
    gm_search(&search, 0);
    if (best.face == GM_NO_FACE)
        return gm_report_miss(hit);
    gm_report_hit(placed, &aim, &best, hit);
    return true;
}

/* The list has a fixed size, so a ray with many hits takes several rounds, each from where the last ended. */
size_t GM_KERNEL(gm_cast_ray_through)(const gm_placed *placed, const gm_ray *ray, size_t limit, gm_hit_sink *sink,
                                      void *context)
{
    gm_aim aim;
    if (!gm_aim_ray(&placed->frame, ray, gm_mesh_reach(placed->view.mesh)[0], &aim))
        return 0;
    gm_crossing_list list;
    list.resumes = false;
    size_t count = 0;
    while (count < limit) {
        list.count = 0;
        list.capacity = limit - count < GM_CROSSINGS_AT_ONCE ? (int)(limit - count) : GM_CROSSINGS_AT_ONCE;
        gm_ray_search search = {.view = &placed->view, .line = &aim.line, .all = true, .list = &list};
        gm_search(&search, list.resumes ? (float)list.after.distance : 0);
        for (int i = 0; i < list.count; i++) {
            gm_ray_hit hit;
            gm_report_hit(placed, &aim, &list.items[i], &hit);
            sink(context, count++, &hit);
        }
        if (search.last_rank == INFINITY)
            break;
        list.after = list.items[list.count - 1];
        list.resumes = true;
    }
    return count;
}

size_t GM_KERNEL(gm_cast_rays)(const gm_placed *placed, const gm_ray *rays, size_t count, gm_ray_hit *hits)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += GM_KERNEL(gm_cast_ray)(placed, &rays[i], false, &hits[i]);
    return found;
}
