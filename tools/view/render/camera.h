/* A camera that orbits a target, with z up. */
#ifndef VIEW_RENDER_CAMERA_H
#define VIEW_RENDER_CAMERA_H

#include "common/vec3d.h"

/* The near plane, as a share of the distance to the target. There is no far plane. */
#define CAMERA_NEAR 0.01

typedef struct camera {
    vec3d target;
    double azimuth;   /* of the eye, in degrees from +x towards +y */
    double elevation; /* of the eye, in degrees above the target */
    double distance;
    int width, height; /* of the picture, in pixels */
} camera;

/* The eye, with x to the right, y up and z backwards. */
rigid camera_pose(const camera *view);

/* How many pixels something covers that is as large as it is far away. */
double camera_focal_length(const camera *view);

/* The way from the eye through a place in the picture, given in pixels from the top left. Its depth is 1. */
vec3d camera_ray(const camera *view, double x, double y);

void camera_orbit(camera *view, double azimuth, double elevation);

/* Moves what is at the target's depth by so many pixels to the right and down. */
void camera_pan(camera *view, double x, double y);

/* Scales the distance from the eye to `anchor`, which keeps its place in the picture. */
void camera_zoom(camera *view, vec3d anchor, double factor);

/* Moves the camera, without turning it, until some points fill the picture. Each side of the view is pushed
 * up to the points, and the eye goes where opposite sides meet. Narrower views are tried too, to centre
 * the points in the direction that has room to spare. */
enum { FIT_WIDTHS = 8 };

typedef struct fit_sides {
    double slope, low, high;
} fit_sides;

typedef struct camera_fit {
    rigid eye;
    fit_sides sides[2][FIT_WIDTHS]; /* across and up; the widest is first */
    double nearest, farthest;
} camera_fit;

camera_fit camera_fit_start(const camera *view, vec3d first_point);
void camera_fit_add(camera_fit *fit, vec3d point);
void camera_fit_finish(const camera_fit *fit, camera *view);

/* Subtracts first, which loses less than applying the inverse does far from the origin. */
static inline vec3d rigid_to_local(rigid pose, vec3d point)
{
    return quatd_turn(quatd_inverse(pose.rotation), vec3d_sub(point, pose.position));
}

#endif
