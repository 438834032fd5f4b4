/* Cuts polygons into triangles by clipping ears. Assimp's own step covers the notches of concave polygons that have
 * three corners in a row, such as a wall with two doors. */
#ifndef GM_IMPORT_POLYGON_H
#define GM_IMPORT_POLYGON_H

#include <stdbool.h>
#include <stdint.h>

/* Working room: one for each corner of the polygon. */
typedef struct gm_corner {
    double x, y;
    unsigned before, after;
    bool blocks; /* still there and not convex, so it may lie within an ear */
    bool is_ear;
} gm_corner;

/* Writes `count` - 2 triangles with the polygon's winding; a convex one becomes a fan from its first corner. */
void gm_cut_polygon(double (*vertices)[3], const unsigned *indices, unsigned count, gm_corner *corners,
                    uint32_t (*triangles)[3]);

#endif
