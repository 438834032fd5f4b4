#include "tests/view/canvas.h"

#include "view/render/headless.h"

#include <check.h>

/* Fontconfig, which cairo finds fonts with, keeps pointers as offsets that LeakSanitizer cannot follow. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void) { return "leak:libfontconfig"; }

/* clang 14's leak check misreads the thread-local storage of Mesa's driver, and crashes. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
__attribute__((visibility("default"))) const char *__asan_default_options(void) { return "intercept_tls_get_addr=0"; }

canvas *canvas_open(int width, int height)
{
    headless_open();
    canvas *sheet = zeroed_array(1, sizeof *sheet);
    renderer_open(&sheet->gpu);
    sheet->view = (camera){.distance = 1, .width = width, .height = height};
    sheet->look = (style){.cut_height = INFINITY, .line_width = 2};
    return sheet;
}

void canvas_close(canvas *sheet)
{
    drawing_free(&sheet->content);
    renderer_close(&sheet->gpu);
    ck_assert_uint_eq(glGetError(), GL_NO_ERROR);
    free(sheet);
    headless_close();
}

void canvas_draw(canvas *sheet) { renderer_draw(&sheet->gpu, &sheet->content, &sheet->view, &sheet->look); }

model model_of_soup(const soup *surface)
{
    gm_mesh_def def = soup_def(surface);
    gm_mesh *mesh = gm_mesh_create(&def, NULL);
    ck_assert_ptr_nonnull(mesh);
    model shape = model_from_mesh(mesh);
    gm_mesh_release(mesh);
    return shape;
}

snapshot take_snapshot(const renderer *gpu)
{
    return (snapshot){renderer_read(gpu), gpu->view.width, gpu->view.height};
}

rgb colour_at(snapshot picture, double x, double y)
{
    if (!(x >= 0 && y >= 0 && x < picture.width && y < picture.height))
        ck_abort_msg("%g, %g is outside the picture", x, y);
    const uint8_t *pixel = picture.pixels + 3 * ((picture.height - 1 - (int)y) * picture.width + (int)x);
    return (rgb)(pixel[0] << 16 | pixel[1] << 8 | pixel[2]);
}

double colour_difference(rgb a, rgb b)
{
    double most = 0;
    for (int i = 0; i < 3; i++)
        most = fmax(most, fabsf(rgb_channel(a, i) - rgb_channel(b, i)));
    return most;
}

vec3d place_in_picture(const camera *view, vec3d point)
{
    vec3d local = rigid_to_local(camera_pose(view), point);
    double scale = camera_focal_length(view) / -local.z;
    return (vec3d){view->width / 2.0 + local.x * scale, view->height / 2.0 - local.y * scale, -local.z};
}
