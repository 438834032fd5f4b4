#include "replay/stage.h"

#include "common/memory.h"
#include "replay/part.h"

typedef struct bounds {
    double low[3], high[3];
} bounds;

static bounds bounds_of(const soup *mesh)
{
    bounds box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (size_t i = 0; i < mesh->vertex_count; i++)
        for (int axis = 0; axis < 3; axis++) {
            box.low[axis] = fmin(box.low[axis], mesh->vertices[i][axis]);
            box.high[axis] = fmax(box.high[axis], mesh->vertices[i][axis]);
        }
    return box;
}

static bool bounds_touch(const bounds *a, const bounds *b)
{
    bool touch = true;
    for (int axis = 0; axis < 3; axis++)
        touch &= a->low[axis] <= b->high[axis] + SCENE_MIN_SIZE && b->low[axis] <= a->high[axis] + SCENE_MIN_SIZE;
    return touch;
}

/* Gives each face to the tile that holds its middle, and leaves out empty tiles. */
static void cut_into_tiles(scene_stage *stage, const soup *whole)
{
    const int *counts = stage->setup.world.tiles;
    bounds box = bounds_of(whole);
    for (size_t i = 0; i < whole->triangle_count; i++) {
        vec3d a = soup_corner(whole, i, 0), b = soup_corner(whole, i, 1), c = soup_corner(whole, i, 2);
        double middle[] = {(a.x + b.x + c.x) / 3, (a.y + b.y + c.y) / 3};
        int tile = 0;
        for (int axis = 0; axis < 2; axis++) {
            double share = (middle[axis] - box.low[axis]) / (box.high[axis] - box.low[axis]);
            tile = tile * counts[axis] + (int)fmin(fmax(share * counts[axis], 0), counts[axis] - 1);
        }
        soup_add_face(&stage->tiles[tile].surface, a, b, c);
    }
    for (int tile = 0; tile < counts[0] * counts[1]; tile++)
        if (stage->tiles[tile].surface.triangle_count) {
            soup_weld(&stage->tiles[tile].surface);
            stage->tiles[stage->tile_count++] = stage->tiles[tile];
        }
}

static bool build_meshes(scene_stage *stage, gm_error *error)
{
    const world_setup *world = &stage->setup.world;
    bounds *boxes = zeroed_array(stage->tile_count, sizeof *boxes);
    gm_mesh_def *neighbours = zeroed_array(stage->tile_count, sizeof *neighbours);
    for (size_t i = 0; i < stage->tile_count; i++) {
        soup_transform(&stage->tiles[i].surface, rigid_inverse(world->frame));
        boxes[i] = bounds_of(&stage->tiles[i].surface);
    }
    bool good = true;
    for (size_t i = 0; good && i < stage->tile_count; i++) {
        gm_mesh_def def = soup_def(&stage->tiles[i].surface);
        def.one_sided = world->one_sided;
        def.thickness = world->thickness;
        def.neighbours = neighbours;
        for (size_t other = 0; other < stage->tile_count; other++)
            if (other != i && bounds_touch(&boxes[i], &boxes[other]))
                neighbours[def.neighbour_count++] = soup_def(&stage->tiles[other].surface);
        gm_error cause;
        stage->tiles[i].mesh = gm_mesh_create(&def, &cause);
        if (!stage->tiles[i].mesh)
            good = replay_fail(error, cause.status, "%s: world: %s", scene_path(stage->file), cause.message);
    }
    free(boxes);
    free(neighbours);
    return good;
}

static bool add_dirt(const scene_stage *stage, soup *whole, gm_error *error)
{
    const world_setup *world = &stage->setup.world;
    for (size_t i = 0; i < world->dirt_count; i++) {
        if (whole->triangle_count * dirt_growth[world->dirt[i]] > SCENE_MAX_TRIANGLES)
            return replay_fail(error, GM_ERROR_LIMIT, "%s: world.dirt: makes more than %d triangles",
                               scene_path(stage->file), SCENE_MAX_TRIANGLES);
        soup_dirty(whole, world->dirt[i], (uint64_t)world->seed * SETUP_MAX_DIRT + i);
    }
    soup_reverse(whole, world->reversed, (uint64_t)world->seed);
    return true;
}

