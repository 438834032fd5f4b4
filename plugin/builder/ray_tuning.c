/* What rays need that is not in a cooked file, as it is quick to work out from the tree. */
#include "builder/draft.h"
#include "bvh/subtree_index.h"

static float longest_side(const gm_packet *packet)
{
    float longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        float low = INFINITY, high = -INFINITY;
        for (int i = 0; i < 3 * 8; i++) {
            low = gm_minf(low, packet->corner[i / 8][axis][i % 8]);
            high = gm_maxf(high, packet->corner[i / 8][axis][i % 8]);
        }
        longest = gm_maxf(longest, high - low);
    }
    return longest;
}

/* A float's bits are nearly its logarithm, so their mean is a geometric one, and the same on every machine. */
static float typical_packet_size(const gm_bvh *bvh)
{
    enum { SAMPLES = 64 };
    union {
        float size;
        uint32_t bits;
    } side;
    uint64_t sum = 0, count = 0, stride = bvh->packet_count / SAMPLES + 1, packet = stride / 2;
    do {
        side.size = longest_side(&bvh->packets[packet]);
        sum += side.bits;
        count++;
    } while ((packet += stride) < bvh->packet_count);
    side.bits = (uint32_t)(sum / count);
    return side.size;
}

bool gm_prepare_for_rays(gm_mesh *mesh)
{
    mesh->packet_size = typical_packet_size(&mesh->bvh);
    mesh->short_ray = 8.0 * mesh->packet_size;
    /* The margin covers a walk's padding, for rays that start as far out as GM_NEAR_ORIGIN allows. */
    return gm_subtree_index_build(&mesh->bvh, 0x1p-16f * mesh->max_coordinate, &mesh->subtree_index);
}
