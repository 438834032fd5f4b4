#include "replay/measure.h"

static rigid pose_of(const probe *at) { return simulation_frame(at->sim)->poses[at->body]; }
static const body_motion *motion_of(const probe *at) { return simulation_motion(at->sim, at->body); }

static double coordinate(const probe *at, int axis)
{
    vec3d position = pose_of(at).position;
    return axis == 0 ? position.x : axis == 1 ? position.y : position.z;
}

static double lowest(const probe *at, int axis)
{
    return body_shape_lowest(at->stage->bodies[at->body].shape, pose_of(at), axis);
}

enum { SPEED, SPIN, VERTICAL_SPEED, VERTICAL_ACCELERATION, DEFLECTION, ENERGY_GAIN, DRIFT };

static double motion(const probe *at, int which)
{
    const body_motion *now = motion_of(at);
    switch (which) {
    case SPEED:
        return vec3d_length(now->velocity);
    case SPIN:
        return vec3d_length(now->spin);
    case VERTICAL_SPEED:
        return fabs(now->velocity.z);
    case VERTICAL_ACCELERATION:
        return fabs(now->acceleration.z);
    case DEFLECTION:
        return hypot(now->velocity.x - now->launch_velocity.x, now->velocity.y - now->launch_velocity.y);
    case ENERGY_GAIN:
        return now->energy - now->launch_energy;
    default:
        return fabs(vec3d_cross(now->forward, vec3d_sub(pose_of(at).position, now->start)).z);
    }
}

enum { CONTACTS, AIRBORNE, DEPTH, NORMAL_TILT };

static double touch(const probe *at, int which)
{
    const scene_contact *contacts;
    size_t count = frame_world_contacts(simulation_frame(at->sim), at->body, &contacts);
    double greatest = 0;
    for (size_t i = 0; i < count && which >= DEPTH; i++) {
        vec3d normal = contacts[i].normal;
        greatest = fmax(greatest,
                        which == DEPTH ? contacts[i].depth : atan2(hypot(normal.x, normal.y), normal.z) * 180 / M_PI);
    }
    return which == CONTACTS ? (double)count : which == AIRBORNE ? count == 0 : greatest;
}

static double depth_in_bodies(const probe *at, int which)
{
    (void)which;
    const scene_frame *frame = simulation_frame(at->sim);
    double greatest = 0;
    for (const scene_contact *contact = frame->contacts; contact < frame->contacts + frame->contact_count; contact++)
        if (contact->other >= 0 && (contact->body == (int)at->body || contact->other == (int)at->body))
            greatest = fmax(greatest, contact->depth);
    return greatest;
}

enum { CROSSINGS, MESSAGES };

static double mishaps(const probe *at, int which)
{
    if (which == MESSAGES)
        return simulation_messages(at->sim);
    return simulation_face_between(at->sim, motion_of(at)->previous_position, pose_of(at).position);
}

enum { POSITION, VELOCITY };

static double off_ideal(const probe *at, int which)
{
    probe twin = {at->stage, at->ideal, NULL, at->body};
    return which == POSITION ? vec3d_distance(pose_of(at).position, pose_of(&twin).position)
                             : vec3d_distance(motion_of(at)->velocity, motion_of(&twin)->velocity);
}

enum { RAY_MISSES, RAY_ERROR };

static double rays(const probe *at, int which)
{
    const scene_frame *frame = simulation_frame(at->sim);
    double result = 0;
    for (size_t i = 0; i < frame->ray_count; i++)
        if (which == RAY_MISSES)
            result += !frame->rays[i].hit;
        else
            result = fmax(result, vec3d_distance(frame->rays[i].end, simulation_frame(at->ideal)->rays[i].end));
    return result;
}

static const measure measures[] = {
    {.name = "x", coordinate, 0},
    {.name = "y", coordinate, 1},
    {.name = "z", coordinate, 2},
    {.name = "lowest_x", lowest, 0},
    {.name = "lowest_y", lowest, 1},
    {.name = "lowest_z", lowest, 2},
    {.name = "speed", motion, SPEED},
    {.name = "spin", motion, SPIN},
    {.name = "vertical_speed", motion, VERTICAL_SPEED},
    {.name = "vertical_acceleration", motion, VERTICAL_ACCELERATION},
    {.name = "deflection", motion, DEFLECTION},
    {.name = "drift", motion, DRIFT},
    {.name = "energy_gain", motion, ENERGY_GAIN},
    {.name = "contacts", touch, CONTACTS},
    {.name = "airborne", touch, AIRBORNE},
    {.name = "depth", touch, DEPTH},
    {.name = "normal_tilt", touch, NORMAL_TILT},
    {.name = "body_depth", depth_in_bodies, 0},
    {.name = "crossings", mishaps, CROSSINGS},
    {.name = "messages", mishaps, MESSAGES},
    {.name = "ray_misses", rays, RAY_MISSES, .of_rays = true},
    {.name = "ideal_distance", off_ideal, POSITION, .needs_ideal = true},
    {.name = "ideal_velocity", off_ideal, VELOCITY, .needs_ideal = true},
    {.name = "ideal_ray_distance", rays, RAY_ERROR, .needs_ideal = true, .of_rays = true},
};

const measure *read_measure(node *entry)
{
    enum { COUNT = sizeof measures / sizeof *measures };
    const char *names[COUNT + 1] = {0};
    for (size_t i = 0; i < COUNT; i++)
        names[i] = measures[i].name;
    return &measures[read_choice(entry, "measure", names, REQUIRED_CHOICE)];
}
