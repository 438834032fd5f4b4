#include "common/generate.h"

#include "common/random.h"

double cells_along(double length, double cell) { return cell > 0 ? fmax(1, ceil(fabs(length) / cell - 1e-9)) : 1; }

static void add_lattice(soup *mesh, vec3d corner, vec3d u, vec3d v, uint32_t columns, uint32_t rows, double jitter,
                        uint64_t seed)
{
    rng random = {seed};
    uint32_t first = (uint32_t)mesh->vertex_count;
    for (uint32_t row = 0; row <= rows; row++)
        for (uint32_t column = 0; column <= columns; column++) {
            double s = column + (column % columns ? jitter * rng_uniform(&random, -0.249, 0.249) : 0);
            double t = row + (row % rows ? jitter * rng_uniform(&random, -0.249, 0.249) : 0);
            soup_add_point(mesh, vec3d_step(vec3d_step(corner, u, s / columns), v, t / rows));
        }
    for (uint32_t row = 0; row < rows; row++)
        for (uint32_t column = 0; column < columns; column++) {
            uint32_t low = first + row * (columns + 1) + column, high = low + columns + 1;
            uint32_t ring[] = {low, low + 1, high + 1, high, low};
            const uint32_t *quad = ring + (jitter > 0 ? rng_below(&random, 2) : 0);
            soup_add_triangle(mesh, quad[0], quad[1], quad[2]);
            soup_add_triangle(mesh, quad[0], quad[2], quad[3]);
        }
}

static uint32_t cuts(double length, double cell) { return (uint32_t)cells_along(length, cell); }

void soup_add_patch(soup *mesh, vec3d corner, vec3d u, vec3d v, double cell)
{
    add_lattice(mesh, corner, u, v, cuts(vec3d_length(u), cell), cuts(vec3d_length(v), cell), 0, 0);
}

static void add_welded(soup *mesh, soup *part)
{
    soup_weld(part);
    soup_append(mesh, part);
    soup_free(part);
}

void soup_add_floor(soup *mesh, double width, double depth, double cell, double jitter, uint64_t seed)
{
    add_lattice(mesh, (vec3d){-width / 2, -depth / 2, 0}, (vec3d){width, 0, 0}, (vec3d){0, depth, 0}, cuts(width, cell),
                cuts(depth, cell), jitter, seed);
}

void soup_add_wall(soup *mesh, double width, double height, double cell)
{
    soup_add_patch(mesh, (vec3d){0, -width / 2, 0}, (vec3d){0, width, 0}, (vec3d){0, 0, height}, cell);
}

/* Every side runs in the positive directions, so that sides that meet compute equal vertices. */
void soup_add_box(soup *mesh, vec3d centre, vec3d size, double cell)
{
    soup part = {0};
    vec3d low = vec3d_step(centre, size, -0.5);
    vec3d edges[] = {{size.x, 0, 0}, {0, size.y, 0}, {0, 0, size.z}};
    for (int axis = 0; axis < 3; axis++) {
        vec3d u = edges[(axis + 1) % 3], v = edges[(axis + 2) % 3];
        soup_add_patch(&part, low, v, u, cell);
        soup_add_patch(&part, vec3d_add(low, edges[axis]), u, v, cell);
    }
    add_welded(mesh, &part);
}

/* The strip that the line from (x0, z0) to (x1, z1) sweeps along y. Its front is up when x grows. */
static void add_strip(soup *mesh, double x0, double z0, double x1, double z1, double width, double cell)
{
    soup_add_patch(mesh, (vec3d){x0, -width / 2, z0}, (vec3d){x1 - x0, 0, z1 - z0}, (vec3d){0, width, 0}, cell);
}

void soup_add_profile(soup *mesh, const double *points, size_t count, double width, double cell)
{
    soup part = {0};
    for (const double *point = points; count-- > 1; point += 2)
        add_strip(&part, point[0], point[1], point[2], point[3], width, cell);
    add_welded(mesh, &part);
}

void soup_add_kerb(soup *mesh, double length, double width, double height, double cell)
{
    soup_add_profile(mesh, (const double[]){-length / 2, 0, 0, 0, 0, height, length / 2, height}, 4, width, cell);
}

