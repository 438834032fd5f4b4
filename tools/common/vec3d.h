/* Vectors and rigid motions in double precision, which cglm lacks. */
#ifndef TOOLS_COMMON_VEC3D_H
#define TOOLS_COMMON_VEC3D_H

#include <math.h>

typedef struct vec3d {
    double x, y, z;
} vec3d;

/* From the first three numbers of any array: double, float or dReal. */
#define VEC3D(array) ((vec3d){(array)[0], (array)[1], (array)[2]})

static inline vec3d vec3d_add(vec3d a, vec3d b) { return (vec3d){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline vec3d vec3d_sub(vec3d a, vec3d b) { return (vec3d){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline vec3d vec3d_scale(vec3d a, double s) { return (vec3d){a.x * s, a.y * s, a.z * s}; }
static inline vec3d vec3d_step(vec3d from, vec3d along, double s) { return vec3d_add(from, vec3d_scale(along, s)); }
static inline vec3d vec3d_mix(vec3d a, vec3d b, double t) { return vec3d_step(a, vec3d_sub(b, a), t); }
static inline double vec3d_dot(vec3d a, vec3d b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double vec3d_length(vec3d a) { return sqrt(vec3d_dot(a, a)); }
static inline double vec3d_distance(vec3d a, vec3d b) { return vec3d_length(vec3d_sub(a, b)); }

static inline vec3d vec3d_cross(vec3d a, vec3d b)
{
    return (vec3d){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* Zero stays zero. */
static inline vec3d vec3d_unit(vec3d a)
{
    double length = vec3d_length(a);
    return length > 0 ? (vec3d){a.x / length, a.y / length, a.z / length} : a;
}

/* Orders by x, then y, then z, as qsort wants. */
static inline int vec3d_compare(vec3d a, vec3d b)
{
    double difference = a.x != b.x ? a.x - b.x : a.y != b.y ? a.y - b.y : a.z - b.z;
    return (difference > 0) - (difference < 0);
}

/* A unit quaternion. */
typedef struct quatd {
    double w;
    vec3d v;
} quatd;

#define QUATD_IDENTITY ((quatd){1, {0, 0, 0}})

/* From w, x, y, z: ODE's order. */
#define QUATD(array) ((quatd){(array)[0], {(array)[1], (array)[2], (array)[3]}})

static inline quatd quatd_about(vec3d axis, double radians)
{
    return (quatd){cos(radians / 2), vec3d_scale(vec3d_unit(axis), sin(radians / 2))};
}

static inline quatd quatd_inverse(quatd q) { return (quatd){q.w, vec3d_scale(q.v, -1)}; }

/* Turns by `first`, then by `second`. */
static inline quatd quatd_then(quatd first, quatd second)
{
    vec3d v = vec3d_step(vec3d_step(vec3d_cross(second.v, first.v), first.v, second.w), second.v, first.w);
    return (quatd){first.w * second.w - vec3d_dot(first.v, second.v), v};
}

static inline vec3d quatd_turn(quatd q, vec3d a)
{
    vec3d twice = vec3d_scale(vec3d_cross(q.v, a), 2);
    return vec3d_add(vec3d_step(a, twice, q.w), vec3d_cross(q.v, twice));
}

/* A rotation, then a translation. */
typedef struct rigid {
    vec3d position;
    quatd rotation;
} rigid;

static inline vec3d rigid_apply(rigid pose, vec3d a) { return vec3d_add(quatd_turn(pose.rotation, a), pose.position); }

static inline rigid rigid_inverse(rigid pose)
{
    quatd back = quatd_inverse(pose.rotation);
    return (rigid){vec3d_scale(quatd_turn(back, pose.position), -1), back};
}

static inline rigid rigid_then(rigid first, rigid second)
{
    return (rigid){rigid_apply(second, first.position), quatd_then(first.rotation, second.rotation)};
}

#endif
