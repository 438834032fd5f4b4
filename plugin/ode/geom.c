/* The geom class: its registration, its callbacks and its public accessors. */
#include "base/base.h"
#include "base/traps.h"
#include "ode/colliders.h"

#include "ode/hull_probe.h"
#include "ode/shape_reader.h"
#include "ode/stand_in.h"

#include <setjmp.h>

static int gridmesh_class = -1;

gm_geom_data *gm_geom_data_of(dGeomID geom)
{
    return geom && dGeomGetClass(geom) == gridmesh_class ? dGeomGetClassData(geom) : NULL;
}

bool gm_placed_allows(const gm_mesh_view *view, int triangle)
{
    const gm_placed_mesh *placed = (const gm_placed_mesh *)view;
    return placed->data->filter(placed->geom, placed->other, triangle, placed->data->user);
}

gm_collider *gm_collider_for(int geom_class)
{
    if (gm_is_convex_class(geom_class))
        return gm_collide_shape;
    switch (geom_class) {
    case dRayClass:
        return gm_collide_ray;
    case dTriMeshClass:
        return gm_collide_trimesh;
    case dPlaneClass:
        return gm_collide_plane;
    case dHeightfieldClass:
        return gm_collide_heightfield;
    default:
        return geom_class == gridmesh_class ? gm_collide_gridmesh : NULL;
    }
}

static int collide(dGeomID geom, dGeomID other, int flags, dContactGeom *contacts, int skip)
{
    GM_MASK_TRAPS();
    gm_placed_mesh placed;
    gm_place(&placed, geom, dGeomGetClassData(geom), other);
    return gm_collider_for(dGeomGetClass(other))(&placed, flags, contacts, skip);
}

static dColliderFn *callback_for(int geom_class)
{
    return gm_is_convex_class(geom_class) ? gm_collide_mesh_and_shape : gm_collider_for(geom_class) ? collide : NULL;
}

static void get_bounds(dGeomID geom, dReal bounds[6])
{
    GM_MASK_TRAPS();
    gm_placed_mesh placed;
    gm_place(&placed, geom, dGeomGetClassData(geom), 0);
    const gm_mesh *mesh = placed.view.mesh;
    gm_dvec low = gm_widen(mesh->bounds.low), high = gm_widen(mesh->bounds.high);
    gm_dvec half = gm_dscale(gm_dsub(high, low), 0.5), middle = gm_point_out_of(&placed.frame, gm_dadd(low, half));
    for (int axis = 0; axis < 3; axis++) {
        double reach = mesh->thickness;
        for (int i = 0; i < 3; i++)
            reach += fabs(placed.frame.axis[i].raw[axis]) * half.raw[i];
        bounds[2 * axis] = (dReal)(middle.raw[axis] - reach);
        bounds[2 * axis + 1] = (dReal)(middle.raw[axis] + reach);
    }
}

static void destroy(dGeomID geom)
{
    gm_geom_data *data = dGeomGetClassData(geom);
    gm_stand_in_release(data->stand_in);
    gm_mesh_release(data->mesh);
}

static const char *precision_name(size_t real_size) { return real_size == sizeof(float) ? "single" : "double"; }

static bool check_precision(size_t real_size, gm_error *error)
{
    size_t ode_size = dCheckConfiguration("ODE_single_precision") ? sizeof(float) : sizeof(double);
    if (real_size == ode_size && sizeof(dReal) == ode_size)
        return true;
    return gm_fail(error, GM_ERROR_ODE,
                   "precisions differ: libode is %s, gridmesh was built for %s and the program for %s",
                   precision_name(ode_size), precision_name(sizeof(dReal)), precision_name(real_size));
}

static jmp_buf no_slot_left;

static void leave_ode(int number, const char *message, va_list arguments)
{
    (void)number, (void)message, (void)arguments;
    longjmp(no_slot_left, 1);
}

/* ODE cannot be asked whether it has a slot left. If not, it calls its debug handler, before it has changed
 * anything, and aborts should that return. */
static int create_class(void)
{
    static const dGeomClass callbacks = {
        .bytes = sizeof(gm_geom_data), .collider = callback_for, .aabb = get_bounds, .dtor = destroy};
    dMessageFunction *volatile handler = dGetDebugHandler();
    volatile int number = -1;
    dSetDebugHandler(leave_ode);
    if (!setjmp(no_slot_left))
        number = dCreateGeomClass(&callbacks);
    dSetDebugHandler(handler);
    return number;
}

static bool register_class(gm_error *error)
{
    GM_MASK_TRAPS();
    /* ODE forgets its classes at the last dCloseODE, so this reference is never given back. */
    if (!dInitODE2(0))
        return gm_fail(error, GM_ERROR_ODE, "ODE cannot be initialised");
    bool readable = gm_hulls_are_readable();
    gridmesh_class = readable ? create_class() : -1;
    if (gridmesh_class < 0) {
        dCloseODE();
        return gm_fail(error, GM_ERROR_ODE,
                       readable ? "all four of ODE's user geom classes are taken"
                                : "this version of ODE does not report the vertices of convex geoms");
    }
    /* ODE would otherwise fill in its table at each pair's first use, which threads could race on. */
    for (int other = 0; other < dFirstSpaceClass; other++)
        if (other != dGeomTransformClass)
            dSetColliderOverride(gridmesh_class, other, callback_for(other));
    dSetColliderOverride(gridmesh_class, gridmesh_class, callback_for(gridmesh_class));
    /* Programs name the ray first, and dCollide then has no contact to turn round. */
    dSetColliderOverride(dRayClass, gridmesh_class, gm_collide_ray_and_mesh);
    return true;
}

dGeomID gm_geom_create_sized(dSpaceID space, gm_mesh *mesh, size_t real_size, gm_error *error)
{
    if (!mesh) {
        gm_fail(error, GM_ERROR_INPUT, "the mesh is NULL");
        return 0;
    }
    if (!check_precision(real_size, error) || (gridmesh_class < 0 && !register_class(error)))
        return 0;
    dGeomID geom = dCreateGeom(gridmesh_class);
    *(gm_geom_data *)dGeomGetClassData(geom) = (gm_geom_data){.mesh = gm_mesh_retain(mesh)};
    if (space)
        dSpaceAdd(space, geom);
    gm_succeed(error);
    return geom;
}

gm_mesh *gm_geom_get_mesh(dGeomID geom)
{
    const gm_geom_data *data = gm_geom_data_of(geom);
    return data ? data->mesh : NULL;
}

bool gm_geom_get_triangle(dGeomID geom, int triangle, dReal corners[3][3])
{
    GM_MASK_TRAPS();
    const gm_mesh *mesh = gm_geom_get_mesh(geom);
    double local[3][3];
    if (!mesh || !gm_mesh_get_triangle(mesh, triangle, local))
        return false;
    gm_frame pose = gm_geom_frame(geom);
    for (int i = 0; i < 3; i++)
        gm_to_ode(corners[i], gm_point_out_of(&pose, gm_dvec_of(local[i][0], local[i][1], local[i][2])));
    return true;
}

void gm_geom_set_filter(dGeomID geom, gm_face_filter *filter, void *user)
{
    gm_geom_data *data = gm_geom_data_of(geom);
    if (data) {
        data->filter = filter;
        data->user = user;
    }
}
