#include "figures.h"

#include <string.h>

/* None is red, which is kept for contacts. */
static const rgb body_colours[BODY_KIND_COUNT] = {
    [BODY_SPHERE] = 0x3d9bff, [BODY_CAPSULE] = 0x2fc98f, [BODY_BOX] = 0xffb02e,      [BODY_CYLINDER] = 0xff7d9c,
    [BODY_HULL] = 0xb5d23c,   [BODY_PRISM] = 0xa184ff,   [BODY_MESH_BOX] = 0x2cc6dc, [BODY_MESH] = 0xd99562};

static bool is_cuboid(const body_shape *shape)
{
    return shape->def.kind == BODY_HULL || shape->def.kind == BODY_MESH_BOX;
}

static bool share_a_model(const body_shape *a, const body_shape *b)
{
    if (is_cuboid(a) || a->def.kind != b->def.kind)
        return is_cuboid(a) && is_cuboid(b);
    if (a->def.kind == BODY_PRISM)
        return a->def.sides == b->def.sides;
    const soup *first = &a->surface, *second = &b->surface;
    return first->vertex_count == second->vertex_count && first->triangle_count == second->triangle_count &&
           memcmp(first->vertices, second->vertices, first->vertex_count * sizeof *first->vertices) == 0 &&
           memcmp(first->triangles, second->triangles, first->triangle_count * sizeof *first->triangles) == 0;
}

static model unit_model(body_def def)
{
    def.radius = def.length = 1;
    def.size = (vec3d){1, 1, 1};
    soup surface = {0};
    body_def_triangles(&def, &surface);
    gm_mesh *mesh = build_mesh("a body", soup_def(&surface), &(common_options){0});
    if (!mesh)
        exit(EXIT_FAILURE);
    model shape = model_from_mesh(mesh);
    gm_mesh_release(mesh);
    soup_free(&surface);
    return shape;
}

/* `sources` holds the shape that each body model was made for. */
static const model *find_model(figures *all, const body_shape **sources, const body_shape *shape)
{
    for (size_t i = 0; i < all->model_count; i++)
        if (sources[i] && share_a_model(sources[i], shape))
            return &all->models[i];
    sources[all->model_count] = shape;
    all->models[all->model_count] = unit_model(shape->def);
    return &all->models[all->model_count++];
}

static item describe_shape(figures *all, const body_shape **sources, const body_shape *shape)
{
    const body_def *def = &shape->def;
    double radius = def->radius;
    switch (def->kind) {
    case BODY_SPHERE:
        return (item){.kind = SOLID_SPHERE, .size = {radius, radius, radius}};
    case BODY_CAPSULE:
        return (item){.kind = SOLID_CAPSULE, .size = {radius, radius, def->length / 2 + radius}};
    case BODY_CYLINDER:
        return (item){.kind = SOLID_CYLINDER, .size = {radius, radius, def->length / 2}};
    case BODY_BOX:
        return (item){.kind = SOLID_BOX, .size = vec3d_scale(def->size, 0.5)};
    case BODY_PRISM:
        return (item){.model = find_model(all, sources, shape), .size = {radius, radius, def->length}};
    case BODY_MESH:
        return (item){.model = find_model(all, sources, shape), .size = {1, 1, 1}};
    default:
        return (item){.model = find_model(all, sources, shape), .size = def->size};
    }
}

figures figures_build(const document *file)
{
    const scene_stage *stage = &file->stage;
    size_t most_models = file->tiles.count + stage->setup.group_count;
    figures all = {zeroed_array(most_models, sizeof(model)), 0, zeroed_array(stage->setup.body_count, sizeof(item))};
    for (; all.model_count < file->tiles.count; all.model_count++)
        all.models[all.model_count] = model_from_mesh(file->tiles.items[all.model_count].mesh);

    const body_shape **sources = zeroed_array(most_models, sizeof(const body_shape *));
    for (size_t i = 0; i < stage->setup.body_count; i++) {
        const body_shape *shape = stage->bodies[i].shape;
        bool is_copy = i > 0 && shape == stage->bodies[i - 1].shape;
        all.bodies[i] = is_copy ? all.bodies[i - 1] : describe_shape(&all, sources, shape);
        all.bodies[i].colour = body_colours[shape->def.kind];
        all.bodies[i].id = (uint32_t)i + 1;
    }
    free(sources);
    return all;
}

void figures_free(figures *all)
{
    for (size_t i = 0; i < all->model_count; i++)
        model_free(&all->models[i]);
    free(all->models);
    free(all->bodies);
}

vec3d item_corner(const item *thing, int corner)
{
    vec3d centre = {0, 0, 0}, half = {1, 1, 1};
    if (thing->model) {
        centre = thing->model->centre;
        half = thing->model->half_size;
    }
    return (vec3d){thing->size.x * (centre.x + (corner & 1 ? half.x : -half.x)),
                   thing->size.y * (centre.y + (corner & 2 ? half.y : -half.y)),
                   thing->size.z * (centre.z + (corner & 4 ? half.z : -half.z))};
}

double item_reach(const item *thing)
{
    if (!thing->model)
        return thing->kind <= SOLID_CAPSULE ? thing->size.z : vec3d_length(thing->size);
    vec3d centre = thing->model->centre;
    return vec3d_length(item_corner(thing, (centre.x > 0) + 2 * (centre.y > 0) + 4 * (centre.z > 0)));
}
