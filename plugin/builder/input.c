/* Reads and checks the caller's arrays, which may have any alignment. */
#include "base/array.h"
#include "builder/draft.h"

typedef struct extent {
    gm_dvec low, high;
} extent;

static const extent NOTHING = {{{INFINITY, INFINITY, INFINITY}}, {{-INFINITY, -INFINITY, -INFINITY}}};

GM_INLINE void extend(extent *box, gm_dvec point)
{
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        box->low.raw[axis] = point.raw[axis] < box->low.raw[axis] ? point.raw[axis] : box->low.raw[axis];
        box->high.raw[axis] = point.raw[axis] > box->high.raw[axis] ? point.raw[axis] : box->high.raw[axis];
    }
}

static double longest_side(const extent *box)
{
    gm_dvec sides = gm_dsub(box->high, box->low);
    return fmax(fmax(sides.x, sides.y), sides.z);
}

GM_INLINE gm_dvec given_vertex(const gm_mesh_def *def, uint32_t vertex)
{
    const char *at = def->vertices;
    at += vertex * (def->vertex_stride ? def->vertex_stride : gm_vertex_size(def));
    if (def->vertex_type == GM_VERTEX_FLOAT) {
        vec3s narrow;
        memcpy(&narrow, at, sizeof narrow);
        return gm_widen(narrow);
    }
    gm_dvec wide;
    memcpy(&wide, at, sizeof wide);
    return wide;
}

GM_INLINE gm_dvec scaled(const gm_mesh_def *def, gm_dvec v)
{
    return gm_dvec_of(v.x * def->scale[0], v.y * def->scale[1], v.z * def->scale[2]);
}

GM_INLINE bool within_limit(gm_dvec v)
{
    return fabs(v.x) <= GM_MAX_COORDINATE && fabs(v.y) <= GM_MAX_COORDINATE && fabs(v.z) <= GM_MAX_COORDINATE;
}

static bool refuse_vertex(const gm_mesh_def *def, uint32_t vertex, gm_error *error)
{
    gm_dvec v = given_vertex(def, vertex);
    if (!isfinite(v.x) || !isfinite(v.y) || !isfinite(v.z))
        return gm_fail(error, GM_ERROR_INPUT, "vertex %u is not finite: (%g, %g, %g)", vertex, v.x, v.y, v.z);
    v = scaled(def, v);
    return gm_fail(error, GM_ERROR_LIMIT, "vertex %u lies at (%g, %g, %g), past the limit of %g", vertex, v.x, v.y, v.z,
                   GM_MAX_COORDINATE);
}

/* Adding zero turns -0 into 0, so that equal points have equal bytes. */
GM_INLINE vec3s stored(gm_dvec point, gm_dvec origin)
{
    return glms_vec3_adds(gm_narrow(gm_dsub(point, origin)), 0.0f);
}

static bool is_mirrored(const gm_mesh_def *def)
{
    return (def->scale[0] < 0) ^ (def->scale[1] < 0) ^ (def->scale[2] < 0);
}

GM_INLINE bool read_triangle(const gm_mesh_def *def, uint32_t triangle, bool mirrored, uint32_t vertex[3],
                             gm_error *error)
{
    uint32_t given[3] = {3 * triangle, 3 * triangle + 1, 3 * triangle + 2};
    if (def->indices) {
        const char *at = def->indices;
        at += triangle * (def->triangle_stride ? def->triangle_stride : gm_triangle_size(def));
        if (def->index_type == GM_INDEX_UINT16) {
            uint16_t narrow[3];
            memcpy(narrow, at, sizeof narrow);
            given[0] = narrow[0], given[1] = narrow[1], given[2] = narrow[2];
        } else {
            memcpy(given, at, sizeof given);
        }
    }
    vertex[0] = given[0];
    vertex[1] = mirrored ? given[2] : given[1];
    vertex[2] = mirrored ? given[1] : given[2];
    uint32_t highest = gm_most(gm_most(given[0], given[1]), given[2]);
    if (highest >= def->vertex_count)
        return gm_fail(error, GM_ERROR_INPUT, "triangle %u uses vertex %u, but there are only %zu vertices", triangle,
                       highest, def->vertex_count);
    return true;
}

