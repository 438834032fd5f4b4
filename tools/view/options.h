/* The viewer's command line. */
#ifndef VIEW_OPTIONS_H
#define VIEW_OPTIONS_H

#include "common/cli.h"
#include "render/camera.h"
#include "replay/frame.h"

typedef enum layer { LAYER_CONTACTS, LAYER_RAYS, LAYER_CELLS, LAYER_STAGES, LAYER_EDGES, LAYER_COUNT } layer;

/* With NULL at the end. */
extern const char *const layer_names[LAYER_COUNT + 1];

typedef enum back_faces { BACK_FACES_AUTO, BACK_FACES_SHOW, BACK_FACES_HIDE } back_faces;

enum { NOT_GIVEN = -1 };

typedef struct view_options {
    common_options common;
    const char *path, *png, *case_words;
    int run, step, engine, body; /* each may be NOT_GIVEN */
    camera view;
    int camera_numbers; /* how many of azimuth, elevation, distance, x, y and z were given */
    bool layers[LAYER_COUNT];
    bool line_drawing, follow, no_text, stats, picks;
    back_faces backs;
    double cut_height, line_width, pick[2];
} view_options;

/* Exits on a mistake. */
view_options read_view_options(int argc, char **argv);

#endif
