#include "weights/edit/blend.h"

#define NEGLIGIBLE 1e-6f

void sn_blend_add(sn_blend *blend, int node, float weight) {
    if (weight < NEGLIGIBLE)
        return;
    int lightest = 0;
    for (int i = 0; i < blend->count; i++) {
        if (blend->nodes[i] == node) {
            blend->weights[i] += weight;
            return;
        }
        lightest = blend->weights[i] < blend->weights[lightest] ? i : lightest;
    }
    bool full = blend->count == SN_BLEND_CAPACITY;
    if (full && blend->weights[lightest] >= weight)
        return;
    int place = full ? lightest : blend->count++;
    blend->nodes[place] = node;
    blend->weights[place] = weight;
}

void sn_blend_add_all(sn_blend *blend, const sn_blend *other, float share) {
    for (int i = 0; i < other->count; i++)
        sn_blend_add(blend, other->nodes[i], share * other->weights[i]);
}

void sn_blend_add_slots(sn_blend *blend, const int *nodes, const uint16_t *joints, const float *weights, int count,
                        float share) {
    for (int k = 0; k < count; k++)
        if (weights[k] > 0)
            sn_blend_add(blend, nodes[joints[k]], share * weights[k]);
}

float sn_blend_weight(const sn_blend *blend, int node) {
    for (int i = 0; i < blend->count; i++)
        if (blend->nodes[i] == node)
            return blend->weights[i];
    return 0;
}

float sn_blend_total(const sn_blend *blend) {
    float total = 0;
    for (int i = 0; i < blend->count; i++)
        total += blend->weights[i];
    return total;
}

void sn_blend_fit(sn_blend *blend, int limit, float total) {
    for (int i = 1; i < blend->count; i++) {
        int node = blend->nodes[i], place = i;
        float weight = blend->weights[i];
        for (; place > 0 && blend->weights[place - 1] < weight; place--) {
            blend->nodes[place] = blend->nodes[place - 1];
            blend->weights[place] = blend->weights[place - 1];
        }
        blend->nodes[place] = node;
        blend->weights[place] = weight;
    }
    blend->count = total < NEGLIGIBLE ? 0 : clampi(limit, 0, blend->count);
    float sum = sn_blend_total(blend);
    for (int i = 0; i < blend->count; i++)
        blend->weights[i] *= total / sum;
}

bool sn_blend_to_slots(const sn_blend *blend, const int *joint_of, uint16_t *joints, float *weights, int count) {
    sn_blend kept = {0};
    for (int i = 0; i < blend->count; i++)
        if (joint_of[blend->nodes[i]] >= 0)
            sn_blend_add(&kept, joint_of[blend->nodes[i]], blend->weights[i]);
    sn_blend_fit(&kept, count, 1);
    for (int k = 0; kept.count > 0 && k < count; k++) {
        joints[k] = k < kept.count ? (uint16_t)kept.nodes[k] : 0;
        weights[k] = k < kept.count ? kept.weights[k] : 0;
    }
    return kept.count > 0;
}
