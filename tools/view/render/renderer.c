/* Surfaces are drawn at twice the picture's size, with their depth and the body they belong to. The depths,
 * with those seen from the sun, give soft shadows and say which edges are in sight. All that is scaled down, and
 * coloured lines go on last. */
#include "renderer.h"

#include "view_block.h"

static const struct {
    GLint storage;
    GLenum format, type;
    target_name target;
    GLenum attachment;
} attachments[TEXTURE_OVERLAY] = {
    [TEXTURE_COLOURS] = {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, TARGET_SURFACES, GL_COLOR_ATTACHMENT0},
    [TEXTURE_IDS] = {GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, TARGET_SURFACES, GL_COLOR_ATTACHMENT1},
    [TEXTURE_DEPTHS] = {GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, GL_FLOAT, TARGET_SURFACES, GL_DEPTH_ATTACHMENT},
    [TEXTURE_SHADOWS] = {GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, GL_FLOAT, TARGET_SHADOWS, GL_DEPTH_ATTACHMENT},
    [TEXTURE_OCCLUSION] = {GL_R8, GL_RED, GL_UNSIGNED_BYTE, TARGET_OCCLUSION, GL_COLOR_ATTACHMENT0},
    [TEXTURE_INKS] = {GL_R8, GL_RED, GL_UNSIGNED_BYTE, TARGET_INKS, GL_COLOR_ATTACHMENT0},
    [TEXTURE_PICTURE] = {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, TARGET_PICTURE, GL_COLOR_ATTACHMENT0},
};

void renderer_open(renderer *gpu)
{
    *gpu = (renderer){0};
    for (program_name name = 0; name < PROGRAM_COUNT; name++)
        gpu->programs[name] = gl_build_program(name);
    glGenVertexArrays(1, &gpu->vertex_array);
    glBindVertexArray(gpu->vertex_array);
    glGenFramebuffers(TARGET_COUNT, gpu->targets);
    glGenTextures(TEXTURE_COUNT, gpu->textures);
    for (texture_name name = 0; name < TEXTURE_COUNT; name++) {
        glActiveTexture(GL_TEXTURE0 + name);
        glBindTexture(GL_TEXTURE_2D, gpu->textures[name]);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    }
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glEnable(GL_DEPTH_TEST); /* in the targets that have depths */
    glDepthFunc(GL_LEQUAL);
}

void renderer_close(renderer *gpu)
{
    batch_free(&gpu->batch);
    for (int i = 0; i < PROGRAM_COUNT; i++)
        glDeleteProgram(gpu->programs[i]);
    glDeleteTextures(TEXTURE_COUNT, gpu->textures);
    glDeleteFramebuffers(TARGET_COUNT, gpu->targets);
    glDeleteVertexArrays(1, &gpu->vertex_array);
    glDeleteBuffers(1, &gpu->view_buffer);
}

static int target_side(const renderer *gpu, target_name name, int picture_side)
{
    return name == TARGET_SHADOWS ? shadow_size(&gpu->view)
                                  : picture_side * (name == TARGET_SURFACES ? gpu->samples : 1);
}

static void resize_targets(renderer *gpu, const camera *view, bool draft)
{
    GLint limit;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &limit);
    int samples = draft || 2 * fmax(view->width, view->height) > limit ? 1 : 2;
    bool same = samples == gpu->samples && view->width == gpu->view.width && view->height == gpu->view.height;
    gpu->view = *view;
    gpu->samples = samples;
    if (same)
        return;
    for (texture_name name = 0; name < TEXTURE_OVERLAY; name++) {
        target_name target = attachments[name].target;
        glActiveTexture(GL_TEXTURE0 + name);
        glTexImage2D(GL_TEXTURE_2D, 0, attachments[name].storage, target_side(gpu, target, view->width),
                     target_side(gpu, target, view->height), 0, attachments[name].format, attachments[name].type, NULL);
        glBindFramebuffer(GL_FRAMEBUFFER, gpu->targets[target]);
        glFramebufferTexture2D(GL_FRAMEBUFFER, attachments[name].attachment, GL_TEXTURE_2D, gpu->textures[name], 0);
    }
    if (glGetError() != GL_NO_ERROR)
        errx(EXIT_FAILURE, "the OpenGL driver cannot draw a picture of %d x %d pixels", view->width, view->height);
}

static void set_view(renderer *gpu, const view_block *block)
{
    gl_fill_buffer(&gpu->view_buffer, block, sizeof *block, GL_STREAM_DRAW);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, gpu->view_buffer);
}

static void use_target(const renderer *gpu, target_name name)
{
    glBindFramebuffer(GL_FRAMEBUFFER, gpu->targets[name]);
    glViewport(0, 0, target_side(gpu, name, gpu->view.width), target_side(gpu, name, gpu->view.height));
}

static void use_program(const renderer *gpu, program_name name, batch_part part)
{
    glUseProgram(gpu->programs[name]);
    glUniform1i(glGetUniformLocation(gpu->programs[name], "part"), (GLint)part);
}

static void draw_part(renderer *gpu, batch_part part)
{
    use_program(gpu, PROGRAM_FACES, part);
    batch_draw_faces(&gpu->batch, part);
    use_program(gpu, PROGRAM_SOLIDS, part);
    batch_draw_solids(&gpu->batch, part);
}

static void draw_shadows(renderer *gpu, const style *look)
{
    view_block from_sun = view_from_sun(&gpu->view, look);
    set_view(gpu, &from_sun);
    use_target(gpu, TARGET_SHADOWS);
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);
    glClear(GL_DEPTH_BUFFER_BIT);
    draw_part(gpu, PART_WORLDS);
    draw_part(gpu, PART_BODIES);
}

