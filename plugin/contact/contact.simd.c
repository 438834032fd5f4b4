/* One shape against one mesh, from faces to manifold. */
#include "contact/touch.h"

static const gm_shape_rules *const RULES[] = {
    [GM_SHAPE_SPHERE] = &GM_KERNEL(gm_sphere_rules), [GM_SHAPE_CAPSULE] = &GM_KERNEL(gm_capsule_rules),
    [GM_SHAPE_BOX] = &GM_KERNEL(gm_box_rules),       [GM_SHAPE_CYLINDER] = &GM_KERNEL(gm_cylinder_rules),
    [GM_SHAPE_HULL] = &GM_KERNEL(gm_hull_rules),
};

/* The adjoining tile gives these contacts itself. */
static void drop_neighbours(const gm_mesh *mesh, gm_manifold *manifold)
{
    for (gm_cluster *cluster = manifold->clusters; cluster < manifold->clusters + manifold->count; cluster++) {
        int kept = 0;
        for (int i = 0; i < cluster->count; i++) {
            uint32_t face = cluster->points[i].face;
            if (!(mesh->bvh.packets[face / 8].info[face % 8] & GM_FACE_NEIGHBOUR))
                cluster->points[kept++] = cluster->points[i];
        }
        cluster->count = kept;
    }
}

void GM_KERNEL(gm_find_contacts)(const gm_view *view, const gm_shape *shape, gm_trace *trace, gm_manifold *manifold)
{
    const gm_mesh *mesh = view->mesh;
    gm_touch touch;
    touch.view = view;
    touch.shape = shape;
    touch.rules = RULES[shape->kind];
    touch.trace = trace;
    touch.manifold = manifold;
    touch.radius = gm_shape_radius(shape);
    vec3s centre = touch.centre = gm_narrow(shape->frame.origin);
    touch.centre_rest = gm_narrow(gm_dsub(shape->frame.origin, gm_widen(centre)));
    vec3s size = glms_vec3_add(gm_vec(fabsf(centre.x), fabsf(centre.y), fabsf(centre.z)), mesh->rounded_at);
    touch.smooth = gm_smooth_length(touch.radius, size);
    touch.graze = 2 * GM_ROUNDING * touch.radius;
    touch.crowded = false;
    touch.count = manifold->count = 0;
    GM_KERNEL(gm_gather)(&touch);
    if (touch.count)
        GM_KERNEL(gm_resolve)(&touch);
    if (mesh->thickness > 0)
        GM_KERNEL(gm_lift_sunk)(&touch);
    if (mesh->has_neighbours)
        drop_neighbours(mesh, manifold);
}
