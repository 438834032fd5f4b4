/* `gridmesh bench`. */
#ifndef TOOLS_BENCH_BENCH_H
#define TOOLS_BENCH_BENCH_H

/* Takes "gridmesh bench" as argv[0], runs with ODE initialised, and returns the exit status. */
int command_bench(int argc, char **argv);

#endif
