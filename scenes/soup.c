#include "scenes/soup.h"

#include <err.h>
#include <stdlib.h>

static void *room_for_one_more(void *items, size_t count, size_t *room, size_t item_size)
{
    if (count < *room)
        return items;
    *room = 2 * count + 64;
    items = reallocarray(items, *room, item_size);
    if (!items)
        errx(EXIT_FAILURE, "out of memory");
    return items;
}

uint32_t soup_add_vertex(soup *mesh, double x, double y, double z)
{
    mesh->vertices = room_for_one_more(mesh->vertices, mesh->vertex_count, &mesh->vertex_room, sizeof *mesh->vertices);
    double *vertex = mesh->vertices[mesh->vertex_count];
    vertex[0] = x;
    vertex[1] = y;
    vertex[2] = z;
    return (uint32_t)mesh->vertex_count++;
}

void soup_add_triangle(soup *mesh, uint32_t a, uint32_t b, uint32_t c)
{
    mesh->triangles =
        room_for_one_more(mesh->triangles, mesh->triangle_count, &mesh->triangle_room, sizeof *mesh->triangles);
    uint32_t *triangle = mesh->triangles[mesh->triangle_count++];
    triangle[0] = a;
    triangle[1] = b;
    triangle[2] = c;
}

void soup_free(soup *mesh)
{
    free(mesh->vertices);
    free(mesh->triangles);
    *mesh = (soup){0};
}

gm_mesh_def soup_def(const soup *mesh)
{
    gm_mesh_def def = gm_default_mesh_def();
    def.vertices = mesh->vertices;
    def.vertex_count = mesh->vertex_count;
    def.vertex_type = GM_VERTEX_DOUBLE;
    def.indices = mesh->triangles;
    def.triangle_count = mesh->triangle_count;
    return def;
}
