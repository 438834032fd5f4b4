#include "ode/stand_in.h"

#include "base/base.h"
#include "base/table.h"

#include <pthread.h>

/* For each plane of a heightfield, ODE reads a whole trimesh and takes the first ten vertices behind that plane, even
 * if they lie over other cells. So a fine mesh would be slow and lose its contacts, unless it came in small parts. */
enum { PART_PACKETS = 4, PART_CORNERS = 3 * 8 * PART_PACKETS, PART_CONTACTS = 64 };

typedef struct part {
    vec3s origin;                 /* of the vertices, in stored coordinates */
    vec3s vertices[PART_CORNERS]; /* ODE borrows both arrays */
    dTriIndex indices[PART_CORNERS];
    dTriMeshDataID data;
    dGeomID geom;
} part;

struct gm_stand_in {
    gm_table_entry entry; /* by mesh */
    size_t references, part_count;
    part *parts;
};

static gm_table stand_ins;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Copies of one vertex would use up ODE's ten. */
static dTriIndex add_vertex(part *made, int *count, vec3s point)
{
    int index = 0;
    while (index < *count && !glms_vec3_eqv(made->vertices[index], point))
        index++;
    made->vertices[index] = point;
    *count += index == *count;
    return (dTriIndex)index;
}

/* False if those packets hold only a neighbour's faces. */
static bool build_part(part *made, const gm_mesh *mesh, uint32_t first_packet)
{
    int vertices = 0, corners = 0;
    for (uint32_t face = 8 * first_packet; face / 8 < first_packet + PART_PACKETS && face / 8 < mesh->bvh.packet_count;
         face++)
        for (int i = 0; i < 3 && !(gm_face_flags(mesh, face) & (GM_FACE_PADDING | GM_FACE_NEIGHBOUR)); i++)
            made->indices[corners++] = add_vertex(made, &vertices, gm_face_corner(mesh, face, i));
    if (!corners)
        return false;
    /* A part that is wholly under the ground gets a contact over its position, so that is one of its vertices. */
    made->origin = made->vertices[0];
    for (int i = 0; i < vertices; i++)
        made->vertices[i] = glms_vec3_sub(made->vertices[i], made->origin);
    made->data = dGeomTriMeshDataCreate();
    dGeomTriMeshDataBuildSingle(made->data, made->vertices, sizeof *made->vertices, vertices, made->indices, corners,
                                3 * sizeof *made->indices);
    made->geom = dCreateTriMesh(0, made->data, NULL, NULL, NULL);
    return true;
}

static bool build(gm_stand_in *made, const gm_mesh *mesh)
{
    made->parts = gm_allocate((mesh->bvh.packet_count + PART_PACKETS - 1) / PART_PACKETS, sizeof *made->parts);
    for (uint32_t first = 0; made->parts && first < mesh->bvh.packet_count; first += PART_PACKETS)
        made->part_count += build_part(&made->parts[made->part_count], mesh, first);
    return made->parts;
}

static void discard(gm_stand_in *stand_in)
{
    for (size_t i = 0; i < stand_in->part_count; i++) {
        dGeomDestroy(stand_in->parts[i].geom);
        dGeomTriMeshDataDestroy(stand_in->parts[i].data);
    }
    gm_free(stand_in->parts);
    gm_table_remove(&stand_ins, &stand_in->entry);
}

static gm_stand_in *acquire(const gm_mesh *mesh)
{
    gm_stand_in *stand_in = gm_table_find(&stand_ins, mesh);
    if (!stand_in) {
        stand_in = gm_table_add(&stand_ins, mesh, sizeof *stand_in);
        if (!stand_in)
            return NULL;
        if (!build(stand_in, mesh)) {
            discard(stand_in);
            return NULL;
        }
    }
    stand_in->references++;
    return stand_in;
}

void gm_stand_in_collide(const gm_placed_mesh *placed, gm_contact_list *found)
{
    gm_geom_data *data = gm_geom_data_of(placed->geom);
    const dReal *rotation = dGeomGetRotation(placed->geom);
    pthread_mutex_lock(&lock);
    if (!data->stand_in)
        data->stand_in = acquire(data->mesh);
    size_t parts = data->stand_in ? data->stand_in->part_count : 0;
    for (size_t i = 0; i < parts && GM_ARRAY_RESERVE(*found, found->count + PART_CONTACTS); i++) {
        const part *own = &data->stand_in->parts[i];
        gm_dvec origin = gm_point_out_of(&placed->frame, gm_widen(own->origin));
        dGeomSetPosition(own->geom, (dReal)origin.x, (dReal)origin.y, (dReal)origin.z);
        dGeomSetRotation(own->geom, rotation);
        found->count += (uint32_t)dCollide(placed->other, own->geom, PART_CONTACTS, found->items + found->count,
                                           sizeof *found->items);
    }
    pthread_mutex_unlock(&lock);
}

void gm_stand_in_release(gm_stand_in *stand_in)
{
    if (!stand_in)
        return;
    pthread_mutex_lock(&lock);
    if (--stand_in->references == 0)
        discard(stand_in);
    pthread_mutex_unlock(&lock);
}
