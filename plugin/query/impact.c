/* Most impacts are a shape's lowest point inside a face, in closed form. The rest use van den
 * Bergen's GJK ray cast against the Minkowski difference, face less shape. All of it happens in the shape's own frame.
 */
#include "query/impact.h"

#include "math/gjk.h"

/* Flat shapes end in a few iterations; a cylinder's rim gains a bit or two in each. */
enum { MAX_ITERATIONS = 64 };

typedef struct approach {
    const gm_convex *shape;
    gm_dvec corner[3], direction;
    double limit;
    double distance;       /* no impact comes before this */
    gm_dvec normal, point; /* the plane that proves it, and the face's point on it */
    bool apart;            /* such a plane has been found */
} approach;

/* Moves on to a plane that is `gap` away. False if that is never, or past the limit. */
GM_INLINE bool advance(approach *state, gm_dvec normal, double gap)
{
    double speed = -gm_ddot(normal, state->direction);
    if (!(gap <= speed * (state->limit - state->distance)) || speed <= 0)
        return false;
    state->distance += gap / speed;
    state->normal = normal;
    state->apart = true;
    return true;
}

GM_INLINE bool is_inside(const gm_dvec corner[3], gm_dvec normal, gm_dvec point)
{
    bool inside = true;
    for (int i = 0, last = 2; i < 3; last = i++)
        inside &= gm_ddot(normal, gm_dcross(gm_dsub(corner[i], corner[last]), gm_dsub(point, corner[last]))) >= 0;
    return inside;
}

GM_INLINE int farthest_corner(const gm_dvec corner[3], gm_dvec direction)
{
    double a = gm_ddot(corner[0], direction), b = gm_ddot(corner[1], direction), c = gm_ddot(corner[2], direction);
    return c > (a > b ? a : b) ? 2 : b > a;
}

/* Points of the Minkowski difference, and the corner of the face that each came from. */
typedef struct simplex {
    gm_dvec point[4];
    int corner[4], count;
} simplex;

/* Keeps the points that span the feature nearest to `centre`, and finds the face's point there. */
GM_INLINE gm_simplex_point reduce(simplex *set, gm_dvec centre, approach *state)
{
    gm_dvec offset[4], sum = {{0}};
    for (int i = 0; i < set->count; i++)
        offset[i] = gm_dsub(centre, set->point[i]);
    gm_simplex_point nearest = gm_simplex_nearest(offset, set->count);
    double total = 0;
    int kept = 0;
    for (int i = 0; i < set->count; i++) {
        sum = gm_dalong(sum, state->corner[set->corner[i]], nearest.weight[i]);
        total += nearest.weight[i];
        set->point[kept] = set->point[i];
        set->corner[kept] = set->corner[i];
        kept += nearest.weight[i] != 0;
    }
    set->count = kept;
    if (total != 0)
        state->point = gm_dscale(sum, 1 / total);
    return nearest;
}

static bool gjk_ray_cast(approach *state)
{
    const gm_convex *shape = state->shape;
    double far = gm_dsize(state->corner[0]) + gm_dsize(state->corner[1]) + gm_dsize(state->corner[2]);
    double tolerance = 1e-8 * gm_convex_size(shape) + 1e-14 * far;
    gm_dvec away = state->normal;
    simplex set;
    set.count = 0;
    for (int i = 0; i < MAX_ITERATIONS && set.count < 4; i++) {
        int corner = farthest_corner(state->corner, away);
        gm_dvec point = gm_dsub(state->corner[corner], gm_core_support(shape, gm_dscale(away, -1)));
        double gap = gm_ddot(away, gm_dsub(gm_dscale(state->direction, state->distance), point)) - shape->convex_radius;
        if (gap > tolerance / 2 && !advance(state, away, gap))
            return false;
        set.point[set.count] = point;
        set.corner[set.count++] = corner;
        gm_simplex_point nearest = reduce(&set, gm_dscale(state->direction, state->distance), state);
        double length = sqrt(nearest.squared);
        if (length > tolerance)
            away = gm_dscale(nearest.point, 1 / length);
        if (!(length - shape->convex_radius > tolerance))
            break;
    }
    if (shape->convex_radius > tolerance)
        state->normal = away;
    return true;
}

bool gm_face_impact(const gm_mesh *mesh, uint32_t face, const gm_shape_cast *cast, double limit, gm_impact *impact)
{
    const gm_convex *shape = &cast->shape;
    approach state;
    state.shape = shape;
    state.direction = gm_direction_into(&shape->frame, cast->direction);
    state.limit = limit;
    state.distance = 0;
    state.apart = false;
    for (int i = 0; i < 3; i++)
        state.corner[i] = gm_point_into(&shape->frame, gm_widen(gm_face_corner(mesh, face, i)));
    gm_dvec front = gm_dcross(gm_dsub(state.corner[1], state.corner[0]), gm_dsub(state.corner[2], state.corner[0]));
    double area = gm_dlength(front), height = -gm_ddot(front, state.corner[0]);
    if (height < 0 && mesh->one_sided && !(gm_face_flags(mesh, face) & GM_FACE_TWIN))
        return false;

    gm_dvec up = area > 0 ? gm_dscale(front, (height < 0 ? -1 : 1) / area) : gm_dscale(state.direction, -1);
    gm_dvec lowest = gm_support(shape, gm_dscale(up, -1));
    double gap = area > 0 ? gm_ddot(up, gm_dsub(lowest, state.corner[0])) : 0;
    state.normal = up;
    if (gap > 0 && !advance(&state, up, gap))
        return false;
    state.point = gm_dalong(lowest, state.direction, state.distance);
    if (!(gap > 0 && is_inside(state.corner, front, state.point)) && !gjk_ray_cast(&state))
        return false;
    if (!state.apart && cast->skip_overlaps)
        return false;

    double facing = gm_ddot(state.normal, front);
    *impact = (gm_impact){.distance = state.distance,
                          .point = gm_point_out_of(&shape->frame, state.point),
                          .normal = gm_direction_out_of(&shape->frame, state.normal),
                          .face = face,
                          .overlap = !state.apart,
                          .on_plane = fabs(facing) > (1 - 1e-9) * area,
                          .back = facing < 0};
    return true;
}
