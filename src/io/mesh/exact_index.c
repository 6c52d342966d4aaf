#include "io/mesh/exact_index.h"

enum { FIRST_SIZE = 16 };

bool sn_exact_index_grow(sn_exact_index *index, sn_pool *pool) {
    size_t size = index->size ? 2 * index->size : FIRST_SIZE;
    sn_exact_slot *slots = SN_NEW(pool, sn_exact_slot, size);
    if (!slots)
        return false;
    for (size_t i = 0; i < index->size; i++) {
        if (!index->slots[i].item)
            continue;
        size_t at = index->slots[i].hash;
        while (slots[at & (size - 1)].item)
            at++;
        slots[at & (size - 1)] = index->slots[i];
    }
    sn_pool_free(pool, index->slots);
    index->slots = slots;
    index->size = size;
    return true;
}
