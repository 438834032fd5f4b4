/* The float filter and the walks against the exact test of every face, for rays that only just hit or miss. */
#include "ode/placed.h"
#include "ray/short_walk.h"
#include "tests/ray/rays.h"

enum { CLUTTER, SPECK, SLIVERS, SHEETS, FAR_AWAY, TOWN, WORLDS };

static soup world_of(int kind, rng *random)
{
    soup mesh = {0}, part = {0};
    if (kind == CLUTTER || kind == FAR_AWAY)
        part = cluttered_world(random);
    if (kind == SPECK) {
        soup_add_globe(&part, 0.05, 8);
        soup_add_floor(&mesh, 1e3, 1e3, 0, 0, 0);
    }
    if (kind == SLIVERS)
        soup_add_spike(&part, 10, 1, 500);
    for (int i = 0; kind == SHEETS && i < 400; i++)
        soup_add_patch(&part, (vec3d){-1, -1, i * 1e-3}, (vec3d){2, 0, 0}, (vec3d){0, 2, 0}, 0);
    /* Enough faces for a subtree index, and flat ones, whose bounds a ray can only just reach. */
    for (int i = 0; kind == TOWN && i < 180; i++)
        soup_add_box(&part, vec3d_step((vec3d){0}, random_direction(random), 20), (vec3d){1, 1, 1}, 0);
    /* A second part keeps the mesh's origin from following the first. */
    if (kind == FAR_AWAY)
        soup_add_floor(&mesh, 1, 1, 0, 0, 0);
    soup_place(&mesh, &part, kind == FAR_AWAY ? (rigid){{300, -200, 100}, random_rotation(random)} : NO_POSE);
    return mesh;
}

/* Passes within a few roundings of an edge or a corner, and often starts or ends there. */
static gm_ray close_call(const gm_mesh *mesh, const soup *faces, rng *random)
{
    HOLDS(faces->triangle_count > 0);
    size_t face = rng_below(random, (uint32_t)faces->triangle_count), corner = rng_below(random, 3);
    vec3d target = vec3d_mix(soup_corner(faces, face, corner), soup_corner(faces, face, (corner + 1) % 3),
                             rng_below(random, 3) ? rng_uniform(random, 0, 1) : 0);
    target = vec3d_step(target, random_direction(random), vec3d_length(target) * rng_uniform(random, 0, 2e-7));
    double axis[3] = {0}, length = mesh->packet_size * exp(rng_uniform(random, -4, 4));
    axis[rng_below(random, 3)] = rng_below(random, 2) ? 1 : -1;
    const double tilts[] = {0, 0.01, 100};
    vec3d direction = vec3d_unit(vec3d_step(VEC3D(axis), random_direction(random), tilts[rng_below(random, 3)]));
    double share = rng_below(random, 2) ? rng_uniform(random, 0, 1) : rng_below(random, 2);
    length = fmin(length, mesh->max_coordinate);
    return ray_along(vec3d_step(target, direction, -share * length), direction, length);
}

/* As the library aims a ray with a unit direction at a mesh that is not moved. */
static gm_line line_of(const gm_mesh *mesh, const gm_ray *ray)
{
    gm_dvec direction = gm_dvec_of(ray->direction[0], ray->direction[1], ray->direction[2]);
    return (gm_line){.origin = gm_dsub(gm_dvec_of(ray->origin[0], ray->origin[1], ray->origin[2]), mesh->origin),
                     .direction = direction,
                     .length = ray->length * (1 - (0.5 * gm_ddot(direction, direction) - 0.5))};
}

/* The nearest triangle, or -1. */
static int try_every_face(const gm_mesh *mesh, const gm_line *line)
{
    gm_face_hit best;
    gm_clear_hit(&best);
    for (uint32_t face = 0; face < 8 * mesh->bvh.packet_count; face++)
        if (!(mesh->bvh.packets[face / 8].flags[face % 8] & GM_FACE_PADDING))
            gm_intersect_face(mesh, NULL, line, face, &best);
    return best.face == GM_NO_FACE ? -1 : best.triangle;
}

static bool is_crowded(const gm_mesh *mesh, const gm_line *line)
{
    gm_face_hit best;
    gm_mesh_ray ray = gm_mesh_ray_of(*line);
    return !gm_walk_short(mesh, NULL, &ray, &best);
}

START_TEST(the_search_finds_what_trying_every_face_does)
{
    const int RAYS = test_trials(2500);
    rng random = {test_seed((uint64_t)_i)};
    twin_worlds worlds = open_worlds(world_of(_i, &random), NO_POSE);
    const gm_mesh *mesh = gm_geom_get_mesh(worlds.level);
    ck_assert(_i != TOWN || mesh->subtree_index);
    int hits = 0, crowded = 0;
    for (int i = 0; i < RAYS; i++) {
        gm_ray ray = close_call(mesh, &worlds.faces, &random);
        gm_line line = line_of(mesh, &ray);
        int expected = try_every_face(mesh, &line);
        gm_ray_hit closest[2], any[2];
        for (int set = 0; set < 2; set++) {
            dGeomID level = set ? worlds.baseline : worlds.level;
            gm_ray_closest(level, &ray, &closest[set]);
            EXPECT(closest[set].triangle == expected, "ray %d hit %d, not %d", i, closest[set].triangle, expected);
            EXPECT(gm_ray_any(level, &ray, &any[set]) == (expected >= 0), "ray %d", i);
        }
        EXPECT(same_hit(&closest[0], &closest[1]) && same_hit(&any[0], &any[1]), "ray %d", i);
        hits += expected >= 0;
        crowded += is_crowded(mesh, &line);
    }
    ck_assert(hits > RAYS / 4 && hits < RAYS - RAYS / 50);
    ck_assert(_i != SHEETS || (crowded > RAYS / 20 && crowded < RAYS - RAYS / 20));
    close_worlds(&worlds);
}
END_TEST

