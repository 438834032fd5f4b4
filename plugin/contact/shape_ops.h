/* What the contact rule asks of each kind of shape. All is in the shape's own frame, and "up" points from the mesh to
 * the shape. */
#ifndef GM_CONTACT_SHAPE_OPS_H
#define GM_CONTACT_SHAPE_OPS_H

#include "contact/manifold.h"
#include "contact/penetration.h"

enum { GM_SUPPORTING_SIDES = 128 };

/* The flat part of a shape that best faces down: a polygon, a disc, a line or a point. Mesh edges are clipped to it. */
typedef struct gm_supporting_face {
    vec3s centre, s, t, normal; /* a unit frame whose normal points into the shape */
    float half_s, half_t;       /* contact points stay inside this rectangle */
    float radius;               /* of a disc, or 0 */
    float merge;                /* an edge that crosses it in less than this length gives one point */
    int side_count;
    struct {
        float s, t, limit; /* the inside is where a point's dot product with (s, t) is at most `limit` */
    } sides[GM_SUPPORTING_SIDES];
} gm_supporting_face;

typedef struct gm_shape_ops {
    /* `best` comes in with the faces' normals. Its `lanes` leave with the axis of least penetration. */
    void (*find_axis)(const gm_convex *shape, const gm_wide_triangle *faces, unsigned lanes, gm_penetration *best);

    /* Adds the points by which the shape would stand on a plane at height `top` along the buffer's normal. */
    void (*support_points)(const gm_convex *shape, float top, gm_point_buffer *points);

    void (*supporting_face)(const gm_convex *shape, vec3s up, float smooth, gm_supporting_face *face);
} gm_shape_ops;

extern const gm_shape_ops GM_KERNEL(gm_sphere_ops), GM_KERNEL(gm_capsule_ops), GM_KERNEL(gm_box_ops),
    GM_KERNEL(gm_cylinder_ops), GM_KERNEL(gm_hull_ops);

/* Adds `position` if it is not above `top`. */
GM_INLINE void gm_add_support_point(gm_point_buffer *points, vec3s position, float top)
{
    GM_ASSERT(points->count < GM_POINT_BUFFER_SIZE);
    float depth = top - glms_vec3_dot(points->normal, position);
    points->points[points->count] = (gm_contact_point){.position = position, .depth = depth};
    points->count += depth >= 0;
}

/* Makes it a rectangle, whose sides clip `margin` farther out. */
GM_INLINE void gm_set_rectangle(gm_supporting_face *face, float half_s, float half_t, float margin)
{
    face->half_s = half_s;
    face->half_t = half_t;
    face->radius = face->merge = 0;
    face->side_count = 4;
    for (int i = 0; i < 4; i++) {
        float sign = i % 2 ? -1.0f : 1.0f;
        face->sides[i].s = i < 2 ? sign : 0;
        face->sides[i].t = i < 2 ? 0 : sign;
        face->sides[i].limit = (i < 2 ? half_s : half_t) + margin;
    }
}

/* A round shape stands on its end when its axis is within 45 degrees of `up`, and otherwise on its side. */
GM_INLINE bool gm_stands_on_end(vec3s up) { return up.z * up.z > 0.5f; }

/* Makes it the line from -half to half along `s` on which a curved surface touches. The line gets a little width, or
 * an edge that runs along it would be clipped away by rounding. */
GM_INLINE void gm_set_line(gm_supporting_face *face, vec3s centre, vec3s normal, vec3s s, float half,
                           float curvature_radius, float smooth)
{
    /* Within this distance of the line, the surface has risen by a sixteenth of the smooth length. */
    float margin = gm_maxf(sqrtf(curvature_radius * smooth / 8), smooth);
    face->centre = centre;
    face->normal = normal;
    face->s = s;
    face->t = glms_vec3_cross(normal, s);
    gm_set_rectangle(face, half, 0, margin);
    face->merge = 8 * margin;
}

#endif
