#include "view_block.h"

#include <cglm/cglm.h>

/* The sun stays high over the viewer's left shoulder. It is a second camera with the same target, and these
 * lengths are in the first one's distances. */
#define SUN_AZIMUTH (-62)
#define SUN_ELEVATION 54
#define SUN_DISTANCE 40
#define SUN_COVERS 2.2

int shadow_size(const camera *view) { return (int)fmin(2048, 2.5 * fmin(view->width, view->height)); }

static camera sun_of(const camera *view)
{
    return (camera){view->target, view->azimuth + SUN_AZIMUTH, SUN_ELEVATION, SUN_DISTANCE * view->distance, 0, 0};
}

static void set_viewpoint(view_block *block, rigid eye, double cut_height, double distance)
{
    store_floats(quatd_turn(quatd_inverse(eye.rotation), (vec3d){0, 0, 1}), block->up_and_cut);
    block->up_and_cut[3] = (float)fmax(-DEPTH_RANGE, fmin(DEPTH_RANGE, (cut_height - eye.position.z) / distance));

    /* No depth in clip space is used, so the far plane can be as good as endless. */
    float half_pixel = block->near / (2 * block->focal_length);
    float right = block->size[0] * half_pixel, top = block->size[1] * half_pixel;
    glm_frustum(-right, right, -top, top, block->near, 1e30f, block->projection);
}

view_block view_from_eye(const camera *view, const style *look, int samples)
{
    view_block block = {.to_viewpoint = GLM_MAT4_IDENTITY_INIT,
                        .size = {(float)view->width, (float)view->height},
                        .focal_length = (float)camera_focal_length(view),
                        .near = (float)CAMERA_NEAR,
                        .line_width = (float)look->line_width,
                        .samples = samples,
                        .line_drawing = look->line_drawing,
                        .edge_classes = look->edge_classes};
    rigid eye = camera_pose(view);
    set_viewpoint(&block, eye, look->cut_height, view->distance);
    block.heights[0] = (float)((look->lowest - eye.position.z) / view->distance);
    block.heights[1] = (float)fmax(0.02, (look->highest - look->lowest) / view->distance);
    for (int i = 0; i < 3; i++) {
        block.paper[i] = rgb_channel(COLOUR_PAPER, i);
        block.ink[i] = rgb_channel(COLOUR_INK, i);
        block.back_tint[i] = rgb_channel(COLOUR_BACK_FACE, i);
    }

    camera sun = sun_of(view);
    quatd turn = quatd_then(eye.rotation, quatd_inverse(camera_pose(&sun).rotation));
    glm_translate_make(block.to_sun, (vec3){0, 0, -SUN_DISTANCE});
    glm_quat_rotate(block.to_sun, (versor){(float)turn.v.x, (float)turn.v.y, (float)turn.v.z, (float)turn.w},
                    block.to_sun);
    glm_translate_z(block.to_sun, 1);
    store_floats(quatd_turn(quatd_inverse(turn), (vec3d){0, 0, 1}), block.sun_and_focal_length);
    block.sun_and_focal_length[3] = (float)(shadow_size(view) * SUN_DISTANCE / SUN_COVERS);
    return block;
}

view_block view_from_sun(const camera *view, const style *look)
{
    view_block block = view_from_eye(view, look, 1);
    glm_mat4_copy(block.to_sun, block.to_viewpoint);
    block.size[0] = block.size[1] = (float)shadow_size(view);
    block.focal_length = block.sun_and_focal_length[3];
    block.near = SUN_DISTANCE / 2.0f;
    camera sun = sun_of(view);
    set_viewpoint(&block, camera_pose(&sun), look->cut_height, view->distance);
    return block;
}
