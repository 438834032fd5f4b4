/* Boxes of text, drawn with cairo. */
#ifndef VIEW_CARD_H
#define VIEW_CARD_H

#include "render/palette.h"

#include <cairo.h>
#include <stdbool.h>

enum { CARD_MOST_ROWS = 40, CARD_MARGIN = 10, NO_SWATCH = 0 };

typedef struct card_row {
    char label[160], value[160];
    rgb swatch;
    bool is_heading;
} card_row;

/* Start one zeroed. */
typedef struct card {
    card_row rows[CARD_MOST_ROWS];
    int row_count;
} card;

/* A tab in the text parts a row's label from its value. */
void card_heading(card *box, const char *format, ...) __attribute__((format(printf, 2, 3)));
void card_add(card *box, rgb swatch, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Places the card in an area: `across` and `down` are 0 for its left or top, and 1 for its right or bottom. */
void card_draw(const card *box, cairo_t *canvas, double width, double height, double across, double down);

void paint_rounded_box(cairo_t *canvas, double x, double y, double width, double height, rgb colour, double opacity);

#endif
