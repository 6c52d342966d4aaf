/* Finding where the bones go. Alternation alone stops in the first valley, so bones are added by splitting those that
 * fit worst, and then moved in cycles of adding some and removing the least missed, after Fritzke, "Breathing
 * K-Means", 2020. Every loop has a fixed length, so the search always ends. */
#include <string.h>

#include "base/dvec.h"
#include "base/random.h"
#include "fit/fit.h"

#define EXACT 1e-13 /* A mean squared error that is only the rounding of floats. */

typedef struct search {
    sn_fit *fit;
    uint64_t random;
    lane_vec *residuals; /* [vertex][block] */
    lane_vec *shifts;    /* [bone][block]: how a part of the bone would move, were it a bone of its own. */
    lane_vec *sums;
    double *gains, *masses;
    int *seeds;
    uint8_t *parts; /* A vertex each: a bit for each of its influences that would go to the new bone. */
    float *losses;
    bool *chosen;
} search;

/* Starts each bone's part from a vertex that it moves and that is far off, drawn by lot. */
static inline void seed_shifts(search *s) {
    const sn_fit *fit = s->fit;
    int blocks = fit->examples->blocks;
    for (int b = 0; b < fit->bone_count; b++) {
        s->gains[b] = 0;
        s->seeds[b] = -1;
    }
    for (int v = 0; v < fit->examples->vertex_count; v++) {
        const sn_carriers *skin = &fit->skin[v];
        lanes error = {0};
        for (int block = 0; block < blocks; block++) {
            lane_vec r = s->residuals[v * blocks + block] = fit_residual(fit, skin, v, block);
            error += lv_dot(r, r);
        }
        double lot = lanes_sum(error) * fit->examples->masses[v] * squaref((float)random_unit(&s->random));
        for (int i = 0; i < skin->count; i++)
            if (lot * skin->weights[i] > s->gains[skin->bones[i]]) {
                s->gains[skin->bones[i]] = lot * skin->weights[i];
                s->seeds[skin->bones[i]] = v;
            }
    }
    for (int b = 0; b < fit->bone_count; b++)
        for (int block = 0; block < blocks; block++)
            s->shifts[b * blocks + block] =
                s->seeds[b] < 0 ? (lane_vec){0} : s->residuals[s->seeds[b] * blocks + block];
}

/* Two-means on the residuals: a bone's vertices follow its shift where that helps, and the shift follows them. */
static inline void find_parts(void *context, int begin, int end, int worker) {
    search *s = context;
    const sn_fit *fit = s->fit;
    int blocks = fit->examples->blocks;
    (void)worker;
    seed_shifts(s);
    float lengths[FIT_MAX_BONES];
    for (int round = 0; round < 3; round++) {
        for (int b = 0; b < fit->bone_count; b++) {
            lanes length = {0};
            for (int k = b * blocks; k < (b + 1) * blocks; k++) {
                length += lv_dot(s->shifts[k], s->shifts[k]);
                s->sums[k] = (lane_vec){0};
            }
            lengths[b] = lanes_sum(length) * (round ? 0.5f : 0.25f);
            s->masses[b] = 0;
        }
        for (int v = begin; v < end; v++) {
            const sn_carriers *skin = &fit->skin[v];
            const lane_vec *r = s->residuals + v * blocks;
            s->parts[v] = 0;
            for (int i = 0; i < skin->count; i++) {
                int b = skin->bones[i];
                lanes along = {0};
                for (int block = 0; block < blocks; block++)
                    along += lv_dot(r[block], s->shifts[b * blocks + block]);
                if (lanes_sum(along) <= lengths[b] * skin->weights[i])
                    continue;
                float share = skin->weights[i] * fit->examples->masses[v];
                s->parts[v] |= (uint8_t)(1 << i);
                s->masses[b] += share * skin->weights[i];
                for (int block = 0; block < blocks; block++)
                    s->sums[b * blocks + block] = lv_madd(s->sums[b * blocks + block], r[block], share);
            }
        }
        for (int b = 0; b < fit->bone_count; b++) {
            lanes length = {0};
            float reciprocal = s->masses[b] > 1e-12 ? (float)(1 / s->masses[b]) : 0;
            for (int k = b * blocks; k < (b + 1) * blocks; k++) {
                s->shifts[k] = lv_scale(s->sums[k], reciprocal);
                length += lv_dot(s->shifts[k], s->shifts[k]);
            }
            s->gains[b] = lanes_sum(length) * s->masses[b];
        }
    }
}
LANE_KERNEL(parts_kernel, find_parts)

