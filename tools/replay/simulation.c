#include "replay/simulation.h"

#include "common/memory.h"
#include "replay/collision.h"
#include "replay/start.h"

#include <gridmesh/gridmesh.h>

/* Past these, ODE's spaces and solver abort. */
#define BLOWN_UP_DISTANCE 1e8
#define BLOWN_UP_SPEED 1e6

#define UPRIGHT_INERTIA_PER_KILOGRAM 1e8

/* The three arguments that ODE takes for a vector. */
#define REALS(vector) (dReal)(vector).x, (dReal)(vector).y, (dReal)(vector).z

typedef struct running_body {
    dBodyID id;
    body_start start;
    body_motion motion;
} running_body;

struct simulation {
    const scene_setup *setup;
    collision geoms;
    dWorldID world;
    dJointGroupID contact_joints;
    running_body *bodies;
    dJointID *joints;
    unsigned long solver_seed; /* ODE has one for the whole program, which other runs would disturb */
    int messages;
    bool blew_up;
};

/* ODE's handlers take no argument of ours. */
static simulation *working;

static void count_message(int number, const char *format, va_list arguments)
{
    (void)number, (void)format, (void)arguments;
    working->messages++;
}

/* ODE cannot go on after a failed assertion, and would abort without saying which scene it was in. */
static void give_up(int number, const char *format, va_list arguments)
{
    (void)number;
    char cause[256];
    vsnprintf(cause, sizeof cause, format, arguments);
    const collision *geoms = &working->geoms;
    errx(EXIT_FAILURE, "%s --case '%s' --run %d: step %d: the simulation blew up inside ODE: %s",
         scene_path(geoms->stage->file), geoms->stage->label, geoms->frame.run, geoms->frame.step, cause);
}

/* Does `work` with ODE's messages counted instead of printed. */
static void quietly(void (*work)(simulation *), simulation *sim)
{
    dMessageFunction *message_handler = dGetMessageHandler(), *debug_handler = dGetDebugHandler();
    dSetMessageHandler(count_message);
    dSetDebugHandler(give_up);
    working = sim;
    sim->messages = 0;
    work(sim);
    dSetMessageHandler(message_handler);
    dSetDebugHandler(debug_handler);
}

static void collide(simulation *sim) { collision_update(&sim->geoms); }

static double energy_per_kilogram(const simulation *sim, dBodyID body)
{
    dMass mass;
    dBodyGetMass(body, &mass);
    dVector3 spin, momentum;
    dBodyVectorFromWorld(body, REALS(VEC3D(dBodyGetAngularVel(body))), spin);
    dMultiply0_331(momentum, mass.I, spin);
    vec3d velocity = VEC3D(dBodyGetLinearVel(body));
    return (vec3d_dot(velocity, velocity) + vec3d_dot(VEC3D(spin), VEC3D(momentum)) / mass.mass) / 2 -
           vec3d_dot(sim->setup->solver.gravity, VEC3D(dBodyGetPosition(body)));
}

static void create_body(simulation *sim, size_t number, int run)
{
    const scene_body *plan = &sim->geoms.stage->bodies[number];
    running_body *body = &sim->bodies[number];
    body->id = dBodyCreate(sim->world);
    body->start = draw_start(sim->geoms.stage, run, number);
    vec3d position = body->start.pose.position;
    body->motion = (body_motion){.previous_position = position, .start = position, .forward = body->start.forward};
    dMass mass = body_shape_mass(plan->shape, plan->group->mass);
    if (plan->group->upright) {
        dReal inertia = mass.mass * (dReal)UPRIGHT_INERTIA_PER_KILOGRAM;
        dMassSetParameters(&mass, mass.mass, 0, 0, 0, inertia, inertia, inertia, 0, 0, 0);
        dBodySetGyroscopicMode(body->id, 0);
    }
    dBodySetMass(body->id, &mass);
    dBodySetFiniteRotationMode(body->id, 1);
    dGeomSetBody(sim->geoms.body_geoms[number], body->id);
    geom_set_pose(sim->geoms.body_geoms[number], body->start.pose);
    body->motion.energy = body->motion.launch_energy = energy_per_kilogram(sim, body->id);
}

