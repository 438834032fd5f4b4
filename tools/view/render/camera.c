#include "camera.h"

/* In degrees, across the picture's shorter side. */
#define FIELD_OF_VIEW 35.0

/* The share of the picture that camera_fit fills. */
#define FILL 0.9

rigid camera_pose(const camera *view)
{
    quatd tilt = quatd_about((vec3d){1, 0, 0}, (90 - view->elevation) * M_PI / 180);
    quatd turn = quatd_then(tilt, quatd_about((vec3d){0, 0, 1}, (90 + view->azimuth) * M_PI / 180));
    return (rigid){rigid_apply((rigid){view->target, turn}, (vec3d){0, 0, view->distance}), turn};
}

double camera_focal_length(const camera *view)
{
    return fmin(view->width, view->height) / (2 * tan(FIELD_OF_VIEW / 2 * M_PI / 180));
}

vec3d camera_ray(const camera *view, double x, double y)
{
    double focal = camera_focal_length(view);
    vec3d local = {(x - view->width / 2.0) / focal, (view->height / 2.0 - y) / focal, -1};
    return quatd_turn(camera_pose(view).rotation, local);
}

void camera_orbit(camera *view, double azimuth, double elevation)
{
    view->azimuth = remainder(view->azimuth + azimuth, 360);
    view->elevation = fmax(-90, fmin(90, view->elevation + elevation));
}

void camera_pan(camera *view, double x, double y)
{
    double pixel = view->distance / camera_focal_length(view);
    view->target = rigid_apply((rigid){view->target, camera_pose(view).rotation}, (vec3d){-x * pixel, y * pixel, 0});
}

void camera_zoom(camera *view, vec3d anchor, double factor)
{
    /* Any closer and the eye could not be told from the target; any farther and floats overflow. */
    double distance = view->distance * factor;
    if (distance < 1e-12 * vec3d_length(view->target) || distance < 1e-30 || distance > 1e30)
        return;
    view->target = vec3d_mix(anchor, view->target, factor);
    view->distance = distance;
}

camera_fit camera_fit_start(const camera *view, vec3d first_point)
{
    camera_fit fit = {.eye = {first_point, camera_pose(view).rotation}};
    for (int i = 0; i < FIT_WIDTHS; i++) {
        double share = FILL * (FIT_WIDTHS - i) / FIT_WIDTHS / (2 * camera_focal_length(view));
        fit.sides[0][i].slope = share * view->width;
        fit.sides[1][i].slope = share * view->height;
    }
    return fit;
}

static double least(double a, double b) { return a < b ? a : b; }
static double most(double a, double b) { return a > b ? a : b; }

void camera_fit_add(camera_fit *fit, vec3d point)
{
    vec3d local = rigid_to_local(fit->eye, point);
    for (int axis = 0; axis < 2; axis++) {
        double across = axis == 0 ? local.x : local.y;
        for (fit_sides *sides = fit->sides[axis]; sides < fit->sides[axis] + FIT_WIDTHS; sides++) {
            sides->low = least(sides->low, across - sides->slope * local.z);
            sides->high = most(sides->high, across + sides->slope * local.z);
        }
    }
    fit->nearest = most(fit->nearest, local.z);
    fit->farthest = least(fit->farthest, local.z);
}

static double meeting_depth(const fit_sides *sides) { return (sides->high - sides->low) / (2 * sides->slope); }

static double centre_seen_from(const fit_sides sides[FIT_WIDTHS], double back)
{
    int narrowest = 0;
    while (narrowest + 1 < FIT_WIDTHS && meeting_depth(&sides[narrowest + 1]) <= back)
        narrowest++;
    return (sides[narrowest].low + sides[narrowest].high) / 2;
}

void camera_fit_finish(const camera_fit *fit, camera *view)
{
    double back = most(meeting_depth(fit->sides[0]), meeting_depth(fit->sides[1]));
    back = most(back, fit->nearest + 0.1 * (fit->nearest - fit->farthest));
    double middle = (fit->nearest + fit->farthest) / 2;
    vec3d target = {centre_seen_from(fit->sides[0], back), centre_seen_from(fit->sides[1], back), middle};
    view->target = rigid_apply(fit->eye, target);
    view->distance = back > middle ? back - middle : 1;
}
