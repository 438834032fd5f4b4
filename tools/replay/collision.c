#include "replay/collision.h"

#include "common/memory.h"
#include "replay/part.h"

#include <gridmesh/gridmesh.h>

enum { FEW_BODIES = 32 };

/* ODE has no exact colliders for hulls and trimeshes, so the ideal run uses the box of the same size. */
static dGeomID create_body_geom(const collision *geoms, const scene_body *body, gm_error *error)
{
    const body_def *def = &body->shape->def;
    if (geoms->engine == SCENE_GRIDMESH && body->mesh)
        return gm_geom_create_checked(geoms->bodies, body->mesh, error);
    if (geoms->engine == SCENE_IDEAL && (def->kind == BODY_HULL || def->kind == BODY_MESH_BOX))
        return dCreateBox(geoms->bodies, (dReal)def->size.x, (dReal)def->size.y, (dReal)def->size.z);
    return body_shape_geom(body->shape, geoms->bodies);
}

static bool create_world(collision *geoms, scene_stage *stage, gm_error *error)
{
    const world_setup *world = &stage->setup.world;
    if (geoms->engine == SCENE_IDEAL && !world_ideal(world)->has_ideal)
        return replay_fail(error, GM_ERROR_INPUT, "%s: world: not every part has ideal geoms; give it \"ideal\" parts",
                           scene_path(stage->file));
    if (geoms->engine == SCENE_IDEAL)
        parts_add_ideal_geoms(world_ideal(world), geoms->world);

    /* A space lists its newest geom first, so this leaves the tiles in order. */
    for (size_t left = stage->tile_count; left > 0; left--) {
        scene_tile *tile = &stage->tiles[left - 1];
        dGeomID gridmesh = gm_geom_create_checked(geoms->gridmeshes, tile->mesh, error);
        if (!gridmesh)
            return false;
        geom_set_pose(gridmesh, world->frame);
        if (geoms->engine == SCENE_TRIMESH && !tile->trimesh.data)
            tile->trimesh = ode_mesh_create(&tile->surface);
        if (geoms->engine == SCENE_TRIMESH)
            geom_set_pose(ode_mesh_geom(&tile->trimesh, geoms->world), world->frame);
    }
    geoms->world_count = (size_t)dSpaceGetNumGeoms(geoms->world);
    geoms->world_geoms = zeroed_array(geoms->world_count, sizeof(dGeomID));
    for (size_t i = 0; i < geoms->world_count; i++)
        geoms->world_geoms[i] = dSpaceGetGeom(geoms->world, (int)i);
    return true;
}

bool collision_create(collision *geoms, scene_stage *stage, scene_engine engine, gm_error *error)
{
    const scene_setup *setup = &stage->setup;
    *geoms = (collision){.stage = stage, .engine = engine, .contact_room = 1};
    geoms->gridmeshes = dSimpleSpaceCreate(0);
    geoms->world = engine == SCENE_GRIDMESH ? geoms->gridmeshes : dSimpleSpaceCreate(0);
    geoms->bodies = setup->body_count > FEW_BODIES ? dHashSpaceCreate(0) : dSimpleSpaceCreate(0);
    geoms->ray = dCreateRay(0, 1);
    dGeomRaySetClosestHit(geoms->ray, 1);
    geoms->found = zeroed_array((size_t)setup->solver.contact_limit, sizeof *geoms->found);
    geoms->frame = (scene_frame){.case_index = stage->case_index,
                                 .poses = zeroed_array(setup->body_count, sizeof(rigid)),
                                 .contacts = zeroed_array(geoms->contact_room, sizeof(scene_contact)),
                                 .rays = zeroed_array(setup->ray_count, sizeof(scene_ray)),
                                 .body_count = setup->body_count,
                                 .ray_count = setup->ray_count};
    geoms->body_geoms = zeroed_array(setup->body_count, sizeof(dGeomID));
    for (size_t i = 0; i < setup->body_count; i++) {
        geoms->body_geoms[i] = create_body_geom(geoms, &stage->bodies[i], error);
        if (!geoms->body_geoms[i])
            return false;
        dGeomSetData(geoms->body_geoms[i], &geoms->body_geoms[i]);
        if (!stage->bodies[i].group->collides)
            dGeomDisable(geoms->body_geoms[i]);
    }
    return create_world(geoms, stage, error);
}

void collision_free(collision *geoms)
{
    if (geoms->world != geoms->gridmeshes)
        dSpaceDestroy(geoms->world);
    dSpaceDestroy(geoms->gridmeshes);
    dSpaceDestroy(geoms->bodies);
    dGeomDestroy(geoms->ray);
    free(geoms->world_geoms);
    free(geoms->body_geoms);
    free(geoms->found);
    frame_free(&geoms->frame);
}

