/* Convex polygons and polytopes that are cut down by one half-space at a time. */
#ifndef GM_MATH_POLYTOPE_H
#define GM_MATH_POLYTOPE_H

#include "math/vector.h"

#include <stdint.h>

GM_INLINE double gm_plane_height(gm_plane plane, gm_dvec point) { return gm_ddot(plane.normal, point) - plane.offset; }

enum { GM_POLYGON_CORNERS = 12 };

/* A convex polygon. One that would need more corners loses a sliver. */
typedef struct gm_polygon {
    int count;
    gm_dvec corners[GM_POLYGON_CORNERS];
} gm_polygon;

GM_INLINE gm_polygon gm_polygon_of(const gm_dvec triangle[3])
{
    gm_polygon polygon;
    polygon.count = 3;
    for (int i = 0; i < 3; i++)
        polygon.corners[i] = triangle[i];
    return polygon;
}

/* Removes what is in front of a plane (Sutherland and Hodgman). */
void gm_polygon_clip(gm_polygon *polygon, gm_plane plane);

enum { GM_CLIP_PLANES = 64, GM_CLIP_VERTICES = 2 * GM_CLIP_PLANES };

/* Each vertex lies on exactly three planes, so two vertices that share two are joined by an edge. Where more planes
 * meet, there are several vertices in one place. */
typedef struct gm_clipped_polytope {
    int plane_count, vertex_count;
    gm_plane planes[GM_CLIP_PLANES]; /* unit normals that point out */
    struct gm_clip_vertex {
        gm_dvec point;
        uint64_t planes; /* a bit for each */
    } vertices[GM_CLIP_VERTICES];
} gm_clipped_polytope;

void gm_polytope_from_box(gm_clipped_polytope *polytope, gm_dvec low, gm_dvec high);

/* Removes what is more than `slack` in front of a plane. False if there is no room, after which it must not be used. */
bool gm_polytope_clip(gm_clipped_polytope *polytope, gm_plane plane, double slack);

/* Whether part of a triangle is more than `slack` inside every plane. */
bool gm_polytope_is_entered(const gm_clipped_polytope *polytope, const gm_dvec triangle[3], double slack);

#endif
