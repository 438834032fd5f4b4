/* Finds a body's material with rays, so that cracks and winding do not matter. */
#ifndef GM_CONTACT_BODY_INTERIOR_H
#define GM_CONTACT_BODY_INTERIOR_H

#include "contact/body/body.h"

/* Along a unit direction, leaving out a face at the origin itself. 0 if the ray meets nothing. */
double gm_distance_to_surface(const gm_mesh *mesh, gm_dvec origin, gm_dvec direction);

/* False for a sheet, such as a bowl with a single wall. */
bool gm_encloses_volume(const gm_mesh *mesh);

/* How far the material goes from the middle of a face, along its counter-clockwise normal. Negative if it lies
 * behind the face, as is usual, and 0 if there is none on either side. */
double gm_material_depth(const gm_mesh *mesh, const gm_body *body, uint32_t face);

#endif
