/* The default definition, and the checks of one that need none of its arrays. */
#include "builder/draft.h"

enum { COOKIE = 0x676d6431, MAX_STRIDE = 1 << 20 };

gm_mesh_def gm_default_mesh_def(void)
{
    return (gm_mesh_def){.scale = {1, 1, 1}, .weld_distance = -1, .cookie = COOKIE};
}

static bool check_stride(const char *name, size_t stride, size_t packed, gm_error *error)
{
    if (stride && (stride < packed || stride > MAX_STRIDE))
        return gm_fail(error, GM_ERROR_INPUT, "%s is %zu; it must be 0 or from %zu to %d bytes", name, stride, packed,
                       MAX_STRIDE);
    return true;
}

static bool check_counts(const gm_mesh_def *def, gm_error *error)
{
    if (def->triangle_count > GM_MAX_TRIANGLES)
        return gm_fail(error, GM_ERROR_LIMIT, "%zu triangles are more than the limit of %u", def->triangle_count,
                       GM_MAX_TRIANGLES);
    if (def->vertex_count > GM_MAX_VERTICES)
        return gm_fail(error, GM_ERROR_LIMIT, "%zu vertices are more than the limit of %u", def->vertex_count,
                       GM_MAX_VERTICES);
    if (def->triangle_count && !def->vertices)
        return gm_fail(error, GM_ERROR_INPUT, "vertices is NULL");
    if (!def->indices && def->vertex_count < 3 * def->triangle_count)
        return gm_fail(error, GM_ERROR_INPUT, "indices is NULL, so %zu triangles need %zu vertices, but there are %zu",
                       def->triangle_count, 3 * def->triangle_count, def->vertex_count);
    return true;
}

static bool check_geometry(const gm_mesh_def *def, gm_error *error)
{
    if (def->cookie != COOKIE)
        return gm_fail(error, GM_ERROR_INPUT, "the definition did not start from gm_default_mesh_def()");
    if (def->vertex_type != GM_VERTEX_FLOAT && def->vertex_type != GM_VERTEX_DOUBLE)
        return gm_fail(error, GM_ERROR_INPUT, "vertex_type %d is unknown", (int)def->vertex_type);
    if (def->index_type != GM_INDEX_UINT32 && def->index_type != GM_INDEX_UINT16)
        return gm_fail(error, GM_ERROR_INPUT, "index_type %d is unknown", (int)def->index_type);
    for (int axis = 0; axis < 3; axis++)
        if (!isfinite(def->scale[axis]) || def->scale[axis] == 0)
            return gm_fail(error, GM_ERROR_INPUT, "scale[%d] is %g; it must be finite and not 0", axis,
                           def->scale[axis]);
    return check_counts(def, error) && check_stride("vertex_stride", def->vertex_stride, gm_vertex_size(def), error) &&
           check_stride("triangle_stride", def->triangle_stride, gm_triangle_size(def), error);
}

bool gm_blame_neighbour(size_t neighbour, gm_error *error)
{
    if (!error)
        return false;
    gm_error cause = *error;
    return gm_fail(error, cause.status, "neighbour %zu: %s", neighbour, cause.message);
}

bool gm_check_def(const gm_mesh_def *def, gm_error *error)
{
    if (!def)
        return gm_fail(error, GM_ERROR_INPUT, "the definition is NULL");
    if (!check_geometry(def, error))
        return false;
    if (!def->triangle_count)
        return gm_fail(error, GM_ERROR_INPUT, "the mesh has no triangles: triangle_count is 0");
    if (!(def->thickness >= 0 && def->thickness <= GM_MAX_COORDINATE))
        return gm_fail(error, GM_ERROR_INPUT, "thickness is %g; it must be from 0 to %g", def->thickness,
                       GM_MAX_COORDINATE);
    if (!(def->weld_distance <= GM_MAX_COORDINATE))
        return gm_fail(error, GM_ERROR_INPUT, "weld_distance is %g; it must be at most %g", def->weld_distance,
                       GM_MAX_COORDINATE);
    if (def->simd != GM_SIMD_BEST && def->simd != GM_SIMD_BASELINE)
        return gm_fail(error, GM_ERROR_INPUT, "simd %d is unknown", (int)def->simd);
    if (def->neighbour_count && !def->neighbours)
        return gm_fail(error, GM_ERROR_INPUT, "neighbours is NULL, but neighbour_count is %zu", def->neighbour_count);
    for (size_t i = 0; i < def->neighbour_count; i++)
        if (!check_geometry(&def->neighbours[i], error))
            return gm_blame_neighbour(i, error);
    return true;
}