static bool build_world(scene_stage *stage, gm_error *error)
{
    const world_setup *world = &stage->setup.world;
    size_t most_tiles = (size_t)world->tiles[0] * (size_t)world->tiles[1];
    stage->tiles = zeroed_array(most_tiles, sizeof *stage->tiles);
    soup whole = {0};
    bool good = parts_add_triangles(&world->parts, stage->file, (uint64_t)world->seed, &whole, error);
    if (good && world->parts.count > 1 && !world->parts.reads_files)
        soup_weld(&whole);
    good = good && add_dirt(stage, &whole, error);
    if (good && most_tiles == 1) {
        stage->tiles[stage->tile_count++].surface = whole;
        whole = (soup){0};
    } else if (good) {
        cut_into_tiles(stage, &whole);
    }
    soup_free(&whole);
    return good && build_meshes(stage, error);
}

/* A mesh body is welded, and moved so that the middle of its bounds is its centre of mass. */
static body_shape *build_shape(const scene_stage *stage, const body_group *group, gm_error *error)
{
    soup surface = {0};
    body_def def = group->shape;
    def.mesh = &surface;
    bool good = parts_add_triangles(&group->parts, stage->file, 0, &surface, error);
    if (good && def.kind == BODY_MESH) {
        soup_weld(&surface);
        bounds box = bounds_of(&surface);
        vec3d middle = vec3d_mix(VEC3D(box.low), VEC3D(box.high), 0.5);
        soup_transform(&surface, rigid_inverse((rigid){middle, QUATD_IDENTITY}));
        for (int axis = 0; good && axis < 3; axis++)
            if (!(box.high[axis] - box.low[axis] >= SCENE_MIN_SIZE && box.high[axis] - box.low[axis] <= SCENE_MAX_SIZE))
                good =
                    replay_fail(error, GM_ERROR_INPUT, "%s: bodies[%td].shape: must be %g to %g across on each axis",
                                scene_path(stage->file), group - stage->setup.groups, SCENE_MIN_SIZE, SCENE_MAX_SIZE);
    }
    body_shape *shape = good ? body_shape_create(&def) : NULL;
    soup_free(&surface);
    return shape;
}

static gm_mesh *build_body_mesh(const scene_stage *stage, size_t group, gm_error *error)
{
    gm_mesh_def def = soup_def(&stage->shapes[group]->surface);
    gm_error cause;
    gm_mesh *mesh = gm_mesh_create(&def, &cause);
    if (!mesh)
        replay_fail(error, cause.status, "%s: bodies[%zu].shape: %s", scene_path(stage->file), group, cause.message);
    return mesh;
}

static bool build_bodies(scene_stage *stage, gm_error *error)
{
    const scene_setup *setup = &stage->setup;
    stage->shapes = zeroed_array(setup->group_count, sizeof(body_shape *));
    stage->meshes = zeroed_array(setup->group_count, sizeof(gm_mesh *));
    stage->bodies = zeroed_array(setup->body_count, sizeof *stage->bodies);
    for (size_t i = 0; i < setup->group_count; i++) {
        const body_group *group = &setup->groups[i];
        stage->shapes[i] = build_shape(stage, group, error);
        if (!stage->shapes[i])
            return false;
        stage->meshes[i] = group->as_gridmesh ? build_body_mesh(stage, i, error) : NULL;
        if (group->as_gridmesh && !stage->meshes[i])
            return false;
        for (size_t copy = 0; copy < repeat_total(group->copies); copy++)
            stage->bodies[group->first_body + copy] = (scene_body){group, stage->shapes[i], stage->meshes[i]};
    }
    return true;
}

bool stage_load(scene_stage *stage, const scene_file *file, size_t case_index, gm_error *error)
{
    scene_stage next = {.file = file, .case_index = case_index};
    scene_case_label(file, case_index, next.label);
    bool good = setup_read(&next.setup, file, case_index, error);
    if (good && stage->file == file && json_equal(stage->setup.world.source, next.setup.world.source)) {
        next.tiles = stage->tiles;
        next.tile_count = stage->tile_count;
        stage->tiles = NULL;
        stage->tile_count = 0;
    }
    stage_free(stage);
    *stage = next;
    good = good && (stage->tiles || build_world(stage, error)) && build_bodies(stage, error);
    if (!good)
        stage_free(stage);
    return good;
}

void stage_free(scene_stage *stage)
{
    for (size_t i = 0; i < stage->tile_count; i++) {
        soup_free(&stage->tiles[i].surface);
        gm_mesh_release(stage->tiles[i].mesh);
        ode_mesh_free(&stage->tiles[i].trimesh);
    }
    for (size_t i = 0; stage->shapes && i < stage->setup.group_count; i++) {
        body_shape_destroy(stage->shapes[i]);
        gm_mesh_release(stage->meshes[i]);
    }
    free(stage->tiles);
    free(stage->shapes);
    free(stage->meshes);
    free(stage->bodies);
    setup_free(&stage->setup);
    *stage = (scene_stage){0};
}
