#include "ode/trimesh_copy.h"

#include "base/base.h"
#include "math/convex.h"
#include "ode/contact_array.h"
#include "ode/surface_boxes.h"

#include <string.h>

/* Up to FEW_TRIANGLES, reading them all is no slower than asking ODE's tree. */
enum { FEW_TRIANGLES = 200, SAMPLED_TRIANGLES = 4 };

/* The tree takes this many times as long over a triangle that it names. Once it has been the slower way, as for a body
 * that lies on a finely cut side, it rests for a number of calls. */
enum { TREE_COST = 5, TREE_REST = 32 };

/* As shares of a trimesh's longest side: how far out ODE's tree is searched for parts that have left the bounds, and
 * the room in the bounds, without which rounding in so large a box would find parts that have not. */
#define FAR 512.0
#define ROOM (1.0f / 256)

static bool is_finite(const gm_triangle *triangle)
{
    float zero = 0;
    for (int k = 0; k < 9; k++)
        zero += 0 * triangle->corner[k / 3][k % 3];
    return zero == 0;
}

static vec3s corner_of(const gm_triangle *triangle, int i)
{
    return gm_vec(triangle->corner[i][0], triangle->corner[i][1], triangle->corner[i][2]);
}

static float longest_side(gm_aabb box) { return gm_largest(glms_vec3_sub(box.high, box.low)); }

/* Contacts also depend on faces that are this far apart. */
static double nearly(gm_aabb box)
{
    return gm_smooth_length(longest_side(box) / 2, gm_size_of(box.low, box.high, box.high)) +
           4 * GM_ROUNDING * longest_side(box);
}

static gm_aabb bounds_of(const gm_triangle *triangles, uint32_t count)
{
    const vec3s endless = gm_vec(INFINITY, INFINITY, INFINITY);
    gm_aabb box = {endless, glms_vec3_negate(endless)};
    for (const gm_triangle *triangle = triangles; triangle < triangles + count; triangle++) {
        if (!is_finite(triangle))
            continue;
        for (int i = 0; i < 3; i++)
            box = (gm_aabb){gm_vec_min(box.low, corner_of(triangle, i)), gm_vec_max(box.high, corner_of(triangle, i))};
    }
    float size = gm_largest(gm_size_of(box.low, box.high, box.high));
    if (!(size < GM_MAX_SHAPE_RADIUS))
        return (gm_aabb){glms_vec3_negate(endless), endless};
    float room = ROOM * longest_side(box) + GM_ROUNDING * size;
    return (gm_aabb){glms_vec3_subs(box.low, room), glms_vec3_adds(box.high, room)};
}

void gm_copy_free(gm_trimesh_copy *copy)
{
    gm_free(copy->triangles);
    gm_mesh_release(copy->mesh);
    *copy = (gm_trimesh_copy){0};
}

void gm_copy_read(gm_trimesh_copy *copy, const gm_twin *twin)
{
    gm_copy_free(copy);
    uint32_t count = gm_trimesh_triangle_count(twin->geom);
    copy->triangles = gm_trimesh_read(twin->geom, count);
    if (copy->triangles) {
        copy->count = count;
        copy->bounds = bounds_of(copy->triangles, count);
    }
}

gm_mesh *gm_copy_mesh(gm_trimesh_copy *copy)
{
    if (copy->mesh || copy->has_no_faces || !copy->triangles)
        return copy->mesh;
    /* ODE's own collider never meets a triangle that is not finite. Here it loses its area. */
    gm_triangle *finite = gm_allocate(copy->count, sizeof *finite);
    for (uint32_t i = 0; finite && i < copy->count; i++)
        finite[i] = is_finite(&copy->triangles[i]) ? copy->triangles[i] : (gm_triangle){0};
    gm_error error;
    copy->mesh = gm_mesh_from_triangles(finite, copy->count, NULL, &error);
    copy->has_no_faces = !copy->mesh && error.status != GM_ERROR_MEMORY;
    gm_free(finite);
    return copy->mesh;
}

/* Bits are compared, so that a NaN is the same as itself. */
static bool are_equal(const gm_triangle *a, const gm_triangle *b, size_t count)
{
    return memcmp((const char *)a, (const char *)b, count * sizeof *a) == 0;
}

/* Comparing a triangle as soon as it is stored would stall the processor. */
enum { BATCH = 16 };

bool gm_copy_is_current(const gm_trimesh_copy *copy, const gm_twin *twin)
{
    if (copy->count != gm_trimesh_triangle_count(twin->geom))
        return false;
    for (uint32_t first = 0; first < copy->count; first += BATCH) {
        gm_triangle batch[BATCH];
        uint32_t size = copy->count - first < BATCH ? copy->count - first : BATCH;
        for (uint32_t i = 0; i < size; i++)
            batch[i] = gm_trimesh_triangle(twin->geom, first + i);
        if (!are_equal(batch, copy->triangles + first, size))
            return false;
    }
    return true;
}

