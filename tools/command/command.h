/* The commands that live in this folder. */
#ifndef TOOLS_COMMAND_COMMAND_H
#define TOOLS_COMMAND_COMMAND_H

/* Each takes "gridmesh NAME" as argv[0], runs with ODE initialised, and returns the exit status. */
int command_info(int argc, char **argv);
int command_drop(int argc, char **argv);
int command_cook(int argc, char **argv);

#endif
