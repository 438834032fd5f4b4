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

/* A face's counter-clockwise unit normal. A thin face takes its patch's, as rounding decides its own. */
GM_INLINE gm_dvec gm_face_front(const gm_mesh *mesh, uint32_t face)
{
    gm_dvec a = gm_widen(gm_face_corner(mesh, face, 0)), b = gm_widen(gm_face_corner(mesh, face, 1));
    gm_dvec front = gm_dcross(gm_dsub(b, a), gm_dsub(gm_widen(gm_face_corner(mesh, face, 2)), a));
    uint32_t info = mesh->bvh.packets[face / 8].info[face % 8];
    if (info & GM_FACE_THIN) {
        gm_dvec normal = mesh->patches[gm_face_patch(info)].normal;
        return gm_dscale(normal, gm_ddot(normal, front) < 0 ? -1 : 1);
    }
    double area = gm_dlength(front);
    return area > 0 ? gm_dscale(front, 1 / area) : gm_dvec_of(0, 0, 1);
}

/* Fills in `impact` only if the solid meets the face within `limit`. */
bool gm_face_impact(const gm_mesh *mesh, uint32_t face, const gm_flight *flight, double limit, gm_impact *impact);

#endif
