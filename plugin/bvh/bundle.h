/* Closest hits for a bundle of like rays, in one walk. For `*.simd.c` kernels.
 *
 * One slab test on the bundle's extremes picks a node's children for all rays (interval arithmetic; Boulos,
 * Wald and Shirley, 2006). When a child's turn comes, the rays are tested against its box, one in each lane.
 * Faces are tested as for a single ray, so the answers are the same to the bit. */
#ifndef GM_BVH_BUNDLE_H
#define GM_BVH_BUNDLE_H

#include "bvh/ray.h"

enum { GM_BUNDLE_SIZE = 32 };

typedef struct gm_quad_range {
    gm_quad low, high;
} gm_quad_range;

/* Its rays all run the same way along each axis. */
typedef struct gm_bundle {
    _Alignas(32) float inverse[3][GM_BUNDLE_SIZE];
    float near_offset[3][GM_BUNDLE_SIZE], far_offset[3][GM_BUNDLE_SIZE]; /* when each ray crosses 0, padded */
    float end[GM_BUNDLE_SIZE];
    gm_quad_range origins, inverses;
    gm_quad first_direction;
    const gm_line *lines[GM_BUNDLE_SIZE];
    gm_shear shears[GM_BUNDLE_SIZE];
    gm_crossing best[GM_BUNDLE_SIZE];
    int count;
} gm_bundle;

/* Whether a ray is enough like the bundle's others to share their walk. */
GM_INLINE bool gm_bundle_suits(const gm_bundle *bundle, const gm_mesh *mesh, const gm_line *line)
{
    const float most_turn = 0.3f;
    gm_quad origin = gm_quad_narrow(line->origin), direction = gm_quad_narrow(line->direction);
    gm_quad_ints unlike = ((gm_quad_ints)direction ^ (gm_quad_ints)bundle->first_direction) >> 31;
    unlike |= gm_quad_abs(direction - bundle->first_direction) > most_turn;
    unlike |= gm_quad_max(origin - bundle->origins.low, bundle->origins.high - origin) > mesh->grid.cell_size;
    return bundle->count < GM_BUNDLE_SIZE && !gm_quad_bits(unlike);
}

/* Adds a ray to an empty bundle or one that it suits. `line` must outlive the walk. */
GM_INLINE void gm_bundle_add(gm_bundle *bundle, const gm_mesh *mesh, const gm_line *line)
{
    gm_quad origin = gm_quad_narrow(line->origin), direction = gm_quad_narrow(line->direction);
    gm_quad inverse = gm_quad_inverse(direction), speed = gm_quad_abs(inverse);
    int ray = bundle->count++;
    if (ray == 0) {
        bundle->origins = (gm_quad_range){origin, origin};
        bundle->inverses = (gm_quad_range){speed, speed};
        bundle->first_direction = direction;
    }
    bundle->origins =
        (gm_quad_range){gm_quad_min(bundle->origins.low, origin), gm_quad_max(bundle->origins.high, origin)};
    bundle->inverses =
        (gm_quad_range){gm_quad_min(bundle->inverses.low, speed), gm_quad_max(bundle->inverses.high, speed)};
    gm_quad ahead = gm_quad_signed_as(gm_sweep_padding(mesh, origin, (gm_quad){0}), direction);
    gm_quad near = (-origin - ahead) * inverse, far = (ahead - origin) * inverse;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        bundle->inverse[axis][ray] = inverse[axis];
        bundle->near_offset[axis][ray] = near[axis];
        bundle->far_offset[axis][ray] = far[axis];
    }
    bundle->end[ray] = gm_minf((float)line->length, FLT_MAX);
    bundle->lines[ray] = line;
    bundle->shears[ray] = gm_shear_of(origin, direction);
    gm_crossing_clear(&bundle->best[ray]);
}

/* Slabs that every box meets that one of the rays does. */
GM_INLINE gm_slabs gm_bundle_slabs(const gm_bundle *bundle, const gm_mesh *mesh)
{
    gm_quad middle = (bundle->origins.low + bundle->origins.high) * 0.5f;
    gm_quad padding = gm_sweep_padding(mesh, middle, bundle->origins.high - middle);
    gm_slabs slabs = gm_slabs_of(middle, bundle->first_direction, padding);
    slabs.near_inverse = gm_quad_spread(gm_quad_signed_as(bundle->inverses.low, bundle->first_direction));
    slabs.far_inverse = gm_quad_spread(gm_quad_signed_as(bundle->inverses.high, bundle->first_direction));
    return slabs;
}

