/* Contacts at fixed poses whose right answer is known: a floor, a ledge, a distant slope, and triangle numbers. */
#include "common/body_shape.h"
#include "common/dirt.h"
#include "common/generate.h"
#include "common/random.h"
#include "tests/support/suite.h"

#include <gridmesh/gridmesh.h>

enum { LIMIT = 256 };
static const vec3d UP = {0, 0, 1};

/* The mesh as given, and turned obliquely inside its own frame. */
static rigid frame_of(int number)
{
    return number == 0 ? (rigid){{0, 0, 0}, QUATD_IDENTITY} : (rigid){{3, -2, 1}, quatd_about((vec3d){1, 2, 3}, 0.9)};
}

static dGeomID geom_of(const soup *world, rigid frame)
{
    soup local = {0};
    soup_append(&local, world);
    soup_transform(&local, rigid_inverse(frame));
    gm_mesh_def def = soup_def(&local);
    gm_mesh *mesh = gm_mesh_create(&def, NULL);
    dGeomID geom = gm_geom_create(0, mesh);
    ck_assert_ptr_nonnull(geom);
    geom_set_pose(geom, frame);
    gm_mesh_release(mesh);
    soup_free(&local);
    return geom;
}

typedef struct subject {
    const char *name;
    body_shape *shape;
    dGeomID geom;
    quatd posture;
} subject;

static subject subject_create(int number)
{
    const stock_shape *stock = &stock_shapes[number];
    body_shape *shape = body_shape_create(&stock->def);
    return (subject){stock_shape_names[number], shape, body_shape_geom(shape, 0), stock_shape_posture(stock)};
}

static void subject_free(subject *body)
{
    dGeomDestroy(body->geom);
    body_shape_destroy(body->shape);
}

static void sink_somewhere(const subject *body, double depth, rng *random)
{
    rigid pose = {.rotation = quatd_then(body->posture, quatd_about(UP, rng_uniform(random, 0, 2 * M_PI)))};
    pose.position.x = rng_uniform(random, -2, 2);
    pose.position.y = rng_uniform(random, -2, 2);
    pose.position.z = -depth - body_shape_lowest(body->shape, pose, 2);
    geom_set_pose(body->geom, pose);
}

/* Check writes to a pipe for each assertion that passes, which is too slow for these loops. */
#define REQUIRE(condition, ...)                                                                                        \
    do {                                                                                                               \
        if (!(condition))                                                                                              \
            ck_abort_msg(__VA_ARGS__);                                                                                 \
    } while (0)

/* Returns how many contacts there are. */
static int require_contacts(const subject *body, dGeomID world, vec3d normal, double depth, int pose)
{
    dContactGeom contacts[LIMIT];
    int count = dCollide(body->geom, world, LIMIT, contacts, sizeof *contacts);
    double deepest = 0;
    for (int i = 0; i < count; i++) {
        vec3d found = VEC3D(contacts[i].normal);
        REQUIRE(vec3d_distance(found, normal) < 1e-3, "%s, pose %d: normal (%g, %g, %g), not (%g, %g, %g)", body->name,
                pose, found.x, found.y, found.z, normal.x, normal.y, normal.z);
        deepest = fmax(deepest, contacts[i].depth);
    }
    REQUIRE(fabs(deepest - depth) < 1e-5, "%s, pose %d: depth %.7f, not %g", body->name, pose, deepest, depth);
    return count;
}

START_TEST(a_floor_gives_the_contacts_of_a_plane)
{
    const int plane_contacts[STOCK_SHAPE_COUNT] = {1, 4, 1, 2, 2, 4, 4, 4};
    const double depths[] = {0.002, 0.01, 0.05};
    subject body = subject_create(_i);
    rng random = {test_seed(1)};
    for (int turned = 0; turned < 2; turned++) {
        soup floor = {0};
        soup_add_floor(&floor, 8, 8, 0.5, turned, test_seed(1));
        dGeomID world = geom_of(&floor, frame_of(turned));
        for (int pose = 0; pose < test_trials(3 * 2000); pose++) {
            sink_somewhere(&body, depths[pose % 3], &random);
            int count = require_contacts(&body, world, UP, depths[pose % 3], pose);
            REQUIRE(count <= plane_contacts[_i], "%s, pose %d: %d contacts", body.name, pose, count);
        }
        dGeomDestroy(world);
        soup_free(&floor);
    }
    subject_free(&body);
}
END_TEST

/* The ledge's edge is the y axis. A round side meets it as the shape stands; a flat bottom is tipped on to it. */
static void press_on_ledge(const subject *body, vec3d normal, double y, double depth)
{
    const body_def *def = &body->shape->def;
    bool round = def->kind == BODY_SPHERE || def->kind == BODY_CAPSULE || body->posture.w < 1;
    quatd tip = round ? QUATD_IDENTITY : quatd_about((vec3d){0, 1, 0}, asin(normal.x));
    rigid pose = {{0, y, 0}, quatd_then(body->posture, tip)};
    if (def->kind == BODY_CAPSULE && body->posture.w == 1)
        pose.position.z = def->length / 2;
    double reach = round ? def->radius : body_shape_reach(body->shape, UP);
    pose.position = vec3d_step(pose.position, normal, reach - depth);
    geom_set_pose(body->geom, pose);
}

