#include "common/generate.h"

static const double HALF_SIZE = 24, TERRACE_HEIGHT = 2.4, TOWER_HEIGHT = 4.8;

static double smooth_step(double low, double high, double x)
{
    double t = fmin(1, fmax(0, (x - low) / (high - low)));
    return t * t * (3 - 2 * t);
}

/* A flat plaza in the middle, with hills that rise towards the walls. */
static double ground_height(double x, double y)
{
    double hills = 1.7 + 0.9 * sin(0.42 * x + 1) * cos(0.37 * y) + 0.35 * sin(0.9 * x - 0.7 * y);
    return hills * smooth_step(13.5, 22, pow(pow(x, 4) + pow(y, 4), 0.25));
}

static rigid at(double x, double y, double z, double degrees)
{
    return (rigid){{x, y, z}, quatd_about((vec3d){0, 0, 1}, degrees * M_PI / 180)};
}

static void add_block(soup *mesh, double x, double y, double z, vec3d size, double degrees)
{
    soup part = {0};
    soup_add_box(&part, (vec3d){0, 0, size.z / 2}, size, 0);
    soup_place(mesh, &part, at(x, y, z, degrees));
}

static void add_walls(soup *mesh)
{
    for (int side = 0; side < 4; side++) {
        soup part = {0};
        soup_add_box(&part, (vec3d){HALF_SIZE, 0.3, 1.75}, (vec3d){0.6, 2 * HALF_SIZE, 4.5}, 0);
        soup_place(mesh, &part, at(0, 0, 0, 90 * side));
    }
}

/* A terrace with stairs and a ramp, and a tower on it with stairs of its own. */
static void add_terrace(soup *mesh)
{
    soup part = {0};
    add_block(mesh, -7, 7, 0, (vec3d){10, 10, TERRACE_HEIGHT}, 0);
    soup_add_stairs(&part, 12, 0.4, TERRACE_HEIGHT / 12, 4, 0);
    soup_place(mesh, &part, at(-5, -2.8, 0, 90));
    soup_add_ramp(&part, 9, 3.5, TERRACE_HEIGHT, 0);
    soup_place(mesh, &part, at(7, 10.25, 0, 180));
    add_block(mesh, -10, 10, TERRACE_HEIGHT, (vec3d){4, 4, TOWER_HEIGHT - TERRACE_HEIGHT}, 0);
    soup_add_stairs(&part, 12, 0.35, (TOWER_HEIGHT - TERRACE_HEIGHT) / 12, 2.5, 0);
    soup_place(mesh, &part, at(-10.75, 3.8, TERRACE_HEIGHT, 90));
}

/* A slide from the tower across the plaza, whose few faces have huge bounding boxes. */
static void add_slide(soup *mesh)
{
    const double length = 26, width = 2.4, thickness = 0.2, slope = asin((TOWER_HEIGHT - 0.3) / length);
    soup part = {0};
    soup_add_box(&part, (vec3d){length / 2, 0, -thickness / 2}, (vec3d){length, width, thickness}, 0);
    for (int side = -1; side <= 1; side += 2)
        soup_add_box(&part, (vec3d){length / 2, side * (width + thickness) / 2, 0.1}, (vec3d){length, thickness, 0.6},
                     0);
    soup_transform(&part, (rigid){{0, 0, 0}, quatd_about((vec3d){0, 1, 0}, slope)});
    for (int pier = 1; pier <= 3; pier++) {
        double x = 6.0 * pier, height = TOWER_HEIGHT - x * tan(slope) - thickness / 2;
        soup_add_box(&part, (vec3d){x, 0, height / 2 - TOWER_HEIGHT}, (vec3d){0.5, 1.2, height}, 0);
    }
    soup_place(mesh, &part, at(-8.9, 8.9, TOWER_HEIGHT, -45));
}

static void add_ornaments(soup *mesh)
{
    soup part = {0};
    for (int tier = 0; tier < 6; tier++)
        add_block(mesh, -7, -8.5, 0.3 * tier, (vec3d){7 - 1.1 * tier, 7 - 1.1 * tier, 0.3}, 20);
    soup_add_globe(&part, 2.6, 10);
    soup_place(mesh, &part, at(8, 3, -0.8, 0));
    for (int side = 0; side < 2; side++) {
        soup_add_ramp(&part, 3, 3, 1, 0);
        soup_place(mesh, &part, at(-1.5 + 6 * side, -10, 0, 180 * side));
    }
    for (int i = 0; i < 4; i++) {
        soup_add_spike(&part, 0.7, 2.2, 4);
        soup_place(mesh, &part, at(12, -5.5 + 1.8 * i, 0, 45));
    }
}

void soup_add_demo_level(soup *mesh)
{
    size_t first = mesh->vertex_count;
    soup_add_floor(mesh, 2 * HALF_SIZE, 2 * HALF_SIZE, 0.5, 0, 0);
    soup_lift(mesh, first, ground_height);
    add_walls(mesh);
    add_terrace(mesh);
    add_slide(mesh);
    add_ornaments(mesh);
}
