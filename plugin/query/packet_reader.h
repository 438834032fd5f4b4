/* Loads a packet's faces relative to a query's origin, and what else the queries' walks share. For `*.simd.c` kernels.
 */
#ifndef GM_QUERY_PACKET_READER_H
#define GM_QUERY_PACKET_READER_H

#include "math/wide3.h"
#include "mesh/packet.h"

/* Three rows of a node or packet, less `origin`. */
GM_INLINE gm_wide3 gm_load_from(const gm_split_point *origin, const float *x)
{
    return gm_sub_split(gm_load3(x, 8), origin);
}

GM_INLINE gm_wide_triangle gm_load_face(const gm_split_point *origin, const gm_packet *packet, int lane)
{
    return (gm_wide_triangle){gm_load_from(origin, packet->corner[0][0] + lane),
                              gm_load_from(origin, packet->corner[1][0] + lane),
                              gm_load_from(origin, packet->corner[2][0] + lane)};
}

/* Rounding to the nearest float never skips a float, so these bounds lose no face. */
GM_INLINE gm_aabb gm_box_around(gm_dvec middle, gm_dvec reach)
{
    return (gm_aabb){gm_narrow(gm_dsub(middle, reach)), gm_narrow(gm_dadd(middle, reach))};
}

/* Removes from `lanes` the one with the least bound, and returns it. */
GM_INLINE int gm_pop_least(unsigned *lanes, const float bounds[8])
{
    unsigned rest = *lanes;
    int least = gm_pop_lane(&rest);
    while (rest) {
        int lane = gm_pop_lane(&rest);
        least = bounds[lane] < bounds[least] ? lane : least;
    }
    *lanes &= ~(1u << least);
    return least;
}

#endif
