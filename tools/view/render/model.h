/* A mesh's faces and edges, laid out for the shaders. */
#ifndef VIEW_RENDER_MODEL_H
#define VIEW_RENDER_MODEL_H

#include "common/vec3d.h"
#include "list.h"
#include "palette.h"

#include <gridmesh/inspect.h>

static inline void store_floats(vec3d from, float to[3])
{
    to[0] = (float)from.x;
    to[1] = (float)from.y;
    to[2] = (float)from.z;
}

typedef struct face_corner {
    float position[3];
    int16_t normal[4];
    uint32_t colour;
} face_corner;

/* When an edge is drawn; edges.glsl has the same list. */
typedef enum edge_role {
    EDGE_FLAT,   /* only with the edge classes */
    EDGE_SMOOTH, /* also where it is a silhouette */
    EDGE_CREASE, /* always */
    EDGE_STROKE  /* always, in its own colour */
} edge_role;

typedef struct edge {
    float ends[2][3];
    int16_t normals[2][4]; /* of the faces on either side, wound alike */
    uint32_t colour;
    uint8_t role;
    uint8_t width;  /* in tenths of the line width */
    uint8_t hidden; /* how much shows, in percent, where something is in front */
    uint8_t unused;
} edge;

typedef struct model {
    vec3d centre, half_size; /* of the bounds; the buffers' coordinates start from the centre */
    unsigned faces, edges;   /* OpenGL buffers */
    size_t corner_count, edge_count;
    size_t flat_edge_count; /* these come first */
} model;

/* Both need an OpenGL context. */
model model_from_mesh(const gm_mesh *mesh);
void model_free(model *shape);

/* Appends a face, with its corners taken from `origin`. */
typedef LIST(face_corner) corner_list;
void add_face(corner_list *list, const vec3d corners[3], vec3d origin, uint32_t colour);

/* False if the mesh has no such face. */
bool read_face(const gm_mesh *mesh, int triangle, vec3d corners[3]);

/* How the edge layer shows an edge. */
typedef struct edge_style {
    const char *name;
    rgb colour;
    uint8_t width;
} edge_style;

enum { EDGE_STYLE_CLASH = GM_EDGE_SEAM + 1, EDGE_STYLE_COUNT };
extern const edge_style edge_styles[EDGE_STYLE_COUNT];

static inline const edge_style *edge_style_of(gm_edge_info info)
{
    return &edge_styles[info.winding_clash ? EDGE_STYLE_CLASH : info.kind];
}

#endif
