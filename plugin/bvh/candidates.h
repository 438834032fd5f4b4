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

GM_INLINE gm_quad_range gm_ray_bounds(const gm_mesh *mesh, const gm_rough_ray *ray, float end)
{
    gm_quad path = ray->direction * end, padding = 2 * gm_path_rounding(mesh, ray->origin);
    gm_quad low = ray->origin - padding, high = ray->origin + padding;
    return (gm_quad_range){gm_quad_min(low, low + path), gm_quad_max(high, high + path)};
}

/* A ray as the test wants it, with its axes renamed so that it runs mostly along z. */
typedef struct gm_shear {
    size_t rows[3];                  /* the bytes from a corner's first row to those of x, y and z */
    float centre[2], minus_slope[2]; /* its x and y are centre + slope * z */
    float low, high;                 /* the z that it covers */
    float origin_squared;
} gm_shear;

GM_INLINE float gm_quad_row(gm_quad a, size_t row)
{
    float lanes[4];
    gm_quad_store(lanes, a);
    return *(const float *)((const char *)lanes + row / 8);
}

GM_INLINE void gm_shear_within(gm_shear *shear, gm_quad_range bounds)
{
    shear->low = gm_quad_row(bounds.low, shear->rows[2]);
    shear->high = gm_quad_row(bounds.high, shear->rows[2]);
}

GM_INLINE gm_shear gm_shear_of(const gm_mesh *mesh, const gm_rough_ray *ray, float end)
{
    gm_quad speed = gm_quad_abs(ray->direction);
    size_t z = 32 * (size_t)__builtin_ctz(gm_quad_bits(speed >= gm_quad_greatest(speed)) | 4);
    size_t x = z ? 0 : 32, y = 96 - x - z;
    float along = gm_quad_row(ray->origin, z);
    gm_quad minus_slope = ray->direction / -gm_quad_row(ray->direction, z), centre = ray->origin + minus_slope * along;
    gm_shear shear = {{x, y, z},
                      {gm_quad_row(centre, x), gm_quad_row(centre, y)},
                      {gm_quad_row(minus_slope, x), gm_quad_row(minus_slope, y)},
                      .origin_squared = along * along};
    shear.origin_squared += shear.centre[0] * shear.centre[0] + shear.centre[1] * shear.centre[1];
    gm_shear_within(&shear, gm_ray_bounds(mesh, ray, end));
    return shear;
}

/* Lanes, as bits. */
typedef struct gm_ray_lanes {
    unsigned maybe;  /* the ray may meet these faces before its end */
    unsigned inside; /* and if so, its line passes through these well clear of their edges */
} gm_ray_lanes;

GM_INLINE gm_wide3 gm_sheared_corner(const gm_packet *packet, int corner, int lane, const gm_shear *shear)
{
    gm_wide3 p = gm_load_rows(packet->corner[corner][0] + lane, shear->rows);
    return (gm_wide3){gm_rough_fma(p.z, gm_splat(shear->minus_slope[0]), p.x - shear->centre[0]),
                      gm_rough_fma(p.z, gm_splat(shear->minus_slope[1]), p.y - shear->centre[1]), p.z};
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
#pragma GCC unroll 2
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide3 a = gm_sheared_corner(packet, 0, i, shear), b = gm_sheared_corner(packet, 1, i, shear);
        gm_wide3 c = gm_sheared_corner(packet, 2, i, shear);
        gm_wide ab = gm_edge_side(a, b), bc = gm_edge_side(b, c), ca = gm_edge_side(c, a);
        gm_wide within = gm_max(gm_min3(ab, bc, ca), -gm_max3(ab, bc, ca));
        gm_wide low = gm_min3(a.z, b.z, c.z), high = gm_max3(a.z, b.z, c.z);
        gm_wide size = gm_add_squares(a.x * a.x, b.x, c.x) + gm_add_squares(a.y * a.y, b.y, c.y);
        gm_wide reach = gm_add_squares(gm_splat(shear->origin_squared), low, high) + size;
        gm_mask sure = within * within > reach * (size * GM_RAY_ROUNDING_SQUARED);
        gm_mask apart = (gm_mask)gm_min(shear->high - low, high - shear->low) | gm_packet_hollow(packet, i);
        /* gm_bits reads the top bit, which in a float is its sign. */
        found.maybe |= (GM_ALL_LANES ^ (gm_bits(apart) | (gm_bits(sure) & gm_bits((gm_mask)within)))) << i;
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
