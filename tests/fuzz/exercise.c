#include "tests/fuzz/exercise.h"

#include "builder/cooked.h"
#include "common/body_shape.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_VERTICES = 128, MAX_TRIANGLES = 128, MAX_QUERIES = 24, MAX_RESULTS = 20 };

void require_failed(const char *condition, int line)
{
    fprintf(stderr, "line %d: %s does not hold\n", line, condition);
    abort();
}

/* Mostly a few round numbers, so that points coincide and shapes just touch; now and then a wild one. */
static double next_number(script *in)
{
    static const double wild[] = {NAN, INFINITY, DBL_MAX, 1e150, FLT_MAX, 1e30,  1e19,  1e9,
                                  1e5, 1e3,      1e-3,    1e-6,  1e-12,   1e-25, 1e-44, 1e-300};
    unsigned kind = next_byte(in);
    if (kind < 160)
        return ((int)((kind + 4) % 9) - 4) * 0.5;
    int byte = (int)next_byte(in);
    if (kind < 240)
        return (byte - 128) / 64.0 + (kind - 160) * 1.9e-4;
    if (kind < 254)
        return (byte % 5 - 2) + ldexp(kind % 2 ? 1 : -1, -byte / 8);
    return wild[byte % 16] * (byte & 16 ? -1 : 1);
}

static void next_vector(script *in, dReal *out, int count)
{
    for (int i = 0; i < count; i++)
        out[i] = (dReal)next_number(in);
}

typedef struct geometry {
    double vertices[MAX_VERTICES][3];
    uint32_t triangles[MAX_TRIANGLES][3];
} geometry;

static gm_mesh_def next_geometry(script *in, geometry *room)
{
    gm_mesh_def def = gm_default_mesh_def();
    unsigned options = next_byte(in), columns = 2 + next_byte(in) % 8;
    def.vertices = room->vertices;
    def.vertex_type = GM_VERTEX_DOUBLE;
    def.indices = room->triangles;
    def.vertex_count = options & 1 ? columns * columns : 3 + next_byte(in) % 30;
    for (unsigned i = 0; i < def.vertex_count; i++) {
        unsigned x = i % columns, y = i / columns;
        room->vertices[i][0] = options & 1 ? x * 0.5 - 1 : next_number(in);
        room->vertices[i][1] = options & 1 ? y * 0.5 - 1 : next_number(in);
        room->vertices[i][2] = options & 2 && i % 11 ? 0 : next_number(in);
        for (unsigned half = 0; options & 1 && x && y && half < 2; half++) {
            uint32_t *triangle = room->triangles[def.triangle_count++];
            triangle[0] = i;
            triangle[1] = half ? i - 1 : i - columns - 1;
            triangle[2] = half ? i - columns - 1 : i - columns;
        }
    }
    uint32_t choices = (uint32_t)def.vertex_count + (options == 8); /* one too many, now and then */
    for (unsigned left = next_byte(in) % 40; left && def.triangle_count < MAX_TRIANGLES; left--, def.triangle_count++)
        for (int corner = 0; corner < 3; corner++)
            room->triangles[def.triangle_count][corner] = next_byte(in) * choices / 256;
    for (int axis = 0; options >> 5 == 7 && axis < 3; axis++)
        def.scale[axis] = next_number(in);
    double shift = options >> 5 == 6 ? next_number(in) : 0;
    for (unsigned i = 0; i < def.vertex_count; i++)
        room->vertices[i][0] += shift;
    return def;
}

/* The script's own bytes as unaligned floats. */
static void take_raw_vertices(script *in, gm_mesh_def *def)
{
    size_t left = (size_t)(in->end - in->next) / 12;
    def->vertices = in->next;
    def->vertex_type = GM_VERTEX_FLOAT;
    def->vertex_count = left < def->vertex_count ? left : def->vertex_count;
    in->next += 12 * def->vertex_count;
}

