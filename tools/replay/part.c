#include "replay/part.h"

#include "common/cli.h"
#include "common/concave.h"
#include "common/generate.h"
#include "common/memory.h"
#include "replay/scene_source.h"

#include <limits.h>

typedef enum part_type {
    PART_FLOOR,
    PART_WALL,
    PART_BOX,
    PART_KERB,
    PART_STAIRS,
    PART_HALF_PIPE,
    PART_LAST_WITH_IDEAL = PART_HALF_PIPE,
    PART_RAMP,
    PART_PROFILE,
    PART_SPIKE,
    PART_TERRAIN,
    PART_BOWL,
    PART_GLOBE,
    PART_LATHE,
    PART_CUP,
    PART_RING,
    PART_GEAR,
    PART_DEMO_LEVEL,
    PART_FILE
} part_type;

static const char *const part_type_names[] = {"floor",   "wall",  "box",        "kerb", "stairs", "half_pipe", "ramp",
                                              "profile", "spike", "terrain",    "bowl", "globe",  "lathe",     "cup",
                                              "ring",    "gear",  "demo_level", "file", NULL};

enum { MAX_PIECES = 4096, ROUND_SIDES = 16, TUBE_SIDES = 8, DEMO_LEVEL_TRIANGLES = 21000 };

typedef struct part {
    part_type type;
    rigid pose;
    repeat copies;
    double size[3], cell, jitter, radius, width, height, second_radius, wall;
    int pieces, strips; /* `pieces` counts steps, sides, segments, cells, teeth or points */
    double (*points)[2];
    const char *path;
    gm_import_options import;
} part;

quatd read_rotation(node *object)
{
    node rotation = node_member(object, "rotation");
    double numbers[] = {0, 0, 1, 0};
    if (rotation.json)
        node_numbers(&rotation, 4, numbers, -1e6, 1e6);
    if (vec3d_length(VEC3D(numbers)) < 1e-9)
        node_fail(&rotation, "expected an axis that is not zero, then degrees");
    return quatd_about(VEC3D(numbers), numbers[3] * M_PI / 180);
}

rigid read_pose(node *object)
{
    vec3d position = read_vec3d(object, "position", (vec3d){0, 0, 0}, SCENE_MAX_DISTANCE);
    return (rigid){position, read_rotation(object)};
}

repeat read_repeat(node *object)
{
    repeat copies = {{1, 1, 1}, {0, 0, 0}};
    node counts = node_member(object, "copies");
    for (size_t axis = 0; counts.json && axis < node_length(&counts, 3, 3); axis++) {
        node count = node_item(&counts, axis);
        copies.count[axis] = node_integer(&count, REQUIRED, 1, SCENE_MAX_ITEMS);
    }
    copies.spacing = read_vec3d(object, "spacing", copies.spacing, SCENE_MAX_SIZE);
    return copies;
}

/* Returns about how many triangles a sheet (two sizes) or a solid (three) of this size has. */
static double read_sizes(node *entry, part *item, size_t count)
{
    node size = node_member(entry, "size");
    node_numbers(&size, count, item->size, SCENE_MIN_SIZE, SCENE_MAX_SIZE);
    item->cell = read_number(entry, "cell", 0, 0, SCENE_MAX_SIZE);
    double x = cells_along(item->size[0], item->cell), y = cells_along(item->size[1], item->cell),
           z = cells_along(item->size[2], item->cell);
    return count == 2 ? 2 * x * y : 4 * (x * y + y * z + z * x + item->pieces * (x + y));
}

static double read_profile(node *entry, part *item)
{
    node points = node_member(entry, "points");
    item->pieces = (int)node_length(&points, 2, MAX_PIECES);
    item->points = zeroed_array((size_t)item->pieces, sizeof *item->points);
    item->width = read_size(entry, "width");
    item->cell = read_number(entry, "cell", 0, 0, SCENE_MAX_SIZE);
    double cells = 0;
    for (int i = 0; i < item->pieces; i++) {
        node point = node_item(&points, (size_t)i);
        double *at = item->points[i], *before = item->points[i - (i > 0)];
        node_numbers(&point, 2, at, -SCENE_MAX_SIZE, SCENE_MAX_SIZE);
        cells += i > 0 ? cells_along(hypot(at[0] - before[0], at[1] - before[1]), item->cell) : 0;
    }
    return 2 * cells * cells_along(item->width, item->cell);
}

