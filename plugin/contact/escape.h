/* What the contact rule asks of a shape. Everything is in the shape's own frame. */
#ifndef GM_CONTACT_ESCAPE_H
#define GM_CONTACT_ESCAPE_H

#include "contact/manifold.h"
#include "math/shape.h"
#include "math/triangle.h"

/* The shortest known way for the shape to get clear of each lane's triangle. A negative depth is a gap. */
typedef struct gm_escape {
    gm_wide3 axis;
    gm_wide depth;
    gm_mask by_face; /* the axis is the triangle's normal */
} gm_escape;

enum { GM_OUTLINE_SIDES = 128 };

/* The flat part of the shape that best faces a plane: a polygon, a disc, a line or a point. */
typedef struct gm_outline {
    vec3s centre, s, t, normal; /* a unit frame whose normal points into the shape */
    float half_s, half_t;       /* contact points stay inside this rectangle */
    float radius;               /* of a disc, or 0 */
    float merge;                /* an edge that crosses it in less than this length gives one point */
    int side_count;
    struct {
        float s, t, limit;
    } sides[GM_OUTLINE_SIDES];
} gm_outline;

typedef struct gm_shape_rules {
    /* Improves the `lanes` of `best`, which holds the faces' own escapes, to the shortest of all. */
    void (*escape)(const gm_shape *shape, const gm_wide_triangle *faces, unsigned lanes, gm_escape *best);

    /* Adds the points by which the shape would stand on the plane at height `top` along the candidates' normal. */
    void (*corners)(const gm_shape *shape, float top, gm_candidates *corners);

    void (*outline)(const gm_shape *shape, vec3s up, float smooth, gm_outline *outline);
} gm_shape_rules;

extern const gm_shape_rules GM_KERNEL(gm_sphere_rules), GM_KERNEL(gm_capsule_rules), GM_KERNEL(gm_box_rules),
    GM_KERNEL(gm_cylinder_rules), GM_KERNEL(gm_hull_rules);

GM_INLINE gm_wide gm_against(gm_wide direction, float size) { return gm_negate_if(direction > 0, gm_splat(size)); }

GM_INLINE vec3s gm_hull_vertex(const gm_hull *hull, int i)
{
    return gm_vec(hull->x[i], hull->x[hull->stride + (size_t)i], hull->x[2 * hull->stride + (size_t)i]);
}

GM_INLINE gm_wide3 gm_lowest_of_hull(const gm_hull *hull, gm_wide3 up)
{
    gm_wide3 lowest = gm_splat3(gm_hull_vertex(hull, 0));
    gm_wide least = gm_dot(up, lowest);
    for (int i = 1; i < hull->count; i++) {
        gm_wide3 vertex = gm_splat3(gm_hull_vertex(hull, i));
        gm_wide height = gm_dot(up, vertex);
        lowest = gm_select3(height < least, vertex, lowest);
        least = gm_min(least, height);
    }
    return lowest;
}

/* The shape's lowest point along each lane's unit direction. */
GM_INLINE gm_wide3 gm_lowest(const gm_shape *shape, gm_wide3 up)
{
    if (shape->kind == GM_SHAPE_HULL)
        return gm_lowest_of_hull(&shape->hull, up);
    if (shape->kind == GM_SHAPE_BOX)
        return (gm_wide3){gm_against(up.x, shape->half.x), gm_against(up.y, shape->half.y),
                          gm_against(up.z, shape->half.z)};
    if (shape->kind == GM_SHAPE_CYLINDER) {
        gm_wide to_rim = -shape->radius / gm_sqrt(up.x * up.x + up.y * up.y + GM_TINY);
        return (gm_wide3){up.x * to_rim, up.y * to_rim, gm_against(up.z, shape->half_length)};
    }
    gm_wide3 lowest = gm_scale(up, gm_splat(-shape->radius));
    lowest.z += gm_against(up.z, shape->half_length);
    return lowest;
}

/* The escape along each face's unit `normal`, on the side that the shape's middle is on. */
GM_INLINE gm_escape gm_face_escape(const gm_shape *shape, gm_wide_triangle faces, gm_wide3 normal, gm_wide3 *lowest)
{
    gm_wide3 up = gm_negate3_if(gm_dot(normal, gm_sub(gm_splat3(shape->inside), faces.a)) < 0, normal);
    *lowest = gm_lowest(shape, up);
    return (gm_escape){up, gm_triangle_top(faces, up) - gm_dot(up, *lowest), gm_mask_of(GM_ALL_LANES)};
}

/* A point of the shape at `height` along `up`: on the way from its lowest point to its middle. */
GM_INLINE gm_wide3 gm_crossing(const gm_shape *shape, gm_wide3 up, gm_wide height, gm_wide3 lowest)
{
    gm_wide3 way = gm_sub(gm_splat3(shape->inside), lowest);
    return gm_along(lowest, way, gm_clamp((height - gm_dot(up, lowest)) / gm_dot(up, way), 0, 1));
}

GM_INLINE void gm_take_escape(gm_escape *best, gm_mask take, gm_wide3 axis, gm_wide depth)
{
    best->axis = gm_select3(take, axis, best->axis);
    best->depth = gm_select(take, depth, best->depth);
    best->by_face &= ~take;
}

