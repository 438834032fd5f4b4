/* The walk for a bundle of coherent rays, which finds the closest hit of each. For `*.simd.c` kernels.
 *
 * One slab test on the bundle's extremes picks a node's children for all rays (interval arithmetic; Boulos,
 * Wald and Shirley, 2006). When a child's turn comes, the rays are tested against its box, one in each lane.
 * Faces are tested as for a single ray, so the answers are the same to the bit. */
#ifndef GM_RAY_BUNDLE_WALK_H
#define GM_RAY_BUNDLE_WALK_H

#include "bvh/ordered_walk.h"
#include "ray/float_test.h"

enum { GM_BUNDLE_SIZE = 32 };

/* Once no more rays than this enter a subtree, each walks it alone. Where faces are finer than the gaps between rays,
 * the bundle would otherwise visit many nodes that none of its rays meets. */
enum { GM_MOST_LONE_RAYS = 4 };

/* Its rays all run the same way along each axis. */
typedef struct gm_bundle {
    _Alignas(32) float inverse[3][GM_BUNDLE_SIZE];
    float near_offset[3][GM_BUNDLE_SIZE], far_offset[3][GM_BUNDLE_SIZE]; /* when each ray crosses 0, padded */
    float end[GM_BUNDLE_SIZE];
    const gm_mesh_ray *rays[GM_BUNDLE_SIZE];
    gm_shear shears[GM_BUNDLE_SIZE];
    gm_face_hit best[GM_BUNDLE_SIZE];
    int count;
} gm_bundle;

GM_INLINE gm_box4 gm_box4_including(gm_box4 range, gm_vec4 a)
{
    return (gm_box4){gm_vec4_min(range.low, a), gm_vec4_max(range.high, a)};
}

/* Whether a ray is enough like the bundle's others to share their walk. */
GM_INLINE bool gm_bundle_suits(const gm_bundle *bundle, const gm_mesh *mesh, const gm_mesh_ray *ray)
{
    const float most_turn = 0.3f;
    const gm_shear *first = bundle->shears;
    gm_int4 unlike = ((gm_int4)ray->direction ^ (gm_int4)first->direction) >> 31;
    unlike |= gm_vec4_abs(ray->direction - first->direction) > most_turn;
    unlike |= gm_vec4_abs(ray->origin - first->origin) > mesh->grid.cell_size;
    return bundle->count < GM_BUNDLE_SIZE && !gm_vec4_bits(unlike);
}

/* Adds a ray to an empty bundle or one that it suits. The ray must outlive the walk. */
GM_INLINE void gm_bundle_add(gm_bundle *bundle, const gm_mesh *mesh, const gm_mesh_ray *added)
{
    GM_ASSERT(bundle->count < GM_BUNDLE_SIZE);
    int ray = bundle->count++;
    bundle->end[ray] = gm_branchless_min(added->end, FLT_MAX);
    bundle->rays[ray] = added;
    bundle->shears[ray] = gm_shear_of(mesh, added, gm_vec4_inverse(added->direction));
    gm_clear_hit(&bundle->best[ray]);
}

/* Writes the first three lanes of four vectors as columns of three rows. */
GM_INLINE void gm_store_columns(float rows[3][GM_BUNDLE_SIZE], int column, const gm_vec4 four[4])
{
    gm_vec4_rows turned = gm_vec4_transpose(four);
    memcpy(&rows[0][column], &turned.x, sizeof turned.x);
    memcpy(&rows[1][column], &turned.y, sizeof turned.y);
    memcpy(&rows[2][column], &turned.z, sizeof turned.z);
}

/* Fills in the rays' own slabs, and returns slabs that meet every box that one of the rays does. */
GM_INLINE gm_wide_slab_ray gm_bundle_prepare(gm_bundle *bundle, const gm_mesh *mesh)
{
    const gm_shear *first = bundle->shears;
    int count = bundle->count;
    for (; count % 8; count++) {
        bundle->shears[count].origin = first->origin;
        bundle->shears[count].inverse = first->inverse;
        bundle->end[count] = -1;
    }
    gm_box4 origins = {first->origin, first->origin}, speeds = {gm_vec4_splat(INFINITY), {0}};
    for (int ray = 1; ray < count; ray++)
        origins = gm_box4_including(origins, bundle->shears[ray].origin);
    gm_vec4 middle = (origins.low + origins.high) * 0.5f, half = origins.high - middle, way = first->direction;
    gm_vec4 padding = gm_slab_padding(mesh, gm_vec4_abs(middle) + half);
    for (int ray = 0; ray < count; ray += 4) {
        gm_vec4 inverse[4], near[4], far[4];
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) {
            const gm_shear *shear = &bundle->shears[ray + i];
            gm_slab_ray path = gm_slab_ray_with(shear->origin, way, padding, shear->inverse);
            inverse[i] = path.inverse;
            near[i] = path.near_offset;
            far[i] = path.far_offset;
            speeds = gm_box4_including(speeds, gm_vec4_abs(inverse[i]));
        }
        gm_store_columns(bundle->inverse, ray, inverse);
        gm_store_columns(bundle->near_offset, ray, near);
        gm_store_columns(bundle->far_offset, ray, far);
    }
    padding = gm_box_padding(mesh, middle, half);
    gm_slab_ray soonest = gm_slab_ray_with(middle, way, padding, gm_vec4_signed_as(speeds.low, way));
    gm_slab_ray latest = gm_slab_ray_with(middle, way, padding, gm_vec4_signed_as(speeds.high, way));
    return gm_slab_ray_between(&soonest, &latest);
}

