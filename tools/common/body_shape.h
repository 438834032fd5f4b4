/* The shapes of moving bodies, as ODE geoms, masses and triangles. */
#ifndef TOOLS_COMMON_BODY_SHAPE_H
#define TOOLS_COMMON_BODY_SHAPE_H

#include "common/ode_mesh.h"

typedef enum body_kind {
    BODY_SPHERE,   /* radius */
    BODY_CAPSULE,  /* radius, and length along z without the caps */
    BODY_BOX,      /* size */
    BODY_CYLINDER, /* radius, length along z */
    BODY_HULL,     /* size: a box as a dConvex */
    BODY_PRISM,    /* radius to the corners, length along z, sides: a dConvex */
    BODY_MESH_BOX, /* size: a box as a trimesh of 12 faces */
    BODY_MESH,     /* mesh: a trimesh, which should lie about the origin */
    BODY_KIND_COUNT
} body_kind;

/* As scene files spell them, with NULL at the end. */
extern const char *const body_kind_names[BODY_KIND_COUNT + 1];

typedef struct body_def {
    body_kind kind;
    double radius, length;
    vec3d size;
    int sides;
    const soup *mesh;
} body_def;

/* The shapes that scenes and tests know by name. */
typedef struct stock_shape {
    body_def def;
    bool lies;    /* with its axis along y */
    bool upright; /* it cannot turn */
} stock_shape;

enum { STOCK_SHAPE_COUNT = 8 };
extern const stock_shape stock_shapes[STOCK_SHAPE_COUNT];
extern const char *const stock_shape_names[STOCK_SHAPE_COUNT + 1];

static inline quatd stock_shape_posture(const stock_shape *stock)
{
    return quatd_about((vec3d){1, 0, 0}, stock->lies ? M_PI / 2 : 0);
}

/* Adds the shape's surface to `out`: exact for flat-sided shapes, faceted for round ones. */
void body_def_triangles(const body_def *def, soup *out);

/* What any number of geoms of one shape share. It must outlive them. */
typedef struct body_shape {
    body_def def; /* `mesh` points to `surface` */
    soup surface; /* empty for a sphere, capsule or cylinder */
    ode_mesh trimesh;
    dReal *planes, *points;
    unsigned *polygons;
} body_shape;

/* Copies all that `def` points to. ODE must be initialised. */
body_shape *body_shape_create(const body_def *def);
void body_shape_destroy(body_shape *shape);

/* Makes the planes of a hull or prism fit the vertices of its surface, after those have moved. */
void body_shape_fit_planes(body_shape *shape);

dGeomID body_shape_geom(const body_shape *shape, dSpaceID space);

/* Centred on the origin. A prism has its cylinder's inertia, and a mesh its bounding box's. */
dMass body_shape_mass(const body_shape *shape, double kilograms);

/* How far the shape reaches from its origin along a unit `direction` of its own frame. */
double body_shape_reach(const body_shape *shape, vec3d direction);
double body_shape_width(const body_shape *shape, vec3d axis);

/* The least coordinate, along axis 0, 1 or 2, of any point of a posed shape. */
double body_shape_lowest(const body_shape *shape, rigid pose, int axis);

#endif
