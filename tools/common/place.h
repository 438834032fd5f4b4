/* Seeded places for bodies and rays, on the faces of a mesh that look upward. */
#ifndef TOOLS_COMMON_PLACE_H
#define TOOLS_COMMON_PLACE_H

#include "common/body_shape.h"
#include "common/random.h"
#include "common/survey.h"

/* Picks faces by the root of their area, so that detailed parts get their share. */
typedef struct ground {
    const soup *mesh;
    double *weight_sums; /* NULL if no face looks upward, and then nothing can be placed */
} ground;

/* Borrows `mesh`. */
ground ground_create(const soup *mesh);
void ground_free(ground *floors);

/* `normal` may be NULL. */
vec3d ground_point(const ground *floors, rng *random, vec3d *normal);

/* Log-uniform. */
double random_size(rng *random, double smallest, double largest);

/* A sphere, capsule, box, cylinder or eight-sided prism of random proportions, whose longest side is `across`. */
body_shape *random_shape(body_kind kind, double across, rng *random);

/* The longest and the shortest side of a shape's own bounds. */
double shape_length(const body_shape *shape);
double shape_thickness(const body_shape *shape);

typedef struct place {
    rigid clear; /* a little over the ground, touching nothing */
    double fall; /* from there to the first touch */
    bool fits;   /* false if the mesh has no room for it */
} place;

/* A place where the shape lies flat or on its side or, if `tumbled`, is turned at random. Where the mesh has no
 * room for it, it overlaps other faces than the one it is put on. */
place find_place(const survey *map, const ground *floors, const body_shape *shape, bool tumbled, rng *random);

#endif
