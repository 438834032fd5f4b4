/* The rare parts of the exact test: edges, grazes and filters. */
#include "ray/exact_test.h"

/* Sets the distance, rank and weights of a hit that has its face and normal, if the line grazes it. */
static bool graze(const gm_mesh *mesh, const gm_line *line, gm_face_hit *hit)
{
    gm_dvec corners[3], across[3];
    double along[3], per_squared = 1 / gm_ddot(line->direction, line->direction);
    for (int i = 0; i < 3; i++) {
        corners[i] = gm_widen(gm_face_corner(mesh, hit->face, i));
        gm_dvec offset = gm_dsub(corners[i], line->origin);
        along[i] = gm_ddot(offset, line->direction) * per_squared;
        across[i] = gm_dalong(offset, line->direction, -along[i]);
    }
    double least = INFINITY;
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3;
        gm_dvec edge = gm_dsub(across[next], across[i]);
        double share = -gm_ddot(across[i], edge) / gm_ddot(edge, edge);
        share = share > 0 ? (share < 1 ? share : 1) : 0;
        gm_dvec gap = gm_dalong(across[i], edge, share);
        double squared = gm_ddot(gap, gap), crack = gm_crack_width(line, corners[i], corners[next]);
        if (!(squared < least && squared <= crack * crack))
            continue;
        least = squared;
        double weights[3] = {0};
        weights[i] = 1 - share;
        weights[next] = share;
        hit->grazed = (gm_barycentric){weights[1], weights[2]};
        hit->distance = along[i] + (along[next] - along[i]) * share;
        hit->rank = hit->distance + 2 * sqrt(squared) / gm_hit_sine(line, hit);
    }
    return least < INFINITY;
}

/* The triangle that a ray hits in a face: of those that the filter allows, the twin that faces it first; or -1. */
static int allowed_side(const gm_mesh *mesh, const gm_mesh_view *filter, uint32_t face, bool back, bool cull_back_faces)
{
    int near = gm_face_triangle(mesh, face, back), far = gm_face_triangle(mesh, face, !back);
    if (cull_back_faces && near == far && back)
        return -1;
    if (!filter || filter->allows(filter, near))
        return near;
    return near != far && !cull_back_faces && filter->allows(filter, far) ? far : -1;
}

bool gm_intersect_face(const gm_mesh *mesh, const gm_mesh_view *filter, const gm_line *line, uint32_t face,
                       gm_face_hit *best)
{
    const gm_packet *packet = &mesh->bvh.packets[face / 8];
    gm_relative_face ahead = gm_relative_face_of(line, packet, face % 8);
    if (gm_face_flags(mesh, face) & GM_FACE_NEIGHBOUR ||
        !(ahead.rate * ahead.rate > gm_ddot(ahead.normal, ahead.normal) * GM_MIN_HIT_SINE_SQUARED))
        return false;
    gm_barycentric at = gm_barycentric_in_plane(line, &ahead);
    double distance = gm_distance_to_plane(&ahead);
    gm_face_hit hit = {distance,
                       distance,
                       ahead.normal,
                       face,
                       .back = ahead.rate > 0,
                       .grazes = !(at.u >= 0 && at.v >= 0 && at.u + at.v <= 1)};
    if ((hit.grazes && !graze(mesh, line, &hit)) || !gm_line_reaches(line, hit.distance) ||
        !gm_comes_before(hit.rank, face, best))
        return false;
    hit.triangle = allowed_side(mesh, filter, face, hit.back, line->cull_back_faces);
    if (hit.triangle < 0)
        return false;
    hit.twin = hit.triangle != gm_face_triangle(mesh, face, false);
    *best = hit;
    return true;
}
