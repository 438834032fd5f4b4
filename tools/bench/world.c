#include "bench/world.h"

#include "common/memory.h"

/* Beyond this, float vertices are coarser than a millimetre. */
static const double FAR_FROM_ORIGIN = 1e4;
static const double INSTANCE_SPREAD = 1000;

world world_start(const char *name)
{
    return (world){.name = name, .smallest = 0.2, .largest = 2, .share = 1, .instance_count = 1};
}

void recentre(soup *mesh, double distance)
{
    vec3d low, high;
    vertex_bounds((const double *)mesh->vertices, mesh->vertex_count, &low, &high);
    vec3d centre = vec3d_scale(vec3d_add(low, high), 0.5);
    if (vec3d_length(centre) > distance)
        soup_transform(mesh, (rigid){vec3d_scale(centre, -1), QUATD_IDENTITY});
}

static bool round_to_float(soup *mesh)
{
    for (size_t i = 0; i < 3 * mesh->vertex_count; i++) {
        double *value = &mesh->vertices[i / 3][i % 3];
        if (!(fabs(*value) < 1e15))
            return false;
        *value = (float)*value;
    }
    return true;
}

static void scatter_instances(world *level)
{
    rng random = {1};
    level->instances = zeroed_array(level->instance_count, sizeof *level->instances);
    level->instances[0].rotation = QUATD_IDENTITY;
    for (size_t i = 1; i < level->instance_count; i++) {
        level->instances[i].position = vec3d_scale(random_direction(&random), INSTANCE_SPREAD);
        vec3d axis = random_direction(&random);
        level->instances[i].rotation = quatd_about(axis, rng_uniform(&random, 0, M_PI));
    }
}

bool world_open(world *level)
{
    soup *mesh = &level->mesh;
    recentre(mesh, FAR_FROM_ORIGIN);
    if (!round_to_float(mesh)) {
        warnx("%s: a vertex is not finite, or too far from the others", level->name);
        return false;
    }
    soup_weld(mesh);
    level->floors = ground_create(level->sites.triangle_count ? &level->sites : mesh);
    if (!level->floors.weight_sums) {
        warnx("%s: no face looks upward, so there is nowhere to put bodies (is --up right?)", level->name);
        return false;
    }
    level->vertices = zeroed_array(mesh->vertex_count, sizeof *level->vertices);
    for (size_t i = 0; i < 3 * mesh->vertex_count; i++)
        level->vertices[i / 3][i % 3] = (float)mesh->vertices[i / 3][i % 3];
    level->map = survey_create(mesh);
    scatter_instances(level);
    return true;
}

void world_close(world *level)
{
    survey_destroy(level->map);
    ground_free(&level->floors);
    soup_free(&level->mesh);
    soup_free(&level->sites);
    free(level->vertices);
    free(level->instances);
}
