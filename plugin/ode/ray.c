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

bool gm_aim_slowly(const gm_mesh *mesh, gm_pose pose, const gm_ray *ray, double reach, gm_aim *aim)
{
    *aim = (gm_aim){
        .origin.v = gm_from_ode(ray->origin), .direction.v = gm_from_ode(ray->direction), .stretch = 1, .turned = true};
    if (gm_normalise(&aim->direction.v) == 0)
        return false;
    gm_frame frame = gm_frame_from_ode(pose.position, pose.rotation);
    gm_line *line = &aim->line;
    *line = (gm_line){{gm_dsub(gm_point_into(&frame, aim->origin.v), mesh->origin), 0},
                      {gm_direction_into(&frame, aim->direction.v), 0},
                      ray->length,
                      ray->cull_back_faces};
    double squared = gm_ddot(line->direction.v, line->direction.v);
    if (!(fabs(squared - 1) < 0.5)) /* the pose's rotation is none */
        return false;
    if (gm_ddot(line->origin.v, line->origin.v) <= 64 * reach * reach)
        return line->length >= 0;
    double ahead = -gm_ddot(line->origin.v, line->direction.v) / squared;
    gm_dvec nearest = gm_dalong(line->origin.v, line->direction.v, ahead);
    line->origin.v = gm_dalong(nearest, line->direction.v, -2 * reach);
    aim->origin.v = gm_point_out_of(&frame, gm_dadd(line->origin.v, mesh->origin));
    aim->skipped = ahead - 2 * reach;
    line->length -= aim->skipped;
    return ahead > 0 && line->length >= 0 && gm_dlength(nearest) <= 2 * reach;
}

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
    gm_placed placed;
    if (gm_place_unposed(&placed, geom, gm_geom_data_of(geom), NULL))
        return GM_DISPATCH(placed.view.mesh->use_avx2, gm_cast_rays)(&placed, rays, count, hits);
    for (size_t i = 0; i < count; i++)
        gm_report_miss(&hits[i]);
    return 0;
}

GM_INLINE int collide(dGeomID geom, dGeomID ray, int flags, dContactGeom *contacts, int skip, const gm_geom_data *data)
{
    dReal length = dGeomRayGetLength(ray);
    const gm_mesh *mesh = data->mesh;
    if (gm_ray_is_short(mesh, (float)length))
        return GM_DISPATCH(mesh->use_avx2, gm_cast_short_ray_geom)(geom, ray, flags, contacts, skip, data, length);
    return GM_DISPATCH(mesh->use_avx2, gm_cast_long_ray_geom)(geom, ray, flags, contacts, skip, data, length);
}

int gm_collide_ray(const gm_placed *placed, int flags, dContactGeom *contacts, int skip)
{
    return collide(placed->geom, placed->other, flags, contacts, skip, placed->data);
}

int gm_collide_ray_geom(dGeomID geom, dGeomID ray, int flags, dContactGeom *contacts, int skip)
{
    return collide(geom, ray, flags, contacts, skip, dGeomGetClassData(geom));
}