/* Splits up to `count` bones, those that gain most. Returns how many it did. */
static int split_bones(search *s, int count) {
    sn_fit *fit = s->fit;
    int old_count = fit->bone_count, vertex_count = fit->examples->vertex_count;
    parts_kernel(s, 0, vertex_count, 0);
    while (fit->bone_count < old_count + count) {
        int best = 0;
        for (int b = 1; b < old_count; b++)
            best = s->gains[b] > s->gains[best] ? b : best;
        if (!(s->gains[best] > 0))
            break;
        int added = fit->bone_count++;
        memcpy(fit_bone(fit, added), fit_bone(fit, best), (size_t)fit->examples->blocks * sizeof(lane_affine));
        s->gains[best] = 0;
        for (int v = 0; v < vertex_count; v++) {
            sn_carriers *skin = &fit->skin[v];
            int slot = carriers_find(skin, best);
            if (slot < 0 || !(s->parts[v] >> slot & 1))
                continue;
            skin->bones[slot] = (uint16_t)added;
            /* Other bones' parts may have been after the same vertices. */
            for (int i = 0; i < skin->count; i++)
                if (skin->bones[i] < old_count && s->parts[v] >> i & 1)
                    s->gains[skin->bones[i]] *= fmax(0, 1 - squaref(skin->weights[i]) * fit->examples->masses[v] /
                                                                s->masses[skin->bones[i]] * 2);
        }
    }
    return fit->bone_count - old_count;
}

/* A bone halfway between two others, about the middle of their overlap. */
static void place_between(sn_fit *fit, int a, int b, vec3 pivot, int added) {
    for (int f = 0; f < fit->examples->frame_count; f++) {
        affine from = la_get(fit_bone(fit, a), f), to = la_get(fit_bone(fit, b), f);
        quat turn = quat_nlerp(sn_affine_to_transform(&from).rotation, sn_affine_to_transform(&to).rotation, 0.5f);
        vec3 place = v3_lerp(affine_point(&from, pivot), affine_point(&to, pivot), 0.5f);
        affine map = affine_from_transform((transform){v3_sub(place, quat_rotate(turn, pivot)), turn, {1, 1, 1}});
        la_set(fit_bone(fit, added), f, &map);
    }
}

/* Adds up to `count` bones between the pairs whose blend fits worst: a linear blend shrinks where a rigid bone would
 * not. */
static void bridge_bones(search *s, int count) {
    sn_fit *fit = s->fit;
    int n = fit->bone_count;
    double(*sums)[10] = fit->moments; /* For each pair: its error times the place, its error, and its lot. */
    memset(sums, 0, (size_t)n * (size_t)n * sizeof *sums);
    for (int v = 0; v < fit->examples->vertex_count; v++) {
        const sn_carriers *skin = &fit->skin[v];
        for (int i = 0; i < skin->count; i++)
            for (int j = 0; j < i; j++) {
                double *sum = sums[mini(skin->bones[i], skin->bones[j]) * n + maxi(skin->bones[i], skin->bones[j])];
                double share = (double)fit->examples->masses[v] * fit->errors[v] * skin->weights[i] * skin->weights[j];
                d3_store(sum, d3_madd(d3_load(sum), d3_from(fit->examples->rest[v]), share));
                sum[3] += share;
            }
    }
    for (int pair = 0; pair < n * n; pair++)
        sums[pair][4] = sums[pair][3] > 0 ? sums[pair][3] * random_unit(&s->random) : 0;
    while (fit->bone_count < n + count) {
        int best = 0;
        for (int pair = 1; pair < n * n; pair++)
            best = sums[pair][4] > sums[best][4] ? pair : best;
        if (!(sums[best][4] > 0))
            return;
        sums[best][4] = 0;
        place_between(fit, best / n, best % n, d3_to(d3_scale(d3_load(sums[best]), 1 / sums[best][3])),
                      fit->bone_count++);
    }
}

