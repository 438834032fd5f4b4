/* How the world's tiles and the bodies are drawn. Bodies that differ only in size share a model. */
#ifndef VIEW_FIGURES_H
#define VIEW_FIGURES_H

#include "document.h"
#include "render/drawing.h"

typedef struct figures {
    model *models; /* the tiles' first */
    size_t model_count;
    item *bodies; /* still to be placed */
} figures;

/* Both need an OpenGL context. */
figures figures_build(const document *file);
void figures_free(figures *all);

/* A corner of its bounding box, in its own frame. Bits 0 to 2 of `corner` choose the high side of x, y and z. */
vec3d item_corner(const item *thing, int corner);

/* The radius of a ball about the item's origin that holds it. */
double item_reach(const item *thing);

#endif
