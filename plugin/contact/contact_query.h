/* One shape's contact query in progress. For kernels.
 *
 * Each stage fills a table of its own. Everything is in the shape's
 * frame, and "up" always means along a penetration axis: from the mesh towards the shape. */
#ifndef GM_CONTACT_CONTACT_QUERY_H
#define GM_CONTACT_CONTACT_QUERY_H

#include "contact/contact.h"
#include "contact/shape_ops.h"

/* Candidates are tested once there is a batch of them. One more packet may join it, and rows are written a whole vector
 * at a time, so the tables have some room to spare. */
enum { GM_BATCH = 32, GM_CANDIDATE_ROWS = GM_BATCH + 16, GM_MAX_NEAR_FACES = 512, GM_ROWS = GM_MAX_NEAR_FACES + 16 };

/* Faces that passed the AABB test, from gm_gather. Only these are in stored coordinates. A packet often has just one or
 * two, so they are packed together here and the next test runs on full vectors. */
typedef struct gm_candidate_faces {
    _Alignas(32) float corner[3][3][GM_CANDIDATE_ROWS]; /* [corner][axis][row] */
    uint32_t face[GM_CANDIDATE_ROWS], flags[GM_CANDIDATE_ROWS];
    int count;
} gm_candidate_faces;

/* Faces that also passed the triangle/box test, from gm_test_candidates. The next two tables have a row for each. */
typedef struct gm_near_faces {
    _Alignas(32) float corner[3][3][GM_ROWS]; /* [corner][axis][row] */
    uint32_t face[GM_ROWS], flags[GM_ROWS];
    int count;
} gm_near_faces;

/* The bits of a row's state. Bit i of the low ones says that manifold i covers the face. */
#define GM_COVERED ((1 << GM_MAX_MANIFOLDS) - 1)
#define GM_DISMISSED (1 << GM_MAX_MANIFOLDS)  /* it does not touch, or gives no contact */
#define GM_CLOSED (GM_COVERED | GM_DISMISSED) /* a face with none of these bits is open */
#define GM_EXACT (GM_DISMISSED << 1)          /* its depth is the least along any axis, and not just an upper bound */
#define GM_BY_FACE (GM_DISMISSED << 2)        /* that axis is the face's normal */
#define GM_PIERCED (GM_DISMISSED << 3)        /* the shape's pierce point is inside it; such faces go first */

/* How the shape penetrates each near face alone, from gm_bound_penetrations and gm_refine_penetration. */
typedef struct gm_penetration_table {
    _Alignas(32) float axis[3][GM_ROWS];
    float depth[GM_ROWS];
    float priority[GM_ROWS]; /* the highest is resolved first; negative once the face is closed */
    uint32_t state[GM_ROWS];
    float pierce_point[3][GM_ROWS]; /* see gm_pierce_point */
    float edge_range[GM_ROWS]; /* squared: an edge nearer than this to the pierce point may give a shallower axis */
} gm_penetration_table;

/* How the near faces lie to the contact plane that is being resolved. */
typedef struct gm_coverage_table {
    _Alignas(32) float height[3][GM_ROWS];        /* of each corner above the plane */
    uint32_t in_plane[GM_ROWS], covered[GM_ROWS]; /* masks */
    float slack[GM_ROWS];                         /* see gm_slack; the same for every plane */
} gm_coverage_table;

typedef struct gm_contact_query {
    const gm_mesh_view *view;
    const gm_convex *shape;
    const gm_shape_ops *ops;
    gm_trace *trace;
    int *budget; /* see gm_find_contacts_within; NULL for no limit */
    gm_manifold_set *manifolds;
    gm_split_point origin;             /* the shape's, in stored coordinates */
    vec3s axes[3];                     /* and its axes */
    vec3s half;                        /* the sides of the shape's box, halved */
    float radius;                      /* no point of the shape is farther from its origin */
    float smooth;                      /* the smooth length: smaller steps and cracks are not felt */
    float margin;                      /* a smaller gap still touches, so that rounding cannot drop a resting body */
    int turns;                         /* how many faces have been resolved */
    float deepest;                     /* of those */
    bool crowded;                      /* so many faces touch that similar normals are merged */
    bool lacks_faces;                  /* some that touch the shape's box are not among the near faces */
    int source_rows[GM_MAX_MANIFOLDS]; /* the near face that each manifold came from */
    gm_candidate_faces candidates;
    gm_near_faces near;
    gm_penetration_table penetrations;
    gm_coverage_table coverage;
} gm_contact_query;

