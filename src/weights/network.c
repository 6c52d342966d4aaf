#include "weights/network.h"

#include <assert.h>
#include <string.h>

#include "base/vec.h"
#include "geometry/dense.h"

extern const unsigned char sn_weights_network[];
extern const size_t sn_weights_network_size;

const sn_network *sn_trained_network(void) {
    assert(sn_weights_network_size == sizeof(sn_network));
    return (const void *)sn_weights_network;
}

/* sums += inputs * matrix, for one bone. */
static void add_product(const float (*matrix)[SN_UNITS], const float *inputs, int count, float *sums) {
    sn_dense_add_product(strided_row(inputs, count), (const float *)matrix, SN_UNITS, sums, SN_ROUND_ALIKE);
}

/* The same for `rows` candidates at once. It runs for every vertex, so it takes the quicker rounding. */
static void add_products(const float (*matrix)[SN_UNITS], const void *inputs, int rows, int count, void *sums) {
    sn_dense_add_product((sn_strided){inputs, count, 1, rows, count}, (const float *)matrix, SN_UNITS, sums,
                         SN_ROUND_FUSED);
}

static void rectify(float *units) {
    for (int u = 0; u < SN_UNITS; u++)
        units[u] = maxf(units[u], 0);
}

/* `count` is a multiple of 8. */
static float dot(const float *restrict a, const float *restrict b, int count) {
    float lanes[8] = {0}, sum = 0;
    for (int i = 0; i < count; i += 8)
        for (int k = 0; k < 8; k++)
            lanes[k] += a[i + k] * b[i + k];
    for (int k = 0; k < 8; k++)
        sum += lanes[k];
    return sum;
}

void sn_network_code(const sn_network *network, const float *cues, const float *parent_cues, float code[SN_UNITS]) {
    float units[SN_UNITS];
    memcpy(units, network->bone_bias, sizeof units);
    add_product(network->bone, cues, SN_BONE_CUES, units);
    if (parent_cues)
        add_product(network->parent, parent_cues, SN_BONE_CUES, units);
    rectify(units);
    memcpy(code, network->code_bias, sizeof units);
    add_product(network->code, units, SN_UNITS, code);
}

void sn_network_share(const sn_network *network, const float *codes, const sn_candidates *candidates, float *shares) {
    float units[SN_CANDIDATES][SN_UNITS], ratings[SN_CANDIDATES] = {0};
    int count = candidates->count;
    assert(count <= SN_CANDIDATES);
    for (int k = 0; k < count; k++)
        memcpy(units[k], codes + candidates->bones[k] * SN_UNITS, sizeof units[k]);
    add_products(network->pair, candidates->cues, count, SN_PAIR_CUES, units);
    for (int k = 0; k < count; k++) {
        rectify(units[k]);
        ratings[k] =
            dot(network->direct, candidates->cues[k], SN_PAIR_CUES) + dot(network->rating[0], units[k], SN_UNITS);
    }
    sn_softmax(ratings, count, shares);
    for (int round = 0; round < SN_ROUNDS && count > 1; round++) {
        float pooled[SN_UNITS] = {0}, updates[SN_CANDIDATES][SN_UNITS];
        for (int k = 0; k < count; k++)
            for (int u = 0; u < SN_UNITS; u++)
                pooled[u] += shares[k] * units[k][u];
        memcpy(updates[0], network->round_bias[round], sizeof updates[0]);
        add_products(network->pooled[round], pooled, 1, SN_UNITS, updates[0]);
        for (int k = 1; k < count; k++)
            memcpy(updates[k], updates[0], sizeof updates[k]);
        add_products(network->own[round], units, count, SN_UNITS, updates);
        for (int k = 0; k < count; k++) {
            for (int u = 0; u < SN_UNITS; u++)
                units[k][u] += maxf(updates[k][u], 0);
            ratings[k] += dot(network->rating[round + 1], units[k], SN_UNITS);
        }
        sn_softmax(ratings, count, shares);
    }
}
