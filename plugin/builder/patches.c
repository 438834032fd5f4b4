/* Grows flat patches, and flags the edges and corners that lie inside one.
 *
 * A small face on a slope fixes its plane too loosely to carry across a floor, so a patch's plane is
 * fitted again as it grows. A fit is taken only if every vertex so far lies on it: no patch creeps
 * round a curve. */
#include "base/array.h"
#include "builder/draft.h"

enum {
    STORED_PATCH_FACES = 16,
    SORTED_PATCH_FACES = 1024,
    RING_STEPS = 8, /* how far to look round an edge that many faces share */
    NEAR_MISS = 32, /* in tolerances: a better fit may yet take such a face */
    SIZE_CLASSES = 64
};

/* While patches grow, a face's flags also holds this, in the bits of its patch number. */
#define NO_AREA (1u << GM_FACE_PATCH_SHIFT)

typedef struct plane {
    gm_dvec normal, point;
} plane;

typedef struct grower {
    gm_draft *draft;
    uint32_t *members; /* of the growing patch */
    uint32_t count;
    plane plane;
    vec3s size; /* the largest of its coordinates */
    bool near_miss;

    /* By face: 4 * the patch's serial number, plus 1 if the face runs counter-clockwise about the
     * patch's normal, or 2 if clockwise. 0 until it is in a patch. */
    uint32_t *marks;
    uint32_t mark;
    uint32_t *on_border; /* by vertex: the mark of the last patch whose border it is on */

    GM_ARRAY(gm_plane, 64) planes; /* by patch number */
} grower;

/* Flags a thin face, counts a sliver, and returns a class that falls as the area rises. */
static int measure_face(gm_draft *draft, gm_draft_face *face)
{
    vec3s a = draft->points[face->vertex[0]], b = draft->points[face->vertex[1]], c = draft->points[face->vertex[2]];
    gm_dvec normal = gm_area_normal(a, b, c);
    double squared = gm_ddot(normal, normal);
    if (squared < GM_LEAST_NORMAL * GM_LEAST_NORMAL) {
        face->flags |= GM_FACE_THIN | NO_AREA;
        return SIZE_CLASSES - 1;
    }
    double longest = gm_maxf(gm_maxf(glms_vec3_distance2(a, b), glms_vec3_distance2(b, c)), glms_vec3_distance2(c, a));
    double rounding = gm_rounding_along(normal, glms_vec3_add(gm_size_of(a, b, c), draft->mesh->rounded_at));

    /* These are all squares. A kernel's own cross product loses a rounding for each unit of aspect. */
    double inverse = 1 / squared, aspect = longest * longest * inverse;
    double tilt = rounding * rounding * inverse * longest * inverse + aspect * GM_FLOAT_ROUNDING * GM_FLOAT_ROUNDING;
    double allowed = aspect > GM_NARROW_ASPECT * GM_NARROW_ASPECT ? GM_NARROW_TILT : GM_THIN_TILT;
    if (tilt > allowed * allowed)
        face->flags |= GM_FACE_THIN;
    if (aspect > GM_SLIVER_ASPECT * GM_SLIVER_ASPECT && !(face->flags & GM_FACE_NEIGHBOUR))
        draft->mesh->stats.slivers++;
    union {
        double value;
        uint64_t bits;
    } area = {squared};
    return (int)(1023 + 136 - (area.bits >> 52)) / 8 + (face->flags & GM_FACE_THIN ? SIZE_CLASSES / 2 - 2 : 0);
}

/* Lists the faces with the largest first and the thin ones last. */
static void order_faces(gm_draft *draft, uint32_t *classes, uint32_t *order)
{
    uint32_t starts[SIZE_CLASSES] = {0};
    for (uint32_t f = 0; f < draft->face_count; f++) {
        classes[f] = (uint32_t)measure_face(draft, &draft->faces[f]);
        starts[classes[f]]++;
    }
    gm_counts_to_starts(starts, SIZE_CLASSES);
    for (uint32_t f = 0; f < draft->face_count; f++) {
        order[starts[classes[f]]++] = f;
        classes[f] = 0;
    }
}

GM_INLINE double distance_from(const plane *plane, vec3s point)
{
    return fabs(gm_ddot(plane->normal, gm_dsub(gm_widen(point), plane->point)));
}

GM_INLINE double tolerance_of(const grower *patch, gm_dvec normal, vec3s size)
{
    return GM_PLANE_ROUNDINGS * gm_rounding_along(normal, glms_vec3_add(size, patch->draft->mesh->rounded_at));
}

/* In a one-sided mesh, a face that collides on other sides than its neighbour does not continue it. */
static bool same_sides(const gm_draft *draft, uint32_t half_edge, uint32_t other)
{
    uint32_t twin = draft->faces[half_edge / 4].flags & GM_FACE_TWIN;
    return twin == (draft->faces[other / 4].flags & GM_FACE_TWIN) &&
           (twin || gm_half_edge_start(draft, half_edge) != gm_half_edge_start(draft, other));
}