START_TEST(a_ledge_gives_its_true_normal)
{
    subject body = subject_create(_i);
    rng random = {test_seed(2)};
    for (int turned = 0; turned < 2; turned++) {
        soup ledge = {0};
        soup_add_box(&ledge, (vec3d){-2, 0, -2}, (vec3d){4, 4, 4}, 0.5);
        if (turned)
            soup_dirty(&ledge, DIRT_SUBDIVIDE, test_seed(1));
        dGeomID world = geom_of(&ledge, frame_of(turned));
        for (int pose = 0; pose < test_trials(10 * 61); pose++) {
            double angle = (15 + pose % 61) * M_PI / 180;
            vec3d normal = {sin(angle), 0, cos(angle)};
            press_on_ledge(&body, normal, rng_uniform(&random, -1, 1), 0.005);
            require_contacts(&body, world, normal, 0.005, pose);
        }
        dGeomDestroy(world);
        soup_free(&ledge);
    }
    subject_free(&body);
}
END_TEST

static double slope_height(double x, double y) { return 0.1 * x + 0.05 * y; }

/* A single-precision ODE cannot place a body far out to within the tolerance, so there only the mesh's data is far. */
START_TEST(a_distant_slope_is_as_exact_as_a_near_one)
{
    const double offsets[] = {0, 1e3, 1e4, 1e5, 5e6};
    const bool in_vertices = _i % 2, single = sizeof(dReal) == sizeof(float);
    double offset = single ? (float)offsets[_i / 2] : offsets[_i / 2] + 0.013;
    vec3d shift = {offset, offset, 0}, centre = single ? (vec3d){0, 0, 0} : shift;
    vec3d normal = vec3d_unit((vec3d){-0.1, -0.05, 1});
    soup slope = {0};
    soup_add_floor(&slope, 20, 20, 0.25, 0, 0);
    soup_lift(&slope, 0, slope_height);
    soup_transform(&slope, (rigid){centre, QUATD_IDENTITY});
    dGeomID world = geom_of(&slope, (rigid){in_vertices ? vec3d_sub(centre, shift) : centre, QUATD_IDENTITY});
    subject ball = {.name = "ball", .geom = dCreateSphere(0, (dReal)0.05)};
    rng random = {test_seed(3)};
    for (int pose = 0; pose < test_trials(20000); pose++) {
        double x = rng_uniform(&random, -9, 9), y = rng_uniform(&random, -9, 9);
        vec3d foot = vec3d_add(centre, (vec3d){x, y, slope_height(x, y)});
        geom_set_pose(ball.geom, (rigid){vec3d_step(foot, normal, 0.048), QUATD_IDENTITY});
        require_contacts(&ball, world, normal, 0.002, pose);
    }
    dGeomDestroy(world);
    dGeomDestroy(ball.geom);
    soup_free(&slope);
}
END_TEST

/* How far a point is outside a triangle of the floor z = 0, seen from above. */
static double distance_outside(const soup *floor, size_t triangle, vec3d point)
{
    double outside = -INFINITY;
    for (size_t corner = 0; corner < 3; corner++) {
        vec3d from = soup_corner(floor, triangle, corner), to = soup_corner(floor, triangle, (corner + 1) % 3);
        outside = fmax(outside, vec3d_cross(vec3d_sub(point, from), vec3d_unit(vec3d_sub(to, from))).z);
    }
    return outside;
}

/* Faces without area come between the others, so the mesh's own numbering differs from the caller's. */
START_TEST(each_contact_names_the_triangle_under_it)
{
    subject body = subject_create(_i);
    soup floor = {0};
    soup_add_floor(&floor, 8, 8, 0.5, 1, test_seed(1));
    soup_dirty(&floor, DIRT_ZERO_AREA, test_seed(1));
    dGeomID world = geom_of(&floor, frame_of(1));
    rng random = {test_seed(4)};
    for (int pose = 0; pose < test_trials(2000); pose++) {
        sink_somewhere(&body, 0.002, &random);
        dContactGeom contacts[LIMIT];
        bool mesh_first = pose % 2;
        int count =
            dCollide(mesh_first ? world : body.geom, mesh_first ? body.geom : world, LIMIT, contacts, sizeof *contacts);
        REQUIRE(count > 0, "%s, pose %d: no contact", body.name, pose);
        for (int i = 0; i < count; i++) {
            size_t triangle = (size_t)(mesh_first ? contacts[i].side1 : contacts[i].side2);
            REQUIRE(triangle < floor.triangle_count && triangle % 2 == 0 &&
                        distance_outside(&floor, triangle, VEC3D(contacts[i].pos)) < 1e-4,
                    "%s, pose %d: contact %d is not on triangle %zu", body.name, pose, i, triangle);
        }
    }
    dGeomDestroy(world);
    soup_free(&floor);
    subject_free(&body);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_floor_gives_the_contacts_of_a_plane, 0, STOCK_SHAPE_COUNT);
    tcase_add_loop_test(tests, a_ledge_gives_its_true_normal, 0, STOCK_SHAPE_COUNT);
    tcase_add_loop_test(tests, a_distant_slope_is_as_exact_as_a_near_one, 0, 10);
    tcase_add_loop_test(tests, each_contact_names_the_triangle_under_it, 0, STOCK_SHAPE_COUNT);
    return "known poses";
}
