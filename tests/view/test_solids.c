/* The exact solids, against ODE's rays. */
#include "common/body_shape.h"
#include "common/generate.h"
#include "common/random.h"
#include "tests/support/suite.h"
#include "tests/view/canvas.h"

enum { WIDTH = 40, HEIGHT = 30, KIND_COUNT = 4, POSES = 8 };

/* The drawn surface must lie between copies of the solid that are larger and smaller by this much. */
#define MARGIN 2e-4

/* The same view is drawn here and at this scale, while ODE's copy stays at the origin. */
typedef struct setting {
    vec3d offset;
    double scale;
} setting;

static const setting settings[] = {{{0, 0, 0}, 1}, {{5e6, -5e6, 300}, 1}, {{0, 0, 0}, 1e-9}, {{0, 0, 0}, 1e12}};

typedef struct tally {
    int hits, misses, inside_starts;
} tally;

static dGeomID geom_like(const item *solid, double margin)
{
    dReal x = (dReal)(solid->size.x + margin), y = (dReal)(solid->size.y + margin), z = (dReal)(solid->size.z + margin);
    dGeomID geom = solid->kind == SOLID_SPHERE     ? dCreateSphere(0, x)
                   : solid->kind == SOLID_CAPSULE  ? dCreateCapsule(0, x, 2 * (z - x))
                   : solid->kind == SOLID_CYLINDER ? dCreateCylinder(0, x, 2 * z)
                                                   : dCreateBox(0, 2 * x, 2 * y, 2 * z);
    geom_set_pose(geom, solid->place);
    return geom;
}

/* In lengths of `way`; infinite for a miss. */
static double cast(dGeomID ray, dGeomID geom, vec3d from, vec3d way)
{
    dGeomRaySet(ray, (dReal)from.x, (dReal)from.y, (dReal)from.z, (dReal)way.x, (dReal)way.y, (dReal)way.z);
    dContactGeom hit;
    return dCollide(ray, geom, 1, &hit, sizeof hit) ? hit.depth / vec3d_length(way) : INFINITY;
}

static void draw_in_setting(canvas *sheet, item solid, camera view, setting where)
{
    solid.place.position = vec3d_step(where.offset, solid.place.position, where.scale);
    solid.size = vec3d_scale(solid.size, where.scale);
    view.target = vec3d_step(where.offset, view.target, where.scale);
    view.distance *= where.scale;
    sheet->view = view;
    sheet->look.draft = true;
    drawing_clear(&sheet->content);
    *LIST_ADD(sheet->content.bodies) = solid;
    canvas_draw(sheet);
}

static void compare_with_ode(canvas *sheet, item solid, camera view, setting where, tally *seen)
{
    draw_in_setting(sheet, solid, view, where);
    dGeomID ray = dCreateRay(0, 100), larger = geom_like(&solid, MARGIN), smaller = geom_like(&solid, -MARGIN);
    double near = CAMERA_NEAR * view.distance;
    for (int row = 0; row < HEIGHT; row++) {
        for (int column = 0; column < WIDTH; column++) {
            probe drawn = renderer_probe(&sheet->gpu, column, row);
            vec3d way = camera_ray(&view, drawn.x, drawn.y), from = vec3d_step(camera_pose(&view).position, way, near);
            double a = cast(ray, larger, from, way), b = cast(ray, smaller, from, way);
            bool in_larger = isfinite(a) && isfinite(cast(ray, larger, from, vec3d_scale(way, -1)));
            bool in_smaller = isfinite(b) && isfinite(cast(ray, smaller, from, vec3d_scale(way, -1)));
            if (in_larger != in_smaller)
                continue;
            double depth = drawn.depth / where.scale - near;
            if (!(depth >= fmin(a, b) && depth <= fmax(a, b)) || drawn.id != (isfinite(depth) ? solid.id : 0))
                ck_abort_msg("kind %d, pixel %d, %d: depth %.7g, ODE's %.7g to %.7g", solid.kind, column, row, depth, a,
                             b);
            ++*(in_smaller ? &seen->inside_starts : isfinite(depth) ? &seen->hits : &seen->misses);
        }
    }
    dGeomDestroy(ray);
    dGeomDestroy(larger);
    dGeomDestroy(smaller);
}