static int body_number(const collision *geoms, dGeomID geom)
{
    return (int)((dGeomID *)dGeomGetData(geom) - geoms->body_geoms);
}

/* `tile` is -1 unless `other` is a mesh of the world. */
static void add_contacts(collision *geoms, dGeomID geom, dGeomID other, int tile)
{
    scene_frame *frame = &geoms->frame;
    int count = dCollide(geom, other, geoms->stage->setup.solver.contact_limit, geoms->found, sizeof *geoms->found);
    for (const dContactGeom *found = geoms->found; found < geoms->found + count; found++) {
        scene_contact contact = {.point = VEC3D(found->pos),
                                 .normal = VEC3D(found->normal),
                                 .depth = found->depth,
                                 .body = body_number(geoms, geom),
                                 .other = dGeomGetData(other) ? body_number(geoms, other) : -1,
                                 .tile = tile,
                                 .triangle = tile < 0 ? -1 : found->side2};
        if (!isfinite(vec3d_length(contact.point) + contact.depth) || !(fabs(vec3d_length(contact.normal) - 1) < 0.5)) {
            geoms->bad_contact = true;
            continue;
        }
        frame->contacts =
            room_for_one_more(frame->contacts, frame->contact_count, &geoms->contact_room, sizeof contact);
        frame->contacts[frame->contact_count++] = contact;
    }
}

static void add_body_contacts(void *geoms, dGeomID first, dGeomID second)
{
    if (!dAreConnectedExcluding(dGeomGetBody(first), dGeomGetBody(second), dJointTypeContact))
        add_contacts(geoms, first, second, -1);
}

/* Asking for the bounds also refreshes them, which ODE's convex collider relies on. */
static bool bounds_overlap(dGeomID first, dGeomID second)
{
    dReal a[6], b[6];
    dGeomGetAABB(first, a);
    dGeomGetAABB(second, b);
    return a[0] <= b[1] && b[0] <= a[1] && a[2] <= b[3] && b[2] <= a[3] && a[4] <= b[5] && b[4] <= a[5];
}

static scene_ray cast_ray(const collision *geoms, const ray_setup *ray)
{
    rigid pose = ray->body < 0 ? (rigid){{0, 0, 0}, QUATD_IDENTITY} : geoms->frame.poses[ray->body];
    vec3d origin = rigid_apply(pose, ray->origin), direction = quatd_turn(pose.rotation, ray->direction);
    dGeomRaySet(geoms->ray, (dReal)origin.x, (dReal)origin.y, (dReal)origin.z, (dReal)direction.x, (dReal)direction.y,
                (dReal)direction.z);
    dGeomRaySetLength(geoms->ray, (dReal)ray->length);
    double nearest = INFINITY;
    for (size_t i = 0; i < geoms->world_count; i++) {
        dContactGeom hit;
        if (dCollide(geoms->ray, geoms->world_geoms[i], 1, &hit, sizeof hit))
            nearest = fmin(nearest, hit.depth);
    }
    return (scene_ray){origin, vec3d_step(origin, direction, fmin(nearest, ray->length)), isfinite(nearest)};
}

void collision_update(collision *geoms)
{
    const scene_setup *setup = &geoms->stage->setup;
    scene_frame *frame = &geoms->frame;
    frame->contact_count = 0;
    for (size_t body = 0; body < frame->body_count; body++) {
        dGeomID geom = geoms->body_geoms[body];
        frame->poses[body] = geom_get_pose(geom);
        for (size_t i = 0; i < geoms->world_count && dGeomIsEnabled(geom); i++)
            if (bounds_overlap(geom, geoms->world_geoms[i]))
                add_contacts(geoms, geom, geoms->world_geoms[i], geoms->engine == SCENE_IDEAL ? -1 : (int)i);
    }
    if (setup->solver.bodies_collide && frame->body_count > 1)
        dSpaceCollide(geoms->bodies, geoms, add_body_contacts);
    for (size_t i = 0; i < frame->ray_count; i++)
        frame->rays[i] = cast_ray(geoms, &setup->rays[i]);
}

bool collision_face_between(const collision *geoms, vec3d from, vec3d to)
{
    vec3d path = vec3d_sub(to, from);
    gm_ray ray = {.origin = {(dReal)from.x, (dReal)from.y, (dReal)from.z},
                  .direction = {(dReal)path.x, (dReal)path.y, (dReal)path.z},
                  .length = (dReal)vec3d_length(path)};
    for (int i = 0; i < dSpaceGetNumGeoms(geoms->gridmeshes); i++)
        if (gm_ray_any(dSpaceGetGeom(geoms->gridmeshes, i), &ray, NULL))
            return true;
    return false;
}
