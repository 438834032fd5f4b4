/* One query of a concave mesh, the body, against another mesh, the world. All is in the body's stored coordinates.
 *
 * 1. Find the cuts: the segments in which the two surfaces cross.
 * 2. Find the exits: directions and distances that take a part of the body out of the world. Each cut has one
 *    along its world face's normal. The world's edges and corners add those that no face there rises in front of.
 * 3. Each cut takes the shortest exit that clears it. Deepest first, those exits become contact planes, unless
 *    an earlier one cleared the cut too. */
#ifndef GM_CONTACT_BODY_MEETING_H
#define GM_CONTACT_BODY_MEETING_H

#include "base/array.h"
#include "builder/draft.h"
#include "contact/body/body.h"
#include "contact/manifold.h"
#include "math/lanes.h"
#include "math/tolerance.h"
#include "mesh/view.h"

#define GM_NO_ITEM 0xffffffffu

/* An edge is real, and not a seam, if the surface beyond it falls away at least this steeply. */
#define GM_REAL_SLOPE 5e-4f

/* No body rests deeper than this share of its radius. */
#define GM_DEEP_SHARE 0.0625f

/* The points where dot(normal, point) = offset. */
typedef struct gm_level {
    vec3s normal;
    float offset;
} gm_level;

/* A world face. Its planes stay exact near the body however far away its corners are. */
typedef struct gm_panel {
    gm_level plane;
    gm_level sides[3]; /* square to it through each edge, facing in */
    gm_dvec corners[3];
    float width; /* across its longest edge */
    uint32_t face, flags;
    uint32_t group; /* the first listed panel in the same plane */
} gm_panel;

typedef struct gm_cut {
    vec3s ends[2];
    uint32_t panel, body_face;
    uint32_t own_exit, exit; /* along its panel's normal; the shortest */
} gm_cut;

/* Moving the body by `depth` along the plane's normal brings one part of it in front of the plane. */
typedef struct gm_exit {
    gm_level plane;
    float depth;
    float trust;                   /* from 0 to 1: rounding tilts the plane of a narrow face */
    vec3s witness;                 /* the point of the world that is left last */
    uint32_t face;                 /* that it lies on */
    vec3s lookout;                 /* the exit is blocked if a face at the witness rises this way */
    uint32_t first_sunk, end_sunk; /* the body's vertices behind a face, for an exit along its normal */
    enum { GM_EXIT_FACE, GM_EXIT_UNCHECKED, GM_EXIT_EDGE, GM_EXIT_BLOCKED } kind;
    bool exact; /* otherwise `depth` is only a bound, as the body's deepest point is beside the face */
    bool used;
} gm_exit;

/* A body vertex behind a world plane. */
typedef struct gm_sunk {
    uint32_t vertex, side; /* 2 * group, plus 1 for the back of the group's first panel */
    uint32_t face;         /* the world face in front of it, or GM_NO_FACE */
    uint32_t exit, next;   /* the next in its hash bucket */
    float depth;
    bool bears; /* it is under a face, and can be a contact point */
} gm_sunk;

enum { GM_SUNK_BUCKETS = 256 };

typedef struct gm_meeting {
    const gm_mesh_view *world, *body_view;
    const gm_body *body;
    gm_frame frame; /* the body's stored coordinates in the world's */
    gm_manifold_set *manifolds;
    gm_point_buffer points; /* of the plane being added */
    float radius;
    float rounding;       /* of the body's coordinates */
    float world_rounding; /* of the world's, near the body */
    float smooth;         /* steps and cracks below this are not features */
    GM_ARRAY(gm_panel, 48) panels;
    GM_ARRAY(gm_cut, 384) cuts;
    GM_ARRAY(gm_exit, 128) exits;
    GM_ARRAY(gm_sunk, 384) sunk;
    uint32_t buckets[GM_SUNK_BUCKETS];
} gm_meeting;

GM_INLINE float gm_height(gm_level level, vec3s point) { return glms_vec3_dot(level.normal, point) - level.offset; }

GM_INLINE gm_level gm_level_facing(gm_level level, bool back)
{
    return back ? (gm_level){glms_vec3_negate(level.normal), -level.offset} : level;
}

GM_INLINE gm_aabb gm_grown(gm_aabb box, float by)
{
    return (gm_aabb){glms_vec3_subs(box.low, by), glms_vec3_adds(box.high, by)};
}

