/* The interactive window. */
#ifndef VIEW_WINDOW_H
#define VIEW_WINDOW_H

#include "document.h"

/* Returns once the window is closed. On failure prints why. */
bool show_window(document *file, const view_options *options);

#endif
