/* One pose for each special case of the contact rule, at which the contacts go wrong without it. Each is checked
 * against what any contacts must satisfy, and not against recorded numbers. */
#include "common/dirt.h"
#include "common/generate.h"
#include "tests/support/suite.h"
#include "tests/support/trial.h"

typedef enum world { STAIRS, SPIKE, KERB, PIT, RIDGES, FINE_RIDGES, BUMPS, FINE_BUMPS, GLOBE, RUBBLE, CRATES } world;

typedef struct pose {
    const char *name;
    world where;
    body_kind kind;
    vec3d size; /* a round shape's diameter is x */
    vec3d turn; /* an axis, as long as the angle */
    vec3d free; /* a position at which it touches nothing */
    vec3d push; /* from there to the pose */
} pose;

// clang-format off
static const pose POSES[] = {
    {"an active edge gives the plane",
     SPIKE, BODY_BOX, {0.77, 0.52, 0.23}, {0.328, -0.017, -0.376}, {0.223, 0.628, 0.601}, {0.001, -0.035, -0.037}},
    {"an active corner gives the plane",
     FINE_RIDGES, BODY_BOX, {1.08, 0.42, 0.39}, {-0.001, 0.019, 0.066}, {-1.194, 1.377, 0.816}, {0.018, 0.002, -0.098}},
    {"a corner's plane must not run along its edges",
     PIT, BODY_BOX, {0.27, 0.75, 0.67}, {-0.089, -0.052, 0.027}, {-0.411, -0.572, 0.375}, {0.015, -0.035, -0.042}},
    {"another face gives the plane",
     FINE_BUMPS, BODY_CYLINDER, {0.53, 0.4, 0.61}, {0.419, 0.104, 0.071}, {1.429, 1.18, 0.384}, {-0.04, 0.057, -0.09}},
    {"a rim's line is no edge beside the hole",
     PIT, BODY_PRISM, {0.57, 0.46, 0.25}, {0.181, 0.345, 0.299}, {-0.691, -0.388, 0.221}, {0.019, -0.047, -0.044}},
    {"other contacts clear the face",
     FINE_BUMPS, BODY_CYLINDER, {1.18, 0.94, 0.65}, {1.815, -0.372, 0.165}, {-0.229, 1.437, 0.67}, {-0.053, -0.047, -0.1}},
    {"a shallow face's own normal will do",
     FINE_BUMPS, BODY_PRISM, {1.07, 1.12, 1.23}, {-0.033, 0.017, -0.063}, {1.03, -0.291, 0.86}, {-0.113, 0.117, -0.149}},
    {"a tentative plane covers what its points clear",
     FINE_BUMPS, BODY_HULL, {0.37, 0.61, 0.34}, {-0.575, 1.338, -0.944}, {-0.004, 0.585, 0.364}, {-0.028, -0.006, -0.05}},
    {"implausible depths along a face and over an edge",
     CRATES, BODY_PRISM, {0.6, 0.91, 0.48}, {0.055, -0.023, -0.067}, {-0.018, -0.134, 0.367}, {0.001, 0.006, -0.022}},
    {"a replacement makes more depth plausible",
     FINE_BUMPS, BODY_PRISM, {0.48, 0.8, 0.71}, {-0.976, 0.631, 1.203}, {-0.046, 1.252, 0.222}, {-0.032, -0.022, -0.065}},
    {"the face that rises is outside the shape",
     FINE_BUMPS, BODY_HULL, {0.87, 0.26, 0.37}, {-0.98, 1.212, -1.887}, {-1.302, -1.06, 0.393}, {0.039, 0.013, -0.046}},
    {"clipping misses the witness point",
     STAIRS, BODY_PRISM, {0.43, 0.56, 0.81}, {-0.021, 0.34, 0.562}, {0.375, 0.644, 0.719}, {0.051, -0.023, -0.106}},
    {"no witness point where a contact is as deep",
     BUMPS, BODY_CAPSULE, {0.49, 0.43, 0.52}, {0.048, 0.01, 0.003}, {-0.859, -1.07, 0.398}, {-0.002, -0.023, -0.088}},
    {"a sphere at an internal edge",
     RUBBLE, BODY_SPHERE, {0.5, 1.12, 1.09}, {-0.174, -1, 0.277}, {-0.321, -1.61, 0.216}, {0.004, 0.019, -0.019}},
    {"two planes share a normal",
     FINE_BUMPS, BODY_HULL, {0.65, 0.46, 0.53}, {-0.009, -0.004, -0.016}, {0.532, -0.648, 0.284}, {-0.05, 0, -0.132}},
    {"a full table keeps the deepest faces",
     GLOBE, BODY_HULL, {1.41, 1.33, 1.38}, {-0.761, -0.028, -1.705}, {0.353, -0.764, 1.149}, {-0.035, 0.214, -0.257}},
    {"a crowded plane covers similar faces",
     GLOBE, BODY_CYLINDER, {0.74, 0.4, 0.66}, {-0.251, -1.001, -0.316}, {-0.115, -0.267, 0.929}, {-0.02, 0.055, -0.093}},
    {"a crowd is dismissed together",
     FINE_BUMPS, BODY_CYLINDER, {1.03, 0.73, 0.48}, {0.247, 0.55, -0.033}, {0.147, -1.021, 0.487}, {0.024, -0.076, -0.105}},
    {"a crowded plane is no deeper than its faces",
     RUBBLE, BODY_PRISM, {0.8, 0.55, 1.16}, {-0.33, 0.021, -2.955}, {0.612, 0.035, 1.143}, {0.026, -0.015, -0.08}},
};
// clang-format on

