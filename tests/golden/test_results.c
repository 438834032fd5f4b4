/* The exact bits of the public API's results, on both instruction sets. This does not show that they are right, only
 * that they have not changed. docs/building.md says when to record them again. */
#include "tests/golden/inputs.h"
#include "tests/support/suite.h"

#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MAX_RESULTS = 64, MAX_FACES = 8192 };

/* The queries of one hash. */
typedef struct run {
    const world *world;
    gm_simd simd;
    rng random;
    uint64_t hash;
    int queries, answered;
} run;

/* Fields go in one by one, because the padding of a struct holds anything. */
static void add_bytes(run *r, const void *data, size_t size) { r->hash = XXH64(data, size, r->hash); }
static void add_reals(run *r, const dReal *values, size_t count) { add_bytes(r, values, count * sizeof *values); }
static void add_integer(run *r, int64_t value) { add_bytes(r, &value, sizeof value); }

/* Call it once for each query, with the number of results. */
static void add_count(run *r, size_t count)
{
    add_integer(r, (int64_t)count);
    r->queries++;
    r->answered += count > 0;
}

static void add_contacts(run *r, dGeomID geom, int limit)
{
    dContactGeom contacts[MAX_RESULTS];
    int count = dCollide(geom, r->world->geom, limit, contacts, sizeof *contacts);
    add_count(r, (size_t)count);
    for (const dContactGeom *contact = contacts; contact < contacts + count; contact++) {
        add_reals(r, contact->pos, 3);
        add_reals(r, contact->normal, 3);
        add_reals(r, &contact->depth, 1);
        add_integer(r, contact->side1);
        add_integer(r, contact->side2);
    }
}

/* Resting, pressed in, and sunk past the middle, with room for few contacts and for many. */
static void add_contacts_at_each_depth(run *r, const body_shape *shape, dGeomID geom)
{
    static const double depths[] = {0.002, 0.04, 0.35};
    for (size_t i = 0; i < sizeof depths / sizeof *depths; i++) {
        spot at = random_spot(r->world, &r->random);
        set_exact_pose(geom, pose_over(r->world, at, shape, -depths[i], &r->random));
        add_contacts(r, geom, rng_below(&r->random, 3) ? MAX_RESULTS : 3);
    }
}

static void shape_contacts(run *r, int kind)
{
    body_shape *shape = random_convex_shape((body_kind)kind, &r->random);
    dGeomID geom = body_shape_geom(shape, 0);
    add_contacts_at_each_depth(r, shape, geom);
    dGeomDestroy(geom);
    body_shape_destroy(shape);
}

/* As an ODE trimesh, then as a gridmesh. */
static void mesh_body_contacts(run *r, int concave)
{
    static const prop_kind props[] = {PROP_TORUS, PROP_HOOK, PROP_CUP, PROP_TABLE, PROP_CRATE};
    soup faces = {0};
    if (concave) {
        faces = prop_soup(props[rng_below(&r->random, sizeof props / sizeof *props)]);
    } else {
        body_shape *hull = random_convex_shape(rng_below(&r->random, 2) ? BODY_HULL : BODY_PRISM, &r->random);
        soup_append(&faces, &hull->surface);
        body_shape_destroy(hull);
    }
    snap_vertices(&faces);
    body_shape *shape = body_shape_create(&(body_def){.kind = BODY_MESH, .mesh = &faces});
    dGeomID geoms[] = {body_shape_geom(shape, 0), trial_geom(&faces, r->simd)};
    for (int i = 0; i < 2; i++) {
        add_contacts_at_each_depth(r, shape, geoms[i]);
        dGeomDestroy(geoms[i]);
    }
    body_shape_destroy(shape);
    soup_free(&faces);
}

typedef enum ray_kind { RAY_SHORT, RAY_VERTICAL, RAY_LONG, RAY_ALL_HITS } ray_kind;

