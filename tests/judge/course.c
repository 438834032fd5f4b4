#include "tests/judge/course.h"

#include "common/concave.h"
#include "common/dirt.h"
#include "common/generate.h"
#include "common/memory.h"
#include "tests/support/props.h"

const char *const course_names[COURSE_COUNT] = {"yard", "dirty yard", "workshop", "hills", "park"};

static void place_at(soup *mesh, soup *part, vec3d position, double tilt)
{
    soup_place(mesh, part, (rigid){position, quatd_about((vec3d){1, 2, 0}, tilt)});
}

static void add_yard(soup *mesh)
{
    soup part = {0};
    soup_add_floor(mesh, 24, 24, 2, 1, 1);
    soup_add_wall(&part, 24, 4, 2);
    place_at(mesh, &part, (vec3d){-8, 0, 0}, 0);
    soup_add_stairs(mesh, 8, 0.3, 0.18, 2, 0);
    soup_add_ramp(&part, 4, 2, 1, 1);
    place_at(mesh, &part, (vec3d){0, 4, 0}, 0);
    for (int i = 0; i < 6; i++) {
        soup_add_spike(&part, 0.05 + 0.1 * i, 1, 3 + i);
        place_at(mesh, &part, (vec3d){-4, 1.2 * i, 0}, 0);
        soup_add_box(mesh, (vec3d){0.05 * i * i, -4, 0.5}, (vec3d){0.02, 2, 1}, 0);
        soup_add_box(&part, (vec3d){0, 0, 0}, (vec3d){1, 0.7, 0.1 + 0.2 * i}, 0);
        place_at(mesh, &part, (vec3d){5, 0.9 * i - 3, 0.3}, 0.4 * i);
    }
    soup_add_box(mesh, (vec3d){-4, -4, 0.75}, (vec3d){2, 1, 0.04}, 0.5);
}

static void add_workshop(soup *mesh)
{
    soup part = {0};
    soup_add_floor(mesh, 12, 12, 1, 0, 1);
    soup_add_cup(mesh, 0.6, 1, 1.5, 0.05, 16);
    soup_add_gear(&part, 1, 0.3, 0.2, 12);
    place_at(mesh, &part, (vec3d){3, 0, 0.3}, 0.3);
    soup_add_ring(&part, 0.8, 0.15, 16, 8);
    place_at(mesh, &part, (vec3d){-3, 0, 0.8}, 1.2);
    soup_add_globe(&part, 0.7, 6);
    place_at(mesh, &part, (vec3d){0, 3, 0.6}, 0);
    soup_add_lathe(&part, (const double[]){0.03, 0, 0.03, 2, 0, 2}, 3, 12);
    place_at(mesh, &part, (vec3d){0, -3, 0}, 0);
}

static void add_hills(soup *mesh)
{
    soup part = {0};
    soup_add_terrain(mesh, 60, 4, 2);
    soup_add_bowl(&part, 12, 0.4);
    place_at(mesh, &part, (vec3d){40, 0, 0}, 0);
    soup_add_half_pipe(&part, 3, 8, 24, 4);
    place_at(mesh, &part, (vec3d){0, 40, 0}, 0);
}

static void add_faces(soup *mesh, course_kind kind)
{
    static void (*const generators[COURSE_COUNT])(soup *) = {add_yard, add_yard, add_workshop, add_hills,
                                                             soup_add_demo_level};
    static const dirt dirts[] = {DIRT_T_JUNCTIONS, DIRT_OVERLAPS, DIRT_SLIVERS, DIRT_WINDING, DIRT_NEAR_VERTICES};
    generators[kind](mesh);
    for (size_t i = 0; kind == COURSE_DIRTY_YARD && i < sizeof dirts / sizeof *dirts; i++)
        soup_dirty(mesh, dirts[i], i);
}

static void shuffle(soup *mesh)
{
    rng random = {1};
    for (size_t face = 0; face < mesh->triangle_count; face++) {
        uint32_t *own = mesh->triangles[face], *other = mesh->triangles[rng_below(&random, (uint32_t)face + 1)];
        uint32_t corners[] = {own[0], own[1], own[2]}, first = rng_below(&random, 3);
        for (uint32_t i = 0; i < 3; i++) {
            own[i] = other[i];
            other[i] = corners[(first + i) % 3];
        }
    }
}

static void cut_in_four(soup *mesh) { soup_dirty(mesh, DIRT_SUBDIVIDE, 1); }

static dGeomID geom_of(const soup *faces, void (*change)(soup *))
{
    soup copy = {0};
    soup_append(&copy, faces);
    if (change)
        change(&copy);
    gm_mesh_def def = soup_def(&copy);
    dGeomID geom = gridmesh_geom(&def);
    soup_free(&copy);
    return geom;
}

course *course_create(course_kind kind)
{
    course *world = zeroed_array(1, sizeof *world);
    add_faces(&world->faces, kind);
    world->map = survey_create(&world->faces);
    world->geom = geom_of(&world->faces, NULL);
    world->recut = geom_of(&world->faces, cut_in_four);
    world->shuffled = geom_of(&world->faces, shuffle);
    return world;
}

void course_destroy(course *world)
{
    dGeomDestroy(world->geom);
    dGeomDestroy(world->recut);
    dGeomDestroy(world->shuffled);
    survey_destroy(world->map);
    soup_free(&world->faces);
    free(world);
}