/* A sphere's shortest escape is away from each face's closest point. */
GM_INLINE gm_escape gm_sphere_escape(float radius, gm_wide_triangle faces, gm_wide3 normal)
{
    gm_wide3 closest = gm_closest_on_border(faces);
    gm_wide to_border = gm_dot(closest, closest), squared = gm_dot(normal, normal) + GM_TINY,
            height = -gm_dot(normal, faces.a);
    gm_wide3 aside = gm_cross(closest, normal);
    gm_mask by_face = gm_over_triangle(faces, normal, gm_splat3(gm_vec(0, 0, 0))) |
                      (gm_dot(aside, aside) <= squared * (GM_ROUND_SLOPE * GM_ROUND_SLOPE * radius * radius));
    gm_wide per_length = 1 / gm_sqrt(gm_select(by_face, squared, to_border + GM_TINY));
    return (gm_escape){
        gm_scale(gm_select3(by_face, normal, closest), gm_negate_if(~by_face | (height < 0), per_length)),
        radius - gm_select(by_face, gm_abs(height), to_border) * per_length, by_face};
}

/* Takes `other` where it is shorter by more than rounding, but keeps a face's normal that it hardly differs from. */
GM_INLINE void gm_prefer_face(const gm_shape *shape, gm_escape *face, const gm_escape *other)
{
    float rounding = GM_ROUNDING * (shape->half.x + shape->half.y + shape->half.z);
    gm_wide3 turn = gm_sub(other->axis, face->axis);
    gm_mask shorter = other->depth + rounding < face->depth;
    gm_mask same_way = face->by_face & (gm_dot(turn, turn) < GM_ROUND_SLOPE * GM_ROUND_SLOPE);
    gm_take_escape(face, shorter & ~same_way, other->axis, other->depth);
    face->depth = gm_select(shorter, other->depth, face->depth);
}

GM_INLINE gm_escape gm_no_escape(void)
{
    return (gm_escape){gm_splat3(gm_vec(0, 0, 1)), gm_splat(INFINITY), gm_mask_of(0)};
}

/* Tries an axis both ways. The triangle spans `low` to `high` along it and the shape -reach to reach, all times
 * `length`, which is the axis's own. */
GM_INLINE void gm_try_axis(gm_escape *best, gm_wide3 axis, gm_wide length, gm_wide low, gm_wide high, gm_wide reach)
{
    gm_wide per_length = 1 / length, depth = (gm_min(high, -low) + reach) * per_length;
    gm_take_escape(best, (length > GM_TINY_LENGTH) & (depth < best->depth),
                   gm_scale(axis, gm_negate_if(-low < high, per_length)), depth);
}

/* Tries a direction square to z, for a shape that is round about z. */
GM_INLINE void gm_try_radial_axis(gm_escape *best, gm_wide_triangle t, gm_wide x, gm_wide y, float radius)
{
    gm_wide a = x * t.a.x + y * t.a.y, b = x * t.b.x + y * t.b.y, c = x * t.c.x + y * t.c.y;
    gm_wide length = gm_sqrt(x * x + y * y);
    gm_try_axis(best, (gm_wide3){x, y, gm_splat(0)}, length, gm_min3(a, b, c), gm_max3(a, b, c), length * radius);
}

/* Tries the three directions square to both z and an edge. */
GM_INLINE void gm_try_side_axes(gm_escape *best, gm_wide_triangle t, float radius)
{
    gm_try_radial_axis(best, t, t.a.y - t.b.y, t.b.x - t.a.x, radius);
    gm_try_radial_axis(best, t, t.b.y - t.c.y, t.c.x - t.b.x, radius);
    gm_try_radial_axis(best, t, t.c.y - t.a.y, t.a.x - t.c.x, radius);
}

/* Adds `position` if it is not above `top`. There must be room. */
GM_INLINE void gm_add_corner(gm_candidates *corners, vec3s position, float top)
{
    float depth = top - glms_vec3_dot(corners->normal, position);
    corners->points[corners->count] = (gm_point){position, depth, 0, 0};
    corners->count += depth >= 0;
}

/* Sets the outline's sides to its rectangle, grown by `margin`. */
GM_INLINE void gm_outline_rectangle(gm_outline *outline, float half_s, float half_t, float margin)
{
    outline->half_s = half_s;
    outline->half_t = half_t;
    outline->radius = outline->merge = 0;
    outline->side_count = 4;
    for (int i = 0; i < 4; i++) {
        float sign = i % 2 ? -1.0f : 1.0f;
        outline->sides[i].s = i < 2 ? sign : 0;
        outline->sides[i].t = i < 2 ? 0 : sign;
        outline->sides[i].limit = (i < 2 ? half_s : half_t) + margin;
    }
}

/* A unit vector square to a unit one (Duff and others, 2017). */
GM_INLINE vec3s gm_square_to(vec3s v)
{
    float sign = v.z < 0 ? -1.0f : 1.0f, k = -1 / (sign + v.z);
    return gm_vec(v.x * v.y * k, sign + v.y * v.y * k, -v.y);
}

/* A round shape stands on its end when its axis is within 45 degrees of `up`, and otherwise on its side. */
GM_INLINE bool gm_stands_on_end(vec3s up) { return up.z * up.z > 0.5f; }

/* The line from -half to half along `s` on which a surface of this radius of curvature touches. */
GM_INLINE void gm_outline_line(gm_outline *outline, vec3s centre, vec3s normal, vec3s s, float half,
                               float curvature_radius, float smooth)
{
    /* Within this distance of the line, the surface has risen by a sixteenth of the smooth length. */
    float margin = gm_maxf(sqrtf(curvature_radius * smooth / 8), smooth);
    outline->centre = centre;
    outline->normal = normal;
    outline->s = s;
    outline->t = glms_vec3_cross(normal, s);
    gm_outline_rectangle(outline, half, 0, margin);
    outline->merge = 8 * margin;
}

#endif
