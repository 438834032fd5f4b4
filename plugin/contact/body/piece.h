/* The convex pieces of a concave body. Each face has one: a large convex region of the material that holds the face.
 * Pieces overlap, and their surfaces lie exactly on the body's, so fits are exact. A face of a sheet is its own piece.
 */
#ifndef GM_CONTACT_BODY_PIECE_H
#define GM_CONTACT_BODY_PIECE_H

#include "contact/body/body.h"

typedef struct gm_piece {
    gm_attachment attachment;
    gm_convex hull;      /* in the body's stored coordinates; z is the face's normal, away from the material */
    bool flat;           /* it has no material */
    float slack;         /* what rounding may put a corner of the body outside its planes */
    int plane_count;     /* a multiple of four */
    const float *planes; /* in the body's stored coordinates: x, y and z of the normals, then the offsets */
} gm_piece;

/* A face's piece is built on first use, from nothing but the body and that face. Thread safe. NULL when out of memory.
 */
const gm_piece *gm_piece_of(const gm_mesh *mesh, const gm_body *body, uint32_t face);

/* Whether all of a face of the body lies in a piece. */
bool gm_piece_holds(const gm_piece *piece, const gm_body *body, uint32_t face);

#endif
