/* gridmesh-view, which `gridmesh view` runs. It is a program of its own so that nothing else needs OpenGL. */
#include "render/headless.h"
#include "viewer.h"
#include "window.h"

#include <png.h>

static bool write_png(const char *path, const renderer *gpu)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)gpu->view.width,
                       .height = (png_uint_32)gpu->view.height,
                       .format = PNG_FORMAT_RGB};
    /* Given the path, libpng would delete whatever it names when a write fails, even a device or a link. */
    FILE *out = fopen(path, "wb");
    uint8_t *pixels = renderer_read(gpu);
    int bottom_up = -3 * gpu->view.width;
    bool written = out && png_image_write_to_stdio(&image, out, false, pixels, bottom_up, NULL);
    written = out && fclose(out) == 0 && written;
    if (!written)
        warn("cannot write %s", path);
    free(pixels);
    return written;
}

static bool save_picture(document *file, const view_options *options)
{
    headless_open();
    viewer app;
    bool saved = viewer_open(&app, file, options);
    if (saved) {
        viewer_draw(&app);
        saved = write_png(options->png, &app.gpu);
    }
    viewer_close(&app);
    headless_close();
    return saved;
}

int main(int argc, char **argv)
{
    view_options options = read_view_options(argc, argv);
    dInitODE2(0);
    dAllocateODEDataForThread((unsigned)dAllocateMaskAll);
    document file;
    bool shown = document_open(&file, &options) && (options.png ? save_picture : show_window)(&file, &options);
    document_close(&file);
    dCloseODE();
    return shown ? EXIT_SUCCESS : EXIT_FAILURE;
}
