#include "common/concave.h"

#include <stdlib.h>

/* The vertices are loops of `sides` each. This joins each loop to the next. */
static void join_loops(soup *mesh, int sides)
{
    uint32_t around = (uint32_t)sides;
    for (size_t above = around; mesh->vertices && above < mesh->vertex_count; above++) {
        uint32_t high = (uint32_t)above, low = high - around, next = low - low % around + (low + 1) % around;

        /* A loop on the axis is one point. */
        if (vec3d_compare(VEC3D(mesh->vertices[low]), VEC3D(mesh->vertices[next])) != 0)
            soup_add_triangle(mesh, low, next, next + around);
        if (vec3d_compare(VEC3D(mesh->vertices[high]), VEC3D(mesh->vertices[next + around])) != 0)
            soup_add_triangle(mesh, low, next + around, high);
    }
}

static void add_corner(soup *mesh, double radius, double z, int corner, int sides)
{
    double angle = 2 * M_PI * corner / sides;
    soup_add_vertex(mesh, radius * cos(angle), radius * sin(angle), z);
}

/* `loops` holds only vertices, and is left empty. */
static void add_skin(soup *mesh, soup *loops, int sides)
{
    join_loops(loops, sides);
    soup_weld(loops);
    soup_append(mesh, loops);
    soup_free(loops);
}

void soup_add_lathe(soup *mesh, const double *points, size_t count, int sides)
{
    soup loops = {0};
    for (const double *point = points; point < points + 2 * count; point += 2)
        for (int i = 0; i < sides; i++)
            add_corner(&loops, point[0], point[1], i, sides);
    add_skin(mesh, &loops, sides);
}

void soup_add_cup(soup *mesh, double base_radius, double rim_radius, double height, double wall, int sides)
{
    double inner_base = base_radius + (rim_radius - base_radius) * wall / height - wall;
    const double line[] = {0,      0,          base_radius, 0, rim_radius, height, rim_radius - wall,
                           height, inner_base, wall,        0, wall};
    soup_add_lathe(mesh, line, 6, sides);
}

void soup_add_ring(soup *mesh, double radius, double tube_radius, int sides, int tube_sides)
{
    soup loops = {0};
    for (int loop = 0; loop <= tube_sides; loop++) {
        double angle = 2 * M_PI * (loop % tube_sides) / tube_sides;
        for (int i = 0; i < sides; i++)
            add_corner(&loops, radius + tube_radius * cos(angle), tube_radius * sin(angle), i, sides);
    }
    add_skin(mesh, &loops, sides);
}

void soup_add_gear(soup *mesh, double radius, double bore_radius, double height, int teeth)
{
    soup loops = {0};
    double root_radius = radius - (radius - bore_radius) / 5;
    for (int loop = 0; loop < 5; loop++)
        for (int i = 0; i < 4 * teeth; i++) {
            double outer = i % 4 < 2 ? radius : root_radius;
            add_corner(&loops, loop == 1 || loop == 2 ? outer : bore_radius, loop == 2 || loop == 3 ? height : 0, i,
                       4 * teeth);
        }
    add_skin(mesh, &loops, 4 * teeth);
}

void soup_add_treaded_tyre(soup *mesh, double radius, double width, int blocks)
{
    enum { TUBE_SIDES = 32, SIDES_PER_BLOCK = 4, TREAD_LOOPS = 4 };
    soup loops = {0};
    int sides = SIDES_PER_BLOCK * blocks;
    double tread = 0.025 * radius, half_height = 0.2 * radius;
    for (int loop = 0; loop <= TUBE_SIDES; loop++) {
        int from_crown = loop % TUBE_SIDES - TUBE_SIDES / 2;
        double angle = 2 * M_PI * from_crown / TUBE_SIDES;
        for (int i = 0; i < sides; i++) {
            /* The rows are staggered, with a groove between them. */
            bool raised = from_crown != 0 && abs(from_crown) <= TREAD_LOOPS &&
                          (i + (from_crown > 0 ? SIDES_PER_BLOCK / 2 : 0)) % SIDES_PER_BLOCK != 0;
            double out = raised ? radius : radius - tread - half_height * (1 - cos(angle));
            add_corner(&loops, out, width / 2 * sin(angle), i, sides);
        }
    }
    add_skin(mesh, &loops, sides);
}
