#include "ode/trimesh.h"

#include "base/base.h"

uint32_t gm_trimesh_triangle_count(dGeomID trimesh)
{
    return dGeomTriMeshGetData(trimesh) ? (uint32_t)dGeomTriMeshGetTriangleCount(trimesh) : 0;
}

gm_triangle *gm_trimesh_read(dGeomID trimesh, uint32_t count)
{
    gm_triangle *triangles = gm_allocate(count, sizeof *triangles);
    if (!triangles)
        return NULL;
    /* ODE gives only world coordinates, which are exact for a second geom that has never moved. */
    dGeomID unmoved = dCreateTriMesh(0, dGeomTriMeshGetData(trimesh), NULL, NULL, NULL);
    for (uint32_t i = 0; i < count; i++) {
        dVector3 corners[3];
        dGeomTriMeshGetTriangle(unmoved, (int)i, &corners[0], &corners[1], &corners[2]);
        for (int corner = 0; corner < 3; corner++)
            for (int axis = 0; axis < 3; axis++)
                triangles[i].corner[corner][axis] = (float)corners[corner][axis];
    }
    dGeomDestroy(unmoved);
    return triangles;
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
    if (!check_trimesh(trimesh, error))
        return NULL;
    uint32_t count = gm_trimesh_triangle_count(trimesh);
    gm_triangle *triangles = gm_trimesh_read(trimesh, count);
    if (!triangles) {
        gm_fail(error, GM_ERROR_MEMORY, "out of memory while reading %u triangles", count);
        return NULL;
    }
    gm_mesh_def def = options ? *options : gm_default_mesh_def();
    def.vertices = triangles;
    def.vertex_count = 3 * (size_t)count;
    def.vertex_type = GM_VERTEX_FLOAT;
    def.vertex_stride = def.triangle_stride = 0;
    def.indices = NULL;
    def.triangle_count = count;
    gm_mesh *mesh = gm_mesh_create(&def, error);
    gm_free(triangles);
    return mesh;
}
