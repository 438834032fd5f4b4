/* Reads ODE's convex geoms. */
#ifndef GM_ODE_SHAPE_READER_H
#define GM_ODE_SHAPE_READER_H

#include "math/convex.h"

#include <ode/ode.h>

enum { GM_HULL_STACK_VERTICES = 256 };

/* Room for a hull's vertices; only a larger hull than fits here is allocated. */
typedef struct gm_shape_room {
    float rows[3 * GM_HULL_STACK_VERTICES];
    float *allocated;
    gm_frame world; /* the shape's frame, in the world */
} gm_shape_room;

static inline bool gm_is_convex_class(int geom_class)
{
    return geom_class == dSphereClass || geom_class == dBoxClass || geom_class == dCapsuleClass ||
           geom_class == dCylinderClass || geom_class == dConvexClass;
}

/* Places a geom of a convex class in `frame`, given what ODE's getters say of its class and position. False for a pose
 * or size that is not finite or out of range. A sphere gets the axes of `frame`. After success, call gm_shape_done. */
bool gm_shape_read_at(dGeomID geom, int geom_class, const dReal *position, const gm_frame *frame, gm_convex *shape,
                      gm_shape_room *room);

/* The same for any geom, and false for the other classes. */
static inline bool gm_shape_read(dGeomID geom, const gm_frame *frame, gm_convex *shape, gm_shape_room *room)
{
    int geom_class = dGeomGetClass(geom);
    return gm_is_convex_class(geom_class) &&
           gm_shape_read_at(geom, geom_class, dGeomGetPosition(geom), frame, shape, room);
}

void gm_shape_done(gm_shape_room *room);

#endif
