#include "common/place.h"

#include "common/lower.h"
#include "common/memory.h"

enum { MAX_TRIES = 100, PRISM_SIDES = 8 };

/* The z of a unit normal: slopes up to 45 degrees. */
static const double UPWARD = 0.7;

static const vec3d X = {1, 0, 0}, Y = {0, 1, 0}, Z = {0, 0, 1};

static vec3d normal_of(const soup *mesh, size_t face)
{
    return face_normal((vec3d[]){soup_corner(mesh, face, 0), soup_corner(mesh, face, 1), soup_corner(mesh, face, 2)});
}

ground ground_create(const soup *mesh)
{
    ground floors = {mesh, zeroed_array(mesh->triangle_count, sizeof *floors.weight_sums)};
    double sum = 0;
    for (size_t face = 0; face < mesh->triangle_count; face++) {
        vec3d normal = normal_of(mesh, face);
        if (vec3d_unit(normal).z > UPWARD)
            sum += sqrt(vec3d_length(normal));
        floors.weight_sums[face] = sum;
    }
    if (!(sum > 0))
        ground_free(&floors);
    return floors;
}

void ground_free(ground *floors)
{
    free(floors->weight_sums);
    floors->weight_sums = NULL;
}

vec3d ground_point(const ground *floors, rng *random, vec3d *normal)
{
    const soup *mesh = floors->mesh;
    size_t face = 0, last = mesh->triangle_count - 1;
    double weight = rng_uniform(random, 0, floors->weight_sums[last]);
    while (face < last) {
        size_t middle = (face + last) / 2;
        if (floors->weight_sums[middle] > weight)
            last = middle;
        else
            face = middle + 1;
    }
    if (normal)
        *normal = vec3d_unit(normal_of(mesh, face));
    vec3d on_edge = vec3d_mix(soup_corner(mesh, face, 1), soup_corner(mesh, face, 2), rng_uniform(random, 0, 1));
    return vec3d_mix(soup_corner(mesh, face, 0), on_edge, sqrt(rng_uniform(random, 0, 1)));
}

double random_size(rng *random, double smallest, double largest)
{
    return smallest * pow(largest / smallest, rng_uniform(random, 0, 1));
}

body_shape *random_shape(body_kind kind, double across, rng *random)
{
    double wide = across * rng_uniform(random, 0.4, 1), thin = across * rng_uniform(random, 0.3, 0.7);
    body_def def = {.kind = kind, .radius = across / 2, .size = {across, wide, thin}, .sides = PRISM_SIDES};
    if (kind == BODY_CAPSULE) {
        def.radius = thin / 2;
        def.length = across - thin;
    } else if (kind == BODY_CYLINDER || kind == BODY_PRISM) {
        bool wheel = rng_below(random, 2);
        def.radius = (wheel ? across : wide) / 2;
        def.length = wheel ? thin : across;
    }
    return body_shape_create(&def);
}

double shape_length(const body_shape *shape)
{
    return fmax(body_shape_width(shape, X), fmax(body_shape_width(shape, Y), body_shape_width(shape, Z)));
}

double shape_thickness(const body_shape *shape)
{
    return fmin(body_shape_width(shape, X), fmin(body_shape_width(shape, Y), body_shape_width(shape, Z)));
}

static quatd lying_rotation(const body_shape *shape, vec3d normal, rng *random)
{
    bool on_side = rng_below(random, 2) || shape->def.kind == BODY_CAPSULE;
    quatd level = quatd_then(quatd_about(Y, on_side ? M_PI / 2 : 0), quatd_about(Z, rng_uniform(random, 0, 2 * M_PI)));
    vec3d axis = vec3d_cross(Z, normal);
    return quatd_then(level, quatd_about(axis, asin(vec3d_length(axis))));
}

place find_place(const survey *map, const ground *floors, const body_shape *shape, bool tumbled, rng *random)
{
    double clearance = shape_length(shape) / 4;
    for (int tries = 1;; tries++) {
        vec3d normal, point = ground_point(floors, random, &normal);
        quatd rotation = tumbled ? random_rotation(random) : lying_rotation(shape, normal, random);
        double rest = body_shape_reach(shape, quatd_turn(quatd_inverse(rotation), vec3d_scale(normal, -1))) / normal.z;
        place found = {{vec3d_step(point, Z, rest + clearance), rotation}, 0, true};
        if (free_fall(map, shape, found.clear, rest + clearance, &found.fall))
            return found;
        if (tries == MAX_TRIES)
            return (place){found.clear, clearance, false};
    }
}
