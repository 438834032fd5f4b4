/* What every shader is told about the view: the block that view.glsl declares. */
#ifndef VIEW_RENDER_VIEW_BLOCK_H
#define VIEW_RENDER_VIEW_BLOCK_H

#include "camera.h"
#include "drawing.h"

#include <cglm/types.h>

/* These match view.glsl. */
#define DEPTH_RANGE 0x1p40
enum { FACET_BITS = 3, SPECK = 4, WORLD_ID = 1 << 30 };

typedef struct view_block {
    mat4 projection;
    mat4 to_viewpoint, to_sun; /* from the eye's frame; the first is the second while shadows are drawn */
    vec4 up_and_cut, sun_and_focal_length, paper, ink, back_tint;
    vec2 size, heights;
    float focal_length, near, line_width;
    int32_t samples, line_drawing, edge_classes;
} view_block;

view_block view_from_eye(const camera *view, const style *look, int samples);
view_block view_from_sun(const camera *view, const style *look);

/* The side of the sun's square picture. */
int shadow_size(const camera *view);

#endif