GM_INLINE gm_dvec gm_in_world(const gm_meeting *meeting, vec3s point)
{
    return gm_point_out_of(&meeting->frame, gm_widen(point));
}

GM_INLINE bool gm_panel_is_one_sided(const gm_meeting *meeting, const gm_panel *panel)
{
    return meeting->world->mesh->one_sided && !(panel->flags & GM_FACE_TWIN);
}

/* A bit for each edge of a world face that may be a real one. A filter can open any. */
GM_INLINE unsigned gm_open_edges(const gm_meeting *meeting, uint32_t flags)
{
    return meeting->world->allows ? GM_FACE_FLAT_EDGES : ~flags & GM_FACE_FLAT_EDGES;
}

/* No point of an exit's plane is deeper. Other limbs of either mesh may reach a little farther than the exit's own. */
GM_INLINE float gm_depth_limit(const gm_meeting *meeting, const gm_exit *exit)
{
    return gm_maxf(exit->depth, GM_DEEP_SHARE * meeting->radius);
}

/* False for a face without area. */
bool gm_panel_place(const gm_meeting *meeting, uint32_t face, gm_panel *panel);

/* Whether they lie in one plane, as far as the body reaches. */
bool gm_panels_coplanar(const gm_meeting *meeting, const gm_panel *a, const gm_panel *b);

/* The part of a panel's edge that is inside `box`; false if there is none. */
bool gm_panel_edge(const gm_panel *panel, int edge, gm_aabb box, vec3s ends[2]);

/* The world face at a point in a panel's plane, or GM_NO_FACE. The plane goes on for `overhang` under faces that rise
 * from it towards `up`, so that a corner which is pressed into both a floor and a wall meets both. */
uint32_t gm_face_at(const gm_meeting *meeting, const gm_panel *panel, vec3s point, vec3s up, float overhang);

/* Whether a world face at `point` rises from there in the direction `up`. */
bool gm_world_rises(const gm_meeting *meeting, vec3s point, vec3s up);

/* Whether the body may leave to the front of a plane, and does not just pass through the world that way. */
bool gm_may_leave(const gm_meeting *meeting, gm_level plane);

/* Adds the contacts and returns true if the body is near nothing but one unbroken plane. */
GM_DECLARE_KERNEL(bool, gm_meet_flat, (gm_meeting * meeting));

GM_DECLARE_KERNEL(void, gm_find_cuts, (gm_meeting * meeting));

/* Gives each cut its own exit, and drops those that have none. */
void gm_find_face_exits(gm_meeting *meeting);

/* The exit to one side of a cut's panel. It may add to the exits; GM_NO_ITEM when out of memory. */
uint32_t gm_face_exit(gm_meeting *meeting, const gm_cut *cut, bool back);

/* Adds, unchecked, the exits of these lengths past the world's edges and corners in `box`. */
GM_DECLARE_KERNEL(void, gm_find_edge_exits, (gm_meeting * meeting, gm_aabb box, float shortest, float longest));

/* Steps 2 and 3 for cuts that have their own exits. It uses the cuts up. */
void gm_add_planes(gm_meeting *meeting);

/* A contact plane's normal points the way that the body leaves. Its points are on the body's surface.
 * Those within rounding of the world count too, or a body that rests with no depth would keep losing them. */
void gm_meeting_start_plane(gm_meeting *meeting, vec3s normal);
gm_manifold *gm_meeting_end_plane(gm_meeting *meeting);

GM_INLINE void gm_meeting_point(gm_meeting *meeting, vec3s point, float depth, uint32_t face)
{
    /* An adjoining tile gives its own contacts. */
    if (!(gm_face_flags(meeting->world->mesh, face) & GM_FACE_NEIGHBOUR))
        gm_add_point(&meeting->points, (gm_contact_point){.position = glms_vec3_sub(point, meeting->body->middle),
                                                          .depth = gm_maxf(depth, 0),
                                                          .face = face});
}

/* Reduces the points and, if there are any, adds them to a manifold that has room. */
gm_manifold *gm_add_manifold(gm_manifold_set *manifolds, gm_point_buffer *points, gm_dvec normal);

/* Adds the points where a cut's world edges and corners press on its body face. */
void gm_add_edge_points(gm_meeting *meeting, const gm_cut *cut, const gm_exit *exit);

#endif