gm_mesh *scripted_mesh(script *in)
{
    geometry own, next;
    unsigned options = next_byte(in);
    gm_mesh_def def = next_geometry(in, &own), neighbour;
    if (options % 32 == 2)
        take_raw_vertices(in, &def);
    if (options % 4 == 3) {
        neighbour = next_geometry(in, &next);
        def.neighbours = &neighbour;
        def.neighbour_count = 1;
    }
    def.one_sided = options & 4;
    def.thickness = options & 8 ? fabs(next_number(in)) : 0;
    def.weld_distance = (options & 48) == 48 ? next_number(in) : -1;
    def.materials = options & 64 ? own.triangles[0] : NULL;
    def.simd = options & 128 ? GM_SIMD_BASELINE : GM_SIMD_BEST;
    gm_error error;
    gm_mesh *mesh = gm_mesh_create(&def, &error);
    REQUIRE(!mesh == (error.status != GM_OK) && !mesh == (error.message[0] != 0));
    return mesh;
}

typedef struct exercise_state {
    script *in;
    gm_mesh *mesh;
    dGeomID geom;
    bool forged;
    bool skewed; /* some rotation is no rotation, so lengths mean nothing */
    size_t found;
} exercise_state;

static void next_rotation(exercise_state *run, dMatrix3 rotation)
{
    unsigned kind = next_byte(run->in);
    dRSetIdentity(rotation);
    if (kind >= 96) {
        dReal angles[3];
        for (int i = 0; i < 3; i++)
            angles[i] = (dReal)(next_byte(run->in) * (kind < 160 ? M_PI / 4 : kind < 176 ? 1e-6 : 0.0247));
        dRFromEulerAngles(rotation, angles[0], angles[1], angles[2]);
    }
    if (kind >= 252) {
        next_vector(run->in, rotation + 4 * (kind % 3), 3);
        run->skewed = true;
    }
}

static void next_pose(exercise_state *run, dGeomID geom)
{
    dReal position[3];
    dMatrix3 rotation;
    next_vector(run->in, position, 3);
    next_rotation(run, rotation);
    dGeomSetPosition(geom, position[0], position[1], position[2]);
    dGeomSetRotation(geom, rotation);
}

/* ODE with assertions refuses a size that is NaN or negative. */
static dReal next_size(script *in)
{
    double size = next_number(in);
    return (dReal)(dCheckConfiguration("ODE_EXT_no_debug") ? size : isnan(size) ? 0 : fabs(size));
}

static void check_surface(exercise_state *run, const dReal *point, const dReal *normal, int triangle)
{
    double corners[3][3], length = vec3d_length(VEC3D(normal));
    REQUIRE(isfinite(point[0]) && isfinite(point[1]) && isfinite(point[2]));
    REQUIRE(isfinite(normal[0]) && isfinite(normal[1]) && isfinite(normal[2]));
    REQUIRE(run->forged || run->skewed || fabs(length - 1) < 1e-3);
    REQUIRE(triangle >= 0 && (size_t)triangle < gm_mesh_get_info(run->mesh).input_triangles);
    REQUIRE(run->forged || gm_mesh_get_triangle(run->mesh, triangle, corners));
    run->found++;
}

static void collide(exercise_state *run, dGeomID other)
{
    unsigned options = next_byte(run->in);
    int limit = MAX_RESULTS - (int)(options % MAX_RESULTS);
    int flags = (int)((unsigned)limit | (options >= 240 ? CONTACTS_UNIMPORTANT : 0));
    dContactGeom *contacts = malloc((size_t)limit * sizeof *contacts);
    REQUIRE(contacts);
    int count = dCollide(run->geom, other, flags, contacts, sizeof *contacts);
    REQUIRE(count >= 0 && count <= limit);
    for (int i = 0; i < count; i++) {
        check_surface(run, contacts[i].pos, contacts[i].normal, contacts[i].side1);
        REQUIRE(isfinite(contacts[i].depth) && contacts[i].depth >= 0 && contacts[i].g2 == other);
    }
    free(contacts);
}

