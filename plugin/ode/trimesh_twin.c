#include "ode/trimesh_twin.h"

#include "ode/trimesh.h"

#include <stdatomic.h>

/* The threads that have a twin. */
static atomic_int users;

typedef struct search {
    gm_twin_visit *visit;
    void *context;
} search;

static void pass_on(dGeomID geom, dGeomID box, const int *triangles, int count)
{
    (void)geom;
    const search *asked = dGeomGetData(box);
    asked->visit(asked->context, triangles, (size_t)count);
}

/* ODE would go on to work out contacts. */
static int refuse(dGeomID geom, dGeomID box, int triangle)
{
    (void)geom, (void)box, (void)triangle;
    return 0;
}

static void start(gm_twin *twin)
{
    users++;
    twin->box = dCreateBox(0, 1, 1, 1);
    twin->has_tree = dCheckConfiguration("ODE_EXT_opcode");
    if (dCheckConfiguration("ODE_EXT_mt_collisions")) {
        twin->has_own_scratch = dAllocateODEDataForThread(dAllocateFlagCollisionData);
        twin->has_tree &= twin->has_own_scratch;
    }
}

void gm_twin_follow(gm_twin *twin, dGeomID trimesh)
{
    if (!twin->box)
        start(twin);
    dTriMeshDataID data = dGeomTriMeshGetData(trimesh);
    if (twin->geom && twin->has_tree) {
        dGeomTriMeshSetData(twin->geom, data);
        return;
    }
    /* With GIMPACT a geom holds a copy of the vertices, and setting its data leaks the old one. */
    if (twin->geom)
        dGeomDestroy(twin->geom);
    twin->geom = dCreateTriMesh(0, data, refuse, pass_on, NULL);
}

void gm_twin_free(gm_twin *twin)
{
    if (!twin->box)
        return;
    dGeomDestroy(twin->geom);
    dGeomDestroy(twin->box);
    *twin = (gm_twin){0};
    users--;
}

/* In the usual builds all threads share ODE's scratch memory. A lock would not do: once a program collides on several
 * threads, it may run ODE's own colliders on any of them. */
bool gm_twin_may_search(const gm_twin *twin) { return twin->has_tree && (twin->has_own_scratch || users == 1); }

void gm_twin_search(gm_twin *twin, const gm_oriented_box *box, gm_twin_visit *visit, void *context)
{
    dMatrix3 rotation = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            rotation[4 * row + column] = (dReal)box->frame.axis[column].raw[row];
    gm_dvec middle = box->frame.origin, sides = gm_dscale(box->half, 2);
    dGeomSetRotation(twin->box, rotation);
    dGeomSetPosition(twin->box, (dReal)middle.x, (dReal)middle.y, (dReal)middle.z);
    dGeomBoxSetLengths(twin->box, (dReal)sides.x, (dReal)sides.y, (dReal)sides.z);
    search asked = {visit, context};
    dGeomSetData(twin->box, &asked);
    dContactGeom unused;
    dCollide(twin->geom, twin->box, 1, &unused, sizeof unused);
    dGeomSetData(twin->box, NULL);
}
