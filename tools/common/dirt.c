#include "common/dirt.h"

#include "common/random.h"

const char *const dirt_names[DIRT_COUNT + 1] = {"subdivide", "unweld",  "near_vertices", "t_junctions", "overlaps",
                                                "blocks",    "doubled", "winding",       "slivers",     "zero_area"};
const unsigned dirt_growth[DIRT_COUNT] = {4, 1, 1, 2, 3, 8, 2, 1, 3, 2};

/* Depends only on the edge and the seed, so both faces of an edge get the same point. */
static vec3d shared_cut(vec3d a, vec3d b, uint64_t seed)
{
    vec3d first = vec3d_compare(a, b) < 0 ? a : b, second = vec3d_compare(a, b) < 0 ? b : a;
    double place = vec3d_dot(vec3d_add(a, b), (vec3d){1009, 2003, 3001});
    rng random = {seed + (uint64_t)llround(fmod(place, 1e9))};
    return vec3d_mix(first, second, rng_uniform(&random, 0.25, 0.75));
}

static void add_quarters(soup *out, vec3d a, vec3d b, vec3d c, uint64_t seed)
{
    vec3d ab = shared_cut(a, b, seed), bc = shared_cut(b, c, seed), ca = shared_cut(c, a, seed);
    soup_add_face(out, a, ab, ca);
    soup_add_face(out, b, bc, ab);
    soup_add_face(out, c, ca, bc);
    soup_add_face(out, ab, bc, ca);
}

static vec3d nudged(vec3d a, rng *random)
{
    double direction[3];
    rng_unit(random, direction, 3);
    return vec3d_step(a, VEC3D(direction), DIRT_NUDGE);
}

/* Two pieces that overlap by `share` of the edge b-c on either side of a random cut. */
static void add_halves(soup *out, vec3d a, vec3d b, vec3d c, double share, rng *random)
{
    double cut = rng_uniform(random, 0.25, 0.75);
    soup_add_face(out, a, b, vec3d_mix(b, c, cut + share));
    soup_add_face(out, a, vec3d_mix(b, c, cut - share), c);
}

static void add_overlaps(soup *out, vec3d a, vec3d b, vec3d c, rng *random)
{
    add_halves(out, a, b, c, rng_uniform(random, 0.01, 0.2), random);
    vec3d middle = vec3d_mix(a, vec3d_mix(b, c, 0.5), 2.0 / 3);
    double size = rng_uniform(random, 0.2, 0.9);
    soup_add_face(out, vec3d_mix(middle, a, size), vec3d_mix(middle, b, size), vec3d_mix(middle, c, size));
}

static void add_block(soup *out, vec3d a, vec3d b, vec3d c)
{
    vec3d down = vec3d_scale(vec3d_unit(vec3d_cross(vec3d_sub(b, a), vec3d_sub(c, a))), -DIRT_BLOCK_DEPTH);
    vec3d top[] = {a, b, c, a};
    soup_add_face(out, a, b, c);
    soup_add_face(out, vec3d_add(a, down), vec3d_add(c, down), vec3d_add(b, down));
    for (int i = 0; i < 3; i++)
        soup_add_quad(out, top[i + 1], top[i], vec3d_add(top[i], down), vec3d_add(top[i + 1], down));
}

static void add_sliver(soup *out, vec3d a, vec3d b, vec3d c, rng *random)
{
    vec3d foot = vec3d_mix(b, c, rng_uniform(random, 0.1, 0.9));
    vec3d inner = vec3d_mix(foot, a, pow(10, rng_uniform(random, -5, -2)));
    soup_add_face(out, b, c, inner);
    soup_add_face(out, c, a, inner);
    soup_add_face(out, a, b, inner);
}

static void add_dirty_face(soup *out, vec3d a, vec3d b, vec3d c, dirt kind, uint64_t seed, rng *random)
{
    bool chosen = rng_below(random, 2);
    if (kind == DIRT_SUBDIVIDE) {
        add_quarters(out, a, b, c, seed);
    } else if (kind == DIRT_NEAR_VERTICES) {
        vec3d first = nudged(a, random), second = nudged(b, random);
        soup_add_face(out, first, second, nudged(c, random));
    } else if (kind == DIRT_T_JUNCTIONS && chosen) {
        add_halves(out, a, b, c, 0, random);
    } else if (kind == DIRT_OVERLAPS && chosen) {
        add_overlaps(out, a, b, c, random);
    } else if (kind == DIRT_BLOCKS) {
        add_block(out, a, b, c);
    } else if (kind == DIRT_SLIVERS && chosen) {
        add_sliver(out, a, b, c, random);
    } else {
        soup_add_face(out, a, b, c);
    }
    if (kind == DIRT_DOUBLED)
        soup_add_face(out, a, c, b);
    if (kind == DIRT_ZERO_AREA)
        soup_add_face(out, a, b, chosen ? b : vec3d_mix(a, b, 0.5));
}

void soup_dirty(soup *mesh, dirt kind, uint64_t seed)
{
    if (kind == DIRT_WINDING) {
        soup_reverse(mesh, 0.5, seed);
        return;
    }
    soup out = {0};
    rng random = {seed};
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        size_t first = rng_below(&random, 3);
        add_dirty_face(&out, soup_corner(mesh, i, first), soup_corner(mesh, i, (first + 1) % 3),
                       soup_corner(mesh, i, (first + 2) % 3), kind, seed, &random);
    }
    if (kind != DIRT_UNWELD && kind != DIRT_NEAR_VERTICES)
        soup_weld(&out);
    soup_free(mesh);
    *mesh = out;
}

void soup_reverse(soup *mesh, double share, uint64_t seed)
{
    rng random = {seed};
    for (size_t i = 0; i < mesh->triangle_count; i++)
        if (rng_uniform(&random, 0, 1) < share) {
            uint32_t second = mesh->triangles[i][1];
            mesh->triangles[i][1] = mesh->triangles[i][2];
            mesh->triangles[i][2] = second;
        }
}
