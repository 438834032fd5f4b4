/* Fills the drawing from the file and the current frame. */
#include "viewer.h"

/* In line widths. A contact's ball and stick also stay small beside their body, and are left out
 * once they would only darken it. */
#define BALL_RADIUS 3.0
#define SMALLEST_BALL 0.6
#define STICK_LENGTH 32.0
#define HIT_RADIUS 1.7

/* Past this many rays, each is drawn fainter. */
#define BOLD_RAYS 24.0

const load_band load_bands[LOAD_BAND_COUNT] = {{4, 0x5b8fe0},   {16, 0x4cc3d0},   {64, 0x7fd66b},
                                               {256, 0xf5e04a}, {1024, 0xff9a33}, {SIZE_MAX, 0xe5342b}};

static void add_world_and_bodies(viewer *app)
{
    for (size_t i = 0; i < app->file->tiles.count; i++)
        *LIST_ADD(app->content.worlds) =
            (item){.model = &app->figures.models[i], .place = app->file->place, .size = {1, 1, 1}};
    for (size_t i = 0; i < app->frame->body_count; i++) {
        item body = app->figures.bodies[i];
        body.place = app->frame->poses[i];
        if (body.place.position.z <= app->look.cut_height || (int)i == app->body)
            *LIST_ADD(app->content.bodies) = body;
    }
}

/* Brackets at the corners of its box. */
static void mark_chosen_body(viewer *app)
{
    const item *body = &app->figures.bodies[app->body];
    rigid pose = app->frame->poses[app->body];
    if (!body->model && body->kind == SOLID_SPHERE)
        pose.rotation = app->file->place.rotation;
    for (int corner = 0; corner < 8; corner++) {
        vec3d from = rigid_apply(pose, item_corner(body, corner));
        for (int axis = 0; axis < 3; axis++) {
            vec3d to = vec3d_mix(from, rigid_apply(pose, item_corner(body, corner ^ 1 << axis)), 0.18);
            *LIST_ADD(app->content.strokes) = (stroke){from, to, COLOUR_BODY_CELLS, 1, 1.6, 0.15};
        }
    }
}

/* Sizes markers in pixels. */
typedef struct marking {
    item_list *markers;
    vec3d eye;
    double line_width_per_metre;
} marking;

static double line_width_at(const marking *pen, vec3d point)
{
    return pen->line_width_per_metre * vec3d_distance(point, pen->eye);
}

/* Shrinks a marker towards the eye, so that it looks the same but is clear of the surface it has `sunk` into. */
static void add_marker(const marking *pen, item marker, double sunk)
{
    double share = fmax(0.5, 1 - 3 * sunk / vec3d_distance(marker.place.position, pen->eye));
    marker.place.position = vec3d_mix(pen->eye, marker.place.position, share);
    marker.size = vec3d_scale(marker.size, share);
    *LIST_ADD(*pen->markers) = marker;
}

static item ball_at(vec3d centre, double radius, rgb colour)
{
    return (item){.kind = SOLID_SPHERE, .place = {centre, QUATD_IDENTITY}, .size = {radius, radius, radius}, colour};
}

static item stick_from(vec3d start, vec3d direction, double length, double radius)
{
    vec3d axis = direction.x == 0 && direction.y == 0 ? (vec3d){1, 0, 0} : (vec3d){-direction.y, direction.x, 0};
    rigid place = {vec3d_step(start, direction, length / 2),
                   quatd_about(axis, atan2(hypot(direction.x, direction.y), direction.z))};
    return (item){.kind = SOLID_CAPSULE, .place = place, .size = {radius, radius, length / 2 + radius}, COLOUR_NORMAL};
}

static void add_contacts(const viewer *app, const marking *pen)
{
    for (size_t i = 0; i < app->frame->contact_count; i++) {
        const scene_contact *contact = &app->frame->contacts[i];
        double line = line_width_at(pen, contact->point), reach = item_reach(&app->figures.bodies[contact->body]);
        double radius = fmin(BALL_RADIUS * line, 0.15 * reach), length = fmin(STICK_LENGTH * line, reach);
        if (contact->point.z > app->look.cut_height || radius < SMALLEST_BALL * line)
            continue;
        double sunk = radius + contact->depth;
        add_marker(pen, ball_at(contact->point, radius, COLOUR_CONTACT), sunk);
        add_marker(pen, stick_from(contact->point, vec3d_unit(contact->normal), length, 0.3 * radius), sunk);
    }
}

static void add_rays(viewer *app, const marking *pen)
{
    double opacity = fmax(0.04, fmin(1, sqrt(BOLD_RAYS / (double)app->frame->ray_count)));
    for (size_t i = 0; i < app->frame->ray_count; i++) {
        const scene_ray *ray = &app->frame->rays[i];
        rgb colour = ray->hit ? COLOUR_RAY_HIT : COLOUR_RAY_MISS;
        *LIST_ADD(app->content.strokes) = (stroke){ray->origin, ray->end, colour, opacity, 0.8, 0.12};
        double radius = HIT_RADIUS * line_width_at(pen, ray->end);
        if (ray->hit && ray->end.z <= app->look.cut_height)
            add_marker(pen, ball_at(ray->end, radius, colour), radius);
    }
}

static void add_cells(viewer *app)
{
    document *file = app->file;
    document_list_cells(file);
    for (const tile *part = file->tiles.items; part < file->tiles.items + file->tiles.count; part++) {
        double half = part->info.cell_size / 2;
        for (const occupied_cell *cell = part->cells.items; cell < part->cells.items + part->cells.count; cell++) {
            const load_band *load = load_bands;
            while (cell->faces > load->most_faces)
                load++;
            vec3d centre = document_grid_point(file, part, vec3d_add(VEC3D(cell->index), (vec3d){0.5, 0.5, 0.5}));
            if (centre.z - half <= app->look.cut_height)
                *LIST_ADD(app->content.cells) = (item){
                    .kind = SOLID_BOX, .place = {centre, file->place.rotation}, {half, half, half}, load->colour};
        }
    }
}

static void add_picked_face(viewer *app, const marking *pen)
{
    const tile *part = &app->file->tiles.items[app->picked.tile];
    patch face = {.colour = COLOUR_PICKED, .hidden = 0.3};
    gm_edge_info edges[3];
    if (!document_face(app->file, part, app->picked.hit.triangle, face.corners) ||
        !gm_mesh_get_edges(part->mesh, app->picked.hit.triangle, edges))
        return;
    *LIST_ADD(app->content.patches) = face;
    vec3d point = VEC3D(app->picked.hit.point);
    double radius = BALL_RADIUS * line_width_at(pen, point);
    add_marker(pen, ball_at(point, radius, COLOUR_BODY_CELLS), radius);
    for (int i = 0; i < 3; i++)
        *LIST_ADD(app->content.strokes) =
            (stroke){face.corners[i], face.corners[(i + 1) % 3], edge_style_of(edges[i])->colour, 1, 2.4, 0.35};
}

void add_layers(viewer *app)
{
    marking pen = {&app->content.markers, camera_pose(&app->view).position,
                   app->look.line_width / camera_focal_length(&app->view)};
    add_world_and_bodies(app);
    if (app->layers[LAYER_CONTACTS])
        add_contacts(app, &pen);
    if (app->layers[LAYER_RAYS])
        add_rays(app, &pen);
    if (app->layers[LAYER_CELLS])
        add_cells(app);
    if (app->layers[LAYER_STAGES] && app->body >= 0)
        add_stages(app);
    if (app->body >= 0)
        mark_chosen_body(app);
    if (app->picked.tile >= 0)
        add_picked_face(app, &pen);
}
