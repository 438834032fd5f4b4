/* A growing list of triangles: what generators make, and what tools hand to each engine. */
#ifndef SCENES_SOUP_H
#define SCENES_SOUP_H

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

/* A default definition that points into `mesh`. */
gm_mesh_def soup_def(const soup *mesh);

#endif
