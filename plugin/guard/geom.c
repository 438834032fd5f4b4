/* Reads a geom on a body, and keeps its centre on its own side of a wall. */
#include "guard/probe.h"

/* A step is slow up to this share of half a geom's thickness. A slanted plate's bounds are far thicker than it. */
#define SLOW_SHARE (1.0 / 4)
#define SLOW_SHARE_OF_BOUNDS (1.0 / 128)

/* Half the sides of a sphere's, box's, capsule's or cylinder's own box. */
GM_INLINE gm_dvec primitive_half(dGeomID geom, int kind)
{
    if (kind == dSphereClass) {
        double radius = dGeomSphereGetRadius(geom);
        return gm_dvec_of(radius, radius, radius);
    }
    dVector3 size;
    if (kind == dBoxClass) {
        dGeomBoxGetLengths(geom, size);
        return gm_dscale(gm_from_ode(size), 0.5);
    }
    (kind == dCapsuleClass ? dGeomCapsuleGetParams : dGeomCylinderGetParams)(geom, &size[0], &size[1]);
    return gm_dvec_of(size[0], size[0], size[1] / 2 + (kind == dCapsuleClass ? size[0] : 0));
}

GM_INLINE double least_of(gm_dvec v) { return v.x < v.y ? (v.x < v.z ? v.x : v.z) : (v.y < v.z ? v.y : v.z); }

bool gm_is_plainly_slow(dGeomID geom, dBodyID body, double step)
{
    int kind = dGeomGetClass(geom);
    if (kind > dCylinderClass || dGeomIsOffset(geom))
        return false;
    gm_dvec velocity = gm_from_ode(dBodyGetLinearVel(body));
    double most = least_of(primitive_half(geom, kind)) * SLOW_SHARE * (1 - dBodyGetLinearDamping(body));
    return gm_ddot(velocity, velocity) * step * step < most * most;
}

bool gm_runner_read(dGeomID geom, gm_runner *runner)
{
    int kind = dGeomGetClass(geom);
    if (kind == dRayClass || kind == dHeightfieldClass)
        return false;
    bool primitive = kind <= dCylinderClass;
    dReal box[6] = {0};
    if (!primitive)
        dGeomGetAABB(geom, box);
    gm_dvec half = primitive ? primitive_half(geom, kind)
                             : gm_dscale(gm_dvec_of(box[1] - box[0], box[3] - box[2], box[5] - box[4]), 0.5);
    runner->geom = geom;
    runner->geom_class = kind;
    /* ODE wants a hull's origin inside it, but a trimesh's may be anywhere. */
    runner->centre = primitive || kind == dConvexClass ? gm_from_ode(dGeomGetPosition(geom))
                                                       : gm_dadd(gm_dvec_of(box[0], box[2], box[4]), half);
    runner->inner = least_of(half);
    runner->outer = 2 * gm_dsize(half);
    runner->slow = runner->inner * (primitive ? SLOW_SHARE : SLOW_SHARE_OF_BOUNDS);
    return gm_dsize(runner->centre) + gm_dsize(half) < GM_QUERY_RANGE;
}

/* The middle of a hollow mesh may pass through things that the mesh itself never meets. */
static bool misses_hollow(const gm_runner *runner, const gm_wall *wall, gm_dvec from)
{
    gm_probe shape;
    gm_impact impact;
    if (!gm_runner_is_mesh(runner) || !gm_probe_open(&shape, runner, wall))
        return false;
    bool misses =
        shape.hollow && !gm_probe_fly(&shape, gm_least_half_side(&shape.solid) / 8, from, gm_dvec_of(0, 0, 0), &impact);
    gm_probe_close(&shape);
    return misses;
}

static bool fly_point(const gm_mesh_view *view, const gm_convex *point, gm_dvec from, gm_dvec to, gm_impact *impact)
{
    gm_shape_cast flight = gm_cast_between(point, from, to);
    /* A centre that starts on a face has no side to be kept on. */
    flight.skip_overlaps = true;
    return gm_first_impact(view, &flight, impact);
}

bool gm_guard_centre(const gm_runner *runner, const gm_wall *wall, gm_dvec motion, gm_dvec *correction)
{
    gm_placed_mesh placed;
    gm_place(&placed, wall->geom, wall->data, runner->geom);
    gm_dvec centre = gm_point_into(&placed.frame, runner->centre), to = {{0}};
    gm_dvec from = gm_direction_into(&placed.frame, gm_dscale(motion, -1));
    double rounding = 4 * GM_REAL_EPSILON * (gm_dsize(runner->centre) + gm_dsize(motion)) + 1e-9 * runner->outer;
    const gm_mesh *mesh = placed.view.mesh;
    if (!GM_DISPATCH(mesh->use_avx2, gm_may_cross)(mesh, gm_dadd(centre, from), centre, (float)rounding))
        return false;

    gm_convex point = {.frame = {centre, {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}}, .convex_radius = rounding};
    gm_impact impact;
    if (!fly_point(&placed.view, &point, from, to, &impact) || misses_hollow(runner, wall, from))
        return false;
    double clearance = runner->inner / 4 + 4 * rounding;
    for (int aim = 1;; aim++) {
        double depth, steepness = gm_steepness(from, to, &impact, &depth);
        double distance = impact.distance - clearance / steepness;
        /* A centre that is already as near as it may be would halt, so it is led along too. */
        if (aim == GM_MAX_AIMS || (steepness >= GM_GLANCING && distance > clearance)) {
            gm_dvec path = gm_dsub(to, from);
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