static double ridges(double x, double y) { return 0.25 * fabs(x - 2 * floor(x / 2) - 1) + 0.4 * fabs(y - 0.25); }
static double bumps(double x, double y) { return 0.25 * sin(4 * x + y) * cos(3 * y - x); }

static double rubble(double x, double y) { return 0.02 * sin(37 * x) * sin(41 * y) + (x > 0 ? 0.5 : 0); }

/* A floor with a square hole, and a lower floor under that. */
static void add_pit(soup *mesh)
{
    for (int x = -1; x <= 1; x++)
        for (int y = -1; y <= 1; y++)
            soup_add_patch(mesh, (vec3d){x - 0.5, y - 0.5, x || y ? 0 : -0.05}, (vec3d){1, 0, 0}, (vec3d){0, 1, 0},
                           0.25);
}

static soup make_world(world where)
{
    soup mesh = {0};
    if (where == STAIRS) {
        soup_add_stairs(&mesh, 4, 0.3, 0.15, 1, 0);
    } else if (where == SPIKE) {
        soup_add_spike(&mesh, 1, 0.75, 5);
    } else if (where == KERB) {
        soup_add_kerb(&mesh, 4, 4, 0.03, 0.5);
    } else if (where == PIT) {
        add_pit(&mesh);
    } else if (where == GLOBE) {
        soup_add_globe(&mesh, 0.5, 16);
    } else if (where == CRATES) {
        for (int i = 0; i < 6; i++)
            soup_add_box(&mesh, (vec3d){0.15 * i, 0.1 * (i % 3), 0.02 * (i % 4)}, (vec3d){0.3, 0.25, 0.2}, 0);
    } else if (where == RUBBLE) {
        soup_add_floor(&mesh, 3, 3, 0.125, 0, 0);
        soup_lift(&mesh, 0, rubble);
    } else {
        soup_add_floor(&mesh, 3, 3, where == FINE_RIDGES || where == FINE_BUMPS ? 0.0625 : 0.25, 0, 0);
        soup_lift(&mesh, 0, where == RIDGES || where == FINE_RIDGES ? ridges : bumps);
    }
    return mesh;
}

typedef struct ground {
    soup mesh, cut;
    dGeomID geom, cut_geom;
} ground;

static ground make_ground(world where)
{
    ground made = {.mesh = make_world(where), .cut = make_world(where)};
    soup_dirty(&made.cut, DIRT_SUBDIVIDE, 1);
    made.geom = trial_geom(&made.mesh, GM_SIMD_BEST);
    made.cut_geom = trial_geom(&made.cut, GM_SIMD_BEST);
    return made;
}

