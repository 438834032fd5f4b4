/* Finds in floats, eight at a time, the faces that a ray may meet. For `*.simd.c` kernels.
 *
 * The faces are sheared so that the ray runs along an axis, where it is a point among flat triangles (Woop, Benthin
 * and Wald, 2013). With its margin for rounding and for grazes, the test errs only towards yes; crossing.h decides. */
#ifndef GM_BVH_CANDIDATES_H
#define GM_BVH_CANDIDATES_H

#include "bvh/crossing.h"
#include "grid/sweep.h"

/* The square of the most that rounding and a graze can shift an edge's test, as a share of the squares of the
 * coordinates and of the sheared face's size. */
#define GM_RAY_ROUNDING_SQUARED 0x1p-36f

/* A ray in floats. */
typedef struct gm_rough_ray {
    gm_quad origin, direction;
} gm_rough_ray;

GM_INLINE gm_rough_ray gm_rough_ray_of(const gm_line *line)
{
    return (gm_rough_ray){gm_triple_narrow(gm_triple_load(&line->origin)),
                          gm_triple_narrow(gm_triple_load(&line->direction))};
}

/* A ray as the test wants it. It runs mostly along axis z, where it is at centre + slope * z on the other two. */
typedef struct gm_shear {
    float origin[4], minus_slope[4], centre[4];
    float low[4], high[4]; /* its bounds */
    size_t x, y, z;
} gm_shear;

GM_INLINE void gm_shear_until(gm_shear *shear, const gm_mesh *mesh, const gm_rough_ray *ray, float end)
{
    gm_quad tip = ray->origin + ray->direction * end, padding = 2 * gm_path_rounding(mesh, ray->origin);
    gm_quad_store(shear->low, gm_quad_min(ray->origin, tip) - padding);
    gm_quad_store(shear->high, gm_quad_max(ray->origin, tip) + padding);
}

GM_INLINE void gm_shear_start(gm_shear *shear, const gm_mesh *mesh, const gm_rough_ray *ray, float end)
{
    gm_quad speed = gm_quad_abs(ray->direction);
    size_t z = shear->z = (size_t)__builtin_ctz(gm_quad_bits(speed >= gm_quad_greatest(speed)));
    shear->x = z == 0;
    shear->y = 2 - z / 2;
    float minus_inverse[4];
    gm_quad_store(minus_inverse, -gm_quad_inverse(ray->direction));
    gm_quad_store(shear->origin, ray->origin);
    gm_quad minus_slope = ray->direction * minus_inverse[z];
    gm_quad_store(shear->minus_slope, minus_slope);
    gm_quad_store(shear->centre, ray->origin + minus_slope * shear->origin[z]);
    gm_shear_until(shear, mesh, ray, end);
}

/* Lanes, as bits. */
typedef struct gm_ray_lanes {
    unsigned maybe;  /* the ray may meet these faces before its end */
    unsigned inside; /* and if so, its line passes through these well clear of their edges */
} gm_ray_lanes;

GM_INLINE gm_wide3 gm_sheared_corner(const gm_packet *packet, int corner, int lane, const gm_shear *shear)
{
    const float(*rows)[8] = packet->corner[corner];
    size_t x = shear->x, y = shear->y;
    gm_wide z = gm_load(rows[shear->z] + lane);
    return (gm_wide3){gm_rough_fma(z, gm_splat(shear->minus_slope[x]), gm_load(rows[x] + lane) - shear->centre[x]),
                      gm_rough_fma(z, gm_splat(shear->minus_slope[y]), gm_load(rows[y] + lane) - shear->centre[y]), z};
}

GM_INLINE gm_wide gm_edge_side(gm_wide3 a, gm_wide3 b) { return gm_rough_fma(a.x, b.y, -(a.y * b.x)); }

GM_INLINE gm_wide gm_add_squares(gm_wide sum, gm_wide a, gm_wide b)
{
    return gm_rough_fma(b, b, gm_rough_fma(a, a, sum));
}

/* The top bit is set for faces that give no hits. */
GM_INLINE gm_mask gm_packet_hollow(const gm_packet *packet, int lane)
{
    _Static_assert((GM_FACE_PADDING | GM_FACE_NEIGHBOUR) == 3u << 30, "the two flags are the top bits");
    gm_mask info = gm_load_ints(packet->info + lane);
    return info | info << 1;
}

/* The lanes of a packet that may be hit. */
GM_INLINE unsigned gm_packet_solid(const gm_packet *packet)
{
    unsigned lanes = 0;
    for (int i = 0; i < 8; i += GM_LANES)
        lanes |= gm_bits(~gm_packet_hollow(packet, i)) << i;
    return lanes;
}

GM_INLINE gm_ray_lanes gm_packet_candidates(const gm_packet *packet, const gm_shear *shear)
{
    gm_ray_lanes found = {0};
    gm_wide along = gm_splat(shear->origin[shear->z]);
    gm_wide origin_squared =
        gm_add_squares(along * along, gm_splat(shear->centre[shear->x]), gm_splat(shear->centre[shear->y]));
#pragma GCC unroll 2
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide3 a = gm_sheared_corner(packet, 0, i, shear), b = gm_sheared_corner(packet, 1, i, shear);
        gm_wide3 c = gm_sheared_corner(packet, 2, i, shear);
        gm_wide ab = gm_edge_side(a, b), bc = gm_edge_side(b, c), ca = gm_edge_side(c, a);
        gm_wide within = gm_max(gm_min3(ab, bc, ca), -gm_max3(ab, bc, ca));
        gm_wide low = gm_min3(a.z, b.z, c.z), high = gm_max3(a.z, b.z, c.z);
        gm_wide size = gm_add_squares(a.x * a.x, b.x, c.x) + gm_add_squares(a.y * a.y, b.y, c.y);
        gm_wide reach = gm_add_squares(origin_squared, low, high) + size;
        gm_mask sure = within * within > reach * (size * GM_RAY_ROUNDING_SQUARED);
        gm_mask apart =
            (gm_mask)gm_min(shear->high[shear->z] - low, high - shear->low[shear->z]) | gm_packet_hollow(packet, i);
        /* gm_bits reads the top bit, which in a float is its sign. */
        found.maybe |= (GM_ALL_LANES ^ gm_bits(apart | (sure & (gm_mask)within))) << i;
        found.inside |= gm_bits(sure) << i;
    }
    return found;
}

GM_INLINE gm_ray_candidate gm_next_candidate(uint32_t packet, gm_ray_lanes *found)
{
    int lane = gm_pop_lane(&found->maybe);
    return (gm_ray_candidate){packet, (uint32_t)lane, found->inside >> lane & 1};
}

#endif
