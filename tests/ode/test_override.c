/* Hulls keep their contacts in a program that replaces ODE's collider for a hull and a plane. Each test needs a process
 * of its own, as ODE's collider cannot be put back. */
#include "common/body_shape.h"
#include "common/generate.h"
#include "tests/support/props.h"
#include "tests/support/suite.h"

/* As a program's must, these get a hull's corners from its user data. */
static int report_corners(dGeomID hull, dGeomID plane, int limit, bool touching, dContactGeom *contacts, int skip)
{
    const soup *corners = dGeomGetData(hull);
    dVector4 normal;
    dGeomPlaneGetParams(plane, normal);
    int count = 0;
    for (size_t i = 0; i < corners->vertex_count && count < limit; i++) {
        const double *own = corners->vertices[i];
        dContactGeom contact = {.normal = {normal[0], normal[1], normal[2]}, .g1 = hull, .g2 = plane};
        dGeomGetRelPointPos(hull, (dReal)own[0], (dReal)own[1], (dReal)own[2], contact.pos);
        contact.depth = dGeomPlanePointDepth(plane, contact.pos[0], contact.pos[1], contact.pos[2]);
        if (contact.depth > 0 || (touching && contact.depth == 0))
            *(dContactGeom *)((char *)contacts + (ptrdiff_t)skip * count++) = contact;
    }
    return count;
}

static int sunk_corners(dGeomID hull, dGeomID plane, int flags, dContactGeom *contacts, int skip)
{
    return report_corners(hull, plane, flags & 0xffff, false, contacts, skip);
}

static int four_corners(dGeomID hull, dGeomID plane, int flags, dContactGeom *contacts, int skip)
{
    return report_corners(hull, plane, (flags & 0xffff) < 4 ? flags & 0xffff : 4, true, contacts, skip);
}

static dColliderFn *const OVERRIDES[] = {sunk_corners, four_corners, NULL};

static struct {
    soup corners;
    body_shape *shape;
    dGeomID hull;
} prism;

static void open_prism(int sides)
{
    const body_def def = {BODY_PRISM, .radius = 0.5, .length = 0.4, .sides = sides};
    prism.corners = (soup){0};
    body_def_triangles(&def, &prism.corners);
    soup_weld(&prism.corners);
    prism.shape = body_shape_create(&def);
    prism.hull = body_shape_geom(prism.shape, 0);
    dGeomSetData(prism.hull, &prism.corners);
}

static void close_prism(void)
{
    dGeomDestroy(prism.hull);
    body_shape_destroy(prism.shape);
    soup_free(&prism.corners);
}

static dGeomID floor_geom(void)
{
    soup faces = {0};
    soup_add_floor(&faces, 20, 20, 1, 0, 0);
    gm_mesh_def def = soup_def(&faces);
    dGeomID geom = gridmesh_geom(&def);
    soup_free(&faces);
    return geom;
}

/* The override comes before the first gridmesh or after it, and the larger prism does not fit the reader's stack. */
START_TEST(a_hull_keeps_its_depth)
{
    open_prism(_i / 6 ? 300 : 6);
    dGeomID floor = _i / 3 % 2 ? floor_geom() : 0;
    dSetColliderOverride(dConvexClass, dPlaneClass, OVERRIDES[_i % 3]);
    floor = floor ? floor : floor_geom();
    rng random = {test_seed(1)};
    for (int i = 0; i < test_trials(50); i++) {
        rigid pose = {{rng_uniform(&random, -8, 8), rng_uniform(&random, -8, 8), 0}, QUATD_IDENTITY};
        if (i)
            pose.rotation = random_rotation(&random);
        pose.position.z = -body_shape_lowest(prism.shape, pose, 2) - 0.01;
        geom_set_pose(prism.hull, pose);
        touches found = collide_checked(prism.hull, floor, 8);
        ck_assert_double_eq_tol(found.deepest, 0.01, 1e-5);
        ck_assert(i > 0 || found.count == 4);
    }
    dGeomDestroy(floor);
    close_prism();
}
END_TEST

static int heightfield_calls;

static int count_call(dGeomID field, dGeomID hull, int flags, dContactGeom *contacts, int skip)
{
    (void)field, (void)hull, (void)flags, (void)contacts, (void)skip;
    heightfield_calls++;
    return 0;
}

/* The other way moves the hull for a moment, which threads that share it would see. */
START_TEST(odes_own_collider_is_recognised_in_every_octant)
{
    open_prism(6);
    dGeomID floor = floor_geom();
    dSetColliderOverride(dHeightfieldClass, dConvexClass, count_call);
    for (int i = 0; i < 8; i++) {
        dReal x = i & 1 ? 3 : -3, y = i & 2 ? 3 : -3, z = i & 4 ? 3 : -3;
        dGeomSetPosition(floor, 0, 0, z);
        dGeomSetPosition(prism.hull, x, y, z + 0.19f);
        ck_assert_int_eq(collide_checked(prism.hull, floor, 8).count, 4);
    }
    ck_assert_int_eq(heightfield_calls, 0);
    dGeomDestroy(floor);
    close_prism();
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_hull_keeps_its_depth, 0, 12);
    tcase_add_test(tests, odes_own_collider_is_recognised_in_every_octant);
    return "ode/override";
}
