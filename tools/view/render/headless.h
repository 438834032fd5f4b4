/* An OpenGL context that needs no display. */
#ifndef VIEW_RENDER_HEADLESS_H
#define VIEW_RENDER_HEADLESS_H

/* Makes an OpenGL 3.3 context current through EGL. Exits with a message if no driver offers one. */
void headless_open(void);
void headless_close(void);

#endif
