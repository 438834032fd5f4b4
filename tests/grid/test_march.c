/* The march against a test of every cell, and cells against a test of every face. */
#include "grid/march.h"
#include "tests/ray/rays.h"

enum { MOST_CELLS = 4096, MOST_TRIANGLES = 1024 };

typedef struct path {
    vec3d origin, direction;
    double duration;
} path;

static gm_mesh_info info_of(dGeomID level) { return gm_mesh_get_info(gm_geom_get_mesh(level)); }
static double part_of(vec3d v, int axis) { return axis == 0 ? v.x : axis == 1 ? v.y : v.z; }

static int cell_count(const gm_mesh_info *info)
{
    return info->grid_cells[0] * info->grid_cells[1] * info->grid_cells[2];
}

static void cell_numbered(const gm_mesh_info *info, int number, int cell[3])
{
    for (int axis = 0; axis < 3; number /= info->grid_cells[axis++])
        cell[axis] = number % info->grid_cells[axis];
}

/* When a path in the mesh's frame is in a cell that is grown by `growth`. False if never. */
static bool times_in(const gm_mesh_info *info, const int cell[3], const path *way, double growth, double times[2])
{
    times[0] = 0;
    times[1] = way->duration;
    for (int axis = 0; axis < 3; axis++) {
        double low = info->grid_origin[axis] + cell[axis] * info->cell_size - growth - part_of(way->origin, axis);
        double high = low + info->cell_size + 2 * growth, rate = part_of(way->direction, axis);
        if (rate == 0 && (low > 0 || high < 0))
            return false;
        if (rate != 0) {
            times[0] = fmax(times[0], fmin(low / rate, high / rate));
            times[1] = fmin(times[1], fmax(low / rate, high / rate));
        }
    }
    return times[0] <= times[1];
}

static int march_all(dGeomID level, rigid pose, const path *way, gm_march_mode mode, gm_march_cell *cells)
{
    vec3d origin = rigid_apply(pose, way->origin), direction = quatd_turn(pose.rotation, way->direction);
    gm_march march;
    gm_march_begin(&march, level, REALS(origin), REALS(direction), (dReal)way->duration, mode);
    int count = 0;
    while (gm_march_next(&march, &cells[count]))
        HOLDS(++count < MOST_CELLS);
    HOLDS(!gm_march_next(&march, &cells[count]));
    return count;
}

/* Half the paths run from one corner of a cell towards another, and so along borders and through edges. */
static path random_path(const twin_worlds *worlds, rng *random)
{
    path way = {random_point(random, 9), random_point(random, 3), rng_below(random, 2) ? INFINITY : 2};
    if (rng_below(random, 2)) {
        double step = info_of(worlds->level).cell_size;
        way.origin = lattice_point(worlds, random, true);
        way.direction = (vec3d){step * (rng_below(random, 3) - 1.0), step * (rng_below(random, 5) - 2.0), step};
        way.direction = rng_below(random, 2) ? way.direction : (vec3d){-step, 0, 0};
    } else if (rng_below(random, 4) == 0 && REAL_ERROR == 0) {
        way.origin = vec3d_step(way.origin, vec3d_unit(way.direction), -200);
    }
    return way;
}

static void check_march(const gm_mesh_info *info, rigid pose, const path *way, const gm_march_cell *cells, int count)
{
    const double touch = 1e-14, blur = 1e-11 + 10 * REAL_ERROR;
    int met[MOST_CELLS] = {0};
    for (int i = 0; i < count; i++) {
        const gm_march_cell *at = &cells[i];
        double most[2], least[2];
        EXPECT(times_in(info, at->cell, way, blur, most), "cell %d is off the path", i);
        EXPECT(most[0] <= at->enter && at->enter <= at->leave && at->leave <= most[1], "cell %d", i);
        EXPECT(!times_in(info, at->cell, way, -blur, least) || (at->enter <= least[0] && at->leave >= least[1]),
               "cell %d: %.15g to %.15g for %.15g to %.15g", i, at->enter, at->leave, least[0], least[1]);
        EXPECT(i == 0 || at->enter >= at[-1].enter, "cell %d", i);
        vec3d point = rigid_apply(pose, vec3d_step(way->origin, way->direction, at->enter));
        EXPECT(vec3d_distance(VEC3D(at->point), point) < blur, "cell %d", i);
        int number = at->cell[0] + info->grid_cells[0] * (at->cell[1] + info->grid_cells[1] * at->cell[2]);
        EXPECT(number >= 0 && number < cell_count(info) && met[number]++ == 0, "cell %d", i);
    }
    for (int number = 0; number < cell_count(info); number++) {
        int cell[3];
        double times[2];
        cell_numbered(info, number, cell);
        EXPECT(met[number] || !times_in(info, cell, way, touch, times), "cell number %d is left out", number);
    }
}

