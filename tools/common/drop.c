#include "common/drop.h"

#include "common/memory.h"

#include <gridmesh/gridmesh.h>
#include <time.h>

static const double GRAVITY = 9.81, FRICTION = 0.8, KILOGRAMS = 10;

typedef struct moving_body {
    dGeomID geom;
    vec3d centre;
    int contact_count;
    dContactGeom contacts[SIMULATION_CONTACT_LIMIT];
} moving_body;

/* The processor time since `mark`, which moves on to now. */
static double lap(double *mark)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    double before = *mark;
    *mark = (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
    return *mark - before;
}

static dGeomID add_body(const thrown_body *start, dWorldID world, dSpaceID space)
{
    dBodyID body = dBodyCreate(world);
    dMass mass = body_shape_mass(start->shape, KILOGRAMS);
    dBodySetMass(body, &mass);
    dBodySetLinearVel(body, (dReal)start->velocity.x, (dReal)start->velocity.y, (dReal)start->velocity.z);
    dBodySetAngularVel(body, (dReal)start->spin.x, (dReal)start->spin.y, (dReal)start->spin.z);
    dGeomID geom = body_shape_geom(start->shape, space);
    dGeomSetBody(geom, body);
    geom_set_pose(geom, start->pose);
    return geom;
}

static void collide(moving_body *body, dGeomID level)
{
    /* A space would refresh the bounds, and ODE's convex collider finds nothing with stale ones. */
    dReal bounds[6];
    dGeomGetAABB(body->geom, bounds);
    body->contact_count = dCollide(body->geom, level, SIMULATION_CONTACT_LIMIT, body->contacts, sizeof *body->contacts);
}

static size_t add_joints(const moving_body *body, dWorldID world, dJointGroupID joints)
{
    dContact contact = {.surface = {.mode = dContactApprox1, .mu = (dReal)FRICTION}};
    for (int i = 0; i < body->contact_count; i++) {
        contact.geom = body->contacts[i];
        /* ODE's trimesh can give a contact that is not a number, on which the solver aborts. */
        const dReal *normal = contact.geom.normal, *point = contact.geom.pos;
        if (isfinite(contact.geom.depth + point[0] + point[1] + point[2]) && dCalcVectorLengthSquare3(normal) > 0)
            dJointAttach(dJointCreateContact(world, joints, &contact), dGeomGetBody(body->geom), NULL);
    }
    return (size_t)body->contact_count;
}

static void report_moves(const simulation *run, moving_body *bodies, int step)
{
    for (size_t i = 0; run->moved && i < run->body_count; i++) {
        const dReal *centre = dGeomGetPosition(bodies[i].geom);
        run->moved(step, i, bodies[i].centre, VEC3D(centre), run->user);
        bodies[i].centre = VEC3D(centre);
    }
}

simulation_result simulate(const simulation *run)
{
    const dReal step_seconds = (dReal)1 / SIMULATION_STEPS_PER_SECOND;
    dRandSetSeed(1);
    dWorldID world = dWorldCreate();
    dWorldSetGravity(world, 0, 0, (dReal)-GRAVITY);
    dWorldSetContactSurfaceLayer(world, (dReal)0.001);
    dSpaceID space = dSimpleSpaceCreate(NULL);
    dJointGroupID joints = dJointGroupCreate(0);
    moving_body *bodies = zeroed_array(run->body_count, sizeof *bodies);
    for (size_t i = 0; i < run->body_count; i++) {
        bodies[i].geom = add_body(&run->bodies[i], world, space);
        bodies[i].centre = run->bodies[i].pose.position;
    }

    simulation_result result = {0};
    double mark = 0;
    for (int step = 0; step < run->steps; step++) {
        lap(&mark);
        for (size_t i = 0; i < run->body_count; i++)
            collide(&bodies[i], run->level);
        result.collision_seconds += lap(&mark);
        for (size_t i = 0; i < run->body_count; i++)
            result.contacts += add_joints(&bodies[i], world, joints);
        if (!dWorldQuickStep(world, step_seconds))
            errx(EXIT_FAILURE, "out of memory");
        dJointGroupEmpty(joints);
        result.seconds += lap(&mark);
        if (run->guard) {
            gm_guard_step2(run->level, (dGeomID)space, step_seconds);
            result.guard_seconds += lap(&mark);
        }
        report_moves(run, bodies, step);
    }
    result.seconds += result.collision_seconds + result.guard_seconds;

    free(bodies);
    dJointGroupDestroy(joints);
    dSpaceDestroy(space);
    dWorldDestroy(world);
    return result;
}
