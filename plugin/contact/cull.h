/* Skipping whole subtrees of a finely cut mesh, so that work follows the features touched. For kernels. */
#ifndef GM_CONTACT_CULL_H
#define GM_CONTACT_CULL_H

#include "contact/touch.h"

enum { GM_PROBE_SETS = 4 };

/* The only places where the inside of a flat patch matters: under the shape's corners, and where it crosses. */
typedef struct gm_probes {
    uint32_t patch;
    int count;
    gm_aabb boxes[GM_CLUSTER_POINTS + 1];
} gm_probes;

typedef struct gm_culler {
    const gm_touch *touch;
    vec3s axes[3]; /* the shape's, in stored coordinates */
    gm_probes probes[GM_PROBE_SETS];
} gm_culler;

/* Whether the shape reaches boxes that leave these gaps to its middle along its own axes. */
GM_INLINE gm_mask gm_within_gaps(const gm_shape *shape, gm_wide3 gap)
{
    if (shape->kind == GM_SHAPE_BOX || shape->kind == GM_SHAPE_HULL)
        return (gap.x <= shape->half.x) & (gap.y <= shape->half.y) & (gap.z <= shape->half.z);
    gm_wide3 to_core = {gm_max(gap.x, gm_splat(0)), gm_max(gap.y, gm_splat(0)),
                        gm_max(gap.z - shape->half_length, gm_splat(0))};
    return (gm_dot(to_core, to_core) <= shape->radius * shape->radius) & (gap.z <= shape->half.z);
}

/* Those of a node's `slots` that may matter. */
unsigned GM_KERNEL(gm_cull_slots)(gm_culler *culler, const gm_node *node, unsigned slots);

#endif