static trial_body make_body(const pose *at)
{
    trial_body body = {.shape =
                           body_shape_create(&(body_def){at->kind, at->size.x / 2, at->size.z, at->size, 5, NULL})};
    body.geom = body_shape_geom(body.shape, 0);
    body.thinnest = fmin(fmin(at->size.x, at->size.y), at->size.z) / 2;
    body.posed = (posed_shape){body.shape, {at->free, quatd_about(vec3d_unit(at->turn), vec3d_length(at->turn))}};
    geom_set_pose(body.geom, body.posed.pose);
    return body;
}

static double deepest(const trial_contacts *contacts) { return contacts->count ? trial_deepest(contacts)->depth : 0; }

/* Whether `b` has a normal within 30 degrees of the deepest of `a`. */
static bool keeps_normal(const trial_contacts *a, const trial_contacts *b)
{
    for (int i = 0; i < b->count; i++)
        if (vec3d_dot(VEC3D(trial_deepest(a)->normal), VEC3D(b->at[i].normal)) > 0.866)
            return true;
    return false;
}

static const char *fault_in_points(const trial_body *body, const soup *mesh, const trial_contacts *all, double slack)
{
    for (const dContactGeom *contact = all->at; contact < all->at + all->count; contact++) {
        int same = 0;
        for (int i = 0; i < all->count; i++)
            same += vec3d_distance(VEC3D(contact->normal), VEC3D(all->at[i].normal)) == 0;
        if (same > 4)
            return "over four points on one normal";
        if (distance_to_shape(body->posed, VEC3D(contact->pos)) > slack)
            return "a point off the body";
        if (distance_to_face(mesh, (size_t)contact->side2, VEC3D(contact->pos)) > contact->depth + slack)
            return "a point off its face";
    }
    return NULL;
}

/* Depth can change no faster than the body moves. */
static bool depth_jumps(trial_body *body, dGeomID geom, const pose *at, double slack)
{
    enum { STEPS = 64 };
    double before = 0;
    for (int step = 1; step <= STEPS; step++) {
        trial_contacts contacts;
        trial_body_move(body, vec3d_step(at->free, at->push, (double)step / STEPS));
        trial_collide(body, geom, TRIAL_CONTACTS, &contacts);
        if (fabs(deepest(&contacts) - before) > vec3d_length(at->push) / STEPS + slack)
            return true;
        before = deepest(&contacts);
    }
    return false;
}

/* NULL if there is none. */
static const char *find_fault(trial_body *body, const ground *on, const pose *at)
{
    double slack = 0.02 * body->thinnest;
    trial_contacts whole, cut;
    trial_body_move(body, vec3d_add(at->free, at->push));
    trial_collide(body, on->geom, TRIAL_CONTACTS, &whole);
    trial_collide(body, on->cut_geom, TRIAL_CONTACTS, &cut);
    if (!whole.count || !cut.count)
        return "no contact";
    if (deepest(&whole) > vec3d_length(at->push) + slack)
        return "deeper than a known way out";
    if (fabs(deepest(&whole) - deepest(&cut)) > slack || !keeps_normal(&whole, &cut) || !keeps_normal(&cut, &whole))
        return "cutting the faces changes the deepest contact";
    if (at->kind == BODY_SPHERE && whole.count != cut.count)
        return "cutting the faces changes a sphere's contacts";
    const char *fault = fault_in_points(body, &on->mesh, &whole, slack);
    fault = fault ? fault : fault_in_points(body, &on->cut, &cut, slack);
    return fault ? fault : depth_jumps(body, on->geom, at, slack) ? "the depth jumps on the way in" : NULL;
}

START_TEST(the_contacts_are_sound)
{
    const pose *at = &POSES[_i];
    ground on = make_ground(at->where);
    trial_body body = make_body(at);
    ck_assert_msg(overlap_with_any(body.posed, &on.mesh).depth < 0, "%s: does not start free", at->name);
    const char *fault = find_fault(&body, &on, at);
    ck_assert_msg(!fault, "%s: %s", at->name, fault);
    trial_body_destroy(&body);
    dGeomDestroy(on.geom);
    dGeomDestroy(on.cut_geom);
    soup_free(&on.mesh);
    soup_free(&on.cut);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_contacts_are_sound, 0, sizeof POSES / sizeof *POSES);
    return "contact/poses";
}
