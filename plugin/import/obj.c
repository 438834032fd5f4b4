/* Assimp skips, without a word, a vertex that is indented or has an unusual number of fields, which shifts every
 * later face. So it is given the positions, faces and material names alone, plainly written. */
#include "import/source.h"

#include <stdlib.h>
#include <string.h>

/* As gm_next_word, but stops at a comment and goes on after a backslash at the line's end. */
static char *next_corner(gm_lines *lines)
{
    char *word = gm_next_word(lines);
    while (word && strcmp(word, "\\") == 0 && gm_next_line(lines))
        word = gm_next_word(lines);
    if (!word || word[0] == '#')
        return NULL;
    char *last = word + strlen(word) - 1;
    if (*last == '\\' && !*lines->words && gm_next_line(lines))
        *last = '\0';
    word[strcspn(word, "/")] = '\0';
    return word;
}

typedef struct vertex_use {
    long long defined, highest;
    size_t highest_line;
} vertex_use;

static bool copy_face(const gm_source *source, gm_lines *lines, vertex_use *vertices, FILE *out)
{
    int corners = 0;
    for (char *word, *end; (word = next_corner(lines)); corners++) {
        long long index = strtoll(word, &end, 10);
        if (*end || index == 0 || index < -vertices->defined)
            return gm_source_fail(source, GM_ERROR_FORMAT, "line %zu: '%.40s' is not the number of a vertex",
                                  lines->number, word);
        if (index > vertices->highest)
            *vertices = (vertex_use){vertices->defined, index, lines->number};
        fprintf(out, " %lld", index < 0 ? vertices->defined + 1 + index : index);
    }
    fputc('\n', out);
    return corners >= 3 || *lines->next ||
           gm_source_fail(source, GM_ERROR_FORMAT, "line %zu: the file is cut within a face", lines->number);
}

static bool write_plainly(gm_source *source, FILE *out)
{
    vertex_use vertices = {0};
    fputs("o the_whole_model\n", out);
    for (gm_lines lines = {.next = source->bytes}; gm_next_line(&lines);) {
        const char *keyword = gm_next_word(&lines);
        if (!keyword)
            continue;
        if (strcmp(keyword, "v") == 0) {
            vertices.defined++;
            fputc('v', out);
            if (!gm_copy_point(source, &lines, out))
                return false;
        } else if (strcmp(keyword, "f") == 0) {
            fputc('f', out);
            if (!copy_face(source, &lines, &vertices, out))
                return false;
        } else if (strcmp(keyword, "usemtl") == 0) {
            fprintf(out, "usemtl %.200s \n", lines.words);
        } else if (strcmp(keyword, "surf") == 0) {
            return gm_source_fail(source, GM_ERROR_FORMAT, "line %zu: a free-form surface; export it as polygons",
                                  lines.number);
        }
    }
    if (vertices.highest > vertices.defined)
        return gm_source_fail(source, GM_ERROR_FORMAT, "line %zu: a face uses vertex %lld, but the file has %lld",
                              vertices.highest_line, vertices.highest, vertices.defined);
    return vertices.defined || gm_source_fail(source, GM_ERROR_FORMAT, "no vertices ('v' lines): not an OBJ mesh");
}

bool gm_prepare_obj(gm_source *source)
{
    if (!gm_source_decode(source))
        return false;
    if (strlen(source->bytes) < source->size)
        return gm_source_fail(source, GM_ERROR_FORMAT, "binary data at byte %zu, but OBJ is text",
                              strlen(source->bytes));
    return gm_source_rewrite(source, write_plainly);
}
