#include "gl.h"

#include <err.h>
#include <stdlib.h>

/* The assembler copies each shader's file into the program. */
#define EMBED(name)                                                                                                    \
    __asm__(".pushsection .rodata\n" #name "_glsl: .incbin \"tools/view/render/shaders/" #name ".glsl\"\n"             \
            ".byte 0\n.popsection");                                                                                   \
    extern const char name##_glsl[] __attribute__((visibility("hidden")))

EMBED(view);
EMBED(item);
EMBED(screen);
EMBED(faces);
EMBED(solids);
EMBED(edges);
EMBED(occlusion);
EMBED(compose);
EMBED(overlay);

/* A program's file holds all its stages, each under #ifdef. */
static const struct {
    const char *shared, *own;
    bool has_geometry_stage;
} programs[PROGRAM_COUNT] = {
    [PROGRAM_FACES] = {item_glsl, faces_glsl, false},       [PROGRAM_SOLIDS] = {item_glsl, solids_glsl, true},
    [PROGRAM_EDGES] = {item_glsl, edges_glsl, true},        [PROGRAM_OCCLUSION] = {screen_glsl, occlusion_glsl, false},
    [PROGRAM_COMPOSE] = {screen_glsl, compose_glsl, false}, [PROGRAM_OVERLAY] = {screen_glsl, overlay_glsl, false},
};

static const char *const samplers[TEXTURE_COUNT] = {"colours",   "ids",  "depths",  "shadows",
                                                    "occlusion", "inks", "picture", "overlay"};

static void require(GLuint object, GLenum status, PFNGLGETSHADERIVPROC get, PFNGLGETSHADERINFOLOGPROC get_log)
{
    GLint succeeded;
    get(object, status, &succeeded);
    if (succeeded)
        return;
    char log[2048];
    get_log(object, sizeof log, NULL, log);
    errx(EXIT_FAILURE, "the OpenGL driver rejects a shader: %s", log);
}

static void attach_stage(GLuint program, program_name name, GLenum stage, const char *definition)
{
    const char *sources[] = {"#version 330 core\n", definition, view_glsl, programs[name].shared, programs[name].own};
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, sizeof sources / sizeof *sources, sources, NULL);
    glCompileShader(shader);
    require(shader, GL_COMPILE_STATUS, glGetShaderiv, glGetShaderInfoLog);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

GLuint gl_build_program(program_name name)
{
    GLuint program = glCreateProgram();
    attach_stage(program, name, GL_VERTEX_SHADER, "#define VERTEX\n");
    if (programs[name].has_geometry_stage)
        attach_stage(program, name, GL_GEOMETRY_SHADER, "#define GEOMETRY\n");
    attach_stage(program, name, GL_FRAGMENT_SHADER, "#define FRAGMENT\n");
    glLinkProgram(program);
    require(program, GL_LINK_STATUS, glGetProgramiv, glGetProgramInfoLog);
    glUseProgram(program);
    for (int unit = 0; unit < TEXTURE_COUNT; unit++)
        glUniform1i(glGetUniformLocation(program, samplers[unit]), unit);
    return program;
}

void gl_fill_buffer(GLuint *buffer, const void *data, size_t size, GLenum usage)
{
    if (!*buffer)
        glGenBuffers(1, buffer);
    glBindBuffer(GL_ARRAY_BUFFER, *buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)size, data, usage);
    if (glGetError() == GL_OUT_OF_MEMORY)
        errx(EXIT_FAILURE, "out of graphics memory");
}
