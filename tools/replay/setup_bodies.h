/* The "bodies" of a scene, and the entries that refer to them by name. */
#ifndef REPLAY_SETUP_BODIES_H
#define REPLAY_SETUP_BODIES_H

#include "replay/node.h"
#include "replay/setup.h"

/* Reads "bodies", "joints", "rays" and "expect". The world and the times must have been read. */
void read_bodies_and_their_uses(node *root, scene_setup *setup);

#endif
