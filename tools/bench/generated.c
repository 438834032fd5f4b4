#include "bench/generated.h"

#include "common/generate.h"

/* Where each body touches thousands of faces, fewer bodies keep the other engines' passes to seconds. */
static const double FEW = 0.03, SOME = 0.2;

static void twelve_faces(world *level) { soup_add_box(&level->mesh, (vec3d){0, 0, -0.5}, (vec3d){20, 20, 1}, 0); }

static double rug_height(double x, double y) { return 0.02 + 0.01 * sin(23 * x) * cos(19 * y); }

static void add_table(soup *mesh, vec3d top, double cell)
{
    soup_add_box(mesh, top, (vec3d){1.2, 0.8, 0.04}, cell);
    for (int leg = 0; leg < 4; leg++) {
        vec3d centre = {top.x + (leg & 1 ? 0.5 : -0.5), top.y + (leg & 2 ? 0.3 : -0.3), top.z / 2};
        soup_add_box(mesh, centre, (vec3d){0.06, 0.06, top.z}, cell);
    }
}

static void room(world *level)
{
    const double cell = 0.005;
    soup *mesh = &level->mesh, ball = {0};
    soup_add_floor(mesh, 1.6, 1.6, cell, 1, 1);
    soup_lift(mesh, 0, rug_height);
    soup_add_floor(mesh, 4, 4, cell, 0, 1);
    soup_add_patch(mesh, (vec3d){-2, -2, 0}, (vec3d){0, 4, 0}, (vec3d){0, 0, 1.2}, cell);
    soup_add_patch(mesh, (vec3d){-2, -2, 0}, (vec3d){0, 0, 1.2}, (vec3d){4, 0, 0}, cell);
    add_table(mesh, (vec3d){1.3, -1.5, 0.72}, cell);
    soup_add_box(mesh, (vec3d){-1.75, 1.3, 0.4}, (vec3d){0.5, 1, 0.8}, cell);
    soup_add_globe(&ball, 0.3, 96);
    soup_place(mesh, &ball, (rigid){{1.4, 1.4, 0.3}, QUATD_IDENTITY});
    level->smallest = level->largest = 1;
    level->share = FEW;
}

/* Bodies stay on and around the object, since the rest is two faces. */
static void speck(world *level)
{
    soup_add_globe(&level->mesh, 2, 64);
    soup_add_stairs(&level->mesh, 12, 0.3, 0.15, 2, 0.05);
    soup_append(&level->sites, &level->mesh);
    soup_add_floor(&level->sites, 12, 12, 0.2, 0, 1);
    soup_add_floor(&level->mesh, 1e4, 1e4, 0, 0, 1);
    level->share = SOME;
}

/* A low cone, so that no two slivers lie in one plane. */
static void fan(world *level)
{
    soup_add_spike(&level->mesh, 10, 1, 10000);
    level->share = SOME;
}

/* Two kilometres across all three axes, cambered, in strips 200 m long and 0.25 m wide. */
static void road(world *level)
{
    const vec3d along = {140, 140, 10}, across = {-M_SQRT1_2, M_SQRT1_2, 0};
    for (int piece = -5; piece < 5; piece++)
        for (int strip = -16; strip < 16; strip++) {
            vec3d side[2];
            for (int i = 0; i < 2; i++) {
                double offset = 0.25 * (strip + i);
                side[i] = vec3d_step(vec3d_scale(along, piece), across, offset);
                side[i].z -= 0.01 * offset * offset;
            }
            soup_add_quad(&level->mesh, side[0], vec3d_add(side[0], along), vec3d_add(side[1], along), side[1]);
        }
}

static void giant(world *level)
{
    soup_add_terrain(&level->mesh, 50, 2, 0.5);
    level->smallest = level->largest = 50;
    level->share = FEW;
}

static void instances(world *level)
{
    soup_add_demo_level(&level->mesh);
    level->instance_count = 1000;
}

static void add_hills(world *level, double faces)
{
    const double cell = 0.5;
    soup_add_terrain(&level->mesh, cell * ceil(sqrt(faces / 2)), 3, cell);
}

static void hills_100k(world *level) { add_hills(level, 1e5); }
static void hills_1m(world *level) { add_hills(level, 1e6); }
static void hills_10m(world *level) { add_hills(level, 1e7); }

const hard_world HARD_WORLDS[HARD_WORLD_COUNT] = {
    {"twelve", twelve_faces}, {"room", room},           {"speck", speck},         {"fan", fan},
    {"road", road},           {"giant", giant},         {"instances", instances}, {"hills-100k", hills_100k},
    {"hills-1m", hills_1m},   {"hills-10m", hills_10m},
};

void soup_add_tyre(soup *mesh)
{
    enum { AROUND = 32, THROUGH = 16 };
    uint32_t first = (uint32_t)mesh->vertex_count;
    for (uint32_t i = 0; i < AROUND; i++)
        for (uint32_t j = 0; j < THROUGH; j++) {
            double turn = 2 * M_PI * i / AROUND, twist = 2 * M_PI * j / THROUGH, radius = 0.22 + 0.08 * cos(twist);
            uint32_t here = soup_add_vertex(mesh, radius * cos(turn), radius * sin(turn), 0.08 * sin(twist));
            uint32_t next_ring = first + (i + 1) % AROUND * THROUGH, next = (j + 1) % THROUGH;
            soup_add_triangle(mesh, here, next_ring + j, next_ring + next);
            soup_add_triangle(mesh, here, next_ring + next, first + i * THROUGH + next);
        }
}
