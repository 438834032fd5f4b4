/* Shape casts that do not catch on internal edges.
 *
 * A shape that slides along a floor would hit the edge of every next face. So a slightly shrunk copy is cast, which
 * stays clear of whatever the shape rests on. The distance is then taken back to where the full shape touches. */
#include "bvh/box_walk.h"
#include "query/packet_reader.h"
#include "query/query.h"

#include <float.h>

enum { HULL_TRIES = 4 };

/* Half a degree. */
#define SEAM_COSINE 0.99996

/* What rounding can hide near `point`: in the estimates, and in the mesh's stored coordinates. */
GM_INLINE double rounding_at(const gm_mesh *mesh, const gm_convex *shape, gm_dvec point)
{
    return 2e-6 * gm_convex_size(shape) + FLT_EPSILON / 2 * (gm_dsize(point) + gm_dsize(gm_widen(mesh->rounded_at)));
}

double gm_resting_depth(const gm_convex *shape)
{
    double inner = gm_least_half_side(shape);
    return fmin(fmax(2.5e-3, 2e-3 * inner), inner / 4);
}

/* The path is longer, to find what the full shape meets just before its end. */
GM_INLINE void shrink(gm_shape_cast *small, const gm_shape_cast *cast, double amount)
{
    *small = *cast;
    gm_convex_shrink(&small->shape, amount);
    small->length += 16 * amount;
}

/* True if the shape passes so lightly over the face that rounding may have made the impact. */
static bool is_graze(const gm_mesh *mesh, const gm_shape_cast *cast, const gm_impact *impact, double rounding)
{
    double approach = -gm_ddot(impact->normal, cast->direction);
    if (approach * approach * cast->shape.convex_radius > 16 * rounding)
        return false;
    gm_shape_cast small;
    shrink(&small, cast, 4 * rounding);
    gm_impact deeper;
    return !gm_face_impact(mesh, impact->face, &small, small.length + 2 * gm_convex_size(&small.shape), &deeper);
}

typedef struct seam_search {
    const gm_mesh_view *view;
    const gm_convex *shape;
    gm_dvec origin; /* the shape's, at the impact */
    double rounding;
    gm_impact *impact;
} seam_search;

static bool take_face_normal(void *context, uint32_t packet)
{
    const seam_search *search = context;
    const gm_mesh *mesh = search->view->mesh;
    for (uint32_t face = 8 * packet; face < 8 * packet + 8; face++) {
        gm_dvec normal = gm_face_area_normal(mesh, face);
        double facing = gm_ddot(normal, search->impact->normal), squared = gm_ddot(normal, normal);
        if (facing * facing <= SEAM_COSINE * SEAM_COSINE * squared ||
            (gm_face_flags(mesh, face) & (GM_FACE_THIN | GM_FACE_PADDING)))
            continue;
        gm_dvec down = gm_dscale(normal, -copysign(1 / sqrt(squared), facing));
        double gap = gm_ddot(down, gm_dsub(gm_widen(gm_face_corner(mesh, face, 0)), search->origin)) -
                     gm_support_distance(search->shape, down);
        if (fabs(gap) <= search->rounding && gm_allowed_lanes(search->view, packet, 1u << face % 8)) {
            search->impact->normal = gm_dscale(down, -1);
            return false;
        }
    }
    return true;
}

/* Beside a seam, rounding decides whether a shape first meets one face or the edge of the next. On a round shape the
 * edge's normal would be off by the root of that rounding. So a face there whose plane the shape also just touches
 * gives its own. True if one does. */
static bool smooth_seam(const gm_mesh_view *view, const gm_shape_cast *cast, gm_impact *impact)
{
    const gm_convex *shape = &cast->shape;
    if (impact->on_plane)
        return false;
    double rounding = rounding_at(view->mesh, shape, impact->point);
    seam_search search = {view, shape, gm_dalong(shape->frame.origin, cast->direction, impact->distance), rounding,
                          impact};
    return !gm_walk_box(view->mesh, gm_box_around(impact->point, gm_dvec_of(rounding, rounding, rounding)), NULL,
                        take_face_normal, &search);
}

