/* The array that an ODE collider fills in, and the flags that come with it. */
#ifndef GM_ODE_CONTACT_ARRAY_H
#define GM_ODE_CONTACT_ARRAY_H

#include "ode/placed.h"

#include <string.h>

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
    /* Either would abort ODE's step. */
    GM_ASSERT(isfinite(gm_dsize(point) + depth) && depth >= 0);
    GM_ASSERT(gm_ddot(normal, normal) > 0 && isfinite(gm_dsize(normal)));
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
