/* The quantities that a scene can set limits on. */
#ifndef REPLAY_MEASURE_H
#define REPLAY_MEASURE_H

#include "replay/node.h"
#include "replay/simulation.h"

/* One body at one step. */
typedef struct probe {
    const scene_stage *stage;
    const simulation *sim, *ideal; /* `ideal` is the same run on ideal geoms, or NULL if nothing needs it */
    size_t body;
} probe;

typedef struct measure {
    const char *name;
    double (*read)(const probe *at, int which);
    int which;
    bool needs_ideal, of_rays;
} measure;

/* Reads an expectation's "measure". */
const measure *read_measure(node *entry);

static inline bool expectation_needs_ideal(const expectation *rule)
{
    return rule->measure->needs_ideal || isfinite(rule->near_ideal);
}

#endif
