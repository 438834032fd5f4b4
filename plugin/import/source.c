#include "import/source.h"

#include <errno.h>
#include <iconv.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool gm_source_fail(const gm_source *source, gm_status status, const char *format, ...)
{
    char cause[300];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    for (char *c = cause; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = ' ';
    /* The end of a long path says the most, and leaves room for the cause. */
    const size_t length = strlen(source->path), room = 200, cut = length > room ? length - room : 0;
    return gm_fail(source->error, status, "%s%s: %s", cut ? "..." : "", source->path + cut, cause);
}

bool gm_source_out_of_memory(const gm_source *source)
{
    return gm_source_fail(source, GM_ERROR_MEMORY, "out of memory");
}

FILE *gm_open_regular(const char *path, size_t *size)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    if (!S_ISREG(status.st_mode)) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
        return NULL;
    }
    *size = (size_t)status.st_size;
    return fopen(path, "rbe");
}

static bool read_whole(gm_source *source, FILE *file)
{
    if (source->size == 0)
        return gm_source_fail(source, GM_ERROR_FORMAT, "the file is empty");
    if (source->size > GM_MAX_FILE_BYTES)
        return gm_source_fail(source, GM_ERROR_LIMIT, "the file has %zu bytes, and the limit is %u", source->size,
                              GM_MAX_FILE_BYTES);
    source->bytes = calloc(source->size + 1, 1);
    if (!source->bytes)
        return gm_source_out_of_memory(source);
    if (fread(source->bytes, 1, source->size, file) != source->size)
        return gm_source_fail(source, GM_ERROR_FILE, "cannot read the whole file");
    static const char pointer[] = "version https://git-lfs";
    if (strncmp(source->bytes, pointer, sizeof pointer - 1) == 0)
        return gm_source_fail(source, GM_ERROR_FORMAT, "this is a Git LFS pointer; `git lfs pull` fetches the mesh");
    return true;
}

bool gm_source_read(gm_source *source)
{
    FILE *file = gm_open_regular(source->path, &source->size);
    if (!file)
        return gm_source_fail(source, GM_ERROR_FILE, "%s", errno == ESPIPE ? "not a regular file" : strerror(errno));
    bool read = read_whole(source, file);
    fclose(file);
    return read;
}

bool gm_source_rewrite(gm_source *source, bool (*write)(gm_source *source, FILE *out))
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&bytes, &size);
    if (!out)
        return gm_source_out_of_memory(source);
    bool written = write(source, out), full = ferror(out);
    full = fclose(out) != 0 || full || !bytes;
    free(source->bytes);
    source->bytes = bytes;
    source->size = source->text_size = size;
    return written && (!full || gm_source_out_of_memory(source));
}

static bool write_utf16_as_utf8(gm_source *source, FILE *out)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool valid = (intptr_t)converter != -1;
    if (!valid)
        return gm_source_fail(source, GM_ERROR_FORMAT, "this system cannot read UTF-16; save the file as UTF-8");
    char *next = source->bytes;
    for (size_t left = source->size; valid && left;) {
        char block[4096], *end = block;
        size_t room = sizeof block;
        valid = iconv(converter, &next, &left, &end, &room) != (size_t)-1 || errno == E2BIG;
        fwrite(block, 1, sizeof block - room, out);
    }
    iconv_close(converter);
    return valid || gm_source_fail(source, GM_ERROR_FORMAT, "the file starts as UTF-16 text, but is cut or corrupt");
}

bool gm_source_decode(gm_source *source)
{
    if (strncmp(source->bytes, "\xFF\xFE", 2) == 0 || strncmp(source->bytes, "\xFE\xFF", 2) == 0)
        return gm_source_rewrite(source, write_utf16_as_utf8);
    if (strncmp(source->bytes, "\xEF\xBB\xBF", 3) == 0) {
        source->size -= 3;
        memmove(source->bytes, source->bytes + 3, source->size + 1);
    }
    source->text_size = source->size;
    return true;
}

bool gm_next_line(gm_lines *lines)
{
    if (!*lines->next)
        return false;
    lines->words = lines->next;
    char *end = lines->next + strcspn(lines->next, "\r\n");
    lines->next = end + (end[0] == '\r' && end[1] == '\n') + (end[0] != '\0');
    *end = '\0';
    lines->number++;
    return true;
}

char *gm_next_word(gm_lines *lines)
{
    /* Files joined end to end have a byte-order mark within. */
    if (strncmp(lines->words, "\xEF\xBB\xBF", 3) == 0)
        lines->words += 3;
    return strtok_r(lines->words, " \t\f\v", &lines->words);
}

bool gm_read_number(char *word, double *value)
{
    char *comma = strchr(word, ','), *end;
    if (comma)
        *comma = '.';
    *value = strtod(word, &end);
    bool valid = end != word && !*end && !strpbrk(word, "xX");
    if (comma && !valid)
        *comma = ',';
    return valid;
}

bool gm_copy_point(const gm_source *source, gm_lines *lines, FILE *out)
{
    for (int axis = 0; axis < 3; axis++) {
        char *word = gm_next_word(lines);
        double value;
        if (!word)
            return gm_source_fail(source, GM_ERROR_FORMAT, "line %zu: a vertex needs three numbers", lines->number);
        if (!gm_read_number(word, &value) || !isfinite(value))
            return gm_source_fail(source, GM_ERROR_FORMAT, "line %zu: '%.40s' is not a finite number", lines->number,
                                  word);
        fputs(word[0] == '.' ? " 0" : " ", out);
        fputs(word, out);
    }
    fputc('\n', out);
    return true;
}
