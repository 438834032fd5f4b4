/* Finds in floats, eight at a time, the faces that a ray may meet. For `*.simd.c` kernels.
 *
 * The corners are sheared so that the ray becomes an axis, and three edge functions tell whether a face
 * covers it (Woop, Benthin and Wald, 2013). The test errs only towards yes; crossing.h decides. */
#ifndef GM_BVH_RAY_H
#define GM_BVH_RAY_H

#include "bvh/crossing.h"
#include "grid/sweep.h"

/* The square of the most that rounding and a graze can move an edge function by, as a share of the
 * square of the corners' coordinates times that of their distance from the ray. */
#define GM_EDGE_ROUNDING_SQUARED 0x1p-34f

/* The ray's own axes: z is the mesh's axis that it runs most along. */
typedef struct gm_shear {
    size_t rows[3];  /* the bytes from a corner's start to its x, y and z */
    float slope[2];  /* of x and y against z, negated */
    float offset[2]; /* x and y where z is 0 */
    float origin_squared;
} gm_shear;

GM_INLINE gm_shear gm_shear_of(gm_quad origin, gm_quad direction)
{
    gm_quad size = gm_quad_abs(direction), largest = gm_quad_greatest(origin * origin);
    size_t z = (size_t)__builtin_ctz(gm_quad_bits(size == gm_quad_greatest(size)) | 4);
    size_t x = 9u >> 2 * z & 3, y = 18u >> 2 * z & 3; /* the next two axes, from tables of two bits each */
    gm_quad slope = direction * -gm_quad_inverse(direction)[z], offset = origin + slope * origin[z];
    return (gm_shear){{32 * x, 32 * y, 32 * z}, {slope[x], slope[y]}, {offset[x], offset[y]}, largest[0]};
}

GM_INLINE gm_wide3 gm_sheared(const gm_shear *shear, const gm_packet *packet, int corner, int lane)
{
    gm_wide3 at = gm_load_rows(packet->corner[corner][0] + lane, shear->rows);
    return (gm_wide3){gm_rough_fma(at.z, gm_splat(shear->slope[0]), at.x) - shear->offset[0],
                      gm_rough_fma(at.z, gm_splat(shear->slope[1]), at.y) - shear->offset[1], at.z};
}

GM_INLINE gm_wide gm_edge_function(gm_wide3 a, gm_wide3 b) { return gm_rough_fma(a.x, b.y, -(a.y * b.x)); }

GM_INLINE gm_wide gm_add_squares(gm_wide sum, gm_wide a, gm_wide b, gm_wide c)
{
    return gm_rough_fma(c, c, gm_rough_fma(b, b, gm_rough_fma(a, a, sum)));
}

/* The lanes of a packet that may be hit. */
GM_INLINE unsigned gm_packet_solid(const gm_packet *packet, int lane)
{
    return gm_bits((gm_load_ints(packet->info + lane) & (int32_t)(GM_FACE_PADDING | GM_FACE_NEIGHBOUR)) == 0);
}

/* The lanes whose faces may cover the ray's line. */
GM_INLINE unsigned gm_packet_candidates(const gm_packet *packet, const gm_shear *shear)
{
    unsigned lanes = 0;
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide3 a = gm_sheared(shear, packet, 0, i), b = gm_sheared(shear, packet, 1, i);
        gm_wide3 c = gm_sheared(shear, packet, 2, i);
        gm_wide ab = gm_edge_function(a, b), bc = gm_edge_function(b, c), ca = gm_edge_function(c, a);
        gm_wide outside = gm_min(-gm_min3(ab, bc, ca), gm_max3(ab, bc, ca));
        gm_wide spread = gm_add_squares(gm_splat(0), a.x, a.y, b.x) + gm_add_squares(gm_splat(0), b.y, c.x, c.y);
        gm_wide size = gm_add_squares(gm_splat(shear->origin_squared), a.z, b.z, c.z) + spread;
        gm_mask misses = outside * gm_abs(outside) > size * (spread * GM_EDGE_ROUNDING_SQUARED);
        lanes |= (gm_packet_solid(packet, i) & ~gm_bits(misses)) << i;
    }
    return lanes;
}

typedef struct gm_ray_search {
    const gm_view *view;
    const gm_line *line;
    bool all, stop_at_first;
    gm_crossing *best;      /* unless all are wanted */
    gm_crossing_list *list; /* if they are */
    double last_rank;
    gm_shear shear;
} gm_ray_search;

GM_INLINE float gm_search_packet(void *context, uint32_t packet)
{
    gm_ray_search *search = context;
    const gm_mesh *mesh = search->view->mesh;
    __builtin_prefetch(mesh->bvh.packets[packet].triangle);
    for (unsigned lanes = gm_packet_candidates(&mesh->bvh.packets[packet], &search->shear); lanes;) {
        uint32_t face = 8 * packet + (uint32_t)gm_pop_lane(&lanes);
        if (search->all) {
            gm_crossing crossing;
            gm_crossing_list *list = search->list;
            if (gm_cross_face(search->view, search->line, face, search->last_rank, &crossing))
                gm_crossing_list_add(list, mesh, search->line, &crossing);
            if (list->count == list->capacity)
                search->last_rank = list->items[list->count - 1].rank;
        } else if (gm_cross_nearer(search->view, search->line, face, search->best)) {
            if (search->stop_at_first)
                return -1;
            search->last_rank = search->best->rank;
        }
    }
    return (float)search->last_rank;
}

GM_INLINE gm_quad gm_quad_narrow(gm_dvec v) { return gm_quad_of(gm_narrow(v)); }

GM_INLINE void gm_search(gm_ray_search *search, float start)
{
    const gm_line *line = search->line;
    gm_sweep sweep = {gm_quad_narrow(line->origin), gm_quad_narrow(line->direction), {0}, start, (float)line->length};
    search->last_rank = INFINITY;
    search->shear = gm_shear_of(sweep.origin, sweep.direction);
    gm_sweep_packets(search->view->mesh, &sweep, NULL, gm_search_packet, search);
}

#endif