typedef struct comparison {
    const gm_trimesh_copy *copy;
    dGeomID geom;
    size_t compared;
    bool differs;
} comparison;

static void compare(void *context, const int *triangles, size_t count)
{
    comparison *state = context;
    for (size_t first = 0; first < count && !state->differs; first += BATCH) {
        gm_triangle batch[BATCH];
        size_t size = count - first < BATCH ? count - first : BATCH;
        for (size_t i = 0; i < size; i++)
            batch[i] = gm_trimesh_triangle(state->geom, (uint32_t)triangles[first + i]);
        for (size_t i = 0; i < size; i++)
            state->differs |= !are_equal(&batch[i], &state->copy->triangles[triangles[first + i]], 1);
    }
    state->compared += count;
}

static gm_oriented_box cube_at(gm_dvec middle, double half)
{
    return (gm_oriented_box){gm_unturned_frame(middle), gm_dvec_of(half, half, half)};
}

/* An update refits ODE's tree but not its bounds, so only the tree knows of a part that has grown. */
static void compare_outside(comparison *state, gm_twin *twin)
{
    gm_aabb bounds = state->copy->bounds;
    double half = FAR * longest_side(bounds) / 2;
    for (int side = 0; side < 6; side++) {
        gm_oriented_box beyond = cube_at(gm_widen(side % 2 ? bounds.high : bounds.low), half);
        beyond.frame.origin.raw[side / 2] += side % 2 ? half : -half;
        gm_twin_search(twin, &beyond, compare, state);
    }
}

bool gm_copy_seems_current(gm_trimesh_copy *copy, gm_twin *twin)
{
    if (copy->whole_reads) {
        copy->whole_reads--;
        return false;
    }
    if (copy->count <= FEW_TRIANGLES || copy->count != gm_trimesh_triangle_count(twin->geom) ||
        !isfinite(longest_side(copy->bounds)) || !gm_twin_may_search(twin) || !is_finite(copy->triangles))
        return false;
    comparison state = {copy, twin->geom, 0, false};
    /* If not even a known corner is found, the program has replaced the collider that searches. */
    gm_oriented_box known = cube_at(gm_widen(corner_of(copy->triangles, 0)), nearly(copy->bounds));
    gm_twin_search(twin, &known, compare, &state);
    if (!state.compared)
        return false;
    int samples[SAMPLED_TRIANGLES];
    for (uint32_t i = 0; i < SAMPLED_TRIANGLES; i++)
        samples[i] = (int)(copy->count / SAMPLED_TRIANGLES * (i + 1) - 1);
    compare(&state, samples, SAMPLED_TRIANGLES);
    compare_outside(&state, twin);
    return !state.differs;
}

/* Stretches a box at the surface over the parts that have sunk behind it. No other triangle has a part in a contact. */
static void include_sunk(gm_oriented_box *box, const gm_encounter *met)
{
    for (int axis = 0; axis < 3; axis++) {
        gm_dvec along = gm_direction_out_of(&met->pose, box->frame.axis[axis]);
        double low = 0, high = 0;
        for (int i = 0; i < met->count; i++) {
            const dContactGeom *contact = gm_contact_at(met->contacts, met->skip, i);
            double sunk = contact->depth * gm_ddot(gm_from_ode(contact->normal), along);
            low = sunk < low ? sunk : low, high = sunk > high ? sunk : high;
        }
        box->frame.origin = gm_dalong(box->frame.origin, box->frame.axis[axis], (low + high) / 2);
        box->half.raw[axis] += (high - low) / 2;
    }
}

bool gm_copy_is_current_near(gm_trimesh_copy *copy, gm_twin *twin, const gm_encounter *met)
{
    if (!gm_twin_may_search(twin))
        return false;
    /* ODE's tree does not name the triangles that have left the surface, but the contacts name those that mattered. */
    comparison state = {copy, twin->geom, 0, false};
    for (int i = 0; i < met->count; i++) {
        const int *triangle = &gm_contact_at(met->contacts, met->skip, i)->side2;
        if ((uint32_t)*triangle >= copy->count)
            return false;
        compare(&state, triangle, 1);
    }
    gm_frame frame = gm_frame_into(&met->other->frame, &met->pose);
    gm_oriented_box boxes[GM_MAX_SURFACE_BOXES];
    int count =
        gm_surface_boxes(met->other->view.mesh, &frame, copy->bounds, nearly(copy->bounds), copy->count / 2, boxes);
    for (int i = 0; i < count && !state.differs; i++) {
        include_sunk(&boxes[i], met);
        gm_twin_search(twin, &boxes[i], compare, &state);
    }
    copy->whole_reads = count < 0 || state.compared > copy->count / TREE_COST ? TREE_REST : 0;
    return count >= 0 && !state.differs;
}
