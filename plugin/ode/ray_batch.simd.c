/* Many rays at once: runs of like rays go as bundles, and the others one at a time. */
#include "bvh/bundle.h"
#include "ode/ray.h"

/* Fewer rays than this do not pay for a bundle. */
enum { MIN_BUNDLE = 4 };

typedef struct batch {
    gm_bundle bundle;
    gm_aim aims[GM_BUNDLE_SIZE + 1];
    gm_ray_hit *hits[GM_BUNDLE_SIZE];
    gm_pose pose;
    size_t found;
} batch;

GM_APART void finish_bundle(const gm_placed *placed, batch *work)
{
    gm_bundle *bundle = &work->bundle;
    if (bundle->count >= MIN_BUNDLE)
        gm_bundle_search(bundle, &placed->view);
    else
        for (int ray = 0; ray < bundle->count; ray++)
            GM_KERNEL(gm_search)(&placed->view, bundle->lines[ray], false, &bundle->best[ray]);
    for (int ray = 0; ray < bundle->count; ray++)
        work->found += gm_report(placed->view.mesh, work->pose, &work->aims[ray], &bundle->best[ray], work->hits[ray]);
    bundle->count = 0;
}

size_t GM_KERNEL(gm_cast_rays)(const gm_placed *placed, const gm_ray *rays, size_t count, gm_ray_hit *hits)
{
    const gm_mesh *mesh = placed->view.mesh;
    batch work;
    gm_bundle *bundle = &work.bundle;
    bundle->count = 0;
    work.pose = gm_pose_of(placed->geom);
    work.found = 0;
    for (size_t i = 0; i < count; i++) {
        gm_aim *aim = &work.aims[bundle->count];
        if (!gm_aim_ray(mesh, work.pose, &rays[i], aim)) {
            gm_report_miss(&hits[i]);
            continue;
        }
        gm_rough_ray rough = gm_rough_ray_of(&aim->line);
        if (bundle->count && !gm_bundle_suits(bundle, mesh, &rough)) {
            finish_bundle(placed, &work);
            work.aims[0] = *aim;
            aim = work.aims;
        }
        work.hits[bundle->count] = &hits[i];
        gm_bundle_add(bundle, mesh, &aim->line, &rough);
    }
    finish_bundle(placed, &work);
    return work.found;
}