static dBodyID body_or_world(const simulation *sim, int number) { return number < 0 ? 0 : sim->bodies[number].id; }

static dJointID create_joint(const simulation *sim, const joint_setup *plan)
{
    static dJointID (*const create[])(dWorldID, dJointGroupID) = {dJointCreateHinge, dJointCreateSlider,
                                                                  dJointCreateBall, dJointCreateFixed};
    dJointID joint = create[plan->kind](sim->world, 0);
    dJointAttach(joint, sim->bodies[plan->body].id, body_or_world(sim, plan->other));
    vec3d anchor = vec3d_add(sim->bodies[plan->body].start.pose.position, plan->anchor);
    if (plan->kind == JOINT_HINGE) {
        dJointSetHingeAnchor(joint, REALS(anchor));
        dJointSetHingeAxis(joint, REALS(plan->axis));
        dJointSetHingeParam(joint, dParamFMax, (dReal)plan->motor_force);
    } else if (plan->kind == JOINT_SLIDER) {
        dJointSetSliderAxis(joint, REALS(plan->axis));
        dJointSetSliderParam(joint, dParamFMax, (dReal)plan->motor_force);
    } else if (plan->kind == JOINT_BALL) {
        dJointSetBallAnchor(joint, REALS(anchor));
    } else {
        dJointSetFixed(joint);
    }
    return joint;
}

static void launch(simulation *sim)
{
    for (running_body *body = sim->bodies; body < sim->bodies + sim->setup->body_count; body++) {
        dBodySetLinearVel(body->id, REALS(body->start.velocity));
        dBodySetAngularVel(body->id, REALS(body->start.spin));
        body->motion.velocity = body->motion.launch_velocity = body->start.velocity;
        body->motion.spin = body->start.spin;
        body->motion.start = VEC3D(dBodyGetPosition(body->id));
        body->motion.energy = body->motion.launch_energy = energy_per_kilogram(sim, body->id);
    }
    for (size_t i = 0; i < sim->setup->joint_count; i++) {
        const joint_setup *plan = &sim->setup->joints[i];
        if (plan->kind == JOINT_HINGE)
            dJointSetHingeParam(sim->joints[i], dParamVel, (dReal)plan->motor_speed);
        if (plan->kind == JOINT_SLIDER)
            dJointSetSliderParam(sim->joints[i], dParamVel, (dReal)plan->motor_speed);
    }
}

simulation *simulation_start(scene_stage *stage, scene_engine engine, int run, gm_error *error)
{
    const scene_setup *setup = &stage->setup;
    simulation *sim = zeroed_array(1, sizeof *sim);
    *sim = (simulation){.setup = setup, .world = dWorldCreate(), .contact_joints = dJointGroupCreate(0)};
    if (!collision_create(&sim->geoms, stage, engine, error)) {
        simulation_free(sim);
        return NULL;
    }
    dWorldSetGravity(sim->world, REALS(setup->solver.gravity));
    dWorldSetERP(sim->world, (dReal)setup->solver.erp);
    dWorldSetCFM(sim->world, (dReal)setup->solver.cfm);
    dWorldSetContactSurfaceLayer(sim->world, (dReal)setup->solver.surface_layer);
    dWorldSetQuickStepNumIterations(sim->world, setup->solver.iterations);
    sim->solver_seed = (unsigned long)run;
    sim->geoms.frame.run = run;
    sim->bodies = zeroed_array(setup->body_count, sizeof *sim->bodies);
    sim->joints = zeroed_array(setup->joint_count, sizeof(dJointID));
    for (size_t i = 0; i < setup->body_count; i++)
        create_body(sim, i, run);
    for (size_t i = 0; i < setup->joint_count; i++)
        sim->joints[i] = create_joint(sim, &setup->joints[i]);
    if (setup->launch_step == 0)
        launch(sim);
    quietly(collide, sim);
    return sim;
}

void simulation_free(simulation *sim)
{
    if (!sim)
        return;
    collision_free(&sim->geoms);
    dJointGroupDestroy(sim->contact_joints);
    dWorldDestroy(sim->world);
    free(sim->bodies);
    free(sim->joints);
    free(sim);
}

