#include "card.h"

#include "common/cli.h"

#include <stdarg.h>
#include <string.h>

enum { FONT_SIZE = 12, ROW_HEIGHT = 17, PADDING = 9, SWATCH = 10, GAP = 7 };

static void add_row(card *box, rgb swatch, bool is_heading, const char *format, va_list arguments)
{
    if (box->row_count == CARD_MOST_ROWS)
        return;
    card_row *row = &box->rows[box->row_count++];
    *row = (card_row){.swatch = swatch, .is_heading = is_heading};
    vsnprintf(row->label, sizeof row->label, format, arguments);
    char *tab = strchr(row->label, '\t');
    if (tab) {
        *tab = 0;
        memcpy(row->value, tab + 1, strlen(tab + 1));
    }
}

void card_heading(card *box, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_row(box, NO_SWATCH, true, format, arguments);
    va_end(arguments);
}

void card_add(card *box, rgb swatch, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_row(box, swatch, false, format, arguments);
    va_end(arguments);
}

static void use_colour(cairo_t *canvas, rgb colour, double opacity)
{
    cairo_set_source_rgba(canvas, rgb_channel(colour, 0), rgb_channel(colour, 1), rgb_channel(colour, 2), opacity);
}

void paint_rounded_box(cairo_t *canvas, double x, double y, double width, double height, rgb colour, double opacity)
{
    double radius = fmin(6, fmin(width, height) / 3);
    cairo_new_path(canvas);
    for (int corner = 0; corner < 4; corner++)
        cairo_arc(canvas, corner == 0 || corner == 3 ? x + width - radius : x + radius,
                  corner < 2 ? y + height - radius : y + radius, radius, corner * M_PI / 2, (corner + 1) * M_PI / 2);
    use_colour(canvas, colour, opacity);
    cairo_fill(canvas);
}

/* Returns the text's width, and draws it unless `opacity` is 0. */
static double put_text(cairo_t *canvas, const char *text, bool bold, double x, double y, double opacity)
{
    /* File names can be any bytes, and cairo gives up on all that follows bad UTF-8. */
    json_t *valid = json_text(text);
    cairo_select_font_face(canvas, "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                           bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(canvas, FONT_SIZE);
    cairo_text_extents_t extents;
    cairo_text_extents(canvas, json_string_value(valid), &extents);
    if (opacity > 0) {
        use_colour(canvas, COLOUR_WHITE, opacity);
        cairo_move_to(canvas, x, y);
        cairo_show_text(canvas, json_string_value(valid));
    }
    json_decref(valid);
    return extents.x_advance;
}

static double indent_of(const card_row *row) { return row->swatch == NO_SWATCH ? 0 : SWATCH + GAP; }

void card_draw(const card *box, cairo_t *canvas, double width, double height, double across, double down)
{
    if (box->row_count == 0)
        return;
    double labels = 0, values = 0, widest = 0;
    for (const card_row *row = box->rows; row < box->rows + box->row_count; row++) {
        double label = indent_of(row) + put_text(canvas, row->label, row->is_heading, 0, 0, 0);
        widest = fmax(widest, label);
        if (row->value[0]) {
            labels = fmax(labels, ceil(label) + 2 * GAP);
            values = fmax(values, put_text(canvas, row->value, false, 0, 0, 0));
        }
    }
    double box_width = ceil(fmax(widest, labels + values)) + 2 * PADDING;
    double box_height = box->row_count * ROW_HEIGHT + PADDING + 3;
    double x = round(CARD_MARGIN + across * (width - 2 * CARD_MARGIN - box_width));
    double y = round(CARD_MARGIN + down * (height - 2 * CARD_MARGIN - box_height));
    paint_rounded_box(canvas, x, y, box_width, box_height, COLOUR_INK, 0.88);

    x += PADDING;
    y += 2;
    for (const card_row *row = box->rows; row < box->rows + box->row_count; row++) {
        y += ROW_HEIGHT;
        if (row->swatch != NO_SWATCH) {
            paint_rounded_box(canvas, x - 1, y - SWATCH, SWATCH + 2, SWATCH + 2, COLOUR_WHITE, 0.7);
            paint_rounded_box(canvas, x, y + 1 - SWATCH, SWATCH, SWATCH, row->swatch, 1);
        }
        put_text(canvas, row->label, row->is_heading, x + indent_of(row), y, row->is_heading ? 1 : 0.85);
        put_text(canvas, row->value, false, x + labels, y, 1);
    }
}