static void try_guard(exercise_state *run, dGeomID shape, const dReal velocity[3])
{
    dWorldID world = dWorldCreate();
    dBodyID body = dBodyCreate(world);
    dReal at[3], spin[3];
    dCopyVector3(at, dGeomGetPosition(shape));
    next_vector(run->in, spin, 3);
    dBodySetPosition(body, at[0], at[1], at[2]);
    dBodySetLinearVel(body, velocity[0], velocity[1], velocity[2]);
    dBodySetAngularVel(body, spin[0], spin[1], spin[2]);
    dGeomSetBody(shape, body);
    if (gm_guard_step2(run->geom, shape, (dReal)(1 + next_number(run->in))) > 0)
        REQUIRE(isfinite(dBodyGetPosition(body)[0] * 0 + dBodyGetPosition(body)[2] * 0 + dBodyGetQuaternion(body)[0]));
    dGeomSetBody(shape, 0);
    dWorldDestroy(world);
}

static void try_body(exercise_state *run, body_kind kind)
{
    body_def def = {kind, 0.5, 1, {1, 0.5, 0.25}, 3 + (int)(next_byte(run->in) % 14), NULL};
    body_shape *shape = body_shape_create(&def);
    dGeomID body = body_shape_geom(shape, 0);
    dReal size[3] = {next_size(run->in), next_size(run->in), next_size(run->in)}, motion[3];
    if (kind == BODY_SPHERE)
        dGeomSphereSetRadius(body, size[0]);
    if (kind == BODY_CAPSULE)
        dGeomCapsuleSetParams(body, size[0], size[1]);
    if (kind == BODY_BOX)
        dGeomBoxSetLengths(body, size[0], size[1], size[2]);
    if (kind == BODY_CYLINDER)
        dGeomCylinderSetParams(body, size[0], size[1]);
    for (int i = 0; kind == BODY_HULL && i < 24; i++)
        shape->points[i] *= size[i % 3];
    next_pose(run, body);
    collide(run, body);
    next_vector(run->in, motion, 3);
    gm_cast_hit hit;
    if (gm_cast_shape(run->geom, body, motion, &hit)) {
        check_surface(run, hit.point, hit.normal, hit.triangle);
        REQUIRE(hit.fraction >= 0 && hit.fraction <= 1);
    }
    if (next_byte(run->in) % 4 == 1)
        try_guard(run, body, motion);
    dGeomDestroy(body);
    body_shape_destroy(shape);
}

static void try_geom(exercise_state *run, dGeomID other)
{
    if (dGeomGetClass(other) != dPlaneClass)
        next_pose(run, other);
    collide(run, other);
    dGeomDestroy(other);
}

static void check_ray_hit(exercise_state *run, const gm_ray_hit *hit)
{
    check_surface(run, hit->point, hit->normal, hit->triangle);
    REQUIRE(hit->distance >= 0 && isfinite(hit->distance) && isfinite(hit->u) && isfinite(hit->v));
}

static void try_rays(exercise_state *run)
{
    gm_ray rays[MAX_RESULTS] = {{.cull_back_faces = next_byte(run->in) & 1}};
    gm_ray_hit hits[MAX_RESULTS];
    next_vector(run->in, rays[0].origin, 3);
    next_vector(run->in, rays[0].direction, 3);
    rays[0].length = (dReal)(2 + next_number(run->in));
    if (gm_ray_closest(run->geom, rays, hits))
        check_ray_hit(run, hits);
    if (gm_ray_any(run->geom, rays, hits))
        check_ray_hit(run, hits);
    size_t capacity = next_byte(run->in) % MAX_RESULTS, count = gm_ray_all(run->geom, rays, hits, capacity);
    REQUIRE(count <= capacity);
    for (size_t i = 0; i < count; i++)
        check_ray_hit(run, &hits[i]);
    for (size_t i = 1; i < capacity; i++) {
        rays[i] = rays[i - 1];
        rays[i].direction[i % 3] += (dReal)(next_number(run->in) / 16);
    }
    gm_ray_batch(run->geom, rays, capacity, hits);
    for (size_t i = 0; i < capacity; i++)
        if (hits[i].triangle >= 0)
            check_ray_hit(run, &hits[i]);
}

