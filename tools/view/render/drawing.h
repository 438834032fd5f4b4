/* Everything in one picture, in world coordinates. */
#ifndef VIEW_RENDER_DRAWING_H
#define VIEW_RENDER_DRAWING_H

#include "model.h"

/* solids.glsl has the same list. Capsules and cylinders run along z. */
typedef enum solid_kind { SOLID_SPHERE, SOLID_CAPSULE, SOLID_CYLINDER, SOLID_BOX } solid_kind;

/* An exact solid, or a placed model. */
typedef struct item {
    const model *model; /* NULL for a solid */
    solid_kind kind;
    rigid place;
    vec3d size; /* half a solid's bounding box, or a model's scale */
    rgb colour;
    uint32_t id; /* what renderer_probe reports: from 1 up for a body, otherwise 0 */
} item;

/* A face painted over the world. */
typedef struct patch {
    vec3d corners[3];
    rgb colour;
    double hidden; /* the share that shows through a body */
} patch;

typedef struct stroke {
    vec3d from, to;
    rgb colour;
    double opacity;
    double width;  /* in line widths */
    double hidden; /* the share that shows where something is in front */
} stroke;

typedef LIST(item) item_list;

typedef struct drawing {
    item_list worlds;
    item_list bodies;  /* one draw call for all solids, and two for each model */
    item_list markers; /* solids that show through bodies */
    item_list cells;   /* translucent boxes */
    LIST(patch) patches;
    LIST(stroke) strokes;
} drawing;

typedef struct style {
    bool line_drawing;
    bool edge_classes;
    bool hide_back_faces;
    bool draft;             /* quicker, with no antialiasing and no soft shadows */
    double cut_height;      /* the world above it is left out; may be infinite */
    double lowest, highest; /* of the world, which is tinted by height */
    double line_width;      /* in pixels */
} style;

static inline void drawing_clear(drawing *all)
{
    all->worlds.count = all->bodies.count = all->markers.count = all->cells.count = 0;
    all->patches.count = all->strokes.count = 0;
}

static inline void drawing_free(drawing *all)
{
    free(all->worlds.items);
    free(all->bodies.items);
    free(all->markers.items);
    free(all->cells.items);
    free(all->patches.items);
    free(all->strokes.items);
}

#endif
