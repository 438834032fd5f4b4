#include "replay/setup_bodies.h"

#include "common/memory.h"
#include "replay/measure.h"
#include "replay/part.h"

#define MAX_SPEED 1e4
#define MAX_FORCE 1e9
#define RADIANS_PER_DEGREE (M_PI / 180)
enum { MAX_PRISM_SIDES = 256 };

const char *const summary_names[] = {"all", "last", "peak", "mean", "rms", NULL};

static void read_shape(node *entry, body_group *group)
{
    node shape = node_member(entry, "shape");
    body_def *def = &group->shape;
    group->rotation = QUATD_IDENTITY;
    if (!json_is_object(shape.json)) {
        const stock_shape *stock = &stock_shapes[node_choice(&shape, stock_shape_names, REQUIRED_CHOICE)];
        *def = stock->def;
        group->rotation = stock_shape_posture(stock);
        group->upright = stock->upright;
        return;
    }
    def->kind = (body_kind)read_choice(&shape, "type", body_kind_names, REQUIRED_CHOICE);
    if (def->kind == BODY_MESH) {
        group->parts = parts_read(&shape, "parts", 1);
        group->as_gridmesh = read_choice(&shape, "geom", (const char *const[]){"trimesh", "gridmesh", NULL}, 0) == 1;
    } else if (def->kind == BODY_BOX || def->kind == BODY_HULL || def->kind == BODY_MESH_BOX) {
        node size = node_member(&shape, "size");
        double sides[3];
        node_numbers(&size, 3, sides, SCENE_MIN_SIZE, SCENE_MAX_SIZE);
        def->size = VEC3D(sides);
    } else {
        def->radius = read_size(&shape, "radius");
        def->length = def->kind == BODY_SPHERE ? 0 : read_size(&shape, "length");
        def->sides = def->kind == BODY_PRISM ? read_integer(&shape, "sides", 8, 3, MAX_PRISM_SIDES) : 0;
    }
    node_finish(&shape);
}

/* A number, or [low, high]. */
static span node_span(const node *value, double limit, double unit)
{
    double ends[2];
    if (json_is_array(value->json))
        node_numbers(value, 2, ends, -limit, limit);
    else
        ends[0] = ends[1] = node_number(value, 0, -limit, limit);
    return (span){ends[0] * unit, ends[1] * unit};
}

static span read_angle(node *entry, const char *key)
{
    node value = node_member(entry, key);
    return node_span(&value, 360, RADIANS_PER_DEGREE);
}

static void read_spans(node *entry, const char *key, double limit, span out[3])
{
    node array = node_member(entry, key);
    for (size_t axis = 0; array.json && axis < node_length(&array, 3, 3); axis++) {
        node value = node_item(&array, axis);
        out[axis] = node_span(&value, limit, 1);
    }
}

static void read_group(node *entry, body_group *group)
{
    static const char *const lowest_keys[] = {"lowest_x", "lowest_y", "lowest_z"};
    group->name = read_text(entry, "name", "");
    read_shape(entry, group);
    group->mass = read_number(entry, "mass", 10, 1e-6, 1e9);
    read_spans(entry, "position", SCENE_MAX_DISTANCE, group->position);
    for (int axis = 0; axis < 3; axis++) {
        node lowest = node_member(entry, lowest_keys[axis]);
        group->lowest[axis] = lowest.json ? node_span(&lowest, SCENE_MAX_DISTANCE, 1) : (span){NAN, NAN};
    }
    group->rotation = quatd_then(group->rotation, read_rotation(entry));
    group->yaw = read_angle(entry, "yaw");
    group->heading = read_angle(entry, "heading");
    group->tumbled = read_flag(entry, "tumbled", false);
    read_spans(entry, "velocity", MAX_SPEED, group->velocity);
    read_spans(entry, "spin", MAX_SPEED, group->spin);
    group->rolls = read_flag(entry, "rolls", false);
    group->force = read_vec3d(entry, "force", (vec3d){0, 0, 0}, MAX_FORCE);
    group->upright = read_flag(entry, "upright", group->upright);
    group->collides = read_flag(entry, "collides", true);
    group->copies = read_repeat(entry);
    node_finish(entry);
}

