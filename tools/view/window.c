/* Draws only when something has changed. Where a picture is slow to draw, motion gets drafts. */
#include "window.h"

#include "controls.h"
#include "panels.h"

#include <GLFW/glfw3.h>
#include <ctype.h>

/* In seconds. */
#define SLOW_PICTURE 0.04
#define REST_BEFORE_REFINING 0.2
#define SIMULATION_SLICE 0.05
#define LONGEST_FRAME 0.25

#define DEGREES_PER_PIXEL 0.3
#define ZOOM_PER_NOTCH 0.82
#define CLICK_SLOP 4.0

typedef enum drag { DRAG_NONE, DRAG_CLICK, DRAG_ORBIT, DRAG_PAN, DRAG_SCRUB } drag;

typedef struct window {
    GLFWwindow *handle;
    viewer app;
    bool changed, slow;
    drag dragging;
    double x, y; /* of the pointer, in the picture's pixels */
} window;

static void on_error(int code, const char *description)
{
    (void)code;
    warnx("%s", description);
}

static void on_character(GLFWwindow *handle, unsigned character)
{
    window *ui = glfwGetWindowUserPointer(handle);
    unsigned key = character < 128 ? (unsigned)tolower((int)character) : character;
    if (key == 'q')
        glfwSetWindowShouldClose(handle, true);
    else
        ui->changed |= press_key(&ui->app, key, false);
}

static void on_key(GLFWwindow *handle, int key, int scancode, int action, int modifiers)
{
    (void)scancode;
    static const struct {
        int glfw;
        unsigned ours;
    } keys[] = {{GLFW_KEY_LEFT, KEY_LEFT}, {GLFW_KEY_RIGHT, KEY_RIGHT},   {GLFW_KEY_UP, KEY_UP},
                {GLFW_KEY_DOWN, KEY_DOWN}, {GLFW_KEY_HOME, KEY_HOME},     {GLFW_KEY_END, KEY_END},
                {GLFW_KEY_TAB, KEY_TAB},   {GLFW_KEY_ESCAPE, KEY_ESCAPE}, {GLFW_KEY_F1, 'h'}};
    window *ui = glfwGetWindowUserPointer(handle);
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (key == keys[i].glfw && action != GLFW_RELEASE)
            ui->changed |= press_key(&ui->app, keys[i].ours, modifiers & GLFW_MOD_SHIFT);
}

static void scrub(window *ui)
{
    ui->app.playing = false;
    ui->app.wanted_step = step_bar_step(&ui->app, ui->x);
}

static void on_button(GLFWwindow *handle, int button, int action, int modifiers)
{
    window *ui = glfwGetWindowUserPointer(handle);
    if (action == GLFW_RELEASE) {
        if (ui->dragging == DRAG_CLICK) {
            viewer_click(&ui->app, ui->x + 0.5, ui->y + 0.5);
            ui->changed = true;
        }
        ui->dragging = DRAG_NONE;
    } else if (button != GLFW_MOUSE_BUTTON_LEFT || modifiers & GLFW_MOD_SHIFT) {
        ui->dragging = DRAG_PAN;
    } else if (is_on_step_bar(&ui->app, ui->y)) {
        ui->dragging = DRAG_SCRUB;
        scrub(ui);
    } else {
        ui->dragging = DRAG_CLICK;
    }
}

static void on_move(GLFWwindow *handle, double x, double y)
{
    window *ui = glfwGetWindowUserPointer(handle);
    viewer *app = &ui->app;
    int width;
    glfwGetWindowSize(handle, &width, NULL);
    double scale = app->view.width / fmax(1, width), right = x * scale - ui->x, down = y * scale - ui->y;
    if (ui->dragging == DRAG_CLICK && hypot(right, down) < CLICK_SLOP * app->text_scale)
        return;
    ui->x += right;
    ui->y += down;
    if (ui->dragging == DRAG_SCRUB) {
        scrub(ui);
    } else if (ui->dragging == DRAG_PAN) {
        app->following = false;
        camera_pan(&app->view, right, down);
        ui->changed = true;
    } else if (ui->dragging != DRAG_NONE) {
        ui->dragging = DRAG_ORBIT;
        double turn = DEGREES_PER_PIXEL / app->text_scale;
        camera_orbit(&app->view, -right * turn, down * turn);
        ui->changed = true;
    }
}

