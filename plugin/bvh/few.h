/* The search for a ray that meets few packets: it lists them all, in no order, and then their candidates. It has hardly
 * a branch to mispredict, and the cache misses of siblings overlap. For `*.simd.c` kernels. */
#ifndef GM_BVH_FEW_H
#define GM_BVH_FEW_H

#include "bvh/candidates.h"

enum { GM_FEW = 24, GM_FEW_ROOM = GM_FEW + 8 };

/* A walk in progress. The lists lie apart, so that all this can stay in registers. */
typedef struct gm_few {
    uint32_t *packets, *listed;    /* the packets found, and their end */
    uint32_t *queue, *next, *last; /* the nodes that wait their turn are from `next` to `last` */
} gm_few;

/* Starts at some subtrees of a top, or at the root if there is no top or they are many. */
GM_INLINE gm_few gm_few_from(const gm_top *top, uint64_t subtrees, uint32_t *packets, uint32_t *queue)
{
    enum { MOST_PACKETS = 3, MOST_NODES = 5 };
    if (__builtin_expect(top != NULL, 1)) {
        uint64_t leaves = subtrees & top->packets, inner = subtrees ^ leaves;
        int64_t leaf_count = __builtin_popcountll(leaves), node_count = __builtin_popcountll(inner);
        if (__builtin_expect(leaf_count <= MOST_PACKETS && node_count <= MOST_NODES, 1)) {
            gm_top_list(top, inner, MOST_NODES, queue);
            gm_top_list(top, leaves, MOST_PACKETS, packets);
            return (gm_few){packets, packets + leaf_count, queue, queue, queue + node_count};
        }
    }
    queue[0] = 0;
    return (gm_few){packets, packets, queue, queue, queue + 1};
}

/* Returns the slots that the ray meets. */
typedef unsigned gm_node_test(const void *context, const gm_node *node);

typedef struct gm_path_test {
    gm_slabs slabs;
    float end;
} gm_path_test;

GM_INLINE unsigned gm_meets_path(const void *context, const gm_node *node)
{
    const gm_path_test *path = context;
    float entry[8];
    return gm_node_entries(node, &path->slabs, 0, path->end, true, entry);
}

GM_INLINE unsigned gm_meets_bounds(const void *context, const gm_node *node)
{
    const gm_wide3 *bounds = context;
    return gm_node_overlaps(node, bounds[0], bounds[1]);
}

/* Starts loading the first of some slots' packets. Packet 0 stands in if there is none, which spares a branch. */
GM_INLINE void gm_prefetch_first(const gm_bvh *bvh, const gm_node *node, unsigned slots)
{
    uint32_t child = node->child[__builtin_ctz(slots | 0x80)] & -(uint32_t)(slots != 0);
    const char *start = (const char *)&bvh->packets[child & ~GM_CHILD_PACKET];
#pragma GCC unroll 5
    for (int line = 0; line < 5; line++)
        __builtin_prefetch(start + 64 * line);
}

/* False if there are more than GM_FEW packets, or nodes that wait their turn. */
GM_INLINE bool gm_few_walk(gm_few *few, const gm_bvh *bvh, gm_node_test *test, const void *context)
{
    if (few->next == few->last)
        return true;
    for (const gm_node *nodes = bvh->nodes, *node = &nodes[*few->next++];;) {
        unsigned slots = test(context, node), inner = slots & ~gm_node_packets(node), leaves = slots ^ inner;
        few->listed = gm_node_list(node, leaves, few->listed);
        gm_prefetch_first(bvh, node, leaves);
        if (__builtin_expect(few->listed > few->packets + GM_FEW || few->last > few->queue + GM_FEW, 0))
            return false;
        if (few->next == few->last && !inner)
            return true;
        /* An only child bypasses the queue, which would add a third to each level's wait. */
        uint32_t child = few->next == few->last ? node->child[gm_pop_lane(&inner)] : *few->next++;
        few->last = gm_node_list(node, inner, few->last);
        node = &nodes[child];
    }
}

GM_INLINE bool gm_few_within(gm_few *few, const gm_bvh *bvh, gm_quad_range box)
{
    gm_wide3 bounds[2] = {gm_quad_spread(&box.low), gm_quad_spread(&box.high)};
    return gm_few_walk(few, bvh, gm_meets_bounds, bounds);
}

/* A packet's candidates. */
typedef struct gm_ray_find {
    unsigned lanes;
    uint32_t packet;
} gm_ray_find;

/* A list in room for GM_FEW. */
typedef struct gm_ray_finds {
    gm_ray_find *first, *end; /* no end if the packets were too many */
    bool close;               /* the ray passes near an edge of one */
} gm_ray_finds;

