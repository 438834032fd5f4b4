/* What the two sources of contact points share. Until a cluster is written, a point's face is a near face's number. */
#ifndef GM_CONTACT_POINTS_H
#define GM_CONTACT_POINTS_H

#include "contact/touch.h"

/* The highest face under a plane at some place. */
typedef struct gm_anchor {
    float score, height;
    int face; /* -1 if there is none */
} gm_anchor;

/* Looks along the normal from each place. True if every one has a face at the plane's height. */
bool GM_KERNEL(gm_find_anchors)(const gm_touch *touch, const gm_plane *plane, const gm_point *places, int count,
                                gm_anchor *anchors);

/* Adds the ends of the real edges under the outline, and reduces. True if any edge crosses it, at whatever height. */
bool GM_KERNEL(gm_add_edge_points)(const gm_touch *touch, const gm_plane *plane, const gm_outline *outline,
                                   gm_candidates *points);

typedef enum gm_verdict {
    GM_ON_CREASE, /* part way along a real edge */
    GM_ON_CORNER, /* at an end of one */
    GM_ON_SEAM,   /* the edge is there only because of how the surface was cut */
    GM_ON_JOINT   /* so is the place: the surface runs straight on through it */
} gm_verdict;

/* Judges `point`, which is on the edge that starts at corner `from` of a near face. */
gm_verdict GM_KERNEL(gm_judge_point)(const gm_touch *touch, const gm_plane *plane, vec3s point, int face, int from);

typedef struct gm_flat_triangle {
    gm_wide s[3], t[3];
} gm_flat_triangle;

GM_INLINE gm_flat_triangle gm_flatten(gm_wide_triangle faces, vec3s s, vec3s t)
{
    gm_wide3 wide_s = gm_splat3(s), wide_t = gm_splat3(t);
    return (gm_flat_triangle){{gm_dot(wide_s, faces.a), gm_dot(wide_s, faces.b), gm_dot(wide_s, faces.c)},
                              {gm_dot(wide_t, faces.a), gm_dot(wide_t, faces.b), gm_dot(wide_t, faces.c)}};
}

#endif
