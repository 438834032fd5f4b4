/* One shape's contact query in progress: the faces near it, and the steps that work on them. For kernels. */
#ifndef GM_CONTACT_TOUCH_H
#define GM_CONTACT_TOUCH_H

#include "contact/contact.h"
#include "contact/escape.h"

enum { GM_NEAR_ROOM = 512, GM_NEAR_ROW = GM_NEAR_ROOM + 16 };

/* A near face's state. The low bits say which cluster has dealt with it. */
#define GM_CLUSTER_BITS ((1 << GM_MAX_CLUSTERS) - 1)
#define GM_DISMISSED (1 << GM_MAX_CLUSTERS)
#define GM_CLOSED (GM_CLUSTER_BITS | GM_DISMISSED)
#define GM_EXACT (GM_DISMISSED << 1)   /* its escape is the shortest, and not just a bound */
#define GM_BY_FACE (GM_DISMISSED << 2) /* the axis is its normal */
#define GM_PIERCED (GM_DISMISSED << 3) /* the shape passes through it; such faces go first */

/* The faces that may touch the shape, in the shape's frame. */
typedef struct gm_near {
    _Alignas(32) float corner[3][3][GM_NEAR_ROW];
    uint32_t face[GM_NEAR_ROW], info[GM_NEAR_ROW];
    float slack[GM_NEAR_ROW]; /* how far it may stray from a plane and still lie in it */

    float axis[3][GM_NEAR_ROW], depth[GM_NEAR_ROW]; /* its escape */
    float rank[GM_NEAR_ROW];                        /* the highest is dealt with first; negative once closed */
    uint32_t state[GM_NEAR_ROW];
    float crossing[3][GM_NEAR_ROW]; /* where the shape passes through its plane */
    float doubt[GM_NEAR_ROW]; /* the squared distance from there within which a real edge may be a shorter way out */

    /* How it lies to the plane in hand: the heights of its corners, and two masks. */
    float height[3][GM_NEAR_ROW];
    uint32_t level[GM_NEAR_ROW]; /* it lies in the plane */
    uint32_t under[GM_NEAR_ROW]; /* the plane speaks for it */
} gm_near;

typedef struct gm_touch {
    const gm_view *view;
    const gm_shape *shape;
    const gm_shape_rules *rules;
    gm_trace *trace;
    gm_manifold *manifold;
    vec3s centre, centre_rest; /* the shape's origin in stored coordinates, and what that lost to rounding */
    float radius;              /* no point of the shape is farther from its origin */
    float smooth;              /* smaller steps and cracks are not features */
    float graze;               /* a smaller gap still touches, so that rounding cannot drop a resting body */
    float deepest;
    bool crowded; /* so many faces touch that similar normals are merged */
    int count;
    int sources[GM_MAX_CLUSTERS]; /* the near face that each cluster came from */
    gm_near near;
} gm_touch;

/* A plane that the shape must get above. */
typedef struct gm_plane {
    gm_dvec exact_normal;
    vec3s normal;
    float offset;
    int source;     /* the near face that it came from */
    uint32_t patch; /* the flat patch that lies in it, or 0 */
    bool by_face;   /* it is that face's own plane */
    bool tentative; /* it may be far deeper than the surface really is, so it speaks only for faces in it */
} gm_plane;

/* Collects the near faces. */
void GM_KERNEL(gm_gather)(gm_touch *touch);

/* A short cut for a sphere whose `staged` faces are still in stored coordinates. False unless it touches none, or
 * is over one whose plane speaks for all. */
bool GM_KERNEL(gm_settle_sphere)(gm_touch *touch, int staged);

/* Gives each near face the escape along its normal, which bounds its shortest, and pads the rows to eights. */
void GM_KERNEL(gm_first_escapes)(gm_touch *touch);

/* Gets nearer to the shortest escape of a face that has only a bound, and perhaps of others. */
void GM_KERNEL(gm_refine)(gm_touch *touch, int face);

/* Fills in the manifold from the near faces. */
void GM_KERNEL(gm_resolve)(gm_touch *touch);

/* Whether a face's escape, which is not its normal, leads over a real edge or corner of the surface. */
bool GM_KERNEL(gm_escape_is_real)(const gm_touch *touch, int face);

/* Where the shape presses on a face, for an escape that is not its normal. */
vec3s GM_KERNEL(gm_witness)(const gm_touch *touch, int face);

/* Finds the shortest escape, below `limit`, over a real edge near a face whose own is not real. */
bool GM_KERNEL(gm_escape_over_edge)(const gm_touch *touch, int face, float limit, gm_plane *plane);

/* Finds where the shape meets the faces under `plane`, which must be the one in hand. */
void GM_KERNEL(gm_find_points)(const gm_touch *touch, const gm_plane *plane, gm_cluster *cluster);

/* Whether the way from the shape's lowest point to its middle goes through a face in the plane. */
bool GM_KERNEL(gm_pierces)(const gm_touch *touch, const gm_plane *plane);

/* Adds the contacts that lift a shape whose middle has sunk behind a one-sided surface. */
void GM_KERNEL(gm_lift_sunk)(gm_touch *touch);

GM_INLINE gm_mask gm_lanes_before(int first, int end) { return gm_lane_numbers() < end - first; }
GM_INLINE gm_mask gm_has(const uint32_t *row, uint32_t bits) { return (gm_load_ints(row) & (int32_t)bits) != 0; }

