/* The public ray calls, and the collider for ODE's ray geom. */
#include "ode/ray.h"

#include "ode/colliders.h"

double gm_normalise(gm_dvec *direction)
{
    double squared = gm_ddot(*direction, *direction), scale = 1;
    if (!(squared > 1e-200 && squared < 1e200)) {
        scale = squared < 1 ? 0x1p-700 : 0x1p700;
        *direction = gm_dscale(*direction, 1 / scale);
        squared = gm_ddot(*direction, *direction);
        if (!(squared > 0 && squared < INFINITY))
            return 0;
    }
    double length = sqrt(squared);
    *direction = gm_dscale(*direction, 1 / length);
    return length * scale;
}

bool gm_aim_from_afar(gm_aim *aim, double reach)
{
    gm_line *line = &aim->line;
    double ahead = -gm_ddot(line->origin, line->direction) / gm_ddot(line->direction, line->direction);
    gm_dvec nearest = gm_dalong(line->origin, line->direction, ahead);
    if (!(ahead > 0 && gm_dlength(nearest) <= 2 * reach))
        return false;
    line->origin = gm_dalong(nearest, line->direction, -2 * reach);
    aim->skipped = ahead - 2 * reach;
    line->length -= aim->skipped;
    return true;
}

static bool cast(dGeomID geom, const gm_ray *ray, bool any, gm_ray_hit *hit)
{
    gm_placed placed;
    gm_ray_hit unwanted;
    hit = hit ? hit : &unwanted;
    if (!gm_place_alone(&placed, geom))
        return gm_report_miss(hit);
    return GM_DISPATCH(placed.view.mesh->use_avx2, gm_cast_ray)(&placed, ray, any, hit);
}

bool gm_ray_closest(dGeomID geom, const gm_ray *ray, gm_ray_hit *hit) { return cast(geom, ray, false, hit); }
bool gm_ray_any(dGeomID geom, const gm_ray *ray, gm_ray_hit *hit) { return cast(geom, ray, true, hit); }

static void store_hit(void *hits, size_t index, const gm_ray_hit *hit) { ((gm_ray_hit *)hits)[index] = *hit; }

size_t gm_ray_all(dGeomID geom, const gm_ray *ray, gm_ray_hit *hits, size_t capacity)
{
    gm_placed placed;
    if (!gm_place_alone(&placed, geom))
        return 0;
    return GM_DISPATCH(placed.view.mesh->use_avx2, gm_cast_ray_through)(&placed, ray, capacity, store_hit, hits);
}

size_t gm_ray_batch(dGeomID geom, const gm_ray *rays, size_t count, gm_ray_hit *hits)
{
    gm_placed placed;
    if (gm_place_alone(&placed, geom))
        return GM_DISPATCH(placed.view.mesh->use_avx2, gm_cast_rays)(&placed, rays, count, hits);
    for (size_t i = 0; i < count; i++)
        gm_report_miss(&hits[i]);
    return 0;
}

typedef struct contact_sink {
    const gm_placed *placed;
    dContactGeom *contacts;
    int skip;
} contact_sink;

/* As for ODE's trimesh, the normal is the reverse of the face's own, whichever side the ray came from. */
static inline void store_contact(void *context, size_t index, const gm_ray_hit *hit)
{
    const contact_sink *sink = context;
    *gm_contact_at(sink->contacts, sink->skip, (int)index) =
        (dContactGeom){.pos = {hit->point[0], hit->point[1], hit->point[2]},
                       .normal = {-hit->normal[0], -hit->normal[1], -hit->normal[2]},
                       .depth = hit->distance,
                       .g1 = sink->placed->geom,
                       .g2 = sink->placed->other,
                       .side1 = hit->triangle,
                       .side2 = -1};
}

int gm_collide_ray(const gm_placed *placed, int flags, dContactGeom *contacts, int skip)
{
    dGeomID other = placed->other;
    dVector3 origin, direction;
    dGeomRayGet(other, origin, direction);
    gm_ray ray = {{origin[0], origin[1], origin[2]},
                  {direction[0], direction[1], direction[2]},
                  dGeomRayGetLength(other),
                  dGeomRayGetBackfaceCull(other) != 0};
    bool any = gm_contacts_unimportant(flags) || dGeomRayGetFirstContact(other), avx2 = placed->view.mesh->use_avx2;
    size_t limit = (size_t)gm_contact_limit(flags);
    contact_sink sink = {placed, contacts, skip};
    if (!any && limit > 1 && !dGeomRayGetClosestHit(other))
        return (int)GM_DISPATCH(avx2, gm_cast_ray_through)(placed, &ray, limit, store_contact, &sink);
    gm_ray_hit hit;
    if (!GM_DISPATCH(avx2, gm_cast_ray)(placed, &ray, any, &hit))
        return 0;
    store_contact(&sink, 0, &hit);
    return 1;
}
