/* Where a moving solid first meets one face, in double precision. */
#ifndef GM_QUERY_IMPACT_H
#define GM_QUERY_IMPACT_H

#include "mesh/mesh.h"
#include "query/solid.h"

/* A solid on a straight path, in a mesh's stored coordinates. */
typedef struct gm_flight {
    gm_solid solid;
    gm_dvec direction; /* a unit vector */
    double length;
    bool skip_overlaps;   /* leaves out faces that it overlaps at the start */
    bool with_neighbours; /* also meets the faces of adjoining tiles */
} gm_flight;

typedef struct gm_impact {
    double distance;
    gm_dvec point, normal; /* the normal points at the solid */
    uint32_t face;
    bool overlap;  /* at the start; the point and normal are then only a guess */
    bool on_plane; /* the normal is the face's own */
    bool back;     /* met from behind */
} gm_impact;

/* Fills in `impact` only if the solid meets the face within `limit`. */
bool gm_face_impact(const gm_mesh *mesh, uint32_t face, const gm_flight *flight, double limit, gm_impact *impact);

#endif