/* Collides a ray geom in both orders. */
static void expect_contact(dGeomID level, dGeomID ray, int flags, const gm_ray_hit *hit)
{
    for (int way = 0; way < 2; way++) {
        dContactGeom contact[2];
        int count = way ? dCollide(level, ray, flags, contact, sizeof *contact)
                        : dCollide(ray, level, flags, contact, sizeof *contact);
        EXPECT(count == (hit->triangle >= 0), "way %d, flags %x", way, flags);
        if (!count)
            continue;
        HOLDS(contact->depth == hit->distance && (way == 1 ? contact->side1 : contact->side2) == hit->triangle);
        HOLDS((way == 1 ? contact->side2 : contact->side1) == -1 && contact->g1 == (way == 1 ? level : ray) &&
              contact->g2 == (way == 1 ? ray : level));
        for (int axis = 0; axis < 3; axis++)
            HOLDS(contact->pos[axis] == hit->point[axis] &&
                  contact->normal[axis] == (way == 1 ? -1 : 1) * hit->normal[axis]);
    }
}

START_TEST(a_ray_geom_gets_the_bits_of_the_direct_calls)
{
    rng random = {test_seed((uint64_t)_i)};
    twin_worlds worlds = open_worlds(world_of(_i / 3, &random), NO_POSE);
    rigid pose = NO_POSE;
    pose.position = _i % 3 ? (vec3d){3, -20, 7} : pose.position;
    pose.rotation = _i % 3 == 2 ? random_rotation(&random) : pose.rotation;
    dGeomID geom = dCreateRay(0, 1);
    geom_set_pose(worlds.level, pose);
    geom_set_pose(worlds.baseline, pose);
    int vertical_hits = 0;
    for (int i = 0; i < test_trials(1500); i++) {
        gm_ray ray = close_call(gm_geom_get_mesh(worlds.level), &worlds.faces, &random);
        vec3d from = rigid_apply(pose, vec3d_step(VEC3D(ray.origin), random_direction(&random), i % 2 * 0.01));
        dGeomRaySet(geom, (dReal)from.x, (dReal)from.y, (dReal)from.z, ray.direction[0], ray.direction[1],
                    ray.direction[2]);
        dVector3 origin, direction;
        dGeomRayGet(geom, origin, direction);
        ray = ray_along(VEC3D(origin), VEC3D(direction), ray.length);
        ray.cull_back_faces = !rng_below(&random, 4);
        bool first = !rng_below(&random, 6), unimportant = !rng_below(&random, 6), closest = rng_below(&random, 2);
        int limit = first || unimportant || closest ? 1 + (int)rng_below(&random, 2) : 1;
        dGeomRaySetLength(geom, ray.length);
        dGeomRaySetBackfaceCull(geom, ray.cull_back_faces);
        dGeomRaySetFirstContact(geom, first);
        dGeomRaySetClosestHit(geom, closest);
        dGeomID level = rng_below(&random, 3) ? worlds.level : worlds.baseline;
        gm_ray_hit hit, batched;
        gm_ray_batch(level, &ray, 1, &batched);
        gm_ray_closest(level, &ray, &hit);
        EXPECT(same_hit(&hit, &batched), "ray %d", i);
        if (first || unimportant)
            gm_ray_any(level, &ray, &hit);
        expect_contact(level, geom, unimportant ? (int)(CONTACTS_UNIMPORTANT | (unsigned)limit) : limit, &hit);
        vertical_hits += hit.triangle >= 0 && (direction[1] == -1 || direction[2] == -1);
    }
    ck_assert(_i % 3 == 2 || vertical_hits > test_trials(10));
    dGeomDestroy(geom);
    close_worlds(&worlds);
}
END_TEST

/* The choice of walk must not hang on the mesh's extent, as the size of its cells does. */
START_TEST(a_vast_ground_leaves_the_packet_size_alone)
{
    soup faces = {0};
    soup_add_terrain(&faces, 20, 1, 0.5);
    if (_i)
        soup_add_floor(&faces, 1e4, 1e4, 0, 0, 0);
    dGeomID level = geom_from(0, &faces);
    float packet_size = gm_geom_get_mesh(level)->packet_size;
    ck_assert(packet_size > 0.9f && packet_size < 2);
    dGeomDestroy(level);
}
END_TEST

START_TEST(a_pack_order_lists_the_set_bits)
{
    for (unsigned bits = 0; bits < 256; bits++) {
        uint64_t expected = 0;
        for (int lane = 7; lane >= 0; lane--)
            expected = bits >> lane & 1 ? expected << 8 | (uint64_t)lane : expected;
        HOLDS(gm_pack_orders[bits] == expected);
    }
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_search_finds_what_trying_every_face_does, 0, WORLDS);
    tcase_add_loop_test(tests, a_ray_geom_gets_the_bits_of_the_direct_calls, 0, 3 * WORLDS);
    tcase_add_loop_test(tests, a_vast_ground_leaves_the_packet_size_alone, 0, 2);
    tcase_add_test(tests, a_pack_order_lists_the_set_bits);
    return "ray search";
}
