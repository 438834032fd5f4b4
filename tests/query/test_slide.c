/* Casts along a surface that the shape touches or rests in: no seam stops them, and real things do. */
#include "tests/query/fixture.h"

static const double DEPTHS[] = {-1e-6, 0, 1e-6, 3e-6, 1e-5, 1e-4, 1e-3, 2e-3};
enum { DEPTH_COUNT = sizeof DEPTHS / sizeof *DEPTHS };

#define TOLERANCE (2e-5 + REAL_ERROR)

typedef struct slider {
    body_shape *shape;
    dGeomID geom;
    rigid frame; /* of the floor in the world */
    rigid pose;  /* on the floor */
} slider;

static slider make_slider(int kind)
{
    body_shape *shape = body_shape_create(&(body_def){KINDS[kind], 0.3, 0.6, {1, 0.5, 0.25}, 8, NULL});
    return (slider){shape, body_shape_geom(shape, 0), NO_POSE, NO_POSE};
}

static void free_slider(slider *body)
{
    dGeomDestroy(body->geom);
    body_shape_destroy(body->shape);
}

static double reach_of(const slider *body, vec3d direction)
{
    return body_shape_reach(body->shape, quatd_turn(quatd_inverse(body->pose.rotation), direction));
}

/* Square to the axes, upright, on its side or tumbled. */
static void turn(slider *body, rng *random)
{
    quatd yaw = quatd_about(UP, rng_uniform(random, 0, 7));
    quatd choices[] = {QUATD_IDENTITY, yaw, quatd_then(quatd_about((vec3d){1, 0, 0}, M_PI / 2), yaw),
                       random_rotation(random)};
    body->pose.rotation = choices[rng_below(random, 4)];
}

static void rest(slider *body, double x, double y, double depth)
{
    body->pose.position = (vec3d){x, y, reach_of(body, (vec3d){0, 0, -1}) - depth};
    geom_set_pose(body->geom, rigid_then(body->pose, body->frame));
}

static bool slide(const slider *body, dGeomID level, vec3d motion, gm_cast_hit *hit)
{
    return gm_cast_shape(level, body->geom, REALS(quatd_turn(body->frame.rotation, motion)), hit);
}

static double normal_error(const slider *body, const gm_cast_hit *hit, vec3d expected)
{
    return vec3d_distance(VEC3D(hit->normal), quatd_turn(body->frame.rotation, expected));
}

/* A floor with a wall at x = -7, with one kind of dirt or none. */
static dGeomID dirty_room(int kind, rigid frame)
{
    soup mesh = {0}, wall = {0};
    soup_add_floor(&mesh, 16, 16, 0.5, kind % 2, test_seed(1));
    soup_add_wall(&wall, 16, 3, 0.5);
    soup_place(&mesh, &wall, placed_at(-7, 0, 0));
    if (kind < DIRT_COUNT)
        soup_dirty(&mesh, (dirt)kind, test_seed(2));
    soup_transform(&mesh, frame);
    return geom_from(0, &mesh);
}

static void check_slides(slider *body, dGeomID level, rng *random, double depth)
{
    gm_cast_hit hit;
    double heading = rng_below(random, 2) ? rng_uniform(random, -1.5, 1.5) : 0;
    turn(body, random);
    rest(body, -5, 0.25 * rng_below(random, 4), depth);
    ck_assert(!slide(body, level, (vec3d){6 * cos(heading), 6 * sin(heading), 0}, &hit));
    ck_assert(!slide(body, level, (vec3d){1, 0, 0.01}, &hit) && !slide(body, level, (vec3d){0, 0, 0}, &hit));

    ck_assert(slide(body, level, (vec3d){0.1, 0, -0.1}, &hit) && !hit.started_in_overlap);
    ck_assert_double_lt(hit.fraction * 0.1, TOLERANCE);
    ck_assert_double_lt(normal_error(body, &hit, UP), 1e-3);
    ck_assert_double_eq_tol(hit.depth, depth, TOLERANCE);

    ck_assert(slide(body, level, (vec3d){-4, heading, 0}, &hit) && !hit.started_in_overlap);
    double gap = 2 - reach_of(body, (vec3d){-1, 0, 0});
    ck_assert_double_eq_tol(4 * hit.fraction, gap, TOLERANCE);
    ck_assert_double_lt(normal_error(body, &hit, (vec3d){1, 0, 0}), 1e-3);

    rest(body, -5 - gap - depth, -6, depth);
    ck_assert(!slide(body, level, (vec3d){0, 12, 0}, &hit));
}

START_TEST(slides_over_seams_up_to_a_wall)
{
    rng random = {test_seed((uint64_t)_i)};
    rigid frame = _i % 2 ? (rigid){random_point(&random, 3), random_rotation(&random)} : NO_POSE;
    dGeomID level = dirty_room(_i / 2, frame);
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        slider body = make_slider(kind);
        body.frame = frame;
        for (int i = 0; i < test_trials(8 * DEPTH_COUNT); i++)
            check_slides(&body, level, &random, DEPTHS[i % DEPTH_COUNT]);
        free_slider(&body);
    }
    dGeomDestroy(level);
}
END_TEST