/* Lists those of a walk's packets that have candidates. */
GM_INLINE gm_ray_finds gm_few_candidates(const gm_few *few, const gm_bvh *bvh, gm_wide_shear shear, gm_ray_find *room)
{
    gm_ray_finds finds = {room, room, false};
    for (const uint32_t *listed = few->packets; listed != few->listed; listed++) {
        uint32_t number = *listed & ~GM_CHILD_PACKET;
        const gm_packet *packet = &bvh->packets[number];
        __builtin_prefetch(packet->triangle);
        gm_ray_lanes lanes = gm_packet_candidates(packet, &shear);
        if (lanes.close)
            finds.close = true;
        *finds.end = (gm_ray_find){lanes.maybe, number};
        finds.end += lanes.maybe != 0;
    }
    return finds;
}

GM_INLINE gm_quad_range gm_ray_bounds(const gm_mesh *mesh, gm_quad origin, gm_quad path)
{
    gm_quad padding = 2 * gm_path_rounding(mesh, origin), low = origin - padding, high = origin + padding;
    return (gm_quad_range){gm_quad_min(low, low + path), gm_quad_max(high, high + path)};
}

/* A ray that runs nearly along an axis, as a wheel's does, fills its bounds, and those are quicker to test. */
GM_INLINE bool gm_fills_bounds(const gm_mesh *mesh, gm_quad path)
{
    unsigned long_sides = gm_quad_bits(gm_quad_abs(path) > mesh->grain / 8);
    return __builtin_expect(!(long_sides & (long_sides - 1)), 1);
}

/* The subtrees of the top that a ray may meet. This allows for any direction, so they are found while dGeomRaySet is
 * still normalising the ray's. */
GM_INLINE uint64_t gm_few_start(const gm_mesh *mesh, gm_quad origin, float end)
{
    return __builtin_expect(mesh->top != NULL, 1)
               ? gm_top_overlaps(mesh->top, (gm_quad_range){origin - end, origin + end})
               : 0;
}

GM_INLINE gm_ray_finds gm_few_finds(const gm_mesh *mesh, uint64_t start, gm_rough_ray ray, float end, gm_ray_find *room)
{
    uint32_t packets[GM_FEW_ROOM], queue[GM_FEW_ROOM];
    gm_few few = gm_few_from(mesh->top, start, packets, queue);
    gm_shear shear = gm_shear_of(mesh, ray, gm_quad_inverse(ray.direction));
    if (gm_fills_bounds(mesh, ray.direction * end)) {
        if (!gm_few_within(&few, &mesh->bvh, gm_ray_bounds(mesh, ray.origin, ray.direction * end)))
            return (gm_ray_finds){0};
    } else {
        gm_path path = gm_path_with(ray.origin, ray.direction, gm_path_rounding(mesh, ray.origin), shear.inverse);
        if (!gm_few_walk(&few, &mesh->bvh, gm_meets_path, &(gm_path_test){gm_slabs_of(&path), end}))
            return (gm_ray_finds){0};
    }
    return gm_few_candidates(&few, &mesh->bvh, gm_shear_until(&shear, &end), room);
}

/* The same two for a ray that runs straight down axis `z`. */
GM_INLINE uint64_t gm_plumb_start(const gm_mesh *mesh, gm_quad origin, float end, size_t z)
{
    return __builtin_expect(mesh->top != NULL, 1) ? gm_top_below(mesh->top, origin, end, z) : 0;
}

GM_INLINE gm_ray_finds gm_plumb_finds(const gm_mesh *mesh, uint64_t start, gm_quad origin, float end, size_t z,
                                      gm_ray_find *room)
{
    uint32_t packets[GM_FEW_ROOM], queue[GM_FEW_ROOM];
    gm_few few = gm_few_from(mesh->top, start, packets, queue);
    gm_quad padding = 2 * gm_path_rounding(mesh, origin), drop = {0};
    drop[z] = end;
    gm_quad_range box = {origin - drop - padding, origin + padding};
    if (!gm_few_within(&few, &mesh->bvh, box))
        return (gm_ray_finds){0};
    return gm_few_candidates(&few, &mesh->bvh, gm_plumb_shear(origin, box, z), room);
}

/* Sets `best` to the nearest of the candidates, and uses the list up. */
GM_INLINE void gm_cross_finds(const gm_mesh *mesh, const gm_view *filter, const gm_line *line, gm_ray_finds finds,
                              gm_crossing *best)
{
    const gm_packet *packets = mesh->bvh.packets;
    gm_crossing_clear(best);
    for (gm_ray_find *find = finds.first; find != finds.end; find += !find->lanes) {
        uint32_t lane = (uint32_t)gm_pop_lane(&find->lanes);
        gm_ray_candidate candidate = {&packets[find->packet], 8 * find->packet + lane, lane, !finds.close};
        gm_cross_nearer(mesh, filter, line, candidate, best);
    }
}

#endif
