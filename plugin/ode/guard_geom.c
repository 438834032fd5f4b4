/* What the guard does about one geom and one wall. */
#include "ode/guard.h"
#include "ode/shape_reader.h"

#include <float.h>

#define REAL_EPSILON (sizeof(dReal) == sizeof(float) ? (double)FLT_EPSILON : DBL_EPSILON)

/* The sine of the steepest angle at which a body is led along a surface and not stopped at it. */
#define GLANCING 0.5

/* How often a path is aimed anew before the body is stopped instead. */
enum { MAX_AIMS = 8 };

bool gm_runner_read(dGeomID geom, gm_runner *runner)
{
    int kind = dGeomGetClass(geom);
    dReal box[6] = {0};
    gm_dvec half;
    if (kind == dSphereClass) {
        double radius = dGeomSphereGetRadius(geom);
        half = gm_dvec_of(radius, radius, radius);
    } else if (kind == dBoxClass) {
        dGeomBoxGetLengths(geom, box);
        half = gm_dscale(gm_from_ode(box), 0.5);
    } else if (kind == dCapsuleClass || kind == dCylinderClass) {
        (kind == dCapsuleClass ? dGeomCapsuleGetParams : dGeomCylinderGetParams)(geom, &box[0], &box[1]);
        half = gm_dvec_of(box[0], box[0], box[1] / 2 + (kind == dCapsuleClass ? box[0] : 0));
    } else if (kind == dRayClass || kind == dHeightfieldClass) {
        return false;
    } else {
        dGeomGetAABB(geom, box);
        half = gm_dscale(gm_dvec_of(box[1] - box[0], box[3] - box[2], box[5] - box[4]), 0.5);
    }
    /* ODE wants a hull's origin inside it, but a trimesh's may be anywhere. */
    bool centred = kind <= dCylinderClass || kind == dConvexClass;
    gm_dvec centre = centred ? gm_from_ode(dGeomGetPosition(geom)) : gm_dadd(gm_dvec_of(box[0], box[2], box[4]), half);
    gm_solid around = {.half = half};
    double inner = gm_solid_inner(&around);
    /* The bounds of a slanted plate are far thicker than the plate. */
    double slow = kind <= dCylinderClass ? inner / 4 : inner / 128;
    *runner = (gm_runner){geom, kind, centre, inner, 2 * gm_solid_outer(&around), slow};
    return gm_dsize(centre) + gm_dsize(half) < GM_QUERY_RANGE;
}

/* A geom in a wall's stored coordinates. */
typedef struct probe {
    gm_placed wall;
    gm_solid solid; /* for a geom made of triangles, the box around them */
    gm_shape_room room;
    const gm_mesh *mesh; /* if it is a gridmesh */
    int triangles;
    gm_frame source; /* where its triangles' coordinates lie in the world */
    gm_dvec middle;  /* of their box, in those coordinates */
} probe;

/* False for a lane that holds none of a gridmesh's own faces. */
static bool read_triangle(const probe *shape, int number, gm_dvec corners[3])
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

static bool open_triangles(probe *shape, dGeomID geom, const gm_geom_data *data)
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

/* False if the geom has no shape that can be swept. After success, call close_probe. */
static bool open_probe(probe *shape, const gm_runner *runner, const gm_wall *wall)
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

static void close_probe(probe *shape)
{
    if (!shape->triangles)
        gm_shape_done(&shape->room);
}

/* Flies each triangle, drawn in as `box` is from the box around them. */
static bool fly_triangles(const probe *shape, const gm_flight *box, gm_impact *impact)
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

static gm_flight flight_of(gm_solid solid, gm_dvec from, gm_dvec to)
{
    gm_dvec motion = gm_dsub(to, from);
    double length = gm_dlength(motion);
    solid.frame.origin = gm_dadd(solid.frame.origin, from);
    return (gm_flight){.solid = solid,
                       .direction = length > 0 ? gm_dscale(motion, 1 / length) : gm_dvec_of(0, 0, 1),
                       .length = length};
}

/* Flies the shrunk shape between two offsets from where it is. */
static bool fly(const probe *shape, double shrink, gm_dvec from, gm_dvec to, gm_impact *impact)
{
    gm_flight flight = flight_of(shape->solid, from, to);
    gm_solid_shrink(&flight.solid, shrink);
    return gm_first_impact(&shape->wall.view, &flight, impact) &&
           (!shape->triangles || fly_triangles(shape, &flight, impact));
}

/* How steeply a path meets a surface, and how far behind it the path ends. */
static double meeting(gm_dvec from, gm_dvec to, const gm_impact *impact, double *depth)
{
    gm_dvec motion = gm_dsub(to, from);
    double length = gm_dlength(motion), steepness = -gm_ddot(impact->normal, motion) / length;
    *depth = (length - impact->distance) * steepness;
    return steepness;
}

/* Lifts the end of a glancing path until the shrunk shape just clears the surface. False unless it gets
 * there freely and the full shape still touches, as it must for the next step to give it contacts. */