static double read_lathe(node *entry, part *item)
{
    node points = node_member(entry, "points");
    item->pieces = (int)node_length(&points, 2, MAX_PIECES);
    item->points = zeroed_array((size_t)item->pieces, sizeof *item->points);
    item->strips = read_integer(entry, "sides", ROUND_SIDES, 3, MAX_PIECES);
    for (int i = 0; i < item->pieces; i++) {
        node point = node_item(&points, (size_t)i);
        node_numbers(&point, 2, item->points[i], -SCENE_MAX_SIZE, SCENE_MAX_SIZE);
        if (item->points[i][0] < 0 || (i > 0 && item->points[i][0] + item->points[i - 1][0] < SCENE_MIN_SIZE))
            node_fail(&point, "a radius may not be negative, nor the line run along the axis");
    }
    return 2.0 * item->pieces * item->strips;
}

static double read_size_under(node *entry, const char *key, double limit)
{
    double size = read_size(entry, key);
    node value = node_member(entry, key);
    if (size >= limit)
        node_fail(&value, "must be under %g", limit);
    return size;
}

static double read_round_solid(node *entry, part *item)
{
    item->radius = read_size(entry, "radius");
    if (item->type == PART_GEAR) {
        item->second_radius = read_size_under(entry, "bore_radius", item->radius);
        item->height = read_size(entry, "height");
        item->pieces = read_integer(entry, "teeth", REQUIRED, 1, MAX_PIECES);
        return 32.0 * item->pieces;
    }
    item->pieces = read_integer(entry, "sides", ROUND_SIDES, 3, MAX_PIECES);
    if (item->type == PART_RING) {
        item->second_radius = read_size_under(entry, "tube_radius", item->radius);
        item->strips = read_integer(entry, "tube_sides", TUBE_SIDES, 3, MAX_PIECES);
        return 2.0 * item->pieces * item->strips;
    }
    item->second_radius = read_size(entry, "base_radius");
    item->height = read_size(entry, "height");
    item->wall = read_size_under(entry, "wall", fmin(item->height, fmin(item->radius, item->second_radius)));
    return 8.0 * item->pieces;
}

static void read_file(node *entry, part *item)
{
    item->path = read_text(entry, "path", NULL);
    item->import.up = (gm_up_axis)read_choice(entry, "up", (const char *const[]){"usual", "x", "y", "z", NULL}, 0);
    item->import.unit = read_number(entry, "unit", 1, 1e-9, 1e9);
    item->import.scale = read_number(entry, "scale", 1, 1e-9, 1e9);
}

/* Returns about how many triangles the part has. */
static double read_dimensions(node *entry, part *item)
{
    switch (item->type) {
    case PART_FLOOR:
        item->jitter = read_number(entry, "jitter", 0, 0, 1);
        return read_sizes(entry, item, 2);
    case PART_WALL:
        return read_sizes(entry, item, 2);
    case PART_STAIRS:
        item->pieces = read_integer(entry, "steps", REQUIRED, 1, MAX_PIECES);
        return read_sizes(entry, item, 3);
    case PART_HALF_PIPE:
        item->radius = read_size(entry, "radius");
        item->width = read_size(entry, "width");
        item->pieces = read_integer(entry, "segments", REQUIRED, 2, MAX_PIECES);
        item->strips = read_integer(entry, "strips", 1, 1, MAX_PIECES);
        return 2.0 * item->pieces * item->strips;
    case PART_PROFILE:
        return read_profile(entry, item);
    case PART_SPIKE:
        item->radius = read_size(entry, "radius");
        item->height = read_size(entry, "height");
        item->pieces = read_integer(entry, "sides", 4, 3, MAX_PIECES);
        return 2.0 * item->pieces;
    case PART_TERRAIN:
    case PART_BOWL:
        item->height = item->type == PART_TERRAIN ? read_size(entry, "height") : 0;
        item->width = read_size(entry, "width");
        item->cell = read_size(entry, "cell");
        return 2 * pow(cells_along(item->width, item->cell), 2);
    case PART_GLOBE:
        item->radius = read_size(entry, "radius");
        item->pieces = read_integer(entry, "cells", REQUIRED, 1, MAX_PIECES);
        return 12.0 * item->pieces * item->pieces;
    case PART_LATHE:
        return read_lathe(entry, item);
    case PART_CUP:
    case PART_RING:
    case PART_GEAR:
        return read_round_solid(entry, item);
    case PART_DEMO_LEVEL:
        return DEMO_LEVEL_TRIANGLES;
    case PART_FILE:
        read_file(entry, item);
        return 0;
    default:
        return read_sizes(entry, item, 3);
    }
}

