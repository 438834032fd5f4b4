/* Turns a drawing into buffers of floats, measured from the eye, and draws runs of them. */
#ifndef VIEW_RENDER_BATCH_H
#define VIEW_RENDER_BATCH_H

#include "camera.h"
#include "drawing.h"

typedef enum batch_part { PART_WORLDS, PART_BODIES, PART_MARKERS, PART_CELLS, PART_SKETCH } batch_part;

/* An item as item.glsl reads it. */
typedef struct instance {
    float axes[3][3]; /* in the eye's frame */
    float eye[3];     /* in the item's frame, divided by its size */
    float size[3];    /* divided by the camera's distance */
    uint32_t colour;
    uint32_t id;
    uint32_t kind; /* a solid's kind; for a model, 1 to hide its back faces */
} instance;

/* Neighbouring instances that one call draws. */
typedef struct run {
    batch_part part;
    const model *model;
    size_t first, count;
} run;

typedef struct batch {
    LIST(instance) instances;
    LIST(run) runs;
    corner_list sketch_faces;
    LIST(edge) sketch_edges;
    model sketch; /* the patches and strokes */
    unsigned instance_buffer;
    int draw_calls; /* since batch_fill */
} batch;

/* Start with a zeroed batch. Sorts the drawing's items by model. */
void batch_fill(batch *all, drawing *content, const camera *view, const style *look);
void batch_free(batch *all);

/* Each draws with the program in use. */
void batch_draw_solids(batch *all, batch_part part);
void batch_draw_faces(batch *all, batch_part part);
void batch_draw_edges(batch *all, batch_part part, bool with_flat_edges);

#endif
