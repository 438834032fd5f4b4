/* One query of a concave mesh, the body, against another mesh, the world. All is in the body's stored coordinates. */
#ifndef GM_CONTACT_BODY_MESH_QUERY_H
#define GM_CONTACT_BODY_MESH_QUERY_H

#include "base/array.h"
#include "contact/body/body.h"
#include "contact/body/window.h"
#include "contact/manifold.h"

/* Unit normals in floats with a greater dot product are one. */
#define GM_PARALLEL_COSINE 0.9999995f

/* In radians. A normal this near to one that the body's surface gives is taken for it. */
#define GM_SURFACE_SLOPE 0.01f

/* A face of the body and one of the world that intersect. */
typedef struct gm_face_pair {
    uint32_t body_face, world_face;
    gm_float_plane plane; /* the world face's, with its counter-clockwise normal */
    vec3s point;          /* the middle of the segment that they share */
    float distance;       /* squared, to the nearest pair that has had its turn; negative once it is done itself */
} gm_face_pair;

typedef struct gm_found_manifold {
    gm_manifold manifold;
    const gm_convex *piece; /* that it came from */
    gm_float_plane plane;   /* its contact plane */
    float depth;            /* of its deepest point */
    bool internal;          /* its normal comes from a side of a piece that is not on the body's surface */
} gm_found_manifold;

typedef struct gm_mesh_query {
    const gm_mesh_view *world, *body_view;
    const gm_body *body;
    gm_frame frame; /* the body's stored coordinates in the world's */

    float radius;
    float rounding; /* of the body's coordinates */
    float smooth;   /* the smooth length */
    GM_ARRAY(gm_face_pair, 256) pairs;
    GM_ARRAY(gm_found_manifold, 32) found;
} gm_mesh_query;

typedef enum gm_planes_met { GM_NO_PLANE, GM_ONE_PLANE, GM_MANY_PLANES } gm_planes_met;

/* one_plane.simd.c: how many planes of the world the body crosses. One that ends within its bounds counts as many. */
GM_DECLARE_KERNEL(gm_planes_met, gm_count_planes, (const gm_mesh_query *query));

/* intersect.simd.c: lists the pairs. */
GM_DECLARE_KERNEL(void, gm_find_face_pairs, (gm_mesh_query * query));

/* pieces.c: runs the convex rule on the pieces that hold the pairs' body faces, and lists what it finds. */
void gm_collide_pieces(gm_mesh_query *query);

/* merge.c: makes one set of those manifolds, about the middle of the body's bounds. */
void gm_merge_pieces(gm_mesh_query *query, gm_manifold_set *manifolds);

typedef enum gm_place_on_body {
    GM_OFF_SURFACE,
    GM_ON_SLOPE, /* the surface goes down from it */
    GM_LOCALLY_LOWEST
} gm_place_on_body;

/* surface.c: how a point lies on the body's surface, with heights taken along `up`. */
gm_place_on_body gm_find_place_on_body(const gm_mesh_query *query, vec3s point, vec3s up);

/* sunk_part.c: for a pair whose world face holds the body along `up`, where the body goes on below its piece. Finds the
 * deepest vertices of the part that has sunk through that plane, and marks the pairs around it as done. The normal
 * is turned round if the part on the other side is the shallower one. False if the part is not wholly under the
 * surface. */
bool gm_find_sunk_part(gm_mesh_query *query, const gm_face_pair *pair, vec3s up, float known_depth,
                       gm_manifold *manifold);

/* A world face as planes, which stay exact near the body however far away its corners are. */
typedef struct gm_world_face {
    uint32_t face;
    gm_float_plane plane;
    gm_dvec corners[3];
    gm_float_plane sides[3]; /* perpendicular to it through each edge, facing in */
} gm_world_face;

static inline gm_float_plane gm_plane_through(gm_dvec normal, gm_dvec point)
{
    return (gm_float_plane){gm_narrow(normal), (float)gm_ddot(normal, point)};
}

/* False for a face without area. */
static inline bool gm_place_world_face(const gm_mesh_query *query, uint32_t face, gm_world_face *placed)
{
    const gm_mesh *mesh = query->world->mesh;
    gm_dvec *corners = placed->corners;
    for (int i = 0; i < 3; i++)
        corners[i] = gm_point_into(&query->frame, gm_widen(gm_face_corner(mesh, face, i)));
    gm_dvec normal = gm_dcross(gm_dsub(corners[1], corners[0]), gm_dsub(corners[2], corners[0])), on = corners[0];
    double area = gm_dlength(normal);
    if (!(area > GM_LEAST_NORMAL))
        return false;
    normal = gm_dscale(normal, 1 / area);
    uint32_t patch = gm_face_patch(gm_face_flags(mesh, face));
    if (patch) {
        gm_dvec shared = gm_direction_into(&query->frame, mesh->patches[patch].normal);
        normal = gm_dscale(shared, gm_ddot(shared, normal) < 0 ? -1 : 1);
        on = gm_point_into(&query->frame, gm_dscale(mesh->patches[patch].normal, mesh->patches[patch].offset));
    }
    placed->face = face;
    placed->plane = gm_plane_through(normal, on);
    for (int i = 0; i < 3; i++) {
        gm_dvec in = gm_dcross(normal, gm_dsub(corners[(i + 1) % 3], corners[i]));
        placed->sides[i] = gm_plane_through(gm_dscale(in, 1 / (gm_dlength(in) + GM_TINY)), corners[i]);
    }
    return true;
}

#endif
