/* The float ray/triangle test, which finds the faces of a packet that a ray may hit. For `*.simd.c` kernels.
 *
 * The faces are sheared so that the ray runs along an axis, where it is a point among flat triangles (Woop, Benthin
 * and Wald, 2013). With its margin for rounding and for grazes, the test errs only towards yes; exact_test.h decides.
 */
#ifndef GM_RAY_FLOAT_TEST_H
#define GM_RAY_FLOAT_TEST_H

#include "bvh/slab_test.h"
#include "ray/exact_test.h"

/* The square of the most that rounding and a graze can shift an edge's test, as a share of the squares of the
 * coordinates and of the sheared face's size. */
#define GM_RAY_ROUNDING_SQUARED 0x1p-36f

/* A ray in both precisions: floats for the walks and this test, and doubles for the exact one. Whoever makes it fills
 * in both, as converting from memory that was just written stalls the processor for a tenth of a short ray's time. */
typedef struct gm_mesh_ray {
    gm_vec4 origin, direction;
    float end; /* the line's length, or a little more */
    gm_line line;
} gm_mesh_ray;

GM_INLINE gm_mesh_ray gm_mesh_ray_of(gm_line line)
{
    return (gm_mesh_ray){gm_vec4_narrow(line.origin), gm_vec4_narrow(line.direction), (float)line.length, line};
}

/* What the test needs of a ray, as it is kept between packets. */
typedef struct gm_shear {
    gm_vec4 origin, direction;
    gm_vec4 inverse, offset; /* it passes a coordinate at coordinate * inverse + offset */
    gm_vec4 slack;           /* how much too early or too late that can be, along the main axis */
    float origin_squared;
    const uint8_t *axes; /* the bytes to three lanes of a gm_vec4; the last is the axis that it runs along fastest */
} gm_shear;

GM_INLINE float gm_vec4_squared(gm_vec4 a)
{
    gm_vec4 squares = a * a;
    return squares[0] + squares[1] + squares[2];
}

GM_INLINE gm_shear gm_shear_of(const gm_mesh *mesh, const gm_mesh_ray *ray, gm_vec4 inverse)
{
    static const uint8_t AXES[8][4] = {{0, 4, 8}, {4, 8, 0}, {0, 8, 4}, {4, 8, 0},
                                       {0, 4, 8}, {4, 8, 0}, {0, 8, 4}, {4, 8, 0}};
    gm_vec4 speed = gm_vec4_abs(ray->direction);
    return (gm_shear){ray->origin,
                      ray->direction,
                      inverse,
                      -ray->origin * inverse,
                      4 * gm_slab_padding(mesh, ray->origin),
                      gm_vec4_squared(ray->origin),
                      AXES[gm_vec4_bits(speed >= gm_vec4_greatest(speed)) & 7]};
}

/* The same in every lane, with the main axis called z. A face's z becomes the time at which the ray passes it. */
typedef struct gm_wide_shear {
    size_t rows[3]; /* the bytes from a corner's first row to those of x, y and z */

    gm_wide x, y, x_rate, y_rate, inverse, offset;
    gm_wide end, slack; /* the ray covers the times from 0 to `end`, give or take `slack` */
    gm_wide origin_squared;
} gm_wide_shear;

GM_INLINE gm_wide gm_splat_lane(const gm_vec4 *vector, size_t bytes)
{
    return gm_splat_at((const float *)((const char *)vector + bytes));
}

GM_INLINE gm_wide_shear gm_shear_until(const gm_shear *shear, const float *end)
{
    size_t x = shear->axes[0], y = shear->axes[1], z = shear->axes[2];
    return (gm_wide_shear){.rows = {8 * x, 8 * y, 8 * z},
                           .x = gm_splat_lane(&shear->origin, x),
                           .y = gm_splat_lane(&shear->origin, y),
                           .x_rate = gm_splat_lane(&shear->direction, x),
                           .y_rate = gm_splat_lane(&shear->direction, y),
                           .inverse = gm_splat_lane(&shear->inverse, z),
                           .offset = gm_splat_lane(&shear->offset, z),
                           .end = gm_splat_at(end),
                           .slack = gm_splat_lane(&shear->slack, z),
                           .origin_squared = gm_splat_at(&shear->origin_squared)};
}

