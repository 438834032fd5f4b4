#include "ode/local_ray.h"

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

static bool localise_line(const gm_mesh *mesh, gm_pose pose, const gm_ray *ray, double reach, gm_local_ray *local)
{
    *local = (gm_local_ray){
        .world_origin = gm_from_ode(ray->origin), .world_direction = gm_from_ode(ray->direction), .rotated = true};
    if (gm_normalise(&local->world_direction) == 0)
        return false;
    gm_frame frame = gm_frame_from_ode(pose.position, pose.rotation);
    gm_line *line = &local->ray.line;
    *line = (gm_line){gm_dsub(gm_point_into(&frame, local->world_origin), mesh->origin),
                      gm_direction_into(&frame, local->world_direction), ray->length, ray->cull_back_faces};
    double squared = gm_ddot(line->direction, line->direction);
    if (!(fabs(squared - 1) < 0.5)) /* the pose's matrix is not a rotation */
        return false;
    if (gm_ddot(line->origin, line->origin) <= GM_NEAR_ORIGIN * GM_NEAR_ORIGIN * reach * reach)
        return line->length >= 0;
    double ahead = -gm_ddot(line->origin, line->direction) / squared;
    gm_dvec nearest = gm_dalong(line->origin, line->direction, ahead);
    line->origin = gm_dalong(nearest, line->direction, -2 * reach);
    local->world_origin = gm_point_out_of(&frame, gm_dadd(line->origin, mesh->origin));
    local->skipped = ahead - 2 * reach;
    line->length -= local->skipped;
    return ahead > 0 && line->length >= 0 && gm_dlength(nearest) <= 2 * reach;
}

bool gm_localise_any_ray(const gm_mesh *mesh, gm_pose pose, const gm_ray *ray, double reach, gm_local_ray *local)
{
    if (!localise_line(mesh, pose, ray, reach, local))
        return false;
    local->ray = gm_mesh_ray_of(local->ray.line);
    return true;
}
