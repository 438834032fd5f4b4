/* Penetration axes of a shape against one triangle in each lane, all in the shape's own frame. */
#ifndef GM_CONTACT_PENETRATION_H
#define GM_CONTACT_PENETRATION_H

#include "math/convex.h"
#include "math/triangle.h"

/* Moving the shape by `depth` along the unit `axis` separates it from the triangle. A negative depth is a gap. */
typedef struct gm_penetration {
    gm_wide3 axis;
    gm_wide depth;
    gm_mask by_face; /* the axis is the triangle's normal */
} gm_penetration;

/* The shape's lowest point along each lane's unit direction. */
GM_INLINE gm_wide3 gm_lowest(const gm_convex *shape, gm_wide3 up)
{
    return gm_wide_support(shape, (gm_wide3){-up.x, -up.y, -up.z});
}

/* The penetration along each face's unit `normal`, on the side that the shape's centre is on. */
GM_INLINE gm_penetration gm_face_penetration(const gm_convex *shape, gm_wide_triangle faces, gm_wide3 normal,
                                             gm_wide3 *lowest)
{
    gm_wide3 up = gm_negate3_if(gm_dot(normal, gm_sub(gm_splat3(shape->centre), faces.a)) < 0, normal);
    *lowest = gm_lowest(shape, up);
    return (gm_penetration){up, gm_triangle_top(faces, up) - gm_dot(up, *lowest), gm_mask_of(GM_ALL_LANES)};
}

/* Where the segment from the shape's lowest point to its centre passes the plane at `height` along `up`. */
GM_INLINE gm_wide3 gm_pierce_point(const gm_convex *shape, gm_wide3 up, gm_wide height, gm_wide3 lowest)
{
    gm_wide3 way = gm_sub(gm_splat3(shape->centre), lowest);
    return gm_along(lowest, way, gm_clamp((height - gm_dot(up, lowest)) / gm_dot(up, way), 0, 1));
}

GM_INLINE void gm_take_axis(gm_penetration *best, gm_mask take, gm_wide3 axis, gm_wide depth)
{
    best->axis = gm_select3(take, axis, best->axis);
    best->depth = gm_select(take, depth, best->depth);
    best->by_face &= ~take;
}

GM_INLINE float gm_depth_rounding(const gm_convex *shape)
{
    vec3s half = gm_half_sides(shape);
    return GM_ROUNDING * (half.x + half.y + half.z);
}

/* Takes `other` where it is shallower by more than rounding. A face's normal stays if `other` hardly differs from it
 * in direction and in depth, or a resting body's normal would flicker between the two. */
GM_INLINE void gm_prefer_face(const gm_convex *shape, gm_penetration *face, const gm_penetration *other)
{
    float rounding = gm_depth_rounding(shape);
    gm_wide3 turn = gm_sub(other->axis, face->axis);
    gm_mask shorter = other->depth + rounding < face->depth;
    float unfelt = gm_minf(GM_SMOOTH_LENGTH, rounding * (GM_SMOOTH_FRACTION / GM_ROUNDING));
    gm_mask same_way = face->by_face & (gm_dot(turn, turn) < GM_ANGLE_TOLERANCE * GM_ANGLE_TOLERANCE) &
                       (face->depth - other->depth < unfelt);
    gm_take_axis(face, shorter & ~same_way, other->axis, other->depth);
    face->depth = gm_select(shorter, other->depth, face->depth);
}

GM_INLINE gm_penetration gm_no_axis(void)
{
    return (gm_penetration){gm_splat3(gm_vec(0, 0, 1)), gm_splat(INFINITY), gm_mask_of(0)};
}

/* One step of the separating axis test, which tries an axis both ways. The triangle spans `low` to `high` along it and
 * the shape -reach to reach, all times `length`, which is the axis's own. */
GM_INLINE void gm_try_axis(gm_penetration *best, gm_wide3 axis, gm_wide length, gm_wide low, gm_wide high,
                           gm_wide reach)
{
    gm_wide per_length = 1 / length, depth = (gm_min(high, -low) + reach) * per_length;
    gm_take_axis(best, (length > GM_TINY_LENGTH) & (depth < best->depth),
                 gm_scale(axis, gm_negate_if(-low < high, per_length)), depth);
}

/* Tries a direction perpendicular to z, for a shape that is round about z. */
GM_INLINE void gm_try_radial_axis(gm_penetration *best, gm_wide_triangle t, gm_wide x, gm_wide y, float radius)
{
    gm_wide a = x * t.a.x + y * t.a.y, b = x * t.b.x + y * t.b.y, c = x * t.c.x + y * t.c.y;
    gm_wide length = gm_sqrt(x * x + y * y);
    gm_try_axis(best, (gm_wide3){x, y, gm_splat(0)}, length, gm_min3(a, b, c), gm_max3(a, b, c), length * radius);
}

/* Tries the three directions perpendicular to both z and an edge. */
GM_INLINE void gm_try_side_axes(gm_penetration *best, gm_wide_triangle t, float radius)
{
    gm_try_radial_axis(best, t, t.a.y - t.b.y, t.b.x - t.a.x, radius);
    gm_try_radial_axis(best, t, t.b.y - t.c.y, t.c.x - t.b.x, radius);
    gm_try_radial_axis(best, t, t.c.y - t.a.y, t.a.x - t.c.x, radius);
}

#endif
