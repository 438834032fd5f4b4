/* World faces as the body sees them. */
#include "bvh/box_walk.h"
#include "contact/body/meeting.h"
#include "query/query.h"
#include "ray/search.h"

/* What rounding tilts a direction by, with room to spare. */
#define LEVEL_SLOPE 1e-5

/* The cosine of the gentlest slope that counts as a wall. */
#define WALL_RISE 0.8f

static gm_level level_through(gm_dvec normal, gm_dvec point)
{
    return (gm_level){gm_narrow(normal), (float)gm_ddot(normal, point)};
}

bool gm_panel_place(const gm_meeting *meeting, uint32_t face, gm_panel *panel)
{
    const gm_mesh *mesh = meeting->world->mesh;
    gm_dvec *corners = panel->corners;
    for (int i = 0; i < 3; i++)
        corners[i] = gm_point_into(&meeting->frame, gm_widen(gm_face_corner(mesh, face, i)));
    gm_dvec normal = gm_dcross(gm_dsub(corners[1], corners[0]), gm_dsub(corners[2], corners[0])), on = corners[0];
    double area = gm_dlength(normal);
    if (!(area > GM_LEAST_NORMAL))
        return false;
    normal = gm_dscale(normal, 1 / area);
    panel->face = face;
    panel->flags = gm_face_flags(mesh, face);
    if (gm_face_patch(panel->flags)) {
        const gm_plane *patch = &mesh->patches[gm_face_patch(panel->flags)];
        gm_dvec shared = gm_direction_into(&meeting->frame, patch->normal);
        normal = gm_dscale(shared, gm_ddot(shared, normal) < 0 ? -1 : 1);
        on = gm_point_into(&meeting->frame, gm_dscale(patch->normal, patch->offset));
    }
    panel->plane = level_through(normal, on);
    panel->width = INFINITY;
    for (int i = 0; i < 3; i++) {
        gm_dvec in = gm_dcross(normal, gm_dsub(corners[gm_next_corner(i)], corners[i]));
        double per_length = 1 / (gm_dlength(in) + GM_TINY);
        panel->sides[i] = level_through(gm_dscale(in, per_length), corners[i]);
        panel->width = gm_minf(panel->width, (float)(area * per_length));
    }
    return true;
}

bool gm_panels_coplanar(const gm_meeting *meeting, const gm_panel *a, const gm_panel *b)
{
    bool back = glms_vec3_dot(a->plane.normal, b->plane.normal) < 0;
    gm_level other = gm_level_facing(b->plane, back);
    vec3s middle = meeting->body->middle;
    float tilt = glms_vec3_norm2(glms_vec3_sub(a->plane.normal, other.normal));
    return tilt <= GM_SMOOTH_SLOPE * GM_SMOOTH_SLOPE &&
           fabsf(gm_height(a->plane, middle) - gm_height(other, middle)) <= meeting->smooth &&
           gm_panel_is_one_sided(meeting, a) == gm_panel_is_one_sided(meeting, b) &&
           !(back && gm_panel_is_one_sided(meeting, a));
}

bool gm_panel_edge(const gm_panel *panel, int edge, gm_aabb box, vec3s ends[2])
{
    gm_dvec from = panel->corners[edge], step = gm_dsub(panel->corners[gm_next_corner(edge)], from);
    double first = 0, last = 1;
    for (int axis = 0; axis < 3; axis++) {
        double rate = 1 / (step.raw[axis] != 0 ? step.raw[axis] : GM_TINY);
        double low = (box.low.raw[axis] - from.raw[axis]) * rate, high = (box.high.raw[axis] - from.raw[axis]) * rate;
        double in = low < high ? low : high, out = low < high ? high : low;
        first = in > first ? in : first;
        last = out < last ? out : last;
    }
    ends[0] = gm_narrow(gm_dalong(from, step, first));
    ends[1] = gm_narrow(gm_dalong(from, step, last));
    return first < last;
}

uint32_t gm_face_at(const gm_meeting *meeting, const gm_panel *panel, vec3s point, vec3s up, float overhang)
{
    float inside = gm_minf(gm_height(panel->sides[0], point), gm_height(panel->sides[1], point));
    if (gm_minf(inside, gm_height(panel->sides[2], point)) >= 0)
        return panel->face;
    gm_closest closest = {.distance = gm_maxf(meeting->smooth, overhang)};
    if (!GM_DISPATCH(meeting->world->mesh->use_avx2, gm_find_closest)(meeting->world, gm_in_world(meeting, point),
                                                                      &closest))
        return GM_NO_FACE;
    if (closest.distance <= meeting->smooth)
        return closest.face;
    vec3s nearest = gm_narrow(gm_point_into(&meeting->frame, closest.point));
    /* Far under a gentle slope, that slope's own plane is the one to meet. */
    float rise = glms_vec3_dot(up, glms_vec3_sub(nearest, point));
    bool steep = rise <= WALL_RISE * closest.distance || closest.distance <= overhang / 16;
    return steep && rise >= -meeting->smooth && gm_world_rises(meeting, nearest, up) ? closest.face : GM_NO_FACE;
}

