/* An ODE program whose level is a gridmesh. Only add_level and the guard in step differ from one that uses
 * dCreateTriMesh. It is valid as C and as C++:
 *
 *     cc switch.c $(pkg-config --cflags --libs gridmesh) -o switch
 */
#include <err.h>
#include <gridmesh/gridmesh.h>
#include <stdio.h>
#include <string.h>

enum { MAX_CONTACTS = 8 };

static dWorldID world;
static dSpaceID space;
static dJointGroupID joints;

static dGeomID add_level(const float *vertices, size_t vertex_count, const uint32_t *indices, size_t triangle_count)
{
    gm_mesh_def def = gm_default_mesh_def(); /* packed float xyz, packed uint32 triples */
    def.vertices = vertices;
    def.vertex_count = vertex_count;
    def.indices = indices;
    def.triangle_count = triangle_count;
    gm_error error;
    gm_mesh *mesh = gm_mesh_create(&def, &error);
    if (!mesh)
        errx(1, "%s", error.message);
    dGeomID level = gm_geom_create(space, mesh); /* in place of dCreateTriMesh */
    gm_mesh_release(mesh);                       /* the geom keeps its own reference */
    return level;
}

static void add_contacts(void *unused, dGeomID first, dGeomID second)
{
    (void)unused;
    dContact contacts[MAX_CONTACTS];
    memset(contacts, 0, sizeof contacts);
    int count = dCollide(first, second, MAX_CONTACTS, &contacts[0].geom, sizeof contacts[0]);
    for (int i = 0; i < count; i++) {
        contacts[i].surface.mode = dContactApprox1;
        contacts[i].surface.mu = 1;
        dJointAttach(dJointCreateContact(world, joints, &contacts[i]), dGeomGetBody(first), dGeomGetBody(second));
    }
}

static void step(dReal seconds)
{
    dSpaceCollide(space, NULL, add_contacts);
    dWorldQuickStep(world, seconds);
    gm_guard_step(space, seconds); /* optional: no body passes through, however fast */
    dJointGroupEmpty(joints);
}

int main(void)
{
    static const float vertices[] = {-50, -50, 0, 50, -50, 0, 50, 50, 0, -50, 50, 0};
    static const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    const dReal side = 0.25;

    dInitODE2(0);
    world = dWorldCreate();
    dWorldSetGravity(world, 0, 0, (dReal)-9.81);
    space = dHashSpaceCreate(NULL);
    joints = dJointGroupCreate(0);
    if (!add_level(vertices, 4, indices, 2))
        errx(1, "no geom; gm_geom_create_checked says why");

    /* Without the guard, this box would be above the floor in one step and below it in the next. */
    dBodyID box = dBodyCreate(world);
    dGeomSetBody(dCreateBox(space, side, side, side), box);
    dBodySetPosition(box, 0, 0, 5);
    dBodySetLinearVel(box, 0, 0, -200);
    for (int i = 0; i < 300; i++)
        step((dReal)0.01);
    double height = dBodyGetPosition(box)[2];
    printf("A box thrown down at 200 m/s rests with its centre %.3f m above the floor.\n", height);

    dJointGroupDestroy(joints);
    dSpaceDestroy(space);
    dWorldDestroy(world);
    dCloseODE();
    return height > 0.48 * side && height < 0.52 * side ? 0 : 1;
}
