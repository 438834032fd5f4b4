/* How faces are stored: eight to a packet. A face's number is 8 * packet + lane. */
#ifndef GM_MESH_PACKET_H
#define GM_MESH_PACKET_H

#include "math/wide3.h"

/* The bits of a face's `flags`. Edge i runs from corner i to corner i + 1. */
#define GM_FACE_FLAT_EDGE(i) (1u << (i))    /* a welded face continues this one in its plane */
#define GM_FACE_INNER_CORNER(i) (8u << (i)) /* welded faces of this face's patch surround the corner */
#define GM_FACE_FLAT_EDGES 7u
#define GM_FACE_INNER 56u      /* all three corners are inner */
#define GM_FACE_TWIN (1u << 6) /* the caller also gave it with the opposite winding */
#define GM_FACE_THIN (1u << 7) /* so narrow that rounding decides its own normal */
#define GM_FACE_PATCH_SHIFT 8
#define GM_FACE_MAX_PATCH 0x3fffffu
#define GM_FACE_NEIGHBOUR (1u << 30) /* an adjoining tile's: it shapes contacts but gives none */
#define GM_FACE_PADDING (1u << 31)   /* an unused lane, holding a copy of lane 0 */

/* The flat patch that a face is part of, or 0 if that patch is too small to have a stored plane. */
static inline uint32_t gm_face_patch(uint32_t flags) { return flags >> GM_FACE_PATCH_SHIFT & GM_FACE_MAX_PATCH; }

typedef struct gm_packet {
    _Alignas(32) float corner[3][3][8]; /* [corner][axis][lane] */
    uint32_t flags[8];
    uint32_t triangle[8];
} gm_packet;

_Static_assert(sizeof(gm_packet) == 352, "a packet is eleven rows");

GM_INLINE gm_wide_triangle gm_packet_faces(const gm_packet *packet, int lane)
{
    return gm_load_triangle((const float *)packet->corner + lane, 8);
}

/* The lanes of a packet whose `flags` has none of the `unwanted` bits. */
GM_INLINE unsigned gm_lanes_without(const gm_packet *packet, uint32_t unwanted)
{
    unsigned lanes = 0;
    for (int i = 0; i < 8; i += GM_LANES)
        lanes |= gm_bits((gm_load_ints(packet->flags + i) & (int32_t)unwanted) == 0) << i;
    return lanes;
}

#endif
