#include "panels.h"

#include "card.h"
#include "controls.h"

#include <string.h>

enum { BAR_AREA = 26, BAR_THICKNESS = 6, BAR_INSET = 16 };

static bool has_step_bar(const viewer *app)
{
    return app->in_window && app->shows_text && document_has_steps(app->file);
}

bool is_on_step_bar(const viewer *app, double y)
{
    return has_step_bar(app) && y > app->view.height - BAR_AREA * app->text_scale;
}

int step_bar_step(const viewer *app, double x)
{
    double inset = BAR_INSET * app->text_scale, share = (x - inset) / (app->view.width - 2 * inset);
    return (int)round(fmax(0, fmin(1, share)) * document_timeline(app->file)->last_step);
}

static void draw_step_bar(const viewer *app, cairo_t *canvas, double width, double height)
{
    double length = width - 2 * BAR_INSET, y = height - (BAR_AREA + BAR_THICKNESS) / 2.0;
    double done = length * app->frame->step / fmax(1, document_timeline(app->file)->last_step);
    paint_rounded_box(canvas, BAR_INSET, y, length, BAR_THICKNESS, COLOUR_INK, 0.25);
    paint_rounded_box(canvas, BAR_INSET, y, done, BAR_THICKNESS, COLOUR_BODY_CELLS, 1);
    paint_rounded_box(canvas, BAR_INSET + done - 4, y - 5, 8, BAR_THICKNESS + 10, COLOUR_INK, 1);
}

static void describe_run(const viewer *app, card *box)
{
    const scene_stage *stage = &app->file->stage;
    const timeline *line = document_timeline(app->file);
    if (stage->label[0])
        card_add(box, NO_SWATCH, "case\t%s", stage->label);
    if (stage->setup.runs > 1)
        card_add(box, NO_SWATCH, "run\t%d", app->file->run);
    card_add(box, NO_SWATCH, "engine\t%s%s", scene_engine_names[app->file->engine], line->sim ? "" : ", recorded");
    card_add(box, NO_SWATCH, "step\t%d of %d, %.2f s", app->frame->step, line->last_step,
             app->frame->step / stage->setup.solver.rate);
    if (app->speed != 1)
        card_add(box, NO_SWATCH, "speed\t%g x", app->speed);
    card_add(box, NO_SWATCH, "bodies\t%zu", app->frame->body_count);
    card_add(box, NO_SWATCH, "contacts\t%zu", app->frame->contact_count);
    if (line->sim && simulation_blew_up(line->sim))
        card_add(box, COLOUR_CONTACT, "The run blows up at its last step");
}

static void describe_file(const viewer *app, card *box)
{
    const char *slash = strrchr(app->file->path, '/');
    card_heading(box, "%s", slash ? slash + 1 : app->file->path);
    card_add(box, NO_SWATCH, "faces\t%zu", app->file->face_count);
    if (document_has_steps(app->file))
        describe_run(app, box);
    if (isfinite(app->look.cut_height))
        card_add(box, NO_SWATCH, "cut at\t%.6g m", app->look.cut_height);
    if (app->look.hide_back_faces)
        card_add(box, NO_SWATCH, "Back faces are hidden");
    if (app->notice[0])
        card_add(box, COLOUR_CONTACT, "%s", app->notice);
    if (app->in_window)
        card_add(box, NO_SWATCH, "H shows the keys");
}

static void describe_body(const viewer *app, card *box)
{
    static const char *const fate_names[FATE_COUNT] = {"skipped in a group", "failed the AABB test",
                                                       "failed triangle/box", "passed, no contact", "made a contact"};
    const scene_body *body = &app->file->stage.bodies[app->body];
    card_heading(box, "Body %d: %s%s", app->body,
                 body->group->name && body->group->name[0] ? body->group->name : body_kind_names[body->shape->def.kind],
                 app->following ? ", followed" : "");
    int contacts = 0;
    double deepest = 0;
    for (size_t i = 0; i < app->frame->contact_count; i++) {
        const scene_contact *contact = &app->frame->contacts[i];
        if (contact->body == app->body || contact->other == app->body) {
            contacts++;
            deepest = fmax(deepest, contact->depth);
        }
    }
    card_add(box, NO_SWATCH, "contacts\t%d", contacts);
    if (contacts)
        card_add(box, NO_SWATCH, "deepest\t%.3g mm", 1000 * deepest);
    for (int i = app->traced ? 0 : FATE_TOUCHED; app->layers[LAYER_STAGES] && i < FATE_COUNT; i++)
        card_add(box, fate_colours[i], "%s\t%zu %s", fate_names[i], app->fates[i],
                 app->fates[i] == 1 ? "face" : "faces");
}

