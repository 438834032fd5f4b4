/* Where a ray meets one face, in double precision.
 *
 * A ray that misses a face by less than the rounding of its stored corners "grazes" it, and that counts.
 * So nothing leaks through an edge, a corner or a T-junction. Hits that rounding cannot tell apart are
 * one crossing, however many faces meet or overlap there. */
#ifndef GM_BVH_CROSSING_H
#define GM_BVH_CROSSING_H

#include "mesh/view.h"

/* A ray in stored coordinates. */
typedef struct gm_line {
    gm_dvec origin, direction; /* finite; distances count in lengths of the direction, which is near 1 */
    double length;
    bool cull_back_faces;
} gm_line;

/* Of a stored face's second and third corner. */
typedef struct gm_weights {
    double u, v;
} gm_weights;

typedef struct gm_crossing {
    double distance;
    double rank;    /* orders crossings: the distance, or a little more for a graze */
    gm_dvec normal; /* of the stored face's front, at any length */
    uint32_t face;
    int triangle;
    bool back;   /* of the stored face */
    bool twin;   /* the hit is its twin's */
    bool grazes; /* and only then is `grazed` set */
    gm_weights grazed;
} gm_crossing;

GM_INLINE const gm_view *gm_filter_of(const gm_view *view) { return view->allows ? view : NULL; }

/* A face worth a look. */
typedef struct gm_ray_candidate {
    const gm_packet *packet;
    uint32_t face;
    size_t lane;
    bool inside; /* the line is known to pass through it, well clear of its edges */
} gm_ray_candidate;

/* A face as seen from a line's origin. */
typedef struct gm_face_ahead {
    gm_dvec to_first, first_side, last_side, normal;
    double rate; /* at which the line runs along the normal */
} gm_face_ahead;

GM_INLINE gm_dvec gm_packet_corner(const gm_packet *packet, size_t lane, int corner)
{
    const float(*rows)[8] = packet->corner[corner];
    return gm_widen(gm_vec(rows[0][lane], rows[1][lane], rows[2][lane]));
}

/* A product to be added to something. If the compiler knows that `factor` is 0, this lets it drop the sum too. */
GM_INLINE double gm_term(double a, double factor)
{
    return __builtin_constant_p(factor) && factor == 0 ? -0.0 : a * factor;
}

GM_INLINE gm_dvec gm_terms(gm_dvec a, gm_dvec factors)
{
    return gm_dvec_of(gm_term(a.x, factors.x), gm_term(a.y, factors.y), gm_term(a.z, factors.z));
}

GM_INLINE double gm_rate_along(const gm_line *line, gm_dvec normal)
{
    gm_dvec terms = gm_terms(normal, line->direction);
    return terms.x + terms.y + terms.z;
}

GM_INLINE gm_face_ahead gm_face_from(const gm_line *line, const gm_packet *packet, size_t lane)
{
    gm_dvec a = gm_packet_corner(packet, lane, 0), ab = gm_dsub(gm_packet_corner(packet, lane, 1), a);
    gm_dvec ac = gm_dsub(gm_packet_corner(packet, lane, 2), a), normal = gm_dcross(ab, ac);
    return (gm_face_ahead){gm_dsub(a, line->origin), ab, ac, normal, gm_rate_along(line, normal)};
}

GM_INLINE double gm_distance_to_plane(const gm_face_ahead *face)
{
    return gm_ddot(face->normal, face->to_first) / face->rate;
}

GM_INLINE gm_weights gm_weights_in_plane(const gm_line *line, const gm_face_ahead *face)
{
    gm_dvec swept = gm_dcross(face->to_first, line->direction);
    double inverse = 1 / face->rate;
    return (gm_weights){gm_ddot(face->last_side, swept) * inverse, gm_ddot(face->first_side, swept) * -inverse};
}

/* Few callers want these, so no search works them out. */
GM_INLINE gm_weights gm_crossing_weights(const gm_mesh *mesh, const gm_line *line, const gm_crossing *crossing)
{
    if (__builtin_expect(crossing->grazes, 0))
        return crossing->grazed;
    gm_face_ahead face = gm_face_from(line, &mesh->bvh.packets[crossing->face / 8], crossing->face % 8);
    face.rate = gm_rate_along(line, crossing->normal);
    return gm_weights_in_plane(line, &face);
}

/* The face's number settles ties, so that no answer depends on the order of a walk. */
GM_INLINE bool gm_comes_before(double rank, uint32_t face, const gm_crossing *rival)
{
    return rank <= rival->rank && (__builtin_expect(rank < rival->rank, 1) || face < rival->face);
}

GM_INLINE bool gm_line_reaches(const gm_line *line, double distance)
{
    return distance >= 0 && distance <= line->length;
}

/* Makes a crossing one that every other comes before. */
GM_INLINE void gm_crossing_clear(gm_crossing *crossing)
{
    crossing->rank = INFINITY;
    crossing->face = GM_NO_FACE;
}

/* Replaces `best` and returns true if the line meets a face before it, within its length and as `filter` allows, which
 * may be NULL. */
bool gm_cross_face(const gm_mesh *mesh, const gm_view *filter, const gm_line *line, uint32_t face, gm_crossing *best);

/* The same, but quicker for a usual candidate. */
GM_INLINE bool gm_cross_nearer(const gm_mesh *mesh, const gm_view *filter, const gm_line *line,
                               gm_ray_candidate candidate, gm_crossing *best)
{
    if (__builtin_expect(filter || !candidate.inside, 0))
        return gm_cross_face(mesh, filter, line, candidate.face, best);
    gm_face_ahead face = gm_face_from(line, candidate.packet, candidate.lane);
    double distance = gm_distance_to_plane(&face);
    if (!gm_line_reaches(line, distance) || !gm_comes_before(distance, candidate.face, best))
        return false;
    uint32_t info = candidate.packet->info[candidate.lane];
    bool back = face.rate > 0, has_twin = info & GM_FACE_TWIN;
    if (info & GM_FACE_NEIGHBOUR || (line->cull_back_faces && back && !has_twin))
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

enum { GM_CROSSINGS_AT_ONCE = 32 };

/* The nearest crossings of a line in order, after those that earlier rounds found. */
typedef struct gm_crossing_list {
    gm_crossing items[GM_CROSSINGS_AT_ONCE + 1];
    int count, capacity;
    bool resumes, filled; /* it has been full, if only until two crossings merged */
    gm_crossing after;    /* the previous round's last, if this one resumes */
} gm_crossing_list;

/* Adds a crossing, merging it with one at the same place and dropping the farthest if the list is full. */
void gm_crossing_list_add(gm_crossing_list *list, const gm_mesh *mesh, const gm_line *line,
                          const gm_crossing *crossing);

#endif
