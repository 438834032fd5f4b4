#include "guard/probe.h"

#include "contact/body/body.h"
#include "ode/trimesh_cache.h"

/* Takes over a reference to `mesh`, which may be NULL. */
static bool open_mesh(gm_probe *shape, dGeomID geom, gm_mesh *mesh)
{
    const gm_body *body = mesh ? gm_body_of(mesh) : NULL;
    if (!body) {
        gm_mesh_release(mesh);
        return false;
    }
    gm_frame world = gm_geom_frame(geom);
    world.origin = gm_point_out_of(&world, gm_dadd(mesh->origin, gm_widen(body->middle)));
    shape->solid = gm_convex_of_hull(gm_frame_into(&shape->wall.frame, &world), body->half, body->hull,
                                     glms_vec3_sub(body->inside, body->middle));
    shape->mesh = mesh;
    shape->middle = body->middle;
    shape->hollow = !body->convex;
    return true;
}

bool gm_probe_open(gm_probe *shape, const gm_runner *runner, const gm_wall *wall)
{
    gm_place(&shape->wall, wall->geom, wall->data, runner->geom);
    if (gm_runner_is_mesh(runner)) {
        gm_mesh *own = gm_geom_get_mesh(runner->geom);
        return open_mesh(shape, runner->geom, own ? gm_mesh_retain(own) : gm_trimesh_mesh(runner->geom));
    }

    if (!gm_shape_read(runner->geom, &shape->wall.frame, &shape->solid, &shape->room))
        return false;

    shape->mesh = NULL;
    shape->hollow = false;
    return true;
}

void gm_probe_close(gm_probe *shape)
{
    if (shape->mesh)
        gm_mesh_release(shape->mesh);
    else
        gm_shape_done(&shape->room);
}

/* Makes `solid`, a copy of `hull`, into one of the shape's faces, drawn in as far as the hull is. */
static void set_face(const gm_probe *shape, const gm_convex *hull, uint32_t face, float rows[9], gm_convex *solid)
{
    gm_dvec middle;
    for (int axis = 0; axis < 3; axis++) {
        const gm_packet *packet = &shape->mesh->bvh.packets[face / 8];
        float a = packet->corner[0][axis][face % 8], b = packet->corner[1][axis][face % 8];
        float c = packet->corner[2][axis][face % 8];
        float low = gm_minf(gm_minf(a, b), c), high = gm_maxf(gm_maxf(a, b), c), centre = (low + high) / 2;
        for (int i = 0; i < 3; i++)
            rows[3 * axis + i] = packet->corner[i][axis][face % 8] - centre;
        middle.raw[axis] = (centre - shape->middle.raw[axis]) * hull->scale.raw[axis];
        solid->core.raw[axis] = gm_maxf(high - centre, centre - low) * hull->scale.raw[axis];
    }
    solid->frame.origin = gm_point_out_of(&hull->frame, middle);
    solid->hull = (gm_hull){rows, 3, 3};
}

static bool fly_faces(const gm_probe *shape, const gm_shape_cast *hull, gm_impact *impact)
{
    const gm_bvh *bvh = &shape->mesh->bvh;
    gm_shape_cast flight = *hull;
    float rows[9];
    bool found = false;
    for (uint32_t face = 0; face < 8 * bvh->packet_count && !(found && impact->overlap); face++) {
        if (gm_face_flags(shape->mesh, face) & (GM_FACE_PADDING | GM_FACE_NEIGHBOUR))
            continue;
        set_face(shape, &hull->shape, face, rows, &flight.shape);
        if (gm_first_impact(&shape->wall.view, &flight, impact)) {
            found = true;
            flight.length = impact->distance;
        }
    }
    return found;
}

gm_shape_cast gm_cast_between(const gm_convex *solid, gm_dvec from, gm_dvec to)
{
    gm_dvec motion = gm_dsub(to, from);
    gm_shape_cast flight = {.shape = *solid, .length = gm_dlength(motion)};
    flight.shape.frame.origin = gm_dadd(solid->frame.origin, from);
    flight.direction = flight.length > 0 ? gm_dscale(motion, 1 / flight.length) : gm_dvec_of(0, 0, 1);
    return flight;
}

bool gm_probe_fly(const gm_probe *shape, double shrink, gm_dvec from, gm_dvec to, gm_impact *impact)
{
    gm_shape_cast flight = gm_cast_between(&shape->solid, from, to);
    gm_convex_shrink(&flight.shape, shrink);
    return gm_first_impact(&shape->wall.view, &flight, impact) && (!shape->hollow || fly_faces(shape, &flight, impact));
}