static item random_solid(rng *random, solid_kind kind)
{
    double turn[4], x = rng_uniform(random, 0.3, 0.7), y = rng_uniform(random, 0.1, 1), z = rng_uniform(random, 0.1, 1);
    rng_unit(random, turn, 4);
    vec3d sizes[KIND_COUNT] = {{x, x, x}, {x, x, x + z}, {x, x, z}, {x, y, z}};
    vec3d centre = {rng_uniform(random, -0.7, 0.7), rng_uniform(random, -0.7, 0.7), rng_uniform(random, -0.7, 0.7)};
    return (item){.kind = kind, .place = {centre, QUATD(turn)}, .size = sizes[kind], .colour = 0x3080ff, .id = 7};
}

static camera random_camera(rng *random)
{
    return (camera){{0, 0, 0}, rng_uniform(random, -180, 180), rng_uniform(random, -90, 90), 4, WIDTH, HEIGHT};
}

START_TEST(depths_are_those_of_odes_rays)
{
    canvas *sheet = canvas_open(WIDTH, HEIGHT);
    rng random = {test_seed(1)};
    for (solid_kind kind = 0; kind <= SOLID_BOX; kind++) {
        tally seen = {0};
        for (int pose = 0; pose < test_trials(2 * POSES); pose++)
            compare_with_ode(sheet, random_solid(&random, kind), random_camera(&random), settings[pose % 4], &seen);

        /* Odd sizes put a pixel's ray exactly along an axis, which the shaders then divide by. */
        item square_on = random_solid(&random, kind);
        square_on.place = (rigid){.rotation = QUATD_IDENTITY};
        for (int elevation = 0; elevation <= 90; elevation += 90)
            compare_with_ode(sheet, square_on, (camera){{0, 0, 0}, -90, elevation, 4, WIDTH + 1, HEIGHT + 1},
                             settings[0], &seen);
        ck_assert_int_gt(seen.hits, test_trials(1000));
        ck_assert_int_gt(seen.misses, test_trials(1000));
    }
    canvas_close(sheet);
}
END_TEST

/* Moves the solid so that it lies beside the eye, or in front of it, and reaches through the near plane. */
static void bring_to_near_plane(item *solid, const camera *view, double aside)
{
    rigid eye = camera_pose(view);
    vec3d way = quatd_turn(eye.rotation, vec3d_unit((vec3d){aside, 0.1 * aside, -1}));
    dGeomID ray = dCreateRay(0, 100), geom = geom_like(solid, 0);
    double reach = 10 - cast(ray, geom, vec3d_step(solid->place.position, way, -10), way);
    solid->place.position = vec3d_step(eye.position, way, reach + 0.6 * CAMERA_NEAR * view->distance);
    dGeomDestroy(ray);
    dGeomDestroy(geom);
}

START_TEST(solids_that_cross_the_near_plane_are_cut_open)
{
    canvas *sheet = canvas_open(WIDTH, HEIGHT);
    rng random = {test_seed(2)};
    for (solid_kind kind = 0; kind <= SOLID_BOX; kind++) {
        tally seen = {0};
        for (int pose = 0; pose < test_trials(2 * POSES); pose++) {
            item solid = random_solid(&random, kind);
            camera view = random_camera(&random);
            bring_to_near_plane(&solid, &view, 0.3 * (pose % (2 * POSES)));
            compare_with_ode(sheet, solid, view, settings[pose % 4], &seen);
        }
        ck_assert_int_gt(seen.inside_starts, test_trials(500));
        ck_assert_int_gt(seen.hits, test_trials(500));
        ck_assert_int_gt(seen.misses, test_trials(100));
    }
    canvas_close(sheet);
}
END_TEST

static model unit_cube(void)
{
    soup surface = {0};
    soup_add_box(&surface, (vec3d){0, 0, 0}, (vec3d){2, 2, 2}, 0);
    model cube = model_of_soup(&surface);
    soup_free(&surface);
    return cube;
}

