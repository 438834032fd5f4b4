/* Mesh bodies that bring their own ground: the cases that are hard for a collider of two meshes. */
#ifndef TOOLS_BENCH_PAIRS_H
#define TOOLS_BENCH_PAIRS_H

#include "common/body_shape.h"
#include "common/random.h"

typedef struct mesh_pair {
    const char *ground_name;
    void (*add_ground)(soup *mesh);
    void (*add_body)(soup *mesh);
    rigid (*draw_pose)(const body_shape *body, rng *random);
    size_t pose_count;
} mesh_pair;

extern const mesh_pair RESTING_PAIR, NESTED_PAIR, OVERLAPPING_PAIR, FINE_BODY_PAIR, FINE_GROUND_PAIR;

#endif