static void try_region(exercise_state *run)
{
    dReal point[3], sides[3];
    dMatrix3 rotation;
    int triangles[MAX_RESULTS];
    next_vector(run->in, point, 3);
    next_vector(run->in, sides, 3);
    next_rotation(run, rotation);
    gm_point_hit hit;
    if (gm_closest_point(run->geom, point, sides[0], &hit)) {
        check_surface(run, hit.point, hit.normal, hit.triangle);
        REQUIRE(hit.distance >= 0 && isfinite(hit.distance));
    }
    size_t count = gm_faces_in_box(run->geom, point, rotation, sides, triangles, MAX_RESULTS);
    REQUIRE(run->forged || count <= gm_mesh_get_info(run->mesh).input_triangles);
    gm_march march;
    gm_march_cell cell;
    gm_march_mode mode = next_byte(run->in) & 1 ? GM_MARCH_EVERY_CELL : GM_MARCH_OCCUPIED;
    gm_march_begin(&march, run->geom, point, sides, (dReal)(2 + next_number(run->in)), mode);
    for (int i = 0; i < 100 && gm_march_next(&march, &cell); i++)
        gm_march_faces(&march, &cell, triangles, MAX_RESULTS);
}

static void try_inspection(exercise_state *run)
{
    int triangle = (int)next_byte(run->in) - 1, listed[MAX_RESULTS];
    int cell[3] = {(int)next_byte(run->in) % 8 - 1, (int)next_byte(run->in) % 4, (int)next_byte(run->in) % 2};
    gm_edge_info edges[3];
    dReal corners[3][3];
    REQUIRE(gm_mesh_get_edges(run->mesh, triangle, edges) == gm_geom_get_triangle(run->geom, triangle, corners));
    gm_mesh_get_material(run->mesh, triangle);
    gm_mesh_get_cell(run->mesh, cell, listed, MAX_RESULTS);
}

static bool allow_two_in_three(dGeomID geom, dGeomID other, int triangle, void *user)
{
    (void)geom, (void)other, (void)user;
    REQUIRE(triangle >= 0);
    return triangle % 3;
}

static void try_one(exercise_state *run)
{
    unsigned kind = next_byte(run->in) % 16;
    if (kind <= BODY_MESH_BOX) {
        try_body(run, (body_kind)kind);
    } else if (kind == 7) {
        dGeomID ray = dCreateRay(0, next_size(run->in));
        dGeomRaySetClosestHit(ray, (int)(next_byte(run->in) & 1));
        try_geom(run, ray);
    } else if (kind == 8) {
        try_geom(run, gm_geom_create(0, run->mesh));
    } else if (kind == 9) {
        try_geom(run, dCreatePlane(0, (dReal)(next_byte(run->in) % 3), 0, 1, (dReal)next_number(run->in)));
    } else if (kind <= 11) {
        try_rays(run);
    } else if (kind == 12) {
        try_region(run);
    } else if (kind == 13) {
        try_inspection(run);
    } else if (kind == 14) {
        next_pose(run, run->geom);
    } else {
        gm_geom_set_filter(run->geom, next_byte(run->in) & 1 ? allow_two_in_three : NULL, NULL);
    }
}

size_t scripted_queries(script *in, gm_mesh *mesh, bool forged)
{
    exercise_state run = {in, mesh, gm_geom_create(0, mesh), forged, false, 0};
    REQUIRE(run.geom);
    for (int i = 0; i < MAX_QUERIES && in->next < in->end; i++)
        try_one(&run);
    dGeomDestroy(run.geom);
    return run.found;
}

void reseal(uint8_t *file, size_t size)
{
    if (size < sizeof(gm_cooked_header))
        return;
    uint64_t field = size;
    memcpy(file + offsetof(gm_cooked_header, size), &field, sizeof field);
    field = gm_cooked_checksum_baseline(file, size);
    memcpy(file + offsetof(gm_cooked_header, checksum), &field, sizeof field);
}
