#include "weights/hard.h"

/* A sleeve that reaches the trunk has more than this on the upper arm, against the lesser of its two ends. */
#define MOST_ON_UPPER_ARM 0.1f

/* `lower` flags the forearm's bones, and `arm` the whole arm's. Leaves a torn part's mean with the winner's weights
 * alone, summing to one. */
static bool choose_side(const sn_binding *b, const bool *arm, const bool *lower, float *mean, bool *to_arm) {
    float on_lower = 0;
    float on_upper = 0;
    float elsewhere = 0;
    for (int j = 0; j < b->bone_count; j++)
        *(lower[j] ? &on_lower : arm[j] ? &on_upper : &elsewhere) += mean[j];
    if (!(on_upper < MOST_ON_UPPER_ARM * minf(on_lower, elsewhere)) || minf(on_lower, elsewhere) < 1e-3f)
        return false;
    *to_arm = on_lower > elsewhere;
    for (int j = 0; j < b->bone_count; j++)
        mean[j] = arm[j] == *to_arm ? mean[j] : 0;
    return sn_row_normalize(mean, b->bone_count);
}

static bool mend_for_arm(const sn_relief *r, int forearm, sn_pool *pool) {
    const sn_physique *p = r->physique;
    const sn_binding *b = p->binding;
    bool *arm = SN_RAW(pool, bool, b->bone_count);
    bool *lower = SN_RAW(pool, bool, b->bone_count);
    bool *torn = SN_RAW(pool, bool, p->part_count);
    bool *to_arm = SN_RAW(pool, bool, p->part_count);
    float *means = sn_part_means(p, b->field);
    if (pool->failed || !means)
        return false;
    int top = sn_bone_before(b, forearm);
    while (sn_bone_before(b, top) >= 0 && sn_word_is_upper_arm(r->meanings[sn_bone_before(b, top)].word))
        top = sn_bone_before(b, top);
    sn_flag_subtree(b, top, arm);
    sn_flag_subtree(b, forearm, lower);
    for (int part = 0; part < p->part_count; part++)
        torn[part] = choose_side(b, arm, lower, binding_row(b, means, part), &to_arm[part]);
    for (int v = 0; v < b->proxy.mesh.vertex_count; v++) {
        int part = p->parts[v];
        float *row = binding_row(b, b->field, v);
        float lost = 0;
        for (int j = 0; torn[part] && j < b->bone_count; j++)
            lost += arm[j] == to_arm[part] ? 0 : row[j];
        for (int j = 0; torn[part] && j < b->bone_count; j++)
            row[j] = arm[j] == to_arm[part] ? row[j] + lost * binding_row(b, means, part)[j] : 0;
    }
    sn_pool_free(b->pool, means);
    return true;
}

sinew_status sn_split_parts_mend(const sn_relief *r) {
    enum { MOST_ARMS = 8 };
    sn_binding *b = r->physique->binding;
    for (int j = 0, arms = 0; r->physique->part_count > 1 && j < b->bone_count && arms < MOST_ARMS; j++) {
        int above = sn_bone_before(b, j);
        if (!b->bones[j].active || r->meanings[j].word != SN_WORD_FOREARM || r->meanings[j].helper || above < 0 ||
            !sn_word_is_upper_arm(r->meanings[above].word))
            continue;
        if (!mend_for_arm(r, j, b->pool))
            return SN_NO_MEMORY(b->report);
        arms++;
    }
    return SINEW_OK;
}
