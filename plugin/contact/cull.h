/* Skipping whole subtrees of a finely cut mesh, so that work follows the features touched. For kernels. */
#ifndef GM_CONTACT_CULL_H
#define GM_CONTACT_CULL_H

#include "contact/contact_query.h"

enum { GM_PROBE_SETS = 4 };

/* Faces in the middle of a flat patch have no active edge, so only those at the shape's support points and at its
 * pierce point can matter. These are boxes around those places, in stored coordinates. */
typedef struct gm_probes {
    uint32_t patch;
    int count;
    gm_aabb boxes[GM_MANIFOLD_POINTS + 1];
} gm_probes;

typedef struct gm_culler {
    const gm_contact_query *query;

    gm_probes probes[GM_PROBE_SETS]; /* a cache, by patch number */
} gm_culler;

/* Whether the shape reaches boxes that leave these gaps to its origin along its own axes. */
GM_INLINE gm_mask gm_reaches_across(const gm_contact_query *query, gm_wide3 gap)
{
    const gm_convex *shape = query->shape;
    if (shape->kind == GM_BOX || shape->kind == GM_HULL)
        return (gap.x <= query->half.x) & (gap.y <= query->half.y) & (gap.z <= query->half.z);
    gm_wide3 to_core = {gm_max(gap.x, gm_splat(0)), gm_max(gap.y, gm_splat(0)),
                        gm_max(gap.z - gm_half_length(shape), gm_splat(0))};
    return (gm_dot(to_core, to_core) <= query->half.x * query->half.x) & (gap.z <= query->half.z);
}

/* Those of a node's `slots` that may matter. */
unsigned GM_KERNEL(gm_cull_slots)(gm_culler *culler, const gm_node *node, unsigned slots);

#endif