/* A few triangles of a large array must not cost a table as long as the array, so then each corner gets a point
 * of its own. Otherwise the points are the caller's vertices. */
static bool shares_points(const gm_mesh_def *def) { return def->vertex_count <= 3 * def->triangle_count; }

/* Makes the faces, and writes in `sources` the caller's vertex for each point that is used. */
static bool read_faces(gm_draft *draft, const gm_mesh_def *def, uint32_t *sources, gm_error *error)
{
    bool mirrored = is_mirrored(def), shared = shares_points(def);
    for (uint32_t triangle = 0; triangle < def->triangle_count; triangle++) {
        uint32_t vertex[3];
        if (!read_triangle(def, triangle, mirrored, vertex, error))
            return false;
        gm_draft_face *face = &draft->faces[triangle];
        face->triangle = triangle;
        face->flags = 0;
#pragma GCC unroll 3
        for (uint32_t corner = 0; corner < 3; corner++) {
            uint32_t point = shared ? vertex[corner] : 3 * triangle + corner;
            face->vertex[corner] = point;
            sources[point] = vertex[corner];
        }
    }
    /* An unused vertex may hold anything, so a used one stands in for it. */
    uint32_t stand_in = sources[draft->faces[0].vertex[0]];
    for (uint32_t i = 0; i < draft->point_count; i++)
        sources[i] = sources[i] == UINT32_MAX ? stand_in : sources[i];
    return true;
}

/* The origin is a multiple of a power of two near the mesh's size, and within a factor of two of each
 * coordinate, so subtracting it from a float is exact. */
static void choose_origin(gm_mesh *mesh, const extent *box, bool given_as_floats)
{
    double size = longest_side(box);
    if (size < GM_LEAST_NORMAL)
        return;
    double step = ldexp(1, ilogb(size) - 2);
    for (int axis = 0; axis < 3; axis++) {
        double centre = (box->low.raw[axis] + box->high.raw[axis]) / 2;
        if (fabs(centre) <= 2 * size)
            continue;
        mesh->origin.raw[axis] = round(centre / step) * step;
        /* Round numbers far away are as likely exact as rounded, so only so much is put down to rounding. */
        if (given_as_floats)
            mesh->rounded_at.raw[axis] = (float)fmin(fabs(centre), 16 * size);
    }
}

static bool read_points(gm_draft *draft, const gm_mesh_def *def, const uint32_t *sources, extent *bounds,
                        gm_error *error)
{
    extent box = NOTHING;
    bool floats = true;
    for (uint32_t i = 0; i < draft->point_count; i++) {
        gm_dvec given = given_vertex(def, sources[i]), point = scaled(def, given);
        if (!within_limit(point))
            return refuse_vertex(def, sources[i], error);
        extend(&box, point);
        floats = floats && (float)given.x == given.x && (float)given.y == given.y && (float)given.z == given.z;
    }
    choose_origin(draft->mesh, &box, floats);
    *bounds = box;
    draft->points = gm_allocate(draft->point_count, sizeof *draft->points);
    if (!draft->points)
        return gm_out_of_memory(error);
    for (uint32_t i = 0; i < draft->point_count; i++)
        draft->points[i] = stored(scaled(def, given_vertex(def, sources[i])), draft->mesh->origin);
    return true;
}

