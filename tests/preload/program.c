/* A plain ODE program, which `make test` runs under LD_PRELOAD to compare its report with report.txt. */
#include <ode/ode.h>
#include <stdio.h>

static void ignore_triangles(dGeomID mesh, dGeomID other, const int *triangles, int count)
{
    (void)mesh, (void)other, (void)triangles, (void)count;
}

int main(void)
{
    static const float vertices[] = {-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0};
    static const dTriIndex indices[] = {0, 1, 2, 0, 2, 3};
    dInitODE();
    dTriMeshDataID data = dGeomTriMeshDataCreate();
    dGeomTriMeshDataBuildSingle(data, vertices, 3 * sizeof(float), 4, indices, 6, 3 * sizeof(dTriIndex));
    dGeomID floor = dCreateTriMesh(0, data, NULL, NULL, NULL), ball = dCreateSphere(0, 0.5f);
    dGeomSetPosition(ball, 0.05f, 0, 0.45f);
    dContactGeom contacts[8];
    fprintf(stderr, "contacts beside a seam: %d\n", dCollide(ball, floor, 8, contacts, sizeof *contacts));
    dGeomTriMeshSetArrayCallback(floor, ignore_triangles);
    fprintf(stderr, "and by ODE's own collider: %d\n", dCollide(ball, floor, 8, contacts, sizeof *contacts));
    dGeomDestroy(ball);
    dGeomDestroy(floor);
    dGeomTriMeshDataDestroy(data);
    dCloseODE();
    return 0;
}