/* A plane that the shape must get above. It covers the faces that lie in it or under it: moving the shape above the
 * plane frees it from them too, so they need no normal of their own. */
typedef struct gm_contact_plane {
    gm_dvec exact_normal;
    vec3s normal;
    float offset;
    int source_row; /* the near face that it came from */
    uint32_t patch; /* the flat patch that lies in it, or 0 */
    bool by_face;   /* it is that face's own plane */
    bool tentative; /* it may pass far above the real surface, so only the faces that lie in it give points */
} gm_contact_plane;

/* The stages, each with its file. docs/architecture.md follows a contact through them. */

/* gather.simd.c: finds the candidates. It tests each full batch, and leaves the last one. */
void GM_KERNEL(gm_gather)(gm_contact_query *query);

/* overlap_test.simd.c: moves the candidates that may touch the shape to the near faces, and drops the rest. */
void GM_KERNEL(gm_test_candidates)(gm_contact_query *query, bool last);

/* make_room.simd.c: drops most of the near faces, but none that holds the shape. */
void GM_KERNEL(gm_make_room)(gm_contact_query *query);

/* resolve.simd.c and sphere.simd.c: each tests the last candidates and fills in the manifolds. */
void GM_KERNEL(gm_resolve_convex)(gm_contact_query *query);
void GM_KERNEL(gm_resolve_sphere)(gm_contact_query *query);

GM_INLINE void gm_resolve(gm_contact_query *query)
{
    (query->shape->kind == GM_SPHERE ? GM_KERNEL(gm_resolve_sphere) : GM_KERNEL(gm_resolve_convex))(query);
}

/* penetration.simd.c: gives each near face the penetration along its normal, an upper bound of its least, and pads the
 * rows to eights. */
void GM_KERNEL(gm_bound_penetrations)(gm_contact_query *query);

/* Works on a face that is not GM_EXACT yet, and perhaps on others. A pierced face may need two calls. */
void GM_KERNEL(gm_refine_penetration)(gm_contact_query *query, int row);

/* internal_edge.simd.c. For a face whose axis is not its normal: whether the edge or corner that gave the axis is
 * internal to the surface. */
bool GM_KERNEL(gm_is_internal_edge)(const gm_contact_query *query, int row);

/* For the same kind of face: the point of it that the shape presses on. */
vec3s GM_KERNEL(gm_witness_point)(const gm_contact_query *query, int row);

/* Where on the line of a mesh edge the shape presses along `up`. */
vec3s GM_KERNEL(gm_pressed_point)(const gm_convex *shape, vec3s up, vec3s from, vec3s to);

/* Whether a face through `witness` climbs from it along `up`. With `states`, only faces in one of them count. */
bool GM_KERNEL(gm_surface_rises)(const gm_contact_query *query, vec3s witness, vec3s up, uint32_t states);

/* other_plane.simd.c. Turns a face's plane into the shallowest one over an active edge or corner that covers that face.
 * False if none is shallower and of plausible depth. `pierced` says that the shape goes right through the surface in
 * the given plane. */
bool GM_KERNEL(gm_find_active_plane)(const gm_contact_query *query, bool pierced, gm_contact_plane *plane);

/* Turns a face's own plane into the shallowest plane of a touching face that covers it. */
void GM_KERNEL(gm_find_shallower_face)(const gm_contact_query *query, gm_contact_plane *plane);

/* lookup.simd.c: a face through `point` that the near faces may lack, or GM_NO_FACE. With `rising_along`, only one that
 * climbs from the point in that direction. */
uint32_t GM_KERNEL(gm_look_up_face)(const gm_contact_query *query, vec3s point, const vec3s *rising_along);

/* points.simd.c: finds where the shape meets the faces that `plane` covers. The coverage table must be that plane's. */
void GM_KERNEL(gm_find_points)(const gm_contact_query *query, const gm_contact_plane *plane, gm_manifold *manifold);

/* With the same table: whether the shape's pierce point is inside a face that lies in the plane. */
bool GM_KERNEL(gm_pierces_plane)(const gm_contact_query *query, const gm_contact_plane *plane);

/* sides.simd.c. For a face's plane that the shape straddles: turns it round if the centre is behind all the faces in
 * it, or a body that starts a little too low would fall through the floor. True if it does. */
