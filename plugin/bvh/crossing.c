/* The rare parts of a ray's test: grazes, twins, filters and merging. */
#include "bvh/crossing.h"

#include <float.h>
#include <string.h>

/* How far double arithmetic can move a hit, as a share of the coordinates' size, with a wide margin. */
#define DOUBLE_ROUNDING 0x1p-46

/* A ray flatter than this to a face blurs a crossing no further. */
#define MIN_BLUR_SINE 1e-6

static double sine_to(const gm_line *line, const gm_crossing *crossing)
{
    return fmax(fabs(gm_ddot(crossing->normal.v, line->direction.v)) / gm_dlength(crossing->normal.v), MIN_BLUR_SINE);
}

/* Each of two faces' edges can lie half a float's step from where it was meant to. */
static double edge_blur(const gm_line *line, gm_dvec a, gm_dvec b)
{
    double a_squared = gm_ddot(a, a), b_squared = gm_ddot(b, b);
    return sqrt(a_squared > b_squared ? a_squared : b_squared) * FLT_EPSILON +
           gm_dlength(line->origin.v) * DOUBLE_ROUNDING;
}

bool gm_graze(const gm_mesh *mesh, gm_line line, gm_crossing *crossing)
{
    gm_dvec corners[3], across[3];
    double along[3], per_squared = 1 / gm_ddot(line.direction.v, line.direction.v);
    for (int i = 0; i < 3; i++) {
        corners[i] = gm_widen(gm_face_corner(mesh, crossing->face, i));
        gm_dvec offset = gm_dsub(corners[i], line.origin.v);
        along[i] = gm_ddot(offset, line.direction.v) * per_squared;
        across[i] = gm_dalong(offset, line.direction.v, -along[i]);
    }
    double least = INFINITY;
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3;
        gm_dvec edge = gm_dsub(across[next], across[i]);
        double share = -gm_ddot(across[i], edge) / gm_ddot(edge, edge);
        share = share > 0 ? (share < 1 ? share : 1) : 0;
        gm_dvec gap = gm_dalong(across[i], edge, share);
        double squared = gm_ddot(gap, gap), blur = edge_blur(&line, corners[i], corners[next]);
        if (!(squared < least && squared <= blur * blur))
            continue;
        least = squared;
        double weights[3] = {0};
        weights[i] = 1 - share;
        weights[next] = share;
        crossing->u = weights[1];
        crossing->v = weights[2];
        crossing->distance = along[i] + (along[next] - along[i]) * share;
        crossing->rank = crossing->distance + 2 * sqrt(squared) / sine_to(&line, crossing);
    }
    return least < INFINITY;
}

int gm_allowed_side(const gm_view *view, uint32_t face, bool back, bool cull_back_faces)
{
    int near = gm_face_triangle(view->mesh, face, back), far = gm_face_triangle(view->mesh, face, !back);
    if (cull_back_faces && near == far && back)
        return -1;
    if (view->allows(view, near))
        return near;
    return near != far && !cull_back_faces && view->allows(view, far) ? far : -1;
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
    gm_dvec slope = gm_dvec_of(fabs(crossing->normal.v.x), fabs(crossing->normal.v.y), fabs(crossing->normal.v.z));
    return gm_ddot(slope, size) / gm_dlength(slope) * (FLT_EPSILON / 2) +
           (gm_dlength(line->origin.v) + gm_dlength(size)) * DOUBLE_ROUNDING;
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
    if (list->resumes &&
        (!gm_crossing_before(&list->after, crossing) || same_crossing(mesh, line, &list->after, crossing)))
        return;
    int place = list->count;
    while (place > 0 && gm_crossing_before(crossing, &list->items[place - 1]))
        place--;
    if (place > 0 && same_crossing(mesh, line, &list->items[place - 1], crossing))
        return;
    while (place < list->count && same_crossing(mesh, line, &list->items[place], crossing))
        remove_item(list, place);
    memmove(&list->items[place + 1], &list->items[place], (size_t)(list->count - place) * sizeof *list->items);
    list->items[place] = *crossing;
    list->count += list->count < list->capacity;
}
