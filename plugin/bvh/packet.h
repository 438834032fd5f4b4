/* How faces are stored: eight to a packet. A face's number is 8 * packet + lane. */
#ifndef GM_BVH_PACKET_H
#define GM_BVH_PACKET_H

#include <stdint.h>

/* The bits of a face's `info`. Edge i runs from corner i to corner i + 1. */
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
static inline uint32_t gm_face_patch(uint32_t info) { return info >> GM_FACE_PATCH_SHIFT & GM_FACE_MAX_PATCH; }

typedef struct gm_packet {
    _Alignas(32) float corner[3][3][8]; /* [corner][axis][lane] */
    uint32_t info[8];
    uint32_t triangle[8];
} gm_packet;

_Static_assert(sizeof(gm_packet) == 352, "a packet is eleven rows");

#endif
