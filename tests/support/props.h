/* Concave solids about the origin, and meshes as geoms of either class, for the tests of mesh bodies. */
#ifndef TESTS_SUPPORT_PROPS_H
#define TESTS_SUPPORT_PROPS_H

#include "common/ode_mesh.h"
#include "common/random.h"

#include <gridmesh/gridmesh.h>

/* About z, with `segments` around the hole and half as many around the tube. */
void soup_add_torus(soup *mesh, double radius, double tube, int segments);

/* An L, 0.2 wide along y: a foot from x = -0.3 to 0 and z = 0 to 0.05, and an arm from x = 0 to 0.05 down to z = -0.5.
 */
void soup_add_hook(soup *mesh);

typedef enum prop_kind {
    PROP_TORUS,
    PROP_FINE_TORUS,
    PROP_HOOK,
    PROP_CUP,   /* thin walls */
    PROP_TABLE, /* five boxes that overlap */
    PROP_OPEN,  /* a torus with mixed winding and T-junctions */
    PROP_BOX,   /* convex */
    PROP_CRATE, /* the same box without a lid, so that it does not count as convex */
    PROP_COUNT
} prop_kind;

soup prop_soup(prop_kind kind);

/* A soup, which it takes over, as an ODE trimesh and as a gridmesh. */
typedef struct twin_geoms {
    soup faces;
    ode_mesh data;
    dGeomID trimesh, gridmesh;
} twin_geoms;

twin_geoms twin_geoms_create(soup faces);
void twin_geoms_pose(const twin_geoms *twins, rigid pose);
void twin_geoms_free(twin_geoms *twins);

/* A gridmesh geom that holds the only reference to its mesh. */
dGeomID gridmesh_geom(const gm_mesh_def *def);

/* The least height of a posed soup's vertices along `up`. */
double lowest_along(const soup *mesh, rigid pose, vec3d up);

/* A filter that keeps the triangles wholly at x <= 0. */
bool allow_west(dGeomID geom, dGeomID other, int triangle, void *user);

enum { MAX_TOUCHES = 64 };

typedef struct touches {
    int count;
    dContactGeom at[MAX_TOUCHES];
    double deepest; /* -1 if there are none */
} touches;

/* dCollide, with each contact checked for its geoms, a unit normal and finite numbers. */
touches collide_checked(dGeomID first, dGeomID second, int limit);

/* In every bit, but for their geoms. */
bool touches_equal(const touches *a, const touches *b);

#endif
