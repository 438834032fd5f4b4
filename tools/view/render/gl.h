/* The viewer's shader programs, and the OpenGL chores around them. */
#ifndef VIEW_RENDER_GL_H
#define VIEW_RENDER_GL_H

#include <epoxy/gl.h>
#include <stddef.h>

typedef enum program_name {
    PROGRAM_FACES,
    PROGRAM_SOLIDS,
    PROGRAM_EDGES,
    PROGRAM_OCCLUSION,
    PROGRAM_COMPOSE,
    PROGRAM_OVERLAY,
    PROGRAM_COUNT
} program_name;

/* Each is bound to the texture unit of its number. */
typedef enum texture_name {
    TEXTURE_COLOURS,
    TEXTURE_IDS,
    TEXTURE_DEPTHS,
    TEXTURE_SHADOWS,
    TEXTURE_OCCLUSION,
    TEXTURE_INKS,
    TEXTURE_PICTURE,
    TEXTURE_OVERLAY,
    TEXTURE_COUNT
} texture_name;

/* Exits with the driver's message if it rejects a shader. */
GLuint gl_build_program(program_name name);

/* Makes the buffer first if it is 0. */
void gl_fill_buffer(GLuint *buffer, const void *data, size_t size, GLenum usage);

#endif
