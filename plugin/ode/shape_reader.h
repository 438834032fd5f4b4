/* Reads ODE's convex geoms. */
#ifndef GM_ODE_SHAPE_READER_H
#define GM_ODE_SHAPE_READER_H

#include "math/shape.h"

#include <ode/ode.h>

enum { GM_HULL_STACK_VERTICES = 256 };

/* Room for a hull's vertices; only a larger hull than fits here is allocated. */
typedef struct gm_shape_room {
    float rows[3 * GM_HULL_STACK_VERTICES];
    float *allocated;
    gm_frame world; /* the shape's frame, in the world */
} gm_shape_room;

/* Places `geom` in `frame`. False for other classes than the five convex ones, and for a pose or size
 * that is not finite or out of range. A sphere gets the axes of `frame`. After success, call gm_shape_done. */
bool gm_shape_read(dGeomID geom, const gm_frame *frame, gm_shape *shape, gm_shape_room *room);
void gm_shape_done(gm_shape_room *room);

/* Whether this build of ODE gives up a hull's vertices the way gm_shape_read asks for them. */
bool gm_hulls_are_readable(void);

#endif
