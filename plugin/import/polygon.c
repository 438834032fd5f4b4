#include "import/polygon.h"

#include <math.h>

/* Projects along the axis nearest to the polygon's normal, so that its corners run counter-clockwise. */
static void project(double (*vertices)[3], const unsigned *indices, unsigned count, gm_corner *corners)
{
    const double *first = vertices[indices[0]];
    double normal[3] = {0};
    for (unsigned i = 2; i < count; i++) {
        const double *p = vertices[indices[i - 1]], *q = vertices[indices[i]];
        for (int axis = 0, u = 1, v = 2; axis < 3; u = v, v = axis++)
            normal[axis] += (p[u] - first[u]) * (q[v] - first[v]) - (p[v] - first[v]) * (q[u] - first[u]);
    }
    int along = fabs(normal[1]) > fabs(normal[0]);
    along = fabs(normal[2]) > fabs(normal[along]) ? 2 : along;
    const int x = (along + (normal[along] < 0 ? 2 : 1)) % 3, y = 3 - along - x;
    for (unsigned i = 0; i < count; i++)
        corners[i] = (gm_corner){.x = vertices[indices[i]][x],
                                 .y = vertices[indices[i]][y],
                                 .before = (i + count - 1) % count,
                                 .after = (i + 1) % count};
}

static double turn(const gm_corner *a, const gm_corner *b, const gm_corner *c)
{
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static double turn_at(const gm_corner *corners, unsigned i)
{
    return turn(&corners[corners[i].before], &corners[i], &corners[corners[i].after]);
}

static bool coincide(const gm_corner *a, const gm_corner *b) { return a->x == b->x && a->y == b->y; }

/* A corner on the triangle's border spoils it too, unless it repeats one of the three, as at the bridge to a hole.
 * A repeated corner or a spike of no width is clipped like an ear, since it hides which way the outline turns. */
static bool is_ear(const gm_corner *corners, unsigned count, unsigned i)
{
    const gm_corner *b = &corners[i], *a = &corners[b->before], *c = &corners[b->after];
    if (coincide(a, b) || coincide(b, c) || coincide(c, a))
        return true;
    if (turn(a, b, c) <= 0)
        return false;
    for (const gm_corner *p = corners; p < corners + count; p++)
        if (p->blocks && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0 && !coincide(p, a) &&
            !coincide(p, b) && !coincide(p, c))
            return false;
    return true;
}

/* The first ear from `start` on. An outline that crosses itself may have none, and loses its flattest corner. */
static unsigned next_ear(const gm_corner *corners, unsigned start)
{
    unsigned flattest = start, i = start;
    do {
        if (corners[i].is_ear)
            return i;
        flattest = fabs(turn_at(corners, i)) < fabs(turn_at(corners, flattest)) ? i : flattest;
        i = corners[i].after;
    } while (i != start);
    return flattest;
}

void gm_cut_polygon(double (*vertices)[3], const unsigned *indices, unsigned count, gm_corner *corners,
                    uint32_t (*triangles)[3])
{
    project(vertices, indices, count, corners);
    bool convex = true;
    for (unsigned i = 0; i < count; i++) {
        corners[i].blocks = turn_at(corners, i) <= 0;
        convex &= !corners[i].blocks;
    }
    for (unsigned i = 0; i < count; i++)
        corners[i].is_ear = convex || is_ear(corners, count, i);

    for (unsigned made = 0, ear = 1; made < count - 2; made++) {
        ear = made < count - 3 ? next_ear(corners, ear) : ear;
        const unsigned before = corners[ear].before, after = corners[ear].after;
        triangles[made][0] = indices[before];
        triangles[made][1] = indices[ear];
        triangles[made][2] = indices[after];
        corners[ear].blocks = false;
        corners[before].after = after;
        corners[after].before = before;
        if (!convex) {
            corners[before].blocks = turn_at(corners, before) <= 0;
            corners[after].blocks = turn_at(corners, after) <= 0;
            corners[before].is_ear = is_ear(corners, count, before);
            corners[after].is_ear = is_ear(corners, count, after);
        }
        ear = after;
    }
}