START_TEST(the_march_meets_each_cell_that_the_path_touches)
{
    static gm_march_cell cells[MOST_CELLS];
    rng random = {test_seed((uint64_t)_i)};
    rigid pose = _i ? (rigid){random_point(&random, 5), random_rotation(&random)} : NO_POSE;
    twin_worlds worlds = open_worlds(cluttered_world(&random), pose);
    gm_mesh_info info = info_of(worlds.level);
    ck_assert_int_le(cell_count(&info), MOST_CELLS);
    int total = 0;
    for (int i = 0; i < test_trials(1500); i++) {
        path way = random_path(&worlds, &random);
        int count = march_all(worlds.level, pose, &way, GM_MARCH_EVERY_CELL, cells);
        check_march(&info, pose, &way, cells, count);
        total += count;
    }
    ck_assert_int_gt(total, test_trials(5000));
    close_worlds(&worlds);
}
END_TEST

/* Islands in a wide emptiness, so that there is room to leap. */
START_TEST(leaping_leaves_out_only_empty_cells)
{
    static gm_march_cell every[MOST_CELLS], occupied[MOST_CELLS];
    rng random = {test_seed(1)};
    soup islands = {0}, part = {0};
    for (int i = 0; i < 40; i++) {
        soup_add_globe(&part, 1, 5);
        soup_place(&islands, &part, placed_at(rng_uniform(&random, -50, 50), rng_uniform(&random, -50, 50), i % 4));
    }
    gm_mesh_def def = soup_def(&islands);
    def.simd = _i ? GM_SIMD_BASELINE : GM_SIMD_BEST;
    dGeomID level = geom_from_def(0, def);
    for (int i = 0; i < test_trials(500); i++) {
        vec3d from = soup_corner(&islands, rng_below(&random, 12000), 0),
              to = soup_corner(&islands, rng_below(&random, 12000), 1);
        /* Faces share corners, and a path without a direction meets nothing. */
        while (vec3d_compare(from, to) == 0)
            to = soup_corner(&islands, rng_below(&random, 12000), 1);
        path way = {vec3d_mix(from, to, -0.5), vec3d_sub(to, from), i % 2 ? INFINITY : 1};
        int count = march_all(level, NO_POSE, &way, GM_MARCH_EVERY_CELL, every), kept = 0;
        int given = march_all(level, NO_POSE, &way, GM_MARCH_OCCUPIED, occupied);
        for (int k = 0; k < count; k++) {
            if (!gm_mesh_get_cell(gm_geom_get_mesh(level), every[k].cell, NULL, 0))
                continue;
            EXPECT(kept < given && !memcmp(every[k].cell, occupied[kept].cell, sizeof every->cell), "path %d", i);
            EXPECT(every[k].enter == occupied[kept].enter && every[k].leave == occupied[kept].leave, "path %d", i);
            kept++;
        }
        EXPECT(kept == given && given > 0, "path %d", i);
    }
    dGeomDestroy(level);
    soup_free(&islands);
}
END_TEST

/* Whether anything is left of a face once it is clipped to a cell that is grown by `growth`. */
static bool touches(const gm_mesh_info *info, const int cell[3], const soup *faces, size_t face, double growth)
{
    vec3d points[16] = {soup_corner(faces, face, 0), soup_corner(faces, face, 1), soup_corner(faces, face, 2)},
          kept[16];
    int count = 3;
    for (int side = 0; side < 6 && count; side++) {
        int axis = side / 2, left = 0;
        double sign = side % 2 ? 1 : -1, wall = info->grid_origin[axis] + (cell[axis] + side % 2) * info->cell_size;
        for (int i = 0; i < count; i++) {
            vec3d a = points[i], b = points[(i + 1) % count];
            double out_a = sign * (part_of(a, axis) - wall) - growth, out_b = sign * (part_of(b, axis) - wall) - growth;
            if (out_a <= 0)
                kept[left++] = a;
            if ((out_a <= 0) != (out_b <= 0))
                kept[left++] = vec3d_mix(a, b, out_a / (out_a - out_b));
        }
        memcpy(points, kept, (size_t)left * sizeof *kept);
        count = left;
    }
    return count > 0;
}

