/* What the viewer's tests share: a renderer with no display, and ways to look at its picture. */
#ifndef TESTS_VIEW_CANVAS_H
#define TESTS_VIEW_CANVAS_H

#include "common/soup.h"
#include "view/render/renderer.h"

typedef struct canvas {
    renderer gpu;
    drawing content;
    camera view;
    style look;
} canvas;

/* Opens the OpenGL context too. Nothing is cut away, and the camera looks at the origin. */
canvas *canvas_open(int width, int height);
void canvas_close(canvas *sheet);
void canvas_draw(canvas *sheet);

model model_of_soup(const soup *surface);

/* A copy of the last picture. */
typedef struct snapshot {
    uint8_t *pixels;
    int width, height;
} snapshot;

snapshot take_snapshot(const renderer *gpu);

/* The colour at a place given in pixels from the top left. */
rgb colour_at(snapshot picture, double x, double y);

/* The largest difference in any channel, from 0 to 1. */
double colour_difference(rgb a, rgb b);

/* Where a point is in the picture, with its depth as z. */
vec3d place_in_picture(const camera *view, vec3d point);

#endif
