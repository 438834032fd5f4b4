/* The public ray calls, and the collider for ODE's ray geom. */
#include "ode/ray.h"

#include "ode/colliders.h"

static bool cast(dGeomID geom, const gm_ray *ray, bool any, gm_ray_hit *hit)
{
    const gm_geom_data *data = gm_geom_data_of(geom);
    gm_ray_hit unwanted;
    hit = hit ? hit : &unwanted;
    return data ? GM_DISPATCH(data->mesh->use_avx2, gm_cast_ray)(geom, ray, any, hit, data) : gm_report_miss(hit);
}

bool gm_ray_closest(dGeomID geom, const gm_ray *ray, gm_ray_hit *hit) { return cast(geom, ray, false, hit); }
bool gm_ray_any(dGeomID geom, const gm_ray *ray, gm_ray_hit *hit) { return cast(geom, ray, true, hit); }

size_t gm_ray_all(dGeomID geom, const gm_ray *ray, gm_ray_hit *hits, size_t capacity)
{
    const gm_geom_data *data = gm_geom_data_of(geom);
    return data ? GM_DISPATCH(data->mesh->use_avx2, gm_cast_ray_through)(geom, ray, hits, capacity, data) : 0;
}

size_t gm_ray_batch(dGeomID geom, const gm_ray *rays, size_t count, gm_ray_hit *hits)
{
    const gm_geom_data *data = gm_geom_data_of(geom);
    if (data)
        return GM_DISPATCH(data->mesh->use_avx2, gm_cast_rays)(geom, rays, count, hits, data);
    for (size_t i = 0; i < count; i++)
        gm_report_miss(&hits[i]);
    return 0;
}

int gm_collide_ray_and_mesh(dGeomID ray, dGeomID geom, int flags, dContactGeom *contacts, int skip)
{
    const gm_geom_data *data = dGeomGetClassData(geom);
    return GM_DISPATCH(data->mesh->use_avx2, gm_cast_ray_geom)(ray, geom, flags, contacts, skip, data);
}

int gm_collide_ray(const gm_placed_mesh *placed, int flags, dContactGeom *contacts, int skip)
{
    int count = GM_DISPATCH(placed->view.mesh->use_avx2, gm_cast_ray_geom)(placed->other, placed->geom, flags, contacts,
                                                                           skip, placed->data);
    gm_reverse_contacts(contacts, count, skip);
    return count;
}
