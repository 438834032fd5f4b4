#include "tests/judge/solid.h"

#include "common/concave.h"
#include "common/memory.h"
#include "common/place.h"
#include "tests/support/props.h"

const char *const solid_kind_names[SOLID_KIND_COUNT] = {"sphere", "capsule", "box", "cylinder", "convex", "concave"};

static const vec3d AXES[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

static vec3d times(vec3d a, vec3d b) { return (vec3d){a.x * b.x, a.y * b.y, a.z * b.z}; }
static double least_of(vec3d a) { return fmin(a.x, fmin(a.y, a.z)); }

static piece *add_piece(solid *body, size_t corner_count, vec3d middle, double inradius)
{
    piece *part = &body->pieces[body->piece_count++];
    *part = (piece){.corners = zeroed_array(corner_count, sizeof *part->corners),
                    .corner_count = corner_count,
                    .axis = AXES[2],
                    .middle = middle,
                    .inradius = inradius};
    return part;
}

/* Shrinking towards the middle peels any hull, if by more than is needed at its far ends. */
static void set_hull_corner(piece *part, size_t number, vec3d at)
{
    part->corners[number] = (piece_corner){at, vec3d_scale(vec3d_sub(part->middle, at), 1 / part->inradius)};
}

static void add_block(solid *body, vec3d middle, vec3d size)
{
    piece *part = add_piece(body, 8, middle, least_of(size) / 2);
    for (int i = 0; i < 8; i++) {
        vec3d inward = {i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1};
        part->corners[i] = (piece_corner){vec3d_step(middle, times(inward, size), -0.5), inward};
    }
}

static void make_round(solid *body, body_kind kind, double radius, double length)
{
    bool capped = kind == BODY_CYLINDER;
    piece *part = add_piece(body, 2, (vec3d){0, 0, 0}, capped ? fmin(radius, length / 2) : radius);
    *(capped ? &part->disc_radius : &part->ball_radius) = radius;
    part->corners[0] = (piece_corner){{0, 0, -length / 2}, {0, 0, capped ? 1 : 0}};
    part->corners[1] = (piece_corner){{0, 0, length / 2}, {0, 0, capped ? -1 : 0}};
    body->shape = body_shape_create(&(body_def){.kind = kind, .radius = radius, .length = length});
}

/* A prism that is tapered, leant over and stretched, all of which keep its sides flat. */
static void make_convex(solid *body, vec3d size, rng *random)
{
    int sides = rng_below(random, 16) ? 3 + (int)rng_below(random, 8) : 64 + (int)rng_below(random, 32);
    double taper = rng_below(random, 2) ? 1 : rng_uniform(random, 0.2, 1);
    double lean = rng_below(random, 2) ? 0 : rng_uniform(random, 0, 0.5);
    body_shape *shape = body_shape_create(&(body_def){.kind = BODY_PRISM, .radius = 0.5, .length = 1, .sides = sides});
    soup *surface = &shape->surface;
    for (size_t i = 0; i < surface->vertex_count; i++) {
        vec3d at = VEC3D(surface->vertices[i]);
        double scale = at.z > 0 ? taper : 1;
        soup_set_vertex(surface, i, times((vec3d){scale * at.x + lean * at.z, scale * at.y, at.z}, size));
        for (size_t axis = 0; axis < 3; axis++)
            shape->points[3 * i + axis] = (dReal)surface->vertices[i][axis];
    }
    body_shape_fit_planes(shape);
    double inradius = INFINITY;
    for (int side = 0; side < sides + 2; side++)
        inradius = fmin(inradius, shape->planes[4 * side + 3]);
    piece *part = add_piece(body, surface->vertex_count, (vec3d){0, 0, 0}, inradius);
    for (size_t i = 0; i < surface->vertex_count; i++)
        set_hull_corner(part, i, VEC3D(surface->vertices[i]));
    body->shape = shape;
}

/* Three layers of three rows of three cells. */
static const char *const LATTICES[] = {
    "#########"
    "#..#..#.."
    "#..#..#..", /* an L */
    "#########"
    "#.##.##.#"
    "#.##.##.#", /* a channel */
    "#########"
    "####.####"
    "####.####", /* a tray */
    "#.#...#.#"
    "#.#...#.#"
    "#########", /* a table */
    "#########"
    "#..#..#.."
    "#########", /* a clamp */
};

static bool is_filled(const char *lattice, const int cell[3])
{
    for (int axis = 0; axis < 3; axis++)
        if (cell[axis] < 0 || cell[axis] > 2)
            return false;
    return lattice[cell[0] + 3 * cell[1] + 9 * cell[2]] == '#';
}

/* The outer cells are `limb` wide. */
static vec3d lattice_point(const int node[3], vec3d size, double limb)
{
    vec3d point = {0, 0, 0};
    for (int axis = 0; axis < 3; axis++) {
        double out = vec3d_dot(size, AXES[axis]) / 2 - (node[axis] % 3 ? limb : 0);
        point = vec3d_step(point, AXES[axis], node[axis] < 2 ? -out : out);
    }
    return point;
}

static void add_open_sides(soup *surface, const char *lattice, const int cell[3], vec3d size, double limb)
{
    for (int side = 0; side < 6; side++) {
        int axis = side / 2, far = side % 2, node[] = {cell[0], cell[1], cell[2]};
        node[axis] += 2 * far - 1;
        if (is_filled(lattice, node))
            continue;
        node[axis] = cell[axis] + far;
        vec3d quad[4];
        for (int i = 0; i < 4; i++) {
            quad[i] = lattice_point(node, size, limb);
            node[(axis + (i % 2 == far ? 2 : 1)) % 3] += i < 2 ? 1 : -1;
        }
        soup_add_quad(surface, quad[0], quad[1], quad[2], quad[3]);
    }
}

static void add_lattice(solid *body, soup *surface, vec3d size, rng *random)
{
    const char *lattice = LATTICES[rng_below(random, sizeof LATTICES / sizeof *LATTICES)];
    double limb = least_of(size) * rng_uniform(random, 0.1, 0.33);
    for (int i = 0; i < MAX_PIECES; i++) {
        const int cell[] = {i % 3, i / 3 % 3, i / 9}, opposite[] = {cell[0] + 1, cell[1] + 1, cell[2] + 1};
        if (!is_filled(lattice, cell))
            continue;
        vec3d low = lattice_point(cell, size, limb), high = lattice_point(opposite, size, limb);
        add_block(body, vec3d_mix(low, high, 0.5), vec3d_sub(high, low));
        add_open_sides(surface, lattice, cell, size, limb);
    }
    soup_weld(surface);
}

/* A ring or a sleeve. Its section is convex, so each of its sectors is. */
static void add_hoop(solid *body, soup *surface, double length, rng *random)
{
    enum { MOST_CORNERS = 6 };
    int sides = 8 + (int)rng_below(random, 9);
    size_t corners = rng_below(random, 2) ? 4 : MOST_CORNERS;
    double wide = length * rng_uniform(random, 0.04, 0.15), tall = wide * random_size(random, 1, 4);
    double radius = length / 2 - wide, half_sector = M_PI / sides, section[MOST_CORNERS + 1][2];
    for (size_t i = 0; i <= corners; i++) {
        double angle = M_PI * (double)(2 * (i % corners) + 1) / (double)corners;
        section[i][0] = radius + wide * cos(angle);
        section[i][1] = tall * sin(angle);
    }
    soup_add_lathe(surface, section[0], corners + 1, sides);
    double inradius = cos(half_sector) * fmin(wide * cos(M_PI / (double)corners), radius * sin(half_sector));
    for (int side = 0; side < sides; side++) {
        double angle = (2 * side + 1) * half_sector;
        vec3d middle = vec3d_scale((vec3d){cos(angle), sin(angle), 0}, radius * cos(half_sector));
        piece *part = add_piece(body, 2 * corners, middle, inradius);
        for (size_t i = 0; i < 2 * corners; i++) {
            double end = angle + (i % 2 ? half_sector : -half_sector);
            const double *point = section[i / 2];
            set_hull_corner(part, i, (vec3d){point[0] * cos(end), point[0] * sin(end), point[1]});
        }
    }
}

static void make_concave(solid *body, vec3d size, double length, rng *random)
{
    soup surface = {0};
    if (rng_below(random, 3))
        add_lattice(body, &surface, size, random);
    else
        add_hoop(body, &surface, length, random);
    body->shape = body_shape_create(&(body_def){.kind = BODY_MESH, .mesh = &surface});
    soup_free(&surface);
    if (rng_below(random, 2)) {
        gm_mesh_def def = soup_def(&body->shape->surface);
        body->geom = gridmesh_geom(&def);
    }
}

/* Half are stout, and the others plates or rods. */
static vec3d random_sides(double length, double slenderness, rng *random)
{
    double thin = length / random_size(random, 2, slenderness), share = rng_uniform(random, 0.5, 1);
    switch (rng_below(random, 4)) {
    case 0:
        return (vec3d){length, length * share, thin};
    case 1:
        return (vec3d){thin, thin / share, length};
    default:
        return (vec3d){length * share, length * rng_uniform(random, 0.5, 1), length};
    }
}

static void turn_and_measure(solid *body, quatd rotation)
{
    body->thickness = INFINITY;
    soup ends = {0};
    for (piece *part = body->pieces; part < body->pieces + body->piece_count; part++) {
        for (piece_corner *corner = part->corners; corner < part->corners + part->corner_count; corner++) {
            double out = hypot(vec3d_length(corner->at), part->disc_radius) + part->ball_radius;
            body->radius = fmax(body->radius, out);
            *corner = (piece_corner){quatd_turn(rotation, corner->at), quatd_turn(rotation, corner->inward)};
        }
        part->axis = quatd_turn(rotation, part->axis);
        part->middle = quatd_turn(rotation, part->middle);
        for (int axis = 0; axis < 3; axis++) {
            part->low = vec3d_step(part->low, AXES[axis], -piece_reach(part, vec3d_scale(AXES[axis], -1)));
            part->high = vec3d_step(part->high, AXES[axis], piece_reach(part, AXES[axis]));
        }
        soup_add_point(&ends, part->low);
        soup_add_point(&ends, part->high);
        body->thickness = fmin(body->thickness, 2 * part->inradius);
    }
    vertex_bounds((const double *)ends.vertices, ends.vertex_count, &body->low, &body->high);
    soup_free(&ends);
}

solid solid_create(solid_kind kind, double length, quatd rotation, rng *random)
{
    solid body = {.world = dWorldCreate()};
    vec3d size = random_sides(length, kind == SOLID_CONCAVE ? 4 : 30, random);
    double capsule_width = fmin(size.x, 0.8 * length);
    switch (kind) {
    case SOLID_SPHERE:
        make_round(&body, BODY_SPHERE, length / 2, 0);
        break;
    case SOLID_CAPSULE:
        make_round(&body, BODY_CAPSULE, capsule_width / 2, length - capsule_width);
        break;
    case SOLID_CYLINDER:
        make_round(&body, BODY_CYLINDER, size.x / 2, size.z);
        break;
    case SOLID_BOX:
        add_block(&body, (vec3d){0, 0, 0}, size);
        body.shape = body_shape_create(&(body_def){.kind = BODY_BOX, .size = size});
        break;
    case SOLID_CONVEX:
        make_convex(&body, size, random);
        break;
    default:
        make_concave(&body, size, length, random);
    }
    turn_and_measure(&body, rotation);
    body.geom = body.geom ? body.geom : body_shape_geom(body.shape, 0);
    dGeomSetBody(body.geom, dBodyCreate(body.world));
    geom_set_pose(body.geom, (rigid){{0, 0, 0}, rotation});
    return body;
}

void solid_destroy(solid *body)
{
    dGeomDestroy(body->geom);
    dWorldDestroy(body->world);
    body_shape_destroy(body->shape);
    for (size_t i = 0; i < body->piece_count; i++)
        free(body->pieces[i].corners);
}
