/* Threads that share a mesh, or a geom too, get the answers that one thread gets. */
#include "common/body_shape.h"
#include "tests/mesh/meshes.h"

#include <pthread.h>

enum { THREADS = 4, POSES = 1500, KINDS = BODY_MESH, MOST = 8 };

typedef struct worker {
    gm_mesh *mesh;
    dGeomID ground, ray, prop, bodies[KINDS];
    uint64_t seed;
    double sum; /* of every number in every answer */
    size_t contacts, hits;
} worker;

static void note(worker *work, const dReal *point, const dReal *normal, double length, int triangle)
{
    work->sum += vec3d_dot(vec3d_add(VEC3D(point), VEC3D(normal)), (vec3d){1, 3, 7}) + length + triangle;
}

static void collide(worker *work, dGeomID other)
{
    dContactGeom contacts[MOST];
    int count = dCollide(other, work->ground, MOST, contacts, sizeof *contacts);
    for (int i = 0; i < count; i++)
        note(work, contacts[i].pos, contacts[i].normal, contacts[i].depth, contacts[i].side2);
    work->contacts += (size_t)count;
}

static void query(worker *work, dGeomID body, const dReal *at)
{
    gm_ray rays[MOST];
    gm_ray_hit hits[MOST];
    for (int i = 0; i < MOST; i++)
        rays[i] = (gm_ray){{at[0], at[1], 9}, {(dReal)i / 50, 0, -1}, 30, false};
    work->hits += gm_ray_batch(work->ground, rays, MOST, hits);
    if (gm_ray_closest(work->ground, rays, hits))
        note(work, hits->point, hits->normal, hits->distance, hits->triangle);
    gm_cast_hit cast;
    if (gm_cast_shape(work->ground, body, (dReal[3]){1, 0, -1}, &cast))
        note(work, cast.point, cast.normal, cast.fraction, cast.triangle);
    gm_point_hit nearest;
    if (gm_closest_point(work->ground, at, 2, &nearest))
        note(work, nearest.point, nearest.normal, nearest.distance, nearest.triangle);
    int triangles[MOST];
    work->hits += gm_faces_in_box(work->ground, at, dGeomGetRotation(body), (dReal[3]){1, 1, 1}, triangles, MOST);
    gm_march march;
    gm_march_cell cell;
    for (gm_march_begin(&march, work->ground, at, (dReal[3]){1, 2, 0}, 1, GM_MARCH_OCCUPIED);
         gm_march_next(&march, &cell);)
        work->hits += gm_march_faces(&march, &cell, triangles, MOST);
}

static void *run(void *argument)
{
    worker *work = argument;
    rng random = {test_seed(work->seed)};
    for (int i = 0; i < test_trials(POSES); i++) {
        double x = rng_uniform(&random, -9, 9), y = rng_uniform(&random, -9, 9), turn[4];
        rng_unit(&random, turn, 4);
        rigid pose = {{x, y, bowl_height(x, y) + rng_uniform(&random, 0.1, 0.4)}, QUATD(turn)};
        dGeomID body = work->bodies[i % KINDS], geoms[] = {body, work->ray, work->prop};
        for (int g = 0; g < 3; g++) {
            geom_set_pose(geoms[g], pose);
            collide(work, geoms[g]);
        }
        query(work, body, dGeomGetPosition(body));
        gm_mesh_release(gm_mesh_retain(work->mesh));
    }
    return NULL;
}

START_TEST(threads_agree_with_one_thread)
{
    soup bowl = {0}, crate = {0};
    soup_add_bowl(&bowl, 20, 0.2);
    soup_add_box(&crate, (vec3d){0, 0, 0}, (vec3d){0.6, 0.5, 0.4}, 0);
    gm_mesh *mesh = build_and_free(&bowl), *prop = build_and_free(&crate);
    body_shape *shapes[KINDS];
    for (int kind = 0; kind < KINDS; kind++)
        shapes[kind] = body_shape_create(&(body_def){(body_kind)kind, 0.25, 0.4, {0.6, 0.5, 0.4}, 8, NULL});
    bool share_geom = _i;
    worker threaded[THREADS], alone[THREADS];
    for (int i = 0; i < THREADS; i++) {
        dGeomID ground = share_geom && i ? threaded[0].ground : gm_geom_create(0, mesh);
        threaded[i] = (worker){mesh, ground, dCreateRay(0, 5), gm_geom_create(0, prop), .seed = (uint64_t)i};
        for (int kind = 0; kind < KINDS; kind++)
            threaded[i].bodies[kind] = body_shape_geom(shapes[kind], 0);
        alone[i] = threaded[i];
    }

    /* The threads go first, so that they race for whatever is made on first use. */
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run, &threaded[i]), 0);
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_join(threads[i], NULL), 0);
    for (int i = THREADS - 1; i >= 0; i--) {
        run(&alone[i]);
        ck_assert(threaded[i].sum == alone[i].sum && threaded[i].contacts == alone[i].contacts);
        ck_assert(threaded[i].hits == alone[i].hits && alone[i].contacts > (size_t)test_trials(POSES) &&
                  alone[i].hits > (size_t)test_trials(POSES));
        for (int kind = 0; kind < KINDS; kind++)
            dGeomDestroy(alone[i].bodies[kind]);
        dGeomDestroy(alone[i].ray);
        dGeomDestroy(alone[i].prop);
        if (!share_geom || !i)
            dGeomDestroy(alone[i].ground);
    }
    for (int kind = 0; kind < KINDS; kind++)
        body_shape_destroy(shapes[kind]);
    gm_mesh_release(mesh);
    gm_mesh_release(prop);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, threads_agree_with_one_thread, 0, 2);
    return "threads";
}