/* Adding zero turns -0 into 0. */
static double rounded(double value, int decimals) { return round(value * pow(10, decimals)) / pow(10, decimals) + 0.0; }

static void describe_vector(card *box, const char *name, vec3d value, int decimals)
{
    card_add(box, NO_SWATCH, "%s\t%.*f, %.*f, %.*f", name, decimals, rounded(value.x, decimals), decimals,
             rounded(value.y, decimals), decimals, rounded(value.z, decimals));
}

static void describe_face(const viewer *app, card *box)
{
    const gm_ray_hit *hit = &app->picked.hit;
    card_heading(box, "Triangle %d%s", hit->triangle, hit->back ? ", from behind" : "");
    if (app->file->tiles.count > 1)
        card_add(box, NO_SWATCH, "tile\t%d", app->picked.tile);
    card_add(box, NO_SWATCH, "material\t%u", hit->material);
    describe_vector(box, "point", VEC3D(hit->point), (int)fmax(2, fmin(9, 4 - log10(app->view.distance))));
    describe_vector(box, "normal", VEC3D(hit->normal), 3);
    gm_edge_info edges[3];
    if (!gm_mesh_get_edges(app->file->tiles.items[app->picked.tile].mesh, hit->triangle, edges))
        return;
    for (int i = 0; i < 3; i++) {
        char neighbour[32] = "";
        if (edges[i].neighbour >= 0)
            snprintf(neighbour, sizeof neighbour, ", to %d", edges[i].neighbour);
        card_add(box, edge_style_of(edges[i])->colour, "edge %d\t%s%s%s", i, edge_styles[edges[i].kind].name, neighbour,
                 edges[i].winding_clash ? ", winding clash" : "");
    }
}

static void describe_legend(const viewer *app, card *box)
{
    if (app->layers[LAYER_EDGES]) {
        card_heading(box, "Edges");
        for (int i = 0; i < EDGE_STYLE_COUNT; i++)
            card_add(box, edge_styles[i].colour, "%s", edge_styles[i].name);
        if (!app->look.line_drawing)
            card_add(box, COLOUR_BACK_FACE, "back of a face");
    }
    if (app->layers[LAYER_CELLS]) {
        card_heading(box, "Faces in a cell");
        size_t most = app->file->most_faces_in_a_cell, shown = 0;
        for (const load_band *load = load_bands; shown < most; load++) {
            size_t limit = load->most_faces < most ? load->most_faces : most;
            card_add(box, load->colour, "%zu to %zu", shown + 1, limit);
            shown = limit;
        }
    }
}

static void paint(const viewer *app, cairo_t *canvas, double width, double height)
{
    card *box = zeroed_array(1, sizeof *box);
    if (app->shows_text) {
        describe_file(app, box);
        card_draw(box, canvas, width, height, 0, 0);
        box->row_count = 0;
        if (app->body >= 0)
            describe_body(app, box);
        if (app->picked.tile >= 0)
            describe_face(app, box);
        card_draw(box, canvas, width, height, 1, 0);
        box->row_count = 0;
        describe_legend(app, box);
        card_draw(box, canvas, width, has_step_bar(app) ? height - BAR_AREA + CARD_MARGIN : height, 0, 1);
        box->row_count = 0;
    }
    if (has_step_bar(app))
        draw_step_bar(app, canvas, width, height);
    if (app->shows_keys)
        describe_controls(app, box);
    card_draw(box, canvas, width, height, 0.5, 0.5);
    free(box);
}

void draw_panels(viewer *app)
{
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, app->view.width, app->view.height);
    cairo_t *canvas = cairo_create(surface);
    cairo_font_options_t *font = cairo_font_options_create();
    cairo_font_options_set_antialias(font, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(canvas, font);
    cairo_font_options_destroy(font);
    cairo_scale(canvas, app->text_scale, app->text_scale);
    paint(app, canvas, app->view.width / app->text_scale, app->view.height / app->text_scale);
    if (cairo_status(canvas) != CAIRO_STATUS_SUCCESS)
        errx(EXIT_FAILURE, "cannot draw the text: %s", cairo_status_to_string(cairo_status(canvas)));
    cairo_surface_flush(surface);
    renderer_overlay(&app->gpu, cairo_image_surface_get_data(surface));
    cairo_destroy(canvas);
    cairo_surface_destroy(surface);
}
