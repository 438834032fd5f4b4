/* One shape against one mesh, from faces to manifolds. */
#include "contact/contact_query.h"

static const gm_shape_ops *const OPS[] = {
    [GM_SPHERE] = &GM_KERNEL(gm_sphere_ops), [GM_CAPSULE] = &GM_KERNEL(gm_capsule_ops),
    [GM_BOX] = &GM_KERNEL(gm_box_ops),       [GM_CYLINDER] = &GM_KERNEL(gm_cylinder_ops),
    [GM_HULL] = &GM_KERNEL(gm_hull_ops),
};

/* Faces of an adjoining tile only shape the normals. That tile gives their contacts itself, so these would be doubles.
 */
static void drop_neighbours(const gm_mesh *mesh, gm_manifold_set *manifolds)
{
    for (gm_manifold *manifold = manifolds->items; manifold < manifolds->items + manifolds->count; manifold++) {
        int kept = 0;
        for (int i = 0; i < manifold->count; i++) {
            uint32_t face = manifold->points[i].face;
            if (!(gm_face_flags(mesh, face) & GM_FACE_NEIGHBOUR))
                manifold->points[kept++] = manifold->points[i];
        }
        manifold->count = kept;
    }
}

/* A NaN in a contact aborts ODE's step. */
static bool is_sound(const gm_mesh *mesh, const gm_manifold_set *manifolds)
{
    bool sound = manifolds->count <= GM_MAX_MANIFOLDS;
    for (const gm_manifold *manifold = manifolds->items; manifold < manifolds->items + manifolds->count; manifold++) {
        sound &= manifold->count <= GM_MANIFOLD_POINTS;
        for (const gm_contact_point *point = manifold->points; point < manifold->points + manifold->count; point++)
            sound &= isfinite(point->depth + glms_vec3_norm2(point->position)) &&
                     point->face < 8 * mesh->bvh.packet_count &&
                     !(gm_face_flags(mesh, point->face) & (GM_FACE_PADDING | GM_FACE_NEIGHBOUR));
    }
    return sound;
}

void GM_KERNEL(gm_find_contacts)(const gm_mesh_view *view, const gm_convex *shape, gm_trace *trace, int *budget,
                                 gm_manifold_set *manifolds)
{
    const gm_mesh *mesh = view->mesh;
    gm_contact_query query;
    query.view = view;
    query.shape = shape;
    query.ops = OPS[shape->kind];
    query.trace = trace;
    query.budget = budget;
    query.manifolds = manifolds;
    query.radius = gm_bounding_radius(shape);
    query.half = gm_half_sides(shape);
    query.origin = gm_split(shape->frame.origin);
    vec3s size = glms_vec3_add(gm_vec_abs(query.origin.coarse), mesh->rounded_at);
    query.smooth = gm_smooth_length(query.radius, size);
    query.margin = 2 * GM_ROUNDING * query.radius;
    query.lacks_faces = false;
    query.candidates.count = query.near.count = manifolds->count = 0;
    GM_KERNEL(gm_gather)(&query);
    if (query.candidates.count || query.near.count)
        gm_resolve(&query);
    if (mesh->thickness > 0)
        GM_KERNEL(gm_add_thickness_contacts)(&query);
    else if (mesh->one_sided)
        GM_KERNEL(gm_soften_sheet_contacts)(&query);
    if (manifolds->count > 1)
        gm_merge_manifolds(manifolds, GM_POINT_SPACING * query.smooth);
    if (mesh->has_neighbours)
        drop_neighbours(mesh, manifolds);
    GM_ASSERT(is_sound(mesh, manifolds));
}
