/* Finds equal keys with a hash table whose slots are fetched ahead, since a large one is never in cache. */
#include "builder/draft.h"

enum { KEY_SIZE = 12, AHEAD = 64 };

GM_INLINE uint64_t hash_key(const char *key)
{
    uint32_t word[3];
    memcpy(word, key, KEY_SIZE);
    return gm_hash3(word[0], word[1], word[2]);
}

void gm_first_equal(const void *keys, uint32_t count, uint32_t *first)
{
    if (!count)
        return;
    const char(*key)[KEY_SIZE] = keys;
    int bits = 33 - __builtin_clz(count);
    uint32_t mask = (1u << bits) - 1;

    /* A slot holds a key's number plus one and, in the bits that leaves free, more of the key's hash. */
    uint32_t *slots = memset(first + count, 0, ((size_t)mask + 1) * sizeof *slots);
    uint64_t hashes[AHEAD];
    for (uint32_t next = 0; next < count + AHEAD; next++) {
        if (next >= AHEAD) {
            uint32_t i = next - AHEAD;
            uint32_t slot = (uint32_t)(hashes[i % AHEAD] >> 32) & mask, tag = (uint32_t)hashes[i % AHEAD] & ~mask;
            while (slots[slot] &&
                   ((slots[slot] & ~mask) != tag || memcmp(key[(slots[slot] & mask) - 1], key[i], KEY_SIZE) != 0))
                slot = (slot + 1) & mask;
            if (!slots[slot])
                slots[slot] = tag | (i + 1);
            first[i] = (slots[slot] & mask) - 1;
        }
        if (next < count) {
            hashes[next % AHEAD] = hash_key(key[next]);
            __builtin_prefetch(&slots[hashes[next % AHEAD] >> 32 & mask], 1);
        }
    }
}
