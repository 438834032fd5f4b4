#include "ray/hit_list.h"

#include <string.h>

/* How far from the surface that was meant a hit can lie. */
static double error_of(const gm_mesh *mesh, const gm_line *line, const gm_face_hit *hit)
{
    gm_dvec size = {0};
    for (int corner = 0; corner < 3; corner++)
        for (int axis = 0; axis < 3; axis++)
            size.raw[axis] = fmax(size.raw[axis], fabsf(gm_face_corner(mesh, hit->face, corner).raw[axis]));
    if (hit->rank != hit->distance)
        return gm_crack_width(line, size, size);
    gm_dvec slope = gm_dvec_of(fabs(hit->normal.x), fabs(hit->normal.y), fabs(hit->normal.z));
    return gm_ddot(slope, size) / gm_dlength(slope) * (FLT_EPSILON / 2) +
           (gm_dlength(line->origin) + gm_dlength(size)) * GM_DOUBLE_ROUNDING;
}

static bool is_same_hit(const gm_mesh *mesh, const gm_line *line, const gm_face_hit *a, const gm_face_hit *b)
{
    double apart = fabs(a->distance - b->distance) * fmin(gm_hit_sine(line, a), gm_hit_sine(line, b));
    return apart <= error_of(mesh, line, a) + error_of(mesh, line, b);
}

static void remove_item(gm_hit_list *list, int index)
{
    list->count--;
    memmove(&list->items[index], &list->items[index + 1], (size_t)(list->count - index) * sizeof *list->items);
}

void gm_hit_list_add(gm_hit_list *list, const gm_mesh *mesh, const gm_line *line, const gm_face_hit *hit)
{
    if (list->resumes &&
        (!gm_comes_before(list->after.rank, list->after.face, hit) || is_same_hit(mesh, line, &list->after, hit)))
        return;
    int place = list->count;
    while (place > 0 && gm_comes_before(hit->rank, hit->face, &list->items[place - 1]))
        place--;
    if (place > 0 && is_same_hit(mesh, line, &list->items[place - 1], hit))
        return;
    while (place < list->count && is_same_hit(mesh, line, &list->items[place], hit))
        remove_item(list, place);
    memmove(&list->items[place + 1], &list->items[place], (size_t)(list->count - place) * sizeof *list->items);
    list->items[place] = *hit;
    list->count += list->count < list->capacity;
    GM_ASSERT(list->capacity <= GM_HIT_LIST_SIZE && (!place || list->items[place - 1].rank <= hit->rank));
}
