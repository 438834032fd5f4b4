#include "common/ode_mesh.h"

#include "common/memory.h"

#include <string.h>

ode_mesh ode_mesh_create(const soup *mesh)
{
    ode_mesh copy = {dGeomTriMeshDataCreate(), zeroed_array(mesh->vertex_count, sizeof *copy.vertices),
                     zeroed_array(mesh->triangle_count + 1, sizeof *copy.triangles)};

    /* Unused vertices can make ODE's preprocessing abort, so they are left out. */
    uint32_t *number_plus_one = zeroed_array(mesh->vertex_count, sizeof *number_plus_one), used = 0;
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        uint32_t vertex = mesh->triangles[i / 3][i % 3];
        if (!number_plus_one[vertex]) {
            for (int axis = 0; axis < 3; axis++)
                copy.vertices[used][axis] = (float)mesh->vertices[vertex][axis];
            number_plus_one[vertex] = ++used;
        }
        copy.triangles[i / 3][i % 3] = number_plus_one[vertex] - 1;
    }
    free(number_plus_one);

    /* ODE's convex collider crashes on a mesh of one triangle, so that one is given twice. */
    memcpy(copy.triangles[mesh->triangle_count], copy.triangles[0], sizeof *copy.triangles);
    size_t triangle_count = mesh->triangle_count == 1 ? 2 : mesh->triangle_count;

    dGeomTriMeshDataBuildSingle(copy.data, copy.vertices, sizeof *copy.vertices, (int)used, copy.triangles,
                                (int)(3 * triangle_count), sizeof *copy.triangles);
    dGeomTriMeshDataPreprocess2(
        copy.data, 1U << dTRIDATAPREPROCESS_BUILD_CONCAVE_EDGES | 1U << dTRIDATAPREPROCESS_BUILD_FACE_ANGLES, NULL);
    return copy;
}

dGeomID ode_mesh_geom(const ode_mesh *mesh, dSpaceID space) { return dCreateTriMesh(space, mesh->data, 0, 0, 0); }

void ode_mesh_free(ode_mesh *mesh)
{
    if (mesh->data)
        dGeomTriMeshDataDestroy(mesh->data);
    free(mesh->vertices);
    free(mesh->triangles);
    *mesh = (ode_mesh){0};
}

void geom_set_pose(dGeomID geom, rigid pose)
{
    quatd q = pose.rotation;
    dGeomSetPosition(geom, (dReal)pose.position.x, (dReal)pose.position.y, (dReal)pose.position.z);
    dGeomSetQuaternion(geom, (dQuaternion){(dReal)q.w, (dReal)q.v.x, (dReal)q.v.y, (dReal)q.v.z});
}

rigid geom_get_pose(dGeomID geom)
{
    dQuaternion rotation;
    dGeomGetQuaternion(geom, rotation);
    const dReal *position = dGeomGetPosition(geom);
    return (rigid){VEC3D(position), QUATD(rotation)};
}
