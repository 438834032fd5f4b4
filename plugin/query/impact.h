/* The time of impact of a shape cast with one face, in double precision. */
#ifndef GM_QUERY_IMPACT_H
#define GM_QUERY_IMPACT_H

#include "math/convex.h"
#include "mesh/mesh.h"

/* A shape on a straight path, in a mesh's stored coordinates. */
typedef struct gm_shape_cast {
    gm_convex shape;
    gm_dvec direction; /* a unit vector */
    double length;
    bool skip_overlaps;   /* leaves out faces that it overlaps at the start */
    bool with_neighbours; /* also meets the faces of adjoining tiles */
} gm_shape_cast;

typedef struct gm_impact {
    double distance;
    gm_dvec point, normal; /* the normal points at the shape */
    uint32_t face;
    bool overlap;  /* at the start; the point and normal are then only a guess */
    bool on_plane; /* the normal is the face's own */
    bool back;     /* met from behind */
} gm_impact;

/* Fills in `impact` only if the shape meets the face within `limit`. */
bool gm_face_impact(const gm_mesh *mesh, uint32_t face, const gm_shape_cast *cast, double limit, gm_impact *impact);

#endif
