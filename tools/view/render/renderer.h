/* Draws a picture off screen, for the window and for files alike. Needs a current OpenGL 3.3 context. */
#ifndef VIEW_RENDER_RENDERER_H
#define VIEW_RENDER_RENDERER_H

#include "batch.h"
#include "gl.h"

typedef enum target_name {
    TARGET_SURFACES,
    TARGET_SHADOWS,
    TARGET_OCCLUSION,
    TARGET_INKS,
    TARGET_PICTURE,
    TARGET_COUNT
} target_name;

typedef struct renderer {
    GLuint programs[PROGRAM_COUNT], textures[TEXTURE_COUNT], targets[TARGET_COUNT];
    GLuint vertex_array, view_buffer;
    batch batch;
    camera view; /* of the last picture */
    int samples; /* across one of its pixels */
} renderer;

void renderer_open(renderer *gpu);
void renderer_close(renderer *gpu);

/* Exits with a message if the driver cannot hold the picture. */
void renderer_draw(renderer *gpu, drawing *content, const camera *view, const style *look);

/* Lays premultiplied 0xAARRGGBB pixels over the picture. They have its size, top row first. */
void renderer_overlay(renderer *gpu, const void *pixels);

/* Copies the picture to the window. */
void renderer_present(const renderer *gpu);

/* The picture as red, green and blue bytes, bottom row first. The caller frees it. */
uint8_t *renderer_read(const renderer *gpu);

/* What the picture shows at one place. */
typedef struct probe {
    double x, y;  /* the sample that was read, in pixels from the top left */
    double depth; /* along the line of sight; infinite for the background */
    uint32_t id;
} probe;

probe renderer_probe(const renderer *gpu, double x, double y);

#endif