/* The answer for a packet, with a bit for each lane. */
typedef struct gm_ray_lanes {
    unsigned maybe; /* the ray may meet these faces before its end */
    unsigned close; /* these it passes near an edge; through the others it goes for sure */
} gm_ray_lanes;

GM_INLINE gm_wide3 gm_sheared_corner(const gm_packet *packet, int corner, int lane, const gm_wide_shear *shear)
{
    gm_wide3 p = gm_load_rows(packet->corner[corner][0] + lane, shear->rows);

    gm_wide time = gm_approx_fma(p.z, shear->inverse, shear->offset);
    return (gm_wide3){gm_approx_fma(time, shear->x_rate, shear->x - p.x),
                      gm_approx_fma(time, shear->y_rate, shear->y - p.y), time};
}

GM_INLINE gm_wide gm_edge_side(gm_wide3 a, gm_wide3 b) { return gm_approx_fma(a.x, b.y, -(a.y * b.x)); }

GM_INLINE gm_wide gm_add_squares(gm_wide sum, gm_wide a, gm_wide b)
{
    return gm_approx_fma(b, b, gm_approx_fma(a, a, sum));
}

/* The ray is inside a sheared face if all three edge functions have one sign, which makes `within` positive. Faces of
 * neighbouring tiles may pass too. */
GM_INLINE gm_ray_lanes gm_packet_candidates(const gm_packet *packet, const gm_wide_shear *shear)
{
    gm_ray_lanes found = {0};
    unsigned close = 0;
#pragma GCC unroll 2
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide3 a = gm_sheared_corner(packet, 0, i, shear), b = gm_sheared_corner(packet, 1, i, shear);
        gm_wide3 c = gm_sheared_corner(packet, 2, i, shear);
        gm_wide ab = gm_edge_side(a, b), bc = gm_edge_side(b, c), ca = gm_edge_side(c, a);
        gm_wide within = gm_max(gm_min3(ab, bc, ca), -gm_max3(ab, bc, ca));
        gm_wide low = gm_min3(a.z, b.z, c.z), high = gm_max3(a.z, b.z, c.z);
        gm_wide size = gm_add_squares(a.x * a.x, b.x, c.x) + gm_add_squares(a.y * a.y, b.y, c.y);
        gm_wide reach = gm_add_squares(shear->origin_squared, low, high) + size;
        gm_mask sure = within * within > reach * (size * GM_RAY_ROUNDING_SQUARED);
        gm_wide overlap = gm_min(shear->end - low, high) + shear->slack;
        gm_mask apart = (gm_mask)overlap | gm_load_ints(packet->flags + i);
        /* gm_bits reads the top bit, which in a float is its sign, and in `flags` marks padding. */
        found.maybe |= gm_bits(~(apart | (gm_mask)within)) << i;
        close |= gm_bits(~(apart | sure)) << i;
    }
    /* `sure` takes longest to compute. Behind a predicted branch, the usual answer does not wait for it. */
    if (GM_UNLIKELY(close != 0)) {
        GM_COMPUTE_HERE(close);
        found = (gm_ray_lanes){found.maybe | close, close};
    }
    return found;
}

GM_INLINE gm_ray_candidate gm_next_candidate(const gm_packet *packet, uint32_t number, gm_ray_lanes *found)
{
    uint32_t lane = (uint32_t)gm_pop_lane(&found->maybe);
    return (gm_ray_candidate){packet, 8 * number + lane, lane, !(found->close >> lane & 1)};
}

#endif