static bool lead_along(const probe *shape, double shrink, gm_dvec from, gm_dvec *to)
{
    gm_impact impact;
    for (int aim = 0; fly(shape, shrink, from, *to, &impact); aim++) {
        double depth;
        if (aim == MAX_AIMS || impact.overlap || !(meeting(from, *to, &impact, &depth) < GLANCING))
            return false;
        *to = gm_dalong(*to, impact.normal, depth + shrink / 4);
    }
    return fly(shape, 0, *to, *to, &impact);
}

static bool judge_shape(const probe *shape, gm_dvec from, gm_verdict *verdict)
{
    const gm_dvec here = {{0}};
    double length = gm_dlength(from), inner = gm_solid_inner(&shape->solid), margin = inner / 2;
    gm_impact deep, first;
    if (length <= gm_solid_reach(&shape->solid, gm_dscale(from, -1 / length)) ||
        !fly(shape, margin, from, here, &deep) || deep.overlap)
        return false;

    /* Deep enough for the contacts to see, and too shallow for the solver to throw the body back. */
    double rounding = FLT_EPSILON * gm_dsize(shape->solid.frame.origin) +
                      REAL_EPSILON * gm_dsize(gm_point_out_of(&shape->wall.frame, shape->solid.frame.origin));
    double skin = fmin(2e-3 * inner + 4 * rounding, margin / 4), shrink = skin / 4;
    /* What it already rests in must not stop it. */
    while (!(fly(shape, shrink, from, here, &first) && !first.overlap)) {
        shrink = shrink < skin ? 4 * skin : 4 * shrink;
        if (!(shrink < margin)) {
            shrink = margin;
            first = deep;
            break;
        }
    }
    double depth, steepness = meeting(from, here, &first, &depth);
    gm_dvec end = here;
    if (steepness < GLANCING && lead_along(shape, fmax(shrink, 2 * skin), from, &end))
        *verdict = (gm_verdict){1, gm_direction_out_of(&shape->wall.frame, end)};
    else
        *verdict = (gm_verdict){fmin(first.distance + skin / fmax(steepness, 0.01), deep.distance) / length, here};
    return true;
}

bool gm_guard_shape(const gm_runner *runner, const gm_wall *wall, gm_dvec motion, gm_verdict *verdict)
{
    probe shape;
    if (gm_ddot(motion, motion) <= runner->inner * runner->inner || !open_probe(&shape, runner, wall))
        return false;
    bool judged = judge_shape(&shape, gm_direction_into(&shape.wall.frame, gm_dscale(motion, -1)), verdict);
    close_probe(&shape);
    return judged;
}

/* The middle of a hollow mesh may pass through things that the mesh itself never meets. */
static bool misses_hollow(const gm_runner *runner, const gm_wall *wall, gm_dvec from)
{
    probe shape;
    gm_impact impact;
    if ((runner->geom_class != dTriMeshClass && !gm_geom_data_of(runner->geom)) || !open_probe(&shape, runner, wall))
        return false;
    return !fly(&shape, gm_solid_inner(&shape.solid) / 8, from, gm_dvec_of(0, 0, 0), &impact);
}

static bool fly_point(const gm_view *view, const gm_solid *point, gm_dvec from, gm_dvec to, gm_impact *impact)
{
    gm_flight flight = flight_of(*point, from, to);
    /* A centre that starts on a face has no side to be kept on. */
    flight.skip_overlaps = true;
    return gm_first_impact(view, &flight, impact);
}

bool gm_guard_centre(const gm_runner *runner, const gm_wall *wall, gm_dvec motion, gm_dvec *correction)
{
    gm_placed placed;
    gm_place(&placed, wall->geom, wall->data, runner->geom);
    gm_dvec centre = gm_point_into(&placed.frame, runner->centre), to = {{0}};
    gm_dvec from = gm_direction_into(&placed.frame, gm_dscale(motion, -1));
    double rounding = 4 * REAL_EPSILON * (gm_dsize(runner->centre) + gm_dsize(motion)) + 1e-9 * runner->outer;
    const gm_mesh *mesh = placed.view.mesh;
    if (!GM_DISPATCH(mesh->use_avx2, gm_may_cross)(mesh, gm_dadd(centre, from), centre, (float)rounding))
        return false;

    gm_solid point = {.frame = {centre, {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}}, .round = rounding};
    gm_impact impact;
    if (!fly_point(&placed.view, &point, from, to, &impact) || misses_hollow(runner, wall, from))
        return false;
    double clearance = runner->inner / 4 + 4 * rounding;
    for (int aim = 1;; aim++) {
        double depth, steepness = meeting(from, to, &impact, &depth);
        if (aim == MAX_AIMS || !(steepness < GLANCING)) {
            gm_dvec path = gm_dsub(to, from);
            double distance = impact.distance - clearance / steepness;
            to = steepness > 0 && distance > 0 ? gm_dalong(from, path, distance / gm_dlength(path)) : from;
            break;
        }
        to = gm_dalong(to, impact.normal, depth + clearance);
        if (!fly_point(&placed.view, &point, from, to, &impact))
            break;
    }
    *correction = gm_direction_out_of(&placed.frame, to);
    return true;
}
