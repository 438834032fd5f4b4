/* Contacts with ODE's heightfields. ODE has no getter for their samples, nor a safe one for their pose, so its own
 * collider finds the points, on trimeshes that stand in for the gridmesh. */
#include "ode/colliders.h"

#include "ode/ray.h"
#include "ode/stand_in.h"
#include "query/query.h"

/* Normals with at least this cosine are one. */
#define SAME_NORMAL (1 - 1e-6)

typedef struct gathering {
    const gm_placed_mesh *placed;
    gm_frame frame; /* of the manifolds, in stored coordinates */
    float radius, rounding;
    bool numbers_vertices; /* ODE sets `side1` of the points that are vertices of the mesh */
    gm_contact_list found;
} gathering;

/* ODE's collider makes NaNs of some degenerate faces and samples. */
static bool is_sound(const dContactGeom *contact)
{
    gm_dvec normal = gm_from_ode(contact->normal);
    return fabs(gm_ddot(normal, normal) - 1) < 0.01 && fabs(contact->depth) < GM_QUERY_RANGE &&
           gm_dsize(gm_from_ode(contact->pos)) < GM_QUERY_RANGE;
}

static bool find_nearest(const gm_mesh_view *view, gm_dvec place, double distance, uint32_t *face)
{
    gm_closest closest = {.distance = distance};
    if (!GM_DISPATCH(view->mesh->use_avx2, gm_find_closest)(view, place, &closest))
        return false;
    *face = closest.face;
    return true;
}

/* Whether the whole mesh is under a point. */
static bool is_under(const gathering *all, gm_dvec place, gm_dvec down)
{
    gm_dvec half = gm_dsub(gm_widen(all->placed->view.mesh->bounds.high), all->frame.origin);
    double reach = gm_ddot(half, gm_dvec_of(fabs(down.x), fabs(down.y), fabs(down.z)));
    return gm_ddot(gm_dsub(all->frame.origin, place), down) >= reach - all->rounding;
}

/* For a vertex of the heightfield, ODE gives the distance up to the mesh as the depth. That holds a body in the air, or
 * launches it by its whole height. This measures down instead, and is false if the vertex is not in the mesh. */
static bool mend_depth(const gathering *all, dContactGeom *contact)
{
    if (contact->side1 >= 0)
        return true;
    const gm_placed_mesh *placed = all->placed;
    const gm_geom_data whole = {.mesh = placed->data->mesh};
    gm_dvec place = gm_point_into(&placed->frame, gm_from_ode(contact->pos));
    uint32_t face;
    if (is_under(all, place, gm_direction_into(&placed->frame, gm_from_ode(contact->normal))) ||
        (!all->numbers_vertices && find_nearest(&(gm_mesh_view){whole.mesh, NULL}, place, all->rounding, &face)))
        return true;
    const dReal *from = contact->pos, *down = contact->normal;
    gm_ray ray = {{from[0], from[1], from[2]}, {down[0], down[1], down[2]}, dInfinity, false};
    gm_ray_hit hit;
    if (!GM_DISPATCH(whole.mesh->use_avx2, gm_cast_ray)(placed->geom, &ray, false, &hit, &whole))
        return false;
    contact->depth = hit.distance;
    return true;
}

/* The nearest face that the filter allows. ODE's own triangle numbers are missing for some points. */
static bool find_face(const gathering *all, gm_contact_point *point)
{
    const gm_mesh_view *view = &all->placed->view;
    gm_dvec place = gm_point_out_of(&all->frame, gm_widen(point->position));
    /* A point is a vertex of the mesh, or one of the heightfield inside it. A mesh that is wholly under the ground
     * gets one that is on neither. */
    return find_nearest(view, place, all->rounding, &point->face) ||
           find_nearest(view, place, view->allows ? point->depth + all->rounding : GM_QUERY_RANGE, &point->face);
}

/* Removes the deepest point from those found, and all that share its normal. */
static void take_manifold(gathering *all, gm_manifold *manifold)
{
    const gm_placed_mesh *placed = all->placed;
    dContactGeom *found = all->found.items, *deepest = found;
    for (uint32_t i = 1; i < all->found.count; i++)
        deepest = found[i].depth > deepest->depth ? &found[i] : deepest;
    gm_dvec normal = gm_from_ode(deepest->normal);
    double same = SAME_NORMAL * gm_ddot(normal, normal);
    manifold->normal = gm_direction_into(&placed->frame, gm_dunit(normal));
    gm_point_buffer points;
    gm_start_points(&points, gm_narrow(manifold->normal), all->rounding);
    uint32_t left = 0;
    for (uint32_t i = 0; i < all->found.count; i++) {
        if (gm_ddot(normal, gm_from_ode(found[i].normal)) < same) {
            found[left++] = found[i];
            continue;
        }
        gm_dvec place = gm_point_into(&placed->frame, gm_from_ode(found[i].pos));
        gm_contact_point point = {.position = gm_narrow(gm_dsub(place, all->frame.origin)),
                                  .depth = gm_maxf((float)found[i].depth, 0)};
        /* Without a filter, only the points that stay need a face. */
        if (!placed->view.allows || find_face(all, &point))
            gm_add_point(&points, point);
    }
    all->found.count = left;
    gm_reduce_points(&points);
    manifold->count = 0;
    for (int i = 0; i < points.count; i++)
        if (placed->view.allows || find_face(all, &points.points[i]))
            manifold->points[manifold->count++] = points.points[i];
}

static void find_points(gathering *all)
{
    gm_stand_in_collide(all->placed, &all->found);
    uint32_t kept = 0;
    for (dContactGeom *contact = all->found.items; contact < all->found.items + all->found.count; contact++)
        if (is_sound(contact) && mend_depth(all, contact))
            all->found.items[kept++] = *contact;
    all->found.count = kept;
}

int gm_collide_heightfield(const gm_placed_mesh *placed, int flags, dContactGeom *contacts, int skip)
{
    if (!gm_frame_is_usable(&placed->frame))
        return 0;
    gm_aabb bounds = placed->view.mesh->bounds;
    gathering all;
    all.placed = placed;
    all.frame = gm_unturned_frame(gm_widen(glms_vec3_center(bounds.low, bounds.high)));
    all.radius = glms_vec3_distance(bounds.low, bounds.high) / 2;
    all.rounding = GM_SMOOTH_FRACTION * all.radius + GM_ROUNDING * placed->view.mesh->max_coordinate;
    all.numbers_vertices = dCheckConfiguration("ODE_EXT_opcode");
    GM_ARRAY_INIT(all.found);
    find_points(&all);
    gm_manifold_set manifolds;
    for (manifolds.count = 0; manifolds.count < GM_MAX_MANIFOLDS && all.found.count;) {
        take_manifold(&all, &manifolds.items[manifolds.count]);
        manifolds.count += manifolds.items[manifolds.count].count > 0;
    }
    GM_ARRAY_FREE(all.found);
    return gm_limit_and_write_contacts(placed, &all.frame, all.radius, &manifolds, flags, contacts, skip);
}
