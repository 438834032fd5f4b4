/* The walk for a short ray. It lists all the packets that the ray meets, in no order, and only then tests their faces.
 * A short ray skips little by going nearest first, and this way it has hardly a branch to mispredict and its cache
 * misses overlap. For `*.simd.c` kernels. */
#ifndef GM_RAY_SHORT_WALK_H
#define GM_RAY_SHORT_WALK_H

#include "bvh/subtree_index.h"
#include "ray/float_test.h"

/* A ray that meets more packets, or queues more nodes, is left to the long walk. */
enum { GM_SHORT_WALK_LIMIT = 24, GM_SHORT_WALK_ROOM = GM_SHORT_WALK_LIMIT + 8 };

/* A breadth-first walk in progress. Its two lists are elsewhere, so that the struct can stay in registers. */
typedef struct gm_short_walk {
    uint32_t *packets, *listed;    /* the packets found, and their end */
    uint32_t *queue, *next, *last; /* the nodes that wait their turn are from `next` to `last` */
} gm_short_walk;

/* Starts at the indexed subtrees within the ray's length of its origin, or at the root if they are many. Ignoring the
 * direction finds a few more, but then out-of-order execution can overlap this with the square root in dGeomRaySet. */
GM_INLINE gm_short_walk gm_start_short_walk(const gm_mesh *mesh, gm_vec4 origin, float end, uint32_t *packets,
                                            uint32_t *queue)
{
    enum { MOST_PACKETS = 3, MOST_NODES = 5 };
    const gm_subtree_index *index = mesh->subtree_index;
    if (GM_LIKELY(index)) {
        uint64_t subtrees = gm_subtrees_overlapping(index, (gm_box4){origin - end, origin + end});
        uint64_t leaves = subtrees & index->packets, inner = subtrees ^ leaves;
        int64_t leaf_count = __builtin_popcountll(leaves), node_count = __builtin_popcountll(inner);
        if (GM_LIKELY(leaf_count <= MOST_PACKETS && node_count <= MOST_NODES)) {
            gm_subtrees_list(index, inner, MOST_NODES, queue);
            gm_subtrees_list(index, leaves, MOST_PACKETS, packets);
            return (gm_short_walk){packets, packets + leaf_count, queue, queue, queue + node_count};
        }
    }
    queue[0] = GM_ROOT;
    return (gm_short_walk){packets, packets, queue, queue, queue + 1};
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

/* Lists the packets whose bounds the ray meets. False if they are too many. */
GM_INLINE bool gm_list_packets(gm_short_walk *walk, const gm_bvh *bvh, const gm_wide_slab_ray *ray, float end)
{
    if (walk->next == walk->last)
        return true;
    for (const gm_node *nodes = bvh->nodes, *node = &nodes[*walk->next++];;) {
        float entry[8];
        unsigned slots = gm_slab_test(node, ray, 0, end, true, entry);
        unsigned inner = slots & ~gm_node_packets(node), leaves = slots ^ inner;
        walk->listed = gm_node_list(node, leaves, walk->listed);
        gm_prefetch_first(bvh, node, leaves);
        if (GM_UNLIKELY(walk->listed > walk->packets + GM_SHORT_WALK_LIMIT ||
                        walk->last > walk->queue + GM_SHORT_WALK_LIMIT))
            return false;
        if (walk->next == walk->last && !inner)
            return true;
        /* With the queue empty, the next node is taken directly. A store and a load would add a third to each level. */
        uint32_t child = walk->next == walk->last ? node->child[gm_pop_lane(&inner)] : *walk->next++;
        walk->last = gm_node_list(node, inner, walk->last);
        GM_ASSERT(walk->last <= walk->queue + GM_SHORT_WALK_ROOM);
        node = &nodes[child];
    }
}

/* Sets `best` to the closest hit in the listed packets. All float tests come before the first exact one, so that
 * neither loop branches on the other's result. */
GM_INLINE void gm_test_listed(const gm_short_walk *walk, const gm_mesh *mesh, const gm_mesh_view *filter,
                              const gm_line *line, gm_wide_shear shear, gm_face_hit *best)
{
    struct passed {
        gm_ray_lanes lanes;
        uint32_t packet;
    } passed[GM_SHORT_WALK_LIMIT], *end = passed;
    const gm_packet *packets = mesh->bvh.packets;
    for (const uint32_t *listed = walk->packets; listed != walk->listed; listed++) {
        uint32_t number = *listed & ~GM_CHILD_PACKET;
        __builtin_prefetch(packets[number].triangle);
        gm_ray_lanes lanes = gm_packet_candidates(&packets[number], &shear);
        *end = (struct passed){lanes, number};
        end += lanes.maybe != 0;
    }
    gm_clear_hit(best);
    for (struct passed *next = passed; next != end; next += !next->lanes.maybe)
        gm_intersect_candidate(mesh, filter, line,
                               gm_next_candidate(&packets[next->packet], next->packet, &next->lanes), best);
}

/* Sets `best` to the closest hit. False, with `best` not set, if the ray meets too many packets. */
GM_INLINE bool gm_walk_short(const gm_mesh *mesh, const gm_mesh_view *filter, const gm_mesh_ray *ray, gm_face_hit *best)
{
    float end = ray->end;
    uint32_t packets[GM_SHORT_WALK_ROOM], queue[GM_SHORT_WALK_ROOM];
    gm_short_walk walk = gm_start_short_walk(mesh, ray->origin, end, packets, queue);
    gm_shear shear = gm_shear_of(mesh, ray, gm_vec4_inverse(ray->direction));
    gm_slab_ray narrow =
        gm_slab_ray_with(ray->origin, ray->direction, gm_slab_padding(mesh, ray->origin), shear.inverse);
    gm_wide_slab_ray slab_ray = gm_widen_slab_ray(&narrow);
    if (!gm_list_packets(&walk, &mesh->bvh, &slab_ray, end))
        return false;
    gm_test_listed(&walk, mesh, filter, &ray->line, gm_shear_until(&shear, &end), best);
    return true;
}

#endif
