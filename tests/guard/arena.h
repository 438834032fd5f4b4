/* A small ODE simulation with the guard in its step. */
#ifndef TESTS_GUARD_ARENA_H
#define TESTS_GUARD_ARENA_H

#include "tests/query/fixture.h"

#define STEP (1.0 / 60)

typedef struct arena {
    dWorldID world;
    dSpaceID space;
    dJointGroupID contacts;
    dReal friction, bounce;
    bool unguarded;
} arena;

static inline arena open_arena(dSpaceID space, double friction, double bounce)
{
    arena sim = {dWorldCreate(), space, dJointGroupCreate(0), (dReal)friction, (dReal)bounce, false};
    dWorldSetGravity(sim.world, 0, 0, (dReal)-9.81);
    dWorldSetCFM(sim.world, (dReal)1e-5);
    dWorldSetContactSurfaceLayer(sim.world, (dReal)1e-3);
    dRandSetSeed(1);
    return sim;
}

static inline void close_arena(arena *sim)
{
    dJointGroupDestroy(sim->contacts);
    dSpaceDestroy(sim->space);
    dWorldDestroy(sim->world);
}

/* Bodies only meet gridmeshes. */
static inline void add_contacts(void *data, dGeomID first, dGeomID second)
{
    arena *sim = data;
    if (dGeomIsSpace(first) || dGeomIsSpace(second)) {
        dSpaceCollide2(first, second, data, add_contacts);
        return;
    }
    dContact contacts[16] = {0};
    bool meshed = gm_geom_get_mesh(first) || gm_geom_get_mesh(second);
    int count = meshed ? dCollide(first, second, 16, &contacts[0].geom, sizeof *contacts) : 0;
    for (int i = 0; i < count; i++) {
        contacts[i].surface = (dSurfaceParameters){
            .mode = dContactApprox1 | dContactBounce, .mu = sim->friction, .bounce = sim->bounce, .bounce_vel = 1};
        dJointID joint = dJointCreateContact(sim->world, sim->contacts, &contacts[i]);
        dJointAttach(joint, dGeomGetBody(first), dGeomGetBody(second));
    }
}

/* Returns how many bodies the guard moved. */
static inline int step_arena(arena *sim)
{
    dSpaceCollide(sim->space, sim, add_contacts);
    dWorldQuickStep(sim->world, (dReal)STEP);
    int moved = sim->unguarded ? 0 : gm_guard_step(sim->space, (dReal)STEP);
    dJointGroupEmpty(sim->contacts);
    return moved;
}

static inline void launch(dBodyID body, rigid pose, vec3d velocity, vec3d spin)
{
    quatd q = pose.rotation;
    dBodySetPosition(body, (dReal)pose.position.x, (dReal)pose.position.y, (dReal)pose.position.z);
    dBodySetQuaternion(body, (dQuaternion){(dReal)q.w, (dReal)q.v.x, (dReal)q.v.y, (dReal)q.v.z});
    dBodySetLinearVel(body, (dReal)velocity.x, (dReal)velocity.y, (dReal)velocity.z);
    dBodySetAngularVel(body, (dReal)spin.x, (dReal)spin.y, (dReal)spin.z);
}

static inline dBodyID add_body(arena *sim, dSpaceID space, const body_shape *shape)
{
    dBodyID body = dBodyCreate(sim->world);
    dMass mass = body_shape_mass(shape, 10);
    dBodySetMass(body, &mass);
    dBodySetFiniteRotationMode(body, 1);
    dGeomSetBody(body_shape_geom(shape, space), body);
    return body;
}

static inline dGeomID add_sheet(dSpaceID space, double size, double cell)
{
    soup mesh = {0};
    soup_add_floor(&mesh, size, size, cell, 0, 0);
    return geom_from(space, &mesh);
}

static inline vec3d position_of(dBodyID body) { return VEC3D(dBodyGetPosition(body)); }
static inline vec3d velocity_of(dBodyID body) { return VEC3D(dBodyGetLinearVel(body)); }

#define STILL ((vec3d){0, 0, 0})
#define BALL ((body_def){.kind = BODY_SPHERE, .radius = 0.25})

#endif
