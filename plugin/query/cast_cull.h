/* Which boxes a moving shape can meet: a closer look than its own bounding box gives, for faces far smaller
 * than the shape. For `*.simd.c` kernels. */
#ifndef GM_QUERY_CAST_CULL_H
#define GM_QUERY_CAST_CULL_H

#include "query/cast_estimate.h"
#include "query/packet_reader.h"

GM_INLINE gm_wide gm_box_reach(gm_wide3 half, gm_wide3 axis)
{
    return gm_abs(axis.x) * half.x + gm_abs(axis.y) * half.y + gm_abs(axis.z) * half.z;
}

/* From near the closest point of the swept core to `point`. Any axis gives a valid separating axis test, and this one
 * is likely to separate. */
GM_INLINE gm_wide3 gm_away_from_core(gm_wide3 point, vec3s direction, float limit, vec3s core)
{
    gm_wide3 ahead = gm_splat3(direction), half = gm_splat3(core), rest = point;
    float per_square = 1 / (glms_vec3_norm2(core) + GM_TINY);
    for (int i = 0; i < 2; i++) {
        gm_wide3 aside = gm_along(point, ahead, -gm_clamp(gm_dot(rest, ahead), 0, limit));
        gm_wide share = gm_clamp(gm_dot(aside, half) * per_square, -1, 1);
        rest = gm_along(point, half, -share);
    }
    return gm_along(rest, ahead, -gm_clamp(gm_dot(rest, ahead), 0, limit));
}

GM_INLINE gm_mask gm_cast_may_hit_boxes(const gm_float_cast *cast, gm_convex_kind kind, gm_wide3 low, gm_wide3 high,
                                        float limit)
{
    gm_wide pad = 4 * GM_ROUNDING * gm_max(gm_largest_of(low), gm_largest_of(high));
    gm_wide3 middle = gm_rotate_point(cast->axis, gm_scale(gm_add(low, high), gm_splat(0.5f)));
    gm_wide3 half = gm_along((gm_wide3){pad, pad, pad}, gm_sub(high, low), gm_splat(0.5f));
    bool rounded = gm_is_rounded(kind);
    gm_interval span = {gm_splat(-INFINITY), gm_splat(limit)};
    if (!rounded) {
        gm_wide at[3] = {middle.x, middle.y, middle.z};
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++)
            gm_clip_side(&span, at[i], at[i], at[i], gm_box_reach(half, gm_splat3(cast->axis[i])) + cast->half.raw[i],
                         cast->direction.raw[i]);
    }
    if (kind != GM_BOX) {
        vec3s core = rounded ? cast->half : gm_vec(0, 0, cast->half.z);
        gm_wide3 axis = gm_away_from_core(middle, cast->direction, limit, core);
        gm_wide3 outer =
            gm_along(gm_along(gm_scale(gm_splat3(cast->axis[0]), axis.x), gm_splat3(cast->axis[1]), axis.y),
                     gm_splat3(cast->axis[2]), axis.z);
        gm_wide most = gm_abs(gm_dot(axis, gm_splat3(core))) + cast->convex_radius * gm_sqrt(gm_dot(axis, axis)),
                least = -most;
        if (!rounded)
            gm_cast_extent(cast, kind, axis, &least, &most);
        gm_wide at = gm_dot(axis, middle), reach = gm_box_reach(half, outer);
        gm_interval_clip(&span, at - reach - most, at + reach - least, gm_dot(axis, gm_splat3(cast->direction)));
    }
    return gm_interval_is_open(span);
}

#endif
