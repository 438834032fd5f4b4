/* Closest hits for a bundle of like rays, in one walk. For `*.simd.c` kernels.
 *
 * One slab test on the bundle's extremes picks a node's children for all rays (interval arithmetic; Boulos,
 * Wald and Shirley, 2006). When a child's turn comes, the rays are tested against its box, one in each lane.
 * Faces are tested as for a single ray, so the answers are the same to the bit. */
#ifndef GM_BVH_BUNDLE_H
#define GM_BVH_BUNDLE_H

#include "bvh/ray.h"

enum { GM_BUNDLE_SIZE = 32 };

/* So few rays are quicker alone: where faces are finer than the gaps between rays, most of what the bundle meets is met
 * by none of them. */
enum { GM_MOST_STRAGGLERS = 4 };

/* Its rays all run the same way along each axis. */
typedef struct gm_bundle {
    _Alignas(32) float inverse[3][GM_BUNDLE_SIZE];
    float near_offset[3][GM_BUNDLE_SIZE], far_offset[3][GM_BUNDLE_SIZE]; /* when each ray crosses 0, padded */
    float end[GM_BUNDLE_SIZE];
    const gm_line *lines[GM_BUNDLE_SIZE];
    gm_shear shears[GM_BUNDLE_SIZE];
    gm_crossing best[GM_BUNDLE_SIZE];
    int count;
} gm_bundle;

GM_INLINE gm_quad_range gm_range_with(gm_quad_range range, gm_quad a)
{
    return (gm_quad_range){gm_quad_min(range.low, a), gm_quad_max(range.high, a)};
}

/* Whether a ray is enough like the bundle's others to share their walk. */
GM_INLINE bool gm_bundle_suits(const gm_bundle *bundle, const gm_mesh *mesh, const gm_rough_ray *ray)
{
    const float most_turn = 0.3f;
    const gm_shear *first = bundle->shears;
    gm_quad_ints unlike = ((gm_quad_ints)ray->direction ^ (gm_quad_ints)first->direction) >> 31;
    unlike |= gm_quad_abs(ray->direction - first->direction) > most_turn;
    unlike |= gm_quad_abs(ray->origin - first->origin) > mesh->grid.cell_size;
    return bundle->count < GM_BUNDLE_SIZE && !gm_quad_bits(unlike);
}

/* Adds a ray to an empty bundle or one that it suits. `line` must outlive the walk. */
GM_INLINE void gm_bundle_add(gm_bundle *bundle, const gm_mesh *mesh, const gm_line *line, const gm_rough_ray *rough)
{
    int ray = bundle->count++;
    bundle->end[ray] = gm_branchless_min((float)line->length, FLT_MAX);
    bundle->lines[ray] = line;
    bundle->shears[ray] = gm_shear_of(mesh, *rough, gm_quad_inverse(rough->direction));
    gm_crossing_clear(&bundle->best[ray]);
}

/* Writes the first three lanes of four quads as columns of three rows. */
GM_INLINE void gm_store_columns(float rows[3][GM_BUNDLE_SIZE], int column, const gm_quad four[4])
{
    gm_quad_rows turned = gm_quad_transpose(four);
    memcpy(&rows[0][column], &turned.x, sizeof turned.x);
    memcpy(&rows[1][column], &turned.y, sizeof turned.y);
    memcpy(&rows[2][column], &turned.z, sizeof turned.z);
}

/* Fills in the rays' own slabs, and returns slabs that meet every box that one of the rays does. */
GM_INLINE gm_slabs gm_bundle_prepare(gm_bundle *bundle, const gm_mesh *mesh)
{
    const gm_shear *first = bundle->shears;
    int count = bundle->count;
    for (; count % 8; count++) {
        bundle->shears[count].origin = first->origin;
        bundle->shears[count].inverse = first->inverse;
        bundle->end[count] = -1;
    }
    gm_quad_range origins = {first->origin, first->origin}, speeds = {gm_quad_splat(INFINITY), {0}};
    for (int ray = 1; ray < count; ray++)
        origins = gm_range_with(origins, bundle->shears[ray].origin);
    gm_quad middle = (origins.low + origins.high) * 0.5f, half = origins.high - middle, way = first->direction;
    gm_quad padding = gm_path_rounding(mesh, gm_quad_abs(middle) + half);
    for (int ray = 0; ray < count; ray += 4) {
        gm_quad inverse[4], near[4], far[4];
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) {
            const gm_shear *shear = &bundle->shears[ray + i];
            gm_path path = gm_path_with(shear->origin, way, padding, shear->inverse);
            inverse[i] = path.inverse;
            near[i] = path.near_offset;
            far[i] = path.far_offset;
            speeds = gm_range_with(speeds, gm_quad_abs(inverse[i]));
        }
        gm_store_columns(bundle->inverse, ray, inverse);
        gm_store_columns(bundle->near_offset, ray, near);
        gm_store_columns(bundle->far_offset, ray, far);
    }
    padding = gm_sweep_padding(mesh, middle, half);
    gm_path soonest = gm_path_with(middle, way, padding, gm_quad_signed_as(speeds.low, way));
    gm_path latest = gm_path_with(middle, way, padding, gm_quad_signed_as(speeds.high, way));
    return gm_slabs_between(&soonest, &latest);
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

