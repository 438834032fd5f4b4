/* What the two sources of contact points share: the shape's support points, and the mesh's edges. */
#ifndef GM_CONTACT_POINTS_H
#define GM_CONTACT_POINTS_H

#include "contact/contact_query.h"

/* The highest covered face that a line along the contact normal meets. */
typedef struct gm_surface_sample {
    float score;
    float height;  /* above the contact plane; minus infinity if there is no face */
    uint32_t face; /* or GM_NO_FACE */
} gm_surface_sample;

/* Looks along the normal from each place. True if every one has a face at the plane's height. */
bool GM_KERNEL(gm_sample_surface)(const gm_contact_query *query, const gm_contact_plane *plane,
                                  const gm_contact_point *places, int count, gm_surface_sample *samples);

/* Clips the covered faces' edges to the supporting face, adds their ends, and reduces. Flat edges are left out. True if
 * any edge crosses the supporting face, at whatever height. */
bool GM_KERNEL(gm_add_edge_points)(const gm_contact_query *query, const gm_contact_plane *plane,
                                   const gm_supporting_face *supporting, gm_point_buffer *points);

typedef enum gm_point_class {
    GM_ON_CREASE, /* part way along an active edge */
    GM_ON_CORNER, /* at an end of one */
    GM_ON_SEAM,   /* the edge is there only because of how the surface was cut */
    GM_ON_JOINT   /* so is the place: the surface runs straight on through it */
} gm_point_class;

/* For a `point` on the edge that starts at corner `from` of a near face. */
gm_point_class GM_KERNEL(gm_classify_point)(const gm_contact_query *query, const gm_contact_plane *plane, vec3s point,
                                            int row, int from);

typedef struct gm_triangle2 {
    gm_wide s[3], t[3];
} gm_triangle2;

GM_INLINE gm_triangle2 gm_project_triangle(gm_wide_triangle faces, vec3s s, vec3s t)
{
    gm_wide3 wide_s = gm_splat3(s), wide_t = gm_splat3(t);
    return (gm_triangle2){{gm_dot(wide_s, faces.a), gm_dot(wide_s, faces.b), gm_dot(wide_s, faces.c)},
                          {gm_dot(wide_t, faces.a), gm_dot(wide_t, faces.b), gm_dot(wide_t, faces.c)}};
}

#endif
