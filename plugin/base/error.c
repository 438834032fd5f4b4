#include "base/base.h"

#include <stdarg.h>
#include <stdio.h>

bool gm_fail(gm_error *error, gm_status status, const char *format, ...)
{
    if (!error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

void gm_succeed(gm_error *error)
{
    if (!error)
        return;
    error->status = GM_OK;
    error->message[0] = '\0';
}

bool gm_out_of_memory(gm_error *error) { return gm_fail(error, GM_ERROR_MEMORY, "out of memory"); }
