#include "ode/shape_reader.h"

#include "base/base.h"
#include "math/wide3.h"
#include "ode/hull_probe.h"
#include "ode/placed.h"

#include <float.h>

enum { MAX_HULL_VERTICES = 0xffff };

static float row_sum(gm_wide a) { return (a[0] + a[1]) + (a[2] + a[3]); }

/* Zero past the last vertex, which pads the rows with the first. */
GM_INLINE vec3s from_first(const dContactGeom *vertices, int count, size_t i)
{
    return gm_narrow(gm_dsub(gm_from_ode(vertices[i < (size_t)count ? i : 0].pos), gm_from_ode(vertices[0].pos)));
}

/* Stores world-space vertices in the frame of `pose`, which moves to the middle of their box. */
static void store_hull(const dContactGeom *vertices, int count, float *rows, gm_frame *pose, gm_convex *shape)
{
    size_t stride = ((size_t)count + 7) & ~(size_t)7;
    pose->origin = gm_from_ode(vertices[0].pos);
    gm_wide3 axes[3] = {gm_splat3(gm_narrow(pose->axis[0])), gm_splat3(gm_narrow(pose->axis[1])),
                        gm_splat3(gm_narrow(pose->axis[2]))};
    gm_wide low[3] = {0}, high[3] = {0}, sum[3] = {0};
    for (size_t first = 0; first < stride; first += GM_LANES) {
        gm_wide3 way = gm_four_points(from_first(vertices, count, first), from_first(vertices, count, first + 1),
                                      from_first(vertices, count, first + 2), from_first(vertices, count, first + 3));
#pragma GCC unroll 3
        for (size_t axis = 0; axis < 3; axis++) {
            gm_wide row = gm_dot(way, axes[axis]);
            gm_store(rows + axis * stride + first, row);
            low[axis] = gm_min(low[axis], row), high[axis] = gm_max(high[axis], row), sum[axis] += row;
        }
    }
    vec3s middle;
    for (size_t axis = 0; axis < 3; axis++) {
        float top = gm_max_across(high[axis])[0], total = row_sum(sum[axis]);
        middle.raw[axis] = (top - gm_max_across(-low[axis])[0]) / 2;
        /* The product is NaN if any vertex was not finite. */
        shape->core.raw[axis] = top - middle.raw[axis] + total * 0;
        shape->centre.raw[axis] = total / (float)count - middle.raw[axis];
        for (float *row = rows + axis * stride; row < rows + (axis + 1) * stride; row += GM_LANES)
            gm_store(row, gm_load(row) - middle.raw[axis]);
    }
    pose->origin = gm_point_out_of(pose, gm_widen(middle));
    shape->hull = (gm_hull){rows, stride, count};
}

static bool read_hull(dGeomID geom, gm_frame *pose, gm_convex *shape, gm_shape_room *room)
{
    dContactGeom on_stack[GM_HULL_STACK_VERTICES + 1], *vertices = on_stack;
    int capacity = GM_HULL_STACK_VERTICES + 1, count = gm_probe_hull(geom, vertices, capacity);
    float *rows = room->rows;
    while (count == capacity && capacity < MAX_HULL_VERTICES) {
        capacity = capacity < MAX_HULL_VERTICES / 8 ? capacity * 8 : MAX_HULL_VERTICES;
        size_t row_floats = 3 * ((size_t)capacity + 8);
        gm_shape_done(room);
        rows = room->allocated = gm_allocate(1, row_floats * sizeof *rows + (size_t)(capacity + 1) * sizeof *vertices);
        if (!rows)
            return false;
        vertices = (dContactGeom *)(rows + row_floats + row_floats % 2);
        count = gm_probe_hull(geom, vertices, capacity);
    }
    if (count > 0)
        store_hull(vertices, count, rows, pose, shape);
    return count > 0;
}

/* Returns the radius, and sets the core's length. */
static float read_radius(dGeomID geom, void (*get)(dGeomID, dReal *, dReal *), gm_convex *shape)
{
    dReal radius, length;
    get(geom, &radius, &length);
    shape->core.z = (float)length / 2;
    return (float)radius;
}

/* Most levels are not rotated, which spares a matrix product. */
static bool is_unrotated(const gm_frame *frame)
{
    const gm_dvec *axis = frame->axis;
    return axis[0].y == 0 && axis[0].z == 0 && axis[1].z == 0 && axis[0].x + axis[1].y + axis[2].z == 3;
}

static bool read_oriented(dGeomID geom, int geom_class, const gm_frame *frame, gm_convex *shape, gm_shape_room *room)
{
    if (geom_class == dBoxClass) {
        dVector3 sides;
        dGeomBoxGetLengths(geom, sides);
        shape->kind = GM_BOX;
        shape->core = gm_widen(gm_narrow(gm_dscale(gm_from_ode(sides), 0.5)));
    } else if (geom_class == dCapsuleClass) {
        shape->kind = GM_CAPSULE;
        shape->convex_radius = read_radius(geom, dGeomCapsuleGetParams, shape);
    } else if (geom_class == dCylinderClass) {
        shape->kind = GM_CYLINDER;
        shape->core.x = shape->core.y = read_radius(geom, dGeomCylinderGetParams, shape);
    } else {
        shape->kind = GM_HULL;
        if (!read_hull(geom, &room->world, shape, room))
            return false;
    }
    if (is_unrotated(frame)) {
        shape->frame = room->world;
        shape->frame.origin = gm_dsub(room->world.origin, frame->origin);
    } else {
        shape->frame = gm_frame_into(frame, &room->world);
    }
    const gm_dvec *axis = shape->frame.axis;
    return fabs(gm_ddot(axis[0], axis[0]) + gm_ddot(axis[1], axis[1]) + gm_ddot(axis[2], axis[2]) - 3) < 0.5;
}

static bool is_usable(const gm_convex *shape)
{
    vec3s half = gm_half_sides(shape);
    float size = half.x + half.y + half.z;
    return size >= GM_MIN_SHAPE_RADIUS && size <= 3 * GM_MAX_SHAPE_RADIUS && shape->core.z >= 0 &&
           gm_minf(gm_minf(half.x, half.y), half.z) >= 0 && gm_ddot(shape->frame.origin, shape->frame.origin) < FLT_MAX;
}

bool gm_shape_read_at(dGeomID geom, int geom_class, const dReal *position, const gm_frame *frame, gm_convex *shape,
                      gm_shape_room *room)
{
    bool read = true;
    room->allocated = NULL;
    shape->core = gm_dvec_of(0, 0, 0);
    shape->convex_radius = 0;
    shape->scale = gm_dvec_of(1, 1, 1);
    shape->centre = gm_vec(0, 0, 0);
    shape->hull = (gm_hull){0};
    if (geom_class == dSphereClass) {
        shape->kind = GM_SPHERE;
        shape->convex_radius = (float)dGeomSphereGetRadius(geom);
        room->world = *frame;
        room->world.origin = gm_from_ode(position);
        shape->frame = gm_unturned_frame(gm_point_into(frame, room->world.origin));
    } else {
        room->world = gm_frame_from_ode(position, dGeomGetRotation(geom));
        read = read_oriented(geom, geom_class, frame, shape, room);
    }
    if (read && is_usable(shape))
        return true;
    gm_shape_done(room);
    return false;
}

void gm_shape_done(gm_shape_room *room)
{
    if (room->allocated)
        gm_free(room->allocated);
    room->allocated = NULL;
}