START_TEST(a_body_around_the_camera_does_not_block_the_view)
{
    canvas *sheet = canvas_open(WIDTH, HEIGHT);
    sheet->view.distance = 10;
    model cube = unit_cube();
    for (int kind = 0; kind <= KIND_COUNT; kind++) {
        drawing_clear(&sheet->content);
        *LIST_ADD(sheet->content.bodies) = (item){.place.rotation = QUATD_IDENTITY, .size = {1, 1, 1}, .id = 1};
        *LIST_ADD(sheet->content.bodies) = (item){.model = kind == KIND_COUNT ? &cube : NULL,
                                                  .kind = (solid_kind)(kind % KIND_COUNT),
                                                  .place = {{9.5, 0, 0}, QUATD_IDENTITY},
                                                  .size = {2, 2, 2},
                                                  .id = 2};
        canvas_draw(sheet);
        ck_assert_uint_eq(renderer_probe(&sheet->gpu, WIDTH / 2.0, HEIGHT / 2.0).id, 1);
        ck_assert_uint_eq(renderer_probe(&sheet->gpu, 1, 1).id, 0);
    }
    model_free(&cube);
    canvas_close(sheet);
}
END_TEST

/* How many pixels of an exact solid have the colour that they have on `triangles`, and how many it covers. */
static void compare_light(canvas *sheet, item solid, item triangles, int *same, int *covered)
{
    sheet->look.line_width = 0.5;
    snapshot pictures[2];
    for (int i = 0; i < 2; i++) {
        draw_in_setting(sheet, i ? solid : triangles, sheet->view, settings[0]);
        pictures[i] = take_snapshot(&sheet->gpu);
    }
    for (int y = 0; y < sheet->view.height; y++) {
        for (int x = 0; x < sheet->view.width; x++) {
            bool on_solid = renderer_probe(&sheet->gpu, x, y).id != 0;
            *covered += on_solid;
            *same += on_solid && colour_difference(colour_at(pictures[0], x, y), colour_at(pictures[1], x, y)) < 0.04;
        }
    }
    free(pictures[0].pixels);
    free(pictures[1].pixels);
}

START_TEST(solids_are_lit_as_their_triangles_are)
{
    canvas *sheet = canvas_open(WIDTH, HEIGHT);
    rng random = {test_seed(3)};
    static const body_kind kinds[KIND_COUNT] = {BODY_SPHERE, BODY_CAPSULE, BODY_CYLINDER, BODY_BOX};
    for (solid_kind kind = 0; kind <= SOLID_BOX; kind++) {
        item solid = random_solid(&random, kind);
        solid.colour = COLOUR_WHITE; /* which hides the paler quarters */
        solid.place.position = (vec3d){0, 0, 0};
        double length = 2 * (solid.size.z - (kind == SOLID_CAPSULE ? solid.size.x : 0));
        soup surface = {0};
        body_def_triangles(&(body_def){kinds[kind], solid.size.x, length, .size = vec3d_scale(solid.size, 2)},
                           &surface);
        model faceted = model_of_soup(&surface);
        faceted.edge_count = 0;
        item triangles = {&faceted, .place = solid.place, .size = {1, 1, 1}, .colour = solid.colour, .id = solid.id};
        int same = 0, covered = 0;
        for (int i = 0; i < 3; i++) {
            sheet->view = random_camera(&random);
            sheet->view.width = sheet->view.height = 96;
            sheet->view.distance = 2.5;
            compare_light(sheet, solid, triangles, &same, &covered);
        }
        ck_assert_msg(same > 0.85 * covered && covered > 3000, "kind %d: %d of %d", kind, same, covered);
        model_free(&faceted);
        soup_free(&surface);
    }
    canvas_close(sheet);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, depths_are_those_of_odes_rays);
    tcase_add_test(tests, solids_that_cross_the_near_plane_are_cut_open);
    tcase_add_test(tests, a_body_around_the_camera_does_not_block_the_view);
    tcase_add_test(tests, solids_are_lit_as_their_triangles_are);
    return "view solids";
}
