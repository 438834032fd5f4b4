/* Generated surfaces. Each call adds to `mesh`. Lengths are metres, z is up, and fronts face the open air.
 * `cell` is the largest spacing of the vertices; 0 uses as few faces as possible. See soup_place to move a part. */
#ifndef TOOLS_COMMON_GENERATE_H
#define TOOLS_COMMON_GENERATE_H

#include "common/soup.h"

/* How many cells a length is cut into. */
double cells_along(double length, double cell);

/* The parallelogram from `corner` along `u` and `v`. Its front is towards u x v. */
void soup_add_patch(soup *mesh, vec3d corner, vec3d u, vec3d v, double cell);

/* The plane z = 0 about the origin. With `jitter` 0 the cells are all cut along the same diagonal. Up to 1, inner
 * vertices move by up to a quarter of a cell within the plane, and each diagonal is random. */
void soup_add_floor(soup *mesh, double width, double depth, double cell, double jitter, uint64_t seed);

/* The plane x = 0 from z = 0 up, facing +x. */
void soup_add_wall(soup *mesh, double width, double height, double cell);

/* A closed box. */
void soup_add_box(soup *mesh, vec3d centre, vec3d size, double cell);

/* The sheet that a line through `count` pairs of x and z sweeps along y. Its front is up where x grows. */
void soup_add_profile(soup *mesh, const double *points, size_t count, double width, double cell);

/* One sheet: z = 0 where x < 0, a riser at x = 0, and z = height beyond. */
void soup_add_kerb(soup *mesh, double length, double width, double height, double cell);

/* A closed flight that stands on z = 0 and climbs from x = 0 towards +x. */
void soup_add_stairs(soup *mesh, int steps, double run, double rise, double width, double cell);

/* A closed wedge that stands on z = 0 and climbs from x = 0 to `height` at x = `length`. */
void soup_add_ramp(soup *mesh, double length, double width, double height, double cell);

/* A closed pyramid that stands on z = 0, with its corners `radius` from the z axis. */
void soup_add_spike(soup *mesh, double radius, double height, int sides);

/* A square of rolling hills, z = height sin(0.13 x) cos(0.11 y). */
void soup_add_terrain(soup *mesh, double size, double height, double cell);

/* A bumpy square bowl, z = 0.3 sin(1.3 x) cos(1.1 y) + 0.02 (x^2 + y^2). */
void soup_add_bowl(soup *mesh, double size, double cell);
double bowl_height(double x, double y);

/* The lower half of a tube along y, seen from inside. With an even number of segments it has a crease at z = 0. */
void soup_add_half_pipe(soup *mesh, double radius, double width, int segments, int strips);

/* A cube of `cells` x `cells` a side, inflated to a closed sphere. Its vertices are exact in float. */
void soup_add_globe(soup *mesh, double radius, int cells);

/* A walled park, 48 m square about the origin and under 8 m high: terrain, stairs, ramps and long diagonal faces. */
void soup_add_demo_level(soup *mesh);

/* Lifts the vertices from number `first` on to z = height(x, y). */
void soup_lift(soup *mesh, size_t first, double (*height)(double x, double y));

#endif