GM_INLINE gm_wide_triangle gm_near_faces(const gm_near *near, int first)
{
    return (gm_wide_triangle){gm_load3(near->corner[0][0] + first, GM_NEAR_ROW),
                              gm_load3(near->corner[1][0] + first, GM_NEAR_ROW),
                              gm_load3(near->corner[2][0] + first, GM_NEAR_ROW)};
}

GM_INLINE gm_wide3 gm_near_axes(const gm_near *near, int first) { return gm_load3(near->axis[0] + first, GM_NEAR_ROW); }

GM_INLINE vec3s gm_near_corner(const gm_near *near, int face, int corner)
{
    return gm_vec(near->corner[corner][0][face], near->corner[corner][1][face], near->corner[corner][2][face]);
}

GM_INLINE vec3s gm_near_axis(const gm_near *near, int face)
{
    return gm_vec(near->axis[0][face], near->axis[1][face], near->axis[2][face]);
}

/* Whether going over an edge at `point` takes the shape's middle past it. From inside a room, that would be a way
 * out through the corner. */
GM_INLINE bool gm_passes_middle(const gm_touch *touch, vec3s up, vec3s point)
{
    return glms_vec3_dot(up, glms_vec3_sub(point, touch->shape->inside)) > 0;
}

/* The least depth, as floats give it, of a face that may touch. */
GM_INLINE float gm_least_depth(const gm_touch *touch) { return -touch->smooth / 4; }

/* Deeper faces go first. Among equals: those that escape by their normal, then the mesh's own. */
GM_INLINE gm_wide gm_rank(const gm_touch *touch, gm_wide depth, gm_mask by_face, gm_mask info)
{
    gm_mask trusted = by_face & ((info & (int32_t)GM_FACE_THIN) == 0), own = (info & (int32_t)GM_FACE_NEIGHBOUR) == 0;
    return depth + touch->smooth + gm_keep(trusted, gm_splat(touch->smooth)) +
           gm_keep(own, gm_splat(touch->smooth / 2));
}

/* The first face with the highest rank, or -1 if all are closed. */
GM_INLINE int gm_highest_rank(const gm_near *near, int count)
{
    gm_wide best = gm_splat(-1);
    for (int first = 0; first < count; first += GM_LANES)
        best = gm_max(gm_load(near->rank + first), best);
    best = gm_max_across(best);
    return best[0] < 0 ? -1 : gm_find_in_row(near->rank, best);
}

GM_INLINE gm_point gm_sphere_point(const gm_touch *touch, vec3s up, float offset, int face)
{
    return (gm_point){glms_vec3_scale(up, -touch->radius), offset + touch->radius, touch->near.face[face], 0};
}

/* From stored coordinates. Lanes past the end hold whatever the stack did, and some processors are slow on that. */
GM_INLINE gm_wide3 gm_from_centre(const gm_touch *touch, gm_wide3 point, gm_mask live)
{
    return gm_sub(gm_sub(gm_keep3(live, point), gm_splat3(touch->centre)), gm_splat3(touch->centre_rest));
}

GM_INLINE gm_wide gm_extent(gm_wide3 a) { return gm_max3(gm_abs(a.x), gm_abs(a.y), gm_abs(a.z)); }

/* How far each face may stray from a plane and still lie in it. */
GM_INLINE gm_wide gm_slack(const gm_touch *touch, gm_wide_triangle t)
{
    return touch->smooth + GM_SMOOTH_SLOPE * gm_max3(gm_extent(t.a), gm_extent(t.b), gm_extent(t.c));
}

GM_INLINE void gm_blend(float *row, gm_mask lanes, gm_wide value)
{
    gm_store(row, gm_select(lanes, value, gm_load(row)));
}

/* Takes open faces out of the running. */
GM_INLINE void gm_close(gm_near *near, int first, gm_mask lanes, uint32_t by)
{
    gm_store_ints(near->state + first, gm_load_ints(near->state + first) | (lanes & (int32_t)by));
    gm_blend(near->rank + first, lanes, gm_splat(-1));
}

/* A face's plane in double, in the shape's frame and facing its middle. */
GM_INLINE gm_patch gm_plane_of_face(const gm_touch *touch, uint32_t face, uint32_t patch)
{
    const gm_mesh *mesh = touch->view->mesh;
    const gm_frame *frame = &touch->shape->frame;
    gm_dvec normal;
    double offset, scale = 1;
    if (patch) {
        normal = mesh->patches[patch].normal;
        offset = mesh->patches[patch].offset - gm_ddot(normal, frame->origin);
    } else {
        vec3s a = gm_face_corner(mesh, face, 0);
        normal = gm_area_normal(a, gm_face_corner(mesh, face, 1), gm_face_corner(mesh, face, 2));
        offset = gm_ddot(normal, gm_dsub(gm_widen(a), frame->origin));
        scale = 1 / sqrt(gm_ddot(normal, normal) + 1e-300);
    }
    normal = gm_direction_into(frame, normal);
    scale = gm_ddot(normal, gm_widen(touch->shape->inside)) < offset ? -scale : scale;
    return (gm_patch){gm_dscale(normal, scale), offset * scale};
}

#endif
