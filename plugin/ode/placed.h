/* A gridmesh geom as a query needs it, and ODE's vectors and poses as ours. */
#ifndef GM_ODE_PLACED_H
#define GM_ODE_PLACED_H

#include "mesh/view.h"
#include "ode/fields.h"

#include <gridmesh/geom.h>
#include <string.h>

/* What each gridmesh geom holds. */
typedef struct gm_geom_data {
    gm_mesh *mesh;
    gm_face_filter *filter;
    void *user;
} gm_geom_data;

typedef struct gm_placed {
    gm_view view;   /* first, so that its filter can find the rest */
    gm_frame frame; /* the mesh's stored coordinates, in the world */
    dGeomID geom, other;
    const gm_geom_data *data;
} gm_placed;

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

GM_INLINE gm_frame gm_geom_frame(dGeomID geom)
{
    gm_pose pose = gm_pose_of(geom);
    return gm_frame_from_ode(pose.position, pose.rotation);
}

/* NULL if `geom` is not a gridmesh. */
gm_geom_data *gm_geom_data_of(dGeomID geom);

bool gm_placed_allows(const gm_view *view, int triangle);

/* Places `data` at the pose of `geom`, for a query on behalf of `other`, which may be 0. */
GM_INLINE void gm_place(gm_placed *placed, dGeomID geom, const gm_geom_data *data, dGeomID other)
{
    placed->view = (gm_view){data->mesh, data->filter ? gm_placed_allows : NULL};
    placed->frame = gm_geom_frame(geom);
    placed->frame.origin = gm_point_out_of(&placed->frame, data->mesh->origin);
    placed->geom = geom;
    placed->other = other;
    placed->data = data;
}

/* The i-th contact of a collider's output, whose stride is `skip` bytes. */
GM_INLINE dContactGeom *gm_contact_at(dContactGeom *contacts, int skip, int i)
{
    return (dContactGeom *)((char *)contacts + (ptrdiff_t)skip * i);
}

GM_INLINE void gm_to_ode_in_pairs(dVector3 out, gm_dvec a)
{
    typedef dReal pair __attribute__((vector_size(2 * sizeof(dReal))));
    pair first = {(dReal)a.x, (dReal)a.y};
    memcpy(out, &first, sizeof first);
    out[2] = (dReal)a.z;
}

/* dCollide reads these fields back in pairs, and would stall on any that were written one by one. */
GM_INLINE void gm_set_contact(dContactGeom *contact, dGeomID first, dGeomID second, gm_dvec point, gm_dvec normal,
                              double depth, int first_side, int second_side)
{
    typedef uintptr_t two_geoms __attribute__((vector_size(2 * sizeof(dGeomID))));
    two_geoms geoms = {(uintptr_t)first, (uintptr_t)second};
    uint64_t sides = (uint64_t)(uint32_t)second_side << 32 | (uint32_t)first_side;
    gm_to_ode_in_pairs(contact->pos, point);
    gm_to_ode_in_pairs(contact->normal, normal);
    contact->depth = (dReal)depth;
    memcpy((char *)contact + offsetof(dContactGeom, g1), &geoms, sizeof geoms);
    memcpy((char *)contact + offsetof(dContactGeom, side1), &sides, sizeof sides);
}

GM_INLINE int gm_contact_limit(int flags) { return flags & 0xffff; }
GM_INLINE bool gm_contacts_unimportant(int flags) { return ((unsigned)flags & CONTACTS_UNIMPORTANT) != 0; }

#endif
