#include "preload/collide.h"

#include "base/traps.h"
#include "ode/colliders.h"
#include "preload/registry.h"

static bool ask_triangle_callback(dGeomID trimesh, dGeomID other, int triangle, void *user)
{
    (void)user;
    dTriCallback *callback = dGeomTriMeshGetCallback(trimesh);
    return !callback || callback(trimesh, other, triangle);
}

/* A ray asks its filter only about faces that it meets. u and v weigh the second and the third corner. */
static bool ask_ray_callbacks(dGeomID trimesh, dGeomID ray, int triangle, void *user)
{
    dVector3 corners[3], start, direction;
    dGeomTriMeshGetTriangle(trimesh, triangle, &corners[0], &corners[1], &corners[2]);
    dGeomRayGet(ray, start, direction);
    gm_dvec first = gm_from_ode(corners[0]), offset = gm_dsub(gm_from_ode(start), first);
    gm_dvec along_u = gm_dsub(gm_from_ode(corners[1]), first), along_v = gm_dsub(gm_from_ode(corners[2]), first);
    gm_dvec across_v = gm_dcross(gm_from_ode(direction), along_v),
            across_u = gm_dcross(along_u, gm_from_ode(direction));
    double area = gm_ddot(along_u, across_v);
    double u = fmin(fmax(gm_ddot(offset, across_v) / area, 0), 1);
    double v = fmin(fmax(gm_ddot(offset, across_u) / area, 0), 1 - u);
    return dGeomTriMeshGetRayCallback(trimesh)(trimesh, ray, triangle, (dReal)u, (dReal)v) &&
           ask_triangle_callback(trimesh, ray, triangle, user);
}

/* ODE calls no callback for convexes, planes and other trimeshes. */
static bool is_primitive(int geom_class)
{
    return geom_class == dSphereClass || geom_class == dBoxClass || geom_class == dCapsuleClass ||
           geom_class == dCylinderClass;
}

static gm_face_filter *filter_for(dGeomID trimesh, int other_class)
{
    if (other_class == dRayClass && dGeomTriMeshGetRayCallback(trimesh))
        return ask_ray_callbacks;
    bool asks = other_class == dRayClass || is_primitive(other_class);
    return asks && dGeomTriMeshGetCallback(trimesh) ? ask_triangle_callback : NULL;
}

static int collide_trimesh(dGeomID trimesh, dGeomID other, int other_class, int flags, dContactGeom *contacts, int skip,
                           gm_outcome *outcome)
{
    GM_MASK_TRAPS();
    gm_collider *collider = gm_collider_for(other_class);
    if (!collider || other_class == dHeightfieldClass || other_class >= dFirstUserClass) {
        *outcome = GM_LEFT_CLASS;
        return -1;
    }
    if (is_primitive(other_class) && dGeomTriMeshGetArrayCallback(trimesh)) {
        *outcome = GM_LEFT_ARRAY_CALLBACK;
        return -1;
    }
    gm_geom_data data = {.mesh = gm_registry_mesh(trimesh, outcome), .filter = filter_for(trimesh, other_class)};
    if (!data.mesh)
        return -1;
    gm_placed_mesh placed, other_placed;
    gm_place(&placed, trimesh, &data, other);
    if (other_class != dTriMeshClass)
        return collider(&placed, flags, contacts, skip);

    gm_geom_data other_data = {.mesh = gm_registry_mesh(other, outcome)};
    if (!other_data.mesh)
        return -1;
    gm_place(&other_placed, other, &other_data, trimesh);
    return gm_collide_meshes(&placed, &other_placed, flags, contacts, skip);
}

int gm_preload_collide(dGeomID first, dGeomID second, int flags, dContactGeom *contacts, int skip)
{
    if (!first || !second || !contacts || first == second || gm_contact_limit(flags) == 0)
        return -1;
    bool reversed = dGeomGetClass(first) != dTriMeshClass;
    if (reversed && dGeomGetClass(second) != dTriMeshClass)
        return -1;
    dGeomID trimesh = reversed ? second : first, other = reversed ? first : second;
    int other_class = dGeomGetClass(other);
    /* ODE opens spaces and transforms, and calls again with what they hold. */
    if (other_class == dGeomTransformClass || (other_class >= dFirstSpaceClass && other_class <= dLastSpaceClass))
        return -1;
    if (dGeomGetBody(first) && dGeomGetBody(first) == dGeomGetBody(second))
        return 0;

    gm_outcome outcome = GM_ACCELERATED;
    int count = collide_trimesh(trimesh, other, other_class, flags, contacts, skip, &outcome);
    gm_report_call(other_class, outcome);
    if (reversed)
        gm_reverse_contacts(contacts, count, skip);
    return count;
}
