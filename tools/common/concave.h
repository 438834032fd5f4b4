/* Generated solids with holes and hollows. Each call adds one about the z axis to `mesh`, closed and facing outwards.
 * Round sides are polygons with a corner on the x axis, and radii are to the corners. */
#ifndef TOOLS_COMMON_CONCAVE_H
#define TOOLS_COMMON_CONCAVE_H

#include "common/soup.h"

/* The surface that a line through `count` pairs of radius and z sweeps. Its front is outwards where z grows.
 * It is closed if the line ends where it starts, or has both ends on the axis. */
void soup_add_lathe(soup *mesh, const double *points, size_t count, int sides);

/* Stands on z = 0. The radii are the outer ones, and `wall` is measured along them and through the base. */
void soup_add_cup(soup *mesh, double base_radius, double rim_radius, double height, double wall, int sides);

/* A torus about the origin. The middle of its tube is `radius` from the axis. */
void soup_add_ring(soup *mesh, double radius, double tube_radius, int sides, int tube_sides);

/* Stands on z = 0. Its teeth take the outer fifth of the way from the bore, which has four sides for each. */
void soup_add_gear(soup *mesh, double radius, double bore_radius, double height, int teeth);

/* A ring about the origin with an oval tube, and two rows of raised blocks that reach `radius`.
 * It has 256 faces for each block of a row. */
void soup_add_treaded_tyre(soup *mesh, double radius, double width, int blocks);

#endif
