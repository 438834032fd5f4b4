/* Chooses what the camera shows. */
#include "viewer.h"

enum { MOST_SAMPLES = 4096, FEWEST_SAMPLES = 100 };

typedef struct ball {
    vec3d centre;
    double radius;
} ball;

static const ball everywhere = {.radius = INFINITY};

typedef struct framing {
    const camera *view;
    ball within;
    camera_fit fit;
    size_t count;
} framing;

typedef void corner_visit(void *context, vec3d corner);

/* Visits the corners of about one face in `stride`. */
static void visit_corners(const document *file, size_t stride, corner_visit *visit, void *context)
{
    for (const tile *part = file->tiles.items; part < file->tiles.items + file->tiles.count; part++) {
        for (size_t triangle = 0; triangle < part->info.input_triangles; triangle += stride) {
            vec3d corners[3];
            if (document_face(file, part, (int)triangle, corners))
                for (int i = 0; i < 3; i++)
                    visit(context, corners[i]);
        }
    }
}

static void include_point(void *context, vec3d point)
{
    framing *shot = context;
    if (vec3d_distance(point, shot->within.centre) > shot->within.radius)
        return;
    if (shot->count++ == 0)
        shot->fit = camera_fit_start(shot->view, point);
    camera_fit_add(&shot->fit, point);
}

/* The bodies, each with `margin` times its radius around it. */
static void include_bodies(framing *shot, const viewer *app, double margin)
{
    shot->within = everywhere;
    for (size_t body = 0; body < app->frame->body_count; body++) {
        double reach = margin * item_reach(&app->figures.bodies[body]);
        for (int i = 0; i < 6; i++) {
            vec3d axis = {i / 2 == 0, i / 2 == 1, i / 2 == 2};
            include_point(shot, vec3d_step(app->frame->poses[body].position, axis, i % 2 ? reach : -reach));
        }
    }
}

static camera framed(const viewer *app, const ball *world_within, double body_margin)
{
    camera view = app->view;
    framing shot = {.view = &view};
    if (world_within) {
        shot.within = *world_within;
        visit_corners(app->file, 1, include_point, &shot);
    }
    include_bodies(&shot, app, body_margin);
    if (shot.count)
        camera_fit_finish(&shot.fit, &view);
    return view;
}

typedef LIST(vec3d) point_list;

static void collect_point(void *points, vec3d point) { *LIST_ADD(*(point_list *)points) = point; }

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sorts `values`. */
static double quantile(double *values, size_t count, double share)
{
    qsort(values, count, sizeof *values, ascending);
    return values[(size_t)(share * (double)(count - 1))];
}

/* Where nearly all the faces are. */
static ball find_detail(const document *file)
{
    point_list points = {0};
    visit_corners(file, file->face_count / MOST_SAMPLES + 1, collect_point, &points);
    ball detail = everywhere;
    if (points.count >= FEWEST_SAMPLES) {
        double *values = zeroed_array(points.count, sizeof *values), median[3];
        for (int axis = 0; axis < 3; axis++) {
            for (size_t i = 0; i < points.count; i++)
                values[i] = vec3d_dot(points.items[i], (vec3d){axis == 0, axis == 1, axis == 2});
            median[axis] = quantile(values, points.count, 0.5);
        }
        for (size_t i = 0; i < points.count; i++)
            values[i] = vec3d_distance(points.items[i], VEC3D(median));
        detail = (ball){VEC3D(median), 1.5 * quantile(values, points.count, 0.95)};
        free(values);
    }
    free(points.items);
    return detail;
}

void frame_everything(viewer *app) { app->view = framed(app, &everywhere, 1); }

void frame_first_view(viewer *app)
{
    enum { BODY_MARGIN = 12, MUCH_CLOSER = 4 };
    frame_everything(app);
    ball detail = find_detail(app->file);
    camera closer[] = {framed(app, &detail, 1), framed(app, NULL, BODY_MARGIN)};
    for (int i = 0; i < 2; i++)
        if (closer[i].distance * MUCH_CLOSER < app->view.distance)
            app->view = closer[i];
}

static void widen_heights(void *context, vec3d corner)
{
    viewer *app = context;
    app->look.lowest = fmin(app->look.lowest, corner.z);
    app->look.highest = fmax(app->look.highest, corner.z);
}

void measure_heights(viewer *app)
{
    app->look.lowest = INFINITY;
    app->look.highest = -INFINITY;
    visit_corners(app->file, 1, widen_heights, app);
}

bool looks_at_an_interior(const viewer *app)
{
    enum { ACROSS = 24 };
    int hits = 0, fronts_behind_backs = 0;
    for (int row = 1; row < ACROSS; row++) {
        for (int column = 1; column < ACROSS; column++) {
            gm_ray ray =
                viewer_ray(app, app->view.width * column / (double)ACROSS, app->view.height * row / (double)ACROSS);
            gm_ray_hit hit;
            if (document_cast(app->file, ray, &hit) < 0)
                continue;
            hits++;
            ray.cull_back_faces = true;
            fronts_behind_backs += hit.back && document_cast(app->file, ray, &hit) >= 0;
        }
    }
    return fronts_behind_backs > 0.6 * hits;
}
