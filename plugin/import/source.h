/* A file on its way to Assimp. Assimp 5.2 misreads some ordinary files and hangs, aborts or fills memory on some
 * damaged ones, so each format is first checked and put in a form that it reads well. */
#ifndef GM_IMPORT_SOURCE_H
#define GM_IMPORT_SOURCE_H

#include "base/base.h"

#include <gridmesh/import.h>
#include <stdio.h>

typedef struct gm_source {
    const char *path;
    gm_error *error;
    char *bytes; /* from malloc, with a zero after the last */
    size_t size;
    size_t text_start, text_size; /* the part that is text */
    gm_up_axis up;                /* what the file states; 0 if nothing */
    double unit;
    bool has_draco;             /* which Assimp decodes only in some builds, and only for some files */
    struct json_t *face_counts; /* of a glTF: by number of triangles, how many primitives have it */

    /* Coordinates that a binary file holds as doubles: `count` of them, `stride` bytes apart. */
    struct {
        size_t start[3], stride, count;
        bool swapped;
    } doubles;
} gm_source;

/* Fills in the error, after the file's name, and returns false. */
bool gm_source_fail(const gm_source *source, gm_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool gm_source_out_of_memory(const gm_source *source);
bool gm_refuse_compression(const gm_source *source, const char *name);

/* Ticks off a part with this many triangles. False if the file has none left, as when Assimp has dropped a face. */
bool gm_source_expects(const gm_source *source, unsigned triangles);

/* NULL, with errno set, unless `path` is a regular file that can be read. */
FILE *gm_open_regular(const char *path, size_t *size);

bool gm_source_read(gm_source *source);

/* Takes the whole source as text: as UTF-8, without its byte-order mark. */
bool gm_source_decode(gm_source *source);

/* Replaces the bytes with what `write` puts out. */
bool gm_source_rewrite(gm_source *source, bool (*write)(gm_source *source, FILE *out));

/* Reads text line by line and word by word, ending each with a zero in place. */
typedef struct gm_lines {
    char *next;
    char *words;   /* the rest of this line */
    size_t number; /* of this line, from 1 */
} gm_lines;

bool gm_next_line(gm_lines *lines);
char *gm_next_word(gm_lines *lines); /* NULL at the line's end */

/* Whether `word` is a number. A decimal comma in it becomes a point. */
bool gm_read_number(char *word, double *value);

/* Copies the line's next three words, which must be finite numbers, and ends the line. */
bool gm_copy_point(const gm_source *source, gm_lines *lines, FILE *out);

bool gm_prepare_obj(gm_source *source);
bool gm_prepare_stl(gm_source *source);
bool gm_prepare_ply(gm_source *source);
bool gm_prepare_dae(gm_source *source);
bool gm_prepare_gltf(gm_source *source);

#endif