bool GM_KERNEL(gm_come_out_at_front)(gm_contact_query *query, gm_contact_plane *plane);

/* Whether the shape is half sunk in `plane`, which pushes it against the front of an earlier face. On rough ground that
 * is a neighbouring slope that has closed over its side. */
bool GM_KERNEL(gm_is_buried_under)(const gm_contact_query *query, const gm_contact_plane *plane);

/* Each side of a thin solid wall would push a shape whose centre is inside it towards the other, and trap it. So it
 * leaves by the nearer side. If `plane` and an earlier manifold are two such sides, this drops both and turns `plane`
 * into that way out. True if it does. */
bool GM_KERNEL(gm_leave_thin_wall)(gm_contact_query *query, gm_contact_plane *plane);

/* For a one-sided mesh with no thickness. A shape that comes up through it is half sunk when its centre passes, and
 * that depth would launch it. So this scales deep manifolds down; they still stop a fall. */
void GM_KERNEL(gm_soften_sheet_contacts)(gm_contact_query *query);

/* thickness.simd.c: adds the contacts that lift a shape whose centre has sunk behind a one-sided surface. */
void GM_KERNEL(gm_add_thickness_contacts)(gm_contact_query *query);

/* Lanes that are not `live` hold whatever the stack did, and some processors are slow on that, so they are cleared. */
GM_INLINE gm_wide_triangle gm_candidates_from_origin(const gm_contact_query *query, int first, gm_mask live)
{
    gm_wide_triangle t = gm_load_triangle((const float *)query->candidates.corner + first, GM_CANDIDATE_ROWS);
    return (gm_wide_triangle){gm_sub_split(gm_keep3(live, t.a), &query->origin),
                              gm_sub_split(gm_keep3(live, t.b), &query->origin),
                              gm_sub_split(gm_keep3(live, t.c), &query->origin)};
}

GM_INLINE gm_wide_triangle gm_near_triangles(const gm_near_faces *near, int first)
{
    return gm_load_triangle((const float *)near->corner + first, GM_ROWS);
}

GM_INLINE vec3s gm_near_corner(const gm_near_faces *near, int row, int corner)
{
    return gm_vec(near->corner[corner][0][row], near->corner[corner][1][row], near->corner[corner][2][row]);
}

/* One near face, in every lane. */
GM_INLINE gm_wide_triangle gm_near_triangle(const gm_near_faces *near, int row)
{
    return (gm_wide_triangle){gm_splat3(gm_near_corner(near, row, 0)), gm_splat3(gm_near_corner(near, row, 1)),
                              gm_splat3(gm_near_corner(near, row, 2))};
}

/* The lanes from row `first` on that hold a near face. */
GM_INLINE gm_mask gm_used_rows(const gm_contact_query *query, int first)
{
    return gm_lanes_before(first, query->near.count);
}

GM_INLINE gm_wide3 gm_axes_at(const gm_contact_query *query, int first)
{
    return gm_load3(query->penetrations.axis[0] + first, GM_ROWS);
}

GM_INLINE vec3s gm_axis_at(const gm_contact_query *query, int row)
{
    const gm_penetration_table *table = &query->penetrations;
    return gm_vec(table->axis[0][row], table->axis[1][row], table->axis[2][row]);
}

/* Whether `point` is higher than the shape's centre. An axis over an edge there would carry the centre past that edge:
 * from inside a room, it would push the shape out through the corner. */
GM_INLINE bool gm_passes_centre(const gm_contact_query *query, vec3s up, vec3s point)
{
    return glms_vec3_dot(up, glms_vec3_sub(point, query->shape->centre)) > 0;
}

/* A face with less depth than this, as floats give it, surely does not touch. */
GM_INLINE float gm_least_depth(const gm_contact_query *query) { return -query->smooth / 4; }

/* Deeper faces go first. Where depths are equal but for rounding, as on a flat floor, a face's normal goes before an
 * edge's axis, and the mesh's own faces before a neighbouring tile's. */
GM_INLINE gm_wide gm_priority(const gm_contact_query *query, gm_wide depth, gm_mask by_face, gm_mask flags)
{
    gm_mask trusted = by_face & ((flags & (int32_t)GM_FACE_THIN) == 0), own = (flags & (int32_t)GM_FACE_NEIGHBOUR) == 0;
    return depth + query->smooth + gm_keep(trusted, gm_splat(query->smooth)) +
           gm_keep(own, gm_splat(query->smooth / 2));
}

