#include "math/gjk.h"

GM_INLINE gm_simplex_point at_corner(const gm_dvec *corner, int i)
{
    gm_simplex_point nearest = {corner[i], gm_ddot(corner[i], corner[i]), {0}};
    nearest.weight[i] = 1;
    return nearest;
}

GM_INLINE gm_simplex_point on_segment(const gm_dvec *corner, int i, int j)
{
    gm_dvec edge = gm_dsub(corner[j], corner[i]);
    double first = gm_ddot(corner[j], edge), second = -gm_ddot(corner[i], edge);
    if (!(first > 0 && second > 0))
        return at_corner(corner, second > 0 ? j : i);
    gm_dvec point = gm_dscale(gm_dcross(edge, gm_dcross(corner[i], edge)), 1 / gm_ddot(edge, edge));
    gm_simplex_point nearest = {point, gm_ddot(point, point), {0}};
    nearest.weight[i] = first;
    nearest.weight[j] = second;
    return nearest;
}

GM_INLINE void keep_nearer(gm_simplex_point *best, gm_simplex_point other)
{
    if (other.squared < best->squared)
        *best = other;
}

static gm_simplex_point on_triangle(const gm_dvec *corner, int i, int j, int k)
{
    gm_dvec a = corner[i], b = corner[j], c = corner[k];
    gm_dvec ab = gm_dsub(b, a), bc = gm_dsub(c, b), ca = gm_dsub(a, c), normal = gm_dcross(ab, bc);
    double wa = gm_ddot(normal, gm_dcross(b, bc)), wb = gm_ddot(normal, gm_dcross(c, ca));
    double wc = gm_ddot(normal, gm_dcross(a, ab)), area = gm_ddot(normal, normal);
    /* Below this, the normal is only rounding. */
    bool flat = !(area > 1e-24 * gm_ddot(ab, ab) * gm_ddot(bc, bc));
    gm_simplex_point nearest = {.squared = INFINITY};
    if (flat || wa <= 0)
        keep_nearer(&nearest, on_segment(corner, j, k));
    if (flat || wb <= 0)
        keep_nearer(&nearest, on_segment(corner, k, i));
    if (flat || wc <= 0)
        keep_nearer(&nearest, on_segment(corner, i, j));
    if (nearest.squared < INFINITY)
        return nearest;
    nearest.point = gm_dscale(normal, gm_ddot(normal, a) / area);
    nearest.squared = gm_ddot(nearest.point, nearest.point);
    nearest.weight[i] = wa;
    nearest.weight[j] = wb;
    nearest.weight[k] = wc;
    return nearest;
}

static gm_simplex_point in_tetrahedron(const gm_dvec *corner)
{
    static const int OPPOSITE[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};
    gm_simplex_point inside = {.squared = 0}, nearest = {.squared = INFINITY};
    double volume = 0, size = 0;
    for (int i = 0; i < 4; i++) {
        gm_dvec a = corner[OPPOSITE[i][0]], b = corner[OPPOSITE[i][1]], c = corner[OPPOSITE[i][2]];
        gm_dvec normal = gm_dcross(gm_dsub(b, a), gm_dsub(c, a));
        inside.weight[i] = gm_ddot(a, normal);
        volume += inside.weight[i];
        size += gm_ddot(a, a) * gm_ddot(normal, normal);
    }
    bool flat = !(volume * volume > 1e-28 * size);
    for (int i = 0; i < 4; i++)
        if (flat || inside.weight[i] * volume <= 0)
            keep_nearer(&nearest, on_triangle(corner, OPPOSITE[i][0], OPPOSITE[i][1], OPPOSITE[i][2]));
    return nearest.squared < INFINITY ? nearest : inside;
}

gm_simplex_point gm_simplex_nearest(const gm_dvec *corner, int count)
{
    if (count <= 2)
        return count == 1 ? at_corner(corner, 0) : on_segment(corner, 0, 1);
    return count == 3 ? on_triangle(corner, 0, 1, 2) : in_tetrahedron(corner);
}
