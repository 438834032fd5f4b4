/* Splits along x, y, z or face size, all four weighed at once, one in each lane. The size axis lifts
 * large faces out from among small ones, where they would swell every box above them. */
#include "bvh/split.h"

/* A smaller sample builds a little faster, but makes a measurably worse tree. */
enum { BINS = 16, MAX_RANKED = 32, SAMPLE = 16384, BLOCK = 64 };

/* What one more packet costs, as a share of the area being split. It keeps packets full. */
#define PACKET_PRICE 0.05f

typedef struct bins {
    gm_build_box box[MAX_RANKED][4];
    gm_int4 count[MAX_RANKED];
} bins;

/* Bins below `bin` go first; 0 if there is no way to split. */
typedef struct choice {
    int axis, bin;
} choice;

GM_INLINE gm_vec4 key_of(const gm_build_box *box)
{
    return box->high - (gm_vec4)((gm_int4)box->minus_low & (gm_int4){-1, -1, -1, 0});
}

/* Joins a bin to the four running boxes, and returns their half areas. */
GM_INLINE gm_vec4 sweep(gm_build_box running[4], const gm_build_box bin[4])
{
    gm_vec4 side[4];
#pragma GCC unroll 4
    for (int axis = 0; axis < 4; axis++) {
        gm_build_grow(&running[axis], &bin[axis]);
        side[axis] = running[axis].high + running[axis].minus_low;
    }
    gm_vec4_rows sides = gm_vec4_transpose(side);
    return sides.x * sides.y + (sides.x + sides.y) * sides.z;
}

static choice choose(bins *all, int bin_count, uint32_t count, bool may_waste)
{
    gm_vec4 area_from[MAX_RANKED];
    gm_build_box empty = gm_build_empty(), above[4] = {empty, empty, empty, empty};
    for (int bin = bin_count - 1; bin >= 0; bin--)
        area_from[bin] = sweep(above, all->box[bin]);

    int32_t needed = (int32_t)gm_packets_for(count);
    gm_vec4 waste_price = may_waste ? area_from[0] * PACKET_PRICE : gm_vec4_splat(INFINITY);
    gm_build_box below[4] = {empty, empty, empty, empty};
    gm_vec4 best = gm_vec4_splat(INFINITY);
    gm_int4 best_bin = {0}, first = {0};
    for (int bin = 1; bin < bin_count; bin++) {
        first += all->count[bin - 1];
        gm_int4 left = (first + 7) >> 3, right = ((int32_t)count - first + 7) >> 3;
        gm_vec4 cost = sweep(below, all->box[bin - 1]) * gm_vec4_floats(left) + area_from[bin] * gm_vec4_floats(right);
        cost += (gm_vec4)((left + right > needed) & (gm_int4)waste_price);
        cost = gm_vec4_select((left > 0) & (right > 0), cost, gm_vec4_splat(INFINITY));
        gm_int4 better = cost < best;
        best = gm_vec4_min(cost, best);
        best_bin = (better & bin) | (~better & best_bin);
    }
    int axis = 0;
    for (int other = 1; other < 4; other++)
        axis = best[other] < best[axis] ? other : axis;
    return (choice){axis, best_bin[axis]};
}

/* Few boxes get a bin each, by rank, so that every split is weighed. */
static uint32_t split_ranked(gm_build_box *boxes, uint32_t count, bool may_waste)
{
    gm_vec4 keys[MAX_RANKED];
    gm_int4 ranks[MAX_RANKED];
    for (uint32_t i = 0; i < count; i++) {
        gm_vec4 key = keys[i] = key_of(&boxes[i]);
        gm_int4 rank = {0};
        for (uint32_t j = 0; j < i; j++) {
            gm_int4 before = key < keys[j];
            ranks[j] -= before;
            rank += before;
        }
        ranks[i] = rank + (int32_t)i;
    }
    bins all;
    for (uint32_t i = 0; i < count; i++) {
        all.count[i] = (gm_int4){1, 1, 1, 1};
#pragma GCC unroll 4
        for (int axis = 0; axis < 4; axis++)
            all.box[ranks[i][axis]][axis] = boxes[i];
    }
    choice best = choose(&all, (int)count, count, may_waste);
    for (uint32_t i = 0; i < count; i++)
        boxes[i] = all.box[i][best.axis];
    return (uint32_t)best.bin;
}

/* Turns keys into bins. */
typedef struct binning {
    gm_vec4 low, scale;
} binning;

GM_INLINE void add_to_bins(bins *all, binning by, const gm_build_box *box, int32_t weight)
{
    gm_build_box copy = *box;
    gm_int4 bin = gm_vec4_truncate((key_of(box) - by.low) * by.scale) & (BINS - 1);
#pragma GCC unroll 4
    for (int axis = 0; axis < 4; axis++) {
        gm_build_grow(&all->box[bin[axis]][axis], &copy);
        all->count[bin[axis]][axis] += weight;
    }
}