START_TEST(a_cell_has_the_allowed_faces_that_touch_it)
{
    rng random = {test_seed(1)};
    twin_worlds worlds = open_worlds(cluttered_world(&random), NO_POSE);
    filter_worlds(&worlds, _i, NULL);
    gm_mesh_info info = info_of(worlds.level);
    gm_march march;
    gm_march_begin(&march, _i ? worlds.baseline : worlds.level, REALS(UP), REALS(UP), 1, GM_MARCH_OCCUPIED);
    size_t occupied = 0;
    for (int number = 0; number < cell_count(&info); number++) {
        gm_march_cell at;
        int triangles[MOST_TRIANGLES], listed[MOST_TRIANGLES] = {0};
        cell_numbered(&info, number, at.cell);
        size_t count = gm_march_faces(&march, &at, triangles, MOST_TRIANGLES);
        HOLDS(_i || count == gm_mesh_get_cell(gm_geom_get_mesh(worlds.level), at.cell, NULL, 0));
        for (size_t i = 0; i < count; i++)
            listed[triangles[i]]++;
        for (size_t face = 0; face < worlds.faces.triangle_count; face++) {
            bool allowed = !_i || face % 2;
            EXPECT(listed[face] ? listed[face] == 1 && allowed && touches(&info, at.cell, &worlds.faces, face, 1e-3)
                                : !allowed || !touches(&info, at.cell, &worlds.faces, face, 0),
                   "face %zu", face);
        }
        occupied += count > 0;
    }
    ck_assert_uint_gt(occupied, 50);
    ck_assert_uint_eq(gm_mesh_get_cell(gm_geom_get_mesh(worlds.level), (int[3]){-1, 0, 0}, NULL, 0), 0);
    close_worlds(&worlds);
}
END_TEST

/* Every 1000th cell along x ends in an edge, where the path also touches two side cells. */
START_TEST(a_million_cells_bring_no_drift)
{
    const gm_grid grid = {.cell_size = 0.1f, .size = {1000000, 1000, 1}};
    gm_dvec direction = gm_dscale(gm_dvec_of(1000, 1, 0), 1 / sqrt(1000001));
    gm_marcher marcher;
    gm_marcher_start(&marcher, &grid, &(gm_line){.origin = {{0, 0, 0.05}}, .direction = direction, .length = INFINITY},
                     1e-10);
    gm_met_cell met;
    int crossed = 0, touched = 0;
    while (gm_marcher_next(&marcher, &met)) {
        if (met.leave - met.enter < 1e-3) {
            touched++;
            continue;
        }
        EXPECT(met.cell[0] == crossed && met.cell[1] == crossed / 1000, "cell %d", crossed);
        double error = fabs(met.enter * direction.x - (double)crossed * grid.cell_size);
        EXPECT(error < 2e-10, "%g off at cell %d", error, crossed);
        crossed++;
    }
    ck_assert_int_eq(crossed, 1000000);
    ck_assert_int_eq(touched, 2 * 999);
}
END_TEST

START_TEST(wild_paths_meet_real_cells_or_none)
{
    static gm_march_cell cells[MOST_CELLS];
    rng random = {test_seed(1)};
    twin_worlds worlds = open_worlds(cluttered_world(&random), NO_POSE);
    gm_mesh_info info = info_of(worlds.level);
    int total = 0;
    for (int i = 0; i < test_trials(20000); i++) {
        dReal v[7];
        bool sound = true;
        for (int k = 0; k < 7; k++) {
            v[k] = wild_number(&random);
            sound = sound && (k < 6 ? isfinite(v[k]) : v[k] >= 0);
        }
        gm_march march;
        gm_march_begin(&march, worlds.level, v, v + 3, v[6], i % 2 ? GM_MARCH_OCCUPIED : GM_MARCH_EVERY_CELL);
        for (int count = 0; gm_march_next(&march, cells); count++, total++) {
            EXPECT(sound && (v[3] != 0 || v[4] != 0 || v[5] != 0) && count < 200, "path %d", i);
            EXPECT(cells->enter >= 0 && cells->enter <= cells->leave && vec3d_length(VEC3D(cells->point)) < 30,
                   "path %d", i);
            for (int axis = 0; axis < 3; axis++)
                EXPECT(cells->cell[axis] >= 0 && cells->cell[axis] < info.grid_cells[axis], "path %d", i);
        }
    }
    ck_assert_int_gt(total, test_trials(1000));
    close_worlds(&worlds);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_march_meets_each_cell_that_the_path_touches, 0, 2);
    tcase_add_loop_test(tests, leaping_leaves_out_only_empty_cells, 0, 2);
    tcase_add_loop_test(tests, a_cell_has_the_allowed_faces_that_touch_it, 0, 2);
    tcase_add_test(tests, a_million_cells_bring_no_drift);
    tcase_add_test(tests, wild_paths_meet_real_cells_or_none);
    return "march";
}
