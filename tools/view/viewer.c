#include "viewer.h"

#include "panels.h"

/* How far from a followed body the camera goes, in that body's radii. */
#define FOLLOW_DISTANCE 9

static void place_camera(viewer *app, const view_options *options)
{
    const camera *given = &options->view;
    if (options->camera_numbers == 0) {
        /* Seen from the side, a long world makes better use of a wide picture. */
        vec3d half = quatd_turn(app->file->place.rotation, app->figures.models[0].half_size);
        app->view.azimuth = fabs(half.y) > 1.2 * fabs(half.x) ? -28 : -62;
        app->view.elevation = 36;
    }
    frame_first_view(app);
    app->look.hide_back_faces =
        options->backs == BACK_FACES_AUTO ? looks_at_an_interior(app) : options->backs == BACK_FACES_HIDE;
    if (options->camera_numbers == 0 && app->look.hide_back_faces) {
        app->view.elevation = 56;
        frame_first_view(app);
    }
    if (options->camera_numbers == 6)
        app->view.target = given->target;
    if (options->follow)
        viewer_follow(app);
    if (options->camera_numbers >= 3)
        app->view.distance = given->distance;
    app->first_view = app->view;
}

static bool go_to_first_step(viewer *app, int step)
{
    app->wanted_step = step;
    viewer_seek(app, INFINITY);
    const timeline *line = document_timeline(app->file);
    if (step > line->last_step)
        warnx("%s has no step %d; the run %s at step %d", app->file->path, step,
              line->sim && simulation_blew_up(line->sim) ? "blows up" : "ends", line->last_step);
    return step <= line->last_step;
}

bool viewer_open(viewer *app, document *file, const view_options *options)
{
    static const scene_frame no_frame;
    size_t body_count = file->stage.setup.body_count;
    *app = (viewer){.file = file,
                    .figures = figures_build(file),
                    .view = options->view,
                    .look = {.line_drawing = options->line_drawing,
                             .cut_height = options->cut_height,
                             .line_width = options->line_width},
                    .frame = &no_frame,
                    .body = body_count == 1 && options->body == NOT_GIVEN ? 0 : options->body,
                    .picked.tile = -1,
                    .shows_text = !options->no_text,
                    .prints_stats = options->stats,
                    .speed = 1,
                    .text_scale = 1};
    for (int i = 0; i < LAYER_COUNT; i++)
        app->layers[i] = options->layers[i];
    renderer_open(&app->gpu);
    if (app->body >= (int)body_count) {
        warnx("%s has no body %d; it has %zu, counted from 0", file->path, app->body, body_count);
        return false;
    }
    measure_heights(app);
    viewer_seek(app, 0);
    place_camera(app, options);
    if (options->step != NOT_GIVEN && !go_to_first_step(app, options->step))
        return false;
    if (options->picks) {
        viewer_draw(app);
        viewer_click(app, options->pick[0] + 0.5, options->pick[1] + 0.5);
    }
    return true;
}

void viewer_close(viewer *app)
{
    drawing_free(&app->content);
    figures_free(&app->figures);
    renderer_close(&app->gpu);
}

void viewer_draw(viewer *app)
{
    if (app->following)
        app->view.target = app->frame->poses[app->body].position;
    app->look.edge_classes = app->layers[LAYER_EDGES];
    drawing_clear(&app->content);
    add_layers(app);
    renderer_draw(&app->gpu, &app->content, &app->view, &app->look);
    if (app->shows_text || app->shows_keys)
        draw_panels(app);
    if (app->prints_stats)
        printf("step %d: %zu bodies, %zu contacts, %d draw calls\n", app->frame->step, app->content.bodies.count,
               app->frame->contact_count, app->gpu.batch.draw_calls);
}

bool viewer_seek(viewer *app, double seconds)
{
    if (!document_has_steps(app->file))
        return true;
    timeline *line = document_timeline(app->file);
    int step = (int)app->wanted_step;
    app->frame = timeline_seek(line, step, seconds);
    return !line->sim || app->frame->step >= step || app->frame->step >= line->last_step;
}

gm_ray viewer_ray(const viewer *app, double x, double y)
{
    vec3d eye = camera_pose(&app->view).position, way = camera_ray(&app->view, x, y);
    double start = CAMERA_NEAR * app->view.distance, end = INFINITY, above = eye.z - app->look.cut_height;
    if (way.z < 0)
        start = fmax(start, -above / way.z);
    else if (way.z > 0 || above > 0)
        end = -above / way.z;
    vec3d origin = vec3d_step(eye, way, start);
    return (gm_ray){{(dReal)origin.x, (dReal)origin.y, (dReal)origin.z},
                    {(dReal)way.x, (dReal)way.y, (dReal)way.z},
                    (dReal)(fmax(end - start, 0) * vec3d_length(way)),
                    app->look.hide_back_faces};
}

void viewer_click(viewer *app, double x, double y)
{
    uint32_t id = renderer_probe(&app->gpu, x, y).id;
    if (id)
        app->body = (int)id - 1;
    app->picked.tile = id ? -1 : document_cast(app->file, viewer_ray(app, x, y), &app->picked.hit);
}

void viewer_follow(viewer *app)
{
    if (app->frame->body_count == 0)
        return;
    if (app->body < 0)
        app->body = 0;
    app->following = true;
    app->view.distance = fmin(app->view.distance, FOLLOW_DISTANCE * item_reach(&app->figures.bodies[app->body]));
}
