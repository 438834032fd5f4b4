/* What the keys do. */
#ifndef VIEW_CONTROLS_H
#define VIEW_CONTROLS_H

#include "card.h"
#include "viewer.h"

/* A key is a lower-case character or one of these, which lie past Unicode. */
enum { KEY_LEFT = 0x110000, KEY_RIGHT, KEY_UP, KEY_DOWN, KEY_HOME, KEY_END, KEY_TAB, KEY_ESCAPE };

/* False if the key does nothing. */
bool press_key(viewer *app, unsigned key, bool shift);

/* Moves on by so much real time, if playing. */
void pass_time(viewer *app, double seconds);

void describe_controls(const viewer *app, card *box);

#endif