void soup_add_stairs(soup *mesh, int steps, double run, double rise, double width, double cell)
{
    soup part = {0};
    double length = steps * run;
    for (int i = 0; i < steps; i++) {
        double x = i * run, low = i * rise, high = (i + 1) * rise;
        add_strip(&part, x, low, x, high, width, cell);
        add_strip(&part, x, high, (i + 1) * run, high, width, cell);
        vec3d along = {length - x, 0, 0}, up = {0, 0, high - low};
        soup_add_patch(&part, (vec3d){x, -width / 2, low}, along, up, cell);
        soup_add_patch(&part, (vec3d){x, width / 2, low}, up, along, cell);
    }
    add_strip(&part, length, steps * rise, length, 0, width, cell);
    add_strip(&part, length, 0, 0, 0, width, cell);
    add_welded(mesh, &part);
}

void soup_add_ramp(soup *mesh, double length, double width, double height, double cell)
{
    soup part = {0};
    double y = width / 2;
    add_strip(&part, 0, 0, length, height, width, cell);
    add_strip(&part, length, height, length, 0, width, cell);
    add_strip(&part, length, 0, 0, 0, width, cell);
    soup_add_face(&part, (vec3d){0, -y, 0}, (vec3d){length, -y, 0}, (vec3d){length, -y, height});
    soup_add_face(&part, (vec3d){0, y, 0}, (vec3d){length, y, height}, (vec3d){length, y, 0});
    add_welded(mesh, &part);
}

void soup_add_spike(soup *mesh, double radius, double height, int sides)
{
    uint32_t count = (uint32_t)sides, tip = soup_add_vertex(mesh, 0, 0, height), ring = tip + 1;
    for (uint32_t i = 0; i < count; i++) {
        soup_add_vertex(mesh, radius * cos(2 * M_PI * i / sides), radius * sin(2 * M_PI * i / sides), 0);
        soup_add_triangle(mesh, ring + i, ring + (i + 1) % count, tip);
        if (i >= 2)
            soup_add_triangle(mesh, ring, ring + i, ring + i - 1);
    }
}

void soup_lift(soup *mesh, size_t first, double (*height)(double x, double y))
{
    for (size_t i = first; i < mesh->vertex_count; i++)
        mesh->vertices[i][2] = height(mesh->vertices[i][0], mesh->vertices[i][1]);
}

void soup_add_terrain(soup *mesh, double size, double height, double cell)
{
    size_t first = mesh->vertex_count;
    soup_add_floor(mesh, size, size, cell, 0, 0);
    for (size_t i = first; i < mesh->vertex_count; i++)
        mesh->vertices[i][2] = height * sin(0.13 * mesh->vertices[i][0]) * cos(0.11 * mesh->vertices[i][1]);
}

double bowl_height(double x, double y) { return 0.3 * sin(1.3 * x) * cos(1.1 * y) + 0.02 * (x * x + y * y); }

void soup_add_bowl(soup *mesh, double size, double cell)
{
    size_t first = mesh->vertex_count;
    soup_add_floor(mesh, size, size, cell, 0, 0);
    soup_lift(mesh, first, bowl_height);
}

void soup_add_half_pipe(soup *mesh, double radius, double width, int segments, int strips)
{
    size_t first = mesh->vertex_count;
    add_lattice(mesh, (vec3d){-M_PI / 2, -width / 2, 0}, (vec3d){M_PI, 0, 0}, (vec3d){0, width, 0}, (uint32_t)segments,
                (uint32_t)strips, 0, 0);
    for (size_t i = first; i < mesh->vertex_count; i++) {
        vec3d flat = VEC3D(mesh->vertices[i]);
        soup_set_vertex(mesh, i, (vec3d){radius * sin(flat.x), flat.y, radius * (1 - cos(flat.x))});
    }
}

void soup_add_globe(soup *mesh, double radius, int cells)
{
    size_t first = mesh->vertex_count;
    soup_add_box(mesh, (vec3d){0, 0, 0}, (vec3d){cells, cells, cells}, 1);
    for (size_t i = first; i < mesh->vertex_count; i++) {
        double scale = radius / vec3d_length(VEC3D(mesh->vertices[i]));
        for (int axis = 0; axis < 3; axis++)
            mesh->vertices[i][axis] = (float)(mesh->vertices[i][axis] * scale);
    }
}
