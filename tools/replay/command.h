/* `gridmesh replay`. */
#ifndef TOOLS_REPLAY_COMMAND_H
#define TOOLS_REPLAY_COMMAND_H

/* Takes "gridmesh replay" as argv[0], runs with ODE initialised, and returns the exit status. */
int command_replay(int argc, char **argv);

#endif
