#include "common/body_shape.h"

#include "common/generate.h"
#include "common/memory.h"

const char *const body_kind_names[BODY_KIND_COUNT + 1] = {"sphere", "capsule", "box",      "cylinder",
                                                          "hull",   "prism",   "mesh_box", "mesh"};

const char *const stock_shape_names[STOCK_SHAPE_COUNT + 1] = {"ball",  "crate", "walker", "log",
                                                              "wheel", "drum",  "hull",   "meshbox"};
const stock_shape stock_shapes[STOCK_SHAPE_COUNT] = {
    {.def = {.kind = BODY_SPHERE, .radius = 0.25}},
    {.def = {.kind = BODY_BOX, .size = {1, 0.6, 0.3}}},
    {.def = {.kind = BODY_CAPSULE, .radius = 0.3, .length = 1.2}, .upright = true},
    {.def = {.kind = BODY_CAPSULE, .radius = 0.15, .length = 0.6}, .lies = true},
    {.def = {.kind = BODY_CYLINDER, .radius = 0.3, .length = 0.2}, .lies = true},
    {.def = {.kind = BODY_CYLINDER, .radius = 0.3, .length = 0.3}},
    {.def = {.kind = BODY_HULL, .size = {1, 0.6, 0.3}}},
    {.def = {.kind = BODY_MESH_BOX, .size = {1, 0.6, 0.3}}},
};

enum { ROUND_SIDES = 24, GLOBE_CELLS = 7 };

static unsigned side_count(const body_def *def)
{
    return def->kind == BODY_HULL ? 4 : def->kind == BODY_PRISM ? (unsigned)def->sides : ROUND_SIDES;
}

/* Vertex 2 i is corner i of the lower cap, counter-clockwise from above, and vertex 2 i + 1 is over it. */
static void add_prism(soup *out, const body_def *def)
{
    uint32_t sides = side_count(def), first = (uint32_t)out->vertex_count;
    for (uint32_t i = 0; i < sides; i++) {
        double angle = 2 * M_PI * (i + 0.5) / sides;
        vec3d top = {def->radius * cos(angle), def->radius * sin(angle), def->length / 2};
        if (def->kind == BODY_HULL)
            top =
                (vec3d){copysign(def->size.x / 2, cos(angle)), copysign(def->size.y / 2, sin(angle)), def->size.z / 2};
        uint32_t low = soup_add_vertex(out, top.x, top.y, -top.z), next = first + 2 * ((i + 1) % sides);
        soup_add_point(out, top);
        soup_add_triangle(out, low, next, next + 1);
        soup_add_triangle(out, low, next + 1, low + 1);
        if (i >= 2) {
            soup_add_triangle(out, first, low, low - 2);
            soup_add_triangle(out, first + 1, low - 1, low + 1);
        }
    }
}

/* An odd number of cells leaves no vertex on the equator, where the globe is pulled apart. */
static void add_capsule(soup *out, double radius, double length)
{
    size_t first = out->vertex_count;
    soup_add_globe(out, radius, GLOBE_CELLS);
    for (size_t i = first; i < out->vertex_count; i++)
        out->vertices[i][2] += copysign(length / 2, out->vertices[i][2]);
}

void body_def_triangles(const body_def *def, soup *out)
{
    if (def->kind == BODY_SPHERE || def->kind == BODY_CAPSULE)
        add_capsule(out, def->radius, def->kind == BODY_CAPSULE ? def->length : 0);
    else if (def->kind == BODY_BOX || def->kind == BODY_MESH_BOX)
        soup_add_box(out, (vec3d){0, 0, 0}, def->size, 0);
    else if (def->kind == BODY_MESH)
        soup_append(out, def->mesh);
    else
        add_prism(out, def);
}

void body_shape_fit_planes(body_shape *shape)
{
    unsigned count = side_count(&shape->def) + 2;
    const unsigned *polygon = shape->polygons;
    for (dReal *plane = shape->planes; count-- > 0; plane += 4, polygon += 1 + polygon[0]) {
        vec3d a = VEC3D(shape->surface.vertices[polygon[1]]), b = VEC3D(shape->surface.vertices[polygon[2]]),
              c = VEC3D(shape->surface.vertices[polygon[3]]);
        vec3d normal = vec3d_unit(vec3d_cross(vec3d_sub(b, a), vec3d_sub(c, a)));
        dAssignVector3(plane, (dReal)normal.x, (dReal)normal.y, (dReal)normal.z);
        plane[3] = (dReal)vec3d_dot(normal, a);
    }
}

