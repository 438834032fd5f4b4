/* A gridmesh geom as a query needs it, and ODE's vectors and poses as ours. */
#ifndef GM_ODE_PLACED_H
#define GM_ODE_PLACED_H

#include "mesh/view.h"

#include <gridmesh/geom.h>

/* What each gridmesh geom holds. */
typedef struct gm_geom_data {
    gm_mesh *mesh;
    gm_face_filter *filter;
    void *user;
    struct gm_stand_in *stand_in; /* NULL until it meets a heightfield */
} gm_geom_data;

typedef struct gm_placed_mesh {
    gm_mesh_view view; /* first, so that its filter can find the rest */
    gm_frame frame;    /* the mesh's stored coordinates, in the world */
    dGeomID geom, other;
    const gm_geom_data *data;
} gm_placed_mesh;

GM_INLINE gm_dvec gm_from_ode(const dReal *v) { return gm_dvec_of(v[0], v[1], v[2]); }

GM_INLINE void gm_to_ode(dReal *out, gm_dvec v)
{
    for (int i = 0; i < 3; i++)
        out[i] = (dReal)v.raw[i];
}

GM_INLINE gm_frame gm_frame_from_ode(const dReal *position, const dReal *r)
{
    return (gm_frame){gm_from_ode(position),
                      {gm_dvec_of(r[0], r[4], r[8]), gm_dvec_of(r[1], r[5], r[9]), gm_dvec_of(r[2], r[6], r[10])}};
}

/* A geom's pose, where ODE keeps it. */
typedef struct gm_pose {
    const dReal *position, *rotation;
} gm_pose;

GM_INLINE gm_pose gm_pose_of(dGeomID geom) { return (gm_pose){dGeomGetPosition(geom), dGeomGetRotation(geom)}; }

GM_INLINE gm_frame gm_geom_frame(dGeomID geom)
{
    gm_pose pose = gm_pose_of(geom);
    return gm_frame_from_ode(pose.position, pose.rotation);
}

/* NULL if `geom` is not a gridmesh. */
gm_geom_data *gm_geom_data_of(dGeomID geom);

bool gm_placed_allows(const gm_mesh_view *view, int triangle);

/* Sets all but the frame, which rays do without. The query is on behalf of `other`, which may be 0. */
GM_INLINE void gm_place_view(gm_placed_mesh *placed, dGeomID geom, const gm_geom_data *data, dGeomID other)
{
    placed->view = (gm_mesh_view){data->mesh, data->filter ? gm_placed_allows : NULL};
    placed->geom = geom;
    placed->other = other;
    placed->data = data;
}

/* Places `data` at the pose of `geom`. */
GM_INLINE void gm_place(gm_placed_mesh *placed, dGeomID geom, const gm_geom_data *data, dGeomID other)
{
    gm_place_view(placed, geom, data, other);
    placed->frame = gm_geom_frame(geom);
    placed->frame.origin = gm_point_out_of(&placed->frame, data->mesh->origin);
}

#endif
