#include "bench/pairs.h"

#include "bench/generated.h"
#include "common/concave.h"
#include "common/generate.h"

static const vec3d X = {1, 0, 0}, Z = {0, 0, 1};
static const double GEAR_RADIUS = 0.2, GEAR_HEIGHT = 0.08;
static const double CUP_BASE = 0.03, CUP_RIM = 0.04, CUP_HEIGHT = 0.09, CUP_WALL = 0.002;
enum { GEAR_TEETH = 32, CUP_SIDES = 16, TYRE_BLOCKS = 105 };

static void add_floor(soup *mesh) { soup_add_floor(mesh, 20, 20, 1, 0, 1); }
static void add_fine_bowl(soup *mesh) { soup_add_bowl(mesh, 3, 0.02); }
static void add_cup(soup *mesh) { soup_add_cup(mesh, CUP_BASE, CUP_RIM, CUP_HEIGHT, CUP_WALL, CUP_SIDES); }
static void add_fine_tyre(soup *mesh) { soup_add_treaded_tyre(mesh, 0.3, 0.2, TYRE_BLOCKS); }

static void add_gear(soup *mesh)
{
    soup gear = {0};
    soup_add_gear(&gear, GEAR_RADIUS, GEAR_RADIUS / 2, GEAR_HEIGHT, GEAR_TEETH);
    soup_place(mesh, &gear, (rigid){{0, 0, -GEAR_HEIGHT / 2}, QUATD_IDENTITY});
}

static quatd random_yaw(rng *random) { return quatd_about(Z, rng_uniform(random, 0, 2 * M_PI)); }

static vec3d random_spot(rng *random, double limit)
{
    double x = rng_uniform(random, -limit, limit);
    return (vec3d){x, rng_uniform(random, -limit, limit), 0};
}

/* No body in a simulation is exactly square. */
static quatd slightly_off(quatd rotation, rng *random)
{
    return quatd_then(rotation, quatd_about(random_direction(random), 1e-4));
}

static rigid on_floor(const body_shape *body, quatd rotation, double sink, rng *random)
{
    rotation = slightly_off(quatd_then(rotation, random_yaw(random)), random);
    rigid pose = {random_spot(random, 9), rotation};
    pose.position.z -= body_shape_lowest(body, pose, 2) + sink;
    return pose;
}

static rigid lying(const body_shape *body, rng *random) { return on_floor(body, QUATD_IDENTITY, 0.001, random); }

static rigid on_its_tread(const body_shape *body, rng *random)
{
    return on_floor(body, quatd_then(random_yaw(random), quatd_about(X, M_PI / 2)), 0.002, random);
}

static rigid seated(const body_shape *body, rng *random)
{
    (void)body;
    double overlap = rng_uniform(random, 2e-5, 2e-4);
    quatd turn = quatd_about(Z, 2 * M_PI * rng_below(random, CUP_SIDES) / CUP_SIDES);
    return (rigid){{0, 0, (CUP_WALL - overlap) * CUP_HEIGHT / (CUP_RIM - CUP_BASE)}, slightly_off(turn, random)};
}

static rigid overlapping(const body_shape *body, rng *random)
{
    (void)body;
    vec3d direction = random_direction(random);
    vec3d position = vec3d_scale(direction, rng_uniform(random, 0, GEAR_RADIUS / 2));
    return (rigid){position, random_rotation(random)};
}

static rigid along_the_bowl(const body_shape *body, rng *random)
{
    const double step = 0.01, sink = 0.006;
    vec3d spot = random_spot(random, 1.1);
    double height = bowl_height(spot.x, spot.y);
    vec3d normal = vec3d_unit(
        (vec3d){height - bowl_height(spot.x + step, spot.y), height - bowl_height(spot.x, spot.y + step), step});
    rigid pose = {spot, quatd_then(random_yaw(random), quatd_about(vec3d_cross(Z, normal), acos(normal.z)))};
    double gap = INFINITY;
    for (size_t i = 0; i < body->surface.vertex_count; i++) {
        vec3d vertex = rigid_apply(pose, VEC3D(body->surface.vertices[i]));
        gap = fmin(gap, vertex.z - bowl_height(vertex.x, vertex.y));
    }
    pose.position.z -= gap + sink;
    return pose;
}

const mesh_pair RESTING_PAIR = {"floor", add_floor, add_gear, lying, 100};
const mesh_pair NESTED_PAIR = {"cup", add_cup, add_cup, seated, 100};
const mesh_pair OVERLAPPING_PAIR = {"gear", add_gear, add_gear, overlapping, 25};
const mesh_pair FINE_BODY_PAIR = {"floor", add_floor, add_fine_tyre, on_its_tread, 50};
const mesh_pair FINE_GROUND_PAIR = {"fine-bowl", add_fine_bowl, soup_add_tyre, along_the_bowl, 50};
