#include "ode/trimesh.h"

#include "base/base.h"
#include "base/traps.h"

gm_triangle *gm_trimesh_read(dGeomID unmoved, uint32_t count)
{
    gm_triangle *triangles = gm_allocate(count, sizeof *triangles);
    for (uint32_t i = 0; triangles && i < count; i++)
        triangles[i] = gm_trimesh_triangle(unmoved, i);
    return triangles;
}

gm_mesh *gm_mesh_from_triangles(const gm_triangle *triangles, uint32_t count, const gm_mesh_def *options,
                                gm_error *error)
{
    if (!triangles) {
        gm_out_of_memory(error);
        return NULL;
    }
    gm_mesh_def def = options ? *options : gm_default_mesh_def();
    def.vertices = triangles;
    def.vertex_count = 3 * (size_t)count;
    def.vertex_type = GM_VERTEX_FLOAT;
    def.vertex_stride = def.triangle_stride = 0;
    def.indices = NULL;
    def.triangle_count = count;
    return gm_mesh_create(&def, error);
}

static bool check_trimesh(dGeomID trimesh, gm_error *error)
{
    if (!dCheckConfiguration(sizeof(dReal) == sizeof(double) ? "ODE_double_precision" : "ODE_single_precision"))
        return gm_fail(error, GM_ERROR_ODE, "gridmesh was built for another precision than this libode has");
    if (!trimesh || dGeomGetClass(trimesh) != dTriMeshClass)
        return gm_fail(error, GM_ERROR_INPUT, "the geom is not an ODE trimesh");
    uint32_t count = gm_trimesh_triangle_count(trimesh);
    if (count == 0)
        return gm_fail(error, GM_ERROR_INPUT, "the trimesh has no triangles; build its data first");
    if (count > GM_MAX_TRIANGLES)
        return gm_fail(error, GM_ERROR_LIMIT, "the trimesh has %u triangles; the limit is %u", count, GM_MAX_TRIANGLES);
    return true;
}

gm_mesh *gm_mesh_from_trimesh(dGeomID trimesh, const gm_mesh_def *options, gm_error *error)
{
    GM_MASK_TRAPS();
    if (!check_trimesh(trimesh, error))
        return NULL;
    uint32_t count = gm_trimesh_triangle_count(trimesh);
    dGeomID unmoved = gm_trimesh_unmoved(trimesh);
    gm_triangle *triangles = gm_trimesh_read(unmoved, count);
    dGeomDestroy(unmoved);
    gm_mesh *mesh = gm_mesh_from_triangles(triangles, count, options, error);
    gm_free(triangles);
    return mesh;
}
