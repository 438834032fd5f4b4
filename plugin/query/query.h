/* The queries, in a mesh's stored coordinates. Every number given to them must be finite. */
#ifndef GM_QUERY_QUERY_H
#define GM_QUERY_QUERY_H

#include "mesh/view.h"
#include "query/impact.h"

/* No coordinate or size may be larger, so that the cube of a length fits a float. */
#define GM_QUERY_RANGE 1e12

GM_DECLARE_KERNEL(bool, gm_walk_cast, (const gm_mesh_view *view, const gm_shape_cast *cast, gm_impact *impact));

/* The first face that the cast meets, or any face that it overlaps at the start. */
GM_INLINE bool gm_first_impact(const gm_mesh_view *view, const gm_shape_cast *cast, gm_impact *impact)
{
    return GM_DISPATCH(view->mesh->use_avx2, gm_walk_cast)(view, cast, impact);
}

/* The same without what the shape only touches as it slides. */
bool gm_cast(const gm_mesh_view *view, const gm_shape_cast *cast, gm_impact *impact);

/* The same without what it passes through by less than `depth`. */
bool gm_cast_shrunk(const gm_mesh_view *view, const gm_shape_cast *cast, double depth, gm_impact *impact);

/* How deep a shape may lie in a surface and still rest on it, and the unevenness that it then slides over. */
double gm_resting_depth(const gm_convex *shape);
double gm_clearance(const gm_mesh *mesh, const gm_convex *shape);

/* Whether a ball may meet a face on a short path: a quick test that errs towards yes. */
GM_DECLARE_KERNEL(bool, gm_may_cross, (const gm_mesh *mesh, gm_dvec from, gm_dvec to, float radius));

typedef struct gm_closest {
    double distance;
    gm_dvec point;
    uint32_t face;
} gm_closest;

/* `closest->distance` comes in as the limit. */
GM_DECLARE_KERNEL(bool, gm_find_closest, (const gm_mesh_view *view, gm_dvec point, gm_closest *closest));

/* As gm_faces_in_box. */
GM_DECLARE_KERNEL(size_t, gm_list_faces,
                  (const gm_mesh_view *view, const gm_frame *box, gm_dvec half, int *triangles, size_t capacity));

/* Counts the triangles that touch a cell, until there are at least `enough`, and writes up to `capacity`. */
GM_DECLARE_KERNEL(size_t, gm_cell_triangles,
                  (const gm_mesh_view *view, const int cell[3], int *triangles, size_t capacity, size_t enough));

#endif