/* A box goes first if its place among the bins is below `limit` on some axis. */
typedef struct parting {
    binning by;
    gm_vec4 limit;
    gm_build_box *largest; /* of each group; NULL if not wanted */
} parting;

GM_INLINE bool goes_first(const parting *rule, const gm_build_box *box)
{
    bool first = gm_vec4_bits((key_of(box) - rule->by.low) * rule->by.scale < rule->limit) != 0;
    if (rule->largest && GM_UNLIKELY(gm_build_size(box) > gm_build_size(&rule->largest[!first])))
        rule->largest[!first] = *box;
    return first;
}

GM_INLINE void swap(gm_build_box *a, gm_build_box *b)
{
    for (int i = 0; i < 8; i += GM_LANES) {
        gm_wide held = gm_load(a->raw + i);
        gm_store(a->raw + i, gm_load(b->raw + i));
        gm_store(b->raw + i, held);
    }
}

/* Returns the end of the first group. */
GM_INLINE gm_build_box *partition(gm_build_box *begin, const gm_build_box *end, const parting *rule)
{
    gm_build_box *middle = begin;
    for (gm_build_box *box = begin; box != end; box++) {
        bool first = goes_first(rule, box);
        swap(box, middle);
        middle += first;
    }
    return middle;
}

/* A bit for each box of a block that goes first. It also starts loading the block `ahead`. */
GM_INLINE uint64_t firsts_in(const gm_build_box *block, const gm_build_box *ahead, const parting *rule)
{
    uint64_t firsts = 0;
#pragma GCC unroll 4
    for (int i = BLOCK - 1; i >= 0; i--) {
        if (i % 2)
            __builtin_prefetch(ahead + i);
        firsts = 2 * firsts + goes_first(rule, block + i);
    }
    return firsts;
}

/* The same for more boxes than the cache holds: it writes only those that are on the wrong side (Edelkamp and Weiss's
 * block partition, 2016). */
GM_INLINE gm_build_box *partition_many(gm_build_box *begin, gm_build_box *end, const parting *rule)
{
    for (uint64_t early = 0, late = 0; end - begin >= 4 * BLOCK;) {
        early = early ? early : ~firsts_in(begin, begin + 2 * BLOCK, rule);
        late = late ? late : firsts_in(end - BLOCK, end - 3 * BLOCK, rule);
        for (; early && late; early &= early - 1, late &= late - 1)
            swap(begin + __builtin_ctzll(early), end - BLOCK + __builtin_ctzll(late));
        begin += early ? 0 : BLOCK;
        end -= late ? 0 : BLOCK;
    }
    return partition(begin, end, rule);
}

/* Many boxes are judged by a sample, with the largest added, since one large face can matter most. */
static uint32_t split_binned(gm_build_box *boxes, uint32_t count, bool may_waste, gm_build_box largest[2])
{
    uint32_t stride = count / SAMPLE | 1, weighed = 0;
    const gm_build_box *outlier = stride > 1 && gm_build_size(largest) >= 0 ? largest : NULL;
    gm_vec4 low = key_of(outlier ? outlier : boxes), high = low;
    for (uint32_t i = 0; i < count; i += stride) {
        low = gm_vec4_min(low, key_of(&boxes[i]));
        high = gm_vec4_max(high, key_of(&boxes[i]));
    }
    binning by = {low, (BINS - 0.01f) / gm_vec4_max(high - low, gm_vec4_splat(1e-30f))};
    bins all;
    for (int bin = 0; bin < BINS; bin++) {
        all.count[bin] = (gm_int4){0};
        for (int axis = 0; axis < 4; axis++)
            all.box[bin][axis] = gm_build_empty();
    }
    for (; weighed < count; weighed += stride)
        add_to_bins(&all, by, &boxes[weighed], (int32_t)stride);
    if (outlier)
        add_to_bins(&all, by, outlier, 1);
    choice best = choose(&all, BINS, weighed + (outlier != NULL), may_waste);
    gm_vec4 limit = gm_vec4_splat(-INFINITY);
    limit[best.axis] = (float)best.bin;
    largest[0] = largest[1] = gm_build_empty();
    const gm_build_box *middle = stride > 1 ? partition_many(boxes, boxes + count, &(parting){by, limit, largest})
                                            : partition(boxes, boxes + count, &(parting){by, limit, NULL});
    return (uint32_t)(middle - boxes);
}

uint32_t GM_KERNEL(gm_bvh_split)(gm_build_box *boxes, uint32_t count, bool may_waste, gm_build_box largest[2])
{
    return count <= MAX_RANKED ? split_ranked(boxes, count, may_waste) : split_binned(boxes, count, may_waste, largest);
}
