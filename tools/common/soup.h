/* A growing list of triangles: what generators make, and what tools hand to each engine. */
#ifndef TOOLS_COMMON_SOUP_H
#define TOOLS_COMMON_SOUP_H

#include "common/vec3d.h"

#include <gridmesh/mesh.h>

/* Start one as `soup mesh = {0};`. Growing it exits the program when memory runs out. */
typedef struct soup {
    double (*vertices)[3];
    uint32_t (*triangles)[3];
    size_t vertex_count, triangle_count;
    size_t vertex_room, triangle_room;
} soup;

/* Returns the new vertex's number. */
uint32_t soup_add_vertex(soup *mesh, double x, double y, double z);
void soup_add_triangle(soup *mesh, uint32_t a, uint32_t b, uint32_t c);
void soup_free(soup *mesh);

/* The corners of the box around some vertices. */
void vertex_bounds(const double *xyz, size_t count, vec3d *low, vec3d *high);

/* A default definition that points into `mesh`. */
gm_mesh_def soup_def(const soup *mesh);

static inline uint32_t soup_add_point(soup *mesh, vec3d p) { return soup_add_vertex(mesh, p.x, p.y, p.z); }

static inline void soup_set_vertex(soup *mesh, size_t vertex, vec3d p)
{
    mesh->vertices[vertex][0] = p.x;
    mesh->vertices[vertex][1] = p.y;
    mesh->vertices[vertex][2] = p.z;
}

static inline vec3d soup_corner(const soup *mesh, size_t triangle, size_t corner)
{
    return VEC3D(mesh->vertices[mesh->triangles[triangle][corner]]);
}

/* These two add vertices of their own. The front is the counter-clockwise side. */
void soup_add_face(soup *mesh, vec3d a, vec3d b, vec3d c);
void soup_add_quad(soup *mesh, vec3d a, vec3d b, vec3d c, vec3d d);

void soup_append(soup *mesh, const soup *part);
void soup_transform(soup *mesh, rigid pose);

/* Moves the triangles of `part` into `mesh` at `pose`, and leaves `part` empty. */
void soup_place(soup *mesh, soup *part, rigid pose);

/* Merges vertices that are exactly equal and drops unused ones. Triangles keep their numbers. */
void soup_weld(soup *mesh);

#endif
