/* The rare parts of a ray's test: edges, grazes, filters and merging. */
#include "bvh/crossing.h"

#include <float.h>
#include <string.h>

/* How far double arithmetic can move a hit, as a share of the coordinates' size, with a wide margin. */
#define DOUBLE_ROUNDING 0x1p-46

/* The square of the least sine between a ray and a face that it can hit. */
#define MIN_SINE_SQUARED 1e-24

/* A ray flatter than this to a face blurs a crossing no further. */
#define MIN_BLUR_SINE 1e-6

static double sine_to(const gm_line *line, const gm_crossing *crossing)
{
    return fmax(fabs(gm_ddot(crossing->normal, line->direction)) / gm_dlength(crossing->normal), MIN_BLUR_SINE);
}

/* Each of two faces' edges can lie half a float's step from where it was meant to. */
static double edge_blur(const gm_line *line, gm_dvec a, gm_dvec b)
{
    double a_squared = gm_ddot(a, a), b_squared = gm_ddot(b, b);
    return sqrt(a_squared > b_squared ? a_squared : b_squared) * FLT_EPSILON +
           gm_dlength(line->origin) * DOUBLE_ROUNDING;
}

/* Sets the distance, rank and weights of a crossing that has its face and normal, if the line grazes it. */
static bool graze(const gm_mesh *mesh, const gm_line *line, gm_crossing *crossing)
{
    gm_dvec corners[3], across[3];
    double along[3], per_squared = 1 / gm_ddot(line->direction, line->direction);
    for (int i = 0; i < 3; i++) {
        corners[i] = gm_widen(gm_face_corner(mesh, crossing->face, i));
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
        double squared = gm_ddot(gap, gap), blur = edge_blur(line, corners[i], corners[next]);
        if (!(squared < least && squared <= blur * blur))
            continue;
        least = squared;
        double weights[3] = {0};
        weights[i] = 1 - share;
        weights[next] = share;
        crossing->grazed = (gm_weights){weights[1], weights[2]};
        crossing->distance = along[i] + (along[next] - along[i]) * share;
        crossing->rank = crossing->distance + 2 * sqrt(squared) / sine_to(line, crossing);
    }
    return least < INFINITY;
}

/* The triangle that a ray hits in a face: of those that the filter allows, the twin that faces it first; or -1. */
static int allowed_side(const gm_mesh *mesh, const gm_view *filter, uint32_t face, bool back, bool cull_back_faces)
{
    int near = gm_face_triangle(mesh, face, back), far = gm_face_triangle(mesh, face, !back);
    if (cull_back_faces && near == far && back)
        return -1;
    if (!filter || filter->allows(filter, near))
        return near;
    return near != far && !cull_back_faces && filter->allows(filter, far) ? far : -1;
}

bool gm_cross_face(const gm_mesh *mesh, const gm_view *filter, const gm_line *line, uint32_t face, gm_crossing *best)
{
    const gm_packet *packet = &mesh->bvh.packets[face / 8];
    gm_face_ahead ahead = gm_face_from(line, packet, face % 8);
    if (packet->info[face % 8] & GM_FACE_NEIGHBOUR ||
        !(ahead.rate * ahead.rate > gm_ddot(ahead.normal, ahead.normal) * MIN_SINE_SQUARED))
        return false;
    gm_weights at = gm_weights_in_plane(line, &ahead);
    double distance = gm_distance_to_plane(&ahead);
    gm_crossing crossing = {distance,
                            distance,
                            ahead.normal,
                            face,
                            .back = ahead.rate > 0,
                            .grazes = !(at.u >= 0 && at.v >= 0 && at.u + at.v <= 1)};
    if ((crossing.grazes && !graze(mesh, line, &crossing)) || !gm_line_reaches(line, crossing.distance) ||
        !gm_comes_before(crossing.rank, face, best))
        return false;
    crossing.triangle = allowed_side(mesh, filter, face, crossing.back, line->cull_back_faces);
    if (crossing.triangle < 0)
        return false;
    crossing.twin = crossing.triangle != gm_face_triangle(mesh, face, false);
    *best = crossing;
    return true;
}

/* How far from the surface that was meant a crossing can lie. */
static double blur_of(const gm_mesh *mesh, const gm_line *line, const gm_crossing *crossing)
{
    gm_dvec size = {0};
    for (int corner = 0; corner < 3; corner++)
        for (int axis = 0; axis < 3; axis++)
            size.raw[axis] = fmax(size.raw[axis], fabsf(gm_face_corner(mesh, crossing->face, corner).raw[axis]));
    if (crossing->rank != crossing->distance)
        return edge_blur(line, size, size);
    gm_dvec slope = gm_dvec_of(fabs(crossing->normal.x), fabs(crossing->normal.y), fabs(crossing->normal.z));
    return gm_ddot(slope, size) / gm_dlength(slope) * (FLT_EPSILON / 2) +
           (gm_dlength(line->origin) + gm_dlength(size)) * DOUBLE_ROUNDING;
}

static bool same_crossing(const gm_mesh *mesh, const gm_line *line, const gm_crossing *a, const gm_crossing *b)
{
    double apart = fabs(a->distance - b->distance) * fmin(sine_to(line, a), sine_to(line, b));
    return apart <= blur_of(mesh, line, a) + blur_of(mesh, line, b);
}

static void remove_item(gm_crossing_list *list, int index)
{
    list->count--;
    memmove(&list->items[index], &list->items[index + 1], (size_t)(list->count - index) * sizeof *list->items);
}

void gm_crossing_list_add(gm_crossing_list *list, const gm_mesh *mesh, const gm_line *line, const gm_crossing *crossing)
{
    if (list->resumes && (!gm_comes_before(list->after.rank, list->after.face, crossing) ||
                          same_crossing(mesh, line, &list->after, crossing)))
        return;
    int place = list->count;
    while (place > 0 && gm_comes_before(crossing->rank, crossing->face, &list->items[place - 1]))
        place--;
    if (place > 0 && same_crossing(mesh, line, &list->items[place - 1], crossing))
        return;
    while (place < list->count && same_crossing(mesh, line, &list->items[place], crossing))
        remove_item(list, place);
    memmove(&list->items[place + 1], &list->items[place], (size_t)(list->count - place) * sizeof *list->items);
    list->items[place] = *crossing;
    list->count += list->count < list->capacity;
}
