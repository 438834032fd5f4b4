/* Line drawings, against the edges that geometry says are in sight. */
#include "common/body_shape.h"
#include "common/generate.h"
#include "tests/support/suite.h"
#include "tests/view/canvas.h"

enum { SIDE = 160 };

typedef struct segment {
    vec3d from, to; /* in the picture */
    bool is_silhouette;
} segment;

typedef LIST(segment) segment_list;

static canvas *open_line_drawing(void)
{
    canvas *sheet = canvas_open(SIDE, SIDE);
    sheet->look.line_drawing = true;
    return sheet;
}

static snapshot draw_world(canvas *sheet, const soup *surface)
{
    model world = model_of_soup(surface);
    drawing_clear(&sheet->content);
    *LIST_ADD(sheet->content.worlds) = (item){&world, .place.rotation = QUATD_IDENTITY, .size = {1, 1, 1}};
    canvas_draw(sheet);
    model_free(&world);
    return take_snapshot(&sheet->gpu);
}

/* From 0 for the background to 1 for full ink. */
static double ink_at(snapshot picture, vec3d place)
{
    return colour_difference(colour_at(picture, place.x, place.y), COLOUR_PAPER) /
           colour_difference(COLOUR_INK, COLOUR_PAPER);
}

static vec3d normal_of(const soup *surface, size_t face)
{
    vec3d a = soup_corner(surface, face, 0), b = soup_corner(surface, face, 1), c = soup_corner(surface, face, 2);
    return vec3d_unit(vec3d_cross(vec3d_sub(b, a), vec3d_sub(c, a)));
}

/* The face that runs from `from` to `to`. */
static size_t face_along(const soup *surface, vec3d from, vec3d to)
{
    size_t i = 0;
    while (vec3d_compare(soup_corner(surface, i / 3, i % 3), from) != 0 ||
           vec3d_compare(soup_corner(surface, i / 3, (i + 1) % 3), to) != 0)
        i++;
    return i / 3;
}

/* A convex solid shows its silhouettes, and the creases between its front faces. */
static segment_list edges_in_sight(const soup *surface, const camera *view)
{
    segment_list edges = {0};
    for (size_t i = 0; i < 3 * surface->triangle_count; i++) {
        vec3d from = soup_corner(surface, i / 3, i % 3), to = soup_corner(surface, i / 3, (i + 1) % 3);
        vec3d left = normal_of(surface, i / 3), right = normal_of(surface, face_along(surface, to, from));
        vec3d to_eye = vec3d_sub(camera_pose(view).position, from);
        int fronts = (vec3d_dot(left, to_eye) > 0) + (vec3d_dot(right, to_eye) > 0);
        if (vec3d_compare(from, to) < 0 && (fronts == 1 || (fronts == 2 && vec3d_dot(left, right) < 0.5)))
            *LIST_ADD(edges) = (segment){place_in_picture(view, from), place_in_picture(view, to), fronts == 1};
    }
    return edges;
}

static double pixels_from(const segment *line, vec3d place)
{
    vec3d way = vec3d_sub(line->to, line->from), offset = vec3d_sub(place, line->from);
    way.z = offset.z = 0;
    return vec3d_distance(offset, vec3d_scale(way, fmax(0, fmin(1, vec3d_dot(offset, way) / vec3d_dot(way, way)))));
}

/* Checks that those edges are drawn and nothing else is, and that so many of them are silhouettes. */
static void check_view(canvas *sheet, const soup *surface, double azimuth, double elevation, int silhouettes)
{
    sheet->view.azimuth = azimuth;
    sheet->view.elevation = elevation;
    snapshot picture = draw_world(sheet, surface);
    segment_list edges = edges_in_sight(surface, &sheet->view);
    for (const segment *line = edges.items; line < edges.items + edges.count; line++) {
        silhouettes -= line->is_silhouette;
        for (int i = 0; i <= 16; i++)
            if (ink_at(picture, vec3d_mix(line->from, line->to, i / 16.0)) < 0.25)
                ck_abort_msg("a gap in the edge from %g, %g", line->from.x, line->from.y);
    }
    ck_assert_int_eq(silhouettes, 0);
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            vec3d place = {x + 0.5, y + 0.5, 0};
            double nearest = INFINITY;
            for (size_t i = 0; i < edges.count; i++)
                nearest = fmin(nearest, pixels_from(&edges.items[i], place));
            /* A hidden edge may show for a pixel or two where it meets one in sight. */
            if (nearest > 3 && ink_at(picture, place) > 0)
                ck_abort_msg("stray ink at %d, %d, seen from %g, %g", x, y, azimuth, elevation);
        }
    }
    free(edges.items);
    free(picture.pixels);
}

START_TEST(known_solids_show_their_silhouettes_and_creases)
{
    canvas *sheet = open_line_drawing();
    sheet->view.distance = 7;
    soup cube = {0}, drum = {0};
    soup_add_box(&cube, (vec3d){0, 0, 0}, (vec3d){2, 2, 2}, 0);
    check_view(sheet, &cube, 0, 0, 4);
    check_view(sheet, &cube, 40, 30, 6);

    /* Its sides meet too gently for creases, so which two of their edges show depends on the view. */
    body_def_triangles(&(body_def){.kind = BODY_PRISM, .radius = 1.2, .length = 2, .sides = 16}, &drum);
    check_view(sheet, &drum, 0, 0, 2 + 7 + 7);
    check_view(sheet, &drum, 100, 35, 2 + 16);
    soup_free(&cube);
    soup_free(&drum);
    canvas_close(sheet);
}
END_TEST

