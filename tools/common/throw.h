/* Mixed bodies thrown into a world, and the count of those that go through it. */
#ifndef TOOLS_COMMON_THROW_H
#define TOOLS_COMMON_THROW_H

#include "common/drop.h"
#include "common/place.h"

/* The five shapes in turn, `smallest` to `largest` across, a little over the ground and moving at `speed` in any
 * direction. The same arguments give the same bodies. */
thrown_body *throw_bodies(const survey *map, const ground *floors, size_t count, double smallest, double largest,
                          double speed);
void free_thrown_bodies(thrown_body *bodies, size_t count);

/* Counts of bodies whose centre has passed through a face. */
typedef struct crossings {
    size_t slow; /* during a step shorter than half the body's thickness */
    size_t all;
} crossings;

/* Runs `run` and counts crossings. Its own `moved`, if any, is still called. */
simulation_result simulate_and_judge(const simulation *run, const survey *map, crossings *crossed);

#endif
