/* The walk for a long ray: depth first from the root, nearest child first, skipping all that lies beyond the best hit.
 * For `*.simd.c` kernels. */
#ifndef GM_RAY_LONG_WALK_H
#define GM_RAY_LONG_WALK_H

#include "bvh/ordered_walk.h"
#include "ray/float_test.h"
#include "ray/hit_list.h"

typedef enum gm_hit_mode { GM_CLOSEST_HIT, GM_ANY_HIT, GM_ALL_HITS } gm_hit_mode;

/* The state that changes or is large. It stays in memory, which leaves the registers to the inner loops. */
typedef struct gm_long_walk {
    gm_slab_ray slab_ray;
    gm_shear shear;
    float end; /* shrinks to the best hit so far */
    const gm_mesh *mesh;
    const gm_line *line;
    gm_face_hit *best;
} gm_long_walk;

/* Apart from the state, so that the compiler sees which of these are constants. */
typedef struct gm_long_walk_options {
    gm_long_walk *walk;
    gm_hit_mode mode;
    const gm_mesh_view *filter;
    gm_hit_list *list;
} gm_long_walk_options;

GM_INLINE float gm_test_packet(void *context, uint32_t number)
{
    const gm_long_walk_options *options = context;
    gm_long_walk *walk = options->walk;
    gm_hit_list *list = options->list;
    GM_RELOAD(*walk);
    const gm_packet *packet = &walk->mesh->bvh.packets[number];
    __builtin_prefetch(packet->triangle);
    gm_wide_shear shear = gm_shear_until(&walk->shear, &walk->end);
    gm_ray_lanes found = gm_packet_candidates(packet, &shear);
    while (found.maybe) {
        if (!gm_intersect_candidate(walk->mesh, options->filter, walk->line, gm_next_candidate(packet, number, &found),
                                    walk->best))
            continue;
        if (options->mode == GM_ANY_HIT)
            return -1;
        if (options->mode == GM_ALL_HITS) {
            gm_hit_list_add(list, walk->mesh, walk->line, walk->best);
            gm_clear_hit(walk->best);
            if (list->count < list->capacity)
                continue;
            list->filled = true;
        }
        double rank = options->mode == GM_ALL_HITS ? list->items[list->count - 1].rank : walk->best->rank;
        walk->end = gm_branchless_min((float)rank, walk->end);
    }
    return walk->end;
}

/* Sets `best`, or for GM_ALL_HITS adds to `list`, which is otherwise NULL. It does not start at a grid cell: a cell and
 * its list are two cache misses, while the top of the tree is always in cache. */
GM_INLINE void gm_walk_long(const gm_mesh *mesh, const gm_mesh_view *filter, const gm_mesh_ray *ray, gm_hit_mode mode,
                            gm_face_hit *best, gm_hit_list *list)
{
    gm_long_walk state;
    state.slab_ray = gm_slab_ray_of(ray->origin, ray->direction, gm_slab_padding(mesh, ray->origin));
    state.shear = gm_shear_of(mesh, ray, state.slab_ray.inverse);
    state.end = gm_branchless_min(ray->end, FLT_MAX);
    state.mesh = mesh;
    state.line = &ray->line;
    state.best = best;
    gm_clear_hit(best);
    /* Which hit is "any", and which hits merge, depends on the order. So those must be the same on every processor. */
    gm_walk_order order = mode == GM_ANY_HIT    ? GM_APPROX_SLOT_ORDER
                          : mode == GM_ALL_HITS ? GM_NEAREST_FIRST
                                                : GM_APPROX_NEAREST_FIRST;
    float start = list && list->resumes ? (float)list->after.distance : 0;
    uint64_t stack[GM_STACK_SIZE];
    gm_ordered_walk walk = {&mesh->bvh, order, stack, stack, GM_ROOT};
    gm_walk_ordered(&walk, &state.slab_ray, start, state.end, NULL, gm_test_packet,
                    &(gm_long_walk_options){&state, mode, filter, list});
}

#endif
