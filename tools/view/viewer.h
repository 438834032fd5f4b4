/* What the viewer is showing, and the things done to it from the keyboard, the mouse or the command line. */
#ifndef VIEW_VIEWER_H
#define VIEW_VIEWER_H

#include "figures.h"
#include "render/renderer.h"

/* How far a face got on its way to a contact with the chosen body. */
typedef enum fate { FATE_SKIPPED, FATE_FAILED_AABB, FATE_FAILED_BOX, FATE_UNTOUCHED, FATE_TOUCHED, FATE_COUNT } fate;

typedef struct picked_face {
    int tile; /* -1 if none is picked */
    gm_ray_hit hit;
} picked_face;

typedef struct viewer {
    document *file;
    figures figures;
    renderer gpu;
    drawing content;

    camera view, first_view;
    style look;
    bool layers[LAYER_COUNT];
    const scene_frame *frame; /* empty for a mesh */
    double wanted_step;
    int body; /* the chosen one, or -1 */
    bool following;
    picked_face picked;

    bool traced; /* whether `fates` has more than the touched faces */
    size_t fates[FATE_COUNT];

    bool in_window, shows_text, shows_keys, playing, prints_stats;
    double speed, text_scale;
    char notice[sizeof(gm_error)];
} viewer;

/* Needs an OpenGL context. On failure prints why. Call viewer_close either way. */
bool viewer_open(viewer *app, document *file, const view_options *options);
void viewer_close(viewer *app);

/* Leaves the picture in `gpu`. */
void viewer_draw(viewer *app);

/* Goes as far towards `wanted_step` as `seconds` of simulation allow. False if there is more to do. */
bool viewer_seek(viewer *app, double seconds);

/* Chooses the body or picks the face at a place in the last picture. */
void viewer_click(viewer *app, double x, double y);

/* Moves in on the chosen body, or else on the first. */
void viewer_follow(viewer *app);

/* The part of the line of sight through a place that is not cut away. */
gm_ray viewer_ray(const viewer *app, double x, double y);

/* framing.c: the first view leaves out the empty parts of a world, such as a vast ground plane. */
void frame_first_view(viewer *app);
void frame_everything(viewer *app);
void measure_heights(viewer *app);

/* Whether the camera sees mostly the outside of rooms whose faces point inward. */
bool looks_at_an_interior(const viewer *app);

/* layers.c and stages.c */
void add_layers(viewer *app);
void add_stages(viewer *app);

typedef struct load_band {
    size_t most_faces; /* in a cell of this colour */
    rgb colour;
} load_band;

enum { LOAD_BAND_COUNT = 6 };
extern const load_band load_bands[LOAD_BAND_COUNT];
extern const rgb fate_colours[FATE_COUNT];

#endif