/* A ray geom runs along its own z. Four in five reach the spot that they aim at. */
static void ray_geom(run *r, int kind)
{
    static const quatd straight_down = {0, {1, 0, 0}};
    double length = kind == RAY_SHORT || kind == RAY_VERTICAL ? 0.5 : 30;
    quatd rotation = kind == RAY_VERTICAL ? straight_down : random_rotation(&r->random);
    vec3d target = random_spot(r->world, &r->random).point, direction = quatd_turn(rotation, (vec3d){0, 0, 1});
    dGeomID ray = dCreateRay(0, (dReal)length);
    set_exact_pose(ray, (rigid){vec3d_step(target, direction, -length * rng_uniform(&r->random, 0, 1.25)), rotation});
    dGeomRaySetBackfaceCull(ray, rng_below(&r->random, 4) == 0);
    dGeomRaySetClosestHit(ray, kind != RAY_ALL_HITS);
    add_contacts(r, ray, kind == RAY_ALL_HITS ? MAX_RESULTS : 1);
    dGeomDestroy(ray);
}

/* Short, long or endless, with a direction that is not of unit length. */
static gm_ray random_ray(run *r)
{
    static const double distances[] = {0.3, 3, 30};
    double distance = distances[rng_below(&r->random, 3)];
    vec3d target = random_spot(r->world, &r->random).point, direction = random_direction(&r->random);
    gm_ray ray = {.length = (dReal)(rng_below(&r->random, 4) ? 1.5 * distance : INFINITY)};
    ray.cull_back_faces = rng_below(&r->random, 4) == 0;
    to_reals(ray.origin, vec3d_step(target, direction, -distance));
    to_reals(ray.direction, vec3d_scale(direction, distance));
    return ray;
}

static void add_ray_hits(run *r, const gm_ray_hit *hits, size_t count)
{
    for (const gm_ray_hit *hit = hits; hit < hits + count; hit++) {
        add_integer(r, hit->triangle);
        if (hit->triangle < 0)
            continue;
        add_reals(r, (dReal[]){hit->distance, hit->u, hit->v}, 3);
        add_reals(r, hit->point, 3);
        add_reals(r, hit->normal, 3);
        add_integer(r, hit->material);
        add_integer(r, hit->back);
    }
}

typedef enum ray_call { CALL_CLOSEST, CALL_ANY, CALL_ALL } ray_call;

static void direct_ray(run *r, int call)
{
    gm_ray ray = random_ray(r);
    gm_ray_hit hits[MAX_RESULTS];
    size_t count = call == CALL_CLOSEST ? gm_ray_closest(r->world->geom, &ray, hits)
                   : call == CALL_ANY   ? gm_ray_any(r->world->geom, &ray, hits)
                                        : gm_ray_all(r->world->geom, &ray, hits, MAX_RESULTS);
    add_count(r, count);
    /* gm_ray_any does not promise which hit it gives. */
    if (call != CALL_ANY)
        add_ray_hits(r, hits, count);
}

/* A fan from one origin, as a scanner casts, then unrelated rays. */
static void ray_batch(run *r, int fan_size)
{
    gm_ray rays[MAX_RESULTS] = {random_ray(r)};
    gm_ray_hit hits[MAX_RESULTS];
    vec3d middle = vec3d_unit(VEC3D(rays[0].direction));
    for (int i = 1; i < MAX_RESULTS; i++) {
        rays[i] = i < fan_size ? rays[0] : random_ray(r);
        if (i < fan_size)
            to_reals(rays[i].direction, vec3d_step(middle, random_direction(&r->random), 0.05));
    }
    add_count(r, gm_ray_batch(r->world->geom, rays, MAX_RESULTS, hits));
    add_ray_hits(r, hits, MAX_RESULTS);
}

