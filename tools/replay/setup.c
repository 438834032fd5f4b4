#include "replay/part.h"
#include "replay/scene_source.h"
#include "replay/setup_bodies.h"

#include <limits.h>
#include <stdlib.h>

enum { MAX_CONTACT_LIMIT = 1024, MAX_ITERATIONS = 10000 };

static void read_dirt(node *object, world_setup *world)
{
    node array = node_member(object, "dirt");
    world->dirt_count = node_length(&array, 0, SETUP_MAX_DIRT);
    world->triangles = world->parts.triangles;
    for (size_t i = 0; i < world->dirt_count; i++) {
        node item = node_item(&array, i);
        world->dirt[i] = (dirt)node_choice(&item, dirt_names, REQUIRED_CHOICE);
        world->triangles *= dirt_growth[world->dirt[i]];
    }
}

static void read_world(node *root, world_setup *world)
{
    node object = node_member(root, "world");
    world->source = object.json;
    world->parts = parts_read(&object, "parts", 1);
    world->ideal = parts_read(&object, "ideal", 0);
    if (!world->ideal.has_ideal)
        node_fail(&object, "\"ideal\" may hold only floor, wall, box, kerb, stairs and half_pipe parts");
    read_dirt(&object, world);
    world->reversed = read_number(&object, "reversed", 0, 0, 1);
    world->seed = read_integer(&object, "seed", 1, 0, INT32_MAX);
    world->one_sided = read_flag(&object, "one_sided", false);
    world->thickness = read_number(&object, "thickness", 0, 0, SCENE_MAX_SIZE);
    if (world->thickness > 0 && !world->one_sided)
        node_fail(&object, "\"thickness\" needs \"one_sided\": true");

    node tiles = node_member(&object, "tiles"), frame = node_member(&object, "frame");
    if (tiles.json)
        node_length(&tiles, 2, 2);
    for (size_t axis = 0; axis < 2; axis++) {
        node count = node_item(&tiles, axis);
        world->tiles[axis] = node_integer(&count, 1, 1, SETUP_MAX_TILES);
    }
    world->frame = read_pose(&frame);
    node_finish(&frame);
    node_finish(&object);
}

static void read_solver(node *root, solver_setup *solver)
{
    node object = node_member(root, "solver");
    solver->rate = read_number(&object, "rate", 60, 1, 1e5);
    solver->exact = read_choice(&object, "stepper", (const char *const[]){"quick", "exact", NULL}, 0) == 1;
    solver->iterations = read_integer(&object, "iterations", 20, 1, MAX_ITERATIONS);
    solver->gravity = read_vec3d(&object, "gravity", (vec3d){0, 0, -9.81}, 1e4);
    solver->erp = read_number(&object, "erp", 0.2, 0, 1);
    solver->cfm = read_number(&object, "cfm", 1e-5, 1e-10, 1);
    solver->surface_layer = read_number(&object, "surface_layer", 0.001, 0, 1);
    solver->contact_limit = read_integer(&object, "contact_limit", 16, 1, MAX_CONTACT_LIMIT);
    solver->friction = read_number(&object, "friction", 1, 0, 1e6);
    solver->bounce = read_number(&object, "bounce", 0, 0, 1);
    solver->bounce_threshold = read_number(&object, "bounce_threshold", 0.1, 0, 1e4);
    solver->guard = read_flag(&object, "guard", false);
    solver->bodies_collide = read_flag(&object, "bodies_collide", true);
    node_finish(&object);
}

bool setup_read(scene_setup *setup, const scene_file *file, size_t index, gm_error *error)
{
    char source[PATH_MAX + SCENE_LABEL_SIZE];
    snprintf(source, sizeof source, *file->labels[index] ? "%s (%s)" : "%s%s", file->path, file->labels[index]);
    *setup = (scene_setup){.source = vary_apply(file, index)};
    node root = node_root(setup->source, source, error);
    node_member(&root, "version");
    read_text(&root, "about", "");
    node_member(&root, "vary");
    read_world(&root, &setup->world);
    read_solver(&root, &setup->solver);
    setup->runs = read_integer(&root, "runs", 1, 1, SCENE_MAX_RUNS);
    setup->seed = read_integer(&root, "seed", 1, 0, INT32_MAX);
    double rate = setup->solver.rate, seconds = read_number(&root, "seconds", REQUIRED, 0, SCENE_MAX_STEPS / rate);
    setup->steps = (int)lround(seconds * rate);
    setup->launch_step = (int)lround(read_number(&root, "launch", 0, 0, seconds) * rate);
    setup->triangles = setup->world.triangles + setup->world.ideal.triangles;
    setup->reads_files = setup->world.parts.reads_files;
    read_bodies_and_their_uses(&root, setup);
    node_finish(&root);
    if (setup->triangles > SCENE_MAX_TRIANGLES)
        node_fail(&root, "makes about %.3g triangles; the limit is %d", setup->triangles, SCENE_MAX_TRIANGLES);
    return !node_failed(&root);
}

void setup_free(scene_setup *setup)
{
    parts_free(&setup->world.parts);
    parts_free(&setup->world.ideal);
    for (size_t i = 0; i < setup->group_count; i++)
        parts_free(&setup->groups[i].parts);
    free(setup->groups);
    free(setup->joints);
    free(setup->rays);
    free(setup->expectations);
    json_decref(setup->source);
    *setup = (scene_setup){0};
}