typedef struct lookout {
    const gm_meeting *meeting;
    gm_dvec point, up; /* in the world's stored coordinates */
    gm_aabb box;
} lookout;

static bool face_rises(const lookout *from, uint32_t face)
{
    const gm_meeting *meeting = from->meeting;
    gm_dvec corners[3];
    bool rises = false;
    for (int i = 0; i < 3; i++) {
        corners[i] = gm_dsub(gm_widen(gm_face_corner(meeting->world->mesh, face, i)), from->point);
        double height = gm_ddot(corners[i], from->up) - meeting->world_rounding - meeting->rounding;
        rises |= height > 0 && height * height > LEVEL_SLOPE * LEVEL_SLOPE * gm_ddot(corners[i], corners[i]);
    }
    if (!rises)
        return false;
    gm_dvec normal = gm_dcross(gm_dsub(corners[1], corners[0]), gm_dsub(corners[2], corners[0]));
    double near = (double)meeting->smooth * meeting->smooth * gm_ddot(normal, normal);
    double height = gm_ddot(normal, corners[0]);
    for (int i = 0; i < 3; i++) {
        gm_dvec edge = gm_dsub(corners[gm_next_corner(i)], corners[i]);
        double outside = gm_ddot(gm_dcross(normal, edge), corners[i]);
        if (outside > 0 && outside * outside > near * gm_ddot(edge, edge))
            return false;
    }
    return height * height < near;
}

static bool none_rises(void *context, uint32_t index)
{
    const lookout *from = context;
    const gm_packet *packet = &from->meeting->world->mesh->bvh.packets[index];
    unsigned lanes = 0;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_mask near = gm_load_ints(packet->flags + i) >= 0;
        for (int axis = 0; axis < 3; axis++) {
            gm_wide a = gm_load(packet->corner[0][axis] + i), b = gm_load(packet->corner[1][axis] + i);
            gm_wide c = gm_load(packet->corner[2][axis] + i);
            near &= (gm_min3(a, b, c) <= from->box.high.raw[axis]) & (gm_max3(a, b, c) >= from->box.low.raw[axis]);
        }
        lanes |= gm_bits(near) << i;
    }
    for (lanes = gm_allowed_lanes(from->meeting->world, index, lanes); lanes;)
        if (face_rises(from, 8 * index + (uint32_t)gm_pop_lane(&lanes)))
            return false;
    return true;
}

bool gm_world_rises(const gm_meeting *meeting, vec3s point, vec3s up)
{
    gm_dvec place = gm_in_world(meeting, point);
    lookout from = {meeting, place, gm_direction_out_of(&meeting->frame, gm_widen(up)),
                    gm_grown((gm_aabb){gm_narrow(place), gm_narrow(place)}, meeting->smooth)};
    return !gm_walk_box(meeting->world->mesh, from.box, NULL, none_rises, &from);
}

static bool is_blocked(const gm_mesh_view *view, const gm_line *line)
{
    gm_face_hit hit;
    gm_mesh_ray ray = gm_mesh_ray_of(*line);
    GM_DISPATCH(view->mesh->use_avx2, gm_search)(view, &ray, true, &hit);
    return hit.face != GM_NO_FACE;
}

/* A body whose middle is in front of the plane may. So may a hook or a ring, whose middle is beside the part
 * that touches. What tells those from a body that would pass through a floor is that most of it has a free path. */
bool gm_may_leave(const gm_meeting *meeting, gm_level plane)
{
    enum { MANY_SAMPLES = GM_BODY_SAMPLES * 7 / 16 };
    const gm_body *body = meeting->body;
    float middle_depth = -gm_height(plane, body->middle);
    if (middle_depth <= meeting->world->mesh->thickness)
        return true;
    int blocked = 0;
    for (int i = 0; i < GM_BODY_SAMPLES && blocked < MANY_SAMPLES && blocked + GM_BODY_SAMPLES - i >= MANY_SAMPLES;
         i++) {
        float depth = -gm_height(plane, body->samples[i]);
        gm_line line = {.origin = gm_in_world(meeting, body->samples[i]),
                        .direction = gm_direction_out_of(&meeting->frame, gm_widen(plane.normal)),
                        .length = depth + meeting->radius / 2};
        blocked += depth > middle_depth / 2 && is_blocked(meeting->world, &line);
    }
    return blocked < MANY_SAMPLES;
}