part_list parts_read(node *object, const char *key, size_t least)
{
    node array = node_member(object, key);
    part_list parts = {.count = node_length(&array, least, SCENE_MAX_ITEMS), .has_ideal = true};
    parts.items = zeroed_array(parts.count, sizeof *parts.items);
    size_t placed = 0;
    for (size_t i = 0; i < parts.count && !node_failed(object); i++) {
        node entry = node_item(&array, i);
        part *item = &parts.items[i];
        item->type = (part_type)read_choice(&entry, "type", part_type_names, REQUIRED_CHOICE);
        double triangles = read_dimensions(&entry, item);
        item->pose = read_pose(&entry);
        item->copies = read_repeat(&entry);
        node_finish(&entry);
        parts.triangles += triangles * (double)repeat_total(item->copies);
        parts.reads_files |= item->type == PART_FILE;
        parts.has_ideal &= item->type <= PART_LAST_WITH_IDEAL;
        placed += repeat_total(item->copies);
        if (placed > SCENE_MAX_ITEMS)
            node_fail(&array, "makes more than %d parts", SCENE_MAX_ITEMS);
    }
    return parts;
}

void parts_free(part_list *parts)
{
    for (size_t i = 0; i < parts->count; i++)
        free(parts->items[i].points);
    free(parts->items);
    *parts = (part_list){0};
}

static void generate(const part *item, uint64_t seed, soup *out)
{
    const double *size = item->size;
    switch (item->type) {
    case PART_FLOOR:
        soup_add_floor(out, size[0], size[1], item->cell, item->jitter, seed);
        break;
    case PART_WALL:
        soup_add_wall(out, size[0], size[1], item->cell);
        break;
    case PART_BOX:
        soup_add_box(out, (vec3d){0, 0, 0}, VEC3D(size), item->cell);
        break;
    case PART_KERB:
        soup_add_kerb(out, size[0], size[1], size[2], item->cell);
        break;
    case PART_STAIRS:
        soup_add_stairs(out, item->pieces, size[0] / item->pieces, size[2] / item->pieces, size[1], item->cell);
        break;
    case PART_HALF_PIPE:
        soup_add_half_pipe(out, item->radius, item->width, item->pieces, item->strips);
        break;
    case PART_RAMP:
        soup_add_ramp(out, size[0], size[1], size[2], item->cell);
        break;
    case PART_PROFILE:
        soup_add_profile(out, item->points[0], (size_t)item->pieces, item->width, item->cell);
        break;
    case PART_SPIKE:
        soup_add_spike(out, item->radius, item->height, item->pieces);
        break;
    case PART_TERRAIN:
        soup_add_terrain(out, item->width, item->height, item->cell);
        break;
    case PART_BOWL:
        soup_add_bowl(out, item->width, item->cell);
        break;
    case PART_GLOBE:
        soup_add_globe(out, item->radius, item->pieces);
        break;
    case PART_LATHE:
        soup_add_lathe(out, item->points[0], (size_t)item->pieces, item->strips);
        break;
    case PART_CUP:
        soup_add_cup(out, item->second_radius, item->radius, item->height, item->wall, item->pieces);
        break;
    case PART_RING:
        soup_add_ring(out, item->radius, item->second_radius, item->pieces, item->strips);
        break;
    case PART_GEAR:
        soup_add_gear(out, item->radius, item->second_radius, item->height, item->pieces);
        break;
    default:
        soup_add_demo_level(out);
    }
}

