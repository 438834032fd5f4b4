/* The table behind gm_pack_order. Working an entry out takes twice as long, and far longer on early Zen processors. */
#include "math/lanes.h"

#define LANE(bits, lane)                                                                                               \
    ((uint64_t)((bits) >> (lane)&1) * (lane) << 8 * __builtin_popcount((bits) & ((1 << (lane)) - 1)))
#define ORDER(b) (LANE(b, 1) | LANE(b, 2) | LANE(b, 3) | LANE(b, 4) | LANE(b, 5) | LANE(b, 6) | LANE(b, 7))
#define ORDERS_4(b) ORDER(b), ORDER((b) + 1), ORDER((b) + 2), ORDER((b) + 3)
#define ORDERS_16(b) ORDERS_4(b), ORDERS_4((b) + 4), ORDERS_4((b) + 8), ORDERS_4((b) + 12)
#define ORDERS_64(b) ORDERS_16(b), ORDERS_16((b) + 16), ORDERS_16((b) + 32), ORDERS_16((b) + 48)

const uint64_t gm_pack_orders[256] = {ORDERS_64(0), ORDERS_64(64), ORDERS_64(128), ORDERS_64(192)};
