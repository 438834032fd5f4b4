/* What the AABB test and the triangle/box test share. */
#ifndef GM_CONTACT_GATHER_H
#define GM_CONTACT_GATHER_H

#include "contact/contact_query.h"

GM_INLINE gm_wide3 gm_permute3(gm_wide3 a, gm_mask order)
{
    return (gm_wide3){gm_permute(a.x, order), gm_permute(a.y, order), gm_permute(a.z, order)};
}

/* Packs the `lanes` of some faces together, and writes them to rows of corners that lie `stride` apart. */
GM_INLINE void gm_store_packed(float *corners, size_t stride, uint32_t *faces_out, uint32_t *flags_out,
                               gm_wide_triangle t, gm_mask faces, gm_mask flags, unsigned lanes)
{
    gm_mask order = gm_pack_order(lanes);
    gm_store3(corners, stride, gm_permute3(t.a, order));
    gm_store3(corners + 3 * stride, stride, gm_permute3(t.b, order));
    gm_store3(corners + 6 * stride, stride, gm_permute3(t.c, order));
    gm_store_ints(faces_out, (gm_mask)gm_permute((gm_wide)faces, order));
    gm_store_ints(flags_out, (gm_mask)gm_permute((gm_wide)flags, order));
}

/* The caller's filter can remove the face beyond any edge, so none is known to be flat. */
GM_INLINE uint32_t gm_trusted_flags(const gm_contact_query *query)
{
    return query->view->allows ? ~(GM_FACE_FLAT_EDGES | GM_FACE_INNER) : ~0u;
}

/* Tells the caller's trace, if any, that some faces passed a stage. */
static inline void gm_trace_faces(const gm_contact_query *query, gm_stage stage, const uint32_t *faces, unsigned lanes)
{
    const gm_mesh *mesh = query->view->mesh;
    while (query->trace && query->trace->passed && lanes) {
        uint32_t face = faces[gm_pop_lane(&lanes)];
        if (gm_face_flags(mesh, face) & (GM_FACE_NEIGHBOUR | GM_FACE_PADDING))
            continue;
        query->trace->faces[stage]++;
        query->trace->passed(gm_face_triangle(mesh, face, false), stage, query->trace->user);
    }
}

#endif