static void attach_contacts(const simulation *sim)
{
    const solver_setup *solver = &sim->setup->solver;
    const scene_frame *frame = &sim->geoms.frame;
    dContact joint = {.surface = {.mode = dContactApprox1 | (solver->bounce > 0 ? dContactBounce : 0),
                                  .mu = (dReal)solver->friction,
                                  .bounce = (dReal)solver->bounce,
                                  .bounce_vel = (dReal)solver->bounce_threshold}};
    for (const scene_contact *contact = frame->contacts; contact < frame->contacts + frame->contact_count; contact++) {
        joint.geom = (dContactGeom){
            .pos = {REALS(contact->point)}, .normal = {REALS(contact->normal)}, .depth = (dReal)contact->depth};
        dJointAttach(dJointCreateContact(sim->world, sim->contact_joints, &joint), sim->bodies[contact->body].id,
                     body_or_world(sim, contact->other));
    }
}

static bool solve(simulation *sim, dReal seconds)
{
    dRandSetSeed(sim->solver_seed);
    bool solved = sim->setup->solver.exact ? dWorldStep(sim->world, seconds) : dWorldQuickStep(sim->world, seconds);
    sim->solver_seed = dRandGetSeed();
    return solved;
}

/* Returns false if the body has blown up. */
static bool follow_motion(const simulation *sim, running_body *body, rigid previous)
{
    body_motion *motion = &body->motion;
    vec3d velocity = VEC3D(dBodyGetLinearVel(body->id));
    motion->acceleration = vec3d_scale(vec3d_sub(velocity, motion->velocity), sim->setup->solver.rate);
    motion->velocity = velocity;
    motion->spin = VEC3D(dBodyGetAngularVel(body->id));
    motion->energy = energy_per_kilogram(sim, body->id);
    motion->previous_position = previous.position;
    return vec3d_length(velocity) + vec3d_length(motion->spin) < BLOWN_UP_SPEED &&
           vec3d_length(VEC3D(dBodyGetPosition(body->id))) < BLOWN_UP_DISTANCE;
}

static void advance(simulation *sim)
{
    const scene_setup *setup = sim->setup;
    scene_frame *frame = &sim->geoms.frame;

    attach_contacts(sim);
    for (size_t i = 0; i < setup->body_count; i++)
        dBodyAddForce(sim->bodies[i].id, REALS(sim->geoms.stage->bodies[i].group->force));
    dReal seconds = (dReal)(1 / setup->solver.rate);
    sim->blew_up = !solve(sim, seconds);
    if (setup->solver.guard && sim->geoms.engine == SCENE_GRIDMESH)
        sim->blew_up |= gm_guard_step2((dGeomID)sim->geoms.world, (dGeomID)sim->geoms.bodies, seconds) < 0;
    dJointGroupEmpty(sim->contact_joints);
    for (size_t i = 0; i < setup->body_count; i++)
        sim->blew_up |= !follow_motion(sim, &sim->bodies[i], frame->poses[i]);
    if (sim->blew_up)
        return;
    if (++frame->step == setup->launch_step)
        launch(sim);
    collide(sim);
}

bool simulation_step(simulation *sim)
{
    if (sim->geoms.frame.step >= sim->setup->steps || simulation_blew_up(sim))
        return false;
    quietly(advance, sim);
    return !sim->blew_up;
}

void simulation_collide_at(simulation *sim, const rigid *poses)
{
    for (size_t i = 0; i < sim->setup->body_count; i++)
        geom_set_pose(sim->geoms.body_geoms[i], poses[i]);
    quietly(collide, sim);
}

const scene_frame *simulation_frame(const simulation *sim) { return &sim->geoms.frame; }
bool simulation_blew_up(const simulation *sim) { return sim->blew_up || sim->geoms.bad_contact; }
const body_motion *simulation_motion(const simulation *sim, size_t body) { return &sim->bodies[body].motion; }
int simulation_messages(const simulation *sim) { return sim->messages; }

bool simulation_face_between(const simulation *sim, vec3d from, vec3d to)
{
    return collision_face_between(&sim->geoms, from, to);
}
