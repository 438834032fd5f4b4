/* A case's geoms on one engine, and the frame that colliding them gives. */
#ifndef REPLAY_COLLISION_H
#define REPLAY_COLLISION_H

#include "replay/frame.h"
#include "replay/stage.h"

typedef struct collision {
    const scene_stage *stage;
    scene_engine engine;
    dSpaceID gridmeshes;    /* made on every engine, to tell when a body passes a face */
    dSpaceID world, bodies; /* `world` is `gridmeshes` on gridmesh */
    dGeomID *world_geoms, *body_geoms, ray;
    size_t world_count, contact_room;
    dContactGeom *found;
    scene_frame frame;
    bool bad_contact; /* the engine gave a contact that would make ODE abort */
} collision;

/* Call collision_free afterwards, whatever this returns. */
bool collision_create(collision *geoms, scene_stage *stage, scene_engine engine, gm_error *error);
void collision_free(collision *geoms);

/* Fills in the frame's poses, contacts and rays from where the geoms are. */
void collision_update(collision *geoms);

bool collision_face_between(const collision *geoms, vec3d from, vec3d to);

#endif