/* The rays that meet a slot's box before their ends. */
GM_INLINE uint32_t gm_bundle_meets(const gm_bundle *bundle, const gm_slabs *slabs, const gm_node *node, uint32_t slot)
{
    const char *sides = (const char *)(node->low[0] + slot);
    uint32_t rays = 0;
#pragma GCC unroll 8
    for (int i = 0; i < GM_BUNDLE_SIZE; i += GM_LANES) {
        if (i >= bundle->count)
            break;
        gm_wide first = gm_splat(0), last = gm_load(bundle->end + i);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            gm_wide near = gm_splat(*(const float *)(sides + slabs->near[axis]));
            gm_wide far = gm_splat(*(const float *)(sides + slabs->far[axis]));
            gm_wide inverse = gm_load(bundle->inverse[axis] + i);
            first = gm_max(first, gm_rough_fma(near, inverse, gm_load(bundle->near_offset[axis] + i)));
            last = gm_min(last, gm_rough_fma(far, inverse, gm_load(bundle->far_offset[axis] + i)));
        }
        rays |= gm_bits(first <= last) << i;
    }
    return rays;
}

GM_INLINE float gm_bundle_end(const gm_bundle *bundle)
{
    gm_wide end = gm_load(bundle->end);
    for (int i = GM_LANES; i < bundle->count; i += GM_LANES)
        end = gm_max(end, gm_load(bundle->end + i));
    return gm_max_across(end)[0];
}

/* Lists all rays' candidates before deciding any, so that neither loop waits on a branch. */
GM_INLINE void gm_bundle_search_packet(gm_bundle *bundle, const gm_view *view, uint32_t packet, uint32_t rays)
{
    unsigned found[GM_BUNDLE_SIZE], *end = found;
    while (rays) {
        int ray = gm_pop_lane(&rays);
        unsigned lanes = gm_packet_candidates(&view->mesh->bvh.packets[packet], &bundle->shears[ray]);
        *end = (unsigned)ray << 8 | lanes;
        end += lanes != 0;
    }
    for (const unsigned *entry = found; entry != end; entry++) {
        unsigned ray = *entry >> 8, lanes = *entry & 0xff;
        gm_crossing *best = &bundle->best[ray];
        do {
            if (gm_cross_nearer(view, bundle->lines[ray], 8 * packet + (uint32_t)gm_pop_lane(&lanes), best))
                bundle->end[ray] = gm_minf((float)best->rank, bundle->end[ray]);
        } while (lanes);
    }
}

/* Sets each ray's `best`. The stack holds slots, as 8 * node + slot, since their boxes are needed again. */
GM_INLINE void gm_bundle_search(gm_bundle *bundle, const gm_view *view)
{
    for (int ray = bundle->count; ray % 8; ray++) {
        for (int axis = 0; axis < 3; axis++)
            bundle->inverse[axis][ray] = bundle->near_offset[axis][ray] = bundle->far_offset[axis][ray] = 0;
        bundle->end[ray] = -1;
    }
    const gm_node *nodes = view->mesh->bvh.nodes;
    gm_slabs slabs = gm_bundle_slabs(bundle, view->mesh);
    float end = gm_bundle_end(bundle);
    uint64_t stack[GM_STACK_SIZE], *top = stack;
    uint32_t child = 0, rays = 0;
    for (;;) {
        uint32_t slot;
        unsigned slots = 0;
        if (child & GM_CHILD_PACKET) {
            gm_bundle_search_packet(bundle, view, child & ~GM_CHILD_PACKET, rays);
            end = gm_bundle_end(bundle);
        } else {
            float entry[8];
            uint32_t numbers[8];
            for (uint32_t i = 0; i < 8; i++)
                numbers[i] = 8 * child + i;
            slots = gm_node_entries(&nodes[child], &slabs, 0, end, entry);
            if (slots)
                slot = gm_take_nearest(NULL, numbers, entry, slots, &top);
        }
        do {
            if (!slots && !gm_take_waiting(stack, &top, end, &slot))
                return;
            slots = 0;
            rays = gm_bundle_meets(bundle, &slabs, &nodes[slot / 8], slot % 8);
        } while (!rays);
        child = nodes[slot / 8].child[slot % 8];
    }
}

#endif
