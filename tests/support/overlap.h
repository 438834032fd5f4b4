/* The slow reference for contacts: how deep a posed shape is in a triangle or a convex solid, found in double
 * by searching the directions that it could leave by. */
#ifndef TESTS_SUPPORT_OVERLAP_H
#define TESTS_SUPPORT_OVERLAP_H

#include "common/body_shape.h"

typedef struct posed_shape {
    const body_shape *shape;
    rigid pose;
} posed_shape;

typedef struct overlap {
    double depth; /* negative if they are apart, and then no more than their distance */
    vec3d normal; /* the way out for the shape */
} overlap;

/* How far the shape must move along unit `normal` to clear `count` faces of `mesh`, from number `first`. */
double overlap_along(posed_shape body, const soup *mesh, size_t first, size_t count, vec3d normal);

/* The shortest such move. The faces must be one triangle, or the whole surface of a convex solid. */
overlap overlap_with(posed_shape body, const soup *mesh, size_t first, size_t count);

/* With the face that the shape is deepest in. Faces that are nowhere near count as a depth of -1. */
overlap overlap_with_any(posed_shape body, const soup *mesh);

/* Negative inside. Outside a shape with flat sides it is only the height over the nearest one's plane. */
double distance_to_shape(posed_shape body, vec3d point);

double distance_to_face(const soup *mesh, size_t face, vec3d point);

/* No point of the shape is farther from its origin. */
double shape_bound(const body_shape *shape);

#endif