static void fill_convex(body_shape *shape)
{
    unsigned sides = side_count(&shape->def);
    shape->points = zeroed_array(6 * sides, sizeof(dReal));
    shape->planes = zeroed_array(4 * (sides + 2), sizeof(dReal));
    shape->polygons = zeroed_array(7 * sides + 2, sizeof(unsigned));
    for (size_t i = 0; i < 3 * shape->surface.vertex_count; i++)
        shape->points[i] = (dReal)shape->surface.vertices[i / 3][i % 3];

    unsigned *bottom = shape->polygons, *top = bottom + 1 + sides, *side = top + 1 + sides;
    bottom[0] = top[0] = sides;
    for (unsigned i = 0; i < sides; i++) {
        unsigned next = 2 * ((i + 1) % sides);
        bottom[sides - i] = 2 * i;
        top[1 + i] = 2 * i + 1;
        const unsigned quad[] = {4, 2 * i, next, next + 1, 2 * i + 1};
        for (int k = 0; k < 5; k++)
            *side++ = quad[k];
    }
    body_shape_fit_planes(shape);
}

static bool is_round(body_kind kind) { return kind == BODY_SPHERE || kind == BODY_CAPSULE || kind == BODY_CYLINDER; }

body_shape *body_shape_create(const body_def *def)
{
    body_shape *shape = zeroed_array(1, sizeof *shape);
    shape->def = *def;
    shape->def.mesh = &shape->surface;
    if (!is_round(def->kind))
        body_def_triangles(def, &shape->surface);
    if (def->kind == BODY_HULL || def->kind == BODY_PRISM)
        fill_convex(shape);
    if (def->kind == BODY_MESH_BOX || def->kind == BODY_MESH)
        shape->trimesh = ode_mesh_create(&shape->surface);
    return shape;
}

void body_shape_destroy(body_shape *shape)
{
    if (!shape)
        return;
    ode_mesh_free(&shape->trimesh);
    soup_free(&shape->surface);
    free(shape->planes);
    free(shape->points);
    free(shape->polygons);
    free(shape);
}

dGeomID body_shape_geom(const body_shape *shape, dSpaceID space)
{
    const body_def *def = &shape->def;
    switch (def->kind) {
    case BODY_SPHERE:
        return dCreateSphere(space, (dReal)def->radius);
    case BODY_CAPSULE:
        return dCreateCapsule(space, (dReal)def->radius, (dReal)def->length);
    case BODY_BOX:
        return dCreateBox(space, (dReal)def->size.x, (dReal)def->size.y, (dReal)def->size.z);
    case BODY_CYLINDER:
        return dCreateCylinder(space, (dReal)def->radius, (dReal)def->length);
    case BODY_HULL:
    case BODY_PRISM:
        return dCreateConvex(space, shape->planes, side_count(def) + 2, shape->points, 2 * side_count(def),
                             shape->polygons);
    default:
        return ode_mesh_geom(&shape->trimesh, space);
    }
}

double body_shape_width(const body_shape *shape, vec3d axis)
{
    return body_shape_reach(shape, axis) + body_shape_reach(shape, vec3d_scale(axis, -1));
}

dMass body_shape_mass(const body_shape *shape, double kilograms)
{
    enum { ALONG_Z = 3 };
    const body_def *def = &shape->def;
    dMass mass;
    if (def->kind == BODY_SPHERE)
        dMassSetSphereTotal(&mass, (dReal)kilograms, (dReal)def->radius);
    else if (def->kind == BODY_CAPSULE)
        dMassSetCapsuleTotal(&mass, (dReal)kilograms, ALONG_Z, (dReal)def->radius, (dReal)def->length);
    else if (def->kind == BODY_CYLINDER || def->kind == BODY_PRISM)
        dMassSetCylinderTotal(&mass, (dReal)kilograms, ALONG_Z, (dReal)def->radius, (dReal)def->length);
    else
        dMassSetBoxTotal(&mass, (dReal)kilograms, (dReal)body_shape_width(shape, (vec3d){1, 0, 0}),
                         (dReal)body_shape_width(shape, (vec3d){0, 1, 0}),
                         (dReal)body_shape_width(shape, (vec3d){0, 0, 1}));
    return mass;
}

double body_shape_reach(const body_shape *shape, vec3d direction)
{
    const body_def *def = &shape->def;
    if (def->kind == BODY_SPHERE)
        return def->radius;
    if (is_round(def->kind))
        return fabs(direction.z) * def->length / 2 +
               def->radius * (def->kind == BODY_CAPSULE ? 1 : hypot(direction.x, direction.y));
    double reach = -INFINITY;
    for (size_t i = 0; i < shape->surface.vertex_count; i++)
        reach = fmax(reach, vec3d_dot(direction, VEC3D(shape->surface.vertices[i])));
    return reach;
}

double body_shape_lowest(const body_shape *shape, rigid pose, int axis)
{
    vec3d along = {axis == 0, axis == 1, axis == 2};
    return vec3d_dot(pose.position, along) -
           body_shape_reach(shape, quatd_turn(quatd_inverse(pose.rotation), vec3d_scale(along, -1)));
}
