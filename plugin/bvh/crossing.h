/* Where a ray meets one face, in double precision.
 *
 * A ray that misses a face by less than the rounding of its stored corners "grazes" it, and that counts.
 * So nothing leaks through an edge, a corner or a T-junction. Hits that rounding cannot tell apart are
 * one crossing, however many faces meet or overlap there. */
#ifndef GM_BVH_CROSSING_H
#define GM_BVH_CROSSING_H

#include "math/triple.h"
#include "mesh/view.h"

/* A ray in stored coordinates. */
typedef struct gm_line {
    gm_padded origin, direction; /* finite; distances count in lengths of the direction, which is near 1 */
    double length;
    bool cull_back_faces;
} gm_line;

typedef struct gm_crossing {
    double distance;
    double rank;      /* orders crossings: the distance, or a little more for a graze */
    double u, v;      /* weights of the stored face's second and third corner */
    gm_padded normal; /* of the stored face's front, at any length */
    uint32_t face;
    bool back; /* of the stored face */
    bool twin; /* the hit is its twin's */
} gm_crossing;

/* A face worth a look. */
typedef struct gm_ray_candidate {
    uint32_t packet, lane;
    bool inside; /* the line is known to pass through it, well clear of its edges */
} gm_ray_candidate;

/* The square of the least sine between a ray and a face that it can hit. */
#define GM_RAY_MIN_SINE_SQUARED 1e-24

GM_INLINE gm_triple gm_face_triple(const gm_packet *packet, uint32_t lane, int corner)
{
    const float(*rows)[8] = packet->corner[corner];
    return gm_triple_widen(gm_vec(rows[0][lane], rows[1][lane], rows[2][lane]));
}

/* Sets the distance, rank, u and v of a crossing that has its face and normal, if the line grazes it. */
bool gm_graze(const gm_mesh *mesh, gm_line line, gm_crossing *crossing);

/* The triangle that a ray hits in a face under the view's filter: the twin that faces it first; or -1. */
int gm_allowed_side(const gm_view *view, uint32_t face, bool back, bool cull_back_faces);

/* The face's number settles ties, so that no answer depends on the order of a walk. */
GM_INLINE bool gm_crossing_before(const gm_crossing *a, const gm_crossing *b)
{
    return a->rank < b->rank || (a->rank <= b->rank && a->face < b->face);
}

/* True if the line meets the face within its length, and before `rival` if there is one.
 * `filtered` tells whether the view has a filter, so that a caller who knows can leave that code out. */
GM_INLINE bool gm_cross_face(const gm_view *view, bool filtered, const gm_line *line, gm_ray_candidate candidate,
                             const gm_crossing *rival, gm_crossing *crossing)
{
    const gm_packet *packet = &view->mesh->bvh.packets[candidate.packet];
    uint32_t lane = candidate.lane, face = 8 * candidate.packet + lane;
    gm_triple a = gm_face_triple(packet, lane, 0), ab = gm_triple_sub(gm_face_triple(packet, lane, 1), a);
    gm_triple ac = gm_triple_sub(gm_face_triple(packet, lane, 2), a), normal = gm_triple_cross(ab, ac);
    gm_triple direction = gm_triple_load(&line->direction), to_a = gm_triple_sub(a, gm_triple_load(&line->origin));
    gm_triple swept = gm_triple_cross(to_a, direction);
    double rate = gm_triple_dot(normal, direction), inverse = 1 / rate;
    if (!candidate.inside && !(rate * rate > gm_triple_dot(normal, normal) * GM_RAY_MIN_SINE_SQUARED))
        return false;
    crossing->rank = crossing->distance = gm_triple_dot(normal, to_a) * inverse;
    crossing->u = gm_triple_dot(ac, swept) * inverse;
    crossing->v = gm_triple_dot(ab, swept) * -inverse;
    gm_triple_store(&crossing->normal, normal);
    crossing->face = face;
    crossing->back = rate > 0;
    /* The rare paths work on copies, so that the common one can stay in registers. */
    if (__builtin_expect(!candidate.inside && !(crossing->u >= 0 && crossing->v >= 0 && crossing->u + crossing->v <= 1),
                         0)) {
        gm_crossing graze;
        graze.face = face;
        gm_triple_store(&graze.normal, normal);
        if (!gm_graze(view->mesh, *line, &graze))
            return false;
        crossing->distance = graze.distance;
        crossing->rank = graze.rank;
        crossing->u = graze.u;
        crossing->v = graze.v;
    }
    if (!(crossing->distance >= 0 && crossing->distance <= line->length) ||
        (rival && !gm_crossing_before(crossing, rival)))
        return false;
    bool has_twin = packet->info[lane] & GM_FACE_TWIN;
    if (filtered) {
        int triangle = gm_allowed_side(view, face, crossing->back, line->cull_back_faces);
        crossing->twin = triangle != (int)packet->triangle[lane];
        return triangle >= 0;
    }
    crossing->twin = has_twin & crossing->back;
    return !(line->cull_back_faces & crossing->back & !has_twin);
}

/* Makes a crossing one that every other comes before. */
GM_INLINE void gm_crossing_clear(gm_crossing *crossing)
{
    crossing->rank = crossing->distance = INFINITY;
    crossing->face = GM_NO_FACE;
}

/* An assignment would go through the stack in other pieces than were written there, and stall. */
GM_INLINE void gm_crossing_copy(gm_crossing *to, const gm_crossing *from)
{
    to->distance = from->distance;
    to->rank = from->rank;
    to->u = from->u;
    to->v = from->v;
    gm_triple_store(&to->normal, gm_triple_load(&from->normal));
    to->face = from->face;
    to->back = from->back;
    to->twin = from->twin;
}

/* Replaces `best` and returns true if the line meets the face before it. */
GM_INLINE bool gm_cross_nearer(const gm_view *view, bool filtered, const gm_line *line, gm_ray_candidate candidate,
                               gm_crossing *best)
{
    gm_crossing crossing;
    if (!gm_cross_face(view, filtered, line, candidate, best, &crossing))
        return false;
    gm_crossing_copy(best, &crossing);
    return true;
}

enum { GM_CROSSINGS_AT_ONCE = 32 };

/* The nearest crossings of a line in order, after those that earlier rounds found. */
typedef struct gm_crossing_list {
    gm_crossing items[GM_CROSSINGS_AT_ONCE + 1];
    int count, capacity;
    bool resumes;
    gm_crossing after; /* the previous round's last, if this one resumes */
} gm_crossing_list;

/* Adds a crossing, merging it with one at the same place and dropping the farthest if the list is full. */
void gm_crossing_list_add(gm_crossing_list *list, const gm_mesh *mesh, const gm_line *line,
                          const gm_crossing *crossing);

#endif
