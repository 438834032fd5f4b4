#include "headless.h"

#include <epoxy/egl.h>
#include <err.h>
#include <stdlib.h>

enum { MAX_DEVICES = 16 };

static bool open_device(EGLDeviceEXT device)
{
    static const EGLint version[] = {
        EGL_CONTEXT_MAJOR_VERSION,           3,       EGL_CONTEXT_MINOR_VERSION, 3, EGL_CONTEXT_OPENGL_PROFILE_MASK,
        EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    if (!eglInitialize(display, NULL, NULL))
        return false;
    eglBindAPI(EGL_OPENGL_API);
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    if (context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
        return true;
    eglTerminate(display);
    return false;
}

void headless_open(void)
{
    /* Mesa lists its software driver as the last device. */
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;
    if (epoxy_has_egl() && epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device"))
        eglQueryDevicesEXT(MAX_DEVICES, devices, &count);
    for (int i = 0; i < count; i++)
        if (open_device(devices[i]))
            return;
    errx(EXIT_FAILURE, "no EGL driver offers OpenGL 3.3; on Debian, install libegl1 and libgl1-mesa-dri");
}

void headless_close(void)
{
    /* The display stays: ending it unloads Mesa's driver, which then leaks its tables. */
    EGLDisplay display = eglGetCurrentDisplay();
    eglDestroyContext(display, eglGetCurrentContext());
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}
