/* The public ray calls, and the collider for ODE's ray geom. */
#include "ode/ray.h"

#include "ode/collide_body.h"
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
    *aim = (gm_aim){.origin = gm_from_ode(ray->origin), .direction = gm_from_ode(ray->direction), .turned = true};
    if (gm_normalise(&aim->direction) == 0)
        return false;
    gm_frame frame = gm_frame_from_ode(pose.position, pose.rotation);
    gm_line *line = &aim->line;
    *line = (gm_line){gm_dsub(gm_point_into(&frame, aim->origin), mesh->origin),
                      gm_direction_into(&frame, aim->direction), ray->length, ray->cull_back_faces};
    double squared = gm_ddot(line->direction, line->direction);
    if (!(fabs(squared - 1) < 0.5)) /* the pose's rotation is none */
        return false;
    if (gm_ddot(line->origin, line->origin) <= 64 * reach * reach)
        return line->length >= 0;
    double ahead = -gm_ddot(line->origin, line->direction) / squared;
    gm_dvec nearest = gm_dalong(line->origin, line->direction, ahead);
    line->origin = gm_dalong(nearest, line->direction, -2 * reach);
    aim->origin = gm_point_out_of(&frame, gm_dadd(line->origin, mesh->origin));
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

int gm_collide_ray(const gm_placed *placed, int flags, dContactGeom *contacts, int skip)
{
    bool use_avx2 = placed->view.mesh->use_avx2;
    gm_ray_collider *collide = gm_fields_are_known() ? GM_DISPATCH(use_avx2, gm_cast_ray_geom)
                                                     : GM_DISPATCH(use_avx2, gm_cast_ray_geom_slowly);
    gm_pose_of(placed->other); /* brings the pose of an offset ray up to date */
    int count = collide(placed->other, placed->geom, flags, contacts, skip, placed->data);
    gm_reverse_contacts(contacts, count, skip);
    return count;
}