static double ink_on(canvas *sheet, const soup *surface, vec3d point)
{
    snapshot picture = draw_world(sheet, surface);
    double ink = ink_at(picture, place_in_picture(&sheet->view, point));
    free(picture.pixels);
    return ink;
}

START_TEST(a_hidden_edge_is_hidden)
{
    canvas *sheet = open_line_drawing();
    sheet->view = (camera){{0, 0, 1}, 10, 15, 9, SIDE, SIDE};
    soup world = {0};
    soup_add_box(&world, (vec3d){-0.55, 0, 1}, (vec3d){1, 3, 1}, 0);
    vec3d behind_wall = {-0.05, 0, 1.5}, beside_wall = {-0.05, 1.4, 1.5};
    ck_assert_double_gt(ink_on(sheet, &world, behind_wall), 0.5);

    /* It stands only 5 cm in front of the edge, which is two pixels. */
    soup_add_wall(&world, 2, 2, 0);
    sheet->view.distance = 6;
    ck_assert_double_eq(ink_on(sheet, &world, behind_wall), 0);
    ck_assert_double_gt(ink_on(sheet, &world, beside_wall), 0.5);

    sheet->look.cut_height = 1.2;
    ck_assert_double_eq(ink_on(sheet, &world, (vec3d){0, 0, 2}), 0);
    ck_assert_double_gt(ink_on(sheet, &world, (vec3d){0, 0, 1.18}), 0.5);
    soup_free(&world);
    canvas_close(sheet);
}
END_TEST

START_TEST(lines_are_as_wide_at_any_size_and_place)
{
    canvas *sheet = open_line_drawing();
    static const double sizes[] = {1e-4, 1, 1e5, 1}, offsets[] = {0, 0, 0, 5e6};
    for (int i = 0; i < 8; i++) {
        double size = sizes[i % 4];
        vec3d centre = {offsets[i % 4], offsets[i % 4], 0};
        soup cube = {0};
        soup_add_box(&cube, centre, (vec3d){size, size, size}, 0);
        sheet->view = (camera){centre, 0, 0, 3 * size, SIDE, SIDE};
        sheet->look.line_width = i < 4 ? 1.5 : 4;
        snapshot picture = draw_world(sheet, &cube);
        double ink = 0;
        for (int x = 0; x < SIDE; x++)
            ink += ink_at(picture, (vec3d){x, SIDE / 2.0, 0});
        ck_assert_double_eq_tol(ink, 2 * sheet->look.line_width, 0.1);
        free(picture.pixels);
        soup_free(&cube);
    }
    canvas_close(sheet);
}
END_TEST

START_TEST(edges_have_the_colours_of_their_classes)
{
    canvas *sheet = open_line_drawing();
    sheet->view = (camera){{0, 0, 0}, -120, 50, 11, SIDE, SIDE};
    sheet->look.edge_classes = true;
    sheet->look.line_width = 5;
    soup world = {0};
    soup_add_kerb(&world, 4, 2, 1, 0);
    /* A square whose halves disagree, and two that meet at a T-junction. */
    soup_add_face(&world, (vec3d){-2, -2.5, 0}, (vec3d){-1, -2.5, 0}, (vec3d){-1, -1.5, 0});
    soup_add_face(&world, (vec3d){-2, -2.5, 0}, (vec3d){-2, -1.5, 0}, (vec3d){-1, -1.5, 0});
    soup_add_patch(&world, (vec3d){-0.5, -2.5, 0}, (vec3d){1, 0, 0}, (vec3d){0, 1, 0}, 0);
    soup_add_patch(&world, (vec3d){0.5, -2.5, 0}, (vec3d){1, 0, 0}, (vec3d){0, 1, 0}, 0.5);
    static const struct {
        vec3d point;
        rgb colour;
    } expected[] = {{{-2, 0, 0}, COLOUR_EDGE_OPEN},     {{0, 0, 1}, COLOUR_EDGE_CONVEX},
                    {{0, 0, 0}, COLOUR_EDGE_CONCAVE},   {{-1, 0, 0}, COLOUR_EDGE_FLAT},
                    {{-1.5, -2, 0}, COLOUR_EDGE_CLASH}, {{0.5, -1.8, 0}, COLOUR_EDGE_SEAM}};
    snapshot picture = draw_world(sheet, &world);
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
        vec3d place = place_in_picture(&sheet->view, expected[i].point);
        rgb drawn = colour_at(picture, place.x, place.y);
        ck_assert_msg(colour_difference(drawn, expected[i].colour) < 0.15, "%06x, not %06x", drawn, expected[i].colour);
    }
    free(picture.pixels);
    soup_free(&world);
    canvas_close(sheet);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, known_solids_show_their_silhouettes_and_creases);
    tcase_add_test(tests, a_hidden_edge_is_hidden);
    tcase_add_test(tests, lines_are_as_wide_at_any_size_and_place);
    tcase_add_test(tests, edges_have_the_colours_of_their_classes);
    return "view lines";
}