/* The rays that meet a slot's box before their ends. */
GM_INLINE uint32_t gm_bundle_meets(const gm_bundle *bundle, const gm_wide_slab_ray *slabs, const gm_node *node,
                                   uint32_t slot)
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
            first = gm_max(first, gm_approx_fma(near, inverse, gm_load(bundle->near_offset[axis] + i)));
            last = gm_min(last, gm_approx_fma(far, inverse, gm_load(bundle->far_offset[axis] + i)));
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

typedef struct gm_bundle_candidate {
    gm_ray_lanes lanes;
    int ray;
} gm_bundle_candidate;

/* Lists those of `rays` that may meet faces of a packet. Returns the list's end. */
GM_INLINE gm_bundle_candidate *gm_bundle_candidates(const gm_bundle *bundle, const gm_packet *packet, uint32_t rays,
                                                    gm_bundle_candidate *out)
{
    while (rays) {
        int ray = gm_pop_lane(&rays);
        gm_wide_shear shear = gm_shear_until(&bundle->shears[ray], &bundle->end[ray]);
        *out = (gm_bundle_candidate){gm_packet_candidates(packet, &shear), ray};
        out += out->lanes.maybe != 0;
    }
    return out;
}

/* Lists all rays' candidates before deciding any, so that neither loop waits on a branch. */
GM_INLINE void gm_bundle_test_packet(gm_bundle *bundle, const gm_mesh_view *view, uint32_t number, uint32_t rays)
{
    const gm_packet *packet = &view->mesh->bvh.packets[number];
    gm_bundle_candidate found[GM_BUNDLE_SIZE];
    const gm_bundle_candidate *end = gm_bundle_candidates(bundle, packet, rays, found);
    for (const gm_bundle_candidate *find = found; find != end; find++) {
        gm_ray_lanes lanes = find->lanes;
        gm_face_hit *best = &bundle->best[find->ray];
        do {
            if (gm_intersect_candidate(view->mesh, gm_filter_of(view), &bundle->rays[find->ray]->line,
                                       gm_next_candidate(packet, number, &lanes), best))
                bundle->end[find->ray] = gm_branchless_min((float)best->rank, bundle->end[find->ray]);
        } while (lanes.maybe);
    }
}

typedef struct gm_lone_ray {
    gm_bundle *bundle;
    const gm_mesh_view *view;
    int ray;
} gm_lone_ray;

GM_INLINE float gm_lone_ray_visit(void *context, uint32_t packet)
{
    const gm_lone_ray *one = context;
    gm_bundle_test_packet(one->bundle, one->view, packet, 1u << one->ray);
    return one->bundle->end[one->ray];
}

/* Takes some rays through a subtree one by one. */
GM_NOINLINE __attribute__((unused)) void gm_walk_rays_alone(gm_bundle *bundle, const gm_mesh_view *view, uint32_t node,
                                                            uint32_t rays)
{
    while (rays) {
        gm_lone_ray one = {bundle, view, gm_pop_lane(&rays)};
        const gm_shear *ray = &bundle->shears[one.ray];
        gm_slab_ray path =
            gm_slab_ray_with(ray->origin, ray->direction, gm_slab_padding(view->mesh, ray->origin), ray->inverse);
        uint64_t stack[GM_STACK_SIZE];
        gm_ordered_walk walk = {&view->mesh->bvh, GM_APPROX_NEAREST_FIRST, stack, stack, node};
        gm_walk_ordered(&walk, &path, 0, bundle->end[one.ray], NULL, gm_lone_ray_visit, &one);
    }
}

/* Sets each ray's `best`. The stack holds slots, as 8 * node + slot, since their boxes are needed again. */
GM_INLINE void gm_walk_bundle(gm_bundle *bundle, const gm_mesh_view *view)
{
    const gm_node *nodes = view->mesh->bvh.nodes;
    gm_wide_slab_ray slabs = gm_bundle_prepare(bundle, view->mesh);
    float end = gm_bundle_end(bundle);
    uint64_t stack[GM_STACK_SIZE], *top = stack;
    uint32_t child = 0, rays = 0;
    for (;;) {
        uint32_t slot;
        unsigned slots = 0;
        if (child & GM_CHILD_PACKET) {
            gm_bundle_test_packet(bundle, view, child & ~GM_CHILD_PACKET, rays);
            end = gm_bundle_end(bundle);
        } else if (child && __builtin_popcount(rays) <= GM_MOST_LONE_RAYS) {
            gm_walk_rays_alone(bundle, view, child, rays);
            end = gm_bundle_end(bundle);
        } else {
            float entry[8];
            uint32_t numbers[8];
            for (uint32_t i = 0; i < 8; i++)
                numbers[i] = 8 * child + i;
            slots = gm_slab_test(&nodes[child], &slabs, 0, end, true, entry);
            if (slots)
                slot = gm_take_nearest(numbers, entry, slots, &top);
        }
        do {
            if (!slots && !gm_pop_child(stack, &top, end, &slot))
                return;
            slots = 0;
            rays = gm_bundle_meets(bundle, &slabs, &nodes[slot / 8], slot % 8);
        } while (!rays);
        child = nodes[slot / 8].child[slot % 8];
    }
}

#endif