/* `names` gets the number of each named group. */
static void read_groups(node *root, scene_setup *setup, json_t *names)
{
    node array = node_member(root, "bodies");
    setup->group_count = node_length(&array, 0, SCENE_MAX_ITEMS);
    setup->groups = zeroed_array(setup->group_count, sizeof *setup->groups);
    for (size_t i = 0; i < setup->group_count && !node_failed(root); i++) {
        node entry = node_item(&array, i);
        body_group *group = &setup->groups[i];
        read_group(&entry, group);
        if (*group->name && json_object_get(names, group->name))
            node_fail(&entry, "another body is named \"%.40s\" too", group->name);
        json_object_set_new(names, group->name, json_integer((json_int_t)i));
        group->first_body = setup->body_count;
        setup->body_count += repeat_total(group->copies);
        setup->triangles += group->parts.triangles;
        setup->reads_files |= group->parts.reads_files;
        if (setup->body_count > SCENE_MAX_ITEMS)
            node_fail(&array, "makes more than %d bodies", SCENE_MAX_ITEMS);
    }
}

/* NULL if the key is absent. */
static const body_group *read_group_name(node *entry, const char *key, const scene_setup *setup, const json_t *names)
{
    const char *name = read_text(entry, key, "");
    node value = node_member(entry, key);
    const json_t *number = *name ? json_object_get(names, name) : NULL;
    if (value.json && !number)
        node_fail(&value, "no body is named \"%.40s\"", name);
    return number ? &setup->groups[json_integer_value(number)] : NULL;
}

static int read_body_name(node *entry, const char *key, const scene_setup *setup, const json_t *names)
{
    const body_group *group = read_group_name(entry, key, setup, names);
    if (group && repeat_total(group->copies) > 1)
        node_fail(entry, "needs one body, but \"%.40s\" has copies", group->name);
    return group ? (int)group->first_body : -1;
}

static vec3d read_direction(node *entry, const char *key)
{
    vec3d direction = read_vec3d(entry, key, (vec3d){0, 0, 0}, SCENE_MAX_DISTANCE);
    node value = node_member(entry, key);
    if (vec3d_length(direction) < 1e-9)
        node_fail(&value, "expected three numbers that are not all zero");
    return vec3d_unit(direction);
}

static void read_joint(node *entry, joint_setup *joint, const scene_setup *setup, const json_t *names)
{
    static const char *const kinds[] = {"hinge", "slider", "ball", "fixed", NULL};
    joint->kind = (joint_kind)read_choice(entry, "type", kinds, REQUIRED_CHOICE);
    read_text(entry, "body", NULL);
    joint->body = read_body_name(entry, "body", setup, names);
    joint->other = read_body_name(entry, "to", setup, names);
    if (joint->body == joint->other)
        node_fail(entry, "joins a body to itself");
    if (joint->kind == JOINT_HINGE || joint->kind == JOINT_BALL)
        joint->anchor = read_vec3d(entry, "anchor", joint->anchor, SCENE_MAX_SIZE);
    if (joint->kind == JOINT_HINGE || joint->kind == JOINT_SLIDER) {
        joint->axis = read_direction(entry, "axis");
        joint->motor_speed = read_number(entry, "motor_speed", 0, -MAX_SPEED, MAX_SPEED);
        joint->motor_force = read_number(entry, "motor_force", joint->motor_speed != 0 ? REQUIRED : 0, 0, MAX_FORCE);
    }
    node_finish(entry);
}