typedef struct gm_bundle_find {
    gm_ray_lanes lanes;
    int ray;
} gm_bundle_find;

/* Lists those of `rays` that may meet faces of a packet. Returns the list's end. */
GM_INLINE gm_bundle_find *gm_bundle_candidates(const gm_bundle *bundle, const gm_packet *packet, uint32_t rays,
                                               gm_bundle_find *out)
{
    while (rays) {
        int ray = gm_pop_lane(&rays);
        gm_wide_shear shear = gm_shear_until(&bundle->shears[ray], &bundle->end[ray]);
        *out = (gm_bundle_find){gm_packet_candidates(packet, &shear), ray};
        out += out->lanes.maybe != 0;
    }
    return out;
}

/* Lists all rays' candidates before deciding any, so that neither loop waits on a branch. */
GM_INLINE void gm_bundle_search_packet(gm_bundle *bundle, const gm_view *view, uint32_t number, uint32_t rays)
{
    const gm_packet *packet = &view->mesh->bvh.packets[number];
    gm_bundle_find found[GM_BUNDLE_SIZE];
    const gm_bundle_find *end = gm_bundle_candidates(bundle, packet, rays, found);
    for (const gm_bundle_find *find = found; find != end; find++) {
        gm_ray_lanes lanes = find->lanes;
        gm_crossing *best = &bundle->best[find->ray];
        do {
            if (gm_cross_nearer(view->mesh, gm_filter_of(view), bundle->lines[find->ray],
                                gm_next_candidate(packet, number, &lanes), best))
                bundle->end[find->ray] = gm_branchless_min((float)best->rank, bundle->end[find->ray]);
        } while (lanes.maybe);
    }
}

typedef struct gm_straggler {
    gm_bundle *bundle;
    const gm_view *view;
    int ray;
} gm_straggler;

GM_INLINE float gm_straggler_visit(void *context, uint32_t packet)
{
    const gm_straggler *one = context;
    gm_bundle_search_packet(one->bundle, one->view, packet, 1u << one->ray);
    return one->bundle->end[one->ray];
}

/* Takes some rays through a subtree one by one. */
GM_APART void gm_bundle_disband(gm_bundle *bundle, const gm_view *view, uint32_t node, uint32_t rays)
{
    while (rays) {
        gm_straggler one = {bundle, view, gm_pop_lane(&rays)};
        const gm_shear *ray = &bundle->shears[one.ray];
        gm_path path =
            gm_path_with(ray->origin, ray->direction, gm_path_rounding(view->mesh, ray->origin), ray->inverse);
        uint64_t stack[GM_STACK_SIZE];
        gm_sweeping walk = {&view->mesh->bvh, GM_ROUGHLY_NEAREST_FIRST, stack, stack, node};
        gm_sweep_along(&walk, &path, 0, bundle->end[one.ray], NULL, gm_straggler_visit, &one);
    }
}

/* Sets each ray's `best`. The stack holds slots, as 8 * node + slot, since their boxes are needed again. */
GM_INLINE void gm_bundle_search(gm_bundle *bundle, const gm_view *view)
{
    const gm_node *nodes = view->mesh->bvh.nodes;
    gm_slabs slabs = gm_bundle_prepare(bundle, view->mesh);
    float end = gm_bundle_end(bundle);
    uint64_t stack[GM_STACK_SIZE], *top = stack;
    uint32_t child = 0, rays = 0;
    for (;;) {
        uint32_t slot;
        unsigned slots = 0;
        if (child & GM_CHILD_PACKET) {
            gm_bundle_search_packet(bundle, view, child & ~GM_CHILD_PACKET, rays);
            end = gm_bundle_end(bundle);
        } else if (child && __builtin_popcount(rays) <= GM_MOST_STRAGGLERS) {
            gm_bundle_disband(bundle, view, child, rays);
            end = gm_bundle_end(bundle);
        } else {
            float entry[8];
            uint32_t numbers[8];
            for (uint32_t i = 0; i < 8; i++)
                numbers[i] = 8 * child + i;
            slots = gm_node_entries(&nodes[child], &slabs, 0, end, true, entry);
            if (slots)
                slot = gm_take_nearest(numbers, entry, slots, &top);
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
