#include "ode/guard_probe.h"

/* False for a lane that holds none of a gridmesh's own faces. */
static bool read_triangle(const gm_probe *shape, int number, gm_dvec corners[3])
{
    if (shape->mesh) {
        for (int i = 0; i < 3; i++)
            corners[i] = gm_widen(gm_face_corner(shape->mesh, (uint32_t)number, i));
        return !(shape->mesh->bvh.packets[number / 8].info[number % 8] & (GM_FACE_PADDING | GM_FACE_NEIGHBOUR));
    }
    dVector3 world[3];
    dGeomTriMeshGetTriangle(shape->wall.other, number, &world[0], &world[1], &world[2]);
    for (int i = 0; i < 3; i++)
        corners[i] = gm_point_into(&shape->source, gm_from_ode(world[i]));
    return gm_dsize(corners[0]) + gm_dsize(corners[1]) + gm_dsize(corners[2]) < GM_QUERY_RANGE;
}

static void widen_bounds(gm_bounds *bounds, const gm_dvec corners[3])
{
    for (int i = 0; i < 3; i++)
        gm_bounds_include(bounds, corners[i], corners[i]);
}

/* A box with the axes of `frame`. */
static gm_solid box_of(const gm_frame *frame, gm_bounds bounds)
{
    gm_solid box = {.kind = GM_SHAPE_BOX, .frame = *frame, .half = gm_dscale(gm_dsub(bounds.high, bounds.low), 0.5)};
    box.frame.origin = gm_point_out_of(frame, gm_dadd(bounds.low, box.half));
    return box;
}

static bool open_triangles(gm_probe *shape, dGeomID geom, const gm_geom_data *data)
{
    gm_bounds bounds = GM_NO_BOUNDS;
    shape->source = gm_geom_frame(geom);
    shape->mesh = data ? data->mesh : NULL;
    if (data) {
        shape->triangles = (int)(8 * data->mesh->bvh.packet_count);
        shape->source.origin = gm_point_out_of(&shape->source, data->mesh->origin);
        bounds = (gm_bounds){gm_widen(data->mesh->bounds.low), gm_widen(data->mesh->bounds.high)};
    } else {
        shape->triangles = dGeomTriMeshGetData(geom) ? dGeomTriMeshGetTriangleCount(geom) : 0;
        gm_dvec corners[3];
        for (int i = 0; i < shape->triangles; i++)
            if (read_triangle(shape, i, corners))
                widen_bounds(&bounds, corners);
    }
    gm_frame frame = gm_frame_into(&shape->wall.frame, &shape->source);
    shape->solid = box_of(&frame, bounds);
    shape->middle = gm_dadd(bounds.low, shape->solid.half);
    return bounds.low.x <= bounds.high.x;
}

bool gm_probe_open(gm_probe *shape, const gm_runner *runner, const gm_wall *wall)
{
    gm_place(&shape->wall, wall->geom, wall->data, runner->geom);
    const gm_geom_data *data = gm_geom_data_of(runner->geom);
    if (data || runner->geom_class == dTriMeshClass)
        return open_triangles(shape, runner->geom, data);
    gm_shape read;
    shape->triangles = 0;
    if (!gm_shape_read(runner->geom, &shape->wall.frame, &read, &shape->room))
        return false;
    gm_solid_set(&shape->solid, &read);
    return true;
}

void gm_probe_close(gm_probe *shape)
{
    if (!shape->triangles)
        gm_shape_done(&shape->room);
}

/* Flies each triangle, drawn in as `box` is from the box around them. */
static bool fly_triangles(const gm_probe *shape, const gm_flight *box, gm_impact *impact)
{
    gm_flight flight = *box;
    bool found = false;
    for (int number = 0; number < shape->triangles && !(found && impact->overlap); number++) {
        gm_dvec corners[3];
        if (!read_triangle(shape, number, corners))
            continue;
        for (int axis = 0; axis < 3; axis++) {
            double full = shape->solid.half.raw[axis], scale = full > 0 ? box->solid.half.raw[axis] / full : 1;
            for (int i = 0; i < 3; i++)
                corners[i].raw[axis] = (corners[i].raw[axis] - shape->middle.raw[axis]) * scale;
        }
        gm_bounds bounds = GM_NO_BOUNDS;
        widen_bounds(&bounds, corners);
        flight.solid = box_of(&box->solid.frame, bounds);
        float rows[3][3];
        for (int axis = 0; axis < 3; axis++)
            for (int i = 0; i < 3; i++)
                rows[axis][i] = (float)(corners[i].raw[axis] - bounds.low.raw[axis] - flight.solid.half.raw[axis]);
        flight.solid.kind = GM_SHAPE_HULL;
        flight.solid.hull = (gm_hull){(const float *)rows, 3, 3};
        flight.solid.scale = gm_dvec_of(1, 1, 1);
        if (gm_first_impact(&shape->wall.view, &flight, impact)) {
            found = true;
            flight.length = impact->distance;
        }
    }
    return found;
}

gm_flight gm_flight_between(const gm_solid *solid, gm_dvec from, gm_dvec to)
{
    gm_dvec motion = gm_dsub(to, from);
    gm_flight flight = {.solid = *solid, .length = gm_dlength(motion)};
    flight.solid.frame.origin = gm_dadd(solid->frame.origin, from);
    flight.direction = flight.length > 0 ? gm_dscale(motion, 1 / flight.length) : gm_dvec_of(0, 0, 1);
    return flight;
}

bool gm_probe_fly(const gm_probe *shape, double shrink, gm_dvec from, gm_dvec to, gm_impact *impact)
{
    gm_flight flight = gm_flight_between(&shape->solid, from, to);
    gm_solid_shrink(&flight.solid, shrink);
    return gm_first_impact(&shape->wall.view, &flight, impact) &&
           (!shape->triangles || fly_triangles(shape, &flight, impact));
}
