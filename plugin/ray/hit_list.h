/* All the hits of a ray, nearest first. Where several faces meet or overlap at one place, that is one hit. */
#ifndef GM_RAY_HIT_LIST_H
#define GM_RAY_HIT_LIST_H

#include "ray/exact_test.h"

enum { GM_HIT_LIST_SIZE = 32 };

/* The list has a fixed size, so a ray with many hits is walked in rounds, each resuming after the last hit so far. */
typedef struct gm_hit_list {
    gm_face_hit items[GM_HIT_LIST_SIZE + 1];
    int count, capacity;
    bool resumes, filled; /* `filled`: it was full at some time, so farther hits may have been dropped */
    gm_face_hit after;    /* the previous round's last, if this one resumes */
} gm_hit_list;

/* Adds a hit, merging it with one at the same place and dropping the farthest if the list is full. */
void gm_hit_list_add(gm_hit_list *list, const gm_mesh *mesh, const gm_line *line, const gm_face_hit *hit);

#endif