static bool read_own(gm_draft *draft, const gm_mesh_def *def, extent *bounds, gm_error *error)
{
    draft->face_count = (uint32_t)def->triangle_count;
    draft->point_count = shares_points(def) ? (uint32_t)def->vertex_count : 3 * draft->face_count;
    draft->faces = gm_allocate(draft->face_count, sizeof *draft->faces);
    uint32_t *sources = draft->faces ? gm_allocate_filled(draft->point_count, sizeof *sources, 0xff) : NULL;
    if (!sources)
        return gm_out_of_memory(error);
    bool read = read_faces(draft, def, sources, error) && read_points(draft, def, sources, bounds, error);
    gm_free(sources);
    return read;
}

static bool overlap(const extent *a, const extent *b, double margin)
{
    for (int axis = 0; axis < 3; axis++)
        if (a->low.raw[axis] > b->high.raw[axis] + margin || b->low.raw[axis] > a->high.raw[axis] + margin)
            return false;
    return true;
}

/* Three for each of the neighbours' faces, in stored coordinates. */
typedef GM_ARRAY(vec3s, 3 * 64) border_corners;

static bool add_neighbour_face(const gm_draft *draft, const gm_dvec corners[3], border_corners *border, gm_error *error)
{
    if (draft->face_count + border->count / 3 == GM_MAX_TRIANGLES)
        return gm_fail(error, GM_ERROR_LIMIT, "its faces along the border take the mesh past the limit of %u triangles",
                       GM_MAX_TRIANGLES);
    if (!GM_ARRAY_RESERVE(*border, border->count + 3))
        return gm_out_of_memory(error);
    for (int corner = 0; corner < 3; corner++)
        border->items[border->count++] = stored(corners[corner], draft->mesh->origin);
    return true;
}

static bool read_neighbour(gm_draft *draft, const gm_mesh_def *def, const extent *bounds, border_corners *border,
                           gm_error *error)
{
    double margin = longest_side(bounds) * GM_BORDER_SHARE + fmax(draft->mesh->weld_distance, GM_CRACK_WIDEST);
    bool mirrored = is_mirrored(def);
    for (uint32_t triangle = 0; triangle < def->triangle_count; triangle++) {
        uint32_t vertex[3];
        if (!read_triangle(def, triangle, mirrored, vertex, error))
            return false;
        gm_dvec corners[3];
        extent box = NOTHING;
        for (int corner = 0; corner < 3; corner++) {
            corners[corner] = scaled(def, given_vertex(def, vertex[corner]));
            if (!within_limit(corners[corner]))
                return refuse_vertex(def, vertex[corner], error);
            extend(&box, corners[corner]);
        }
        if (overlap(&box, bounds, margin) && !add_neighbour_face(draft, corners, border, error))
            return false;
    }
    return true;
}

static bool append_border(gm_draft *draft, const border_corners *border)
{
    void *faces =
        gm_reallocate(draft->faces, draft->face_count, draft->face_count + border->count / 3, sizeof *draft->faces);
    if (!faces)
        return false;
    draft->faces = faces;
    void *points =
        gm_reallocate(draft->points, draft->point_count, (size_t)draft->point_count + border->count, sizeof(vec3s));
    if (!points)
        return false;
    draft->points = points;
    memcpy(draft->points + draft->point_count, border->items, border->count * sizeof(vec3s));
    for (uint32_t first = draft->point_count; first < draft->point_count + border->count; first += 3)
        draft->faces[draft->face_count++] = (gm_draft_face){{first, first + 1, first + 2}, .flags = GM_FACE_NEIGHBOUR};
    draft->point_count += border->count;
    return true;
}

bool gm_draft_read(gm_draft *draft, const gm_mesh_def *def, gm_error *error)
{
    extent bounds = NOTHING;
    border_corners border;
    GM_ARRAY_INIT(border);
    bool read = read_own(draft, def, &bounds, error);
    for (size_t i = 0; read && i < def->neighbour_count; i++)
        read = read_neighbour(draft, &def->neighbours[i], &bounds, &border, error) || gm_blame_neighbour(i, error);
    read = read && (!border.count || append_border(draft, &border) || gm_out_of_memory(error));
    GM_ARRAY_FREE(border);
    return read;
}