static void read_ray(node *entry, ray_setup *ray, const scene_setup *setup, const json_t *names)
{
    ray->body = read_body_name(entry, "body", setup, names);
    ray->origin = read_vec3d(entry, "origin", ray->origin, SCENE_MAX_DISTANCE);
    ray->direction = read_direction(entry, "direction");
    ray->length = read_size(entry, "length");
    node_finish(entry);
}

static int read_step(node *entry, const char *key, int fallback, const scene_setup *setup)
{
    double rate = setup->solver.rate,
           seconds = read_number(entry, key, fallback / rate, 0, (setup->steps + 0.499) / rate);
    return (int)lround(seconds * rate);
}

static void read_expectation(node *entry, expectation *rule, const scene_setup *setup, const json_t *names)
{
    rule->measure = read_measure(entry);
    const body_group *group = rule->measure->of_rays ? NULL : read_group_name(entry, "body", setup, names);
    rule->first_body = group ? group->first_body : 0;
    rule->body_count = group                    ? repeat_total(group->copies)
                       : rule->measure->of_rays ? setup->ray_count > 0
                                                : setup->body_count;
    rule->take = (summary)read_choice(entry, "take", summary_names, TAKE_ALL);
    rule->first_step = read_step(entry, "from", 0, setup);
    rule->last_step = read_step(entry, "until", setup->steps, setup);
    rule->min = read_number(entry, "min", -INFINITY, -1e30, 1e30);
    rule->max = read_number(entry, "max", INFINITY, -1e30, 1e30);
    rule->near_ideal = read_number(entry, "near_ideal", INFINITY, 0, 1e30);
    node_finish(entry);

    const world_setup *world = &setup->world;
    if (isinf(rule->min) && isinf(rule->max) && isinf(rule->near_ideal))
        node_fail(entry, "needs a limit: \"min\", \"max\" or \"near_ideal\"");
    if (rule->first_step > rule->last_step)
        node_fail(entry, "\"from\" is after \"until\"");
    if (rule->body_count == 0)
        node_fail(entry, "the scene has no %s to measure", rule->measure->of_rays ? "rays" : "bodies");
    if (isfinite(rule->near_ideal) && rule->take == TAKE_ALL)
        node_fail(entry, "\"near_ideal\" needs one number from each run, so \"take\" must be last, peak, mean or rms");
    if (expectation_needs_ideal(rule) && !world_ideal(world)->has_ideal)
        node_fail(entry, "needs ideal geoms, but not every part of the world has them; give the world \"ideal\" parts");
}

void read_bodies_and_their_uses(node *root, scene_setup *setup)
{
    json_t *names = or_exit(json_object());
    read_groups(root, setup, names);
    node joints = node_member(root, "joints"), rays = node_member(root, "rays"), rules = node_member(root, "expect");
    setup->joint_count = node_length(&joints, 0, SCENE_MAX_ITEMS);
    setup->ray_count = node_length(&rays, 0, SCENE_MAX_ITEMS);
    setup->expectation_count = node_length(&rules, 0, SETUP_MAX_EXPECTATIONS);
    setup->joints = zeroed_array(setup->joint_count, sizeof *setup->joints);
    setup->rays = zeroed_array(setup->ray_count, sizeof *setup->rays);
    setup->expectations = zeroed_array(setup->expectation_count, sizeof *setup->expectations);
    for (size_t i = 0; i < setup->joint_count && !node_failed(root); i++) {
        node entry = node_item(&joints, i);
        read_joint(&entry, &setup->joints[i], setup, names);
    }
    for (size_t i = 0; i < setup->ray_count && !node_failed(root); i++) {
        node entry = node_item(&rays, i);
        read_ray(&entry, &setup->rays[i], setup, names);
    }
    for (size_t i = 0; i < setup->expectation_count && !node_failed(root); i++) {
        node entry = node_item(&rules, i);
        read_expectation(&entry, &setup->expectations[i], setup, names);
    }
    json_decref(names);
}
