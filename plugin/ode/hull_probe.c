#include "ode/hull_probe.h"

#include "ode/placed.h"

#include <float.h>
#include <pthread.h>

/* A hull's contacts with a plane are the vertices on or behind that plane. Normalising a huge normal leaves a zero
 * one, and every point lies on such a plane. These have the offsets 0 and -0, and are never written again. */
static dGeomID planes_through_everything[2];

static void create_planes(void)
{
    const dReal huge = (dReal)(sizeof(dReal) == sizeof(float) ? FLT_MAX : DBL_MAX);
    for (int i = 0; i < 2; i++)
        planes_through_everything[i] = dCreatePlane(0, huge, 0, 0, i ? -1 : 1);
}

static int ask_plane(dGeomID hull, dContactGeom *vertices, int capacity)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_planes);
    return dCollide(hull, planes_through_everything[0], capacity, vertices, sizeof *vertices);
}

static bool is_minus_zero(dReal number) { return number == 0 && signbit(number); }

/* A program's own collider for that pair may report only a few vertices, and ODE cannot be asked whose is in place.
 * ODE's negates a height to get the depth, which leaves -0 where dGeomPlanePointDepth gives 0. */
static bool is_odes_answer(dGeomID hull, const dContactGeom *vertices, int count)
{
    if (count < 3)
        return false;
    const dReal *point = vertices[0].pos;
    if (!(signbit(point[0]) && signbit(point[1]) && signbit(point[2])))
        return is_minus_zero(vertices[0].depth);
    /* In this octant the height is -0 itself, and only the other plane tells the two apart. */
    dContactGeom first;
    return dCollide(hull, planes_through_everything[1], 1, &first, sizeof first) == 1 && is_minus_zero(first.depth);
}

/* The vertices on both sides of a level field. None if it does not cut the hull. */
static int ask_both_sides(dGeomID hull, dGeomID field, dContactGeom *vertices, int capacity)
{
    static const dMatrix3 UP = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}, DOWN = {1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0};
    dGeomSetRotation(field, UP);
    int below = dCollide(field, hull, capacity, vertices, sizeof *vertices);
    if (below == 0 || below == capacity)
        return below;
    dGeomSetRotation(field, DOWN);
    int above = dCollide(field, hull, capacity - below, vertices + below, sizeof *vertices);
    return above ? below + above : 0;
}

/* A level heightfield calls ODE's own collider for a hull and a plane, whatever the program has put in its place.
 * This is the second choice because ODE moves the hull while it runs. */
static int ask_heightfield(dGeomID hull, dContactGeom *vertices, int capacity)
{
    static const float LEVEL[4] = {0};
    dReal box[6];
    dGeomGetAABB(hull, box);
    gm_dvec low = gm_dvec_of(box[0], box[2], box[4]), sides = gm_dsub(gm_dvec_of(box[1], box[3], box[5]), low);
    /* Vertices in the field come twice, and many hulls have some half way up. The bounds of a geom in a transform
     * can be stale, so its position is tried too. */
    const gm_dvec places[] = {gm_dalong(low, sides, 0.4371), gm_from_ode(dGeomGetPosition(hull))};
    dReal size = (dReal)(2 * gm_dsize(sides));
    /* ODE would overflow the numbers of the cells. */
    if (!(size > 0 && size < FLT_MAX && gm_dsize(gm_dsub(places[0], places[1])) < 1e8 * size))
        return 0;
    dHeightfieldDataID data = dGeomHeightfieldDataCreate();
    dGeomHeightfieldDataBuildSingle(data, LEVEL, 0, size, size, 2, 2, 1, 0, 0, 1);
    dGeomID field = dCreateHeightfield(0, data, 1);
    int count = 0;
    for (int i = 0; i < 2 && count == 0; i++) {
        dGeomSetPosition(field, (dReal)places[i].x, (dReal)places[i].y, (dReal)places[i].z);
        count = ask_both_sides(hull, field, vertices, capacity);
    }
    dGeomDestroy(field);
    dGeomHeightfieldDataDestroy(data);
    return count;
}

int gm_probe_hull(dGeomID hull, dContactGeom *vertices, int capacity)
{
    int count = ask_plane(hull, vertices, capacity);
    if (GM_LIKELY(is_odes_answer(hull, vertices, count)))
        return count;
    count = ask_heightfield(hull, vertices, capacity);
    return count ? count : ask_plane(hull, vertices, capacity);
}

bool gm_hulls_are_readable(void)
{
    static const dReal planes[] = {-1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0, 1, 1, 1, 1};
    static const dReal points[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1};
    static const unsigned polygons[] = {3, 0, 3, 2, 3, 0, 1, 3, 3, 0, 2, 1, 3, 1, 2, 3};
    dContactGeom vertices[5];
    dGeomID hull = dCreateConvex(0, planes, 4, points, 4, polygons);
    dGeomSetPosition(hull, 5, 5, 5);
    /* A program's own collider would not know this hull, so the plane comes last. */
    bool readable = ask_heightfield(hull, vertices, 5) == 4 || ask_plane(hull, vertices, 5) == 4;
    dGeomDestroy(hull);
    return readable;
}
