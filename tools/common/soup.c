#include "common/soup.h"

#include "common/memory.h"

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

void soup_add_face(soup *mesh, vec3d a, vec3d b, vec3d c)
{
    uint32_t first = soup_add_point(mesh, a);
    soup_add_point(mesh, b);
    soup_add_point(mesh, c);
    soup_add_triangle(mesh, first, first + 1, first + 2);
}

void soup_add_quad(soup *mesh, vec3d a, vec3d b, vec3d c, vec3d d)
{
    soup_add_face(mesh, a, b, c);
    uint32_t fourth = soup_add_point(mesh, d);
    soup_add_triangle(mesh, fourth - 3, fourth - 1, fourth);
}

void soup_append(soup *mesh, const soup *part)
{
    uint32_t first = (uint32_t)mesh->vertex_count;
    for (size_t i = 0; i < part->vertex_count; i++)
        soup_add_point(mesh, VEC3D(part->vertices[i]));
    for (size_t i = 0; i < part->triangle_count; i++) {
        const uint32_t *corners = part->triangles[i];
        soup_add_triangle(mesh, first + corners[0], first + corners[1], first + corners[2]);
    }
}

void soup_transform(soup *mesh, rigid pose)
{
    for (size_t i = 0; i < mesh->vertex_count; i++)
        soup_set_vertex(mesh, i, rigid_apply(pose, VEC3D(mesh->vertices[i])));
}

void soup_place(soup *mesh, soup *part, rigid pose)
{
    soup_transform(part, pose);
    soup_append(mesh, part);
    soup_free(part);
}

typedef struct corner_use {
    vec3d position;
    uint32_t *index;
} corner_use;

static int compare_uses(const void *a, const void *b)
{
    return vec3d_compare(((const corner_use *)a)->position, ((const corner_use *)b)->position);
}

void soup_weld(soup *mesh)
{
    size_t count = 3 * mesh->triangle_count;
    corner_use *uses = zeroed_array(count, sizeof *uses);
    for (size_t i = 0; i < count; i++)
        uses[i] = (corner_use){soup_corner(mesh, i / 3, i % 3), &mesh->triangles[i / 3][i % 3]};
    qsort(uses, count, sizeof *uses, compare_uses);
    mesh->vertex_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_uses(&uses[i - 1], &uses[i]) != 0)
            soup_add_point(mesh, uses[i].position);
        *uses[i].index = (uint32_t)mesh->vertex_count - 1;
    }
    free(uses);
}

void vertex_bounds(const double *xyz, size_t count, vec3d *low, vec3d *high)
{
    *low = (vec3d){INFINITY, INFINITY, INFINITY};
    *high = vec3d_scale(*low, -1);
    for (const double *vertex = xyz; vertex < xyz + 3 * count; vertex += 3) {
        *low = (vec3d){fmin(low->x, vertex[0]), fmin(low->y, vertex[1]), fmin(low->z, vertex[2])};
        *high = (vec3d){fmax(high->x, vertex[0]), fmax(high->y, vertex[1]), fmax(high->z, vertex[2])};
    }
}
