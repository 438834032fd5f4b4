/* Slow and plain answers for one triangle, which share no code or method with the library's. */
#ifndef TESTS_QUERY_REFERENCE_H
#define TESTS_QUERY_REFERENCE_H

#include "common/body_shape.h"

#include <stdbool.h>

static inline vec3d nearest_on_segment(vec3d p, vec3d a, vec3d b)
{
    vec3d edge = vec3d_sub(b, a);
    return vec3d_mix(a, b, fmin(fmax(vec3d_dot(vec3d_sub(p, a), edge) / vec3d_dot(edge, edge), 0), 1));
}

static inline vec3d normal_of(const vec3d face[3])
{
    return vec3d_unit(vec3d_cross(vec3d_sub(face[1], face[0]), vec3d_sub(face[2], face[0])));
}

static inline double distance_to_face(vec3d p, const vec3d face[3])
{
    vec3d normal = normal_of(face);
    double border = INFINITY;
    bool inside = true;
    for (int i = 0; i < 3; i++) {
        vec3d a = face[i], b = face[(i + 1) % 3];
        border = fmin(border, vec3d_distance(p, nearest_on_segment(p, a, b)));
        inside &= vec3d_dot(vec3d_cross(vec3d_sub(b, a), vec3d_sub(p, a)), normal) > 0;
    }
    return inside ? fabs(vec3d_dot(vec3d_sub(p, face[0]), normal)) : border;
}

static inline void face_in(rigid frame, const soup *faces, size_t triangle, vec3d face[3])
{
    rigid into = rigid_inverse(frame);
    for (size_t i = 0; i < 3; i++)
        face[i] = rigid_apply(into, soup_corner(faces, triangle, i));
}

/* The distance from the z axis between -half and half, moved by `at`, to a face. */
static inline double core_distance(double half, vec3d at, const vec3d face[3])
{
    vec3d low = {at.x, at.y, at.z - half}, high = {at.x, at.y, at.z + half}, normal = normal_of(face);
    double least = fmin(distance_to_face(low, face), distance_to_face(high, face));
    /* Elsewhere it is least where the core meets the plane, or passes a corner or the line of an edge. */
    double heights[7] = {at.z + vec3d_dot(vec3d_sub(face[0], at), normal) / normal.z};
    for (int i = 0; i < 3; i++) {
        vec3d a = vec3d_sub(face[i], at), edge = vec3d_sub(face[(i + 1) % 3], face[i]);
        heights[1 + i] = face[i].z;
        heights[4 + i] = face[i].z - edge.z * (a.x * edge.x + a.y * edge.y) / (edge.x * edge.x + edge.y * edge.y);
    }
    for (int i = 0; i < 7; i++)
        if (heights[i] > low.z && heights[i] < high.z)
            least = fmin(least, distance_to_face((vec3d){at.x, at.y, heights[i]}, face));
    return least;
}

/* The distance is convex in time: find its least value, then bisect before that. */
static inline double round_impact(double half, double radius, vec3d motion, const vec3d face[3])
{
    if (core_distance(half, (vec3d){0, 0, 0}, face) <= radius)
        return 0;
    double low = 0, high = 1;
    while (high - low > 1e-9) {
        double first = low + (high - low) * 0.45, second = low + (high - low) * 0.55;
        double before = core_distance(half, vec3d_scale(motion, first), face);
        double after = core_distance(half, vec3d_scale(motion, second), face);
        if (after <= radius || before < after)
            high = second;
        else
            low = first;
        if (after <= radius)
            break;
        if (fmin(before, after) - radius > (high - low) * vec3d_length(motion))
            return INFINITY;
    }
    if (core_distance(half, vec3d_scale(motion, high), face) > radius)
        return INFINITY;
    for (low = 0; high - low > 1e-9;) {
        double middle = (low + high) / 2;
        *(core_distance(half, vec3d_scale(motion, middle), face) <= radius ? &high : &low) = middle;
    }
    return high;
}

typedef struct interval {
    const body_shape *shape;
    const vec3d *face;
    vec3d motion;
    double grown, enter, leave;
} interval;

/* Narrows the time to when the shape and the face overlap along `axis`. */
static inline void try_axis(interval *time, vec3d axis)
{
    if (vec3d_length(axis) < 1e-12 || time->enter > time->leave)
        return;
    axis = vec3d_unit(axis);
    double a = vec3d_dot(axis, time->face[0]), b = vec3d_dot(axis, time->face[1]), c = vec3d_dot(axis, time->face[2]);
    double low = fmin(fmin(a, b), c) - body_shape_reach(time->shape, axis) - time->grown;
    double high = fmax(fmax(a, b), c) + body_shape_reach(time->shape, vec3d_scale(axis, -1)) + time->grown;
    double speed = vec3d_dot(axis, time->motion);
    if (speed == 0) {
        time->enter = low > 0 || high < 0 ? INFINITY : time->enter;
        return;
    }
    time->enter = fmax(time->enter, (speed > 0 ? low : high) / speed);
    time->leave = fmin(time->leave, (speed > 0 ? high : low) / speed);
}

static inline void try_edge(interval *time, vec3d edge)
{
    for (int i = 0; i < 3; i++)
        try_axis(time, vec3d_cross(edge, vec3d_sub(time->face[(i + 1) % 3], time->face[i])));
}

/* The cylinder's axes are those of a prism whose corners stick out by 2e-5 of the radius. */
enum { PRISM_SIDES = 512 };

/* The share of `motion` after which a shape at the origin, grown by `grown`, meets a face.
 * Infinity if it does not, and perhaps if that is after `limit`. */
static inline double reference_impact(const body_shape *shape, double grown, vec3d motion, double limit,
                                      const vec3d face[3])
{
    const body_def *def = &shape->def;
    interval time = {shape, face, motion, grown, 0, fmin(limit, 1)};
    try_axis(&time, normal_of(face));
    try_edge(&time, motion);
    if (time.enter > time.leave)
        return INFINITY;
    if (def->kind == BODY_SPHERE || def->kind == BODY_CAPSULE)
        return round_impact(def->kind == BODY_SPHERE ? 0 : def->length / 2, def->radius + grown, motion, face);
    if (def->kind == BODY_CYLINDER) {
        try_axis(&time, (vec3d){0, 0, 1});
        try_edge(&time, (vec3d){0, 0, 1});
        for (int i = 0; i < PRISM_SIDES / 2 && time.enter <= time.leave; i++) {
            /* Far apart in turn, so that a miss shows early. */
            double angle = 2 * M_PI * (i * 99 % (PRISM_SIDES / 2)) / PRISM_SIDES;
            vec3d out = {cos(angle), sin(angle), 0};
            try_axis(&time, out);
            try_edge(&time, out);
        }
    }
    for (size_t i = 0; i < shape->surface.triangle_count; i++) {
        vec3d side[3] = {soup_corner(&shape->surface, i, 0), soup_corner(&shape->surface, i, 1),
                         soup_corner(&shape->surface, i, 2)};
        try_axis(&time, normal_of(side));
        for (int j = 0; j < 3; j++)
            try_edge(&time, vec3d_sub(side[(j + 1) % 3], side[j]));
    }
    return time.enter <= time.leave ? time.enter : INFINITY;
}

#endif
