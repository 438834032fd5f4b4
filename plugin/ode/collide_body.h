/* Mesh against mesh, for callers that hold both meshes. */
#ifndef GM_ODE_COLLIDE_BODY_H
#define GM_ODE_COLLIDE_BODY_H

#include "ode/colliders.h"

/* As gm_collide_gridmesh, where `second` places `first->other`. */
int gm_collide_meshes(const gm_placed *first, const gm_placed *second, int flags, dContactGeom *contacts, int skip);

/* Turns the contacts of one order of two geoms into those of the other, as dCollide does. */
static inline void gm_reverse_contacts(dContactGeom *contacts, int count, int skip)
{
    for (int i = 0; i < count; i++) {
        dContactGeom *contact = gm_contact_at(contacts, skip, i);
        dGeomID geom = contact->g1;
        int side = contact->side1;
        contact->g1 = contact->g2;
        contact->g2 = geom;
        contact->side1 = contact->side2;
        contact->side2 = side;
        for (int axis = 0; axis < 3; axis++)
            contact->normal[axis] = -contact->normal[axis];
    }
}

#endif
