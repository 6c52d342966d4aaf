/* Finds an earlier item that equals a new one, for readers that merge a file's repeated vertices as they go. The items
 * are the caller's, and are known here by their numbers. Welding within a tolerance is geometry/weld.h. */
#ifndef SN_IO_MESH_EXACT_INDEX_H
#define SN_IO_MESH_EXACT_INDEX_H

#include <string.h>

#include "base/pool.h"

typedef struct sn_exact_slot {
    uint32_t hash;
    int item; /* Plus one; 0 in a free slot. */
} sn_exact_slot;

/* A hash table with linear probing, at most half full. It starts zeroed. */
typedef struct sn_exact_index {
    sn_exact_slot *slots;
    size_t size, count; /* The size is a power of two. */
} sn_exact_index;

/* Whether an earlier item equals the new one, which `context` describes. */
typedef bool sn_exact_match_fn(const void *context, int item);

/* Adds a number to a hash that starts from 0. Zero and minus zero count alike. */
static inline uint64_t exact_hash_bits(uint64_t hash, uint32_t bits) {
    return (hash ^ hash >> 29 ^ bits) * UINT64_C(0x9e3779b97f4a7c15);
}
static inline uint64_t exact_hash_float(uint64_t hash, float value) {
    uint32_t bits;
    value += 0.0f;
    memcpy(&bits, &value, sizeof bits);
    return exact_hash_bits(hash, bits);
}

bool sn_exact_index_grow(sn_exact_index *index, sn_pool *pool);

/* Returns the item that matches; or else enters the new one as `fresh`, and returns that. -1 when out of memory. It is
 * inline so that `matches` is too. */
static inline int exact_index_enter(sn_exact_index *index, uint64_t hash, sn_exact_match_fn *matches,
                                    const void *context, int fresh, sn_pool *pool) {
    if (2 * index->count >= index->size && !sn_exact_index_grow(index, pool))
        return -1;
    uint32_t mixed = (uint32_t)(hash >> 32);
    for (size_t at = mixed;; at++) {
        sn_exact_slot *slot = &index->slots[at & (index->size - 1)];
        if (!slot->item) {
            *slot = (sn_exact_slot){mixed, fresh + 1};
            index->count++;
            return fresh;
        }
        if (slot->hash == mixed && matches(context, slot->item - 1))
            return slot->item - 1;
    }
}

#endif
