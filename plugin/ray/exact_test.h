/* The exact ray/triangle test, in double precision.
 *
 * Stored corners are rounded to floats, so two faces that were meant to meet can leave a hairline crack, as at a
 * T-junction. A ray that misses a face by less than that rounding therefore counts as a hit, called a graze. */
#ifndef GM_RAY_EXACT_TEST_H
#define GM_RAY_EXACT_TEST_H

#include "mesh/view.h"

#include <float.h>

/* The weights of a stored face's second and third corner. */
typedef struct gm_barycentric {
    double u, v;
} gm_barycentric;

typedef struct gm_face_hit {
    double distance;
    double rank;    /* orders hits: the distance, plus a little for a graze so that a true hit there wins */
    gm_dvec normal; /* of the stored face's front, at any length */
    uint32_t face;
    int triangle;
    bool back;   /* the ray comes from behind the stored face */
    bool twin;   /* `triangle` is the face's twin, which is wound the other way */
    bool grazes; /* and only then is `grazed` set */
    gm_barycentric grazed;
} gm_face_hit;

/* NULL for a view without a filter. Inlined code that is given a constant NULL drops its filter calls. */
GM_INLINE const gm_mesh_view *gm_filter_of(const gm_mesh_view *view) { return view->allows ? view : NULL; }

/* A face that passed the float test. */
typedef struct gm_ray_candidate {
    const gm_packet *packet;
    uint32_t face;
    size_t lane;
    bool inside; /* the line is known to pass through it, well clear of its edges */
} gm_ray_candidate;

/* A face as seen from a line's origin. */
typedef struct gm_relative_face {
    gm_dvec to_first, first_side, last_side, normal;
    double rate; /* at which the line runs along the normal */
} gm_relative_face;

GM_INLINE gm_dvec gm_packet_corner(const gm_packet *packet, size_t lane, int corner)
{
    const float(*rows)[8] = packet->corner[corner];
    return gm_widen(gm_vec(rows[0][lane], rows[1][lane], rows[2][lane]));
}

GM_INLINE gm_relative_face gm_relative_face_of(const gm_line *line, const gm_packet *packet, size_t lane)
{
    gm_dvec a = gm_packet_corner(packet, lane, 0), ab = gm_dsub(gm_packet_corner(packet, lane, 1), a);
    gm_dvec ac = gm_dsub(gm_packet_corner(packet, lane, 2), a), normal = gm_dcross(ab, ac);
    return (gm_relative_face){gm_dsub(a, line->origin), ab, ac, normal, gm_ddot(normal, line->direction)};
}

GM_INLINE double gm_distance_to_plane(const gm_relative_face *face)
{
    return gm_ddot(face->normal, face->to_first) / face->rate;
}

GM_INLINE gm_barycentric gm_barycentric_in_plane(const gm_line *line, const gm_relative_face *face)
{
    gm_dvec swept = gm_dcross(face->to_first, line->direction);
    double inverse = 1 / face->rate;
    return (gm_barycentric){gm_ddot(face->last_side, swept) * inverse, gm_ddot(face->first_side, swept) * -inverse};
}

/* Worked out only on request, since a ray geom has no use for them. */
GM_INLINE gm_barycentric gm_hit_barycentric(const gm_mesh *mesh, const gm_line *line, const gm_face_hit *hit)
{
    if (GM_UNLIKELY(hit->grazes))
        return hit->grazed;
    gm_relative_face face = gm_relative_face_of(line, &mesh->bvh.packets[hit->face / 8], hit->face % 8);
    face.rate = gm_ddot(hit->normal, line->direction);
    return gm_barycentric_in_plane(line, &face);
}

/* The face's number settles ties, so that no answer depends on the order of a walk. */
GM_INLINE bool gm_comes_before(double rank, uint32_t face, const gm_face_hit *rival)
{
    return rank <= rival->rank && (GM_LIKELY(rank < rival->rank) || face < rival->face);
}

GM_INLINE bool gm_line_reaches(const gm_line *line, double distance)
{
    return distance >= 0 && distance <= line->length;
}

/* Sets `hit` to "none", which every real hit comes before. */
GM_INLINE void gm_clear_hit(gm_face_hit *hit)
{
    hit->rank = INFINITY;
    hit->face = GM_NO_FACE;
}

/* Replaces `best` and returns true if the line meets a face before it, within its length and as `filter` allows, which
 * may be NULL. */
bool gm_intersect_face(const gm_mesh *mesh, const gm_mesh_view *filter, const gm_line *line, uint32_t face,
                       gm_face_hit *best);

/* The same for a candidate. If the float test was sure that the line is inside it, only the distance is needed. */
GM_INLINE bool gm_intersect_candidate(const gm_mesh *mesh, const gm_mesh_view *filter, const gm_line *line,
                                      gm_ray_candidate candidate, gm_face_hit *best)
{
    if (GM_UNLIKELY(filter || !candidate.inside))
        return gm_intersect_face(mesh, filter, line, candidate.face, best);
    gm_relative_face face = gm_relative_face_of(line, candidate.packet, candidate.lane);
    double distance = gm_distance_to_plane(&face);
    if (!gm_line_reaches(line, distance) || !gm_comes_before(distance, candidate.face, best))
        return false;
    uint32_t flags = candidate.packet->flags[candidate.lane];
    bool back = face.rate > 0, has_twin = flags & GM_FACE_TWIN;
    if (flags & GM_FACE_NEIGHBOUR || (line->cull_back_faces && back && !has_twin))
        return false;
    best->rank = best->distance = distance;
    best->normal = face.normal;
    best->face = candidate.face;
    best->triangle = (int)candidate.packet->triangle[candidate.lane];
    best->back = back;
    best->twin = best->grazes = false;
    if (has_twin) {
        /* Either side is as likely, so this has no branch. */
        best->triangle ^= (best->triangle ^ (int)mesh->twins[best->triangle]) & -(int)back;
        best->twin = back;
    }
    return true;
}

/* Of the angle between the line and the face. Dividing an error across the face by it gives one along the line. */
GM_INLINE double gm_hit_sine(const gm_line *line, const gm_face_hit *hit)
{
    return fmax(fabs(gm_ddot(hit->normal, line->direction)) / gm_dlength(hit->normal), GM_MIN_ERROR_SINE);
}

/* The widest crack that rounding can open along the edge from `a` to `b`: half a float's step for each face. */
GM_INLINE double gm_crack_width(const gm_line *line, gm_dvec a, gm_dvec b)
{
    double a_squared = gm_ddot(a, a), b_squared = gm_ddot(b, b);
    return sqrt(a_squared > b_squared ? a_squared : b_squared) * FLT_EPSILON +
           gm_dlength(line->origin) * GM_DOUBLE_ROUNDING;
}

#endif
