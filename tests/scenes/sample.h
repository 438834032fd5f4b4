#ifndef TESTS_SCENES_SAMPLE_H
#define TESTS_SCENES_SAMPLE_H

#include "common/memory.h"

#include <string.h>

/* Lets tests write JSON with single quotes. The caller frees the result. */
static inline char *with_double_quotes(const char *quoted)
{
    char *text = or_exit(strdup(quoted));
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return text;
}

#endif