/* From clear of a face, from resting on it, and from inside it. */
static void shape_cast(run *r, int kind)
{
    static const double heights[] = {2, 0.2, 0, -0.1};
    body_shape *shape = random_convex_shape((body_kind)kind, &r->random);
    dGeomID geom = body_shape_geom(shape, 0);
    for (size_t i = 0; i < sizeof heights / sizeof *heights; i++) {
        spot at = random_spot(r->world, &r->random);
        set_exact_pose(geom, pose_over(r->world, at, shape, heights[i], &r->random));
        dReal motion[3];
        to_reals(motion, vec3d_step(random_direction(&r->random), at.normal, -1.5 * heights[i]));
        gm_cast_hit hit;
        bool found = gm_cast_shape(r->world->geom, geom, motion, &hit);
        add_count(r, found);
        if (!found)
            continue;
        add_reals(r, (dReal[]){hit.fraction, hit.depth}, 2);
        add_reals(r, hit.point, 3);
        add_reals(r, hit.normal, 3);
        add_integer(r, hit.triangle);
        add_integer(r, hit.started_in_overlap);
    }
    dGeomDestroy(geom);
    body_shape_destroy(shape);
}

static void point_near_a_face(run *r, double farthest, dReal point[3])
{
    vec3d on_face = random_spot(r->world, &r->random).point, away = random_direction(&r->random);
    to_reals(point, vec3d_step(on_face, away, rng_uniform(&r->random, 0, farthest)));
}

static void closest_point(run *r, int farthest)
{
    dReal point[3];
    point_near_a_face(r, farthest, point);
    gm_point_hit hit;
    bool found = gm_closest_point(r->world->geom, point, rng_below(&r->random, 2) ? 0.5f : INFINITY, &hit);
    add_count(r, found);
    if (!found)
        return;
    add_reals(r, &hit.distance, 1);
    add_reals(r, hit.point, 3);
    add_reals(r, hit.normal, 3);
    add_integer(r, hit.triangle);
}

/* A sum, because the order of the triangles is not promised. */
static void add_triangle_set(run *r, const int *triangles, size_t count)
{
    if (count > MAX_FACES)
        ck_abort_msg("%zu faces do not fit", count);
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += XXH64(&triangles[i], sizeof *triangles, 0);
    add_bytes(r, &sum, sizeof sum);
}

static void faces_in_box(run *r, int longest_side)
{
    dReal centre[3], sides[3];
    dMatrix3 rotation;
    int triangles[MAX_FACES];
    point_near_a_face(r, 0.4, centre);
    to_reals(sides, random_sides(&r->random, 0.05, longest_side));
    to_matrix(rotation, random_rotation(&r->random));
    bool turned = rng_below(&r->random, 2);
    size_t count = gm_faces_in_box(r->world->geom, centre, turned ? rotation : NULL, sides, triangles, MAX_FACES);
    add_count(r, count);
    add_triangle_set(r, triangles, count);
}

static void march(run *r, int mode)
{
    gm_ray path = random_ray(r);
    gm_march state;
    gm_march_begin(&state, r->world->geom, path.origin, path.direction, 2, (gm_march_mode)mode);
    size_t count = 0;
    for (gm_march_cell cell; gm_march_next(&state, &cell); count++) {
        int triangles[MAX_FACES];
        add_bytes(r, cell.cell, sizeof cell.cell);
        add_reals(r, (dReal[]){cell.enter, cell.leave}, 2);
        add_reals(r, cell.point, 3);
        add_triangle_set(r, triangles, gm_march_faces(&state, &cell, triangles, MAX_FACES));
    }
    add_count(r, count);
}