static bool load(const part *item, const scene_file *file, soup *out, gm_error *error)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", file->directory, item->path);
    return load_mesh_file(item->path[0] == '/' ? item->path : path, &(common_options){.import = item->import}, out,
                          NULL) ||
           replay_fail(error, GM_ERROR_FILE, "%s: its mesh file \"%s\" cannot be used", file->path, item->path);
}

static rigid pose_of_copy(const part *item, size_t copy)
{
    return (rigid){vec3d_add(item->pose.position, repeat_offset(item->copies, copy)), item->pose.rotation};
}

bool parts_add_triangles(const part_list *parts, const scene_file *file, uint64_t seed, soup *out, gm_error *error)
{
    bool good = true;
    for (size_t i = 0; good && i < parts->count; i++) {
        const part *item = &parts->items[i];
        soup original = {0};
        if (item->type == PART_FILE)
            good = load(item, file, &original, error);
        else
            generate(item, seed++, &original);
        size_t copies = repeat_total(item->copies);
        if (out->triangle_count + copies * original.triangle_count > SCENE_MAX_TRIANGLES)
            good =
                replay_fail(error, GM_ERROR_LIMIT, "%s: has more than %d triangles", file->path, SCENE_MAX_TRIANGLES);
        for (size_t copy = 0; good && copy < copies; copy++) {
            soup placed = {0};
            soup_append(&placed, &original);
            soup_place(out, &placed, pose_of_copy(item, copy));
        }
        soup_free(&original);
    }
    return good;
}

static void add_plane(dSpaceID space, rigid pose, vec3d point, vec3d normal)
{
    normal = quatd_turn(pose.rotation, normal);
    dCreatePlane(space, (dReal)normal.x, (dReal)normal.y, (dReal)normal.z,
                 (dReal)vec3d_dot(normal, rigid_apply(pose, point)));
}

static void add_block(dSpaceID space, rigid pose, vec3d centre, vec3d size)
{
    dGeomID box = dCreateBox(space, (dReal)size.x, (dReal)size.y, (dReal)size.z);
    geom_set_pose(box, (rigid){rigid_apply(pose, centre), pose.rotation});
}

static void add_ideal_geoms(const part *item, rigid pose, dSpaceID space)
{
    const vec3d origin = {0, 0, 0}, size = VEC3D(item->size);
    if (item->type == PART_FLOOR || item->type == PART_KERB)
        add_plane(space, pose, origin, (vec3d){0, 0, 1});
    if (item->type == PART_WALL)
        add_plane(space, pose, origin, (vec3d){1, 0, 0});
    if (item->type == PART_BOX)
        add_block(space, pose, origin, size);
    if (item->type == PART_KERB)
        add_block(space, pose, (vec3d){size.x / 4, 0, 0}, (vec3d){size.x / 2, size.y, 2 * size.z});
    for (int i = 0; item->type == PART_STAIRS && i < item->pieces; i++) {
        double front = size.x * i / item->pieces, top = size.z * (i + 1) / item->pieces;
        add_block(space, pose, (vec3d){(front + size.x) / 2, 0, top / 2}, (vec3d){size.x - front, size.y, top});
    }
    for (int i = 0; item->type == PART_HALF_PIPE && i < item->pieces; i++) {
        double corner = M_PI * i / item->pieces - M_PI / 2, middle = corner + M_PI / 2 / item->pieces;
        add_plane(space, pose, (vec3d){item->radius * sin(corner), 0, item->radius * (1 - cos(corner))},
                  (vec3d){-sin(middle), 0, cos(middle)});
    }
}

void parts_add_ideal_geoms(const part_list *parts, dSpaceID space)
{
    for (const part *item = parts->items; item < parts->items + parts->count; item++)
        for (size_t copy = 0; copy < repeat_total(item->copies); copy++)
            add_ideal_geoms(item, pose_of_copy(item, copy), space);
}
