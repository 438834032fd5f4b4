/* The convex pieces of a concave body, against a reference that tries every face. */
#include "common/concave.h"
#include "common/dirt.h"
#include "contact/body/piece.h"
#include "tests/support/props.h"
#include "tests/support/suite.h"

enum { SOLID_COUNT = 5, VARIANT_COUNT = 4 };

static soup solid_soup(int kind)
{
    soup faces = {0};
    if (kind == 3)
        soup_add_gear(&faces, 0.2, 0.05, 0.04, 12);
    else
        faces = prop_soup((prop_kind[]){PROP_TORUS, PROP_HOOK, PROP_CUP, 0, PROP_TABLE}[kind]);
    return faces;
}

/* None of these changes the solid. */
static gm_mesh *varied_mesh(const soup *solid, int variant)
{
    soup faces = {0};
    soup_append(&faces, solid);
    if (variant == 3)
        soup_dirty(&faces, DIRT_T_JUNCTIONS, test_seed(1));
    soup_reverse(&faces, (double[]){0, 1, 0.5, 0}[variant], test_seed(2));
    gm_mesh_def def = soup_def(&faces);
    gm_mesh *mesh = gm_mesh_create(&def, NULL);
    ck_assert_ptr_nonnull(mesh);
    soup_free(&faces);
    return mesh;
}

/* The solid angles of all faces (Van Oosterom and Strackee, 1983), in whole spheres: 0 outside, and 1 or more inside.
 */
static double winding_number(const soup *solid, vec3d point)
{
    double sum = 0;
    for (size_t face = 0; face < solid->triangle_count; face++) {
        vec3d to[3];
        for (size_t i = 0; i < 3; i++)
            to[i] = vec3d_unit(vec3d_sub(soup_corner(solid, face, i), point));
        sum += atan2(vec3d_dot(to[0], vec3d_cross(to[1], to[2])),
                     1 + vec3d_dot(to[0], to[1]) + vec3d_dot(to[1], to[2]) + vec3d_dot(to[2], to[0]));
    }
    return sum / (2 * M_PI);
}

/* Most of the way from the piece's centre to a point between two of its vertices. */
static vec3d point_in(const gm_mesh *mesh, const gm_piece *piece, rng *random)
{
    const gm_convex *hull = &piece->hull;
    vec3s ends[2];
    for (int i = 0; i < 2; i++)
        ends[i] = gm_hull_vertex(&hull->hull, (int)rng_uniform(random, 0, hull->hull.count));
    vec3s point =
        glms_vec3_lerp(hull->centre, glms_vec3_lerp(ends[0], ends[1], (float)rng_uniform(random, 0, 1)), 0.98f);
    gm_dvec placed = gm_dadd(gm_point_out_of(&hull->frame, gm_widen(point)), mesh->origin);
    return VEC3D(placed.raw);
}

static bool is_real(const gm_mesh *mesh, uint32_t face) { return !(gm_face_flags(mesh, face) & GM_FACE_PADDING); }

START_TEST(a_piece_holds_its_face_and_lies_in_the_material)
{
    rng random = {test_seed((uint64_t)_i)};
    soup solid = solid_soup(_i / VARIANT_COUNT);
    gm_mesh *mesh = varied_mesh(&solid, _i % VARIANT_COUNT);
    const gm_body *body = gm_body_of(mesh);
    int trials = 0, solid_pieces = 0;
    while (trials < test_trials(100)) {
        uint32_t face = (uint32_t)rng_uniform(&random, 0, 8 * mesh->bvh.packet_count);
        if (!is_real(mesh, face))
            continue;
        trials++;
        const gm_piece *piece = gm_piece_of(mesh, body, face);
        if (piece->flat)
            continue;
        solid_pieces++;
        ck_assert_msg(gm_piece_holds(piece, body, face), "face %u is outside its piece", face);
        for (int i = 0; i < 4; i++)
            if (winding_number(&solid, point_in(mesh, piece, &random)) < 0.5)
                ck_abort_msg("the piece of face %u sticks out of the body", face);
    }
    ASSERT_SHARE(solid_pieces, trials, 0.6);
    gm_mesh_release(mesh);
    soup_free(&solid);
}
END_TEST

START_TEST(pieces_do_not_depend_on_which_came_first)
{
    soup solid = solid_soup(_i);
    gm_mesh *first = varied_mesh(&solid, 2), *second = varied_mesh(&solid, 2);
    uint32_t count = 8 * first->bvh.packet_count;
    for (uint32_t face = count; face-- > 0;)
        if (is_real(second, face))
            gm_piece_of(second, gm_body_of(second), face);
    for (uint32_t face = 0; face < count; face++) {
        if (!is_real(first, face))
            continue;
        const gm_hull *a = &gm_piece_of(first, gm_body_of(first), face)->hull.hull;
        const gm_hull *b = &gm_piece_of(second, gm_body_of(second), face)->hull.hull;
        bool same = a->count == b->count;
        for (int i = 0; i < a->count && same; i++)
            same = glms_vec3_eqv(gm_hull_vertex(a, i), gm_hull_vertex(b, i));
        if (!same)
            ck_abort_msg("face %u has two pieces", face);
    }
    gm_mesh_release(first);
    gm_mesh_release(second);
    soup_free(&solid);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_piece_holds_its_face_and_lies_in_the_material, 0, SOLID_COUNT * VARIANT_COUNT);
    tcase_add_loop_test(tests, pieces_do_not_depend_on_which_came_first, 0, SOLID_COUNT);
    return "convex pieces";
}
