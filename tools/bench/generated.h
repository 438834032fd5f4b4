/* The benchmark's own meshes: the inputs that are hard for a grid or a tree, and a prop. */
#ifndef TOOLS_BENCH_GENERATED_H
#define TOOLS_BENCH_GENERATED_H

#include "bench/world.h"

typedef struct hard_world {
    const char *name;
    void (*generate)(world *level);
} hard_world;

enum { HARD_WORLD_COUNT = 10 };

extern const hard_world HARD_WORLDS[HARD_WORLD_COUNT];

/* A ring 0.6 m across, of 1,024 faces. */
void soup_add_tyre(soup *mesh);

#endif
