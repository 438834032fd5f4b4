/* Lowers a body onto a mesh without the help of any engine. */
#ifndef TOOLS_COMMON_LOWER_H
#define TOOLS_COMMON_LOWER_H

#include "common/body_shape.h"
#include "common/survey.h"

/* Gives how far a shape's convex hull can fall from `pose` before it first touches a face, to within a
 * two-thousandth of its size. It must touch within `limit`. False if it touches one from the start. */
bool free_fall(const survey *map, const body_shape *shape, rigid pose, double limit, double *fall);

/* The same for a box, cylinder or prism whose edges and corners are rounded off to `radius`, which must be less
 * than half its thickness. */
bool rounded_free_fall(const survey *map, const body_shape *shape, double radius, rigid pose, double limit,
                       double *fall);

#endif
