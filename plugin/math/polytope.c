#include "math/polytope.h"

void gm_polytope_from_box(gm_clipped_polytope *polytope, gm_dvec low, gm_dvec high)
{
    polytope->plane_count = 6;
    polytope->vertex_count = 8;
    for (int plane = 0; plane < 6; plane++) {
        int axis = plane / 2;
        polytope->planes[plane] = (gm_plane){.offset = plane % 2 ? high.raw[axis] : -low.raw[axis]};
        polytope->planes[plane].normal.raw[axis] = plane % 2 ? 1 : -1;
    }
    for (int i = 0; i < 8; i++) {
        polytope->vertices[i].planes = 0;
        for (int axis = 0; axis < 3; axis++) {
            int side = i >> axis & 1;
            polytope->vertices[i].point.raw[axis] = side ? high.raw[axis] : low.raw[axis];
            polytope->vertices[i].planes |= 1u << (2 * axis + side);
        }
    }
}

bool gm_polytope_clip(gm_clipped_polytope *polytope, gm_plane plane, double slack)
{
    if (polytope->plane_count == GM_CLIP_PLANES)
        return false;
    uint64_t new_plane = (uint64_t)1 << polytope->plane_count;
    polytope->planes[polytope->plane_count++] = plane;
    struct gm_clip_vertex *vertices = polytope->vertices, outside[GM_CLIP_VERTICES];
    int kept = 0, removed = 0;
    for (int i = 0; i < polytope->vertex_count; i++)
        *(gm_plane_height(plane, vertices[i].point) > slack ? &outside[removed++] : &vertices[kept++]) = vertices[i];
    polytope->vertex_count = kept;
    for (const struct gm_clip_vertex *out = outside; out < outside + removed; out++) {
        for (const struct gm_clip_vertex *in = vertices; in < vertices + kept; in++) {
            uint64_t shared = in->planes & out->planes;
            if (!(shared & (shared - 1)))
                continue;
            if (polytope->vertex_count == GM_CLIP_VERTICES)
                return false;
            double below = -gm_plane_height(plane, in->point), above = gm_plane_height(plane, out->point);
            gm_dvec point =
                gm_dalong(in->point, gm_dsub(out->point, in->point), below > 0 ? below / (below + above) : 0);
            vertices[polytope->vertex_count++] = (struct gm_clip_vertex){point, shared | new_plane};
        }
    }
    return true;
}

bool gm_polytope_is_entered(const gm_clipped_polytope *polytope, const gm_dvec triangle[3], double slack)
{
    /* Most triangles are wholly outside one plane, and the newest planes are the likeliest. */
    for (const gm_plane *plane = polytope->planes + polytope->plane_count; plane-- > polytope->planes;)
        if (gm_plane_height(*plane, triangle[0]) >= -slack && gm_plane_height(*plane, triangle[1]) >= -slack &&
            gm_plane_height(*plane, triangle[2]) >= -slack)
            return false;
    gm_polygon rest = gm_polygon_of(triangle);
    for (int i = 0; i < polytope->plane_count && rest.count; i++)
        gm_polygon_clip(&rest, (gm_plane){polytope->planes[i].normal, polytope->planes[i].offset - slack});
    return rest.count;
}

void gm_polygon_clip(gm_polygon *polygon, gm_plane plane)
{
    double height[GM_POLYGON_CORNERS];
    bool whole = true;
    for (int i = 0; i < polygon->count; i++)
        whole &= (height[i] = gm_plane_height(plane, polygon->corners[i])) <= 0;
    if (whole)
        return;
    gm_polygon before = *polygon;
    polygon->count = 0;
    for (int i = 0; i < before.count && polygon->count + 2 <= GM_POLYGON_CORNERS; i++) {
        int next = i + 1 == before.count ? 0 : i + 1;
        if (height[i] <= 0)
            polygon->corners[polygon->count++] = before.corners[i];
        if ((height[i] <= 0) != (height[next] <= 0))
            polygon->corners[polygon->count++] =
                gm_dalong(before.corners[i], gm_dsub(before.corners[next], before.corners[i]),
                          height[i] / (height[i] - height[next]));
    }
}
