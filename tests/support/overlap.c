#include "tests/support/overlap.h"

enum { SAMPLES = 180, NARROWINGS = 40 };

typedef struct search {
    posed_shape body;
    const soup *mesh;
    size_t first, count;
    overlap best;
} search;

double overlap_along(posed_shape body, const soup *mesh, size_t first, size_t count, vec3d normal)
{
    double top = -INFINITY;
    for (size_t corner = 3 * first; corner < 3 * (first + count); corner++) {
        double height = vec3d_dot(normal, vec3d_sub(soup_corner(mesh, corner / 3, corner % 3), body.pose.position));
        top = height > top ? height : top;
    }
    return top + body_shape_reach(body.shape, quatd_turn(quatd_inverse(body.pose.rotation), vec3d_scale(normal, -1)));
}

static double try_direction(search *state, vec3d direction)
{
    if (vec3d_length(direction) < 1e-30)
        return INFINITY;
    vec3d normal = vec3d_unit(direction);
    double depth = overlap_along(state->body, state->mesh, state->first, state->count, normal);
    if (depth < state->best.depth)
        state->best = (overlap){depth, normal};
    return depth;
}

static void try_both_ways(search *state, vec3d direction)
{
    try_direction(state, direction);
    try_direction(state, vec3d_scale(direction, -1));
}

static double try_angle(search *state, const vec3d basis[2], double angle)
{
    return try_direction(state, vec3d_step(vec3d_scale(basis[0], cos(angle)), basis[1], sin(angle)));
}

/* Every direction square to an edge: samples them, then narrows in on each dip. */
static void try_around(search *state, vec3d edge)
{
    vec3d basis[2] = {vec3d_unit(vec3d_cross(edge, (vec3d){0.36, -0.71, 0.59}))};
    basis[1] = vec3d_unit(vec3d_cross(edge, basis[0]));
    double step = 2 * M_PI / SAMPLES, depths[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        depths[i] = try_angle(state, basis, i * step);
    for (int i = 0; i < SAMPLES; i++) {
        if (depths[i] > depths[(i + 1) % SAMPLES] || depths[i] > depths[(i + SAMPLES - 1) % SAMPLES])
            continue;
        double low = (i - 1) * step, high = (i + 1) * step;
        for (int k = 0; k < NARROWINGS; k++) {
            double left = low + 0.4 * (high - low), right = high - 0.4 * (high - low);
            if (try_angle(state, basis, left) < try_angle(state, basis, right))
                high = right;
            else
                low = left;
        }
    }
}

static vec3d face_normal(const soup *mesh, size_t face)
{
    vec3d a = soup_corner(mesh, face, 0);
    return vec3d_unit(vec3d_cross(vec3d_sub(soup_corner(mesh, face, 1), a), vec3d_sub(soup_corner(mesh, face, 2), a)));
}

/* From a round shape's axis, and from the ends of its core, to a corner. */
static void try_corner(search *state, vec3d corner)
{
    rigid pose = state->body.pose;
    vec3d local = rigid_apply(rigid_inverse(pose), corner);
    double half = state->body.shape->def.kind == BODY_SPHERE ? 0 : state->body.shape->def.length / 2;
    try_both_ways(state, quatd_turn(pose.rotation, (vec3d){local.x, local.y, 0}));
    try_both_ways(state, quatd_turn(pose.rotation, (vec3d){local.x, local.y, local.z - half}));
    try_both_ways(state, quatd_turn(pose.rotation, (vec3d){local.x, local.y, local.z + half}));
}

overlap overlap_with(posed_shape body, const soup *mesh, size_t first, size_t count)
{
    search state = {body, mesh, first, count, {INFINITY, {0, 0, 1}}};
    try_both_ways(&state, quatd_turn(body.pose.rotation, (vec3d){0, 0, 1}));
    for (size_t side = 0; side < body.shape->surface.triangle_count; side++)
        try_both_ways(&state, quatd_turn(body.pose.rotation, face_normal(&body.shape->surface, side)));
    for (size_t face = first; face < first + count; face++) {
        try_both_ways(&state, face_normal(mesh, face));
        for (size_t corner = 0; corner < 3; corner++)
            try_corner(&state, soup_corner(mesh, face, corner));
    }
    for (size_t corner = 3 * first; corner < 3 * (first + count) && state.best.depth > -0.01 * shape_bound(body.shape);
         corner++)
        try_around(&state, vec3d_sub(soup_corner(mesh, corner / 3, (corner + 1) % 3),
                                     soup_corner(mesh, corner / 3, corner % 3)));
    return state.best;
}

overlap overlap_with_any(posed_shape body, const soup *mesh)
{
    overlap deepest = {-1, {0, 0, 1}};
    double reach = 1.01 * shape_bound(body.shape);
    for (size_t face = 0; face < mesh->triangle_count; face++) {
        if (distance_to_face(mesh, face, body.pose.position) > reach)
            continue;
        overlap next = overlap_with(body, mesh, face, 1);
        deepest = next.depth > deepest.depth ? next : deepest;
    }
    return deepest;
}

double distance_to_shape(posed_shape body, vec3d point)
{
    const body_def *def = &body.shape->def;
    vec3d local = rigid_apply(rigid_inverse(body.pose), point);
    double radial = hypot(local.x, local.y), beyond = fabs(local.z) - def->length / 2, most = -INFINITY;
    if (def->kind == BODY_SPHERE)
        return vec3d_length(local) - def->radius;
    if (def->kind == BODY_CAPSULE)
        return hypot(radial, fmax(beyond, 0)) - def->radius;
    if (def->kind == BODY_CYLINDER)
        return fmax(radial - def->radius, beyond);
    const soup *surface = &body.shape->surface;
    for (size_t side = 0; side < surface->triangle_count; side++)
        most = fmax(most, vec3d_dot(face_normal(surface, side), vec3d_sub(local, soup_corner(surface, side, 0))));
    return most;
}

double distance_to_face(const soup *mesh, size_t face, vec3d point)
{
    vec3d normal = face_normal(mesh, face);
    double nearest = INFINITY;
    bool over = true;
    for (size_t i = 0; i < 3; i++) {
        vec3d from = soup_corner(mesh, face, i), edge = vec3d_sub(soup_corner(mesh, face, (i + 1) % 3), from);
        vec3d way = vec3d_sub(point, from);
        double along = fmin(fmax(vec3d_dot(way, edge) / vec3d_dot(edge, edge), 0), 1);
        nearest = fmin(nearest, vec3d_length(vec3d_step(way, edge, -along)));
        over &= vec3d_dot(vec3d_cross(edge, way), normal) > 0;
    }
    return over ? fabs(vec3d_dot(normal, vec3d_sub(point, soup_corner(mesh, face, 0)))) : nearest;
}

double shape_bound(const body_shape *shape)
{
    return vec3d_length((vec3d){body_shape_reach(shape, (vec3d){1, 0, 0}), body_shape_reach(shape, (vec3d){0, 1, 0}),
                                body_shape_reach(shape, (vec3d){0, 0, 1})});
}
