/* Casts without ghost hits.
 *
 * The solid flies a little smaller than it is, so that whatever it rests on or slides along stays clear of
 * it, seams and all. The distance is then taken back to where the full solid touches. */
#include "query/query.h"

#include <float.h>

enum { HULL_TRIES = 4 };

/* What rounding can hide near `point`: in the estimates, and in the mesh's stored coordinates. */
GM_INLINE double hair_at(const gm_mesh *mesh, const gm_solid *solid, gm_dvec point)
{
    return 2e-6 * gm_solid_outer(solid) + FLT_EPSILON / 2 * (gm_dsize(point) + gm_dsize(gm_widen(mesh->rounded_at)));
}

double gm_resting_depth(const gm_solid *solid)
{
    double inner = gm_solid_inner(solid);
    return fmin(fmax(2.5e-3, 2e-3 * inner), inner / 4);
}

/* The path is longer, to find what the full solid meets just before its end. */
GM_INLINE void shrink(gm_flight *small, const gm_flight *flight, double amount)
{
    *small = *flight;
    gm_solid_shrink(&small->solid, amount);
    small->length += 16 * amount;
}

/* True if the solid passes so lightly over the face that rounding may have made the impact. */
static bool is_graze(const gm_mesh *mesh, const gm_flight *flight, const gm_impact *impact, double hair)
{
    double approach = -gm_ddot(impact->normal, flight->direction);
    if (approach * approach * flight->solid.round > 16 * hair)
        return false;
    gm_flight small;
    shrink(&small, flight, 4 * hair);
    gm_impact deeper;
    return !gm_face_impact(mesh, impact->face, &small, small.length + 2 * gm_solid_outer(&small.solid), &deeper);
}

/* Moves an impact of `small` back to where the full solid touches the same plane. */
static bool take_back(const gm_flight *flight, const gm_solid *small, gm_impact *impact)
{
    gm_dvec down = gm_dscale(impact->normal, -1);
    double gap = gm_ddot(down, gm_dsub(flight->solid.frame.origin, small->frame.origin)) +
                 gm_solid_reach(&flight->solid, down) - gm_solid_reach(small, down);
    /* Past an edge or a corner, the plane only holds for a short way. */
    double approach = gm_ddot(down, flight->direction), least = impact->on_plane ? DBL_MIN : 0.02;
    double distance = impact->distance - gap / (approach > least ? approach : least);
    impact->distance = distance > 0 ? distance : 0;
    return distance <= flight->length;
}

bool gm_cast_sunk(const gm_view *view, const gm_flight *flight, double depth, gm_impact *impact)
{
    const gm_solid *solid = &flight->solid;
    gm_flight small;
    for (int tries = 1;; tries++, depth *= 2) {
        shrink(&small, flight, depth);
        if (!gm_first_impact(view, &small, impact))
            return false;
        /* A hull's slanted sides may lose less than it is shrunk by. */
        if (solid->kind != GM_SHAPE_HULL || tries == HULL_TRIES ||
            !(impact->overlap || is_graze(view->mesh, &small, impact, hair_at(view->mesh, solid, impact->point))))
            break;
    }
    if (impact->overlap)
        return true;
    if (!impact->on_plane) {
        gm_flight full;
        shrink(&full, flight, hair_at(view->mesh, solid, impact->point));
        gm_impact sooner;
        if (gm_face_impact(view->mesh, impact->face, &full, impact->distance, &sooner) && !sooner.overlap) {
            bool met = take_back(flight, &full.solid, &sooner);
            /* Only a round shape's normal depends on its size; and this face alone could give a seam's. */
            sooner.normal = solid->round > 0 ? sooner.normal : impact->normal;
            sooner.on_plane &= solid->round > 0;
            *impact = sooner;
            return met;
        }
    }
    return take_back(flight, &small.solid, impact);
}

double gm_clearance(const gm_mesh *mesh, const gm_solid *solid)
{
    return gm_resting_depth(solid) / 10 + 4 * hair_at(mesh, solid, solid->frame.origin);
}

bool gm_cast(const gm_view *view, const gm_flight *flight, gm_impact *impact)
{
    const gm_solid *solid = &flight->solid;
    double hair = hair_at(view->mesh, solid, solid->frame.origin);
    gm_flight small;
    shrink(&small, flight, hair);
    small.with_neighbours = true;
    if (!gm_first_impact(view, &small, impact))
        return false;
    /* It comes over an adjoining tile, which does not tell how deep it rests there. */
    if (view->mesh->bvh.packets[impact->face / 8].info[impact->face % 8] & GM_FACE_NEIGHBOUR)
        return gm_cast_sunk(view, flight, gm_resting_depth(solid) + gm_clearance(view->mesh, solid), impact);
    if (impact->overlap)
        return true;
    double hair_there = hair_at(view->mesh, solid, impact->point);
    hair = hair > hair_there ? hair : hair_there;
    if (is_graze(view->mesh, flight, impact, hair))
        return gm_cast_sunk(view, flight, 8 * hair, impact);
    return take_back(flight, &small.solid, impact);
}
