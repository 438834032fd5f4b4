/* The text over the picture: what is shown, the legend, the picked face, the keys and the bar of steps. */
#ifndef VIEW_PANELS_H
#define VIEW_PANELS_H

#include "viewer.h"

void draw_panels(viewer *app);

bool is_on_step_bar(const viewer *app, double y);
int step_bar_step(const viewer *app, double x);

#endif
