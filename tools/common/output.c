#include "common/cli.h"

#include <err.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

/* The bytes in the UTF-8 character that starts `text`, as Jansson judges it; 0 if none starts there. */
static size_t character_length(const char *text)
{
    for (size_t length = 1; length <= 4 && text[length - 1]; length++) {
        json_t *character = json_stringn(text, length);
        if (character) {
            json_decref(character);
            return length;
        }
    }
    return 0;
}

json_t *json_text(const char *text)
{
    char *clean;
    size_t size;
    FILE *stream = open_memstream(&clean, &size);
    if (!stream)
        errx(EXIT_FAILURE, "out of memory");
    while (*text) {
        size_t length = character_length(text);
        if (length)
            fwrite(text, 1, length, stream);
        else
            fputs(u8"\uFFFD", stream);
        text += length ? length : 1;
    }
    fclose(stream);
    json_t *string = json_string(clean);
    free(clean);
    return string;
}

void print_json(json_t *value)
{
    if (json_dumpf(value, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(12)) != 0)
        errx(EXIT_FAILURE, "cannot write the result as JSON");
    putchar('\n');
    json_decref(value);
}

void clear_progress(void)
{
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

void show_progress(const char *format, ...)
{
    if (!isatty(STDERR_FILENO))
        return;
    clear_progress();
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
}
