/* One run of a case in ODE. The same stage, engine and run always give the same frames. */
#ifndef REPLAY_SIMULATION_H
#define REPLAY_SIMULATION_H

#include "replay/frame.h"
#include "replay/stage.h"

typedef struct simulation simulation;

/* Starts at step 0. NULL if the engine cannot stand in for this world. `stage` must outlive it. */
simulation *simulation_start(scene_stage *stage, scene_engine engine, int run, gm_error *error);
void simulation_free(simulation *sim);

/* False, with nothing done, once the run is over or has blown up. */
bool simulation_step(simulation *sim);

/* Valid until the next step. */
const scene_frame *simulation_frame(const simulation *sim);

/* True once a body is too fast or too far for ODE to go on. */
bool simulation_blew_up(const simulation *sim);

/* Moves the bodies to `poses`, and finds the frame's contacts and ray hits there. */
void simulation_collide_at(simulation *sim, const rigid *poses);

/* What a frame does not hold. */
typedef struct body_motion {
    vec3d velocity, spin, acceleration;
    vec3d previous_position;
    vec3d start, forward, launch_velocity;
    double energy, launch_energy; /* of motion and of height, for each kilogram */
} body_motion;

const body_motion *simulation_motion(const simulation *sim, size_t body);

/* Whether a face of the world lies between two points, on any engine. */
bool simulation_face_between(const simulation *sim, vec3d from, vec3d to);

/* How many messages, such as solver errors, ODE had in the last step. */
int simulation_messages(const simulation *sim);

#endif
