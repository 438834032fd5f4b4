/* The public queries: from ODE's geoms and world coordinates to a mesh's own, and back. */
#include "query/query.h"
#include "base/traps.h"
#include "ode/colliders.h"
#include "ode/shape_reader.h"

#include <gridmesh/query.h>

/* Enough for the deepest contact with each surface that a shape rests on. */
enum { START_CONTACTS = 16 };

/* A shape that heads into what it rests on by less than this sine slides on: normals are that uncertain. */
#define SLIDING 1e-3

static const gm_cast_hit NO_HIT = {.fraction = 1, .triangle = -1};

static bool in_range(gm_dvec v) { return gm_dsize(v) < GM_QUERY_RANGE; }

static bool place(gm_placed_mesh *placed, dGeomID geom, dGeomID other)
{
    const gm_geom_data *data = geom ? gm_geom_data_of(geom) : NULL;
    if (data)
        gm_place(placed, geom, data, other);
    return data;
}

/* Sets the path, and returns its full length. What lies beyond the range of any mesh is cut off. */
static double set_path(gm_shape_cast *cast, const gm_frame *frame, gm_dvec motion)
{
    double length = gm_dlength(motion);
    if (!(length > 1e-100 && length < 1e100))
        length = hypot(hypot(motion.x, motion.y), motion.z);
    cast->direction = length > 1e-300 ? gm_direction_into(frame, gm_dscale(motion, 1 / length)) : gm_dvec_of(0, 0, 1);
    cast->length = length < 4 * GM_QUERY_RANGE ? length : 4 * GM_QUERY_RANGE;
    return length;
}

static bool report_impact(const gm_placed_mesh *placed, const gm_impact *impact, double length, gm_cast_hit *hit)
{
    *hit = (gm_cast_hit){.fraction = (dReal)(impact->distance > 0 ? impact->distance / length : 0),
                         .triangle = gm_allowed_triangle(&placed->view, impact->face, impact->back),
                         .started_in_overlap = impact->overlap};
    gm_to_ode(hit->point, gm_point_out_of(&placed->frame, impact->point));
    const gm_mesh *mesh = placed->view.mesh;
    gm_dvec normal = impact->normal;
    if (impact->on_plane && (gm_face_flags(mesh, impact->face) & GM_FACE_THIN))
        normal = gm_dscale(gm_face_normal(mesh, impact->face), impact->back ? -1 : 1);
    gm_to_ode(hit->normal, gm_direction_out_of(&placed->frame, normal));
    return true;
}

static bool report_contact(const dContactGeom *contact, bool overlap, gm_cast_hit *hit)
{
    *hit = (gm_cast_hit){.depth = contact->depth, .triangle = contact->side1, .started_in_overlap = overlap};
    gm_to_ode(hit->normal, gm_dscale(gm_from_ode(contact->normal), -1));
    gm_to_ode(hit->point, gm_from_ode(contact->pos));
    return true;
}

/* Asks the contacts how the shape lies at the start. True if that already stops it; else gives its depth. */
static bool is_stopped_at_start(const gm_placed_mesh *placed, const gm_shape_cast *cast, double *depth,
                                gm_cast_hit *hit)
{
    dContactGeom contacts[START_CONTACTS];
    int count = gm_collide_shape(placed, START_CONTACTS, contacts, sizeof *contacts), deepest = 0, ahead = -1;
    gm_dvec direction = gm_direction_out_of(&placed->frame, cast->direction);
    double steepest = SLIDING;
    for (int i = 0; i < count; i++) {
        double steepness = cast->length > 0 ? gm_ddot(gm_from_ode(contacts[i].normal), direction) : 0;
        if (contacts[i].depth > contacts[deepest].depth)
            deepest = i;
        /* Of the contacts with one surface, the deepest tells how to free the shape. */
        if (steepness > steepest + 1e-6 ||
            (ahead >= 0 && steepness > steepest - 1e-6 && contacts[i].depth > contacts[ahead].depth)) {
            ahead = i;
            steepest = steepness;
        }
    }
    *depth = count ? contacts[deepest].depth : 0;
    if (*depth > gm_resting_depth(&cast->shape))
        return report_contact(&contacts[deepest], true, hit);
    return ahead >= 0 && report_contact(&contacts[ahead], false, hit);
}