GM_INLINE void offer(grower *patch, uint32_t half_edge, uint32_t other)
{
    const gm_draft *draft = patch->draft;
    vec3s apex = draft->points[draft->faces[other / 4].vertex[gm_previous_corner((int)(other % 4))]];
    double distance = distance_from(&patch->plane, apex);
    vec3s size = gm_vec_max(patch->size, gm_vec_abs(apex));
    double tolerance = tolerance_of(patch, patch->plane.normal, size);
    if (distance > tolerance) {
        patch->near_miss |= distance < NEAR_MISS * tolerance;
    } else if (!draft->mesh->one_sided || same_sides(draft, half_edge, other)) {
        patch->marks[other / 4] = patch->mark;
        patch->members[patch->count++] = other / 4;
        patch->size = size;
        for (int edge = 0; edge < 3; edge++)
            __builtin_prefetch(&draft->faces[draft->faces[other / 4].around[edge] / 4]);
    }
}

/* A flood meets faces in rings. Listing a large patch in memory order makes each later pass over it quicker. */
static void sort_members(grower *patch)
{
    if (patch->count < SORTED_PATCH_FACES)
        return;
    uint32_t first = UINT32_MAX, last = 0;
    for (uint32_t i = 0; i < patch->count; i++) {
        first = gm_least(first, patch->members[i]);
        last = gm_most(last, patch->members[i]);
    }
    for (uint32_t face = first, i = 0; (last - first) / 16 < patch->count && face <= last; face++) {
        patch->members[i] = face;
        i += patch->marks[face] == patch->mark;
    }
}

/* Takes every face that can be reached from the members without leaving the plane. */
static void flood(grower *patch)
{
    patch->near_miss = false;
    for (uint32_t i = 0; i < patch->count; i++)
        for (int edge = 0; edge < 3; edge++) {
            uint32_t half_edge = gm_half_edge(patch->members[i], edge),
                     other = gm_next_on_edge(patch->draft, half_edge);
            for (int step = 0; other != half_edge && step < RING_STEPS; step++) {
                if (!patch->marks[other / 4])
                    offer(patch, half_edge, other);
                other = gm_next_on_edge(patch->draft, other);
            }
        }
    sort_members(patch);
}

/* In the sum of the faces' normals the rounding of inner vertices cancels. False if the fit is refused. */
static bool fit(grower *patch)
{
    const gm_draft *draft = patch->draft;
    gm_dvec sum = {{0}}, moment = {{0}};
    double weight = 0;
    for (uint32_t i = 0; i < patch->count; i++) {
        const gm_draft_face *face = &draft->faces[patch->members[i]];
        gm_dvec normal = gm_draft_normal(draft, face);
        double area = gm_ddot(normal, patch->plane.normal);
        sum = gm_dalong(sum, normal, copysign(1, area));
        for (int corner = 0; corner < 3; corner++)
            moment = gm_dalong(moment, gm_dsub(gm_widen(draft->points[face->vertex[corner]]), patch->plane.point),
                               fabs(area));
        weight += 3 * fabs(area);
    }
    plane fitted = {gm_dunit(sum), gm_dalong(patch->plane.point, moment, 1 / weight)};
    double tolerance = tolerance_of(patch, fitted.normal, patch->size);
    for (uint32_t i = 0; i < patch->count; i++)
        for (int corner = 0; corner < 3; corner++)
            if (!(distance_from(&fitted, draft->points[draft->faces[patch->members[i]].vertex[corner]]) <= tolerance))
                return false;
    patch->plane = fitted;
    return true;
}

static void grow(grower *patch, uint32_t seed)
{
    const gm_draft *draft = patch->draft;
    const uint32_t *vertex = draft->faces[seed].vertex;
    vec3s a = draft->points[vertex[0]], b = draft->points[vertex[1]], c = draft->points[vertex[2]];
    patch->plane = (plane){gm_dunit(gm_area_normal(a, b, c)), gm_widen(a)};
    patch->size = gm_size_of(a, b, c);
    patch->mark += 4;
    patch->marks[seed] = patch->mark;
    patch->members[0] = seed;
    patch->count = 1;
    flood(patch);
    /* Each round must add a quarter, which keeps the work linear. */
    for (uint32_t fitted = 1; patch->near_miss && patch->count > fitted + fitted / 4 && fit(patch); flood(patch))
        fitted = patch->count;
}

/* Marks which way round each member runs, except for needles. */
static void orient(grower *patch)
{
    const gm_draft *draft = patch->draft;
    for (uint32_t i = 0; i < patch->count; i++) {
        const uint32_t *vertex = draft->faces[patch->members[i]].vertex;
        vec3s a = draft->points[vertex[0]], b = draft->points[vertex[1]], c = draft->points[vertex[2]];
        double area = gm_ddot(gm_area_normal(a, b, c), patch->plane.normal);
        vec3s span = gm_size_of(glms_vec3_sub(a, b), glms_vec3_sub(b, c), glms_vec3_sub(c, a));
        double least = GM_NEEDLE_ROUNDINGS * GM_FLOAT_ROUNDING * gm_largest(gm_size_of(a, b, c)) * gm_largest(span);
        patch->marks[patch->members[i]] |= (area > least ? 1u : 0u) | (area < -least ? 2u : 0u);
    }
}