static const struct golden {
    const char *name;
    void (*query)(run *r, int variant);
    int variant, repeats; /* in each world */
    uint64_t hash;
} goldens[] = {
    {"sphere contacts", shape_contacts, BODY_SPHERE, 40, 0xd80962fe10eaefdf},
    {"capsule contacts", shape_contacts, BODY_CAPSULE, 40, 0xe147b55fab0c573c},
    {"box contacts", shape_contacts, BODY_BOX, 40, 0x30dc73c860701efc},
    {"cylinder contacts", shape_contacts, BODY_CYLINDER, 40, 0xecec2b13186b1c10},
    {"hull contacts", shape_contacts, BODY_PRISM, 40, 0xa49664b14a1026c4},
    {"convex mesh body contacts", mesh_body_contacts, false, 10, 0xbee6267ce04d6709},
    {"concave mesh body contacts", mesh_body_contacts, true, 10, 0x8a68d36b8e7d723a},
    {"short ray geoms", ray_geom, RAY_SHORT, 300, 0xcdb8e0e9627a82ea},
    {"vertical ray geoms", ray_geom, RAY_VERTICAL, 300, 0x9288366bceeb1ac1},
    {"long ray geoms", ray_geom, RAY_LONG, 300, 0xa6b4e7eda214a759},
    {"ray geoms with all hits", ray_geom, RAY_ALL_HITS, 300, 0x05c088871d571c81},
    {"gm_ray_closest", direct_ray, CALL_CLOSEST, 300, 0xf5f70cd23a840118},
    {"gm_ray_any", direct_ray, CALL_ANY, 300, 0x7c6aaf0c20ac0412},
    {"gm_ray_all", direct_ray, CALL_ALL, 300, 0x884c75cc9c6e4bcb},
    {"gm_ray_batch", ray_batch, 45, 20, 0x6431b652f53af4a0},
    {"sphere casts", shape_cast, BODY_SPHERE, 20, 0xcd30eaa73b2da3ae},
    {"capsule casts", shape_cast, BODY_CAPSULE, 20, 0x6b1ea8cf029bd926},
    {"box casts", shape_cast, BODY_BOX, 20, 0xd0fd6d11ac82ea32},
    {"cylinder casts", shape_cast, BODY_CYLINDER, 20, 0xd6d6d6b4e126e16a},
    {"hull casts", shape_cast, BODY_PRISM, 20, 0x453aea3380188be2},
    {"gm_closest_point", closest_point, 2, 200, 0x34eff902657fd9ab},
    {"gm_faces_in_box", faces_in_box, 1, 100, 0xd4b9c0b7aa3e827c},
    {"march through occupied cells", march, GM_MARCH_OCCUPIED, 30, 0x4ed0c433a44ca5b9},
    {"march through every cell", march, GM_MARCH_EVERY_CELL, 30, 0x47a372e96611712f},
};

static uint64_t hash_of(const struct golden *golden, gm_simd simd)
{
    run r = {.simd = simd, .random = {1}};
    for (world_kind kind = 0; kind < WORLD_COUNT; kind++) {
        world current = world_create(kind, simd);
        r.world = &current;
        r.queries = r.answered = 0;
        for (int i = 0; i < golden->repeats; i++)
            golden->query(&r, golden->variant);
        /* A hash of misses would pin nothing. */
        ck_assert_msg(3 * r.answered > r.queries, "%s: only %d of %d queries find anything in world %d", golden->name,
                      r.answered, r.queries, kind);
        world_destroy(&current);
    }
    return r.hash;
}

START_TEST(results_keep_their_bits)
{
    const struct golden *golden = &goldens[_i];
    uint64_t best = hash_of(golden, GM_SIMD_BEST), baseline = hash_of(golden, GM_SIMD_BASELINE);
    ck_assert_msg(best == baseline, "%s: the instruction sets disagree, with 0x%016" PRIx64 " and 0x%016" PRIx64,
                  golden->name, best, baseline);
    /* The hashes are recorded for double precision only. */
    if (sizeof(dReal) == sizeof(double))
        ck_assert_msg(best == golden->hash, "%s: the hash is now 0x%016" PRIx64 ", not 0x%016" PRIx64, golden->name,
                      best, golden->hash);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, results_keep_their_bits, 0, sizeof goldens / sizeof *goldens);
    return "golden results";
}