/* The shape's leading edge comes down exactly on the join of two blocks, beside their buried sides. */
START_TEST(lands_on_a_seam_with_the_floors_normal)
{
    soup mesh = {0};
    for (int x = -3; x < 3; x++)
        for (int y = -3; y < 3; y++)
            soup_add_box(&mesh, (vec3d){x + 0.5, y + 0.5, -0.5}, (vec3d){1, 1, 1}, 0);
    dGeomID level = geom_from(0, &mesh);
    slider body = make_slider(_i);
    rng random = {test_seed(1)};
    for (int i = 0; i < test_trials(1000); i++) {
        vec3d motion = {(double)rng_below(&random, 5) - 2, (double)rng_below(&random, 5) - 2, -2};
        body.pose.rotation = quatd_about(i % 2 ? UP : (vec3d){0, 1, 0}, M_PI / 4 * rng_below(&random, 4));
        double ahead = i % 3 ? reach_of(&body, (vec3d){1, 0, 0}) : 0;
        rest(&body, -ahead, 0.25 * rng_below(&random, 4), -1);
        gm_cast_hit hit;
        ck_assert(slide(&body, level, motion, &hit));
        ck_assert_double_eq_tol(hit.fraction, 0.5, TOLERANCE);
        ck_assert_double_lt(normal_error(&body, &hit, UP), 1e-3);
    }
    free_slider(&body);
    dGeomDestroy(level);
}
END_TEST

START_TEST(slides_from_tile_to_tile)
{
    soup tiles[2] = {{0}, {0}};
    soup_add_patch(&tiles[0], (vec3d){-8, -4, 0}, (vec3d){8, 0, 0}, (vec3d){0, 8, 0}, 1);
    soup_add_patch(&tiles[1], (vec3d){0, -4, 0}, (vec3d){8, 0, 0}, (vec3d){0, 8, 0}, 1);
    gm_mesh_def def = soup_def(&tiles[1]), neighbour = soup_def(&tiles[0]);
    def.neighbours = &neighbour;
    def.neighbour_count = 1;
    dGeomID next = geom_from_def(0, def);
    slider body = make_slider(_i);
    rng random = {test_seed(1)};
    for (int i = 0; i < test_trials(200); i++) {
        gm_cast_hit hit;
        turn(&body, &random);
        rest(&body, rng_uniform(&random, -6, 1), 0, DEPTHS[i % DEPTH_COUNT]);
        ck_assert(!slide(&body, next, (vec3d){7, 1, 0}, &hit));
        rest(&body, -0.7, 0, -1);
        ck_assert(!slide(&body, next, (vec3d){0, 0, -2}, &hit));
        ck_assert(slide(&body, next, (vec3d){4, 0, -2}, &hit));
        ck_assert_double_eq_tol(hit.fraction, 0.5, TOLERANCE);
    }
    free_slider(&body);
    dGeomDestroy(next);
    soup_free(&tiles[0]);
    soup_free(&tiles[1]);
}
END_TEST

START_TEST(reports_overlap_and_meets_a_low_kerb)
{
    soup mesh = {0};
    soup_add_kerb(&mesh, 16, 8, 0.002, 0.5);
    dGeomID level = geom_from(0, &mesh);
    slider body = make_slider(_i);
    gm_cast_hit hit;
    rest(&body, -3, 0, 1e-3);
    ck_assert(slide(&body, level, (vec3d){6, 0, 0}, &hit) && hit.normal[0] < -0.05);
    ck_assert_double_eq_tol(hit.point[0], 0, 1e-4);
    rest(&body, -3, 0, 0.01);
    ck_assert(slide(&body, level, UP, &hit) && hit.started_in_overlap && hit.fraction == 0);
    ck_assert_double_eq_tol(hit.depth, 0.01, TOLERANCE);
    ck_assert_double_lt(normal_error(&body, &hit, UP), 1e-3);
    free_slider(&body);
    dGeomDestroy(level);
}
END_TEST

/* The loop that docs/queries.md gives, run for a long walk: it neither sticks nor sinks. */
START_TEST(a_character_crosses_rough_ground)
{
    soup mesh = {0};
    soup_add_bowl(&mesh, 24, 0.25);
    dGeomID level = geom_from(0, &mesh);
    slider body = make_slider(_i);
    rest(&body, -8, 0.3, -2);
    for (int step = 0; step < 400; step++) {
        vec3d motion = {0.04, 0, -0.01};
        gm_cast_hit hit;
        for (int turn = 0; turn < 4; turn++) {
            bool met = slide(&body, level, motion, &hit);
            ck_assert(!hit.started_in_overlap);
            vec3d normal = VEC3D(hit.normal);
            body.pose.position = vec3d_step(vec3d_step(body.pose.position, motion, hit.fraction), normal, hit.depth);
            geom_set_pose(body.geom, body.pose);
            if (!met)
                break;
            motion = vec3d_scale(motion, 1 - hit.fraction);
            motion = vec3d_step(motion, normal, -vec3d_dot(motion, normal));
        }
    }
    ck_assert_double_gt(body.pose.position.x, 6);
    ck_assert_double_gt(body.pose.position.z, bowl_height(body.pose.position.x, body.pose.position.y));
    free_slider(&body);
    dGeomDestroy(level);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, slides_over_seams_up_to_a_wall, 0, 2 * (DIRT_COUNT + 1));
    tcase_add_loop_test(tests, lands_on_a_seam_with_the_floors_normal, 0, KIND_COUNT);
    tcase_add_loop_test(tests, slides_from_tile_to_tile, 0, KIND_COUNT);
    tcase_add_loop_test(tests, reports_overlap_and_meets_a_low_kerb, 0, KIND_COUNT);
    tcase_add_loop_test(tests, a_character_crosses_rough_ground, 0, KIND_COUNT);
    return "sliding casts";
}