static void on_scroll(GLFWwindow *handle, double sideways, double notches)
{
    (void)sideways;
    window *ui = glfwGetWindowUserPointer(handle);
    viewer *app = &ui->app;
    /* The depth is that of the last picture, which may be a few notches old. */
    const camera *drawn = &app->gpu.view;
    double depth = renderer_probe(&app->gpu, ui->x, ui->y).depth;
    vec3d anchor = vec3d_step(camera_pose(drawn).position, camera_ray(drawn, ui->x, ui->y),
                              isfinite(depth) ? depth : drawn->distance);
    camera_zoom(&app->view, app->following ? app->view.target : anchor, pow(ZOOM_PER_NOTCH, notches));
    ui->changed = true;
}

static void on_refresh(GLFWwindow *handle) { ((window *)glfwGetWindowUserPointer(handle))->changed = true; }

static void on_resize(GLFWwindow *handle, int width, int height)
{
    window *ui = glfwGetWindowUserPointer(handle);
    if (width > 0 && height > 0) {
        ui->app.view.width = width;
        ui->app.view.height = height;
        ui->changed = true;
    }
}

static void show_picture(window *ui, bool draft)
{
    double start = glfwGetTime();
    ui->changed = false;
    ui->app.look.draft = draft;
    viewer_draw(&ui->app);
    renderer_present(&ui->app.gpu);
    if (!draft) {
        glFinish();
        ui->slow = glfwGetTime() - start > SLOW_PICTURE;
    }
    glfwSwapBuffers(ui->handle);
}

static void run_window(window *ui)
{
    viewer *app = &ui->app;
    show_picture(ui, false);
    double last_time = glfwGetTime(), last_change = last_time;
    while (!glfwWindowShouldClose(ui->handle)) {
        int shown_step = app->frame->step;
        bool arrived = viewer_seek(app, SIMULATION_SLICE);
        if (ui->changed || app->frame->step != shown_step) {
            show_picture(ui, ui->slow);
            last_change = glfwGetTime();
        } else if (app->look.draft && !app->playing && glfwGetTime() - last_change >= REST_BEFORE_REFINING) {
            show_picture(ui, false);
        }

        bool was_playing = app->playing;
        if (!arrived)
            glfwPollEvents();
        else if (app->playing || app->look.draft)
            glfwWaitEventsTimeout(app->playing ? 0.002 : REST_BEFORE_REFINING);
        else
            glfwWaitEvents();
        /* A simulation slower than real time sets the pace. */
        double time = glfwGetTime();
        if (was_playing && arrived)
            pass_time(app, fmin(time - last_time, LONGEST_FRAME));
        last_time = time;
    }
}

static GLFWwindow *open_window(const view_options *options)
{
    glfwSetErrorCallback(on_error);
    if (!glfwInit())
        return NULL;
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    return glfwCreateWindow(options->view.width, options->view.height, "gridmesh view", NULL, NULL);
}

static void connect_window(window *ui)
{
    viewer *app = &ui->app;
    float scale;
    glfwGetWindowContentScale(ui->handle, &scale, NULL);
    app->text_scale = fmax(1, scale);
    app->look.line_width *= app->text_scale;
    app->in_window = true;
    glfwGetFramebufferSize(ui->handle, &app->view.width, &app->view.height);
    glfwSetWindowUserPointer(ui->handle, ui);
    glfwSetCharCallback(ui->handle, on_character);
    glfwSetKeyCallback(ui->handle, on_key);
    glfwSetMouseButtonCallback(ui->handle, on_button);
    glfwSetCursorPosCallback(ui->handle, on_move);
    glfwSetScrollCallback(ui->handle, on_scroll);
    glfwSetWindowRefreshCallback(ui->handle, on_refresh);
    glfwSetFramebufferSizeCallback(ui->handle, on_resize);
    double x, y;
    glfwGetCursorPos(ui->handle, &x, &y);
    on_move(ui->handle, x, y);
}

bool show_window(document *file, const view_options *options)
{
    window ui = {.handle = open_window(options)};
    if (!ui.handle) {
        warnx("cannot open a window with OpenGL 3.3; --png OUT draws a picture without one");
        glfwTerminate();
        return false;
    }
    glfwMakeContextCurrent(ui.handle);
    glfwSwapInterval(1);
    bool opened = viewer_open(&ui.app, file, options);
    if (opened) {
        connect_window(&ui);
        ui.app.playing = document_has_steps(file) && options->step == NOT_GIVEN;
        run_window(&ui);
    }
    viewer_close(&ui.app);
    glfwTerminate();
    return opened;
}
