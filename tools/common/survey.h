/* The tools' own view of a mesh, in double precision and shared with no engine. It finds places for bodies,
 * and judges whether one went through a face. */
#ifndef TOOLS_COMMON_SURVEY_H
#define TOOLS_COMMON_SURVEY_H

#include "common/soup.h"

typedef struct survey survey;

/* Borrows `mesh`, which needs at least one triangle. */
survey *survey_create(const soup *mesh);
void survey_destroy(survey *map);

/* Gets a face's corners, relative to the search's origin, and returns true to end the search. */
typedef bool face_visitor(const vec3d corners[3], void *user);

/* Visits at least the faces in a box about `origin`, and returns whether the visitor ended the search. */
bool survey_search(const survey *map, vec3d origin, vec3d low, vec3d high, face_visitor *visit, void *user);

/* Whether the straight path between two points passes through a face. */
bool survey_crosses(const survey *map, vec3d from, vec3d to);

/* Twice the area long. */
static inline vec3d face_normal(const vec3d corners[3])
{
    return vec3d_cross(vec3d_sub(corners[1], corners[0]), vec3d_sub(corners[2], corners[0]));
}

#endif