static bool find_hit(const gm_placed_mesh *placed, const gm_shape_cast *cast, double length, gm_cast_hit *hit)
{
    gm_impact impact;
    double depth;
    bool met = gm_cast(&placed->view, cast, &impact);
    if (!met || !impact.overlap) {
        /* A shape that has sunk into a thick mesh need not touch any face. */
        bool thick = placed->view.mesh->one_sided && placed->view.mesh->thickness > 0;
        if (thick && is_stopped_at_start(placed, cast, &depth, hit) && hit->started_in_overlap)
            return true;
    } else if (is_stopped_at_start(placed, cast, &depth, hit)) {
        return true;
    } else {
        met = gm_cast_shrunk(&placed->view, cast, depth + gm_clearance(placed->view.mesh, &cast->shape), &impact);
    }
    return met && (impact.overlap || length > 0) && report_impact(placed, &impact, length, hit);
}

bool gm_cast_shape(dGeomID geom, dGeomID shape, const dReal motion[3], gm_cast_hit *hit)
{
    GM_MASK_TRAPS();
    gm_placed_mesh placed;
    gm_shape_cast cast;
    gm_shape_room room;
    gm_cast_hit unwanted;
    hit = hit ? hit : &unwanted;
    *hit = NO_HIT;
    if (!shape || !place(&placed, geom, shape) || !gm_shape_read(shape, &placed.frame, &cast.shape, &room))
        return false;

    cast.skip_overlaps = cast.with_neighbours = false;
    double length = set_path(&cast, &placed.frame, gm_from_ode(motion));
    bool met = isfinite(length) && in_range(cast.shape.frame.origin) && find_hit(&placed, &cast, length, hit);
    gm_shape_done(&room);
    if (!met)
        *hit = NO_HIT;
    return met;
}

bool gm_closest_point(dGeomID geom, const dReal point[3], dReal max_distance, gm_point_hit *hit)
{
    GM_MASK_TRAPS();
    gm_placed_mesh placed;
    if (hit)
        *hit = (gm_point_hit){.distance = dInfinity, .triangle = -1};
    if (!(max_distance >= 0) || !place(&placed, geom, 0))
        return false;
    const gm_mesh *mesh = placed.view.mesh;
    gm_dvec from = gm_point_into(&placed.frame, gm_from_ode(point));
    gm_closest closest = {.distance = max_distance < 4 * GM_QUERY_RANGE ? max_distance : 4 * GM_QUERY_RANGE};
    if (!in_range(from) || !GM_DISPATCH(mesh->use_avx2, gm_find_closest)(&placed.view, from, &closest))
        return false;
    if (!hit)
        return true;
    gm_dvec front = gm_face_normal(mesh, closest.face);
    hit->triangle = gm_allowed_triangle(&placed.view, closest.face, gm_ddot(front, gm_dsub(from, closest.point)) < 0);
    gm_dvec normal = gm_dscale(front, hit->triangle == gm_face_triangle(mesh, closest.face, false) ? 1 : -1);
    hit->distance = (dReal)closest.distance;
    gm_to_ode(hit->point, gm_point_out_of(&placed.frame, closest.point));
    gm_to_ode(hit->normal, gm_direction_out_of(&placed.frame, normal));
    return true;
}

size_t gm_faces_in_box(dGeomID geom, const dReal centre[3], const dMatrix3 rotation, const dReal sides[3],
                       int *triangles, size_t capacity)
{
    GM_MASK_TRAPS();
    static const dMatrix3 UPRIGHT = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};
    gm_placed_mesh placed;
    if (!place(&placed, geom, 0))
        return 0;
    gm_frame world = gm_frame_from_ode(centre, rotation ? rotation : UPRIGHT);
    gm_frame box = gm_frame_into(&placed.frame, &world);
    gm_dvec half;
    bool usable = in_range(box.origin);
    for (int i = 0; i < 3; i++) {
        usable &= sides[i] >= 0 && fabs(gm_ddot(box.axis[i], box.axis[i]) - 1) < 0.5;
        half.raw[i] = sides[i] < 4 * GM_QUERY_RANGE ? sides[i] / 2 : 2 * GM_QUERY_RANGE;
    }
    if (!usable)
        return 0;
    return GM_DISPATCH(placed.view.mesh->use_avx2, gm_list_faces)(&placed.view, &box, half, triangles, capacity);
}
