#include "common/lower.h"

enum { MAX_PIVOTS = 60 };

typedef struct descent {
    const body_shape *shape;
    double margin; /* the body is the shape, grown by this much all round */
    quatd rotation;
    double size, lowest;  /* the diagonal of the body's bounds, and their floor */
    double height;        /* of the first touch so far, relative to the start */
    vec3d slope, nearest; /* the normal there, and the body's farthest point against it */
} descent;

static vec3d farthest_in_own_frame(const body_shape *shape, vec3d direction)
{
    const body_def *def = &shape->def;
    if (shape->surface.vertex_count == 0) {
        vec3d outward = {direction.x, direction.y, def->kind == BODY_CYLINDER ? 0 : direction.z};
        vec3d end = {0, 0, def->kind == BODY_SPHERE ? 0 : copysign(def->length / 2, direction.z)};
        return vec3d_step(end, vec3d_unit(outward), def->radius);
    }
    vec3d best = VEC3D(shape->surface.vertices[0]);
    for (size_t i = 1; i < shape->surface.vertex_count; i++)
        if (vec3d_dot(VEC3D(shape->surface.vertices[i]), direction) > vec3d_dot(best, direction))
            best = VEC3D(shape->surface.vertices[i]);
    return best;
}

static vec3d farthest(const descent *drop, vec3d direction)
{
    vec3d own = quatd_turn(quatd_inverse(drop->rotation), direction);
    vec3d point = quatd_turn(drop->rotation, farthest_in_own_frame(drop->shape, own));
    return drop->margin > 0 ? vec3d_step(point, vec3d_unit(direction), drop->margin) : point;
}

static vec3d farthest_corner(const vec3d corners[3], vec3d direction)
{
    vec3d best = corners[0];
    for (int i = 1; i < 3; i++)
        if (vec3d_dot(corners[i], direction) > vec3d_dot(best, direction))
            best = corners[i];
    return best;
}

/* The weights of three points that blend, seen from above, into `point`. */
static void weights_from_above(const vec3d basis[3], vec3d point, double weights[3])
{
    double area = face_normal(basis).z;
    for (int i = 0; i < 3; i++)
        weights[i] = face_normal((vec3d[]){point, basis[(i + 1) % 3], basis[(i + 2) % 3]}).z / area;
}

/* How far up (or down, with `up` = -1) the body can go and still touch a face; hugely negative if it passes
 * beside it. That is the top of their Minkowski difference over the origin, found by the simplex method from
 * three points far below. `slope` gets the normal there. */
static double last_touch(const descent *drop, const vec3d corners[3], double up, vec3d *slope)
{
    double size = drop->size, deep = -1e6 * size, height = deep;
    vec3d basis[3] = {{size, 0.1 * size, deep}, {-0.6 * size, size, deep}, {-0.7 * size, -size, deep}};
    for (int pivot = 0; pivot < MAX_PIVOTS; pivot++) {
        double now[3], next[3];
        weights_from_above(basis, (vec3d){0, 0, 0}, now);
        height = now[0] * basis[0].z + now[1] * basis[1].z + now[2] * basis[2].z;
        *slope = face_normal(basis);
        vec3d toward = {slope->x, slope->y, up * slope->z};
        vec3d point = vec3d_sub(farthest_corner(corners, toward), farthest(drop, vec3d_scale(toward, -1)));
        point.z *= up;
        if (!(vec3d_dot(*slope, point) / slope->z > height + 2e-5 * size))
            break;
        weights_from_above(basis, point, next);
        int leaving = 0;
        for (int i = 1; i < 3; i++)
            if (next[i] > 0 && (next[leaving] <= 0 || now[i] * next[leaving] < now[leaving] * next[i]))
                leaving = i;
        basis[leaving] = point;
    }
    return height;
}

static bool blocks_start(const vec3d corners[3], void *user)
{
    descent *drop = user;
    /* Two planes bound how high this face can stop the body, which rules most faces out. */
    double sloped = vec3d_dot(drop->slope, vec3d_sub(farthest_corner(corners, drop->slope), drop->nearest));
    double bound = fmin(sloped / drop->slope.z, farthest_corner(corners, (vec3d){0, 0, 1}).z - drop->lowest);
    if (bound <= drop->height + 1e-4 * drop->size)
        return false;
    vec3d slope;
    double height = last_touch(drop, corners, 1, &slope);
    if (height >= 0)
        return last_touch(drop, corners, -1, &slope) >= 0;
    if (height > drop->height && slope.z > 0) {
        drop->height = height;
        drop->slope = slope;
        drop->nearest = farthest(drop, vec3d_scale(slope, -1));
    }
    return false;
}

static vec3d bounds_corner(const descent *drop, double sign)
{
    return (vec3d){farthest(drop, (vec3d){sign, 0, 0}).x, farthest(drop, (vec3d){0, sign, 0}).y,
                   farthest(drop, (vec3d){0, 0, sign}).z};
}

static bool fall_with_margin(const survey *map, const body_shape *shape, double margin, rigid pose, double limit,
                             double *fall)
{
    descent drop = {.shape = shape, .margin = margin, .rotation = pose.rotation, .height = -limit, .slope = {0, 0, 1}};
    vec3d low = bounds_corner(&drop, -1), high = bounds_corner(&drop, 1);
    drop.size = vec3d_distance(low, high);
    drop.lowest = drop.nearest.z = low.z;
    low.z -= limit;
    bool blocked = survey_search(map, pose.position, low, high, blocks_start, &drop);
    *fall = -drop.height;
    return !blocked;
}

bool free_fall(const survey *map, const body_shape *shape, rigid pose, double limit, double *fall)
{
    return fall_with_margin(map, shape, 0, pose, limit, fall);
}

/* Moving every side inward by the radius, and then adding it all round as a margin, leaves the sides where they were.
 */
bool rounded_free_fall(const survey *map, const body_shape *shape, double radius, rigid pose, double limit,
                       double *fall)
{
    body_def inner = shape->def;
    inner.size = vec3d_step(inner.size, (vec3d){1, 1, 1}, -2 * radius);
    inner.length -= 2 * radius;
    inner.radius -= inner.kind == BODY_PRISM ? radius / cos(M_PI / inner.sides) : radius;
    body_shape *core = body_shape_create(&inner);
    bool clear = fall_with_margin(map, core, radius, pose, limit, fall);
    body_shape_destroy(core);
    return clear;
}
