#include "contact/large_face.h"

enum { MAX_CORNERS = GM_MAX_CLIPPED + 2 };

typedef struct polygon {
    int count;
    gm_dvec corner[MAX_CORNERS];
    bool flat[MAX_CORNERS]; /* the surface goes on across the edge that starts at this corner */
} polygon;

static void add_corner(polygon *out, gm_dvec corner, bool flat)
{
    if (out->count == MAX_CORNERS)
        return;
    out->corner[out->count] = corner;
    out->flat[out->count++] = flat;
}

/* Keeps the side of an edge that `inward` points to (Sutherland and Hodgman). */
static void clip(polygon *part, gm_dvec on_edge, gm_dvec inward, bool flat)
{
    double inside[MAX_CORNERS], offset = gm_ddot(inward, on_edge);
    bool whole = true;
    for (int i = 0; i < part->count; i++) {
        inside[i] = gm_ddot(inward, part->corner[i]) - offset;
        whole &= inside[i] >= 0;
    }
    if (whole)
        return;
    polygon before = *part;
    part->count = 0;
    for (int i = 0; i < before.count; i++) {
        int next = i + 1 == before.count ? 0 : i + 1;
        if (inside[i] >= 0)
            add_corner(part, before.corner[i], before.flat[i]);
        if ((inside[i] >= 0) != (inside[next] >= 0))
            add_corner(part,
                       gm_dalong(before.corner[i], gm_dsub(before.corner[next], before.corner[i]),
                                 inside[i] / (inside[i] - inside[next])),
                       inside[i] >= 0 ? flat : before.flat[i]);
    }
}

int gm_clip_large_face(const gm_mesh *mesh, uint32_t face, const gm_frame *frame, float radius, gm_clipped_face *parts)
{
    uint32_t flags = gm_face_flags(mesh, face);
    gm_dvec corner[4];
    for (int i = 0; i < 3; i++)
        corner[i] = gm_point_into(frame, gm_widen(gm_face_corner(mesh, face, i)));
    corner[3] = corner[0];
    gm_dvec along = gm_dsub(corner[1], corner[0]), normal = gm_dcross(along, gm_dsub(corner[2], corner[0]));
    double squared = gm_ddot(normal, normal);
    if (!(squared > 0))
        return 0;
    /* A triangle in the face's plane whose sides are about two radii from the shape. */
    gm_dvec foot = gm_dscale(normal, gm_ddot(normal, corner[0]) / squared), across = gm_dcross(normal, along);
    along = gm_dscale(along, 3.5 * radius / gm_dlength(along));
    across = gm_dscale(across, 2.0 * radius / gm_dlength(across));
    gm_dvec base = gm_dsub(foot, across);
    polygon part = {3, {gm_dsub(base, along), gm_dadd(base, along), gm_dalong(foot, across, 2)}, {true, true, true}};
    for (int i = 0; i < 3; i++)
        clip(&part, corner[i], gm_dcross(normal, gm_dsub(corner[i + 1], corner[i])), flags & GM_FACE_FLAT_EDGE(i));
    int count = 0;
    for (int i = 1; i + 1 < part.count; i++, count++) {
        const int of_part[3] = {0, i, i + 1};
        const bool flat[3] = {i > 1 || part.flat[0], part.flat[i], i + 2 < part.count || part.flat[i + 1]};
        parts[count].flags = flags & ~(GM_FACE_FLAT_EDGES | GM_FACE_INNER);
        for (int k = 0; k < 3; k++) {
            parts[count].flags |= flat[k] ? GM_FACE_FLAT_EDGE(k) : 0;
            for (int axis = 0; axis < 3; axis++)
                parts[count].corner[k][axis] = (float)part.corner[of_part[k]].raw[axis];
        }
    }
    return count;
}
