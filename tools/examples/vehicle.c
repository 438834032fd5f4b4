/* A vehicle that drives over rolling ground and writes what its lidar sees as a PLY point cloud.
 *
 *     cc vehicle.c $(pkg-config --cflags --libs gridmesh) -lm
 *     ./a.out [scan.ply] */
#include <gridmesh/gridmesh.h>
#include <math.h>
#include <stdio.h>

enum { CELLS = 80, BEAMS = 16, COLUMNS = 360, RAYS = BEAMS * COLUMNS, SCANS = 10, STEPS_PER_SCAN = 60 };

static const dReal STEP = 1.0f / 120, DEGREE = 3.14159265f / 180;

static dWorldID world;
static dJointGroupID contacts;
static dGeomID ground;
static float cloud[SCANS * RAYS][3];
static size_t cloud_size;

/* A valley along x. */
static dGeomID create_ground(dSpaceID space)
{
    static float vertices[CELLS + 1][CELLS + 1][3];
    static uint32_t quads[CELLS][CELLS][6];
    for (uint32_t row = 0; row <= CELLS; row++) {
        for (uint32_t column = 0; column <= CELLS; column++) {
            float x = (float)column - CELLS / 2.0f, y = (float)row - CELLS / 2.0f;
            float point[3] = {x, y, 0.2f * sinf(0.5f * x) * cosf(0.4f * y) + 0.01f * y * y};
            uint32_t a = row * (CELLS + 1) + column, b = a + CELLS + 1, quad[6] = {a, a + 1, b + 1, a, b + 1, b};
            for (int i = 0; i < 3; i++)
                vertices[row][column][i] = point[i];
            for (int i = 0; i < 6 && row < CELLS && column < CELLS; i++)
                quads[row][column][i] = quad[i];
        }
    }
    gm_mesh_def def = gm_default_mesh_def();
    def.vertices = vertices;
    def.vertex_count = (CELLS + 1) * (CELLS + 1);
    def.indices = quads;
    def.triangle_count = 2 * CELLS * CELLS;
    gm_error error;
    gm_mesh *mesh = gm_mesh_create(&def, &error);
    dGeomID geom = mesh ? gm_geom_create_checked(space, mesh, &error) : 0;
    if (!geom)
        fprintf(stderr, "%s\n", error.message);
    gm_mesh_release(mesh);
    return geom;
}

static dBodyID create_part(dGeomID geom, const dMass *mass, dReal x, dReal y, dReal z)
{
    dBodyID body = dBodyCreate(world);
    dBodySetMass(body, mass);
    dBodySetPosition(body, x, y, z);
    dGeomSetBody(geom, body);
    return body;
}

/* Returns the chassis. */
static dBodyID create_vehicle(dSpaceID space)
{
    dMass mass;
    dMassSetBoxTotal(&mass, 100, 2, 1, 0.3f);
    dBodyID chassis = create_part(dCreateBox(space, 2, 1, 0.3f), &mass, 0, 0, 0.7f);
    dMassSetCylinderTotal(&mass, 10, 3, 0.3f, 0.2f);
    dMatrix3 sideways;
    dRFromZAxis(sideways, 0, 1, 0);
    for (int i = 0; i < 4; i++) {
        dReal x = i & 1 ? 0.8f : -0.8f, y = i & 2 ? 0.6f : -0.6f;
        dBodyID wheel = create_part(dCreateCylinder(space, 0.3f, 0.2f), &mass, x, y, 0.5f);
        dBodySetRotation(wheel, sideways);
        dJointID axle = dJointCreateHinge(world, 0);
        dJointAttach(axle, wheel, chassis);
        dJointSetHingeAnchor(axle, x, y, 0.5f);
        dJointSetHingeAxis(axle, 0, 1, 0);
        dJointSetHingeParam(axle, dParamVel, 12);
        dJointSetHingeParam(axle, dParamFMax, 50);
    }
    return chassis;
}

static void add_contacts(void *unused, dGeomID first, dGeomID second)
{
    (void)unused;
    dContact found[8] = {0};
    int count = first == ground || second == ground ? dCollide(first, second, 8, &found[0].geom, sizeof *found) : 0;
    for (int i = 0; i < count; i++) {
        found[i].surface.mode = dContactApprox1;
        found[i].surface.mu = 1;
        dJointAttach(dJointCreateContact(world, contacts, &found[i]), dGeomGetBody(first), dGeomGetBody(second));
    }
}

/* One turn of a lidar on the roof. Rays that point much the same way stand side by side, for speed. */
static void scan(dBodyID chassis)
{
    static gm_ray rays[RAYS];
    static gm_ray_hit hits[RAYS];
    dVector3 origin, direction;
    dBodyGetRelPointPos(chassis, 0, 0, 1, origin);
    for (int i = 0; i < RAYS; i++) {
        int beam = i / COLUMNS;
        dReal tilt = (dReal)(2 * beam - BEAMS) * DEGREE, heading = (dReal)(i % COLUMNS) * DEGREE;
        dBodyVectorToWorld(chassis, dCos(heading), dSin(heading), dSin(tilt) / dCos(tilt), direction);
        rays[i] = (gm_ray){.length = 50};
        dCopyVector3(rays[i].origin, origin);
        dCopyVector3(rays[i].direction, direction);
    }
    gm_ray_batch(ground, rays, RAYS, hits);
    for (int i = 0; i < RAYS; i++) {
        for (int axis = 0; axis < 3; axis++)
            cloud[cloud_size][axis] = (float)hits[i].point[axis];
        cloud_size += hits[i].triangle >= 0;
    }
}

static bool write_cloud(const char *path)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    fprintf(file, "ply\nformat binary_little_endian 1.0\nelement vertex %zu\n", cloud_size);
    fputs("property float x\nproperty float y\nproperty float z\nend_header\n", file);
    bool written = fwrite(cloud, sizeof *cloud, cloud_size, file) == cloud_size;
    return fclose(file) == 0 && written;
}

int main(int argc, char **argv)
{
    const char *path = argc > 1 ? argv[1] : "scan.ply";
    dInitODE2(0);
    dSpaceID space = dHashSpaceCreate(0);
    ground = create_ground(space);
    if (!ground)
        return 1;
    world = dWorldCreate();
    contacts = dJointGroupCreate(0);
    dWorldSetGravity(world, 0, 0, -9.81f);
    dBodyID chassis = create_vehicle(space);

    for (int step = 1; step <= SCANS * STEPS_PER_SCAN; step++) {
        dSpaceCollide(space, NULL, add_contacts);
        dWorldQuickStep(world, STEP);
        gm_guard_step(space, STEP);
        dJointGroupEmpty(contacts);
        if (step % STEPS_PER_SCAN == 0)
            scan(chassis);
    }
    dReal driven = dBodyGetPosition(chassis)[0];
    bool written = write_cloud(path);
    if (written)
        printf("Drove %.1f m and wrote %zu points to %s.\n", driven, cloud_size, path);
    else
        perror(path);

    dJointGroupDestroy(contacts);
    dSpaceDestroy(space);
    dWorldDestroy(world);
    dCloseODE();
    return written && driven > 10 && cloud_size > 0 ? 0 : 1;
}