/* Whether a face of the patch lies on the other side of the edge. */
GM_INLINE bool is_continued(const grower *patch, uint32_t half_edge)
{
    const gm_draft *draft = patch->draft;
    uint32_t mark = patch->marks[half_edge / 4], start = gm_half_edge_start(draft, half_edge),
             other = gm_next_on_edge(draft, half_edge);
    for (int step = 0; other != half_edge && step < RING_STEPS; step++) {
        if (patch->marks[other / 4] == (gm_half_edge_start(draft, other) == start ? mark ^ 3 : mark))
            return mark & 3;
        other = gm_next_on_edge(draft, other);
    }
    return false;
}

/* If every edge at a vertex is continued, stepping across them keeps turning one way, so the faces
 * there cover the full circle. */
static void flag_inside(grower *patch)
{
    gm_draft_face *faces = patch->draft->faces;
    orient(patch);
    for (uint32_t i = 0; i < patch->count; i++) {
        gm_draft_face *face = &faces[patch->members[i]];
        for (int edge = 0; edge < 3; edge++)
            if (is_continued(patch, gm_half_edge(patch->members[i], edge)))
                face->flags |= GM_FACE_FLAT_EDGE(edge);
            else
                patch->on_border[face->vertex[edge]] = patch->on_border[face->vertex[gm_next_corner(edge)]] =
                    patch->mark;
    }
    for (uint32_t i = 0; patch->count > 2 && i < patch->count; i++) {
        gm_draft_face *face = &faces[patch->members[i]];
        for (int corner = 0; corner < 3; corner++)
            face->flags |= patch->on_border[face->vertex[corner]] != patch->mark ? GM_FACE_INNER_CORNER(corner) : 0;
    }
}

static bool store_plane(grower *patch)
{
    gm_plane *stored = GM_ARRAY_PUSH(patch->planes);
    if (!stored)
        return false;
    gm_dvec normal = patch->plane.normal;
    bool on_axis = (normal.x != 0) + (normal.y != 0) + (normal.z != 0) == 1;
    if (patch->count > 1 && !on_axis)
        fit(patch);
    *stored = (gm_plane){patch->plane.normal, gm_ddot(patch->plane.normal, patch->plane.point)};
    return true;
}

/* Gives a large patch, or one that holds a thin face, a number and a stored plane. */
static bool number_patch(grower *patch)
{
    gm_draft_face *faces = patch->draft->faces;
    uint32_t all_flags = 0;
    for (uint32_t i = 0; i < patch->count; i++)
        all_flags |= faces[patch->members[i]].flags;
    if (patch->count < STORED_PATCH_FACES && !(all_flags & GM_FACE_THIN))
        return true;
    uint32_t number = patch->planes.count <= GM_FACE_MAX_PATCH ? patch->planes.count : 0;
    for (uint32_t i = 0; i < patch->count; i++) {
        gm_draft_face *face = &faces[patch->members[i]];
        if (face->flags & NO_AREA && !number)
            face->flags |= GM_FACE_PADDING;
        else if (face->flags & NO_AREA && !(face->flags & GM_FACE_NEIGHBOUR))
            patch->draft->mesh->stats.degenerate++;
        face->flags = (face->flags & ~(number ? NO_AREA : NO_AREA | GM_FACE_THIN)) | number << GM_FACE_PATCH_SHIFT;
    }
    return !number || store_plane(patch);
}

static bool grow_all(grower *patch, const uint32_t *order)
{
    gm_draft *draft = patch->draft;
    for (uint32_t i = 0; i < draft->face_count; i++) {
        if (patch->marks[order[i]])
            continue;
        if (draft->faces[order[i]].flags & NO_AREA) {
            draft->faces[order[i]].flags |= GM_FACE_PADDING;
            continue;
        }
        grow(patch, order[i]);
        if (patch->count > 1)
            flag_inside(patch);
        if (!number_patch(patch))
            return false;
    }
    return true;
}

bool gm_find_patches(gm_draft *draft)
{
    grower patch = {.draft = draft};
    uint32_t *order = draft->scratch;
    patch.members = order + draft->face_count;
    patch.marks = patch.members + draft->face_count;
    patch.on_border = memset(patch.marks + draft->face_count, 0, draft->point_count * sizeof *patch.on_border);
    GM_ARRAY_INIT(patch.planes);
    patch.planes.count = 1; /* number 0 means no patch */
    order_faces(draft, patch.marks, order);
    gm_plane *planes = grow_all(&patch, order) ? gm_allocate(patch.planes.count, sizeof *planes) : NULL;
    if (planes) {
        draft->mesh->patches = memcpy(planes, patch.planes.items, patch.planes.count * sizeof *planes);
        draft->mesh->patch_count = patch.planes.count;
    }
    GM_ARRAY_FREE(patch.planes);
    return planes;
}