/* Removes up to `count` bones, the least missed. */
static void prune_bones(search *s, int count) {
    sn_fit *fit = s->fit;
    double *worth = s->gains;
    sn_fit_bone_worth(fit, s->losses, worth);
    memset(s->chosen, 0, (size_t)fit->bone_count);
    for (int removed = 0; removed < count; removed++) {
        int least = -1;
        for (int b = fit->fixed_count; b < fit->bone_count; b++)
            if (!s->chosen[b] && (least < 0 || worth[b] < worth[least]))
                least = b;
        s->chosen[least] = true;
    }
    sn_fit_remove_bones(fit, s->chosen);
}

/* Adds `count` bones, and then removes as many, a few at a time so that the others can stand in. */
static void breathe(search *s, int count) {
    sn_fit *fit = s->fit;
    int bone_count = fit->bone_count;
    int bridges = fit->max_influences > 1 ? (int)(0.6 * count + random_unit(&s->random)) : 0;
    split_bones(s, count - bridges);
    if (bridges > 0) {
        bridge_bones(s, bridges);
        sn_fit_weights(fit, true);
    }
    sn_fit_refine(fit, 5, 2);
    for (int rounds = 3; rounds > 0 && fit->bone_count > bone_count; rounds--) {
        prune_bones(s, (fit->bone_count - bone_count + rounds - 1) / rounds);
        sn_fit_refine(fit, fit->bone_count > bone_count ? 2 : 7, 3);
    }
}

static sinew_status grow(search *s, int bone_count, sinew_report *report) {
    sn_fit *fit = s->fit;
    while (fit->bone_count < bone_count && fit->error > EXACT) {
        int batch = maxi(1, (int)((float)fit->bone_count * 0.34f));
        if (!split_bones(s, mini(batch, bone_count - fit->bone_count)))
            break;
        sn_fit_refine(fit, 3, 1);
        SN_TRY(sn_progress(fit->job, "adding bones", (float)fit->bone_count / (float)bone_count, report));
    }
    return SINEW_OK;
}

sinew_status sn_fit_search(sn_fit *fit, int bone_count, int cycles, sn_pool *pool, sinew_report *report) {
    const sn_examples *examples = fit->examples;
    search s = {.fit = fit, .random = (uint64_t)cycles + (uint64_t)fit->bone_count};
    sn_fit best;
    s.residuals = SN_RAW(pool, lane_vec, (size_t)examples->vertex_count * (size_t)examples->blocks);
    s.shifts = SN_RAW(pool, lane_vec, fit->capacity * examples->blocks);
    s.sums = SN_RAW(pool, lane_vec, fit->capacity * examples->blocks);
    s.gains = SN_NEW(pool, double, fit->capacity);
    s.masses = SN_NEW(pool, double, fit->capacity);
    s.seeds = SN_NEW(pool, int, fit->capacity);
    s.chosen = SN_NEW(pool, bool, fit->capacity);
    s.parts = SN_NEW(pool, uint8_t, examples->vertex_count);
    s.losses = SN_NEW(pool, float, (size_t)examples->vertex_count *FIT_MAX_INFLUENCES);
    if (!sn_fit_make(examples, fit->capacity, fit->max_influences, fit->job, pool, &best))
        return SN_NO_MEMORY(report);

    SN_TRY(grow(&s, bone_count, report));
    bone_count = fit->bone_count;
    sn_fit_refine(fit, 9, 3);
    sn_fit_copy(&best, fit);
    int free_count = bone_count - fit->fixed_count;
    for (int cycle = 0; cycle < cycles && free_count > 0 && best.error > EXACT; cycle++) {
        float share = lerpf(0.34f, 0.2f, (float)cycle / (float)cycles);
        int breath = clampi((int)(share * (float)free_count + 0.5f), 1, FIT_MAX_BONES);
        breathe(&s, mini(breath, fit->capacity - bone_count));
        if (fit->error < best.error)
            sn_fit_copy(&best, fit);
        else if (fit->error > 1.1f * best.error)
            sn_fit_copy(fit, &best);
        SN_TRY(sn_progress(fit->job, "moving bones", (float)(cycle + 1) / (float)cycles, report));
    }
    sn_fit_copy(fit, &best);
    return SINEW_OK;
}