/* How far each face may stray from a plane and still lie in it. Far corners get more, for the rounding of the normal.
 */
GM_INLINE gm_wide gm_slack(const gm_contact_query *query, gm_wide_triangle t)
{
    return query->smooth + GM_SMOOTH_SLOPE * gm_largest_coordinate(t);
}

/* The first of `count` rows with the highest priority, or -1 if all are negative. */
GM_INLINE int gm_highest_priority(const float *priorities, int count)
{
    gm_wide best = gm_splat(-1);
    for (int first = 0; first < count; first += GM_LANES)
        best = gm_max(gm_load(priorities + first), best);
    best = gm_max_across(best);
    return best[0] < 0 ? -1 : gm_index_of(priorities, best);
}

/* Rows past the last face hold whatever the stack did. Zeros keep later stages from computing on NaNs or denormals. */
GM_INLINE gm_wide_triangle gm_clear_unused_rows(gm_near_faces *near, int first, gm_mask used)
{
    gm_wide_triangle t = gm_near_triangles(near, first);
    t = (gm_wide_triangle){gm_keep3(used, t.a), gm_keep3(used, t.b), gm_keep3(used, t.c)};
    gm_store3(near->corner[0][0] + first, GM_ROWS, t.a);
    gm_store3(near->corner[1][0] + first, GM_ROWS, t.b);
    gm_store3(near->corner[2][0] + first, GM_ROWS, t.c);
    return t;
}

/* Starts some rows of the penetration table. Those that are not `used`, or do not touch, are dismissed. */
GM_INLINE void gm_store_penetrations(gm_contact_query *query, int first, gm_mask used, const gm_penetration *found,
                                     gm_wide priority, gm_mask state)
{
    gm_penetration_table *table = &query->penetrations;
    gm_mask open = used & (found->depth >= gm_least_depth(query));
    gm_store3(table->axis[0] + first, GM_ROWS, found->axis);
    gm_store(table->depth + first, found->depth);
    gm_store(table->priority + first, gm_select(open, priority, gm_splat(-1)));
    gm_store_ints(table->state + first, (state & open) | (~open & GM_DISMISSED));
}

/* Closes the `lanes` from row `first` on, by setting the state bit `reason`. */
GM_INLINE void gm_close(gm_contact_query *query, int first, gm_mask lanes, uint32_t reason)
{
    gm_penetration_table *table = &query->penetrations;
    gm_store_ints(table->state + first, gm_load_ints(table->state + first) | (lanes & (int32_t)reason));
    gm_store_lanes(table->priority + first, lanes, gm_splat(-1));
}

/* Takes a plane into the shape's frame, facing its centre. `offset` is from its origin, and `scale` makes the normal a
 * unit. */
GM_INLINE gm_plane gm_facing_shape(const gm_convex *shape, gm_dvec normal, double offset, double scale)
{
    normal = gm_direction_into(&shape->frame, normal);
    scale = gm_ddot(normal, gm_widen(shape->centre)) < offset ? -scale : scale;
    return (gm_plane){gm_dscale(normal, scale), offset * scale};
}

GM_INLINE gm_plane gm_plane_of_patch(const gm_contact_query *query, uint32_t patch)
{
    const gm_plane *plane = &query->view->mesh->patches[patch];
    return gm_facing_shape(query->shape, plane->normal,
                           plane->offset - gm_ddot(plane->normal, query->shape->frame.origin), 1);
}

/* In double, and from the face's patch if it has one, so that all faces of a floor give the very same normal. */
GM_INLINE gm_plane gm_plane_of_face(const gm_contact_query *query, uint32_t face, uint32_t flags)
{
    const gm_mesh *mesh = query->view->mesh;
    uint32_t patch = gm_face_patch(flags);
    if (patch)
        return gm_plane_of_patch(query, patch);
    gm_dvec normal = gm_face_area_normal(mesh, face), corner = gm_widen(gm_face_corner(mesh, face, 0));
    return gm_facing_shape(query->shape, normal, gm_ddot(normal, gm_dsub(corner, query->shape->frame.origin)),
                           1 / sqrt(gm_ddot(normal, normal) + 1e-300));
}

#endif