/* Moves an impact of `small` back to where the full shape touches the same plane. */
static bool take_back(const gm_shape_cast *cast, const gm_convex *small, gm_impact *impact)
{
    gm_dvec down = gm_dscale(impact->normal, -1);
    double gap = gm_ddot(down, gm_dsub(cast->shape.frame.origin, small->frame.origin)) +
                 gm_support_distance(&cast->shape, down) - gm_support_distance(small, down);
    /* At an edge or a corner the plane is only a tangent. A flat approach would take the impact back far along it. */
    double approach = gm_ddot(down, cast->direction), least = impact->on_plane ? DBL_MIN : 0.02;
    double distance = impact->distance - gap / (approach > least ? approach : least);
    impact->distance = distance > 0 ? distance : 0;
    return distance <= cast->length;
}

bool gm_cast_shrunk(const gm_mesh_view *view, const gm_shape_cast *cast, double depth, gm_impact *impact)
{
    const gm_convex *shape = &cast->shape;
    gm_shape_cast small;
    for (int tries = 1;; tries++, depth *= 2) {
        shrink(&small, cast, depth);
        if (!gm_first_impact(view, &small, impact))
            return false;
        /* A hull is shrunk by scaling, which takes less than `depth` off its slanted sides. So it may need more. */
        if (shape->kind != GM_HULL || tries == HULL_TRIES ||
            !(impact->overlap || is_graze(view->mesh, &small, impact, rounding_at(view->mesh, shape, impact->point))))
            break;
    }
    if (impact->overlap)
        return true;
    if (!impact->on_plane && !smooth_seam(view, &small, impact)) {
        gm_shape_cast full;
        shrink(&full, cast, rounding_at(view->mesh, shape, impact->point));
        gm_impact sooner;
        if (gm_face_impact(view->mesh, impact->face, &full, impact->distance, &sooner) && !sooner.overlap) {
            smooth_seam(view, &full, &sooner);
            bool met = take_back(cast, &full.shape, &sooner);
            /* Cast against this face alone, a flat-sided shape could get an internal edge's normal, so it keeps the
             * shrunk one's. A rounded shape's normal depends on its size, so it cannot. */
            sooner.normal = shape->convex_radius > 0 ? sooner.normal : impact->normal;
            sooner.on_plane &= shape->convex_radius > 0;
            *impact = sooner;
            return met;
        }
    }
    return take_back(cast, &small.shape, impact);
}

double gm_clearance(const gm_mesh *mesh, const gm_convex *shape)
{
    return gm_resting_depth(shape) / 10 + 4 * rounding_at(mesh, shape, shape->frame.origin);
}

bool gm_cast(const gm_mesh_view *view, const gm_shape_cast *cast, gm_impact *impact)
{
    const gm_convex *shape = &cast->shape;
    double rounding = rounding_at(view->mesh, shape, shape->frame.origin);
    gm_shape_cast small;
    shrink(&small, cast, rounding);
    small.with_neighbours = true;
    if (!gm_first_impact(view, &small, impact))
        return false;
    /* It meets an adjoining tile's face first, and may be resting in that tile. Unless it is shrunk by as much as a
     * resting shape can sink, it would then catch on this tile's border. */
    if (gm_face_flags(view->mesh, impact->face) & GM_FACE_NEIGHBOUR)
        return gm_cast_shrunk(view, cast, gm_resting_depth(shape) + gm_clearance(view->mesh, shape), impact);
    if (impact->overlap)
        return true;
    double rounding_there = rounding_at(view->mesh, shape, impact->point);
    rounding = rounding > rounding_there ? rounding : rounding_there;
    if (is_graze(view->mesh, cast, impact, rounding))
        return gm_cast_shrunk(view, cast, 8 * rounding, impact);
    if (shape->kind != GM_BOX && shape->kind != GM_HULL)
        smooth_seam(view, &small, impact);
    return take_back(cast, &small.shape, impact);
}