static void draw_surfaces(renderer *gpu)
{
    use_target(gpu, TARGET_SURFACES);
    glDrawBuffers(2, (GLenum[]){GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1});
    glClearBufferfv(
        GL_COLOR, 0,
        (vec4){rgb_channel(COLOUR_PAPER, 0), rgb_channel(COLOUR_PAPER, 1), rgb_channel(COLOUR_PAPER, 2), 0});
    glClearBufferuiv(GL_COLOR, 1, (GLuint[4]){0});
    glClear(GL_DEPTH_BUFFER_BIT);
    glDisable(GL_BLEND);
    draw_part(gpu, PART_WORLDS);
    draw_part(gpu, PART_SKETCH);
    draw_part(gpu, PART_MARKERS);

    /* Patches and markers have left in the alpha channel how much of them shows through a body. */
    glEnablei(GL_BLEND, 0);
    glBlendFuncSeparate(GL_ONE_MINUS_DST_ALPHA, GL_DST_ALPHA, GL_ZERO, GL_ONE);
    draw_part(gpu, PART_BODIES);
    glDisable(GL_BLEND);
}

/* Only the nearest cell tints a pixel, so their depths go first. */
static void draw_cells(renderer *gpu)
{
    use_target(gpu, TARGET_SURFACES);
    glEnablei(GL_BLEND, 0);
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    draw_part(gpu, PART_CELLS);
    glColorMaski(0, GL_TRUE, GL_TRUE, GL_TRUE, GL_FALSE);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    draw_part(gpu, PART_CELLS);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    glDisable(GL_BLEND);
}

static void fill_target(renderer *gpu, target_name target, program_name program)
{
    use_target(gpu, target);
    glUseProgram(gpu->programs[program]);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    gpu->batch.draw_calls++;
}

static void draw_edges(renderer *gpu, batch_part part, bool with_flat_edges)
{
    use_program(gpu, PROGRAM_EDGES, part);
    batch_draw_edges(&gpu->batch, part, with_flat_edges);
}

/* Keeping the most ink of any line, and not the sum, stops joints and fine detail from turning into blots. */
static void draw_ink(renderer *gpu, const style *look)
{
    use_target(gpu, TARGET_INKS);
    glClearBufferfv(GL_COLOR, 0, (vec4){0});
    glEnable(GL_BLEND);
    glBlendEquation(GL_MAX);
    if (!look->edge_classes)
        draw_edges(gpu, PART_WORLDS, false);
    draw_edges(gpu, PART_BODIES, false);
    glBlendEquation(GL_FUNC_ADD);
    glDisable(GL_BLEND);
}

void renderer_draw(renderer *gpu, drawing *content, const camera *view, const style *look)
{
    resize_targets(gpu, view, look->draft);
    batch_fill(&gpu->batch, content, view, look);
    bool has_shadows = gpu->samples > 1 && !look->line_drawing;
    if (has_shadows)
        draw_shadows(gpu, look);
    view_block from_eye = view_from_eye(view, look, gpu->samples);
    set_view(gpu, &from_eye);
    draw_surfaces(gpu);
    if (has_shadows)
        fill_target(gpu, TARGET_OCCLUSION, PROGRAM_OCCLUSION);
    draw_ink(gpu, look);
    draw_cells(gpu);
    fill_target(gpu, TARGET_PICTURE, PROGRAM_COMPOSE);

    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    if (look->edge_classes)
        draw_edges(gpu, PART_WORLDS, true);
    draw_edges(gpu, PART_SKETCH, false);
}

void renderer_overlay(renderer *gpu, const void *pixels)
{
    glActiveTexture(GL_TEXTURE0 + TEXTURE_OVERLAY);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, gpu->view.width, gpu->view.height, 0, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV,
                 pixels);
    fill_target(gpu, TARGET_PICTURE, PROGRAM_OVERLAY);
}

void renderer_present(const renderer *gpu)
{
    int width = gpu->view.width, height = gpu->view.height;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, gpu->targets[TARGET_PICTURE]);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

uint8_t *renderer_read(const renderer *gpu)
{
    uint8_t *pixels = zeroed_array((size_t)gpu->view.width * (size_t)gpu->view.height, 3);
    use_target(gpu, TARGET_PICTURE);
    glReadPixels(0, 0, gpu->view.width, gpu->view.height, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    return pixels;
}

probe renderer_probe(const renderer *gpu, double x, double y)
{
    probe found = {x, y, INFINITY, 0};
    if (x < 0 || y < 0 || x >= gpu->view.width || y >= gpu->view.height)
        return found;
    int column = (int)(x * gpu->samples), row = (int)(y * gpu->samples);
    int row_from_bottom = gpu->view.height * gpu->samples - 1 - row;
    float depth;
    use_target(gpu, TARGET_SURFACES);
    glReadBuffer(GL_COLOR_ATTACHMENT1);
    glReadPixels(column, row_from_bottom, 1, 1, GL_RED_INTEGER, GL_UNSIGNED_INT, &found.id);
    glReadPixels(column, row_from_bottom, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, &depth);
    return (probe){(column + 0.5) / gpu->samples, (row + 0.5) / gpu->samples,
                   depth < 1 ? depth * DEPTH_RANGE * gpu->view.distance : INFINITY,
                   found.id < WORLD_ID ? found.id >> FACET_BITS : 0};
}
